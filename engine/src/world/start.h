// A world as its level made it, spawn hooks included. A save compares with it to tell what play has changed.
#ifndef SG_WORLD_START_H
#define SG_WORLD_START_H

#include "world/copy.h"

// A placement's entity, or one that the placement's spawn hooks made: its offspring.
typedef struct sg_start_entity {
    sg_entity_record record; // only the id, if it despawned at once or was replaced by an arrival
    uint32_t owner;          // of offspring: the placement plus one
    sage_id first_id;        // in this world, before any load. The record's ids may be another world's

    // Of a placement.
    uint64_t generator;  // its state when the placement's turn came
    bool drew;           // from the generator
    uint64_t serial_end; // the first spawn serial after its own
} sg_start_entity;

typedef struct sg_start {
    SG_ARRAY(sg_start_entity) entities; // the placements, then the offspring; empty unless it is kept
    sg_table by_id;
    sg_arena arena;
    bool had_arrivals; // which its hooks saw, and those of a load will not
} sg_start;

struct sg_world;

// Copies the entities of a world that has just been populated. Those below `first_serial` are arrivals. False
// if out of memory.
bool sg_start_capture(struct sg_world *world, uint64_t first_serial);
void sg_start_free(sg_start *start, const sage_allocator *allocator);
// Finds an id that the start's states hold.
bool sg_start_find(const sg_start *start, sage_id id, size_t *index);
// The entity that stands for one of the start now. An arrival stands for the placement with its chosen id.
sage_id sg_start_current_id(const struct sg_world *world, size_t index);

// Gives each entity of the start the id that it has in a loaded save.
void sg_world_remap(struct sg_world *world, const sage_id *ids);

static inline uint64_t sg_id_key(sage_id id)
{
    return sage_hash_u64(0, id);
}

#endif
