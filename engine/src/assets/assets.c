#include "assets/assets.h"

#include "assets/files.h"
#include "assets/gltf/gltf.h"
#include "assets/model.h"
#include "util/text.h"

#include <sage/bytes.h>
#include <sage/internal/assets.h>
#include <sage/typed.h>

#include <stdio.h>
#include <string.h>

SAGE_STRUCT(sage_asset_report, path, progress, message);
SAGE_EVENT(sage_asset_progress, "asset:progress", sage_asset_report);
SAGE_EVENT(sage_asset_completed, "asset:completed", sage_asset_report);
SAGE_EVENT(sage_asset_failed, "asset:failed", sage_asset_report);
SAGE_GAME(sg_assets_game, SAGE_EVENTS(&sage_asset_progress, &sage_asset_completed, &sage_asset_failed),
          .library = true);

enum {
    BUCKETS = 1024,
    // Loads in flight. It bounds open files.
    MOST_ACTIVE = 16,
};

struct sage_asset {
    sage_assets *assets;
    sage_asset *next_in_bucket;
    sage_asset *next_loading, **loading_link; // the link that points here, while it loads
    size_t references;
    bool preloaded;
    bool outdated; // its file has changed, so only those who hold it still see it
    sage_asset_kind kind;
    sage_asset_state state;
    float progress;
    sg_read read;
    sg_gltf *loader;
    const sage_model *model;
    sage_image image;
    sage_error error;
    char path[];
};

struct sage_assets {
    sg_file_source source;
    sage_bus *bus;
    sage_logger logger;
    sage_asset *buckets[BUCKETS];
    bool ever_used[BUCKETS];
    sage_asset *loading, **loading_end; // oldest first
    size_t count, loading_count;
};

sage_assets *sg_assets_create(const sg_assets_desc *desc, sage_error *error)
{
    const char *root = desc->root ? desc->root : "";
    if (strlen(root) >= SAGE_PATH_SIZE) {
        sage_error_set(error, SAGE_ERROR_LIMIT, "the asset folder's path is longer than %d bytes",
                       SAGE_PATH_SIZE - 1);
        return NULL;
    }
    sage_assets *assets = sage_allocate(&desc->allocator, 1, sizeof *assets);
    if (!assets) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the asset cache");
        return NULL;
    }
    assets->source.files = desc->files;
    assets->source.allocator = desc->allocator;
    memcpy(assets->source.root, root, strlen(root) + 1);
    assets->bus = desc->bus;
    assets->logger = desc->logger;
    assets->loading_end = &assets->loading;
    return assets;
}

static void start_loading(sage_asset *asset)
{
    sage_assets *assets = asset->assets;
    asset->state = SAGE_ASSET_LOADING;
    asset->progress = 0;
    asset->error = (sage_error){0};
    asset->next_loading = NULL;
    asset->loading_link = assets->loading_end;
    *assets->loading_end = asset;
    assets->loading_end = &asset->next_loading;
    assets->loading_count++;
}

static void stop_loading(sage_asset *asset)
{
    sage_assets *assets = asset->assets;
    *asset->loading_link = asset->next_loading;
    if (asset->next_loading)
        asset->next_loading->loading_link = asset->loading_link;
    else
        assets->loading_end = asset->loading_link;
    assets->loading_count--;
    sg_gltf_destroy(asset->loader);
    asset->loader = NULL;
}

static sage_asset **bucket_of(sage_assets *assets, const char *path)
{
    return &assets->buckets[sage_hash_string(0, path) % BUCKETS];
}

// The link to the asset of this path and kind, or the empty one at the end of its bucket.
static sage_asset **find(sage_assets *assets, const char *path, sage_asset_kind kind)
{
    sage_asset **link = bucket_of(assets, path);
    while (*link && ((*link)->outdated || (*link)->kind != kind || strcmp((*link)->path, path) != 0))
        link = &(*link)->next_in_bucket;
    return link;
}

static void discard(sage_asset **link)
{
    sage_asset *asset = *link;
    sage_assets *assets = asset->assets;
    *link = asset->next_in_bucket;
    assets->count--;
    if (asset->state == SAGE_ASSET_LOADING) stop_loading(asset);
    sg_read_close(&assets->source, &asset->read);
    sage_model_release(asset->model);
    sage_free(&assets->source.allocator, asset);
}

void sg_assets_destroy(sage_assets *assets)
{
    if (!assets) return;
    for (size_t i = 0; i < BUCKETS; i++)
        while (assets->buckets[i]) discard(&assets->buckets[i]);
    const sage_allocator allocator = assets->source.allocator;
    sage_free(&allocator, assets);
}

static sage_asset_kind kind_of(const char *path)
{
    if (sg_path_has_suffix(path, ".glb") || sg_path_has_suffix(path, ".gltf") || sg_model_is_primitive(path))
        return SAGE_ASSET_MODEL;
    if (sg_path_has_suffix(path, ".png") || sg_path_has_suffix(path, ".jpg") ||
        sg_path_has_suffix(path, ".jpeg"))
        return SAGE_ASSET_IMAGE;
    return SAGE_ASSET_BYTES;
}

sage_asset *sage_assets_acquire(sage_assets *assets, const char *path, sage_asset_kind kind,
                                sage_error *error)
{
    char resolved[SAGE_PATH_SIZE];
    if (sg_path_resolve(NULL, path, resolved, error) != SAGE_OK) return NULL;
    if (kind == SAGE_ASSET_AUTO) kind = kind_of(resolved);
    sage_asset **link = find(assets, resolved, kind);
    sage_asset *asset = *link;
    if (!asset) {
        const size_t size = strlen(resolved) + 1;
        asset = sage_allocate(&assets->source.allocator, 1, sizeof *asset + size);
        if (!asset) {
            sage_error_set(error, SAGE_ERROR_MEMORY, "%s: out of memory", resolved);
            return NULL;
        }
        memcpy(asset->path, resolved, size);
        asset->assets = assets;
        asset->kind = kind;
        *link = asset;
        assets->ever_used[bucket_of(assets, resolved) - assets->buckets] = true;
        assets->count++;
        start_loading(asset);
    } else if (asset->state == SAGE_ASSET_FAILED) {
        start_loading(asset);
    }
    asset->references++;
    return asset;
}

void sage_asset_release(sage_asset *asset)
{
    if (!asset || --asset->references) return;
    sage_asset **link = bucket_of(asset->assets, asset->path);
    while (*link != asset) link = &(*link)->next_in_bucket;
    discard(link);
}

sage_status sage_assets_preload(sage_assets *assets, const char *path, sage_error *error)
{
    sage_error cause;
    sage_asset *asset = sage_assets_acquire(assets, path, SAGE_ASSET_AUTO, &cause);
    if (!asset) return sage_error_set(error, cause.status, "%s", cause.message);
    if (asset->preloaded) asset->references--;
    asset->preloaded = true;
    return SAGE_OK;
}

void sage_assets_unload(sage_assets *assets, const char *path)
{
    char resolved[SAGE_PATH_SIZE];
    if (sg_path_resolve(NULL, path, resolved, NULL) != SAGE_OK) return;
    sage_asset *asset = *find(assets, resolved, kind_of(resolved));
    if (!asset || !asset->preloaded) return;
    asset->preloaded = false;
    sage_asset_release(asset);
}

bool sg_assets_may_have_read(sage_assets *assets, const char *path)
{
    return assets->ever_used[bucket_of(assets, path) - assets->buckets];
}

void sg_assets_outdate(sage_assets *assets, const char *path)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (sage_asset *asset = assets->buckets[i], *next; asset; asset = next) {
            next = asset->next_in_bucket;
            const bool named = path ? strcmp(asset->path, path) == 0
                                    : asset->kind == SAGE_ASSET_MODEL && !sg_model_is_primitive(asset->path);
            if (!named) continue;
            asset->outdated = true;
            if (!asset->preloaded) continue;
            asset->preloaded = false;
            sage_asset_release(asset);
        }
    }
}

bool sg_assets_has_outdated(const sage_assets *assets)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (const sage_asset *asset = assets->buckets[i]; asset; asset = asset->next_in_bucket)
            if (asset->outdated) return true;
    }
    return false;
}

static sage_status advance_model(sage_asset *asset)
{
    sg_file_source *source = &asset->assets->source;
    if (sg_model_is_primitive(asset->path)) {
        asset->model = sg_model_create_primitive(asset->path, &source->allocator, &asset->error);
        return asset->error.status;
    }
    if (!asset->loader) asset->loader = sg_gltf_create(source, asset->path, &asset->error);
    if (!asset->loader) return asset->error.status;
    const size_t loading = asset->assets->loading_count;
    const sage_status status = sg_gltf_advance(asset->loader, loading < MOST_ACTIVE ? loading : MOST_ACTIVE,
                                               &asset->model, &asset->error);
    asset->progress = sg_gltf_progress(asset->loader);
    return status;
}

static sage_status advance_file(sage_asset *asset)
{
    sage_status status = sg_read_poll(&asset->assets->source, asset->path, &asset->read, &asset->error);
    asset->progress = sg_read_progress(&asset->read);
    if (status == SAGE_OK && asset->read.state.done && asset->kind == SAGE_ASSET_IMAGE) {
        asset->image = (sage_image){
            .name = asset->path, .bytes = asset->read.state.bytes, .size = asset->read.state.size};
        status = sg_image_measure(&asset->image, &asset->error);
    }
    if (status == SAGE_OK) return status;
    sg_read_close(&asset->assets->source, &asset->read);
    return sage_error_set(&asset->error, status, "%s: %s", asset->path, asset->error.message);
}

static void report(const sage_asset *asset, const sage_event_type *type)
{
    if (!asset->assets->bus) return;
    sage_asset_report payload = {.progress = asset->progress};
    sg_text_copy(payload.path, sizeof payload.path, asset->path);
    sg_text_copy(payload.message, sizeof payload.message, asset->error.message);
    // The bus logs its own failures, and the asset's state tells the same news.
    sage_bus_emit(asset->assets->bus,
                  &(sage_event){.type = type, .payload = &payload, .sender_name = "assets"});
}

static void advance(sage_asset *asset)
{
    const float before = asset->progress;
    const sage_status status = asset->kind == SAGE_ASSET_MODEL ? advance_model(asset) : advance_file(asset);
    if (status != SAGE_OK) {
        stop_loading(asset);
        asset->state = SAGE_ASSET_FAILED;
        // Whoever acquired it reports the failure, but nobody waits on a preload.
        if (asset->preloaded)
            sage_log(&asset->assets->logger, SAGE_LOG_ERROR, status, "%s", asset->error.message);
        report(asset, &sage_asset_failed);
    } else if (asset->model || asset->read.state.done) {
        stop_loading(asset);
        asset->state = SAGE_ASSET_READY;
        asset->progress = 1;
        report(asset, &sage_asset_completed);
    } else if (asset->progress > before) {
        report(asset, &sage_asset_progress);
    }
}

size_t sg_assets_update(sage_assets *assets)
{
    sage_asset *asset = assets->loading;
    for (size_t active = 0; asset && active < MOST_ACTIVE; active++) {
        sage_asset *next = asset->next_loading;
        advance(asset);
        asset = next;
    }
    return assets->loading_count;
}

sg_file_source *sg_assets_source(sage_assets *assets)
{
    return &assets->source;
}

size_t sage_assets_count(const sage_assets *assets)
{
    return assets->count;
}

sage_asset_state sage_asset_get_state(const sage_asset *asset)
{
    return asset->state;
}

float sage_asset_get_progress(const sage_asset *asset)
{
    return asset->progress;
}

size_t sg_asset_known_size(const sage_asset *asset)
{
    const sage_file_read *read = &asset->read.state;
    return read->size > read->expected || read->done ? read->size : read->expected;
}

const char *sage_asset_path(const sage_asset *asset)
{
    return asset->path;
}

const sage_error *sage_asset_error(const sage_asset *asset)
{
    return &asset->error;
}

const sage_model *sage_asset_model(const sage_asset *asset)
{
    return asset->model;
}

const sage_image *sage_asset_image(const sage_asset *asset)
{
    return asset->state == SAGE_ASSET_READY && asset->kind == SAGE_ASSET_IMAGE ? &asset->image : NULL;
}

const void *sage_asset_bytes(const sage_asset *asset, size_t *size)
{
    const bool ready = asset->state == SAGE_ASSET_READY && asset->kind == SAGE_ASSET_BYTES;
    if (size) *size = ready ? asset->read.state.size : 0;
    return ready ? asset->read.state.bytes : NULL;
}
