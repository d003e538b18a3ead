// Making a world, and filling it with a scene's entities.
#ifndef SG_LEVEL_POPULATE_H
#define SG_LEVEL_POPULATE_H

#include "world/world.h"

// How a world starts. In a change of level: where persistent entities come from, and where they appear.
typedef struct sg_arrival {
    sage_sim *from;             // or NULL
    const char *spawn_point;    // or NULL
    const uint64_t *generators; // or NULL: for each placement, the state that its hooks draw from
} sg_arrival;

// sage_world_create for a description that has a schema or a bus, with the arrivals ahead of the scene's
// entities. Saves need `keep_start`.
sage_sim *sg_world_create(const sage_world_desc *desc, sg_arrival arrival, bool keep_start,
                          sage_error *error);

// The same in slices.
typedef struct sg_population {
    sage_sim *sim; // the caller's to destroy
    sg_arrival arrival;
    bool keep_start;
    bool carried; // the persistent entities have been copied, if there were any
    bool begun, done;
    size_t stage, cursor, owner;
    uint64_t first_serial; // after the arrivals
    sage_cursor entities;
} sg_population;
sage_status sg_population_begin(sg_population *population, const sage_world_desc *desc, sg_arrival arrival,
                                bool keep_start, sage_error *error);
// Adds to `work`, and stops once that has reached `limit`. A failure is final.
sage_status sg_population_advance(sg_population *population, size_t *work, size_t limit, sage_error *error);
float sg_population_progress(const sg_population *population);

// Two parts of filling a world. The first spawns a placement, unless its parent is gone.
sage_status sg_world_place(sg_world *world, size_t index, sage_error *error);
sage_status sg_world_link(sg_world *world, const sage_scene_link *link, sage_error *error);
// Copies persistent entities into an empty world, with their ids and without running hooks. One that is back
// in the level that placed it goes into `placed`.
sage_status sg_world_carry(sage_sim *into, sage_sim *from, const sage_spawn_point *point, sage_error *error);
bool sg_is_carried(sage_entity entity);
// Of all that would be carried.
uint64_t sg_carried_entities_hash(sage_sim *sim);

// ---- returns.c ----

// Lists where the carried entities came from, and finds those that `into` itself places. `leaving` has their
// ids. False if out of memory.
bool sg_world_note_origins(sg_world *into, const sg_world *from, const sg_table *leaving);
// Once the start is captured: carried entities take the place of what its spawn hooks have made again.
sage_status sg_world_replace_offspring(sg_world *world, sage_error *error);

#endif
