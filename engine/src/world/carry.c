// Carries persistent entities from one world into the next.
#include "world/world.h"

#include <sage/internal/hosting.h>
#include <sage/sage.h>

static bool is_carried(sage_entity entity)
{
    for (; entity.id && sage_entity_is_alive(entity); entity = sage_node_parent(entity)) {
        if (sage_entity_has_tag(entity, SAGE_PERSISTENT)) return true;
    }
    return false;
}

// The new world hands out the ids of those left behind again, so a field must not keep one.
static void forget_other(void *from, sage_id *id)
{
    if (!is_carried(sage_sim_entity(from, *id))) *id = 0;
}

static void make_root(sage_entity entity, sage_node_state *node, const sage_spawn_point *point)
{
    const sage_transform world = sage_node_transform(entity);
    sg_node_set_local(node, &world);
    node->next_sibling = node->previous_sibling = 0;
    if (point) {
        node->position = point->transform.position;
        node->rotation = point->transform.rotation;
    }
}

static void loosen(sage_joint_state *joint, const sage_joint_state *before)
{
    if (before->body && !joint->body) joint->body = SG_NOBODY;
    if (before->other && !joint->other) joint->other = SG_NOBODY + 1;
    if (!joint->other) joint->tied = false; // its place was in the old world
}

static sage_status add(sg_builder *builder, sage_sim *into, sage_entity entity, const sage_spawn_point *point)
{
    const sage_allocator *allocator = &sg_world_of(into)->allocator;
    sg_stash stash = {0};
    const sg_entity_record record = sg_entity_copy(entity, &stash, allocator);
    sage_status status = stash.failed ? sg_sim_raise(into, SAGE_ERROR_MEMORY, "out of memory") : SAGE_OK;
    if (!status) {
        sg_visit_record(&record, &(sg_reference_visitor){.id = forget_other, .user = entity.sim});
        sage_node_state *node = sg_record_state(&record, &sage_node);
        sage_joint_state *joint = sg_record_state(&record, &sage_joint);
        if (node && !node->parent) make_root(entity, node, point);
        if (joint) loosen(joint, SAGE_GET(entity, sage_joint));
        status = sg_builder_add(builder, &record);
    }
    sg_stash_free(&stash, allocator);
    return status;
}

sage_status sg_world_carry(sage_sim *into, sage_sim *from, const sage_spawn_point *point, sage_error *error)
{
    sg_builder *builder = sg_builder_create(into, 0, sg_sim_random_state(into));
    sage_snapshot *snapshot = sage_snapshot_create(into);
    sage_status status = builder && snapshot ? SAGE_OK : SAGE_ERROR_MEMORY;
    SAGE_EACH (entity, from, .tag = NULL) {
        if (!status && is_carried(entity)) status = add(builder, into, entity, point);
    }
    if (!status) status = sg_builder_finish(builder, snapshot);
    if (!status) status = sage_sim_restore(into, snapshot);
    sage_snapshot_destroy(snapshot);
    sg_builder_destroy(builder);
    if (status)
        sage_error_set(error, status, "carrying persistent entities: %s", sage_sim_error(into)->message);
    return status;
}
