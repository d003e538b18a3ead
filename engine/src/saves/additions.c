// Despawns the placements that a level has lost and spawns those it has gained, in the restored world, so
// that their hooks see that world.
#include "level/populate.h"
#include "saves/merge.h"

#include <sage/core.h>

#include <string.h>

typedef struct spawned {
    size_t placement;
    uint64_t serial_end;
} spawned;
typedef SG_ARRAY(spawned) spawned_list;

static sage_status spawn_pending(sg_save_merge *merge, spawned_list *list, sage_error *error)
{
    sg_world *world = merge->world;
    for (size_t i = 0; i < world->placed_count; i++) {
        if (!merge->pending[i]) continue;
        if (sg_world_place(world, i, error)) return error->status;
        merge->placed[i] = world->placed[i];
        if (!SG_APPEND(merge->allocator, *list, (spawned){i, sg_sim_next_serial(world->sim)}))
            return sg_save_no_memory(error);
    }
    size_t count;
    const sage_scene_link *links = sage_scene_links(world->scene, &count);
    for (size_t i = 0; i < count; i++) {
        if (merge->pending[links[i].from] && sg_world_link(world, &links[i], error)) return error->status;
    }
    return SAGE_OK;
}

// Finds the offspring of the start among what those hooks spawned. Both are in the order of their owners.
static void claim_offspring(sg_save_merge *merge, const spawned_list *list, uint64_t first_serial)
{
    sg_world *world = merge->world;
    const sg_identity *offspring = merge->after.items;
    size_t at = 0, next = world->placed_count;
    SAGE_EACH (entity, world->sim, .tag = NULL) {
        const uint64_t serial = sage_entity_ref(entity).serial;
        while (at < list->count && serial >= list->items[at].serial_end) at++;
        if (serial < first_serial || at == list->count) continue;
        const size_t owner = list->items[at].placement;
        while (next < merge->after.count && offspring[next].owner <= owner) next++;
        if (entity.id == world->placed[owner] || next == merge->after.count ||
            offspring[next].owner != owner + 1 ||
            strcmp(offspring[next].class_name, sage_entity_class(entity)->name) != 0)
            continue;
        merge->placed[next] = world->placed[next] = entity.id;
        next++;
    }
}

typedef struct resetting {
    sage_entity entity;
    sage_status status;
} resetting;

// The level's start already has what those hooks do to other entities, such as counting themselves. So a
// field that follows the level gets its value again, now with the ids of the new entities.
static bool reset_field(void *user, const sg_followed *field)
{
    resetting *work = user;
    const char *state = sage_entity_get(work->entity, field->behavior);
    if (!sage_entity_is_alive(work->entity) || (field->behavior->library && !field->has_id) ||
        memcmp(state + field->offset, field->value, field->size) == 0)
        return true;
    const sage_override set[] = {
        {field->value, (uint32_t)field->size, (uint32_t)field->offset, field->behavior, NULL}, {0}};
    work->status = sage_entity_set(work->entity, set);
    return !work->status;
}

static sage_status catch_up(sg_save_merge *merge, const sg_saved_entity *entity, sage_error *error)
{
    resetting work = {sage_sim_entity(merge->world->sim, entity->record.id), SAGE_OK};
    if (sg_save_merge_each_followed(merge, entity, reset_field, &work)) return SAGE_OK;
    if (!work.status) return sg_save_no_memory(error);
    *error = *sage_sim_error(merge->world->sim);
    return error->status;
}

static sage_status despawn_removed(const sg_save_merge *merge, bool *any, sage_error *error)
{
    for (size_t i = merge->entities.count; i-- > 0;) {
        if (!merge->entities.items[i].despawns) continue;
        *any = true;
        if (!sage_entity_despawn(sage_sim_entity(merge->world->sim, merge->entities.items[i].record.id)))
            continue;
        *error = *sage_sim_error(merge->world->sim);
        return error->status;
    }
    return SAGE_OK;
}

sage_status sg_save_merge_add(sg_save_merge *merge, sage_error *error)
{
    bool despawned = false;
    if (despawn_removed(merge, &despawned, error)) return error->status;
    const uint64_t first_serial = sg_sim_next_serial(merge->world->sim);
    spawned_list list = {0};
    sage_status status = spawn_pending(merge, &list, error);
    if (!status && list.count) claim_offspring(merge, &list, first_serial);
    for (size_t i = 0; !status && i < merge->entities.count; i++) {
        const sg_saved_entity *entity = &merge->entities.items[i];
        if (entity->fresh && (list.count || despawned)) status = catch_up(merge, entity, error);
        if (!status && entity->reparented) status = sg_save_merge_attach(merge, entity, error);
    }
    for (size_t i = 0; !status && (list.count || despawned) && i < merge->systems.count; i++) {
        // Outside code has no call that writes it. A recording gets the loaded world as a snapshot.
        const sage_system *system = merge->systems.items[i].system;
        if (!sg_save_merge_follow_system(merge, system, (void *)sage_system_get(merge->world->sim, system)))
            status = sg_save_no_memory(error);
    }
    SG_FREE(merge->allocator, list);
    return status;
}
