// A simulation's recent states, for rewinding. It holds one of them whole, and for each other only the bytes
// that differ from its neighbour's.
#ifndef SG_INTERNAL_HISTORY_H
#define SG_INTERNAL_HISTORY_H

#include <sage/internal/base.h>
#include <sage/snapshot.h>

SAGE_BEGIN_DECLS

// Start it from all zero but the limits. A call leaves the cause of a failure with the simulation that it is
// given. States count from the oldest.
typedef struct sg_history {
    size_t most_states;
    size_t most_bytes; // beside the whole state
    size_t count;
    bool shortened; // for lack of memory, at some time
    struct sg_history_data *data;
} sg_history;

// Forgets every state, and frees the memory. It needs no simulation.
SG_SHARED void sg_history_clear(sg_history *history);
// Whether it holds states of this simulation.
SG_SHARED bool sg_history_is_of(const sg_history *history, const sage_sim *sim);
// Adds the present state, and drops the oldest that the limits or a lack of memory leave no room for. Fails
// as sage_sim_snapshot does, and is then empty. States of another simulation are forgotten.
SG_SHARED sage_status sg_history_keep(sg_history *history, sage_sim *sim);
// Drops the newest states, to leave `count`.
SG_SHARED void sg_history_truncate(sg_history *history, sage_sim *sim, size_t count);
// Fails as sage_sim_restore does.
SG_SHARED sage_status sg_history_restore(sg_history *history, sage_sim *sim, size_t index);
// sage_snapshot_diff, from the state before `index` to that one. Fails with MEMORY.
SG_SHARED sage_status sg_history_diff(sg_history *history, sage_sim *sim, size_t index,
                                      bool (*visit)(void *user, const sage_difference *difference),
                                      void *user);

SAGE_END_DECLS

#endif
