// The game's table and controls, and what every client does each frame.
#include "arena.h"

SAGE_ACTION(move_action, "move", .kind = SAGE_ACTION_TWO_AXIS, .label = "Move");
SAGE_ACTION(dash_action, "dash", .label = "Dash");
SAGE_EVENT(dash_ready, "dash:ready", sage_none);
SAGE_EVENT(lined_up, "match:lined_up", sage_none);

SAGE_GAME(arena, SAGE_CLASSES(&Match, &Player, &Ball, &Crate),
          SAGE_EVENTS(&move_action, &dash_action, &dash_ready, &lined_up, &chat_say, &chat_said));

// clang-format off
static const sage_binding bindings[] = SAGE_LIST(
    {&move_action, "KeyW", .direction = SAGE_DIRECTION_UP},
    {&move_action, "KeyA", .direction = SAGE_DIRECTION_LEFT},
    {&move_action, "KeyS", .direction = SAGE_DIRECTION_DOWN},
    {&move_action, "KeyD", .direction = SAGE_DIRECTION_RIGHT},
    {&move_action, "ArrowUp", .direction = SAGE_DIRECTION_UP},
    {&move_action, "ArrowLeft", .direction = SAGE_DIRECTION_LEFT},
    {&move_action, "ArrowDown", .direction = SAGE_DIRECTION_DOWN},
    {&move_action, "ArrowRight", .direction = SAGE_DIRECTION_RIGHT},
    {.action = &move_action, .control = "PadLeftStick"},
    {.action = &move_action, .control = "TouchStick"},
    {.action = &dash_action, .control = "Space"},
    {.action = &dash_action, .control = "PadSouth"},
    {.action = &dash_action, .control = "TouchButton1"});
// clang-format on

// Frames the whole pitch, and lights the ground under this client's player. Which player that is differs
// between clients, so it must stay out of the simulation.
static void run_frame(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)user;
    (void)frame;
    const sage_vec2 screen = sage_canvas_size(sage_engine_canvas(engine));
    const float distance = sage_maxf(38, 64 * screen.y / sage_maxf(screen.x, 1));
    sage_engine_set_rig(engine, &(sage_rig){.kind = SAGE_RIG_ORBIT,
                                            .offset = {0, 0, 0.3F},
                                            .pitch = -0.92F,
                                            .distance = distance,
                                            .lens = {.fov_y = 0.66F, .near_plane = 5}});
    const sage_client *client = sage_engine_client(engine);
    if (!client || !sage_engine_sim(engine)) return;
    const sage_entity me = find_player(sage_engine_sim(engine), sage_client_get_stats(client).player);
    if (!me.id) return;
    const sage_vec3 at = sage_engine_drawn_transform(engine, me).position;
    sage_draw_light(sage_engine_canvas(engine), &(sage_light){.kind = SAGE_LIGHT_SPOT,
                                                              .position = {at.x, 5, at.z},
                                                              .intensity = 110,
                                                              .range = 12,
                                                              .inner_angle = 0.26F,
                                                              .outer_angle = 0.3F});
}

const sage_app arena_app = {
    .name = "Arena",
    .game = &arena,
    SAGE_LEVEL_CLASSES(&pitch),
    .levels = (const sage_level_config[])SAGE_LIST({.name = "pitch", .class_name = "pitch"}),
    .first_level = "pitch",
    .controls = {.bindings = bindings},
    .frame = run_frame,
};
