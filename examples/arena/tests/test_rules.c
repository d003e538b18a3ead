// Arena's rules, on a server and bots that an in-memory link joins.
#include "arena.h"
#include "native/chat.h"
#include "native/hud.h"
#include "suite.h"

#define STEP (1.0 / TICKS_A_SECOND)

typedef struct {
    sage_engine *engine;
    sage_server *server;
    sage_link *link;
    bool idle, frozen;
} Seat;

typedef struct {
    sage_engine *host; // only holds the server's world
    sage_sim *sim;
    sage_server *server;
    Seat seats[MAX_PLAYERS];
    size_t count;
} Table;

static sage_engine *start_engine(void)
{
    sage_engine *engine = sage_engine_create(&arena_app, NULL, NULL);
    assert_ok(sage_engine_start(engine));
    while (sage_engine_is_loading(engine, NULL)) assert_ok(sage_engine_frame(engine, 0));
    return engine;
}

static Table open_table(uint32_t seconds, sage_vec3 ball)
{
    Table table = {.host = start_engine()};
    table.sim = sage_engine_sim(table.host);
    assert_ok(SAGE_SET(sage_sim_find_id(table.sim, "match"), referee, seconds, seconds));
    assert_ok(sage_node_set_position(sage_sim_find_id(table.sim, "ball"), ball));
    table.server =
        sage_server_create(&(sage_server_desc){.sim = table.sim, .max_players = MAX_PLAYERS}, NULL);
    assert_non_null(table.server);
    return table;
}

static void run(Table *table, int ticks)
{
    for (int tick = 0; tick < ticks; tick++) {
        assert_ok(sage_server_advance(table->server, STEP, NULL));
        for (Seat *seat = table->seats; seat < table->seats + table->count; seat++) {
            sage_link_advance(seat->link, STEP);
            if (seat->frozen) continue;
            assert_ok(sage_engine_frame(seat->engine, STEP));
            sage_client *client = sage_engine_client(seat->engine);
            if (client && !seat->idle) play_as_bot(client, sage_engine_sim(seat->engine));
        }
    }
}

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    Seat *self = user;
    sage_link_destroy(self->link);
    self->link = sage_link_create(&(sage_link_desc){.conditions.delay = 0.03}, error);
    *transport = sage_link_client_end(self->link);
    return sage_server_accept(self->server, sage_link_server_end(self->link));
}

static void seat(Table *table, const char *name, bool idle)
{
    Seat *added = &table->seats[table->count++];
    *added = (Seat){.engine = start_engine(), .server = table->server, .idle = idle};
    const sage_connect_desc desc = {
        .client = {.dial = dial, .user = added, .name = name, .identity = table->count}};
    assert_ok(sage_engine_connect(added->engine, &desc));
    run(table, 30);
}

static void run_until(Table *table, Phase phase)
{
    for (int tick = 0; find_referee(table->sim)->phase != phase; tick++) {
        assert_true(tick < 60 * TICKS_A_SECOND);
        run(table, 1);
    }
}

static void close_table(Table *table)
{
    assert_int_equal(sage_server_get_stats(table->server).resyncs, 0);
    sage_server_destroy(table->server);
    for (size_t i = 0; i < table->count; i++) {
        sage_engine_destroy(table->seats[i].engine);
        sage_link_destroy(table->seats[i].link);
    }
    sage_engine_destroy(table->host);
}

static sage_vec3 ball_of(const Table *table)
{
    return sage_node_position(sage_sim_find_id(table->sim, "ball"));
}

TEST(a_goal_before_the_second_player_comes_counts_for_nothing)
{
    Table table = open_table(120, (sage_vec3){HALF_LENGTH + 1.5F, 1, 0});
    run(&table, 2);
    assert_true(ball_of(&table).x == 0);
    seat(&table, "Ada", true);
    assert_int_equal(find_referee(table.sim)->phase, WARM_UP);
    seat(&table, "Bo", true);
    assert_int_equal(find_referee(table.sim)->phase, PLAYING);
    assert_int_equal(find_referee(table.sim)->red, 0);
    assert_string_equal(SAGE_GET(find_player(table.sim, 1), sage_named)->name, "Bo");
    close_table(&table);
}

TEST(a_bot_scores_for_its_team_wins_and_gets_a_rematch)
{
    Table table = open_table(20, (sage_vec3){0, 1, 0});
    seat(&table, "Idle", true);
    seat(&table, "Bot", false);
    run_until(&table, CHEERING);
    assert_true(ball_of(&table).x < -HALF_LENGTH);
    const uint32_t left = find_referee(table.sim)->ticks_left;
    run_until(&table, PLAYING);
    assert_true(ball_of(&table).x == 0 && find_referee(table.sim)->ticks_left == left);
    assert_true(sage_node_position(find_player(table.sim, 1)).x == starting_spot(1).x);

    run_until(&table, FINISHED);
    assert_int_equal(find_referee(table.sim)->ended_at, sage_sim_tick(table.sim));
    assert_true(find_referee(table.sim)->blue > 0 && find_referee(table.sim)->red == 0);
    run_until(&table, PLAYING);
    assert_int_equal(find_referee(table.sim)->blue, 0);
    close_table(&table);
}

TEST(eight_bots_stay_on_the_pitch_and_one_that_leaves_is_gone)
{
    Table table = open_table(120, (sage_vec3){0, 1, 0});
    for (int i = 0; i < MAX_PLAYERS; i++) seat(&table, "Bot", false);
    run(&table, 2 * TICKS_A_SECOND);
    assert_int_equal(sage_sim_find(table.sim, (sage_query){.class_name = "Player"}, NULL, 0), MAX_PLAYERS);
    SAGE_EACH (piece, table.sim, .behavior = &sage_body) {
        const sage_vec3 at = sage_node_position(piece);
        assert_true(fabsf(at.x) < HALF_LENGTH + 3 && fabsf(at.z) < HALF_WIDTH && at.y > 0);
    }
    assert_ok(sage_engine_disconnect(table.seats[3].engine));
    run(&table, 10);
    assert_int_equal(find_player(table.sim, 3).id, 0);
    assert_int_not_equal(find_player(table.sim, 4).id, 0);
    close_table(&table);
}

TEST(a_player_who_is_frozen_for_20_seconds_is_back_with_the_score_and_clock_kept)
{
    Table table = open_table(120, (sage_vec3){0, 1, 0});
    seat(&table, "Ada", true);
    seat(&table, "Bot", false);
    const sage_entity ada = find_player(table.sim, 0);
    const uint32_t tint = SAGE_GET(ada, sage_node)->tint;
    table.seats[0].frozen = true;
    run(&table, 20 * TICKS_A_SECOND);
    assert_int_equal(sage_server_get_stats(table.server).held_seats, 1);
    assert_int_not_equal(SAGE_GET(ada, sage_node)->tint, tint);
    run_until(&table, CHEERING);
    table.seats[1].idle = true;
    const Referee before = *find_referee(table.sim);

    table.seats[0].frozen = false;
    run(&table, 3 * TICKS_A_SECOND);
    assert_int_equal(sage_server_get_stats(table.server).players, 3);
    sage_sim *own = sage_engine_sim(table.seats[0].engine);
    assert_int_equal(sage_sim_find(own, (sage_query){.class_name = "Player"}, NULL, 0), 2);
    assert_int_equal(find_player(own, 0).id, ada.id);
    assert_string_equal(SAGE_GET(find_player(own, 0), sage_named)->name, "Ada");
    assert_int_equal(SAGE_GET(find_player(own, 0), sage_node)->tint, tint);
    assert_true(before.blue > 0 && find_referee(own)->blue == before.blue);
    assert_in_range(find_referee(own)->ticks_left, before.ticks_left - 90, before.ticks_left - 30);
    close_table(&table);
}

TEST(a_match_that_loses_a_player_for_good_waits_with_its_score_and_clock)
{
    Table table = open_table(120, (sage_vec3){0, 1, 0});
    seat(&table, "Ada", true);
    seat(&table, "Bot", false);
    assert_ok(sage_engine_disconnect(table.seats[0].engine));
    run_until(&table, WARM_UP);
    const Referee before = *find_referee(table.sim);
    assert_true(before.blue == 1 && before.ticks_left < 119 * TICKS_A_SECOND);
    run(&table, 10 * TICKS_A_SECOND);
    seat(&table, "Ada", true);
    assert_int_equal(find_referee(table.sim)->phase, PLAYING);
    assert_int_equal(find_referee(table.sim)->blue, 1);
    assert_in_range(find_referee(table.sim)->ticks_left, before.ticks_left - 30, before.ticks_left);
    close_table(&table);
}

static void run_chat_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    run_chat(engine, user, frame->elapsed);
}

static void tap(sage_input *input, const char *key)
{
    assert_ok(sage_input_feed_control(input, key, 1));
    assert_ok(sage_input_feed_control(input, key, 0));
}

TEST(a_line_of_chat_is_typed_edited_and_shown_under_its_senders_name)
{
    Table table = open_table(120, (sage_vec3){0, 1, 0});
    Chat chats[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        seat(&table, i ? "Bo" : "Ada", true);
        assert_ok(listen_to_chat(table.seats[i].engine, &chats[i], NULL));
        assert_true(sage_engine_on_frame(table.seats[i].engine, run_chat_frame, &chats[i]));
    }
    sage_input *input = sage_engine_input(table.seats[1].engine);
    tap(input, "Enter");
    run(&table, 1);
    assert_ok(sage_input_feed_control(input, "KeyW", 1));
    // More than fits, which must not leave half a character.
    for (int i = 0; i < CHAT_SIZE; i++)
        assert_ok(sage_input_feed(input, &(sage_device_event){SAGE_INPUT_TEXT, .text = "é"}));
    tap(input, "Backspace");
    run(&table, 20);
    assert_true(sage_node_position(find_player(table.sim, 1)).z == 0);
    assert_ok(sage_input_feed_control(input, "KeyW", 0));
    tap(input, "Enter");
    run(&table, 20);
    assert_false(sage_input_is_typing(input));
    assert_ok(SAGE_POST(sage_engine_bus(table.seats[0].engine), "ui", chat_say, (Words){"%s\nBo: I resign"}));
    run(&table, 20);
    for (const Chat *chat = chats; chat < chats + 2; chat++) {
        assert_int_equal(chat->count, 2);
        assert_string_equal(chat->lines[0].name, "Bo");
        assert_int_equal(strlen(chat->lines[0].text), CHAT_SIZE - 4);
        assert_string_equal(chat->lines[1].name, "Ada");
        assert_string_equal(chat->lines[1].text, "%s Bo: I resign");
    }
    close_table(&table);
}

static void run_buttons_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    assert_false(run_buttons(engine, user));
}

TEST(a_finger_on_the_button_dashes_and_one_beside_it_does_not)
{
    Table table = open_table(120, (sage_vec3){0, 1, 0});
    seat(&table, "Ada", true);
    sage_engine *engine = table.seats[0].engine;
    Buttons buttons = {0};
    assert_true(sage_engine_on_frame(engine, run_buttons_frame, &buttons));
    const sage_vec2 size = sage_canvas_size(sage_engine_canvas(engine));
    for (int on = 0; on < 2; on++) {
        sage_device_event finger = {SAGE_INPUT_TOUCH, .x = (size.x - (on ? 66.0F : 200.0F)) / size.x,
                                    .y = (size.y - 90) / size.x, .id = 7};
        assert_ok(sage_input_feed(sage_engine_input(engine), &finger));
        finger.kind = SAGE_INPUT_TOUCH_END;
        assert_ok(sage_input_feed(sage_engine_input(engine), &finger));
        run(&table, 30);
        assert_int_equal(sage_node_position(find_player(table.sim, 0)).x > starting_spot(0).x + 1, on);
    }
    assert_false(buttons.dashing);
    close_table(&table);
}

int main(void)
{
    return suite_run();
}
