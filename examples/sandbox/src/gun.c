// The gun, and the pool of balls that it fires.
#include "sandbox.h"

SAGE_EVENT(reloaded, "gun:reloaded", sage_none);
SAGE_EVENT(expired, "ball:expired", sage_none);
SAGE_EVENT(hit, "ball:hit", sage_none);

SAGE_STRUCT(Gun, speed, SAGE_ID(model), shots);

static void shoot(sage_entity self, Gun *state)
{
    const Aim *view = SAGE_GET(self, aim);
    const sage_vec3 forward = sage_quat_forward(sage_quat_from_euler(view->yaw, view->pitch, 0));
    // Just under the eye and inside the player, so that a ball never starts beyond a wall.
    const sage_vec3 eye = sage_vec3_add(sage_node_position(self), (sage_vec3){0, EYE_HEIGHT - 0.15F, 0});
    SAGE_SPAWN(self.sim, "Ball", SAGE_WITH(sage_node, position, sage_vec3_add_scaled(eye, forward, 0.2F)),
               SAGE_WITH(sage_body, velocity, sage_vec3_scale(forward, state->speed)));
    state->shots++;
}

static void work_gun(sage_entity self, Gun *state)
{
    const sage_action_state button = sage_entity_action(self, &fire);
    if ((button.down || button.pressed) && sage_entity_cooldown(self, 12, &reloaded)) shoot(self, state);

    // The camera holds the model, so this kick is toward the eye.
    const float kick = (float)sage_entity_ticks_left(self, &reloaded) / 12;
    if (state->model)
        sage_node_set_position(sage_sim_entity(self.sim, state->model),
                               (sage_vec3){0, 0, 0.03F * kick * kick});
}

SAGE_BEHAVIOR(gun, Gun, SAGE_NEEDS(&aim), SAGE_DEFAULTS(.speed = 32), SAGE_ON_UPDATE(work_gun));

static void light_fuse(sage_entity self, sage_none *state)
{
    (void)state;
    sage_entity_after(self, 5 * sage_sim_step_rate(self.sim), &expired);
}

static sage_reply strike_or_expire(sage_entity self, sage_none *state, const sage_event *event)
{
    (void)state;
    const sage_contact *contact = SAGE_PAYLOAD(event, sage_contact_begin);
    if (event->type == &expired) sage_entity_despawn(self);
    if (contact && contact->other) SAGE_SEND(self, contact->other, hit);
    return SAGE_PASS;
}

SAGE_BEHAVIOR(ball, sage_none, SAGE_ON_SPAWN(light_fuse),
              SAGE_ON_EVENT(strike_or_expire, "sage:contact:begin", "ball:expired"));

// Storage for the balls is made up front, and with every ball in the air the oldest is used again.
// The node's scale sizes both the mesh and the shape, which are a metre across.
SAGE_CLASS(Ball, SAGE_BEHAVIORS(&sage_node, &sage_body, &ball),
           .pool = {.prewarm = BALL_COUNT, .cap = BALL_COUNT, .recycle = true},
           SAGE_START(SAGE_WITH(sage_node, mesh, "sphere"),
                      SAGE_WITH(sage_node, scale, {0.22F, 0.22F, 0.22F}),
                      SAGE_WITH(sage_node, tint, 0xFF7A29FF), SAGE_WITH(sage_node, glow, 2.5F),
                      SAGE_WITH(sage_body, shape, SAGE_SPHERE(0.5F)), SAGE_WITH(sage_body, mass, 1.5F),
                      SAGE_WITH(sage_body, restitution, 0.35F), SAGE_WITH(sage_body, gravity_scale, 0.4F),
                      SAGE_WITH(sage_body, mask, SAGE_ALL_LAYERS & ~PLAYER_LAYER)));
