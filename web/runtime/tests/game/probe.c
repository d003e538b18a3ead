// A game that has one of everything that crosses into TypeScript, and no class that uses physics.
#include <sage/sage.h>

#include <stdlib.h>

typedef enum { CALM, ANGRY = 7, ASLEEP = -2 } Mood;
SAGE_ENUM(Mood, CALM, ANGRY, SAGE_CALLED(ASLEEP, "fast \"asleep\""));

typedef struct {
    uint8_t count;
    double weight;
} Slot;
SAGE_STRUCT(Slot, count, weight);

typedef struct {
    bool flag;
    int64_t big;
    int8_t tiny;
    uint64_t huge;
    int16_t small;
    uint16_t port;
    int32_t whole;
    uint32_t bits;
    float single;
    Mood mood;
    sage_id other;
    char label[12];
    sage_vec3 place;
    int16_t row[3];
    Slot slots[2];
} Kinds;
SAGE_STRUCT(Kinds, flag, big, tiny, huge, small, port, whole, bits, single, SAGE_TYPED(mood, Mood),
            SAGE_ID(other), label, place, SAGE_ARRAY(row), SAGE_ARRAY_OF(slots, Slot));

SAGE_EVENT(docked, "ship:docked", Kinds);
SAGE_EVENT(breached, "ship:hull:breached", int32_t);
SAGE_EVENT(built, "shipyard:built", sage_none);
SAGE_EVENT(fail, "probe:fail", sage_none);
SAGE_EVENT(crash, "probe:crash", sage_none);

// Values that C itself wrote, so that a mistake in reading cannot cancel one in writing.
static void fill(sage_entity self, Kinds *state, const sage_none *arguments, Kinds *result)
{
    (void)arguments;
    *state = (Kinds){true,    INT64_MIN,  -128,       UINT64_MAX, -32768,
                     65535,   INT32_MIN,  UINT32_MAX, 0.5F,       ASLEEP,
                     self.id, "Zoë 日本", {1, 2, 3},  {-1, 0, 1}, {{1, 0.1}, {255, -1e300}}};
    *result = *state;
    SAGE_EMIT(self, docked, *state);
}
SAGE_OPERATION(fill_operation, "fill", Kinds, sage_none, Kinds, fill);

static void equals(sage_entity self, Kinds *state, const Kinds *other, bool *result)
{
    (void)self;
    *result = sage_value_equal(&sage_type_of_Kinds, state, other);
}
SAGE_OPERATION(equals_operation, "equals", Kinds, Kinds, bool, equals);

// Answers with the size of the memory, where that can be asked.
static void grow(sage_entity self, Kinds *state, const uint32_t *megabytes, uint32_t *result)
{
    (void)state;
    void *block = sage_allocate(NULL, *megabytes, 1 << 20);
    if (!block) sage_entity_fail(self, "no room for %u MB", *megabytes);
    sage_free(NULL, block);
    *result = 0;
#ifdef __wasm__
    *result = (uint32_t)__builtin_wasm_memory_size(0) / 16;
#endif
}
SAGE_OPERATION(grow_operation, "grow", Kinds, uint32_t, uint32_t, grow);

static sage_reply hear(sage_entity self, Kinds *state, const sage_event *event)
{
    if (event->type == &crash) abort();
    if (event->type == &fail) return sage_entity_fail(self, "asked to fail");
    state->whole += *SAGE_PAYLOAD(event, breached);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(kinds, Kinds, SAGE_DEFAULTS(.whole = 100), SAGE_ON_EVENT(hear, "ship:hull:*", "probe:*"),
              SAGE_OPERATIONS(&fill_operation, &equals_operation, &grow_operation));
SAGE_CLASS(Sample, SAGE_BEHAVIORS(&kinds, &sage_named), SAGE_TAGS("sample"));

SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS, .label = "Move");
SAGE_ACTION(jump, "jump");
SAGE_ACTION(zoom, "zoom", .kind = SAGE_ACTION_ANALOG, .min = -100, .max = 100);

typedef struct {
    int32_t jumps;
} Legs;
SAGE_STRUCT(Legs, jumps);

static void walk(sage_entity self, Legs *state)
{
    const sage_action_state way = sage_entity_action(self, &move);
    const sage_vec3 at = sage_node_position(self);
    sage_node_set_position(self, (sage_vec3){at.x + way.x / 8, at.y + way.y / 8, at.z});
    if (sage_entity_action(self, &jump).pressed) state->jumps++;
}
SAGE_BEHAVIOR(legs, Legs, SAGE_ON_UPDATE(walk));
SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &legs), SAGE_TAGS(SAGE_PERSISTENT));

SAGE_GAME(probe, SAGE_CLASSES(&Sample, &Walker),
          SAGE_EVENTS(&docked, &breached, &built, &fail, &crash, &move, &jump, &zoom));

static const sage_binding bindings[] = {
    {.action = &jump, .control = "Space"},
    {.action = &jump, .control = "MouseLeft"},
    {.action = &jump, .control = "PadSouth"},
    {.action = &jump, .control = "TouchTap"},
    {.action = &move, .control = "KeyW", .direction = SAGE_DIRECTION_UP},
    {.action = &move, .control = "KeyD", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &move, .control = "PadLeftStick"},
    {.action = &zoom, .control = "Wheel"},
    {0},
};

const sage_app probe_app = {
    .game = &probe, .first_level = "first.yaml", .controls = {.bindings = bindings}, .rewind_seconds = 1};
