// A spatial index of instances: a binary radix tree over the Morton codes of their positions, with many to a
// leaf and a box at each node. It needs no balancing, and allocates only when asked to reserve.
#ifndef SG_RENDER_SPATIAL_H
#define SG_RENDER_SPATIAL_H

#include <sage/internal/array.h>
#include <sage/internal/lanes.h>
#include <sage/internal/view.h>

enum { SG_LEAF_SIZE = 64 };

// A box by its corners. The last lane is unused.
typedef struct sg_corners {
    sg_lanes low, high;
} sg_corners;

// Its instances, sorted by kind.
typedef struct sg_spatial_leaf {
    uint32_t count;
    uint64_t run_ends;                 // a bit for the last of each kind
    uint32_t places[SG_LEAF_SIZE + 3]; // so that they can be read four at a time
    uint32_t kinds[SG_LEAF_SIZE];
    uint64_t keys[SG_LEAF_SIZE];
} sg_spatial_leaf;

// Node 2i has leaf i, odd nodes have children, and zero is none.
typedef struct sg_spatial_node {
    sg_corners box;
    uint64_t key, bit; // the keys below agree with `key` above `bit`, which chooses the child
    uint32_t children[2];
    uint32_t parent; // or the next free node
} sg_spatial_node;

// Start from all zero.
typedef struct sg_spatial_index {
    SG_ARRAY(sg_spatial_node) nodes;
    SG_ARRAY(sg_spatial_leaf) leaves;
    SG_ARRAY(uint32_t) node_of; // by place
    uint32_t root;
    uint32_t first_free[2]; // of leaves, and of the others
} sg_spatial_index;

// A box that holds an instance however it is turned, unless it is posed.
static inline sg_corners sg_corners_of(const sg_view_instance *instance)
{
    const sg_lanes sphere = sg_lanes_load(&instance->position);
    return (sg_corners){sphere - sphere[3], sphere + sphere[3]};
}

static inline bool sg_corners_hold(sg_corners outer, sg_corners inner)
{
    return (sg_lanes_mask((outer.low <= inner.low) & (outer.high >= inner.high)) & 7) == 7;
}

// In this order, a NaN in `added` cannot wipe out the box.
static inline sg_corners sg_corners_join(sg_corners box, sg_corners added)
{
    return (sg_corners){sg_lanes_min(added.low, box.low), sg_lanes_max(added.high, box.high)};
}

// Makes room for the places below `count`. False if out of memory.
bool sg_spatial_reserve(sg_spatial_index *index, const sage_allocator *allocator, size_t count);
void sg_spatial_clear(sg_spatial_index *index);
void sg_spatial_free(sg_spatial_index *index, const sage_allocator *allocator);

// False, with the instance left out, if it is not finite or finds no room.
bool sg_spatial_add(sg_spatial_index *index, const sg_view_instance *instances, uint32_t place,
                    uint32_t kind);
// The place must be in the index.
void sg_spatial_remove(sg_spatial_index *index, uint32_t place);

#endif
