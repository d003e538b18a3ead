#include "engine/engine.h"

#include "audio/audio.h"
#include "input/input.h"

#include <sage/internal/app_root.h>
#include <sage/internal/assets.h>
#include <sage/internal/draw_list.h>
#include <sage/internal/engine.h>

#include <stdarg.h>
#include <stdio.h>

sage_status sg_engine_raise(sage_engine *engine, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&engine->error, status, format, arguments);
    va_end(arguments);
    sage_log(&engine->app.logger, SAGE_LOG_ERROR, status, "%s", engine->error.message);
    return status;
}

sage_status sg_engine_adopt(sage_engine *engine, const sage_error *error)
{
    engine->error = *error;
    return error->status;
}

sage_status sg_engine_post(sage_engine *engine, const char *sender, const sage_event_type *type,
                           const void *payload)
{
    const sage_event event = {.type = type, .payload = payload, .sender_name = sender};
    return sage_bus_emit(engine->bus, &event) ? sg_engine_adopt(engine, sage_bus_error(engine->bus))
                                              : SAGE_OK;
}

static sage_status check_app(const sage_app *app, sage_error *error)
{
    if (app->step_rate > SAGE_MAX_STEP_RATE) {
        return sage_error_set(error, SAGE_ERROR_LIMIT, "step_rate can be at most %d", SAGE_MAX_STEP_RATE);
    }
    if (!(app->rewind_seconds >= 0 && app->rewind_seconds <= SAGE_MAX_REWIND_SECONDS)) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "rewind_seconds must be from 0 to %d",
                              SAGE_MAX_REWIND_SECONDS);
    }
    return sg_saves_check_rules(&app->saves, error);
}

const char *sg_app_name(const sage_app *app)
{
    if (app->name && *app->name) return app->name;
    return app->game && app->game->name ? app->game->name : "sage";
}

static sage_status create_services(sage_engine *engine, sage_error *error)
{
    const sage_app *app = &engine->app;
    engine->schema = sage_world_schema_create(app->game, &app->allocator, error);
    if (!engine->schema) return error->status;

    const sage_bus_desc bus = {.schema = engine->schema,
                               .pass_limit = app->pass_limit,
                               .max_events = app->max_events,
                               .allocator = app->allocator,
                               .logger = app->logger};
    engine->bus = sage_bus_create(&bus, error);
    if (!engine->bus) return error->status;

    char root[SG_ROOT_SIZE];
    sg_assets_desc assets = {.root = sg_app_root(app, root),
                             .bus = engine->bus,
                             .allocator = app->allocator,
                             .logger = app->logger};
    if (engine->platform.files) assets.files = *engine->platform.files;
    engine->assets = sg_assets_create(&assets, error);
    if (!engine->assets) return error->status;

    const sg_input_desc input = {.bus = engine->bus,
                                 .controls = app->controls,
                                 .service = engine->platform.input,
                                 .allocator = app->allocator,
                                 .logger = app->logger};
    engine->input = sg_input_create(&input, error);
    if (!engine->input) return error->status;

    engine->audio = sg_audio_create(engine, engine->platform.audio, &app->allocator, &app->logger, error);
    if (!engine->audio) return error->status;

    engine->canvas = sg_canvas_create(&app->allocator);
    engine->user = app->state_size ? sage_allocate(&app->allocator, 1, app->state_size) : app->user;
    if (!engine->canvas || (app->state_size && !engine->user) ||
        (app->frame && !sage_engine_on_frame(engine, app->frame, engine->user))) {
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the engine");
    }
    if (sg_data_create(engine) || sg_levels_create(engine)) *error = engine->error;
    return error->status;
}

static void free_engine(sage_engine *engine)
{
    const sage_allocator allocator = engine->app.allocator;
    sage_client_destroy(engine->match.client);
    engine->match.client = NULL;
    sage_recorder_destroy(engine->recorder);
    sage_replay_destroy(engine->replay);
    engine->recorder = NULL;
    engine->replay = NULL;
    sage_sim_destroy(engine->bound);
    engine->sim = engine->bound = NULL;
    sg_levels_destroy(engine);
    sg_saves_destroy(engine);
    sg_data_destroy(engine);
    sg_rewind_destroy(&engine->rewind, &allocator);
    sg_view_destroy(&engine->view, &allocator);
    SG_FREE(&allocator, engine->callbacks);
    if (engine->app.state_size) sage_free(&allocator, engine->user);
    sg_canvas_destroy(engine->canvas);
    if (engine->input) sg_input_destroy(engine->input);
    sg_audio_destroy(engine->audio);
    sg_assets_destroy(engine->assets);
    sage_bus_destroy(engine->bus);
    sage_schema_destroy(engine->schema);
    sage_free(&allocator, engine);
}

static sage_engine *create(const sage_app *app, const sage_platform *platform, sage_error *error)
{
    *error = (sage_error){0};
    if (check_app(app, error)) return NULL;
    sage_engine *engine = sage_allocate(&app->allocator, 1, sizeof *engine);
    if (!engine) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the engine");
        return NULL;
    }
    engine->app = *app;
    if (platform) engine->platform = *platform;
    if (!app->step_rate) engine->app.step_rate = SAGE_DEFAULT_STEP_RATE;
    engine->clock = (sg_clock){.step_rate = engine->app.step_rate, .max_steps = app->max_steps};
    engine->time_scale = 1;
    engine->rewind.reach = sage_to_u32((double)app->rewind_seconds * engine->app.step_rate + 0.5);
    if (create_services(engine, error)) {
        free_engine(engine);
        return NULL;
    }

    engine->busy++;
    const sage_status status = app->setup ? app->setup(engine, engine->user, error) : SAGE_OK;
    engine->busy--;
    if (!status) return engine;
    if (!error->status) {
        // It passed on what one of our calls returned.
        const bool ours = engine->error.status == status;
        sage_error_set(error, status, "setup failed: %s",
                       ours ? engine->error.message : sage_status_name(status));
    }
    sage_engine_destroy(engine);
    return NULL;
}

sage_engine *sage_engine_create(const sage_app *app, const sage_platform *platform, sage_error *error)
{
    if (error) return create(app, platform, error);
    sage_error cause;
    sage_engine *engine = create(app, platform, &cause);
    if (!engine && app) sage_log(&app->logger, SAGE_LOG_ERROR, cause.status, "%s", cause.message);
    return engine;
}

void sage_engine_destroy(sage_engine *engine)
{
    if (!engine) return;
    if (engine->busy || sg_bus_is_busy(engine->bus)) {
        sg_engine_raise(engine, SAGE_ERROR_REFUSED, "an engine cannot be destroyed from inside a callback");
        return;
    }
    engine->busy++;
    sg_saves_flush(engine);
    if (engine->app.teardown) engine->app.teardown(engine, engine->user);
    free_engine(engine);
}

const sage_error *sage_engine_error(const sage_engine *engine)
{
    return &engine->error;
}

const sage_error *sage_engine_fault(const sage_engine *engine)
{
    return engine->fault.status ? &engine->fault : NULL;
}

void *sage_engine_user(const sage_engine *engine)
{
    return engine->user;
}

sage_bus *sage_engine_bus(const sage_engine *engine)
{
    return engine->bus;
}

sage_assets *sage_engine_assets(const sage_engine *engine)
{
    return engine->assets;
}

sage_input *sage_engine_input(const sage_engine *engine)
{
    return engine->input;
}

sage_audio *sage_engine_audio(const sage_engine *engine)
{
    return engine->audio;
}

sage_sim *sage_engine_sim(const sage_engine *engine)
{
    return engine->sim;
}

sage_canvas *sage_engine_canvas(const sage_engine *engine)
{
    return engine->canvas;
}

bool sage_engine_is_running(const sage_engine *engine)
{
    return engine->running;
}

bool sage_engine_is_paused(const sage_engine *engine)
{
    return engine->paused;
}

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
    sage_sim_destroy(engine->bound);
    engine->bound = engine->sim;
    sg_rig_reset(&engine->rig, engine->rig.chosen ? NULL : sage_world_scene(engine->sim));
    sg_rewind_clear(&engine->rewind);
    sg_view_reset(&engine->view, engine->sim, &engine->app.allocator);
    sg_input_sim_changed(engine->input);
    sg_audio_sim_changed(engine->audio);
    return SAGE_OK;
}

sage_sim *sg_engine_create_world(sage_engine *engine, const char *level, sage_scene *scene,
                                 sage_mesh_source *meshes, sg_arrival arrival, sage_error *error)
{
    const sage_app *app = &engine->app;
    const sage_world_desc desc = {
        .sim = {.bus = engine->bus,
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
    return sg_world_create(&desc, arrival, true, error);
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
    const sage_level *activating = engine->levels.activating;
    const char *level = activating ? sage_level_get_config(activating)->name : sage_engine_level(engine);
    sage_sim *sim = sg_engine_create_world(engine, level, scene, meshes, engine->levels.arrival, &error);
    if (!sim) return sg_engine_adopt(engine, &error);
    sage_sim_check_determinism(sim, engine->app.check_determinism);
    sg_engine_discard(engine);
    engine->sim = sim;
    engine->rig.chosen = false;
    return !activating && sg_engine_bind(engine, &error) ? sg_engine_adopt(engine, &error) : SAGE_OK;
}

// Changes a flag, if its event could be queued.
static sage_status announce(sage_engine *engine, bool *flag, bool value, const sage_event_type *type)
{
    const sage_status status = *flag == value ? SAGE_OK : sg_engine_post(engine, "game", type, NULL);
    if (!status) *flag = value;
    return status;
}

sage_status sage_engine_start(sage_engine *engine)
{
    sage_status status = SAGE_OK;
    if (!engine->has_started && engine->app.first_level && !engine->replay && !engine->levels.next.level &&
        !engine->sim) {
        status = sg_levels_request(engine, engine->app.first_level,
                                   (sg_activation){.carry = true, .unload_old = true});
    }
    if (!status) status = announce(engine, &engine->running, true, &sage_game_started);
    if (!status) engine->has_started = true;
    return status;
}

sage_status sage_engine_stop(sage_engine *engine)
{
    if (!engine->running) return SAGE_OK;
    const sage_status status = announce(engine, &engine->running, false, &sage_game_stopped);
    if (!status && !sg_bus_is_busy(engine->bus)) sg_engine_drain(engine);
    return status;
}

sage_status sage_engine_pause(sage_engine *engine)
{
    return announce(engine, &engine->paused, true, &sage_game_paused);
}

sage_status sage_engine_resume(sage_engine *engine)
{
    return announce(engine, &engine->paused, false, &sage_game_resumed);
}

void sage_engine_step_once(sage_engine *engine)
{
    engine->step_once = engine->paused;
}

sage_status sage_engine_set_time_scale(sage_engine *engine, double scale)
{
    if (!isfinite(scale) || scale < 0) {
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "a time scale must be finite and not negative");
    }
    engine->time_scale = scale;
    return SAGE_OK;
}
