// The levels and classes that an engine knows, and what a game asks of them.
#include "data/data.h"
#include "level/manager.h"
#include "physics/loading.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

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

bool sg_levels_app_names(const sage_engine *engine, const char *name)
{
    const char *first = engine->app.first_level;
    return find_config(engine->levels, name) || (first && strcmp(first, name) == 0);
}

const sage_level_class *sg_levels_find_class(const sg_levels *levels, const char *name)
{
    if (!name) return &stock_class;
    const sage_level_class *const *classes = levels->classes.items;
    for (size_t i = 0; i < levels->classes.count; i++) {
        if (sg_word_equal(classes[i]->name, name)) return classes[i];
    }
    return sg_word_equal(name, stock_class.name) ? &stock_class : NULL;
}

static sage_level *find_open(const sg_levels *levels, const char *name)
{
    for (size_t i = 0; name && i < levels->open.count; i++) {
        if (strcmp(levels->open.items[i]->name, name) == 0) return levels->open.items[i];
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
    sg_levels *levels = engine->levels;
    const sage_allocator *allocator = &engine->app.allocator;
    const sage_status status = require_name(engine, "level", config->name, SAGE_LEVEL_NAME_SIZE);
    if (status) return status;
    if (!config->path && !config->class_name && !config->text) {
        return sg_engine_raise(engine, SAGE_ERROR_INVALID, "level \"%s\" needs a path or a class, or text",
                               config->name);
    }
    if (find_config(levels, config->name)) {
        return sg_engine_raise(engine, SAGE_ERROR_EXISTS, "there is a level \"%s\" already", config->name);
    }
    sage_level_config copy = *config;
    levels->names.failed = false;
    copy.name = sg_arena_text(&levels->names, allocator, config->name);
    copy.path = sg_arena_text(&levels->names, allocator, config->path);
    copy.text = sg_arena_text(&levels->names, allocator, config->text);
    copy.class_name = sg_arena_text(&levels->names, allocator, config->class_name);
    if (!levels->names.failed && SG_APPEND(allocator, levels->configs, copy)) return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level \"%s\"", config->name);
}

sage_status sage_engine_add_level_class(sage_engine *engine, const sage_level_class *level_class)
{
    const sage_status status = require_name(engine, "level class", level_class->name, SAGE_NAME_SIZE);
    if (status) return status;
    if (sg_levels_find_class(engine->levels, level_class->name)) {
        return sg_engine_raise(engine, SAGE_ERROR_EXISTS, "there is a level class \"%s\" already",
                               level_class->name);
    }
    if (SG_APPEND(&engine->app.allocator, engine->levels->classes, level_class)) return SAGE_OK;
    return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level class \"%s\"",
                           level_class->name);
}

const char *sage_engine_level(const sage_engine *engine)
{
    return engine->levels->current ? engine->levels->current->name : NULL;
}

bool sage_engine_is_loading(const sage_engine *engine, float *progress)
{
    const sg_levels *levels = engine->levels;
    const sage_level *watched = levels->next.level;
    for (size_t i = 0; !watched && i < levels->open.count; i++) {
        if (levels->open.items[i]->phase != SG_LEVEL_LOADED) watched = levels->open.items[i];
    }
    if (!watched) watched = levels->origin;
    const bool other = sg_data_is_loading(engine) || sg_levels_await_meshes(engine) || levels->parsing_save;
    if (progress) *progress = watched ? watched->progress : (float)!other;
    // A level that was loaded beforehand still has its world to make.
    if (progress && watched && watched->phase == SG_LEVEL_LOADED &&
        watched == levels->staging.activation.level)
        *progress = levels->staging.progress;
    return watched || other;
}

bool sage_engine_is_level_loaded(const sage_engine *engine, const char *name)
{
    const sage_level *level = find_open(engine->levels, name);
    return level && level->phase == SG_LEVEL_LOADED;
}

// ---- Requests ----

sage_level *sg_level_create(sage_engine *engine, const char *name)
{
    sage_level *level = sage_allocate(&engine->app.allocator, 1, sizeof *level);
    if (!level) return NULL;
    level->engine = engine;
    snprintf(level->name, sizeof level->name, "%s", name);
    const sage_level_config *config = find_config(engine->levels, name);
    level->config = config ? *config : (sage_level_config){.name = level->name, .path = level->name};
    return level;
}

static sage_level *open_level(sage_engine *engine, const char *name)
{
    if (require_name(engine, "level", name, SAGE_LEVEL_NAME_SIZE)) return NULL;
    sg_levels *levels = engine->levels;
    sage_level *level = find_open(levels, name);
    if (level) {
        level->unloading = false;
        return level;
    }
    level = sg_level_create(engine, name);
    if (!level || !SG_APPEND(&engine->app.allocator, levels->open, level)) {
        sage_free(&engine->app.allocator, level);
        sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for level \"%s\"", name);
        return NULL;
    }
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
    sage_level *level = engine->levels->next.level;
    if (level && !level->kept) level->unloading = true;
    engine->levels->next.level = NULL;
}

sage_status sg_levels_request(sage_engine *engine, const char *name, sg_activation activation)
{
    activation.level = open_level(engine, name);
    if (!activation.level) return engine->error.status;
    if (activation.level != engine->levels->next.level) sg_levels_cancel_activation(engine);
    engine->levels->next = activation;
    return SAGE_OK;
}

// A game's listeners also run during a replay and repeat their requests, so the refusal is not logged.
static sage_status request_live(sage_engine *engine, const char *name, sg_activation activation)
{
    if (engine->match.client)
        return sage_error_set(&engine->error, SAGE_ERROR_REFUSED,
                              "during a match the level is changed by a behavior or the server");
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
    sage_level *level = find_open(engine->levels, name);
    if (!level)
        return sg_engine_raise(engine, SAGE_ERROR_NOT_FOUND, "level \"%s\" is not loaded", name ? name : "");
    const bool in_use = level == engine->levels->current || level == engine->levels->next.level;
    if (in_use && engine->tape.mode == SAGE_TAPE_REPLAYING) {
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED, "the replay is using level \"%s\"", name);
    }
    if (in_use && engine->match.client)
        return sg_engine_raise(engine, SAGE_ERROR_REFUSED, "the match is using level \"%s\"", name);
    if (engine->levels->next.level == level) engine->levels->next.level = NULL;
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
    if (sg_sim_is_held_to_level(self.sim))
        return sg_sim_raise(
            self.sim, SAGE_ERROR_UNSUPPORTED,
            "this match stays in one level: only a room of a server with an app can change it");
    snprintf(request.name, sizeof request.name, "%s", name);
    snprintf(request.spawn_point, sizeof request.spawn_point, "%s", spawn_point ? spawn_point : "");
    return sage_entity_emit(self, &sage_level_requested, &request);
}

static sage_reply on_request(void *user, const sage_event *event)
{
    sage_engine *engine = user;
    const sage_level_request *request = SAGE_PAYLOAD(event, sage_level_requested);
    if (!request || engine->replay || engine->match.client) return SAGE_PASS;
    if (!sage_engine_change_level(engine, request->name, request->spawn_point)) return SAGE_PASS;
    return sage_bus_fail(engine->bus, "%s", engine->error.message);
}

sage_status sg_levels_create(sage_engine *engine)
{
    const sage_app *app = &engine->app;
    engine->levels = sage_allocate(&app->allocator, 1, sizeof *engine->levels);
    if (!engine->levels) return sg_engine_raise(engine, SAGE_ERROR_MEMORY, "out of memory for the levels");
    sg_physics_warm_up(engine->schema);
    sage_status status = SAGE_OK;
    for (size_t i = 0; !status && app->level_classes && app->level_classes[i]; i++) {
        status = sage_engine_add_level_class(engine, app->level_classes[i]);
    }
    for (const sage_level_config *config = app->levels; !status && config && config->name; config++) {
        status = sage_engine_add_level(engine, config);
    }
    if (status) return status;
    const char *const subscriptions[] = {sage_level_requested.name, NULL};
    const sage_subscriber listener = {"level-manager", on_request, engine, subscriptions};
    if (sage_bus_register(engine->bus, &listener).bus) return SAGE_OK;
    return sg_engine_adopt(engine, sage_bus_error(engine->bus));
}
