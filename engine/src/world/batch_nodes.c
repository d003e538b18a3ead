// Nodes as a batch sees them. Physics needs no word of a move: each step compares its bodies with their
// nodes.
#include "world/world.h"

#include <sage/internal/hosting.h>

sage_nodes sage_batch_nodes(sage_batch *batch)
{
    const sg_batch_column column = sg_batch_column_of(batch, &sage_node);
    return (sage_nodes){column.states, batch, column.epochs, column.count, column.now};
}

// NULL after a failure.
static sage_node_state *edit(sage_nodes nodes, size_t index, bool finite, const char *field)
{
    if (!nodes.states)
        sage_batch_fail(nodes.batch, index, "its class has no node");
    else if (index >= nodes.count)
        sage_batch_fail(nodes.batch, index, "index %zu is past a batch of %zu", index, nodes.count);
    else if (!finite)
        sage_batch_fail(nodes.batch, index, "node.%s must be finite", field);
    else
        return sg_nodes_edit(nodes, index);
    return NULL;
}

sage_status(sage_nodes_set_position)(sage_nodes nodes, size_t index, sage_vec3 position)
{
    sage_node_state *node = edit(nodes, index, sage_vec3_is_finite(position), "position");
    if (node) node->position = position;
    return node ? SAGE_OK : SAGE_ERROR_INVALID;
}

sage_status(sage_nodes_set_rotation)(sage_nodes nodes, size_t index, sage_quat rotation)
{
    sage_node_state *node = edit(nodes, index, sage_quat_is_finite(rotation), "rotation");
    if (node) node->rotation = sg_node_rotation_of(rotation);
    return node ? SAGE_OK : SAGE_ERROR_INVALID;
}

sage_status sage_nodes_set_scale(sage_nodes nodes, size_t index, sage_vec3 scale)
{
    sage_node_state *node = edit(nodes, index, sage_vec3_is_finite(scale), "scale");
    if (node) node->scale = scale;
    return node ? SAGE_OK : SAGE_ERROR_INVALID;
}
