// Bytes that a snapshot keeps in pages, and shares with the snapshot before it wherever they are the same.
#ifndef SG_PHYSICS_PAGES_H
#define SG_PHYSICS_PAGES_H

#include "util/containers.h"

// Start from all zero but the first two.
typedef struct sg_pages {
    sage_allocator allocator;
    size_t page_size;
    size_t size;
    SG_ARRAY(struct sg_page *) list;
    // Pages that it was the last to hold. It keeps them, so that it allocates nothing once it has grown.
    struct sg_page *spare;
    size_t spare_count;
    size_t own_count; // of `list`, that it did not get from another
} sg_pages;

// Follows the live bytes that snapshots are taken of.
typedef struct sg_page_tracker {
    sg_pages latest;          // the latest snapshot's, for the next to share
    SG_ARRAY(bool) unchanged; // by page: whether the live bytes are known to equal those
} sg_page_tracker;

static inline bool sg_page_is_unchanged(const sg_page_tracker *tracker, size_t index)
{
    return index < tracker->unchanged.count && tracker->unchanged.items[index];
}
static inline void sg_page_note_change(sg_page_tracker *tracker, size_t index)
{
    if (index < tracker->unchanged.count) tracker->unchanged.items[index] = false;
}
// Before a restore: leaves unchanged only the pages in which the `size` live bytes equal `wanted` already.
void sg_tracker_compare(sg_page_tracker *tracker, size_t size, const sg_pages *wanted);
// Whether the pages that count as unchanged are.
bool sg_tracker_check(const sg_page_tracker *tracker, const void *bytes, size_t size);
void sg_tracker_free(sg_page_tracker *tracker);

// Replaces what `pages` holds. `tracker` may be NULL; otherwise it shares with its `latest`, which then holds
// the same. False if out of memory, which leaves `pages` empty.
bool sg_pages_store(sg_pages *pages, sg_page_tracker *tracker, const void *bytes, size_t size);
// What follows is in one piece up to the end of its page.
const void *sg_pages_at(const sg_pages *pages, size_t offset);
size_t sg_page_length(const sg_pages *pages, size_t index);
// Without the pages that it got from another.
size_t sg_pages_memory(const sg_pages *pages);
void sg_pages_free(sg_pages *pages);

#endif
