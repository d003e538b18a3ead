// A pressure plate, and a crate to hold it down. The plate only announces; doors and bridges listen.
#include "vault.h"

SAGE_EVENT(plate_changed, "plate:changed", bool);

SAGE_STRUCT(PressurePlate, pressed);

static void feel_weight(sage_entity self, PressurePlate *state)
{
    const bool pressed = SAGE_GET(self, sage_trigger)->count > 0;
    if (pressed == state->pressed) return;
    state->pressed = pressed;
    SAGE_SET(self, sage_node, glow, pressed ? 2 : 0.3F);
    SAGE_EMIT(self, plate_changed, pressed);
    play(self, "sounds/plate.wav");
}

SAGE_BEHAVIOR(plate, PressurePlate, SAGE_ON_UPDATE(feel_weight), SAGE_NEEDS(&sage_trigger));
SAGE_CLASS(Plate, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &plate),
           SAGE_START(SAGE_WITH(sage_trigger, shape, SAGE_BOX(1, 0.4F, 1)),
                      SAGE_WITH(sage_node, glow, 0.3F)));

// A crate that is pushed over the edge drops back in where it began.
typedef struct {
    sage_vec3 home;
} Homing;
SAGE_STRUCT(Homing, home);

static void remember_home(sage_entity self, Homing *state)
{
    state->home = sage_node_position(self);
}

static void come_back(sage_entity self, Homing *state)
{
    if (sage_node_position(self).y > ABYSS) return;
    sage_node_teleport(self, sage_vec3_add(state->home, (sage_vec3){0, 3, 0}), sage_quat_identity());
    sage_body_set_velocity(self, (sage_vec3){0});
}

SAGE_BEHAVIOR(homing, Homing, SAGE_ON_SPAWN(remember_home), SAGE_ON_UPDATE(come_back));
SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body, &homing),
           SAGE_START(SAGE_WITH(sage_body, fixed_rotation, true), SAGE_WITH(sage_body, linear_damping, 4)));
