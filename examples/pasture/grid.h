// A game's own system: a grid over the ground, which finds neighbours and grows grass.
#ifndef PASTURE_GRID_H
#define PASTURE_GRID_H

#include <sage/sage.h>

// Cells along a side, which is centred on the origin.
enum { GRID_SIDE = 16, GRID_CELLS = GRID_SIDE * GRID_SIDE };
#define GRID_CELL_SIZE 2.0F

// List it in the game's table.
extern const sage_system grid;

// The nearest other node with this tag within a cell's size, by where they stood when the step began. The id
// is zero if there is none. For updates.
sage_entity grid_nearest(sage_entity self, const char *tag);
// Eats the grass under an entity. False if it is bare.
bool grid_graze(sage_entity self);
size_t grid_bare_cells(const sage_sim *sim);

#endif
