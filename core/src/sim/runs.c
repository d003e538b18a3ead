// Hands over a query's matches in runs, each with one behavior's state.
#include "sim/sim.h"

static const char ADVICE[] = "change state with sage_entity_set or an operation";

void sage_run_start(sage_run *run, sage_sim *sim, sage_query query, const sage_behavior *behavior)
{
    run->count = run->from = run->seen = run->block = 0;
    run->sim = sim;
    run->query = query;
    if (!query.behavior) run->query.behavior = behavior;
    run->behavior = behavior;
    run->writes = false;
    run->end = sim && behavior ? sg_first_key(sim->store.next_serial) : 0;
    run->changes = sim ? &sim->store.changes : &run->seen;
    if (sim && !behavior) sg_sim_raise(sim, SAGE_ERROR_INVALID, "a query's runs need a behavior");
}

sage_status sage_run_start_mutable(sage_run *run, sage_sim *sim, sage_query query,
                                   const sage_behavior *behavior)
{
    sage_run_start(run, sim, query, behavior);
    if (!sim || !behavior) return sim ? SAGE_ERROR_INVALID : SAGE_OK;
    const sage_status status =
        behavior->library
            ? sg_sim_raise(sim, SAGE_ERROR_REFUSED, "change \"%s\" with sage_entity_set or its own calls",
                           behavior->name)
            : sg_admit_pointer(sim, ADVICE);
    if (status) run->end = 0;
    run->writes = true;
    return status;
}

// What is true of some among a number of matches.
enum { SOME_LACK_IT = 1, SOME_ARE_TRACKED = 2, SOME_RUN_BATCHES = 4 };

static SG_NOINLINE sg_found_column find_column(const sg_class *type, const sage_behavior *behavior)
{
    const sg_column *column = sg_class_column(type, behavior);
    if (!column) return (sg_found_column){behavior, NULL, SOME_LACK_IT};
    const unsigned batches = type->batch_updates | type->batch_handlers ? SOME_RUN_BATCHES : 0;
    return (sg_found_column){behavior, column, batches | (column->epochs ? SOME_ARE_TRACKED : 0)};
}

// Finds each key's id and state, which is NULL if it lacks the behavior. No look-up waits for another, so
// their cache misses overlap.
SG_INLINE unsigned look_up(const sage_run *run, const uint64_t *keys, size_t count, sage_id *restrict ids,
                           const void **restrict states, bool writes)
{
    const sg_store *store = &run->sim->store;
    const sg_slot *slots = store->slots.items;
    const sg_rows *rows = store->rows;
    const sage_behavior *behavior = run->behavior;
    sg_found_column *columns = run->sim->found_columns;
    unsigned kinds = 0;
    for (size_t i = 0; i < count; i++) SG_PREFETCH(&slots[sg_slot_of(keys[i])]);
    for (size_t i = 0; i < count; i++) {
        const sg_slot slot = slots[sg_slot_of(keys[i])];
        const size_t class_index = slot.tag & SG_NO_CLASS;
        sg_found_column *found = &columns[class_index];
        if (SG_UNLIKELY(found->behavior != behavior))
            *found = find_column(&store->classes[class_index], behavior);
        kinds |= found->kinds;
        const sg_column *column = found->column;
        if (SG_UNLIKELY(!column)) {
            states[i] = NULL;
            continue;
        }
        const sg_chunk *chunk = &rows[class_index].chunks.items[slot.location >> SG_ROW_BITS];
        const sg_row row = {NULL, chunk->data, chunk->capacity, slot.location & (SG_MAX_ROWS - 1), 0};
        ids[i] = (sage_id)(slot.tag >> SG_CLASS_BITS) << SG_SLOT_BITS | sg_slot_of(keys[i]);
        states[i] = writes ? sg_row_edit(store, &row, column) : sg_row_state(&row, column);
        SG_PREFETCH(states[i]);
    }
    return kinds;
}

// A block keeps what was looked up for it until its own keys change or their rows move.
static const sg_tag_block *look_up_block(const sage_run *run, uint32_t node)
{
    const sg_store *store = &run->sim->store;
    sg_tag_block *block = sg_tag_block_at(&run->sim->tag_index, node);
    if (block->behavior != run->behavior ||
        sg_store_moved_since(store, block->moves,
                             (sg_key_range){block->keys[0], block->keys[block->count - 1]}))
        block->kinds = look_up(run, block->keys, block->count, block->ids, block->states, false);
    block->behavior = run->behavior;
    block->moves = store->move_count;
    return block;
}

static void add_matches(sage_run *run, const sg_query_keys *found)
{
    sage_id *ids = run->ids + run->count;
    const void **states = run->states + run->count;
    const sg_tag_block *block = found->place.block ? look_up_block(run, found->place.block) : NULL;
    unsigned kinds;
    if (block && !(run->writes && block->kinds & SOME_ARE_TRACKED)) {
        kinds = block->kinds;
        memcpy(ids, block->ids + found->place.at, found->count * sizeof *ids);
        memcpy(states, block->states + found->place.at, found->count * sizeof *states);
    } else {
        kinds = look_up(run, found->keys, found->count, ids, states, run->writes);
    }
    size_t kept = kinds & SOME_LACK_IT ? 0 : found->count;
    for (size_t i = kept; i < found->count; i++) {
        if (!states[i]) continue;
        ids[kept] = ids[i];
        states[kept++] = states[i];
    }
    run->count += kept;
    if (kinds & SOME_RUN_BATCHES) sg_flush_batches(run->sim);
}

static void take_more(sage_run *run)
{
    sage_sim *sim = run->sim;
    const size_t room = SAGE_RUN_LENGTH - run->count;
    uint64_t keys[SAGE_RUN_LENGTH];
    const sg_query_keys found =
        run->block && run->seen == sim->store.changes
            ? sg_query_keys_at(&sim->tag_index, (sg_tag_place){run->block, run->at}, run->end, room)
            : sg_query_take(sim, &run->query, run->behavior, run->from, run->end, keys, room);
    run->block = found.next.block;
    run->at = found.next.at;
    run->from = found.more ? sg_first_key((found.keys[found.count - 1] >> SG_SLOT_BITS) + 1) : run->end;
    run->seen = sim->store.changes;
    add_matches(run, &found);
}

bool sage_run_next(sage_run *run)
{
    if (run->writes && run->from < run->end && sg_admit_pointer(run->sim, ADVICE)) run->end = 0;
    // A loop can tell where runs end, so that must not depend on the blocks of an index, which is a cache.
    for (run->count = 0; run->count < SAGE_RUN_LENGTH && run->from < run->end;) take_more(run);
    return run->count;
}

bool sage_run_refresh(sage_run *run, size_t index)
{
    if (index >= run->count) return false;
    const sg_store *store = &run->sim->store;
    sg_row row;
    if (!sg_store_find(store, run->ids[index], &row) || !sg_row_alive(&row) ||
        !sg_query_labels_match(store, &row, &run->query))
        return false;
    // Rows move only outside steps, where no run may write.
    const sg_column *column = sg_class_column(row.type, run->behavior);
    if (column) run->states[index] = sg_row_state(&row, column);
    return column;
}
