// The fixed step, and the accumulator that turns time into steps.
#include "sim/sim.h"

static void queue_due_timers(sage_sim *sim)
{
    sg_store *store = &sim->store;
    for (uint32_t node; (node = sg_tree_seek(&store->timers, 0, 0));) {
        const sg_item timer = sg_node_at(&store->timers, node)->item;
        if (timer.group > store->tick) return;
        const sage_id owner = sg_id_in_slot(store, sg_slot_of(timer.key));
        sage_entity_send(sage_sim_entity(sim, owner), owner,
                         store->schema->events.items[timer.detail].declared, NULL);
        sg_timer_advance(store, owner, node);
    }
}

sage_status sg_sim_run_unchecked_step(sage_sim *sim)
{
    sg_store *store = &sim->store;
    sage_bus *bus = sim->bus;

    const uint64_t end = sg_first_key(sim->store.next_serial);
    sg_store_compact(store, false);
    if (!sg_update_list_refresh(sim, end))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY,
                            "out of memory for the order of entities, so no step ran");

    sg_journal *journal = sg_journal_of(bus);
    if (journal) journal->begin_run(journal, true);

    store->epoch++; // so that a system can tell this step's writes from older ones
    bus->running = true;
    sim->inside++;
    store->tick++;
    sim->behavior = NULL;
    if (sim->systems.count) sg_systems_run(sim, false);
    queue_due_timers(sim);
    sg_update_list_run(sim, end);
    sg_apply_despawn_requests(sim);
    sg_actions_end_updates(store);
    if (sim->systems.count) sg_systems_run(sim, true);
    sim->inside--;
    sg_bus_deliver(bus);
    bus->running = false;
    assert(!sim->inside && !sg_batches_lag(sim) && !sim->despawn_requests.count);
    SG_VALIDATE_SIM(sim);

    if (journal) journal->end_run(journal, true);
    return SAGE_OK;
}

sage_status sg_sim_run_step(sage_sim *sim)
{
    const sage_status status = sim->check.before_step ? sim->check.before_step(sim) : SAGE_OK;
    return status ? status : sg_sim_run_unchecked_step(sim);
}

static sage_status admit_step(sage_sim *sim)
{
    const sage_status status = sg_bus_require_idle(&sim->own, "stepping");
    return status ? status : sg_admit(sim, "stepping");
}

static sage_status run_steps(sage_sim *sim, uint32_t count, uint32_t *done)
{
    sg_failures_clear(sim->bus);
    for (*done = 0; *done < count; ++*done) {
        const sage_status status = sg_sim_run_step(sim);
        if (status) return status;
    }
    return sg_failures_result(&sim->own);
}

sage_status sage_sim_step(sage_sim *sim)
{
    uint32_t done;
    const sage_status status = admit_step(sim);
    return status ? status : run_steps(sim, 1, &done);
}

sage_status sg_clock_advance(sg_clock *clock, double elapsed_seconds, sage_advance *result, sage_error *error)
{
    if (!(elapsed_seconds >= 0) || !isfinite(elapsed_seconds))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "elapsed time must be finite and not negative, and is %g", elapsed_seconds);
    const double rate = clock->step_rate ? clock->step_rate : SAGE_DEFAULT_STEP_RATE;
    const double most = clock->max_steps ? clock->max_steps : SAGE_DEFAULT_MAX_STEPS;
    // Without this slack, frames that add up to exactly one step can round to just under it.
    const double slack = 1e-6;
    const double owed = clock->fraction + elapsed_seconds * rate;
    const double whole = floor(owed + slack);
    const double steps = sage_min(whole, most);
    clock->fraction = sage_max(owed - whole, 0);
    const double dropped = isfinite(whole) ? (whole - steps) / rate : elapsed_seconds;
    if (result) *result = (sage_advance){(uint32_t)steps, dropped, clock->fraction};
    return SAGE_OK;
}

sage_status sage_sim_advance(sage_sim *sim, double elapsed_seconds, sage_advance *result)
{
    sage_advance advance = {.fraction = sim->clock.fraction};
    sage_status status = admit_step(sim);
    if (!status && sg_clock_advance(&sim->clock, elapsed_seconds, &advance, &sim->own.error))
        status = sg_bus_raised(&sim->own);
    if (!status) {
        const uint32_t wanted = advance.steps;
        status = run_steps(sim, wanted, &advance.steps);
        advance.dropped_seconds += (double)(wanted - advance.steps) / sim->clock.step_rate;
    }
    if (result) *result = advance;
    return status;
}

double sage_sim_fraction(const sage_sim *sim)
{
    return sim->clock.fraction;
}
