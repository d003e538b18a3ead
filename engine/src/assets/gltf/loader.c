#include "assets/gltf/loader.h"

#include <sage/internal/assets.h>

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    WORK_AN_ADVANCE = 1000000, // a few milliseconds
    WORK_AN_ITEM = 100,
    RANGE = 3 * 8192,
    HASHED_AT_ONCE = 1 << 18,
    MOST_OPEN_LINKS = 8,
};

bool sg_gltf_fail(sg_gltf *loader, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&loader->error, status, format, arguments);
    va_end(arguments);
    sage_error_set(&loader->error, status, "%s: %s", loader->model->view.path, loader->error.message);
    return false;
}

bool sg_gltf_pause(sg_gltf *loader, float part)
{
    loader->paused = true;
    loader->part = part;
    return false;
}

bool sg_gltf_next_range(sg_gltf *loader, size_t *done, size_t count, size_t *from, size_t *to)
{
    if (*done == count) return false;
    if (loader->work >= loader->allowance) return sg_gltf_pause(loader, (float)*done / (float)count);
    *from = *done;
    *done = *to = count - *from < RANGE ? count : *from + RANGE;
    loader->work += 2 * (*to - *from);
    return true;
}

static void *take(sg_gltf *loader, sg_arena *arena, const sage_allocator *allocator, size_t count,
                  size_t size)
{
    if (arena->size > SAGE_MAX_MODEL_SIZE || count > (SAGE_MAX_MODEL_SIZE - arena->size) / size) {
        sg_gltf_fail(loader, SAGE_ERROR_LIMIT, "it unpacks to more than the limit of 2 GiB");
        return NULL;
    }
    void *memory = sg_arena_reserve(arena, allocator, count, size);
    if (!memory) sg_gltf_fail(loader, SAGE_ERROR_MEMORY, "out of memory");
    return memory;
}

void *sg_gltf_keep_unset(sg_gltf *loader, size_t count, size_t size)
{
    return take(loader, &loader->model->arena, &loader->model->allocator, count, size);
}

void *sg_gltf_scratch_unset(sg_gltf *loader, size_t count, size_t size)
{
    return take(loader, &loader->scratch, &loader->source->allocator, count, size);
}

void *sg_gltf_keep(sg_gltf *loader, size_t count, size_t size)
{
    void *memory = sg_gltf_keep_unset(loader, count, size);
    loader->work += count * size / sizeof(float);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *sg_gltf_scratch(sg_gltf *loader, size_t count, size_t size)
{
    void *memory = sg_gltf_scratch_unset(loader, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

static const char *keep_text(sg_gltf *loader, const char *text)
{
    char *copy = sg_gltf_keep(loader, strlen(text) + 1, 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

bool sg_gltf_warn(sg_gltf *loader, const char *format, ...)
{
    sage_model *model = &loader->model->view;
    if (model->warning_count == SG_GLTF_MOST_WARNINGS) return true;
    char text[SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (uint32_t i = 0; i < model->warning_count; i++)
        if (strcmp(loader->warnings[i], text) == 0) return true;
    const bool last = model->warning_count == SG_GLTF_MOST_WARNINGS - 1;
    loader->warnings[model->warning_count] = keep_text(loader, last ? "there are more warnings" : text);
    return loader->warnings[model->warning_count++] != NULL;
}

const char *sg_gltf_name(sg_gltf *loader, const char *escaped, const char *kind, size_t index)
{
    if (!escaped || !escaped[0]) {
        char made[SAGE_NAME_SIZE];
        snprintf(made, sizeof made, "%s %zu", kind, index);
        return keep_text(loader, made);
    }
    const char *plain = escaped;
    while (*plain != '\\' && *plain >= ' ' && *plain <= '~') plain++;
    if (!*plain) return keep_text(loader, escaped);

    // cgltf's own unescaping knows no surrogate pairs, and it checks no UTF-8.
    const size_t size = strlen(escaped) + 3;
    char *quoted = sg_gltf_scratch(loader, size, 1);
    if (!quoted) return NULL;
    snprintf(quoted, size, "\"%s\"", escaped);
    json_error_t problem;
    json_t *text = json_loads(quoted, JSON_DECODE_ANY, &problem);
    const char *name = text ? keep_text(loader, json_string_value(text)) : NULL;
    if (!text)
        sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "%s %zu has text that is not valid UTF-8", kind, index);
    json_decref(text);
    return name;
}

bool sg_gltf_all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i])) return false;
    return true;
}

// Told that memory ran out, cgltf's parser crashes while it tidies up. All it holds is in the arena, so it
// can be left at once instead.
static void *allocate_for_cgltf(void *user, cgltf_size size)
{
    sg_gltf *loader = user;
    void *memory = sg_gltf_scratch(loader, size, 1);
    if (!memory && loader->parsing) longjmp(loader->escape, 1);
    return memory;
}

static void free_for_cgltf(void *loader, void *block)
{
    (void)loader;
    (void)block;
}

cgltf_options sg_gltf_options(sg_gltf *loader)
{
    return (cgltf_options){.type = cgltf_file_type_gltf,
                           .memory = {allocate_for_cgltf, free_for_cgltf, loader}};
}

sg_gltf *sg_gltf_create(sg_file_source *source, const char *path, sage_error *error)
{
    sg_gltf *loader = sage_allocate(&source->allocator, 1, sizeof *loader);
    if (loader) {
        loader->source = source;
        loader->model = sg_model_create(path, &source->allocator);
        if (loader->model) return loader;
    }
    sg_gltf_destroy(loader);
    sage_error_set(error, SAGE_ERROR_MEMORY, "%s: out of memory", path);
    return NULL;
}

void sg_gltf_destroy(sg_gltf *loader)
{
    if (!loader) return;
    for (size_t i = 0; i < loader->link_count; i++) sg_read_close(loader->source, &loader->links[i].read);
    sg_read_close(loader->source, &loader->file);
    XXH3_freeState(loader->hasher);
    if (loader->model) sage_model_release(&loader->model->view);
    sg_arena_free(&loader->scratch, &loader->source->allocator);
    sage_free(&loader->source->allocator, loader);
}

static bool add_to_hash(sg_gltf *loader, const sg_read *read)
{
    uint64_t *hash = &loader->model->view.hash;
    if (!loader->hasher && !(loader->hasher = XXH3_createState()))
        return sg_gltf_fail(loader, SAGE_ERROR_MEMORY, "out of memory");
    if (!loader->hashed) XXH3_64bits_reset_withSeed(loader->hasher, *hash);
    while (loader->hashed < read->state.size) {
        if (loader->work >= loader->allowance) return sg_gltf_pause(loader, 1);
        const size_t left = read->state.size - loader->hashed,
                     size = left < HASHED_AT_ONCE ? left : HASHED_AT_ONCE;
        XXH3_64bits_update(loader->hasher, (const char *)read->state.bytes + loader->hashed, size);
        loader->hashed += size;
        loader->work += size / 4;
    }
    loader->hashed = 0;
    *hash = XXH3_64bits_digest(loader->hasher);
    return true;
}

// A stage that must wait for a file ends the advance, and runs again in the next.
static bool wait_for_files(sg_gltf *loader, const sg_read *read)
{
    loader->work = loader->allowance;
    return sg_gltf_pause(loader, sg_read_progress(read));
}

static bool read_file(sg_gltf *loader)
{
    sage_error cause;
    const sage_status status = sg_read_poll(loader->source, loader->model->view.path, &loader->file, &cause);
    if (status != SAGE_OK) return sg_gltf_fail(loader, status, "%s", cause.message);
    if (!loader->file.state.done) return wait_for_files(loader, &loader->file);
    return add_to_hash(loader, &loader->file);
}

// Later links are read alongside, but taken in order, so that the hash does not depend on timing.
static bool read_link(sg_gltf *loader, size_t index)
{
    for (size_t i = index; i < loader->link_count && i < index + MOST_OPEN_LINKS; i++) {
        sg_gltf_link *link = &loader->links[i];
        sage_error cause;
        if (sg_read_poll(loader->source, link->path, &link->read, &cause) != SAGE_OK)
            return sg_gltf_fail_link(loader, link, &cause);
    }
    sg_gltf_link *link = &loader->links[index];
    if (!link->read.state.done) return wait_for_files(loader, &link->read);
    if (!add_to_hash(loader, &link->read) || !sg_gltf_take_link(loader, link)) return false;
    if (link->image) sg_read_close(loader->source, &link->read);
    return true;
}

static bool make_room(sg_gltf *loader)
{
    const cgltf_data *data = loader->data;
    sage_model *model = &loader->model->view;
    model->nodes = loader->nodes = sg_gltf_keep(loader, data->nodes_count, sizeof *model->nodes);
    model->meshes = loader->meshes = sg_gltf_keep(loader, data->meshes_count, sizeof *model->meshes);
    model->materials = loader->materials =
        sg_gltf_keep(loader, data->materials_count + 1, sizeof *model->materials);
    model->images = loader->images = sg_gltf_keep(loader, data->images_count, sizeof *model->images);
    model->skins = loader->skins = sg_gltf_keep(loader, data->skins_count, sizeof *model->skins);
    model->clips = loader->clips = sg_gltf_keep(loader, data->animations_count, sizeof *model->clips);
    loader->unpacked = sg_gltf_scratch(loader, data->accessors_count, sizeof *loader->unpacked);
    loader->image_of = sg_gltf_scratch(loader, data->images_count, sizeof *loader->image_of);
    loader->node_of = sg_gltf_scratch(loader, data->nodes_count, sizeof *loader->node_of);
    loader->file_order = sg_gltf_scratch(loader, data->nodes_count, sizeof *loader->file_order);
    loader->joints_needed = sg_gltf_scratch(loader, data->meshes_count, sizeof *loader->joints_needed);
    loader->links = sg_gltf_scratch(loader, data->buffers_count + data->images_count, sizeof *loader->links);
    if (loader->error.status != SAGE_OK) return false;
    model->node_count = (uint32_t)data->nodes_count;
    model->mesh_count = (uint32_t)data->meshes_count;
    model->material_count = (uint32_t)data->materials_count + 1;
    model->skin_count = (uint32_t)data->skins_count;
    model->clip_count = (uint32_t)data->animations_count;
    loader->materials[data->materials_count] = sg_material_default();
    return true;
}

static bool begin_index(sg_gltf *loader)
{
    return sg_model_begin_index(loader->model) || sg_gltf_fail(loader, SAGE_ERROR_MEMORY, "out of memory");
}

static bool index_node(sg_gltf *loader, size_t index)
{
    sg_model_index_node(loader->model, (uint32_t)index);
    return true;
}

// A stage runs once, or for each of `count` items.
typedef struct stage {
    float progress; // at its start
    bool (*once)(sg_gltf *loader);
    bool (*each)(sg_gltf *loader, size_t index);
    size_t count;
} stage;

static stage stage_at(const sg_gltf *loader, size_t index)
{
    const sage_model *model = &loader->model->view;
    const cgltf_data *data = loader->data;
    const stage stages[] = {
        {0.00F, read_file, NULL, 1},
        {0.30F, sg_gltf_find_json, NULL, 1},
        {0.30F, sg_gltf_hide_gpu_instancing, NULL, 1},
        {0.30F, sg_gltf_find_lists, NULL, 1},
        {0.33F, sg_gltf_parse_root, NULL, 1},
        {0.33F, NULL, sg_gltf_parse_run, loader->run_count},
        {0.43F, sg_gltf_link_items, NULL, 1},
        {0.43F, sg_gltf_check_asset, NULL, 1},
        {0.43F, sg_gltf_check_indices, NULL, 1},
        {0.45F, sg_gltf_check_extensions, NULL, 1},
        {0.45F, make_room, NULL, 1},
        {0.45F, sg_gltf_find_links, NULL, 1},
        {0.45F, NULL, read_link, loader->link_count},
        {0.70F, sg_gltf_check_views, NULL, 1},
        {0.70F, NULL, sg_gltf_finish_image, data ? data->images_count : 0},
        {0.72F, NULL, sg_gltf_build_material, data ? data->materials_count : 0},
        {0.73F, NULL, sg_gltf_build_mesh, model->mesh_count},
        {0.90F, sg_gltf_order_nodes, NULL, 1},
        {0.91F, NULL, sg_gltf_build_skin, model->skin_count},
        {0.92F, NULL, sg_gltf_build_node, model->node_count},
        {0.95F, NULL, sg_gltf_build_clip, model->clip_count},
        {0.97F, begin_index, NULL, 1},
        {0.97F, NULL, index_node, model->node_count},
        {1.00F, NULL, NULL, 0},
    };
    return stages[index];
}

sage_status sg_gltf_advance(sg_gltf *loader, size_t sharers, const sage_model **model, sage_error *error)
{
    loader->allowance = WORK_AN_ADVANCE / sharers;
    for (loader->work = 0;; loader->stage++, loader->cursor = 0) {
        const stage now = stage_at(loader, loader->stage);
        if (!now.once && !now.each) break;
        while (loader->cursor < now.count) {
            if (loader->work >= loader->allowance) {
                const float part = ((float)loader->cursor + loader->part) / (float)now.count;
                loader->progress =
                    sage_maxf(loader->progress,
                              sage_lerpf(now.progress, stage_at(loader, loader->stage + 1).progress, part));
                return SAGE_OK;
            }
            loader->work += WORK_AN_ITEM;
            loader->paused = false;
            loader->part = 0;
            if (now.once ? now.once(loader) : now.each(loader, loader->cursor))
                loader->cursor++;
            else if (loader->error.status != SAGE_OK)
                return sage_error_set(error, loader->error.status, "%s", loader->error.message);
        }
    }
    *model = &loader->model->view;
    loader->model = NULL;
    loader->progress = 1;
    return SAGE_OK;
}

float sg_gltf_progress(const sg_gltf *loader)
{
    return loader->progress;
}

const sage_model *sg_model_load(const char *path, const sage_allocator *allocator, sage_error *error)
{
    char resolved[SAGE_PATH_SIZE];
    if (sg_path_resolve(NULL, path, resolved, error) != SAGE_OK) return NULL;
    sg_file_source disk = {.allocator = allocator ? *allocator : (sage_allocator){0}};
    sg_gltf *loader = sg_gltf_create(&disk, resolved, error);
    const sage_model *model = NULL;
    while (loader && !model && sg_gltf_advance(loader, 1, &model, error) == SAGE_OK) {
    }
    sg_gltf_destroy(loader);
    return model;
}
