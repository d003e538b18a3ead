#include "table.h"

#include <string.h>

static void put(sg_render_table *table, sg_render_table_slot slot)
{
    uint32_t i = (uint32_t)(slot.key >> 40);
    while (table->slots[i & (table->capacity - 1)].place) i++;
    table->slots[i & (table->capacity - 1)] = slot;
    table->count++;
}

bool sg_render_table_insert(sg_render_table *table, const sage_allocator *allocator, uint64_t key,
                            uint32_t index)
{
    if (table->count >= table->capacity / 2) {
        sg_render_table grown = {.capacity = table->capacity ? table->capacity * 2 : 256};
        grown.slots = sage_allocate(allocator, grown.capacity, sizeof *grown.slots);
        if (!grown.slots) return false;
        for (uint32_t i = 0; i < table->capacity; i++)
            if (table->slots[i].place) put(&grown, table->slots[i]);
        sage_free(allocator, table->slots);
        *table = grown;
    }
    put(table, (sg_render_table_slot){key, index + 1});
    return true;
}

void sg_render_table_clear(sg_render_table *table)
{
    if (table->slots) memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}
