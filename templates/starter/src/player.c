// The player: one behavior that runs and jumps, and one that keeps the score.
#include "game.h"

SAGE_STRUCT(Runner, speed, jump_speed, home);

static void arrive(sage_entity self, Runner *state)
{
    state->home = sage_node_position(self);
    sage_node_attach(SAGE_SPAWN(self.sim, "Visor"), self, SAGE_KEEP_LOCAL);
}

void send_home(sage_entity player)
{
    sage_node_teleport(player, SAGE_GET(player, runner)->home, sage_quat_identity());
    SAGE_SET(player, sage_character, velocity, {0, 0, 0});
}

static void run(sage_entity self, Runner *state)
{
    const sage_action_state stick = sage_entity_action(self, &move);
    const sage_vec3 heading = {stick.x, 0, -stick.y};
    float speed = state->speed;
    sage_character_walk(self, sage_vec3_scale(heading, speed));
    if (sage_vec3_length(heading) > 0) {
        const sage_quat facing = sage_quat_from_euler(sage_atan2f(-stick.x, stick.y), 0, 0);
        sage_node_set_rotation(self, sage_quat_slerp(sage_node_rotation(self), facing, 0.25F));
    }
    if (sage_entity_action(self, &jump).pressed) sage_character_jump(self, state->jump_speed);
    if (sage_node_position(self).y < -10) send_home(self);
}

SAGE_BEHAVIOR(runner, Runner, SAGE_DEFAULTS(.speed = 6, .jump_speed = 8.5F), SAGE_ON_SPAWN(arrive),
              SAGE_ON_UPDATE(run));

SAGE_STRUCT(Score, coins, total, seconds, won);

static void keep_score(sage_entity self, Score *state)
{
    const size_t left = sage_sim_find(self.sim, (sage_query){.class_name = "Coin"}, NULL, 0);
    state->total = state->coins + (int32_t)left;
    state->won = left == 0;
    if (!state->won) state->seconds += sage_sim_dt(self.sim);
}

static sage_reply count_coin(sage_entity self, Score *state, const sage_event *event)
{
    (void)self;
    (void)event;
    state->coins++;
    return SAGE_CONSUMED;
}

SAGE_BEHAVIOR(score, Score, SAGE_ON_UPDATE(keep_score), SAGE_ON_EVENT(count_coin, "coin:collected"));

// The capsule mesh is two metres tall around its origin, so the feet are one metre down.
SAGE_CLASS(Player, SAGE_BEHAVIORS(&sage_node, &sage_character, &runner, &score),
           SAGE_START(SAGE_WITH(sage_character, radius, 0.5F), SAGE_WITH(sage_character, height, 2),
                      SAGE_WITH(sage_character, feet, -1), SAGE_WITH(sage_character, gravity_scale, 2)));

SAGE_CLASS(Visor, SAGE_BEHAVIORS(&sage_node),
           SAGE_START(SAGE_WITH(sage_node, mesh, "sphere"), SAGE_WITH(sage_node, tint, 0x1D2A4AFF),
                      SAGE_WITH(sage_node, position, {0, 0.5F, -0.25F}),
                      SAGE_WITH(sage_node, scale, {0.85F, 0.45F, 0.7F})));
