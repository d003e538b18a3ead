// Snapshots: all that affects later steps, to restore, export and compare.
#ifndef SAGE_SNAPSHOT_H
#define SAGE_SNAPSHOT_H

#include <sage/bytes.h>
#include <sage/entity.h>

SAGE_BEGIN_DECLS

// A simulation's state at one tick.
typedef struct sage_snapshot sage_snapshot;

// Makes an empty snapshot, for this simulation or any other of the same game. It may outlive them.
// Fails with MEMORY. All failures on this page are kept by the simulation passed in.
SAGE_API sage_snapshot *sage_snapshot_create(sage_sim *sim);
// Frees it.
SAGE_API void sage_snapshot_destroy(sage_snapshot *snapshot);
// The tick at which it was taken.
SAGE_API uint64_t sage_snapshot_tick(const sage_snapshot *snapshot);

// Overwrites the snapshot, reusing its memory. Fails with REFUSED inside a callback, MISMATCH or MEMORY.
// If a system is what failed the snapshot is left empty; otherwise it is as it was.
SAGE_API sage_status sage_sim_snapshot(sage_sim *sim, sage_snapshot *snapshot);

// Runs restore hooks, and no spawn or despawn hooks. Outside subscribers stay, with the events waiting for
// them, and then hear sage_sim_restored. References outlive a restore only if this simulation took the
// snapshot. Fails with REFUSED, INVALID if the snapshot is empty, MISMATCH naming the difference, EXISTS
// if a subscriber has an entity's chosen id, LIMIT or MEMORY.
SAGE_API sage_status sage_sim_restore(sage_sim *sim, const sage_snapshot *snapshot);
// How many restores there have been, so that a cache outside can tell when it is stale.
SAGE_API uint64_t sage_sim_restore_count(const sage_sim *sim);

// "sim:restored", with the tick. Entities never hear it.
SAGE_API extern const sage_event_type sage_sim_restored;
typedef uint64_t sage_sim_restored_payload;

// Appends bytes that import on every target. Fails with INVALID if the snapshot is empty, or MEMORY.
SAGE_API sage_status sage_snapshot_export(const sage_snapshot *snapshot, sage_writer *writer,
                                          sage_error *error);
// Fills a snapshot for restoring into `sim`. Fields that the engine has gained since take their defaults.
// Fails with CORRUPT, MISMATCH naming the difference, LIMIT or MEMORY.
SAGE_API sage_status sage_snapshot_import(sage_snapshot *snapshot, sage_sim *sim, const void *bytes,
                                          size_t size);
// True if it was imported from an earlier SAGE_REVISION or from a build whose physics computes
// other bits. It then holds the same entities and state, but need not step as the run that it came from did.
SAGE_API bool sage_snapshot_is_unverified(const sage_snapshot *snapshot);

// Bytes, with the terminator, in each text of a sage_difference. Longer ones are cut.
#define SAGE_DIFFERENCE_TEXT_SIZE 160

// One thing that differs between two snapshots.
typedef struct sage_difference {
    uint64_t tick;                         // of the second
    sage_id entity;                        // zero for the simulation's own state
    const char *class_name;                // or NULL
    const char *behavior;                  // NULL for the entity itself: its existence, order, tags or timers
    char field[SAGE_DIFFERENCE_TEXT_SIZE]; // a path such as "position.x"
    char before[SAGE_DIFFERENCE_TEXT_SIZE], after[SAGE_DIFFERENCE_TEXT_SIZE];
} sage_difference;

// Visits differences, entities first and in insertion order, until `visit` returns false.
// Fails with INVALID if a snapshot is empty, MISMATCH or MEMORY.
SAGE_API sage_status sage_snapshot_diff(const sage_snapshot *before, const sage_snapshot *after,
                                        bool (*visit)(void *user, const sage_difference *difference),
                                        void *user, sage_error *error);

// While on, each step first runs twice from a snapshot, unheard by outside subscribers. If the two differ
// or a field becomes NaN, the step still happens, and fails with DIVERGED.
SAGE_API void sage_sim_check_determinism(sage_sim *sim, bool on);
// The first difference that the check found, or NULL.
SAGE_API const sage_difference *sage_sim_divergence(const sage_sim *sim);
// True during those extra runs, for code with effects outside the simulation, such as sound.
SAGE_API bool sage_sim_is_rehearsing(const sage_sim *sim);

SAGE_END_DECLS

#endif
