// Runs the arena, and compares hashes of every tick's state and of the exported bytes with pinned ones.
// Every compiler, optimization level and target must give the same.
#include "../support/arena.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Changes only with the scene or the state hash.
#define PINNED_STATES UINT64_C(0x34d13fe37e6285d6)
// Changes with those, with the format of exported bytes, and with SAGE_REVISION.
#define PINNED_BYTES UINT64_C(0x1eed67a81488a202)

enum { TICKS = 1200, TICKS_BETWEEN_MOVES = 75 };

static void require(bool condition, const char *what)
{
    if (condition) return;
    fprintf(stderr, "could not %s\n", what);
    exit(1);
}

static sage_sim *make_sim(uint64_t seed)
{
    sage_error error;
    sage_sim *sim =
        sage_sim_create(&(sage_sim_desc){.game = &arena_game, .seed = seed, .level = "arena"}, &error);
    require(sim, "make the simulation");
    return sim;
}

// Carries the run over to a fresh simulation through exported bytes, and folds those into the hash.
static sage_sim *move_house(sage_sim *old, uint64_t *hash)
{
    sage_sim *fresh = make_sim(0);
    sage_snapshot *snapshot = sage_snapshot_create(old);
    sage_writer bytes = {0};
    require(snapshot && !sage_sim_snapshot(old, snapshot), "take a snapshot");
    require(!sage_snapshot_export(snapshot, &bytes, NULL), "export");
    require(!sage_snapshot_import(snapshot, fresh, bytes.data, bytes.size), "import");
    require(!sage_sim_restore(fresh, snapshot), "restore");
    require(sage_sim_hash(fresh) == sage_sim_hash(old), "restore the same state");
    *hash = sage_hash_bytes(*hash, bytes.data, bytes.size);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(old);
    return fresh;
}

int main(void)
{
    sage_sim *sim = make_sim(20240229);
    require(!arena_populate(sim), "populate the arena");
    uint64_t states = 0, bytes = 0;
    for (int tick = 1; tick <= TICKS; tick++) {
        require(!arena_play(sim), "play");
        if (tick % TICKS_BETWEEN_MOVES == 0) sim = move_house(sim, &bytes);
        require(!sage_sim_step(sim), "step");
        states = sage_hash_u64(states, sage_sim_hash(sim));
    }
    const ArenaHunter *rival = SAGE_GET(sage_sim_find_id(sim, "rival"), arena_hunter);
    require(rival->fed && rival->jumps, "see the rival hunt and jump");
    sage_sim_destroy(sim);

    printf("%016" PRIx64 " %016" PRIx64 "\n", states, bytes);
    if (states == PINNED_STATES && bytes == PINNED_BYTES) return 0;
    fprintf(stderr, "the pinned hashes are %016" PRIx64 " %016" PRIx64 "\n", PINNED_STATES, PINNED_BYTES);
    return 1;
}
