// A small game whose behaviors write down every call, and then do whatever the test asks.
//
// The trace has a word for each call: "A.update", "A.spawn", or "A.ping7" for "test:ping" with payload 7.
// An entity's second behavior shows as "A2", and its pattern listener as "A*".
#ifndef SAGE_TEST_PROBE_H
#define SAGE_TEST_PROBE_H

#include "suite.h"

#include <sage/core.h>
#include <sage/extension.h>

typedef struct {
    char label[8];
    int32_t value;
} Probe;
SAGE_DECLARE_TYPE(Probe);

SAGE_DECLARE_EVENT(probe_ping, int32_t);       // test:ping
SAGE_DECLARE_EVENT(probe_pong, int32_t);       // test:pong
SAGE_DECLARE_EVENT(probe_bell, sage_none);     // test:bell
SAGE_DECLARE_EVENT(probe_alarm, sage_none);    // test:alarm, declared after the bell
SAGE_DECLARE_EVENT(probe_docked, sage_none);   // ship:docked
SAGE_DECLARE_EVENT(probe_breached, sage_none); // ship:hull:breached
SAGE_DECLARE_EVENT(probe_built, sage_none);    // shipyard:built
SAGE_DECLARE_ACTION(probe_jump);
SAGE_DECLARE_ACTION(probe_move); // two axes

// These two hear test:ping, test:bell, test:alarm, ship:docked and action:jump. Only the first hears
// test:pong. `value` starts at 10 and 20.
SAGE_DECLARE_BEHAVIOR(probe_one, Probe);
SAGE_DECLARE_BEHAVIOR(probe_two, Probe);
// Hears ship:* and sim:*, and does nothing else.
SAGE_DECLARE_BEHAVIOR(probe_wide, Probe);
// Adds to the first behavior's value, and gives the sum.
SAGE_DECLARE_OPERATION(probe_add, int32_t, int32_t);

// Single: one. Pair: one and two, tagged "red", with two's value 21. Wide: wide. Both: wide and one.
// Named: sage_named and one. Player: sage_player and one. Pooled: one, prewarmed for 4 and capped at 4.
extern const sage_game probe_game;

typedef enum {
    PROBE_UPDATE = 1,
    PROBE_EVENT = 2,
    PROBE_SPAWN = 4,
    PROBE_DESPAWN = 8,
    PROBE_RESTORE = 16,
    PROBE_WRITE = 32,
    PROBE_OPERATION = 64,
    PROBE_EVERYTHING = 127,
} probe_kind;

typedef struct {
    const char *word; // as in the trace
    probe_kind kind;
    sage_entity self; // no entity, for a subscriber
    Probe *state;     // NULL for a subscriber or a restore hook
    const sage_event *event;
} probe_call;

typedef struct probe probe;
typedef sage_reply probe_reaction(probe *p, const probe_call *call);

typedef struct {
    probe *owner;
    const char *label;
} probe_listener;

struct probe {
    test_heap heap;
    test_log log;
    test_trace trace;
    sage_bus *shared;
    sage_sim *sim; // made with the shared bus, and at first detached
    sage_bus *bus; // the simulation's own
    sage_snapshot *snapshot;
    unsigned traced; // of probe_kind; at first only events
    struct {
        const char *word;
        probe_reaction *react;
    } reactions[8];
    size_t reaction_count, reacted;
    probe_listener listeners[16];
    size_t listener_count;
    // For a test to share with its reactions.
    sage_entity entities[4];
    sage_token tokens[4];
};

void probe_open(probe *p);
// Checks that no memory is left.
void probe_close(probe *p);
// Another simulation with the probe's data, heap and log. With no game, schema or bus it is made with the
// shared bus's schema.
sage_sim *probe_make_sim(probe *p, sage_sim_desc desc);
// Puts such a simulation in the place of the first.
void probe_remake(probe *p, sage_sim_desc desc);

// Runs `react` in each call whose word starts with `word`.
void probe_when(probe *p, const char *word, probe_reaction *react);
// The id is zero on failure.
sage_entity probe_try_spawn(sage_sim *sim, const char *class_name, const char *label, const char *chosen_id);
sage_entity probe_spawn(probe *p, const char *class_name, const char *label);
// Registers a subscriber whose id is its label. `subscription` and `another` may be NULL.
sage_token probe_listen(probe *p, sage_bus *bus, const char *label, const char *subscription,
                        const char *another);
// The same through sage_bus_on.
sage_token probe_on(probe *p, sage_bus *bus, const char *label, const char *subscription);
// Posts test:ping, to a name or else to everyone.
void probe_post(sage_bus *bus, const char *target_name, int32_t value);
// The labels that a query finds, joined by spaces, until the next call.
const char *probe_find(sage_sim *sim, sage_query query);

sage_reply probe_consume(probe *p, const probe_call *call);
// Fails with the message "no luck".
sage_reply probe_fail(probe *p, const probe_call *call);

// A test that is given an open probe, `p`.
#define PROBE_TEST(name)               \
    static void name##_body(probe *p); \
    TEST(name)                         \
    {                                  \
        static probe fixture;          \
        probe_open(&fixture);          \
        name##_body(&fixture);         \
        probe_close(&fixture);         \
    }                                  \
    static void name##_body(probe *p)

#define PROBE_REACTION(name) \
    static sage_reply name(__attribute__((unused)) probe *p, __attribute__((unused)) const probe_call *call)

// The call failed with this status, and the simulation keeps a message containing `part`.
#define assert_fails(sim, call, status, part)            \
    do {                                                 \
        assert_status(call, status);                     \
        assert_error(sage_sim_error(sim), status, part); \
    } while (0)

#endif
