// The engine's life: making, starting, stopping and destroying it.
#include "engine/engine.h"

#include "data/data.h"
#include "input/input.h"
#include "saves/saves.h"

#include <sage/internal/app_root.h>
#include <sage/internal/assets.h>
#include <sage/internal/draw_list.h>
#include <sage/internal/types.h>

static sage_status check_app(const sage_app *app, sage_error *error)
{
    if (app->step_rate > SAGE_MAX_STEP_RATE) {
        return sage_error_set(error, SAGE_ERROR_LIMIT, "step_rate can be at most %d", SAGE_MAX_STEP_RATE);
    }
    if (!(app->rewind_seconds >= 0 && app->rewind_seconds <= SAGE_MAX_REWIND_SECONDS)) {
        return sage_error_set(error, SAGE_ERROR_INVALID, "rewind_seconds must be from 0 to %d",
                              SAGE_MAX_REWIND_SECONDS);
    }
    if (app->data_type && (!app->data || app->data_type->kind != SAGE_KIND_STRUCT))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "data_type must be the table of the struct that `data` points to");
    if (app->data_type && sg_type_check(app->data_type, error)) return error->status;
    return sg_saves_check_rules(&app->saves, error);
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

    engine->canvas = sg_canvas_create(&app->allocator);
    engine->user = app->state_size ? sage_allocate(&app->allocator, 1, app->state_size) : app->user;
    if (!engine->canvas || (app->state_size && !engine->user) ||
        (app->frame && !sage_engine_on_frame(engine, app->frame, engine->user))) {
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the engine");
    }
    if (sg_presentations_create(engine, sg_presentations, error)) return error->status;
    if (sg_saves_create(engine) || sg_data_create(engine) || sg_levels_create(engine)) *error = engine->error;
    return error->status;
}

static void free_engine(sage_engine *engine)
{
    const sage_allocator allocator = engine->app.allocator;
    sg_match_destroy(engine);
    sage_recorder_destroy(engine->recorder);
    sage_replay_destroy(engine->replay);
    engine->recorder = NULL;
    engine->replay = NULL;
    sage_sim_destroy(engine->bound);
    engine->sim = engine->bound = NULL;
    sg_levels_destroy(engine);
    sg_saves_destroy(engine);
    sg_data_destroy(engine);
    sg_rewind_clear(&engine->rewind);
    sg_presentations_destroy(engine);
    SG_FREE(&allocator, engine->callbacks);
    if (engine->app.state_size) sage_free(&allocator, engine->user);
    sg_canvas_destroy(engine->canvas);
    if (engine->input) sg_input_destroy(engine->input);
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
    sg_rewind_init(&engine->rewind, sage_to_u32((double)app->rewind_seconds * engine->app.step_rate + 0.5),
                   app->rewind_bytes);
    if (create_services(engine, error)) {
        free_engine(engine);
        return NULL;
    }

    engine->busy++;
    const sage_status status = app->setup ? app->setup(engine, engine->user, error) : SAGE_OK;
    engine->busy--;
    if (!status) return engine;
    if (!error->status) {
        // `setup` returned the status of an engine call without filling in `error`.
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

sage_status sage_engine_start(sage_engine *engine)
{
    sage_status status = engine->has_started ? SAGE_OK : sg_data_hash_again(engine);
    if (!status && !engine->has_started && engine->app.first_level && !engine->replay &&
        !engine->levels->next.level && !engine->sim) {
        status = sg_levels_request(engine, engine->app.first_level,
                                   (sg_activation){.carry = true, .unload_old = true});
    }
    if (!status) status = sg_engine_set_flag(engine, &engine->running, true, &sage_game_started);
    if (!status) engine->has_started = true;
    return status;
}

sage_status sage_engine_stop(sage_engine *engine)
{
    if (!engine->running) return SAGE_OK;
    const sage_status status = sg_engine_set_flag(engine, &engine->running, false, &sage_game_stopped);
    if (!status && !sg_bus_is_busy(engine->bus)) sg_engine_drain(engine);
    return status;
}
