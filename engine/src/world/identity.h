// How a save identifies the entities that a level starts with, so that they can be matched after the level is
// edited.
#ifndef SG_WORLD_IDENTITY_H
#define SG_WORLD_IDENTITY_H

#include "world/world.h"

// One item of a save's "placed".
typedef struct sg_identity {
    sage_id id; // of its entity, alive or not; zero if it never had one
    char class_name[SAGE_NAME_SIZE], chosen_id[SAGE_NAME_SIZE];
    char path[SG_PLACEMENT_PATH_SIZE];
    char mesh[SAGE_MESH_KEY_SIZE]; // the one made of its glTF object, if there is one
    uint64_t place, traits;        // hashes of its position, and of what else the level says of it
    uint64_t generator;            // the state that its hooks drew random numbers from, if they did
    uint32_t owner;                // for offspring, the placement's index plus one
} sg_identity;
extern const sage_type sage_type_of_sg_identity;

typedef struct sg_identities {
    sg_identity *items;
    size_t *partners; // for each, its index in the other version plus one, or zero
    size_t count;
} sg_identities;

// These return false if out of memory, and keep their memory in the arena.
bool sg_identities_create(sg_identities *list, size_t count, sg_arena *arena,
                          const sage_allocator *allocator);
bool sg_identities_of(const sg_world *world, sg_identities *list, sg_arena *arena);
// It needs no start, and gives no `generator`.
bool sg_identity_of_placement(const sg_world *world, size_t index, sg_identity *identity);
// Whether a placement has the class or the path of an identity that has been put in `table`.
bool sg_identity_put(sg_table *table, const sage_allocator *allocator, const sg_identity *identity);
bool sg_placement_resembles(const sg_world *world, size_t index, const sg_table *table);

// A hash of the entities' starting state, so it also changes when a class, hook or data file does.
uint64_t sg_start_hash(const sg_start *start);
// Stays the same when the type gains a field that is zero, or its fields are reordered.
uint64_t sg_hash_by_name(const sage_type *type, const void *value);
// The last name of its path. NULL if it has no name of its own.
const char *sg_identity_name(const sg_identity *identity);

// ---- pairing.c ----

// What two identities must have in common to be paired.
enum {
    SG_BY_CHOSEN_ID = 1 << 0, // which they must have
    SG_BY_PATH = 1 << 1,
    SG_BY_NAME = 1 << 2, // which they must have
    SG_BY_NO_NAME = 1 << 3,
    SG_BY_CLASS = 1 << 4,
    SG_BY_PLACE = 1 << 5,
    SG_BY_TRAITS = 1 << 6,
    SG_BY_MESH = 1 << 7,
    SG_BY_OWNER = 1 << 8,     // pairs offspring, as the rest pair placements
    SG_IF_UNIQUE = 1 << 9,    // and no other in either version agrees with them
    SG_AS_ITS_LIKE = 1 << 10, // the old one has the traits that all its paired copies have now
};

void sg_identities_pair(sg_identities *before, size_t old_index, sg_identities *after, size_t new_index);
// Tries each rule, up to a zero, on those still without a partner, and pairs equals in order. These return
// false if out of memory.
bool sg_identities_pair_by(sg_identities *before, sg_identities *after, const unsigned *rules,
                           const sage_allocator *allocator);
bool sg_identities_pair_all(sg_identities *before, sg_identities *after, const sage_allocator *allocator);

#endif
