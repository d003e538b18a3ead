// The "node" behavior: an entity's place in the world, its mesh, and its parent and children.
//
// Read it with SAGE_GET(entity, sage_node). Change it with these calls or SAGE_SET, from behaviors or from
// outside. Each fails with NOT_FOUND if the entity is gone or has no node, and with INVALID for a number
// that is not finite. A body or character on the entity follows its node. A batch uses sage_batch_nodes.
#ifndef SAGE_NODE_H
#define SAGE_NODE_H

#include <sage/batch.h>
#include <sage/entity.h>
#include <sage/transform.h>

SAGE_BEGIN_DECLS

// Bytes in a node's `mesh`. sage_node_set_mesh and sage_mesh_key take longer names.
#define SAGE_MESH_KEY_SIZE 32
// Ancestors that a node may have.
#define SAGE_MAX_NODE_DEPTH 100

// The state of "node".
typedef struct sage_node_state {
    // Inside the parent, or in the world if there is none.
    sage_vec3 position;
    sage_quat rotation;
    sage_vec3 scale;

    uint32_t tint;                 // 0xRRGGBBAA in sRGB; multiplies the mesh's colours
    uint32_t outline;              // 0xRRGGBBAA; zero for none
    float glow;                    // multiplies emission; above 1, a primitive shines in its tint
    bool hidden;                   // hides the children too
    bool no_shadow;                // casts none
    uint16_t teleports;            // when this changes the node is drawn at its new place at once
    char mesh[SAGE_MESH_KEY_SIZE]; // a name in the level's mesh source, or empty

    // Writing `parent` attaches, keeping the local transform. The engine keeps the other three.
    sage_id parent, first_child, next_sibling, previous_sibling;
} sage_node_state;
SAGE_API extern const sage_behavior sage_node;

// Each gives the node's place in the world. All zero, or the identity, without a node.
SAGE_API sage_vec3 sage_node_position(sage_entity entity);
SAGE_API sage_quat sage_node_rotation(sage_entity entity);
SAGE_API sage_transform sage_node_transform(sage_entity entity);

// These move the node in the world, which is drawn as motion over the step. They fail with NOT_FOUND or
// INVALID.
SAGE_API sage_status sage_node_set_position(sage_entity entity, sage_vec3 position);
SAGE_API sage_status sage_node_set_rotation(sage_entity entity, sage_quat rotation);
SAGE_API sage_status sage_node_set_pose(sage_entity entity, sage_vec3 position, sage_quat rotation);
// Turns -Z toward a point in the world. Fails with NOT_FOUND or INVALID.
SAGE_API sage_status sage_node_look_at(sage_entity entity, sage_vec3 point);
// Puts the node somewhere in the world. Nothing is drawn, swept or pushed on the way. Fails with NOT_FOUND or
// INVALID.
SAGE_API sage_status sage_node_teleport(sage_entity entity, sage_vec3 position, sage_quat rotation);

// Each sets one field of the node, and fails with NOT_FOUND or INVALID.
SAGE_API sage_status sage_node_set_scale(sage_entity entity, sage_vec3 scale);
SAGE_API sage_status sage_node_set_visible(sage_entity entity, bool visible);
SAGE_API sage_status sage_node_set_tint(sage_entity entity, uint32_t rgba);
// Shows a mesh, or with NULL or "" none. A name that the mesh source lacks draws nothing, with one warning.
// Fails with NOT_FOUND.
SAGE_API sage_status sage_node_set_mesh(sage_entity entity, const char *name);
// What stands for a mesh's name in a node: the name if it fits, else its start and a hash of the whole.
SAGE_API void sage_mesh_key(const char *name, char key[SAGE_MESH_KEY_SIZE]);

// Which transform stays as it is when a node is attached.
typedef enum sage_keep { SAGE_KEEP_WORLD, SAGE_KEEP_LOCAL } sage_keep;

// Makes the entity its parent's last child. Despawning a node despawns its children, last first. Fails with
// INVALID for a cycle or for keeping the world transform under a scale of zero, or with LIMIT for depth.
SAGE_API sage_status sage_node_attach(sage_entity child, sage_entity parent, sage_keep keep);
// Takes a node from its parent, keeping the world transform. Detaching one with no parent succeeds. Fails
// with NOT_FOUND.
SAGE_API sage_status sage_node_detach(sage_entity child);
// These walk the hierarchy. The id is zero where there is no such entity.
SAGE_API sage_entity sage_node_parent(sage_entity entity);
SAGE_API sage_entity sage_node_first_child(sage_entity entity);
SAGE_API sage_entity sage_node_next_sibling(sage_entity entity);

// The nodes of a batch's run. They are read and written as they are inside their parents. Physics hears of
// the moves when it next steps.
typedef struct sage_nodes {
    const sage_node_state *states; // NULL if the class has no node
    // Private.
    sage_batch *batch;
    uint16_t *epochs;
    size_t count;
    uint16_t now;
} sage_nodes;
// Good until the batch returns.
SAGE_API sage_nodes sage_batch_nodes(sage_batch *batch);

// Each sets one field of one node of the run. With no such node, or a number that is not finite, it changes
// nothing, reports a failure as sage_batch_fail does, and returns INVALID.
SAGE_API sage_status sage_nodes_set_position(sage_nodes nodes, size_t index, sage_vec3 position);
SAGE_API sage_status sage_nodes_set_rotation(sage_nodes nodes, size_t index, sage_quat rotation);
SAGE_API sage_status sage_nodes_set_scale(sage_nodes nodes, size_t index, sage_vec3 scale);

SAGE_END_DECLS

#include <sage/node_inline.h>

#endif
