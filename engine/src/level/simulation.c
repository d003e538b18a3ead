// Builds the engine's simulation, and changes over to it.
#include "data/data.h"
#include "input/input.h"
#include "level/manager.h"

void sg_engine_discard(sage_engine *engine)
{
    if (engine->sim != engine->bound) sage_sim_destroy(engine->sim);
    engine->sim = engine->bound;
}

static sage_status swap_attached(sage_sim *old, sage_sim *next, sage_error *error)
{
    if (old && sage_sim_detach(old)) {
        *error = *sage_sim_error(old);
        return error->status;
    }
    if (!next || !sage_sim_attach(next)) return SAGE_OK;
    *error = *sage_sim_error(next);
    if (old) sage_sim_attach(old);
    return error->status;
}

sage_status sg_engine_bind(sage_engine *engine, sage_error *error)
{
    if (engine->sim == engine->bound) return SAGE_OK;
    const sage_status status = swap_attached(engine->bound, engine->sim, error);
    if (status) {
        sg_engine_discard(engine);
        return status;
    }
    sg_levels_drop_staging(engine->levels); // it may carry from the old one
    sage_sim_destroy(engine->bound);
    engine->bound = engine->sim;
    engine->announced = false;
    sg_rewind_clear(&engine->rewind);
    sg_input_sim_changed(engine->input);
    sg_presentations_notify(engine, SG_SIM_CHANGED);
    return SAGE_OK;
}

sage_world_desc sg_app_world_desc(const sage_app *app, sage_bus *bus, const char *level, sage_scene *scene,
                                  sage_mesh_source *meshes)
{
    return (sage_world_desc){
        .sim = {.bus = bus,
                .seed = app->seed,
                .data = app->data,
                .step_rate = app->step_rate,
                .max_steps = app->max_steps,
                .max_entities = app->max_entities,
                .pass_limit = app->pass_limit,
                .max_events = app->max_events,
                .workers = app->workers,
                .level = level,
                .allocator = app->allocator,
                .logger = app->logger},
        .scene = scene,
        .meshes = meshes,
        .physics_threads = app->physics_threads,
    };
}

sage_sim *sg_engine_create_world(sage_engine *engine, const char *level, sage_scene *scene,
                                 sage_mesh_source *meshes, sg_arrival arrival, sage_error *error)
{
    sage_bus *bus = engine->levels->room_bus ? engine->levels->room_bus : engine->bus;
    const sage_world_desc desc = sg_app_world_desc(&engine->app, bus, level, scene, meshes);
    return sg_world_create(&desc, arrival, true, error);
}

void sg_engine_use(sage_engine *engine, sage_sim *sim)
{
    sage_sim_check_determinism(sim, engine->app.check_determinism);
    sg_engine_discard(engine);
    engine->sim = sim;
    sg_presentations_notify(engine, SG_SIM_CREATED);
}

sage_status sage_engine_rebuild_simulation(sage_engine *engine, sage_scene *scene, sage_mesh_source *meshes)
{
    if (sg_bus_is_busy(engine->bus) || (engine->sim && sg_bus_is_busy(sage_sim_bus(engine->sim)))) {
        return sg_engine_raise(
            engine, SAGE_ERROR_REFUSED,
            "the simulation cannot be rebuilt from an event callback: change the level instead");
    }
    sage_error error;
    if (sg_data_require(engine, &error)) return sg_engine_raise(engine, error.status, "%s", error.message);
    const sage_level *activating = engine->levels->activating;
    const char *level = activating ? sage_level_get_config(activating)->name : sage_engine_level(engine);
    sage_sim *sim = sg_engine_create_world(engine, level, scene, meshes, engine->levels->arrival, &error);
    if (!sim) return sg_engine_adopt(engine, &error);
    sg_engine_use(engine, sim);
    return !activating && sg_engine_bind(engine, &error) ? sg_engine_adopt(engine, &error) : SAGE_OK;
}
