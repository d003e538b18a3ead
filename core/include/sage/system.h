// Systems: work over many entities in each step, and state beside them that rolls back with the world.
#ifndef SAGE_SYSTEM_H
#define SAGE_SYSTEM_H

#include <sage/snapshot.h>

SAGE_BEGIN_DECLS

// In one game's table, with those that it includes.
#define SAGE_MAX_SYSTEMS 256

// A game's table lists its systems, and each simulation runs its own instance of each, in that order.
// Only the name is required. SAGE_SYSTEM declares one whose state is a described struct.
//
// State of any other form takes save, restore, release, write, read and hash. `saved` is an opaque object
// that a snapshot owns: it must not depend on the simulation that made it.
typedef struct sage_extension {
    const char *name;

    // Before a step's timers and updates, and after its updates. Both act as behaviors do: they may
    // mutate, emit, spawn and despawn, and a failure joins the step's list.
    sage_status (*begin_step)(void *user, sage_sim *sim, sage_error *error);
    sage_status (*step)(void *user, sage_sim *sim, sage_error *error);

    // Folds what `save` keeps into the hash.
    uint64_t (*hash)(void *user, uint64_t hash);

    // `*saved` is NULL, or an earlier object to reuse.
    sage_status (*save)(void *user, void **saved, sage_error *error);
    // Before a restore changes anything: the place to allocate, and to refuse.
    sage_status (*prepare_restore)(void *user, const void *saved, sage_error *error);
    // Once entities are restored; it may read them. If `saved` is NULL, as for a save from before the system
    // was added, start afresh from their state. It may fail only for an imported snapshot or a save, and the
    // core then restores the state from before. It can stand alone, to rebuild a cache.
    sage_status (*restore)(void *user, sage_sim *sim, const void *saved, sage_error *error);
    void (*release)(void *saved);

    // For exported snapshots and saves. A later version of the game reads these bytes too.
    sage_status (*write)(const void *saved, sage_writer *writer, sage_error *error);
    // The bytes come from anywhere. On failure `*saved` is released if it was set.
    sage_status (*read)(void *user, sage_reader *reader, void **saved, sage_error *error);

    // Fills in the first difference and returns true, if there is one. Without it, written bytes are
    // compared.
    bool (*diff)(const void *before, const void *after, sage_difference *difference);

    // After the simulation is destroyed.
    void (*destroy)(void *user);

    // Makes `user` for a new simulation, which is still empty and cannot be changed. If it leaves NULL, that
    // simulation goes without the system. With no `create`, `user` is the described state.
    sage_status (*create)(void **user, sage_sim *sim, const sage_sim_desc *desc, sage_error *error);

    // Described state, which the core hashes, snapshots, exports, compares and saves by field name.
    const sage_type *state;
    const void *defaults; // NULL for all zero

    // Not zero if its results depend on how a library was built, as those of physics do. Peers must have the
    // same, and an unverified snapshot leaves out its bytes.
    uint64_t (*fingerprint)(void *user);

    // About how many bytes `saved` holds, for the budget of a rewind history. Without it, `write` is
    // measured.
    size_t (*size)(const void *saved);
} sage_system;

// A system's described state, or NULL if the simulation has none. It never moves.
SAGE_API const void *sage_system_get(const sage_sim *sim, const sage_system *system);
// The same for writing. Only behaviors and systems may. Otherwise it fails with REFUSED.
SAGE_API void *sage_system_mutate(sage_sim *sim, const sage_system *system);
// A system's `user`, or NULL if the simulation does not run it.
SAGE_API void *sage_sim_extension(const sage_sim *sim, const sage_system *system);

SAGE_END_DECLS

#endif
