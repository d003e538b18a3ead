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

// How far a read has come.
typedef struct sage_file_read {
    bool done;
    const void *bytes; // once done; they last until the request is closed
    size_t size;       // so far
    size_t expected;   // zero if unknown
} sage_file_read;

// The platform's way to files. All zero reads from disk with the C library.
typedef struct sage_files {
    // Starts to read a whole file, and returns the request. NULL means that memory ran out.
    void *(*open)(void *user, const char *path);
    // On failure `error` gets the cause alone, such as "no such file", and NOT_FOUND or IO.
    sage_status (*poll)(void *user, void *request, sage_file_read *read, sage_error *error);
    // Ends a request, finished or not.
    void (*close)(void *user, void *request);
    void *user;
} sage_files;

typedef struct sage_assets sage_assets;
typedef struct sage_asset sage_asset;

typedef struct sage_assets_desc {
    const char *root; // the folder that relative paths start from; the working folder by default
    sage_files files;
    sage_bus *bus; // hears asset:* events, from the sender "assets"; may be NULL
    sage_allocator allocator;
    sage_logger logger;
} sage_assets_desc;

typedef enum sage_asset_kind {
    SAGE_ASSET_AUTO, // a model for .glb, .gltf and a primitive's name, an image for .png and .jpg, else bytes
    SAGE_ASSET_BYTES, // sounds, fonts, YAML...
    SAGE_ASSET_MODEL,
    SAGE_ASSET_IMAGE,
} sage_asset_kind;

typedef enum sage_asset_state { SAGE_ASSET_LOADING, SAGE_ASSET_READY, SAGE_ASSET_FAILED } sage_asset_state;

// Fails with LIMIT for a long root, or MEMORY.
SAGE_API sage_assets *sage_assets_create(const sage_assets_desc *desc, sage_error *error);
// Frees every asset, released or not. A retained model lives on.
SAGE_API void sage_assets_destroy(sage_assets *assets);

// Takes a reference, and starts the load if there was none or the last one failed. Fails with INVALID or
// LIMIT for the path, or MEMORY. Trouble with the file itself shows later, as SAGE_ASSET_FAILED.
SAGE_API sage_asset *sage_assets_acquire(sage_assets *assets, const char *path, sage_asset_kind kind,
                                         sage_error *error);
// The last release frees the asset, or cancels its load. Accepts NULL.
SAGE_API void sage_asset_release(sage_asset *asset);

// The cache itself keeps one reference, until sage_assets_unload. Fails as sage_assets_acquire does.
SAGE_API sage_status sage_assets_preload(sage_assets *assets, const char *path, sage_error *error);
SAGE_API void sage_assets_unload(sage_assets *assets, const char *path);

// Moves each load on by a bounded amount, and returns how many are unfinished. An engine does this every
// frame for its own cache.
SAGE_API size_t sage_assets_update(sage_assets *assets);
// Assets held now, in any state.
SAGE_API size_t sage_assets_count(const sage_assets *assets);

SAGE_API sage_asset_state sage_asset_get_state(const sage_asset *asset);
// From 0 to 1.
SAGE_API float sage_asset_progress(const sage_asset *asset);
// Without the root, and with "." and ".." worked out.
SAGE_API const char *sage_asset_path(const sage_asset *asset);
// Why it failed, naming the file.
SAGE_API const sage_error *sage_asset_error(const sage_asset *asset);
// Each is NULL until the asset is ready, and for another kind.
SAGE_API const sage_model *sage_asset_model(const sage_asset *asset);
SAGE_API const sage_image *sage_asset_image(const sage_asset *asset);
SAGE_API const void *sage_asset_bytes(const sage_asset *asset, size_t *size);

// Writes where `path` leads when the file `from` names it. `from` may be NULL. Backslashes count as
// slashes. Fails with INVALID for an empty path, or LIMIT.
SAGE_API sage_status sage_path_resolve(const char *from, const char *path, char resolved[SAGE_PATH_SIZE],
                                       sage_error *error);

// The payload of asset:progress, asset:complete and asset:error. Text is cut to fit.
typedef struct sage_asset_report {
    char path[256];
    float progress;
    char message[SAGE_MESSAGE_SIZE]; // for asset:error
} sage_asset_report;
typedef sage_asset_report sage_asset_progressed_payload, sage_asset_completed_payload,
    sage_asset_failed_payload;
SAGE_API extern const sage_event_type sage_asset_progressed, sage_asset_completed, sage_asset_failed;
// The table of those events, which the engine's own table includes.
SAGE_API extern const sage_game sage_assets_game;

SAGE_END_DECLS

#endif
