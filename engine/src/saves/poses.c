// Merges nodes' transforms and parents. The saved links may be corrupt, so walks are bounded here, and the
// restore refuses whatever is still wrong.
#include "saves/merge.h"

#include <sage/core.h>

// A body that has strayed less than this, sideways and in radians, has only come to rest.
#define SETTLING_DISTANCE 0.05F
#define SETTLING_ANGLE 0.1F

static sage_node_state *node_of(const sg_saved_entity *entity)
{
    return entity ? sg_record_state(&entity->record, &sage_node) : NULL;
}

static sage_node_state *saved_node(const sg_save_merge *merge, sage_id id)
{
    return node_of(sg_save_merge_find(merge, id));
}

static sage_node_state *fresh_node(const sg_save_merge *merge, sage_id id)
{
    const sg_start *start = &merge->world->start;
    size_t index;
    return sg_start_find(start, id, &index)
               ? sg_record_state(&start->entities.items[index].record, &sage_node)
               : NULL;
}

static sage_transform world_of(const sg_save_merge *merge, const sage_node_state *node,
                               sage_node_state *(*find)(const sg_save_merge *, sage_id))
{
    sage_transform world = sg_node_local(node);
    for (int depth = 0; depth < SAGE_MAX_NODE_DEPTH && (node = find(merge, node->parent)); depth++) {
        const sage_transform above = sg_node_local(node);
        world = sage_transform_combine(&above, &world);
    }
    return world;
}

static void detach(const sg_save_merge *merge, const sg_saved_entity *entity, sage_node_state *node)
{
    sage_node_state *parent = saved_node(merge, node->parent);
    if (!parent) return;
    const sage_transform world = world_of(merge, node, saved_node);
    sage_node_state *previous = saved_node(merge, node->previous_sibling);
    if (parent->first_child == entity->record.id) {
        parent->first_child = node->next_sibling;
    } else if (previous) {
        previous->next_sibling = node->next_sibling;
    }
    sage_node_state *next = saved_node(merge, node->next_sibling ? node->next_sibling : parent->first_child);
    if (next) next->previous_sibling = node->previous_sibling;
    sg_node_set_local(node, &world);
    node->parent = node->next_sibling = node->previous_sibling = 0;
}

static const sage_node_state *fresh_node_of(const sg_saved_entity *entity)
{
    return entity->fresh ? sg_record_state(entity->fresh, &sage_node) : NULL;
}

static bool is_reparented(const sg_save_merge *merge, const sg_saved_entity *entity,
                          const sage_node_state *node)
{
    const sage_node_state *fresh = fresh_node_of(entity);
    if (!fresh || sg_save_merge_keeps(entity, &sage_node, "parent")) return false;
    size_t index;
    if (!fresh->parent) return node->parent != 0;
    if (!sg_start_find(&merge->world->start, fresh->parent, &index)) return false;
    return !node->parent || sg_save_merge_id_of(merge, index) != node->parent;
}

static bool is_dynamic(const sg_entity_record *record)
{
    const sage_body_state *body = sg_record_state(record, &sage_body);
    return body && body->motion == SAGE_MOTION_DYNAMIC;
}

void sg_save_merge_detach(sg_save_merge *merge)
{
    for (size_t i = 0; i < merge->entities.count; i++) {
        sg_saved_entity *entity = &merge->entities.items[i];
        sage_node_state *node = node_of(entity);
        if (!node) continue;
        const sg_saved_entity *parent = sg_save_merge_find(merge, node->parent);
        entity->falls = is_dynamic(&entity->record) || sg_record_state(&entity->record, &sage_character);
        entity->reparented = is_reparented(merge, entity, node);
        // One that despawns keeps a parent that will be there, for its hooks to see.
        const bool orphan = parent && parent->removed && !(parent->despawns && entity->despawns);
        if (orphan || entity->reparented || (entity->removed && !entity->despawns))
            detach(merge, entity, node);
    }
}

// What a field started as: `value` is left alone if play did not change it. False if that is not known.
static bool read_start(const sg_saved_entity *entity, const char *name, const sage_type *type, void *value)
{
    const json_t *start = json_object_get(entity->json, "start");
    const json_t *json = json_object_get(json_object_get(start, sage_node.name), name);
    const sage_field field = sg_whole_field(type);
    return start && (!json || sg_value_from_json(&field, value, json, name, &(sg_json_reading){0}));
}

static bool same_pose(const sage_transform *a, const sage_transform *b)
{
    return sage_value_equal(&sage_type_of_sage_transform, a, b);
}

// Gravity moves everything a little, and that is not the player's doing. Gives the pose that it fell from.
static bool has_only_settled(const sg_save_merge *merge, const sg_saved_entity *entity,
                             const sage_node_state *node, sage_transform *start)
{
    const bool walks = sg_record_state(&entity->record, &sage_character) != NULL;
    *start = sg_node_local(node);
    if (!entity->falls || node->parent || sg_save_merge_keeps(entity, &sage_node, "teleports") ||
        !read_start(entity, "position", &sage_type_of_sage_vec3, &start->position) ||
        !read_start(entity, "rotation", &sage_type_of_sage_quat, &start->rotation))
        return false;
    const sage_physics_settings *physics = sage_scene_physics(merge->world->scene);
    const sage_vec3 down = physics && sage_vec3_length(physics->gravity) > 0
                               ? sage_vec3_normalize(physics->gravity)
                               : (sage_vec3){0, -1, 0};
    const sage_vec3 way = sage_vec3_sub(node->position, start->position);
    const sage_vec3 fall = sage_vec3_scale(down, sage_maxf(sage_vec3_dot(way, down), 0));
    const sage_quat rotated_by = sage_quat_mul(node->rotation, sage_quat_inverse(start->rotation));
    return sage_vec3_distance(way, fall) < SETTLING_DISTANCE &&
           (walks ||
            2 * sage_vec3_length((sage_vec3){rotated_by.x, rotated_by.y, rotated_by.z}) < SETTLING_ANGLE);
}

static void take_unchanged(const sg_saved_entity *entity, const sage_transform *level, sage_transform *pose)
{
    if (!sg_save_merge_keeps(entity, &sage_node, "position")) pose->position = level->position;
    if (!sg_save_merge_keeps(entity, &sage_node, "rotation")) pose->rotation = level->rotation;
    if (!sg_save_merge_keeps(entity, &sage_node, "scale")) pose->scale = level->scale;
}

void sg_save_merge_move(sg_save_merge *merge, sg_saved_entity *entity)
{
    sage_node_state *node = node_of(entity);
    const sage_node_state *fresh = fresh_node_of(entity);
    if (!node) return;
    // Once play has given it another parent, the level's numbers are of another space.
    if (sg_save_merge_keeps(entity, &sage_node, "parent")) return;
    const sage_transform saved = sg_node_local(node);
    const sage_transform level = node->parent ? sg_node_local(fresh) : world_of(merge, fresh, fresh_node);
    sage_transform pose = saved, start;
    take_unchanged(entity, &level, &pose);
    const bool walks = sg_record_state(&entity->record, &sage_character) != NULL;
    const bool still_falls = walks || is_dynamic(&entity->record);
    if (has_only_settled(merge, entity, node, &start) && !(still_falls && same_pose(&start, &level))) {
        pose.position = level.position;
        if (!walks) pose.rotation = level.rotation;
    }
    entity->moved = !same_pose(&pose, &saved);
    if (entity->moved) sg_node_set_local(node, &pose);
}

static void settle_body(const sg_save_merge *merge, const sg_saved_entity *entity, sage_body_state *body)
{
    const sage_body_state *fresh = entity->fresh ? sg_record_state(entity->fresh, &sage_body) : NULL;
    if (body->motion != SAGE_MOTION_DYNAMIC) {
        body->asleep = false;
        if (body->motion == SAGE_MOTION_STATIC) body->velocity = body->angular_velocity = (sage_vec3){0};
        body->force = body->torque = (sage_vec3){0};
    } else if (merge->save->heading.level_hash != sage_scene_hash(merge->world->scene)) {
        // What held it up may be gone.
        body->asleep = body->asleep && fresh && fresh->asleep;
    }
}

static bool was_moved(const sg_save_merge *merge, sage_id id)
{
    const sg_saved_entity *entity = sg_save_merge_find(merge, id);
    return entity && entity->moved;
}

void sg_save_merge_settle_physics(sg_save_merge *merge, sg_saved_entity *entity)
{
    sage_body_state *body = sg_record_state(&entity->record, &sage_body);
    if (body) settle_body(merge, entity, body);
    sage_joint_state *joint = sg_record_state(&entity->record, &sage_joint);
    if (!joint) return;
    // A body that play has swung keeps its tie, and so goes along with what it is tied to.
    const sg_saved_entity *tied = joint->body ? sg_save_merge_find(merge, joint->body) : entity;
    sage_transform start;
    if (!node_of(tied)) return;
    if (tied->moved ||
        (was_moved(merge, joint->other) && has_only_settled(merge, tied, node_of(tied), &start)))
        joint->tied = false;
}

sage_status sg_save_merge_attach(const sg_save_merge *merge, const sg_saved_entity *entity, sage_error *error)
{
    sage_sim *sim = merge->world->sim;
    const sage_entity child = sage_sim_entity(sim, entity->record.id);
    const sage_node_state *node = sage_entity_is_alive(child) ? SAGE_GET(child, sage_node) : NULL;
    const sage_node_state *fresh = fresh_node_of(entity);
    size_t index;
    if (!node || !sg_start_find(&merge->world->start, fresh->parent, &index)) return SAGE_OK;
    // It stays a root if play has destroyed that parent, or hung it under this very node.
    const sage_id parent = sg_save_merge_id_of(merge, index);
    if (!parent || sg_hierarchy_check_parent(child, node, parent, NULL)) return SAGE_OK;

    const sage_transform above = sage_node_transform(sage_sim_entity(sim, parent));
    const sage_transform world = sage_node_transform(child), level = sg_node_local(fresh);
    sage_transform pose = sage_transform_relative(&above, &world);
    take_unchanged(entity, &level, &pose);
    if (!sage_transform_is_finite(&pose)) pose = level;
    const sage_override set[] = {
        {&pose.position, sizeof pose.position, offsetof(sage_node_state, position), &sage_node, NULL},
        {&pose.rotation, sizeof pose.rotation, offsetof(sage_node_state, rotation), &sage_node, NULL},
        {&pose.scale, sizeof pose.scale, offsetof(sage_node_state, scale), &sage_node, NULL},
        SAGE_WITH(sage_node, teleports, (uint16_t)(node->teleports + 1)),
        SAGE_WITH(sage_node, parent, parent),
        {0},
    };
    if (!sage_entity_set(child, set)) return SAGE_OK;
    *error = *sage_sim_error(sim);
    return error->status;
}
