// Spawns a scene's placements.
#include "level/populate.h"

#include <sage/sage.h>

#include <string.h>

static const sage_placement *placement_at(const sg_world *world, size_t index)
{
    size_t count;
    return sage_scene_entities(world->scene, &count) + index;
}

static sage_status fail_at(const sg_world *world, const sage_placement *placement, sage_status status,
                           sage_error *error)
{
    return sage_error_set(error, status, "\"%s\": %s",
                          placement->label ? placement->label : placement->class_name,
                          sage_sim_error(world->sim)->message);
}

// The placement's overrides and one for its parent, for sage_free. NULL if out of memory.
static sage_override *with_parent(const sg_world *world, const sage_placement *placement)
{
    size_t count = 0;
    while (placement->overrides[count].value) count++;
    sage_override *list = sage_allocate(&world->allocator, count + 2, sizeof *list);
    if (!list) return NULL;
    memcpy(list, placement->overrides, count * sizeof *list);
    list[count] = (sage_override){&world->placed[placement->parent - 1], sizeof(sage_id),
                                  offsetof(sage_node_state, parent), &sage_node, NULL};
    return list;
}

sage_status sg_world_place(sg_world *world, size_t index, sage_error *error)
{
    const sage_placement *placement = placement_at(world, index);
    sage_override *list = NULL;
    if (placement->parent) {
        if (!sage_world_placed(world->sim, placement->parent - 1).id) return SAGE_OK;
        list = with_parent(world, placement);
        if (!list)
            return fail_at(world, placement, sg_sim_raise(world->sim, SAGE_ERROR_MEMORY, "out of memory"),
                           error);
    }
    const sage_entity entity =
        sage_sim_spawn(world->sim, placement->class_name, placement->id, list ? list : placement->overrides);
    sage_free(&world->allocator, list);
    sage_status status = entity.id ? SAGE_OK : sage_sim_error(world->sim)->status;
    for (const char *const *tag = placement->tags; !status && tag && *tag && sage_entity_is_alive(entity);
         tag++) {
        status = sage_entity_add_tag(entity, *tag);
    }
    world->placed[index] = entity.id;
    sg_world_placed_changed(world);
    return status ? fail_at(world, placement, status, error) : SAGE_OK;
}

sage_status sg_world_link(sg_world *world, const sage_scene_link *link, sage_error *error)
{
    const sage_entity from = sage_world_placed(world->sim, link->from);
    const sage_id to = sg_start_current_id(world, link->to);
    const sage_override set[] = {{&to, sizeof to, link->offset, link->behavior, NULL}, {0}};
    const sage_status status = from.id ? sage_entity_set(from, set) : SAGE_OK;
    return status ? fail_at(world, placement_at(world, link->from), status, error) : SAGE_OK;
}

static bool has_arrived(const sg_world *world, size_t index, uint64_t first_serial)
{
    const sage_entity entity = sage_world_placed(world->sim, index);
    return entity.id && sage_entity_ref(entity).serial < first_serial;
}

static bool is_replaced(const sg_world *world, size_t index, sg_arrival arrival, uint64_t first_serial)
{
    const sage_placement *placement = placement_at(world, index);
    if (!arrival.from) return false;
    if (world->placed[index] ||
        (placement->parent && has_arrived(world, placement->parent - 1, first_serial)))
        return true;
    const char *taken = arrival.spawn_point;
    if (taken && placement->spawn_point && strcmp(placement->spawn_point, taken) == 0) return true;
    return placement->id && sage_sim_find_id(arrival.from, placement->id).id &&
           sage_sim_find_id(world->sim, placement->id).id;
}

static sage_status place_all(sg_world *world, sg_arrival arrival, uint64_t first_serial, sage_error *error)
{
    for (size_t i = 0; i < world->placed_count; i++) {
        if (arrival.generators) sg_sim_set_random_state(world->sim, arrival.generators[i]);
        const uint64_t generator = sg_sim_random_state(world->sim);
        if (!is_replaced(world, i, arrival, first_serial) && sg_world_place(world, i, error))
            return error->status;
        if (!world->start.entities.capacity) continue;
        SG_PUSH(world->start.entities) =
            (sg_start_entity){.record.id = world->placed[i],
                              .generator = generator,
                              .drew = generator != sg_sim_random_state(world->sim),
                              .serial_end = sg_sim_next_serial(world->sim)};
    }
    size_t count;
    const sage_scene_link *links = sage_scene_links(world->scene, &count);
    for (size_t i = 0; i < count; i++) {
        if (!has_arrived(world, links[i].from, first_serial) && sg_world_link(world, &links[i], error))
            return error->status;
    }
    return SAGE_OK;
}

static sage_status populate(sg_world *world, sg_arrival arrival, bool keep_start, sage_error *error)
{
    const sage_spawn_point *point = sage_scene_find_spawn_point(world->scene, arrival.spawn_point);
    if (arrival.spawn_point && !point) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "there is no spawn point \"%s\"",
                              arrival.spawn_point);
    }
    if (arrival.from && !sage_sim_first(arrival.from, (sage_query){.tag = SAGE_PERSISTENT}).id)
        arrival.from = NULL;
    if (arrival.from && sg_world_carry(world->sim, arrival.from, point, error)) return error->status;
    world->shifted = world->start.had_arrivals = arrival.from != NULL;

    const uint64_t first_serial = sg_sim_next_serial(world->sim);
    if (!keep_start || SG_RESERVE(&world->allocator, world->start.entities, world->placed_count)) {
        if (place_all(world, arrival, first_serial, error)) return error->status;
        if (sg_start_capture(world, first_serial)) return sg_world_replace_offspring(world, error);
    }
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a world");
}

sage_sim *sg_world_create(const sage_world_desc *desc, sg_arrival arrival, bool keep_start, sage_error *error)
{
    if (!desc->scene) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a world needs a scene");
        return NULL;
    }
    sage_sim_desc options = desc->sim;
    const sage_schema *schema = options.schema ? options.schema : sage_bus_schema(options.bus);
    if (sage_schema_find_event(schema, sage_game_started.name) != &sage_game_started) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a world's schema comes from sage_world_schema_create");
        return NULL;
    }
    sg_scene_seal(desc->scene);
    sg_mesh_source_seal(desc->meshes);
    options.level_hash = sage_scene_hash(desc->scene);
    options.host = desc;
    sage_sim *sim = sage_sim_create(&options, error);
    if (!sim || !populate(sg_world_of(sim), arrival, keep_start, error)) return sim;
    sage_sim_destroy(sim);
    return NULL;
}
