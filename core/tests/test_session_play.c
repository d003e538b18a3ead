// A match as its players and listeners see it.
#include "match.h"

#define ANYBODY ((sage_client_desc){0})

static void steer(match_member *member, float x, float y)
{
    assert_ok(sage_client_set_action(member->client, &run_action, (sage_action_value){x, y, true, 0}));
}

// Everybody moves the stick in every frame, so that no guess is ever right.
static void run_fidgeting(match *m, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        const float tick = (float)sage_sim_tick(m->sim);
        for (size_t i = 0; i < m->member_count; i++)
            steer(&m->members[i], sage_sinf(tick * 0.1F + (float)i), sage_cosf(tick * 0.07F));
        match_run(m, 1);
    }
}

static void count_event(void *user, const sage_event *event)
{
    (void)event;
    ++*(int *)user;
}

static void count_on(match_member *member, sage_certainty certainty, const char *type, int *count)
{
    assert_non_null(sage_bus_on(sage_client_bus(member->client, certainty), type, count_event, count).bus);
}

static void hashes_agree_through_jitter_loss_duplication_and_reordering(void **state)
{
    match *m = *state;
    m->conditions = (sage_link_conditions){0.075, 0.03, .loss = 0.2, .duplication = 0.2, .reordering = 0.2};
    match_open(m);
    for (int i = 0; i < SAGE_MAX_PLAYERS; i++) match_add(m, ANYBODY);
    run_fidgeting(m, 1500);
    for (size_t i = 0; i < m->member_count; i++) {
        assert_true(m->members[i].confirmed > 1300);
        assert_true(match_stats(&m->members[i]).rollbacks > 100);
        assert_int_equal(match_stats(&m->members[i]).resyncs, 0);
    }
    assert_int_equal(sage_server_get_stats(m->server).players, 0xFFFF);
}

static void eight_restless_players_take_under_8_kb_a_second_each(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    m->rocks = 2000;
    match_open(m);
    for (int i = 0; i < 8; i++) match_join(m, ANYBODY);
    const sage_server_stats before = sage_server_get_stats(m->server);
    run_fidgeting(m, 600);
    const sage_server_stats after = sage_server_get_stats(m->server);
    assert_in_range((after.bytes_sent - before.bytes_sent) / 8 / 10, 1000, 8000);
    assert_in_range(after.late_inputs - before.late_inputs, 0, 8 * 600 / 50);
}

static void an_action_shows_at_once_and_reaches_only_its_players_entity(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_join(m, ANYBODY);
    match_member *second = match_join(m, ANYBODY);
    match_run(m, 60);
    // It names another player, which counts for nothing.
    const sage_action_value value = {.x = 1, .down = true, .player = 0};
    assert_ok(SAGE_POST(sage_sim_bus(second->sim), "input", hop_action, value));
    assert_ok(sage_client_set_action(second->client, &gear_action, (sage_action_value){.x = 7}));
    match_run(m, 2);
    assert_int_equal(runner_of(second->sim, 1)->hops_seen, 1);
    assert_int_equal(runner_of(m->sim, 1)->hops_seen, 0);
    const uint64_t rollbacks = match_stats(second).rollbacks;
    match_run(m, 30);
    assert_int_equal(runner_of(m->sim, 1)->hopped_at, runner_of(second->sim, 1)->hopped_at);
    assert_true(runner_of(m->sim, 1)->gear == 7);
    assert_int_equal(runner_of(m->sim, 1)->hops_heard, 1);
    assert_int_equal(runner_of(m->sim, 0)->hops_heard + runner_of(m->sim, 0)->hops_seen, 0);
    assert_int_equal(match_stats(second).rollbacks, rollbacks);
}

static void no_tap_is_lost_within_a_frame_or_in_an_outage(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    for (int i = 0; i < 3; i++) match_tap(player, &hop_action);
    match_run(m, 20);
    assert_ok(sage_link_set_conditions(player->link, (sage_link_conditions){.loss = 1}, NULL));
    for (int i = 0; i < 5; i++) {
        match_tap(player, &hop_action);
        match_run(m, 20);
    }
    assert_true(sage_server_get_stats(m->server).late_inputs > 50);
    assert_ok(sage_link_set_conditions(player->link, m->conditions, NULL));
    match_run(m, 120);
    assert_int_equal(runner_of(m->sim, 0)->hops_seen, 8);
    assert_int_equal(runner_of(m->sim, 0)->hops_heard, 8);
    assert_true(sage_sim_tick(m->sim) - match_stats(player).confirmed_tick < 20);
}

static void keep_gear(void *user, const sage_event *event)
{
    test_trace_add(user, "%g", (double)SAGE_PAYLOAD(event, gear_action)->x);
}

static void flick(match_member *member, float x, bool down)
{
    assert_ok(
        sage_client_set_action(member->client, &gear_action, (sage_action_value){.x = x, .down = down}));
    assert_ok(sage_client_set_action(member->client, &gear_action, (sage_action_value){0}));
}

static void an_axis_that_comes_and_goes_between_two_ticks_keeps_its_value(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    test_trace heard = {0};
    sage_bus_on(sage_sim_bus(m->sim), "action:gear", keep_gear, &heard);
    flick(player, 3, true);
    match_run(m, 20);
    flick(player, 7, true);
    flick(player, 2, true);
    flick(player, 5, false);
    match_run(m, 20);
    assert_trace(&heard, "3 0 7 0 2 5 0");

    // Nor is one lost when its inputs all arrive late, and at once.
    assert_ok(sage_link_set_conditions(player->link, (sage_link_conditions){.loss = 1}, NULL));
    for (int i = 1; i <= 3; i++) {
        flick(player, (float)i, true);
        match_run(m, 5);
    }
    assert_ok(sage_link_set_conditions(player->link, m->conditions, NULL));
    match_run(m, 60);
    assert_trace(&heard, "1 0 2 0 3 0");
    assert_true(runner_of(player->sim, 0)->gears == 23);
}

static void drifting_axes_share_a_rollback_and_a_press_gets_one_at_once(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *usual = match_join(m, ANYBODY),
                 *eager = match_join(m, (sage_client_desc){.correction_ticks = 1});
    match_member *other = match_join(m, ANYBODY);
    run_fidgeting(m, 300);
    const sage_client_stats before[] = {match_stats(usual), match_stats(eager)};
    run_fidgeting(m, 300);
    assert_in_range(match_stats(eager).rollbacks - before[1].rollbacks, 290, 300);
    assert_in_range(match_stats(usual).rollbacks - before[0].rollbacks, 95, 105);
    assert_true(5 * (match_stats(usual).rerun_steps - before[0].rerun_steps) <
                2 * (match_stats(eager).rerun_steps - before[1].rerun_steps));
    for (int i = 0; i < 100; i++) {
        if (i % 10 == 0) match_tap(other, &hop_action);
        run_fidgeting(m, 1);
        assert_int_equal(runner_of(usual->sim, 2)->hops_seen, runner_of(eager->sim, 2)->hops_seen);
    }
}

static void a_late_player_goes_on_holding_what_they_held(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    steer(player, 0.5F, 0);
    match_run(m, 30);
    player->frozen = true;
    const float before = runner_of(m->sim, 0)->x;
    match_run(m, 100);
    assert_true(runner_of(m->sim, 0)->x == before + 50);
}

static void frames_with_no_step_change_nothing(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    match_join(m, ANYBODY);
    player->frozen = true;
    int idle = 0;
    for (int frame = 0; frame < 100; frame++) {
        run_fidgeting(m, 1);
        for (int i = 0; i < 4; i++) {
            const uint64_t hash = sage_sim_hash(player->sim);
            assert_ok(SAGE_POST(sage_sim_bus(player->sim), "input", hop_action,
                                (sage_action_value){.down = i & 1}));
            sage_advance advance;
            assert_ok(sage_client_advance(player->client, MATCH_STEP / 4, &advance));
            assert_true(advance.steps || sage_sim_hash(player->sim) == hash);
            idle += !advance.steps;
        }
    }
    assert_in_range(idle, 280, 320);
    assert_int_equal(match_stats(player).resyncs, 0);
}

static void changes_from_outside_are_refused_until_the_session_ends(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    sage_sim *const sims[] = {m->sim, player->sim};
    for (size_t i = 0; i < SAGE_COUNT(sims); i++) {
        assert_false(SAGE_SPAWN(sims[i], "Rock").id);
        assert_error(sage_sim_error(sims[i]), SAGE_ERROR_REFUSED, "during a session");
        assert_status(sage_sim_step(sims[i]), SAGE_ERROR_REFUSED);
        assert_null(sage_replay_create(sage_sim_bus(sims[i]), "", 1));
        assert_error(sage_sim_error(sims[i]), SAGE_ERROR_REFUSED, "during a session");
        assert_ok(
            SAGE_POST(sage_sim_bus(sims[i]), "cheat", sage_session_joined, (sage_session_join){.player = 5}));
        assert_ok(SAGE_EMIT(sage_sim_first(sims[i], (sage_query){0}), sage_session_joined,
                            (sage_session_join){.player = 5}));
    }
    match_run(m, 30);
    assert_null(runner_of(m->sim, 5));
    assert_int_equal(match_stats(player).resyncs, 0);
    sage_client_destroy(player->client);
    player->client = NULL;
    assert_true(SAGE_SPAWN(player->sim, "Rock").id);
}

static void input_delay_puts_off_an_action_and_shortens_the_prediction(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *eager = match_join(m, ANYBODY);
    match_member *patient = match_join(m, (sage_client_desc){.input_delay = 6});
    match_run(m, 400);
    assert_in_range(sage_sim_tick(eager->sim) - sage_sim_tick(patient->sim), 5, 7);
    const uint64_t tick = sage_sim_tick(patient->sim);
    match_tap(patient, &hop_action);
    match_run(m, 30);
    assert_int_equal(runner_of(m->sim, 1)->hopped_at, tick + 1 + 6);
}

static void prediction_stops_at_its_window_and_then_catches_up(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, (sage_client_desc){.max_prediction = 12});
    assert_ok(sage_link_set_conditions(player->link, (sage_link_conditions){.loss = 1}, NULL));
    match_run(m, 200);
    assert_int_equal(match_stats(player).tick, match_stats(player).confirmed_tick + 12);
    assert_true(match_stats(player).stalls > 150);
    assert_ok(sage_link_set_conditions(player->link, m->conditions, NULL));
    match_run(m, 60);
    assert_in_range(match_stats(player).tick - sage_sim_tick(m->sim), 1, 6);
}

static void the_clock_follows_drift_and_a_change_of_delay(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    player->frozen = true;
    const struct {
        double speed, delay;
    } phases[] = {{1.01, 0.075}, {0.99, 0.075}, {1, 0.2}, {1, 0.02}};
    for (size_t i = 0; i < SAGE_COUNT(phases); i++) {
        assert_ok(
            sage_link_set_conditions(player->link, (sage_link_conditions){.delay = phases[i].delay}, NULL));
        uint64_t late = 0;
        for (int frame = 0; frame < 1500; frame++) {
            if (frame == 300) late = sage_server_get_stats(m->server).late_inputs;
            match_run(m, 1);
            assert_ok(sage_client_advance(player->client, MATCH_STEP * phases[i].speed, NULL));
        }
        assert_int_equal(sage_server_get_stats(m->server).late_inputs, late);
        const uint64_t one_way = (uint64_t)(phases[i].delay * 60);
        assert_in_range(sage_sim_tick(player->sim) - sage_sim_tick(m->sim), one_way, one_way + 5);
        assert_true(fabs(match_stats(player).round_trip - 2 * phases[i].delay) < 0.035);
    }
}

static void listeners_hear_each_event_once_however_often_it_is_run(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    match_member *other = match_join(m, ANYBODY);
    run_fidgeting(m, 100);
    int predicted = 0, confirmed = 0, restores = 0;
    count_on(player, SAGE_CERTAINTY_PREDICTED, "runner:hopped", &predicted);
    count_on(player, SAGE_CERTAINTY_CONFIRMED, "runner:hopped", &confirmed);
    count_on(player, SAGE_CERTAINTY_PREDICTED, "sim:restored", &restores);
    match_tap(player, &hop_action);
    run_fidgeting(m, 2);
    assert_int_equal(predicted, 1);
    assert_int_equal(confirmed, 0);
    for (int i = 0; i < 200; i++) {
        match_tap(i % 3 ? player : other, &hop_action);
        run_fidgeting(m, 1 + i % 4);
    }
    run_fidgeting(m, 60);
    assert_true(match_stats(player).rerun_steps > 3000);
    assert_int_equal(predicted, 201);
    assert_int_equal(confirmed, 201);
    assert_int_equal(restores, 0);
}

static void an_event_that_a_correction_moves_and_remeasures_is_not_heard_again(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    steer(player, 1, 0);
    match_run(m, 100);
    int predicted = 0;
    count_on(player, SAGE_CERTAINTY_PREDICTED, "runner:hopped", &predicted);
    assert_ok(
        sage_link_set_conditions(player->link, (sage_link_conditions){.delay = 3.5 * MATCH_STEP}, NULL));
    match_tap(player, &hop_action);
    match_run(m, 1);
    const uint64_t guessed = runner_of(player->sim, 0)->hopped_at;
    match_run(m, 60);
    assert_in_range(runner_of(player->sim, 0)->hopped_at - guessed, 1, 3);
    assert_int_equal(predicted, 1);
}

static void keep_message(void *user, const sage_event *event)
{
    test_trace_add(user, "%s", SAGE_PAYLOAD(event, sage_connection_diverged)->message);
}

static void a_mismatch_names_tick_entity_and_field_and_is_repaired(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    match_member *other = match_join(m, ANYBODY);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(m->sim));
    test_trace heard = {0};
    sage_bus_on(sage_sim_bus(player->sim), "connection:diverged", keep_message, &heard);
    assert_null(sage_client_divergence(player->client));
    assert_trace(&m->roster, "+0 +1");
    // The server's second look runs through this join again.
    match_add(m, ANYBODY);
    while (!runner_of(m->sim, 2)) match_run(m, 1);
    player->quirk.nudge_at = sage_sim_tick(m->sim) + 2;
    match_run(m, 120);

    const sage_difference *found = sage_client_divergence(player->client);
    assert_non_null(found);
    assert_int_equal(found->tick, player->quirk.nudge_at);
    assert_int_equal(found->entity, sage_sim_find_id(m->sim, "runner-0").id);
    assert_contains(heard.text, "running.y is 100 here and 0 on the server");
    assert_int_equal(match_stats(player).resyncs, 1);
    assert_int_equal(match_stats(other).resyncs, 0);
    assert_true(runner_of(player->sim, 0)->y == 0);
    assert_true(sage_sim_tick(m->sim) - match_stats(player).confirmed_tick < 20);
    assert_trace(&m->roster, "+2");

    // Nor did the recorder notice it.
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);
    sage_sim *twin = m->make_sim(m, &other->quirk);
    sage_replay *replay = sage_replay_create(sage_sim_bus(twin), bytes.data, bytes.size);
    sage_replay_result result;
    while ((result = sage_replay_step(replay)) == SAGE_REPLAY_STEPPED) continue;
    assert_int_equal(result, SAGE_REPLAY_FINISHED);
    assert_int_equal(sage_sim_hash(twin), sage_sim_hash(m->sim));
    sage_replay_destroy(replay);
    sage_sim_destroy(twin);
    sage_writer_free(&bytes);
}

static void a_server_that_cannot_repeat_a_tick_sends_its_present(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    while (sage_sim_tick(m->sim) % 32 != 10) match_run(m, 1); // between two checkpoints
    const uint64_t tick = m->quirk.nudge_at = sage_sim_tick(m->sim) + 1;
    match_run(m, 1);
    m->quirk.nudge_at = 0;
    match_run(m, 60);
    assert_int_equal(sage_client_divergence(player->client)->tick, tick);
    assert_contains(m->log.last, "could not show that tick again");
    assert_true(runner_of(player->sim, 0)->y == 100);
    assert_int_equal(match_stats(player).resyncs, 1);
}

static void a_client_that_keeps_diverging_is_dropped(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    player->quirk.always = true;
    match_run(m, 200);
    assert_trace(&m->drops, "0:diverged");
    assert_int_equal(match_stats(player).reason, SAGE_DROP_DIVERGED);
}

static void a_recorded_match_replays_to_the_same_hash(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(m->sim));
    match_tap(match_join(m, ANYBODY), &hop_action);
    match_join(m, ANYBODY);
    run_fidgeting(m, 200);
    assert_ok(sage_server_kick(m->server, 1, NULL));
    match_run(m, 20);
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);

    sage_sim *twin = m->make_sim(m, &m->members[0].quirk);
    sage_replay *replay = sage_replay_create(sage_sim_bus(twin), bytes.data, bytes.size);
    while (sage_replay_step(replay) == SAGE_REPLAY_STEPPED) continue;
    assert_int_equal(sage_sim_tick(twin), sage_sim_tick(m->sim));
    assert_int_equal(sage_sim_hash(twin), sage_sim_hash(m->sim));
    assert_int_equal(runner_of(twin, 0)->hops_seen, 1);
    sage_replay_destroy(replay);
    sage_sim_destroy(twin);
    sage_writer_free(&bytes);
}

typedef struct many_sticks {
    char names[SAGE_MAX_SESSION_ACTIONS][24];
    sage_action actions[SAGE_MAX_SESSION_ACTIONS];
    sage_event_type types[SAGE_MAX_SESSION_ACTIONS];
    const sage_event_type *list[SAGE_MAX_SESSION_ACTIONS + 1];
    const sage_game *includes[2];
    sage_game game;
} many_sticks;

static sage_sim *make_many_sticks_sim(match *m, const match_quirk *quirk)
{
    (void)quirk;
    return sage_sim_create(&(sage_sim_desc){.game = &((many_sticks *)m->user)->game}, NULL);
}

static void changes_too_many_for_one_message_wait_their_turn(void **state)
{
    static many_sticks sticks;
    for (int i = 0; i < SAGE_MAX_SESSION_ACTIONS; i++) {
        snprintf(sticks.names[i], sizeof sticks.names[i], "action:s%d", i);
        sticks.actions[i] =
            (sage_action){.name = sticks.names[i] + strlen("action:"), .kind = SAGE_ACTION_TWO_AXIS};
        sticks.types[i] = (sage_event_type){.name = sticks.names[i],
                                            .payload = &sage_type_of_sage_action_value,
                                            .action = &sticks.actions[i]};
        sticks.list[i] = &sticks.types[i];
    }
    sticks.includes[0] = &sage_session_game;
    sticks.game = (sage_game){.events = sticks.list, .includes = sticks.includes};
    match *m = *state;
    m->user = &sticks;
    m->make_sim = make_many_sticks_sim;
    match_open(m);
    for (int i = 0; i < 4; i++) match_join(m, ANYBODY);
    for (size_t i = 0; i < 4 * SAGE_COUNT(sticks.types); i++) {
        const sage_action_value value = {.x = 0.5F, .y = -1, .down = true};
        assert_ok(sage_client_set_action(m->members[i % 4].client, &sticks.types[i / 4], value));
    }
    match_run(m, 60);
    for (uint32_t i = 0; i < 4; i++) {
        assert_true(sage_sim_action(m->sim, i, &sticks.types[SAGE_MAX_SESSION_ACTIONS - 1]).y == -1);
        assert_true(sage_sim_tick(m->sim) - match_stats(&m->members[i]).confirmed_tick < 5);
    }
}

static void a_running_match_allocates_nothing(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_join(m, ANYBODY);
    match_join(m, ANYBODY);
    run_fidgeting(m, 2200);
    const size_t requests = m->heap.requests;
    run_fidgeting(m, 500);
    assert_int_equal(m->heap.requests, requests);
}

static sage_reply fail_on_hop(void *user, const sage_event *event)
{
    (void)event;
    return sage_bus_fail(user, "no hopping");
}

static size_t count_failures(const sage_bus *bus)
{
    size_t count;
    sage_bus_failures(bus, &count);
    return count;
}

static void an_advance_lists_the_failures_of_all_its_ticks(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *member = match_join(m, ANYBODY);
    match_run(m, 30);
    sage_bus *const buses[] = {sage_sim_bus(m->sim),
                               sage_client_bus(member->client, SAGE_CERTAINTY_PREDICTED)};
    const char *const hops[] = {runner_hopped.name, NULL};
    for (size_t i = 0; i < SAGE_COUNT(buses); i++)
        assert_non_null(
            sage_bus_register(buses[i], &(sage_subscriber){"judge", fail_on_hop, buses[i], hops}).bus);
    match_tap(member, &hop_action);
    assert_status(sage_client_advance(member->client, 6 * MATCH_STEP, NULL), SAGE_ERROR_CALLBACK);
    assert_int_equal(count_failures(buses[1]), 1);
    sage_link_advance(member->link, MATCH_STEP);
    assert_status(sage_server_advance(m->server, 8 * MATCH_STEP, NULL), SAGE_ERROR_CALLBACK);
    assert_int_equal(count_failures(buses[0]), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCH_TEST(hashes_agree_through_jitter_loss_duplication_and_reordering),
        MATCH_TEST(eight_restless_players_take_under_8_kb_a_second_each),
        MATCH_TEST(an_action_shows_at_once_and_reaches_only_its_players_entity),
        MATCH_TEST(no_tap_is_lost_within_a_frame_or_in_an_outage),
        MATCH_TEST(an_axis_that_comes_and_goes_between_two_ticks_keeps_its_value),
        MATCH_TEST(drifting_axes_share_a_rollback_and_a_press_gets_one_at_once),
        MATCH_TEST(a_late_player_goes_on_holding_what_they_held),
        MATCH_TEST(frames_with_no_step_change_nothing),
        MATCH_TEST(changes_from_outside_are_refused_until_the_session_ends),
        MATCH_TEST(input_delay_puts_off_an_action_and_shortens_the_prediction),
        MATCH_TEST(prediction_stops_at_its_window_and_then_catches_up),
        MATCH_TEST(the_clock_follows_drift_and_a_change_of_delay),
        MATCH_TEST(listeners_hear_each_event_once_however_often_it_is_run),
        MATCH_TEST(an_event_that_a_correction_moves_and_remeasures_is_not_heard_again),
        MATCH_TEST(a_mismatch_names_tick_entity_and_field_and_is_repaired),
        MATCH_TEST(a_server_that_cannot_repeat_a_tick_sends_its_present),
        MATCH_TEST(a_client_that_keeps_diverging_is_dropped),
        MATCH_TEST(a_recorded_match_replays_to_the_same_hash),
        MATCH_TEST(changes_too_many_for_one_message_wait_their_turn),
        MATCH_TEST(a_running_match_allocates_nothing),
        MATCH_TEST(an_advance_lists_the_failures_of_all_its_ticks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
