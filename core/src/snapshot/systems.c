// The systems' part of a snapshot: taking it, restoring it and comparing where it came from.
#include "snapshot/snapshot.h"

static void release(sage_snapshot *snapshot)
{
    while (snapshot->systems.count) {
        const sg_saved_system *system = &snapshot->systems.items[--snapshot->systems.count];
        if (system->saved) system->declared->release(system->saved);
        sage_free(&snapshot->store.allocator, system->state);
    }
}

void sg_snapshot_free_systems(sage_snapshot *snapshot)
{
    release(snapshot);
    sage_free(&snapshot->store.allocator, snapshot->systems.items);
}

static bool has_the_same(const sage_snapshot *snapshot, const sage_sim *sim)
{
    if (snapshot->systems.count != sim->systems.count) return false;
    for (size_t i = 0; i < sim->systems.count; i++)
        if (snapshot->systems.items[i].declared != sim->systems.items[i].declared) return false;
    return true;
}

bool sg_snapshot_reserve_systems(sage_snapshot *snapshot, const sage_sim *sim)
{
    if (has_the_same(snapshot, sim)) return true;
    const sage_allocator *allocator = &snapshot->store.allocator;
    snapshot->filled = false;
    release(snapshot);
    if (!SG_RESERVE(allocator, snapshot->systems, sim->systems.count)) return false;
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        void *state = system->state ? sage_allocate(allocator, 1, system->declared->state->size) : NULL;
        if (system->state && !state) return false;
        if (state) sg_system_set_defaults(system->declared, state);
        SG_PUSH(snapshot->systems) = (sg_saved_system){system->declared, NULL, state, system->library};
    }
    return true;
}

// A callback may fail without saying why.
static sage_status explain(const sage_system *system, const char *verb, sage_status status, sage_error *error)
{
    error->status = status;
    if (!status || *error->message) return status;
    return sage_error_set(error, status, "the system \"%s\" could not %s", system->name, verb);
}

static sage_status save(sage_sim *sim, const sg_system *system, void **saved, sage_error *error)
{
    error->message[0] = '\0';
    sim->inside++;
    const sage_status status = system->declared->save(system->user, saved, error);
    sim->inside--;
    return explain(system->declared, "save", status, error);
}

void sg_systems_save_states(const sage_sim *sim, sage_snapshot *snapshot, sg_undo *undo)
{
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        if (system->state)
            (void)sg_undo_copy(undo, (sg_undo_target){snapshot->systems.items[i].state, false}, 0,
                               system->state, system->declared->state->size);
    }
}

sage_status sg_systems_save(sage_sim *sim, sage_snapshot *snapshot, sage_error *error)
{
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        sg_saved_system *kept = &snapshot->systems.items[i];
        if (system->declared->save && save(sim, system, &kept->saved, error)) return error->status;
    }
    return SAGE_OK;
}

static uint32_t state_size(const sage_system *system)
{
    return system->state ? system->state->size : 0;
}

sage_status sg_systems_match(const sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    for (size_t i = 0; i < sim->systems.count || i < snapshot->systems.count; i++) {
        const sage_system *then = i < snapshot->systems.count ? snapshot->systems.items[i].declared : NULL;
        const sage_system *now = i < sim->systems.count ? sim->systems.items[i].declared : NULL;
        if (then == now ||
            (then && now && !strcmp(then->name, now->name) && state_size(then) == state_size(now)))
            continue;
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the snapshot has the system \"%s\" where this simulation has \"%s\"",
                              then ? then->name : "", now ? now->name : "");
    }
    return SAGE_OK;
}

bool sg_systems_may_refuse(const sage_sim *sim)
{
    for (size_t i = 0; i < sim->systems.count; i++)
        if (sim->systems.items[i].declared->restore) return true;
    return false;
}

sage_status sg_systems_prepare_restore(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        if (!system->declared->prepare_restore) continue;
        error->message[0] = '\0';
        const sage_status status =
            system->declared->prepare_restore(system->user, snapshot->systems.items[i].saved, error);
        if (status) return explain(system->declared, "take the snapshot", status, error);
    }
    return SAGE_OK;
}

sage_status sg_systems_restore(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    // All described state first, since one system's callback may read another's.
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        if (system->state)
            memcpy(system->state, snapshot->systems.items[i].state, system->declared->state->size);
    }
    for (size_t i = 0; i < sim->systems.count; i++) {
        const sg_system *system = &sim->systems.items[i];
        if (!system->declared->restore) continue;
        error->message[0] = '\0';
        // A change here would make the world differ from the snapshot.
        const bool was_frozen = sim->head.frozen;
        if (!system->library && system->declared != sim->extension) sim->head.frozen = true;
        sim->inside++;
        const sage_status status =
            system->declared->restore(system->user, sim, snapshot->systems.items[i].saved, error);
        sim->head.frozen = was_frozen;
        sim->inside--;
        if (status) return explain(system->declared, "restore", status, error);
    }
    return SAGE_OK;
}

sage_status sg_system_write(const sage_system *system, const void *saved, sage_writer *writer,
                            sage_error *error)
{
    error->message[0] = '\0';
    return explain(system, "write its state", system->write(saved, writer, error), error);
}

sage_status sg_system_read(const sg_system *system, sage_reader *reader, void **saved, sage_error *error)
{
    const sage_system *declared = system->declared;
    error->message[0] = '\0';
    sage_status status =
        declared->read ? declared->read(system->user, reader, saved, error) : SAGE_ERROR_CORRUPT;
    if (!status && (reader->failed || reader->position != reader->size)) status = SAGE_ERROR_CORRUPT;
    return explain(declared, "read its state", status, error);
}

sage_status sg_sim_write_system(sage_sim *sim, const sage_system *system, sage_writer *writer, bool *wrote,
                                sage_error *error)
{
    void *saved = NULL;
    sage_status status = save(sim, sg_system_find(sim, system), &saved, error);
    *wrote = saved;
    if (!status && saved) status = sg_system_write(system, saved, writer, error);
    if (saved) system->release(saved);
    return status;
}
