// A simulation's one extension: what it stands on, and its physics.
#ifndef SG_WORLD_H
#define SG_WORLD_H

#include <sage/extension.h>
#include <sage/scene.h>

typedef struct sg_world {
    sage_allocator allocator;
    sage_logger logger;
    sage_sim *sim;
    sage_scene *scene;
    sage_mesh_source *meshes;   // or NULL
    struct sg_physics *physics; // NULL unless the scene or an entity uses physics
    uint32_t physics_threads;
    sage_id *placed; // one for each of the scene's placements
    size_t placed_count;
} sg_world;

// NULL if the simulation is not a world.
sg_world *sg_world_of(const sage_sim *sim);

// The world transform of a node's state, which may belong to an entity that is despawning.
sage_transform sg_node_world(sage_sim *sim, const sage_node_state *node);
// Writes a world pose from inside the simulation, without telling physics. False if it is not finite.
bool sg_node_place(sage_sim *sim, sage_node_state *node, sage_vec3 position, sage_quat rotation);

#endif
