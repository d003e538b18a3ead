// Simulations that share a schema, each on its own thread.
#include "arena_runs.h"

#include <pthread.h>

typedef struct {
    sage_schema *schema;
    uint64_t seed, hash;
    sage_status status;
} job;

// cmocka's assertions are for one thread only.
static void *work(void *user)
{
    job *self = user;
    for (int round = 0; !self->status && round < 40; round++) {
        sage_sim *sim = sage_sim_create(&(sage_sim_desc){.schema = self->schema, .seed = self->seed}, NULL);
        sage_snapshot *snapshot = sage_snapshot_create(sim);
        self->status = arena_populate(sim);
        for (int tick = 0; !self->status && tick < 40; tick++) {
            if (arena_play(sim) || sage_sim_snapshot(sim, snapshot) || sage_sim_step(sim) ||
                sage_sim_restore(sim, snapshot) || sage_sim_step(sim))
                self->status = sage_sim_error(sim)->status;
            self->hash = sage_hash_u64(self->hash, sage_sim_hash(sim));
        }
        sage_snapshot_destroy(snapshot);
        sage_sim_destroy(sim);
    }
    return NULL;
}

TEST(simulations_on_threads_give_the_hashes_that_they_give_alone)
{
    test_heap heap = {0};
    const sage_allocator allocator = test_heap_allocator(&heap);
    sage_schema *schema = sage_schema_create(&arena_game, &allocator, NULL);
    job together[4];
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) {
        together[i] = (job){.schema = schema, .seed = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &together[i]), 0);
    }
    for (size_t i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    for (size_t i = 0; i < 4; i++) {
        job alone = {.schema = schema, .seed = i};
        work(&alone);
        assert_ok(together[i].status);
        assert_int_equal(together[i].hash, alone.hash);
        assert_int_not_equal(together[i].hash, together[(i + 1) % 4].hash);
    }
    sage_schema_destroy(schema);
    assert_int_equal(heap.blocks, 0);
}

int main(void)
{
    return suite_run();
}
