// Making and running an asset cache, which an engine does for its own.
#ifndef SG_INTERNAL_ASSETS_H
#define SG_INTERNAL_ASSETS_H

#include <sage/assets.h>
#include <sage/internal/base.h>
#include <sage/platform.h>

SAGE_BEGIN_DECLS

typedef struct sg_assets_desc {
    const char *root; // the folder that relative paths start from; the working folder by default
    sage_files files;
    sage_bus *bus; // hears asset:* events, from the sender "assets"; may be NULL
    sage_allocator allocator;
    sage_logger logger;
} sg_assets_desc;

// Fails with LIMIT for a long root, or MEMORY.
SG_SHARED sage_assets *sg_assets_create(const sg_assets_desc *desc, sage_error *error);
// Frees every asset, released or not. A retained model lives on.
SG_SHARED void sg_assets_destroy(sage_assets *assets);

// Moves each load on by a bounded amount, and returns how many are unfinished. An engine does this every
// frame for its own cache.
SG_SHARED size_t sg_assets_update(sage_assets *assets);

// Writes where `path` leads when the file `from` names it. `from` may be NULL. Backslashes count as
// slashes. Fails with INVALID for an empty path, or LIMIT.
SG_SHARED sage_status sg_path_resolve(const char *from, const char *path, char resolved[SAGE_PATH_SIZE],
                                      sage_error *error);

// The table of the asset:* events, which the engine's own table includes.
SG_SHARED extern const sage_game sg_assets_game;

SAGE_END_DECLS

#endif
