#include "math/compose.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/internal/hosting.h>

#include <string.h>

SAGE_STRUCT(sage_node_state, position, rotation, scale, tint, outline, glow, hidden, no_shadow, teleports,
            mesh, SAGE_ID(parent), SAGE_ID(first_child), SAGE_ID(next_sibling), SAGE_ID(previous_sibling));

static const sage_node_state *node_of(sage_entity entity)
{
    return entity.sim ? sage_entity_get(entity, &sage_node) : NULL;
}

void sg_node_set_local(sage_node_state *node, const sage_transform *transform)
{
    node->position = transform->position;
    node->rotation = transform->rotation;
    node->scale = transform->scale;
}

static const sage_node_state *parent_of(sage_sim *sim, const sage_node_state *node)
{
    return node->parent ? node_of(sage_sim_entity(sim, node->parent)) : NULL;
}

// A node's world transform, and whether that leaves out a shear which its children's positions need.
static sage_transform combined(sage_sim *sim, const sage_node_state *node, bool *sheared)
{
    const sage_transform local = sg_node_local(node);
    const sage_node_state *parent = parent_of(sim, node);
    if (!parent) return local;
    const sage_transform above = combined(sim, parent, sheared);
    *sheared = *sheared || !sg_is_even_scale(parent->scale);
    return sage_transform_combine(&above, &local);
}

static sage_vec3 point_in_world(sage_sim *sim, const sage_node_state *node, sage_vec3 point)
{
    for (; node; node = parent_of(sim, node)) {
        const sage_transform local = sg_node_local(node);
        point = sage_transform_point(&local, point);
    }
    return point;
}

static sage_vec3 point_inside(sage_sim *sim, const sage_node_state *node, sage_vec3 point)
{
    if (!node) return point;
    const sage_transform local = sg_node_local(node), outer = {point_inside(sim, parent_of(sim, node), point),
                                                               local.rotation, local.scale};
    return sage_transform_relative(&local, &outer).position;
}

sage_transform sg_node_world(sage_sim *sim, const sage_node_state *node)
{
    const sage_transform local = sg_node_local(node);
    const sage_node_state *parent = parent_of(sim, node);
    if (!parent) return local;
    bool sheared = false;
    const sage_transform above = combined(sim, parent, &sheared);
    sage_transform world = sage_transform_combine(&above, &local);
    if (sheared) world.position = point_in_world(sim, parent, local.position);
    return world;
}

// A pose in the world as it is inside the node's parent.
static sage_transform inside_parent(sage_sim *sim, const sage_node_state *node, sage_transform world)
{
    const sage_node_state *parent = parent_of(sim, node);
    if (!parent) return world;
    bool sheared = false;
    const sage_transform above = combined(sim, parent, &sheared);
    sage_transform local = sage_transform_relative(&above, &world);
    if (sheared) local.position = point_inside(sim, parent, world.position);
    return local;
}

bool sg_node_place(sage_sim *sim, sage_node_state *node, sage_vec3 position, sage_quat rotation)
{
    const sage_transform local = inside_parent(sim, node, (sage_transform){position, rotation, node->scale});
    if (!sage_vec3_is_finite(local.position) || !sage_quat_is_finite(local.rotation)) return false;
    node->position = local.position;
    node->rotation = local.rotation;
    return true;
}

// The name of a field that is not finite, or NULL.
static const char *bad_number(const sage_node_state *node)
{
    if (!sage_vec3_is_finite(node->position)) return "position";
    if (!sage_quat_is_finite(node->rotation)) return "rotation";
    if (!sage_vec3_is_finite(node->scale)) return "scale";
    return isfinite(node->glow) ? NULL : "glow";
}

static bool accept(sage_entity self, sage_node_state *node, sage_id old_parent)
{
    const char *field = bad_number(node);
    if (field) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID, "node.%s must be finite", field);
        return false;
    }
    node->rotation = sg_node_rotation_of(node->rotation);
    if (node->parent == old_parent) return true;
    sage_error error;
    if (!sg_hierarchy_check_parent(self, node, node->parent, &error)) return true;
    sage_entity_fail_with(self, error.status, "%s", error.message);
    return false;
}

static void spawned(sage_entity self, sage_node_state *node)
{
    // State copied from another entity brings that one's links along.
    node->first_child = node->next_sibling = node->previous_sibling = 0;
    if (accept(self, node, 0)) sg_hierarchy_link(self, node);
}

static void despawned(sage_entity self, sage_node_state *node)
{
    sg_hierarchy_despawn_children(self, node);
    sg_hierarchy_unlink(self, node, node->parent);
}

static bool has_moved(const sage_node_state *node, const sage_node_state *before)
{
    return memcmp(node, before, sizeof(sage_transform)) != 0 || node->parent != before->parent ||
           node->teleports != before->teleports;
}

static bool is_watched(sage_entity entity)
{
    const sg_world *world = sg_world_of(entity.sim);
    for (size_t i = 0; world && i < world->node_watchers.count; i++)
        if (world->node_watchers.items[i].watches(entity)) return true;
    return false;
}

static sage_status tell_watchers(sage_entity entity, bool teleported, sage_error *error)
{
    const sg_world *world = sg_world_of(entity.sim);
    sage_status status = SAGE_OK;
    for (size_t i = 0; world && !status && i < world->node_watchers.count; i++) {
        const sg_node_watcher *watcher = &world->node_watchers.items[i];
        if (watcher->watches(entity)) status = watcher->moved(watcher->user, entity, teleported, error);
    }
    return status;
}

static void written(sage_entity self, sage_node_state *node, const sage_node_state *before)
{
    if (node->first_child != before->first_child || node->next_sibling != before->next_sibling ||
        node->previous_sibling != before->previous_sibling) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "a node's children and siblings follow from node.parent");
        return;
    }
    if (!accept(self, node, before->parent)) return;
    const bool teleported = node->teleports != before->teleports || node->parent != before->parent;
    sage_error error;
    if (has_moved(node, before) && tell_watchers(self, teleported, &error)) {
        sage_entity_fail_with(self, error.status, "%s", error.message);
        return;
    }
    if (node->parent != before->parent) {
        sg_hierarchy_unlink(self, node, before->parent);
        sg_hierarchy_link(self, node);
    }
}

SAGE_BEHAVIOR_AS(sage_node, "node", sage_node_state, SAGE_LIBRARY_,
                 SAGE_DEFAULTS(.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}, .tint = UINT32_MAX, .glow = 1),
                 SAGE_ON_SPAWN(spawned), SAGE_ON_DESPAWN(despawned), SAGE_ON_WRITE(written));

// Copies the state for editing.
static sage_status edit(sage_entity entity, sage_node_state *draft)
{
    const sage_node_state *node = node_of(entity);
    if (node) {
        *draft = *node;
        return SAGE_OK;
    }
    if (entity.sim) {
        char name[2 * SAGE_NAME_SIZE];
        sage_entity_describe(entity, name, sizeof name);
        sg_sim_raise(entity.sim, SAGE_ERROR_NOT_FOUND, "%s is gone or has no node", name);
    }
    return SAGE_ERROR_NOT_FOUND;
}

// Writes the fields that differ through the core, which records the change and runs `written`.
static sage_status commit_fields(sage_entity entity, const sage_node_state *draft)
{
    sage_override changes[16] = {{0}};
    size_t count = 0;
    const char *old = (const char *)node_of(entity), *new = (const char *)draft;
    for (const sage_field *field = sage_node.state->fields; field->name; field++) {
        if (memcmp(old + field->offset, new + field->offset, field->size) == 0) continue;
        changes[count++] = (sage_override){new + field->offset, field->size, field->offset, &sage_node, NULL};
    }
    return sage_entity_set(entity, changes);
}

// For edits that keep the parent. A behavior's plain move, the common case, is a copy.
static sage_status commit(sage_entity entity, sage_node_state *draft)
{
    if (!sg_sim_is_inside(entity.sim) || bad_number(draft) || is_watched(entity)) {
        return commit_fields(entity, draft);
    }
    sage_node_state *node = sg_entity_mutate(entity, &sage_node);
    if (!node) return commit_fields(entity, draft);
    draft->rotation = sg_node_rotation_of(draft->rotation);
    *node = *draft;
    return SAGE_OK;
}

sage_transform sage_node_transform(sage_entity entity)
{
    const sage_node_state *node = node_of(entity);
    return node ? sg_node_world(entity.sim, node) : sage_transform_identity();
}

sage_vec3(sage_node_position)(sage_entity entity)
{
    return sage_node_transform(entity).position;
}

sage_quat(sage_node_rotation)(sage_entity entity)
{
    return sage_node_transform(entity).rotation;
}

// In place: a behavior moves a node that has no parent, and whose body or the like must hear of that.
static bool move_watched(sage_entity entity, const sage_vec3 *position, const sage_quat *rotation)
{
    sage_node_state *node =
        entity.sim && sg_sim_is_inside(entity.sim) ? sg_entity_mutate(entity, &sage_node) : NULL;
    if (!node || node->parent) return false;
    const sage_transform before = sg_node_local(node);
    if (position) node->position = *position;
    if (rotation) node->rotation = *rotation;
    if (tell_watchers(entity, false, NULL) == SAGE_OK) return true;
    // The long way fails too, and says why.
    sg_node_set_local(node, &before);
    return false;
}

static inline bool move_simply(sage_entity entity, const sage_vec3 *position, const sage_quat *rotation)
{
    if ((position && !sg_vec3_is_surely_finite(*position)) || (rotation && !sg_quat_is_unit(*rotation)))
        return false;
    sage_node_state *node = sg_entity_mutate_alone(entity, &sage_node);
    if (!node) return move_watched(entity, position, rotation);
    if (node->parent) return false;
    if (position) node->position = *position;
    if (rotation) node->rotation = *rotation;
    return true;
}

// What is NULL stays as it is.
static sage_status move(sage_entity entity, const sage_vec3 *position, const sage_quat *rotation,
                        bool teleport)
{
    sage_node_state draft;
    const sage_status status = edit(entity, &draft);
    if (status) return status;
    sage_transform world = sage_transform_identity();
    if (position) world.position = *position;
    if (rotation)
        world.rotation = sage_quat_is_finite(*rotation) ? sg_node_rotation_of(*rotation) : *rotation;
    const sage_transform local = inside_parent(entity.sim, &draft, world);
    if (position) draft.position = local.position;
    if (rotation) draft.rotation = local.rotation;
    if (teleport) draft.teleports++;
    return commit(entity, &draft);
}

sage_status(sage_node_set_position)(sage_entity entity, sage_vec3 position)
{
    return move_simply(entity, &position, NULL) ? SAGE_OK : move(entity, &position, NULL, false);
}

sage_status(sage_node_set_rotation)(sage_entity entity, sage_quat rotation)
{
    return move_simply(entity, NULL, &rotation) ? SAGE_OK : move(entity, NULL, &rotation, false);
}

sage_status(sage_node_set_pose)(sage_entity entity, sage_vec3 position, sage_quat rotation)
{
    return move_simply(entity, &position, &rotation) ? SAGE_OK : move(entity, &position, &rotation, false);
}

sage_status sage_node_look_at(sage_entity entity, sage_vec3 point)
{
    const sage_vec3 forward = sage_vec3_sub(point, sage_node_position(entity));
    const sage_quat rotation = sage_vec3_is_finite(forward) ? sage_quat_look(forward) : (sage_quat){.w = NAN};
    return move(entity, NULL, sage_vec3_length(forward) == 0 ? NULL : &rotation, false);
}

sage_status sage_node_teleport(sage_entity entity, sage_vec3 position, sage_quat rotation)
{
    return move(entity, &position, &rotation, true);
}

sage_status sage_node_set_scale(sage_entity entity, sage_vec3 scale)
{
    sage_node_state draft;
    const sage_status status = edit(entity, &draft);
    if (status) return status;
    draft.scale = scale;
    return commit(entity, &draft);
}

sage_status sage_node_set_visible(sage_entity entity, bool visible)
{
    sage_node_state draft;
    const sage_status status = edit(entity, &draft);
    if (status) return status;
    draft.hidden = !visible;
    return commit(entity, &draft);
}

sage_status sage_node_set_tint(sage_entity entity, uint32_t rgba)
{
    sage_node_state draft;
    const sage_status status = edit(entity, &draft);
    if (status) return status;
    draft.tint = rgba;
    return commit(entity, &draft);
}

sage_status sage_node_set_mesh(sage_entity entity, const char *name)
{
    sage_node_state draft;
    const sage_status status = edit(entity, &draft);
    if (status) return status;
    sage_mesh_key(name, draft.mesh);
    return commit(entity, &draft);
}

static sage_status reparent(sage_entity child, sage_id parent, sage_keep keep)
{
    sage_node_state draft;
    const sage_status status = edit(child, &draft);
    if (status) return status;
    if (draft.parent != parent) {
        const sage_transform world = sg_node_world(child.sim, &draft);
        draft.parent = parent;
        if (keep == SAGE_KEEP_WORLD) {
            const sage_transform local = inside_parent(child.sim, &draft, world);
            if (!sage_transform_is_finite(&local)) {
                return sg_sim_raise(child.sim, SAGE_ERROR_INVALID,
                                    "a world transform cannot be kept under a parent with a scale of zero");
            }
            sg_node_set_local(&draft, &local);
        }
    }
    return commit_fields(child, &draft);
}

sage_status sage_node_attach(sage_entity child, sage_entity parent, sage_keep keep)
{
    if (child.sim && (!parent.id || parent.sim != child.sim)) {
        return sg_sim_raise(child.sim, SAGE_ERROR_NOT_FOUND, "the parent is no entity of this simulation");
    }
    return reparent(child, parent.id, keep);
}

sage_status sage_node_detach(sage_entity child)
{
    return reparent(child, 0, SAGE_KEEP_WORLD);
}

sage_entity sage_node_parent(sage_entity entity)
{
    const sage_node_state *node = node_of(entity);
    return sage_sim_entity(entity.sim, node ? node->parent : 0);
}

sage_entity sage_node_first_child(sage_entity entity)
{
    const sage_node_state *node = node_of(entity);
    return sage_sim_entity(entity.sim, node ? node->first_child : 0);
}

sage_entity sage_node_next_sibling(sage_entity entity)
{
    const sage_node_state *node = node_of(entity);
    return sage_sim_entity(entity.sim, node ? node->next_sibling : 0);
}
