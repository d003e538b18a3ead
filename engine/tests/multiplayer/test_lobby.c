// A server of many rooms on one thread, whose files arrive late as they do in a browser or under Node.
#include "match.h"
#include "shelf.h"
#include "suite.h"

#include <sage/internal/match_server.h>
#include <sage/sage.h>

enum { MOST_CLIENTS = 4 };

static const match_quirk no_quirk;
static const sage_app app = {.game = &runner_game, .data = &no_quirk, .first_level = "track.yaml"};

typedef struct rig {
    test_shelf shelf;
    test_heap heap;
    sage_files files;
    sg_match_server *server;
    sg_lobby *lobby;
    sage_link *links[MOST_CLIENTS];
    sage_engine *engines[MOST_CLIENTS];
    size_t count;
} rig;

static void rig_open(rig *r, const char *level)
{
    *r = (rig){.shelf.delay = 5};
    test_shelf_text(&r->shelf, "track.yaml", level);
    r->files = test_shelf_files(&r->shelf);
    const sg_match_server_desc desc = {
        .app = &app, .files = &r->files, .allocator = test_heap_allocator(&r->heap), .logger = TEST_QUIET};
    r->server = sg_match_server_create(&desc, &(sage_error){0});
    r->lobby = sg_lobby_create(r->server, 2);
}

static void rig_close(rig *r)
{
    sg_lobby_destroy(r->lobby);
    sg_match_server_destroy(r->server);
    for (size_t i = 0; i < r->count; i++) {
        sage_engine_destroy(r->engines[i]);
        sage_link_destroy(r->links[i]);
    }
    test_shelf_free(&r->shelf);
    assert_int_equal(r->heap.blocks, 0);
}

static void frames(rig *r, int count)
{
    for (int frame = 0; frame < count; frame++) {
        assert_ok(sg_lobby_advance(r->lobby, MATCH_STEP, &(sage_error){0}));
        for (size_t i = 0; i < r->count; i++) assert_ok(sage_engine_frame(r->engines[i], MATCH_STEP));
    }
}

static sage_client_stats join(rig *r, const char *room)
{
    sage_link *link = r->links[r->count] = sage_link_create(&(sage_link_desc){0}, NULL);
    sage_engine *engine = r->engines[r->count++] =
        sage_engine_create(&app, &(sage_platform){.files = &r->files}, NULL);
    sg_lobby_accept(r->lobby, sage_link_server_end(link));
    const sage_connect_desc desc = {.client = {.transport = sage_link_client_end(link), .room = room}};
    assert_ok(sage_engine_connect(engine, &desc));
    assert_ok(sage_engine_start(engine));
    frames(r, 60);
    return sage_client_get_stats(sage_engine_client(engine));
}

TEST(rooms_open_by_name_up_to_the_limit_and_close_when_empty)
{
    rig r;
    rig_open(&r, "entities: [{class: Lobby}]");
    assert_int_equal(join(&r, "a").players, 1);
    assert_int_equal(join(&r, "b").players, 1);
    assert_int_equal(join(&r, "a").players, 3);
    assert_int_equal(join(&r, "c").reason, SAGE_DROP_FULL);
    assert_non_null(runner_of(sg_match_room_get(sg_lobby_room_at(r.lobby, 0))->sim, 1));
    assert_int_equal(r.shelf.opened, 1 + r.count); // the server read the level once

    assert_ok(sage_engine_disconnect(r.engines[1]));
    frames(&r, 5);
    assert_null(sg_lobby_room_at(r.lobby, 1));
    const sg_totals *totals = sg_lobby_totals(r.lobby);
    assert_int_equal(totals->rooms_opened, 2);
    assert_int_equal(totals->sessions.joins, 3);
    assert_int_equal(totals->sessions.drops[SAGE_DROP_FULL] + totals->sessions.drops[SAGE_DROP_LEFT], 2);
    rig_close(&r);
}

TEST(a_draining_lobby_opens_no_room_and_lets_players_into_the_others)
{
    rig r;
    rig_open(&r, "entities: [{class: Lobby}]");
    join(&r, "a");
    sg_lobby_drain(r.lobby);
    assert_int_equal(join(&r, "b").reason, SAGE_DROP_SHUTDOWN);
    assert_int_equal(join(&r, "a").players, 3);
    assert_true(sg_match_room_get(sg_lobby_room_at(r.lobby, 0))->draining);
    rig_close(&r);
}

TEST(a_bad_first_level_is_found_before_anybody_connects)
{
    rig r;
    rig_open(&r, "entities: [{class: Nobody}]");
    sage_error error = {0};
    bool ready = false;
    int polls = 0;
    while (!ready && !sg_match_server_prepare(r.server, &ready, &error)) polls++;
    assert_true(!ready && polls >= 4);
    assert_contains(error.message, "Nobody");
    rig_close(&r);
}

int main(void)
{
    return suite_run();
}
