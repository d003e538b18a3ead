// A bot is an ordinary client: it reads its predicted world and holds the same actions as a person.
#include "arena.h"

typedef struct {
    sage_vec3 move;
    bool dash;
} Intent;

static sage_vec3 flat(sage_vec3 point)
{
    return (sage_vec3){point.x, 0, point.z};
}

static bool is_nearest_of_team(sage_entity me, Team team, sage_vec3 ball)
{
    const float mine = sage_vec3_distance(sage_node_position(me), ball);
    SAGE_EACH (other, me.sim, .class_name = "Player") {
        const bool mate = team_of(SAGE_GET(other, sage_player)->index) == team;
        if (mate && sage_vec3_distance(sage_node_position(other), ball) < mine) return false;
    }
    return true;
}

static Intent think(sage_sim *sim, int index)
{
    const sage_entity me = find_player(sim, index);
    if (!me.id) return (Intent){0};
    const Team team = team_of((uint32_t)index);
    const sage_entity ball_entity = sage_sim_find_id(sim, "ball");
    const sage_vec3 lead = sage_vec3_scale(SAGE_GET(ball_entity, sage_body)->velocity, 0.2F);
    const sage_vec3 ball = flat(sage_vec3_add(sage_node_position(ball_entity), lead));
    const sage_vec3 here = flat(sage_node_position(me));
    const sage_vec3 goal = {forward_of(team) * (HALF_LENGTH + 1), 0, 0};
    const sage_vec3 shot = sage_vec3_normalize(sage_vec3_sub(goal, ball));
    const sage_vec3 to_ball = sage_vec3_sub(ball, here);
    const float lined = sage_vec3_dot(sage_vec3_normalize(to_ball), shot);

    sage_vec3 target = sage_vec3_lerp(flat(starting_spot((uint32_t)index)), ball, 0.35F);
    const bool attacking = is_nearest_of_team(me, team, ball);
    if (attacking) {
        // Gets behind the ball, around it if need be. The sway breaks head-on stalemates.
        const sage_vec3 side = {-shot.z, 0, shot.x};
        const float around = lined > 0 ? 0 : sage_vec3_dot(to_ball, side) > 0 ? -2.0F : 2.0F;
        const float sway = 0.5F * sage_sinf((float)(sage_sim_tick(sim) % 10000) * 0.03F + (float)index * 2);
        target = sage_vec3_sub(ball, sage_vec3_scale(shot, lined > 0.75F ? 0.4F : 1.9F));
        target = sage_vec3_add(target, sage_vec3_scale(side, around + sway));
    }
    const sage_vec3 way = sage_vec3_sub(target, here);
    return (Intent){.move =
                        attacking || sage_vec3_length(way) > 1 ? sage_vec3_normalize(way) : (sage_vec3){0},
                    .dash = attacking && lined > 0.85F && sage_vec3_length(to_ball) < 3};
}

void play_as_bot(sage_client *client, sage_sim *sim)
{
    const sage_client_stats stats = sage_client_get_stats(client);
    if (stats.state != SAGE_CLIENT_PLAYING) return;
    const Intent intent = think(sim, stats.player);
    const sage_action_value move = {.x = sage_clampf(intent.move.x, -1, 1),
                                    .y = sage_clampf(-intent.move.z, -1, 1)};
    sage_client_set_action(client, &move_action, move);
    sage_client_set_action(client, &dash_action, (sage_action_value){.x = intent.dash, .down = intent.dash});
}
