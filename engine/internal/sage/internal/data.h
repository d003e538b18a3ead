// Reading a game's data files again while it runs.
#ifndef SG_INTERNAL_DATA_H
#define SG_INTERNAL_DATA_H

#include <sage/engine.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// Reads every data file again, and changes all of their structs or none. Files may arrive late, so call it
// between frames until it sets `done`, which a failure sets too. A key that a file has lost goes back to its
// default. Logs nothing. Fails with a message that names the file, line and cause, or with REFUSED inside an
// event callback, a replay or a match.
SG_SHARED sage_status sg_data_reload(sage_engine *engine, bool *done, sage_error *error);

SAGE_END_DECLS

#endif
