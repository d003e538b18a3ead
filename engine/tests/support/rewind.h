// Checks that a scene on a stage rolls back exactly.
#ifndef SAGE_TEST_REWIND_H
#define SAGE_TEST_REWIND_H

#include "stage.h"

// What the game does before a step. It finds its entities by name, as it runs in several simulations.
typedef void rewind_script(sage_sim *sim, int step);

// Runs the script, and then again from the snapshot of every third step: in the same simulation, and through
// exported bytes in a fresh one with three threads. Fails the test if any step's hash differs.
void rewind_check(stage *s, rewind_script *script, int steps);

#endif
