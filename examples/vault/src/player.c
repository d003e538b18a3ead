// The player, and how it walks and jumps.
#include "vault.h"

typedef struct {
    float speed, jump_speed;
    int32_t jump_wanted; // ticks for which an early press still counts
} Walker;
SAGE_STRUCT(Walker, speed, jump_speed, jump_wanted);

// Where the stick points on the ground, as the camera sees it.
static sage_vec3 steering(sage_entity self)
{
    const sage_action_state move = sage_entity_action(self, &move_action);
    const sage_quat camera = sage_quat_from_euler(SAGE_GET(self, viewpoint)->yaw, 0, 0);
    const sage_vec3 direction = sage_quat_rotate(camera, (sage_vec3){move.x, 0, -move.y});
    return sage_vec3_length(direction) > 1 ? sage_vec3_normalize(direction) : direction;
}

static void walk(sage_entity self, Walker *state)
{
    const sage_character_state *body = SAGE_GET(self, sage_character);
    const sage_vec3 goal = sage_vec3_scale(steering(self), is_playing(self) ? state->speed : 0);
    const float acceleration = body->grounded ? 45 : 20;
    sage_character_walk(self, sage_vec3_move_toward(body->walk, goal, acceleration * sage_sim_dt(self.sim)));
    turn_toward(self, goal);

    if (is_playing(self) && sage_entity_action(self, &jump_action).pressed) state->jump_wanted = 8;
    if (state->jump_wanted > 0 && body->grounded) {
        sage_character_jump(self, state->jump_speed);
        play(self, "sounds/jump.wav");
        state->jump_wanted = 0;
    }
    if (state->jump_wanted > 0) state->jump_wanted--;
}

SAGE_BEHAVIOR(walker, Walker, SAGE_DEFAULTS(.speed = 4.5F, .jump_speed = 7), SAGE_ON_UPDATE(walk),
              SAGE_NEEDS(&sage_character, &viewpoint));

// The shield comes before health, so it hears damage first.
SAGE_CLASS(Player,
           SAGE_BEHAVIORS(&sage_node, &sage_character, &viewpoint, &walker, &gait, &sage_animator, &shield,
                          &health, &satchel, &quest, &fate),
           SAGE_TAGS(SAGE_PERSISTENT),
           SAGE_START(SAGE_WITH(sage_character, height, 1.5F), SAGE_WITH(sage_character, gravity_scale, 2)));
