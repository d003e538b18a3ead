// The edits that a game's migrations make to an old save.
#include "saves/document.h"
#include "saves/saves.h"
#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sage_migration {
    sg_save *save;
    json_t *entities, *hooks, *systems; // the last two are treated as two more entities
    size_t next;                        // for sage_migration_next
    uint64_t class_key;
    json_t *current;
    bool despawned;
    sage_error error;
};

static void check_memory(sage_migration *migration, int result)
{
    if (result != 0 && !migration->error.status) sg_save_no_memory(&migration->error);
}

void sage_migration_fail(sage_migration *migration, const char *format, ...)
{
    if (migration->error.status) return;
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&migration->error, SAGE_ERROR_CALLBACK, format, arguments);
    va_end(arguments);
}

static bool is_text(const json_t *json, const char *text)
{
    return json_is_string(json) && strcmp(json_string_value(json), text) == 0;
}

// The next entity of a class from `*index` on. NULL at the end, or after a failure.
static json_t *next_of(const sage_migration *migration, const char *class_name, size_t *index)
{
    if (migration->error.status) return NULL;
    if (class_name && strcmp(class_name, SAGE_SAVE_HOOKS) == 0) return (*index)++ ? NULL : migration->hooks;
    if (class_name && strcmp(class_name, SAGE_SAVE_SYSTEMS) == 0)
        return (*index)++ ? NULL : migration->systems;
    for (json_t *entity; (entity = json_array_get(migration->entities, (*index)++));) {
        if (json_object_get(entity, SG_SAVE_GONE)) continue;
        if (!class_name || is_text(json_object_get(entity, "class"), class_name)) return entity;
    }
    return NULL;
}

// ---- Paths ----

// Follows the first `length` bytes of a path. With `make`, it adds the mappings that are missing.
static json_t *follow(json_t *json, const char *path, size_t length, bool make)
{
    for (const char *end = path + length; json && path < end;) {
        if (*path == '[') {
            char *close = NULL;
            const unsigned long index = strtoul(path + 1, &close, 10);
            json = *close == ']' && close > path + 1 ? json_array_get(json, index) : NULL;
            path = close + 1;
            continue;
        }
        path += *path == '.';
        const size_t size = strcspn(path, ".[");
        if (make && size && !json_object_getn(json, path, size))
            json_object_setn_new(json, path, size, json_object());
        json = json_object_getn(json, path, size);
        path += size;
    }
    return json;
}

// Where the last key of a path starts.
static size_t last_key(const char *path, size_t *parent_length)
{
    const char *dot = strrchr(path, '.');
    *parent_length = dot ? (size_t)(dot - path) : 0;
    return dot ? *parent_length + 1 : 0;
}

// Takes over `value`.
static void put_at(sage_migration *migration, json_t *root, const char *path, json_t *value)
{
    size_t length;
    const char *key = path + last_key(path, &length), *index = strrchr(key, '[');
    json_t *parent = follow(root, path, index ? (size_t)(index - path) : length, !index);
    if (index && follow(parent, index, strlen(index), false)) {
        check_memory(migration, json_array_set_new(parent, strtoul(index + 1, NULL, 10), value));
    } else if (!index && *key && json_is_object(parent)) {
        check_memory(migration, json_object_set_new(parent, key, value));
    } else {
        json_decref(value);
        sage_migration_fail(migration, "nothing can be put at \"%s\"", path);
    }
}

// `to` is NULL to remove.
static void move(sage_migration *migration, json_t *root, const char *from, const char *to)
{
    const char *each = strstr(from, "[].");
    if (each) {
        const size_t length = (size_t)(each - from), rest = length + strlen("[].");
        if (to && strncmp(from, to, rest) != 0) {
            sage_migration_fail(migration, "\"%s\" cannot leave its list for \"%s\"", from, to);
            return;
        }
        const json_t *list = follow(root, from, length, false);
        for (size_t i = 0; i < json_array_size(list); i++)
            move(migration, json_array_get(list, i), from + rest, to ? to + rest : NULL);
        return;
    }
    size_t length;
    const char *key = from + last_key(from, &length);
    if (strchr(key, '[')) sage_migration_fail(migration, "\"%s\" must end with a field's name", from);
    json_t *parent = follow(root, from, length, false);
    json_t *value = json_incref(json_object_get(parent, key));
    if (!value) return;
    json_object_del(parent, key);
    if (to) {
        put_at(migration, root, to, value);
    } else {
        json_decref(value);
    }
}

// What a migration writes counts as changed by play, so that a merge with an edited level keeps it. Null in
// "start" says so without a starting value.
static void mark_changed(sage_migration *migration, const json_t *entity, const char *path)
{
    json_t *parent = json_object_get(entity, "start");
    while (json_is_object(parent)) {
        const size_t size = strcspn(path, ".[");
        const bool last = path[size] != '.';
        if (last || !json_object_getn(parent, path, size))
            check_memory(migration,
                         json_object_setn_new(parent, path, size, last ? json_null() : json_object()));
        parent = last ? NULL : json_object_getn(parent, path, size);
        path += size + !last;
    }
}

// Whether "start" has a whole that this path is only a part of.
static bool is_inside_changed(json_t *start, const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        const json_t *outer = follow(start, path, (size_t)(dot - path), false);
        if (outer && !json_is_object(outer)) return true;
    }
    return false;
}

// ---- Every entity ----

void sage_migration_rename(sage_migration *migration, const char *class_name, const char *from,
                           const char *to)
{
    size_t index = 0;
    for (json_t *entity; (entity = next_of(migration, class_name, &index));) {
        json_t *state = json_object_get(entity, "state"), *start = json_object_get(entity, "start");
        // A list is one value to a merge, so what enters or leaves one is not traced.
        const bool plain = !strchr(from, '[') && !(to && strchr(to, '['));
        const bool untraced = to && !strstr(from, "[].") && follow(state, from, strlen(from), false) &&
                              (!plain || is_inside_changed(start, from));
        move(migration, state, from, to);
        // What goes by a behavior's or system's name follows it.
        static const char *const by_name[] = {"disabled", "start_disabled", "bytes"};
        for (size_t i = 0; !strpbrk(from, ".[") && i < SAGE_COUNT(by_name); i++)
            move(migration, json_object_get(entity, by_name[i]), from, to && !strpbrk(to, ".[") ? to : NULL);
        if (untraced) {
            mark_changed(migration, entity, to);
        } else if (plain) {
            move(migration, start, from, to);
        }
    }
}

void sage_migration_remove(sage_migration *migration, const char *class_name, const char *path)
{
    sage_migration_rename(migration, class_name, path, NULL);
}

static void replace_text(sage_migration *migration, json_t *json, const char *from, const char *to)
{
    if (is_text(json, from)) check_memory(migration, json_string_set_nocheck(json, to));
}

void sage_migration_rename_class(sage_migration *migration, const char *from, const char *to)
{
    size_t index = 0;
    for (json_t *entity; (entity = next_of(migration, NULL, &index));)
        replace_text(migration, json_object_get(entity, "class"), from, to);
    json_t *placed;
    json_array_foreach (json_object_get(migration->save->root, "placed"), index, placed)
        replace_text(migration, json_object_get(placed, "class_name"), from, to);
    const json_t *origins = json_object_get(json_object_get(migration->save->root, "carried"), "origins");
    json_array_foreach (origins, index, placed)
        replace_text(migration, json_object_get(json_object_get(placed, "placement"), "class_name"), from,
                     to);
}

// `member` is NULL where the list's items are the texts themselves.
static void rename_in_lists(sage_migration *migration, const char *key, const char *member, const char *from,
                            const char *to)
{
    size_t index = 0, at;
    for (json_t *entity, *item; (entity = next_of(migration, NULL, &index));) {
        json_array_foreach (json_object_get(entity, key), at, item)
            replace_text(migration, member ? json_object_get(item, member) : item, from, to);
    }
}

void sage_migration_rename_tag(sage_migration *migration, const char *from, const char *to)
{
    rename_in_lists(migration, "tags", NULL, from, to);
    rename_in_lists(migration, "removed_tags", NULL, from, to);
    rename_in_lists(migration, "start_tags", NULL, from, to);
}

void sage_migration_rename_event(sage_migration *migration, const char *from, const char *to)
{
    rename_in_lists(migration, "timers", "event", from, to);
    rename_in_lists(migration, "start_timers", "event", from, to);
    size_t index;
    json_t *event;
    json_array_foreach (json_object_get(migration->save->root, "events"), index, event)
        replace_text(migration, json_object_get(event, "event"), from, to);
}

void sage_migration_rename_level(sage_migration *migration, const char *from, const char *to)
{
    sg_save_heading *heading = &migration->save->heading;
    if (strcmp(heading->level, from) == 0 && !sg_text_copy(heading->level, sizeof heading->level, to))
        sage_migration_fail(migration, "a level's name can have at most %zu bytes",
                            sizeof heading->level - 1);
    const char *key;
    size_t index;
    json_t *list, *item;
    json_object_foreach (json_object_get(migration->save->root, "carried"), key, list) {
        json_array_foreach (list, index, item)
            replace_text(migration, json_object_get(item, "level"), from, to);
    }
}

// ---- One entity ----

bool sage_migration_next(sage_migration *migration, const char *class_name)
{
    const uint64_t key = class_name ? sage_hash_string(0, class_name) : 0;
    if (key != migration->class_key) migration->next = 0;
    migration->class_key = key;
    migration->current = next_of(migration, class_name, &migration->next);
    if (!migration->current) migration->next = 0;
    return migration->current != NULL;
}

static json_t *current_state(sage_migration *migration)
{
    if (!migration->current)
        sage_migration_fail(migration, "no entity is chosen: call sage_migration_next first");
    return migration->error.status ? NULL : json_object_get(migration->current, "state");
}

bool sage_migration_get(sage_migration *migration, const char *path, const sage_type *type, void *value,
                        size_t size)
{
    const json_t *json = follow(current_state(migration), path, strlen(path), false);
    if (!json) return false;
    if (type->kind == SAGE_KIND_STRING ? size == 0 : size != type->size) {
        sage_migration_fail(migration, "%zu bytes is not the size of a %s, for \"%s\"", size, type->name,
                            path);
        return false;
    }
    const sage_field field = {.type = type, .size = (uint32_t)size};
    sg_json_reading reading = {.allow_non_finite = true};
    if (sg_value_from_json(&field, value, json, path, &reading)) return true;
    migration->error = reading.error;
    return false;
}

void sage_migration_set(sage_migration *migration, const char *path, const sage_type *type, const void *value)
{
    json_t *state = current_state(migration);
    if (!state) return;
    const sage_field field = {
        .type = type, .size = type->kind == SAGE_KIND_STRING ? (uint32_t)strlen(value) + 1 : type->size};
    put_at(migration, state, path, sg_value_to_json(&field, value));
    mark_changed(migration, migration->current, path);
}

void sage_migration_despawn(sage_migration *migration)
{
    if (!current_state(migration)) return;
    if (migration->current == migration->hooks || migration->current == migration->systems)
        sage_migration_fail(migration, "the hooks' or systems' data is no entity");
    check_memory(migration, json_object_set_new(migration->current, SG_SAVE_GONE, json_true()));
    migration->despawned = true;
}

sage_status sg_save_migrate(sage_engine *engine, sg_save *save, sage_error *error)
{
    for (const sage_save_migration *step = engine->app.saves.migrations; step && step->run; step++) {
        if (step->to <= save->heading.version) continue;
        sage_migration migration = {.save = save,
                                    .entities = json_object_get(save->root, "entities"),
                                    .hooks =
                                        json_pack("{s:O}", "state", json_object_get(save->root, "hooks"))};
        if (!json_object_get(save->root, "systems"))
            json_object_set_new(save->root, "systems", json_object());
        migration.systems = json_pack("{s:O s:O* s:O*}", "state", json_object_get(save->root, "systems"),
                                      "bytes", json_object_get(save->root, "system_bytes"), "start",
                                      json_object_get(save->root, "start_systems"));
        if (migration.hooks && migration.systems)
            step->run(&migration, engine->user);
        else
            sg_save_no_memory(&migration.error);
        json_decref(migration.hooks);
        json_decref(migration.systems);
        if (migration.despawned) check_memory(&migration, !sg_save_prune(save->root, &engine->app.allocator));
        if (migration.error.status) {
            return sage_error_set(error, migration.error.status, "migrating to version %u: %s", step->to,
                                  migration.error.message);
        }
    }
    return SAGE_OK;
}
