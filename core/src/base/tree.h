// An ordered set with logarithmic changes: a treap whose nodes are also chained in order. It holds no
// pointers, so copying its array copies it.
#ifndef SAGE_BASE_TREE_H
#define SAGE_BASE_TREE_H

#include "base/array.h"
#include "base/write_map.h"

// Ordered by group, then key, then detail.
typedef struct sg_item {
    uint64_t group, key;
    uint32_t detail;
    uint32_t value; // not part of the order
} sg_item;

typedef struct sg_node {
    sg_item item;
    uint32_t children[2];
    uint32_t successor;
    uint32_t sibling; // for the tree's owner, who chains each entity's nodes
} sg_node;

// Nodes are numbered from 1, so that zero can mean none.
typedef struct sg_tree {
    SG_ARRAY(sg_node) nodes;
    uint32_t root, first_free;
    sg_write_map *writes; // or NULL
} sg_tree;

static inline const sg_node *sg_node_at(const sg_tree *tree, uint32_t number)
{
    return &tree->nodes.items[number - 1];
}

static inline sg_node *sg_node_edit(sg_tree *tree, uint32_t number)
{
    sg_write_map_mark(tree->writes, number - 1);
    return &tree->nodes.items[number - 1];
}

// Adds an item that is not there yet, in reserved room.
uint32_t sg_tree_insert(sg_tree *tree, sg_item item);
void sg_tree_remove(sg_tree *tree, uint32_t number);
// Changes a node's group, keeping its number and sibling.
void sg_tree_regroup(sg_tree *tree, uint32_t number, uint64_t group);
// The first node at or after this group and key, or zero.
uint32_t sg_tree_seek(const sg_tree *tree, uint64_t group, uint64_t key);

#endif
