// Joining, leaving, and clients that misbehave.
#include "match.h"
#include "memory_cap.h"
#include "session/wire.h"
#include "stored.h"

#define ANYBODY ((sage_client_desc){0})
#define SILENCE ((sage_link_conditions){.loss = 1})

static void assert_closed(const match_member *member, sage_drop_reason reason, const char *message)
{
    assert_int_equal(match_stats(member).state, SAGE_CLIENT_CLOSED);
    assert_string_equal(sage_drop_reason_name(match_stats(member).reason), sage_drop_reason_name(reason));
    assert_contains(sage_client_error(member->client)->message, message);
}

static void a_late_joiner_gets_a_large_world_in_pieces(void **state)
{
    match *m = *state;
    m->conditions = (sage_link_conditions){0.075, 0.03, .loss = 0.1, .duplication = 0.1, .reordering = 0.1};
    m->rocks = 40000;
    m->noisy = true;
    match_open(m);
    match_member *first = match_join(m, (sage_client_desc){.name = "Zoë"});
    assert_ok(sage_client_set_action(first->client, &run_action, (sage_action_value){0.25F, 0, true, 0}));
    match_run(m, 20);
    match_member *late = match_join(m, ANYBODY);
    match_run(m, 20);
    assert_true(match_stats(late).bytes_received > (uint64_t)SG_PIECE_WINDOW * SG_PIECE_SIZE);
    assert_int_equal(sage_sim_find(late->sim, (sage_query){.class_name = "Rock"}, NULL, 0), 40000);
    assert_int_equal(match_stats(late).players, 3);
    assert_int_equal(match_stats(late).resyncs, 0);
    assert_trace(&m->roster, "+0Zoë +1");
}

static void everybody_hears_the_same_comings_and_goings(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    m->desc.timeout_seconds = 1;
    match_open(m);
    match_member *watcher = match_join(m, ANYBODY);
    test_trace predicted = {0}, confirmed = {0};
    match_trace_roster(sage_client_bus(watcher->client, SAGE_CERTAINTY_PREDICTED), &predicted);
    match_trace_roster(sage_client_bus(watcher->client, SAGE_CERTAINTY_CONFIRMED), &confirmed);
    match_member *leaver = match_join(m, ANYBODY);
    match_member *lost = match_join(m, ANYBODY);
    match_member *kicked = match_join(m, ANYBODY);
    sage_client_destroy(leaver->client);
    leaver->client = NULL;
    assert_ok(sage_link_set_conditions(lost->link, SILENCE, NULL));
    match_run(m, 100);
    assert_ok(sage_server_kick(m->server, 3, "no\nswearing"));
    assert_status(sage_server_kick(m->server, 1, NULL), SAGE_ERROR_NOT_FOUND);
    match_run(m, 300);
    assert_closed(kicked, SAGE_DROP_KICKED, "no swearing");
    assert_closed(lost, SAGE_DROP_CLOSED, "lost");
    assert_trace(&m->roster, "+0 +1 +2 +3 -1:left -2:timed_out -3:kicked");
    assert_trace(&predicted, "+1 +2 +3 -1:left -2:timed_out -3:kicked");
    assert_trace(&confirmed, "+1 +2 +3 -1:left -2:timed_out -3:kicked");

    sage_server_destroy(m->server);
    m->server = NULL;
    match_run(m, 10);
    assert_closed(watcher, SAGE_DROP_SHUTDOWN, "stopped");
}

static void a_seat_is_held_for_its_identity_and_then_given_up(void **state)
{
    match *m = *state;
    m->desc = (sage_server_desc){.max_players = 1, .timeout_seconds = 1, .seat_hold_seconds = 2};
    match_open(m);
    match_member *player = match_join(m, (sage_client_desc){.identity = 77, .timeout_seconds = 0.5});
    assert_ok(sage_client_set_action(player->client, &run_action, (sage_action_value){1, 0, true, 0}));
    match_tap(player, &hop_action);
    match_run(m, 10);
    assert_ok(sage_link_set_conditions(player->link, SILENCE, NULL));
    match_run(m, 40);
    assert_closed(player, SAGE_DROP_TIMED_OUT, "has not answered for 0.5 seconds");
    const float x = runner_of(m->sim, 0)->x;
    const match_member *stranger = match_add(m, (sage_client_desc){.identity = 78});
    match_run(m, 20);
    assert_closed(stranger, SAGE_DROP_FULL, "all 1 seats");
    assert_true(runner_of(m->sim, 0)->x == x);
    assert_int_equal(sage_server_get_stats(m->server).held_seats, 1);

    assert_ok(sage_client_reconnect(player->client, sage_link_client_end(match_link(m))));
    match_run(m, 30);
    assert_int_equal(runner_of(player->sim, 0)->hops_seen, 1);
    assert_true(runner_of(m->sim, 0)->x > x);
    assert_trace(&m->roster, "+0 -0:closed:held +0!");

    match_member *twin = match_join(m, (sage_client_desc){.identity = 77});
    assert_closed(player, SAGE_DROP_REPLACED, "connected again");
    twin->frozen = true;
    match_run(m, 200);
    assert_trace(&m->roster, "-0:replaced:held +0! -0:timed_out:held -0:timed_out");
    assert_null(runner_of(m->sim, 0));
}

static sage_status check_token(void *user, sage_hello *hello, sage_error *error)
{
    (void)user;
    if (strcmp(hello->token, "sesame") != 0)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "wrong word for %s", hello->room);
    snprintf(hello->name, sizeof hello->name, "checked");
    return SAGE_OK;
}

static void the_game_checks_each_token(void **state)
{
    match *m = *state;
    m->desc.admit = check_token;
    match_open(m);
    const match_member *guesser = match_add(m, (sage_client_desc){.room = "cave", .token = "barley"});
    match_join(m, (sage_client_desc){.token = "sesame", .name = "claimed"});
    assert_closed(guesser, SAGE_DROP_DENIED, "wrong word for cave");
    assert_trace(&m->roster, "+0checked");
    assert_int_equal(sage_server_get_stats(m->server).drops[SAGE_DROP_DENIED], 1);
}

static SAGE_CLASS(Extra, SAGE_BEHAVIORS(&sage_named));
static SAGE_GAME(newer, SAGE_CLASSES(&Extra), SAGE_INCLUDES(&runner_game));

static void another_schema_level_step_rate_or_physics_is_refused(void **state)
{
    const struct {
        sage_sim_desc desc;
        const char *message;
    } cases[] = {
        {{.game = &newer, .level = "track"}, "another version of the game"},
        {{.game = &runner_game, .level = "beach"}, "the server's level is \"track\""},
        {{.game = &runner_game, .level = "track", .level_hash = 1}, "has changed"},
        {{.game = &runner_game, .level = "track", .step_rate = 30}, "step rate"},
        {{.game = &runner_game, .level = "track", WITH_PHYSICS(0xAB)},
         "physics computes other bits: its fingerprint is 0000000000000000, and the client's "
         "00000000000000ab"},
    };
    match *m = *state;
    match_open(m);
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_sim_desc desc = cases[i].desc;
        desc.logger = TEST_QUIET;
        const match_member *member = match_add(m, (sage_client_desc){.sim = sage_sim_create(&desc, NULL)});
        match_run(m, 20);
        assert_closed(member, SAGE_DROP_VERSION, cases[i].message);
    }
    assert_contains(m->drop_message, "physics");
    assert_trace(&m->roster, "");
}

static void send_bytes(sage_transport end, const void *bytes, size_t size)
{
    end.send(end.user, bytes, size);
}

static void bad_messages_drop_their_sender_and_nobody_else(void **state)
{
    // An input starts: kind, stamp, serial, first missing tick, bits, newest tick, first input's tick.
    static const uint8_t huge[SAGE_MAX_PACKET_SIZE + 1] = {SG_INPUT};
    const struct {
        const void *bytes;
        size_t size;
        const char *message;
    } cases[] = {
        {huge, sizeof huge, "had 1201 bytes"},
        {"", 0, "kind 0"},
        {(const uint8_t[]){SG_TICKS, 1, 0, 0, 0, 0}, 6, "kind 7"},
        {(const uint8_t[]){SG_INPUT, 0}, 2, "an input"},
        {(const uint8_t[]){SG_INPUT, 0, 0, 9, 1, 0, 0, 1}, 8, "an input"},                       // serial
        {(const uint8_t[]){SG_INPUT, 0, 0, 1, 1, 0, 255, 127, 1}, 9, "an input"},                // the future
        {(const uint8_t[]){SG_INPUT, 0, 0, 1, 1, 0, 0, 1, 1, 3 << 3}, 10, "an input"},           // action 3
        {(const uint8_t[]){SG_INPUT, 0, 0, 1, 1, 0, 0, 1, 1, 2 << 3, 255, 255}, 12, "an input"}, // gear 16
        {(const uint8_t[]){SG_INPUT, 0, 0, 1, 1, 0, 0, 1, 1, 2 << 3, 0, 0}, 12, "an input"},     // negative
        {(const uint8_t[]){SG_SYNC, 0, 0, 2, SG_WANT_PAST, 255, 127, [17] = 0}, 18,
         "a request for the state"},
    };
    match *m = *state;
    match_open(m);
    const match_member *bystander = match_join(m, ANYBODY);
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        const match_member *member = match_join(m, ANYBODY);
        // The same message with every value in range does no harm.
        send_bytes(sage_link_client_end(member->link),
                   (const uint8_t[]){SG_INPUT, 0, 0, 1, 1, 0, 0, 1, 1, 2 << 3, 0, 128}, 12);
        match_run(m, 2);
        assert_trace(&m->drops, "");
        send_bytes(sage_link_client_end(member->link), cases[i].bytes, cases[i].size);
        match_run(m, 2);
        assert_trace(&m->drops, "1:malformed");
        assert_closed(member, SAGE_DROP_MALFORMED, cases[i].message);
    }
    assert_int_equal(match_stats(bystander).state, SAGE_CLIENT_PLAYING);
    assert_int_equal(match_stats(bystander).resyncs, 0);
}

static void a_state_past_the_limit_is_refused_before_room_is_made_for_it(void **state)
{
    match *m = *state;
    match_open(m);
    const match_member *member = match_add(m, ANYBODY);
    for (int frame = 0; frame < 10 && match_stats(member).state != SAGE_CLIENT_SYNCING; frame++)
        match_run(m, 1);
    assert_int_equal(match_stats(member).state, SAGE_CLIENT_SYNCING);
    // Its kind and serial, 33 MiB and a byte as the size of the whole, and its index, tick and time.
    static const uint8_t piece[9 + SG_PIECE_SIZE] = {SG_PIECE, 1, 0x81, 0x80, 0xC0, 0x10, 0, 0, 1};
    send_bytes(sage_link_server_end(member->link), piece, sizeof piece);
    test_cap_memory(16);
    sage_link_advance(member->link, MATCH_STEP);
    sage_client_advance(member->client, MATCH_STEP, NULL);
    test_lift_memory_cap();
    assert_closed(member, SAGE_DROP_MALFORMED, "of kind 5");
}

static void another_revision_is_refused_by_name(void **state)
{
    match *m = *state;
    match_open(m);
    // Hellos as far as they stay the same. The first is release 1.0's, which has no revision.
    const uint8_t hellos[][7] = {{SG_HELLO, 'S', 'A', 'G', 'E', 1, SAGE_REVISION},
                                 {SG_HELLO, 'S', 'A', 'G', 'E', SG_PROTOCOL_VERSION, SAGE_REVISION + 1}};
    for (size_t i = 0; i < SAGE_COUNT(hellos); i++) {
        send_bytes(sage_link_client_end(match_link(m)), hellos[i], sizeof hellos[i]);
        match_run(m, 1);
        assert_trace(&m->drops, "-1:version");
        char message[96];
        snprintf(message, sizeof message,
                 "the client has revision %d of the engine's rules, and the server %d",
                 i ? SAGE_REVISION + 1 : 1, SAGE_REVISION);
        assert_string_equal(m->drop_message, message);
    }
}

static void strangers_are_turned_away(void **state)
{
    match *m = *state;
    match_open(m);
    send_bytes(sage_link_client_end(match_link(m)), "GET / HTTP/1.1", 14);
    send_bytes(sage_link_client_end(match_link(m)), "\1SAGE\4", 6);
    match_run(m, 1);
    assert_trace(&m->drops, "-1:malformed -1:version");
    assert_contains(m->drop_message, "protocol 4");

    for (int i = 0; i < SAGE_MAX_WAITING_CONNECTIONS; i++) match_link(m);
    sage_link *extra = m->links[m->link_count++] = sage_link_create(&(sage_link_desc){0}, NULL);
    assert_status(sage_server_accept(m->server, sage_link_server_end(extra)), SAGE_ERROR_LIMIT);
    match_run(m, 60 * SAGE_DEFAULT_TIMEOUT_SECONDS + 2);
    const sage_server_stats stats = sage_server_get_stats(m->server);
    assert_int_equal(stats.drops[SAGE_DROP_TIMED_OUT], SAGE_MAX_WAITING_CONNECTIONS);
    assert_int_equal(stats.connections, 0);
}

static void flooding_and_falling_behind_are_dropped(void **state)
{
    static const uint8_t stale_input[] = {SG_INPUT, 0, 0, 1, 1, 0, 0, 1};
    match *m = *state;
    match_open(m);
    const match_member *loud = match_join(m, ANYBODY);
    match_member *slow = match_join(m, ANYBODY);
    slow->frozen = true;
    for (int frame = 0; frame < SG_HISTORY + 10; frame++) {
        for (int i = 0; i < 10; i++)
            send_bytes(sage_link_client_end(loud->link), stale_input, sizeof stale_input);
        send_bytes(sage_link_client_end(slow->link), stale_input, sizeof stale_input);
        match_run(m, 1);
    }
    assert_trace(&m->drops, "0:flooding 1:too_slow");
}

// Passes messages on, now and then with a byte changed or the end cut off.
typedef struct damager {
    sage_transport inner;
    uint64_t dice;
} damager;

static void damaged_send(void *user, const void *bytes, size_t size)
{
    damager *each = user;
    uint8_t copy[SAGE_MAX_PACKET_SIZE];
    assert_in_range(size, 1, sizeof copy);
    memcpy(copy, bytes, size);
    const uint64_t dice = each->dice = sage_hash_u64(sage_hash_u64(each->dice, 1), 2);
    if (dice % 8 == 0) copy[(dice >> 8) % size] = (uint8_t)(dice >> 40);
    send_bytes(each->inner, copy, dice % 64 == 1 ? (dice >> 8) % size : size);
}

static sage_receipt damaged_receive(void *user, const void **bytes, size_t *size)
{
    const damager *each = user;
    return each->inner.receive(each->inner.user, bytes, size);
}

static void damaged_close(void *user)
{
    const damager *each = user;
    each->inner.close(each->inner.user);
}

static void damaged_traffic_in_either_direction_harms_no_other_player(void **state)
{
    match *m = *state;
    m->desc.timeout_seconds = 0.5;
    match_open(m);
    const match_member *bystander = match_join(m, ANYBODY);
    match_quirk quirk = {0};
    int malformed = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        sage_link *link = sage_link_create(&(sage_link_desc){0}, NULL);
        sage_transport ends[] = {sage_link_client_end(link), sage_link_server_end(link)};
        damager damage = {ends[seed % 2], seed};
        ends[seed % 2] = (sage_transport){damaged_send, damaged_receive, damaged_close, &damage};
        sage_sim *sim = m->make_sim(m, &quirk);
        sage_client *client = sage_client_create(&(sage_client_desc){.sim = sim, .transport = ends[0]}, NULL);
        assert_ok(sage_server_accept(m->server, ends[1]));
        for (int frame = 0; frame < 40; frame++) {
            match_run(m, 1);
            assert_ok(
                sage_client_set_action(client, &gear_action, (sage_action_value){.x = (float)(frame % 9)}));
            sage_client_advance(client, MATCH_STEP, NULL);
        }
        malformed += sage_client_get_stats(client).reason == SAGE_DROP_MALFORMED;
        sage_client_destroy(client);
        match_run(m, 2);
        assert_int_equal(sage_server_get_stats(m->server).connections, 1);
        sage_sim_destroy(sim);
        sage_link_destroy(link);
        m->roster = m->drops = (test_trace){0};
    }
    assert_true(malformed > 100);
    assert_int_equal(match_stats(bystander).state, SAGE_CLIENT_PLAYING);
    assert_int_equal(match_stats(bystander).resyncs, 0);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state)
{
    match *m = *state;
    for (size_t nth = 1;; nth++) {
        const sage_sim_desc desc = {.game = &runner_game,
                                    .data = &m->quirk,
                                    .allocator = test_heap_allocator(&m->heap),
                                    .logger = TEST_QUIET};
        sage_sim *sims[] = {sage_sim_create(&desc, NULL), sage_sim_create(&desc, NULL)};
        assert_true(SAGE_SPAWN(sims[0], "Lobby").id);
        sage_link *link = sage_link_create(&(sage_link_desc){0}, NULL);
        const size_t failures = m->heap.failures;
        test_heap_fail_in(&m->heap, nth);
        sage_error error = {0};
        sage_server *server = sage_server_create(&(sage_server_desc){.sim = sims[0]}, &error);
        sage_client *client = sage_client_create(
            &(sage_client_desc){.sim = sims[1], .transport = sage_link_client_end(link), .max_prediction = 4},
            &error);
        if (server && client) {
            sage_server_accept(server, sage_link_server_end(link));
            for (int frame = 0; frame < 20; frame++) {
                sage_client_set_action(client, &hop_action, (sage_action_value){.down = frame & 1});
                sage_server_advance(server, MATCH_STEP, NULL);
                sage_client_advance(client, MATCH_STEP, NULL);
            }
            const sage_client_stats stats = sage_client_get_stats(client);
            assert_true(stats.reason == SAGE_DROP_FAILED || stats.state == SAGE_CLIENT_PLAYING);
            assert_int_equal(stats.resyncs, 0);
        } else {
            assert_status(error.status, SAGE_ERROR_MEMORY);
        }
        test_heap_fail_in(&m->heap, 0);
        sage_client_destroy(client);
        sage_server_destroy(server);
        sage_link_destroy(link);
        sage_sim_destroy(sims[0]);
        sage_sim_destroy(sims[1]);
        assert_int_equal(m->heap.blocks, 0);
        if (m->heap.failures == failures) break;
    }
    assert_true(m->heap.failures > 100);
}

static void bad_settings_are_named(void **state)
{
    match *m = *state;
    match_open(m);
    sage_error error;
    assert_null(sage_server_create(&(sage_server_desc){.sim = m->sim}, &error));
    assert_error(&error, SAGE_ERROR_REFUSED, "another session");
    assert_null(sage_server_create(&(sage_server_desc){.sim = m->sim, .max_players = 17}, &error));
    assert_error(&error, SAGE_ERROR_LIMIT, "max_players");
    static const sage_game bare = {0};
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &bare}, NULL);
    assert_null(sage_server_create(&(sage_server_desc){.sim = sim}, &error));
    assert_error(&error, SAGE_ERROR_NOT_FOUND, "sage_session_game");
    const struct {
        sage_client_desc desc;
        const char *message;
    } cases[] = {
        {{.input_delay = SAGE_MAX_INPUT_DELAY + 1}, "input_delay"},
        {{.max_prediction = SAGE_MAX_PREDICTION + 1}, "max_prediction"},
        {{.name = "a name that goes on for much too long"}, "the limit is 31"},
        {{.token = "secret\n"}, "the token has a line break"},
        {{.timeout_seconds = NAN}, "timeout_seconds"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_client_desc desc = cases[i].desc;
        desc.sim = sim;
        desc.transport = sage_link_client_end(match_link(m));
        assert_null(sage_client_create(&desc, &error));
        assert_contains(error.message, cases[i].message);
        match_run(m, 1);
        assert_trace(&m->drops, "-1:closed");
    }
    sage_sim_destroy(sim);

    sage_client *client = match_join(m, ANYBODY)->client;
    assert_status(sage_client_set_action(client, &gear_action, (sage_action_value){.x = 10}),
                  SAGE_ERROR_INVALID);
    assert_status(sage_client_set_action(client, &runner_hopped, (sage_action_value){0}),
                  SAGE_ERROR_NOT_FOUND);
    assert_status(sage_client_advance(client, -1, NULL), SAGE_ERROR_INVALID);
    assert_status(sage_server_advance(m->server, NAN, NULL), SAGE_ERROR_INVALID);
}

// ---- The link ----

typedef struct tally {
    int received, repeated, overtaken;
    uint64_t order;
    double least, most; // seconds on the way
} tally;

static tally send_a_thousand(sage_link_conditions conditions, uint64_t seed)
{
    sage_link *link = sage_link_create(&(sage_link_desc){.conditions = conditions, .seed = seed}, NULL);
    const sage_transport from = sage_link_client_end(link), to = sage_link_server_end(link);
    tally seen = {.least = INFINITY};
    bool came[1000] = {0};
    const void *bytes;
    size_t size;
    for (int now = 0, last = -1, number; now < 1200; now++) {
        if (now < 1000) send_bytes(from, &now, sizeof now);
        if (now == 1000) from.close(from.user);
        for (; to.receive(to.user, &bytes, &size) == SAGE_RECEIVED_MESSAGE; last = number) {
            memcpy(&number, bytes, sizeof number);
            (came[number] ? &seen.repeated : &seen.received)[0]++;
            came[number] = true;
            seen.overtaken += number < last;
            seen.order = sage_hash_u64(seen.order, (uint64_t)number);
            seen.least = sage_min(seen.least, (now - number) / 1000.0);
            seen.most = sage_max(seen.most, (now - number) / 1000.0);
        }
        sage_link_advance(link, 0.001);
    }
    assert_int_equal(to.receive(to.user, &bytes, &size), SAGE_RECEIVED_END);
    sage_link_destroy(link);
    return seen;
}

static void a_link_does_what_its_conditions_and_seed_say(void **state)
{
    (void)state;
    const tally clean = send_a_thousand((sage_link_conditions){0}, 1);
    assert_true(clean.received == 1000 && !clean.repeated && !clean.overtaken && clean.most == 0);
    const tally bad = send_a_thousand(MATCH_BAD_NETWORK, 1);
    assert_in_range(bad.received, 920, 980);
    assert_in_range(bad.least * 1000, 44, 47);
    assert_in_range(bad.most * 1000, 103, 106);
    assert_int_equal(send_a_thousand(MATCH_BAD_NETWORK, 1).order, bad.order);
    assert_int_not_equal(send_a_thousand(MATCH_BAD_NETWORK, 2).order, bad.order);
    assert_in_range(send_a_thousand((sage_link_conditions){.duplication = 0.3}, 1).repeated, 240, 360);
    const tally shuffled = send_a_thousand((sage_link_conditions){.reordering = 0.1}, 1);
    assert_int_equal(shuffled.received, 1000);
    assert_in_range(shuffled.overtaken, 55, 130);
    sage_error error;
    assert_null(sage_link_create(&(sage_link_desc){.conditions.loss = 5}, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "from 0 to 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_late_joiner_gets_a_large_world_in_pieces),
        MATCH_TEST(everybody_hears_the_same_comings_and_goings),
        MATCH_TEST(a_seat_is_held_for_its_identity_and_then_given_up),
        MATCH_TEST(the_game_checks_each_token),
        MATCH_TEST(another_schema_level_step_rate_or_physics_is_refused),
        MATCH_TEST(bad_messages_drop_their_sender_and_nobody_else),
        MATCH_TEST(a_state_past_the_limit_is_refused_before_room_is_made_for_it),
        MATCH_TEST(another_revision_is_refused_by_name),
        MATCH_TEST(strangers_are_turned_away),
        MATCH_TEST(flooding_and_falling_behind_are_dropped),
        MATCH_TEST(damaged_traffic_in_either_direction_harms_no_other_player),
        MATCH_TEST(each_failed_allocation_is_reported_and_leaks_nothing),
        MATCH_TEST(bad_settings_are_named),
        cmocka_unit_test(a_link_does_what_its_conditions_and_seed_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
