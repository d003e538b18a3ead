// Updates ordinary entities in insertion order.
//
// Finding an entity's row takes a chain of loads that costs more than a short update does. So the update list
// holds every call ready to make. A despawn turns its entity's calls into no-ops, and the list is rebuilt
// only when compaction has moved states.
#include "sim/sim.h"

static const sg_column_layout no_layouts[1];
const sg_update_owner sg_nobody = {.id = UINT64_MAX, .layouts = no_layouts};

static void skip(sage_entity self, void *state)
{
    (void)self;
    (void)state;
}

// A batch behavior that comes before an ordinary one in its class.
static void update_as_batch(sage_entity self, void *state)
{
    (void)state;
    sg_row row;
    if (sg_store_find(&self.sim->store, self.id, &row))
        sg_batch_run(self.sim, &row, 1, sg_updating_column(self.sim), NULL);
    self.sim->behavior = NULL;
}

_Static_assert(SAGE_MAX_CLASSES *SAGE_MAX_BEHAVIORS < 1 << SG_UPDATE_FUNCTION_BITS,
               "each column has an index");

bool sg_update_is_muted(const sg_update_call *call)
{
    return !(uint16_t)call->id_and_function;
}

static uint64_t call_of(const sg_row *row, uint32_t column, bool muted)
{
    return row->id << SG_UPDATE_FUNCTION_BITS | (muted ? 0 : 1 + row->type->columns_before + column);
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
    for (uint64_t mask = type->listed_updates; mask; mask &= mask - 1) count++;
    return count;
}

static void add_calls(sage_sim *sim, const sg_row *row)
{
    sg_update_list *list = &sim->updates;
    // Calls are only ever added, or else the list is begun again.
    if (!list->calls.count) list->version++;
    list->first_calls.items[sg_slot_of(row->id)] = (uint32_t)list->calls.count;
    for (uint64_t mask = row->type->listed_updates; mask; mask &= mask - 1) {
        const sg_column *column = &row->type->columns[sg_lowest_bit(mask)];
        SG_PUSH(list->calls) = (sg_update_call){
            sg_row_state(row, column),
            call_of(row, sg_lowest_bit(mask), sg_column_is_disabled(&sim->store, row, column))};
        SG_PUSH(list->owners) = (sg_update_owner){
            row->id,
            row->data,
            row->type->layouts,
            (uint16_t)row->capacity,
            (uint16_t)row->index,
            (uint16_t)row->type->index,
            (uint16_t)sg_lowest_bit(mask),
        };
    }
}

static void follow_moved_rows(sage_sim *sim)
{
    sg_update_list *list = &sim->updates;
    const size_t count = list->calls.count;
    list->calls.count = list->owners.count = 0;
    sage_id previous = 0;
    for (size_t i = 0; i < count; i++) {
        const sage_id id = list->owners.items[i].id;
        sg_row row;
        if (id != previous && sg_store_find(&sim->store, id, &row)) add_calls(sim, &row);
        previous = id;
    }
    list->moves = sim->store.ordinary_moves;
}

static void warn_of_short_batches(sage_sim *sim, const sg_class *type)
{
    enum { WORTH_A_WORD = 100 }; // entities
    if (sim->store.rows[type->index].live < WORTH_A_WORD ||
        atomic_exchange(&sim->store.schema->classes.items[type->index].warned, true))
        return;
    sage_log(
        &sim->own.logger, SAGE_LOG_WARNING, SAGE_ERROR_INVALID,
        "class \"%s\" runs the batch update of \"%s\" for one entity at a time, because an ordinary update "
        "follows it; list it after those to keep long batches",
        type->declared->name,
        type->columns[sg_lowest_bit(type->listed_updates & type->batch_updates)].behavior->name);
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
            if (SG_UNLIKELY(row.type->listed_updates & row.type->batch_updates))
                warn_of_short_batches(sim, row.type);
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
    for (uint64_t mask = row->type->listed_updates; mask; mask &= mask - 1, call++) {
        assert(call->id_and_function >> SG_UPDATE_FUNCTION_BITS == row->id);
        call->id_and_function = call_of(row, sg_lowest_bit(mask), muted >> sg_lowest_bit(mask) & 1);
    }
}

void sg_update_list_forget(sage_sim *sim, const sg_row *row)
{
    sg_update_list *list = &sim->updates;
    if (*sg_row_key(row) >= list->end) return;
    size_t at = list->first_calls.items[sg_slot_of(row->id)];
    for (uint64_t mask = row->type->listed_updates; mask; mask &= mask - 1, at++) {
        assert(list->owners.items[at].id == row->id);
        list->calls.items[at].id_and_function = 0;
        list->owners.items[at].id = sg_nobody.id;
        list->owners.items[at].layouts = no_layouts;
    }
}

bool sg_update_list_prewarm(sage_sim *sim)
{
    const sage_schema *schema = sim->store.schema;
    size_t calls = 0, columns = 0;
    for (size_t c = 0; c < schema->classes.count; c++) columns += sim->store.classes[c].column_count;
    sg_update_function **function = sim->updates.functions =
        sage_allocate(&sim->store.allocator, columns + 1, sizeof *function);
    if (!function) return false;
    *function++ = skip;
    for (size_t c = 0; c < schema->classes.count; c++) {
        const sg_class *type = &sim->store.classes[c];
        for (uint32_t i = 0; i < type->column_count; i++)
            *function++ = type->columns[i].update ? type->columns[i].update : update_as_batch;
        if (sg_class_is_ordinary(type)) calls += 2 * updates_of(type) * type->declared->pool.prewarm;
    }
    return reserve(sim, calls, calls ? sim->store.slots.capacity : 0);
}

void sg_update_list_free(sage_sim *sim)
{
    sage_free(&sim->own.allocator, sim->updates.functions);
    sage_free(&sim->own.allocator, sim->updates.calls.items);
    sage_free(&sim->own.allocator, sim->updates.owners.items);
    sage_free(&sim->own.allocator, sim->updates.first_calls.items);
}

static SG_NOINLINE void make_calls(sage_sim *sim, size_t first, size_t count)
{
    const sg_update_call *call = sim->updates.calls.items + first, *end = call + count;
    const sg_update_owner *owner = sim->updates.owners.items + first;
    sg_update_function *const *functions = sim->updates.functions;
    // A processor predicts a call best when it always goes to one place. With twelve, that holds among
    // entities with the same one, two, three, four or six updates.
    SG_UNROLL(12)
    for (; call != end; call++, owner++) {
        sim->head.updating = owner;
        const uint64_t packed = call->id_and_function;
        functions[(uint16_t)packed](sage_sim_entity(sim, packed >> SG_UPDATE_FUNCTION_BITS), call->state);
    }
}

static void make_observed_calls(sage_sim *sim)
{
    const sg_update_list *list = &sim->updates;
    for (size_t i = 0; i < list->calls.count; i++) {
        const sg_update_call *call = &list->calls.items[i];
        const sg_update_owner *owner = &list->owners.items[i];
        const sg_column *column = &sim->store.classes[owner->class_index].columns[owner->column];
        const bool direct = column->update && !sg_update_is_muted(call); // a batch announces itself
        if (direct) sg_observe(sim->bus, sim->bus->observer.enter, column);
        make_calls(sim, i, 1);
        if (direct) sg_observe(sim->bus, sim->bus->observer.leave, column);
    }
}

void sg_sim_set_update_runner(sage_sim *sim, sg_update_runner *runner)
{
    sim->updates.runner = runner;
}

static void offer_calls(sage_sim *sim)
{
    const sg_update_list *list = &sim->updates;
    const sg_update_calls offered = {list->calls.items,   list->owners.items, list->functions,
                                     &sim->head.updating, list->calls.count,  list->version};
    for (size_t i = 0; i < offered.count;) {
        i = list->runner(sim, &offered, i);
        if (i < offered.count) make_calls(sim, i++, 1);
    }
}

void sg_update_list_run(sage_sim *sim, uint64_t end)
{
    sg_update_list *list = &sim->updates;
    sg_batches_begin(sim, sim->store.schema->update.batched, NULL);
    if (list->calls.count) {
        sim->behavior = NULL;
        sim->head.epoch = sim->store.epoch;
        if (sg_is_profiled(sim->bus))
            make_observed_calls(sim);
        else if (list->runner)
            offer_calls(sim);
        else
            make_calls(sim, 0, list->calls.count);
        sim->head.updating = &sg_nobody;
    }
    sg_batches_finish(sim, end);
}
