#include "spatial.h"

#include <float.h>

// Codes count quarters of a metre and repeat every 16 km, which only makes some boxes larger.
#define CELLS_A_METRE 4.0F
#define FARTHEST 1e8F
// Room for this many times the leaves that would do if all were full.
#define SPARE_LEAVES 3

static const sg_corners nothing = {{FLT_MAX, FLT_MAX, FLT_MAX, 0}, {-FLT_MAX, -FLT_MAX, -FLT_MAX, 0}};

static void give_back(sg_spatial_index *index, uint32_t node)
{
    index->nodes.items[node].parent = index->first_free[node & 1];
    index->first_free[node & 1] = node;
}

static uint32_t take(sg_spatial_index *index, bool inner)
{
    const uint32_t node = index->first_free[inner];
    index->first_free[inner] = index->nodes.items[node].parent;
    index->nodes.items[node] = (sg_spatial_node){.box = nothing};
    if (!inner) index->leaves.items[node / 2] = (sg_spatial_leaf){0};
    return node;
}

bool sg_spatial_reserve(sg_spatial_index *index, const sage_allocator *allocator, size_t count)
{
    const size_t leaves = SPARE_LEAVES * (count / SG_LEAF_SIZE + 2);
    if (!SG_RESERVE(allocator, index->node_of, count) || !SG_RESERVE(allocator, index->leaves, leaves) ||
        !SG_RESERVE(allocator, index->nodes, 2 * leaves))
        return false;
    for (size_t node = 2 * leaves; node-- > index->nodes.count && node;) give_back(index, (uint32_t)node);
    if (index->nodes.count < 2 * leaves) index->nodes.count = 2 * leaves;
    return true;
}

void sg_spatial_clear(sg_spatial_index *index)
{
    index->nodes.count = index->root = index->first_free[0] = index->first_free[1] = 0;
}

void sg_spatial_free(sg_spatial_index *index, const sage_allocator *allocator)
{
    sage_free(allocator, index->nodes.items);
    sage_free(allocator, index->leaves.items);
    sage_free(allocator, index->node_of.items);
}

// The low 16 bits of a coordinate's cell, each followed by two zeros.
static uint64_t spread(float coordinate)
{
    uint64_t bits = (uint32_t)(int32_t)(sage_clampf(coordinate, -FARTHEST, FARTHEST) * CELLS_A_METRE);
    bits = (bits + 0x8000) & 0xFFFF;
    bits = (bits | bits << 16) & 0x0000FF0000FF;
    bits = (bits | bits << 8) & 0x00F00F00F00F;
    bits = (bits | bits << 4) & 0x0C30C30C30C3;
    return (bits | bits << 2) & 0x249249249249;
}

// Size comes first, so that a floor does not swell the box of the pebbles on it. The place comes last, so
// that a heap at one point can still be split.
static uint64_t key_of(const sg_view_instance *instance, uint32_t place)
{
    const uint64_t size = (uint64_t)(instance->reach > 8) + (instance->reach > 32) + (instance->reach > 128);
    const sage_vec3 at = instance->position;
    return size << 62 | (spread(at.y) << 2 | spread(at.z) << 1 | spread(at.x)) << 14 | (place & 0x3FFF);
}

// With a margin, so that a small move stays inside.
static sg_corners padded(const sg_view_instance *instance)
{
    const sg_corners box = sg_corners_of(instance);
    const float margin = instance->reach / 4;
    return (sg_corners){box.low - margin, box.high + margin};
}

static uint64_t highest_bit(uint64_t bits)
{
    return (uint64_t)1 << (63 - __builtin_clzll(bits));
}

static void put(sg_spatial_index *index, uint32_t node, uint32_t place, uint32_t kind, uint64_t key)
{
    sg_spatial_leaf *leaf = &index->leaves.items[node / 2];
    uint32_t at = leaf->count++;
    for (; at && leaf->kinds[at - 1] > kind; at--) {
        leaf->places[at] = leaf->places[at - 1];
        leaf->kinds[at] = leaf->kinds[at - 1];
        leaf->keys[at] = leaf->keys[at - 1];
    }
    const uint64_t bit = (uint64_t)1 << at;
    leaf->run_ends = (leaf->run_ends & (bit - 1)) | bit | (leaf->run_ends & ~(bit - 1)) << 1;
    if (at && leaf->kinds[at - 1] == kind) leaf->run_ends &= ~(bit >> 1);
    leaf->places[at] = place;
    leaf->kinds[at] = kind;
    leaf->keys[at] = key;
    index->node_of.items[place] = node;
}

// Puts `to` where `from` hangs in the tree.
static void replace(sg_spatial_index *index, uint32_t from, uint32_t to)
{
    sg_spatial_node *nodes = index->nodes.items;
    const uint32_t parent = nodes[to].parent = nodes[from].parent;
    *(parent ? &nodes[parent].children[nodes[parent].children[1] == from] : &index->root) = to;
}

// Puts a new node above `node`. Its other child is an empty leaf, which `bit` of `key` chooses.
static uint32_t fork_at(sg_spatial_index *index, uint32_t node, uint64_t key, uint64_t bit)
{
    sg_spatial_node *nodes = index->nodes.items;
    const uint32_t fork = take(index, true), leaf = take(index, false);
    const bool side = key & bit;
    nodes[fork] = (sg_spatial_node){.box = nodes[node].box, .key = key, .bit = bit};
    replace(index, node, fork);
    nodes[fork].children[side] = leaf;
    nodes[fork].children[!side] = node;
    nodes[leaf].parent = nodes[node].parent = fork;
    return fork;
}

// Returns the node above the halves, or zero if all its keys are the same.
static uint32_t split(sg_spatial_index *index, const sg_view_instance *instances, uint32_t node)
{
    const sg_spatial_leaf full = index->leaves.items[node / 2];
    uint64_t differing = 0;
    for (size_t i = 0; i < SG_LEAF_SIZE; i++) differing |= full.keys[i] ^ full.keys[0];
    if (!differing) return 0;
    sg_spatial_node *nodes = index->nodes.items;
    const uint32_t fork = fork_at(index, node, full.keys[0], highest_bit(differing));
    index->leaves.items[node / 2] = (sg_spatial_leaf){0};
    nodes[node].box = nothing;
    for (size_t i = 0; i < SG_LEAF_SIZE; i++) {
        const uint32_t half = nodes[fork].children[(full.keys[i] & nodes[fork].bit) != 0];
        put(index, half, full.places[i], full.kinds[i], full.keys[i]);
        // An instance may have moved out, and not have been looked at yet.
        const sg_corners box = padded(&instances[full.places[i]]);
        nodes[half].box =
            sg_corners_join(nodes[half].box, (sg_corners){sg_lanes_max(box.low, nodes[fork].box.low),
                                                          sg_lanes_min(box.high, nodes[fork].box.high)});
    }
    return fork;
}

// The leaf for a key, with room in it, or zero.
static uint32_t find_leaf(sg_spatial_index *index, const sg_view_instance *instances, uint64_t key)
{
    if (!index->root) index->root = take(index, false);
    uint32_t at = index->root;
    while (at) {
        const sg_spatial_node *node = &index->nodes.items[at];
        const uint64_t differing = (key ^ node->key) & ~(node->bit | (node->bit - 1));
        // There are as many free nodes for forks as for leaves, or more.
        const bool has_room = index->first_free[0];
        if (at & 1 && !differing)
            at = node->children[(key & node->bit) != 0];
        else if (at & 1)
            at = has_room ? fork_at(index, at, key, highest_bit(differing)) : 0;
        else if (index->leaves.items[at / 2].count == SG_LEAF_SIZE)
            at = has_room ? split(index, instances, at) : 0;
        else
            break;
    }
    return at;
}

bool sg_spatial_add(sg_spatial_index *index, const sg_view_instance *instances, uint32_t place, uint32_t kind)
{
    const sg_view_instance *instance = &instances[place];
    if (!isfinite(instance->position.x + instance->position.y + instance->position.z + 4 * instance->reach))
        return false;
    const uint64_t key = key_of(instance, place);
    const uint32_t leaf = find_leaf(index, instances, key);
    if (!leaf) return false;
    put(index, leaf, place, kind, key);
    sg_spatial_node *nodes = index->nodes.items;
    const sg_corners box = padded(instance);
    for (uint32_t at = leaf; at && !sg_corners_hold(nodes[at].box, box); at = nodes[at].parent)
        nodes[at].box = sg_corners_join(nodes[at].box, box);
    return true;
}

// Lets a leaf's sibling take their parent's position.
static void drop_leaf(sg_spatial_index *index, uint32_t node, uint32_t sibling)
{
    sg_spatial_node *nodes = index->nodes.items;
    const uint32_t parent = nodes[node].parent;
    replace(index, parent, sibling);
    give_back(index, parent);
    give_back(index, node);
    for (uint32_t at = nodes[sibling].parent; at; at = nodes[at].parent)
        nodes[at].box = sg_corners_join(nodes[nodes[at].children[0]].box, nodes[nodes[at].children[1]].box);
}

void sg_spatial_remove(sg_spatial_index *index, uint32_t place)
{
    const uint32_t node = index->node_of.items[place];
    sg_spatial_leaf *leaf = &index->leaves.items[node / 2];
    uint32_t at = 0;
    while (leaf->places[at] != place) at++;
    const uint64_t before = ((uint64_t)1 << at) - 1, ends = leaf->run_ends;
    leaf->run_ends = (ends & before) | (ends & ~before) >> 1;
    const size_t after = --leaf->count - at;
    memmove(leaf->places + at, leaf->places + at + 1, after * sizeof *leaf->places);
    memmove(leaf->kinds + at, leaf->kinds + at + 1, after * sizeof *leaf->kinds);
    memmove(leaf->keys + at, leaf->keys + at + 1, after * sizeof *leaf->keys);

    sg_spatial_node *nodes = index->nodes.items;
    const uint32_t parent = nodes[node].parent;
    if (!leaf->count) nodes[node].box = nothing;
    if (!parent) return;
    const uint32_t sibling = nodes[parent].children[nodes[parent].children[0] == node];
    if (leaf->count) {
        if (sibling & 1 || leaf->count + index->leaves.items[sibling / 2].count > SG_LEAF_SIZE / 2) return;
        for (size_t i = 0; i < leaf->count; i++)
            put(index, sibling, leaf->places[i], leaf->kinds[i], leaf->keys[i]);
        nodes[sibling].box = sg_corners_join(nodes[sibling].box, nodes[node].box);
    }
    drop_leaf(index, node, sibling);
}
