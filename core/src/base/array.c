#include "base/array.h"

void *sg_array_grow(const sage_allocator *allocator, void *items, size_t *capacity, size_t wanted,
                    size_t size)
{
    size_t larger = *capacity + *capacity / 2 + 8;
    if (larger < wanted) larger = wanted;
    void *grown = sage_reallocate(allocator, items, larger, size);
    if (!grown) return items;
    *capacity = larger;
    return grown;
}

void *sg_array_grow_zeroed(const sage_allocator *allocator, void *items, size_t *capacity, size_t wanted,
                           size_t size)
{
    const size_t before = *capacity;
    char *grown = sg_array_grow(allocator, items, capacity, wanted, size);
    if (*capacity > before) memset(grown + before * size, 0, (*capacity - before) * size);
    return grown;
}

static size_t end_of_run(const sg_pair *pairs, size_t start, size_t count)
{
    if (start == count) return count;
    size_t end = start + 1;
    while (end < count && pairs[end - 1].key <= pairs[end].key) end++;
    return end;
}

static void merge_neighbouring_runs(const sg_pair *from, sg_pair *to, size_t count)
{
    for (size_t start = 0; start < count;) {
        const size_t middle = end_of_run(from, start, count);
        const size_t end = end_of_run(from, middle, count);
        for (size_t left = start, right = middle; start < end; start++) {
            const bool take_left = right == end || (left < middle && from[left].key <= from[right].key);
            to[start] = take_left ? from[left++] : from[right++];
        }
    }
}

bool sg_pairs_sort(const sage_allocator *allocator, sg_pairs *pairs)
{
    const size_t count = pairs->count;
    if (end_of_run(pairs->items, 0, count) == count) return true;
    if (!SG_RESERVE(allocator, *pairs, 2 * count)) return false;
    sg_pair *from = pairs->items;
    sg_pair *to = from + count;
    do {
        merge_neighbouring_runs(from, to, count);
        sg_pair *merged = to;
        to = from;
        from = merged;
    } while (end_of_run(from, 0, count) < count);
    if (from != pairs->items) memcpy(pairs->items, from, count * sizeof *from);
    return true;
}
