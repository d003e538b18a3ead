// Losing a connection, coming back, and what listeners hear of it.
#include "match.h"

#include <sage/internal/lobby.h>

#define ANYBODY ((sage_client_desc){0})
#define DIALER ((sage_client_desc){.identity = 7, .dial = match_dial, .timeout_seconds = 0.5})
#define SILENCE ((sage_link_conditions){.loss = 1})

typedef struct heard {
    int hops, gaps;
    test_trace news;
} heard;

static void hear(void *user, const sage_event *event)
{
    heard *so_far = user;
    so_far->hops += event->type == &runner_hopped;
    so_far->gaps += event->type == &sage_connection_gap;
}

static void hear_news(void *user, const sage_event *event)
{
    const sage_connection_news *news = event->payload;
    test_trace_add(&((heard *)user)->news, "%s(%s)", strrchr(event->type->name, ':') + 1,
                   sage_drop_reason_name(news->reason));
}

static void listen_to(const match_member *member, heard *so_far)
{
    sage_bus *confirmed = sage_client_bus(member->client, SAGE_CERTAINTY_CONFIRMED);
    sage_bus_on(confirmed, "runner:hopped", hear, so_far);
    sage_bus_on(confirmed, "sage:connection:gap", hear, so_far);
    sage_bus_on(sage_sim_bus(member->sim), "connection:*", hear_news, so_far);
    sage_bus_on(sage_sim_bus(member->sim), "sage:connection:lost", hear_news, so_far);
}

static void hop(match *m, match_member *member, int times, int frames_apart)
{
    for (int i = 0; i < times; i++) {
        match_tap(member, &hop_action);
        match_run(m, frames_apart);
    }
}

static void a_lost_connection_is_dialed_again_and_no_confirmed_event_is_missed(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, DIALER), *other = match_join(m, ANYBODY);
    heard so_far = {0};
    listen_to(player, &so_far);
    const uint64_t first = match_stats(player).confirmed_tick, confirmed = player->confirmed;
    hop(m, other, 20, 10);
    assert_ok(sage_link_set_conditions(player->link, SILENCE, NULL));
    hop(m, other, 4, 10);
    assert_int_equal(match_stats(player).state, SAGE_CLIENT_RECONNECTING);
    hop(m, other, 26, 10);
    match_run(m, 60);
    assert_true(so_far.hops == 50 && !so_far.gaps);
    assert_int_equal(player->confirmed - confirmed, match_stats(player).confirmed_tick - first);
    assert_trace(&so_far.news, "lost(timed_out) opened(none)");
    assert_trace(&m->roster, "+0 +1 -0:closed:held +0!");
    assert_int_equal(sage_server_get_stats(m->server).resyncs, 0);
}

static void reconnecting_by_hand_and_with_no_identity_misses_none_either(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, (sage_client_desc){.timeout_seconds = 0.5}),
                 *other = match_join(m, ANYBODY);
    heard so_far = {0};
    listen_to(player, &so_far);
    assert_ok(sage_link_set_conditions(player->link, SILENCE, NULL));
    hop(m, other, 25, 4);
    assert_ok(sage_client_reconnect(player->client, sage_link_client_end(match_link(m))));
    hop(m, other, 25, 4);
    match_run(m, 60);
    assert_true(so_far.hops == 50 && !so_far.gaps);
}

// As a tab that a browser has frozen.
static heard heard_after_freezing(match *m, int hops)
{
    static heard so_far;
    so_far = (heard){0};
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, DIALER), *other = match_join(m, ANYBODY);
    listen_to(player, &so_far);
    player->frozen = true;
    hop(m, other, hops, 20);
    player->frozen = false;
    match_run(m, 240);
    assert_trace(&m->roster, "+0 +1 -0:timed_out:held +0!");
    assert_int_equal(runner_of(player->sim, 1)->hops_seen, hops);
    assert_true(sage_sim_tick(m->sim) - match_stats(player).confirmed_tick < 20);
    return so_far;
}

static void within_the_bound_every_tick_is_caught_up(void **state)
{
    const heard so_far = heard_after_freezing(*state, 42);
    assert_true(so_far.hops == 42 && !so_far.gaps);
}

static void past_the_bound_listeners_are_told_of_the_gap(void **state)
{
    const heard so_far = heard_after_freezing(*state, 66);
    assert_true(so_far.hops < 66 && so_far.gaps == 1);
}

static void a_resynchronization_misses_not_even_the_tick_that_differed(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player = match_join(m, ANYBODY), *other = match_join(m, ANYBODY);
    heard so_far = {0};
    listen_to(player, &so_far);
    for (uint64_t round = 0; round < 3; round++) {
        // One of them is a checkpoint's own tick.
        while (sage_sim_tick(other->sim) % 32 != 10) match_run(m, 1);
        player->quirk.nudge_at = sage_sim_tick(other->sim) + 21 + round;
        hop(m, other, 50, 1);
        match_run(m, 60);
    }
    assert_int_equal(match_stats(player).resyncs, 3);
    assert_true(so_far.hops == 150 && !so_far.gaps);
}

static void a_tick_that_the_server_cannot_repeat_is_a_gap(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    heard so_far = {0};
    listen_to(match_join(m, ANYBODY), &so_far);
    while (sage_sim_tick(m->sim) % 32 != 10) match_run(m, 1);
    m->quirk.nudge_at = sage_sim_tick(m->sim) + 1;
    match_run(m, 1);
    m->quirk.nudge_at = 0;
    match_run(m, 60);
    assert_int_equal(so_far.gaps, 1);
}

static void the_waits_grow_and_at_last_it_gives_up(void **state)
{
    match *m = *state;
    match_open(m);
    sage_client_desc desc = DIALER;
    desc.reconnect_seconds = 20;
    match_member *player = match_join(m, desc);
    heard so_far = {0};
    listen_to(player, &so_far);
    sage_server_destroy(m->server);
    m->server = NULL;
    int frames = 0;
    for (int most = 15; match_stats(player).state != SAGE_CLIENT_CLOSED;
         most = most < 240 ? 2 * most : most) {
        const int began = frames;
        for (const uint32_t dials = player->dials; player->dials == dials; frames++) match_run(m, 1);
        assert_in_range(frames - began, most / 2, most + 2);
    }
    assert_in_range(frames, 20 * 60, 24 * 60 + 2);
    assert_contains(sage_client_error(player->client)->message, "nobody answers");
    assert_trace(&so_far.news, "lost(shutdown) closed(closed)");
}

static void a_refusal_or_a_first_connection_is_not_tried_again(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *kicked = match_join(m, DIALER);
    assert_ok(sage_server_kick(m->server, 0, NULL));
    match_run(m, 2);
    match_member *replaced = match_join(m, DIALER);
    match_join(m, DIALER);
    m->conditions = SILENCE;
    match_member *unheard = match_add(m, DIALER);
    match_run(m, 120);
    assert_int_equal(match_stats(kicked).reason, SAGE_DROP_KICKED);
    assert_int_equal(match_stats(replaced).reason, SAGE_DROP_REPLACED);
    assert_int_equal(match_stats(unheard).state, SAGE_CLIENT_CLOSED);
    assert_int_equal(kicked->dials + replaced->dials + unheard->dials, 0);
}

static void clients_that_share_an_identity_each_keep_a_seat_of_their_own(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    sage_client_desc desc = DIALER;
    desc.shared_identity = true;
    match_member *first = match_join(m, desc), *second = match_join(m, desc);
    assert_trace(&m->roster, "+0 +1");

    // The second comes back while the first's seat is only held.
    first->frozen = true;
    match_run(m, 6 * 60);
    assert_ok(sage_link_set_conditions(second->link, SILENCE, NULL));
    match_run(m, 120);
    assert_trace(&m->roster, "-0:timed_out:held -1:closed:held +1!");

    // A program that crashed is started again at once, and then another that closed in good order.
    match_member *third = match_join(m, desc);
    third->frozen = true;
    match_member *fourth = match_join(m, desc);
    assert_ok(sage_client_close(fourth->client, SAGE_DROP_CLOSED, NULL));
    match_run(m, 10);
    match_join(m, desc);
    assert_trace(&m->roster, "+0! -0:replaced:held +0! -0:closed:held +0!");
}

static void a_kept_seat_waits_for_its_player_until_the_server_frees_it(void **state)
{
    match *m = *state;
    m->desc = (sage_server_desc){.max_players = 1, .seat_hold_seconds = 0.5, .keep_seats = true};
    match_open(m);
    assert_ok(sage_client_close(match_join(m, DIALER)->client, SAGE_DROP_LEFT, NULL));
    const match_member *stranger = match_add(m, ANYBODY);
    match_run(m, 60);
    assert_int_equal(match_stats(stranger).reason, SAGE_DROP_FULL);
    assert_ok(sage_client_close(match_join(m, DIALER)->client, SAGE_DROP_CLOSED, NULL));
    match_run(m, 60);
    assert_int_equal(sage_server_get_stats(m->server).held_seats, 0);
    assert_ok(sage_server_kick(m->server, 0, NULL));
    match_join(m, ANYBODY);
    assert_trace(&m->roster, "+0 -0:left:held +0! -0:closed:held -0:kicked +0");
}

static void a_match_that_ends_is_heard_to_its_last_tick(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *runner = match_join(m, ANYBODY), *watcher = match_join(m, DIALER);
    heard so_far = {0};
    listen_to(watcher, &so_far);
    watcher->frozen = true;
    hop(m, runner, 2, 10);
    const uint64_t last = sage_sim_tick(m->sim);
    sg_server_end_match(m->server);
    sage_server_destroy(m->server);
    m->server = NULL;
    watcher->frozen = false;
    match_run(m, 2);
    assert_int_equal(so_far.hops, 2);
    assert_int_equal(match_stats(watcher).confirmed_tick, last);
    assert_int_equal(match_stats(runner).confirmed_tick, last);
    assert_trace(&so_far.news, "closed(shutdown)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_lost_connection_is_dialed_again_and_no_confirmed_event_is_missed),
        MATCH_TEST(reconnecting_by_hand_and_with_no_identity_misses_none_either),
        MATCH_TEST(within_the_bound_every_tick_is_caught_up),
        MATCH_TEST(past_the_bound_listeners_are_told_of_the_gap),
        MATCH_TEST(a_resynchronization_misses_not_even_the_tick_that_differed),
        MATCH_TEST(a_tick_that_the_server_cannot_repeat_is_a_gap),
        MATCH_TEST(a_match_that_ends_is_heard_to_its_last_tick),
        MATCH_TEST(the_waits_grow_and_at_last_it_gives_up),
        MATCH_TEST(a_refusal_or_a_first_connection_is_not_tried_again),
        MATCH_TEST(clients_that_share_an_identity_each_keep_a_seat_of_their_own),
        MATCH_TEST(a_kept_seat_waits_for_its_player_until_the_server_frees_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
