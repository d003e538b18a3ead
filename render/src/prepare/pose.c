// Joints and morph weights go to the GPU in one texture, so that posed meshes are instanced like any other.
#include "frame.h"

#include <sage/internal/model.h>

#include <cglm/cglm.h>
#include <string.h>

static bool add_weights(sg_frame *frame, const sg_view_item *item, const sg_batch *batch, sage_bounds *box)
{
    const float *weights = item->weights;
    if (!weights && item->node) weights = item->model->nodes[item->node - 1].morph_weights;
    if (!weights) weights = batch->mesh->morph_weights;
    if (!SG_RESERVE_MORE(frame->allocator, frame->poses, batch->mesh->morph_count)) return false;
    float reach = 0;
    for (uint32_t i = 0; i < batch->mesh->morph_count; i++) {
        const float weight = weights ? weights[i] : 0;
        SG_PUSH(frame->poses) = (sage_vec4){.x = weight};
        reach += fabsf(weight) * batch->morph_reach[i];
    }
    const sage_vec3 margin = {reach, reach, reach};
    *box = (sage_bounds){sage_vec3_sub(box->min, margin), sage_vec3_add(box->max, margin)};
    return true;
}

static sage_mat4 inverse(const sage_mat4 *matrix)
{
    mat4 columns;
    memcpy(columns, matrix, sizeof columns);
    glm_mat4_inv(columns, columns);
    sage_mat4 result;
    memcpy(&result, columns, sizeof result);
    return result;
}

static bool add_joints(sg_frame *frame, const sg_view_item *item, const sg_skin *skin, sage_bounds *box)
{
    if (!SG_RESERVE_MORE(frame->allocator, frame->poses, (size_t)skin->joint_count * 3)) return false;
    const sage_model_node *nodes = item->model->nodes;
    // glTF ignores a skinned mesh's own node, whose transform is part of the item's matrix.
    const sage_mat4 to_mesh = inverse(&nodes[item->node - 1].world);
    // A vertex is a blend of where each joint would put it, so it stays within all their boxes.
    sage_bounds posed = sage_bounds_empty();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        sage_mat4 joint;
        if (item->joints) {
            joint = item->joints[i];
        } else {
            const sage_mat4 rest = sage_mat4_mul(&nodes[skin->joints[i]].world, &skin->inverse_binds[i]);
            joint = sage_mat4_mul(&to_mesh, &rest);
        }
        for (int row = 0; row < 3; row++)
            SG_PUSH(frame->poses) =
                (sage_vec4){joint.m[row], joint.m[4 + row], joint.m[8 + row], joint.m[12 + row]};
        posed = sage_bounds_union(posed, sage_bounds_transform(*box, &joint));
    }
    *box = posed;
    return true;
}

bool sg_frame_pose(sg_frame *frame, const sg_view_item *item, const sg_batch *batch, sage_vec2 *texels_at,
                   sage_bounds *box)
{
    texels_at->y = (float)frame->poses.count;
    if (batch->mesh->morph_count && !add_weights(frame, item, batch, box)) return false;
    texels_at->x = (float)frame->poses.count;
    const sg_skin *skin = sg_item_skin(item);
    return !skin || add_joints(frame, item, skin, box);
}
