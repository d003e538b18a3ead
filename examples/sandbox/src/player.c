// The player: one behavior that looks around, and one that walks.
#include "sandbox.h"

SAGE_STRUCT(Aim, yaw, pitch);

static void turn_by(Aim *state, float right, float up)
{
    state->yaw = fmodf(state->yaw - right, 2 * SAGE_PI_F);
    state->pitch = sage_clampf(state->pitch + up, -1.5F, 1.5F);
}

// A frame may run no step or several, so the mouse's events are added up as they come.
static sage_reply follow_mouse(sage_entity self, Aim *state, const sage_event *event)
{
    (void)self;
    const sage_action_value *pixels = SAGE_PAYLOAD(event, look);
    turn_by(state, pixels->x * RADIANS_PER_PIXEL, pixels->y * RADIANS_PER_PIXEL);
    return SAGE_CONSUMED;
}

static void follow_stick(sage_entity self, Aim *state)
{
    const float most = 2.5F * sage_sim_dt(self.sim);
    const sage_action_state stick = sage_entity_action(self, &turn);
    turn_by(state, stick.x * most, stick.y * most);
}

SAGE_BEHAVIOR(aim, Aim, SAGE_ON_EVENT(follow_mouse, "action:look"), SAGE_ON_UPDATE(follow_stick));

typedef struct {
    float speed, jump_speed; // metres a second
} Legs;
SAGE_STRUCT(Legs, speed, jump_speed);

static void walk(sage_entity self, Legs *state)
{
    const sage_action_state stick = sage_entity_action(self, &move);
    const sage_quat facing = sage_quat_from_euler(SAGE_GET(self, aim)->yaw, 0, 0);
    const sage_vec3 heading = sage_quat_rotate(facing, (sage_vec3){stick.x, 0, -stick.y});
    sage_character_walk(self, sage_vec3_scale(heading, state->speed));
    if (sage_entity_action(self, &jump).pressed) sage_character_jump(self, state->jump_speed);
}

SAGE_BEHAVIOR(legs, Legs, SAGE_NEEDS(&sage_character, &aim), SAGE_DEFAULTS(.speed = 6, .jump_speed = 6),
              SAGE_ON_UPDATE(walk));

SAGE_CLASS(Player, SAGE_BEHAVIORS(&sage_node, &sage_character, &aim, &legs, &gun),
           SAGE_START(SAGE_WITH(sage_character, layers, PLAYER_LAYER),
                      SAGE_WITH(sage_character, gravity_scale, 1.6F)));
