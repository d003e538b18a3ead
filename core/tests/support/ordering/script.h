// Seeded random programs that run alike on the core and on a naive reference model.
//
// The script decides everything, both the calls from outside and what each callback does. A world only
// carries those out, and calls the script back in the order that it believes is right. Whatever the script
// sees goes into a log, so two worlds agree if their logs do.
#ifndef SAGE_TEST_SCRIPT_H
#define SAGE_TEST_SCRIPT_H

#include <sage/core.h>

enum {
    SCRIPT_BROADCAST_TYPES = 4, // the first events, which carry a script_payload
    SCRIPT_TIMER_TYPES = 2,     // the next, which carry nothing
    SCRIPT_RESTORED = SCRIPT_BROADCAST_TYPES + SCRIPT_TIMER_TYPES,
    SCRIPT_EVENT_TYPES,
    SCRIPT_NO_EVENT = SCRIPT_EVENT_TYPES,
    SCRIPT_CLASSES = 9,
    SCRIPT_BEHAVIORS = 9,
    SCRIPT_CHAIN = 3, // most behaviors in a class
    SCRIPT_TAGS = 3,
    SCRIPT_NAMES = 12,
    SCRIPT_SLOTS = 3,
    SCRIPT_SUBSCRIBERS = 256,
    SCRIPT_PASS_LIMIT = 4,
};

// Ids are opaque, so entities go by label: 1 for the first spawn, and never rewound.
typedef struct {
    uint32_t label, behavior, partner, value;
} script_state;

typedef struct {
    uint32_t sender, value;
} script_payload;

typedef struct {
    uint32_t type;
    script_payload payload; // a sender of zero is outside
    uint32_t target;
    const char *target_name;
    bool shared; // posted on the shared bus rather than the simulation's
} script_event;

typedef struct {
    uint32_t label, class_index, partner;
    const char *name;
} script_spawn;

typedef struct {
    uint32_t number;
    const char *name; // NULL to have one minted
    const char *subscriptions[3];
    bool shared;
} script_subscriber;

// Each is an index plus one, or zero to leave it out.
typedef struct {
    uint32_t tag, without_tag, class_number, behavior, name;
} script_query;

// All that a batch may do.
typedef struct {
    enum { SCRIPT_IDLE, SCRIPT_EMITS, SCRIPT_LEAVES, SCRIPT_FAILS } kind;
    script_event event;
} script_intent;

typedef enum {
    SCRIPT_STEP,
    SCRIPT_DRAIN_SHARED,
    SCRIPT_DRAIN_OWN,
    SCRIPT_ATTACH,
    SCRIPT_DETACH,
    SCRIPT_SNAPSHOT,
    SCRIPT_RESTORE,
    SCRIPT_RESTORE_BYTES,
    SCRIPT_NEW_SIMULATION,
} script_command;

typedef struct script script;

typedef struct {
    void (*open)(script *run);
    void (*close)(script *run);
    sage_status (*command)(script *run, script_command command, uint32_t slot);
    sage_status (*spawn)(script *run, script_spawn spawn);
    void (*despawn)(script *run, uint32_t label);
    sage_status (*tag)(script *run, uint32_t label, uint32_t tag, bool on);
    // `position` counts round the class's behaviors.
    sage_status (*enable)(script *run, uint32_t label, uint32_t position, bool on);
    // Zero ticks stops it.
    sage_status (*timer)(script *run, uint32_t label, uint32_t timer, uint32_t ticks, uint32_t interval);
    sage_status (*write)(script *run, uint32_t label, uint32_t value);
    void (*emit)(script *run, script_event event);
    sage_status (*subscribe)(script *run, script_subscriber subscriber);
    void (*teardown)(script *run, uint32_t number);
    void (*fail_entity)(script *run, uint32_t label, uint32_t code);
    void (*fail_subscriber)(script *run, uint32_t number, uint32_t code);
    // These two answer through script_note.
    void (*inspect)(script *run, uint32_t label);
    void (*find)(script *run, script_query query);
    void (*validate)(script *run); // or NULL
} script_world;

typedef struct {
    const char *what;
    uint32_t a, b, c;
} script_line;

typedef struct {
    uint32_t *labels;
    uint32_t count;
} script_timeline;

struct script {
    const script_world *world;
    void *state; // the world's
    uint64_t random;
    uint32_t population, class_mask, max_label;
    uint32_t labels, subscribers, depth;
    bool attached;
    // The spawns of this timeline, dead ones too. A label from an abandoned one may share its id.
    script_timeline timeline, saved[SCRIPT_SLOTS];
    script_line *log;
    size_t log_count, log_capacity;
};

extern const script_world script_on_core, script_on_reference;

// The declarations, which the reference reads as plain tables.
extern const sage_event_type *const script_events[SCRIPT_EVENT_TYPES + 1];
extern const sage_behavior script_behaviors[SCRIPT_BEHAVIORS];
extern const sage_class script_classes[SCRIPT_CLASSES];
extern const char *const script_tags[SCRIPT_TAGS];
extern const char *const script_names[SCRIPT_NAMES];

static inline uint32_t script_chain_length(const sage_class *entity_class)
{
    uint32_t count = 1;
    while (entity_class->behaviors[count]) count++;
    return count;
}

// Bit n of `class_mask` lets class n be spawned.
void script_open(script *run, const script_world *world, uint64_t seed, uint32_t population,
                 uint32_t class_mask);
void script_close(script *run);
// Empties the log, and makes one call from outside.
void script_advance(script *run);
void script_note(script *run, const char *what, uint32_t a, uint32_t b, uint32_t c);

void script_on_spawn(script *run, script_state *state);
void script_on_despawn(script *run, script_state *state);
void script_on_update(script *run, script_state *state);
sage_reply script_on_event(script *run, script_state *state, uint32_t type, script_payload payload);
sage_reply script_on_receive(script *run, uint32_t number, uint32_t type, script_payload payload);
// Touches nothing but `state`, since batches may run in any order.
script_intent script_on_batch(const script *run, script_state *state, uint32_t input);

#endif
