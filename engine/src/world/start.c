#include "world/world.h"

#include <sage/core.h>

bool sg_start_capture(sg_world *world, sage_entity entity, size_t *owner)
{
    sg_start *start = &world->start;
    const uint64_t serial = sage_entity_ref(entity).serial;
    while (*owner + 1 < world->placed_count && serial >= start->entities.items[*owner].serial_end) ++*owner;
    const sg_start_entity offspring = {
        .record = sg_entity_copy(entity, &start->arena, &world->allocator),
        .owner = (uint32_t)*owner + 1,
    };
    if (start->arena.failed) return false;
    if (entity.id != world->placed[*owner]) return SG_APPEND(&world->allocator, start->entities, offspring);
    start->entities.items[*owner].record = offspring.record;
    return true;
}

bool sg_start_capture_systems(sg_world *world)
{
    sg_start *start = &world->start;
    const sage_system *system;
    for (size_t i = 0; (system = sg_sim_game_system_at(world->sim, i)); i++) {
        if (!system->state) continue;
        const sg_start_system copy = {system, sg_arena_copy(&start->arena, &world->allocator,
                                                            sage_system_get(world->sim, system),
                                                            system->state->size)};
        if (!copy.state || !SG_APPEND(&world->allocator, start->systems, copy)) return false;
    }
    return true;
}

bool sg_start_index(sg_world *world, size_t index)
{
    sg_start *start = &world->start;
    if (index == 0) {
        sage_id *placed = sage_allocate(&world->allocator, start->entities.count, sizeof *placed);
        if (!placed) return false;
        sage_free(&world->allocator, world->placed);
        world->placed = placed;
        if (!sg_table_reserve(&start->by_id, &world->allocator, start->entities.count)) return false;
    }
    world->placed[index] = start->entities.items[index].first_id = start->entities.items[index].record.id;
    const sage_id id = sg_start_current_id(world, index);
    if (id) sg_table_put_reserved(&start->by_id, sg_id_key(id), index);
    return true;
}

void sg_start_free(sg_start *start, const sage_allocator *allocator)
{
    SG_FREE(allocator, start->entities);
    SG_FREE(allocator, start->systems);
    sg_table_free(&start->by_id, allocator);
    sg_arena_free(&start->arena, allocator);
}

bool sg_start_find(const sg_start *start, sage_id id, size_t *index)
{
    return id && sg_table_get(&start->by_id, sg_id_key(id), index);
}

sage_id sg_start_current_id(const sg_world *world, size_t index)
{
    size_t count;
    const sage_placement *placements = sage_scene_entities(world->scene, &count);
    if (world->placed[index] || index >= count || !placements[index].id) return world->placed[index];
    return sage_sim_find_id(world->sim, placements[index].id).id;
}

void sg_world_remap(sg_world *world, const sage_id *ids)
{
    sg_world_placed_changed(world);
    world->remapped = false;
    for (size_t i = 0; i < world->start.entities.count; i++) {
        world->placed[i] = ids[i];
        world->remapped |= ids[i] != world->start.entities.items[i].first_id;
    }
}
