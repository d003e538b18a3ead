// The containers that physics keeps. Only an array ever allocates after it is made.
#ifndef SG_PHYSICS_TABLES_H
#define SG_PHYSICS_TABLES_H

#include "util/containers.h"

#define SG_NO_INDEX UINT32_MAX

// Hands out the lowest free index, so the answer depends on what is in use and not on history.
typedef struct sg_index_pool {
    uint64_t *taken;
    uint32_t capacity;
    uint32_t full_words; // at the start of `taken`, at least
} sg_index_pool;

bool sg_index_pool_init(sg_index_pool *pool, const sage_allocator *allocator, uint32_t capacity);
// SG_NO_INDEX if all are taken.
uint32_t sg_index_pool_lowest_free(sg_index_pool *pool);
void sg_index_pool_mark(sg_index_pool *pool, uint32_t index, bool taken);

static inline bool sg_index_pool_is_taken(const sg_index_pool *pool, uint32_t index)
{
    return pool->taken[index / 64] >> index % 64 & 1;
}

// qsort that accepts an empty list. The order must have no ties, since libraries break them differently.
void sg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define SG_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
