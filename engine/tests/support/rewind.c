#include "rewind.h"

enum { EVERY = 3, REPLAYED = 12 };

static uint64_t advance(sage_sim *sim, rewind_script *script, int step)
{
    stage_validate(sim);
    script(sim, step);
    stage_validate(sim);
    stage_run(sim, 1);
    return sage_sim_hash(sim);
}

static void import_into(sage_sim *sim, sage_snapshot *snapshot)
{
    sage_writer bytes = {0};
    assert_ok(sage_snapshot_export(snapshot, &bytes, NULL));
    sage_snapshot *copy = sage_snapshot_create(sim);
    assert_ok(sage_snapshot_import(copy, sim, bytes.data, bytes.size));
    sage_writer_free(&bytes);
    assert_ok(sage_sim_restore(sim, copy));
    sage_snapshot_destroy(copy);
}

void rewind_check(stage *s, rewind_script *script, int steps)
{
    struct {
        sage_snapshot *before;
        uint64_t hash;
    } *history = calloc((size_t)steps, sizeof *history);
    assert_non_null(history);
    for (int step = 0; step < steps; step++) {
        history[step].before = sage_snapshot_create(s->sim);
        assert_ok(sage_sim_snapshot(s->sim, history[step].before));
        history[step].hash = advance(s->sim, script, step);
    }
    for (int from = (steps - 1) / EVERY * EVERY; from >= 0; from -= EVERY) {
        sage_sim *fresh = stage_twin(s, 3);
        import_into(fresh, history[from].before);
        assert_ok(sage_sim_restore(s->sim, history[from].before));
        for (int step = from; step < steps && step < from + REPLAYED; step++)
            if (advance(s->sim, script, step) != history[step].hash ||
                advance(fresh, script, step) != history[step].hash)
                fail_msg("restored to step %d, step %d differs", from, step);
        sage_sim_destroy(fresh);
    }
    for (int step = 0; step < steps; step++) sage_snapshot_destroy(history[step].before);
    free(history);
}
