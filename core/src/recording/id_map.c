#include "recording/id_map.h"

#include "store/store.h"

// Where the id's slot is, or would go.
static size_t seek(const sg_pairs *pairs, sage_id id)
{
    size_t low = 0;
    for (size_t high = pairs->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (sg_slot_of(pairs->items[middle].key) < sg_slot_of(id))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const sg_pair *find(const sg_pairs *pairs, sage_id id)
{
    const size_t at = seek(pairs, id);
    return at < pairs->count && pairs->items[at].key == id ? &pairs->items[at] : NULL;
}

sage_id sg_id_map_find(const sg_id_map *map, sage_id recorded)
{
    const sg_pair *known = find(&map->to_live, recorded);
    if (known) return known->value;
    return find(&map->to_recorded, recorded) ? 0 : recorded;
}

// In reserved room.
static void put(sg_pairs *pairs, sage_id from, sage_id to)
{
    const size_t at = seek(pairs, from);
    if (at == pairs->count || sg_slot_of(pairs->items[at].key) != sg_slot_of(from)) {
        memmove(pairs->items + at + 1, pairs->items + at, (pairs->count - at) * sizeof(sg_pair));
        pairs->count++;
    }
    pairs->items[at] = (sg_pair){from, to};
}

bool sg_id_map_put(sg_id_map *map, const sage_allocator *allocator, sage_id recorded, sage_id live)
{
    if (!recorded || sg_id_map_find(map, recorded) == live) return true;
    if (!SG_RESERVE_MORE(allocator, map->to_live, 1) || !SG_RESERVE_MORE(allocator, map->to_recorded, 1))
        return false;
    put(&map->to_live, recorded, live);
    if (live) put(&map->to_recorded, live, recorded);
    return true;
}

bool sg_id_map_copy(sg_id_map *to, const sage_allocator *allocator, const sg_id_map *from)
{
    if (!SG_RESERVE(allocator, to->to_live, from->to_live.count) ||
        !SG_RESERVE(allocator, to->to_recorded, from->to_recorded.count))
        return false;
    SG_ASSIGN(to->to_live, from->to_live);
    SG_ASSIGN(to->to_recorded, from->to_recorded);
    return true;
}

void sg_id_map_free(sg_id_map *map, const sage_allocator *allocator)
{
    sage_free(allocator, map->to_live.items);
    sage_free(allocator, map->to_recorded.items);
    *map = (sg_id_map){0};
}
