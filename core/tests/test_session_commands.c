// Commands, in a match and with none.
#include "match.h"
#include "session/wire.h"

#define ANYBODY ((sage_client_desc){0})
#define SILENCE ((sage_link_conditions){.loss = 1})

static sage_status buy(sage_sim *sim, uint32_t item)
{
    return SAGE_POST(sage_sim_bus(sim), "shop", buy_command, item);
}

static sage_status say(sage_sim *sim, const char *text)
{
    Line line = {0};
    snprintf(line.text, sizeof line.text, "%s", text);
    return SAGE_POST(sage_sim_bus(sim), "chat", say_command, line);
}

static void trace_command(void *user, const sage_event *event)
{
    const Line *line = SAGE_PAYLOAD(event, say_command);
    const uint32_t *item = SAGE_PAYLOAD(event, buy_command);
    const sage_command_refusal *refusal = SAGE_PAYLOAD(event, sage_command_refused);
    if (line) test_trace_add(user, "%d:%s", sage_event_player(event), line->text);
    if (item) test_trace_add(user, "%d:%u", sage_event_player(event), *item);
    if (refusal) test_trace_add(user, "%s!%s", refusal->type, refusal->message);
}

static void trace_on(sage_bus *bus, test_trace *trace)
{
    assert_non_null(sage_bus_on(bus, "runner:*", trace_command, trace).bus);
    assert_non_null(sage_bus_on(bus, "sage:command:refused", trace_command, trace).bus);
}

static void check_order(void *user, const sage_event *event)
{
    uint32_t *counts = user;
    assert_int_equal(*SAGE_PAYLOAD(event, buy_command), counts[sage_event_player(event)]++);
}

static void each_arrives_once_and_in_order_however_bad_the_network(void **state)
{
    match *m = *state;
    m->conditions = (sage_link_conditions){0.075, 0.03, .loss = 0.25, .duplication = 0.2, .reordering = 0.2};
    match_open(m);
    enum { PLAYERS = 3, EACH = 200 };
    uint32_t counts[1 + 2 * PLAYERS][PLAYERS] = {{0}};
    sage_bus_on(sage_sim_bus(m->sim), "runner:buy", check_order, counts[0]);
    for (int i = 0; i < PLAYERS; i++) {
        const match_member *member = match_join(m, (sage_client_desc){.input_delay = (uint32_t)i});
        for (sage_certainty c = 0; c < 2; c++)
            sage_bus_on(sage_client_bus(member->client, c), "runner:buy", check_order,
                        counts[1 + 2 * i + (int)c]);
    }
    for (uint32_t item = 0; item < EACH; item++) {
        for (int i = 0; i < PLAYERS; i++) assert_ok(buy(m->members[i].sim, item));
        match_run(m, (int)(item % 9));
    }
    match_run(m, 200);
    for (size_t i = 0; i < SAGE_COUNT(counts) * PLAYERS; i++)
        assert_int_equal(counts[i / PLAYERS][i % PLAYERS], EACH);
    for (int i = 0; i < PLAYERS; i++) {
        assert_int_equal(runner_of(m->sim, i)->purchases, EACH); // and none of the others'
        assert_int_equal(match_stats(&m->members[i]).resyncs, 0);
    }
}

static void ones_own_is_predicted_in_the_tick_that_it_gets(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    match_open(m);
    match_member *player = match_add(m, ANYBODY);
    assert_ok(buy(player->sim, 1)); // it waits for the seat
    match_run(m, 120);
    assert_int_equal(runner_of(m->sim, 0)->purchases, 1);
    const uint64_t rollbacks = match_stats(player).rollbacks;
    assert_ok(buy(player->sim, 7));
    match_run(m, 2);
    assert_int_equal(runner_of(player->sim, 0)->last_purchase, 7);
    assert_int_equal(runner_of(m->sim, 0)->last_purchase, 1);
    const uint64_t guessed = runner_of(player->sim, 0)->bought_at;
    match_run(m, 30);
    assert_int_equal(runner_of(m->sim, 0)->bought_at, guessed);
    assert_int_equal(match_stats(player).rollbacks, rollbacks);
}

static sage_status censor(void *user, uint32_t player, const sage_event_type *type, void *payload,
                          sage_error *error)
{
    (void)user;
    if (type == &buy_command && *(uint32_t *)payload == 13)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "unlucky,\nplayer %u", player);
    Line *line = type == &say_command ? payload : NULL;
    if (line && strcmp(line->text, "darn") == 0) snprintf(line->text, sizeof line->text, "goodness");
    if (line && strcmp(line->text, "break") == 0) line->volume = NAN;
    return SAGE_OK;
}

static void the_server_refuses_rewrites_and_sends_them(void **state)
{
    match *m = *state;
    m->conditions = MATCH_SLOW_NETWORK;
    m->desc.command = censor;
    match_open(m);
    match_member *other = match_join(m, ANYBODY), *player = match_join(m, ANYBODY);
    test_trace own = {0}, others = {0}, confirmed = {0};
    trace_on(sage_sim_bus(player->sim), &own);
    trace_on(sage_sim_bus(other->sim), &others);
    trace_on(sage_client_bus(player->client, SAGE_CERTAINTY_CONFIRMED), &confirmed);
    assert_false(buy(player->sim, 13) || say(player->sim, "darn") || say(player->sim, "break") ||
                 buy(player->sim, 2));
    match_run(m, 40);
    assert_ok(buy(m->sim, 5));
    match_run(m, 40);
    assert_trace(&own,
                 "1:13 1:darn 1:break 1:2 runner:buy!unlucky, player 1 runner:say!volume is not finite -1:5");
    assert_trace(&others, "1:goodness 1:2 -1:5");
    assert_trace(&confirmed, "1:goodness 1:2 -1:5");
    assert_int_equal(runner_of(player->sim, 1)->purchases, 2);
    assert_int_equal(runner_of(player->sim, 0)->purchases, 1); // every entity hears the server's
}

static void a_bad_payload_is_refused_by_name_with_or_without_a_match(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, ANYBODY);
    sage_sim *offline = m->make_sim(m, &player->quirk);
    sage_sim *const sims[] = {offline, player->sim, m->sim};
    const char *const bad[] = {"\xFF",    "\xC3",    "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80",
                               "\x1B[2J", "\xC2\x9B"};
    for (size_t i = 0; i < SAGE_COUNT(sims); i++) {
        for (size_t j = 0; j < SAGE_COUNT(bad); j++) {
            assert_status(say(sims[i], bad[j]), SAGE_ERROR_INVALID);
            assert_contains(sage_sim_error(sims[i])->message, "text is not UTF-8");
        }
        assert_ok(say(sims[i], "Zoë\t日本\n😀"));
        assert_status(SAGE_POST(sage_sim_bus(sims[i]), "chat", say_command, (Line){.volume = INFINITY}),
                      SAGE_ERROR_INVALID);
        assert_status(SAGE_POST_TO(sage_sim_bus(sims[i]), "shop", 1, buy_command, 1), SAGE_ERROR_INVALID);
    }
    sage_sim_destroy(offline);
}

static void a_client_that_sends_what_emitting_refuses_is_dropped(void **state)
{
    match *m = *state;
    match_open(m);
    uint8_t line = 0, hopped = 0;
    while (sage_schema_event_at(sage_sim_schema(m->sim), line) != &say_command) line++;
    while (sage_schema_event_at(sage_sim_schema(m->sim), hopped) != &runner_hopped) hopped++;
    // Its kind, number, tick and type; then text, a float and a bool.
    const uint8_t cases[][11] = {{SG_COMMANDS, 1, 0, line, 'a', 0, 0, 0, 0, 0, 1},
                                 {SG_COMMANDS, 1, 0, line, 0xFF, 0, 0, 0, 0, 0, 1},
                                 {SG_COMMANDS, 1, 0, line, 'a', 0, 0, 0, 0xC0, 0x7F, 1},
                                 {SG_COMMANDS, 1, 0, line, 'a', 0, 0, 0, 0, 0, 2},
                                 {SG_COMMANDS, 1, 0, line, 'a', 'b', 'c', 'd', 'e', 'f', 'g'},
                                 {SG_COMMANDS, 1, 0x80, 0x80, 0x80, 1, hopped, 0, 0, 0, 0},
                                 {SG_COMMANDS, 1, 0, 127, 'a', 0, 0, 0, 0, 0, 1}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        match_member *member = match_join(m, ANYBODY);
        member->frozen = true;
        const sage_transport end = sage_link_client_end(member->link);
        end.send(end.user, cases[i], sizeof cases[i]);
        match_run(m, 2);
        assert_trace(&m->drops, i ? "1:malformed" : "");
    }
}

static void count_event(void *user, const sage_event *event)
{
    (void)event;
    ++*(int *)user;
}

static void the_server_holds_any_client_to_the_rate(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *member = match_join(m, ANYBODY);
    member->frozen = true;
    uint8_t type = 0;
    while (sage_schema_event_at(sage_sim_schema(m->sim), type) != &buy_command) type++;
    const sage_transport end = sage_link_client_end(member->link);
    for (int frame = 0; frame < 240; frame++) {
        sg_packet packet;
        sage_writer *out = sg_packet_begin(&packet, SG_COMMANDS);
        sage_write_varint(out, runner_of(m->sim, 0)->purchases + 1);
        for (int i = 0; i < 150; i++) sage_write_bytes(out, (uint8_t[]){0, type, 1, 0, 0, 0}, 6);
        end.send(end.user, out->data, out->size);
        match_run(m, 1);
    }
    assert_in_range(runner_of(m->sim, 0)->purchases, 80 + 4 * 20 - 2, 80 + 4 * 20);
}

static void eight_who_talk_without_end_stay_under_8_kb_a_second_and_lose_nothing(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    for (int i = 0; i < 8; i++) match_join(m, ANYBODY);
    int sent = 0, heard = 0, refused = 0;
    sage_bus_on(sage_sim_bus(m->sim), "runner:say", count_event, &heard);
    uint64_t before = 0;
    for (int frame = 0; frame < 900; frame++) {
        if (frame == 300) before = sage_server_get_stats(m->server).bytes_sent;
        for (int i = 0; i < 8; i++) {
            const float angle = (float)(frame + 9 * i) / 10;
            sage_client_set_action(m->members[i].client, &run_action,
                                   (sage_action_value){sage_sinf(angle), sage_cosf(angle), true, 0});
            const sage_status status = say(m->members[i].sim, "all work and no play makes a dull match");
            sent += status == SAGE_OK;
            refused += status == SAGE_ERROR_LIMIT;
        }
        match_run(m, 1);
    }
    assert_in_range((sage_server_get_stats(m->server).bytes_sent - before) / 8 / 10, 5000, 8000);
    match_run(m, 600);
    assert_true(refused > 0 && sent + refused == 8 * 900);
    assert_int_equal(heard, sent);
}

static void none_is_lost_or_repeated_across_a_new_connection(void **state)
{
    match *m = *state;
    m->conditions = MATCH_BAD_NETWORK;
    match_open(m);
    match_member *player =
        match_join(m, (sage_client_desc){.identity = 7, .dial = match_dial, .timeout_seconds = 0.5});
    uint32_t counts[2][1] = {{0}}, sent = 0;
    sage_bus_on(sage_sim_bus(m->sim), "runner:buy", check_order, counts[0]);
    sage_bus_on(sage_client_bus(player->client, SAGE_CERTAINTY_CONFIRMED), "runner:buy", check_order,
                counts[1]);
    for (int frame = 0; frame < 1500; frame++) {
        if (frame % 5 == 0) assert_ok(buy(player->sim, sent++));
        if (frame % 151 == 40) assert_ok(sage_link_set_conditions(player->link, SILENCE, NULL));
        match_run(m, 1);
    }
    match_run(m, 200);
    assert_int_equal(player->dials, 10);
    assert_int_equal(counts[0][0], sent);
    assert_int_equal(counts[1][0], sent);
}

static void one_whose_seat_was_lost_is_reported_and_not_sent_again(void **state)
{
    match *m = *state;
    match_open(m);
    match_member *player = match_join(m, (sage_client_desc){.dial = match_dial, .timeout_seconds = 0.5});
    test_trace own = {0}, servers = {0};
    trace_on(sage_sim_bus(player->sim), &own);
    trace_on(sage_sim_bus(m->sim), &servers);
    assert_ok(sage_link_set_conditions(player->link, SILENCE, NULL));
    assert_ok(buy(player->sim, 1));
    while (match_stats(player).state != SAGE_CLIENT_RECONNECTING) match_run(m, 1);
    assert_ok(buy(player->sim, 2));
    match_run(m, 120);
    assert_trace(
        &own, "0:1 runner:buy!the seat was lost before the server confirmed it, so it may not have run 0:2");
    assert_trace(&servers, "0:2");
    assert_ok(sage_client_close(player->client, SAGE_DROP_LEFT, NULL));
    assert_status(buy(player->sim, 3), SAGE_ERROR_REFUSED);
}

// Replays a recording into a new simulation, for sage_sim_destroy.
static sage_sim *replayed(match *m, sage_recorder *recorder)
{
    static const match_quirk none;
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);
    sage_sim *twin = m->make_sim(m, &none);
    sage_replay *replay = sage_replay_create(sage_sim_bus(twin), bytes.data, bytes.size);
    sage_replay_result result;
    while ((result = sage_replay_step(replay)) == SAGE_REPLAY_STEPPED) continue;
    assert_int_equal(result, SAGE_REPLAY_FINISHED);
    sage_replay_destroy(replay);
    sage_writer_free(&bytes);
    return twin;
}

static void they_are_recorded_with_their_players(void **state)
{
    match *m = *state;
    match_open(m);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(m->sim));
    match_join(m, ANYBODY);
    assert_false(buy(match_join(m, ANYBODY)->sim, 4) || buy(m->sim, 9));
    match_run(m, 20);
    sage_sim *twin = replayed(m, recorder);
    assert_int_equal(sage_sim_hash(twin), sage_sim_hash(m->sim));
    assert_true(runner_of(twin, 0)->purchases == 1 && runner_of(twin, 1)->purchases == 2);
    sage_sim_destroy(twin);
}

static void with_no_match_one_is_player_0s_unless_it_names_another(void **state)
{
    match *m = *state;
    match_open(m);
    sage_server_destroy(m->server);
    m->server = NULL;
    sage_bus *bus = sage_sim_bus(m->sim);
    sage_recorder *recorder = sage_recorder_create(bus);
    test_trace heard = {0};
    trace_on(bus, &heard);
    for (uint8_t i = 0; i < 2; i++)
        assert_ok(SAGE_POST(bus, "session", sage_session_joined, (sage_session_join){.player = i}));
    assert_ok(sage_sim_step(m->sim));
    assert_false(buy(m->sim, 1) || SAGE_POST(bus, "player-1", buy_command, 2) ||
                 SAGE_POST(bus, "server", buy_command, 3));
    assert_false(buy(m->sim, 4) || sage_sim_step(m->sim));
    assert_trace(&heard, "0:1 1:2 -1:3 0:4");
    sage_sim *twin = replayed(m, recorder);
    assert_true(runner_of(twin, 0)->purchases == 3 && runner_of(twin, 1)->purchases == 2);
    sage_sim_destroy(twin);
}

SAGE_EVENT(plain_buy, "runner:buy", uint32_t);
static SAGE_GAME(plain_game, SAGE_EVENTS(&plain_buy));
static SAGE_GAME(command_game, SAGE_EVENTS(&buy_command));
typedef struct {
    char text[SAGE_MAX_COMMAND_SIZE + 1];
} Essay;
static SAGE_STRUCT(Essay, text);
SAGE_COMMAND(essay_command, "essay", Essay);
static SAGE_GAME(wordy_game, SAGE_EVENTS(&essay_command));

static void being_one_is_part_of_the_schema_and_has_a_limit(void **state)
{
    (void)state;
    sage_schema *plain = sage_schema_create(&plain_game, NULL, NULL),
                *other = sage_schema_create(&command_game, NULL, NULL);
    assert_int_not_equal(sage_schema_fingerprint(plain), sage_schema_fingerprint(other));
    sage_schema_destroy(plain);
    sage_schema_destroy(other);
    sage_error error;
    assert_null(sage_schema_create(&wordy_game, NULL, &error));
    assert_error(&error, SAGE_ERROR_LIMIT, "the limit is 512");
}

SAGE_EVENT(ring, "bell:ring", sage_none);
SAGE_EVENT(glow, "bell:glow", sage_none);
static sage_reply ignore(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)self, (void)state, (void)event;
    return SAGE_PASS;
}
SAGE_BEHAVIOR(ringing, sage_none, SAGE_ON_EVENT(ignore, "bell:ring"));
static SAGE_CLASS(Bell, SAGE_BEHAVIORS(&ringing));
static SAGE_GAME(bell_game, SAGE_CLASSES(&Bell), SAGE_EVENTS(&ring, &glow),
                 SAGE_INCLUDES(&sage_session_game));

static sage_sim *make_bell_sim(match *m, const match_quirk *quirk)
{
    (void)m, (void)quirk;
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &bell_game, .logger = TEST_QUIET}, NULL);
    assert_true(SAGE_SPAWN_AS(sim, "Bell", "bell").id);
    return sim;
}

static void any_other_event_that_is_meant_for_entities_is_refused(void **state)
{
    match *m = *state;
    m->make_sim = make_bell_sim;
    match_open(m);
    sage_sim *const sims[] = {m->sim, match_join(m, ANYBODY)->sim};
    for (size_t i = 0; i < SAGE_COUNT(sims); i++) {
        sage_bus *bus = sage_sim_bus(sims[i]);
        const sage_entity bell = sage_sim_find_id(sims[i], "bell");
        assert_status(SAGE_POST(bus, "ui", ring), SAGE_ERROR_REFUSED);
        assert_contains(sage_bus_error(bus)->message, "only actions and commands");
        assert_status(SAGE_EMIT(bell, ring), SAGE_ERROR_REFUSED);
        assert_status(SAGE_POST_TO(bus, "ui", bell.id, glow), SAGE_ERROR_REFUSED);
        assert_status(sage_bus_emit(bus, &(sage_event){.type = &glow, .target_name = "bell"}),
                      SAGE_ERROR_REFUSED);
        int heard = 0;
        const sage_token token = sage_bus_on(bus, "bell:glow", count_event, &heard);
        assert_ok(SAGE_POST(bus, "ui", glow)); // between listeners
        match_run(m, 1);
        assert_int_equal(heard, 1);
        sage_token_teardown(token);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATCH_TEST(each_arrives_once_and_in_order_however_bad_the_network),
        MATCH_TEST(ones_own_is_predicted_in_the_tick_that_it_gets),
        MATCH_TEST(the_server_refuses_rewrites_and_sends_them),
        MATCH_TEST(a_bad_payload_is_refused_by_name_with_or_without_a_match),
        MATCH_TEST(a_client_that_sends_what_emitting_refuses_is_dropped),
        MATCH_TEST(the_server_holds_any_client_to_the_rate),
        MATCH_TEST(eight_who_talk_without_end_stay_under_8_kb_a_second_and_lose_nothing),
        MATCH_TEST(none_is_lost_or_repeated_across_a_new_connection),
        MATCH_TEST(one_whose_seat_was_lost_is_reported_and_not_sent_again),
        MATCH_TEST(they_are_recorded_with_their_players),
        MATCH_TEST(with_no_match_one_is_player_0s_unless_it_names_another),
        cmocka_unit_test(being_one_is_part_of_the_schema_and_has_a_limit),
        MATCH_TEST(any_other_event_that_is_meant_for_entities_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
