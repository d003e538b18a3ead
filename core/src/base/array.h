// Sorted pairs, over the growable arrays.
#ifndef SAGE_BASE_ARRAY_H
#define SAGE_BASE_ARRAY_H

#include <sage/internal/array.h>

typedef struct sg_pair {
    uint64_t key, value;
} sg_pair;
typedef SG_ARRAY(sg_pair) sg_pairs;

// A stable sort by key, quick on input made of sorted runs. False if there is no room for its scratch.
bool sg_pairs_sort(const sage_allocator *allocator, sg_pairs *pairs);

#endif
