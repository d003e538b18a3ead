// A save compares the world with its level's start, and a load with the start as it is then. For the two to
// differ only by an update, both must be without arrivals and draw the same random numbers. Where the world's
// own start is not so, the level is started again in a scratch world.
#ifndef SG_SAVE_RERUN_H
#define SG_SAVE_RERUN_H

#include "saves/document.h"

// The start that a rerun replaced. Start from all zero.
typedef struct sg_rerun {
    sg_start start;
    sage_id *placed; // NULL if nothing was replaced
    bool remapped;
} sg_rerun;

// `generators` is NULL, or has for each placement the state to draw from, or zero for the one that it had.
// The start stays if it would be the same, or if a hook fails. False if out of memory.
bool sg_rerun_begin(sg_rerun *rerun, sage_engine *engine, const uint64_t *generators);
// Puts the former start back, unless `keep`.
void sg_rerun_end(sg_rerun *rerun, sg_world *world, bool keep);
// Both, for good, with the same random numbers.
bool sg_rerun_without_arrivals(sage_engine *engine);

#endif
