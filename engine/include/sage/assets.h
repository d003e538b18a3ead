// Files, and a reference-counted cache of what they hold. Nothing here waits: ask, then poll.
#ifndef SAGE_ASSETS_H
#define SAGE_ASSETS_H

#include <sage/bus.h>
#include <sage/model.h>

SAGE_BEGIN_DECLS

// Bytes in one file.
#define SAGE_MAX_FILE_SIZE 0x40000000
// Bytes in a path, with its terminator.
#define SAGE_PATH_SIZE 1024

// A cache of files. The engine owns one: see sage_engine_assets.
typedef struct sage_assets sage_assets;
// One file in the cache.
typedef struct sage_asset sage_asset;

// What a file is read as.
typedef enum sage_asset_kind {
    SAGE_ASSET_AUTO, // a model for .glb, .gltf and a primitive's name, an image for .png and .jpg, else bytes
    SAGE_ASSET_BYTES, // sounds, fonts, YAML...
    SAGE_ASSET_MODEL,
    SAGE_ASSET_IMAGE,
} sage_asset_kind;

// How far an asset has come.
typedef enum sage_asset_state { SAGE_ASSET_LOADING, SAGE_ASSET_READY, SAGE_ASSET_FAILED } sage_asset_state;

// Takes a reference, and starts the load if there was none or the last one failed. Fails with INVALID or
// LIMIT for the path, or MEMORY. Trouble with the file itself shows later, as SAGE_ASSET_FAILED.
SAGE_API sage_asset *sage_assets_acquire(sage_assets *assets, const char *path, sage_asset_kind kind,
                                         sage_error *error);
// The last release frees the asset, or cancels its load. Accepts NULL.
SAGE_API void sage_asset_release(sage_asset *asset);

// Starts a load, for which the cache itself keeps a reference. Fails as sage_assets_acquire does.
SAGE_API sage_status sage_assets_preload(sage_assets *assets, const char *path, sage_error *error);
// Gives up the reference that sage_assets_preload took, if there is one.
SAGE_API void sage_assets_unload(sage_assets *assets, const char *path);

// Assets held now, in any state.
SAGE_API size_t sage_assets_count(const sage_assets *assets);

// Whether it is loading, ready or failed.
SAGE_API sage_asset_state sage_asset_get_state(const sage_asset *asset);
// How much has loaded, from 0 to 1.
SAGE_API float sage_asset_get_progress(const sage_asset *asset);
// Its path without the root, and with "." and ".." worked out.
SAGE_API const char *sage_asset_path(const sage_asset *asset);
// Why it failed, naming the file.
SAGE_API const sage_error *sage_asset_error(const sage_asset *asset);
// Each gives the asset's content, which lasts as long as the asset. NULL until it is ready, and for another
// kind.
SAGE_API const sage_model *sage_asset_model(const sage_asset *asset);
SAGE_API const sage_image *sage_asset_image(const sage_asset *asset);
SAGE_API const void *sage_asset_bytes(const sage_asset *asset, size_t *size);

// The payload of asset:progress, asset:completed and asset:failed. Text is cut to fit.
typedef struct sage_asset_report {
    char path[256];
    float progress;
    char message[SAGE_MESSAGE_SIZE]; // for asset:failed
} sage_asset_report;
typedef sage_asset_report sage_asset_progress_payload, sage_asset_completed_payload,
    sage_asset_failed_payload;
SAGE_API extern const sage_event_type sage_asset_progress, sage_asset_completed, sage_asset_failed;

SAGE_END_DECLS

#endif
