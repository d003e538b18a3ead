// For code that hosts a simulation, as the engine does: state kept outside the core, and snapshots put
// together from another format. A game needs none of this.
#ifndef SAGE_EXTENSION_H
#define SAGE_EXTENSION_H

#include <sage/snapshot.h>

SAGE_BEGIN_DECLS

// `user` is the simulation's extension_user. `saved` is an opaque object that a snapshot owns: it must
// not depend on the simulation that made it. Every callback is optional, but save, restore, release,
// write and read go together.
typedef struct sage_extension {
    const char *name;

    // Before a step's timers and updates, and after its updates. Both act as behaviors do: they may
    // mutate, emit, spawn and despawn, and a failure joins the step's list.
    sage_status (*begin_step)(void *user, sage_sim *sim, sage_error *error);
    sage_status (*step)(void *user, sage_sim *sim, sage_error *error);

    // Folds what is not in any entity's state into the hash.
    uint64_t (*hash)(void *user, uint64_t hash);

    // `*saved` is NULL, or an earlier object to reuse.
    sage_status (*save)(void *user, void **saved, sage_error *error);
    // Before a restore changes anything: the place to allocate, and to refuse.
    sage_status (*prepare_restore)(void *user, const void *saved, sage_error *error);
    // Once entities are restored; it may read them. `saved` is NULL for a built snapshot: start afresh
    // from their state. It may fail only for an imported or built one, and the core then restores the
    // state from before.
    sage_status (*restore)(void *user, sage_sim *sim, const void *saved, sage_error *error);
    void (*release)(void *saved);

    sage_status (*write)(const void *saved, sage_writer *writer, sage_error *error);
    // The bytes come from anywhere. On failure `*saved` is released if it was set.
    sage_status (*read)(void *user, sage_reader *reader, void **saved, sage_error *error);

    // Fills in the first difference and returns true, if there is one.
    bool (*diff)(const void *before, const void *after, sage_difference *difference);

    // After the simulation is destroyed.
    void (*destroy)(void *user);
} sage_extension;

// The simulation's extension_user if it has this extension, else NULL.
SAGE_API void *sage_sim_extension(const sage_sim *sim, const sage_extension *extension);
// Keeps and logs a failure as the core's own calls do, and returns `status`.
SAGE_API sage_status sage_sim_raise(sage_sim *sim, sage_status status, const char *format, ...)
    SAGE_PRINTF(3);
// True while a behavior or the extension is running, so that a change is the simulation's own.
SAGE_API bool sage_sim_is_inside(const sage_sim *sim);
// True inside any callback, where stepping, draining, snapshots and attaching are refused.
SAGE_API bool sage_bus_is_busy(const sage_bus *bus);

// The low bits of an id: small, dense, and unique among live entities, so good for indexing side tables.
static inline uint32_t sage_id_slot(sage_id id)
{
    return (uint32_t)(id & 0xFFFFFFU);
}

// Visits a behavior's states in runs of live entities: classes in table order, each in insertion order.
// `visit` must not spawn or despawn. It may write to `states` only where sage_entity_mutate would work.
typedef void sage_run_visitor(void *user, const sage_id *ids, void *states, size_t count);
SAGE_API void sage_sim_visit(sage_sim *sim, const sage_behavior *behavior, sage_run_visitor *visit,
                             void *user);

// The generator's state.
SAGE_API uint64_t sage_sim_random_state(const sage_sim *sim);
// Writes up to `capacity` of the recycled ids that spawns will get next, and returns how many there are.
SAGE_API size_t sage_sim_free_ids(const sage_sim *sim, sage_id *ids, size_t capacity);

// Puts a snapshot together piece by piece, running no hooks. Failures are kept by the simulation, and
// after one the builder can only be destroyed.
typedef struct sage_builder sage_builder;

typedef struct sage_entity_record {
    sage_id id;
    const char *class_name;
    const char *chosen_id;          // or NULL
    const sage_override *overrides; // over the class's starting state
    const char *const *added_tags;  // against the class's; ended by NULL
    const char *const *removed_tags;
    const sage_timer *timers; // ended by an all-zero item
} sage_entity_record;

// Fails with MEMORY.
SAGE_API sage_builder *sage_builder_create(sage_sim *sim, uint64_t tick, uint64_t random_state);
SAGE_API void sage_builder_destroy(sage_builder *builder);
// Adds the next entity in insertion order. Fails as a spawn does, or with EXISTS or INVALID for its id.
SAGE_API sage_status sage_builder_add(sage_builder *builder, const sage_entity_record *record);
// Adds the next of sage_sim_free_ids. Fails with EXISTS, INVALID or MEMORY.
SAGE_API sage_status sage_builder_add_free_id(sage_builder *builder, sage_id id);
// Moves the result into `snapshot`. Fails with MISMATCH for a snapshot of another game.
SAGE_API sage_status sage_builder_finish(sage_builder *builder, sage_snapshot *snapshot);

SAGE_END_DECLS

#endif
