#ifndef SG_ASSETS_H
#define SG_ASSETS_H

#include <sage/assets.h>

// The bytes that a file has, or is known to have while it is still being read. Not for a model.
size_t sg_asset_known_size(const sage_asset *asset);

// Where the cache reads its files from.
struct sg_file_source *sg_assets_source(sage_assets *assets);

#endif
