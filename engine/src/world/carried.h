// The data that persistent entities bring into a world from other levels: which placement each came from, and
// the meshes and geometry that this level lacks. It is immutable once a world has it, so snapshots share it.
#ifndef SG_WORLD_CARRIED_H
#define SG_WORLD_CARRIED_H

#include "world/identity.h"

#include <sage/level.h>

#include <jansson.h>
#include <stdatomic.h>

typedef struct sg_origin {
    char level[SAGE_LEVEL_NAME_SIZE];
    sg_identity placement;
} sg_origin;

// A reference to another level's mesh. The loaded mesh is in the world's mesh source.
typedef struct sg_carried_mesh {
    char key[SAGE_MESH_KEY_SIZE];
    char level[SAGE_LEVEL_NAME_SIZE];
    char name[SAGE_NAME_SIZE]; // for messages
    uint64_t object; // which glTF object it was made of, or zero if `key` is the level's own name for it
} sg_carried_mesh;

typedef struct sg_carried {
    sage_allocator allocator;
    atomic_size_t references;
    SG_ARRAY(sg_origin) origins;
    SG_ARRAY(sg_carried_mesh) meshes;
    SG_ARRAY(uint64_t) geometry_keys;
    sage_scene *geometry; // a scene that only stores geometry
} sg_carried;

// NULL if out of memory.
sg_carried *sg_carried_create(const sage_allocator *allocator);
// Puts `carried` in `*holder`, and releases what was there. Either may be NULL.
void sg_carried_assign(sg_carried **holder, sg_carried *carried);
// Fails as sage_scene_add_geometry does.
sage_status sg_carried_add_geometry(sg_carried *carried, const sage_geometry *geometry, sage_error *error);
// `carried` may be NULL. NULL if neither has it.
const sage_geometry *sg_find_geometry(const sage_scene *scene, const sg_carried *carried, uint64_t key);

// The form in saves and exported snapshots. NULL if out of memory.
json_t *sg_carried_to_json(const sg_carried *carried);
// Fills an empty holder, unless `json` is NULL. Empty it whatever the outcome. Fails with CORRUPT or MEMORY.
sage_status sg_carried_from_json(const json_t *json, const sage_allocator *allocator, sg_carried **holder,
                                 sage_error *error);

// ---- carried_meshes.c ----

// The meshes of a level's glTF objects, by their `object`. It is filled when first needed.
typedef struct sg_objects {
    sg_table by_hash;
    bool listed;
} sg_objects;

// Copies meshes from one world to the next during a level change. Start from all zero but the two worlds.
typedef struct sg_mesh_carrier {
    const sg_world *from;
    sg_world *into;
    sg_objects target_objects;
    sg_table earlier, added; // places in the two worlds' lists, by key
} sg_mesh_carrier;

// The bools are false if out of memory. End it whatever the outcome.
bool sg_mesh_carrier_begin(sg_mesh_carrier *carrier);
// Gives the new world a node's mesh, and may change the key.
bool sg_mesh_carrier_add(sg_mesh_carrier *carrier, char key[SAGE_MESH_KEY_SIZE]);
void sg_mesh_carrier_end(sg_mesh_carrier *carrier);

// After a restore: a level whose meshes the world lacks, or NULL.
const char *sg_world_wanted_level(const sg_world *world);
// Takes them from it. One that it no longer has draws nothing, with a warning, as do all if `meshes` is NULL.
bool sg_world_take_meshes(sg_world *world, const char *level, const sage_mesh_source *meshes);

#endif
