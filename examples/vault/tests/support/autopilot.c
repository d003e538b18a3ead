#include "autopilot.h"

#include <string.h>

enum { PATIENCE = 20 * TICKS_PER_SECOND, LOADING_PATIENCE = 100000 };

// Runs its body once a frame until the condition holds.
#define UNTIL(pilot, condition, what)                                             \
    for (int frames = 0; !(pilot)->trouble && !(condition); pilot_wait(pilot, 1)) \
        if (frames++ == PATIENCE)                                                 \
            (pilot)->trouble = "gave up " what;                                   \
        else

sage_entity pilot_player(const Pilot *pilot)
{
    return find_player(sage_engine_sim(pilot->engine));
}

sage_entity pilot_find(const Pilot *pilot, const char *class_name)
{
    return sage_sim_first(sage_engine_sim(pilot->engine), (sage_query){.class_name = class_name});
}

static sage_vec3 here(const Pilot *pilot)
{
    return sage_node_position(pilot_player(pilot));
}

static sage_vec3 where(const Pilot *pilot, const char *class_name)
{
    return sage_node_position(pilot_find(pilot, class_name));
}

static bool grounded(const Pilot *pilot)
{
    return SAGE_GET(pilot_player(pilot), sage_character)->grounded;
}

void pilot_wait(Pilot *pilot, int frames)
{
    for (int i = 0; i < frames && !pilot->trouble; i++) {
        if (sage_engine_frame(pilot->engine, 1.0 / TICKS_PER_SECOND) != SAGE_OK)
            pilot->trouble = sage_engine_error(pilot->engine)->message;
    }
}

static bool in_level(const Pilot *pilot, const char *name)
{
    const char *level = sage_engine_level(pilot->engine);
    return level && strcmp(level, name) == 0 && !sage_engine_is_loading(pilot->engine, NULL);
}

void pilot_wait_for_level(Pilot *pilot, const char *name)
{
    for (int i = 0; i < LOADING_PATIENCE && !pilot->trouble && !in_level(pilot, name); i++)
        pilot_wait(pilot, 1);
    if (!pilot->trouble && !in_level(pilot, name)) pilot->trouble = "gave up waiting for a level";
}

bool pilot_start(Pilot *pilot, const sage_app *app, Device device, sage_platform platform)
{
    sage_app rooted = *app;
    rooted.root = SAGE_PROGRAM_DIR "/assets";

    *pilot = (Pilot){sage_engine_create(&rooted, &platform, NULL), .device = device, .platform = platform};
    if (!pilot->engine) {
        pilot->trouble = "could not make the engine";
        return false;
    }
    const sage_device_event plug = {.kind = SAGE_INPUT_GAMEPAD_ADDED};
    if (device == GAMEPAD) sage_input_feed(sage_engine_input(pilot->engine), &plug);
    sage_engine_start(pilot->engine);
    pilot_wait_for_level(pilot, app->first_level);
    return !pilot->trouble;
}

static void work(Pilot *pilot, const char *control, float value)
{
    sage_input *input = sage_engine_input(pilot->engine);
    if (sage_input_feed_control(input, control, value) != SAGE_OK)
        pilot->trouble = sage_input_error(input)->message;
}

void pilot_hold(Pilot *pilot, const sage_event_type *action, bool down)
{
    const sage_device_kind kind = pilot->device == GAMEPAD ? SAGE_DEVICE_GAMEPAD : SAGE_DEVICE_KEYBOARD;
    const sage_binding *binding = vault_bindings;
    while (binding->action != action || sage_control_device(binding->control) != kind) binding++;
    work(pilot, binding->control, down);
}

void pilot_tap(Pilot *pilot, const sage_event_type *action)
{
    pilot_hold(pilot, action, true);
    pilot_wait(pilot, 1);
    pilot_hold(pilot, action, false);
    pilot_wait(pilot, 1);
}

// The camera is never turned, so up on the stick is -Z.
static void steer(Pilot *pilot, float x, float z)
{
    const float slack = 0.18F;
    if (pilot->device == GAMEPAD) {
        const float length = sage_maxf(sqrtf(x * x + z * z), 0.5F);
        work(pilot, "PadLeftStickX", x / length);
        work(pilot, "PadLeftStickY", -z / length);
    } else {
        work(pilot, "KeyD", x > slack ? 1 : 0);
        work(pilot, "KeyA", x < -slack ? 1 : 0);
        work(pilot, "KeyS", z > slack ? 1 : 0);
        work(pilot, "KeyW", z < -slack ? 1 : 0);
    }
}

static void head_for(Pilot *pilot, float x, float z)
{
    steer(pilot, x - here(pilot).x, z - here(pilot).z);
}

static bool near(const Pilot *pilot, float x, float z)
{
    return fabsf(here(pilot).x - x) < 0.25F && fabsf(here(pilot).z - z) < 0.25F;
}

void pilot_walk_to(Pilot *pilot, float x, float z)
{
    UNTIL(pilot, near(pilot, x, z), "walking") head_for(pilot, x, z);
    steer(pilot, 0, 0);
}

// Runs at a ledge, and jumps when it is close.
static void jump_to(Pilot *pilot, sage_vec3 top)
{
    bool held = false;
    UNTIL(pilot, near(pilot, top.x, top.z) && grounded(pilot), "jumping")
    {
        head_for(pilot, top.x, top.z);
        const bool below = here(pilot).y < top.y - 0.1F;
        held = !held && below && grounded(pilot) && sage_vec3_distance(here(pilot), top) < 2.7F;
        pilot_hold(pilot, &jump_action, held);
    }
    pilot_hold(pilot, &jump_action, false);
    steer(pilot, 0, 0);
}

static void fetch_crystal(Pilot *pilot, float x, float z)
{
    if (pilot->trouble) return;
    const int32_t had = SAGE_GET(pilot_player(pilot), satchel)->crystals;
    UNTIL(pilot, SAGE_GET(pilot_player(pilot), satchel)->crystals > had, "on a crystal")
    head_for(pilot, x, z);
    steer(pilot, 0, 0);
}

void pilot_climb_for_crystals(Pilot *pilot)
{
    fetch_crystal(pilot, 0, 2);
    jump_to(pilot, (sage_vec3){5, 0.75F, 2.6F});
    jump_to(pilot, (sage_vec3){6, 1.5F, -0.4F});
    jump_to(pilot, (sage_vec3){5, 2.25F, -3.4F});
    pilot_walk_to(pilot, 2, -1);
    pilot_walk_to(pilot, -2, 3.5F);
}

// In both levels the plate lies straight ahead of the crate.
void pilot_start_pushing_crate(Pilot *pilot)
{
    if (pilot->trouble) return;
    const float start = where(pilot, "Crate").z;
    pilot_walk_to(pilot, where(pilot, "Crate").x, start + 1.6F);
    UNTIL(pilot, where(pilot, "Crate").z < start - 0.2F, "reaching the crate")
    steer(pilot, where(pilot, "Crate").x - here(pilot).x, -1);
}

void pilot_push_crate(Pilot *pilot)
{
    pilot_start_pushing_crate(pilot);
    if (pilot->trouble) return;
    const sage_vec3 target = where(pilot, "Plate");
    UNTIL(pilot, where(pilot, "Crate").z < target.z + 0.4F, "pushing the crate")
    steer(pilot, where(pilot, "Crate").x - here(pilot).x, -1);
    steer(pilot, 0, 0);
}

void pilot_leave_courtyard(Pilot *pilot)
{
    pilot_walk_to(pilot, -6.5F, -1);
    fetch_crystal(pilot, -6.8F, -5);
    pilot_walk_to(pilot, -3, -5.5F);
    pilot_walk_to(pilot, 0, -7);
    UNTIL(pilot, sage_engine_is_loading(pilot->engine, NULL), "on the first portal")
    head_for(pilot, 0, -16.5F);
    steer(pilot, 0, 0);
    pilot_wait_for_level(pilot, "spire");
}

void pilot_ride_lift(Pilot *pilot)
{
    jump_to(pilot, (sage_vec3){3, 0.75F, 5});
    pilot_walk_to(pilot, 0, 3);
    pilot_walk_to(pilot, 0, 0.8F);
    UNTIL(pilot, where(pilot, "Lift").y > 1, "waiting for the lift to leave") continue;
    UNTIL(pilot, where(pilot, "Lift").y < 0, "waiting for the lift") continue;
    pilot_walk_to(pilot, 0, -1.5F);
    UNTIL(pilot, here(pilot).y > 3.9F, "riding the lift") continue;
    pilot_walk_to(pilot, 0, -4.6F);
}

// Leaps the terrace's wall, and once all is lost takes it back.
void pilot_fall_and_rewind(Pilot *pilot)
{
    pilot_walk_to(pilot, 5, -4.6F);
    pilot_wait(pilot, 20);
    const uint64_t safe = sage_sim_tick(sage_engine_sim(pilot->engine));
    UNTIL(pilot, !is_playing(pilot_player(pilot)), "falling")
    {
        steer(pilot, 1, 0);
        if (grounded(pilot)) pilot_tap(pilot, &jump_action);
    }
    steer(pilot, 0, 0);
    pilot_wait(pilot, 40);
    pilot_hold(pilot, &rewind_action, true);
    UNTIL(pilot, sage_sim_tick(sage_engine_sim(pilot->engine)) < safe, "rewinding") continue;
    pilot_hold(pilot, &rewind_action, false);
    pilot_wait(pilot, 2);
}

void pilot_leave_spire(Pilot *pilot)
{
    pilot_walk_to(pilot, 1, -8);
    fetch_crystal(pilot, -4.8F, -10);
    pilot_walk_to(pilot, 0, -13);
    UNTIL(pilot, !is_playing(pilot_player(pilot)), "on the last portal") head_for(pilot, 0, -26.7F);
    steer(pilot, 0, 0);
    pilot_wait(pilot, 30);
    if (!pilot->trouble && SAGE_GET(pilot_player(pilot), fate)->state != WON)
        pilot->trouble = "lost the game";
}

void pilot_win(Pilot *pilot)
{
    pilot_climb_for_crystals(pilot);
    pilot_push_crate(pilot);
    pilot_leave_courtyard(pilot);
    pilot_ride_lift(pilot);
    pilot_fall_and_rewind(pilot);
    pilot_push_crate(pilot);
    pilot_leave_spire(pilot);
}
