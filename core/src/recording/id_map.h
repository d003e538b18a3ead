// Which live entity stands for which recorded one, once a replay has diverged and hands out other ids.
#ifndef SAGE_RECORDING_ID_MAP_H
#define SAGE_RECORDING_ID_MAP_H

#include "base/array.h"

#include <sage/types.h>

// It holds only ids that differ, and of those the latest in each slot. Both lists are sorted by slot.
typedef struct sg_id_map {
    sg_pairs to_live, to_recorded;
} sg_id_map;

// Zero if nothing stands for it.
sage_id sg_id_map_find(const sg_id_map *map, sage_id recorded);
// These two are false if there is no memory. `live` is zero if nothing stands for it.
bool sg_id_map_put(sg_id_map *map, const sage_allocator *allocator, sage_id recorded, sage_id live);
bool sg_id_map_copy(sg_id_map *to, const sage_allocator *allocator, const sg_id_map *from);
// Leaves it empty.
void sg_id_map_free(sg_id_map *map, const sage_allocator *allocator);

#endif
