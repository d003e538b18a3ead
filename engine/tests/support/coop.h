// A co-op game of three levels, a server of rooms for it, and players' engines on in-memory links.
#ifndef SAGE_TEST_COOP_H
#define SAGE_TEST_COOP_H

#include "match.h"
#include "shelf.h"

#include <sage/internal/match_server.h>
#include <sage/sage.h>

// ---- The game ----

// Each level's Host spawns a Hero for a player who has none. It is persistent unless the player is "ghost".
typedef struct Hero {
    char name[SAGE_PLAYER_NAME_SIZE];
    int32_t gold;
    uint32_t swords, jumps, ticks;
    sage_status travel; // of its latest sage_entity_change_level
} Hero;
SAGE_DECLARE_BEHAVIOR(hero, Hero);

typedef struct Trip {
    char level[32], spawn_point[16];
} Trip;
typedef struct Chat {
    char text[64];
} Chat;
SAGE_DECLARE_EVENT(chat_command, Chat);
SAGE_DECLARE_EVENT(sword_command, sage_none); // for 30 of a hero's 100 gold
SAGE_DECLARE_EVENT(travel_command, Trip);
SAGE_DECLARE_EVENT(bell_rung, sage_none); // by the Host, in every tenth tick

typedef struct Rules {
    int32_t sword_price;
    float speed;
} Rules;

// Its levels are "town", "cave", "peak", whose class has `activate`, and "ruin", whose file is broken. Each
// has the spawn point "door". D walks, and Space jumps.
extern const sage_app coop_app;

// Zero if the player has none.
sage_entity hero_entity(sage_sim *sim, int player);
const Hero *hero_of(sage_sim *sim, int player);

// ---- The match ----

typedef struct coop coop;

typedef struct coop_player {
    coop *coop;
    sage_app app;
    test_shelf shelf;
    sage_files files;
    sage_storage storage; // holds one item, which outlasts the engine
    sage_writer stored;
    sage_engine *engine;
    sage_link *link;
    const char *server; // what it takes the one server's address to be
    bool frozen;

    uint64_t confirmed; // ticks, each with the server's hash
    int bells, gaps;
    test_trace chat; // confirmed, as "0:hello"; a level that failed is "!name"
    test_trace levels;
    char failure[SAGE_MESSAGE_SIZE];
} coop_player;

enum { COOP_LEVELS = 3, COOP_TICKS = 4096 };

struct coop {
    sg_match_server_desc desc; // `user`, `tick` and `close` are the rig's
    sage_link_conditions conditions;
    test_shelf shelf;
    sage_files files;
    test_heap heap;
    test_log log;
    sg_match_server *server;
    sg_lobby *lobby;

    sage_writer save; // written as a room closes, and read by coop_resume
    bool end_match;
    int bells;
    test_trace roster; // "+0", "+0!" for a returning player, and "-0"
    uint64_t hashes[COOP_LEVELS][COOP_TICKS];

    coop_player players[6];
    sage_link *links[64];
    size_t player_count, link_count;
};

// Set what should differ in `desc` and `conditions`, then start it.
coop *coop_create(void);
void coop_start(coop *c);
void coop_stop(coop *c);
// Checks that nothing has leaked.
void coop_destroy(coop *c);
// A `plan` hook: starts from `save` if there is one, and keeps seats.
sage_status coop_resume(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error);
// The first that is open, or NULL.
sage_room *coop_room(const coop *c);

coop_player *coop_add(coop *c);
// Starts the player's program, offline.
void coop_launch(coop_player *player);
// Connects it, launching it first if need be. `desc` gets a dial callback.
void coop_connect(coop_player *player, sage_client_desc desc);
// All three, and runs until the server has announced it.
coop_player *coop_join(coop *c, sage_client_desc desc);
void coop_quit(coop_player *player);

void coop_run(coop *c, int frames);
#define COOP_UNTIL(c, condition)                         \
    for (int left_ = 1200; !(condition); coop_run(c, 1)) \
        if (!left_--) fail_msg("never came true: %s", #condition)

sage_client_stats coop_stats(const coop_player *player);
// Whether it is in this level, seated, and up with the server.
bool coop_is_in(const coop_player *player, const char *level);
#define COOP_SEND(player, ...) assert_ok(SAGE_POST(sage_engine_bus((player)->engine), "ui", __VA_ARGS__))

#endif
