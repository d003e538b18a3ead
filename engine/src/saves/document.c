#include "saves/document.h"

#include "saves/saves.h"
#include "util/text.h"

#include <sage/internal/engine.h>

#include <errno.h>
#include <locale.h>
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

// jansson copes only with a decimal point of one byte. Asking for the C locale allocates nothing.
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t before)
{
    const locale_t ours = uselocale(before);
    if (ours != before) freelocale(ours);
}

json_t *sg_save_parse_json(const void *bytes, size_t size, size_t flags, sage_error *error)
{
    static const char mark[] = "\xEF\xBB\xBF"; // which Windows editors put first
    if (size > SAGE_MAX_SAVE_SIZE) {
        sage_error_set(error, SAGE_ERROR_LIMIT, "a save can have at most %d MiB", SAGE_MAX_SAVE_SIZE >> 20);
        return NULL;
    }
    if (!size) {
        sage_error_set(error, SAGE_ERROR_CORRUPT, "it is empty");
        return NULL;
    }
    const size_t skipped = size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    json_error_t cause = {0};
    const locale_t before = enter_c_locale();
    errno = 0;
    json_t *json =
        json_loadb((const char *)bytes + skipped, size - skipped, flags | JSON_REJECT_DUPLICATES, &cause);
    // jansson calls a string that it has no memory for an invalid token, which would blame a good save.
    const bool ran_out = errno == ENOMEM;
    leave_c_locale(before);
    if (json) return json;
    if (ran_out) {
        sg_save_no_memory(error);
    } else {
        sage_error_set(error, SAGE_ERROR_CORRUPT,
                       "it is damaged, or is not JSON in UTF-8: line %d, column %d: %s", cause.line,
                       cause.column, cause.text);
    }
    return NULL;
}

static int append(const char *bytes, size_t size, void *user)
{
    sage_write_bytes(user, bytes, size);
    return 0;
}

void sg_save_append_json(sage_writer *writer, json_t *json)
{
    const locale_t before = enter_c_locale();
    if (!json || json_dump_callback(json, append, writer, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        writer->failed = true;
    leave_c_locale(before);
    json_decref(json);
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
    if (!json_is_object(json_object_get(root, "hooks")))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "it has no mapping \"hooks\"");
    size_t index;
    const json_t *entity;
    json_array_foreach (json_object_get(root, "entities"), index, entity) {
        const json_t *start = json_object_get(entity, "start");
        if (start && !json_is_object(start))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "entities[%zu].start must be a mapping", index);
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
    save->root = sg_save_parse_json(bytes, size, 0, error);
    if (!save->root ||
        sg_save_read_heading(&engine->app, json_object_get(save->root, "heading"), &save->heading, error) ||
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
