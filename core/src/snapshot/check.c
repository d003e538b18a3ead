// The determinism check. Outside subscribers may change the simulation as they hear events, so the real
// step cannot be one of the two that are compared: both are rehearsals.
#include "snapshot/snapshot.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct first_difference {
    bool found;
    sage_difference difference;
} first_difference;

static bool keep_first(void *user, const sage_difference *difference)
{
    *(first_difference *)user = (first_difference){true, *difference};
    return false;
}

typedef struct sg_check {
    bool diverged;
    sage_snapshot *start, *outcomes[2];
    sg_queue waiting;
    sage_difference divergence;
    uint64_t hashes[SAGE_MAX_SYSTEMS + 1]; // of each system's own state, at the start
    first_difference untracked;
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

static bool is_the_games(const sage_sim *sim, const sg_system *system)
{
    return !system->library && system->declared != sim->extension;
}

static uint64_t hash_own_state(const sage_sim *sim, const sg_system *system)
{
    return is_the_games(sim, system) && system->declared->hash ? system->declared->hash(system->user, 0) : 0;
}

// Replaces `*saved` with what a joining peer or a loaded save would get.
static sage_status pass_through_bytes(const sage_sim *sim, const sg_system *system, void **saved,
                                      sage_error *error)
{
    sage_writer bytes = {.allocator = sim->own.allocator};
    void *copy = NULL;
    sage_status status = sg_system_write(system->declared, *saved, &bytes, error);
    if (!status && bytes.failed)
        status = sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the determinism check");
    if (!status)
        status = sg_system_read(system, &(sage_reader){.data = bytes.data, .size = bytes.size}, &copy, error);
    sage_writer_free(&bytes);
    void *unused = status ? copy : *saved;
    if (unused) system->declared->release(unused);
    if (!status) *saved = copy;
    return status;
}

// A write through a pointer whose const was cast away is in no snapshot, so a rollback would not undo it.
static sage_status take(sage_sim *sim, sage_snapshot *snapshot, sage_error *error)
{
    if (sg_snapshot_take(sim, snapshot, NULL, error)) return error->status;
    if (!sg_store_compare(&snapshot->store, &sim->store)) return SAGE_OK;
    sage_snapshot *whole = sg_snapshot_create(sim);
    if (!whole) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the determinism check");
    sage_status status = sg_snapshot_take(sim, whole, NULL, error);
    if (!status) status = sage_snapshot_diff(snapshot, whole, keep_first, &sim->check.data->untracked, error);
    sage_snapshot_destroy(whole);
    sim->check.data->start->store.sync = snapshot->store.sync = (sg_sync){0};
    return status ? status : sg_snapshot_take(sim, snapshot, NULL, error);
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
    // A first copy is whole, and would hide what `take` looks for.
    if (!check->outcomes[0]->filled && sg_snapshot_take(sim, check->outcomes[0], NULL, error))
        return error->status;
    sg_queue_clear(&check->waiting);
    sg_queue_add_all(&check->waiting, &bus->waiting);
    check->untracked.found = false;
    sage_status status = take(sim, check->start, error);
    for (size_t i = 0; !status && i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        void **saved = &check->start->systems.items[i].saved;
        check->hashes[i] = hash_own_state(sim, system);
        if (*saved && is_the_games(sim, system)) status = pass_through_bytes(sim, system, saved, error);
    }
    return status;
}

static sage_status rehearse(sage_sim *sim, sage_snapshot *outcome, sage_error *error)
{
    const sg_check *check = sim->check.data;
    if (sg_sim_run_unchecked_step(sim)) {
        *error = sim->own.error;
        return error->status;
    }
    const sage_status taken = take(sim, outcome, error);
    sage_error cause;
    const sage_status restored = sg_restore_state(sim, check->start, &cause);
    sg_queue_add_all(&sim->bus->waiting, &check->waiting); // a drain leaves it empty, and no smaller
    sg_run_restore_hooks(sim);
    if (restored) *error = cause;
    return restored ? restored : taken;
}

// Two runs can agree although a system's hashed state was not put back, if its snapshot leaves that out.
static bool find_unrestored(const sage_sim *sim, sage_difference *found)
{
    const sg_check *check = sim->check.data;
    for (size_t i = 0; i < sim->systems.count; i++) {
        const uint64_t hash = hash_own_state(sim, &sim->systems.items[i]);
        if (hash == check->hashes[i]) continue;
        *found = (sage_difference){.tick = sim->store.tick + 1};
        (void)snprintf(found->field, sizeof found->field, "hash of the system %s",
                       sim->systems.items[i].declared->name);
        (void)snprintf(found->before, sizeof found->before, "%" PRIu64, check->hashes[i]);
        (void)snprintf(found->after, sizeof found->after, "%" PRIu64, hash);
        return true;
    }
    return false;
}

// `fault` is NULL if the two runs differed.
static void report(sage_sim *sim, const sage_difference *found, const char *fault)
{
    sg_check *check = sim->check.data;
    if (!check->diverged) check->divergence = *found;
    check->diverged = true;
    char place[2 * SAGE_NAME_SIZE] = "the simulation";
    if (found->entity) sage_entity_describe(sage_sim_entity(sim, found->entity), place, sizeof place);
    sage_error cause;
    sage_error_set(&cause, SAGE_ERROR_DIVERGED, "tick %" PRIu64 ": %s: %s%s%s", found->tick, place,
                   found->behavior ? found->behavior : "", found->behavior ? "." : "", found->field);
    if (fault)
        sage_error_set(&cause, cause.status, "%s %s", cause.message, fault);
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
    if (check->untracked.found)
        report(sim, &check->untracked.difference, "was written through a pointer that is only for reading");
    else if (find_unrestored(sim, &first.difference))
        report(sim, &first.difference, "is not restored: save, restore, write or read loses some state");
    else if (first.found)
        report(sim, &first.difference, NULL);
    else if (sg_find_new_nan(check->start, check->outcomes[0], sim->heap, &first.difference))
        report(sim, &first.difference, "became NaN");
    return SAGE_OK;
}

void sage_sim_check_determinism(sage_sim *sim, bool on)
{
    sim->check.before_step = on ? check_step : NULL;
    sim->check.release = release;
}
