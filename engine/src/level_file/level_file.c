// The order in which a level is read, and the files that it waits for.
#include "assets/assets.h"
#include "assets/files.h"
#include "level_file/reader.h"

#include <sage/bytes.h>

#include <string.h>

typedef struct sg_file_request {
    sage_asset *asset;
    const json_t *at; // these two say who asked
    const char *node;
} request;

static bool is_model(const char *path)
{
    return sg_path_has_suffix(path, ".glb") || sg_path_has_suffix(path, ".gltf");
}

sg_level_file *sg_level_file_create(const sg_level_file_desc *desc, sage_error *error)
{
    if (!desc->assets || !desc->schema || !desc->scene || !desc->meshes) {
        sage_error_set(error, SAGE_ERROR_INVALID,
                       "a level file needs assets, a schema, a scene and a mesh source");
        return NULL;
    }
    sg_level_file *file = sage_allocate(&desc->allocator, 1, sizeof *file);
    if (!file) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a level");
        return NULL;
    }
    file->desc = *desc;
    if (desc->text && !(file->desc.text = sg_arena_text(&file->scratch, &desc->allocator, desc->text)))
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a level");
    else if (sg_path_resolve(NULL, desc->text ? "its text" : desc->path, file->path, error) == SAGE_OK)
        return file;
    sg_level_file_destroy(file);
    return NULL;
}

static bool free_scratch(sg_level_file *file)
{
    const sage_allocator *allocator = &file->desc.allocator;
    sg_yaml_destroy(file->yaml);
    sage_asset_release(file->text);
    json_decref(file->extras);
    file->yaml = NULL;
    file->text = NULL;
    file->extras = NULL;
    memset(file->sections, 0, sizeof file->sections);
    sg_arena_free(&file->scratch, &file->desc.allocator);
    sg_arena_free(&file->draft, &file->desc.allocator);
    SG_FREE(allocator, file->spawn_list);
    SG_FREE(allocator, file->point_paths);
    SG_FREE(allocator, file->links);
    SG_FREE(allocator, file->geometry_keys);
    sg_weld_free(&file->weld);
    SG_FREE(allocator, file->overrides);
    SG_FREE(allocator, file->parts);
    SG_FREE(allocator, file->shapes);
    sg_table *const tables[] = {&file->requested,     &file->unknown_classes, &file->ids,
                                &file->spawn_entries, &file->fitted,          &file->twins};
    for (size_t i = 0; i < SAGE_COUNT(tables); i++) sg_table_free(tables[i], allocator);
    return true;
}

void sg_level_file_destroy(sg_level_file *file)
{
    if (!file) return;
    const sage_allocator allocator = file->desc.allocator;
    free_scratch(file);
    const request *requests = file->requests.items;
    for (size_t i = 0; i < file->requests.count; i++) sage_asset_release(requests[i].asset);
    SG_FREE(&allocator, file->requests);
    sg_arena_free(&file->names, &file->desc.allocator);
    sage_free(&allocator, file);
}

sage_asset *sg_level_request(sg_level_file *file, const json_t *at, const char *from, const char *path,
                             sage_asset_kind kind)
{
    char resolved[SAGE_PATH_SIZE];
    if (!sg_level_check(file, at, sg_path_resolve(from, path, resolved, &file->error))) return NULL;
    const uint64_t key = sage_hash_string(kind, resolved);
    size_t index;
    if (sg_table_get(&file->requested, key, &index)) return file->requests.items[index].asset;

    const request made = {sage_assets_acquire(file->desc.assets, resolved, kind, NULL), at, file->node};
    if (made.asset && sg_table_put(&file->requested, &file->desc.allocator, key, file->requests.count) &&
        SG_LEVEL_APPEND(file, requests, made))
        return made.asset;
    sage_asset_release(made.asset);
    sg_level_out_of_memory(file);
    return NULL;
}

bool sg_level_wait(sg_level_file *file, float progress)
{
    file->cursor--;
    file->work = SG_WORK_A_POLL;
    file->waited = progress;
    return true;
}

static bool fail_as(sg_level_file *file, const sage_asset *asset)
{
    file->error = *sage_asset_error(asset);
    return false;
}

static bool start(sg_level_file *file)
{
    if (file->desc.text) return true;
    if (is_model(file->path))
        return (file->scene_asset = sg_level_request(file, NULL, NULL, file->path, SAGE_ASSET_MODEL)) != NULL;
    if (sg_path_has_suffix(file->path, ".blend"))
        return sg_level_fail(file, NULL, SAGE_ERROR_UNSUPPORTED,
                             "export it from Blender with File > Export > glTF 2.0");
    if (!sg_path_has_suffix(file->path, ".yaml") && !sg_path_has_suffix(file->path, ".yml"))
        return sg_level_fail(file, NULL, SAGE_ERROR_NOT_FOUND,
                             "no such level; a level's file ends in .yaml, .yml, .glb or .gltf");
    file->text = sage_assets_acquire(file->desc.assets, file->path, SAGE_ASSET_BYTES, &file->error);
    return file->text != NULL;
}

static bool parse_yaml(sg_level_file *file)
{
    const char *given = file->desc.text;
    if (!file->text && !given) return true;
    if (!given && sage_asset_get_state(file->text) == SAGE_ASSET_FAILED) return fail_as(file, file->text);
    if (!file->yaml) file->text_size = given ? strlen(given) : sg_asset_known_size(file->text);
    if (file->text_size > SG_MAX_YAML_SIZE)
        return sg_level_fail(file, NULL, SAGE_ERROR_LIMIT, "the file is larger than the limit of %d MiB",
                             SG_MAX_YAML_SIZE >> 20);
    size_t size = file->text_size;
    const void *bytes = given ? given : sage_asset_bytes(file->text, &size);
    if (!bytes) return sg_level_wait(file, 0);
    if (!file->yaml && !(file->yaml = sg_yaml_create(bytes, size, &file->desc.allocator)))
        return sg_level_out_of_memory(file);
    float progress = 0;
    sg_yaml_location location = {0};
    const sage_status status =
        sg_yaml_advance(file->yaml, SG_WORK_A_POLL, &progress, &location, &file->error);
    if (status == SAGE_OK) return progress == 1 || sg_level_wait(file, progress);
    sage_error_set(&file->error, status, "%s:%u:%u: %s", file->path, location.line, location.column,
                   file->error.message);
    return false;
}

static bool wait_for_assets(sg_level_file *file)
{
    const request *requests = file->requests.items;
    float progress = 0;
    bool ready = true;
    for (size_t i = 0; i < file->requests.count; i++) {
        const sage_asset *asset = requests[i].asset;
        if (sage_asset_get_state(asset) == SAGE_ASSET_FAILED) {
            if (!requests[i].at && !requests[i].node) return fail_as(file, asset);
            file->node = requests[i].node;
            return sg_level_fail(file, requests[i].at, sage_asset_error(asset)->status, "%s",
                                 sage_asset_error(asset)->message);
        }
        ready = ready && sage_asset_get_state(asset) == SAGE_ASSET_READY;
        progress += sage_asset_get_progress(asset) / (float)file->requests.count;
    }
    file->awaits_assets = !ready;
    return ready || sg_level_wait(file, sage_minf(progress, 1));
}

static bool take_models(sg_level_file *file)
{
    const request *requests = file->requests.items;
    for (size_t i = 0; i < file->requests.count; i++) {
        const sage_model *model = sage_asset_model(requests[i].asset);
        for (uint32_t w = 0; model && w < model->warning_count; w++) {
            sage_error warning;
            sage_error_set(&warning, SAGE_OK, "%s: %s", model->path, model->warnings[w]);
            if (!sg_level_check(file, NULL,
                                sage_scene_add_warning(file->desc.scene, warning.message, &file->error)))
                return false;
        }
    }
    if (!file->scene_asset) return true;
    file->model = sage_asset_model(file->scene_asset);
    file->work += file->model->scene_node_count / 16;
    file->objects = sg_arena_allocate(&file->scratch, &file->desc.allocator, file->model->scene_node_count,
                                      sizeof *file->objects);
    return file->objects || sg_level_out_of_memory(file);
}

// A stage runs once, or for each of `count` items.
typedef struct stage {
    float progress; // at its start
    bool (*once)(sg_level_file *file);
    bool (*each)(sg_level_file *file, size_t index);
    size_t count;
} stage;

static stage stage_at(const sg_level_file *file, size_t index)
{
    const size_t nodes = file->model ? file->model->scene_node_count : 0;
    const size_t entries = json_array_size(file->sections[SG_ENTITIES]);
    size_t points = 0;
    sage_scene_spawn_points(file->desc.scene, &points);
    const stage stages[] = {
        {0.00F, start, NULL, 1},
        {0.00F, parse_yaml, NULL, 1},
        {0.04F, sg_level_read_settings, NULL, 1},
        {0.04F, sg_level_request_mesh_source, NULL, 1},
        {0.04F, sg_level_request_spawns, NULL, 1},
        {0.04F, NULL, sg_level_request_entry, entries},
        {0.05F, wait_for_assets, NULL, 1},
        {0.60F, take_models, NULL, 1},
        {0.60F, sg_level_build_mesh_source, NULL, 1},
        {0.60F, NULL, sg_level_read_node, nodes},
        {0.70F, sg_level_find_solids, NULL, 1},
        {0.70F, NULL, sg_level_build_node, nodes},
        {0.85F, NULL, sg_level_build_entry, entries},
        {0.89F, NULL, sg_level_build_spawn, points},
        {0.90F, sg_level_check_spawns, NULL, 1},
        {0.90F, sg_level_resolve_links, NULL, 1},
        {0.90F, wait_for_assets, NULL, 1}, // for the sounds that nodes name
        {0.99F, free_scratch, NULL, 1},
        {1.00F, NULL, NULL, 0},
    };
    return stages[index];
}

static float run_stages(sg_level_file *file)
{
    for (file->work = 0, file->waited = 0;; file->stage++, file->cursor = 0) {
        const stage now = stage_at(file, file->stage);
        if (!now.once && !now.each) return 1;
        while (file->cursor < now.count) {
            if (file->work >= SG_WORK_A_POLL) {
                const float part = ((float)file->cursor + file->waited) / (float)now.count;
                return sage_lerpf(now.progress, stage_at(file, file->stage + 1).progress, part);
            }
            file->work++;
            file->node = NULL;
            const size_t index = file->cursor++;
            if (!(now.once ? now.once(file) : now.each(file, index))) return 0;
        }
    }
}

sage_status sg_level_file_poll(sg_level_file *file, float *progress, sage_error *error)
{
    *progress = file->error.status == SAGE_OK ? run_stages(file) : 0;
    if (file->error.status != SAGE_OK && error) *error = file->error;
    return file->error.status;
}

bool sg_level_file_is_waiting(const sg_level_file *file)
{
    return file->awaits_assets;
}

sage_status sg_level_file_finish(sg_level_file *file, sage_error *error)
{
    for (;;) {
        float progress = 0;
        const sage_status status = sg_level_file_poll(file, &progress, error);
        if (status != SAGE_OK || progress == 1) return status;
        sg_assets_update(file->desc.assets);
    }
}

const char *sg_level_file_name(const sg_level_file *file)
{
    return file->name;
}

const char *sg_level_file_class(const sg_level_file *file)
{
    return file->class_name;
}

const sage_model *sg_level_file_model(const sg_level_file *file)
{
    return file->model;
}
