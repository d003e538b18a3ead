// Finds the passes that see an item. A group of items is tried as a whole, then four at a time by their
// spheres, and only those on the edge of a pass are left to be tried by their boxes.
#ifndef SG_RENDER_CULL_H
#define SG_RENDER_CULL_H

#include "frame.h"

#include <sage/internal/lanes.h>

// In a set of passes, each cascade's bit follows the camera's. A sight is two sets: the passes that see all
// of something and, SG_MAX_PASSES bits higher, those whose edge it may cross.
enum { SG_CAMERA_PASS = 1, SG_ALL_PASSES = (1 << SG_MAX_PASSES) - 1 };

// Four planes, one in each lane.
typedef struct sg_planes {
    sg_lanes x, y, z, offset;
    sg_lanes abs_x, abs_y, abs_z;
} sg_planes;

// One plane in every lane.
typedef struct sg_plane {
    sg_lanes x, y, z, offset;
} sg_plane;

// One cascade in every lane.
typedef struct sg_wide_cascade {
    sg_lanes x, y, z, radius;
} sg_wide_cascade;

typedef struct sg_culler {
    // For boxes.
    sg_planes sides; // of the view, facing in
    sg_planes axes;  // the sun's three, and the view's depth
    // A lane for each pass. The camera's is unused.
    sg_lanes cascade_x, cascade_y, cascade_radius, cascade_end;
    float near, far;

    // For spheres. A point is |across| - slope * depth - margin beyond the nearer of two opposite sides.
    sg_plane across[2], depth, sun[3];
    sg_lanes slope[2], margin[2];
    sg_wide_cascade cascades[SG_MAX_CASCADES];
    uint32_t cascade_count;

    sg_lanes sunward; // the greatest of these is how far toward the sun any caster reaches
} sg_culler;

typedef struct sg_box {
    sg_lanes center, extent;
} sg_box;

sg_box sg_box_of(sage_bounds bounds);
sg_box sg_box_move(sg_box local, const sg_view_instance *instance);

void sg_culler_start(sg_culler *cull, const sg_frame *frame);
// A box with a NaN is in no pass.
uint32_t sg_cull_box(sg_culler *cull, sg_box world, bool casts, float *depth);
// Gives the box's sight. None of it is nearer than `depth`, which is less than FLT_MAX.
uint32_t sg_cull_corners(const sg_culler *cull, sg_corners box, float *depth);
// Gives each one's sight, within that of a box round them all. `sights` has room for a multiple of four. A
// sphere with a NaN is on the edge.
void sg_cull_spheres(const sg_culler *cull, const sg_view_instance *instances, const uint32_t *places,
                     size_t count, uint32_t around, uint32_t *restrict sights);
// For an instance in a cascade that sg_cull_box has not been asked about.
static inline void sg_culler_add_caster(sg_culler *cull, const sg_view_instance *instance)
{
    const sage_vec3 at = instance->position;
    const sg_plane *sun = &cull->sun[2];
    cull->sunward =
        sg_lanes_max(instance->reach - (sun->x * at.x + sun->y * at.y + sun->z * at.z), cull->sunward);
}

// The least z, in the sun's axes, of what casts a shadow.
float sg_culler_first_caster(const sg_culler *cull);

// The sight of something that may be anywhere.
static inline uint32_t sg_all_edges(const sg_culler *cull)
{
    return ((2U << cull->cascade_count) - 1) << SG_MAX_PASSES;
}

static inline sg_box sg_batch_box(const sg_batch *batch)
{
    return (sg_box){sg_lanes_load(&batch->center), sg_lanes_load(&batch->extent)};
}

// ---- The parts of sg_frame_batch. Those that give a bool fail only for lack of memory. ----

// Takes up the view's changes, and adds the loose instances.
bool sg_frame_follow(sg_frame *frame, sg_culler *cull);
// Lists some of 64 places, or marks them as special. Gives those that the GPU will need.
uint64_t sg_frame_add_loose(sg_frame *frame, sg_culler *cull, size_t word, uint64_t loose);
bool sg_frame_add_special(sg_frame *frame, sg_culler *cull, uint32_t place);
// Adds a place to its batch's lists.
void sg_frame_list(sg_frame *frame, uint32_t kind, uint32_t passes, uint32_t place, float depth);

#endif
