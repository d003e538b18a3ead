// What is attached to a moving body or character: it goes along, and does not collide with its carrier.
#include "physics/state.h"

#include <sage/internal/hosting.h>

// A character that overlaps a body by more than this share of its radius is inside it.
#define DEEP 0.5F

// The nearest proxy above a node that is not static, or NULL. Moves `node` up to that proxy's.
static const sg_proxy *carrier_above(const sg_physics *physics, sage_sim *sim, const sage_node_state **node)
{
    while (*node && (*node)->parent) {
        const sage_id parent = (*node)->parent;
        *node = sage_entity_get(sage_sim_entity(sim, parent), &sage_node);
        const sg_proxy *proxy = sg_proxy_find(physics, parent, false);
        if (proxy && proxy->role != SG_STATIC) return proxy;
    }
    return NULL;
}

static const sage_character_state *character_of(sage_sim *sim, const sg_proxy *proxy)
{
    return sage_entity_get(sage_sim_entity(sim, proxy->entity), &sage_character);
}

bool sg_is_leader(sage_sim *sim, const sg_proxy *proxy)
{
    return proxy->role == SG_DYNAMIC || (proxy->role == SG_CHARACTER && !character_of(sim, proxy)->seated);
}

static sage_vec3 center_of(const sg_physics *physics, const sg_proxy *proxy, const sg_seam_motion *motion)
{
    return sage_vec3_add(motion->position,
                         sage_quat_rotate(motion->rotation, physics->shapes[proxy->shape].center));
}

sage_transform sg_leader_predict(sg_physics *physics, sage_sim *sim, const sg_proxy *leader,
                                 sage_transform pose)
{
    const float dt = sage_sim_dt(sim);
    if (leader->role == SG_CHARACTER) {
        pose.position = sage_vec3_add_scaled(pose.position, character_of(sim, leader)->velocity, dt);
        return pose;
    }
    const sg_seam_motion motion = sg_proxy_motion(physics, leader);
    const float spin = sage_vec3_length(motion.angular_velocity);
    if (spin > 0) {
        const sage_quat turn = sage_quat_from_axis_angle(motion.angular_velocity, spin * dt);
        const sage_vec3 center = center_of(physics, leader, &motion);
        pose.position = sage_vec3_add(center, sage_quat_rotate(turn, sage_vec3_sub(pose.position, center)));
        pose.rotation = sage_quat_mul(turn, pose.rotation);
    }
    pose.position = sage_vec3_add_scaled(pose.position, motion.velocity, dt);
    return pose;
}

// ---- Seats ----

bool sg_character_is_seated(const sg_physics *physics, sage_entity entity, const sage_node_state *node)
{
    const sage_character_state *state = SAGE_GET(entity, sage_character);
    const sg_proxy *carrier = state->seated ? carrier_above(physics, entity.sim, &node) : NULL;
    return carrier && carrier->entity == state->carrier;
}

// As of the latest step. Zero if the carrier is gone.
static sage_vec3 velocity_at(sg_physics *physics, sage_sim *sim, const sg_proxy *carrier, sage_vec3 point)
{
    if (!carrier) return (sage_vec3){0};
    if (carrier->role == SG_CHARACTER) return character_of(sim, carrier)->velocity;
    const sg_seam_motion motion = sg_proxy_motion(physics, carrier);
    const sage_vec3 arm = sage_vec3_sub(point, center_of(physics, carrier, &motion));
    return sage_vec3_add(motion.velocity, sage_vec3_cross(motion.angular_velocity, arm));
}

// How far it would be inside one body, or any, if its node were at `position`.
static float overlap_depth(sg_physics *physics, const sg_proxy *proxy, const sage_character_state *state,
                           sage_vec3 position, const sg_proxy *only)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    sg_seam_probe probe =
        sg_capsule_probe(sg_proxy_body(physics, proxy), position, sg_character_capsule(state), 0);
    if (only) probe.only = sg_proxy_body(physics, only);
    return sg_seam_probe_around(physics->seam, &probe, touches) ? -touches[0].distance : 0;
}

// Whether it can go straight to `place` and stand there, through nothing static.
static bool can_reach(sg_physics *physics, const sg_proxy *proxy, const sage_character_state *state,
                      sage_vec3 place)
{
    sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
    sg_seam_probe probe =
        sg_capsule_probe(sg_proxy_body(physics, proxy), proxy->pose.position, sg_character_capsule(state), 0);
    probe.kind = SG_SEAM_RAY;
    probe.travel = sage_vec3_sub(place, proxy->pose.position);
    for (uint32_t i = sg_seam_probe_around(physics->seam, &probe, touches); i--;) {
        const sg_proxy *met = sg_proxy_of_body(physics, touches[i].body);
        if (!met || met->role == SG_STATIC) return false;
    }
    return overlap_depth(physics, proxy, state, place, NULL) <= DEEP * state->radius;
}

// Jolt puts a character out of a body by the shortest way, which from a van is into the road. This takes the
// nearest side or top that has room.
static void climb_out(sg_physics *physics, sage_entity entity, const sg_proxy *proxy, const sg_proxy *carrier)
{
    static const sage_vec3 ways[] = {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}, {0, 1, 0}};
    const sage_character_state *state = SAGE_GET(entity, sage_character);
    const uint32_t body = sg_proxy_body(physics, carrier);
    const float far = 2 * (sg_seam_body_radius(physics->seam, body) + sg_character_capsule(state).height);
    sage_vec3 best = sage_node_position(entity);
    float nearest = far;
    for (size_t i = 0; i < SAGE_COUNT(ways); i++) {
        sage_vec3 way = ways[i];
        if (way.y == 0)
            way = sage_vec3_normalize(sg_horizontal(sage_quat_rotate(carrier->pose.rotation, way)));
        sg_seam_touch touches[SG_SEAM_MAX_TOUCHES];
        sg_seam_probe probe = sg_capsule_probe(sg_proxy_body(physics, proxy),
                                               sage_vec3_add_scaled(proxy->pose.position, way, far),
                                               sg_character_capsule(state), 0);
        probe.kind = SG_SEAM_SHAPE_CAST;
        probe.only = body;
        probe.travel = sage_vec3_scale(way, -far);
        if (sg_is_zero(way) || !sg_seam_probe_around(physics->seam, &probe, touches)) continue;
        const float distance = far - touches[0].distance + SG_SEAM_PADDING;
        const sage_vec3 place = sage_vec3_add_scaled(proxy->pose.position, way, distance);
        if (distance >= nearest || !can_reach(physics, proxy, state, place)) continue;
        nearest = distance;
        best = place;
    }
    sg_node_place(entity.sim, sg_entity_mutate(entity, &sage_node), best, sage_node_rotation(entity));
}

// It cannot walk inside a body, nor on a character that holds it.
static bool can_get_up(sg_physics *physics, sage_sim *sim, const sg_proxy *proxy, const sage_node_state *node)
{
    const sage_character_state *state = character_of(sim, proxy);
    for (const sg_proxy *above = NULL; (above = carrier_above(physics, sim, &node));)
        if (above->role == SG_CHARACTER ||
            overlap_depth(physics, proxy, state, proxy->pose.position, above) > DEEP * state->radius)
            return false;
    return true;
}

static void sit(sage_character_state *state)
{
    state->seated = state->grounded = true;
    state->ground = state->carrier;
    state->ground_normal = (sage_vec3){0, 1, 0};
    state->velocity = state->drift = (sage_vec3){0};
    state->jump = 0;
}

void sg_character_find_seat(const sg_physics *physics, sage_entity entity, sage_character_state *state)
{
    const sage_node_state *node = SAGE_GET(entity, sage_node);
    const sg_proxy *carrier = carrier_above(physics, entity.sim, &node);
    if (carrier && carrier->entity == state->carrier) return;
    state->carrier = carrier ? carrier->entity : 0;
    state->seated = false;
    if (carrier) sit(state);
}

// Its velocity is relative to its carrier, so it changes with that.
static void change_carrier(sg_physics *physics, sage_sim *sim, const sg_proxy *proxy,
                           sage_character_state *state, const sg_proxy *from, const sg_proxy *to)
{
    const sage_vec3 gain = sage_vec3_sub(velocity_at(physics, sim, from, proxy->pose.position),
                                         velocity_at(physics, sim, to, proxy->pose.position));
    state->velocity = sage_vec3_add(state->velocity, gain);
    state->drift = sage_vec3_add(state->drift, sg_horizontal(gain));
}

void sg_character_update_seat(sg_physics *physics, sage_entity entity, sg_proxy *proxy,
                              const sage_node_state *node)
{
    const sage_character_state *now = SAGE_GET(entity, sage_character);
    if (!node->parent && !now->carrier && !now->seated && !(proxy->flags & SG_DISMOUNTING)) return;
    sage_sim *sim = entity.sim;
    sage_character_state *state = sg_entity_mutate(entity, &sage_character);
    const sage_node_state *above = node;
    const sg_proxy *carrier = carrier_above(physics, sim, &above),
                   *old = sg_proxy_find(physics, state->carrier, false);
    const sg_proxy *riding = proxy->flags & SG_DISMOUNTING ? NULL : old;
    if (carrier != riding) change_carrier(physics, sim, proxy, state, riding, carrier);
    proxy->flags &= (uint8_t)~SG_DISMOUNTING;
    if (!carrier) {
        state->seated = false;
        const float depth = old ? overlap_depth(physics, proxy, state, proxy->pose.position, old) : 0;
        if (riding && depth > DEEP * state->radius) climb_out(physics, entity, proxy, old);
        // Colliding now would stop a moving carrier dead, so it first gets out.
        if (depth > 0)
            proxy->flags |= SG_DISMOUNTING;
        else
            state->carrier = 0;
        return;
    }
    const bool boards = carrier != riding;
    state->carrier = carrier->entity;
    if (!boards && !state->seated) return;
    const bool wants_to_move =
        !sg_is_zero(state->walk) || state->jump > 0 || (!boards && !sg_is_zero(state->velocity));
    if (wants_to_move && can_get_up(physics, sim, proxy, node))
        state->seated = false;
    else
        sit(state);
}

// ---- Telling Jolt ----

static bool add_rider(sg_physics *physics, uint32_t body, uint32_t carrier)
{
    if (!SG_PHYSICS_RESERVE(physics, riders, physics->riders.count + 1)) return false;
    physics->riders.items[physics->riders.count++] = (sg_seam_rider){body, carrier};
    return true;
}

// A vehicle's wheels and doors are as much in a seat's way as its chassis.
static bool add_jointed(sg_physics *physics, uint32_t body, uint32_t carrier)
{
    for (size_t i = 0; i < physics->registry.constraints.count; i++) {
        const sg_seam_joint *joint = &physics->registry.constraints.items[i].joint;
        if (joint->first.body != carrier && joint->second.body != carrier) continue;
        const uint32_t other = joint->first.body == carrier ? joint->second.body : joint->first.body;
        if (other != SG_SEAM_NONE && !add_rider(physics, body, other)) return false;
    }
    return true;
}

static bool add_carriers(sg_physics *physics, sage_sim *sim, const sg_proxy *proxy)
{
    const uint32_t body = sg_proxy_body(physics, proxy);
    for (const sg_proxy *above = proxy;;) {
        above = sg_lineage_of(physics, sim, SAGE_GET(sage_sim_entity(sim, above->entity), sage_node)).carrier;
        if (!above) return true;
        const uint32_t carrier = sg_proxy_body(physics, above);
        if (!add_rider(physics, body, carrier)) return false;
        if (above->role == SG_DYNAMIC) return sg_is_leader(sim, proxy) || add_jointed(physics, body, carrier);
    }
}

bool sg_riders_update(sg_physics *physics, sage_sim *sim)
{
    bool complete = true;
    assert(!physics->riders.count);
    for (size_t i = 0; i < physics->nested.count; i++) {
        const sg_proxy *proxy = &physics->registry.proxies.items[(uint32_t)physics->nested.items[i]];
        if (proxy->role == SG_CHARACTER || proxy->flags & SG_CARRIED)
            complete &= add_carriers(physics, sim, proxy);
    }
    for (size_t i = 0; i < physics->controllers.count; i++) {
        const uint32_t body = physics->controllers.items[i].body;
        const sg_proxy *proxy = sg_proxy_of_body(physics, body);
        if (!(proxy->flags & SG_DISMOUNTING)) continue;
        const sg_proxy *old = sg_proxy_find(physics, character_of(sim, proxy)->carrier, false);
        const uint32_t carrier = sg_proxy_body(physics, old);
        complete &= add_rider(physics, body, carrier) && add_jointed(physics, body, carrier);
    }
    sg_seam_set_riders(physics->seam, physics->riders.items, (uint32_t)physics->riders.count);
    return complete;
}

void sg_riders_clear(sg_physics *physics)
{
    physics->riders.count = 0;
    sg_seam_set_riders(physics->seam, NULL, 0);
}
