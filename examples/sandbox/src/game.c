// The game as a whole: its controls, its table, and what happens in each frame.
#include "sandbox.h"

SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS, .label = "Move");
SAGE_ACTION(look, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -10000, .max = 10000, .label = "Look");
SAGE_ACTION(turn, "turn", .kind = SAGE_ACTION_TWO_AXIS, .label = "Turn");
SAGE_ACTION(jump, "jump", .label = "Jump");
SAGE_ACTION(fire, "fire", .label = "Fire");
SAGE_ACTION(restart, "restart", .label = "Start again");
SAGE_ACTION(take_mouse, "takeMouse", .label = "Take the mouse");
SAGE_ACTION(free_mouse, "freeMouse", .label = "Free the mouse");

// clang-format off
static const sage_binding bindings[] = SAGE_LIST(
    {.action = &move, .control = "KeyW", .direction = SAGE_DIRECTION_UP},
    {.action = &move, .control = "KeyA", .direction = SAGE_DIRECTION_LEFT},
    {.action = &move, .control = "KeyS", .direction = SAGE_DIRECTION_DOWN},
    {.action = &move, .control = "KeyD", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &move, .control = "PadLeftStick"},
    {.action = &look, .control = "MouseMove", .context = "mouse"},
    {.action = &turn, .control = "PadRightStick"},
    {.action = &jump, .control = "Space"},
    {.action = &jump, .control = "PadSouth"},
    {.action = &fire, .control = "MouseLeft", .context = "mouse"},
    {.action = &fire, .control = "PadRightTrigger"},
    {.action = &restart, .control = "Enter"},
    {.action = &restart, .control = "PadStart"},
    {.action = &take_mouse, .control = "MouseLeft"},
    {.action = &free_mouse, .control = "Escape"});
// clang-format on
static const sage_input_context contexts[] = SAGE_LIST({.name = "mouse"});

SAGE_GAME(sandbox, SAGE_CLASSES(&Player, &Ball, &Target, &Door, &Lift, &Switch, &Sensor),
          SAGE_EVENTS(&move, &look, &turn, &jump, &fire, &restart, &take_mouse, &free_mouse, &reloaded,
                      &expired, &hit, &power));

// A click takes the mouse and Escape gives it back. It looks and fires only while it is the game's.
static void manage_mouse(sage_input *input)
{
    if (sage_input_action(input, 0, &take_mouse).pressed) sage_input_lock_pointer(input, true);
    if (sage_input_action(input, 0, &free_mouse).pressed) sage_input_lock_pointer(input, false);
    sage_input_switch_context(input, "mouse", sage_input_is_pointer_locked(input));
}

// Runs once for each drawn frame, outside the simulation.
static void on_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user, (void)frame;
    sage_input *input = sage_engine_input(engine);
    manage_mouse(input);
    if (sage_input_action(input, 0, &restart).pressed)
        sage_engine_activate_level(engine, sandbox_app.first_level);

    const sage_entity player = sage_sim_find_id(sage_engine_sim(engine), "player");
    if (!player.id) return;
    sage_rig rig = sage_engine_rig(engine);
    rig.offset.y = EYE_HEIGHT;
    rig.yaw = SAGE_GET(player, aim)->yaw;
    rig.pitch = SAGE_GET(player, aim)->pitch;
    sage_engine_set_rig(engine, &rig);
    draw_hud(engine, player);
}

const sage_app sandbox_app = {
    .name = "Sandbox",
    .game = &sandbox,
    .controls = {.bindings = bindings, .contexts = contexts},
    .first_level = "level.yaml",
    .frame = on_frame,
};
