// Sheep graze, and each player's dog frightens the nearest one stiff.
#ifndef PASTURE_GAME_H
#define PASTURE_GAME_H

#include <sage/sage.h>

SAGE_DECLARE_ACTION(run);

typedef struct {
    uint32_t meals, frights;
} Tally;
// Over all the sheep.
Tally pasture_tally(sage_sim *sim);

// A world with a flock. NULL on failure.
sage_sim *pasture_create(sage_error *error);

#endif
