// Taking and restoring snapshots.
#include "snapshot/snapshot.h"

#include <inttypes.h>

sage_snapshot *sg_snapshot_create(const sage_sim *sim)
{
    sage_snapshot *snapshot = sage_allocate(&sim->store.allocator, 1, sizeof *snapshot);
    if (!snapshot) return NULL;
    snapshot->allocator = sim->store.allocator;
    if (sg_store_init(&snapshot->store, sim->store.schema, &sim->store.allocator)) return snapshot;
    sage_snapshot_destroy(snapshot);
    return NULL;
}

sage_snapshot *sage_snapshot_create(sage_sim *sim)
{
    sage_snapshot *snapshot = sg_snapshot_create(sim);
    if (!snapshot) sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while making a snapshot");
    return snapshot;
}

void sage_snapshot_destroy(sage_snapshot *snapshot)
{
    if (!snapshot) return;
    const sage_allocator allocator = snapshot->allocator;
    sg_snapshot_free_systems(snapshot);
    sage_free(&snapshot->store.allocator, snapshot->events.bytes.items);
    sg_store_free(&snapshot->store);
    sage_free(&allocator, snapshot);
}

uint64_t sage_snapshot_tick(const sage_snapshot *snapshot)
{
    return snapshot->filled ? snapshot->store.tick : 0;
}

bool sage_snapshot_is_unverified(const sage_snapshot *snapshot)
{
    return snapshot->unverified;
}

uint64_t sage_sim_restore_count(const sage_sim *sim)
{
    return sim->restore_count;
}

void sg_snapshot_set_origin(sage_snapshot *snapshot, const sage_sim *sim)
{
    snapshot->extension = sim->extension;
    snapshot->step_rate = sim->clock.step_rate;
    snapshot->level_hash = sim->level_hash;
    snapshot->fingerprint = sim->fingerprint;
    memcpy(snapshot->level, sim->level, strlen(sim->level) + 1);
}

sage_status sg_check_origin(const sage_sim *sim, const char *level, uint64_t level_hash, uint64_t step_rate,
                            const char *extension, sage_error *error)
{
    const char *own_extension = sim->extension ? sim->extension->name : "";
    if (strcmp(level, sim->level) != 0)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the snapshot is of the level \"%.200s\", and this is \"%.200s\"", level,
                              sim->level);
    if (level_hash != sim->level_hash)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the level \"%.200s\" has changed since the snapshot was taken", level);
    if (step_rate != sim->clock.step_rate)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the snapshot has a step rate of %" PRIu64 ", and this simulation %u",
                              step_rate, sim->clock.step_rate);
    if (strcmp(extension, own_extension) != 0)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the snapshot has the extension \"%.80s\", and this simulation \"%s\"",
                              extension, own_extension);
    return SAGE_OK;
}

static bool any_for_entities(const sg_queue *queue)
{
    return queue->count != queue->outside_only;
}

sage_status sg_snapshot_take(sage_sim *sim, sage_snapshot *snapshot, sg_undo *undo, sage_error *error)
{
    if (sg_schema_match(snapshot->store.schema, sim->store.schema, error)) return SAGE_ERROR_MISMATCH;
    if (snapshot->store.schema != sim->store.schema) {
        sg_store_adopt_schema(&snapshot->store, sim->store.schema);
        snapshot->source_sim = snapshot->journal = 0;
    }
    const sg_queue *waiting = &sim->bus->waiting;
    const size_t event_bytes = any_for_entities(waiting) ? waiting->bytes.count : 0;
    sg_store_stamp(&sim->store);
    if (!sg_store_reserve_copy(&snapshot->store, &sim->store) ||
        !SG_RESERVE(&snapshot->store.allocator, snapshot->events.bytes, event_bytes) ||
        !sg_snapshot_reserve_systems(snapshot, sim))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while taking a snapshot");

    snapshot->filled = snapshot->unverified = false;
    sg_snapshot_set_origin(snapshot, sim);
    if (sg_systems_save(sim, snapshot, error)) return error->status;
    sg_systems_save_states(sim, snapshot, undo);
    sg_store_save(&snapshot->store, &sim->store, undo);
    sg_queue_clear(&snapshot->events);
    for (size_t offset = 0; offset < event_bytes;) {
        const sg_record *record = sg_queue_next(waiting, &offset);
        if (record->flags & SG_FOR_ENTITIES)
            sg_queue_add_record(&snapshot->events, record,
                                (record->flags & ~(unsigned)SG_FOR_OUTSIDE) | SG_OWN);
    }
    snapshot->source_sim = sim->store.identity;
    snapshot->journal = 0;
    sg_journal *journal = sg_journal_of(sim->bus);
    if (journal) journal->snapshot(journal, snapshot);
    snapshot->filled = true;
    return SAGE_OK;
}

sage_status sage_sim_snapshot(sage_sim *sim, sage_snapshot *snapshot)
{
    const sage_status status = sg_bus_require_idle(&sim->own, "taking a snapshot");
    if (status) return status;
    if (!snapshot) return sg_sim_raise(sim, SAGE_ERROR_INVALID, "there is no snapshot to fill");
    sage_error cause;
    return sg_snapshot_take(sim, snapshot, NULL, &cause)
               ? sg_sim_raise(sim, cause.status, "%s", cause.message)
               : SAGE_OK;
}

static bool shares_serials(const sage_sim *sim, const sage_snapshot *snapshot)
{
    return snapshot->source_sim == sim->store.identity && snapshot->store.schema == sim->store.schema;
}

static sage_status put_back(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    const uint64_t stamp = sim->store.stamp;
    sg_store_restore(&sim->store, &snapshot->store);
    // Another simulation's serials may equal ones that references here already hold.
    if (!shares_serials(sim, snapshot)) sg_store_renumber(&sim->store, sim->heap);
    if (!stamp || stamp != sim->store.stamp) sg_sim_reset_caches(sim);
    sim->restored_epoch = sg_sim_next_epoch(sim);
    SG_VALIDATE_SIM(sim);
    return sg_systems_restore(sim, snapshot, error);
}

sage_status sg_restore_state(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    if (!sg_store_reserve_copy(&sim->store, &snapshot->store))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while restoring");
    if (snapshot->source_sim || !sg_systems_may_refuse(sim))
        return sg_systems_prepare_restore(sim, snapshot, error) ? error->status
                                                                : put_back(sim, snapshot, error);

    // Only trying an imported or built snapshot shows whether the systems can take it.
    sage_snapshot *backup = sg_snapshot_create(sim);
    if (!backup) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while restoring");
    sage_status status = sg_snapshot_take(sim, backup, NULL, error);
    if (!status) status = sg_systems_prepare_restore(sim, snapshot, error);
    if (!status) {
        status = put_back(sim, snapshot, error);
        if (status) {
            // It held this very state a moment ago, so it has the room for it.
            sage_error unexpected;
            (void)sg_systems_prepare_restore(sim, backup, &unexpected);
            (void)put_back(sim, backup, &unexpected);
        }
    }
    sage_snapshot_destroy(backup);
    return status;
}

void sg_run_restore_hooks(sage_sim *sim)
{
    if (!sim->store.schema->restore_hooks) return;
    sim->inside++;
    sim->head.frozen = true;
    // Hooks may run queries, which share the merge's scratch, so keys are taken a block at a time.
    uint64_t keys[256];
    for (uint64_t from = 0;;) {
        sg_merge merge = {&sim->store, sim->heap, 0};
        sg_merge_add_group(&merge, sim->store.schema->restore_hooks, from);
        const size_t count = sg_merge_take(&merge, UINT64_MAX, keys, SAGE_COUNT(keys));
        if (!count) break;
        from = keys[count - 1] + 1;
        sg_row row;
        for (size_t i = 0; i < count && sg_store_find_key(&sim->store, keys[i], &row); i++) {
            for (uint64_t hooks = row.type->restore_hooks; hooks; hooks &= hooks - 1) {
                const sg_column *column = &row.type->columns[sg_lowest_bit(hooks)];
                sim->behavior = column->behavior;
                column->behavior->on_restore(sage_sim_entity(sim, row.id), sg_row_state(&row, column));
            }
        }
    }
    sim->head.frozen = false;
    sim->inside--;
}

static sage_status refuse_clashes(const sage_bus *bus, const sage_snapshot *snapshot, sage_error *error)
{
    for (size_t i = 0; bus && snapshot->store.names.entries.count && i < bus->subscribers.count; i++) {
        const uint32_t name = bus->subscribers.items[i].name;
        if (name && sg_store_find_chosen(&snapshot->store, sg_name_at(&bus->ids, name)->text))
            return sage_error_set(error, SAGE_ERROR_EXISTS,
                                  "cannot restore the entity \"%s\": a subscriber has that id",
                                  sg_name_at(&bus->ids, name)->text);
    }
    return SAGE_OK;
}

static sage_status check_restorable(const sage_sim *sim, const sage_snapshot *snapshot, sage_error *error)
{
    if (!snapshot || !snapshot->filled)
        return sage_error_set(error, SAGE_ERROR_INVALID, "cannot restore an empty snapshot");
    if (sg_schema_match(snapshot->store.schema, sim->store.schema, error) ||
        sg_check_origin(sim, snapshot->level, snapshot->level_hash, snapshot->step_rate,
                        snapshot->extension ? snapshot->extension->name : "", error) ||
        sg_systems_match(sim, snapshot, error) || refuse_clashes(sim->bus, snapshot, error) ||
        refuse_clashes(sim->bus->attached, snapshot, error))
        return error->status;
    if (snapshot->store.live > sim->max_entities)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "the snapshot has %u entities, and the limit is %u",
                              snapshot->store.live, sim->max_entities);
    if (snapshot->events.count > sim->bus->max_events)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "the snapshot has %zu waiting events, and the limit is %u",
                              snapshot->events.count, sim->bus->max_events);
    if (sim->store.next_serial + snapshot->store.live >= SG_MAX_SERIAL)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "cannot restore: this simulation has used up its ids");
    return SAGE_OK;
}

static bool must_rebuild_queue(const sage_bus *bus, const sage_snapshot *snapshot)
{
    return snapshot->events.count || any_for_entities(&bus->waiting);
}

static bool reserve_queue(sage_bus *bus, const sage_snapshot *snapshot)
{
    sg_queue *queue = must_rebuild_queue(bus, snapshot) ? &bus->pass : &bus->waiting;
    return SG_RESERVE(&bus->allocator, queue->bytes,
                      snapshot->events.bytes.count + bus->waiting.bytes.count +
                          sg_record_size(sizeof(uint64_t)));
}

static void restore_queue(sage_bus *bus, const sage_snapshot *snapshot)
{
    if (must_rebuild_queue(bus, snapshot)) {
        sg_queue rebuilt = bus->pass;
        sg_queue_add_all(&rebuilt, &snapshot->events);
        size_t offset = 0;
        for (const sg_record *record; (record = sg_queue_next(&bus->waiting, &offset));)
            if (record->flags & SG_FOR_OUTSIDE)
                sg_queue_add_record(&rebuilt, record, record->flags & ~(unsigned)SG_FOR_ENTITIES);
        sg_queue_clear(&bus->waiting);
        bus->pass = bus->waiting;
        bus->waiting = rebuilt;
    }
    const sage_event event = {.type = &sage_sim_restored, .payload = &snapshot->store.tick};
    (void)sg_queue_add(&bus->waiting, &bus->allocator, sg_schema_event(bus->schema, event.type), &event,
                       false, SG_FOR_OUTSIDE | SG_OWN);
}

sage_status sage_sim_restore(sage_sim *sim, const sage_snapshot *snapshot)
{
    sage_status status = sg_bus_require_idle(&sim->own, "restoring");
    if (!status) status = sg_admit(sim, "restoring");
    if (status) return status;
    sage_error cause;
    status = check_restorable(sim, snapshot, &cause);
    if (!status && !reserve_queue(sim->bus, snapshot))
        status = sage_error_set(&cause, SAGE_ERROR_MEMORY, "out of memory while restoring");
    if (!status) status = sg_restore_state(sim, snapshot, &cause);
    if (status) return sg_sim_raise(sim, status, "%s", cause.message);
    restore_queue(sim->bus, snapshot);
    sim->restore_count++;
    sg_journal *journal = sg_journal_of(sim->bus);
    if (journal) journal->restore(journal, snapshot);
    sg_run_restore_hooks(sim);
    return SAGE_OK;
}
