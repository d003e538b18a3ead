// A simulation's physics, as the rest of the engine sees it.
#ifndef SG_PHYSICS_H
#define SG_PHYSICS_H

#include <sage/physics.h>
#include <sage/system.h>

typedef struct sg_physics sg_physics;

// The trigger and collision events, for the engine's table to include.
extern const sage_game sg_physics_game;
// What a level's bodies and triggers become if they name no class.
extern const sage_class sg_level_body_class, sg_level_compound_class, sg_level_trigger_class;

// A world runs it if its scene has colliders, physics settings or entities that use physics, or its game has
// a class that does. Those three count only where one is placed.
extern const sage_system sg_physics_system;
// NULL if the simulation does not run it.
sg_physics *sg_physics_of(const sage_sim *sim);

// Whether it has a body, a character or a trigger.
bool sg_physics_has(sage_entity entity);

struct sage_scene;

// Builds the hulls and meshes of a scene's colliders, so that its worlds find them made. It adds to `work`,
// and stops at SG_WORK_A_FRAME; call it until `progress` is 1. False if out of memory.
bool sg_physics_build_shapes(struct sage_scene *scene, const sage_allocator *allocator, size_t *work,
                             float *progress);

typedef struct sg_physics_desc {
    sage_physics_settings settings;
    size_t collider_count; // that sg_physics_add_colliders will add
    // The geometry that a shape's key names, or NULL. It must outlive the physics.
    const sage_geometry *(*find_geometry)(const void *user, uint64_t key);
    const void *user;
    sage_allocator allocator;
} sg_physics_desc;

// Fails with INVALID naming the setting, LIMIT, MEMORY, or UNSUPPORTED if Jolt is not loaded.
sg_physics *sg_physics_create(const sg_physics_desc *desc, sage_error *error);
void sg_physics_destroy(sg_physics *physics);
// Adds the next few of the scene's colliders, and counts them in `added` and `work`. All must be added before
// anything else is done. Fails with INVALID naming the collider, LIMIT or MEMORY.
sage_status sg_physics_add_colliders(sg_physics *physics, struct sage_scene *scene, size_t *added,
                                     size_t *work, sage_error *error);

// The system's callbacks of the same names.
sage_status sg_physics_step(sg_physics *physics, sage_sim *sim, sage_error *error);
uint64_t sg_physics_hash(void *user, uint64_t hash);
sage_status sg_physics_save(void *user, void **saved, sage_error *error);
sage_status sg_physics_prepare_restore(void *user, const void *saved, sage_error *error);
sage_status sg_physics_restore(void *user, sage_sim *sim, const void *saved, sage_error *error);
void sg_physics_release(void *saved);
size_t sg_physics_size(const void *saved);
sage_status sg_physics_write(const void *saved, sage_writer *writer, sage_error *error);
sage_status sg_physics_read(void *user, sage_reader *reader, void **saved, sage_error *error);
bool sg_physics_diff(const void *before, const void *after, sage_difference *difference);

// Right after a save is restored: says who was in each trigger, by `count` pairs of its id and the other's.
// The next step announces what differs. False if out of memory.
bool sg_physics_set_overlaps(sg_physics *physics, const sage_id *ids, size_t count);

// Identifies the bits that this build of Jolt computes, by a small scene that runs once in a process. Zero
// if `physics` is NULL, or if there is no memory for the scene.
uint64_t sg_physics_fingerprint(const sg_physics *physics);

// The first invariant that does not hold among the physics tables, Jolt and the entities, or NULL. Call it
// outside any hook.
const char *sg_physics_validate(const sg_physics *physics, sage_sim *sim);

// A character's size, and the height of its feet above its node.
typedef struct sg_capsule {
    float radius, height, feet;
} sg_capsule;
// The one that it has now, which is not the one asked for while it is cramped.
sg_capsule sg_character_capsule(const sage_character_state *state);

// For a node's on_write hook and operations, once the node's state is changed; each step finds the nodes
// that an ancestor moved. A kinematic body travels to the new pose in the next step unless `teleported`.
// Does nothing for an entity without physics. Fails with INVALID, or as making its shape does.
sage_status sg_physics_node_changed(void *user, sage_entity entity, bool teleported, sage_error *error);

#endif
