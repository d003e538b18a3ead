#include "physics/ties.h"

#include <assert.h>

static uint32_t *bucket_of(const sg_ties *ties, uint64_t key)
{
    const uint64_t bucket = (key * UINT64_C(0x9E3779B97F4A7C15) >> 32) * (2 * (uint64_t)ties->count) >> 32;
    return &ties->items[bucket / 2].first[bucket % 2];
}

static void build(sg_ties *ties, sg_tie_list list)
{
    ties->count = list.count;
    memset(ties->items, 0, list.count * sizeof *ties->items);
    // Backwards, so that each chain is in the list's order.
    for (size_t i = list.count; i--;) {
        sg_tie *tie = &ties->items[i];
        list.keys_of((const char *)list.records + i * list.size, tie->keys);
        for (size_t end = 0; end < 2; end++) {
            uint32_t *bucket = bucket_of(ties, tie->keys[end]);
            tie->next[end] = *bucket;
            *bucket = (uint32_t)(2 * i + end + 1);
        }
    }
}

void sg_ties_cut(sg_ties *ties, sg_tie_list list, uint64_t key, sg_tie_visitor *visit, void *user)
{
    if (!list.count) return;
    assert(ties->capacity >= list.count && (!ties->count || ties->count == list.count));
    if (!ties->count) build(ties, list);
    for (uint32_t *link = bucket_of(ties, key); *link;) {
        const size_t index = (*link - 1) / 2, end = (*link - 1) % 2;
        sg_tie *tie = &ties->items[index];
        if (tie->keys[end] != key) {
            link = &tie->next[end];
            continue;
        }
        *link = tie->next[end];
        if (tie->cut) continue;
        tie->cut = true;
        visit(user, (const char *)list.records + index * list.size);
    }
}

size_t sg_ties_sweep(sg_ties *ties, void *records, size_t count, size_t size)
{
    if (!ties->count) return count;
    assert(ties->count == count);
    char *bytes = records;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!ties->items[i].cut) memmove(bytes + kept++ * size, bytes + i * size, size);
    ties->count = 0;
    return kept;
}
