#include "base/tree.h"

#include <sage/bytes.h>

#include <assert.h>

static bool precedes(const sg_item *a, const sg_item *b)
{
    if (a->group != b->group) return a->group < b->group;
    return a->key != b->key ? a->key < b->key : a->detail < b->detail;
}

// From the node's number and not its item, so that keys can be renumbered in place.
static uint64_t priority(uint32_t number)
{
    return sage_hash_u64(0, number);
}

static uint32_t predecessor(const sg_tree *tree, const sg_item *item)
{
    uint32_t found = 0;
    for (uint32_t number = tree->root; number;) {
        const sg_node *node = sg_node_at(tree, number);
        const bool before = precedes(&node->item, item);
        if (before) found = number;
        number = node->children[before];
    }
    return found;
}

uint32_t sg_tree_seek(const sg_tree *tree, uint64_t group, uint64_t key)
{
    const sg_item item = {.group = group, .key = key};
    uint32_t found = 0;
    for (uint32_t number = tree->root; number;) {
        const sg_node *node = sg_node_at(tree, number);
        const bool before = precedes(&node->item, &item);
        if (!before) found = number;
        number = node->children[before];
    }
    return found;
}

// The link on the way to a node that leads to it, or else to the first node that does not outrank it.
static uint32_t *link_to(sg_tree *tree, uint32_t number)
{
    const sg_item *item = &sg_node_at(tree, number)->item;
    const uint64_t rank = priority(number);
    uint32_t above = 0;
    bool side = false;
    for (uint32_t at = tree->root; at && priority(at) > rank; at = sg_node_at(tree, at)->children[side]) {
        above = at;
        side = precedes(&sg_node_at(tree, at)->item, item);
    }
    return above ? &sg_node_edit(tree, above)->children[side] : &tree->root;
}

static void link_node(sg_tree *tree, uint32_t number)
{
    sg_node *node = sg_node_edit(tree, number);
    const uint32_t previous = predecessor(tree, &node->item);
    node->successor = previous ? sg_node_at(tree, previous)->successor : sg_tree_seek(tree, 0, 0);
    if (previous) sg_node_edit(tree, previous)->successor = number;

    uint32_t *link = link_to(tree, number);
    // What hung here is split into the new node's two sides.
    uint32_t rest = *link;
    *link = number;
    uint32_t *sides[2] = {&node->children[0], &node->children[1]};
    while (rest) {
        sg_node *below = sg_node_edit(tree, rest);
        const bool before = precedes(&below->item, &node->item);
        *sides[!before] = rest;
        sides[!before] = &below->children[before];
        rest = below->children[before];
    }
    *sides[0] = *sides[1] = 0;
}

static void unlink_node(sg_tree *tree, uint32_t number)
{
    const sg_node *node = sg_node_at(tree, number);
    const uint32_t previous = predecessor(tree, &node->item);
    if (previous) sg_node_edit(tree, previous)->successor = node->successor;

    uint32_t *link = link_to(tree, number);
    assert(*link == number);
    uint32_t sides[2] = {node->children[0], node->children[1]};
    while (sides[0] && sides[1]) {
        const bool side = priority(sides[1]) > priority(sides[0]);
        *link = sides[side];
        link = &sg_node_edit(tree, sides[side])->children[!side];
        sides[side] = *link;
    }
    *link = sides[0] | sides[1];
}

uint32_t sg_tree_insert(sg_tree *tree, sg_item item)
{
    uint32_t number = tree->first_free;
    if (number)
        tree->first_free = sg_node_at(tree, number)->successor;
    else
        number = (uint32_t)++tree->nodes.count;
    *sg_node_edit(tree, number) = (sg_node){.item = item};
    link_node(tree, number);
    return number;
}

void sg_tree_remove(sg_tree *tree, uint32_t number)
{
    unlink_node(tree, number);
    sg_node_edit(tree, number)->successor = tree->first_free;
    tree->first_free = number;
}

void sg_tree_regroup(sg_tree *tree, uint32_t number, uint64_t group)
{
    unlink_node(tree, number);
    sg_node_edit(tree, number)->item.group = group;
    link_node(tree, number);
}
