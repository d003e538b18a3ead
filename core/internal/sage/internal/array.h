// Growable arrays. Reserving is the one step that can fail, so callers reserve first and then commit.
#ifndef SG_INTERNAL_ARRAY_H
#define SG_INTERNAL_ARRAY_H

#include <sage/internal/base.h>

#include <string.h>

SAGE_BEGIN_DECLS

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): items may be of any type
#define SG_ARRAY(Type)          \
    struct {                    \
        Type *items;            \
        size_t count, capacity; \
    }

// True once there is room for `wanted` items.
#define SG_RESERVE(allocator, array, wanted)                                                         \
    ((wanted) <= (array).capacity ||                                                                 \
     ((array).items =                                                                                \
          sg_array_grow(allocator, (array).items, &(array).capacity, wanted, sizeof *(array).items), \
      (wanted) <= (array).capacity))
// As SG_RESERVE, with the new room zeroed.
#define SG_RESERVE_ZEROED(allocator, array, wanted)                                                         \
    ((wanted) <= (array).capacity ||                                                                        \
     ((array).items =                                                                                       \
          sg_array_grow_zeroed(allocator, (array).items, &(array).capacity, wanted, sizeof *(array).items), \
      (wanted) <= (array).capacity))
#define SG_RESERVE_MORE(allocator, array, more) SG_RESERVE(allocator, array, (array).count + (more))
#define SG_PUSH(array) ((array).items[(array).count++])
// `to` must have the room.
#define SG_ASSIGN(to, from) \
    ((to).count = (from).count, sg_copy((to).items, (from).items, (from).count * sizeof *(from).items))
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)

// Returns the larger block, or the old one with `*capacity` unchanged.
SG_SHARED void *sg_array_grow(const sage_allocator *allocator, void *items, size_t *capacity, size_t wanted,
                              size_t size);
SG_SHARED void *sg_array_grow_zeroed(const sage_allocator *allocator, void *items, size_t *capacity,
                                     size_t wanted, size_t size);

// memcpy, for arrays that may be empty and so NULL.
static inline void sg_copy(void *to, const void *from, size_t size)
{
    if (size) memcpy(to, from, size);
}

SAGE_END_DECLS

#endif
