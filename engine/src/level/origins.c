// A restored world may hold entities whose meshes belong to levels that are not loaded. Those levels are
// loaded one by one in the background, with no events, and their meshes are copied to the world.
#include "level/manager.h"
#include "world/carried.h"

#include <string.h>

bool sg_levels_await_meshes(const sage_engine *engine)
{
    const sg_world *world = sg_world_of(engine->bound);
    return world && world->awaits_meshes;
}

void sg_levels_drop_origin(sg_levels *levels)
{
    if (levels->origin) sg_level_destroy(levels->origin);
    levels->origin = NULL;
}

// False if out of memory.
static bool advance(sage_engine *engine, sg_world *world, const char *name)
{
    sg_levels *levels = engine->levels;
    if (!levels->origin) levels->origin = sg_level_create(engine, name);
    sage_level *level = levels->origin;
    if (!level) return false;
    level->staged = true;
    sage_error error = {0};
    const sage_status status =
        engine->match.client && !sg_levels_app_names(engine, name)
            ? sage_error_set(&error, SAGE_ERROR_REFUSED, "it is not one of this game's")
            : sg_level_advance(level, &error);
    if (!status && level->phase != SG_LEVEL_LOADED) return true;
    const bool good =
        status != SAGE_ERROR_MEMORY && sg_world_take_meshes(world, name, status ? NULL : level->meshes);
    if (good && status)
        sage_log(&engine->app.logger, SAGE_LOG_WARNING, status, "level \"%s\": %s", name,
                 error.status ? error.message : sage_status_name(status));
    sg_presentations_notify(engine, SG_MESHES_CHANGED);
    sg_levels_drop_origin(levels);
    return good;
}

void sg_levels_fetch_meshes(sage_engine *engine)
{
    sg_levels *levels = engine->levels;
    sg_world *world = sg_levels_await_meshes(engine) ? sg_world_of(engine->bound) : NULL;
    const char *name = world ? sg_world_wanted_level(world) : NULL;
    if (levels->origin && (!name || strcmp(name, levels->origin->name) != 0)) sg_levels_drop_origin(levels);
    if (name && !advance(engine, world, name))
        sg_engine_note(engine,
                       &(sage_error){SAGE_ERROR_MEMORY, "out of memory for the meshes of carried entities"});
    if (world) world->awaits_meshes = sg_world_wanted_level(world) != NULL;
}
