#include "physics/removal_index.h"

#include <assert.h>

static uint32_t *bucket_of(const sg_removal_index *removals, uint64_t key)
{
    const uint64_t bucket =
        (key * UINT64_C(0x9E3779B97F4A7C15) >> 32) * (2 * (uint64_t)removals->count) >> 32;
    return &removals->items[bucket / 2].first[bucket % 2];
}

static void build(sg_removal_index *removals, sg_record_list list)
{
    removals->count = list.count;
    memset(removals->items, 0, list.count * sizeof *removals->items);
    // Backwards, so that each chain is in the list's order.
    for (size_t i = list.count; i--;) {
        sg_removal_entry *entry = &removals->items[i];
        list.keys_of((const char *)list.records + i * list.size, entry->keys);
        for (size_t end = 0; end < 2; end++) {
            uint32_t *bucket = bucket_of(removals, entry->keys[end]);
            entry->next[end] = *bucket;
            *bucket = (uint32_t)(2 * i + end + 1);
        }
    }
}

void sg_mark_removed(sg_removal_index *removals, sg_record_list list, uint64_t key, sg_record_visitor *visit,
                     void *user)
{
    if (!list.count) return;
    assert(removals->capacity >= list.count && (!removals->count || removals->count == list.count));
    if (!removals->count) build(removals, list);
    for (uint32_t *link = bucket_of(removals, key); *link;) {
        const size_t index = (*link - 1) / 2, end = (*link - 1) % 2;
        sg_removal_entry *entry = &removals->items[index];
        if (entry->keys[end] != key) {
            link = &entry->next[end];
            continue;
        }
        *link = entry->next[end];
        if (entry->removed) continue;
        entry->removed = true;
        visit(user, (const char *)list.records + index * list.size);
    }
}

size_t sg_compact_removed(sg_removal_index *removals, void *records, size_t count, size_t size)
{
    if (!removals->count) return count;
    assert(removals->count == count);
    char *bytes = records;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!removals->items[i].removed) memmove(bytes + kept++ * size, bytes + i * size, size);
    removals->count = 0;
    return kept;
}
