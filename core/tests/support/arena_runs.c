#include "arena_runs.h"

sage_sim *arena_create(sage_sim_desc desc)
{
    if (!desc.game && !desc.schema && !desc.bus) desc.game = &arena_game;
    desc.logger = TEST_QUIET;
    sage_error error = {0};
    sage_sim *sim = sage_sim_create(&desc, &error);
    assert_string_equal(error.message, "");
    return sim;
}

sage_sim *arena_start(sage_sim_desc desc, int ticks)
{
    sage_sim *sim = arena_create(desc);
    assert_ok(arena_populate(sim));
    arena_run(sim, ticks);
    return sim;
}

uint64_t arena_run(sage_sim *sim, int ticks)
{
    uint64_t hash = 0;
    while (ticks--) {
        if (arena_play(sim) || sage_sim_step(sim)) fail_msg("%s", sage_sim_error(sim)->message);
        hash = sage_hash_u64(hash, sage_sim_hash(sim));
    }
    return hash;
}

sage_snapshot *snapshot_of(sage_sim *sim)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    assert_non_null(snapshot);
    assert_ok(sage_sim_snapshot(sim, snapshot));
    return snapshot;
}

sage_writer exported_state(sage_sim *sim)
{
    sage_snapshot *snapshot = snapshot_of(sim);
    sage_writer bytes = {0};
    assert_ok(sage_snapshot_export(snapshot, &bytes, NULL));
    sage_snapshot_destroy(snapshot);
    return bytes;
}

void reseal_bytes(uint8_t *bytes, size_t size)
{
    enum { LENGTH_AT = 12, FRAME = LENGTH_AT + 8 + 8 };
    for (size_t i = 0; size >= FRAME && i < 8; i++)
        bytes[LENGTH_AT + i] = (uint8_t)((uint64_t)(size - FRAME) >> 8 * i);
    const uint64_t checksum = sage_hash_bytes(0, bytes, size - 8);
    for (size_t i = 0; i < 8; i++) bytes[size - 8 + i] = (uint8_t)(checksum >> 8 * i);
}
