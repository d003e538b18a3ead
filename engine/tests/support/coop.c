#include "coop.h"

// ---- The game ----

static SAGE_STRUCT(Trip, level, spawn_point);
static SAGE_STRUCT(Chat, text);
static SAGE_STRUCT(Rules, sword_price, speed);
static SAGE_ENUM(sage_status, SAGE_OK, SAGE_ERROR_UNSUPPORTED);
static SAGE_STRUCT(Hero, name, gold, swords, jumps, ticks, SAGE_TYPED(travel, sage_status));
SAGE_COMMAND(chat_command, "coop:chat", Chat);
SAGE_COMMAND(sword_command, "coop:sword", sage_none);
SAGE_COMMAND(travel_command, "coop:travel", Trip);
SAGE_EVENT(bell_rung, "coop:bell", sage_none);
SAGE_ACTION(coop_walk, "walk", .kind = SAGE_ACTION_ANALOG);
SAGE_ACTION(coop_jump, "jump");

static void live(sage_entity self, Hero *state)
{
    const Rules *rules = sage_sim_data(self.sim);
    sage_body_add_force(self, (sage_vec3){rules->speed * sage_entity_action(self, &coop_walk).x, 0, 0});
    state->jumps += sage_entity_action(self, &coop_jump).pressed;
    state->ticks++;
}

static sage_reply obey(sage_entity self, Hero *state, const sage_event *event)
{
    const Rules *rules = sage_sim_data(self.sim);
    const Trip *trip = SAGE_PAYLOAD(event, travel_command);
    if (trip) state->travel = sage_entity_change_level(self, trip->level, trip->spawn_point);
    if (trip || state->gold < rules->sword_price) return SAGE_PASS;
    state->gold -= rules->sword_price;
    state->swords++;
    return SAGE_PASS;
}

static void ring(sage_entity self, sage_none *state)
{
    (void)state;
    if (sage_sim_tick(self.sim) % 10 == 0) SAGE_EMIT(self, bell_rung);
}

static sage_reply welcome(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    if (join->returning) return SAGE_PASS;
    const sage_entity made = SAGE_SPAWN(self.sim, "Adventurer", SAGE_WITH(sage_player, index, join->player),
                                        SAGE_WITH_TEXT(hero, name, join->name),
                                        SAGE_WITH(sage_node, position, {0, 1, 2.0F * (float)join->player}));
    if (strcmp(join->name, "ghost") != 0) sage_entity_add_tag(made, SAGE_PERSISTENT);
    if (strcmp(sage_sim_level(self.sim), "town") == 0) sage_node_set_mesh(made, "cloak");
    return SAGE_PASS;
}

SAGE_BEHAVIOR(hero, Hero, SAGE_DEFAULTS(.gold = 100), SAGE_ON_UPDATE(live),
              SAGE_ON_EVENT(obey, "coop:sword", "coop:travel"));
SAGE_BEHAVIOR(hosting, sage_none, SAGE_ON_UPDATE(ring), SAGE_ON_EVENT(welcome, "session:joined"));
static SAGE_CLASS(Adventurer, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_player, &hero));
static SAGE_CLASS(Host, SAGE_BEHAVIORS(&hosting));
static SAGE_GAME(coop_game, SAGE_CLASSES(&Adventurer, &Host),
                 SAGE_EVENTS(&chat_command, &sword_command, &travel_command, &bell_rung, &coop_walk,
                             &coop_jump));

static sage_status raise_flag(sage_level *level, void *state, sage_error *error)
{
    (void)state, (void)error;
    sage_engine *engine = sage_level_engine(level);
    const sage_status status =
        sage_engine_rebuild_simulation(engine, sage_level_scene(level), sage_level_meshes(level));
    if (!status) SAGE_SPAWN_AS(sage_engine_sim(engine), "Host", "flag");
    return status;
}

static const sage_level_class summit = {.name = "summit", .activate = raise_flag};
static const sage_level_config levels[] =
    SAGE_LIST({"town", .path = "town.yaml"}, {"cave", .path = "cave.yaml"}, {"peak", .path = "peak.yaml"},
              {"ruin", .path = "ruin.yaml"});
static const sage_binding bindings[] =
    SAGE_LIST({.action = &coop_walk, .control = "KeyD"}, {.action = &coop_jump, .control = "Space"});
static const Rules usual_rules = {.sword_price = 30, .speed = 20};

const sage_app coop_app = {.game = &coop_game,
                           .controls.bindings = bindings,
                           .levels = levels,
                           SAGE_LEVEL_CLASSES(&summit),
                           .first_level = "town",
                           .data = &usual_rules,
                           .data_type = &sage_type_of_Rules};

#define GROUND "scene: door.gltf\nentities:\n  - {mesh: box, collider: box, scale: [400, 1, 400]}\n"

static sage_files put_files(test_shelf *shelf)
{
    test_shelf_cube(shelf, "cube.bin");
    test_shelf_gltf(shelf, "cloak.gltf", TEST_CUBE ",'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}]");
    test_shelf_gltf(shelf, "door.gltf",
                    "'scenes':[{'nodes':[0]}],'nodes':[{'translation':[50,2,0],'extras':{'spawn':'door'}}]");
    test_shelf_text(shelf, "town.yaml", "mesh_source: {cloak: cloak.gltf}\n" GROUND "  - {class: Host}");
    test_shelf_text(shelf, "cave.yaml",
                    GROUND "  - {class: Host}\n  - {mesh: box, collider: box, mass: 1, position: [9, 3, 0]}");
    test_shelf_text(shelf, "peak.yaml", "class: summit\n" GROUND);
    test_shelf_text(shelf, "ruin.yaml", "entities: [{class: Rubble}]");
    shelf->delay = 3;
    return test_shelf_files(shelf);
}

sage_entity hero_entity(sage_sim *sim, int player)
{
    sage_entity found = {0};
    SAGE_EACH (entity, sim, .behavior = &hero) {
        if (SAGE_GET(entity, sage_player)->index != player) continue;
        assert_false(found.id); // nobody ever has two
        found = entity;
    }
    return found;
}

const Hero *hero_of(sage_sim *sim, int player)
{
    const sage_entity entity = hero_entity(sim, player);
    return entity.id ? SAGE_GET(entity, hero) : NULL;
}

// ---- The server ----

static uint64_t *hash_at(coop *c, const sage_sim *sim, uint64_t tick)
{
    size_t level = 0;
    while (strcmp(levels[level].name, sage_sim_level(sim)) != 0) level++;
    return &c->hashes[level][tick % COOP_TICKS];
}

static void hear_room(void *user, const sage_event *event)
{
    coop *c = user;
    const sage_session_join *join = SAGE_PAYLOAD(event, sage_session_joined);
    const sage_session_leave *leave = SAGE_PAYLOAD(event, sage_session_left);
    if (join) test_trace_add(&c->roster, "+%u%s", join->player, join->returning ? "!" : "");
    if (leave) test_trace_add(&c->roster, "-%u", leave->player);
    c->bells += event->type == &bell_rung;
}

static sage_status open_room(void *user, sage_room *room, sage_error *error)
{
    (void)error;
    assert_true(sage_bus_on(room->bus, "session:*", hear_room, user).bus &&
                sage_bus_on(room->bus, "coop:bell", hear_room, user).bus);
    return SAGE_OK;
}

static bool keep_hash(void *user, sage_room *room)
{
    coop *c = user;
    *hash_at(c, room->sim, sage_sim_tick(room->sim)) = sage_sim_hash(room->sim);
    return !c->end_match;
}

static void save_room(void *user, sage_room *room)
{
    coop *c = user;
    c->save.size = 0;
    assert_ok(sage_room_save(room, &(sage_save_desc){.title = room->name}, &c->save, NULL));
}

sage_status coop_resume(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error)
{
    (void)hello, (void)error;
    const coop *c = user;
    sage_write_bytes(&plan->save, c->save.data, c->save.size);
    plan->keep_seats = true;
    return SAGE_OK;
}

coop *coop_create(void)
{
    coop *c = calloc(1, sizeof *c);
    assert_non_null(c);
    c->files = put_files(&c->shelf);
    c->desc = (sg_match_server_desc){.app = &coop_app,
                                     .files = &c->files,
                                     .open = open_room,
                                     .tick = keep_hash,
                                     .close = save_room,
                                     .user = c,
                                     .allocator = test_heap_allocator(&c->heap),
                                     .logger = test_log_logger(&c->log)};
    return c;
}

void coop_start(coop *c)
{
    c->server = sg_match_server_create(&c->desc, &(sage_error){0});
    assert_non_null(c->server);
    c->lobby = sg_lobby_create(c->server, 4);
}

void coop_stop(coop *c)
{
    sg_lobby_destroy(c->lobby);
    sg_match_server_destroy(c->server);
    c->lobby = NULL;
    c->server = NULL;
}

void coop_destroy(coop *c)
{
    coop_stop(c);
    for (coop_player *player = c->players; player < c->players + c->player_count; player++) {
        coop_quit(player);
        test_shelf_free(&player->shelf);
        sage_writer_free(&player->stored);
    }
    for (size_t i = 0; i < c->link_count; i++) sage_link_destroy(c->links[i]);
    test_shelf_free(&c->shelf);
    sage_writer_free(&c->save);
    const size_t leaked = c->heap.blocks;
    free(c);
    assert_int_equal(leaked, 0);
}

sage_room *coop_room(const coop *c)
{
    sg_match_room *room = sg_lobby_room_at(c->lobby, 0);
    return room ? sg_match_room_get(room) : NULL;
}

// ---- Players ----

static sage_status read_item(void *user, const char *name, size_t limit, sage_writer *into, sage_error *error)
{
    (void)name, (void)limit;
    const sage_writer *stored = user;
    sage_write_bytes(into, stored->data, stored->size);
    return stored->size ? SAGE_OK : sage_error_set(error, SAGE_ERROR_NOT_FOUND, "no such item");
}

static sage_status change_item(void *user, const sage_storage_change *change, uint32_t *ticket,
                               sage_error *error)
{
    (void)error;
    sage_writer *stored = user;
    stored->size = *ticket = 0;
    sage_write_bytes(stored, change->bytes, change->size);
    return SAGE_OK;
}

coop_player *coop_add(coop *c)
{
    assert_true(c->player_count < SAGE_COUNT(c->players));
    coop_player *player = &c->players[c->player_count++];
    player->coop = c;
    player->server = "home";
    player->app = coop_app;
    player->app.logger = TEST_QUIET;
    player->files = put_files(&player->shelf);
    player->storage = (sage_storage){.user = &player->stored, .read = read_item, .change = change_item};
    return player;
}

static void hear_player(void *user, const sage_event *event)
{
    coop_player *player = user;
    const Chat *chat = SAGE_PAYLOAD(event, chat_command);
    const sage_level_news *level = SAGE_PAYLOAD(event, sage_level_activated);
    const sage_level_failure *failure = SAGE_PAYLOAD(event, sage_level_failed);
    if (chat) test_trace_add(&player->chat, "%d:%s", sage_event_player(event), chat->text);
    if (level) test_trace_add(&player->levels, "%s", level->name);
    if (failure) test_trace_add(&player->chat, "!%s", failure->name);
    if (failure) memcpy(player->failure, failure->message, sizeof player->failure);
    player->bells += event->type == &bell_rung;
    player->gaps += event->type == &sage_connection_gap;
}

void coop_launch(coop_player *player)
{
    player->engine = sage_engine_create(
        &player->app, &(sage_platform){.files = &player->files, .storage = &player->storage}, NULL);
    assert_non_null(player->engine);
    sage_bus_on(sage_engine_bus(player->engine), "level:activated", hear_player, player);
    assert_ok(sage_engine_start(player->engine));
}

static sage_status dial(void *user, sage_transport *transport, sage_error *error)
{
    coop_player *player = user;
    coop *c = player->coop;
    if (!c->lobby) return sage_error_set(error, SAGE_ERROR_IO, "nobody answers");
    assert_true(c->link_count < SAGE_COUNT(c->links));
    player->link =
        sage_link_create(&(sage_link_desc){.conditions = c->conditions, .seed = c->link_count}, NULL);
    c->links[c->link_count++] = player->link;
    sg_lobby_accept(c->lobby, sage_link_server_end(player->link));
    *transport = sage_link_client_end(player->link);
    return SAGE_OK;
}

static void check_hash(void *user, uint64_t tick, uint64_t hash)
{
    coop_player *player = user;
    assert_int_equal(hash, *hash_at(player->coop, sage_engine_sim(player->engine), tick));
    player->confirmed++;
}

void coop_connect(coop_player *player, sage_client_desc desc)
{
    if (!player->engine) coop_launch(player);
    desc.dial = dial;
    desc.on_confirmed = check_hash;
    desc.user = player;
    const sage_connect_desc connect = {.client = desc, .server = player->server};
    assert_ok(sage_engine_connect(player->engine, &connect));
    sage_bus *confirmed = sage_client_bus(sage_engine_client(player->engine), SAGE_CERTAINTY_CONFIRMED);
    const char *const types[] = {"coop:*", "level:failed", "sage:connection:gap"};
    for (size_t i = 0; i < SAGE_COUNT(types); i++) sage_bus_on(confirmed, types[i], hear_player, player);
}

coop_player *coop_join(coop *c, sage_client_desc desc)
{
    coop_player *player = coop_add(c);
    coop_connect(player, desc);
    COOP_UNTIL(c, coop_room(c) && coop_is_in(player, sage_sim_level(coop_room(c)->sim)));
    return player;
}

void coop_quit(coop_player *player)
{
    sage_engine_destroy(player->engine);
    player->engine = NULL;
}

void coop_run(coop *c, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        for (size_t i = 0; i < c->link_count; i++) sage_link_advance(c->links[i], MATCH_STEP);
        if (c->lobby) assert_ok(sg_lobby_advance(c->lobby, MATCH_STEP, &(sage_error){0}));
        for (const coop_player *player = c->players; player < c->players + c->player_count; player++) {
            if (!player->engine || player->frozen) continue;
            if (sage_engine_frame(player->engine, MATCH_STEP))
                fail_msg("%s", sage_engine_error(player->engine)->message);
            if (sage_engine_client(player->engine)) assert_int_equal(coop_stats(player).resyncs, 0);
        }
    }
}

sage_client_stats coop_stats(const coop_player *player)
{
    return sage_client_get_stats(sage_engine_client(player->engine));
}

bool coop_is_in(const coop_player *player, const char *level)
{
    const sage_client_stats stats = coop_stats(player);
    const sage_room *room = player->coop->lobby ? coop_room(player->coop) : NULL;
    return room && stats.state == SAGE_CLIENT_PLAYING && stats.players >> stats.player & 1 &&
           strcmp(sage_engine_level(player->engine), level) == 0 && stats.confirmed_tick > 20 &&
           sage_sim_tick(room->sim) - stats.confirmed_tick < 12;
}
