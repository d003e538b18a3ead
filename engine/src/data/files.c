// Which data files a game has, and their loading over frames.
#include "assets/files.h"
#include "assets/assets.h"
#include "data/data.h"

#include <sage/internal/digests.h>
#include <sage/internal/level_file.h>
#include <sage/internal/types.h>

static void close_reads(sage_engine *engine, sg_data_file *file)
{
    sg_read_close(sg_assets_source(engine->assets), &file->read);
    sg_read_close(sg_assets_source(engine->assets), &file->reread);
}

static void free_file(sage_engine *engine, sg_data_file *file)
{
    if (!file) return;
    close_reads(engine, file);
    sg_data_release(file);
    sage_free(&engine->app.allocator, file->defaults);
    sage_free(&engine->app.allocator, file->parsed);
    sage_free(&engine->app.allocator, file);
}

// NULL if out of memory.
static sg_data_file *add_file(sage_engine *engine, const sage_data_file *desc)
{
    const sage_allocator *allocator = &engine->app.allocator;
    sg_data_file *file = sage_allocate(allocator, 1, sizeof *file);
    if (!file) return NULL;
    file->defaults = sage_allocate(allocator, 1, desc->type->size);
    file->parsed = sage_allocate(allocator, 1, desc->type->size);
    if (!file->defaults || !file->parsed || !SG_APPEND(allocator, engine->data_files, file)) {
        free_file(engine, file);
        return NULL;
    }
    file->desc = *desc;
    sg_data_claim(file);
    return file;
}

// `replaced` gets the file that this one takes the place of, if there is one.
static sage_status check_request(const sage_engine *engine, const sage_data_file *desc, const char *path,
                                 sg_data_file **replaced, sage_error *error)
{
    if (!desc->type || !desc->value || desc->type->kind != SAGE_KIND_STRUCT)
        return sage_error_set(error, SAGE_ERROR_INVALID, "it needs a struct's type, and a value to fill");
    if (sg_type_check(desc->type, error) || sage_value_check(desc->type, desc->value, error))
        return error->status;
    if (!desc->cosmetic && (engine->sim || engine->bound))
        return sage_error_set(error, SAGE_ERROR_REFUSED,
                              "a simulation is running: load it before the first level, or mark it cosmetic");
    for (size_t i = 0; i < engine->data_files.count; i++) {
        sg_data_file *other = engine->data_files.items[i];
        const bool cosmetic = other->desc.cosmetic && desc->cosmetic;
        if (other->desc.value == desc->value) {
            if (other->desc.type != desc->type || !(cosmetic || other->failure.status))
                return sage_error_set(error, SAGE_ERROR_EXISTS, "%s fills that value already", other->path);
            *replaced = other;
        } else if (!cosmetic && strcmp(other->path, path) == 0) {
            return sage_error_set(error, SAGE_ERROR_EXISTS, "it is loaded into another value already");
        }
    }
    return SAGE_OK;
}

sage_status sage_engine_load_data(sage_engine *engine, const sage_data_file *file)
{
    char path[SAGE_PATH_SIZE];
    sage_error error;
    if (sg_path_resolve(NULL, file ? file->path : NULL, path, &error))
        return sg_engine_raise(engine, error.status, "a data file: %s", error.message);
    sg_data_file *entry = NULL;
    if (check_request(engine, file, path, &entry, &error))
        return sg_engine_raise(engine, error.status, "%s: %s", path, error.message);
    if (!entry) entry = add_file(engine, file);
    if (!entry) return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "%s: out of memory", path);
    close_reads(engine, entry);
    entry->desc.cosmetic = file->cosmetic;
    entry->desc.path = memcpy(entry->path, path, strlen(path) + 1);
    entry->loading = true;
    entry->failure.status = SAGE_OK;
    return SAGE_OK;
}

void sg_data_destroy(sage_engine *engine)
{
    for (size_t i = 0; i < engine->data_files.count; i++) free_file(engine, engine->data_files.items[i]);
    SG_FREE(&engine->app.allocator, engine->data_files);
}

sage_status sg_data_poll(sage_engine *engine, const sg_data_file *file, sg_read *read, sage_error *error)
{
    const sage_status status = sg_read_poll(sg_assets_source(engine->assets), file->path, read, error);
    if (status) return sage_error_set(error, status, "%s: %s", file->path, error->message);
    if (read->state.size <= SG_MAX_YAML_SIZE && read->state.expected <= SG_MAX_YAML_SIZE) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_LIMIT, "%s: the file is larger than the limit of %d MiB",
                          file->path, SG_MAX_YAML_SIZE >> 20);
}

sage_status sg_data_prepare(sage_engine *engine, sg_data_file *file, const sg_read *read, sage_error *error)
{
    memcpy(file->parsed, file->defaults, file->desc.type->size);
    return sg_data_parse(&file->desc, read->state.bytes, read->state.size, file->parsed,
                         &engine->app.allocator, error);
}

static uint64_t hash_field(const sage_field *field, const void *value)
{
    const sage_type alone = {
        .name = "", .kind = SAGE_KIND_STRUCT, .fields = (const sage_field[]){*field, {0}}};
    return sage_hash_value(0, &alone, value);
}

// With `committing`, `only` or else every file counts with its parsed values. False if out of memory.
static bool set_digests(sage_engine *engine, bool committing, const sg_data_file *only)
{
    const sg_data_files *files = &engine->data_files;
    const sage_field *fields = engine->app.data_type ? engine->app.data_type->fields : NULL;
    size_t count = 0;
    while (fields && fields[count].name) count++;
    sg_digest *digests = sage_allocate(&engine->app.allocator, files->count + count, sizeof *digests);
    if (!digests) return false;
    count = 0;
    for (size_t i = 0; i < files->count; i++) {
        const sg_data_file *file = files->items[i];
        const void *value = committing && (!only || file == only) ? file->parsed : file->desc.value;
        if (file->desc.value == engine->app.data) fields = NULL; // the file's hash covers them
        if (!file->desc.cosmetic && (committing || file->filled))
            digests[count++] =
                (sg_digest){.path = file->path, .hash = sage_hash_value(0, file->desc.type, value)};
    }
    for (; fields && fields->name; fields++)
        digests[count++] = (sg_digest){fields->name, hash_field(fields, engine->app.data), true};
    const bool kept = sg_schema_set_digests(engine->schema, digests, count);
    sage_free(&engine->app.allocator, digests);
    return kept;
}

sage_status sg_data_hash_again(sage_engine *engine)
{
    if (!engine->app.data_type || set_digests(engine, false, NULL)) return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the game's data");
}

sage_status sg_data_commit(sage_engine *engine, const sg_data_file *only, sage_error *error)
{
    const sg_data_files *files = &engine->data_files;
    if (!set_digests(engine, true, only))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for data files");

    for (size_t i = 0; i < files->count; i++) {
        sg_data_file *file = files->items[i];
        if (only && file != only) continue;
        sg_data_fill(file);
        sg_read_close(sg_assets_source(engine->assets), &file->read);
        file->loading = false;
        file->failure.status = SAGE_OK;
    }
    // A file may have filled a part of the app's data. Without the memory, a peer is refused that need not
    // be.
    if (engine->app.data_type) (void)set_digests(engine, false, NULL);
    return SAGE_OK;
}

static sage_status advance(sage_engine *engine, sg_data_file *file, sage_error *error)
{
    const sage_status status = sg_data_poll(engine, file, &file->read, error);
    if (status || !file->read.state.done) return status;
    if (sg_data_prepare(engine, file, &file->read, error)) return error->status;
    if (sg_data_is_contested(file))
        return sage_error_set(error, SAGE_ERROR_EXISTS,
                              "%s: another engine has other values in this struct; give each its own",
                              file->path);
    return sg_data_commit(engine, file, error);
}

// Reads for as long as bytes come, so that `setup` sees the values. The first frame meets a failure again.
static void read_at_once(sage_engine *engine, sg_data_file *file)
{
    sage_error error;
    sage_status status;
    size_t before;
    do {
        before = file->read.state.size;
        status = advance(engine, file, &error);
    } while (!status && file->loading && file->read.state.size > before);
    if (status) close_reads(engine, file);
}

sage_status sg_data_create(sage_engine *engine)
{
    sage_status status = SAGE_OK;
    for (const sage_data_file *file = engine->app.data_files; !status && file && (file->path || file->value);
         file++)
        status = sage_engine_load_data(engine, file);
    for (size_t i = 0; !status && i < engine->data_files.count; i++)
        read_at_once(engine, engine->data_files.items[i]);
    return status;
}

void sg_data_update(sage_engine *engine)
{
    for (size_t i = 0; i < engine->data_files.count; i++) {
        sg_data_file *file = engine->data_files.items[i];
        if (!file->loading || !advance(engine, file, &file->failure)) continue;
        sg_read_close(sg_assets_source(engine->assets), &file->read);
        file->loading = false;
        sage_log(&engine->app.logger, SAGE_LOG_ERROR, file->failure.status, "%s", file->failure.message);
        (file->desc.cosmetic ? sg_engine_note : sg_engine_note_fault)(engine, &file->failure);
    }
}

bool sg_data_is_loading(const sage_engine *engine)
{
    for (size_t i = 0; i < engine->data_files.count; i++)
        if (engine->data_files.items[i]->loading) return true;
    return false;
}

sage_status sg_data_require(const sage_engine *engine, sage_error *error)
{
    for (size_t i = 0; i < engine->data_files.count; i++) {
        const sg_data_file *file = engine->data_files.items[i];
        if (file->desc.cosmetic) continue;
        if (file->loading)
            return sage_error_set(error, SAGE_ERROR_REFUSED,
                                  "%s has not arrived: wait until sage_engine_is_loading is false",
                                  file->path);
        if (file->failure.status)
            return sage_error_set(error, file->failure.status, "%s", file->failure.message);
    }
    return SAGE_OK;
}
