// Entities whose class new code has removed, or whose starting state it has changed. Loading a save does the
// same for most of what the level starts with.
#include "reload/state.h"
#include "world/world.h"

static bool mark_removed(const sage_engine *engine, json_t *save, sg_table *placed)
{
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(save, "placed"), index, item) {
        const sage_id id = sg_save_id(json_object_get(item, "id"));
        if (!sg_table_put(placed, &engine->app.allocator, sg_id_key(id), index)) return false;
    }
    json_array_foreach (json_object_get(save, "entities"), index, item) {
        if (!sage_schema_find_class(engine->schema, json_string_value(json_object_get(item, "class"))) &&
            !sg_table_get(placed, sg_id_key(sg_save_id(json_object_get(item, "id"))), &(size_t){0}))
            json_object_set_new(item, SG_SAVE_GONE, json_true());
    }
    return true;
}

bool sg_reload_drop_removed_classes(sage_engine *engine, json_t *save)
{
    sg_table placed = {0};
    const bool marked = mark_removed(engine, save, &placed);
    sg_table_free(&placed, &engine->app.allocator);
    return marked && sg_save_prune(save, &engine->app.allocator);
}

json_t *sg_reload_defaults(const sage_schema *schema)
{
    json_t *classes = json_object();
    const sage_class *entity_class;
    for (size_t i = 0; (entity_class = sage_schema_class_at(schema, i)); i++) {
        json_t *states = json_object();
        for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
            if (!sg_has_state(*at)) continue;
            const sage_field whole = sg_whole_field((*at)->state);
            json_object_set_new(
                states, (*at)->name,
                sg_value_to_json(&whole, sage_schema_starting_state(schema, entity_class, *at)));
        }
        json_object_set_new(classes, entity_class->name, states);
    }
    return classes;
}

static bool holds(const sage_field *field, const void *state, const json_t *expected)
{
    json_t *value = sg_value_to_json(field, state);
    const bool same = json_equal(value, expected);
    json_decref(value);
    return same;
}

// Whether the level or a spawn hook gives the entity another value than its class does.
static bool is_overridden(sage_entity entity, const sg_table *placed, const sage_override *change)
{
    size_t index;
    if (!sg_table_get(placed, sg_id_key(entity.id), &index)) return false;
    const sg_entity_record *record = &sg_world_of(entity.sim)->start.entities.items[index].record;
    const char *state = record->class_name ? sg_record_state(record, change->behavior) : NULL;
    return state && memcmp(state + change->offset, change->value, change->size) != 0;
}

static void follow_behavior(sage_sim *sim, const sage_class *entity_class, const sage_behavior *behavior,
                            const json_t *old, const sg_table *placed)
{
    const char *start = sage_schema_starting_state(sage_sim_schema(sim), entity_class, behavior);
    for (const sage_field *field = behavior->state->fields; field && field->name; field++) {
        const json_t *was = json_object_get(old, field->name);
        if (!was || holds(field, start, was)) continue;
        const sage_override change[] = {{.behavior = behavior,
                                         .offset = field->offset,
                                         .size = field->size * (field->count ? field->count : 1),
                                         .value = start + field->offset},
                                        {0}};
        SAGE_EACH (entity, sim, .class_name = entity_class->name) {
            // The simulation logs a write that a hook refuses.
            if (holds(field, sage_entity_get(entity, behavior), was) &&
                !is_overridden(entity, placed, change))
                sage_entity_set(entity, change);
        }
    }
}

bool sg_reload_follow_defaults(sage_sim *sim, const json_t *old)
{
    const sg_world *world = sg_world_of(sim);
    sg_table placed = {0};
    bool good = true;
    for (size_t i = 0; good && i < world->start.entities.count; i++)
        good = sg_table_put(&placed, &world->allocator, sg_id_key(world->placed[i]), i);
    const sage_class *entity_class;
    for (size_t i = 0; good && (entity_class = sage_schema_class_at(sage_sim_schema(sim), i)); i++) {
        const json_t *states = json_object_get(old, entity_class->name);
        for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
            if (sg_has_state(*at))
                follow_behavior(sim, entity_class, *at, json_object_get(states, (*at)->name), &placed);
        }
    }
    sg_table_free(&placed, &world->allocator);
    return good;
}
