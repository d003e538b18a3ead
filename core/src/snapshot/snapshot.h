#ifndef SAGE_SNAPSHOT_SNAPSHOT_H
#define SAGE_SNAPSHOT_SNAPSHOT_H

#include "sim/sim.h"

// One for each system of the simulation that a snapshot came from.
typedef struct sg_saved_system {
    const sage_system *declared;
    void *saved; // by its callback, or NULL
    void *state; // described, or NULL
    bool library;
} sg_saved_system;

struct sage_snapshot {
    sg_store store;
    sg_queue events;          // that entities have yet to hear
    sage_allocator allocator; // of this struct alone: an import replaces its contents with another's
    bool filled, unverified;
    // The simulation whose serials its keys hold. Zero if it was imported or built, and so is untried.
    uint64_t source_sim;
    SG_ARRAY(sg_saved_system) systems;
    const sage_system *extension; // the first of them, or NULL
    // Where it was taken in a recording, which then need not hold its bytes to replay a restore.
    uint64_t journal, journal_position;
    uint32_t step_rate;
    uint64_t level_hash, fingerprint;
    char level[SAGE_MAX_LEVEL_NAME + 1];
};

struct sg_builder {
    sage_sim *sim;
    sage_snapshot *draft;
    uint32_t last_free;
    bool failed;
};

// ---- snapshot.c ----

// These three leave logging to their callers.
sage_snapshot *sg_snapshot_create(const sage_sim *sim);
// `undo` may be NULL, and is written only on success.
sage_status sg_snapshot_take(sage_sim *sim, sage_snapshot *snapshot, sg_undo *undo, sage_error *error);
// Puts back the entities and the systems, and leaves the bus alone.
sage_status sg_restore_state(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error);
void sg_run_restore_hooks(sage_sim *sim);
// Notes what the simulation stands on.
void sg_snapshot_set_origin(sage_snapshot *snapshot, const sage_sim *sim);
// Fails with MISMATCH unless the simulation stands on the same.
sage_status sg_check_origin(const sage_sim *sim, const char *level, uint64_t level_hash, uint64_t step_rate,
                            const char *extension, sage_error *error);

// ---- systems.c ----

// Gives the snapshot an entry for each of the simulation's systems. If it had others, that empties it.
bool sg_snapshot_reserve_systems(sage_snapshot *snapshot, const sage_sim *sim);
void sg_snapshot_free_systems(sage_snapshot *snapshot);
void sg_systems_save_states(const sage_sim *sim, sage_snapshot *snapshot, sg_undo *undo);
// Runs their `save` callbacks.
sage_status sg_systems_save(sage_sim *sim, sage_snapshot *snapshot, sage_error *error);
// Fails with MISMATCH unless the snapshot has an entry for each.
sage_status sg_systems_match(const sage_sim *sim, const sage_snapshot *snapshot, sage_error *error);
// Whether one could fail once a restore has begun.
bool sg_systems_may_refuse(const sage_sim *sim);
sage_status sg_systems_prepare_restore(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error);
sage_status sg_systems_restore(sage_sim *sim, const sage_snapshot *snapshot, sage_error *error);
// These call a system's own, and always say why they failed. Reading must use up the reader.
sage_status sg_system_write(const sage_system *system, const void *saved, sage_writer *writer,
                            sage_error *error);
sage_status sg_system_read(const sg_system *system, sage_reader *reader, void **saved, sage_error *error);

// ---- builder.c ----

// Unlike the public calls these keep their failure in `error`, and log nothing.
sage_status sg_builder_start(sg_builder *builder, sage_sim *sim, uint64_t tick, uint64_t random_state,
                             sage_error *error);
// Claims an id and prepares a row, for the caller to fill.
sage_status sg_builder_prepare(sg_builder *builder, const sg_class *type, sage_id id, sg_row *row,
                               sage_error *error);
sage_status sg_builder_commit(sg_builder *builder, const sg_row *row, const char *chosen_id,
                              sage_error *error);
sage_status sg_builder_push_free_id(sg_builder *builder, sage_id id, sage_error *error);
// Makes every slot below `count` exist; those that nothing claims stay retired.
bool sg_builder_reach(sg_builder *builder, size_t count);
// Leaves the snapshot's old contents in the draft.
void sg_builder_hand_over(sg_builder *builder, sage_snapshot *snapshot);

// ---- diff.c ----

// Finds the first field that is NaN in `after` and was not in `before`.
bool sg_find_new_nan(const sage_snapshot *before, const sage_snapshot *after, sg_source *heap,
                     sage_difference *found);

#endif
