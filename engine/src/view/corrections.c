// Smooths the jumps that a rollback causes. Offsets are added only to what is drawn, never to the world.
#include "view/records.h"

// A correction ends under a tenth of a millimetre and about a hundredth of a degree.
#define LEAST_OFFSET 1e-4F

// It counts while its slot is in the view's `correcting`.
typedef struct sg_correction {
    sage_vec3 offset;
    sage_quat rotation_offset; // in world space, about the node's origin
} correction;

static const correction none = {.rotation_offset.w = 1};

static bool is_visible(const correction *each)
{
    const sage_vec3 axis = {each->rotation_offset.x, each->rotation_offset.y, each->rotation_offset.z};
    return sage_vec3_length(each->offset) > LEAST_OFFSET || sage_vec3_length(axis) > LEAST_OFFSET;
}

void sg_view_correct(sg_view *view, const sg_view_request *request, size_t slot, const sage_node_state *node,
                     float snap_distance)
{
    const sg_node_record *record = &view->records.items[slot];
    const sg_node_details *details = &view->details.items[slot];
    const bool fading = sg_bit_set_has(&view->correcting, slot);
    correction next = fading ? view->corrections.items[slot] : none;
    next.offset = sage_vec3_add(next.offset, sage_vec3_sub(record->to.position, node->position));
    next.rotation_offset = sage_quat_mul(
        next.rotation_offset, sage_quat_mul(record->to.rotation, sage_quat_inverse(node->rotation)));
    const bool slid = !details->parent && !node->parent && details->appearance.teleports == node->teleports;
    // Without memory the node jumps instead of easing.
    if (slid && is_visible(&next) && sage_vec3_length(next.offset) <= snap_distance &&
        SG_RESERVE(request->allocator, view->corrections, view->slot_count)) {
        view->corrections.items[slot] = next;
        sg_bit_set_add(&view->correcting, slot);
    } else if (fading) {
        sg_bit_set_remove(&view->correcting, slot);
    } else {
        return;
    }
    sg_view_disturb(view, details->id);
}

void sg_view_after_rollback(sg_view *view, const sg_view_request *request, float snap_distance)
{
    (void)sg_view_look(view, request, (sg_look_options){.snap_distance = &snap_distance});
}

void sg_view_fade_corrections(sg_view *view, float share)
{
    SG_EACH_BIT (slot, &view->correcting) {
        correction *each = &view->corrections.items[slot];
        each->offset = sage_vec3_scale(each->offset, share);
        each->rotation_offset = sage_quat_slerp(none.rotation_offset, each->rotation_offset, share);
        if (!is_visible(each)) sg_bit_set_remove(&view->correcting, slot);
        sg_view_disturb(view, view->details.items[slot].id);
    }
    sg_bit_set_tidy(&view->correcting);
}

sage_transform sg_view_corrected(const sg_view *view, sage_id id, sage_transform transform)
{
    if (!sg_details_of(view, id) || !sg_bit_set_has(&view->correcting, sg_id_slot(id))) return transform;
    const correction *each = &view->corrections.items[sg_id_slot(id)];
    transform.position = sage_vec3_add(transform.position, each->offset);
    transform.rotation = sage_quat_normalize(sage_quat_mul(each->rotation_offset, transform.rotation));
    return transform;
}
