// Builds a snapshot from a save and restores it, so that nothing changes until all of it has been read.
#include "engine/engine.h"
#include "saves/document.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Beyond this many, warnings are only counted.
#define MAX_LOGGED_WARNINGS 100

typedef char name_text[SAGE_NAME_SIZE];

typedef struct loader {
    sage_engine *engine;
    const sage_allocator *allocator;
    sg_save *save;
    sage_error *error;
    const char *owner; // the class being read, for warnings
    bool out_of_memory;
    // Room for one entity.
    SG_ARRAY(char) states;
    SG_ARRAY(const char *) tags;
    SG_ARRAY(name_text) names;
    SG_ARRAY(sage_timer) timers;
} loader;

// Each different warning is given once.
SAGE_PRINTF(2) static void warn(loader *in, const char *format, ...)
{
    char message[SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sg_table *warned = &in->save->warned;
    const uint64_t key = sage_hash_string(0, message);
    size_t unused;
    if (sg_table_get(warned, key, &unused)) return;
    if (!sg_table_put(warned, in->allocator, key, 0)) in->out_of_memory = true;
    if (warned->count <= MAX_LOGGED_WARNINGS)
        sage_log(&in->engine->app.logger, SAGE_LOG_WARNING, SAGE_OK, "loading a save: %s", message);
}

static void warn_dropped(void *user, const char *path)
{
    loader *in = user;
    warn(in, "%s no longer has \"%s\", so it is dropped", in->owner, path);
}

static sage_status read_field(loader *in, sage_field field, void *value, const json_t *json, const char *name)
{
    if (!json) return sage_error_set(in->error, SAGE_ERROR_CORRUPT, "\"%s\" is missing", name);
    sg_json_reading reading = {
        .allow_non_finite = true, .drop_surplus = true, .dropped = warn_dropped, .user = in};
    if (sg_value_from_json(&field, value, json, name, &reading)) return SAGE_OK;
    return sage_error_set(in->error,
                          reading.error.status == SAGE_ERROR_MEMORY ? SAGE_ERROR_MEMORY : SAGE_ERROR_CORRUPT,
                          "%s", reading.error.message);
}

static sage_status read_member(loader *in, const sage_type *type, void *value, const json_t *object,
                               const char *key)
{
    return read_field(in, sg_whole_field(type), value, json_object_get(object, key), key);
}

static sage_status read_name(loader *in, name_text name, const json_t *json, const char *what)
{
    return read_field(in, (sage_field){.type = &sage_type_of_string, .size = sizeof(name_text)}, name, json,
                      what);
}

// A list that may be absent.
static sage_status find_list(loader *in, const json_t *entity, const char *key, size_t most,
                             const json_t **list)
{
    *list = json_object_get(entity, key);
    if (!*list || (json_is_array(*list) && json_array_size(*list) <= most)) return SAGE_OK;
    return sage_error_set(in->error, SAGE_ERROR_CORRUPT, "\"%s\" must be a list of at most %zu", key, most);
}

static size_t room_for(const sage_behavior *behavior)
{
    return ((size_t)behavior->state->size + 15) / 16 * 16;
}

static const sage_behavior *find_behavior(const sage_class *entity_class, const char *name)
{
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
        if (sg_has_state(*at) && strcmp((*at)->name, name) == 0) return *at;
    }
    return NULL;
}

static sage_status read_states(loader *in, const sage_class *entity_class, json_t *states,
                               sage_override *overrides)
{
    size_t total = 0;
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++)
        total += sg_has_state(*at) ? room_for(*at) : 0;
    if (!SG_RESERVE_ZEROED(in->allocator, in->states, total)) return sg_save_no_memory(in->error);
    char *value = in->states.items;
    const char *key;
    const json_t *json;
    json_object_foreach (states, key, json) {
        const sage_behavior *behavior = find_behavior(entity_class, key);
        if (!behavior) {
            warn_dropped(in, key);
            continue;
        }
        const uint32_t size = behavior->state->size;
        memcpy(value, sage_schema_starting_state(in->engine->schema, entity_class, behavior), size);
        if (read_field(in, sg_whole_field(behavior->state), value, json, key)) return in->error->status;
        *overrides++ = (sage_override){.value = value, .size = size, .behavior = behavior};
        value += room_for(behavior);
    }
    *overrides = (sage_override){0};
    return SAGE_OK;
}

// Two lists of tags, each ended by NULL, share one block with their text.
static sage_status read_tags(loader *in, const json_t *entity, sg_entity_record *record)
{
    const json_t *lists[2];
    if (find_list(in, entity, "tags", UINT16_MAX, &lists[0]) ||
        find_list(in, entity, "removed_tags", UINT16_MAX, &lists[1]))
        return in->error->status;
    const size_t added = json_array_size(lists[0]), room = added + json_array_size(lists[1]) + 2;
    if (!SG_RESERVE(in->allocator, in->tags, room) || !SG_RESERVE(in->allocator, in->names, room))
        return sg_save_no_memory(in->error);
    const char **tags = in->tags.items;
    name_text *texts = in->names.items;
    record->added_tags = tags;
    record->removed_tags = tags + added + 1;
    for (size_t which = 0; which < 2; which++, *tags++ = NULL) {
        for (size_t i = 0; i < json_array_size(lists[which]); i++) {
            if (read_name(in, *texts, json_array_get(lists[which], i), "a tag")) return in->error->status;
            *tags++ = *texts++;
        }
    }
    return SAGE_OK;
}

static sage_status read_timers(loader *in, const json_t *entity, sg_entity_record *record)
{
    const json_t *list, *json;
    if (find_list(in, entity, "timers", SAGE_MAX_EVENT_TYPES, &list)) return in->error->status;
    if (!SG_RESERVE_ZEROED(in->allocator, in->timers, json_array_size(list) + 1))
        return sg_save_no_memory(in->error);
    sage_timer *timer = in->timers.items;
    record->timers = timer;
    size_t index;
    json_array_foreach (list, index, json) {
        name_text event;
        if (read_name(in, event, json_object_get(json, "event"), "event") ||
            read_member(in, &sage_type_of_uint32_t, &timer->ticks, json, "ticks") ||
            read_member(in, &sage_type_of_uint32_t, &timer->interval, json, "interval"))
            return in->error->status;
        timer->event = sage_schema_find_event(in->engine->schema, event);
        if (timer->event) {
            timer++;
        } else {
            warn(in, "the game no longer has the event \"%s\", so its timers are dropped", event);
        }
    }
    *timer = (sage_timer){0};
    return SAGE_OK;
}

static sage_status adopt(loader *in)
{
    *in->error = *sage_sim_error(in->engine->sim);
    return in->error->status;
}

static sage_status add_entity(loader *in, sg_builder *builder, const json_t *json)
{
    sage_override overrides[SAGE_MAX_BEHAVIORS + 1];
    sg_entity_record record = {.class_name = json_string_value(json_object_get(json, "class")),
                               .overrides = overrides};
    in->owner = record.class_name;
    const sage_class *entity_class = sage_schema_find_class(in->engine->schema, record.class_name);
    if (!entity_class)
        return sage_error_set(in->error, SAGE_ERROR_MISMATCH,
                              "the game has no such class, and no migration renames or despawns it");
    name_text chosen_id;
    const json_t *chosen = json_object_get(json, "chosen_id");
    if (chosen) record.chosen_id = chosen_id;
    if (read_member(in, &sage_type_of_sage_id, &record.id, json, "id") ||
        (chosen && read_name(in, chosen_id, chosen, "chosen_id")) ||
        read_states(in, entity_class, json_object_get(json, "state"), overrides) ||
        read_tags(in, json, &record) || read_timers(in, json, &record))
        return in->error->status;
    return sg_builder_add(builder, &record) ? adopt(in) : SAGE_OK;
}

static sage_status build(loader *in, sg_builder *builder)
{
    size_t index;
    const json_t *json;
    json_array_foreach (json_object_get(in->save->root, "entities"), index, json) {
        if (add_entity(in, builder, json))
            return sage_error_set(in->error, in->error->status, "entities[%zu] (%.63s): %s", index, in->owner,
                                  in->error->message);
    }
    json_array_foreach (json_object_get(in->save->root, "free_ids"), index, json) {
        sage_id id;
        if (read_field(in, sg_whole_field(&sage_type_of_sage_id), &id, json, "a free id"))
            return in->error->status;
        if (sg_builder_add_free_id(builder, id)) return adopt(in);
    }
    return SAGE_OK;
}

static sage_status read_hooks(loader *in)
{
    const sage_save_hook *hooks = in->engine->app.saves.hooks;
    sg_save *save = in->save;
    size_t count = 0;
    while (hooks && hooks[count].name) count++;
    save->hook_values = sg_stash_copy(&save->stash, in->allocator, NULL, (count + 1) * sizeof(void *));
    for (size_t i = 0; save->hook_values && i < count; i++)
        save->hook_values[i] =
            sg_stash_copy(&save->stash, in->allocator, hooks[i].defaults, hooks[i].type->size);
    if (!save->hook_values || save->stash.failed) return sg_save_no_memory(in->error);

    in->owner = "the game's save data";
    const char *key;
    const json_t *json;
    json_object_foreach (json_object_get(save->root, "hooks"), key, json) {
        size_t i = 0;
        while (i < count && strcmp(hooks[i].name, key) != 0) i++;
        if (i == count) {
            warn_dropped(in, key);
        } else if (read_field(in, sg_whole_field(hooks[i].type), save->hook_values[i], json, key)) {
            return in->error->status;
        }
    }
    return SAGE_OK;
}

static bool level_is_unchanged(const loader *in)
{
    return in->save->heading.level_hash == sage_scene_hash(sage_world_scene(in->engine->sim));
}

static sage_status restore(loader *in)
{
    sage_sim *sim = in->engine->sim;
    const sg_save_heading *heading = &in->save->heading;
    uint64_t random;
    if (read_member(in, &sage_type_of_uint64_t, &random, in->save->root, "random") || read_hooks(in))
        return in->error->status;
    if (!level_is_unchanged(in))
        warn(in, "the level has changed since, and its entities are as they were saved");
    if (heading->step_rate != sage_sim_step_rate(sim))
        warn(in, "it was made at %u steps a second, so its timers run at another pace", heading->step_rate);

    sg_builder *builder = sg_builder_create(sim, heading->tick, random);
    sage_snapshot *snapshot = builder ? sage_snapshot_create(sim) : NULL;
    sage_status status = snapshot ? build(in, builder) : adopt(in);
    if (!status && in->out_of_memory) status = sg_save_no_memory(in->error);
    if (!status && (sg_builder_finish(builder, snapshot) || sage_sim_restore(sim, snapshot)))
        status = adopt(in);
    sage_snapshot_destroy(snapshot);
    sg_builder_destroy(builder);
    return status;
}

sage_status sg_save_restore(sage_engine *engine, sg_save *save, sage_error *error)
{
    loader in = {.engine = engine, .allocator = &engine->app.allocator, .save = save, .error = error};
    const sage_status status = restore(&in);
    SG_FREE(in.allocator, in.states);
    SG_FREE(in.allocator, in.tags);
    SG_FREE(in.allocator, in.names);
    SG_FREE(in.allocator, in.timers);
    if (status) return status;

    // In a level that has changed, nothing says which entity each placement became.
    const sg_world *world = sg_world_of(engine->sim);
    const json_t *placed = level_is_unchanged(&in) ? json_object_get(save->root, "placed") : NULL;
    for (size_t i = 0; i < world->placed_count; i++)
        world->placed[i] = (sage_id)json_integer_value(json_array_get(placed, i));
    return SAGE_OK;
}
