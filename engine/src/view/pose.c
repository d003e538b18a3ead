// Poses the view's items by their entities' animators, between the last two steps.
#include "animation/animation.h"
#include "view/view.h"

#include <sage/internal/hosting.h>
#include <sage/internal/model.h>

// Items are reused from frame to frame, so posing is undone before the next build.
typedef struct sg_posed_item {
    size_t index;
    size_t joints, weights; // indices plus one; not pointers, since the arrays may still grow
} posed_item;

typedef struct pose_job {
    sg_view *view;
    const sg_view_request *request;
    bool failed;
} pose_job;

// A run of a model's nodes that holds each one's ancestors.
typedef struct span {
    uint32_t first, end;
} span;

void sg_poses_free(sg_poses *poses, const sage_allocator *allocator)
{
    SG_FREE(allocator, poses->items);
    SG_FREE(allocator, poses->joints);
    SG_FREE(allocator, poses->weights);
    SG_FREE(allocator, poses->locals);
    SG_FREE(allocator, poses->worlds);
}

void sg_view_unpose(sg_view *view)
{
    sg_view_item *items = view->items.items;
    const posed_item *posed = view->poses.items.items;
    for (size_t i = 0; i < view->poses.items.count; i++) {
        sg_view_item *item = &items[posed[i].index];
        sg_view_disturb(view, item->entity);
        item->joints = NULL;
        item->weights = NULL;
    }
    view->poses.items.count = view->poses.joints.count = view->poses.weights.count = 0;
}

#define RESERVE(job, array, more)                                                                       \
    ((job)->failed =                                                                                    \
         (job)->failed || !SG_RESERVE_ZEROED((job)->request->allocator, array, (array).count + (more)), \
     !(job)->failed)

static void include(span *nodes, const sage_model *model, uint32_t node)
{
    if (node >= nodes->end) nodes->end = node + 1;
    if (node >= nodes->first) return;
    while (model->nodes[node].parent != SAGE_NO_INDEX) node = model->nodes[node].parent;
    nodes->first = node;
}

static bool can_pose(const sg_view_item *item, const sage_model *model)
{
    return item->model == model && item->node &&
           model->nodes[item->node - 1].mesh == &model->meshes[item->mesh];
}

static span nodes_of(const sg_view_item *items, size_t count, const sage_model *model)
{
    span nodes = {UINT32_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        if (!can_pose(&items[i], model)) continue;
        include(&nodes, model, items[i].node - 1);
        const sg_skin *skin = model->nodes[items[i].node - 1].skin;
        for (uint32_t j = 0; skin && j < skin->joint_count; j++) include(&nodes, model, skin->joints[j]);
    }
    return nodes;
}

// Each node's matrix in the model's space, from `nodes.first`.
static const sage_mat4 *pose_nodes(pose_job *job, const sg_mix *mix, const sage_model *model, span nodes)
{
    sg_poses *poses = &job->view->poses;
    const uint32_t count = nodes.end - nodes.first;
    if (!RESERVE(job, poses->locals, 2 * (size_t)count) || !RESERVE(job, poses->worlds, count)) return NULL;
    sage_transform *locals = poses->locals.items;
    sage_mat4 *worlds = poses->worlds.items;
    sg_mix_locals(mix, model, nodes.first, count, locals, locals + count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t parent = model->nodes[nodes.first + i].parent;
        worlds[i] = sage_transform_matrix(&locals[i]);
        if (parent != SAGE_NO_INDEX) worlds[i] = sage_mat4_mul(&worlds[parent - nodes.first], &worlds[i]);
    }
    return worlds;
}

// Takes the model's space to the world.
static sage_mat4 placement_of(const pose_job *job, sage_entity entity, const sg_view_item *items,
                              size_t count)
{
    sage_mat4 placement;
    for (size_t i = 0; i < count; i++) {
        const sage_mat4 matrix = sg_view_instance_matrix(sg_view_instance_of(job->view, &items[i]));
        if (can_pose(&items[i], items->model) &&
            sg_model_placement(items->model, items[i].node - 1, &matrix, &placement))
            return placement;
    }
    const sage_transform drawn = sg_view_transform(job->view, entity, job->request->blend);
    return sage_transform_matrix(&drawn);
}

static size_t add_joints(pose_job *job, const sg_skin *skin, const sage_mat4 *worlds, uint32_t first)
{
    sg_poses *poses = &job->view->poses;
    if (!RESERVE(job, poses->joints, skin->joint_count)) return 0;
    const size_t start = poses->joints.count;
    sage_mat4 *joints = poses->joints.items + start;
    for (uint32_t j = 0; j < skin->joint_count; j++)
        joints[j] = sage_mat4_mul(&worlds[skin->joints[j] - first], &skin->inverse_binds[j]);
    poses->joints.count += skin->joint_count;
    return start + 1;
}

static size_t add_weights(pose_job *job, const sg_mix *mix, const sage_model *model, uint32_t node)
{
    sg_poses *poses = &job->view->poses;
    const size_t count = model->nodes[node].mesh->morph_count, start = poses->weights.count;
    if (!count || !RESERVE(job, poses->weights, 2 * count)) return 0;
    float *weights = poses->weights.items + start;
    sg_mix_weights(mix, model, node, weights, weights + count);
    poses->weights.count += count;
    return start + 1;
}

static void pose_entity(pose_job *job, sage_entity entity, const sage_animator_state *animator)
{
    size_t count;
    sg_view_item *items = sg_view_items_of(job->view, entity.id, &count);
    if (!items || (!animator->clip[0] && animator->fade_left == 0)) return;
    const sage_model *model = items->model;
    const span nodes = nodes_of(items, count, model);
    if (!nodes.end) return;
    // One that is switched off did not advance in the latest step.
    const float blend = sage_entity_is_enabled(entity, &sage_animator) ? job->request->blend : 1;
    const sg_mix mix = sg_mix_of(model, animator, (1 - blend) * sage_sim_dt(entity.sim));
    const sage_mat4 *worlds = pose_nodes(job, &mix, model, nodes);
    sg_poses *poses = &job->view->poses;
    if (!worlds || !RESERVE(job, poses->items, count)) return;

    const sage_mat4 placement = placement_of(job, entity, items, count);
    for (sg_view_item *item = items; item != items + count; item++) {
        if (!can_pose(item, model)) continue;
        const uint32_t node = item->node - 1;
        const sg_skin *skin = model->nodes[node].skin;
        posed_item *posed = poses->items.items + poses->items.count++;
        sg_view_instance *instance = sg_view_instance_of(job->view, item);
        *posed =
            (posed_item){(size_t)(item - job->view->items.items), 0, add_weights(job, &mix, model, node)};
        // As glTF says, only its joints move a skinned mesh, and its own node does not.
        if (skin) posed->joints = add_joints(job, skin, worlds, nodes.first);
        const sage_mat4 matrix = skin ? placement : sage_mat4_mul(&placement, &worlds[node - nodes.first]);
        sg_view_instance_set_matrix(instance, item, &matrix);
        sg_bit_set_add(&job->view->changed, posed->index);
    }
}

static void pose_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    pose_job *job = user;
    const sage_animator_state *animators = states;
    for (size_t i = 0; i < count && !job->failed; i++)
        pose_entity(job, sage_sim_entity(job->request->sim, ids[i]), &animators[i]);
}

bool sg_view_pose(sg_view *view, const sg_view_request *request)
{
    pose_job job = {view, request, false};
    sg_sim_visit(request->sim, &sage_animator, pose_run, &job);
    const posed_item *posed = view->poses.items.items;
    for (size_t i = 0; i < view->poses.items.count; i++) {
        sg_view_item *item = view->items.items + posed[i].index;
        if (posed[i].joints) item->joints = view->poses.joints.items + posed[i].joints - 1;
        if (posed[i].weights) item->weights = view->poses.weights.items + posed[i].weights - 1;
    }
    return !job.failed;
}
