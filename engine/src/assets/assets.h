#ifndef SG_ASSETS_H
#define SG_ASSETS_H

#include "assets/files.h"

#include <sage/assets.h>

// The bytes that a file has, or is known to have while it is still being read. Not for a model.
size_t sg_asset_known_size(const sage_asset *asset);

// Where the cache reads its files from.
sg_file_source *sg_assets_source(sage_assets *assets);

// False if nobody has ever asked the cache for this resolved path. True may be wrong now and then.
bool sg_assets_may_have_read(sage_assets *assets, const char *path);
// Makes the next request for this resolved path, or with NULL for any model, read the file again. Whoever
// holds the old asset keeps it, and a preload is given up.
void sg_assets_outdate(sage_assets *assets, const char *path);
// Whether anyone still holds an outdated asset.
bool sg_assets_has_outdated(const sage_assets *assets);

#endif
