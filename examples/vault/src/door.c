// A door that sinks into the floor while the plate is pressed. Its kinematic body follows its node.
#include "vault.h"

typedef struct {
    bool open;
    sage_vec3 shut_at;
    float travel, speed;
} SlidingDoor;
SAGE_STRUCT(SlidingDoor, open, shut_at, travel, speed);

static void start_shut(sage_entity self, SlidingDoor *state)
{
    state->shut_at = sage_node_position(self);
}

static sage_reply obey_plate(sage_entity self, SlidingDoor *state, const sage_event *event)
{
    play(self, "sounds/door.wav");
    state->open = *SAGE_PAYLOAD(event, plate_changed);
    return SAGE_CONSUMED;
}

static void slide(sage_entity self, SlidingDoor *state)
{
    sage_vec3 goal = state->shut_at;
    if (state->open) goal.y -= state->travel;
    const float step = state->speed * sage_sim_dt(self.sim);
    sage_node_set_position(self, sage_vec3_move_toward(sage_node_position(self), goal, step));
}

SAGE_BEHAVIOR(door, SlidingDoor, SAGE_DEFAULTS(.travel = 5.05F, .speed = 3.5F), SAGE_ON_SPAWN(start_shut),
              SAGE_ON_EVENT(obey_plate, "plate:changed"), SAGE_ON_UPDATE(slide));
SAGE_CLASS(Door, SAGE_BEHAVIORS(&sage_node, &sage_body, &door));
