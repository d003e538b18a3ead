// Finding the game that a level belongs to, and loading the level in it.
#include "tool.h"

#include <sage/level.h>

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ASSETS = 5 };

// `file` is one that sage_add_game writes, with a place on each line.
static bool has_level(tool_game *game, const char *file, const char *level)
{
    // It names a program to run, so one that another user left in a shared folder must not count.
    struct stat info;
    if (stat(file, &info) != 0 || !S_ISREG(info.st_mode) || info.st_uid != geteuid()) return false;
    FILE *places = fopen(file, "r");
    size_t count = 0;
    for (; places && count < SAGE_COUNT(game->places) && fgets(game->places[count], PATH_MAX, places);
         count++)
        game->places[count][strcspn(game->places[count], "\n")] = '\0';
    if (places) fclose(places);
    char assets[PATH_MAX];
    if (count < SAGE_COUNT(game->places) || !realpath(game->places[ASSETS], assets)) return false;
    const size_t length = strlen(assets);
    if (strncmp(level, assets, length) != 0 || level[length] != '/') return false;
    snprintf(game->level, sizeof game->level, "%s", level + length + 1);
    return true;
}

static bool find_in(tool_game *game, const char *folder, const char *build, const char *level)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s/games", folder, build);
    DIR *listing = opendir(path);
    bool found = false;
    for (const struct dirent *entry; listing && !found && (entry = readdir(listing));) {
        snprintf(path, sizeof path, "%s%s/games/%s", folder, build, entry->d_name);
        found = has_level(game, path, level);
    }
    if (listing) closedir(listing);
    return found;
}

bool tool_game_find(tool_game *game, const char *level, const char *build)
{
    char whole[PATH_MAX], folder[PATH_MAX];
    if (!realpath(level, whole)) return false;
    if (build) return find_in(game, build, "", whole);
    memcpy(folder, whole, sizeof folder);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (find_in(game, folder, "/build/native", whole)) return true;
    }
    return false;
}

const sage_app *tool_game_load(tool_game *game, sage_error *error)
{
    game->builder.project = (sg_project){game->places[0], game->places[1], game->places[2],
                                         game->places[3], game->places[4], game->places[ASSETS]};
    const unsigned version = sg_builder_build(&game->builder);
    if (!version) {
        sage_error_set(error, SAGE_ERROR_INVALID, "the game does not build as a shared library");
        return NULL;
    }
    sg_function *function = sg_builder_load(&game->builder, version, "sg_check_app", error);
    if (!function) return NULL;
    const sage_app *app = ((const sage_app *(*)(int, int))function)(SAGE_VERSION_MAJOR, SAGE_VERSION_MINOR);
    if (!app)
        sage_error_set(error, SAGE_ERROR_MISMATCH,
                       "the game is built with another version of SAGE; use the sage of that one");
    return app;
}

// A level that the app names may have a class of its own.
static const char *name_of(const sage_app *app, const char *path)
{
    for (const sage_level_config *config = app->levels; config && config->name; config++)
        if (config->path && strcmp(config->path, path) == 0) return config->name;
    return path;
}

sage_status tool_game_start(tool_game *game, const sage_app *own, sage_error *error)
{
    sage_app app = *own;
    app.root = game->places[ASSETS];
    app.first_level = NULL;
    app.frame = NULL;
    app.logger = (sage_logger){.level = SAGE_LOG_NONE};
    sage_engine *engine = game->engine = sage_engine_create(&app, NULL, error);
    if (!engine) return error->status;

    sage_status status = sage_engine_activate_level(engine, name_of(&app, game->level));
    if (!status) status = sage_engine_start(engine);
    // Frames of no time run no step.
    while (!status && sage_engine_is_running(engine) && sage_engine_is_loading(engine, NULL))
        status = sage_engine_frame(engine, 0);
    if (status) return sage_error_set(error, status, "%s", sage_engine_error(engine)->message);
    const char *current = sage_engine_sim(engine) ? sage_engine_level(engine) : NULL;
    if (current && strcmp(current, name_of(&app, game->level)) == 0) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_REFUSED,
                          "the game does not stay in this level; --no-game checks it without the game");
}

void tool_game_close(tool_game *game)
{
    sage_engine_destroy(game->engine);
    if (game->builder.project.library) sg_builder_close(&game->builder);
}
