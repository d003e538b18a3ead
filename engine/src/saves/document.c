#include "saves/document.h"

#include "saves/saves.h"
#include "util/text.h"

#include <sage/internal/engine.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Beyond this many, warnings are only counted.
#define MAX_LOGGED_WARNINGS 100

SAGE_STRUCT(sg_save_heading, format, game, version, title, summary, saved_at, level, level_hash, start_hash,
            tick, step_rate);

sg_save_heading sg_save_heading_of(const sage_app *app)
{
    sg_save_heading heading = {.format = SAGE_SAVE_FORMAT,
                               .version = app->saves.version ? app->saves.version : 1};
    sg_text_copy(heading.game, sizeof heading.game, sg_app_name(app));
    return heading;
}

static void ignore_key(void *user, const char *path)
{
    (void)user, (void)path;
}

sage_status sg_save_read_heading(const sage_app *app, const json_t *json, sg_save_heading *heading,
                                 sage_error *error)
{
    static const char *const required[] = {"format", "game", "version", "level", "tick"};
    *heading = (sg_save_heading){0};
    sg_json_reading reading = {.dropped = ignore_key};
    const sage_field whole = sg_whole_field(&sage_type_of_sg_save_heading);
    if (!json) return sage_error_set(error, SAGE_ERROR_CORRUPT, "it is not a save: it has no heading");
    const double format = json_number_value(json_object_get(json, "format"));
    if (format > SAGE_SAVE_FORMAT) {
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "it is from a newer game: its format is %.0f, and this game reads up to %d",
                              format, SAGE_SAVE_FORMAT);
    }
    if (!sg_value_from_json(&whole, heading, json, "heading", &reading))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "%s", reading.error.message);
    for (size_t i = 0; i < SAGE_COUNT(required); i++) {
        if (!json_object_get(json, required[i]))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "its heading has no \"%s\"", required[i]);
    }
    if (!heading->format || heading->format > SAGE_SAVE_FORMAT || !heading->version)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "its heading has an impossible format or version");

    const sg_save_heading ours = sg_save_heading_of(app);
    if (strcmp(heading->game, ours.game) != 0) {
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "it belongs to \"%s\", and this is \"%s\"",
                              heading->game, ours.game);
    }
    if (heading->version <= ours.version) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_MISMATCH,
                          "it is from a newer game: its version is %u, and this game reads up to %u",
                          heading->version, ours.version);
}

json_t *sg_save_parse_json(const void *bytes, size_t size, size_t flags, sage_error *error)
{
    if (size > SAGE_MAX_SAVE_SIZE) {
        sage_error_set(error, SAGE_ERROR_LIMIT, "a save can have at most %d MiB", SAGE_MAX_SAVE_SIZE >> 20);
        return NULL;
    }
    return sg_json_parse(bytes, size, flags, error);
}

void sg_save_write_member(sage_writer *writer, const char *opening, json_t *json)
{
    sage_write_bytes(writer, opening, strlen(opening));
    sg_json_append(writer, json);
}

sage_status sg_save_put_checked(json_t *object, const char *key, const sage_type *type, const void *value,
                                sage_error *error)
{
    if (sage_value_check(type, value, error))
        return sage_error_set(error, error->status, "%s: %s", key, error->message);
    const sage_field whole = sg_whole_field(type);
    return json_object_set_new(object, key, sg_value_to_json(&whole, value)) == 0 ? SAGE_OK
                                                                                  : sg_save_no_memory(error);
}

sage_status sg_save_read_field(sage_field field, void *value, const json_t *json, const char *name,
                               void (*dropped)(void *user, const char *path), void *user, sage_error *error)
{
    sg_json_reading reading = {
        .allow_non_finite = true, .drop_surplus = true, .dropped = dropped, .user = user};
    if (sg_value_from_json(&field, value, json, name, &reading)) return SAGE_OK;
    return sage_error_set(error,
                          reading.error.status == SAGE_ERROR_MEMORY ? SAGE_ERROR_MEMORY : SAGE_ERROR_CORRUPT,
                          "%s", reading.error.message);
}

bool sg_save_put_behaviors(json_t *entity, const char *key, const sage_class *entity_class, uint64_t mask)
{
    if (!mask) return true;
    json_t *names = json_object();
    bool good = json_object_set_new(entity, key, names) == 0;
    for (size_t i = 0; good && entity_class->behaviors[i]; i++)
        good = !(mask >> i & 1) ||
               json_object_set_new(names, entity_class->behaviors[i]->name, json_true()) == 0;
    return good;
}

uint64_t sg_save_behaviors(const json_t *entity, const char *key, const sage_class *entity_class)
{
    const json_t *names = json_object_get(entity, key);
    uint64_t mask = 0;
    for (size_t i = 0; names && entity_class->behaviors && entity_class->behaviors[i]; i++)
        mask |= (uint64_t)json_is_true(json_object_get(names, entity_class->behaviors[i]->name)) << i;
    return mask;
}

json_t *sg_save_name_json(const char *name)
{
    const sage_field field = {.type = &sage_type_of_string, .size = (uint32_t)strlen(name) + 1};
    return sg_value_to_json(&field, name);
}

json_t *sg_save_timer_json(const sage_timer *timer)
{
    return json_pack("{s:s, s:I, s:I}", "event", timer->event->name, "ticks", (json_int_t)timer->ticks,
                     "interval", (json_int_t)timer->interval);
}

bool sg_save_add_to_list(json_t *object, const char *key, json_t *value)
{
    if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
    return json_array_append_new(json_object_get(object, key), value) == 0;
}

sage_id sg_save_id(const json_t *json)
{
    const sage_field field = sg_whole_field(&sage_type_of_sage_id);
    sage_id id = 0;
    return json && sg_value_from_json(&field, &id, json, "id", &(sg_json_reading){0}) ? id : 0;
}

void sg_save_warn(sage_engine *engine, sg_save *save, const char *format, ...)
{
    char message[SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const uint64_t key = sage_hash_string(0, message);
    size_t unused;
    if (sg_table_get(&save->warned, key, &unused)) return;
    if (!sg_table_put(&save->warned, &engine->app.allocator, key, 0)) save->out_of_memory = true;
    if (save->warned.count <= MAX_LOGGED_WARNINGS)
        sage_log(&engine->app.logger, SAGE_LOG_WARNING, SAGE_OK, "loading a save: %s", message);
}

static sage_status check_layout(const json_t *root, sage_error *error)
{
    static const char *const lists[] = {"free_ids", "placed", "entities"};
    for (size_t i = 0; i < SAGE_COUNT(lists); i++) {
        if (!json_is_array(json_object_get(root, lists[i])))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "it has no list \"%s\"", lists[i]);
    }
    static const char *const later_lists[] = {"overlaps", "events"};
    for (size_t i = 0; i < SAGE_COUNT(later_lists); i++) {
        const json_t *list = json_object_get(root, later_lists[i]);
        if (list && !json_is_array(list))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"%s\" must be a list", later_lists[i]);
    }
    static const char *const later_mappings[] = {"systems", "system_bytes", "start_systems"};
    for (size_t i = 0; i < SAGE_COUNT(later_mappings); i++) {
        const json_t *mapping = json_object_get(root, later_mappings[i]);
        if (mapping && !json_is_object(mapping))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"%s\" must be a mapping", later_mappings[i]);
    }
    if (!json_is_object(json_object_get(root, "hooks")))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "it has no mapping \"hooks\"");
    size_t index;
    const json_t *entity;
    json_array_foreach (json_object_get(root, "entities"), index, entity) {
        static const char *const mappings[] = {"start", "disabled", "start_disabled"};
        for (size_t i = 0; i < SAGE_COUNT(mappings); i++) {
            const json_t *mapping = json_object_get(entity, mappings[i]);
            if (mapping && !json_is_object(mapping))
                return sage_error_set(error, SAGE_ERROR_CORRUPT, "entities[%zu].%s must be a mapping", index,
                                      mappings[i]);
        }
        if (json_is_string(json_object_get(entity, "class")) &&
            json_is_object(json_object_get(entity, "state")))
            continue;
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "entities[%zu] lacks its class or its state", index);
    }
    return SAGE_OK;
}

sage_status sg_save_open(sage_engine *engine, sg_save *save, const void *bytes, size_t size,
                         sage_error *error)
{
    json_t *root = sg_save_parse_json(bytes, size, 0, error);
    return root ? sg_save_open_parsed(engine, save, root, error) : error->status;
}

sage_status sg_save_open_parsed(sage_engine *engine, sg_save *save, json_t *root, sage_error *error)
{
    save->root = root;
    if (sg_save_read_heading(&engine->app, json_object_get(save->root, "heading"), &save->heading, error) ||
        check_layout(save->root, error))
        return error->status;
    return sg_save_migrate(engine, save, error);
}

void sg_save_close(sg_save *save, const sage_allocator *allocator)
{
    json_decref(save->root);
    sg_arena_free(&save->arena, allocator);
    sg_table_free(&save->warned, allocator);
    *save = (sg_save){0};
}
