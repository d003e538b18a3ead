// The game that wrote the fixtures. Users have files like those, so neither they nor this game may ever
// change.
#ifndef HEIRLOOM_H
#define HEIRLOOM_H

#include <sage/sage.h>

SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(jump, "jump");
SAGE_ACTION(wave, "wave");
SAGE_EVENT(chime, "clock:chime", sage_none);
SAGE_EVENT(gift, "clock:gift", int32_t);

typedef enum { DULL, BRIGHT } Mood;
SAGE_ENUM(Mood, DULL, BRIGHT);

typedef struct {
    int32_t count;
    Mood mood;
    char note[8];
    sage_id friend_id;
    uint32_t luck;
} Tally;
SAGE_STRUCT(Tally, count, SAGE_TYPED(mood, Mood), note, SAGE_ID(friend_id), luck);

static sage_reply count_event(sage_entity self, Tally *state, const sage_event *event)
{
    const int32_t *amount = SAGE_PAYLOAD(event, gift);
    state->count += amount ? *amount : 1;
    state->luck = sage_random_u32(self.sim);
    return SAGE_PASS;
}

static void multiply(sage_entity self, Tally *state, const int32_t *factor, sage_none *result)
{
    (void)self;
    (void)result;
    state->count *= *factor;
}

SAGE_OPERATION(times, "times", Tally, int32_t, sage_none, multiply);
SAGE_BEHAVIOR(tally, Tally, SAGE_ON_EVENT(count_event, "clock:*"), SAGE_OPERATIONS(&times));

static void walk(sage_entity self, sage_none *state)
{
    (void)state;
    sage_character_walk(self, (sage_vec3){4 * sage_entity_action(self, &move).x, 0, 0});
}

SAGE_BEHAVIOR(legs, sage_none, SAGE_ON_UPDATE(walk));

SAGE_CLASS(Counter, SAGE_BEHAVIORS(&sage_named, &tally), SAGE_TAGS("new"));
SAGE_GAME(heirloom_core, SAGE_CLASSES(&Counter), SAGE_EVENTS(&move, &jump, &wave, &chime, &gift));

// Between them these hold each of the engine's behaviors, so that a change to any of their fields shows.
SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_character, &sage_player, &legs, &tally));
SAGE_CLASS(Clock, SAGE_BEHAVIORS(&sage_node, &sage_animator, &sage_socket, &sage_sound, &tally));
SAGE_CLASS(Pendulum, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_joint));
SAGE_GAME(heirloom, SAGE_CLASSES(&Walker, &Clock, &Pendulum), SAGE_INCLUDES(&heirloom_core));

static const sage_level_class lawn = {.name = "lawn"};
const sage_app heirloom_app = {
    .game = &heirloom,
    .level_classes = (const sage_level_class *const[]){&lawn, NULL},
    .first_level = "yard.yaml",
    .controls = {.bindings = (const sage_binding[]){{.action = &move, .control = "KeyD"},
                                                    {.action = &jump, .control = "Space"},
                                                    {.action = &wave, .control = "KeyE"},
                                                    {0}},
                 .contexts = (const sage_input_context[]){{"play", .on = true}, {0}}},
    .seed = 1,
};

#endif
