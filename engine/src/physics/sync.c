// Keeps bodies and nodes together: nodes to Jolt before a step, and Jolt to nodes after it.
#include "physics/state.h"

#include <sage/internal/hosting.h>

static void fail_entity(sg_step_context *step, const sg_proxy *proxy, sage_status status, const char *cause)
{
    if (step->status != SAGE_OK) return;
    char name[SAGE_DIFFERENCE_TEXT_SIZE];
    sage_entity_describe(sage_sim_entity(step->sim, proxy->entity), name, sizeof name);
    step->status = sage_error_set(step->error, status, "%s: %s", name, cause);
}

// ---- Before ----

static void command(sg_physics *physics, const sg_proxy *proxy, uint32_t kind, sage_vec3 vector,
                    sage_vec3 second)
{
    assert(physics->commands.count < physics->commands.capacity);
    physics->commands.items[physics->commands.count++] = (sg_seam_command){
        kind, sg_proxy_body(physics, proxy), vector, second, sage_quat_normalize(proxy->pose.rotation)};
}

static sage_transform world_of(sg_step_context *step, const sage_node_state *node)
{
    const sg_lineage lineage = sg_lineage_of(step->physics, step->sim, node);
    return sg_lineage_world(&lineage, step->sim, node);
}

// Where the node will be after the step, if its leader keeps its velocity.
static sage_transform target_of(sg_step_context *step, const sage_node_state *node, const sg_proxy *leader)
{
    const sage_transform pose = world_of(step, node);
    return leader ? sg_leader_predict(step->physics, step->sim, leader, pose) : pose;
}

static void move_kinematic(sg_step_context *step, sg_proxy *proxy, sage_transform target)
{
    sg_physics *physics = step->physics;
    const sage_vec3 zero = {0};
    if (!sg_same_pose(&target, &proxy->pose)) {
        target.scale = proxy->pose.scale;
        physics->pushers.items[physics->pushers.count++] =
            (sg_pusher){.body = sg_proxy_body(physics, proxy), .from = proxy->pose, .to = target};
        proxy->pose.position = target.position;
        proxy->pose.rotation = target.rotation;
        proxy->flags |= SG_MOVING;
        command(step->physics, proxy, SG_SEAM_MOVE_KINEMATIC, target.position,
                (sage_vec3){.x = sage_sim_dt(step->sim)});
    } else if (proxy->flags & SG_MOVING) {
        proxy->flags &= (uint8_t)~SG_MOVING;
        command(step->physics, proxy, SG_SEAM_VELOCITY, zero, zero);
        command(step->physics, proxy, SG_SEAM_PLACE, target.position, zero);
    }
}

static void push(sg_step_context *step, sg_proxy *proxy)
{
    sage_body_state *body = sg_entity_mutate(sage_sim_entity(step->sim, proxy->entity), &sage_body);
    command(step->physics, proxy, SG_SEAM_FORCE, body->force, body->torque);
    body->force = body->torque = (sage_vec3){0};
    proxy->flags &= (uint8_t)~SG_PUSHED;
}

static bool follow(sg_step_context *step, sg_proxy *proxy, const sage_node_state *node)
{
    sage_error cause;
    const sage_status status =
        sg_proxy_follow(step->physics, sage_sim_entity(step->sim, proxy->entity), proxy, node, false, &cause);
    if (status != SAGE_OK) fail_entity(step, proxy, status, cause.message);
    return status == SAGE_OK;
}

static void prepare_character(sg_step_context *step, sg_proxy *proxy, const sage_node_state *node,
                              const sg_proxy *leader)
{
    sg_physics *physics = step->physics;
    const sage_entity entity = sage_sim_entity(step->sim, proxy->entity);
    sage_error cause;
    const sage_status status = sg_character_grow(physics, entity, proxy, &cause);
    if (status != SAGE_OK) fail_entity(step, proxy, status, cause.message);
    if (!SAGE_GET(entity, sage_character)->seated) {
        physics->controllers.items[physics->controllers.count++] =
            (sg_controller){.body = sg_proxy_body(physics, proxy),
                            .carrier = leader ? sg_proxy_body(physics, leader) : SG_SEAM_NONE};
        return;
    }
    // So that what travels beside it does not run into it.
    const sage_vec3 travel = sage_vec3_sub(target_of(step, node, leader).position, proxy->pose.position);
    if (sage_vec3_is_finite(travel))
        command(physics, proxy, SG_SEAM_VELOCITY, sage_vec3_scale(travel, 1 / sage_sim_dt(step->sim)),
                (sage_vec3){0});
}

static void prepare(sg_step_context *step, sg_proxy *proxy, const sage_node_state *node)
{
    sg_physics *physics = step->physics;
    if (sg_proxy_is_at_rest(physics, step->sim, proxy, node)) {
        sg_clear_due(physics, sg_proxy_index(physics, proxy));
        physics->nested_rest |= node->parent != 0;
        return;
    }
    sg_proxy_touch(physics, proxy);
    if (proxy->role == SG_CHARACTER)
        sg_character_update_seat(physics, sage_sim_entity(step->sim, proxy->entity), proxy, node);
    const bool unmoved = !node->parent && sg_proxy_equals_root(proxy, node);
    const bool followed = unmoved || follow(step, proxy, node);
    const bool rides = node->parent && followed && proxy->role != SG_DYNAMIC && proxy->role != SG_TRIGGER;
    const sg_proxy *leader = rides ? sg_lineage_of(physics, step->sim, node).leader : NULL;

    if (leader) proxy->flags |= SG_CARRIED;
    if (proxy->role == SG_DYNAMIC && proxy->flags & SG_TWISTED) sg_twist_measure(physics, proxy);
    if (proxy->role == SG_KINEMATIC && followed) move_kinematic(step, proxy, target_of(step, node, leader));
    if (proxy->role == SG_DYNAMIC && proxy->flags & SG_PUSHED) push(step, proxy);
    if (proxy->role == SG_CHARACTER) prepare_character(step, proxy, node, leader);
    proxy->flags &= (uint8_t)~SG_FRESH;
    proxy->flags = (uint8_t)(node->parent ? proxy->flags | SG_NESTED : proxy->flags & ~SG_NESTED);
}

static const sage_node_state *node_of(const sg_step_context *step, const sg_proxy *proxy)
{
    return sage_entity_get(sage_sim_entity(step->sim, proxy->entity), &sage_node);
}

static int nested_order(const void *a, const void *b)
{
    return SG_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool sg_nodes_to_bodies(sg_step_context *step)
{
    sg_physics *physics = step->physics;
    const size_t proxies = physics->registry.proxies.count;
    if (!SG_PHYSICS_RESERVE(physics, commands, 2 * proxies) ||
        !SG_PHYSICS_RESERVE(physics, controllers, proxies) ||
        !SG_PHYSICS_RESERVE(physics, pushers, proxies) || !SG_PHYSICS_RESERVE(physics, nested, proxies))
        return false;
    physics->commands.count = physics->controllers.count = physics->pushers.count = physics->nested.count = 0;
    sg_find_due(physics, step->sim);
    SG_VALIDATE(&physics->unvalidated_searches, proxies,
                physics->damaged ? NULL : sg_physics_validate_due(physics, step->sim));
    sg_lineages_reset(physics, true);

    SG_EACH_DUE (proxy, physics) {
        const uint32_t i = sg_proxy_index(physics, proxy);
        if (!proxy->entity) {
            sg_clear_due(physics, i);
            continue;
        }
        const sage_node_state *node = node_of(step, proxy);
        if (node->parent)
            physics->nested.items[physics->nested.count++] =
                (uint64_t)sg_lineage_of(physics, step->sim, node).depth << 32 | i;
        else
            prepare(step, proxy, node);
    }
    sg_lineages_reset(physics, true); // the roots have been seen to since
    // Parents first, here and after the step.
    sg_sort(physics->nested.items, physics->nested.count, sizeof(uint64_t), nested_order);
    for (size_t i = 0; i < physics->nested.count; i++) {
        sg_proxy *proxy = &physics->registry.proxies.items[(uint32_t)physics->nested.items[i]];
        prepare(step, proxy, node_of(step, proxy));
    }
    if (physics->commands.count)
        sg_seam_run(physics->seam, physics->commands.items, (uint32_t)physics->commands.count);
    return true;
}

// ---- After ----

static void place_node(sg_step_context *step, sg_proxy *proxy, sage_vec3 position, const sage_quat *rotation)
{
    sage_node_state *node = sg_entity_mutate(sage_sim_entity(step->sim, proxy->entity), &sage_node);
    // A character's node turns as the game likes.
    const sage_quat local = node->rotation;
    const sg_lineage lineage = sg_lineage_of(step->physics, step->sim, node);
    if (!sg_lineage_place(&lineage, step->sim, node, position, rotation ? *rotation : local))
        fail_entity(step, proxy, SAGE_ERROR_INVALID, "physics gave a pose that is not finite");
    if (!rotation) node->rotation = local;
    sg_proxy_touch(step->physics, proxy);
    if (node->parent) {
        const sage_transform pose = sg_lineage_world(&lineage, step->sim, node);
        proxy->pose.position = pose.position;
        proxy->pose.rotation = pose.rotation;
    } else {
        proxy->pose.position = node->position;
        proxy->pose.rotation = node->rotation;
    }
}

static void place_body_node(sg_step_context *step, sg_proxy *proxy, const sg_seam_motion *motion)
{
    const sage_quat rotation = sg_twist_apply(proxy, motion->rotation);
    place_node(step, proxy, motion->position, &rotation);
}

static void take_motion(sg_step_context *step, sg_proxy *proxy, const sg_seam_motion *motion)
{
    if (proxy->role == SG_CHARACTER) return;
    if (proxy->role == SG_DYNAMIC && !(proxy->flags & SG_NESTED)) place_body_node(step, proxy, motion);
    if (!sage_vec3_is_finite(sage_vec3_add(motion->velocity, motion->angular_velocity))) return;
    sage_body_state *body = sg_entity_mutate(sage_sim_entity(step->sim, proxy->entity), &sage_body);
    body->velocity = motion->velocity;
    body->angular_velocity = motion->angular_velocity;
    body->asleep = proxy->role == SG_DYNAMIC && !(motion->flags & SG_SEAM_AWAKE);
}

// Puts a kinematic body or a seated character where its ancestors really took it.
static void catch_up(sg_step_context *step, sg_proxy *proxy)
{
    sg_physics *physics = step->physics;
    const sage_transform pose = world_of(step, node_of(step, proxy));
    const sage_entity entity = sage_sim_entity(step->sim, proxy->entity);
    const bool moved =
        !sg_same_pose(&pose, &proxy->pose) && sg_check_vector("", pose.position, NULL) == SAGE_OK;
    if (moved) {
        proxy->pose.position = pose.position;
        proxy->pose.rotation = pose.rotation;
    }
    if (proxy->role == SG_CHARACTER) {
        const sage_vec3 feet = sg_character_feet(entity, proxy->pose.position);
        sg_seam_stop_character(physics->seam, sg_proxy_body(physics, proxy), &feet);
    } else if (moved) {
        sg_proxy_place(physics, entity, proxy);
    }
}

// A dynamic body keeps its own pose wherever physics took its parent, and a controller has been carried
// already.
static void place_nested(sg_step_context *step, sg_proxy *proxy)
{
    if (proxy->role == SG_DYNAMIC) {
        const sg_seam_motion motion = sg_proxy_motion(step->physics, proxy);
        place_body_node(step, proxy, &motion);
    } else if (proxy->role == SG_CHARACTER) {
        if (SAGE_GET(sage_sim_entity(step->sim, proxy->entity), sage_character)->seated)
            catch_up(step, proxy);
        else
            place_node(step, proxy, proxy->pose.position, NULL);
    } else if (proxy->flags & SG_CARRIED) {
        if (proxy->role == SG_KINEMATIC)
            catch_up(step, proxy);
        else
            follow(step, proxy, node_of(step, proxy));
    }
    proxy->flags &= (uint8_t)~SG_CARRIED;
}

void sg_bodies_to_nodes(sg_step_context *step, uint32_t motion_count)
{
    sg_physics *physics = step->physics;
    for (uint32_t i = 0; i < motion_count; i++)
        take_motion(step, sg_proxy_of_body(physics, physics->motions[i].body), &physics->motions[i]);
    sg_characters_write_back(physics, step->sim);
    for (size_t i = 0; i < physics->controllers.count; i++) {
        sg_proxy *proxy = sg_proxy_of_body(physics, physics->controllers.items[i].body);
        proxy->flags &= (uint8_t)~SG_CARRIED;
        if (!(proxy->flags & SG_NESTED)) place_node(step, proxy, proxy->pose.position, NULL);
    }
    sg_lineages_reset(physics, true);
    for (size_t i = 0; i < physics->nested.count; i++)
        place_nested(step, &physics->registry.proxies.items[(uint32_t)physics->nested.items[i]]);
    sg_joints_read(physics, step->sim);
    SG_EACH_DUE (proxy, physics)
        if (proxy->role == SG_TRIGGER) follow(step, proxy, node_of(step, proxy));
    sg_lineages_reset(physics, false);
}
