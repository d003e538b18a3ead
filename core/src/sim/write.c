// Writing fields, all or nothing.
#include "sim/sim.h"

enum { LOCAL_BYTES = 1024 };

// The other version of each state that a write touches: first the new one, then, once swapped, the old.
typedef struct spare_states {
    const sg_row *row;
    uint64_t touched;
    uint8_t *bytes;
    uint32_t offsets[SAGE_MAX_BEHAVIORS];
} spare_states;

static size_t lay_out(spare_states *spare)
{
    uint32_t size = 0;
    for (uint64_t mask = spare->touched; mask; mask &= mask - 1) {
        spare->offsets[sg_lowest_bit(mask)] = size;
        size += (spare->row->type->columns[sg_lowest_bit(mask)].size + 15) & ~15U;
    }
    return size;
}

static sage_status write_spares(const spare_states *spare, const sage_override *overrides, sage_error *error)
{
    const sg_class *type = spare->row->type;
    for (uint64_t mask = spare->touched; mask; mask &= mask - 1) {
        const uint32_t c = sg_lowest_bit(mask);
        memcpy(spare->bytes + spare->offsets[c], sg_row_state(spare->row, &type->columns[c]),
               type->columns[c].size);
    }
    for (sg_write write; !sg_override_is_end(overrides); overrides++) {
        if (sg_override_resolve(type, overrides, &write, error)) return error->status;
        sg_write_apply(&write, spare->bytes + spare->offsets[write.column]);
    }
    for (uint64_t mask = spare->touched; mask; mask &= mask - 1)
        if (sg_column_check(type, sg_lowest_bit(mask), spare->bytes + spare->offsets[sg_lowest_bit(mask)],
                            error))
            return error->status;
    return SAGE_OK;
}

static void swap_with_spares(const sage_sim *sim, const spare_states *spare)
{
    for (uint64_t mask = spare->touched; mask; mask &= mask - 1) {
        const sg_column *column = &spare->row->type->columns[sg_lowest_bit(mask)];
        uint8_t *restrict state = sg_row_edit(&sim->store, spare->row, column);
        uint8_t *restrict other = spare->bytes + spare->offsets[sg_lowest_bit(mask)];
        for (uint32_t i = 0, size = column->size; i < size; i++) {
            const uint8_t byte = state[i];
            state[i] = other[i];
            other[i] = byte;
        }
    }
}

static void run_hook(sage_sim *sim, const spare_states *spare, uint32_t c)
{
    const sg_row *row = spare->row;
    const sg_column *column = &row->type->columns[c];
    if (!column->behavior->on_write || !sg_row_alive(row)) return;
    sim->behavior = column->behavior;
    column->behavior->on_write(sage_sim_entity(sim, row->id), sg_row_state(row, column),
                               spare->bytes + spare->offsets[c]);
}

static sage_status commit(sage_sim *sim, const spare_states *spare, const sage_override *overrides)
{
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->set(journal, spare->row, overrides, spare->touched, spare->bytes, spare->offsets);
    swap_with_spares(sim, spare);
    sg_call_scope scope;
    sg_call_scope_enter(sim, &scope);
    uint32_t c = 0;
    for (uint64_t mask = spare->touched; mask && !scope.failure.status; mask &= mask - 1)
        run_hook(sim, spare, c = sg_lowest_bit(mask));
    if (scope.failure.status) {
        // Hooks that accepted the write are told of the way back, as a write of its own.
        swap_with_spares(sim, spare);
        for (uint32_t accepted = c; accepted--;)
            if (spare->touched >> accepted & 1) run_hook(sim, spare, accepted);
    }
    if (!sg_call_scope_leave(sim, &scope)) return SAGE_OK;
    const sg_class *type = spare->row->type;
    return sg_sim_raise(sim, scope.failure.status, "%s.%s: %s", type->declared->name,
                        type->columns[c].behavior->name, scope.failure.message);
}

sage_status sage_entity_set(sage_entity entity, const sage_override *overrides)
{
    sage_sim *sim = entity.sim;
    sg_row row;
    sage_status status = sg_admit_entity(entity, "writing fields", &row);
    if (!status) status = sg_check_depth(sim, "writing fields");
    if (status) return status;
    spare_states spare;
    spare.row = &row;
    spare.touched = 0;
    sg_write write;
    for (const sage_override *override = overrides; !sg_override_is_end(override); override++) {
        if (sg_override_resolve(row.type, override, &write, &sim->own.error)) return sg_bus_raised(&sim->own);
        spare.touched |= (uint64_t)1 << write.column;
    }

    _Alignas(16) uint8_t local[LOCAL_BYTES];
    const size_t size = lay_out(&spare);
    spare.bytes = size <= sizeof local ? local : sage_reallocate(&sim->store.allocator, NULL, size, 1);
    if (!spare.bytes) return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while writing fields");
    status = write_spares(&spare, overrides, &sim->own.error) ? sg_bus_raised(&sim->own)
                                                              : commit(sim, &spare, overrides);
    if (spare.bytes != local) sage_free(&sim->store.allocator, spare.bytes);
    SG_VALIDATE_SIM(sim);
    return status;
}
