// Carries out the requests for levels, a little in each frame.
#include "level/manager.h"

#include "data/data.h"
#include "physics/loading.h"
#include "physics/physics.h"

#include <sage/internal/level_file.h>

#include <string.h>

// The share of a level's progress that its file takes. What follows is often over in the same frame.
#define FILE_SHARE 0.6F
// The share of the rest that its shapes take, if they take more than a frame.
#define SHAPES_SHARE 0.9F
// The most progress that a level shows before it is loaded.
#define ALMOST 0.999F

static void announce(const sage_level *level, const sage_event_type *type)
{
    if (level->staged) return;
    sage_level_news news = {.progress = level->progress};
    memcpy(news.name, level->name, sizeof news.name);
    if (sg_engine_post(level->engine, "level", type, &news))
        sg_engine_note(level->engine, &level->engine->error);
}

void sg_level_destroy(sage_level *level)
{
    sage_engine *engine = level->engine;
    if (level->level_class && level->level_class->unload) level->level_class->unload(level, level->state);
    sg_level_file_destroy(level->text);
    sg_level_file_destroy(level->file);
    sage_scene_release(level->scene);
    sage_mesh_source_release(level->meshes);
    sage_free(&engine->app.allocator, level->state);
    sage_free(&engine->app.allocator, level);
}

static void close_level(sage_level *level)
{
    sg_levels *levels = level->engine->levels;
    size_t index = 0;
    while (levels->open.items[index] != level) index++;
    SG_REMOVE(levels->open, index);
    if (levels->next.level == level) levels->next.level = NULL;
    sg_levels_check_staging(levels);
    sg_level_destroy(level);
}

static void set_current(sg_levels *levels, sage_level *level)
{
    sage_level *old = levels->current;
    levels->current = level;
    if (old && old != level && old->level_class->deactivate) old->level_class->deactivate(old, old->state);
}

sage_status sg_level_explain(const sage_level *level, sage_status status, sage_error *error)
{
    const sage_engine *engine = level->engine;
    // A level class may return the status of an engine call without filling in `error`.
    const char *cause = error->status                    ? error->message
                        : engine->error.status == status ? engine->error.message
                                                         : sage_status_name(status);
    return sage_error_set(error, status, "level \"%s\": %s", level->name, cause);
}

// `awaited` is the request that was to make it the current level, or NULL.
static void fail(sage_level *level, sage_status status, sage_error *error, const sg_activation *awaited)
{
    sage_engine *engine = level->engine;
    sg_level_explain(level, status, error);
    sage_log(&engine->app.logger, SAGE_LOG_ERROR, status, "%s", error->message);

    sage_level_failure failure;
    memcpy(failure.name, level->name, sizeof failure.name);
    memcpy(failure.message, error->message, sizeof failure.message);
    (awaited && !engine->bound ? sg_engine_note_fault : sg_engine_note)(engine, error);
    sg_engine_post(engine, "level", &sage_level_failed, &failure);
    if (level != engine->levels->current) close_level(level);
    if (awaited && awaited->settled) awaited->settled(engine, error);
}

static sage_status start_loading(sage_level *level, sage_error *error)
{
    sage_engine *engine = level->engine;
    const sage_app *app = &engine->app;
    announce(level, &sage_level_loading);
    level->phase = SG_LEVEL_FILE;
    level->scene = sage_scene_create(&app->allocator, error);
    level->meshes = sage_mesh_source_create(&app->allocator, error);
    if (!level->scene || !level->meshes) return error->status;

    sg_level_file_desc desc = {
        .path = level->config.path,
        .assets = engine->assets,
        .schema = engine->schema,
        .scene = level->scene,
        .meshes = level->meshes,
        .properties = app->properties,
        .user = engine->user,
        .without_game = !app->game,
        .allocator = app->allocator,
    };
    if (desc.path && !(level->file = sg_level_file_create(&desc, error))) return error->status;
    desc.text = level->config.text;
    if (desc.text && !(level->text = sg_level_file_create(&desc, error))) return error->status;
    if (!level->file) {
        level->file = level->text;
        level->text = NULL;
    }
    return SAGE_OK;
}

static sage_status choose_class(sage_level *level, sage_error *error)
{
    const sage_app *app = &level->engine->app;
    const char *name = level->config.class_name;
    if (!name && level->file && app->game) name = sg_level_file_class(level->file);
    const sage_level_class *chosen = sg_levels_find_class(level->engine->levels, name);
    if (!chosen)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the game has no level class \"%s\"", name);
    level->state = sage_allocate(&app->allocator, 1, chosen->state_size);
    if (!level->state) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    level->level_class = chosen;
    level->phase = SG_LEVEL_CLASS;
    return SAGE_OK;
}

// Builds its shapes, and then its world if it is to be activated.
static sage_status prepare(sage_level *level, float *progress, sage_error *error)
{
    sage_engine *engine = level->engine;
    sg_levels *levels = engine->levels;
    *progress = 0;
    if (sg_physics_is_awaited(engine->schema, level->scene)) return SAGE_OK;
    float shapes = 1, world = 1;
    size_t own_work = 0, *work = level == levels->next.level ? &levels->next_work : &levels->other_work;
    if (level->staged) work = &own_work; // a reload may run no frames
    if (level != levels->origin &&
        !sg_physics_build_shapes(level->scene, &engine->app.allocator, work, &shapes))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for a shape of its colliders");
    if (shapes < 1) level->shapes_took_long = true;
    if (level == levels->next.level) {
        // After a long wait, making the world and activating it can have a frame each.
        if (level->shapes_took_long && !levels->staging.population.begun) *work += SG_WORK_A_FRAME;
        world = shapes < 1 ? 0 : sg_levels_stage(engine, work);
    }
    const float share = level->shapes_took_long ? SHAPES_SHARE : 0;
    *progress = shapes < 1 ? shapes * share : world < 1 ? sage_lerpf(share, 1, world) : 1;
    return SAGE_OK;
}

sage_status sg_level_advance(sage_level *level, sage_error *error)
{
    // Property handlers and the level's class may read the game's data.
    if (sg_data_is_loading(level->engine)) return SAGE_OK;
    if (sg_data_require(level->engine, error)) return error->status;
    sage_status status = level->phase == SG_LEVEL_QUEUED ? start_loading(level, error) : SAGE_OK;
    float done = 1;
    if (!status && level->phase == SG_LEVEL_FILE) {
        if (level->text) status = sg_level_file_poll(level->text, &done, error);
        if (status || done < 1)
            done = 0;
        else if (level->file)
            status = sg_level_file_poll(level->file, &done, error);
        if (!status && done >= 1) status = choose_class(level, error);
    }
    float progress = done * FILE_SHARE;
    if (!status && level->phase == SG_LEVEL_CLASS) {
        if (level->level_class->load) status = level->level_class->load(level, level->state, &done, error);
        progress = done >= 1 ? 1 : sage_lerpf(level->file ? FILE_SHARE : 0, 1, sage_clampf(done, 0, ALMOST));
        if (done >= 1) {
            level->phase = SG_LEVEL_PREPARING;
            level->read = sage_maxf(level->progress, level->file ? FILE_SHARE : 0);
        }
    }
    if (!status && level->phase == SG_LEVEL_PREPARING) {
        status = prepare(level, &done, error);
        progress = done >= 1 ? 1 : sage_minf(sage_lerpf(level->read, ALMOST, done), ALMOST);
    }
    if (status || !(progress > level->progress)) return status;
    level->progress = progress;
    announce(level, &sage_level_progress);
    if (progress < 1) return SAGE_OK;

    level->phase = SG_LEVEL_LOADED;
    size_t count;
    const char *const *warnings = sage_scene_warnings(level->scene, &count);
    for (size_t i = 0; i < count; i++)
        sage_log(&level->engine->app.logger, SAGE_LOG_WARNING, SAGE_OK, "%s", warnings[i]);
    announce(level, &sage_level_loaded);
    return SAGE_OK;
}

static sage_status build_simulation(sage_engine *engine, const sg_activation *activation, sage_error *error)
{
    sg_levels *levels = engine->levels;
    sage_level *level = activation->level;
    levels->activating = level;
    levels->arrival = sg_arrival_of(engine, activation);
    engine->sim = NULL; // so that the class cannot change the old one by mistake
    sage_status status = level->level_class->activate
                             ? level->level_class->activate(level, level->state, error)
                             : sg_levels_take_staged(engine, activation, error);
    levels->activating = NULL;
    levels->arrival = (sg_arrival){0};
    if (!status && activation->restore) {
        status = engine->sim
                     ? activation->restore(engine, error)
                     : sage_error_set(error, SAGE_ERROR_MISMATCH, "it built no simulation to load into");
    }
    if (!status) return sg_engine_bind(engine, error);
    sg_engine_discard(engine);
    return status;
}

sage_sim *sg_level_build(sage_level *level, sage_bus *bus, sg_arrival arrival, sage_error *error)
{
    sage_engine *engine = level->engine;
    sg_levels *levels = engine->levels;
    levels->activating = level;
    levels->arrival = arrival;
    levels->room_bus = bus;
    *error = (sage_error){0};
    const sage_status status = level->level_class->activate
                                   ? level->level_class->activate(level, level->state, error)
                                   : sage_engine_rebuild_simulation(engine, level->scene, level->meshes);
    levels->activating = NULL;
    levels->arrival = (sg_arrival){0};
    levels->room_bus = NULL;
    if (status) sg_engine_discard(engine);
    if (status && !error->status)
        sage_error_set(error, status, "%s",
                       engine->error.status == status ? engine->error.message : sage_status_name(status));
    if (!status && !engine->sim) sage_error_set(error, SAGE_ERROR_INVALID, "it makes no simulation");
    sage_sim *sim = engine->sim;
    engine->sim = NULL;
    return sim;
}

static void activate(sage_engine *engine)
{
    sg_levels *levels = engine->levels;
    const sg_activation activation = levels->next;
    sage_level *level = activation.level, *old = levels->current;
    levels->next.level = NULL;
    sage_error error = {0};
    const sage_status status = build_simulation(engine, &activation, &error);
    if (status) {
        fail(level, status, &error, &activation);
        return;
    }
    level->kept = true;
    set_current(levels, level);
    if (activation.unload_old && old && old != level && old != levels->next.level) old->unloading = true;
    announce(level, &sage_level_activated);
    levels->resumed = activation.restore != NULL;
    if (activation.settled) activation.settled(engine, NULL);
}

// A save already has what the listeners to "level:activated" did to its world. They hear it again, for the
// sake of a HUD or the music, and the world is then put back.
static void resume(sage_engine *engine)
{
    sage_sim *sim = engine->sim;
    engine->levels->resumed = false;
    if (!sim) return;
    sage_snapshot *saved = sage_snapshot_create(sim);
    sage_status status = saved ? sage_sim_snapshot(sim, saved) : SAGE_ERROR_MEMORY;
    if (!status) {
        const uint64_t hash = sage_sim_hash(sim);
        sg_engine_drain(engine);
        if (sage_sim_hash(sim) != hash) status = sage_sim_restore(sim, saved);
    }
    if (status) sg_engine_note(engine, sage_sim_error(sim));
    sage_snapshot_destroy(saved);
}

static void unload(sage_level *level)
{
    sage_engine *engine = level->engine;
    if (level == engine->levels->current) {
        sage_error error;
        engine->sim = NULL;
        if (sg_engine_bind(engine, &error)) {
            sg_engine_note(engine, &error);
            return;
        }
        set_current(engine->levels, NULL);
    }
    if (level->phase != SG_LEVEL_QUEUED) announce(level, &sage_level_unloaded);
    close_level(level);
}

// A class's callbacks may open levels, which go to the end of the list and wait for the next frame.
static void unload_requested(sg_levels *levels)
{
    for (size_t i = levels->open.count; i-- > 0;) {
        if (levels->open.items[i]->unloading) unload(levels->open.items[i]);
    }
}

sage_status sg_levels_swap_in(sage_level *staged, sg_level_restore *restore, sage_error *error)
{
    sage_engine *engine = staged->engine;
    sg_levels *levels = engine->levels;
    // Listed first, since nothing may fail once its simulation is bound. A level of its name comes before it.
    const size_t index = levels->open.count;
    if (!SG_APPEND(&engine->app.allocator, levels->open, staged))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    const sage_status status =
        build_simulation(engine, &(sg_activation){.level = staged, .restore = restore}, error);
    if (status) {
        SG_REMOVE(levels->open, index);
        return status;
    }
    sage_level *old = levels->current;
    set_current(levels, staged);
    if (old) close_level(old);
    staged->staged = false;
    staged->kept = true;
    if (old) return SAGE_OK;
    announce(staged, &sage_level_activated);
    levels->resumed = restore != NULL;
    return SAGE_OK;
}

void sg_levels_update(sage_engine *engine)
{
    sg_levels *levels = engine->levels;
    levels->next_work = levels->other_work = 0;
    sg_levels_check_staging(levels);
    unload_requested(levels);
    for (size_t i = 0, left = levels->open.count; left > 0; left--) {
        sage_level *level = levels->open.items[i];
        sage_error error;
        error.status = SAGE_OK;
        const sage_status status =
            level->phase == SG_LEVEL_LOADED ? SAGE_OK : sg_level_advance(level, &error);
        if (status) {
            const sg_activation next = levels->next;
            fail(level, status, &error, level == next.level ? &next : NULL);
        } else {
            i++;
        }
    }
    if (levels->next.level && levels->next.level->phase == SG_LEVEL_LOADED &&
        sg_levels_stage(engine, &levels->next_work) >= 1) {
        activate(engine);
        unload_requested(levels);
    }
    if (levels->resumed) resume(engine);
    sg_levels_fetch_meshes(engine);
}

void sg_levels_destroy(sage_engine *engine)
{
    sg_levels *levels = engine->levels;
    const sage_allocator *allocator = &engine->app.allocator;
    if (!levels) return;
    set_current(levels, NULL);
    sg_levels_drop_staging(levels);
    sg_levels_drop_origin(levels);
    while (levels->open.count) close_level(levels->open.items[levels->open.count - 1]);
    SG_FREE(allocator, levels->open);
    SG_FREE(allocator, levels->configs);
    SG_FREE(allocator, levels->classes);
    sg_arena_free(&levels->names, allocator);
    sage_free(allocator, levels);
    engine->levels = NULL;
}
