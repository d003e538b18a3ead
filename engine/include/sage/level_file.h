// Reads a level (YAML, .glb or .gltf) into a scene and a mesh source. An engine does this for each level
// that has a path, so use it yourself only where there is no engine, as on a server.
#ifndef SAGE_LEVEL_FILE_H
#define SAGE_LEVEL_FILE_H

#include <sage/assets.h>
#include <sage/scene.h>

SAGE_BEGIN_DECLS

// Bytes in a YAML file, lists and mappings inside each other, and values once aliases are written out.
#define SAGE_MAX_YAML_SIZE 0x4000000
#define SAGE_MAX_YAML_DEPTH 64
#define SAGE_MAX_YAML_VALUES 5000000

// One custom property of a Blender object. It lasts for the handler's call.
typedef struct sage_property {
    const char *name; // as the handler spells it
    const sage_model *model;
    const sage_model_node *node;
    sage_scene *scene;
    sage_mesh_source *meshes;
    uint32_t placement; // the index plus one of the entity that the node became, or zero
    const void *value;  // of the handler's type; for text, a C string
} sage_property;

// Gives a game's own meaning to a property. It runs after the node is built, for nodes in the file's order.
typedef struct sage_property_handler {
    const char *name;
    const sage_type *type; // such as &sage_type_of_float; NULL for text
    // A failure fails the level, and its message gets the file, node and property in front.
    sage_status (*handle)(void *user, const sage_property *property, sage_error *error);
} sage_property_handler;

typedef struct sage_level_file_desc {
    const char *path;
    sage_assets *assets;
    const sage_schema *schema; // from sage_world_schema_create
    sage_scene *scene;         // these two are added to; after a failure, release them
    sage_mesh_source *meshes;
    const sage_property_handler *properties; // ended by an all-zero item, or NULL
    void *user;                              // for those handlers
    bool without_game; // an unknown class is only a warning, and its node keeps its mesh and collider
    sage_allocator allocator;
} sage_level_file_desc;

typedef struct sage_level_file sage_level_file;

// Borrows all that `desc` points to but the path. Fails with INVALID, LIMIT or MEMORY.
SAGE_API sage_level_file *sage_level_file_create(const sage_level_file_desc *desc, sage_error *error);
// The scene and mesh source keep the models. Until this call the cache keeps them too, and the sounds.
SAGE_API void sage_level_file_destroy(sage_level_file *file);
// Does a few milliseconds of work; call sage_assets_update between polls. `progress` gets 0 to 1, and 1 only
// once the level is whole. A failure names the file, the place and the cause, and is final.
SAGE_API sage_status sage_level_file_poll(sage_level_file *file, float *progress, sage_error *error);
// Polls until the level is whole, so it suits files on disk and not a browser.
SAGE_API sage_status sage_level_file_finish(sage_level_file *file, sage_error *error);

// What the YAML's `name` and `class` say, and the model that is its scene. Each may be NULL.
SAGE_API const char *sage_level_file_name(const sage_level_file *file);
SAGE_API const char *sage_level_file_class(const sage_level_file *file);
SAGE_API const sage_model *sage_level_file_model(const sage_level_file *file);

// The classes of a level's loose things, which the engine's own table includes. LevelNode has `node` and
// `named`. LevelBody adds `body`, LevelCompound `compound` and `body`, and LevelTrigger `trigger`.
SAGE_API extern const sage_game sage_level_file_game;

SAGE_END_DECLS

#endif
