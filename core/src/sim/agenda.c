// Updates ordinary entities in insertion order.
//
// Finding an entity's row takes a chain of loads that costs more than a short update does. So the agenda
// lists every call ready to make. A despawn blanks its entity's calls, and the list is reworked only when
// compaction has moved states.
#include "sim/call.h"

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
        sg_batch_run(self.sim, &row, 1, sg_agenda_turn(self.sim)->column, NULL);
    self.sim->behavior = NULL;
}

static bool reserve(sage_sim *sim, size_t calls, size_t slots)
{
    sg_agenda *agenda = &sim->agenda;
    const sage_allocator *allocator = &sim->store.allocator;
    if (!SG_RESERVE_MORE(allocator, agenda->calls, calls) ||
        !SG_RESERVE_MORE(allocator, agenda->turns, calls) ||
        !SG_RESERVE(allocator, agenda->first_calls, slots))
        return false;
    while (agenda->first_calls.count < slots) SG_PUSH(agenda->first_calls) = 0;
    return true;
}

static size_t updates_of(const sg_class *type)
{
    size_t count = 0;
    for (uint64_t mask = type->updates; mask; mask &= mask - 1) count++;
    return count;
}

static void add_calls(sg_agenda *agenda, const sg_row *row)
{
    agenda->first_calls.items[sg_slot_of(row->id)] = (uint32_t)agenda->calls.count;
    for (uint64_t mask = row->type->updates; mask; mask &= mask - 1) {
        const sg_column *column = &row->type->columns[sg_lowest_bit(mask)];
        SG_PUSH(agenda->calls) =
            (sg_call){column->update ? column->update : update_as_batch, sg_row_state(row, column), row->id};
        SG_PUSH(agenda->turns) = (sg_turn){*sg_row_key(row), column};
    }
}

static void follow_moved_rows(sage_sim *sim)
{
    sg_agenda *agenda = &sim->agenda;
    const size_t count = agenda->calls.count;
    agenda->calls.count = agenda->turns.count = 0;
    uint64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = agenda->turns.items[i].key;
        sg_row row;
        if (key != previous && sg_store_find_key(&sim->store, key, &row)) add_calls(agenda, &row);
        previous = key;
    }
    agenda->moves = sim->store.ordinary_moves;
}

bool sg_agenda_refresh(sage_sim *sim, uint64_t end)
{
    sg_agenda *agenda = &sim->agenda;
    if (agenda->moves != sim->store.ordinary_moves) follow_moved_rows(sim);
    if (agenda->end == end) return true;
    sg_merge merge = {&sim->store, sim->heap, 0};
    sg_merge_add_group(&merge, sim->store.schema->update.ordinary, agenda->end);
    uint64_t keys[128];
    for (size_t count; (count = sg_merge_take(&merge, end, keys, SAGE_COUNT(keys)));) {
        sg_row row;
        for (size_t i = 0; i < count && sg_store_find_key(&sim->store, keys[i], &row); i++) {
            if (!reserve(sim, updates_of(row.type), (size_t)sg_slot_of(row.id) + 1)) return false;
            add_calls(agenda, &row);
            agenda->end = keys[i] + 1;
        }
    }
    agenda->end = end;
    return true;
}

void sg_agenda_remove(sage_sim *sim, uint64_t key, sage_id id)
{
    sg_agenda *agenda = &sim->agenda;
    if (key >= agenda->end) return;
    for (size_t i = agenda->first_calls.items[sg_slot_of(id)];
         i < agenda->calls.count && agenda->calls.items[i].id == id; i++)
        agenda->calls.items[i].update = skip;
}

bool sg_agenda_prewarm(sage_sim *sim)
{
    size_t calls = 0;
    for (size_t c = 0; c < sim->store.schema->classes.count; c++) {
        const sg_class *type = &sim->store.classes[c];
        if (sg_class_is_ordinary(type)) calls += 2 * updates_of(type) * type->declared->pool.prewarm;
    }
    return reserve(sim, calls, calls ? sim->store.slots.capacity : 0);
}

void sg_agenda_free(sage_sim *sim)
{
    sage_free(&sim->own.allocator, sim->agenda.calls.items);
    sage_free(&sim->own.allocator, sim->agenda.turns.items);
    sage_free(&sim->own.allocator, sim->agenda.first_calls.items);
}

static SG_NOINLINE void make_calls(sage_sim *sim, const sg_call *call, const sg_call *end)
{
    // A processor predicts a call best when it always goes to one place. With twelve, that holds among
    // entities with the same one, two, three, four or six updates.
    SG_UNROLL(12)
    for (; call != end; call++) {
        sim->agenda.current = call;
        call->update(sage_sim_entity(sim, call->id), call->state);
    }
}

static void make_observed_calls(sage_sim *sim)
{
    const sg_agenda *agenda = &sim->agenda;
    for (size_t i = 0; i < agenda->calls.count; i++) {
        const sg_call *call = &agenda->calls.items[i];
        const sg_column *column = agenda->turns.items[i].column;
        const bool direct = call->update == column->update; // a batch announces itself
        if (direct) sg_observe(sim->bus, sim->bus->observer.enter, column);
        make_calls(sim, call, call + 1);
        if (direct) sg_observe(sim->bus, sim->bus->observer.leave, column);
    }
}

void sg_agenda_run(sage_sim *sim, uint64_t end)
{
    sg_agenda *agenda = &sim->agenda;
    sg_batches_begin(sim, sim->store.schema->update.batched, NULL);
    if (agenda->calls.count) {
        sim->behavior = NULL;
        if (sg_is_profiled(sim->bus))
            make_observed_calls(sim);
        else
            make_calls(sim, agenda->calls.items, agenda->calls.items + agenda->calls.count);
        agenda->current = NULL;
    }
    sg_batches_finish(sim, end);
}
