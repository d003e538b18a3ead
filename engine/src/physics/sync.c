// Keeps bodies and nodes together: nodes to Jolt before a step, and Jolt to nodes after it.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#include <string.h>

static void fail_entity(sg_stepping *step, const sg_slot *slot, sage_status status, const char *cause)
{
    if (step->status != SAGE_OK) return;
    char name[SAGE_DIFFERENCE_TEXT_SIZE];
    sage_entity_describe(sage_sim_entity(step->sim, slot->entity), name, sizeof name);
    step->status = sage_error_set(step->error, status, "%s: %s", name, cause);
}

// ---- Before ----

static void command(sg_physics *physics, const sg_slot *slot, uint32_t kind, sage_vec3 vector,
                    sage_vec3 second)
{
    assert(physics->commands.count < physics->commands.capacity);
    physics->commands.items[physics->commands.count++] = (sg_seam_command){
        kind, sg_slot_body(physics, slot), vector, second, sage_quat_normalize(slot->pose.rotation)};
}

// Where the node will be after the step, if its leader keeps its velocity.
static sage_transform target_of(sg_stepping *step, const sage_node_state *node, const sg_slot *leader)
{
    const sage_transform pose = sg_node_world(step->sim, node);
    return leader ? sg_leader_predict(step->physics, step->sim, leader, pose) : pose;
}

static void sweep(sg_stepping *step, sg_slot *slot, sage_transform target)
{
    sg_physics *physics = step->physics;
    const sage_vec3 zero = {0};
    if (!sg_same_pose(&target, &slot->pose)) {
        target.scale = slot->pose.scale;
        physics->pushers.items[physics->pushers.count++] =
            (sg_pusher){.body = sg_slot_body(physics, slot), .from = slot->pose, .to = target};
        slot->pose.position = target.position;
        slot->pose.rotation = target.rotation;
        slot->flags |= SG_SWEEPING;
        command(step->physics, slot, SG_SEAM_SWEEP, target.position,
                (sage_vec3){.x = sage_sim_dt(step->sim)});
    } else if (slot->flags & SG_SWEEPING) {
        slot->flags &= (uint8_t)~SG_SWEEPING;
        command(step->physics, slot, SG_SEAM_VELOCITY, zero, zero);
        command(step->physics, slot, SG_SEAM_PLACE, target.position, zero);
    }
}

static void push(sg_stepping *step, sg_slot *slot)
{
    sage_body_state *body = sg_entity_mutate(sage_sim_entity(step->sim, slot->entity), &sage_body);
    command(step->physics, slot, SG_SEAM_FORCE, body->force, body->torque);
    body->force = body->torque = (sage_vec3){0};
    slot->flags &= (uint8_t)~SG_PUSHED;
}

static bool follow(sg_stepping *step, sg_slot *slot, const sage_node_state *node)
{
    sage_error cause;
    const sage_status status =
        sg_slot_follow(step->physics, sage_sim_entity(step->sim, slot->entity), slot, node, false, &cause);
    if (status != SAGE_OK) fail_entity(step, slot, status, cause.message);
    return status == SAGE_OK;
}

static void prepare_character(sg_stepping *step, sg_slot *slot, const sage_node_state *node,
                              const sg_slot *leader)
{
    sg_physics *physics = step->physics;
    const sage_entity entity = sage_sim_entity(step->sim, slot->entity);
    sage_error cause;
    const sage_status status = sg_character_grow(physics, entity, slot, &cause);
    if (status != SAGE_OK) fail_entity(step, slot, status, cause.message);
    if (!SAGE_GET(entity, sage_character)->seated) {
        physics->walkers.items[physics->walkers.count++] =
            (sg_walker){.body = sg_slot_body(physics, slot),
                        .carrier = leader ? sg_slot_body(physics, leader) : SG_SEAM_NONE};
        return;
    }
    // So that what travels beside it does not run into it.
    const sage_vec3 travel = sage_vec3_sub(target_of(step, node, leader).position, slot->pose.position);
    if (sage_vec3_is_finite(travel))
        command(physics, slot, SG_SEAM_VELOCITY, sage_vec3_scale(travel, 1 / sage_sim_dt(step->sim)),
                (sage_vec3){0});
}

static void prepare(sg_stepping *step, sg_slot *slot, const sage_node_state *node)
{
    sg_physics *physics = step->physics;
    if (slot->role == SG_CHARACTER)
        sg_character_update_seat(physics, sage_sim_entity(step->sim, slot->entity), slot, node);
    const bool unmoved = !node->parent && !memcmp(&node->position, &slot->pose, sizeof slot->pose) &&
                         node->teleports == slot->teleports;
    const bool followed = unmoved || follow(step, slot, node);
    const bool rides = node->parent && followed && slot->role != SG_DYNAMIC && slot->role != SG_TRIGGER;
    const sg_slot *leader = rides ? sg_leader_of(physics, step->sim, node) : NULL;

    if (leader) slot->flags |= SG_CARRIED;
    if (slot->role == SG_DYNAMIC && slot->flags & SG_TWISTED) sg_twist_measure(physics, slot);
    if (slot->role == SG_KINEMATIC && followed) sweep(step, slot, target_of(step, node, leader));
    if (slot->role == SG_DYNAMIC && slot->flags & SG_PUSHED) push(step, slot);
    if (slot->role == SG_CHARACTER) prepare_character(step, slot, node, leader);
    slot->flags &= (uint8_t)~SG_FRESH;
    slot->flags = (uint8_t)(node->parent ? slot->flags | SG_NESTED : slot->flags & ~SG_NESTED);
}

static const sage_node_state *node_of(const sg_stepping *step, const sg_slot *slot)
{
    return sage_entity_get(sage_sim_entity(step->sim, slot->entity), &sage_node);
}

static int nested_order(const void *a, const void *b)
{
    return SG_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

_Static_assert(offsetof(sage_node_state, scale) - offsetof(sage_node_state, position) ==
                   offsetof(sage_transform, scale),
               "a node's transform is compared as a sage_transform");

bool sg_nodes_to_bodies(sg_stepping *step)
{
    sg_physics *physics = step->physics;
    const size_t slots = physics->ledger.slots.count;
    if (!SG_PHYSICS_RESERVE(physics, commands, 2 * slots) || !SG_PHYSICS_RESERVE(physics, walkers, slots) ||
        !SG_PHYSICS_RESERVE(physics, pushers, slots) || !SG_PHYSICS_RESERVE(physics, nested, slots))
        return false;
    physics->commands.count = physics->walkers.count = physics->pushers.count = physics->nested.count = 0;

    for (uint32_t i = 0; i < slots; i++) {
        sg_slot *slot = &physics->ledger.slots.items[i];
        if (!slot->entity) continue;
        const sage_node_state *node = node_of(step, slot);
        if (node->parent)
            physics->nested.items[physics->nested.count++] =
                (uint64_t)sg_hierarchy_depth(step->sim, node) << 32 | i;
        else
            prepare(step, slot, node);
    }
    // Parents first, here and after the step.
    sg_sort(physics->nested.items, physics->nested.count, sizeof(uint64_t), nested_order);
    for (size_t i = 0; i < physics->nested.count; i++) {
        sg_slot *slot = &physics->ledger.slots.items[(uint32_t)physics->nested.items[i]];
        prepare(step, slot, node_of(step, slot));
    }
    if (physics->commands.count)
        sg_seam_run(physics->seam, physics->commands.items, (uint32_t)physics->commands.count);
    return true;
}

// ---- After ----

static void place_node(sg_stepping *step, sg_slot *slot, sage_vec3 position, const sage_quat *rotation)
{
    sage_node_state *node = sg_entity_mutate(sage_sim_entity(step->sim, slot->entity), &sage_node);
    // A character's node turns as the game likes.
    const sage_quat local = node->rotation;
    if (!sg_node_place(step->sim, node, position, rotation ? *rotation : local))
        fail_entity(step, slot, SAGE_ERROR_INVALID, "physics gave a pose that is not finite");
    if (!rotation) node->rotation = local;
    if (node->parent) {
        const sage_transform pose = sg_node_world(step->sim, node);
        slot->pose.position = pose.position;
        slot->pose.rotation = pose.rotation;
    } else {
        slot->pose.position = node->position;
        slot->pose.rotation = node->rotation;
    }
}

static void place_body_node(sg_stepping *step, sg_slot *slot, const sg_seam_motion *motion)
{
    const sage_quat rotation = sg_twist_apply(slot, motion->rotation);
    place_node(step, slot, motion->position, &rotation);
}

static void take_motion(sg_stepping *step, sg_slot *slot, const sg_seam_motion *motion)
{
    if (slot->role == SG_CHARACTER) return;
    if (slot->role == SG_DYNAMIC && !(slot->flags & SG_NESTED)) place_body_node(step, slot, motion);
    if (!sage_vec3_is_finite(sage_vec3_add(motion->velocity, motion->angular_velocity))) return;
    sage_body_state *body = sg_entity_mutate(sage_sim_entity(step->sim, slot->entity), &sage_body);
    body->velocity = motion->velocity;
    body->angular_velocity = motion->angular_velocity;
    body->asleep = slot->role == SG_DYNAMIC && !(motion->flags & SG_SEAM_AWAKE);
}

// Puts a kinematic body or a seated character where its ancestors really took it.
static void catch_up(sg_stepping *step, sg_slot *slot)
{
    sg_physics *physics = step->physics;
    const sage_transform pose = sg_node_world(step->sim, node_of(step, slot));
    const sage_entity entity = sage_sim_entity(step->sim, slot->entity);
    const bool moved =
        !sg_same_pose(&pose, &slot->pose) && sg_check_vector("", pose.position, NULL) == SAGE_OK;
    if (moved) {
        slot->pose.position = pose.position;
        slot->pose.rotation = pose.rotation;
    }
    if (slot->role == SG_CHARACTER) {
        const sage_vec3 feet = sg_character_feet(entity, slot->pose.position);
        sg_seam_stop_character(physics->seam, sg_slot_body(physics, slot), &feet);
    } else if (moved) {
        sg_slot_place(physics, entity, slot);
    }
}

// A dynamic body keeps its own pose wherever physics took its parent, and a walker has been carried already.
static void place_nested(sg_stepping *step, sg_slot *slot)
{
    if (slot->role == SG_DYNAMIC) {
        const sg_seam_motion motion = sg_slot_motion(step->physics, slot);
        place_body_node(step, slot, &motion);
    } else if (slot->role == SG_CHARACTER) {
        if (SAGE_GET(sage_sim_entity(step->sim, slot->entity), sage_character)->seated)
            catch_up(step, slot);
        else
            place_node(step, slot, slot->pose.position, NULL);
    } else if (slot->flags & SG_CARRIED) {
        if (slot->role == SG_KINEMATIC)
            catch_up(step, slot);
        else
            follow(step, slot, node_of(step, slot));
    }
    slot->flags &= (uint8_t)~SG_CARRIED;
}

void sg_bodies_to_nodes(sg_stepping *step, uint32_t motion_count)
{
    sg_physics *physics = step->physics;
    for (uint32_t i = 0; i < motion_count; i++)
        take_motion(step, sg_slot_of_body(physics, physics->motions[i].body), &physics->motions[i]);
    sg_characters_settle(physics, step->sim);
    for (size_t i = 0; i < physics->walkers.count; i++) {
        sg_slot *slot = sg_slot_of_body(physics, physics->walkers.items[i].body);
        slot->flags &= (uint8_t)~SG_CARRIED;
        if (!(slot->flags & SG_NESTED)) place_node(step, slot, slot->pose.position, NULL);
    }
    for (size_t i = 0; i < physics->nested.count; i++)
        place_nested(step, &physics->ledger.slots.items[(uint32_t)physics->nested.items[i]]);
    sg_joints_read(physics, step->sim);
    for (size_t i = 0; i < physics->ledger.slots.count; i++) {
        sg_slot *slot = &physics->ledger.slots.items[i];
        if (slot->role == SG_TRIGGER) follow(step, slot, node_of(step, slot));
    }
}
