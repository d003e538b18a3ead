#ifndef SG_ASSETS_H
#define SG_ASSETS_H

#include <sage/assets.h>

// The bytes that a file has, or is known to have while it is still being read. Not for a model.
size_t sg_asset_known_size(const sage_asset *asset);

#endif
