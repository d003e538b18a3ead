#include "util/arena.h"

#include <stdalign.h>
#include <string.h>

enum { SMALLEST_BLOCK = 2048, LARGEST_SHARED_BLOCK = 1 << 20 };

typedef struct sg_arena_block {
    struct sg_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) unsigned char bytes[];
} sg_arena_block;

static sg_arena_block *add_block(sg_arena *arena, size_t bytes)
{
    size_t shared = arena->size < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->size;
    if (shared > LARGEST_SHARED_BLOCK) shared = LARGEST_SHARED_BLOCK;
    const bool alone = bytes > shared / 4;
    const size_t capacity = alone ? bytes : shared;
    sg_arena_block *block = sage_allocate(&arena->allocator, 1, sizeof *block + capacity);
    if (!block) return NULL;
    block->capacity = capacity;
    // A block made for one large item goes second, so that the room left in the first is still used.
    sg_arena_block **place = alone && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *place;
    *place = block;
    return block;
}

void *sg_arena_allocate(sg_arena *arena, size_t count, size_t size)
{
    const size_t align = alignof(max_align_t);
    if (size && count > (SIZE_MAX / 2) / size) return NULL;
    const size_t bytes = (count * size + align - 1) / align * align;
    sg_arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < bytes) block = add_block(arena, bytes);
    if (!block) return NULL;
    void *memory = block->bytes + block->used;
    block->used += bytes;
    arena->size += bytes;
    return memory;
}

void *sg_arena_copy(sg_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = sg_arena_allocate(arena, count, size);
    if (copy && count) memcpy(copy, items, count * size);
    return copy;
}

char *sg_arena_text(sg_arena *arena, const char *text)
{
    return sg_arena_copy(arena, text, strlen(text) + 1, 1);
}

void sg_arena_free(sg_arena *arena)
{
    while (arena->blocks) {
        sg_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        sage_free(&arena->allocator, block);
    }
    arena->size = 0;
}
