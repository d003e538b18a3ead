// The epoch in which each page of an array was last written. It has a fixed size, so the pages of a long
// array share entries, and a write to one counts for them all.
#ifndef SAGE_BASE_WRITE_MAP_H
#define SAGE_BASE_WRITE_MAP_H

#include <stddef.h>
#include <stdint.h>

enum { SG_WRITE_MAP_PAGES = 512, SG_WRITE_MAP_PAGE_ITEMS = 8 };

typedef struct sg_write_map {
    const uint64_t *epoch; // the present one
    uint64_t written[SG_WRITE_MAP_PAGES];
} sg_write_map;

// `map` is NULL for an array whose writes nobody follows.
static inline void sg_write_map_mark(sg_write_map *map, size_t index)
{
    if (map) map->written[index / SG_WRITE_MAP_PAGE_ITEMS % SG_WRITE_MAP_PAGES] = *map->epoch;
}

static inline void sg_write_map_mark_range(sg_write_map *map, size_t first, size_t end)
{
    const size_t whole = (size_t)SG_WRITE_MAP_PAGES * SG_WRITE_MAP_PAGE_ITEMS;
    for (size_t at = first; at < end && at < first + whole; at += SG_WRITE_MAP_PAGE_ITEMS)
        sg_write_map_mark(map, at);
    if (first < end) sg_write_map_mark(map, end - 1);
}

#endif
