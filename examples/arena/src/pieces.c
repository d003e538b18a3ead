// What moves on the pitch.
#include "arena.h"

// Each piece returns to where it was spawned at a kick-off.
typedef struct {
    sage_vec3 position;
    sage_quat rotation;
} Home;
SAGE_STRUCT(Home, position, rotation);

static void remember_home(sage_entity self, Home *state)
{
    *state = (Home){sage_node_position(self), sage_node_rotation(self)};
}

static sage_reply go_home(sage_entity self, Home *state, const sage_event *event)
{
    (void)event;
    sage_node_teleport(self, state->position, state->rotation);
    sage_body_set_velocity(self, (sage_vec3){0});
    sage_body_set_angular_velocity(self, (sage_vec3){0});
    return SAGE_PASS;
}

SAGE_BEHAVIOR(home, Home, SAGE_ON_SPAWN(remember_home), SAGE_ON_EVENT(go_home, "match:lined_up"));

typedef struct {
    float force, dash_impulse;
} Driver;
SAGE_STRUCT(Driver, force, dash_impulse);

// The `player` behavior makes these the actions of this entity's own player.
static void drive(sage_entity self, Driver *state)
{
    const sage_action_state stick = sage_entity_action(self, &move_action);
    sage_vec3 direction = {stick.x, 0, -stick.y};
    if (sage_vec3_length(direction) > 1) direction = sage_vec3_normalize(direction);
    if (sage_vec3_length(direction) > 0.1F) {
        sage_body_add_force(self, sage_vec3_scale(direction, state->force));
        sage_node_set_rotation(self,
                               sage_quat_slerp(sage_node_rotation(self), sage_quat_look(direction), 0.25F));
    }
    if (sage_entity_action(self, &dash_action).pressed &&
        sage_entity_cooldown(self, TICKS_A_SECOND, &dash_ready))
        sage_body_add_impulse(
            self, sage_quat_rotate(sage_node_rotation(self), (sage_vec3){0, 0, -state->dash_impulse}));
}

SAGE_BEHAVIOR(driver, Driver, SAGE_DEFAULTS(.force = 1100, .dash_impulse = 520), SAGE_ON_UPDATE(drive));

SAGE_CLASS(Player,
           SAGE_BEHAVIORS(&sage_node, &sage_named, &sage_player, &sage_body, &driver, &home, &speaker),
           SAGE_START(SAGE_WITH(sage_node, mesh, "player"),
                      SAGE_WITH(sage_body, shape, SAGE_SPHERE(PLAYER_RADIUS)), SAGE_WITH(sage_body, mass, 40),
                      SAGE_WITH(sage_body, friction, 0), SAGE_WITH(sage_body, linear_damping, 3),
                      SAGE_WITH(sage_body, gravity_scale, 4), SAGE_WITH(sage_body, fixed_rotation, true)));

SAGE_CLASS(Ball, SAGE_BEHAVIORS(&sage_node, &sage_body, &home),
           SAGE_START(SAGE_WITH(sage_node, mesh, "ball"),
                      SAGE_WITH(sage_body, shape, SAGE_SPHERE(BALL_RADIUS)), SAGE_WITH(sage_body, mass, 6),
                      SAGE_WITH(sage_body, restitution, 0.65F), SAGE_WITH(sage_body, linear_damping, 0.4F),
                      SAGE_WITH(sage_body, angular_damping, 0.6F), SAGE_WITH(sage_body, gravity_scale, 2)));

SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body, &home),
           SAGE_START(SAGE_WITH(sage_node, mesh, "crate"),
                      SAGE_WITH(sage_body, shape, SAGE_BOX(1.2F, 1.2F, 1.2F)), SAGE_WITH(sage_body, mass, 8),
                      SAGE_WITH(sage_body, gravity_scale, 2)));

sage_entity find_player(sage_sim *sim, int index)
{
    SAGE_EACH (each, sim, .class_name = "Player")
        if (SAGE_GET(each, sage_player)->index == index) return each;
    return sage_sim_entity(sim, 0);
}

sage_vec3 starting_spot(uint32_t player)
{
    static const sage_vec2 spots[MAX_PLAYERS / 2] = {{5, 0}, {12, 0}, {9, -4}, {9, 4}};
    const sage_vec2 spot = spots[player / 2 % SAGE_COUNT(spots)];
    return (sage_vec3){-forward_of(team_of(player)) * spot.x, PLAYER_RADIUS, spot.y};
}
