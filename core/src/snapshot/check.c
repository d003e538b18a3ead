// The determinism check. Outside subscribers may change the simulation as they hear events, so the real
// step cannot be one of the two that are compared: both are rehearsals.
#include "snapshot/snapshot.h"

#include <inttypes.h>

typedef struct sg_check {
    bool diverged;
    sage_snapshot *start, *outcomes[2];
    sg_queue waiting;
    sage_difference divergence;
} sg_check;

const sage_difference *sage_sim_divergence(const sage_sim *sim)
{
    const sg_check *check = sim->check.data;
    return check && check->diverged ? &check->divergence : NULL;
}

bool sage_sim_is_rehearsing(const sage_sim *sim)
{
    return sim->bus->muted;
}

static void release(sage_sim *sim)
{
    sg_check *check = sim->check.data;
    sage_snapshot_destroy(check->start);
    for (size_t i = 0; i < SAGE_COUNT(check->outcomes); i++) sage_snapshot_destroy(check->outcomes[i]);
    sage_free(&sim->own.allocator, check->waiting.bytes.items);
    sage_free(&sim->own.allocator, check);
}

static sage_status prepare(sage_sim *sim, sage_error *error)
{
    sg_check *check = sim->check.data;
    sage_bus *bus = sim->bus;
    sage_snapshot **snapshots[] = {&check->start, &check->outcomes[0], &check->outcomes[1]};
    bool room = SG_RESERVE(&sim->own.allocator, check->waiting.bytes, bus->waiting.bytes.count);
    for (size_t i = 0; room && i < SAGE_COUNT(snapshots); i++) {
        if (!*snapshots[i]) *snapshots[i] = sg_snapshot_create(sim);
        room = *snapshots[i];
    }
    if (!room) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the determinism check");
    sg_queue_clear(&check->waiting);
    sg_queue_add_all(&check->waiting, &bus->waiting);
    return sg_snapshot_take(sim, check->start, error);
}

static sage_status rehearse(sage_sim *sim, sage_snapshot *outcome, sage_error *error)
{
    const sg_check *check = sim->check.data;
    if (sg_sim_run_unchecked_step(sim)) {
        *error = sim->own.error;
        return error->status;
    }
    const sage_status taken = sg_snapshot_take(sim, outcome, error);
    sage_error cause;
    const sage_status restored = sg_restore_state(sim, check->start, &cause);
    sg_queue_add_all(&sim->bus->waiting, &check->waiting); // a drain leaves it empty, and no smaller
    sg_run_restore_hooks(sim);
    if (restored) *error = cause;
    return restored ? restored : taken;
}

typedef struct first_difference {
    bool found;
    sage_difference difference;
} first_difference;

static bool keep_first(void *user, const sage_difference *difference)
{
    *(first_difference *)user = (first_difference){true, *difference};
    return false;
}

static void report(sage_sim *sim, const sage_difference *found, bool became_nan)
{
    sg_check *check = sim->check.data;
    if (!check->diverged) check->divergence = *found;
    check->diverged = true;
    char place[2 * SAGE_NAME_SIZE] = "the simulation";
    if (found->entity) sage_entity_describe(sage_sim_entity(sim, found->entity), place, sizeof place);
    sage_error cause;
    sage_error_set(&cause, SAGE_ERROR_DIVERGED, "tick %" PRIu64 ": %s: %s%s%s", found->tick, place,
                   found->behavior ? found->behavior : "", found->behavior ? "." : "", found->field);
    if (became_nan)
        sage_error_set(&cause, cause.status, "%s became NaN", cause.message);
    else
        sage_error_set(&cause, cause.status, "%s was %s, and %s when the step ran again", cause.message,
                       found->before, found->after);
    sim->bus->running = true; // it belongs on the list of the step that is about to run
    sg_bus_report(&sim->own, cause, 0, NULL);
    sim->bus->running = false;
}

// Runs the next step twice in silence, reports any difference, and puts everything back.
static sage_status check_step(sage_sim *sim)
{
    if (!sim->check.data) sim->check.data = sage_allocate(&sim->own.allocator, 1, sizeof(sg_check));
    sg_check *check = sim->check.data;
    if (!check) return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory for the determinism check");
    sage_bus *bus = sim->bus;
    const sage_bus_stats stats = bus->stats;
    sage_error cause;
    bus->muted = true;
    bus->out_of_memory = false;
    sage_status status = prepare(sim, &cause);
    for (size_t i = 0; !status && i < SAGE_COUNT(check->outcomes); i++)
        status = rehearse(sim, check->outcomes[i], &cause);
    bus->muted = false;
    bus->stats = stats;
    if (!status && bus->out_of_memory)
        status = sage_error_set(&cause, SAGE_ERROR_MEMORY, "out of memory for the determinism check");

    first_difference first = {0};
    if (!status)
        status = sage_snapshot_diff(check->outcomes[0], check->outcomes[1], keep_first, &first, &cause);
    if (status) return sg_sim_raise(sim, status, "%s", cause.message);
    if (first.found || sg_find_new_nan(check->start, check->outcomes[0], sim->heap, &first.difference))
        report(sim, &first.difference, !first.found);
    return SAGE_OK;
}

void sage_sim_check_determinism(sage_sim *sim, bool on)
{
    sim->check.before_step = on ? check_step : NULL;
    sim->check.release = release;
}
