// Snapshots and recordings of the arena, which has no physics and so runs many inputs a second.
#include "arena_runs.h"
#include "fuzz.h"

uint8_t *fuzz_resealed(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(size ? size : 1);
    assert_non_null(copy);
    memcpy(copy, bytes, size);
    if (size >= sizeof(uint64_t)) reseal_bytes(copy, size);
    return copy;
}

static void check_round_trip(sage_sim *sim, sage_snapshot *snapshot)
{
    const uint64_t hash = sage_sim_hash(sim);
    sage_writer bytes = exported_state(sim);
    if (sage_snapshot_import(snapshot, sim, bytes.data, bytes.size) || sage_sim_restore(sim, snapshot))
        fail_msg("%s", sage_sim_error(sim)->message);
    assert_int_equal(sage_sim_hash(sim), hash);
    sage_writer_free(&bytes);
}

void fuzz_snapshot(sage_sim *sim, const uint8_t *bytes, size_t size)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    uint8_t *sealed = fuzz_resealed(bytes, size);
    const uint64_t hash = sage_sim_hash(sim);
    if (sage_snapshot_import(snapshot, sim, sealed, size)) {
        assert_int_equal(sage_sim_hash(sim), hash);
        fuzz_refused(sage_sim_error(sim));
    } else if (sage_sim_restore(sim, snapshot)) {
        fuzz_refused(sage_sim_error(sim));
    } else {
        check_round_trip(sim, snapshot);
    }
    for (int i = 0; i < 4; i++) sage_sim_step(sim);
    free(sealed);
    sage_snapshot_destroy(snapshot);
}

static void seed_snapshots(void)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 0);
    for (int i = 0; i < 6; i++) {
        assert_ok(arena_play(sim)); // so that events are waiting
        sage_writer bytes = exported_state(sim);
        fuzz_seed(&bytes);
        assert_ok(sage_sim_step(sim));
        arena_run(sim, 8);
    }
    sage_sim_destroy(sim);
}

static void run_snapshot(const uint8_t *bytes, size_t size)
{
    sage_sim *sim = arena_create((sage_sim_desc){.allocator = fuzz_allocator()});
    fuzz_snapshot(sim, bytes, size);
    arena_play(sim);
    SAGE_EACH (entity, sim, 0) assert_ok(sage_entity_despawn(entity));
    sage_sim_step(sim);
    assert_int_equal(sage_sim_find(sim, (sage_query){0}, NULL, 0), 0);
    sage_sim_destroy(sim);
}

static void seed_recordings(void)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 0);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    for (int i = 0; i < 4; i++) {
        sage_snapshot *earlier = snapshot_of(sim);
        arena_run(sim, 2);
        if (i % 2) assert_ok(sage_sim_restore(sim, earlier));
        arena_run(sim, 5);
        sage_snapshot_destroy(earlier);
        sage_writer bytes = {0};
        assert_ok(sage_recorder_export(recorder, &bytes));
        if (i >= 2) bytes.data[REVISION_AT]--; // an unverified replay plays on where an exact one stops
        fuzz_seed(&bytes);
    }
    sage_recorder_destroy(recorder);
    sage_sim_destroy(sim);
}

void fuzz_recording(sage_bus *bus, const uint8_t *bytes, size_t size)
{
    uint8_t *sealed = fuzz_resealed(bytes, size);
    sage_replay *replay = sage_replay_create(bus, sealed, size);
    free(sealed);
    if (!replay) fuzz_refused(sage_bus_error(bus));
    for (int i = 0; replay && i < 64; i++) {
        const sage_replay_result result = sage_replay_step(replay);
        if (result != SAGE_REPLAY_STEPPED && result != SAGE_REPLAY_RESTORED) break;
    }
    sage_replay_destroy(replay);
}

static void run_recording(const uint8_t *bytes, size_t size)
{
    sage_sim *sim = arena_create((sage_sim_desc){.allocator = fuzz_allocator()});
    fuzz_recording(sage_sim_bus(sim), bytes, size);
    sage_sim_step(sim);
    sage_sim_destroy(sim);
}

const fuzz_target fuzz_core_targets[] = {
    {"snapshot", seed_snapshots, run_snapshot},
    {"recording", seed_recordings, run_recording},
    {0},
};
