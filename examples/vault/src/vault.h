// What Vault's files share. Everything that a HUD shows is state declared here.
#ifndef VAULT_H
#define VAULT_H

#include <sage/animation.h>
#include <sage/audio.h>
#include <sage/effects.h>
#include <sage/input.h>
#include <sage/physics.h>
#include <sage/sage.h>
#include <sage/save.h>

// The whole game, for any host to run.
extern const sage_app vault_app;
extern const sage_class Player, Crystal, Crate, Plate, Door, Lift, Bridge, Drone, Exit;

// Timers count ticks.
enum { TICKS_PER_SECOND = SAGE_DEFAULT_STEP_RATE };
// What falls below this height is gone.
#define ABYSS (-10.0F)

// ---- Controls ----

SAGE_DECLARE_ACTION(move_action);
SAGE_DECLARE_ACTION(look_action);
SAGE_DECLARE_ACTION(turn_action);
SAGE_DECLARE_ACTION(jump_action);
SAGE_DECLARE_ACTION(rewind_action);
SAGE_DECLARE_ACTION(restart_action);
SAGE_DECLARE_ACTION(pause_action);
SAGE_DECLARE_ACTION(save_action);
SAGE_DECLARE_ACTION(load_action);
SAGE_DECLARE_ACTION(menu_up_action);
SAGE_DECLARE_ACTION(menu_down_action);
SAGE_DECLARE_ACTION(menu_left_action);
SAGE_DECLARE_ACTION(menu_right_action);
SAGE_DECLARE_ACTION(menu_accept_action);
extern const sage_game vault_actions;
extern const sage_binding vault_bindings[];
extern const sage_input_context vault_contexts[];

// ---- Events ----

SAGE_DECLARE_EVENT(damage, int32_t);
SAGE_DECLARE_EVENT(shield_recharge, sage_none);
SAGE_DECLARE_EVENT(drone_recharged, sage_none);
SAGE_DECLARE_EVENT(crystal_collected, sage_none);
SAGE_DECLARE_EVENT(plate_changed, bool);
SAGE_DECLARE_EVENT(escaped, sage_none);

// ---- The player ----

typedef struct {
    int32_t hp, max;
} Health;
SAGE_DECLARE_BEHAVIOR(health, Health);

typedef struct {
    int32_t charge, max;
} Shield;
SAGE_DECLARE_BEHAVIOR(shield, Shield);

typedef struct {
    int32_t crystals;
} Satchel;
SAGE_DECLARE_BEHAVIOR(satchel, Satchel);

typedef struct {
    float yaw, pitch;
} Viewpoint;
SAGE_DECLARE_BEHAVIOR(viewpoint, Viewpoint);

SAGE_DECLARE_BEHAVIOR(gait, sage_none);

typedef enum { PLAYING, LOST, WON } Fate;
SAGE_DECLARE_MACHINE(fate);

typedef enum { WEIGH_PLATE, FIND_CRYSTALS, REACH_EXIT } Goal;
typedef struct {
    Goal goal;
    int32_t crystals_left;
} Quest;
SAGE_DECLARE_BEHAVIOR(quest, Quest);

static inline sage_entity find_player(sage_sim *sim)
{
    return sage_sim_find_id(sim, "player");
}

// False for anything but a player who has neither lost nor won.
static inline bool is_playing(sage_entity entity)
{
    const sage_machine_state *state = SAGE_GET(entity, fate);
    return state && state->state == PLAYING;
}

// ---- The level ----

typedef struct {
    bool pressed;
} PressurePlate;
SAGE_DECLARE_BEHAVIOR(plate, PressurePlate);

typedef enum { PATROL, ALERT, CHASE } DroneMode;
SAGE_DECLARE_MACHINE(drone_brain);

// Swings a model's front, which in glTF is +Z, a little way toward a direction on the ground.
static inline void turn_toward(sage_entity self, sage_vec3 direction)
{
    if (direction.x == 0 && direction.z == 0) return;
    const sage_quat goal = sage_quat_from_euler(sage_atan2f(direction.x, direction.z), 0, 0);
    sage_node_set_rotation(self, sage_quat_slerp(sage_node_rotation(self), goal, 0.2F));
}

static inline void play(sage_entity self, const char *path)
{
    sage_entity_play(self, &(sage_sound_desc){.path = path, .channel = "effects", .min_distance = 7});
}

// ---- Outside the simulation ----

void follow_player(sage_engine *engine, const sage_frame *frame);
void draw_glow(sage_engine *engine);

// The app's state. A host with state of its own puts this first.
typedef struct {
    int32_t crystals; // in the satchel and the level together, while a restart waits
} Restart;
extern const sage_level_class vault_level;
// Starts the level again, or after a win the whole game.
void restart(sage_engine *engine);
// A page cannot call C, so it sends "action:restart" to the subscriber "restart".
sage_status listen_for_restart(sage_engine *engine);

void quick_save(sage_engine *engine);
void quick_load(sage_engine *engine);

void load_settings(sage_engine *engine);
void keep_bindings(sage_engine *engine);
// The channel is "music" or "effects".
void set_volume(sage_engine *engine, const char *channel, float volume);

#endif
