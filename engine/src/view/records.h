// The view's copy of each node, which it brings up to date from what the store says was written.
#ifndef SG_VIEW_RECORDS_H
#define SG_VIEW_RECORDS_H

#include "view/view.h"
#include "world/world.h"

#include <sage/internal/hosting.h>
#include <sage/internal/lanes.h>
#include <sage/node.h>

// The fields of sage_node_state between its transform and its mesh, compared as one vector.
typedef struct sg_appearance {
    uint32_t tint, outline;
    float glow;
    bool hidden, no_shadow;
    uint16_t teleports;
} sg_appearance;

_Static_assert(offsetof(sage_node_state, tint) == sizeof(sage_transform) &&
                   sizeof(sg_appearance) == sizeof(sg_lanes) &&
                   offsetof(sage_node_state, teleports) ==
                       sizeof(sage_transform) + offsetof(sg_appearance, teleports) &&
                   SAGE_MESH_KEY_SIZE == 2 * sizeof(sg_lanes),
               "a node is compared in runs of 16 bytes");

enum {
    SG_HAS_CHILDREN = 1,
    SG_PLAIN =
        2, // one plain part, with no relatives or outline, of which only the transform can be out of date
    SG_DESCRIBED = 4,    // its items and their instances' appearance are up to date
    SG_TURNING = 8,      // if it is moving: its rotation or scale changed, and were as in the view's `bases`
    SG_BASIS_DRAWN = 16, // a plain node's instance has the rotation and scale of `to`
    SG_ALL_FLAGS = 31,
};
enum { SG_MOST_MESHES = (1 << 27) - 1 };

// With its instance, all that a frame reads of a plain node that only changes position: one cache line.
typedef struct sg_node_record {
    sage_transform to; // at the last look
    sage_vec3 from;    // its position before the latest step, if its slot is in the view's `moving`
    uint32_t switches; // the last four bytes of its appearance
    uint32_t place;    // of its first item, plus one; zero if it is not drawn
    uint32_t flags : 5;
    uint32_t mesh : 27; // an index in the mesh source, plus one; zero for none
} sg_node_record;

// The rest of the copy.
typedef struct sg_node_details {
    sg_appearance appearance;
    sage_id id, parent; // `id` is zero if the slot has no node
} sg_node_details;

static inline sg_node_details *sg_details_of(const sg_view *view, sage_id id)
{
    sg_node_details *details =
        sg_id_slot(id) < view->slot_count ? view->details.items + sg_id_slot(id) : NULL;
    return id && details && details->id == id ? details : NULL;
}

static inline bool sg_is_turning(const sg_view *view, size_t slot)
{
    return view->records.items[slot].flags & SG_TURNING && sg_bit_set_has(&view->moving, slot);
}

// The node's transform before the latest step.
static inline sage_transform sg_previous(const sg_view *view, size_t slot)
{
    const sg_node_record *record = &view->records.items[slot];
    const sg_basis *basis = sg_is_turning(view, slot) ? &view->bases.items[slot] : sg_basis_of(&record->to);
    return (sage_transform){sg_bit_set_has(&view->moving, slot) ? record->from : record->to.position,
                            basis->rotation, basis->scale};
}

// Interpolates linearly. The rotation is not normalized.
static inline sage_transform sg_blend(const sage_transform *from, const sage_transform *to, float t)
{
    const sage_quat a = from->rotation, b = to->rotation;
    const float s = 1 - t, u = copysignf(t, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    return (sage_transform){
        sage_vec3_lerp(from->position, to->position, t),
        {a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u},
        sage_vec3_lerp(from->scale, to->scale, t),
    };
}

// Draws plain nodes. Call sg_painter_flush after the last.
typedef struct sg_painter {
    float blend;
    size_t painted, pending_count;
    sg_pending_blend pending[SG_MAX_PENDING_BLENDS];
} sg_painter;

static inline void sg_painter_flush(sg_painter *painter)
{
    if (painter->pending_count) sg_blend_instances(painter->pending, painter->pending_count, painter->blend);
    painter->pending_count = 0;
}

static inline void sg_painter_add(sg_painter *painter, sg_pending_blend pending)
{
    painter->pending[painter->pending_count++] = pending;
    if (painter->pending_count == SG_MAX_PENDING_BLENDS) sg_painter_flush(painter);
}

// What a look does beside copying. Either may be NULL.
typedef struct sg_look_options {
    sg_painter *painter;        // draws the plain nodes that moved, while they are in the cache
    const float *snap_distance; // after a rollback: what moved gets a correction
} sg_look_options;

// Brings the records up to date, and marks the nodes that changed as stale. False if out of memory, and the
// next look then makes up for it.
bool sg_view_look(sg_view *view, const sg_view_request *request, sg_look_options options);
// Makes room for the slots below `count`. False if out of memory.
bool sg_view_reserve_slots(sg_view *view, size_t count, const sage_allocator *allocator);

// A rollback has moved a node from its record's `to`.
void sg_view_correct(sg_view *view, const sg_view_request *request, size_t slot, const sage_node_state *node,
                     float snap_distance);

// Gives the record `count` places in a row. False if out of memory.
bool sg_places_take(sg_view *view, sg_node_record *record, size_t count, const sage_allocator *allocator);
// Empties its places, if it has any, and keeps them for the next mesh of as many parts.
void sg_places_release(sg_view *view, sg_node_record *record);
size_t sg_places_of(const sg_view *view, const sg_node_record *record);

#endif
