// Reads a level (YAML, .glb or .gltf) into a scene and a mesh source. An engine does this for each level
// that has a path, and the tools do it without one.
#ifndef SG_INTERNAL_LEVEL_FILE_H
#define SG_INTERNAL_LEVEL_FILE_H

#include <sage/internal/assets.h>
#include <sage/property.h>
#include <sage/world.h>

SAGE_BEGIN_DECLS

// Bytes in a YAML file, lists and mappings inside each other, and values once aliases are written out.
#define SG_MAX_YAML_SIZE 0x4000000
#define SG_MAX_YAML_DEPTH 64
#define SG_MAX_YAML_VALUES 5000000

typedef struct sg_level_file_desc {
    const char *path;
    const char *text; // YAML to read in place of a file, and then `path` is not used
    sage_assets *assets;
    const sage_schema *schema; // from sage_world_schema_create
    sage_scene *scene;         // these two are added to; after a failure, release them
    sage_mesh_source *meshes;
    const sage_property_handler *properties; // ended by an all-zero item, or NULL
    void *user;                              // for those handlers
    bool without_game; // an unknown class is only a warning, and its node keeps its mesh and collider
    sage_allocator allocator;
} sg_level_file_desc;

typedef struct sg_level_file sg_level_file;

// Borrows all that `desc` points to but the path and the text. Fails with INVALID, LIMIT or MEMORY.
SG_SHARED sg_level_file *sg_level_file_create(const sg_level_file_desc *desc, sage_error *error);
// The scene and mesh source keep the models. Until this call the cache keeps them too, and the sounds.
SG_SHARED void sg_level_file_destroy(sg_level_file *file);
// Does a few milliseconds of work; call sg_assets_update between polls. `progress` gets 0 to 1, and 1 only
// once the level is whole. A failure names the file, the place and the cause, and is final.
SG_SHARED sage_status sg_level_file_poll(sg_level_file *file, float *progress, sage_error *error);
// Whether the latest poll stopped for a file that has yet to come.
SG_SHARED bool sg_level_file_is_waiting(const sg_level_file *file);
// Polls until the level is whole, so it suits files on disk and not a browser.
SG_SHARED sage_status sg_level_file_finish(sg_level_file *file, sage_error *error);

// What the YAML's `name` and `class` say, and the model that is its scene. Each may be NULL.
SG_SHARED const char *sg_level_file_name(const sg_level_file *file);
SG_SHARED const char *sg_level_file_class(const sg_level_file *file);
SG_SHARED const sage_model *sg_level_file_model(const sg_level_file *file);

// The classes of a level's loose things, which the engine's own table includes. LevelNode has `node` and
// `named`. LevelBody adds `body`, LevelCompound `compound` and `body`, and LevelTrigger `trigger`.
SG_SHARED extern const sage_game sg_level_file_game;

SAGE_END_DECLS

#endif
