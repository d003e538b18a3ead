// Levels: loaded over frames while the game goes on, then activated, which builds a new simulation.
//
// Loading, activating and unloading are requests, safe from any callback. The engine carries them out at
// the start of a frame, and reports with events. A failure leaves the current level running.
// A name that no config has is a path: a YAML level, a .glb or a .gltf.
#ifndef SAGE_LEVEL_H
#define SAGE_LEVEL_H

#include <sage/engine.h>

SAGE_BEGIN_DECLS

// Bytes in a level's name, with its terminator.
#define SAGE_LEVEL_NAME_SIZE 512
// Entities with this tag, and their children, are carried through a change of level.
#define SAGE_PERSISTENT "persistent"

// A level that is loading or loaded.
typedef struct sage_level sage_level;

// Gives a level a name.
typedef struct sage_level_config {
    const char *name;
    const char *path;       // the file that fills the scene; NULL if the class does it all
    const char *class_name; // NULL for the one the file names, or else the stock class
    const void *data;       // borrowed, for the class
    // A level's YAML or JSON, in place of a file or read ahead of it. Its paths start at the app's root.
    const char *text;
} sage_level_config;

// A game's own kind of level. Every callback is optional. `state` is `state_size` zeroed bytes.
typedef struct sage_level_class {
    const char *name;
    size_t state_size;
    // Once the file is read: adds to the level's scene and meshes. `*progress` starts each call at 1; set
    // it lower to be called again in the next frame.
    sage_status (*load)(sage_level *level, void *state, float *progress, sage_error *error);
    // Calls sage_engine_rebuild_simulation, and may then spawn. Without it the engine rebuilds from the
    // level's scene and meshes. The old simulation is kept until this has succeeded.
    sage_status (*activate)(sage_level *level, void *state, sage_error *error);
    // Once another level, or none, is current. Restarting a level does not call it.
    void (*deactivate)(sage_level *level, void *state);
    // Also after a failed load.
    void (*unload)(sage_level *level, void *state);
} sage_level_class;

// Each gives a class's callbacks something of their level, which the level owns.
SAGE_API sage_engine *sage_level_engine(const sage_level *level);
SAGE_API const sage_level_config *sage_level_get_config(const sage_level *level);
SAGE_API sage_scene *sage_level_scene(const sage_level *level);
SAGE_API sage_mesh_source *sage_level_meshes(const sage_level *level);

// These add to what sage_app's lists hold. They fail with INVALID, LIMIT, EXISTS or MEMORY. A class is
// borrowed.
SAGE_API sage_status sage_engine_add_level(sage_engine *engine, const sage_level_config *config);
SAGE_API sage_status sage_engine_add_level_class(sage_engine *engine, const sage_level_class *level_class);

// Any request fails with INVALID or LIMIT for the name, or with MEMORY. Of several activations and changes
// the last wins. During a replay those two fail with REFUSED: the recording says where to go.

// Loads without activating, so that a later activation is immediate, or for thousands of entities takes a few
// frames. Fails as any request does.
SAGE_API sage_status sage_engine_load_level(sage_engine *engine, const char *name);
// Loads if need be, then starts the level afresh. The old one stays loaded, and nothing is carried. Fails as
// any request does.
SAGE_API sage_status sage_engine_activate_level(sage_engine *engine, const char *name);
// Activates, carries persistent entities over, and unloads the old level. Carried roots move to the spawn
// point called `spawn_point`, unless it is NULL, and replace the entities that the level places there or that
// have their chosen ids. Fails as any request does.
SAGE_API sage_status sage_engine_change_level(sage_engine *engine, const char *name, const char *spawn_point);
// Frees a level, or gives up loading it. Unloading the current level leaves the engine with no simulation.
// Fails with NOT_FOUND if it is neither loaded nor loading.
SAGE_API sage_status sage_engine_unload_level(sage_engine *engine, const char *name);
// From a behavior: emits "level:requested", which the engine answers with sage_engine_change_level, and in
// a match the room with sage_room_change_level. Fails with INVALID or LIMIT for a name, UNSUPPORTED in a
// match that has no room to answer, or as sage_entity_emit does.
SAGE_API sage_status sage_entity_change_level(sage_entity self, const char *name, const char *spawn_point);

// The current level's name, or NULL.
SAGE_API const char *sage_engine_level(const sage_engine *engine);
// True while a request or a data file waits. `progress` may be NULL, and gets 0 to 1.
SAGE_API bool sage_engine_is_loading(const sage_engine *engine, float *progress);
// Whether the level is whole and in memory, current or not.
SAGE_API bool sage_engine_is_level_loaded(const sage_engine *engine, const char *name);

// The payload of most level:* events.
typedef struct sage_level_news {
    char name[SAGE_LEVEL_NAME_SIZE];
    float progress;
} sage_level_news;

// The payload of "level:failed".
typedef struct sage_level_failure {
    char name[SAGE_LEVEL_NAME_SIZE];
    char message[SAGE_MESSAGE_SIZE];
} sage_level_failure;

// The payload of "level:requested".
typedef struct sage_level_request {
    char name[SAGE_LEVEL_NAME_SIZE];
    char spawn_point[SAGE_NAME_SIZE];
} sage_level_request;

// From "level": "level:loading", "level:progress", "level:loaded", "level:activated", "level:unloaded" and
// "level:failed". From an entity: "level:requested".
SAGE_API extern const sage_event_type sage_level_loading, sage_level_progress, sage_level_loaded,
    sage_level_activated, sage_level_unloaded, sage_level_failed, sage_level_requested;
typedef sage_level_news sage_level_loading_payload, sage_level_progress_payload, sage_level_loaded_payload,
    sage_level_activated_payload, sage_level_unloaded_payload;
typedef sage_level_failure sage_level_failed_payload;
typedef sage_level_request sage_level_requested_payload;

SAGE_END_DECLS

#endif
