// Changing level in a match, and choosing a room's first.
#include "coop.h"
#include "suite.h"

#define NAMED(text) ((sage_client_desc){.name = (text)})

static coop *start(sage_link_conditions conditions)
{
    coop *c = coop_create();
    c->conditions = conditions;
    coop_start(c);
    return c;
}

static bool room_is_in(const coop *c, const char *level)
{
    return strcmp(sage_sim_level(coop_room(c)->sim), level) == 0;
}

static void hold(const coop_player *player, const char *key)
{
    assert_ok(sage_input_feed_control(sage_engine_input(player->engine), key, 1));
}

TEST(persistent_players_are_carried_and_the_others_are_seated_again)
{
    coop *c = start(MATCH_BAD_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada")), *ghost = coop_join(c, NAMED("ghost"));
    COOP_SEND(ada, sword_command);
    COOP_SEND(ghost, sword_command);
    hold(ada, "Space");
    coop_run(c, 30);
    assert_trace(&c->roster, "+0 +1");
    COOP_SEND(ghost, travel_command, (Trip){"cave", "door"});
    COOP_UNTIL(c, coop_is_in(ada, "cave") && coop_is_in(ghost, "cave"));
    assert_trace(&c->roster, "+0! +1");
    sage_sim *sim = sage_engine_sim(ghost->engine);
    assert_true(hero_of(sim, 0)->swords == 1 && hero_of(sim, 1)->swords == 0);
    assert_int_equal(hero_of(sim, 0)->jumps, 1); // a key that is held is not pressed again
    assert_float_equal(sage_node_position(hero_entity(sim, 0)).x, 50, 0.01);
    assert_true(sage_sim_tick(sim) < 60);

    // The server sends them on, to a level that its class activates, and then to the same one again.
    for (int visit = 0; visit < 2; visit++) {
        assert_ok(sage_room_change_level(coop_room(c), "peak", NULL, NULL));
        coop_run(c, 30);
        COOP_UNTIL(c, coop_is_in(ada, "peak") && coop_is_in(ghost, "peak"));
        assert_true(sage_sim_find_id(sage_engine_sim(ada->engine), "flag").id);
    }
    assert_trace(&ada->levels, "town cave peak peak");
    assert_int_equal(hero_of(coop_room(c)->sim, 0)->gold, 70);
    assert_int_equal(ada->gaps + ghost->gaps, 0);
    assert_int_equal(sg_lobby_totals(c->lobby)->sessions.resyncs, 0);
    coop_destroy(c);
}

// Runs until the player has confirmed all the bells that the server has rung, and gives how many it missed.
static int bells_missed(coop *c, const coop_player *player)
{
    COOP_UNTIL(c, coop_stats(player).confirmed_tick / 10 == sage_sim_tick(coop_room(c)->sim) / 10);
    return c->bells - player->bells;
}

TEST(a_slow_loader_is_waited_for_three_seconds_and_then_misses_nothing)
{
    coop *c = start(MATCH_BAD_NETWORK);
    coop_player *quick = coop_join(c, NAMED("Ada")), *slow = coop_join(c, NAMED("Bo"));
    const int before_joining = bells_missed(c, slow);
    hold(slow, "KeyD");
    slow->shelf.delay = 400;
    COOP_SEND(quick, travel_command, (Trip){"cave", "door"});
    COOP_UNTIL(c, room_is_in(c, "cave"));
    COOP_UNTIL(c, coop_stats(quick).state != SAGE_CLIENT_PLAYING);
    COOP_UNTIL(c, coop_stats(quick).state == SAGE_CLIENT_PLAYING);
    int waited = 0;
    for (; !sage_sim_tick(coop_room(c)->sim); waited++) {
        assert_int_equal(coop_stats(quick).tick, 0); // it does not run ahead meanwhile
        coop_run(c, 1);
    }
    assert_in_range(waited, 180, 200);
    assert_int_equal(coop_stats(slow).state, SAGE_CLIENT_LOADING);

    // Its hero is not walked off while it cannot see, and someone else joins meanwhile.
    coop_player *late = coop_join(c, NAMED("Cy"));
    assert_int_equal(coop_stats(slow).state, SAGE_CLIENT_LOADING);
    assert_true(
        sage_sim_action(coop_room(c)->sim, 1, sage_schema_action_at(sage_sim_schema(coop_room(c)->sim), 0))
            .x == 0);
    COOP_UNTIL(c, coop_is_in(slow, "cave") && coop_is_in(late, "cave"));
    assert_int_equal(bells_missed(c, slow), before_joining);
    assert_int_equal(slow->gaps, 0);
    coop_destroy(c);
}

TEST(one_that_loads_past_the_bound_is_told_of_the_gap_and_plays_on)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *quick = coop_join(c, NAMED("Ada")), *slow = coop_join(c, NAMED("Bo"));
    slow->shelf.delay = 1250;
    COOP_SEND(quick, travel_command, (Trip){.level = "cave"});
    coop_run(c, 1300);
    COOP_UNTIL(c, coop_is_in(slow, "cave"));
    assert_int_equal(slow->gaps, 1);
    assert_trace(&c->roster, "+0 +1 +0! +1!");
    coop_destroy(c);
}

TEST(somebody_can_join_at_any_moment_of_a_change)
{
    for (int moment = 0; moment < 84; moment += 7) {
        coop *c = start(MATCH_BAD_NETWORK);
        coop_player *first = coop_join(c, NAMED("Ada")), *late = coop_add(c);
        for (int frame = 0; frame < 84; frame++) {
            if (frame == moment) coop_connect(late, NAMED("Bo"));
            if (frame == 35) COOP_SEND(first, travel_command, (Trip){"cave", "door"});
            coop_run(c, 1);
        }
        COOP_UNTIL(c, coop_is_in(first, "cave") && coop_is_in(late, "cave"));
        assert_string_equal(hero_of(coop_room(c)->sim, 1)->name, "Bo");
        assert_int_equal(first->gaps + late->gaps, 0);
        assert_int_equal(sg_lobby_totals(c->lobby)->sessions.resyncs, 0);
        coop_destroy(c);
    }
}

TEST(a_player_who_is_cut_off_through_two_changes_hears_all_that_happened)
{
    coop *c = start(MATCH_BAD_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada")), *away = coop_join(c, NAMED("Bo"));
    const int before_joining = bells_missed(c, away);
    away->frozen = true;
    coop_run(c, 320);
    const char *const stops[] = {"cave", "peak"};
    for (size_t i = 0; i < SAGE_COUNT(stops); i++) {
        assert_ok(sage_room_change_level(coop_room(c), stops[i], NULL, NULL));
        COOP_UNTIL(c, coop_is_in(ada, stops[i]));
        COOP_SEND(ada, chat_command, (Chat){"here"});
        coop_run(c, 30);
    }
    away->frozen = false;
    COOP_UNTIL(c, coop_is_in(away, "peak"));
    assert_trace(&away->chat, "0:here 0:here");
    assert_int_equal(bells_missed(c, away), before_joining);
    assert_int_equal(away->gaps, 0);
    coop_destroy(c);
}

TEST(a_change_that_fails_is_heard_by_everybody_and_the_match_goes_on)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada"));
    const struct {
        Trip trip;
        const char *cause;
    } cases[] = {{{.level = "ruin"}, "Rubble"},
                 {{"cave", "window"}, "no spawn point \"window\""},
                 {{.level = "cave.yaml"}, "a level that the app names"}};
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        COOP_SEND(ada, travel_command, cases[i].trip);
        coop_run(c, 60);
        assert_contains(ada->failure, cases[i].cause);
        assert_true(coop_is_in(ada, "town"));
    }
    assert_trace(&ada->chat, "!ruin !cave !cave.yaml");
    assert_status(sage_room_change_level(coop_room(c), "moon", NULL, NULL), SAGE_ERROR_NOT_FOUND);
    coop_destroy(c);
}

TEST(a_server_with_no_room_refuses_the_request_on_both_sides)
{
    coop *c = coop_create();
    coop_player *host = coop_add(c), *guest = coop_add(c);
    coop_launch(host);
    coop_launch(guest);
    coop_run(c, 30);
    host->frozen = true;
    sage_sim *sim = sage_engine_sim(host->engine);
    sage_server *server = sage_server_create(&(sage_server_desc){.sim = sim}, NULL);
    sage_link *link = c->links[c->link_count++] = sage_link_create(&(sage_link_desc){0}, NULL);
    assert_ok(sage_server_accept(server, sage_link_server_end(link)));
    assert_ok(sage_engine_connect(guest->engine,
                                  &(sage_connect_desc){.client.transport = sage_link_client_end(link)}));
    COOP_SEND(guest, travel_command, (Trip){.level = "cave"});
    for (int frame = 0; frame < 40; frame++) {
        sage_server_advance(server, MATCH_STEP, NULL);
        sage_engine_frame(guest->engine, MATCH_STEP);
    }
    assert_status(hero_of(sim, 0)->travel, SAGE_ERROR_UNSUPPORTED);
    assert_status(hero_of(sage_engine_sim(guest->engine), 0)->travel, SAGE_ERROR_UNSUPPORTED);
    assert_int_equal(coop_stats(guest).resyncs, 0);
    sage_server_destroy(server);
    coop_destroy(c);
}

TEST(a_rooms_recording_follows_it_from_level_to_level)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada")), *viewer = coop_add(c);
    sage_recorder *recorder = sage_recorder_create(coop_room(c)->bus);
    hold(ada, "KeyD");
    COOP_SEND(ada, travel_command, (Trip){"cave", "door"});
    COOP_UNTIL(c, coop_is_in(ada, "cave"));
    COOP_SEND(ada, sword_command);
    coop_run(c, 30);
    const uint64_t hash = sage_sim_hash(coop_room(c)->sim);
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);

    coop_launch(viewer);
    assert_ok(sage_engine_replay(viewer->engine, bytes.data, bytes.size));
    COOP_UNTIL(c, sage_engine_tape(viewer->engine).mode == SAGE_TAPE_FINISHED);
    assert_int_equal(sage_sim_hash(sage_engine_sim(viewer->engine)), hash);
    sage_writer_free(&bytes);
    coop_destroy(c);
}

static sage_status allow_hard_games(void *user, const sage_hello *hello, sage_room_plan *plan,
                                    sage_error *error)
{
    (void)user;
    if (strcmp(plan->level, "peak") == 0)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "%s must earn that", hello->name);
    return SAGE_OK;
}

static void expect_no_room(coop *c, sage_client_desc desc, const char *cause)
{
    coop_player *player = coop_add(c);
    coop_connect(player, desc);
    COOP_UNTIL(c, coop_stats(player).state == SAGE_CLIENT_CLOSED);
    assert_int_equal(coop_stats(player).reason, SAGE_DROP_NO_ROOM);
    assert_contains(sage_client_error(sage_engine_client(player->engine))->message, cause);
}

TEST(a_player_chooses_a_level_and_options_only_through_the_hook)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    expect_no_room(c, (sage_client_desc){.level = "cave"}, "lets no player choose");
    expect_no_room(c, (sage_client_desc){.options = "hard"}, "lets no player choose");
    coop_stop(c);
    c->desc.plan = allow_hard_games;
    c->shelf.delay = 100; // longer than the player would wait with no answer
    coop_start(c);
    expect_no_room(c, (sage_client_desc){.name = "Ada", .level = "peak"}, "Ada must earn that");
    expect_no_room(c, (sage_client_desc){.level = "cave.yaml"}, "a level that the app names");
    coop_join(c, (sage_client_desc){.level = "cave", .options = "hard", .timeout_seconds = 1});
    coop_join(c, (sage_client_desc){.level = "town"}); // it is open already
    assert_true(room_is_in(c, "cave"));
    assert_string_equal(coop_room(c)->options, "hard");
    coop_destroy(c);
}

TEST(a_client_with_other_tuning_is_refused_by_the_fields_name)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *player = coop_add(c);
    Rules rules = *(const Rules *)coop_app.data;
    player->app.data = &rules;
    coop_launch(player);
    rules.speed = 99;
    coop_connect(player, NAMED("Ada"));
    COOP_UNTIL(c, coop_stats(player).state == SAGE_CLIENT_CLOSED);
    assert_int_equal(coop_stats(player).reason, SAGE_DROP_VERSION);
    assert_contains(sage_client_error(sage_engine_client(player->engine))->message,
                    "the field \"speed\" of the game's data");
    assert_trace(&c->roster, "");
    coop_destroy(c);
}

int main(void)
{
    return suite_run();
}
