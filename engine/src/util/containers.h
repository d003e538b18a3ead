// A growing array, and a table from 64-bit hashes to indices. Both start from all zero.
#ifndef SG_CONTAINERS_H
#define SG_CONTAINERS_H

#include <sage/base.h>

typedef struct sg_list {
    void *items;
    size_t count, capacity;
} sg_list;

// Makes room for `total` items, the new room zeroed. False if out of memory.
bool sg_list_reserve(sg_list *list, const sage_allocator *allocator, size_t total, size_t size);
// Appends a copy, and returns where it is. NULL if out of memory.
void *sg_list_push(sg_list *list, const sage_allocator *allocator, const void *item, size_t size);
// Keeps the order of the rest.
void sg_list_remove(sg_list *list, size_t index, size_t size);
void sg_list_free(sg_list *list, const sage_allocator *allocator);

typedef struct sg_table {
    struct sg_table_cell *cells;
    size_t count, capacity;
} sg_table;

// Adds or replaces. False if out of memory.
bool sg_table_put(sg_table *table, const sage_allocator *allocator, uint64_t key, size_t index);
bool sg_table_get(const sg_table *table, uint64_t key, size_t *index);
void sg_table_free(sg_table *table, const sage_allocator *allocator);

// Owns copies until it is freed. They never move. Once memory runs out `failed` is set until cleared.
typedef struct sg_stash {
    struct sg_stash_block *blocks;
    size_t size; // bytes handed out
    bool failed;
} sg_stash;

// Zeroed, and aligned as malloc's blocks are. NULL if out of memory.
void *sg_stash_allocate(sg_stash *stash, const sage_allocator *allocator, size_t count, size_t size);
// `bytes` may be NULL for zeroed room. NULL if out of memory.
void *sg_stash_copy(sg_stash *stash, const sage_allocator *allocator, const void *bytes, size_t size);
// NULL stays NULL.
const char *sg_stash_text(sg_stash *stash, const sage_allocator *allocator, const char *text);
void sg_stash_free(sg_stash *stash, const sage_allocator *allocator);

#endif
