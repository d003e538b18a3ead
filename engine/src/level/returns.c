// A persistent entity that comes back to the level that made it stands for its placement, or for the
// offspring that it was.
#include "level/populate.h"
#include "util/text.h"
#include "world/carried.h"

#include <sage/sage.h>

#include <stdio.h>
#include <string.h>

// Some of a start's entities. Describing all of a large level's would take many frames' time.
typedef struct selection {
    SG_ARRAY(sg_identity) identities;
    SG_ARRAY(size_t) indices; // in the start
} selection;

typedef bool selector(const sg_world *world, size_t index, const void *user);

// Offspring have no path or place, so each gets its owner's, and its number among the owner's of its class.
static bool describe_offspring(const sg_world *world, size_t index, size_t number, sg_identity *item)
{
    const sg_start_entity *entity = &world->start.entities.items[index];
    sg_identity owner = {0};
    if (!sg_identity_of_placement(world, entity->owner - 1, &owner)) return false;
    *item =
        (sg_identity){.id = world->placed[index], .place = owner.place, .traits = owner.traits + number + 1};
    sg_text_copy(item->class_name, sizeof item->class_name, entity->record.class_name);
    sg_text_copy(item->chosen_id, sizeof item->chosen_id,
                 entity->record.chosen_id ? entity->record.chosen_id : "");
    char path[2 * SG_PLACEMENT_PATH_SIZE];
    snprintf(path, sizeof path, "%s#%s#%zu", *owner.chosen_id ? owner.chosen_id : owner.path,
             item->class_name, number);
    sg_text_copy(item->path, sizeof item->path, path);
    return true;
}

// From as much of the start as there is yet. Free the selection whatever the outcome.
static bool select_from_start(const sg_world *world, selector *wanted, const void *user, selection *chosen)
{
    const sage_allocator *allocator = &world->allocator;
    sg_table counts = {0};
    bool good = true;
    for (size_t i = 0; good && (i < world->placed_count || i < world->start.entities.count); i++) {
        size_t number = 0;
        if (i >= world->placed_count) {
            const sg_start_entity *entity = &world->start.entities.items[i];
            const uint64_t key = sage_hash_string(entity->owner, entity->record.class_name);
            if (!sg_table_get(&counts, key, &number)) number = 0;
            good = sg_table_put(&counts, allocator, key, number + 1);
        }
        if (!good || !wanted(world, i, user)) continue;
        sg_identity item = {0};
        good = (i < world->placed_count ? sg_identity_of_placement(world, i, &item)
                                        : describe_offspring(world, i, number, &item)) &&
               SG_APPEND(allocator, chosen->identities, item) && SG_APPEND(allocator, chosen->indices, i);
    }
    sg_table_free(&counts, allocator);
    return good;
}

static void free_selection(selection *chosen, const sage_allocator *allocator)
{
    SG_FREE(allocator, chosen->identities);
    SG_FREE(allocator, chosen->indices);
}

static bool is_leaving(const sg_world *world, size_t index, const void *leaving)
{
    return sg_table_get(leaving, sg_id_key(world->placed[index]), &(size_t){0});
}

// What is listed already stays, unless this level's start tells of it anew. A chosen id needs no listing.
static bool list_origins(sg_carried *carried, const sg_world *from, const sg_table *leaving, sg_table *listed)
{
    selection start = {0};
    bool good = select_from_start(from, is_leaving, leaving, &start);
    for (size_t i = 0; good && i < start.identities.count; i++) {
        sg_origin origin = {.placement = start.identities.items[i]};
        if (*origin.placement.chosen_id) continue;
        sg_text_copy(origin.level, sizeof origin.level, sage_sim_level(from->sim));
        good = SG_APPEND(&carried->allocator, carried->origins, origin) &&
               sg_table_put(listed, &carried->allocator, sg_id_key(origin.placement.id), i);
    }
    free_selection(&start, &from->allocator);
    if (!good) return false;
    for (size_t i = 0; from->carried && i < from->carried->origins.count; i++) {
        const sg_origin *origin = &from->carried->origins.items[i];
        const sage_id id = origin->placement.id;
        if (!sg_table_get(listed, sg_id_key(id), &(size_t){0}) &&
            sg_table_get(leaving, sg_id_key(id), &(size_t){0}) &&
            !SG_APPEND(&carried->allocator, carried->origins, *origin))
            return false;
    }
    return true;
}

// Each rule below needs the same path or the same class, and an offspring's path holds its class.
static bool may_pair(const sg_world *world, size_t index, const void *table)
{
    if (index < world->placed_count) return sg_placement_resembles(world, index, table);
    return sg_table_get(table, sage_hash_string(0, world->start.entities.items[index].record.class_name),
                        &(size_t){0});
}

// Pairs the carried entities that are from this level with as much of its start as there is yet. The level
// may have been edited since, if there was a save on the way.
static bool find_returned(const sg_world *world, sg_identities *returned, sg_arena *arena)
{
    static const unsigned rules[] = {SG_BY_PATH | SG_BY_PLACE | SG_BY_TRAITS,
                                     SG_BY_PATH | SG_BY_PLACE,
                                     SG_BY_PATH | SG_BY_NAME,
                                     SG_BY_NAME | SG_BY_CLASS,
                                     SG_BY_CLASS | SG_BY_PLACE | SG_BY_TRAITS,
                                     0};
    const sg_carried *carried = world->carried;
    if (!sg_identities_create(returned, carried->origins.count, arena, &world->allocator)) return false;
    returned->count = 0;
    for (size_t i = 0; i < carried->origins.count; i++) {
        if (strcmp(carried->origins.items[i].level, sage_sim_level(world->sim)) == 0)
            returned->items[returned->count++] = carried->origins.items[i].placement;
    }
    if (!returned->count) return true;

    sg_table table = {0};
    selection chosen = {0};
    bool good = true;
    for (size_t i = 0; good && i < returned->count; i++)
        good = sg_identity_put(&table, &world->allocator, &returned->items[i]);
    good = good && select_from_start(world, may_pair, &table, &chosen);
    sg_identities start = {
        chosen.identities.items,
        sg_arena_allocate(arena, &world->allocator, chosen.identities.count + 1, sizeof(size_t)),
        chosen.identities.count};
    good = good && start.partners && sg_identities_pair_by(returned, &start, rules, &world->allocator);
    for (size_t i = 0; good && chosen.indices.items && i < returned->count; i++)
        if (returned->partners[i])
            returned->partners[i] = chosen.indices.items[returned->partners[i] - 1] + 1;
    free_selection(&chosen, &world->allocator);
    sg_table_free(&table, &world->allocator);
    return good;
}

bool sg_world_note_origins(sg_world *into, const sg_world *from, const sg_table *leaving)
{
    sg_arena arena = {0};
    sg_table listed = {0};
    sg_identities returned;
    const bool good =
        list_origins(into->carried, from, leaving, &listed) && find_returned(into, &returned, &arena);
    for (size_t i = 0; good && i < returned.count; i++) {
        if (returned.partners[i]) into->placed[returned.partners[i] - 1] = returned.items[i].id;
    }
    sg_table_free(&listed, &into->allocator);
    sg_arena_free(&arena, &into->allocator);
    return good;
}

typedef struct replacing {
    sg_world *world;
    sg_table by_copy; // the id of what was made again, to its index in the start
    SG_ARRAY(sage_id) copies;
    SG_ARRAY(char) value;
    bool changed;
} replacing;

static bool find_copies(replacing *work)
{
    sg_world *world = work->world;
    sg_arena arena = {0};
    sg_identities returned;
    bool good = find_returned(world, &returned, &arena);
    for (size_t i = 0; good && i < returned.count; i++) {
        const sage_id id = returned.items[i].id;
        if (returned.partners[i] <= world->placed_count ||
            !sage_entity_is_alive(sage_sim_entity(world->sim, id)))
            continue;
        const size_t index = returned.partners[i] - 1;
        good = SG_APPEND(&world->allocator, work->copies, world->placed[index]) &&
               sg_table_put(&work->by_copy, &world->allocator, sg_id_key(world->placed[index]), index);
        world->placed[index] = world->start.entities.items[index].first_id = id;
    }
    sg_arena_free(&arena, &world->allocator);
    return good;
}

static void redirect_id(void *user, sage_id *id)
{
    replacing *work = user;
    size_t index;
    if (!sg_table_get(&work->by_copy, sg_id_key(*id), &index)) return;
    *id = work->world->placed[index];
    work->changed = true;
}

static sage_status no_memory(const replacing *work)
{
    return sg_sim_raise(work->world->sim, SAGE_ERROR_MEMORY, "out of memory");
}

static sage_status redirect_fields(replacing *work, sage_entity entity, const sage_behavior *behavior)
{
    for (const sage_field *field = behavior->state->fields; field && field->name; field++) {
        if (!SG_RESERVE(&work->world->allocator, work->value, behavior->state->size)) return no_memory(work);
        const char *state = sage_entity_get(entity, behavior);
        const uint32_t size = field->size * (field->count ? field->count : 1);
        if (!state) break;
        const void *value = memcpy(work->value.items + field->offset, state + field->offset, size);
        work->changed = false;
        sg_visit_field(field, work->value.items, &(sg_reference_visitor){.id = redirect_id, .user = work});
        const sage_override set[] = {{value, size, field->offset, behavior, NULL}, {0}};
        if (work->changed && sage_entity_set(entity, set)) return sage_sim_error(entity.sim)->status;
    }
    return SAGE_OK;
}

// The hierarchy is left alone, since a carried root stays a root.
static sage_status replace_copies(replacing *work)
{
    sage_sim *sim = work->world->sim;
    if (!work->copies.count) return SAGE_OK;
    sage_status status = SAGE_OK;
    SAGE_EACH (entity, sim, .tag = NULL) {
        if (sg_table_get(&work->by_copy, sg_id_key(entity.id), &(size_t){0})) continue;
        for (const sage_behavior *const *at = sage_entity_class(entity)->behaviors; !status && at && *at;
             at++) {
            if (sg_has_state(*at) && *at != &sage_node) status = redirect_fields(work, entity, *at);
        }
    }
    for (size_t i = work->copies.count; !status && i-- > 0;)
        status = sage_entity_despawn(sage_sim_entity(sim, work->copies.items[i]));
    return status;
}

sage_status sg_world_replace_offspring(sg_world *world, sage_error *error)
{
    if (!world->carried) return SAGE_OK;
    replacing work = {.world = world};
    const sage_status status = find_copies(&work) ? replace_copies(&work) : no_memory(&work);
    sg_table_free(&work.by_copy, &world->allocator);
    SG_FREE(&world->allocator, work.copies);
    SG_FREE(&world->allocator, work.value);
    if (status)
        sage_error_set(error, status, "carrying persistent entities: %s",
                       sage_sim_error(world->sim)->message);
    return status;
}
