// What the commands of the `sage` tool share.
#ifndef TOOL_H
#define TOOL_H

#include <sage/animation.h>
#include <sage/host.h>
#include <sage/internal/builder.h>
#include <sage/internal/level_file.h>

#include <jansson.h>
#include <limits.h>

// Each takes its own name as argv[0], and returns the exit code.
int tool_check(int argc, char **argv);
int tool_new(int argc, char **argv);
int tool_simulate(int argc, char **argv);
int tool_view(int argc, char **argv);

// ---- Calls and reports ----

typedef struct tool_call {
    const char *level;
    const char *game; // a build folder
    bool json, check_determinism, no_game;
    uint32_t ticks, threads;
} tool_call;

// False if the command should end now, with `*exit_code`. The options are those of `simulate` or of `check`.
bool tool_parse(int argc, char **argv, const char *help, bool simulating, tool_call *call, int *exit_code);
// These three print the cause on standard error, and return the exit code.
int tool_wrong_call(const char *command, const char *format, ...) SAGE_PRINTF(2);
int tool_refuse_option(const char *command, const char *previous_word);
int tool_fail(const char *command, const sage_error *error);

// Bytes that are not UTF-8, as a path may have, become "?".
json_t *tool_text(const char *text);
json_t *tool_vec3(sage_vec3 value);
// Takes over `item`, and stops the program if memory ran out.
void tool_append(json_t *list, json_t *item);
// Takes over `report`, and prints it as JSON or through `for_people`. Returns the exit code.
int tool_print(const char *command, const tool_call *call, json_t *report,
               void (*for_people)(const tool_call *call, const json_t *report));

// For printing a report's members.
typedef struct tool_point {
    char text[160];
} tool_point;
tool_point tool_point_at(const json_t *object, const char *key);
const char *tool_text_at(const json_t *object, const char *key);

// ---- Starter games ----

// A game's names, which come from its folder's.
typedef struct tool_names {
    const char *title;
    char target[SAGE_NAME_SIZE]; // for CMake and files: lower-case ASCII, digits and dashes
} tool_names;

// Borrows `folder_name`. Fails with INVALID if it is not one line of UTF-8.
sage_status tool_names_make(tool_names *names, const char *folder_name, sage_error *error);
// Writes a template file's text with the names put in, escaped for the language of `path`.
void tool_names_write(const tool_names *names, const char *path, const char *text, FILE *out);

// ---- A game's own levels ----

// Start from all zero.
typedef struct tool_game {
    char places[6][PATH_MAX]; // the members of the builder's project
    char level[PATH_MAX];     // from the game's assets
    sg_builder builder;
    sage_engine *engine;
} tool_game;

// Finds the game whose assets hold the level: in the build folder `build`, or with NULL in the build/native
// of a folder above the level.
bool tool_game_find(tool_game *game, const char *level, const char *build);
// Builds and loads the game that was found. NULL on failure.
const sage_app *tool_game_load(tool_game *game, sage_error *error);
// Starts the level in it.
sage_status tool_game_start(tool_game *game, const sage_app *own, sage_error *error);
// Also after a failure.
void tool_game_close(tool_game *game);

// ---- Levels ----

// Start from all zero.
typedef struct tool_level {
    sage_assets *assets;
    sage_schema *schema;
    sage_scene *scene;
    sage_mesh_source *meshes;
    sg_level_file *file;
    sage_sim *sim;
} tool_level;

// Fills the scene and the meshes with no game loaded.
sage_status tool_level_read(tool_level *level, const char *path, const sage_schema *schema,
                            sage_error *error);
// Replaces what was read with one entity, whose mesh "figure" is the level's whole model. The look and the
// lights stay.
sage_status tool_level_animate(tool_level *level, const char *class_name, const sage_animator_state *animator,
                               sage_error *error);
// Reads a level, and makes a simulation of it.
sage_status tool_level_start(tool_level *level, const char *path, uint32_t threads, sage_error *error);
// Also after a failure.
void tool_level_close(tool_level *level);
void tool_level_print_warnings(const tool_level *level, const char *command);

// A static collider, a body or a trigger, as it stands now.
typedef struct tool_volume {
    const char *node;
    const sage_shape *shape;
    sage_bounds bounds;
    sage_id entity;              // zero for a static collider
    const sage_body_state *body; // or NULL
    const char *trigger;         // its name, or NULL
} tool_volume;
void tool_visit_volumes(sage_sim *sim, void (*visit)(void *user, const tool_volume *volume), void *user);

#endif
