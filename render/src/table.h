// A hash table from 64-bit keys to array indices.
#ifndef SG_RENDER_TABLE_H
#define SG_RENDER_TABLE_H

#include <sage/base.h>

#define SG_NOT_IN_TABLE UINT32_MAX

typedef struct sg_render_table_slot {
    uint64_t key;
    uint32_t place; // the index plus one; zero in a free slot
} sg_render_table_slot;

// Start from all zero.
typedef struct sg_render_table {
    sg_render_table_slot *slots;
    uint32_t count, capacity;
} sg_render_table;

// Joins a further number to a key.
static inline uint64_t sg_key_add(uint64_t key, uint64_t number)
{
    // The key is spread first, or neighbouring keys with neighbouring numbers would meet.
    key *= 0xD6E8FEB86659FD93ULL;
    return ((key ^ key >> 32) + number + 1) * 0x9E3779B97F4A7C15ULL;
}

// Keys come from sg_key_add, so their high bits are well mixed.
static inline uint32_t sg_render_table_find(const sg_render_table *table, uint64_t key)
{
    if (!table->capacity) return SG_NOT_IN_TABLE;
    for (uint32_t i = (uint32_t)(key >> 40);; i++) {
        const sg_render_table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (slot->key == key || !slot->place) return slot->place - 1;
    }
}

// The key must be new. False if there is no memory, which cannot happen while refilling a cleared table.
bool sg_render_table_insert(sg_render_table *table, const sage_allocator *allocator, uint64_t key,
                            uint32_t index);
void sg_render_table_clear(sg_render_table *table);

#endif
