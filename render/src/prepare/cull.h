// Finds the passes that see an item. A block of items is tried as a whole, then four at a time by their
// spheres, and only those on the edge of a pass are left to be tried by their boxes.
#ifndef SG_RENDER_CULL_H
#define SG_RENDER_CULL_H

#include "frame.h"

#include <sage/internal/lanes.h>

// In a set of passes, each cascade's bit follows the camera's.
enum { SG_CAMERA_PASS = 1, SG_PASSES_UNSURE = 1 << SG_MAX_PASSES };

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
    sg_wide_cascade cascades[SG_MAX_CASCADES], all_cascades;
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
// The passes that see all of the instances, or SG_PASSES_UNSURE if a pass may see only some, as any near a
// cascade may. No instance is nearer than `depth`.
uint32_t sg_cull_block(const sg_culler *cull, const sg_view_instance *instances, size_t count, float *depth);
// `count` is a multiple of four. A sphere with a NaN, or on the edge of any pass, is SG_PASSES_UNSURE.
void sg_cull_spheres(sg_culler *cull, const sg_view_instance *instances, size_t count,
                     uint32_t *restrict passes);
// The least z, in the sun's axes, of what casts a shadow.
float sg_culler_first_caster(const sg_culler *cull);

#endif
