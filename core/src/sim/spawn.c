// Spawning and despawning.
#include "sim/sim.h"
#include "store/rows.h"

static void run_despawn_hooks(sage_sim *sim, const sg_row *row, uint64_t hooks)
{
    // Nobody can undo a despawn, so these hooks' failures go to the step's list rather than a caller.
    sg_call_scope *scope = sim->scope;
    const sage_behavior *behavior = sim->behavior;
    sim->scope = NULL;
    sim->inside++;
    for (uint32_t c = row->type->column_count; c--;) {
        if (!(hooks >> c & 1)) continue;
        const sg_column *column = &row->type->columns[c];
        sim->behavior = column->behavior;
        column->behavior->on_despawn(sage_sim_entity(sim, row->id), sg_row_edit(&sim->store, row, column));
    }
    sim->inside--;
    sim->behavior = behavior;
    sim->scope = scope;
}

static void mark_dead(sage_sim *sim, const sg_row *row)
{
    if (sg_class_is_ordinary(row->type)) sg_update_list_forget(sim, row);
    if (SG_UNLIKELY(sim->tag_index.tree.root)) sg_tag_index_forget(sim, row);
    sg_rows_mark_dead(&sim->store, row);
    sg_extras_mark_dead(&sim->store, row->id);
}

static void release(sage_sim *sim, const sg_row *row)
{
    sg_extras_release(&sim->store, row);
    sg_store_release(&sim->store, row->id);
}

static void run_waiting_hooks(sage_sim *sim)
{
    sg_row row;
    for (size_t i = 0; i < sim->dying.count && sg_store_find(&sim->store, sim->dying.items[i], &row); i++) {
        run_despawn_hooks(sim, &row, row.type->despawn_hooks);
        release(sim, &row);
    }
    sim->dying.count = 0;
}

static void despawn_row(sage_sim *sim, const sg_row *row, uint64_t hooks)
{
    mark_dead(sim, row);
    if (hooks) {
        sim->despawn_depth++;
        run_despawn_hooks(sim, row, hooks);
        if (sim->despawn_depth == SAGE_MAX_CALL_DEPTH) run_waiting_hooks(sim);
        sim->despawn_depth--;
    }
    release(sim, row);
}

// A chain reaction can be as long as the world is large, so the deepest despawn runs the rest in a loop.
static sage_status despawn_without_nesting(sage_sim *sim, const sg_row *row)
{
    if (!SG_RESERVE_MORE(&sim->store.allocator, sim->dying, 1))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory for a chain of despawns");
    mark_dead(sim, row);
    SG_PUSH(sim->dying) = row->id;
    return SAGE_OK;
}

// Steps reclaim dead rows, but a caller may never step.
SG_INLINE void bound_dead_rows(sage_sim *sim, const sg_class *type)
{
    const sg_rows *rows = &sim->store.rows[type->index];
    if (rows->dead <= rows->live) return;
    const uint32_t pooled = type->declared->pool.prewarm;
    if (rows->dead > rows->live + (pooled ? pooled / 2 : SG_MAX_ROWS) && !sg_bus_is_busy(sim->bus))
        sg_store_compact(&sim->store, false);
}

static SG_NOINLINE sage_status despawn_generally(sage_entity entity)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    if (!sg_sim_find_to_change(sim, entity.id, &row)) return SAGE_OK;
    const sage_status status = sg_admit(sim, "despawning");
    if (status) return status;
    if (SG_UNLIKELY(sim->despawn_depth >= SAGE_MAX_CALL_DEPTH) && row.type->despawn_hooks)
        return despawn_without_nesting(sim, &row);
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->despawn(journal, entity.id);
    despawn_row(sim, &row, row.type->despawn_hooks);
    bound_dead_rows(sim, row.type);
    SG_VALIDATE_SIM(sim);
    return SAGE_OK;
}

SG_INLINE sage_status despawn(sage_entity entity)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    if (!sim || !sg_store_find(&sim->store, entity.id, &row)) return SAGE_OK;
    // With no hooks, an entity that can be found is alive.
    const sg_extras extras = sg_extras_of(&sim->store, entity.id);
    if (row.type->despawn_hooks || extras.labels || extras.timers || extras.disabled ||
        (sim->tag_index.tree.root && row.type->tag_count) || sg_batches_lag(sim) ||
        !sg_may_change_unchecked(sim))
        return despawn_generally(entity);
    if (sg_class_is_ordinary(row.type)) sg_update_list_forget(sim, &row);
    sg_rows_mark_dead(&sim->store, &row);
    sg_store_release(&sim->store, row.id);
    bound_dead_rows(sim, row.type);
    SG_VALIDATE_SIM(sim);
    return SAGE_OK;
}

sage_status sage_entity_despawn(sage_entity entity)
{
    return despawn(entity);
}

sage_status sage_sim_despawn(sage_sim *sim, const sage_id *ids, size_t count)
{
    enum { AHEAD = 16 };
    for (size_t i = 0; sim && i < count; i++) {
        const uint32_t later = i + AHEAD < count ? sg_slot_of(ids[i + AHEAD]) : 0;
        if (later < sim->store.slots.count) SG_PREFETCH(&sim->store.slots.items[later]);
        const sage_status status = despawn(sage_sim_entity(sim, ids[i]));
        if (status) return status;
    }
    return SAGE_OK;
}

static SG_NOINLINE sage_status run_spawn_hooks(sage_sim *sim, const sg_row *row)
{
    sg_call_scope scope;
    sg_call_scope_enter(sim, &scope);
    uint32_t c = 0;
    for (uint64_t hooks = row->type->spawn_hooks; hooks && !scope.failure.status && sg_row_alive(row);
         hooks &= hooks - 1) {
        c = sg_lowest_bit(hooks);
        const sg_column *column = &row->type->columns[c];
        sim->behavior = column->behavior;
        column->behavior->on_spawn(sage_sim_entity(sim, row->id), sg_row_edit(&sim->store, row, column));
    }
    sg_row failed;
    if (scope.failure.status && sg_sim_find_to_change(sim, row->id, &failed))
        despawn_row(sim, &failed, row->type->despawn_hooks & (((uint64_t)1 << c) - 1));
    if (!sg_call_scope_leave(sim, &scope)) return SAGE_OK;
    return sg_sim_raise(sim, scope.failure.status, "cannot spawn \"%s\": %s: %s", row->type->declared->name,
                        row->type->columns[c].behavior->name, scope.failure.message);
}

static const sg_class *find_class(sage_sim *sim, const char *name)
{
    const sg_class *type = sim->last_spawned;
    if (type && name && (type->declared->name == name || strcmp(type->declared->name, name) == 0))
        return type;
    type = sg_schema_class(sim->store.schema, name);
    if (type) return sim->last_spawned = type;
    sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND, "cannot spawn \"%.80s\": the game's table has no such class",
                 name ? name : "");
    return NULL;
}

static sage_status check_room(sage_sim *sim, const sg_class *type)
{
    const sg_store *store = &sim->store;
    const char *name = type->declared->name;
    const uint32_t cap = type->declared->pool.cap;
    if (store->live >= sim->max_entities)
        return sg_sim_raise(sim, SAGE_ERROR_LIMIT, "cannot spawn \"%s\": the limit is %u entities", name,
                            sim->max_entities);
    if (cap && store->rows[type->index].live >= cap)
        return sg_sim_raise(
            sim, SAGE_ERROR_LIMIT, "cannot spawn \"%s\": its pool's cap is %u%s", name, cap,
            type->declared->pool.recycle ? "" : "; raise it, or set .recycle to replace the oldest");
    if (sim->store.next_serial >= SG_MAX_SERIAL || (!store->first_free && store->slots.count > SG_SLOT_MASK))
        return sg_sim_raise(sim, SAGE_ERROR_LIMIT, "cannot spawn \"%s\": this simulation has used up its ids",
                            name);
    return type->spawn_hooks ? sg_check_depth(sim, "spawning") : SAGE_OK;
}

// Copies the id, because it may point into names that reserving will move.
static sage_status claim_chosen_id(sage_sim *sim, const char *id, char copy[SAGE_NAME_SIZE])
{
    if (sg_name_check(id, "a chosen id", &sim->own.error)) return sg_bus_raised(&sim->own);
    if (sg_store_find_chosen(&sim->store, id) || sg_subscriber_named(sim->bus, id).home)
        return sg_sim_raise(sim, SAGE_ERROR_EXISTS, "the id \"%s\" is in use", id);
    memmove(copy, id, strlen(id) + 1);
    return SAGE_OK;
}

static sage_status out_of_memory(sage_sim *sim, const sg_class *type)
{
    return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while spawning \"%s\"", type->declared->name);
}

// Tries the id and the overrides first, so that a spawn which is refused for them despawns nobody.
static SG_NOINLINE sage_status recycle_oldest(sage_sim *sim, const sg_class *type, const char *id,
                                              char chosen_id[SAGE_NAME_SIZE], const sage_override *overrides)
{
    if (id && claim_chosen_id(sim, id, chosen_id)) return sim->own.error.status;
    if (sim->store.rows[type->index].live < type->declared->pool.cap) return SAGE_OK;
    if (type->spawn_hooks && sg_check_depth(sim, "spawning")) return sim->own.error.status;
    sg_row trial;
    if (!sg_rows_prepare(&sim->store, type, &trial)) return out_of_memory(sim, type);
    if (sg_row_fill(&trial, overrides, &sim->own.error)) return sg_bus_raised(&sim->own);
    return sage_entity_despawn(sage_sim_first(sim, (sage_query){.class_name = type->declared->name}));
}

static sage_status spawn_row(sage_sim *sim, const sg_class *type, const char *id,
                             const sage_override *overrides, sg_row *row)
{
    sg_store *store = &sim->store;
    if (!sg_rows_prepare(store, type, row)) return out_of_memory(sim, type);
    if (sg_row_fill(row, overrides, &sim->own.error)) return sg_bus_raised(&sim->own);
    const uint32_t slot = store->first_free ? store->first_free : (uint32_t)store->slots.count;
    const bool labelled = id || type->named != SG_NONE;
    if ((!store->first_free && !sg_slots_reserve(store, (size_t)slot + 1)) ||
        (labelled && !sg_labels_reserve(store, slot, 2)))
        return out_of_memory(sim, type);

    if (store->first_free)
        sg_store_take_free_slot(store);
    else
        SG_PUSH(store->slots) = (sg_slot){0};
    row->id = sg_id_in_slot(store, slot);
    sg_rows_add(store, row, sim->store.next_serial++);
    if (labelled) sg_labels_add_initial(store, row, id);
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->spawn(journal, row);
    return type->spawn_hooks ? run_spawn_hooks(sim, row) : SAGE_OK;
}

sage_entity sage_sim_spawn(sage_sim *sim, const char *class_name, const char *id,
                           const sage_override *overrides)
{
    if (!sim) return sage_sim_entity(NULL, 0);
    const sg_class *type = sg_admit(sim, "spawning") ? NULL : find_class(sim, class_name);
    char chosen_id[SAGE_NAME_SIZE];
    if (type && SG_UNLIKELY(type->declared->pool.recycle)) {
        if (recycle_oldest(sim, type, id, chosen_id, overrides)) return sage_sim_entity(sim, 0);
        if (id) id = chosen_id;
    }
    sg_row row = {0};
    if (!type || check_room(sim, type) || (id && claim_chosen_id(sim, id, chosen_id)) ||
        spawn_row(sim, type, id ? chosen_id : NULL, overrides, &row))
        return sage_sim_entity(sim, 0);
    SG_VALIDATE_SIM(sim);
    return sage_sim_entity(sim, row.id);
}

uint64_t sg_sim_next_serial(const sage_sim *sim)
{
    return sim->store.next_serial;
}
