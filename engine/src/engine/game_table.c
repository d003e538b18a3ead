// The engine's own events, classes and systems. A new system is one more entry here.
#include "animation/animation.h"
#include "audio/audio.h"
#include "input/input.h"
#include "level/populate.h"
#include "physics/physics.h"
#include "saves/saves.h"
#include "world/format_1.h"
#include "world/world.h"

#include <sage/internal/level_file.h>
#include <sage/sage.h>

SAGE_GAME(sage_engine_game, .library = true, .format_1 = &sg_engine_format_1, .events = sg_engine_events,
          SAGE_SYSTEMS(&sg_world_system, &sg_socket_system, &sg_physics_system),
          SAGE_INCLUDES(&sg_assets_game, &sg_input_game, &sg_audio_game, &sg_saves_game, &sg_physics_game,
                        &sg_level_file_game, &sage_session_game, &sg_animation_game));

sage_schema *sage_world_schema_create(const sage_game *game, const sage_allocator *allocator,
                                      sage_error *error)
{
    const sage_game *const tables[] = {&sage_engine_game, game, NULL};
    const sage_game whole = {.name = game && game->name ? game->name : "sage", .includes = tables};
    return sage_schema_create(&whole, allocator, error);
}

sage_sim *sage_world_create(const sage_world_desc *desc, sage_error *error)
{
    sage_error unread;
    if (!error) error = &unread;
    if (desc->sim.schema || desc->sim.bus) return sg_world_create(desc, (sg_arrival){0}, false, error);
    sage_world_desc whole = *desc;
    whole.sim.game = NULL;
    whole.sim.schema = sage_world_schema_create(desc->sim.game, &desc->sim.allocator, error);
    sage_sim *sim = whole.sim.schema ? sg_world_create(&whole, (sg_arrival){0}, false, error) : NULL;
    sage_schema_destroy(whole.sim.schema);
    return sim;
}
