#include "frame.h"

#include <string.h>

bool sg_rank_add(sg_ranking *list, const sage_allocator *allocator, float rank, uint32_t index)
{
    if (!SG_RESERVE_MORE(allocator, *list, 1)) return false;
    uint32_t bits = 0;
    memcpy(&bits, &rank, sizeof bits);
    // Flipped so that the integers sort as the floats do.
    SG_PUSH(*list) = (sg_ranked){bits >> 31 ? ~bits : bits | 1U << 31, index};
    return true;
}

// A radix sort, because qsort is not stable and may allocate. Its scratch space is the list's own tail.
bool sg_rank_sort(sg_ranking *list, const sage_allocator *allocator)
{
    const size_t count = list->count;
    if (count < 2) return true;
    if (!SG_RESERVE_MORE(allocator, *list, count)) return false;
    sg_ranked *from = list->items, *to = from + count;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        uint32_t offsets[257] = {0};
        for (uint32_t i = 0; i < count; i++) offsets[(from[i].key >> shift & 255) + 1]++;
        for (uint32_t i = 1; i < 256; i++) offsets[i] += offsets[i - 1];
        for (uint32_t i = 0; i < count; i++) to[offsets[from[i].key >> shift & 255]++] = from[i];
        sg_ranked *sorted = to;
        to = from;
        from = sorted;
    }
    return true;
}
