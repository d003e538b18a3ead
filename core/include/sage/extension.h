// State kept outside the core that steps, hashes and rolls back with it. The engine's physics is such an
// extension, so only a game on the core alone can have its own.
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
    // Once entities are restored; it may read them. `saved` is NULL for a loaded save, and see
    // sage_sim_desc's physics_fingerprint: start afresh from their state. It may fail only for an imported
    // snapshot or a save, and the core then restores the state from before.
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

SAGE_END_DECLS

#endif
