#include "engine/engine.h"

#include "physics/physics.h"

#include <sage/internal/level_file.h>

#include <stdio.h>
#include <string.h>

// The share of a level's progress that its file takes, when its class loads too.
#define FILE_SHARE 0.9F
// The most progress that a level shows before it is loaded.
#define ALMOST 0.999F

typedef enum phase { PHASE_QUEUED, PHASE_FILE, PHASE_CLASS, PHASE_PHYSICS, PHASE_LOADED } phase;

struct sage_level {
    sage_engine *engine;
    char name[SAGE_LEVEL_NAME_SIZE];
    sage_level_config config;
    const sage_level_class *level_class; // once it is known
    void *state;
    sage_scene *scene;
    sage_mesh_source *meshes;
    sg_level_file *file;
    phase phase;
    float progress;
    bool kept;      // it stays loaded although no activation waits for it
    bool unloading; // at the next update
};

static const sage_level_class stock_class = {.name = "stock"};

sage_engine *sage_level_engine(const sage_level *level)
{
    return level->engine;
}

const sage_level_config *sage_level_get_config(const sage_level *level)
{
    return &level->config;
}

sage_scene *sage_level_scene(const sage_level *level)
{
    return level->scene;
}

sage_mesh_source *sage_level_meshes(const sage_level *level)
{
    return level->meshes;
}

// ---- What is known ----

static const sage_level_config *find_config(const sg_levels *levels, const char *name)
{
    const sage_level_config *configs = levels->configs.items;
    for (size_t i = 0; i < levels->configs.count; i++) {
        if (strcmp(configs[i].name, name) == 0) return &configs[i];
    }
    return NULL;
}

bool sg_levels_has_config(const sg_levels *levels, const char *name)
{
    return find_config(levels, name) != NULL;
}

static const sage_level_class *find_class(const sg_levels *levels, const char *name)
{
    const sage_level_class *const *classes = levels->classes.items;
    for (size_t i = 0; i < levels->classes.count; i++) {
        if (strcmp(classes[i]->name, name) == 0) return classes[i];
    }
    return strcmp(name, stock_class.name) == 0 ? &stock_class : NULL;
}

static sage_level *open_at(const sg_levels *levels, size_t index)
{
    return ((sage_level **)levels->open.items)[index];
}

static sage_level *find_open(const sg_levels *levels, const char *name)
{
    for (size_t i = 0; name && i < levels->open.count; i++) {
        if (strcmp(open_at(levels, i)->name, name) == 0) return open_at(levels, i);
    }
    return NULL;
}

static sage_status check_name(const char *what, const char *name, size_t size, sage_error *error)
{
    if (!name || !*name) return sage_error_set(error, SAGE_ERROR_INVALID, "a %s needs a name", what);
    if (strlen(name) < size) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_LIMIT, "a %s's name can have at most %zu bytes", what, size - 1);
}

static sage_status require_name(sage_engine *engine, const char *what, const char *name, size_t size)
{
    sage_error error;
    return check_name(what, name, size, &error) ? sg_engine_raise(engine, error.status, "%s", error.message)
                                                : SAGE_OK;
}

sage_status sage_engine_add_level(sage_engine *engine, const sage_level_config *config)
{
    sg_levels *levels = &engine->levels;
    const sage_allocator *allocator = &engine->app.allocator;
    const sage_status status = require_name(engine, "level", config->name, SAGE_LEVEL_NAME_SIZE);
    if (status) return status;
    if (!config->path && !config->class_name) {
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "level \"%s\" needs a path or a class",
                               config->name);
    }
    if (find_config(levels, config->name)) {
        return sg_engine_raise(engine, SAGE_ERROR_EXISTS, "there is a level \"%s\" already", config->name);
    }
    sage_level_config copy = *config;
    levels->names.failed = false;
    copy.name = sg_stash_text(&levels->names, allocator, config->name);
    copy.path = sg_stash_text(&levels->names, allocator, config->path);
    copy.class_name = sg_stash_text(&levels->names, allocator, config->class_name);
    if (!levels->names.failed && sg_list_push(&levels->configs, allocator, &copy, sizeof copy))
        return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level \"%s\"", config->name);
}

sage_status sage_engine_add_level_class(sage_engine *engine, const sage_level_class *level_class)
{
    const sage_status status = require_name(engine, "level class", level_class->name, SAGE_NAME_SIZE);
    if (status) return status;
    if (find_class(&engine->levels, level_class->name)) {
        return sg_engine_raise(engine, SAGE_ERROR_EXISTS, "there is a level class \"%s\" already",
                               level_class->name);
    }
    if (sg_list_push(&engine->levels.classes, &engine->app.allocator, &level_class, sizeof level_class))
        return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level class \"%s\"",
                           level_class->name);
}

const char *sage_engine_level(const sage_engine *engine)
{
    return engine->levels.current ? engine->levels.current->name : NULL;
}

bool sage_engine_is_loading(const sage_engine *engine, float *progress)
{
    const sg_levels *levels = &engine->levels;
    const sage_level *watched = levels->next.level;
    for (size_t i = 0; !watched && i < levels->open.count; i++) {
        if (open_at(levels, i)->phase != PHASE_LOADED) watched = open_at(levels, i);
    }
    if (progress) *progress = watched ? watched->progress : 1;
    return watched != NULL;
}

bool sage_engine_is_level_loaded(const sage_engine *engine, const char *name)
{
    const sage_level *level = find_open(&engine->levels, name);
    return level && level->phase == PHASE_LOADED;
}

// ---- Requests ----

static sage_level *open_level(sage_engine *engine, const char *name)
{
    if (require_name(engine, "level", name, SAGE_LEVEL_NAME_SIZE)) return NULL;
    sg_levels *levels = &engine->levels;
    sage_level *level = find_open(levels, name);
    if (level) {
        level->unloading = false;
        return level;
    }
    level = sage_allocate(&engine->app.allocator, 1, sizeof *level);
    if (!level || !sg_list_push(&levels->open, &engine->app.allocator, &level, sizeof level)) {
        sage_free(&engine->app.allocator, level);
        sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level \"%s\"", name);
        return NULL;
    }
    level->engine = engine;
    snprintf(level->name, sizeof level->name, "%s", name);
    const sage_level_config *config = find_config(levels, name);
    level->config = config ? *config : (sage_level_config){.name = level->name, .path = level->name};
    return level;
}

sage_status sage_engine_load_level(sage_engine *engine, const char *name)
{
    sage_level *level = open_level(engine, name);
    if (!level) return engine->error.status;
    level->kept = true;
    return SAGE_OK;
}

void sg_levels_cancel_activation(sage_engine *engine)
{
    sage_level *level = engine->levels.next.level;
    if (level && !level->kept) level->unloading = true;
    engine->levels.next.level = NULL;
}

sage_status sg_levels_request(sage_engine *engine, const char *name, sg_activation activation)
{
    activation.level = open_level(engine, name);
    if (!activation.level) return engine->error.status;
    if (activation.level != engine->levels.next.level) sg_levels_cancel_activation(engine);
    engine->levels.next = activation;
    return SAGE_OK;
}

// A game's listeners hear a replay too and ask as they did when it was recorded, so this is not logged.
static sage_status request_live(sage_engine *engine, const char *name, sg_activation activation)
{
    if (engine->match.client)
        return sage_error_set(&engine->error, SAGE_ERROR_REFUSED,
                              "during a match the server chooses the level");
    if (engine->tape.mode != SAGE_TAPE_REPLAYING) return sg_levels_request(engine, name, activation);
    return sage_error_set(&engine->error, SAGE_ERROR_REFUSED,
                          "during a replay the recording chooses the level");
}

sage_status sage_engine_activate_level(sage_engine *engine, const char *name)
{
    return request_live(engine, name, (sg_activation){0});
}

sage_status sage_engine_change_level(sage_engine *engine, const char *name, const char *spawn_point)
{
    sg_activation activation = {.carry = true, .unload_old = true};
    if (spawn_point && *spawn_point) {
        const sage_status status = require_name(engine, "spawn point", spawn_point, SAGE_NAME_SIZE);
        if (status) return status;
        snprintf(activation.spawn_point, sizeof activation.spawn_point, "%s", spawn_point);
    }
    return request_live(engine, name, activation);
}

sage_status sage_engine_unload_level(sage_engine *engine, const char *name)
{
    sage_level *level = find_open(&engine->levels, name);
    if (!level)
        return sg_engine_raise(engine, SAGE_ERROR_NOT_FOUND, "level \"%s\" is not loaded", name ? name : "");
    const bool in_use = level == engine->levels.current || level == engine->levels.next.level;
    if (in_use && engine->tape.mode == SAGE_TAPE_REPLAYING) {
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED, "the replay is using level \"%s\"", name);
    }
    if (in_use && engine->match.client)
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED, "the match is using level \"%s\"", name);
    if (engine->levels.next.level == level) engine->levels.next.level = NULL;
    level->unloading = true;
    return SAGE_OK;
}

sage_status sage_entity_change_level(sage_entity self, const char *name, const char *spawn_point)
{
    sage_level_request request = {0};
    sage_error error;
    if (check_name("level", name, sizeof request.name, &error) ||
        (spawn_point && *spawn_point &&
         check_name("spawn point", spawn_point, sizeof request.spawn_point, &error))) {
        return sg_sim_raise(self.sim, error.status, "%s", error.message);
    }
    snprintf(request.name, sizeof request.name, "%s", name);
    snprintf(request.spawn_point, sizeof request.spawn_point, "%s", spawn_point ? spawn_point : "");
    return sage_entity_emit(self, &sage_level_requested, &request);
}

static sage_reply hear_request(void *user, const sage_event *event)
{
    sage_engine *engine = user;
    const sage_level_request *request = SAGE_PAYLOAD(event, sage_level_requested);
    if (!request || engine->replay || engine->match.client) return SAGE_PASS;
    if (!sage_engine_change_level(engine, request->name, request->spawn_point)) return SAGE_PASS;
    return sage_bus_fail(engine->bus, "%s", engine->error.message);
}

// ---- Carrying them out ----

static void announce(const sage_level *level, const sage_event_type *type)
{
    sage_level_news news = {.progress = level->progress};
    memcpy(news.name, level->name, sizeof news.name);
    if (sg_engine_post(level->engine, "level", type, &news))
        sg_engine_note(level->engine, &level->engine->error);
}

static void close_level(sage_level *level)
{
    sage_engine *engine = level->engine;
    sg_levels *levels = &engine->levels;
    size_t index = 0;
    while (open_at(levels, index) != level) index++;
    sg_list_remove(&levels->open, index, sizeof level);
    if (levels->next.level == level) levels->next.level = NULL;

    if (level->level_class && level->level_class->unload) level->level_class->unload(level, level->state);
    if (level->file) sg_level_file_destroy(level->file);
    sage_scene_release(level->scene);
    sage_mesh_source_release(level->meshes);
    sage_free(&engine->app.allocator, level->state);
    sage_free(&engine->app.allocator, level);
}

static void set_current(sg_levels *levels, sage_level *level)
{
    sage_level *old = levels->current;
    levels->current = level;
    if (old && old != level && old->level_class->deactivate) old->level_class->deactivate(old, old->state);
}

// `awaited` says that it was to become the current level.
static void fail(sage_level *level, sage_status status, sage_error *error, bool awaited)
{
    sage_engine *engine = level->engine;
    // A class may pass on what one of our calls returned, and leave `error` alone.
    const char *cause = engine->error.status == status ? engine->error.message : sage_status_name(status);
    sage_error_set(error, status, "level \"%s\": %s", level->name, error->status ? error->message : cause);
    sage_log(&engine->app.logger, SAGE_LOG_ERROR, status, "%s", error->message);

    sage_level_failure failure;
    memcpy(failure.name, level->name, sizeof failure.name);
    memcpy(failure.message, error->message, sizeof failure.message);
    (awaited && !engine->bound ? sg_engine_note_fault : sg_engine_note)(engine, error);
    sg_engine_post(engine, "level", &sage_level_failed, &failure);
    if (level != engine->levels.current) close_level(level);
    if (awaited && engine->replay) sg_tape_fail(engine, error);
}

static sage_status start_loading(sage_level *level, sage_error *error)
{
    sage_engine *engine = level->engine;
    const sage_app *app = &engine->app;
    announce(level, &sage_level_loading);
    level->phase = PHASE_FILE;
    level->scene = sage_scene_create(&app->allocator, NULL);
    level->meshes = sage_mesh_source_create(&app->allocator, NULL);
    if (!level->scene || !level->meshes) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    if (!level->config.path) return SAGE_OK;

    const sg_level_file_desc desc = {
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
    level->file = sg_level_file_create(&desc, error);
    return level->file ? SAGE_OK : error->status;
}

static sage_status choose_class(sage_level *level, sage_error *error)
{
    const sage_app *app = &level->engine->app;
    const char *name = level->config.class_name;
    if (!name && level->file && app->game) name = sg_level_file_class(level->file);
    const sage_level_class *chosen = name ? find_class(&level->engine->levels, name) : &stock_class;
    if (!chosen)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the game has no level class \"%s\"", name);
    level->state = sage_allocate(&app->allocator, 1, chosen->state_size);
    if (!level->state) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
    level->level_class = chosen;
    level->phase = PHASE_CLASS;
    return SAGE_OK;
}

// One frame's share of a load.
static sage_status advance(sage_level *level, sage_error *error)
{
    sage_status status = level->phase == PHASE_QUEUED ? start_loading(level, error) : SAGE_OK;
    float done = 1;
    if (!status && level->phase == PHASE_FILE) {
        if (level->file) status = sg_level_file_poll(level->file, &done, error);
        if (!status && done >= 1) status = choose_class(level, error);
    }
    float progress = done * FILE_SHARE;
    if (!status && level->phase == PHASE_CLASS) {
        if (level->level_class->load) status = level->level_class->load(level, level->state, &done, error);
        progress = done >= 1 ? 1 : sage_lerpf(level->file ? FILE_SHARE : 0, 1, sage_clampf(done, 0, ALMOST));
        if (done >= 1) level->phase = PHASE_PHYSICS;
    }
    if (!status && level->phase == PHASE_PHYSICS)
        progress = sg_physics_is_awaited(level->engine->schema, level->scene) ? ALMOST : 1;
    if (status || !(progress > level->progress)) return status;
    level->progress = progress;
    announce(level, &sage_level_progress);
    if (progress < 1) return SAGE_OK;

    level->phase = PHASE_LOADED;
    size_t count;
    const char *const *warnings = sage_scene_warnings(level->scene, &count);
    for (size_t i = 0; i < count; i++)
        sage_log(&level->engine->app.logger, SAGE_LOG_WARNING, SAGE_OK, "%s", warnings[i]);
    announce(level, &sage_level_loaded);
    return SAGE_OK;
}

static sage_status build_simulation(sage_engine *engine, const sg_activation *activation, sage_error *error)
{
    sg_levels *levels = &engine->levels;
    sage_level *level = activation->level;
    levels->activating = level;
    levels->arrival = (sg_arrival){.from = activation->carry ? engine->bound : NULL,
                                   .spawn_point = *activation->spawn_point ? activation->spawn_point : NULL};
    engine->sim = NULL; // so that the class cannot change the old one by mistake
    sage_status status = level->level_class->activate
                             ? level->level_class->activate(level, level->state, error)
                             : sage_engine_rebuild_simulation(engine, level->scene, level->meshes);
    levels->activating = NULL;
    levels->arrival = (sg_arrival){0};
    if (!status && activation->for_save) {
        status = engine->sim
                     ? sg_save_restore(engine, &engine->saves.save, error)
                     : sage_error_set(error, SAGE_ERROR_MISMATCH, "it built no simulation to load into");
    }
    if (!status) return sg_engine_bind(engine, error);
    sg_engine_discard(engine);
    return status;
}

static void activate(sage_engine *engine)
{
    sg_levels *levels = &engine->levels;
    const sg_activation activation = levels->next;
    sage_level *level = activation.level, *old = levels->current;
    levels->next.level = NULL;
    sage_error error = {0};
    const sage_status status = build_simulation(engine, &activation, &error);
    if (status) {
        fail(level, status, &error, true);
        if (activation.for_save) sg_saves_level_settled(engine, &error);
        return;
    }
    level->kept = true;
    set_current(levels, level);
    if (activation.unload_old && old && old != level && old != levels->next.level) old->unloading = true;
    announce(level, &sage_level_activated);
    if (activation.for_save) sg_saves_level_settled(engine, NULL);
}

static void unload(sage_level *level)
{
    sage_engine *engine = level->engine;
    if (level == engine->levels.current) {
        sage_error error;
        engine->sim = NULL;
        if (sg_engine_bind(engine, &error)) {
            sg_engine_note(engine, &error);
            return;
        }
        set_current(&engine->levels, NULL);
    }
    if (level->phase != PHASE_QUEUED) announce(level, &sage_level_unloaded);
    close_level(level);
}

// A class's callbacks may open levels, which go to the end of the list and wait for the next frame.
static void unload_requested(sg_levels *levels)
{
    for (size_t i = levels->open.count; i-- > 0;) {
        if (open_at(levels, i)->unloading) unload(open_at(levels, i));
    }
}

void sg_levels_update(sage_engine *engine)
{
    sg_levels *levels = &engine->levels;
    unload_requested(levels);
    for (size_t i = 0, left = levels->open.count; left > 0; left--) {
        sage_level *level = open_at(levels, i);
        sage_error error;
        error.status = SAGE_OK;
        const sage_status status = level->phase == PHASE_LOADED ? SAGE_OK : advance(level, &error);
        if (status) {
            const bool awaited = level == levels->next.level, for_save = awaited && levels->next.for_save;
            fail(level, status, &error, awaited);
            if (for_save) sg_saves_level_settled(engine, &error);
        } else {
            i++;
        }
    }
    if (levels->next.level && levels->next.level->phase == PHASE_LOADED) {
        activate(engine);
        unload_requested(levels);
    }
}

sage_status sg_levels_create(sage_engine *engine)
{
    const sage_app *app = &engine->app;
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && app->level_classes && app->level_classes[i]; i++) {
        status = sage_engine_add_level_class(engine, app->level_classes[i]);
    }
    for (const sage_level_config *config = app->levels; !status && config && config->name; config++) {
        status = sage_engine_add_level(engine, config);
    }
    if (status) return status;
    const char *const subscriptions[] = {sage_level_requested.name, NULL};
    const sage_subscriber listener = {"level-manager", hear_request, engine, subscriptions};
    if (sage_bus_register(engine->bus, &listener).bus) return SAGE_OK;
    return sg_engine_adopt(engine, sage_bus_error(engine->bus));
}

void sg_levels_destroy(sage_engine *engine)
{
    sg_levels *levels = &engine->levels;
    const sage_allocator *allocator = &engine->app.allocator;
    set_current(levels, NULL);
    while (levels->open.count) close_level(open_at(levels, levels->open.count - 1));
    sg_list_free(&levels->open, allocator);
    sg_list_free(&levels->configs, allocator);
    sg_list_free(&levels->classes, allocator);
    sg_stash_free(&levels->names, allocator);
}
