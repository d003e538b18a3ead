// More calls on an SG_ARRAY, and an arena. Each starts from all zero.
#ifndef SG_CONTAINERS_H
#define SG_CONTAINERS_H

#include <sage/internal/array.h>
#include <sage/internal/table.h>

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): items may be of any type
// False if out of memory.
#define SG_APPEND(allocator, array, ...) \
    (SG_RESERVE_MORE(allocator, array, 1) && (SG_PUSH(array) = __VA_ARGS__, true))
#define SG_LAST(array) ((array).items[(array).count - 1])
// Keeps the order of the rest.
#define SG_REMOVE(array, index)                                   \
    memmove((array).items + (index), (array).items + (index) + 1, \
            (--(array).count - (index)) * sizeof *(array).items)
#define SG_FREE(allocator, array) (sage_free(allocator, (array).items), memset(&(array), 0, sizeof(array)))
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

// An arena allocator. Its blocks never move, and are freed together. Running out of memory sets `failed`,
// which stays set until the caller clears it.
typedef struct sg_arena {
    struct sg_arena_block *blocks;
    size_t size; // bytes handed out
    bool failed;
} sg_arena;

// Zeroed, and aligned as malloc's blocks are. NULL if out of memory.
void *sg_arena_allocate(sg_arena *arena, const sage_allocator *allocator, size_t count, size_t size);
// The same but not zeroed, for a large block that is filled over several frames.
void *sg_arena_reserve(sg_arena *arena, const sage_allocator *allocator, size_t count, size_t size);
// `bytes` may be NULL for zeroed room. NULL if out of memory.
void *sg_arena_copy(sg_arena *arena, const sage_allocator *allocator, const void *bytes, size_t size);
// NULL stays NULL.
const char *sg_arena_text(sg_arena *arena, const sage_allocator *allocator, const char *text);
void sg_arena_free(sg_arena *arena, const sage_allocator *allocator);

#endif
