// Time, the order of a step, random numbers and actions.
#include "probe.h"

#include <sage/internal/hosting.h>

#include <float.h>

static sage_advance advance(probe *p, double seconds)
{
    sage_advance result;
    assert_ok(sage_sim_advance(p->sim, seconds, &result));
    return result;
}

PROBE_TEST(a_simulation_reports_what_it_was_made_with)
{
    assert_string_equal(sage_sim_name(p->sim), "sim");
    assert_int_equal(sage_sim_step_rate(p->sim), 60);
    char name[] = "cave", level[] = "caves/one.glb";
    probe_remake(p, (sage_sim_desc){.name = name, .level = level, .step_rate = 50});
    name[0] = level[0] = 'x';
    assert_string_equal(sage_sim_name(p->sim), "cave");
    assert_string_equal(sage_sim_level(p->sim), "caves/one.glb");
    assert_true(sage_sim_dt(p->sim) == 0.02F);
    assert_ptr_equal(sage_sim_data(p->sim), p);
    assert_ptr_equal(sage_sim_schema(p->sim), sage_bus_schema(p->shared));
}

TEST(a_description_past_a_limit_or_without_a_game_is_refused)
{
    char level[SAGE_MAX_LEVEL_NAME + 2] = {0};
    memset(level, 'x', SAGE_MAX_LEVEL_NAME + 1);
    const struct {
        sage_sim_desc desc;
        const char *part;
    } cases[] = {
        {{0}, "game"},
        {{.game = &probe_game, .step_rate = SAGE_MAX_STEP_RATE + 1}, "10000"},
        {{.game = &probe_game, .max_entities = SAGE_MAX_ENTITIES + 1}, "16000000"},
        {{.game = &probe_game, .name = "thirty-two bytes make this name."}, "31"},
        {{.game = &probe_game, .level = level}, "1023"},
    };
    sage_error error = {0};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_sim_desc desc = cases[i].desc;
        desc.logger = TEST_QUIET;
        assert_null(sage_sim_create(&desc, &error));
        assert_in_range(error.status, SAGE_ERROR_LIMIT, SAGE_ERROR_INVALID);
        assert_contains(error.message, cases[i].part);
    }
    assert_null(sage_bus_create(&(sage_bus_desc){.logger = TEST_QUIET}, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "schema");
}

PROBE_TEST(time_comes_out_as_whole_steps_and_a_fraction)
{
    probe_remake(p, (sage_sim_desc){.step_rate = 8});
    assert_int_equal(advance(p, 0).steps, 0);
    assert_int_equal(advance(p, 0.0625).steps, 0);
    assert_true(sage_sim_fraction(p->sim) == 0.5);
    const sage_advance result = advance(p, 0.34375);
    assert_true(result.steps == 3 && result.fraction == 0.25 && result.dropped_seconds == 0);
    assert_int_equal(sage_sim_tick(p->sim), 3);
}

TEST(frames_at_any_rate_add_up_to_the_step_rate)
{
    const uint32_t rates[] = {30, 49, 60, 75, 144, 240};
    for (size_t i = 0; i < SAGE_COUNT(rates); i++) {
        sg_clock clock = {0};
        uint32_t steps = 0;
        for (uint32_t frame = 0; frame < 100 * rates[i]; frame++) {
            sage_advance result;
            assert_ok(sg_clock_advance(&clock, 1.0 / rates[i], &result, NULL));
            assert_true(result.fraction >= 0 && result.fraction < 1);
            if (60 % rates[i] == 0) assert_int_equal(result.steps, 60 / rates[i]);
            steps += result.steps;
        }
        assert_in_range(steps, 5999, 6000);
    }
}

PROBE_TEST(a_long_stall_runs_eight_steps_and_drops_the_rest)
{
    const sage_advance stall = advance(p, 5);
    assert_int_equal(stall.steps, 8);
    assert_true(fabs(stall.dropped_seconds - (5 - 8.0 / 60)) < 1e-9);
    const sage_advance next = advance(p, 1.0 / 60);
    assert_true(next.steps == 1 && next.dropped_seconds == 0);
    assert_int_equal(advance(p, DBL_MAX).steps, 8);
    assert_int_equal(advance(p, 1.0 / 60).steps, 1);
    probe_remake(p, (sage_sim_desc){.max_steps = 2});
    assert_int_equal(advance(p, 5).steps, 2);
}

PROBE_TEST(negative_or_non_finite_time_is_refused)
{
    const double fraction = advance(p, 0.01).fraction, wrong[] = {-0.001, NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < SAGE_COUNT(wrong); i++)
        assert_status(sage_sim_advance(p->sim, wrong[i], NULL), SAGE_ERROR_INVALID);
    assert_true(sage_sim_fraction(p->sim) == fraction);
    assert_int_equal(sage_sim_tick(p->sim), 0);
}

PROBE_REACTION(emit_tick)
{
    assert_ok(SAGE_SEND(call->self, call->self.id, probe_pong, (int32_t)sage_sim_tick(p->sim)));
    return SAGE_PASS;
}

PROBE_TEST(a_step_queues_timers_then_updates_in_insertion_order_then_drains)
{
    probe_spawn(p, "Pair", "A");
    const sage_entity b = probe_spawn(p, "Single", "B");
    probe_spawn(p, "Pair", "C");
    assert_ok(sage_entity_after(b, 1, &probe_bell));
    assert_ok(SAGE_POST_TO(p->bus, "test", b.id, probe_ping, 5));
    probe_when(p, "A.update", emit_tick);
    p->traced = PROBE_EVERYTHING;
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update A2.update B.update C.update C2.update B.ping5 B.bell A.pong1");
}

PROBE_TEST(a_failing_update_is_collected_and_the_steps_go_on)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_when(p, "A.update", probe_fail);
    p->traced = PROBE_UPDATE;
    sage_advance result;
    assert_fails(p->sim, sage_sim_advance(p->sim, 0.04, &result), SAGE_ERROR_CALLBACK, "no luck");
    assert_int_equal(result.steps, 2);
    assert_trace(&p->trace, "A.update A2.update A.update A2.update");
    size_t count = 0;
    const sage_failure *failures = sage_bus_failures(p->bus, &count);
    assert_int_equal(count, 2);
    assert_null(failures[1].event);
    assert_int_equal(failures[1].entity, a.id);
    assert_string_equal(failures[1].behavior, "one");
}

PROBE_TEST(the_generator_follows_its_seed_and_is_part_of_snapshots)
{
    sage_sim *same = probe_make_sim(p, (sage_sim_desc){0}),
             *other = probe_make_sim(p, (sage_sim_desc){.seed = 1});
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    const uint32_t first = sage_random_u32(p->sim);
    assert_int_equal(sage_random_u32(same), first);
    assert_int_not_equal(sage_random_u32(other), first);
    assert_int_not_equal(sage_random_u32(p->sim), first);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_random_u32(p->sim), first);
    sage_sim_destroy(same);
    sage_sim_destroy(other);
}

PROBE_TEST(random_numbers_cover_their_range_evenly_and_stay_inside_it)
{
    int counts[5] = {0}, low_third = 0;
    sage_vec3 sum = {0};
    for (int i = 0; i < 10000; i++) {
        const int32_t die = sage_random_int(p->sim, -2, 2);
        assert_in_range(die + 2, 0, 4);
        counts[die + 2]++;
        // A plain remainder would put half of these in the lowest third.
        low_third += sage_random_int(p->sim, INT32_MIN, (1 << 30) - 1) < -(1 << 30);
        const float number = sage_random_float(p->sim, 2, 3);
        assert_true(number >= 2 && number <= 3);
        const sage_vec3 direction = sage_random_direction(p->sim);
        assert_true(fabsf(sage_vec3_length(direction) - 1) < 1e-5F);
        sum = sage_vec3_add(sum, direction);
    }
    for (size_t i = 0; i < 5; i++) assert_in_range(counts[i], 1800, 2200);
    assert_in_range(low_third, 3100, 3550);
    assert_true(sage_vec3_length(sum) < 300);
    assert_int_equal(sage_random_int(p->sim, 7, 3), 7);
    assert_int_not_equal(sage_random_int(p->sim, INT32_MIN, INT32_MAX), INT32_MIN);
}

PROBE_TEST(a_vector_is_drawn_x_first)
{
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    const sage_vec3 three = sage_random_vec3(p->sim, (sage_vec3){0, 10, 20}, (sage_vec3){1, 11, 21});
    const sage_vec2 two = sage_random_vec2(p->sim, (sage_vec2){30, 40}, (sage_vec2){31, 41});
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    const float drawn[] = {three.x, three.y, three.z, two.x, two.y};
    for (int i = 0; i < 5; i++)
        assert_true(drawn[i] == sage_random_float(p->sim, (float)i * 10, (float)i * 10 + 1));
}

static void press(probe *p, bool down, uint8_t player)
{
    assert_ok(SAGE_POST(p->bus, "input", probe_jump,
                        (sage_action_value){.x = down, .down = down, .player = player}));
}

PROBE_REACTION(note_jump)
{
    const sage_action_state jump = sage_entity_action(call->self, &probe_jump);
    test_trace_add(&p->trace, "%s:%s%s%s", call->state->label, jump.down ? "D" : "", jump.pressed ? "P" : "",
                   jump.released ? "R" : "");
    return SAGE_PASS;
}

static void step(probe *p, int steps)
{
    while (steps--) assert_ok(sage_sim_step(p->sim));
}

PROBE_TEST(a_press_shows_in_one_update_however_many_drains_and_steps_follow)
{
    probe_spawn(p, "Single", "A");
    probe_when(p, "A.update", note_jump);
    p->traced = 0;
    press(p, true, 0);
    assert_ok(sage_bus_drain(p->bus));
    assert_ok(sage_bus_drain(p->bus));
    step(p, 2);
    press(p, false, 0);
    step(p, 2);
    press(p, true, 0);
    press(p, false, 0);
    step(p, 2);
    assert_trace(&p->trace, "A:DP A:D A:R A: A:PR A:");
}

PROBE_TEST(a_player_entity_hears_and_reads_only_its_own_player)
{
    SAGE_SPAWN(p->sim, "Player", SAGE_WITH(probe_one, label, "A"));
    SAGE_SPAWN(p->sim, "Player", SAGE_WITH(probe_one, label, "B"), SAGE_WITH(sage_player, index, 3));
    probe_spawn(p, "Single", "C");
    probe_when(p, "A.update", note_jump);
    probe_when(p, "B.update", note_jump);
    probe_when(p, "C.update", note_jump);
    press(p, true, 3);
    step(p, 1);
    assert_trace(&p->trace, "A: B:DP C: B.jump C.jump");
}

PROBE_TEST(held_actions_are_part_of_the_state)
{
    const uint64_t idle = sage_sim_hash(p->sim);
    assert_ok(SAGE_POST(p->bus, "input", probe_move,
                        (sage_action_value){.x = 0.5F, .y = -1, .down = true, .player = 1}));
    assert_ok(sage_bus_drain(p->bus));
    assert_int_not_equal(sage_sim_hash(p->sim), idle);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(SAGE_POST(p->bus, "input", probe_move, (sage_action_value){.player = 1}));
    step(p, 1);
    assert_false(sage_sim_action(p->sim, 1, &probe_move).down);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    const sage_action_state move = sage_sim_action(p->sim, 1, &probe_move);
    assert_true(move.x == 0.5F && move.y == -1 && move.down && move.pressed && !move.released);
    assert_false(sage_sim_action(p->sim, 0, &probe_move).down);
}

PROBE_REACTION(fake_a_press)
{
    assert_ok(SAGE_EMIT(call->self, probe_jump, (sage_action_value){.x = 1, .down = true}));
    return SAGE_PASS;
}

PROBE_TEST(an_action_that_a_behavior_emits_is_heard_but_not_held)
{
    probe_spawn(p, "Single", "A");
    probe_when(p, "A.update", fake_a_press);
    step(p, 1);
    assert_trace(&p->trace, "A.jump");
    assert_false(sage_sim_action(p->sim, 0, &probe_jump).down);
}

PROBE_TEST(an_undeclared_action_or_a_player_past_the_limit_is_an_error)
{
    assert_false(sage_sim_action(p->sim, SAGE_MAX_PLAYERS, &probe_jump).down);
    assert_false(sage_sim_action(p->sim, 0, &probe_ping).down);
    assert_int_equal(p->log.errors, 2);
    assert_status(SAGE_POST(p->bus, "input", probe_jump, (sage_action_value){.player = SAGE_MAX_PLAYERS}),
                  SAGE_ERROR_LIMIT);
}

int main(void)
{
    return suite_run();
}
