// Batches spread over threads do exactly what they do on one.
#include "testing.h"

#include <sage/core.h>
#include <sage/thread_pool.h>

typedef struct {
    uint32_t value, heard;
} Cell;
SAGE_STRUCT(Cell, value, heard);
SAGE_EVENT(spark, "cell:spark", uint32_t);
SAGE_EVENT(pulse, "cell:pulse", uint32_t);

static void churn_cells(sage_batch *batch, Cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t value = cells[i].value = cells[i].value * 1664525U + 1013904223U + cells[i].heard;
        if (value >> 8 & 511) continue;
        if (value >> 30 == 0) SAGE_BATCH_EMIT(batch, i, spark, value);
        if (value >> 30 == 1) SAGE_BATCH_SEND(batch, i, value % 50000, pulse, value);
        if (value >> 30 == 2) sage_batch_despawn(batch, i);
        if (value >> 30 == 3) sage_batch_fail(batch, i, "value %u", value);
    }
}

static void hear_pulse(sage_batch *batch, Cell *cells, size_t count, const sage_event *event)
{
    for (size_t i = 0; i < count; i++) {
        cells[i].heard += *SAGE_PAYLOAD(event, pulse);
        if (cells[i].value % 4099 == 0) SAGE_BATCH_EMIT(batch, i, spark, cells[i].heard);
    }
}

static void interrupt(sage_entity self, sage_none *state)
{
    (void)state;
    SAGE_EMIT(self, pulse, sage_random_u32(self.sim));
}

SAGE_BEHAVIOR(cell, Cell, SAGE_ON_UPDATE_BATCH(churn_cells), SAGE_ON_EVENT_BATCH(hear_pulse, "cell:pulse"));
SAGE_BEHAVIOR(pacemaker, sage_none, SAGE_ON_UPDATE(interrupt));
SAGE_CLASS(Red, SAGE_BEHAVIORS(&cell));
SAGE_CLASS(Blue, SAGE_BEHAVIORS(&cell));
SAGE_CLASS(Pacemaker, SAGE_BEHAVIORS(&pacemaker));
SAGE_GAME(tissue, SAGE_CLASSES(&Red, &Blue, &Pacemaker), SAGE_EVENTS(&spark, &pulse));

typedef struct {
    sage_workers pool;
    uint64_t story; // of every event, failure and state, in order
    size_t events, failures, spreads;
} outcome;

static void note_event(void *user, const sage_event *event)
{
    outcome *seen = user;
    seen->story = sage_hash_u64(sage_hash_u64(seen->story, event->sender), *(const uint32_t *)event->payload);
    seen->events++;
}

static void count_and_run(void *user, sage_job *job, void *data, uint32_t count)
{
    outcome *seen = user;
    seen->spreads++;
    seen->pool.run(seen->pool.user, job, data, count);
}

static outcome play(uint32_t threads)
{
    sage_thread_pool *pool = sage_thread_pool_create(threads, NULL, NULL);
    outcome seen = {.pool = sage_thread_pool_workers(pool)};
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &tissue,
                                                     .logger.level = SAGE_LOG_NONE,
                                                     .workers = {count_and_run, &seen, threads}},
                                    NULL);
    sage_bus_on(sage_sim_bus(sim), "cell:*", note_event, &seen);
    for (uint32_t i = 0; i < 70000; i++) {
        SAGE_SPAWN(sim, i % 3 ? "Red" : "Blue", SAGE_WITH(cell, value, i));
        if (i == 60000) SAGE_SPAWN(sim, "Pacemaker");
    }
    for (int tick = 0; tick < 6; tick++) {
        assert_status(sage_sim_step(sim), SAGE_ERROR_CALLBACK);
        size_t count;
        const sage_failure *failures = sage_bus_failures(sage_sim_bus(sim), &count);
        for (size_t i = 0; i < count; i++)
            seen.story =
                sage_hash_string(sage_hash_string(seen.story, failures[i].subscriber), failures[i].message);
        seen.failures += count;
        seen.story = sage_hash_u64(seen.story, sage_sim_hash(sim));
    }
    sage_sim_destroy(sim);
    sage_thread_pool_destroy(pool);
    return seen;
}

static void any_number_of_threads_gives_the_same_events_failures_and_hashes(void **unused)
{
    (void)unused;
    const outcome alone = play(1);
    assert_int_equal(alone.spreads, 0);
    assert_true(alone.events > 100 && alone.failures > 100);
    for (uint32_t threads = 2; threads <= 5; threads += 3) {
        const outcome shared = play(threads);
        assert_int_equal(shared.spreads, 12);
        assert_int_equal(shared.story, alone.story);
    }
}

static void a_thread_count_out_of_range_is_refused(void **unused)
{
    (void)unused;
    sage_error error;
    assert_null(sage_thread_pool_create(SAGE_MAX_WORKERS + 1, NULL, &error));
    assert_contains(error.message, "from 1 to 64");
    assert_null(sage_sim_create(&(sage_sim_desc){.game = &tissue, .workers.count = 2}, &error));
    assert_contains(error.message, "workers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads_gives_the_same_events_failures_and_hashes),
        cmocka_unit_test(a_thread_count_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
