// A server and clients over in-memory links, and a small game for them.
#ifndef SAGE_TEST_MATCH_H
#define SAGE_TEST_MATCH_H

#include "testing.h"

#include <sage/core.h>

#define MATCH_STEP (1.0 / 60)
// 150 ms there and back, each way give or take 30 ms, and one message in twenty lost.
#define MATCH_BAD_NETWORK ((sage_link_conditions){.delay = 0.075, .jitter = 0.03, .loss = 0.05})
#define MATCH_SLOW_NETWORK ((sage_link_conditions){.delay = 0.075})

// ---- The game: a Lobby spawns a Runner for each player, with the chosen id "runner-N" ----

SAGE_DECLARE_ACTION(run_action);  // two axes
SAGE_DECLARE_ACTION(hop_action);  // digital
SAGE_DECLARE_ACTION(gear_action); // analog, from 0 to 9
SAGE_DECLARE_EVENT(runner_hopped, float);

typedef struct Line {
    char text[400];
    float volume;
    bool shouted;
} Line;
SAGE_DECLARE_EVENT(say_command, Line);
SAGE_DECLARE_EVENT(buy_command, uint32_t);

typedef struct Running {
    float x, y, gear;
    uint32_t hops_seen, hops_heard; // by polling, and as events
    uint64_t hopped_at;
    uint32_t purchases, last_purchase;
    uint64_t bought_at;
    float gears; // the sum of those heard as events
} Running;
SAGE_DECLARE_BEHAVIOR(running, Running);

// Its classes: Lobby, Runner, and Rock, which only takes up room.
extern const sage_game runner_game;

// NULL if there is no such runner.
const Running *runner_of(sage_sim *sim, int player);

// ---- The match ----

typedef struct match match;

// A simulation's game data. Runners are nudged in this tick, which makes simulations differ.
typedef struct match_quirk {
    uint64_t nudge_at;
    bool always;
} match_quirk;

typedef struct match_member {
    match *match;
    sage_link *link;
    sage_sim *sim;
    sage_client *client;
    match_quirk quirk;
    uint64_t confirmed; // ticks whose whole hash was found equal to the server's
    uint32_t dials;
    bool frozen; // it is not advanced
} match_member;

// Start from all zero, set what should differ, then open it.
struct match {
    sage_server_desc desc;
    sage_link_conditions conditions;                     // for new links
    sage_sim *(*make_sim)(match *, const match_quirk *); // the runner game by default
    void *user;
    uint32_t rocks;
    bool noisy;

    test_heap heap;
    test_log log;
    match_quirk quirk;
    sage_sim *sim;
    sage_server *server;
    test_trace roster; // "+0" for a join, "+0!" on a return, and "-0:reason" or "-0:reason:held"
    test_trace drops;  // "player:reason"
    char drop_message[SAGE_DROP_MESSAGE_SIZE];
    uint64_t hashes[8192]; // the server's, by tick
    match_member members[32];
    sage_link *links[64];
    size_t member_count, link_count;
};

void match_open(match *m);
// A link whose server end the server has accepted.
sage_link *match_link(match *m);
// `desc` gets a new simulation and link.
match_member *match_add(match *m, sage_client_desc desc);
// For a description's `dial`: gives the member a new link, or fails while there is no server.
sage_status match_dial(void *member, sage_transport *transport, sage_error *error);
// Also runs until the server has announced it.
match_member *match_join(match *m, sage_client_desc desc);
// Frames of a step's length. Each fails the test if a confirmed hash differs from the server's.
void match_run(match *m, int frames);
// The links' and the server's part of a frame.
void match_serve(match *m);
void match_tap(match_member *member, const sage_event_type *action);
sage_client_stats match_stats(const match_member *member);
// Keeps the roster as a bus's listeners hear it.
void match_trace_roster(sage_bus *bus, test_trace *trace);

// cmocka fixtures, which give a test an unopened match, and check afterwards that nothing has leaked.
int match_setup(void **state);
int match_teardown(void **state);
#define MATCH_TEST(test) cmocka_unit_test_setup_teardown(test, match_setup, match_teardown)

#endif
