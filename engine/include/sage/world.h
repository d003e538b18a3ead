// Worlds: simulations with nodes and physics, which stand on a scene. An engine makes one for each level.
#ifndef SAGE_WORLD_H
#define SAGE_WORLD_H

#include <sage/scene.h>

SAGE_BEGIN_DECLS

// The engine's own classes and events. A game's table need not list it.
SAGE_API extern const sage_game sage_engine_game;

// What sage_world_create takes.
typedef struct sage_world_desc {
    sage_sim_desc sim; // the level's hash is filled in
    sage_scene *scene;
    sage_mesh_source *meshes; // or NULL, which leaves every node empty
    uint32_t physics_threads; // zero for the scene's setting; the result is the same for any number
} sage_world_desc;

// The game's table with the engine's added. Fails as sage_schema_create does.
SAGE_API sage_schema *sage_world_schema_create(const sage_game *game, const sage_allocator *allocator,
                                               sage_error *error);
// Makes a simulation with nodes and physics, and spawns the scene's entities. It needs no engine; end it
// with sage_sim_destroy. Fails as sage_sim_create or a spawn does, naming the placement.
SAGE_API sage_sim *sage_world_create(const sage_world_desc *desc, sage_error *error);
// Each gives what the world stands on. NULL if the simulation is not a world, or has no mesh source.
SAGE_API const sage_scene *sage_world_scene(const sage_sim *sim);
SAGE_API const sage_mesh_source *sage_world_meshes(const sage_sim *sim);
// The entity that the scene's placement of this index became. The id is zero if there is none.
SAGE_API sage_entity sage_world_placed(sage_sim *sim, size_t index);

SAGE_END_DECLS

#endif
