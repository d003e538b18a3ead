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

// Replaces what `pages` holds. `latest` may be NULL; otherwise it shares with that, which then holds the
// same. False if out of memory, which leaves `pages` empty.
bool sg_pages_store(sg_pages *pages, sg_pages *latest, const void *bytes, size_t size);
// What follows is in one piece up to the end of its page.
const void *sg_pages_at(const sg_pages *pages, size_t offset);
void sg_pages_copy(const sg_pages *pages, void *bytes);
// Without the pages that it got from another.
size_t sg_pages_memory(const sg_pages *pages);
void sg_pages_free(sg_pages *pages);

#endif
