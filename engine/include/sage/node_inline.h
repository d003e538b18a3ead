// Private: the usual case of the commonest calls of node.h, with no call. Any release may change all of it.
#ifndef SAGE_NODE_INLINE_H
#define SAGE_NODE_INLINE_H

#include <sage/inline.h>
#include <sage/node.h>

SAGE_BEGIN_DECLS

// The sum is finite only if every term is. If it overflows, the caller's long way decides.
static inline bool sg_vec3_is_surely_finite(sage_vec3 v)
{
    return isfinite(v.x + v.y + v.z);
}

static inline bool sg_quat_is_unit(sage_quat q)
{
    return fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 2e-6F;
}

// The node of the entity whose update is running, if it has no parent.
static inline const sage_node_state *sg_own_root_node(sage_entity entity)
{
    const sg_column_layout *layout = sg_own_layout(entity, &sage_node);
    if (!layout) return NULL;
    const sage_node_state *node = (const sage_node_state *)sg_own_state(entity.sim, layout);
    return node->parent ? NULL : node;
}

// The same to write, if no body or the like has to hear of that.
static inline sage_node_state *sg_own_free_node(sage_entity entity)
{
    const sg_column_layout *layout = sg_own_layout(entity, &sage_node);
    if (!layout || layout->needed || sg_head_of(entity.sim)->frozen) return NULL;
    sage_node_state *node = (sage_node_state *)sg_own_state(entity.sim, layout);
    if (node->parent) return NULL;
    sg_own_mark_written(entity.sim, layout);
    return node;
}

static inline sage_vec3 sg_node_position_inline(sage_entity entity)
{
    const sage_node_state *node = sg_own_root_node(entity);
    return node ? node->position : sage_node_position(entity);
}

static inline sage_quat sg_node_rotation_inline(sage_entity entity)
{
    const sage_node_state *node = sg_own_root_node(entity);
    return node ? node->rotation : sage_node_rotation(entity);
}

static inline sage_status sg_node_set_position_inline(sage_entity entity, sage_vec3 position)
{
    sage_node_state *node = sg_vec3_is_surely_finite(position) ? sg_own_free_node(entity) : NULL;
    if (!node) return sage_node_set_position(entity, position);
    node->position = position;
    return SAGE_OK;
}

static inline sage_status sg_node_set_rotation_inline(sage_entity entity, sage_quat rotation)
{
    sage_node_state *node = sg_quat_is_unit(rotation) ? sg_own_free_node(entity) : NULL;
    if (!node) return sage_node_set_rotation(entity, rotation);
    node->rotation = rotation;
    return SAGE_OK;
}

static inline sage_status sg_node_set_pose_inline(sage_entity entity, sage_vec3 position, sage_quat rotation)
{
    const bool plain = sg_vec3_is_surely_finite(position) && sg_quat_is_unit(rotation);
    sage_node_state *node = plain ? sg_own_free_node(entity) : NULL;
    if (!node) return sage_node_set_pose(entity, position, rotation);
    node->position = position;
    node->rotation = rotation;
    return SAGE_OK;
}

static inline sage_node_state *sg_nodes_edit(sage_nodes nodes, size_t index)
{
    nodes.epochs[index] = nodes.now;
    return (sage_node_state *)(uintptr_t)(nodes.states + index); // NOLINT(performance-no-int-to-ptr)
}

// The long ways fetch the run again, so that a loop can keep its own copy in registers.
static inline sage_status sg_nodes_set_position_inline(sage_nodes nodes, size_t index, sage_vec3 position)
{
    if (index >= nodes.count || !sg_vec3_is_surely_finite(position))
        return sage_nodes_set_position(sage_batch_nodes(nodes.batch), index, position);
    sg_nodes_edit(nodes, index)->position = position;
    return SAGE_OK;
}

static inline sage_status sg_nodes_set_rotation_inline(sage_nodes nodes, size_t index, sage_quat rotation)
{
    if (index >= nodes.count || !sg_quat_is_unit(rotation))
        return sage_nodes_set_rotation(sage_batch_nodes(nodes.batch), index, rotation);
    sg_nodes_edit(nodes, index)->rotation = rotation;
    return SAGE_OK;
}

#define sage_node_position(...) sg_node_position_inline(__VA_ARGS__)
#define sage_node_rotation(...) sg_node_rotation_inline(__VA_ARGS__)
#define sage_node_set_position(...) sg_node_set_position_inline(__VA_ARGS__)
#define sage_node_set_rotation(...) sg_node_set_rotation_inline(__VA_ARGS__)
#define sage_node_set_pose(...) sg_node_set_pose_inline(__VA_ARGS__)
#define sage_nodes_set_position(...) sg_nodes_set_position_inline(__VA_ARGS__)
#define sage_nodes_set_rotation(...) sg_nodes_set_rotation_inline(__VA_ARGS__)

SAGE_END_DECLS

#endif
