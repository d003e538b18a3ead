// Queries that hand over state in runs.
#include "probe.h"

#include <sage/internal/validate.h>

enum { CROWD = 1500 };

static size_t count_runs_as_ids(sage_sim *sim, sage_query query, const sage_behavior *behavior)
{
    static sage_id found[2 * CROWD];
    const size_t count = sage_sim_find(sim, query, found, SAGE_COUNT(found));
    sage_run run;
    sage_run_start(&run, sim, query, behavior);
    size_t total = 0, at = 0;
    for (size_t i = 0; i < count; i++) {
        const void *state = sage_entity_get(sage_sim_entity(sim, found[i]), behavior);
        if (!state) continue;
        if (at == run.count) {
            assert_true(!total || run.count == SAGE_RUN_LENGTH); // however the index is laid out
            assert_true(sage_run_next(&run));
            at = 0;
        }
        assert_int_equal(run.ids[at], found[i]);
        assert_ptr_equal(run.states[at++], state);
        total++;
    }
    assert_int_equal(at, run.count);
    assert_false(sage_run_next(&run));
    return total;
}

static sage_entity spawn_any(probe *p, sage_sim *dice)
{
    static const char *const classes[] = {"Single", "Pair", "Wide", "Both"};
    return probe_spawn(p, classes[sage_random_int(dice, 0, 3)], "A");
}

// Now a few entities at random, and now a whole stretch of neighbours, which splits and merges blocks.
static void change_some(probe *p, sage_sim *dice, sage_entity *crowd)
{
    const bool stretch = sage_random_int(dice, 0, 2) == 0;
    const int32_t kind = sage_random_int(dice, 0, 4), first = sage_random_int(dice, 0, CROWD - 1);
    const char *tag = sage_random_int(dice, 0, 1) ? "red" : "blue";
    for (int32_t left = sage_random_int(dice, 1, stretch ? CROWD / 2 : 4); left; left--) {
        sage_entity *one = &crowd[stretch ? (first + left) % CROWD : sage_random_int(dice, 0, CROWD - 1)];
        if (kind == 0) {
            assert_ok(sage_entity_despawn(*one));
            *one = spawn_any(p, dice);
        } else if (sage_entity_is_alive(*one)) {
            assert_ok((kind == 1 ? sage_entity_remove_tag : sage_entity_add_tag)(*one, tag));
        }
    }
}

PROBE_TEST(runs_hold_what_a_query_finds_as_the_world_changes)
{
    static sage_entity crowd[CROWD];
    const sage_query queries[] = {{.tag = "red"},
                                  {.tag = "blue"},
                                  {.tag = "blue", .without_tag = "red"},
                                  {.tag = "red", .behavior = &probe_wide},
                                  {.class_name = "Pair"},
                                  {0}};
    sage_sim *dice = probe_make_sim(p, (sage_sim_desc){.seed = 3});
    for (size_t i = 0; i < CROWD; i++) crowd[i] = spawn_any(p, dice);
    size_t total = 0;
    for (int turn = 0; turn < 200; turn++) {
        change_some(p, dice, crowd);
        if (turn % 2) assert_ok(sage_sim_step(p->sim));
        if (turn % 60 == 50) assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
        if (turn % 60 == 53) assert_ok(sage_sim_restore(p->sim, p->snapshot));
        for (size_t i = 0; i < SAGE_COUNT(queries); i++)
            total += count_runs_as_ids(p->sim, queries[i], turn % 16 ? &probe_one : &probe_two);
        assert_null(sg_sim_validate(p->sim));
    }
    assert_true(total > (size_t)200 * CROWD);
    sage_sim_destroy(dice);
}

static void spawn_numbered(probe *p, sage_entity *crowd, int32_t count)
{
    for (int32_t i = 0; i < count; i++) {
        crowd[i] = SAGE_SPAWN(p->sim, i % 2 ? "Pair" : "Single", SAGE_WITH(probe_one, value, i));
        assert_ok(sage_entity_add_tag(crowd[i], "blue"));
    }
}

PROBE_TEST(a_loop_skips_what_it_despawns_or_untags_and_what_it_spawns)
{
    static sage_entity crowd[CROWD];
    spawn_numbered(p, crowd, CROWD);
    int32_t next = 0;
    SAGE_EACH_GET (entity, state, p->sim, probe_one, .tag = "blue") {
        assert_int_equal(entity.id, crowd[next].id);
        assert_int_equal(state->value, next);
        assert_ok(sage_entity_despawn(crowd[next + 1]) | sage_entity_remove_tag(crowd[next + 2], "blue"));
        assert_ok(sage_entity_add_tag(probe_spawn(p, "Single", "B"), "blue"));
        if (next % 300 == 0) assert_ok(sage_sim_step(p->sim)); // which may move the rest of the run
        next += 3;
    }
    assert_int_equal(next, CROWD);
}

PROBE_TEST(a_loop_follows_rows_that_a_step_moves)
{
    sage_entity crowd[40];
    spawn_numbered(p, crowd, SAGE_COUNT(crowd));
    for (size_t i = 0; i < 20; i++) assert_ok(sage_entity_despawn(crowd[i]));
    int32_t next = 20;
    SAGE_EACH_GET (entity, state, p->sim, probe_one, .tag = "blue") {
        assert_ptr_equal(state, SAGE_GET(entity, probe_one));
        assert_ok(sage_sim_step(p->sim));
        if (++next == 30) break;
    }
    assert_int_equal(next, 30);
}

static sage_run kept;

PROBE_REACTION(double_the_blue)
{
    assert_ok(sage_run_start_mutable(&kept, p->sim, (sage_query){0}, &probe_one));
    SAGE_EACH_MUT (entity, state, p->sim, probe_one, .tag = "blue") state->value *= 2;
    sage_run run;
    assert_fails(p->sim, sage_run_start_mutable(&run, p->sim, (sage_query){0}, &sage_named),
                 SAGE_ERROR_REFUSED, "sage_entity_set");
    return SAGE_PASS;
}

PROBE_TEST(only_a_behavior_may_write_through_runs)
{
    sage_entity crowd[200];
    spawn_numbered(p, crowd, SAGE_COUNT(crowd));
    SAGE_EACH_MUT (entity, state, p->sim, probe_one, .tag = "blue") fail();
    assert_error(sage_sim_error(p->sim), SAGE_ERROR_REFUSED, "outside a behavior");

    probe_spawn(p, "Single", "W");
    probe_when(p, "W.update", double_the_blue);
    assert_ok(sage_sim_step(p->sim));
    assert_false(sage_run_next(&kept));
    for (size_t i = 0; i < SAGE_COUNT(crowd); i++)
        assert_int_equal(SAGE_GET(crowd[i], probe_one)->value, 2 * i);
}

PROBE_TEST(runs_need_a_behavior_but_no_simulation)
{
    probe_spawn(p, "Single", "A");
    SAGE_EACH_GET (entity, state, NULL, probe_one, 0) fail();
    sage_run run;
    assert_fails(p->sim, sage_run_start_mutable(&run, p->sim, (sage_query){0}, NULL), SAGE_ERROR_INVALID,
                 "need a behavior");
    assert_false(sage_run_next(&run) || sage_run_refresh(&run, 0));
}

PROBE_TEST(runs_are_whole_when_there_is_no_memory_for_an_index)
{
    static sage_entity crowd[CROWD];
    for (size_t nth = 1; nth < 8; nth++) {
        probe_remake(p, (sage_sim_desc){0});
        spawn_numbered(p, crowd, CROWD);
        test_heap_fail_in(&p->heap, nth);
        assert_int_equal(count_runs_as_ids(p->sim, (sage_query){.tag = "blue"}, &probe_one), CROWD);
        test_heap_fail_in(&p->heap, 0);
        assert_null(sg_sim_validate(p->sim));
    }
    assert_true(p->heap.failures > 2);
}

int main(void)
{
    return suite_run();
}
