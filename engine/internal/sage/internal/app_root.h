// Where a game's files are.
#ifndef SG_APP_ROOT_H
#define SG_APP_ROOT_H

#include <sage/engine.h>
#include <sage/internal/base.h>

// Holds any program's path, so that a root past the engine's limit is refused and not cut.
#define SG_ROOT_SIZE 8192

// The app's own root, or else the assets that sage_add_game gave this program, or else NULL. The result may
// lie in `buffer`.
SG_SHARED const char *sg_app_root(const sage_app *app, char buffer[SG_ROOT_SIZE]);

#endif
