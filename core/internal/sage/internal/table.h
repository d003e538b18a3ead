// A hash table from 64-bit keys to indices. It starts from all zero, and cannot be iterated, so no result
// depends on its order.
#ifndef SG_INTERNAL_TABLE_H
#define SG_INTERNAL_TABLE_H

#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

typedef struct sg_table {
    struct sg_table_cell *cells;
    size_t count, capacity;
} sg_table;

// Adds or replaces, growing as need be. False if out of memory.
SG_SHARED bool sg_table_put(sg_table *table, const sage_allocator *allocator, uint64_t key, size_t index);
// Makes room for `count` keys in all. False if out of memory.
SG_SHARED bool sg_table_reserve(sg_table *table, const sage_allocator *allocator, size_t count);
// Adds or replaces, in reserved room.
SG_SHARED void sg_table_put_reserved(sg_table *table, uint64_t key, size_t index);
SG_SHARED bool sg_table_get(const sg_table *table, uint64_t key, size_t *index);
// The key must be there.
SG_SHARED void sg_table_remove(sg_table *table, uint64_t key);
// Empties it, and keeps its room.
SG_SHARED void sg_table_clear(sg_table *table);
// Leaves it empty.
SG_SHARED void sg_table_free(sg_table *table, const sage_allocator *allocator);

SAGE_END_DECLS

#endif
