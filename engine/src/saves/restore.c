// Builds a snapshot from a save and restores it, so that nothing changes until all of it has been read.
#include "saves/merge.h"
#include "saves/saves.h"
#include "saves/waiting.h"

#include <string.h>

typedef char name_text[SAGE_NAME_SIZE];

typedef struct loader {
    sage_engine *engine;
    const sage_allocator *allocator;
    sg_save *save;
    sage_error *error;
    const char *owner; // what is being read, for warnings; NULL for none
    sg_save_merge merge;
} loader;

static void warn_dropped(void *user, const char *path)
{
    loader *in = user;
    if (in->owner)
        sg_save_warn(in->engine, in->save, "%s no longer has \"%s\", so it is dropped", in->owner, path);
}

static sage_status read_field(loader *in, sage_field field, void *value, const json_t *json, const char *name)
{
    if (!json) return sage_error_set(in->error, SAGE_ERROR_CORRUPT, "\"%s\" is missing", name);
    return sg_save_read_field(field, value, json, name, warn_dropped, in, in->error);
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

static void *room(loader *in, size_t count, size_t size)
{
    void *memory = sg_arena_allocate(&in->merge.arena, in->allocator, count, size);
    if (!memory) sg_save_no_memory(in->error);
    return memory;
}

static sage_status read_optional_name(loader *in, const json_t *object, const char *key, const char **name)
{
    const json_t *json = json_object_get(object, key);
    if (!json) return SAGE_OK;
    char *text = room(in, 1, sizeof(name_text));
    *name = text;
    return text ? read_name(in, text, json, key) : SAGE_ERROR_MEMORY;
}

static sage_status read_states(loader *in, const sage_class *entity_class, json_t *states,
                               sg_entity_record *record)
{
    size_t count = 0;
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++)
        count += sg_has_state(*at);
    sage_override *overrides = room(in, count + 1, sizeof *overrides);
    if (!overrides) return SAGE_ERROR_MEMORY;
    record->overrides = overrides;
    for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
        if (!sg_has_state(*at)) continue;
        const uint32_t size = (*at)->state->size;
        void *value = room(in, 1, size);
        if (!value) return SAGE_ERROR_MEMORY;
        memcpy(value, sage_schema_starting_state(in->engine->schema, entity_class, *at), size);
        *overrides++ = (sage_override){.value = value, .size = size, .behavior = *at};
    }
    const char *key;
    const json_t *json;
    json_object_foreach (states, key, json) {
        const sage_override *state = record->overrides;
        while (state->value && strcmp(state->behavior->name, key) != 0) state++;
        if (!state->value) {
            warn_dropped(in, key);
        } else if (read_field(in, sg_whole_field(state->behavior->state), (void *)state->value, json, key)) {
            return in->error->status;
        }
    }
    return SAGE_OK;
}

// Of a removed entity that the game can no longer read. Its node tells where its children are.
static sage_status read_node_only(loader *in, const json_t *states, sg_entity_record *record)
{
    const json_t *json = json_object_get(states, sage_node.name);
    sage_override *overrides = room(in, 2, sizeof *overrides);
    sage_node_state *node = room(in, 1, sizeof *node);
    if (!overrides || !node) return SAGE_ERROR_MEMORY;
    record->overrides = overrides;
    if (!json) return SAGE_OK;
    memcpy(node, sage_node.defaults, sizeof *node);
    *overrides = (sage_override){.value = node, .size = sizeof *node, .behavior = &sage_node};
    return read_field(in, sg_whole_field(sage_node.state), node, json, sage_node.name);
}

// Two lists of tags, each ended by NULL, share one block.
static sage_status read_tags(loader *in, const json_t *entity, sg_entity_record *record)
{
    const json_t *lists[2];
    if (find_list(in, entity, "tags", UINT16_MAX, &lists[0]) ||
        find_list(in, entity, "removed_tags", UINT16_MAX, &lists[1]))
        return in->error->status;
    const size_t added = json_array_size(lists[0]), count = added + json_array_size(lists[1]);
    if (!count) return SAGE_OK;
    const char **tags = room(in, count + 2, sizeof *tags);
    name_text *texts = room(in, count, sizeof *texts);
    if (!tags || !texts) return SAGE_ERROR_MEMORY;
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
    if (!list) return SAGE_OK;
    sage_timer *timer = room(in, json_array_size(list) + 1, sizeof *timer);
    if (!timer) return SAGE_ERROR_MEMORY;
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
            sg_save_warn(in->engine, in->save,
                         "the game no longer has the event \"%s\", so its timers are dropped", event);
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

static sage_status read_record(loader *in, const json_t *json, sg_entity_record *record)
{
    const sage_class *entity_class = sage_schema_find_class(in->engine->schema, record->class_name);
    if (!entity_class)
        return sage_error_set(in->error, SAGE_ERROR_MISMATCH,
                              "the game has no such class, and no migration renames or despawns it");
    if (read_optional_name(in, json, "chosen_id", &record->chosen_id) ||
        read_states(in, entity_class, json_object_get(json, "state"), record))
        return in->error->status;
    record->disabled = sg_save_behaviors(json, "disabled", entity_class);
    return read_tags(in, json, record);
}

static sage_status read_entity(loader *in, const json_t *json, sg_saved_entity *entity)
{
    *entity = (sg_saved_entity){.json = json};
    sg_entity_record *record = &entity->record;
    if (read_member(in, &sage_type_of_sage_id, &record->id, json, "id")) return in->error->status;
    record->class_name = sg_save_merge_classify(&in->merge, entity);
    in->owner = entity->removed ? NULL : record->class_name;
    const sage_status status = read_record(in, json, record);
    if (!entity->removed) return status ? status : read_timers(in, json, record);
    entity->despawns = !status;
    if (!status || status == SAGE_ERROR_MEMORY) return status;
    return read_node_only(in, json_object_get(json, "state"), record);
}

static sage_status fail_at(loader *in, size_t index, const char *class_name)
{
    return sage_error_set(in->error, in->error->status, "entities[%zu] (%.63s): %s", index, class_name,
                          in->error->message);
}

static sage_status read_entities(loader *in)
{
    sg_save_merge *merge = &in->merge;
    const json_t *entities = json_object_get(in->save->root, "entities"), *json;
    const json_t *free_ids = json_object_get(in->save->root, "free_ids");
    if (!SG_RESERVE(in->allocator, merge->entities, json_array_size(entities)) ||
        !SG_RESERVE(in->allocator, merge->free_ids, json_array_size(free_ids)))
        return sg_save_no_memory(in->error);
    size_t index;
    json_array_foreach (entities, index, json) {
        if (read_entity(in, json, &SG_PUSH(merge->entities)))
            return fail_at(in, index, json_string_value(json_object_get(json, "class")));
    }
    json_array_foreach (free_ids, index, json) {
        if (read_field(in, sg_whole_field(&sage_type_of_sage_id), &SG_PUSH(merge->free_ids), json,
                       "a free id"))
            return in->error->status;
    }
    return SAGE_OK;
}

static sage_status read_event(loader *in, const json_t *json)
{
    name_text name;
    if (read_name(in, name, json_object_get(json, "event"), "event")) return in->error->status;
    sage_event event = {.type = sage_schema_find_event(in->engine->schema, name)};
    if (!event.type) {
        sg_save_warn(in->engine, in->save, "the game no longer has the event \"%s\", so it is dropped", name);
        return SAGE_OK;
    }
    in->owner = event.type->name;
    if (read_optional_name(in, json, "sender_name", &event.sender_name) ||
        read_optional_name(in, json, "target_name", &event.target_name) ||
        (json_object_get(json, "sender") &&
         read_member(in, &sage_type_of_sage_id, &event.sender, json, "sender")) ||
        (json_object_get(json, "target") &&
         read_member(in, &sage_type_of_sage_id, &event.target, json, "target")))
        return in->error->status;
    if (sg_has_payload(event.type)) {
        void *payload = room(in, 1, event.type->payload->size);
        if (!payload || (json_object_get(json, "payload") &&
                         read_member(in, event.type->payload, payload, json, "payload")))
            return in->error->status;
        event.payload = payload;
    }
    return SG_APPEND(in->allocator, in->merge.events, event) ? SAGE_OK : sg_save_no_memory(in->error);
}

static sage_status read_events(loader *in)
{
    size_t index;
    const json_t *json;
    json_array_foreach (json_object_get(in->save->root, "events"), index, json) {
        if (read_event(in, json))
            return sage_error_set(in->error, in->error->status, "events[%zu]: %s", index, in->error->message);
    }
    return SAGE_OK;
}

static sage_status build(loader *in, sg_builder *builder)
{
    const sg_save_merge *merge = &in->merge;
    for (size_t i = 0; i < merge->entities.count; i++) {
        const sg_saved_entity *entity = &merge->entities.items[i];
        if ((entity->removed && !entity->despawns) || !sg_builder_add(builder, &entity->record)) continue;
        adopt(in);
        return fail_at(in, i, entity->record.class_name);
    }
    for (size_t i = 0; i < merge->free_ids.count; i++) {
        if (sg_builder_add_free_id(builder, merge->free_ids.items[i])) return adopt(in);
    }
    for (size_t i = 0; i < merge->events.count; i++) {
        if (sg_builder_add_event(builder, &merge->events.items[i])) return adopt(in);
    }
    return sg_save_build_systems(&merge->systems, builder) ? adopt(in) : SAGE_OK;
}

static sage_status read_hooks(loader *in)
{
    const sage_save_hook *hooks = in->engine->app.saves.hooks;
    sg_save *save = in->save;
    size_t count = 0;
    while (hooks && hooks[count].name) count++;
    save->hook_values = sg_arena_copy(&save->arena, in->allocator, NULL, (count + 1) * sizeof(void *));
    for (size_t i = 0; save->hook_values && i < count; i++)
        save->hook_values[i] =
            sg_arena_copy(&save->arena, in->allocator, hooks[i].defaults, hooks[i].type->size);
    if (!save->hook_values || save->arena.failed) return sg_save_no_memory(in->error);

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

static sage_status replace_world(loader *in, uint64_t random)
{
    sage_sim *sim = in->engine->sim;
    sg_builder *builder = sg_builder_create(sim, in->save->heading.tick, random);
    sage_snapshot *snapshot = builder ? sage_snapshot_create(sim) : NULL;
    sage_status status = snapshot ? build(in, builder) : adopt(in);
    in->merge.world->loading = &in->merge.carried;
    if (!status && (sg_builder_finish(builder, snapshot) || sage_sim_restore(sim, snapshot)))
        status = adopt(in);
    in->merge.world->loading = NULL;
    sage_snapshot_destroy(snapshot);
    sg_builder_destroy(builder);
    if (!status) sg_world_remap(in->merge.world, in->merge.placed);
    return status;
}

static sage_status finish_world(loader *in)
{
    const json_t *overlaps = json_object_get(in->save->root, "overlaps");
    if ((overlaps && sg_save_restore_overlaps(in->merge.world, overlaps, in->error)) ||
        (in->merge.edited && sg_save_merge_add(&in->merge, in->error)))
        return in->error->status;
    sg_world_remap(in->merge.world, in->merge.placed);
    return SAGE_OK;
}

// A new placement's spawn hook can still fail once the saved world is in, so the old one is kept until then.
static sage_status load_world(loader *in, uint64_t random)
{
    sage_sim *sim = in->engine->sim;
    sage_snapshot *backup = sage_snapshot_create(sim);
    sage_status status = !backup || sage_sim_snapshot(sim, backup) ? adopt(in) : replace_world(in, random);
    if (!status) {
        status = finish_world(in);
        if (status) sage_sim_restore(sim, backup);
    }
    sage_snapshot_destroy(backup);
    return status;
}

// A recording holds a load as a snapshot from before the placements had their ids and the triggers their
// occupants, so it gets one from after.
static void record_outcome(loader *in)
{
    sage_sim *sim = in->engine->sim;
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sage_writer bytes = {.allocator = *in->allocator};
    if (snapshot && !sage_sim_snapshot(sim, snapshot) && !sage_snapshot_export(snapshot, &bytes, NULL) &&
        !sage_snapshot_import(snapshot, sim, bytes.data, bytes.size))
        sage_sim_restore(sim, snapshot);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
}

static sage_status restore(loader *in)
{
    const uint32_t step_rate = in->save->heading.step_rate;
    uint64_t random;
    if (read_member(in, &sage_type_of_uint64_t, &random, in->save->root, "random") || read_hooks(in) ||
        sg_save_merge_begin(&in->merge, in->error) || read_entities(in) || read_events(in) ||
        sg_save_read_systems(in->engine, in->save, &in->merge.systems, in->error))
        return in->error->status;
    if (step_rate != sage_sim_step_rate(in->engine->sim))
        sg_save_warn(in->engine, in->save,
                     "it was made at %u steps a second, so its timers run at another pace", step_rate);
    if ((in->merge.edited && !sg_save_merge_entities(&in->merge)) || in->save->out_of_memory)
        return sg_save_no_memory(in->error);
    return load_world(in, random);
}

sage_status sg_save_restore(sage_engine *engine, sg_save *save, sage_error *error)
{
    const sage_allocator *allocator = &engine->app.allocator;
    loader in = {.engine = engine, .allocator = allocator, .save = save, .error = error};
    in.merge = (sg_save_merge){
        .engine = engine, .world = sg_world_of(engine->sim), .allocator = allocator, .save = save};
    const sage_status status = restore(&in);
    if (!status && engine->recorder) record_outcome(&in);
    sg_save_merge_end(&in.merge, !status);
    return status;
}
