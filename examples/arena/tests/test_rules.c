// Arena's rules, on a server and bots that an in-memory link joins.
#include "arena.h"
#include "suite.h"

#define STEP (1.0 / TICKS_A_SECOND)

typedef struct {
    sage_engine *engine;
    sage_link *link;
    bool idle;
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
            assert_ok(sage_engine_frame(seat->engine, STEP));
            sage_client *client = sage_engine_client(seat->engine);
            if (client && !seat->idle) play_as_bot(client, sage_engine_sim(seat->engine));
        }
    }
}

static void seat(Table *table, const char *name, bool idle)
{
    Seat *added = &table->seats[table->count++];
    *added =
        (Seat){start_engine(), sage_link_create(&(sage_link_desc){.conditions.delay = 0.03}, NULL), idle};
    assert_ok(sage_server_accept(table->server, sage_link_server_end(added->link)));
    const sage_connect_desc desc = {.client = {.transport = sage_link_client_end(added->link), .name = name}};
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

int main(void)
{
    return suite_run();
}
