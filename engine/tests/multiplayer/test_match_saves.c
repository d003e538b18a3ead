// Rooms that start from a save, and a whole evening of co-op, online and alone.
#include "coop.h"
#include "suite.h"
#include "world/world.h"

#define NAMED(text) ((sage_client_desc){.name = (text), .room = "ours", .timeout_seconds = 1})

static coop *start(sage_link_conditions conditions)
{
    coop *c = coop_create();
    c->conditions = conditions;
    c->desc.plan = coop_resume;
    c->desc.max_players = 2;
    coop_start(c);
    return c;
}

static bool wears_cloak(sage_sim *sim, int player)
{
    const char *key = SAGE_GET(hero_entity(sim, player), sage_node)->mesh;
    return sg_mesh_source_find(sage_world_meshes(sim), key) != NULL;
}

TEST(two_players_chat_buy_travel_drop_out_and_resume_on_a_restarted_server)
{
    coop *c = start(MATCH_BAD_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada")), *bo = coop_join(c, NAMED("Bo"));
    assert_ok(sage_input_feed_control(sage_engine_input(bo->engine), "KeyD", 1));
    COOP_SEND(ada, chat_command, (Chat){"héllo"});
    coop_run(c, 30);
    COOP_SEND(bo, chat_command, (Chat){"hi"});
    COOP_SEND(bo, sword_command);
    COOP_SEND(bo, travel_command, (Trip){"cave", "door"});
    COOP_UNTIL(c, coop_is_in(ada, "cave") && coop_is_in(bo, "cave"));
    COOP_SEND(ada, travel_command, (Trip){.level = "peak"});
    COOP_UNTIL(c, coop_is_in(ada, "peak") && coop_is_in(bo, "peak"));

    // Each speaks while Bo is cut off.
    assert_ok(sage_link_set_conditions(bo->link, (sage_link_conditions){.loss = 1}, NULL));
    COOP_SEND(ada, chat_command, (Chat){"there?"});
    COOP_SEND(bo, chat_command, (Chat){"back"});
    COOP_UNTIL(c, coop_stats(bo).state == SAGE_CLIENT_RECONNECTING);
    COOP_UNTIL(c, coop_is_in(bo, "peak"));
    coop_run(c, 60);
    assert_trace(&ada->chat, "0:héllo 1:hi 0:there? 1:back");
    assert_trace(&bo->chat, "0:héllo 1:hi 0:there? 1:back");
    assert_int_equal(ada->gaps + bo->gaps, 0);
    assert_int_equal(sg_lobby_totals(c->lobby)->sessions.resyncs, 0);

    // The server restarts. Bo waits it out, and Ada quits and comes back later.
    const Hero before = *hero_of(coop_room(c)->sim, 1);
    const uint64_t tick = sage_sim_tick(coop_room(c)->sim);
    coop_stop(c);
    coop_run(c, 30);
    coop_quit(ada);
    coop_run(c, 120);
    assert_int_equal(coop_stats(bo).state, SAGE_CLIENT_RECONNECTING);
    c->roster = (test_trace){0};
    coop_start(c);
    COOP_UNTIL(c, coop_is_in(bo, "peak"));
    coop_connect(ada, NAMED("Ada"));
    COOP_UNTIL(c, coop_is_in(ada, "peak"));
    COOP_SEND(ada, sword_command);
    coop_run(c, 60);

    assert_trace(&c->roster, "-0 -1 +1! +0!");
    assert_int_equal(bo->gaps, 1);
    sage_sim *const sims[] = {coop_room(c)->sim, sage_engine_sim(ada->engine), sage_engine_sim(bo->engine)};
    for (size_t i = 0; i < SAGE_COUNT(sims); i++) {
        assert_string_equal(hero_of(sims[i], coop_stats(ada).player)->name, "Ada");
        assert_true(hero_of(sims[i], 0)->gold == 70 && hero_of(sims[i], 1)->swords == 1);
        assert_int_equal(hero_of(sims[i], 1)->ticks - before.ticks, sage_sim_tick(sims[i]) - tick);
        assert_true(wears_cloak(sims[i], 0)); // from the town, which the new server was never in
    }
    assert_true(ada->confirmed > 300 && bo->confirmed > 300);
    assert_int_equal(c->log.errors + c->log.warnings, 0);
    coop_destroy(c);
}

TEST(the_same_game_is_played_alone_and_its_save_opens_a_room)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_add(c);
    coop_launch(ada);
    assert_ok(sage_engine_play_alone(ada->engine, "Ada"));
    coop_run(c, 30);
    COOP_SEND(ada, sword_command);
    COOP_SEND(ada, travel_command, (Trip){"cave", "door"});
    coop_run(c, 30);
    assert_trace(&ada->levels, "town cave");
    assert_int_equal(hero_of(sage_engine_sim(ada->engine), 0)->swords, 1);
    assert_ok(sage_engine_export_save(ada->engine, NULL, &c->save));

    coop_connect(ada, NAMED("Ada"));
    COOP_UNTIL(c, coop_is_in(ada, "cave"));
    COOP_SEND(ada, sword_command);
    coop_join(c, NAMED("Bo"));
    assert_trace(&c->roster, "+0! +1");

    // And the room's save loads with no server.
    assert_ok(sage_engine_disconnect(ada->engine));
    coop_stop(c);
    assert_ok(sage_engine_import_save(ada->engine, c->save.data, c->save.size));
    coop_run(c, 10);
    assert_int_equal(hero_of(sage_engine_sim(ada->engine), 0)->swords, 2);
    assert_string_equal(hero_of(sage_engine_sim(ada->engine), 1)->name, "Bo");
    coop_destroy(c);
}

static const char *refusal_of(coop *c, sage_drop_reason reason)
{
    coop_player *player = coop_add(c);
    coop_connect(player, NAMED("Cy"));
    COOP_UNTIL(c, coop_stats(player).state == SAGE_CLIENT_CLOSED);
    assert_int_equal(coop_stats(player).reason, reason);
    return sage_client_error(sage_engine_client(player->engine))->message;
}

TEST(players_who_have_all_left_get_their_own_heroes_back_and_a_stranger_gets_none)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada")), *bo = coop_join(c, NAMED("Bo"));
    assert_false(sage_engine_disconnect(ada->engine) || sage_engine_disconnect(bo->engine));
    COOP_UNTIL(c, !coop_room(c));
    assert_contains(refusal_of(c, SAGE_DROP_FULL), "all 2 seats");
    coop_connect(bo, NAMED("Bo"));
    COOP_UNTIL(c, coop_is_in(bo, "town"));
    assert_string_equal(hero_of(coop_room(c)->sim, coop_stats(bo).player)->name, "Bo");
    coop_destroy(c);
}

TEST(a_seat_outlasts_a_restart_of_the_program)
{
    coop *c = coop_create();
    coop_start(c);
    coop_player *ada = coop_join(c, NAMED("Ada"));
    coop_join(c, NAMED("Bo"));
    coop_quit(ada);
    coop_run(c, 30);
    coop_join(c, NAMED("Cy"));
    coop_connect(ada, NAMED("Ada"));
    COOP_UNTIL(c, coop_is_in(ada, "town"));
    assert_trace(&c->roster, "+0 +1 -0 +2 +0!");

    // A second window has the same settings, and is another player.
    coop_player *twin = coop_add(c);
    sage_write_bytes(&twin->stored, ada->stored.data, ada->stored.size);
    coop_connect(twin, NAMED("Ada"));
    COOP_UNTIL(c, coop_is_in(twin, "town"));
    assert_trace(&c->roster, "+3");
    coop_destroy(c);
}

TEST(no_server_is_shown_the_identity_that_another_knows)
{
    coop *c = coop_create();
    coop_start(c);
    coop_player *ada = coop_join(c, NAMED("Ada"));
    const char *const home = ada->server, *const servers[] = {"elsewhere", NULL, NULL, home};
    for (size_t i = 0; i < SAGE_COUNT(servers); i++) {
        coop_quit(ada);
        coop_run(c, 30);
        ada->server = servers[i];
        coop_connect(ada, NAMED("Ada"));
        COOP_UNTIL(c, coop_is_in(ada, "town"));
    }
    // With no address, nothing is remembered, and quitting gives the seat up.
    assert_trace(&c->roster, "+0 -0 +1 -1 +2 -2 +2 -2 +0!");
    coop_destroy(c);
}

TEST(two_windows_with_the_same_settings_keep_their_own_seats_on_a_restarted_server)
{
    coop *c = start((sage_link_conditions){0});
    coop_player *ada = coop_join(c, NAMED("Ada")), *bo = coop_add(c);
    sage_write_bytes(&bo->stored, ada->stored.data, ada->stored.size);
    coop_connect(bo, NAMED("Bo"));
    COOP_UNTIL(c, coop_is_in(bo, "town"));
    ada->frozen = true;
    coop_stop(c);
    coop_start(c);
    COOP_UNTIL(c, coop_is_in(bo, "town"));
    ada->frozen = false;
    COOP_UNTIL(c, coop_stats(ada).state == SAGE_CLIENT_RECONNECTING);
    COOP_UNTIL(c, coop_is_in(ada, "town"));
    assert_int_equal(coop_stats(ada).player, 0);
    assert_int_equal(coop_stats(bo).player, 1);
    coop_destroy(c);
}

TEST(nobody_dials_back_into_a_match_that_is_over)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada"));
    c->end_match = true;
    COOP_UNTIL(c, coop_stats(ada).state != SAGE_CLIENT_PLAYING);
    assert_int_equal(coop_stats(ada).state, SAGE_CLIENT_CLOSED);

    // Nor into one that a restarted server has no save of.
    c->end_match = false;
    c->save.size = 0;
    coop_player *bo = coop_join(c, NAMED("Bo"));
    coop_stop(c);
    c->save.size = 0;
    coop_start(c);
    COOP_UNTIL(c, coop_stats(bo).state == SAGE_CLIENT_CLOSED);
    assert_int_equal(coop_stats(bo).reason, SAGE_DROP_NO_ROOM);
    coop_destroy(c);
}

TEST(a_save_keeps_a_change_of_level_that_is_under_way)
{
    coop *c = start(MATCH_SLOW_NETWORK);
    coop_player *ada = coop_join(c, NAMED("Ada"));
    assert_ok(sage_room_change_level(coop_room(c), "cave", "door", NULL));
    coop_stop(c);
    coop_start(c);
    COOP_UNTIL(c, coop_is_in(ada, "cave"));
    assert_float_equal(sage_node_position(hero_entity(coop_room(c)->sim, 0)).x, 50, 0.01);
    coop_destroy(c);
}

TEST(a_save_that_cannot_be_loaded_opens_no_room_and_is_not_overwritten)
{
    const char *const edits[][3] = {{"\"entities\"", "\"entitiez\"", "no list \"entities\""},
                                    {"\"seats\":[\"", "\"seats\":[\"x", "seats[0] must be"},
                                    {"\"seats\":[", "\"seats\":[null,null,", "the room has 2 seats"},
                                    {"\"town\"", "\"town.yaml\"", "a level that the app names"}};
    for (size_t i = 0; i < SAGE_COUNT(edits); i++) {
        coop *c = start((sage_link_conditions){0});
        assert_ok(sage_engine_disconnect(coop_join(c, NAMED("Ada"))->engine));
        COOP_UNTIL(c, !coop_room(c));
        sage_write_u8(&c->save, 0);
        const char *text = (const char *)c->save.data, *at = strstr(text, edits[i][0]);
        char edited[8192];
        snprintf(edited, sizeof edited, "%.*s%s%s", (int)(at - text), text, edits[i][1],
                 at + strlen(edits[i][0]));
        c->save.size = 0;
        sage_write_bytes(&c->save, edited, strlen(edited));
        assert_contains(refusal_of(c, SAGE_DROP_FAILED), edits[i][2]);
        assert_true(c->save.size == strlen(edited) && memcmp(c->save.data, edited, c->save.size) == 0);
        coop_destroy(c);
    }
}

int main(void)
{
    return suite_run();
}
