// The engine's levels: which are known, loading, loaded and current.
#ifndef SG_LEVEL_MANAGER_H
#define SG_LEVEL_MANAGER_H

#include "level/populate.h"
#include "state/engine.h"
#include "util/containers.h"

#include <sage/level.h>

typedef enum sg_level_phase {
    SG_LEVEL_QUEUED,
    SG_LEVEL_FILE,
    SG_LEVEL_CLASS,
    SG_LEVEL_PREPARING,
    SG_LEVEL_LOADED
} sg_level_phase;

struct sage_level {
    sage_engine *engine;
    char name[SAGE_LEVEL_NAME_SIZE];
    sage_level_config config;
    const sage_level_class *level_class; // once it is known
    void *state;
    sage_scene *scene;
    sage_mesh_source *meshes;
    struct sg_level_file *text, *file; // its config's text, and then the file
    sg_level_phase phase;
    float progress;
    float read; // its progress when its file and class had finished
    bool shapes_took_long;
    bool kept;      // it stays loaded although no activation waits for it
    bool unloading; // at the next update
    bool staged;    // it loads in the background, with no events, to replace the current level
};

// Replaces what a level has spawned in `engine->sim`, as loading a save does.
typedef sage_status sg_level_restore(sage_engine *engine, sage_error *error);

// A request to make a level the current one.
typedef struct sg_activation {
    sage_level *level; // NULL if none waits
    bool carry, unload_old;
    sg_level_restore *restore; // or NULL
    // Called once the level is current, or with an error once it has failed. May be NULL.
    void (*settled)(sage_engine *engine, const sage_error *error);
    char spawn_point[SAGE_NAME_SIZE];
} sg_activation;

// The world that is being made for an activation.
typedef struct sg_staging {
    sg_activation activation; // its level is NULL if there is none
    sg_population population;
    float progress;
    uint64_t carried_hash;     // of the old world's persistent entities, once they have been copied
    uint32_t unsettled_frames; // since one of them first changed after that, or zero
    bool outdated;             // they kept changing, so the world must be made at once
    sage_error error;
} sg_staging;

typedef struct sg_levels {
    SG_ARRAY(sage_level_config) configs;
    SG_ARRAY(const sage_level_class *) classes;
    sg_arena names;
    SG_ARRAY(sage_level *) open; // loading or loaded, oldest first
    sage_level *current;
    sg_activation next;
    sg_staging staging;
    size_t next_work, other_work; // on shapes and worlds in this frame: for `next`, and in the background
    sage_level *origin;           // loading for the meshes of carried entities, or NULL
    bool resumed;                 // "level:activated" waits, for a world that came from a save
    bool parsing_save;            // a large one, over several frames

    // Set while a class's `activate` runs.
    sage_level *activating;
    sg_arrival arrival;
    sage_bus *room_bus; // that the world is for, or NULL for the engine's
} sg_levels;

// Registers the app's levels and classes. The engine has the cause of a failure.
sage_status sg_levels_create(sage_engine *engine);
// Once the simulation is gone.
void sg_levels_destroy(sage_engine *engine);
// At the start of a frame: moves each load on, then carries out the requests that are ready.
void sg_levels_update(sage_engine *engine);
// Asks for an activation, during a replay too.
sage_status sg_levels_request(sage_engine *engine, const char *name, sg_activation activation);
// Whether it has a config, or is the first level. Any other name is a path, and a match must not choose which
// of a machine's files are opened.
bool sg_levels_app_names(const sage_engine *engine, const char *name);
// NULL if there is none of this name. A NULL name gives the stock class.
const sage_level_class *sg_levels_find_class(const sg_levels *levels, const char *name);
void sg_levels_cancel_activation(sage_engine *engine);

// Makes a level that is not listed as open. NULL if out of memory.
sage_level *sg_level_create(sage_engine *engine, const char *name);
// Does one frame's work on a load.
sage_status sg_level_advance(sage_level *level, sage_error *error);
// For a level that is not listed.
void sg_level_destroy(sage_level *level);
// Puts the level's name before the cause of its failure, and returns `status`.
sage_status sg_level_explain(const sage_level *level, sage_status status, sage_error *error);
// Activates a loaded level for a server's room, and gives the world away. The engine must have no simulation.
// `bus` may be NULL for a world that is never attached.
sage_sim *sg_level_build(sage_level *level, sage_bus *bus, sg_arrival arrival, sage_error *error);
// Makes a loaded, staged level the current one, and frees the old one. `restore` may be NULL. After a failure
// nothing has changed.
sage_status sg_levels_swap_in(sage_level *staged, sg_level_restore *restore, sage_error *error);

// ---- simulation.c ----

sage_world_desc sg_app_world_desc(const sage_app *app, sage_bus *bus, const char *level, sage_scene *scene,
                                  sage_mesh_source *meshes);
// A world with the app's settings, which is not attached.
sage_sim *sg_engine_create_world(sage_engine *engine, const char *level, sage_scene *scene,
                                 sage_mesh_source *meshes, sg_arrival arrival, sage_error *error);
// Makes a new world the engine's `sim`, which is yet to be bound.
void sg_engine_use(sage_engine *engine, sage_sim *sim);
// Puts `sim`, which may be NULL, in the place of `bound`. On failure it is destroyed instead.
sage_status sg_engine_bind(sage_engine *engine, sage_error *error);
// Destroys a `sim` that has not been bound.
void sg_engine_discard(sage_engine *engine);

// ---- staging.c ----

sg_arrival sg_arrival_of(const sage_engine *engine, const sg_activation *activation);
// Does a frame's share of making the world of `next`, whose level has been read, and gives its progress. At 1
// it can be activated, which reports any failure.
float sg_levels_stage(sage_engine *engine, size_t *work);
// sage_engine_rebuild_simulation for an activation, with the staged world if there is a good one.
sage_status sg_levels_take_staged(sage_engine *engine, const sg_activation *activation, sage_error *error);
// Drops the staged world if it is no longer asked for.
void sg_levels_check_staging(sg_levels *levels);
void sg_levels_drop_staging(sg_levels *levels);
// Whether persistent entities must stay as they are, because the staged world has or awaits copies of them.
bool sg_levels_are_carrying(const sg_levels *levels);
// Whether no step may run: for that reason, or because meshes or a save are awaited.
bool sg_levels_hold_steps(const sage_engine *engine);

// ---- origins.c ----

// Whether the world lacks meshes that were carried into it. No step runs meanwhile, as animation reads them.
bool sg_levels_await_meshes(const sage_engine *engine);
// One frame's share of loading them.
void sg_levels_fetch_meshes(sage_engine *engine);
void sg_levels_drop_origin(sg_levels *levels);

#endif
