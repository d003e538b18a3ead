// Playing on the server, over real loopback sockets.
#include "lan.h"
#include "rooms/rooms.h"

#include <sage/level.h>

#include <arpa/inet.h>
#include <unistd.h>

TEST(a_udp_client_and_a_late_websocket_client_confirm_the_servers_hashes)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *first = lan_play(net, UDP, (sage_client_desc){0});
    assert_ok(sage_client_set_action(first->session, &push_action, (sage_action_value){.x = 1}));
    LAN_UNTIL(net, lan_tally(first)->pushed[0] > 20);
    lan_client *late = lan_play(net, WEBSOCKET, (sage_client_desc){0});
    assert_ok(sage_client_set_action(late->session, &push_action, (sage_action_value){.x = -0.5F}));
    LAN_UNTIL(net, lan_tally(first)->pushed[1] < -5 && lan_tally(late)->pushed[0] > 20);

    const uint64_t from = lan_stats(late).confirmed_tick;
    LAN_UNTIL(net, lan_stats(first).confirmed_tick > from + 20 && lan_stats(late).confirmed_tick > from + 20);
    for (uint64_t tick = from + 1; tick < from + 20; tick++) {
        assert_int_not_equal(net->hashes[tick], net->hashes[tick - 1]);
        assert_int_equal(first->hashes[tick], net->hashes[tick]);
        assert_int_equal(late->hashes[tick], net->hashes[tick]);
    }
    assert_int_equal(lan_stats(first).resyncs + lan_stats(late).resyncs, 0);
    assert_true(lan_has_metric(net, "sage_connections{transport=\"enet\"} 1"));
    assert_true(lan_has_metric(net, "sage_connections{transport=\"websocket\"} 1"));
    lan_stop(net);
}

TEST(rooms_on_several_threads_keep_to_themselves)
{
    lan *net = lan_start((sage_rooms_desc){.threads = 3});
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    for (size_t i = 0; i < 10; i++)
        lan_join(net, i % 2 ? WEBSOCKET : UDP, (sage_client_desc){.room = names[i / 2]});
    assert_ok(sage_client_set_action(net->clients[0]->session, &push_action, (sage_action_value){.x = 1}));
    for (size_t i = 0; i < 10; i++) LAN_UNTIL(net, lan_stats(net->clients[i]).players == 3);
    lan_expect_playing(net, net->clients[9]);
    LAN_UNTIL(net, lan_tally(net->clients[1])->pushed[lan_stats(net->clients[0]).player] > 0);
    for (size_t i = 2; i < 10; i++) {
        const Tally *board = lan_tally(net->clients[i]);
        assert_true(board->joins == 2 && board->pushed[0] == 0 && board->pushed[1] == 0);
    }
    assert_int_equal(net->opened, 5);
    lan_stop(net);
}

TEST(a_stuck_room_fails_the_health_check_and_spares_other_threads)
{
    lan *net = lan_start((sage_rooms_desc){.timeout_seconds = 3});
    const char *request = "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n";
    lan_play(net, UDP, (sage_client_desc){.room = "stalling"});
    lan_client *other = lan_play(net, UDP, (sage_client_desc){.room = "other"});
    assert_contains(lan_http(net, net->ports.status, request), "HTTP/1.1 200");
    assert_contains(net->text, "\r\n\r\nok\n");
    net->stall = true;
    LAN_UNTIL(net, !sage_rooms_is_healthy(net->rooms));
    assert_contains(lan_http(net, net->ports.status, request), "HTTP/1.1 503");
    lan_expect_playing(net, other);
    net->stall = false;
    LAN_UNTIL(net, sage_rooms_is_healthy(net->rooms) && !lan_has_metric(net, "sage_skipped_ticks_total 0"));
    lan_stop(net);
}

TEST(a_room_closes_when_its_last_player_leaves_and_opens_afresh)
{
    lan *net = lan_start((sage_rooms_desc){0});
    for (lan_way way = UDP; way <= WEBSOCKET; way++) {
        lan_client *client = lan_play(net, way, (sage_client_desc){.identity = 5});
        assert_int_equal(lan_tally(client)->joins, 1);
        lan_leave(client);
        LAN_UNTIL(net, net->closed == (int)way + 1);
    }
    LAN_UNTIL(net, lan_has_metric(net, "sage_rooms 0") &&
                       lan_has_metric(net, "sage_connections{transport=\"enet\"} 0"));
    assert_true(lan_has_metric(net, "sage_drops_total{reason=\"left\"} 2"));
    assert_true(lan_has_metric(net, "sage_rooms_opened_total 2"));
    lan_stop(net);
}

TEST(a_silent_client_times_out_and_gets_its_seat_back_over_another_transport)
{
    lan *net = lan_start((sage_rooms_desc){.timeout_seconds = 2});
    lan_client *client = lan_play(net, WEBSOCKET, (sage_client_desc){.identity = 5});
    client->asleep = true;
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"timed_out\"} 1"));
    client->asleep = false;
    lan_expect_drop(net, client, SAGE_DROP_TIMED_OUT, "heard nothing");
    assert_ok(sage_client_reconnect(client->session, lan_dial(net, UDP)));
    LAN_UNTIL(net, lan_tally(client)->joins == 2);
    assert_int_equal(lan_stats(client).player, 0);
    assert_int_equal(net->opened, 1);
    lan_stop(net);
}

TEST(rooms_kept_open_by_held_seats_count_against_their_openers_address)
{
    lan *net = lan_start((sage_rooms_desc){.timeout_seconds = 2, .max_per_address = 1});
    lan_client *client = lan_play(net, WEBSOCKET, (sage_client_desc){.identity = 5, .room = "first"});
    client->asleep = true;
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"timed_out\"} 1"));
    client->asleep = false;
    lan_expect_drop(net, client, SAGE_DROP_TIMED_OUT, "heard nothing");
    LAN_UNTIL(net, lan_has_metric(net, "sage_connections{transport=\"websocket\"} 0"));
    lan_expect_drop(net, lan_join(net, UDP, (sage_client_desc){.room = "second"}), SAGE_DROP_FULL,
                    "another room");
    lan_stop(net);
}

TEST(the_game_can_end_a_room)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *client = lan_play(net, UDP, (sage_client_desc){0});
    net->end_rooms = true;
    lan_expect_drop(net, client, SAGE_DROP_SHUTDOWN, "");
    LAN_UNTIL(net, net->closed == 1 && lan_has_metric(net, "sage_drops_total{reason=\"shutdown\"} 1"));
    lan_stop(net);
}

TEST(stopping_tells_every_client_even_one_that_reads_afterwards)
{
    lan *net = lan_start((sage_rooms_desc){0});
    for (lan_way way = UDP; way <= WEBSOCKET; way++) lan_play(net, way, (sage_client_desc){0});
    sage_rooms_destroy(net->rooms);
    net->rooms = NULL;
    assert_int_equal(net->closed, 1);
    for (lan_way way = UDP; way <= WEBSOCKET; way++)
        lan_expect_drop(net, net->clients[way], SAGE_DROP_SHUTDOWN, "");
    lan_stop(net);
}

TEST(a_refused_token_opens_no_room_and_enters_none)
{
    lan *net = lan_start((sage_rooms_desc){0});
    for (lan_way way = UDP; way <= WEBSOCKET; way++)
        lan_expect_drop(net, lan_join(net, way, (sage_client_desc){.token = "wrong"}), SAGE_DROP_DENIED,
                        "expired");
    assert_int_equal(net->opened, 0);
    lan_play(net, UDP, (sage_client_desc){0});
    lan_expect_drop(net, lan_join(net, UDP, (sage_client_desc){.token = "wrong"}), SAGE_DROP_DENIED,
                    "expired");
    assert_int_equal(net->admissions, 4);
    lan_stop(net);
}

TEST(the_identity_that_a_token_gives_holds_for_the_client_that_opened_the_room)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *first = lan_play(net, UDP, (sage_client_desc){.token = "ticket 7", .identity = 1});
    lan_join(net, WEBSOCKET, (sage_client_desc){.token = "ticket 7", .identity = 2});
    lan_expect_drop(net, first, SAGE_DROP_REPLACED, "");
    lan_stop(net);
}

TEST(the_game_can_refuse_to_open_a_room)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_expect_drop(net, lan_join(net, UDP, (sage_client_desc){.room = "forbidden"}), SAGE_DROP_NO_ROOM,
                    "not that one");
    lan_stop(net);
}

static SAGE_CLASS(Novelty, SAGE_BEHAVIORS(&sage_named));
static SAGE_GAME(newer_game, SAGE_CLASSES(&Novelty), SAGE_INCLUDES(&lan_game));

TEST(another_version_of_the_game_is_refused_and_leaves_no_room_open)
{
    lan *net = lan_start((sage_rooms_desc){0});
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &newer_game, .logger = TEST_QUIET}, NULL);
    lan_expect_drop(net, lan_join(net, WEBSOCKET, (sage_client_desc){.sim = sim}), SAGE_DROP_VERSION,
                    "another version");
    LAN_UNTIL(net, net->closed == 1);
    lan_stop(net);
}

TEST(an_apps_server_refuses_another_version_before_it_builds_a_world)
{
    static const sage_level_class bare = {.name = "bare"};
    static const sage_level_class *const classes[] = {&bare, NULL};
    static const sage_level_config levels[] = {{.name = "void", .class_name = "bare"}, {0}};
    static const sage_app app = {
        .game = &lan_game, .levels = levels, .level_classes = classes, .first_level = "void"};
    lan *net = lan_start((sage_rooms_desc){.app = &app});
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &newer_game, .logger = TEST_QUIET}, NULL);
    lan_expect_drop(net, lan_join(net, UDP, (sage_client_desc){.sim = sim}), SAGE_DROP_VERSION,
                    "another version");
    assert_int_equal(net->admissions + net->opened, 0);
    lan_stop(net);
}

static sage_status set_the_table(sage_level *level, void *state, sage_error *error)
{
    (void)state, (void)error;
    sage_engine *engine = sage_level_engine(level);
    const sage_status status = sage_engine_rebuild_simulation(engine, sage_level_scene(level), NULL);
    if (!status) SAGE_SPAWN(sage_engine_sim(engine), "Board", SAGE_WITH(tally, joins, 40));
    return status;
}

TEST(every_room_starts_as_the_levels_class_activates_it_offline)
{
    static const sage_level_class table = {.name = "table", .activate = set_the_table};
    static const sage_level_config levels[] = SAGE_LIST({.name = "hall", .class_name = "table"});
    const sage_app app = {
        .game = &lan_game, .levels = levels, SAGE_LEVEL_CLASSES(&table), .first_level = "hall"};
    lan *net = lan_start((sage_rooms_desc){.app = &app, .threads = 2});
    for (int i = 0; i < 2; i++) {
        sage_scene *scene = sage_scene_create(NULL, NULL);
        sage_sim *sim = sage_world_create(
            &(sage_world_desc){.sim = {.game = &lan_game, .level = "hall"}, .scene = scene}, NULL);
        sage_scene_release(scene);
        lan_client *client = lan_play(net, UDP, (sage_client_desc){.sim = sim, .room = i ? "a" : "b"});
        lan_expect_playing(net, client);
        assert_non_null(lan_tally(client));
        assert_int_equal(lan_tally(client)->joins, 41);
    }
    lan_stop(net);
}

typedef struct {
    int32_t lives;
} Tuning;
SAGE_STRUCT(Tuning, lives);

TEST(an_apps_server_reads_its_data_files_and_a_client_without_them_is_refused)
{
    FILE *file = fopen("rooms_tuning.yaml", "w");
    fputs("lives: 5", file);
    fclose(file);
    static Tuning tuning;
    static const sage_level_class bare = {.name = "bare"};
    static const sage_level_config levels[] = SAGE_LIST({.name = "void", .class_name = "bare"});
    const sage_app app = {
        .game = &lan_game,
        .levels = levels,
        SAGE_LEVEL_CLASSES(&bare),
        .first_level = "void",
        SAGE_DATA_FILES({.path = "rooms_tuning.yaml", .type = &sage_type_of_Tuning, .value = &tuning})};
    lan *net = lan_start((sage_rooms_desc){.app = &app});
    remove("rooms_tuning.yaml");
    assert_int_equal(tuning.lives, 5);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_schema *schema = sage_world_schema_create(&lan_game, NULL, NULL);
    const sage_sim_desc desc = {.schema = schema, .level = "void", .logger = TEST_QUIET};
    sage_sim *sim = sage_world_create(&(sage_world_desc){.sim = desc, .scene = scene}, NULL);
    sage_schema_destroy(schema);
    sage_scene_release(scene);
    lan_expect_drop(net, lan_join(net, UDP, (sage_client_desc){.sim = sim}), SAGE_DROP_VERSION,
                    "rooms_tuning.yaml");
    lan_stop(net);
}

// As a socket's thread does for a connection that ends at once.
static bool is_let_in(lan *net, uint32_t address)
{
    sg_ip ip = {{[10] = 0xFF, 0xFF}};
    memcpy(ip.bytes + 12, &(uint32_t){htonl(address)}, 4);
    sg_net_connection *connection = sg_net_connection_open(net->rooms, SG_LISTENER_UDP, &ip);
    const bool counted = connection->counted;
    sg_net_connection_socket_closed(connection);
    return counted;
}

TEST(an_address_that_connects_too_often_has_to_wait_and_others_do_not)
{
    lan *net = lan_start((sage_rooms_desc){.logger = TEST_QUIET});
    const double start = lan_now();
    size_t count = 0;
    while (count < 10000 && is_let_in(net, INADDR_LOOPBACK)) count++;
    assert_in_range(count, 64, 66 + (size_t)(16 * (lan_now() - start)));
    assert_true(count < 10000 && lan_has_metric(net, "sage_drops_total{reason=\"flooding\"} 1"));
    for (uint32_t other = 1; other < 2 * SG_RATE_LIMITED_ADDRESSES; other++)
        assert_true(is_let_in(net, INADDR_LOOPBACK + other));
    LAN_UNTIL(net, is_let_in(net, INADDR_LOOPBACK));
    lan_stop(net);
}

TEST(each_limit_refuses_with_its_reason_and_frees_up_again)
{
    const struct {
        sage_rooms_desc desc;
        const char *room, *message;
    } cases[] = {
        {{.max_connections = 1}, "", "the server is full"},
        {{.max_per_address = 1}, "", "from this address"},
        {{.max_rooms = 1}, "second", "another room"},
        {{.max_players = 1}, "", "seats are taken"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        lan *net = lan_start(cases[i].desc);
        const sage_client_desc desc = {.room = cases[i].room};
        lan_client *first = lan_play(net, UDP, (sage_client_desc){0});
        for (lan_way way = UDP; way <= WEBSOCKET; way++)
            lan_expect_drop(net, lan_join(net, way, desc), SAGE_DROP_FULL, cases[i].message);
        lan_leave(first);
        LAN_UNTIL(net, lan_has_metric(net, "sage_rooms 0") &&
                           lan_has_metric(net, "sage_connections{transport=\"enet\"} 0") &&
                           lan_has_metric(net, "sage_connections{transport=\"websocket\"} 0"));
        lan_play(net, WEBSOCKET, desc);
        lan_stop(net);
    }
}

TEST(a_message_that_is_too_long_drops_only_its_sender)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *bystander = lan_play(net, UDP, (sage_client_desc){0});
    static const uint8_t large[5 * SAGE_MAX_PACKET_SIZE];
    for (lan_way way = UDP; way <= WEBSOCKET; way++) {
        lan_client *client = lan_play(net, way, (sage_client_desc){0});
        client->transport.send(client->transport.user, large, sizeof large);
        lan_expect_drop(net, client, SAGE_DROP_MALFORMED, "the limit is 1200");
    }
    lan_expect_playing(net, bystander);
    lan_stop(net);
}

// A client's transport, tampered with.
typedef struct {
    sage_transport inner;
    int copies; // of each message sent
    bool deaf;
} tap;

static void tap_send(void *user, const void *bytes, size_t size)
{
    const tap *self = user;
    for (int i = 0; i < self->copies; i++) self->inner.send(self->inner.user, bytes, size);
}

static sage_receipt tap_receive(void *user, const void **bytes, size_t *size)
{
    const tap *self = user;
    sage_receipt receipt = self->inner.receive(self->inner.user, bytes, size);
    while (self->deaf && receipt == SAGE_RECEIVED_MESSAGE)
        receipt = self->inner.receive(self->inner.user, bytes, size);
    return receipt;
}

static void tap_close(void *user)
{
    const tap *self = user;
    self->inner.close(self->inner.user);
}

TEST(a_flood_drops_only_its_sender)
{
    lan *net = lan_start((sage_rooms_desc){0});
    lan_client *bystander = lan_play(net, WEBSOCKET, (sage_client_desc){0});
    for (lan_way way = UDP; way <= WEBSOCKET; way++) {
        tap noisy = {.inner = lan_dial(net, way), .copies = 1};
        lan_client *client =
            lan_play(net, way, (sage_client_desc){.transport = {tap_send, tap_receive, tap_close, &noisy}});
        noisy.copies = 100;
        lan_expect_drop(net, client, SAGE_DROP_FLOODING, "messages a second");
        lan_leave(client);
    }
    lan_expect_playing(net, bystander);
    lan_stop(net);
}

TEST(a_client_that_speaks_but_takes_in_nothing_is_dropped_as_too_slow)
{
    lan *net = lan_start((sage_rooms_desc){.tick_rate = 180}); // the limit is in ticks
    lan_client *bystander = lan_play(net, UDP, (sage_client_desc){0});
    tap slow = {.inner = lan_dial(net, WEBSOCKET), .copies = 1};
    lan_play(net, WEBSOCKET, (sage_client_desc){.transport = {tap_send, tap_receive, tap_close, &slow}});
    slow.deaf = true;
    LAN_UNTIL(net, lan_has_metric(net, "sage_drops_total{reason=\"too_slow\"} 1"));
    lan_expect_playing(net, bystander);
    lan_stop(net);
}

// Whether the server has ended the connection. Says `word`, unless it is NULL.
static bool is_ended(sage_transport transport, const char *word)
{
    const void *bytes = NULL;
    size_t size = 0;
    if (word) transport.send(transport.user, word, strlen(word));
    return transport.receive(transport.user, &bytes, &size) == SAGE_RECEIVED_END;
}

TEST(a_connection_that_does_not_greet_is_ended)
{
    lan *net = lan_start((sage_rooms_desc){.timeout_seconds = 2});
    for (lan_way way = UDP; way <= WEBSOCKET; way++) {
        const sage_transport rambling = lan_dial(net, way);
        LAN_UNTIL(net, is_ended(rambling, "good day"));
        rambling.close(rambling.user);
    }
    assert_true(lan_has_metric(net, "sage_drops_total{reason=\"malformed\"} 2"));
    const int mute = lan_open_socket(net->ports.websocket);
    sage_transport silent[] = {lan_dial(net, UDP), lan_dial(net, WEBSOCKET)};
    // A WebSocket is dialed by its first message, which comes too early to be sent.
    silent[WEBSOCKET].send(silent[WEBSOCKET].user, "", 1);
    LAN_UNTIL(net, is_ended(silent[UDP], NULL) + is_ended(silent[WEBSOCKET], NULL) == 2);
    for (lan_way way = UDP; way <= WEBSOCKET; way++) silent[way].close(silent[way].user);
    assert_true(lan_has_metric(net, "sage_drops_total{reason=\"timed_out\"} 2"));
    assert_int_equal(read(mute, &(char){0}, 1), 0);
    close(mute);
    assert_int_equal(net->opened, 0);
    lan_stop(net);
}

int main(void)
{
    return suite_run();
}
