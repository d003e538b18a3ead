// The history that the engine rewinds through: a state for the end of each recent step.
#ifndef SG_REWIND_H
#define SG_REWIND_H

#include <sage/internal/history.h>

typedef struct sg_rewind {
    uint32_t reach; // in steps; zero keeps nothing
    sg_history history;
    uint32_t behind;   // steps that can be taken back
    uint64_t restores; // the simulation's restore count at the last check
    bool wanted;       // by the game
    bool replayed;     // the replay's latest step was a restore
    bool warned;       // that the history is shorter than its reach
} sg_rewind;

void sg_rewind_init(sg_rewind *rewind, uint32_t reach, size_t bytes);
// Forgets the history, and frees its memory.
void sg_rewind_clear(sg_rewind *rewind);
// Before and after a step. The simulation has the cause of a failure.
sage_status sg_rewind_begin(sg_rewind *rewind, sage_sim *sim, const sage_logger *logger);
sage_status sg_rewind_keep(sg_rewind *rewind, sage_sim *sim, const sage_logger *logger);
sage_status sg_rewind_go_back(sg_rewind *rewind, sage_sim *sim, bool *moved);
// A replay needs no snapshots, but a HUD still shows how much history there was.
void sg_rewind_follow_replay(sg_rewind *rewind, bool restored);

#endif
