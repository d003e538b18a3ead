#include "saves/waiting.h"

#include "physics/physics.h"
#include "saves/saves.h"

#include <sage/sage.h>

static bool is_among(const sage_event_type *const *at, const sage_event_type *type)
{
    while (*at && *at != type) at++;
    return *at != NULL;
}

static bool put_side(json_t *json, const char *id_key, sage_id id, const char *name_key, const char *name)
{
    return (!id || json_object_set_new(json, id_key, json_integer((json_int_t)id)) == 0) &&
           (!name || json_object_set_new(json, name_key, sg_save_name_json(name)) == 0);
}

static void put_event(void *user, const sage_event *event)
{
    json_t **list = user;
    const sage_event_type *type = event->type;
    // Input events and the engine's own events would be out of date after a load.
    if (!*list || type->action || is_among(sg_engine_events, type) || is_among(sg_saves_game.events, type))
        return;
    json_t *json = json_pack("{s:s}", "event", type->name);
    bool good = json_array_append_new(*list, json) == 0 &&
                put_side(json, "sender", event->sender, "sender_name", event->sender_name) &&
                put_side(json, "target", event->target, "target_name", event->target_name);
    if (good && sg_has_payload(type)) {
        const sage_field whole = sg_whole_field(type->payload);
        good = json_object_set_new(json, "payload", sg_value_to_json(&whole, event->payload)) == 0;
    }
    if (good) return;
    json_decref(*list);
    *list = NULL;
}

json_t *sg_save_events_json(const sage_sim *sim)
{
    json_t *list = json_array();
    sg_sim_visit_waiting(sim, put_event, (void *)&list);
    return list;
}

json_t *sg_save_overlaps_json(sage_sim *sim, const sage_allocator *allocator)
{
    json_t *list = json_array();
    SG_ARRAY(sage_id) inside = {0};
    bool good = list != NULL;
    SAGE_EACH (trigger, sim, .behavior = &sage_trigger) {
        const size_t count = sage_trigger_occupants(trigger, NULL, 0);
        good = good && SG_RESERVE(allocator, inside, count);
        if (good) sage_trigger_occupants(trigger, inside.items, count);
        for (size_t i = 0; good && i < count; i++)
            good = json_array_append_new(
                       list, json_pack("[II]", (json_int_t)trigger.id, (json_int_t)inside.items[i])) == 0;
    }
    SG_FREE(allocator, inside);
    if (good) return list;
    json_decref(list);
    return NULL;
}

sage_status sg_save_restore_overlaps(const sg_world *world, const json_t *overlaps, sage_error *error)
{
    const size_t count = json_array_size(overlaps);
    sage_id *ids = sage_allocate(&world->allocator, count, 2 * sizeof *ids);
    if (!ids) return sg_save_no_memory(error);
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && i < 2 * count; i++) {
        ids[i] = sg_save_id(json_array_get(json_array_get(overlaps, i / 2), i % 2));
        if (!ids[i])
            status = sage_error_set(error, SAGE_ERROR_CORRUPT, "overlaps[%zu] must be two ids", i / 2);
    }
    sg_physics *physics = sg_physics_of(world->sim);
    if (!status && physics && !sg_physics_set_overlaps(physics, ids, count))
        status = sg_save_no_memory(error);
    sage_free(&world->allocator, ids);
    return status;
}
