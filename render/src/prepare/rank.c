#include "frame.h"

#include <string.h>

bool sg_rank_add(sg_render_list *list, const sage_allocator *allocator, float rank, uint32_t index)
{
    sg_ranked *ranked = sg_render_list_add(list, allocator, 1, sizeof *ranked);
    if (!ranked) return false;
    uint32_t bits = 0;
    memcpy(&bits, &rank, sizeof bits);
    // Flipped so that the integers sort as the floats do.
    *ranked = (sg_ranked){bits >> 31 ? ~bits : bits | 1U << 31, index};
    return true;
}

// A radix sort, because qsort is not stable and may allocate. Its scratch space is the list's own tail.
bool sg_rank_sort(sg_render_list *list, const sage_allocator *allocator)
{
    const uint32_t count = list->count;
    if (count < 2) return true;
    sg_ranked *to = sg_render_list_add(list, allocator, count, sizeof *to);
    if (!to) return false;
    list->count = count;
    sg_ranked *from = list->items;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        uint32_t places[257] = {0};
        for (uint32_t i = 0; i < count; i++) places[(from[i].key >> shift & 255) + 1]++;
        for (uint32_t i = 1; i < 256; i++) places[i] += places[i - 1];
        for (uint32_t i = 0; i < count; i++) to[places[from[i].key >> shift & 255]++] = from[i];
        sg_ranked *sorted = to;
        to = from;
        from = sorted;
    }
    return true;
}
