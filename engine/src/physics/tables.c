#include "physics/tables.h"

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
    const uint64_t bit = UINT64_C(1) << index % 64;
    uint64_t *word = &pool->taken[index / 64];
    *word = taken ? *word | bit : *word & ~bit;
    if (!taken && index / 64 < pool->full_words) pool->full_words = index / 64;
}

struct sg_index_entry {
    uint64_t key;
    uint32_t index;
};

bool sg_index_map_init(sg_index_map *map, const sage_allocator *allocator, uint32_t capacity)
{
    uint32_t size = 4;
    while (size < capacity + capacity / 2 + 1) size *= 2;
    *map = (sg_index_map){sage_allocate(allocator, size, sizeof *map->entries), size - 1};
    return map->entries != NULL;
}

static uint32_t home(const sg_index_map *map, uint64_t key)
{
    return (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32) & map->mask;
}

// Where the key is, or where it would go.
static uint32_t probe(const sg_index_map *map, uint64_t key)
{
    uint32_t at = home(map, key);
    while (map->entries[at].key && map->entries[at].key != key) at = (at + 1) & map->mask;
    return at;
}

uint32_t sg_index_map_find(const sg_index_map *map, uint64_t key)
{
    const struct sg_index_entry *entry = &map->entries[probe(map, key)];
    return entry->key ? entry->index : SG_NO_INDEX;
}

void sg_index_map_put(sg_index_map *map, uint64_t key, uint32_t index)
{
    map->entries[probe(map, key)] = (struct sg_index_entry){key, index};
}

void sg_index_map_remove(sg_index_map *map, uint64_t key)
{
    // Later entries of the run move back into the hole, so that no tombstones build up.
    uint32_t hole = probe(map, key);
    for (uint32_t at = (hole + 1) & map->mask; map->entries[at].key; at = (at + 1) & map->mask) {
        if (((at - home(map, map->entries[at].key)) & map->mask) < ((at - hole) & map->mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole].key = 0;
}

void sg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1) qsort(items, count, size, compare);
}
