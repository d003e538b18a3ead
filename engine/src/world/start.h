// The start: a copy of a world's entities and systems just after its level spawned them. A save is compared
// with it to find what play has changed. "Offspring" are entities that a placement's spawn hooks spawned, and
// "arrivals" are persistent entities that came from the previous level.
#ifndef SG_WORLD_START_H
#define SG_WORLD_START_H

#include "world/copy.h"

// A placement's entity, or one of its offspring.
typedef struct sg_start_entity {
    sg_entity_record record; // only the id, if it despawned at once or was replaced by an arrival
    uint32_t owner;          // for offspring, the placement's index plus one
    sage_id first_id;        // in this world, before any load. The record's ids may be another world's

    // Of a placement.
    uint64_t generator;  // the random generator's state just before it spawned
    bool drew;           // whether its hooks used the generator
    uint64_t serial_end; // the first spawn serial after its own
} sg_start_entity;

// The described state of one of the game's systems.
typedef struct sg_start_system {
    const sage_system *system;
    const void *state;
} sg_start_system;

typedef struct sg_start {
    SG_ARRAY(sg_start_entity) entities; // the placements, then the offspring; empty unless it is kept
    SG_ARRAY(sg_start_system) systems;
    sg_table by_id;
    sg_arena arena;
    bool had_arrivals; // its spawn hooks saw them, but will not when a save is loaded
} sg_start;

struct sg_world;

// Once a world is populated, copies each of its entities but the arrivals, in order; `owner` starts at zero.
// Then each of `entities` is indexed, in order. False if out of memory.
bool sg_start_capture(struct sg_world *world, sage_entity entity, size_t *owner);
bool sg_start_index(struct sg_world *world, size_t index);
// Copies the described state of the game's systems. False if out of memory.
bool sg_start_capture_systems(struct sg_world *world);
void sg_start_free(sg_start *start, const sage_allocator *allocator);
// Finds an id that the start's states hold.
bool sg_start_find(const sg_start *start, sage_id id, size_t *index);
// The current id of one of `entities`. An arrival replaces the placement that has its chosen id.
sage_id sg_start_current_id(const struct sg_world *world, size_t index);

// Gives each entity of the start the id that it has in a loaded save.
void sg_world_remap(struct sg_world *world, const sage_id *ids);

static inline uint64_t sg_id_key(sage_id id)
{
    return sage_hash_u64(0, id);
}

#endif
