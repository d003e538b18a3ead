#include "stored.h"

sage_writer finish(sage_sim *sim, sage_recorder *recorder)
{
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);
    sage_sim_destroy(sim);
    return bytes;
}

outcome open_snapshot(sage_sim *sim, const sage_writer *bytes)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    if (!snapshot) return (outcome){.status = SAGE_ERROR_MEMORY};
    outcome result = {.status = sage_snapshot_import(snapshot, sim, bytes->data, bytes->size)};
    if (!result.status) result.status = sage_sim_restore(sim, snapshot);
    result.unverified = sage_snapshot_is_unverified(snapshot);
    sage_snapshot_destroy(snapshot);
    return result;
}

outcome play(sage_sim *sim, const sage_writer *bytes)
{
    sage_replay *replay = sage_replay_create(sage_sim_bus(sim), bytes->data, bytes->size);
    if (!replay) return (outcome){.status = sage_sim_error(sim)->status};
    sage_replay_result result;
    do result = sage_replay_step(replay);
    while (result == SAGE_REPLAY_STEPPED || result == SAGE_REPLAY_RESTORED);
    outcome end = {SAGE_OK, sage_replay_is_unverified(replay), sage_replay_position(replay),
                   sage_replay_skipped(replay)};
    if (result == SAGE_REPLAY_NEEDS_LEVEL) end.status = SAGE_ERROR_NOT_FOUND;
    if (result == SAGE_REPLAY_FAILED) end.status = sage_sim_error(sim)->status;
    sage_replay_destroy(replay);
    return end;
}

sage_sim *logged_sim(sage_sim_desc desc, test_log *log)
{
    desc.logger = test_log_logger(log);
    sage_sim *sim = sage_sim_create(&desc, NULL);
    assert_non_null(sim);
    return sim;
}

void fail_each_allocation(sage_sim_desc desc, sage_writer bytes,
                          outcome (*open)(sage_sim *sim, const sage_writer *bytes))
{
    for (size_t nth = 1, failures = 1; failures; nth++) {
        test_heap heap = {0};
        desc.allocator = test_heap_allocator(&heap);
        sage_sim *sim = arena_create(desc);
        test_heap_fail_in(&heap, nth);
        const outcome opened = open(sim, &bytes);
        failures = heap.failures;
        if (opened.status) assert_true(opened.status == SAGE_ERROR_MEMORY && failures);
        assert_int_equal(opened.skipped, 0);
        sage_sim_destroy(sim);
        assert_int_equal(heap.blocks, 0);
        if (!failures) assert_true(opened.unverified && nth > 10);
    }
    sage_writer_free(&bytes);
}

static uint64_t fingerprint(void *user)
{
    return *(const uint64_t *)user;
}

const sage_system test_physics = {.name = "physics", .fingerprint = fingerprint};
