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
    physics->commands.items[physics->commands.count++] = (sg_seam_command){
        kind, sg_slot_body(physics, slot), vector, second, sage_quat_normalize(slot->pose.rotation)};
}

static void sweep(sg_stepping *step, sg_slot *slot, const sage_node_state *node)
{
    const sage_transform target = sg_node_world(step->sim, node);
    const sage_vec3 zero = {0};
    if (!sg_same_pose(&target, &slot->pose)) {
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

static void prepare(sg_stepping *step, uint32_t index)
{
    sg_physics *physics = step->physics;
    sg_slot *slot = &physics->ledger.slots.items[index];
    const sage_node_state *node = sage_entity_get(sage_sim_entity(step->sim, slot->entity), &sage_node);
    const bool unmoved = !node->parent && !memcmp(&node->position, &slot->pose, sizeof slot->pose) &&
                         node->teleports == slot->teleports;
    const bool followed = unmoved || follow(step, slot, node);

    slot->flags = (uint8_t)(node->parent ? slot->flags | SG_NESTED : slot->flags & ~SG_NESTED);
    if (node->parent && slot->role >= SG_DYNAMIC)
        physics->nested.items[physics->nested.count++] =
            (uint64_t)sg_hierarchy_depth(step->sim, node) << 32 | index;
    if (slot->role == SG_KINEMATIC && followed) sweep(step, slot, node);
    if (slot->role == SG_DYNAMIC && slot->flags & SG_PUSHED) push(step, slot);
    if (slot->role == SG_CHARACTER)
        physics->walkers.items[physics->walkers.count++] =
            (sg_seam_walker){.body = sg_slot_body(physics, slot)};
}

_Static_assert(offsetof(sage_node_state, scale) - offsetof(sage_node_state, position) ==
                   offsetof(sage_transform, scale),
               "a node's transform is compared as a sage_transform");

bool sg_nodes_to_bodies(sg_stepping *step)
{
    sg_physics *physics = step->physics;
    const size_t slots = physics->ledger.slots.count;
    if (!SG_PHYSICS_RESERVE(physics, commands, 2 * slots) || !SG_PHYSICS_RESERVE(physics, walkers, slots) ||
        !SG_PHYSICS_RESERVE(physics, nested, slots))
        return false;
    physics->commands.count = physics->walkers.count = physics->nested.count = 0;

    for (uint32_t i = 0; i < slots; i++)
        if (physics->ledger.slots.items[i].entity) prepare(step, i);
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

static void take_motion(sg_stepping *step, sg_slot *slot, const sg_seam_motion *motion)
{
    if (slot->role == SG_CHARACTER) return;
    if (slot->role == SG_DYNAMIC && !(slot->flags & SG_NESTED))
        place_node(step, slot, motion->position, &motion->rotation);
    if (!sage_vec3_is_finite(sage_vec3_add(motion->velocity, motion->angular_velocity))) return;
    sage_body_state *body = sg_entity_mutate(sage_sim_entity(step->sim, slot->entity), &sage_body);
    body->velocity = motion->velocity;
    body->angular_velocity = motion->angular_velocity;
    body->asleep = slot->role == SG_DYNAMIC && !(motion->flags & SG_SEAM_AWAKE);
}

static int nested_order(const void *a, const void *b)
{
    return SG_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Parents first. What physics moves keeps its own pose wherever physics took its parent, and a trigger goes
// along.
static void place_nested(sg_stepping *step)
{
    sg_physics *physics = step->physics;
    sg_sort(physics->nested.items, physics->nested.count, sizeof(uint64_t), nested_order);
    for (size_t i = 0; i < physics->nested.count; i++) {
        sg_slot *slot = &physics->ledger.slots.items[(uint32_t)physics->nested.items[i]];
        if (slot->role == SG_CHARACTER) place_node(step, slot, slot->pose.position, NULL);
        if (slot->role != SG_DYNAMIC) continue;
        const sg_seam_motion motion = sg_slot_motion(physics, slot);
        place_node(step, slot, motion.position, &motion.rotation);
    }
}

void sg_bodies_to_nodes(sg_stepping *step, uint32_t motion_count)
{
    sg_physics *physics = step->physics;
    for (uint32_t i = 0; i < motion_count; i++)
        take_motion(step, sg_slot_of_body(physics, physics->motions[i].body), &physics->motions[i]);
    sg_characters_settle(physics, step->sim);
    for (size_t i = 0; i < physics->walkers.count; i++) {
        sg_slot *slot = sg_slot_of_body(physics, physics->walkers.items[i].body);
        if (!(slot->flags & SG_NESTED)) place_node(step, slot, slot->pose.position, NULL);
    }
    place_nested(step);
    sg_joints_read(physics, step->sim);
    for (size_t i = 0; i < physics->ledger.slots.count; i++) {
        sg_slot *slot = &physics->ledger.slots.items[i];
        if (slot->role == SG_TRIGGER)
            follow(step, slot, SAGE_GET(sage_sim_entity(step->sim, slot->entity), sage_node));
    }
}
