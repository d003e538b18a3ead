// Decides which entities a merged world has.
#include "saves/merge.h"

#include "saves/saves.h"

#include <string.h>

static void ignore_key(void *user, const char *path)
{
    (void)user, (void)path;
}

static sage_status read_placed(sg_save_merge *merge, sage_error *error)
{
    const json_t *list = json_object_get(merge->save->root, "placed"), *json;
    sg_identities *before = &merge->before;
    if (!sg_identities_create(before, json_array_size(list), &merge->arena, merge->allocator))
        return sg_save_no_memory(error);
    const sage_field field =
        sg_whole_field(merge->save->heading.format == 1 ? &sage_type_of_sage_id : &sage_type_of_sg_identity);
    size_t index;
    json_array_foreach (list, index, json) {
        sg_identity *identity = &before->items[index];
        sg_json_reading reading = {.dropped = ignore_key};
        if (!sg_value_from_json(&field, identity, json, "placed", &reading)) {
            const bool ran_out = reading.error.status == SAGE_ERROR_MEMORY;
            return sage_error_set(error, ran_out ? SAGE_ERROR_MEMORY : SAGE_ERROR_CORRUPT, "%s",
                                  reading.error.message);
        }
        size_t earlier;
        if (identity->owner > index ||
            (identity->id && sg_table_get(&merge->before_by_id, sg_id_key(identity->id), &earlier)))
            return sage_error_set(error, SAGE_ERROR_CORRUPT, "placed[%zu] has an impossible id or owner",
                                  index);
        if (identity->id &&
            !sg_table_put(&merge->before_by_id, merge->allocator, sg_id_key(identity->id), index))
            return sg_save_no_memory(error);
    }
    return SAGE_OK;
}

static bool pair(sg_save_merge *merge, bool same_level)
{
    sg_identities *before = &merge->before, *after = &merge->after;
    if (!sg_identities_of(merge->world, after, &merge->arena)) return false;
    memset(before->partners, 0, before->count * sizeof *before->partners);
    for (size_t i = 0; same_level && i < before->count && i < merge->world->placed_count; i++) {
        if (!before->items[i].owner) sg_identities_pair(before, i, after, i);
    }
    if (merge->save->heading.format == 1) return same_level || sg_save_merge_pair_format_1(merge);
    return sg_identities_pair_all(before, after, merge->allocator);
}

// Has each placement draw the random numbers that it drew for the save.
static bool rerun_start(sg_save_merge *merge)
{
    const size_t count = merge->world->placed_count;
    uint64_t *generators = sg_arena_allocate(&merge->arena, merge->allocator, count + 1, sizeof *generators);
    for (size_t i = 0; generators && i < count; i++) {
        if (merge->after.partners[i])
            generators[i] = merge->before.items[merge->after.partners[i] - 1].generator;
    }
    return generators && sg_rerun_begin(&merge->rerun, merge->engine, generators);
}

// A new placement under a parent that play destroyed gets such an id, and another chance with each edit.
static bool is_held_back(sage_id id)
{
    return id >= SG_NOBODY;
}

sage_status sg_save_merge_begin(sg_save_merge *merge, sage_error *error)
{
    if (read_placed(merge, error) || sg_carried_from_json(json_object_get(merge->save->root, "carried"),
                                                          merge->allocator, &merge->carried, error))
        return error->status;
    const sg_save_heading *heading = &merge->save->heading;
    const bool same_level = heading->level_hash == sage_scene_hash(merge->world->scene);
    if (!pair(merge, same_level) || !rerun_start(merge) || (merge->rerun.placed && !pair(merge, same_level)))
        return sg_save_no_memory(error);
    merge->edited =
        !same_level || (heading->format > 1 && heading->start_hash != sg_start_hash(&merge->world->start));

    const sg_identities *after = &merge->after;
    merge->placed = sg_arena_allocate(&merge->arena, merge->allocator, after->count + 1, sizeof(sage_id));
    merge->pending = sg_arena_allocate(&merge->arena, merge->allocator, after->count + 1, sizeof(bool));
    if (merge->arena.failed) return sg_save_no_memory(error);
    for (size_t i = 0; i < after->count; i++) {
        if (!after->partners[i]) continue;
        const sage_id id = merge->before.items[after->partners[i] - 1].id;
        if (merge->edited && is_held_back(id)) {
            merge->before.partners[after->partners[i] - 1] = 0;
            after->partners[i] = 0;
        } else {
            merge->placed[i] = id;
        }
    }
    return SAGE_OK;
}

// Whether a placement's offspring are left as saved, because this start has none to compare with.
static bool keeps_offspring(const sg_save_merge *merge, size_t placement)
{
    return !merge->world->start.entities.items[placement].record.id;
}

static bool is_removed(const sg_save_merge *merge, size_t old_index)
{
    if (!merge->edited || merge->before.partners[old_index]) return false;
    const uint32_t owner = merge->before.items[old_index].owner;
    const size_t placement = owner ? merge->before.partners[owner - 1] : 0;
    return !placement || !keeps_offspring(merge, placement - 1);
}

const char *sg_save_merge_classify(const sg_save_merge *merge, sg_saved_entity *entity)
{
    const char *saved_class = json_string_value(json_object_get(entity->json, "class"));
    size_t index;
    if (!merge->edited || !sg_table_get(&merge->before_by_id, sg_id_key(entity->record.id), &index))
        return saved_class;
    entity->removed = is_removed(merge, index);
    entity->start = merge->before.partners[index];
    if (!entity->start) return saved_class;
    const sg_entity_record *fresh = &merge->world->start.entities.items[entity->start - 1].record;
    if (fresh->class_name) entity->fresh = fresh;
    return fresh->class_name ? fresh->class_name : saved_class;
}

sg_saved_entity *sg_save_merge_find(const sg_save_merge *merge, sage_id id)
{
    size_t index;
    return id && sg_table_get(&merge->by_id, sg_id_key(id), &index) ? merge->entities.items + index : NULL;
}

static sg_saved_entity *find_chosen(const sg_save_merge *merge, const char *chosen_id)
{
    size_t index;
    if (!chosen_id || !sg_table_get(&merge->by_chosen_id, sage_hash_string(0, chosen_id), &index))
        return NULL;
    return merge->entities.items + index;
}

sage_id sg_save_merge_id_of(const sg_save_merge *merge, size_t start)
{
    const sg_saved_entity *stand_in =
        merge->placed[start] ? NULL : find_chosen(merge, merge->after.items[start].chosen_id);
    return stand_in ? stand_in->record.id : merge->placed[start];
}

static bool index_entity(sg_save_merge *merge, const sg_saved_entity *entity, size_t index)
{
    const char *chosen_id = entity->removed ? NULL : entity->record.chosen_id;
    return sg_table_put(&merge->by_id, merge->allocator, sg_id_key(entity->record.id), index) &&
           (!chosen_id ||
            sg_table_put(&merge->by_chosen_id, merge->allocator, sage_hash_string(0, chosen_id), index));
}

// The level's chosen ids go first to the entities that play spawned or carried in with them.
static bool index_entities(sg_save_merge *merge)
{
    sg_saved_entity *entities = merge->entities.items;
    for (size_t i = 0; i < merge->entities.count; i++) {
        if (!entities[i].fresh && !index_entity(merge, &entities[i], i)) return false;
    }
    for (size_t i = 0; i < merge->entities.count; i++) {
        if (!entities[i].fresh) continue;
        const char *wanted = entities[i].fresh->chosen_id;
        entities[i].record.chosen_id = find_chosen(merge, wanted) ? NULL : wanted;
        if (!index_entity(merge, &entities[i], i)) return false;
    }
    return true;
}

// Whether a placement that the save knows has gained this offspring, as when it now spawns three and not two.
static bool is_gained(const sg_save_merge *merge, size_t index)
{
    const sg_start_entity *entities = merge->world->start.entities.items;
    const size_t owner = entities[index].owner - 1;
    if (merge->save->heading.format == 1 || !merge->placed[owner] || keeps_offspring(merge, owner))
        return false;
    const sg_saved_entity *saved = sg_save_merge_find(merge, merge->placed[owner]);
    return saved ? json_object_get(saved->json, "start") != NULL : !entities[owner].record.class_name;
}

static uint32_t highest_slot(const sg_save_merge *merge)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < merge->entities.count + merge->free_ids.count; i++) {
        const size_t count = merge->entities.count;
        const sage_id id = i < count ? merge->entities.items[i].record.id : merge->free_ids.items[i - count];
        if (sg_id_slot(id) > highest) highest = sg_id_slot(id);
    }
    return highest;
}

// Only its owner's hooks could spawn it, and they must not run twice, so it is copied from the start.
static bool copy_offspring(sg_save_merge *merge, size_t index, sage_id id)
{
    const sg_entity_record *fresh = &merge->world->start.entities.items[index].record;
    sg_saved_entity entity = {.record = *fresh, .start = index + 1, .fresh = fresh};
    size_t count = 0;
    while (fresh->overrides[count].value) count++;
    sage_override *states =
        sg_arena_copy(&merge->arena, merge->allocator, fresh->overrides, (count + 1) * sizeof *states);
    for (size_t i = 0; states && i < count; i++)
        states[i].value = sg_arena_copy(&merge->arena, merge->allocator, states[i].value, states[i].size);
    if (merge->arena.failed) return false;
    entity.record.overrides = states;
    entity.record.id = merge->placed[index] = id;
    sage_node_state *node = sg_record_state(&entity.record, &sage_node);
    if (node) node->parent = node->first_child = node->next_sibling = node->previous_sibling = 0;
    return SG_APPEND(merge->allocator, merge->entities, entity) &&
           index_entity(merge, &entity, merge->entities.count - 1);
}

static bool is_under_destroyed(const sg_save_merge *merge, size_t index)
{
    const sg_start *start = &merge->world->start;
    for (int depth = 0; depth < SAGE_MAX_NODE_DEPTH; depth++) {
        const sage_node_state *node = sg_record_state(&start->entities.items[index].record, &sage_node);
        if (!node || !sg_start_find(start, node->parent, &index)) break;
        const sage_id parent = sg_save_merge_id_of(merge, index);
        if (parent || merge->after.partners[index]) return !sg_save_merge_find(merge, parent);
    }
    return false;
}

static bool find_additions(sg_save_merge *merge)
{
    sage_id next_id = (sage_id)highest_slot(merge) + 1;
    for (size_t i = 0; i < merge->after.count; i++) {
        const sg_identity *identity = &merge->after.items[i];
        const size_t owner = identity->owner;
        if (merge->after.partners[i] || find_chosen(merge, identity->chosen_id)) continue;
        if (owner ? is_held_back(merge->placed[owner - 1]) : is_under_destroyed(merge, i)) {
            merge->placed[i] = SG_NOBODY + i;
            continue;
        }
        merge->pending[i] = !owner || merge->pending[owner - 1];
        if (!merge->pending[i] && is_gained(merge, i) && !copy_offspring(merge, i, next_id++)) return false;
    }
    return true;
}

bool sg_save_merge_entities(sg_save_merge *merge)
{
    if (!index_entities(merge) || !sg_save_merge_references(merge) || !find_additions(merge)) return false;
    sg_saved_entity *entities = merge->entities.items;
    const size_t count = merge->entities.count;
    for (size_t i = 0; i < count; i++) {
        if (entities[i].fresh && !sg_save_merge_choose_kept(merge, &entities[i])) return false;
    }
    sg_save_merge_detach(merge);
    for (size_t i = 0; i < count; i++) {
        const sage_id id = entities[i].record.id;
        if (entities[i].despawns) {
            if (find_chosen(merge, entities[i].record.chosen_id)) entities[i].record.chosen_id = NULL;
        } else if (entities[i].removed &&
                   !SG_APPEND(merge->allocator, merge->free_ids, sg_id_after_despawn(id))) {
            return false;
        }
        if (!entities[i].fresh) continue;
        if (!sg_save_merge_follow(merge, &entities[i])) return false;
        sg_save_merge_move(merge, &entities[i]);
    }
    for (size_t i = 0; i < merge->systems.count; i++) {
        const sg_saved_system *saved = &merge->systems.items[i];
        if (!sg_save_merge_follow_system(merge, saved->system, saved->state)) return false;
    }
    for (size_t i = 0; i < count; i++) sg_save_merge_settle_physics(merge, &entities[i]);
    return true;
}

void sg_save_merge_end(sg_save_merge *merge, bool loaded)
{
    sg_rerun_end(&merge->rerun, merge->world, loaded);
    const sage_allocator *allocator = merge->allocator;
    for (size_t i = 0; i < merge->entities.count; i++) json_decref(merge->entities.items[i].kept);
    SG_FREE(allocator, merge->entities);
    SG_FREE(allocator, merge->free_ids);
    sg_carried_assign(&merge->carried, NULL);
    SG_FREE(allocator, merge->events);
    SG_FREE(merge->allocator, merge->systems);
    SG_FREE(allocator, merge->scratch);
    sg_table_free(&merge->before_by_id, allocator);
    sg_table_free(&merge->by_id, allocator);
    sg_table_free(&merge->by_chosen_id, allocator);
    sg_arena_free(&merge->arena, allocator);
}
