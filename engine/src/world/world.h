// A world: a simulation that has a scene and nodes.
#ifndef SG_WORLD_H
#define SG_WORLD_H

#include "world/start.h"

#include <sage/node.h>
#include <sage/scene.h>
#include <sage/system.h>
#include <sage/world.h>

// Callbacks for a system that must know at once when a node is moved through a write or a call. Failing
// undoes the move.
typedef struct sg_node_watcher {
    bool (*watches)(sage_entity entity);
    sage_status (*moved)(void *user, sage_entity entity, bool teleported, sage_error *error);
    void *user;
} sg_node_watcher;

typedef struct sg_world {
    sage_allocator allocator;
    sage_logger logger;
    sage_sim *sim;
    sage_scene *scene;
    sage_mesh_source *meshes; // or NULL
    SG_ARRAY(sg_node_watcher) node_watchers;
    sage_id *placed;     // the entity id of each of `start.entities`, or of each placement
    size_t placed_count; // of the placements
    bool remapped;       // a save gave `placed` other ids than the start's
    bool shifted;        // arrivals took ids first, so a replay's world starts with another `placed`
    struct sg_placed_copy *placed_copy; // that snapshots share, or NULL
    sg_start start;
    struct sg_carried *carried;  // or NULL
    struct sg_carried **loading; // set while a save is restored: what it has for `carried`
    bool awaits_meshes;          // it may lack some of the carried ones
    struct sg_probe *probe;      // or NULL
} sg_world;

// First among the engine's systems. It is made from a sage_world_desc in the simulation's `host`.
extern const sage_system sg_world_system;
// NULL if the simulation is not a world.
sg_world *sg_world_of(const sage_sim *sim);

const sage_placement *sg_world_placement(const sg_world *world, size_t index);
// Call it with any change to `placed` or `remapped` once the world is made.
void sg_world_placed_changed(sg_world *world);

// The scene's, or one that was carried in. NULL if there is none.
const sage_geometry *sg_world_find_geometry(const sg_world *world, uint64_t key);

// Loading counts its work in units of about a microsecond, and does this much in a frame.
enum { SG_WORK_A_FRAME = 8192 };

// What is built from a scene, and freed with it.
typedef struct sg_scene_cache {
    void *data; // or NULL
    void (*destroy)(void *data);
} sg_scene_cache;
// For physics.
sg_scene_cache *sg_scene_shapes(sage_scene *scene);

const sage_allocator *sg_scene_allocator(const sage_scene *scene);
// sage_scene_add_geometry without a copy. The arrays are from that allocator, and the scene's whatever the
// outcome.
sage_status sg_scene_take_geometry(sage_scene *scene, sage_vec3 *points, uint32_t point_count,
                                   uint32_t *indices, uint32_t index_count, uint64_t *key, sage_error *error);
// Makes the scene read-only.
void sg_scene_seal(sage_scene *scene);
// Names the latest placement by where it is in its level file. Fails with MEMORY.
sage_status sg_scene_set_path(sage_scene *scene, const char *path, sage_error *error);
// NULL if it was given none.
const char *sg_scene_path(const sage_scene *scene, size_t placement);
// One for each of the scene's lights.
const sage_mount *sg_scene_light_mounts(const sage_scene *scene);
void sg_mesh_source_seal(sage_mesh_source *source);
// Swaps a sealed source for a copy that can be added to. False if out of memory.
bool sg_mesh_source_unseal(sage_mesh_source **source, const sage_allocator *allocator);

// Bytes in a placement's path.
#define SG_PLACEMENT_PATH_SIZE 256
// Whether a loader numbered something that had no name, as in "node 3" and "entity 7".
bool sg_name_is_made_up(const char *name);
// The name of the mesh that a glTF object's entity shows. Names repeat, so the placement's index is added.
// Recordings hold these keys, so they cannot change; a save translates them.
void sg_placement_mesh_key(const char *label, size_t placement, char key[SAGE_MESH_KEY_SIZE]);

// One entry of a mesh source.
typedef struct sg_named_mesh {
    char key[SAGE_MESH_KEY_SIZE];
    const sage_instance *parts;
    uint32_t count;
    uint32_t parts_before; // of all the meshes ahead of it
    sage_vec4 span;        // of the first part; w is unused
    bool plain;            // it has one part, with no transform, tint or shadow setting of its own
    bool replaced;         // a later mesh has its name
    // If it is a glTF object's own: the object's name, and a hash of its path. The key changes when objects
    // are added or reordered, and that does not.
    const char *label;
    uint64_t object;
} sg_named_mesh;

// sg_mesh_source_find for a node's `mesh`, in a pass over many nodes. A level's objects come in the order of
// their meshes, so it tries those from `*cursor` before the table, which is seldom in the cache. Start at
// zero.
const sg_named_mesh *sg_mesh_source_find_next(const sage_mesh_source *source,
                                              const char key[SAGE_MESH_KEY_SIZE], size_t *cursor);
// In the order they were added. `source` may be NULL.
const sg_named_mesh *sg_mesh_source_all(const sage_mesh_source *source);
size_t sg_mesh_source_count(const sage_mesh_source *source);
// Sets those two of one of its meshes. False if out of memory.
bool sg_mesh_source_name_object(sage_mesh_source *source, const sg_named_mesh *mesh, const char *label,
                                uint64_t object);
// NULL if there is none, or no source.
const sg_named_mesh *sg_mesh_source_find(const sage_mesh_source *source, const char *name);
// Copies an instance with its defaults filled in. Fails with INVALID.
sage_status sg_instance_prepare(const sage_instance *instance, sage_instance *ready, sage_error *error);

// The world transform of a node's state, which may belong to an entity that is despawning.
sage_transform sg_node_world(sage_sim *sim, const sage_node_state *node);
// Writes a world pose from inside the simulation, without telling physics. False if it is not finite.
bool sg_node_place(sage_sim *sim, sage_node_state *node, sage_vec3 position, sage_quat rotation);
void sg_node_set_local(sage_node_state *node, const sage_transform *transform);

// A rotation that is already a unit one keeps its bits, so that writing a value back changes nothing.
static inline sage_quat sg_node_rotation_of(sage_quat q)
{
    return sg_quat_is_unit(q) ? q : sage_quat_normalize(q);
}

static inline sage_transform sg_node_local(const sage_node_state *node)
{
    return (sage_transform){node->position, node->rotation, node->scale};
}

// How many ancestors it has. Stops counting past the limit, so a damaged cycle ends too.
uint32_t sg_hierarchy_depth(sage_sim *sim, const sage_node_state *node);
// Fails with INVALID if the entity cannot go under this parent, or LIMIT. Zero is no parent.
sage_status sg_hierarchy_check_parent(sage_entity child, const sage_node_state *node, sage_id parent,
                                      sage_error *error);
// Puts a node into the list of `node->parent`, or takes it out of the list of `parent`.
void sg_hierarchy_link(sage_entity child, sage_node_state *node);
void sg_hierarchy_unlink(sage_entity child, sage_node_state *node, sage_id parent);
void sg_hierarchy_despawn_children(sage_entity parent, sage_node_state *node);
// For state that came from a file. Fails with CORRUPT.
sage_status sg_hierarchy_check(sage_sim *sim, sage_error *error);

#endif
