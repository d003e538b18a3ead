// Smooths the jumps that a rollback causes. Offsets are added only to what is drawn, never to the world.
#include "view/view.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/internal/hosting.h>

#include <string.h>

// A correction ends under a tenth of a millimetre and about a hundredth of a degree.
#define LEAST_OFFSET 1e-4F

typedef struct sg_correction {
    sage_id id;
    bool fading;
    sage_vec3 offset;
    sage_quat rotation_offset; // in world space, about the node's origin

    // The node just before the rollback.
    bool seen;
    uint16_t teleports;
    sage_vec3 position;
    sage_quat rotation;
} correction;

typedef struct correction_pass {
    sg_view *view;
    const sage_allocator *allocator;
    float snap_distance;
} correction_pass;

static const sage_quat no_rotation = {0, 0, 0, 1};

static correction *correction_of(const sg_view *view, sage_id id)
{
    const size_t slot = sg_id_slot(id);
    correction *found = slot < view->corrections.capacity ? view->corrections.items + slot : NULL;
    return found && found->id == id ? found : NULL;
}

static void set_fading(sg_view *view, correction *each, bool fading)
{
    view->correction_count = view->correction_count - each->fading + fading;
    each->fading = fading;
    if (fading) return;
    each->offset = (sage_vec3){0};
    each->rotation_offset = no_rotation;
}

static bool is_visible(const correction *each)
{
    const sage_vec3 axis = {each->rotation_offset.x, each->rotation_offset.y, each->rotation_offset.z};
    return sage_vec3_length(each->offset) > LEAST_OFFSET || sage_vec3_length(axis) > LEAST_OFFSET;
}

static void note_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    const correction_pass *pass = user;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        const size_t slot = sg_id_slot(ids[i]);
        // Without memory the node jumps instead of easing.
        if (!SG_RESERVE_ZEROED(pass->allocator, pass->view->corrections, slot + 1)) continue;
        correction *each = pass->view->corrections.items + slot;
        if (each->id != ids[i]) set_fading(pass->view, each, false);
        each->id = ids[i];
        each->seen = !nodes[i].parent;
        each->teleports = nodes[i].teleports;
        each->position = nodes[i].position;
        each->rotation = nodes[i].rotation;
    }
}

void sg_view_before_rollback(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    sg_sim_visit(sim, &sage_node, note_run, &(correction_pass){.view = view, .allocator = allocator});
}

static void compare_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    const correction_pass *pass = user;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        const sage_node_state *node = &nodes[i];
        correction *each = correction_of(pass->view, ids[i]);
        if (!each) continue;
        const bool slid = each->seen && !node->parent && each->teleports == node->teleports;
        each->seen = false;
        each->offset = sage_vec3_add(each->offset, sage_vec3_sub(each->position, node->position));
        each->rotation_offset = sage_quat_mul(
            each->rotation_offset, sage_quat_mul(each->rotation, sage_quat_inverse(node->rotation)));
        set_fading(pass->view, each,
                   slid && is_visible(each) && sage_vec3_length(each->offset) <= pass->snap_distance);
    }
}

void sg_view_after_rollback(sg_view *view, sage_sim *sim, float snap_distance)
{
    sg_sim_visit(sim, &sage_node, compare_run,
                 &(correction_pass){.view = view, .snap_distance = snap_distance});
}

void sg_view_fade_corrections(sg_view *view, float share)
{
    correction *all = view->corrections.items;
    for (size_t i = 0; view->correction_count && i < view->corrections.capacity; i++) {
        if (!all[i].fading) continue;
        all[i].offset = sage_vec3_scale(all[i].offset, share);
        all[i].rotation_offset = sage_quat_slerp(no_rotation, all[i].rotation_offset, share);
        set_fading(view, &all[i], is_visible(&all[i]));
    }
}

sage_transform sg_view_corrected(const sg_view *view, sage_id id, sage_transform transform)
{
    const correction *each = correction_of(view, id);
    if (!each || !each->fading) return transform;
    transform.position = sage_vec3_add(transform.position, each->offset);
    transform.rotation = sage_quat_normalize(sage_quat_mul(each->rotation_offset, transform.rotation));
    return transform;
}

static void correct_item(const sg_view *view, const sg_view_request *request, const sg_view_item *item,
                         sg_view_instance *instance)
{
    sage_entity root = sage_sim_entity(request->sim, item->entity);
    for (sage_entity parent; root.id != view->held && (parent = sage_node_parent(root)).id;) root = parent;
    if (root.id == view->held) return; // it goes with the camera, which has been corrected
    const correction *each = correction_of(view, root.id);
    if (!each || !each->fading) return;
    const sage_vec3 drawn = sg_view_transform(view, root, request->blend).position;
    const sage_vec3 pivot = sage_quat_rotate(each->rotation_offset, sage_vec3_sub(drawn, each->offset));
    const sage_mat4 move = sage_transform_matrix(
        &(sage_transform){sage_vec3_sub(drawn, pivot), each->rotation_offset, {1, 1, 1}});
    const sage_mat4 uncorrected = sg_view_instance_matrix(instance),
                    matrix = sage_mat4_mul(&move, &uncorrected);
    sg_view_instance_set_matrix(instance, item, &matrix);
}

// Works on a copy, because the view reuses its own instances in the next frame.
bool sg_view_show_corrections(sg_view *view, const sg_view_request *request)
{
    const size_t count = view->shown.node_count;
    if (!view->correction_count || !count || !request->sim) return true;
    if (!SG_RESERVE_ZEROED(request->allocator, view->corrected_instances, count)) return false;
    sg_view_instance *instances =
        memcpy(view->corrected_instances.items, view->shown.node_instances, count * sizeof *instances);
    for (size_t i = 0; i < count; i++) correct_item(view, request, &view->shown.nodes[i], &instances[i]);
    view->shown.node_instances = instances;
    return true;
}
