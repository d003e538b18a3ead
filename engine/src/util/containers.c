#include "util/containers.h"

#include <stdalign.h>
#include <string.h>

enum { SMALLEST_BLOCK = 2048, LARGEST_SHARED_BLOCK = 1 << 20 };

// The address sanitizer sees an overrun only at the end of a block.
#ifdef __SANITIZE_ADDRESS__
enum { SHARE_BLOCKS = false };
#else
enum { SHARE_BLOCKS = true };
#endif

typedef struct sg_arena_block {
    struct sg_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) unsigned char bytes[];
} sg_arena_block;

static sg_arena_block *add_block(sg_arena *arena, const sage_allocator *allocator, size_t bytes)
{
    size_t shared = arena->size < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->size;
    if (shared > LARGEST_SHARED_BLOCK) shared = LARGEST_SHARED_BLOCK;
    const bool alone = !SHARE_BLOCKS || bytes > shared / 4;
    const size_t capacity = alone ? bytes : shared;
    sg_arena_block *block = sage_reallocate(allocator, NULL, 1, sizeof *block + capacity);
    if (!block) return NULL;
    block->used = 0;
    block->capacity = capacity;
    // A block made for one large item goes second, so that the room left in the first is still used.
    sg_arena_block **link = alone && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block;
}

void *sg_arena_reserve(sg_arena *arena, const sage_allocator *allocator, size_t count, size_t size)
{
    const size_t align = SHARE_BLOCKS ? alignof(max_align_t) : 1;
    const bool too_large = size && count > (SIZE_MAX / 2) / size;
    const size_t bytes = (count * size + align - 1) / align * align;
    sg_arena_block *block = too_large ? NULL : arena->blocks;
    if (!too_large && (!block || block->capacity - block->used < bytes))
        block = add_block(arena, allocator, bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    void *memory = block->bytes + block->used;
    block->used += bytes;
    arena->size += bytes;
    return memory;
}

void *sg_arena_allocate(sg_arena *arena, const sage_allocator *allocator, size_t count, size_t size)
{
    void *memory = sg_arena_reserve(arena, allocator, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *sg_arena_copy(sg_arena *arena, const sage_allocator *allocator, const void *bytes, size_t size)
{
    if (!bytes) return sg_arena_allocate(arena, allocator, size, 1);
    void *copy = sg_arena_reserve(arena, allocator, size, 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

const char *sg_arena_text(sg_arena *arena, const sage_allocator *allocator, const char *text)
{
    return text ? sg_arena_copy(arena, allocator, text, strlen(text) + 1) : NULL;
}

void sg_arena_free(sg_arena *arena, const sage_allocator *allocator)
{
    while (arena->blocks) {
        sg_arena_block *block = arena->blocks;
        arena->blocks = block->next;
        sage_free(allocator, block);
    }
    *arena = (sg_arena){0};
}
