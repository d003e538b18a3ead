// Updates ordinary entities in insertion order.
//
// Finding an entity's row takes a chain of loads that costs more than a short update does. So the update list
// holds every call ready to make. A despawn turns its entity's calls into no-ops, and the list is rebuilt
// only when compaction has moved states.
#include "sim/sim.h"

static void skip(sage_entity self, void *state)
{
    (void)self;
    (void)state;
}

// A batch behavior in a class that also has ordinary ones.
static void update_as_batch(sage_entity self, void *state)
{
    (void)state;
    sg_row row;
    if (sg_store_find(&self.sim->store, self.id, &row))
        sg_batch_run(self.sim, &row, 1, sg_current_update(self.sim)->column, NULL);
    self.sim->behavior = NULL;
}

bool sg_update_is_muted(const sg_update_call *call)
{
    return call->update == skip;
}

static void set_update(sg_update_call *call, const sg_column *column, bool muted)
{
    call->update = muted ? skip : column->update ? column->update : update_as_batch;
}

static bool reserve(sage_sim *sim, size_t calls, size_t slots)
{
    sg_update_list *list = &sim->updates;
    const sage_allocator *allocator = &sim->store.allocator;
    if (!SG_RESERVE_MORE(allocator, list->calls, calls) || !SG_RESERVE_MORE(allocator, list->owners, calls) ||
        !SG_RESERVE(allocator, list->first_calls, slots))
        return false;
    while (list->first_calls.count < slots) SG_PUSH(list->first_calls) = 0;
    return true;
}

static size_t updates_of(const sg_class *type)
{
    size_t count = 0;
    for (uint64_t mask = type->updates; mask; mask &= mask - 1) count++;
    return count;
}

static void add_calls(sage_sim *sim, const sg_row *row)
{
    sg_update_list *list = &sim->updates;
    list->first_calls.items[sg_slot_of(row->id)] = (uint32_t)list->calls.count;
    for (uint64_t mask = row->type->updates; mask; mask &= mask - 1) {
        const sg_column *column = &row->type->columns[sg_lowest_bit(mask)];
        sg_update_call *call = &SG_PUSH(list->calls);
        *call = (sg_update_call){.state = sg_row_state(row, column), .id = row->id};
        set_update(call, column, sg_column_is_disabled(&sim->store, row, column));
        SG_PUSH(list->owners) = (sg_update_owner){*sg_row_key(row), column};
    }
}

static void follow_moved_rows(sage_sim *sim)
{
    sg_update_list *list = &sim->updates;
    const size_t count = list->calls.count;
    list->calls.count = list->owners.count = 0;
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = list->owners.items[i].key;
        sg_row row;
        if (key != previous && sg_store_find_key(&sim->store, key, &row)) add_calls(sim, &row);
        previous = key;
    }
    list->moves = sim->store.ordinary_moves;
}

bool sg_update_list_refresh(sage_sim *sim, uint64_t end)
{
    sg_update_list *list = &sim->updates;
    if (list->moves != sim->store.ordinary_moves) follow_moved_rows(sim);
    if (list->end == end) return true;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, sim->store.schema->update.ordinary, list->end);
    uint64_t keys[128];
    for (size_t count; (count = sg_merge_take(&merge, end, keys, SAGE_COUNT(keys)));) {
        sg_row row;
        for (size_t i = 0; i < count && sg_store_find_key(&sim->store, keys[i], &row); i++) {
            if (!reserve(sim, updates_of(row.type), (size_t)sg_slot_of(row.id) + 1)) return false;
            add_calls(sim, &row);
            list->end = keys[i] + 1;
        }
    }
    list->end = end;
    return true;
}

void sg_update_list_mute(sage_sim *sim, const sg_row *row, uint64_t muted)
{
    sg_update_list *list = &sim->updates;
    if (*sg_row_key(row) >= list->end) return;
    sg_update_call *call = &list->calls.items[list->first_calls.items[sg_slot_of(row->id)]];
    for (uint64_t mask = row->type->updates; mask; mask &= mask - 1, call++) {
        assert(call->id == row->id);
        set_update(call, &row->type->columns[sg_lowest_bit(mask)], muted >> sg_lowest_bit(mask) & 1);
    }
}

bool sg_update_list_prewarm(sage_sim *sim)
{
    size_t calls = 0;
    for (size_t c = 0; c < sim->store.schema->classes.count; c++) {
        const sg_class *type = &sim->store.classes[c];
        if (sg_class_is_ordinary(type)) calls += 2 * updates_of(type) * type->declared->pool.prewarm;
    }
    return reserve(sim, calls, calls ? sim->store.slots.capacity : 0);
}

void sg_update_list_free(sage_sim *sim)
{
    sage_free(&sim->own.allocator, sim->updates.calls.items);
    sage_free(&sim->own.allocator, sim->updates.owners.items);
    sage_free(&sim->own.allocator, sim->updates.first_calls.items);
}

static SG_NOINLINE void make_calls(sage_sim *sim, const sg_update_call *call, const sg_update_call *end)
{
    // A processor predicts a call best when it always goes to one place. With twelve, that holds among
    // entities with the same one, two, three, four or six updates.
    SG_UNROLL(12)
    for (; call != end; call++) {
        sim->updates.current = call;
        call->update(sage_sim_entity(sim, call->id), call->state);
    }
}

static void make_observed_calls(sage_sim *sim)
{
    const sg_update_list *list = &sim->updates;
    for (size_t i = 0; i < list->calls.count; i++) {
        const sg_update_call *call = &list->calls.items[i];
        const sg_column *column = list->owners.items[i].column;
        const bool direct = call->update == column->update; // a batch announces itself
        if (direct) sg_observe(sim->bus, sim->bus->observer.enter, column);
        make_calls(sim, call, call + 1);
        if (direct) sg_observe(sim->bus, sim->bus->observer.leave, column);
    }
}

void sg_update_list_run(sage_sim *sim, uint64_t end)
{
    sg_update_list *list = &sim->updates;
    sg_batches_begin(sim, sim->store.schema->update.batched, NULL);
    if (list->calls.count) {
        sim->behavior = NULL;
        if (sg_is_profiled(sim->bus))
            make_observed_calls(sim);
        else
            make_calls(sim, list->calls.items, list->calls.items + list->calls.count);
        list->current = NULL;
    }
    sg_batches_finish(sim, end);
}
