// Running the arena in tests. Each call asserts that it worked.
#ifndef SAGE_TEST_ARENA_RUNS_H
#define SAGE_TEST_ARENA_RUNS_H

#include "arena.h"
#include "suite.h"

// A quiet, empty simulation of the arena, unless the description gives another game or a bus.
sage_sim *arena_create(sage_sim_desc desc);
// The same, populated and run for some ticks.
sage_sim *arena_start(sage_sim_desc desc, int ticks);
// Plays and steps, and returns a hash of every tick's hash.
uint64_t arena_run(sage_sim *sim, int ticks);

// These two suit any game.
sage_snapshot *snapshot_of(sage_sim *sim);
sage_writer exported_state(sage_sim *sim);

// Exported snapshots and recordings have a length and a checksum. This makes both right for what they now
// hold.
void reseal_bytes(uint8_t *bytes, size_t size);
// Where they have their format and their revision, which each fit a byte.
enum { FORMAT_AT = 8, REVISION_AT = 20 };

#endif
