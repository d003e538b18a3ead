// Each node's previous transform and what was last drawn for it, kept from frame to frame.
#ifndef SG_NODE_CACHE_H
#define SG_NODE_CACHE_H

#include "view/view.h"

#include <sage/internal/hosting.h>
#include <sage/internal/lanes.h>
#include <sage/node.h>

// Set in a cache's `item` if the node has a parent or children, or its mesh is not a single plain part.
#define SG_NOT_PLAIN 0x80000000U

// The parts of `previous` that the last frame drew exactly. While they hold, the matrix is not recomputed.
enum { SG_DRAWN_POSITION = 1, SG_DRAWN_BASIS = 2, SG_DRAWN_ALL = 3 };

_Static_assert(offsetof(sage_node_state, tint) == sizeof(sage_transform), "a node starts with a transform");

// The fields of sage_node_state between its transform and its mesh, compared as one vector.
typedef struct sg_appearance {
    uint32_t tint, outline;
    float glow;
    bool hidden, no_shadow;
    uint16_t teleports;
} sg_appearance;

_Static_assert(sizeof(sg_appearance) == sizeof(sg_lanes) &&
                   offsetof(sage_node_state, teleports) ==
                       sizeof(sage_transform) + offsetof(sg_appearance, teleports) &&
                   offsetof(sage_node_state, first_child) ==
                       offsetof(sage_node_state, parent) + sizeof(sage_id) &&
                   SAGE_MESH_KEY_SIZE == 2 * sizeof(sg_lanes),
               "a node is compared in runs of 16 bytes");

// Keep this small: every frame reads it for every node.
typedef struct sg_node_cache {
    sage_transform previous;  // before the latest step
    sg_appearance appearance; // as last drawn, except that `teleports` goes with `previous`
    sage_id id, parent;
    uint32_t item;      // the index of its first item plus one, or zero if the last frame did not draw it
    uint32_t drawn : 2; // SG_DRAWN_ flags
    uint32_t mesh : 30; // an index in the mesh source, if it has an item
} sg_node_cache;

// The SG_DRAWN_ flags for the parts of the node's transform that equal `transform`.
static inline uint32_t sg_unchanged_parts(const sage_node_state *node, const sage_transform *transform)
{
    const size_t last = sizeof *transform - sizeof(sg_lanes);
    const sg_lane_bits position = sg_lanes_same(node, transform);
    const sg_lane_bits basis = sg_lanes_same(&node->rotation, &transform->rotation) &
                               sg_lanes_same((const char *)node + last, (const char *)transform + last);
    return ((sg_lanes_mask(position) & 7) == 7 ? SG_DRAWN_POSITION : 0U) |
           (sg_lanes_mask(basis) == SG_ALL_LANES ? SG_DRAWN_BASIS : 0U);
}

// Whether the node came from `previous` by moving, and not by a spawn, teleport, restore or new parent.
static inline bool sg_node_cache_can_blend(const sg_node_cache *cache, sage_id id,
                                           const sage_node_state *node)
{
    return cache->id == id && cache->appearance.teleports == node->teleports && cache->parent == node->parent;
}

static inline void sg_node_cache_store(sg_node_cache *cache, sage_id id, const sage_node_state *node)
{
    if (cache->id != id || cache->parent != node->parent) cache->item = cache->drawn = 0;
    if (cache->drawn) cache->drawn &= sg_unchanged_parts(node, &cache->previous) & SG_DRAWN_ALL;
    cache->id = id;
    cache->parent = node->parent;
    memcpy(&cache->previous, node, sizeof cache->previous);
    cache->appearance.teleports = node->teleports;
}

// Interpolates linearly. The rotation is not normalized.
static inline sage_transform sg_blend(const sage_transform *from, const sage_node_state *to, float t)
{
    const sage_quat a = from->rotation, b = to->rotation;
    const float s = 1 - t, u = copysignf(t, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    return (sage_transform){
        sage_vec3_lerp(from->position, to->position, t),
        {a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u},
        sage_vec3_lerp(from->scale, to->scale, t),
    };
}

void sg_node_caches_clear(sg_view *view);
// Clears the caches after a restore. A restore brings old ids back, whose cached items may belong to other
// nodes by now.
void sg_node_caches_check_restore(sg_view *view, const sage_sim *sim);

#endif
