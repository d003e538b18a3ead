// Switching one entity's behaviors off and on.
#include "sim/sim.h"

static sage_status set_enabled(sage_sim *sim, const sg_row *row, uint32_t column, bool enabled)
{
    if (sg_store_set_enabled(&sim->store, row, column, enabled, &sim->own.error))
        return sg_bus_raised(&sim->own);
    if (sg_class_is_ordinary(row->type))
        sg_update_list_mute(sim, row, sg_store_disabled(&sim->store, row->id));
    return SAGE_OK;
}

static sage_status run_hook(sage_sim *sim, const sg_row *row, uint32_t index, bool enabled)
{
    const sg_column *column = &row->type->columns[index];
    sg_call_scope scope;
    sg_call_scope_enter(sim, &scope);
    sim->behavior = column->behavior;
    column->behavior->on_switch(sage_sim_entity(sim, row->id), sg_row_edit(&sim->store, row, column),
                                enabled);
    if (!sg_call_scope_leave(sim, &scope)) return SAGE_OK;
    if (sg_row_alive(row)) (void)set_enabled(sim, row, index, !enabled); // it has the room by now
    return sg_sim_raise(sim, scope.failure.status, "%s.%s: %s", row->type->declared->name,
                        column->behavior->name, scope.failure.message);
}

sage_status sage_entity_set_enabled(sage_entity entity, const sage_behavior *behavior, bool enabled)
{
    static const char what[] = "switching a behavior";
    sage_sim *sim = entity.sim;
    sg_row row;
    sage_status status = sg_admit_entity(entity, what, &row);
    if (status) return status;
    const sg_column *column = sg_class_column(row.type, behavior);
    if (!column)
        return sg_sim_raise(sim, SAGE_ERROR_NOT_FOUND, "class \"%s\" has no behavior \"%s\"",
                            row.type->declared->name, behavior ? behavior->name : "");
    if (sg_column_is_disabled(&sim->store, &row, column) != enabled) return SAGE_OK;
    const uint32_t index = (uint32_t)(column - row.type->columns);
    if (behavior->on_switch) status = sg_check_depth(sim, what);
    if (!status) status = set_enabled(sim, &row, index, enabled);
    if (status) return status;
    sg_journal *journal = sg_journal_of_change(sim);
    if (journal) journal->enable(journal, entity.id, index, enabled);
    if (behavior->on_switch) status = run_hook(sim, &row, index, enabled);
    SG_VALIDATE_SIM(sim);
    return status;
}

bool sage_entity_is_enabled(sage_entity entity, const sage_behavior *behavior)
{
    sg_row row;
    if (!entity.sim || !sg_store_find(&entity.sim->store, entity.id, &row)) return false;
    const sg_column *column = sg_class_column(row.type, behavior);
    return column && !sg_column_is_disabled(&entity.sim->store, &row, column);
}

uint64_t sg_entity_disabled(sage_entity entity)
{
    return sg_store_disabled(&entity.sim->store, entity.id);
}
