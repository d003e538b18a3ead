// Finds the overlaps, touches or joints that a body is in, as it goes. Scanning and closing up their list for
// each body would make a mass despawn quadratic, so they are only marked, and swept out when next read.
#ifndef SG_PHYSICS_TIES_H
#define SG_PHYSICS_TIES_H

#include <sage/internal/array.h>

// Chains hold a record's index times two, plus its end, plus one.
typedef struct sg_tie {
    uint64_t keys[2];
    uint32_t next[2];
    uint32_t first[2]; // of two buckets, which have nothing to do with this record
    bool cut;
} sg_tie;

// An index of one list, made by the first cut after a sweep. Start from all zero.
typedef SG_ARRAY(sg_tie) sg_ties;

typedef struct sg_tie_list {
    const void *records;
    size_t count, size;
    void (*keys_of)(const void *record, uint64_t keys[2]);
} sg_tie_list;

typedef void sg_tie_visitor(void *user, const void *record);

// Cuts the records that have this key at either end, and visits each in the list's order. `ties` must have
// room for the whole list.
void sg_ties_cut(sg_ties *ties, sg_tie_list list, uint64_t key, sg_tie_visitor *visit, void *user);

static inline bool sg_tie_is_cut(const sg_ties *ties, size_t index)
{
    return index < ties->count && ties->items[index].cut;
}

// Closes up the list, and returns how many records are left.
size_t sg_ties_sweep(sg_ties *ties, void *records, size_t count, size_t size);

#endif
