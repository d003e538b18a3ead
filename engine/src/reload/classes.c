// What play has spawned, when new code has removed its class or changed its starting state. Loading a save
// does the same for what the level places.
#include "reload/state.h"

static bool is_placed(const sg_table *placed, sage_id id)
{
    return sg_table_get(placed, sg_id_key(id), &(size_t){0});
}

bool sg_reload_drop_removed_classes(sage_engine *engine, json_t *save, sg_table *placed)
{
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(save, "placed"), index, item) {
        const sage_id id = sg_save_id(json_object_get(item, "id"));
        if (!sg_table_put(placed, &engine->app.allocator, sg_id_key(id), index)) return false;
    }
    json_array_foreach (json_object_get(save, "entities"), index, item) {
        if (!sage_schema_find_class(engine->schema, json_string_value(json_object_get(item, "class"))) &&
            !is_placed(placed, sg_save_id(json_object_get(item, "id"))))
            json_object_set_new(item, SG_SAVE_GONE, json_true());
    }
    return sg_save_prune(save, &engine->app.allocator);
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
            if (!is_placed(placed, entity.id) && holds(field, sage_entity_get(entity, behavior), was))
                sage_entity_set(entity, change);
        }
    }
}

void sg_reload_follow_defaults(sage_sim *sim, const json_t *old, const sg_table *placed)
{
    const sage_class *entity_class;
    for (size_t i = 0; (entity_class = sage_schema_class_at(sage_sim_schema(sim), i)); i++) {
        const json_t *states = json_object_get(old, entity_class->name);
        for (const sage_behavior *const *at = entity_class->behaviors; at && *at; at++) {
            if (sg_has_state(*at))
                follow_behavior(sim, entity_class, *at, json_object_get(states, (*at)->name), placed);
        }
    }
}
