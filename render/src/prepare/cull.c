#include "cull.h"

#include <float.h>

static void set_plane(sg_planes *set, int lane, sage_vec3 normal, float offset)
{
    set->x[lane] = normal.x;
    set->y[lane] = normal.y;
    set->z[lane] = normal.z;
    set->offset[lane] = offset;
    set->abs_x = sg_lanes_abs(set->x);
    set->abs_y = sg_lanes_abs(set->y);
    set->abs_z = sg_lanes_abs(set->z);
}

static sg_plane plane_through(sage_vec3 normal, sage_vec3 point)
{
    return (sg_plane){sg_lanes_of(normal.x), sg_lanes_of(normal.y), sg_lanes_of(normal.z),
                      sg_lanes_of(-sage_vec3_dot(normal, point))};
}

sg_box sg_box_of(sage_bounds bounds)
{
    const sg_lanes low = {bounds.min.x, bounds.min.y, bounds.min.z, 0};
    const sg_lanes high = {bounds.max.x, bounds.max.y, bounds.max.z, 0};
    return (sg_box){(low + high) / 2, (high - low) / 2};
}

// Without the word that follows it, which as a float might be a slow denormal.
static sg_lanes column(const sage_vec3 *from)
{
    return (sg_lanes)((sg_lane_bits)sg_lanes_load(from) & (sg_lane_bits){-1, -1, -1, 0});
}

sg_box sg_box_move(sg_box local, const sg_view_instance *instance)
{
    const sg_lanes x = column(&instance->x), y = column(&instance->y), z = column(&instance->z);
    const sg_lanes center = local.center, extent = local.extent;
    return (sg_box){x * center[0] + y * center[1] + z * center[2] + column(&instance->position),
                    sg_lanes_abs(x) * extent[0] + sg_lanes_abs(y) * extent[1] + sg_lanes_abs(z) * extent[2]};
}

static void aim_at_view(sg_culler *cull, const sg_frame *frame)
{
    const float *m = frame->pass_matrices[0].m;
    for (int i = 0; i < 4; i++) {
        const int row = i / 2;
        const float sign = i % 2 ? -1.0F : 1.0F;
        const sage_vec3 normal = {m[3] + sign * m[row], m[7] + sign * m[4 + row], m[11] + sign * m[8 + row]};
        set_plane(&cull->sides, i, normal, m[15] + sign * m[12 + row]);
    }
    const sg_frame_block *block = &frame->block;
    const sage_vec3 eye = sg_xyz(block->eye), forward = sg_xyz(block->forward);
    set_plane(&cull->axes, 3, forward, -sage_vec3_dot(forward, eye));
    cull->depth = plane_through(forward, eye);
    cull->near = block->depth_range.x;
    cull->far = block->depth_range.y;

    const bool orthographic = block->forward.w > 0;
    for (int i = 0; i < 2; i++) {
        const sage_vec4 side = i ? block->up : block->right;
        const float cosine = orthographic ? 1 : 1 / hypotf(1, side.w);
        cull->across[i] = plane_through(sage_vec3_scale(sg_xyz(side), cosine), eye);
        cull->slope[i] = sg_lanes_of(orthographic ? 0 : side.w * cosine);
        cull->margin[i] = sg_lanes_of(orthographic ? side.w : 0);
    }
}

static sg_wide_cascade widen(sg_cascade cascade)
{
    return (sg_wide_cascade){sg_lanes_of(cascade.center.x), sg_lanes_of(cascade.center.y),
                             sg_lanes_of(cascade.center.z), sg_lanes_of(cascade.radius)};
}

static void aim_at_cascades(sg_culler *cull, const sg_frame *frame)
{
    for (int i = 0; i < 3; i++) {
        set_plane(&cull->axes, i, frame->sun_axes[i], 0);
        cull->sun[i] = plane_through(frame->sun_axes[i], (sage_vec3){0});
    }
    cull->cascade_count = frame->cascade_count;
    for (uint32_t i = 0; i < frame->cascade_count; i++) {
        const sg_cascade *cascade = &frame->cascades[i];
        cull->cascade_x[1 + i] = cascade->center.x;
        cull->cascade_y[1 + i] = cascade->center.y;
        cull->cascade_radius[1 + i] = cascade->radius;
        cull->cascade_end[1 + i] = cascade->center.z + cascade->radius;
        cull->cascades[i] = widen(*cascade);
    }
}

void sg_culler_start(sg_culler *cull, const sg_frame *frame)
{
    *cull = (sg_culler){.sunward = sg_lanes_of(-FLT_MAX)};
    aim_at_view(cull, frame);
    aim_at_cascades(cull, frame);
}

float sg_culler_first_caster(const sg_culler *cull)
{
    const sg_lanes most = cull->sunward;
    return -sage_maxf(sage_maxf(most[0], most[1]), sage_maxf(most[2], most[3]));
}

// The box's centre above each plane, and how far it reaches to either side.
static sg_box project(sg_box world, const sg_planes *onto)
{
    const sg_lanes center = world.center, extent = world.extent;
    return (sg_box){onto->x * center[0] + onto->y * center[1] + onto->z * center[2] + onto->offset,
                    onto->abs_x * extent[0] + onto->abs_y * extent[1] + onto->abs_z * extent[2]};
}

// A bit for each cascade that holds some of a box, which is given along the culler's axes.
static uint32_t cascades_of(const sg_culler *cull, sg_box along)
{
    const sg_lane_bits within =
        (sg_lanes_abs(cull->cascade_x - along.center[0]) <= cull->cascade_radius + along.extent[0]) &
        (sg_lanes_abs(cull->cascade_y - along.center[1]) <= cull->cascade_radius + along.extent[1]) &
        (cull->cascade_end >= along.center[2] - along.extent[2]);
    return sg_lanes_mask(within) & ((2U << cull->cascade_count) - 2);
}

static bool is_seen(const sg_culler *cull, sg_box sides, sg_box along)
{
    return sg_lanes_mask(sides.center + sides.extent >= 0) == SG_ALL_LANES &&
           along.center[3] + along.extent[3] >= cull->near && along.center[3] - along.extent[3] <= cull->far;
}

uint32_t sg_cull_box(sg_culler *cull, sg_box world, bool casts, float *depth)
{
    const sg_box sides = project(world, &cull->sides), along = project(world, &cull->axes);
    const uint32_t cascades = casts ? cascades_of(cull, along) : 0;
    if (cascades) cull->sunward = sg_lanes_max(sg_lanes_of(along.extent[2] - along.center[2]), cull->sunward);
    *depth = along.center[3];
    return cascades | is_seen(cull, sides, along);
}

uint32_t sg_cull_corners(const sg_culler *cull, sg_corners box, float *depth)
{
    const sg_box world = {(box.low + box.high) / 2, (box.high - box.low) / 2};
    sg_box sides = project(world, &cull->sides), along = project(world, &cull->axes);
    *depth = along.center[3] - along.extent[3];
    if (!(fabsf(*depth) < FLT_MAX)) {
        *depth = 0;
        return sg_all_edges(cull);
    }
    const uint32_t some = cascades_of(cull, along) | is_seen(cull, sides, along);
    // With its extents turned inward, a box is seen only if all of it is.
    sides.extent = -sides.extent;
    along.extent = -along.extent;
    const uint32_t all = some & (cascades_of(cull, along) | is_seen(cull, sides, along));
    return all | (some & ~all) << SG_MAX_PASSES;
}

// `four` is as many spheres, with their radii in w.
static sg_lanes above(const sg_lanes_square *four, const sg_plane *plane)
{
    return four->x * plane->x + four->y * plane->y + (four->z * plane->z + plane->offset);
}

// `outside` is how far each centre is beyond the pass's nearest side.
static sg_lane_bits classify(sg_lanes outside, sg_lanes radius, int32_t pass)
{
    const sg_lane_bits clear = sg_lanes_abs(outside) > radius;
    return (clear & (outside < 0) & pass) | (~clear & pass << SG_MAX_PASSES);
}

static inline sg_lanes outside_cascade(sg_lanes x, sg_lanes y, sg_lanes z, const sg_wide_cascade *cascade)
{
    return sg_lanes_max(sg_lanes_max(sg_lanes_abs(x - cascade->x), sg_lanes_abs(y - cascade->y)),
                        z - cascade->z) -
           cascade->radius;
}

static sg_lane_bits sight_of_cascades(const sg_culler *cull, const sg_lanes_square *four, uint32_t edges)
{
    const sg_lanes x = above(four, &cull->sun[0]), y = above(four, &cull->sun[1]),
                   z = above(four, &cull->sun[2]);
    sg_lane_bits bits = {0};
    for (uint32_t i = 0; i < cull->cascade_count; i++)
        if (edges & 2U << i) bits |= classify(outside_cascade(x, y, z, &cull->cascades[i]), four->w, 2 << i);
    return bits;
}

static sg_lane_bits sight_of_camera(const sg_culler *cull, const sg_lanes_square *four)
{
    const sg_lanes depth = above(four, &cull->depth);
    sg_lanes outside = sg_lanes_max(cull->near - depth, depth - cull->far);
    for (int side = 0; side < 2; side++) {
        const sg_lanes half = depth * cull->slope[side] + cull->margin[side];
        outside = sg_lanes_max(sg_lanes_abs(above(four, &cull->across[side])) - half, outside);
    }
    return classify(outside, four->w, SG_CAMERA_PASS);
}

void sg_cull_spheres(const sg_culler *cull, const sg_view_instance *instances, const uint32_t *places,
                     size_t count, uint32_t around, uint32_t *restrict sights)
{
    const uint32_t edges = around >> SG_MAX_PASSES;
    for (size_t i = 0; i < count; i += 4) {
        const sage_vec3 *spheres[4];
        for (size_t j = 0; j < 4; j++) spheres[j] = &instances[places[i + j < count ? i + j : i]].position;
        const sg_lanes_square four = sg_lanes_gather(spheres[0], spheres[1], spheres[2], spheres[3]);
        sg_lane_bits bits = (sg_lane_bits){0} + (int32_t)(around & SG_ALL_PASSES);
        if (edges & SG_CAMERA_PASS) bits |= sight_of_camera(cull, &four);
        if (edges & ~(uint32_t)SG_CAMERA_PASS) bits |= sight_of_cascades(cull, &four, edges);
        memcpy(&sights[i], &bits, sizeof bits);
    }
}
