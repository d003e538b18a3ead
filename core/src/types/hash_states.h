#ifndef SAGE_TYPES_HASH_STATES_H
#define SAGE_TYPES_HASH_STATES_H

#include <sage/types.h>

#define SG_HASH_BLOCK 256

// Hashes each of up to SG_HASH_BLOCK values in an array. It reads values rather than bytes, so padding, what
// follows a string's end and a NaN's bits do not count, and every target agrees.
void sg_hash_states(const sage_type *type, const void *states, size_t count, uint64_t seed, uint64_t *hashes);

#endif
