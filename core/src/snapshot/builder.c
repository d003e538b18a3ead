// Puts a store together from parts that may be nonsense, for imports and saves alike.
#include "snapshot/snapshot.h"
#include "store/rows.h"

#include <inttypes.h>

// Leaves room to add any timer's delay, and for centuries of steps.
#define MAX_TICK ((uint64_t)1 << 62)

static sage_status out_of_memory(sage_error *error)
{
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while building a snapshot");
    return SAGE_ERROR_MEMORY;
}

sage_status sg_builder_start(sg_builder *builder, sage_sim *sim, uint64_t tick, uint64_t random_state,
                             sage_error *error)
{
    *builder = (sg_builder){.sim = sim, .draft = sg_snapshot_create(sim)};
    if (!builder->draft || !sg_snapshot_reserve_systems(builder->draft, sim)) return out_of_memory(error);
    if (tick > MAX_TICK)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the tick %" PRIu64 " is out of range", tick);
    sg_snapshot_set_origin(builder->draft, sim);
    builder->draft->store.tick = tick;
    builder->draft->store.random = random_state;
    builder->draft->filled = true;
    return SAGE_OK;
}

bool sg_builder_reach(sg_builder *builder, size_t count)
{
    sg_store *store = &builder->draft->store;
    if (!sg_slots_reserve(store, count)) return false;
    while (store->slots.count < count) SG_PUSH(store->slots) = (sg_slot){SG_NO_CLASS, SG_NONE};
    return true;
}

static sage_status claim_slot(sg_builder *builder, sage_id id, sage_error *error)
{
    const uint32_t slot = sg_slot_of(id);
    if (!slot || id >> SG_SLOT_BITS > SG_MAX_GENERATION)
        return sage_error_set(error, SAGE_ERROR_INVALID, "%llu is not an entity's id", id);
    if (!sg_builder_reach(builder, (size_t)slot + 1)) return out_of_memory(error);
    if (builder->draft->store.slots.items[slot].location == SG_NONE) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_EXISTS, "the id %llu clashes with an earlier one", id);
}

sage_status sg_builder_prepare(sg_builder *builder, const sg_class *type, sage_id id, sg_row *row,
                               sage_error *error)
{
    sg_store *store = &builder->draft->store;
    if (!sg_rows_prepare(store, type, row)) return out_of_memory(error);
    row->id = id;
    const uint32_t cap = type->declared->pool.cap;
    if (store->live >= builder->sim->max_entities)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "there are more than %u entities, which is the limit",
                              builder->sim->max_entities);
    if (cap && store->rows[type->index].live >= cap)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "there are more \"%s\" than its pool's cap of %u",
                              type->declared->name, cap);
    return claim_slot(builder, id, error);
}

sage_status sg_builder_commit(sg_builder *builder, const sg_row *row, const char *chosen_id,
                              sage_error *error)
{
    sg_store *store = &builder->draft->store;
    if (chosen_id && sg_name_check(chosen_id, "a chosen id", error)) return error->status;
    if (chosen_id && sg_store_find_chosen(store, chosen_id))
        return sage_error_set(error, SAGE_ERROR_EXISTS, "the id \"%s\" is in use", chosen_id);
    const bool labelled = chosen_id || row->type->named != SG_NONE;
    if (labelled && !sg_labels_reserve(store, sg_slot_of(row->id), 2)) return out_of_memory(error);
    sg_rows_add(store, row, (uint64_t)store->live + 1);
    if (labelled) sg_labels_add_initial(store, row, chosen_id);
    return SAGE_OK;
}

sage_status sg_builder_push_free_id(sg_builder *builder, sage_id id, sage_error *error)
{
    const sage_status status = claim_slot(builder, id, error);
    if (status) return status;
    sg_store *store = &builder->draft->store;
    const uint32_t slot = sg_slot_of(id);
    const sg_slot freed = {(uint32_t)(id >> SG_SLOT_BITS) << SG_CLASS_BITS | SG_NO_CLASS, 0};
    *sg_store_edit_slot(store, slot) = freed;
    store->extras_hash += sg_free_slot_hash(slot, freed);
    if (builder->last_free) {
        sg_slot *last = sg_store_edit_slot(store, builder->last_free);
        store->extras_hash -= sg_free_slot_hash(builder->last_free, *last);
        last->location = slot;
        store->extras_hash += sg_free_slot_hash(builder->last_free, *last);
    } else {
        store->first_free = slot;
    }
    builder->last_free = slot;
    return SAGE_OK;
}

void sg_builder_hand_over(sg_builder *builder, sage_snapshot *snapshot)
{
    const sage_snapshot old = *snapshot;
    *snapshot = *builder->draft;
    *builder->draft = old;
    builder->draft->allocator = snapshot->allocator;
    snapshot->allocator = old.allocator;
}

sg_builder *sg_builder_create(sage_sim *sim, uint64_t tick, uint64_t random_state)
{
    sg_builder *builder = sage_allocate(&sim->store.allocator, 1, sizeof *builder);
    if (!builder)
        out_of_memory(&sim->own.error);
    else if (!sg_builder_start(builder, sim, tick, random_state, &sim->own.error))
        return builder;
    sg_builder_destroy(builder);
    sg_bus_raised(&sim->own);
    return NULL;
}

void sg_builder_destroy(sg_builder *builder)
{
    if (!builder) return;
    sage_snapshot_destroy(builder->draft);
    sage_free(&builder->sim->store.allocator, builder);
}

static sage_status add_record(sg_builder *builder, const sg_entity_record *record, sage_error *error)
{
    sg_store *store = &builder->draft->store;
    const sg_class *type = sg_schema_class(store->schema, record->class_name);
    if (!type)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the game's table has no class \"%.80s\"",
                              record->class_name ? record->class_name : "");
    sg_row row;
    sage_status status = sg_builder_prepare(builder, type, record->id, &row, error);
    if (!status) status = sg_row_fill(&row, record->overrides, error);
    if (!status) status = sg_builder_commit(builder, &row, record->chosen_id, error);
    for (size_t i = 0; !status && record->added_tags && record->added_tags[i]; i++)
        status = sg_store_set_tag(store, &row, record->added_tags[i], true, error);
    for (size_t i = 0; !status && record->removed_tags && record->removed_tags[i]; i++)
        status = sg_store_set_tag(store, &row, record->removed_tags[i], false, error);
    for (size_t i = 0; !status && record->timers && record->timers[i].event; i++)
        status = sg_timer_start(store, &row, record->timers[i], error);
    for (uint64_t mask = record->disabled; !status && mask; mask &= mask - 1)
        status = sg_store_set_enabled(store, &row, sg_lowest_bit(mask), false, error);
    return status;
}

static sage_status refuse_if_spent(const sg_builder *builder)
{
    return builder->failed
               ? sg_sim_raise(builder->sim, SAGE_ERROR_REFUSED, "the builder has failed or finished")
               : SAGE_OK;
}

static sage_status fail(sg_builder *builder)
{
    builder->failed = true;
    return sg_bus_raised(&builder->sim->own);
}

sage_status sg_builder_add(sg_builder *builder, const sg_entity_record *record)
{
    if (refuse_if_spent(builder)) return SAGE_ERROR_REFUSED;
    return add_record(builder, record, &builder->sim->own.error) ? fail(builder) : SAGE_OK;
}

sage_status sg_builder_add_free_id(sg_builder *builder, sage_id id)
{
    if (refuse_if_spent(builder)) return SAGE_ERROR_REFUSED;
    return sg_builder_push_free_id(builder, id, &builder->sim->own.error) ? fail(builder) : SAGE_OK;
}

static sage_status add_event(sg_builder *builder, const sage_event *event, sage_error *error)
{
    sage_snapshot *draft = builder->draft;
    const sg_event_info *info = sg_schema_event(draft->store.schema, event->type);
    if (!info) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the game's table has no such event");
    if (sg_event_check(info, event, error)) return error->status;
    return sg_queue_add(&draft->events, &draft->store.allocator, info, event,
                        event->target || event->target_name, SG_FOR_ENTITIES | SG_OWN)
               ? SAGE_OK
               : out_of_memory(error);
}

sage_status sg_builder_add_event(sg_builder *builder, const sage_event *event)
{
    if (refuse_if_spent(builder)) return SAGE_ERROR_REFUSED;
    return add_event(builder, event, &builder->sim->own.error) ? fail(builder) : SAGE_OK;
}

static sg_saved_system *entry_of(const sg_builder *builder, const sg_system *system)
{
    return &builder->draft->systems.items[system - builder->sim->systems.items];
}

void *sg_builder_system_state(sg_builder *builder, const sage_system *system)
{
    return entry_of(builder, sg_system_find(builder->sim, system))->state;
}

sage_status sg_builder_read_system(sg_builder *builder, const sage_system *system, sage_reader bytes)
{
    if (refuse_if_spent(builder)) return SAGE_ERROR_REFUSED;
    const sg_system *found = sg_system_find(builder->sim, system);
    return sg_system_read(found, &bytes, &entry_of(builder, found)->saved, &builder->sim->own.error)
               ? fail(builder)
               : SAGE_OK;
}

sage_status sg_builder_finish(sg_builder *builder, sage_snapshot *snapshot)
{
    if (refuse_if_spent(builder)) return SAGE_ERROR_REFUSED;
    if (sg_schema_match(snapshot->store.schema, builder->sim->store.schema, &builder->sim->own.error))
        return fail(builder);
    sg_builder_hand_over(builder, snapshot);
    builder->failed = true;
    return SAGE_OK;
}
