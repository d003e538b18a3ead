// Many small allocations that are freed together.
#ifndef SG_ARENA_H
#define SG_ARENA_H

#include <sage/base.h>

// Start from all zero, or with an allocator.
typedef struct sg_arena {
    sage_allocator allocator;
    struct sg_arena_block *blocks;
    size_t size; // bytes handed out
} sg_arena;

// Zeroed, and aligned as malloc's blocks are. Each gives NULL when memory runs out.
void *sg_arena_allocate(sg_arena *arena, size_t count, size_t size);
void *sg_arena_copy(sg_arena *arena, const void *items, size_t count, size_t size);
char *sg_arena_text(sg_arena *arena, const char *text);
// Frees everything, and leaves the arena ready for use.
void sg_arena_free(sg_arena *arena);

#endif
