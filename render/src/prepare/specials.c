// The items that a place alone does not draw: posed, faded, blended or outlined ones, and levels of detail.
#include "cull.h"

#define OPAQUE_WHITE 0xFFFFFFFFU

_Static_assert(sizeof(sg_gpu_instance) == sizeof(sg_view_instance) &&
                   offsetof(sg_gpu_instance, glow) == offsetof(sg_view_instance, glow),
               "a view's instance goes to the GPU as it is");

static bool in_lod_range(const sg_frame *frame, const sg_view_item *item, const sg_view_instance *instance)
{
    const float distance = sage_vec3_distance(instance->position, sg_xyz(frame->block.eye));
    return distance >= item->lod_near && (item->lod_far == 0 || distance < item->lod_far);
}

static void widen_outlined_area(sg_frame *frame, sg_box world)
{
    const float *m = frame->pass_matrices[0].m;
    for (int i = 0; i < 8; i++) {
        const sg_lanes side = {i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F, 0};
        const sg_lanes corner = world.center + world.extent * side;
        const sg_lanes clip = sg_lanes_load(m) * corner[0] + sg_lanes_load(m + 4) * corner[1] +
                              sg_lanes_load(m + 8) * corner[2] + sg_lanes_load(m + 12);
        if (clip[3] <= 0) {
            frame->outlined_area = (sage_bounds){{0, 0, 0}, {1, 1, 0}};
            return;
        }
        const sg_lanes screen = clip / clip[3] / 2 + 0.5F;
        frame->outlined_area =
            sage_bounds_add_point(frame->outlined_area, (sage_vec3){screen[0], screen[1], 0});
    }
}

// Gives a changed copy of an instance a place, for this frame.
static bool add_copy(sg_frame *frame, const sg_view_instance *instance, uint32_t tint, sage_vec2 pose,
                     uint32_t *place)
{
    if (!SG_RESERVE_MORE(frame->allocator, frame->copies, 1)) return false;
    *place = (uint32_t)(frame->view->place_count + frame->copies.count);
    SG_PUSH(frame->copies) = (sg_gpu_instance){instance->x, tint,   instance->y,        instance->glow,
                                               instance->z, pose.x, instance->position, pose.y};
    return true;
}

static bool add_unbatched(sg_frame *frame, sg_unbatched_list *list, const sg_batch *batch, uint32_t place,
                          bool faded)
{
    if (!SG_RESERVE_MORE(frame->allocator, *list, 1)) return false;
    SG_PUSH(*list) = (sg_unbatched){place, (uint32_t)(batch - frame->batches.items), faded};
    return true;
}

bool sg_frame_add_special(sg_frame *frame, sg_culler *cull, uint32_t place)
{
    const sg_view_item *item = &frame->view->items[place];
    const sg_view_instance *instance = &frame->view->instances[place];
    if ((item->lod_near > 0 || item->lod_far > 0) && !in_lod_range(frame, item, instance)) return true;

    const uint32_t kind = frame->members.items[place].kind;
    sg_batch *batch = sg_batch_of(frame, kind);
    sg_box local = sg_batch_box(batch);
    sage_vec2 pose = {0, 0};
    const size_t poses_before = frame->poses.count;
    if (kind & SG_KIND_POSED) {
        sage_bounds posed = batch->mesh->bounds;
        if (!sg_frame_pose(frame, item, batch, &pose, &posed)) return false;
        local = sg_box_of(posed);
    }
    float depth = 0;
    const sg_box world = sg_box_move(local, instance);
    uint32_t passes = sg_cull_box(cull, world, !item->no_shadow, &depth);
    if (!passes) {
        frame->poses.count = poses_before;
        return true;
    }

    const uint32_t tint = instance->tint ? instance->tint : OPAQUE_WHITE;
    const bool faded = (tint & 255) != 255;
    if ((kind & SG_KIND_POSED || tint != instance->tint) && !add_copy(frame, instance, tint, pose, &place))
        return false;
    if (passes & SG_CAMERA_PASS && item->outline) {
        uint32_t outline_place;
        widen_outlined_area(frame, world);
        if (!add_copy(frame, instance, item->outline, pose, &outline_place) ||
            !add_unbatched(frame, &frame->outlined, batch, outline_place, false))
            return false;
    }
    if (passes & SG_CAMERA_PASS && (faded || batch->has_blend)) {
        if (!sg_rank_add(&frame->blend_order, frame->allocator, -depth, (uint32_t)frame->blended.count) ||
            !add_unbatched(frame, &frame->blended, batch, place, faded))
            return false;
        frame->drawn += faded;
        if (faded) passes &= ~(uint32_t)SG_CAMERA_PASS;
    }
    batch->has_faded |= faded;
    sg_frame_list(frame, kind, passes, place, depth);
    return true;
}
