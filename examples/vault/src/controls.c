// The actions, and the controls that drive them until the player chooses others.
#include "vault.h"

SAGE_ACTION(move_action, "move", .kind = SAGE_ACTION_TWO_AXIS, .label = "Move");
// The mouse says how far to turn the camera, and sticks and keys say how fast.
SAGE_ACTION(look_action, "look", .kind = SAGE_ACTION_TWO_AXIS, .min = -SAGE_PI_F, .max = SAGE_PI_F,
            .label = "Look");
SAGE_ACTION(turn_action, "turn", .kind = SAGE_ACTION_TWO_AXIS, .label = "Camera");
SAGE_ACTION(jump_action, "jump", .label = "Jump");
SAGE_ACTION(rewind_action, "rewind", .label = "Rewind");
SAGE_ACTION(restart_action, "restart", .label = "Play again");
SAGE_ACTION(pause_action, "pause", .label = "Pause");
SAGE_ACTION(save_action, "save", .label = "Quick save");
SAGE_ACTION(load_action, "load", .label = "Quick load");
SAGE_ACTION(menu_up_action, "menu:up", .label = "Up");
SAGE_ACTION(menu_down_action, "menu:down", .label = "Down");
SAGE_ACTION(menu_left_action, "menu:left", .label = "Left");
SAGE_ACTION(menu_right_action, "menu:right", .label = "Right");
SAGE_ACTION(menu_accept_action, "menu:accept", .label = "Accept");

SAGE_GAME(vault_actions,
          SAGE_EVENTS(&move_action, &look_action, &turn_action, &jump_action, &rewind_action, &restart_action,
                      &pause_action, &save_action, &load_action, &menu_up_action, &menu_down_action,
                      &menu_left_action, &menu_right_action, &menu_accept_action));

const sage_input_context vault_contexts[] =
    SAGE_LIST({.name = "play", .on = true}, {.name = "menu", .exclusive = true});

// clang-format off
const sage_binding vault_bindings[] = SAGE_LIST(
    {&move_action, "KeyW", .context = "play", .direction = SAGE_DIRECTION_UP},
    {&move_action, "KeyA", .context = "play", .direction = SAGE_DIRECTION_LEFT},
    {&move_action, "KeyS", .context = "play", .direction = SAGE_DIRECTION_DOWN},
    {&move_action, "KeyD", .context = "play", .direction = SAGE_DIRECTION_RIGHT},
    {&turn_action, "ArrowLeft", .context = "play", .direction = SAGE_DIRECTION_LEFT},
    {&turn_action, "ArrowRight", .context = "play", .direction = SAGE_DIRECTION_RIGHT},
    {&look_action, "MouseMove", .context = "play", .scale = 0.003F},
    {&jump_action, "Space", .context = "play"},
    {&rewind_action, "KeyR", .context = "play"},
    {&save_action, "F5", .context = "play"},
    {&load_action, "F9", .context = "play"},
    {&restart_action, "Enter", .context = "play"},

    {&move_action, "PadLeftStick", .context = "play", .dead_zone = 0.15F},
    {&turn_action, "PadRightStick", .context = "play", .dead_zone = 0.15F},
    {&jump_action, "PadSouth", .context = "play"},
    {&rewind_action, "PadWest", .context = "play"},
    {&save_action, "PadLeftBumper", .context = "play"},
    {&load_action, "PadBack", .context = "play"},
    {&restart_action, "PadNorth", .context = "play"},

    {&move_action, "TouchStick", .context = "play"},
    {&look_action, "TouchDrag", .context = "play", .scale = 0.005F},
    {&jump_action, "TouchButton1", .context = "play"},
    {&rewind_action, "TouchButton2", .context = "play"},

    {&pause_action, "Escape", .context = NULL},
    {&pause_action, "PadStart", .context = NULL},

    {&menu_up_action, "ArrowUp", .context = "menu"},
    {&menu_left_action, "ArrowLeft", .context = "menu"},
    {&menu_down_action, "ArrowDown", .context = "menu"},
    {&menu_right_action, "ArrowRight", .context = "menu"},
    {&menu_accept_action, "Enter", .context = "menu"},
    {&menu_up_action, "PadLeftStickUp", .context = "menu"},
    {&menu_left_action, "PadLeftStickLeft", .context = "menu"},
    {&menu_down_action, "PadLeftStickDown", .context = "menu"},
    {&menu_right_action, "PadLeftStickRight", .context = "menu"},
    {&menu_up_action, "PadUp", .context = "menu"},
    {&menu_left_action, "PadLeft", .context = "menu"},
    {&menu_down_action, "PadDown", .context = "menu"},
    {&menu_right_action, "PadRight", .context = "menu"},
    {&menu_accept_action, "PadSouth", .context = "menu"});
// clang-format on
