// Reads the level again beside the running one, and moves the world into it as a save.
#include "assets/assets.h"
#include "assets/files.h"
#include "reload/state.h"
#include "saves/rerun.h"
#include "view/presentation.h"

#include <sage/internal/assets.h>
#include <sage/internal/data.h>

#include <stdio.h>
#include <string.h>

sg_reload *sg_reload_create(sage_engine *engine)
{
    sg_reload *reload = sage_allocate(&engine->app.allocator, 1, sizeof *reload);
    if (reload) reload->engine = engine;
    return reload;
}

static void drop_staged(sg_reload *reload)
{
    if (reload->staged) sg_level_destroy(reload->staged);
    reload->staged = NULL;
}

static void drop_handover(sg_reload *reload)
{
    json_decref(reload->handover);
    reload->handover = NULL;
}

void sg_reload_destroy(sg_reload *reload)
{
    if (!reload) return;
    drop_staged(reload);
    drop_handover(reload);
    sage_free(&reload->engine->app.allocator, reload);
}

const char *sg_reload_problem(sg_reload *reload)
{
    const char *data = reload->data_problem.message, *level = reload->problem.message;
    snprintf(reload->problems, sizeof reload->problems, "%s%s%s", data, *data && *level ? "\n" : "", level);
    return reload->problems;
}

static bool ends_in(const char *path, const char *const *suffixes)
{
    while (*suffixes && !sg_path_has_suffix(path, *suffixes)) suffixes++;
    return *suffixes != NULL;
}

void sg_reload_file(sg_reload *reload, const char *path)
{
    // A glTF reads these past the cache.
    static const char *const model_parts[] = {".bin", ".png", ".jpg", ".jpeg", NULL};
    // The engine reads these again itself. Any other file was read by the game's own code.
    static const char *const level_files[] = {".yaml", ".yml", ".json", ".glb", ".gltf", NULL};
    static const char *const sounds[] = {".wav", ".ogg", ".mp3", ".flac", ".opus", NULL};
    sage_engine *engine = reload->engine;
    char resolved[SAGE_PATH_SIZE];
    if (sg_path_resolve(NULL, path, resolved, NULL)) return;
    // Reading them all again costs little, and changes only the values that differ.
    if (engine->data_files.count) reload->data_changed = true;
    const bool was_read = sg_assets_may_have_read(engine->assets, resolved);
    const bool in_model = ends_in(resolved, model_parts);
    if (!was_read && !in_model) return;

    drop_staged(reload);
    if (in_model) sg_assets_outdate(engine->assets, NULL);
    sg_assets_outdate(engine->assets, resolved);
    sg_reload_sound(sage_engine_audio(engine), resolved);
    reload->level_changed = true;
    if (ends_in(resolved, sounds)) return;
    reload->steps_changed = true;
    if (was_read && !ends_in(resolved, level_files)) reload->needs_restart = true;
}

// ---- Moving the world ----

// Loads the handover's save into the staged level, or without one into the world that `setup` built.
static sage_status restore_handover(sg_reload *reload, sage_error *error)
{
    sage_engine *engine = reload->engine;
    sg_save *save = &engine->saves->save;
    const json_t *text = json_object_get(reload->handover, "save");
    sage_status status = sg_save_open(engine, save, json_string_value(text), json_string_length(text), error);
    if (!status && !sg_reload_drop_removed_classes(engine, save->root)) status = sg_save_no_memory(error);
    if (!status)
        status = reload->staged ? sg_levels_swap_in(reload->staged, sg_saves_restore_open, error)
                                : sg_save_restore(engine, save, error);
    if (!status && !sg_reload_follow_defaults(engine->sim, json_object_get(reload->handover, "defaults")))
        status = sg_save_no_memory(error);
    const sage_save_hook *hooks = engine->app.saves.hooks;
    for (size_t i = 0; !status && hooks && hooks[i].name; i++) {
        if (hooks[i].load) hooks[i].load(engine, engine->user, save->hook_values[i]);
    }
    sg_save_close(save, &engine->app.allocator);
    return status;
}

static sage_status take_over(sg_reload *reload, sage_error *error)
{
    sage_engine *engine = reload->engine;
    if (json_string_length(json_object_get(reload->handover, "save")) && (reload->staged || engine->sim)) {
        sage_error cause = {0};
        if (restore_handover(reload, &cause)) {
            const sage_status status =
                reload->staged ? sg_levels_swap_in(reload->staged, NULL, error) : SAGE_OK;
            if (status) return status;
            sage_error_set(&reload->problem, cause.status, "the level has started again: %s", cause.message);
        }
    }
    sg_reload_apply_handover(engine, reload->handover);
    return SAGE_OK;
}

// The game's other levels are read again when it next needs them.
static void unload_other_levels(sg_levels *levels)
{
    for (size_t i = 0; i < levels->open.count; i++) {
        sage_level *level = levels->open.items[i];
        if (level != levels->current && level != levels->next.level) level->unloading = true;
    }
}

static sage_status replace_level(sg_reload *reload, sage_error *error)
{
    sage_engine *engine = reload->engine;
    sg_rig *rig = sg_engine_rig(engine);
    const sg_rig before = *rig;
    json_t *turned = sg_reload_rig_changes(engine);
    sage_writer bytes = {.allocator = engine->app.allocator};
    sage_status status = sg_save_write(engine, NULL, &bytes, error);
    if (!status) status = sg_save_open(engine, &engine->saves->save, bytes.data, bytes.size, error);
    if (!status) status = sg_levels_swap_in(reload->staged, sg_saves_restore_open, error);
    sg_save_close(&engine->saves->save, &engine->app.allocator);
    sage_writer_free(&bytes);
    if (!status) {
        rig->last = before.last;
        rig->now = before.now;
        sg_reload_apply_rig(engine, turned);
    }
    json_decref(turned);
    return status;
}

// ---- Each frame ----

static const char *wanted_level(const sg_reload *reload)
{
    if (reload->handover) return json_string_value(json_object_get(reload->handover, "level"));
    return sage_engine_level(reload->engine);
}

// Reads some more of the level, and sets `*done` once the world is in it.
static sage_status advance(sg_reload *reload, bool *done, sage_error *error)
{
    sage_engine *engine = reload->engine;
    const char *name = wanted_level(reload);
    sg_assets_update(engine->assets);
    sg_data_update(engine);
    if (reload->staged && (!name || strcmp(name, reload->staged->name) != 0)) drop_staged(reload);
    if (name && *name) {
        if (!reload->staged) reload->staged = sg_level_create(engine, name);
        if (!reload->staged) return sg_save_no_memory(error);
        reload->staged->staged = true;
        const sage_status status =
            reload->staged->phase == SG_LEVEL_LOADED ? SAGE_OK : sg_level_advance(reload->staged, error);
        if (status || reload->staged->phase != SG_LEVEL_LOADED) return status;
    }
    // A save under way is using the engine's one open document, and a change of level makes the staged level
    // useless.
    if (!reload->handover && (engine->saves->requests.count || engine->levels->next.level)) return SAGE_OK;
    const sage_status status = reload->handover ? take_over(reload, error)
                               : reload->staged ? replace_level(reload, error)
                                                : SAGE_OK;
    *done = !status;
    return status;
}

// What was recorded so far would replay only with the files as they were.
static void restart_recording(sage_engine *engine)
{
    if (!engine->recorder) return;
    if (sage_engine_stop_tape(engine) || sage_engine_record(engine))
        sg_engine_note(engine, &engine->error);
    else
        sage_log(&engine->app.logger, SAGE_LOG_WARNING, SAGE_OK, "the recording starts again from this edit");
}

static sg_reload_state finish(sg_reload *reload)
{
    sg_levels *levels = reload->engine->levels;
    if (!reload->handover) reload->problem = (sage_error){0};
    if (reload->steps_changed) restart_recording(reload->engine);
    reload->steps_changed = false;
    reload->staged = NULL;
    drop_handover(reload);
    // With other levels open, there is no telling who holds an old asset.
    const bool held = levels->open.count <= 1 && sg_assets_has_outdated(reload->engine->assets);
    return reload->needs_restart || held ? SG_RELOAD_RESTART : SG_RELOAD_DONE;
}

static sg_reload_state update_data(sg_reload *reload)
{
    // While spawn hooks still read the values that the world started from.
    if (reload->engine->sim && !sg_rerun_without_arrivals(reload->engine)) return SG_RELOAD_LOADING;
    // A file that changes while it is being read is read once more.
    if (!reload->data_loading) reload->data_changed = false;
    bool done;
    sage_error error = {0};
    const uint64_t before = sg_reload_tuning_hash(reload->engine);
    sg_data_reload(reload->engine, &done, &error);
    if (sg_reload_tuning_hash(reload->engine) != before) {
        // Property handlers, the level's class and spawn hooks may all have read it.
        drop_staged(reload);
        reload->level_changed = true;
        restart_recording(reload->engine);
    }
    reload->data_loading = !done;
    if (done) reload->data_problem = error;
    if (!done || reload->data_changed || reload->level_changed) return SG_RELOAD_LOADING;
    return error.status ? SG_RELOAD_FAILED : SG_RELOAD_DONE;
}

sg_reload_state sg_reload_update(sg_reload *reload)
{
    sage_engine *engine = reload->engine;
    const bool data = reload->data_changed || reload->data_loading;
    if (!data && !reload->level_changed && !reload->handover) return SG_RELOAD_IDLE;
    if (!reload->handover && (engine->match.client || engine->replay)) {
        sage_error_set(&reload->problem, SAGE_ERROR_REFUSED, "edited files wait until the %s is over",
                       engine->replay ? "replay" : "match");
        return SG_RELOAD_IDLE;
    }
    if (reload->problem.status == SAGE_ERROR_REFUSED) reload->problem = (sage_error){0};
    if (data) return update_data(reload);
    if (!reload->handover && !reload->staged) unload_other_levels(engine->levels);

    sage_error error = {0};
    bool done = false;
    engine->busy++;
    const sage_status status = advance(reload, &done, &error);
    engine->busy--;
    if (!status && !done) return SG_RELOAD_LOADING;
    reload->level_changed = false;
    if (!status) return finish(reload);
    // A level class may return the status of an engine call without filling in `error`.
    reload->problem = error.status ? error : engine->error;
    if (!reload->problem.status) sage_error_set(&reload->problem, status, "%s", sage_status_name(status));
    drop_staged(reload);
    drop_handover(reload);
    return SG_RELOAD_FAILED;
}
