// Slots' names in the storage, and what a menu shows of them.
#include "saves/saves.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Enough for the longest heading, with every character escaped.
#define HEADING_BYTES 8192

_Static_assert(3 * (SAGE_SLOT_NAME_SIZE - 1) + sizeof SG_PREVIOUS_SUFFIX <= SAGE_STORAGE_NAME_SIZE,
               "an escaped name fits");
_Static_assert(sizeof((sage_save_info){0}.level) == SAGE_LEVEL_NAME_SIZE, "a level's name fits");

sage_status sg_save_slot_check_name(sage_engine *engine, const char *what, const char *name)
{
    if (!name || !*name) return sg_engine_raise(engine, SAGE_ERROR_INVALID, "a %s needs a name", what);
    if (strlen(name) < SAGE_SLOT_NAME_SIZE) return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_LIMIT, "a %s's name can have at most %d bytes", what,
                           SAGE_SLOT_NAME_SIZE - 1);
}

static sage_status require_storage(sage_engine *engine)
{
    if (engine->platform.storage) return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_UNSUPPORTED, "the platform has no storage for saves");
}

sage_status sg_save_slot_check(sage_engine *engine, const char *slot)
{
    return sg_save_slot_check_name(engine, "slot", slot) ? engine->error.status : require_storage(engine);
}

// Every other byte is escaped as in a URL, so no name means anything to a file system.
const char *sg_save_slot_item(const char *slot, const char *suffix, char item[SAGE_STORAGE_NAME_SIZE])
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    size_t length = 0;
    for (; *slot; slot++) {
        length += (size_t)snprintf(item + length, SAGE_STORAGE_NAME_SIZE - length,
                                   strchr(plain, *slot) ? "%c" : "%%%02X", (unsigned char)*slot);
    }
    snprintf(item + length, SAGE_STORAGE_NAME_SIZE - length, "%s", suffix);
    return item;
}

// False unless `item` is exactly what some slot's save is called.
static bool slot_of(const char *item, char slot[SAGE_SLOT_NAME_SIZE])
{
    size_t length = 0;
    for (const char *at = item; *at && *at != '.' && length + 1 < SAGE_SLOT_NAME_SIZE; at++) {
        slot[length++] = *at;
        if (*at != '%' || !at[1] || !at[2]) continue;
        slot[length - 1] = (char)strtoul((const char[]){at[1], at[2], '\0'}, NULL, 16);
        at += 2;
    }
    slot[length] = '\0';
    char again[SAGE_STORAGE_NAME_SIZE];
    return *slot && strcmp(sg_save_slot_item(slot, SG_SAVE_SUFFIX, again), item) == 0;
}

sage_status sg_save_slot_read(const sage_engine *engine, const char *slot, const char *suffix, size_t limit,
                              sage_writer *into, sage_error *error)
{
    const sage_storage *storage = engine->platform.storage;
    char item[SAGE_STORAGE_NAME_SIZE];
    *error = (sage_error){0};
    error->status = storage->read(storage->user, sg_save_slot_item(slot, suffix, item), limit, into, error);
    if (error->status == SAGE_ERROR_NOT_FOUND)
        return sage_error_set(error, error->status, "nothing is saved there");
    return !error->status && into->failed ? sg_save_no_memory(error) : error->status;
}

static json_t *parse_heading(const sage_engine *engine, const char *slot, sage_writer *bytes,
                             sage_error *error)
{
    const size_t opening = strlen(SG_SAVE_OPENING);
    if (sg_save_slot_read(engine, slot, SG_SAVE_SUFFIX, HEADING_BYTES, bytes, error)) return NULL;
    if (bytes->size > opening && memcmp(bytes->data, SG_SAVE_OPENING, opening) == 0)
        return sg_save_parse_json(bytes->data + opening, bytes->size - opening, JSON_DISABLE_EOF_CHECK,
                                  error);

    // An editor has laid it out anew.
    bytes->size = 0;
    if (sg_save_slot_read(engine, slot, SG_SAVE_SUFFIX, (size_t)SAGE_MAX_SAVE_SIZE + 1, bytes, error))
        return NULL;
    json_t *root = sg_save_parse_json(bytes->data, bytes->size, 0, error);
    json_t *heading = json_incref(json_object_get(root, "heading"));
    json_decref(root);
    return heading;
}

// Fails only with NOT_FOUND or MEMORY. Other trouble is the info's status.
static sage_status describe(const sage_engine *engine, const char *slot, sage_save_info *info,
                            sage_error *error)
{
    sage_writer bytes = {.allocator = engine->app.allocator};
    sg_save_heading heading = {0};
    json_t *json = parse_heading(engine, slot, &bytes, error);
    const sage_status status =
        error->status ? error->status : sg_save_read_heading(&engine->app, json, &heading, error);
    json_decref(json);
    sage_error unread;
    const bool has_previous = !sg_save_slot_read(engine, slot, SG_PREVIOUS_SUFFIX, 0, &bytes, &unread);
    sage_writer_free(&bytes);
    if (status == SAGE_ERROR_NOT_FOUND || status == SAGE_ERROR_MEMORY) return status;

    *info = (sage_save_info){.saved_at = heading.saved_at,
                             .tick = heading.tick,
                             .version = heading.version,
                             .has_previous = has_previous,
                             .status = status};
    snprintf(info->slot, sizeof info->slot, "%s", slot);
    memcpy(info->title, heading.title, sizeof info->title);
    memcpy(info->summary, heading.summary, sizeof info->summary);
    memcpy(info->level, heading.level, sizeof info->level);
    return SAGE_OK;
}

sage_status sage_engine_save_info(sage_engine *engine, const char *slot, sage_save_info *info)
{
    if (sg_save_slot_check(engine, slot)) return engine->error.status;
    sage_error error;
    if (!describe(engine, slot, info, &error)) return SAGE_OK;
    if (error.status == SAGE_ERROR_NOT_FOUND) return sg_engine_adopt(engine, &error);
    return sg_engine_raise(engine, error.status, "cannot read \"%s\": %s", slot, error.message);
}

typedef struct listing {
    const sage_engine *engine;
    SG_ARRAY(sage_save_info) infos;
    bool out_of_memory;
} listing;

static void list_item(void *context, const char *item)
{
    listing *found = context;
    char slot[SAGE_SLOT_NAME_SIZE];
    if (!slot_of(item, slot)) return;
    sage_save_info info;
    sage_error error;
    const sage_status status = describe(found->engine, slot, &info, &error);
    if (status == SAGE_ERROR_NOT_FOUND) return; // deleted meanwhile
    if (status || !SG_APPEND(&found->engine->app.allocator, found->infos, info)) found->out_of_memory = true;
}

static int newest_first(const void *left, const void *right)
{
    const sage_save_info *a = left, *b = right;
    return a->saved_at == b->saved_at ? strcmp(a->slot, b->slot) : a->saved_at > b->saved_at ? -1 : 1;
}

sage_status sage_engine_list_saves(sage_engine *engine, sage_save_info *infos, size_t capacity, size_t *count)
{
    *count = 0;
    if (require_storage(engine)) return engine->error.status;
    const sage_storage *storage = engine->platform.storage;
    listing found = {.engine = engine};
    sage_error error = {0};
    sage_status status = storage->list(storage->user, list_item, &found, &error);
    if (!status && found.out_of_memory) status = sg_save_no_memory(&error);
    if (!status && found.infos.count) {
        *count = found.infos.count;
        qsort(found.infos.items, *count, sizeof *infos, newest_first);
        if (capacity)
            memcpy(infos, found.infos.items, (capacity < *count ? capacity : *count) * sizeof *infos);
    }
    SG_FREE(&engine->app.allocator, found.infos);
    return status ? sg_engine_raise(engine, status, "cannot list the saves: %s", error.message) : SAGE_OK;
}
