// A ring of snapshots, one for the end of each recent step.
#ifndef SG_REWIND_H
#define SG_REWIND_H

#include "util/containers.h"

#include <sage/snapshot.h>

typedef struct sg_rewind {
    uint32_t reach; // in steps; zero keeps nothing
    SG_ARRAY(sage_snapshot *) snapshots;
    uint32_t newest;   // the index of the latest snapshot
    uint32_t behind;   // steps kept before it
    bool filled;       // whether there is a snapshot of the current tick
    uint64_t restores; // the simulation's restore count at the last check
    bool wanted;       // by the game
    bool replayed;     // the replay's latest step was a restore
} sg_rewind;

void sg_rewind_destroy(sg_rewind *rewind, const sage_allocator *allocator);
// Forgets the history and keeps the memory.
void sg_rewind_clear(sg_rewind *rewind);
// Before and after a step. The simulation has the cause of a failure.
sage_status sg_rewind_begin(sg_rewind *rewind, sage_sim *sim, const sage_allocator *allocator);
sage_status sg_rewind_keep(sg_rewind *rewind, sage_sim *sim, const sage_allocator *allocator);
sage_status sg_rewind_go_back(sg_rewind *rewind, sage_sim *sim, bool *moved);
// A replay needs no snapshots, but a HUD still shows how much history there was.
void sg_rewind_follow_replay(sg_rewind *rewind, bool restored);

#endif
