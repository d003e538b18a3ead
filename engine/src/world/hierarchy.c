// A node's children are a list in their own state. `next_sibling` ends at zero, and the first child's
// `previous_sibling` is the last child, so that both ends are one lookup away.
#include "world/world.h"

#include <sage/internal/hosting.h>

static const sage_node_state *node_of(sage_sim *sim, sage_id id)
{
    return sage_entity_get(sage_sim_entity(sim, id), &sage_node);
}

// Links change only in a node's hooks, where writing is allowed.
static sage_node_state *edit(sage_sim *sim, sage_id id)
{
    return sg_entity_mutate(sage_sim_entity(sim, id), &sage_node);
}

uint32_t sg_hierarchy_depth(sage_sim *sim, const sage_node_state *node)
{
    uint32_t depth = 0;
    for (; node && node->parent && depth <= SAGE_MAX_NODE_DEPTH; node = node_of(sim, node->parent)) depth++;
    return depth;
}

static uint32_t height_of(sage_sim *sim, const sage_node_state *node)
{
    uint32_t height = 0;
    for (node = node_of(sim, node->first_child); node; node = node_of(sim, node->next_sibling)) {
        const uint32_t through = height_of(sim, node) + 1;
        if (through > height) height = through;
    }
    return height;
}

sage_status sg_hierarchy_check_parent(sage_entity child, const sage_node_state *node, sage_id parent,
                                      sage_error *error)
{
    if (!parent) return SAGE_OK;
    sage_sim *sim = child.sim;
    const sage_node_state *above = node_of(sim, parent);
    if (!above || !sage_entity_is_alive(sage_sim_entity(sim, parent))) {
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the parent %llu is gone or has no node", parent);
    }
    for (sage_id id = parent; id; id = node_of(sim, id)->parent) {
        if (id == child.id) {
            return sage_error_set(error, SAGE_ERROR_INVALID, "a node under itself would make a cycle");
        }
    }
    if (sg_hierarchy_depth(sim, above) + 1 + height_of(sim, node) > SAGE_MAX_NODE_DEPTH) {
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a node can have at most %d ancestors",
                              SAGE_MAX_NODE_DEPTH);
    }
    return SAGE_OK;
}

void sg_hierarchy_link(sage_entity child, sage_node_state *node)
{
    if (!node->parent) return;
    sage_node_state *parent = edit(child.sim, node->parent);
    sage_node_state *first = edit(child.sim, parent->first_child);
    if (first) {
        node->previous_sibling = first->previous_sibling;
        edit(child.sim, first->previous_sibling)->next_sibling = child.id;
        first->previous_sibling = child.id;
    } else {
        parent->first_child = node->previous_sibling = child.id;
    }
}

static void cut(sage_entity child, sage_node_state *node, sage_node_state *parent)
{
    if (parent->first_child == child.id) {
        parent->first_child = node->next_sibling;
    } else {
        edit(child.sim, node->previous_sibling)->next_sibling = node->next_sibling;
    }
    sage_node_state *after = edit(child.sim, node->next_sibling ? node->next_sibling : parent->first_child);
    if (after) after->previous_sibling = node->previous_sibling;
    node->next_sibling = node->previous_sibling = 0;
}

void sg_hierarchy_unlink(sage_entity child, sage_node_state *node, sage_id parent)
{
    if (node->previous_sibling) cut(child, node, edit(child.sim, parent));
}

void sg_hierarchy_despawn_children(sage_entity parent, sage_node_state *node)
{
    while (node->first_child) {
        const sage_id id = node_of(parent.sim, node->first_child)->previous_sibling;
        const sage_entity child = sage_sim_entity(parent.sim, id);
        sage_entity_despawn(child);

        // It is still listed if its own despawn began first and led here, or if it could not despawn.
        sage_node_state *left = edit(parent.sim, id);
        if (left && left->parent == parent.id && left->previous_sibling) {
            const sage_transform world = sg_node_world(parent.sim, left);
            cut(child, left, node);
            sg_node_set_local(left, &world);
            left->parent = 0;
        }
    }
}

typedef struct audit {
    sage_sim *sim;
    size_t with_parent, listed;
    sage_id broken;
} audit;

static bool list_is_sound(audit *found, sage_id id, const sage_node_state *node)
{
    const sage_node_state *first = node_of(found->sim, node->first_child);
    sage_id previous = 0;
    for (sage_id at = node->first_child; at; found->listed++) {
        const sage_node_state *child = node_of(found->sim, at);
        if (!child || child->parent != id) return false;
        if (previous && (child == first || child->previous_sibling != previous)) return false;
        previous = at;
        at = child->next_sibling;
    }
    return !first || first->previous_sibling == previous;
}

static void audit_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    audit *found = user;
    const sage_node_state *node = states;
    for (size_t i = 0; i < count && !found->broken; i++, node++) {
        const sage_transform local = sg_node_local(node);
        found->with_parent += node->parent != 0;
        const bool placed = node->parent ? node_of(found->sim, node->parent) != NULL
                                         : !node->next_sibling && !node->previous_sibling;
        if (!placed || !sage_transform_is_finite(&local) || !list_is_sound(found, ids[i], node) ||
            sg_hierarchy_depth(found->sim, node) > SAGE_MAX_NODE_DEPTH) {
            found->broken = ids[i];
        }
    }
}

sage_status sg_hierarchy_check(sage_sim *sim, sage_error *error)
{
    audit found = {.sim = sim};
    sg_sim_visit(sim, &sage_node, audit_run, &found);
    if (found.broken) {
        char name[2 * SAGE_NAME_SIZE];
        sage_entity_describe(sage_sim_entity(sim, found.broken), name, sizeof name);
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the node of %s has a damaged transform or family",
                              name);
    }
    if (found.listed != found.with_parent) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "a node is missing from its parent's children");
    }
    return SAGE_OK;
}
