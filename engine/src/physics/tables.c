#include "physics/tables.h"

#include <assert.h>
#include <stdlib.h>

bool sg_index_pool_init(sg_index_pool *pool, const sage_allocator *allocator, uint32_t capacity)
{
    *pool = (sg_index_pool){sage_allocate(allocator, capacity / 64 + 1, sizeof(uint64_t)), capacity, 0};
    return pool->taken != NULL;
}

uint32_t sg_index_pool_lowest_free(sg_index_pool *pool)
{
    while (pool->taken[pool->full_words] == UINT64_MAX) pool->full_words++;
    const uint32_t word = pool->full_words;
    const uint32_t index = word * 64 + (uint32_t)__builtin_ctzll(~pool->taken[word]);
    return index < pool->capacity ? index : SG_NO_INDEX;
}

void sg_index_pool_mark(sg_index_pool *pool, uint32_t index, bool taken)
{
    assert(index < pool->capacity && sg_index_pool_is_taken(pool, index) != taken);
    const uint64_t bit = UINT64_C(1) << index % 64;
    uint64_t *word = &pool->taken[index / 64];
    *word = taken ? *word | bit : *word & ~bit;
    if (!taken && index / 64 < pool->full_words) pool->full_words = index / 64;
}

void sg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1) qsort(items, count, size, compare);
}
