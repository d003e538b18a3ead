// Deferred removal from a list of records that each have two keys: overlaps, touches or constraints. Scanning
// and compacting the list for each despawned body would be quadratic, so a hash index finds the body's
// records and marks them, and the list is compacted once, before the next step or snapshot.
#ifndef SG_PHYSICS_REMOVAL_INDEX_H
#define SG_PHYSICS_REMOVAL_INDEX_H

#include <sage/internal/array.h>

// One for each record. A link in a chain is the record's index times two, plus which key, plus one.
typedef struct sg_removal_entry {
    uint64_t keys[2];
    uint32_t next[2];
    uint32_t first[2]; // the heads of two hash buckets, stored here to save an array
    bool removed;
} sg_removal_entry;

// An index of one list, built by the first removal after it was compacted. Start from all zero.
typedef SG_ARRAY(sg_removal_entry) sg_removal_index;

typedef struct sg_record_list {
    const void *records;
    size_t count, size;
    void (*keys_of)(const void *record, uint64_t keys[2]);
} sg_record_list;

typedef void sg_record_visitor(void *user, const void *record);

// Marks the records that have this key, and visits each in the list's order. `removals` must have capacity
// for the whole list.
void sg_mark_removed(sg_removal_index *removals, sg_record_list list, uint64_t key, sg_record_visitor *visit,
                     void *user);

static inline bool sg_is_removed(const sg_removal_index *removals, size_t index)
{
    return index < removals->count && removals->items[index].removed;
}

// Deletes the marked records, and returns how many are left.
size_t sg_compact_removed(sg_removal_index *removals, void *records, size_t count, size_t size);

#endif
