// The drone: a state machine that patrols, stops to stare at an intruder, then chases and zaps them.
#include "vault.h"

#define PATROL_SPEED 1.6F
#define CHASE_SPEED 3.0F
#define SIGHT 3.5F   // metres within which it notices the player
#define PURSUIT 6.0F // and beyond which it gives up
#define REACH 1.2F
#define ZAP 25

SAGE_EVENT(drone_recharged, "drone:recharged", sage_none);

typedef struct {
    sage_vec3 home;
    sage_vec3 route; // from home to the far end
    bool returning;
} Patrol;
SAGE_STRUCT(Patrol, home, route, returning);

static void start_patrol(sage_entity self, Patrol *state)
{
    state->home = sage_node_position(self);
}

SAGE_BEHAVIOR(patrol, Patrol, SAGE_ON_SPAWN(start_patrol));

static sage_vec3 players_head(sage_entity self)
{
    return sage_vec3_add(sage_node_position(find_player(self.sim)), (sage_vec3){0, 1.3F, 0});
}

static sage_vec3 toward(sage_entity self, sage_vec3 point)
{
    return sage_vec3_sub(point, sage_node_position(self));
}

static void fly(sage_entity self, sage_vec3 goal, float speed)
{
    turn_toward(self, toward(self, goal));
    const float step = speed * sage_sim_dt(self.sim);
    sage_node_set_position(self, sage_vec3_move_toward(sage_node_position(self), goal, step));
}

static bool sees_player(sage_entity self, float range)
{
    const sage_entity player = find_player(self.sim);
    if (!is_playing(player)) return false;
    const sage_vec3 line = toward(self, players_head(self));
    const sage_ray ray = {sage_node_position(self), line, sage_vec3_length(line)};
    if (ray.length > range) return false;
    return ray.length == 0 ||
           !sage_physics_cast_ray(self.sim, ray, (sage_filter){.ignore = player.id}, NULL, 0);
}

static bool notices_player(sage_entity self)
{
    return sees_player(self, SIGHT);
}

static bool lost_player(sage_entity self)
{
    return !sees_player(self, PURSUIT);
}

static bool stared_enough(sage_entity self)
{
    return SAGE_GET(self, drone_brain)->ticks >= TICKS_PER_SECOND / 2;
}

static void calm_down(sage_entity self)
{
    SAGE_SET(self, sage_node, glow, 0.4F);
}

static void follow_route(sage_entity self)
{
    Patrol *state = SAGE_MUT(self, patrol);
    const sage_vec3 goal = state->returning ? state->home : sage_vec3_add(state->home, state->route);
    fly(self, goal, PATROL_SPEED);
    if (sage_vec3_length(toward(self, goal)) < 0.01F) state->returning = !state->returning;
}

static void raise_alarm(sage_entity self)
{
    SAGE_SET(self, sage_node, glow, 2);
    play(self, "sounds/alarm.wav");
}

static void stare(sage_entity self)
{
    turn_toward(self, toward(self, players_head(self)));
}

static void chase(sage_entity self)
{
    const sage_vec3 head = players_head(self);
    if (sage_vec3_length(toward(self, head)) > REACH) {
        fly(self, head, CHASE_SPEED);
    } else if (sage_entity_cooldown(self, TICKS_PER_SECOND, &drone_recharged)) {
        SAGE_SEND(self, find_player(self.sim).id, damage, ZAP);
        play(self, "sounds/zap.wav");
    }
}

SAGE_ENUM(DroneMode, PATROL, ALERT, CHASE);
SAGE_MACHINE(drone_brain, DroneMode,
             SAGE_MODES({PATROL, .enter = calm_down, .update = follow_route},
                        {ALERT, .enter = raise_alarm, .update = stare}, {CHASE, .update = chase}),
             SAGE_TRANSITIONS({SAGE_ANY_STATE, PATROL, .automatic = true, .guard = lost_player},
                              {PATROL, ALERT, .automatic = true, .guard = notices_player},
                              {ALERT, CHASE, .automatic = true, .guard = stared_enough}));

SAGE_CLASS(Drone, SAGE_BEHAVIORS(&sage_node, &sage_sound, &patrol, &drone_brain),
           SAGE_START(SAGE_WITH(sage_sound, path, "sounds/hum.wav"),
                      SAGE_WITH(sage_sound, channel, "effects")));
