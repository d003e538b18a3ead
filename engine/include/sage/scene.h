// A level's fixed content, and the meshes that its nodes can name.
//
// Both objects are counted: *_create gives one reference, and the last *_release frees. Once a simulation
// stands on one it never changes, so threads may share it, and adding to it fails with REFUSED.
// Everything added is copied, and models are retained.
#ifndef SAGE_SCENE_H
#define SAGE_SCENE_H

#include <sage/camera.h>
#include <sage/model.h>
#include <sage/node.h>
#include <sage/physics.h>

SAGE_BEGIN_DECLS

// What a level holds that no step changes, and the entities that it starts with.
typedef struct sage_scene sage_scene;
// Meshes by name.
typedef struct sage_mesh_source sage_mesh_source;

// One mesh of a model, somewhere.
typedef struct sage_instance {
    const sage_model *model;
    uint32_t mesh;           // an index in the model
    uint32_t node;           // the model's node that it came from, plus one; zero for none
    sage_mat4 matrix;        // all zero is the identity
    uint32_t tint;           // 0xRRGGBBAA in sRGB; zero is white
    float lod_near, lod_far; // drawn at these distances from the camera; a zero `lod_far` has no end
    bool no_shadow;
    const char *name; // for tools, or NULL
} sage_instance;

// ---- Mesh sources ----

// Starts with the primitives "box", "sphere", "capsule", "cylinder", "cone" and "plane".
// Fails with MEMORY.
SAGE_API sage_mesh_source *sage_mesh_source_create(const sage_allocator *allocator, sage_error *error);
// These count references. NULL is accepted.
SAGE_API sage_mesh_source *sage_mesh_source_retain(sage_mesh_source *source);
SAGE_API void sage_mesh_source_release(sage_mesh_source *source);
// Names a group of meshes, placed relative to the node that shows it. It replaces one of the same name. Fails
// with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_mesh_source_add(sage_mesh_source *source, const char *name,
                                          const sage_instance *parts, size_t count, sage_error *error);
// A name's meshes, or NULL if there is no such name. It takes a name or its sage_mesh_key.
SAGE_API const sage_instance *sage_mesh_source_find(const sage_mesh_source *source, const char *name,
                                                    size_t *count);

// ---- Scenes ----

// A named place, for what a level spawns and for entities that arrive from another.
typedef struct sage_spawn_point {
    const char *name;
    sage_transform transform;
} sage_spawn_point;

// Carries a light, camera or sound on a placed entity, so that it moves as that entity is drawn. A light or
// sound ends with its entity, and a light is out while the entity is hidden.
typedef struct sage_mount {
    uint32_t placement;   // an earlier placement's index plus one; zero leaves the thing where it is
    sage_transform local; // inside the entity's node; lights and cameras point along its -Z
} sage_mount;

// A camera that SAGE_RIG_SCENE can choose.
typedef struct sage_scene_camera {
    const char *name;
    sage_camera camera;
    sage_mount mount;
} sage_scene_camera;

// A sound that plays from the start of a level.
typedef struct sage_scene_sound {
    const char *path;
    const char *channel; // or NULL
    float volume;        // as in sage_sound_desc
    bool loop;
    bool positional; // otherwise heard the same everywhere
    sage_vec3 position;
    sage_mount mount;
} sage_scene_sound;

// An entity that every simulation of the scene starts with.
typedef struct sage_placement {
    const char *class_name;
    const char *id;                 // a chosen id, or NULL
    const sage_override *overrides; // ended by an all-zero item, or NULL
    uint32_t parent;                // an earlier placement's index plus one; the transform is then local
    const char *label;              // for messages, and for saves to know it by if it has no id; or NULL
    const char *const *tags;        // beyond its class's; ended by NULL, or NULL
    const char *spawn_point;        // the one it appears at, or NULL
} sage_placement;

// Puts one placed entity's id in a field of another, once all of them are spawned.
typedef struct sage_scene_link {
    uint32_t from, to; // placements' indices
    const sage_behavior *behavior;
    uint32_t offset; // of a sage_id in that behavior's state
} sage_scene_link;

// Makes an empty scene with the default look. Fails with MEMORY.
SAGE_API sage_scene *sage_scene_create(const sage_allocator *allocator, sage_error *error);
// These count references. NULL is accepted.
SAGE_API sage_scene *sage_scene_retain(sage_scene *scene);
SAGE_API void sage_scene_release(sage_scene *scene);

// Adds a mesh that never moves. Fails with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_scene_add_instance(sage_scene *scene, const sage_instance *instance,
                                             sage_error *error);
// Adds a static collider. `name` is for messages and tools, and may be NULL. A hull's or mesh's geometry must
// be in the scene. Fails with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_scene_add_collider(sage_scene *scene, const sage_collider *collider,
                                             const char *name, sage_error *error);
// Adds points for hull and mesh shapes, and gives the key that they name it by: a hash of its content, so
// adding it twice keeps one copy. Fails with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_scene_add_geometry(sage_scene *scene, const sage_geometry *geometry, uint64_t *key,
                                             sage_error *error);
// Each adds a copy of one thing, and fails with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_scene_add_spawn_point(sage_scene *scene, const sage_spawn_point *point,
                                                sage_error *error);
SAGE_API sage_status sage_scene_add_entity(sage_scene *scene, const sage_placement *placement,
                                           sage_error *error);
SAGE_API sage_status sage_scene_add_link(sage_scene *scene, const sage_scene_link *link, sage_error *error);
SAGE_API sage_status sage_scene_add_light(sage_scene *scene, const sage_light *light, sage_error *error);
SAGE_API sage_status sage_scene_add_mounted_light(sage_scene *scene, const sage_light *light,
                                                  const sage_mount *mount, sage_error *error);
SAGE_API sage_status sage_scene_add_camera(sage_scene *scene, const sage_scene_camera *camera,
                                           sage_error *error);
SAGE_API sage_status sage_scene_add_sound(sage_scene *scene, const sage_scene_sound *sound,
                                          sage_error *error);
// Adds something that the level's author should know. Fails with INVALID, REFUSED or MEMORY.
SAGE_API sage_status sage_scene_add_warning(sage_scene *scene, const char *text, sage_error *error);
// Replaces the look. Fails as sage_look_check does, or with REFUSED.
SAGE_API sage_status sage_scene_set_look(sage_scene *scene, const sage_look *look, sage_error *error);
// The rig that the engine switches to with this scene. Without one it keeps the rig it has. Fails as
// sage_rig_check does, or with REFUSED.
SAGE_API sage_status sage_scene_set_rig(sage_scene *scene, const sage_rig *rig, sage_error *error);
// Replaces the physics settings. Fails with INVALID or REFUSED.
SAGE_API sage_status sage_scene_set_physics(sage_scene *scene, const sage_physics_settings *settings,
                                            sage_error *error);

// Each lists things in the order added. The list is valid until the scene changes.
SAGE_API const sage_instance *sage_scene_instances(const sage_scene *scene, size_t *count);
SAGE_API const sage_collider *sage_scene_colliders(const sage_scene *scene, size_t *count);
SAGE_API const sage_spawn_point *sage_scene_spawn_points(const sage_scene *scene, size_t *count);
SAGE_API const sage_placement *sage_scene_entities(const sage_scene *scene, size_t *count);
SAGE_API const sage_scene_link *sage_scene_links(const sage_scene *scene, size_t *count);
SAGE_API const sage_light *sage_scene_lights(const sage_scene *scene, size_t *count);
SAGE_API const sage_scene_camera *sage_scene_cameras(const sage_scene *scene, size_t *count);
SAGE_API const sage_scene_sound *sage_scene_sounds(const sage_scene *scene, size_t *count);
SAGE_API const char *const *sage_scene_warnings(const sage_scene *scene, size_t *count);
// The look, which starts as sage_look_default.
SAGE_API const sage_look *sage_scene_look(const sage_scene *scene);
// Each gives what was set or added, or NULL if there is none.
SAGE_API const sage_rig *sage_scene_rig(const sage_scene *scene);
SAGE_API const sage_physics_settings *sage_scene_physics(const sage_scene *scene);
SAGE_API const sage_geometry *sage_scene_find_geometry(const sage_scene *scene, uint64_t key);
SAGE_API const char *sage_scene_collider_name(const sage_scene *scene, size_t index);
SAGE_API const sage_spawn_point *sage_scene_find_spawn_point(const sage_scene *scene, const char *name);
// Of all that affects a simulation, so that repainting a level keeps its recordings.
SAGE_API uint64_t sage_scene_hash(const sage_scene *scene);

SAGE_END_DECLS

#endif
