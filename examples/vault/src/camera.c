// Where the player looks is in the simulation, since it steers them. The camera follows from outside.
#include "vault.h"

#define TURN_SPEED 2.4F // radians a second

SAGE_STRUCT(Viewpoint, yaw, pitch);

static void swing(Viewpoint *state, float right, float up)
{
    state->yaw -= right;
    state->pitch = sage_clampf(state->pitch + up, -1.2F, 0.1F);
}

static void turn(sage_entity self, Viewpoint *state)
{
    const sage_action_state stick = sage_entity_action(self, &turn_action);
    const float angle = TURN_SPEED * sage_sim_dt(self.sim);
    swing(state, stick.x * angle, stick.y * angle / 2);
}

static sage_reply look(sage_entity self, Viewpoint *state, const sage_event *event)
{
    (void)self;
    const sage_action_value *motion = SAGE_PAYLOAD(event, look_action);
    swing(state, motion->x, motion->y);
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(viewpoint, Viewpoint, SAGE_DEFAULTS(.pitch = -0.24F), SAGE_ON_UPDATE(turn),
              SAGE_ON_EVENT(look, "action:look"));

void follow_player(sage_engine *engine, const sage_frame *frame)
{
    const Viewpoint *goal = SAGE_GET(find_player(sage_engine_sim(engine)), viewpoint);
    if (!goal) return;
    // Easing hides the steps on a display that is faster than the simulation.
    const float ease = 1 - sage_expf(-40 * (float)frame->elapsed);
    sage_rig rig = sage_engine_rig(engine);
    rig.yaw += remainderf(goal->yaw - rig.yaw, 2 * SAGE_PI_F) * ease;
    rig.pitch = sage_lerpf(rig.pitch, goal->pitch, ease);
    sage_engine_set_rig(engine, &rig);
}
