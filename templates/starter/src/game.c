// The game as a whole: its controls, its classes and its first level.
#include "game.h"

SAGE_ACTION(move, "move", .kind = SAGE_ACTION_TWO_AXIS, .label = "Move");
SAGE_ACTION(jump, "jump", .label = "Jump");
SAGE_ACTION(restart, "restart", .label = "Start again");

// clang-format off
static const sage_binding bindings[] = SAGE_LIST(
    {.action = &move, .control = "KeyW", .direction = SAGE_DIRECTION_UP},
    {.action = &move, .control = "KeyA", .direction = SAGE_DIRECTION_LEFT},
    {.action = &move, .control = "KeyS", .direction = SAGE_DIRECTION_DOWN},
    {.action = &move, .control = "KeyD", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &move, .control = "ArrowUp", .direction = SAGE_DIRECTION_UP},
    {.action = &move, .control = "ArrowLeft", .direction = SAGE_DIRECTION_LEFT},
    {.action = &move, .control = "ArrowDown", .direction = SAGE_DIRECTION_DOWN},
    {.action = &move, .control = "ArrowRight", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &move, .control = "PadLeftStick"},
    {.action = &move, .control = "TouchStick"},
    {.action = &jump, .control = "Space"},
    {.action = &jump, .control = "PadSouth"},
    {.action = &jump, .control = "TouchTap"},
    {.action = &restart, .control = "Enter"},
    {.action = &restart, .control = "PadStart"});
// clang-format on

SAGE_GAME(game, SAGE_CLASSES(&Player, &Visor, &Coin), SAGE_EVENTS(&move, &jump, &restart, &coin_collected));

// Runs once for each drawn frame, outside the simulation.
static void on_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user;
    (void)frame;
    if (sage_input_action(sage_engine_input(engine), 0, &restart).pressed)
        sage_engine_activate_level(engine, game_app.first_level);
}

const sage_app game_app = {
    .name = "Starter Game",
    .game = &game,
    .controls = {.bindings = bindings},
    .first_level = "level.yaml",
    .frame = on_frame,
};
