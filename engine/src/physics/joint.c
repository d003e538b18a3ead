// The "joint" behavior. Each step works out the constraints that the joints' states ask for, and if they
// differ from Jolt's gives it the whole list again, since their order affects the result.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#include <float.h>
#include <string.h>

static SAGE_ENUM(sage_joint_kind, SAGE_CALLED(SAGE_JOINT_FIXED, "fixed"),
                 SAGE_CALLED(SAGE_JOINT_HINGE, "hinge"), SAGE_CALLED(SAGE_JOINT_SLIDER, "slider"),
                 SAGE_CALLED(SAGE_JOINT_DISTANCE, "distance"));
static SAGE_ENUM(sage_motor, SAGE_CALLED(SAGE_MOTOR_OFF, "off"), SAGE_CALLED(SAGE_MOTOR_VELOCITY, "velocity"),
                 SAGE_CALLED(SAGE_MOTOR_POSITION, "position"));
SAGE_STRUCT(sage_joint_state, SAGE_TYPED(kind, sage_joint_kind), SAGE_ID(body), SAGE_ID(other), anchor, axis,
            other_anchor, limited, min, max, SAGE_TYPED(motor, sage_motor), target, strength, friction,
            collide, position, tied, tied_anchor, tied_rotation, tied_length, tied_scale, load);

_Static_assert((int)SAGE_JOINT_FIXED == SG_SEAM_FIXED && (int)SAGE_JOINT_HINGE == SG_SEAM_HINGE &&
                   (int)SAGE_JOINT_SLIDER == SG_SEAM_SLIDER && (int)SAGE_JOINT_DISTANCE == SG_SEAM_DISTANCE &&
                   (int)SAGE_MOTOR_VELOCITY == SG_SEAM_MOTOR_VELOCITY &&
                   (int)SAGE_MOTOR_POSITION == SG_SEAM_MOTOR_POSITION,
               "these pass through the seam as they are");

// ---- The behavior ----

static sage_status check_numbers(const sage_joint_state *state, sage_error *error)
{
    const bool slides = state->kind == SAGE_JOINT_HINGE || state->kind == SAGE_JOINT_SLIDER;
    const float reach = state->limited && state->kind == SAGE_JOINT_HINGE ? SAGE_PI_F : SG_BIG;
    const bool around_zero = state->limited && slides,
               apart = state->limited && state->kind == SAGE_JOINT_DISTANCE;
    const float least_max = apart ? state->min : -reach;
    const sg_range ranges[] = {
        {"joint.min", state->min, apart ? 0 : -reach, around_zero ? 0 : reach},
        {"joint.max", state->max, around_zero ? 0 : least_max, reach},
        {"joint.target", state->target, -SG_BIG, SG_BIG},
        {"joint.strength", state->strength, 0, SG_BIG},
        {"joint.friction", state->friction, 0, SG_BIG},
        {"joint.tied_length", state->tied_length, 0, FLT_MAX},
        {"joint.load", state->load, 0, SG_SEAM_MAX_LOAD},
    };
    sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    if (status == SAGE_OK) status = sg_check_vector("joint.anchor", state->anchor, error);
    if (status == SAGE_OK) status = sg_check_vector("joint.axis", state->axis, error);
    if (status == SAGE_OK) status = sg_check_vector("joint.other_anchor", state->other_anchor, error);
    if (status == SAGE_OK) status = sg_check_vector("joint.tied_scale", state->tied_scale, error);
    if (status == SAGE_OK &&
        (!sage_vec3_is_finite(state->tied_anchor) || !sage_quat_is_finite(state->tied_rotation)))
        status =
            sage_error_set(error, SAGE_ERROR_INVALID, "joint.tied_anchor and tied_rotation must be finite");
    if (status == SAGE_OK && state->motor != SAGE_MOTOR_OFF && !slides)
        status = sage_error_set(error, SAGE_ERROR_INVALID, "only a hinge or a slider can have a motor");
    return status;
}

static sage_id body_of(sage_id joint, const sage_joint_state *state)
{
    return state->body ? state->body : joint;
}

static sage_status check(sage_entity self, const sage_joint_state *state, sage_error *error)
{
    const sage_id sides[] = {body_of(self.id, state), state->other};
    if (sides[0] == sides[1])
        return sage_error_set(error, SAGE_ERROR_INVALID, "a joint cannot tie a body to itself");
    for (size_t i = 0; i < SAGE_COUNT(sides); i++) {
        const sage_entity side = sage_sim_entity(self.sim, sides[i]);
        if (!sage_entity_is_alive(side) || sage_entity_get(side, &sage_body)) continue;
        char name[SAGE_DIFFERENCE_TEXT_SIZE];
        sage_entity_describe(side, name, sizeof name);
        return sage_error_set(error, SAGE_ERROR_INVALID, "a joint ties bodies, and %s has none", name);
    }
    if (sg_is_zero(sage_vec3_normalize(state->axis)))
        return sage_error_set(error, SAGE_ERROR_INVALID, "joint.axis must be finite, and not zero");
    return check_numbers(state, error);
}

static void on_spawn(sage_entity self, sage_joint_state *state)
{
    sage_error error;
    sg_hook_check(self, check(self, state, &error), &error);
}

static void on_write(sage_entity self, sage_joint_state *state, const sage_joint_state *before)
{
    sage_error error;
    if (!sg_hook_check(self, check(self, state, &error), &error)) return;
    if (state->kind != before->kind || state->body != before->body || state->other != before->other ||
        !sg_same_vector(state->anchor, before->anchor) || !sg_same_vector(state->axis, before->axis) ||
        !sg_same_vector(state->other_anchor, before->other_anchor))
        state->tied = false;
}

// The next step adds or removes its constraint.
static void on_switch(sage_entity self, sage_joint_state *state, bool enabled)
{
    (void)self;
    if (!enabled) state->load = 0;
}

SAGE_BEHAVIOR_AS(sage_joint, "joint", sage_joint_state, SAGE_LIBRARY_, SAGE_DEFAULTS(.axis = {0, 1, 0}),
                 SAGE_ON_SPAWN(on_spawn), SAGE_ON_WRITE(on_write), SAGE_ON_SWITCH(on_switch));

sage_status sage_joint_drive(sage_entity entity, sage_motor motor, float target)
{
    return sage_entity_set(entity, (const sage_override[]){SAGE_WITH(sage_joint, motor, motor),
                                                           SAGE_WITH(sage_joint, target, target),
                                                           {0}});
}

// ---- From states to constraints ----

// One side of a joint. The world is a body at the origin.
typedef struct side {
    uint32_t body;
    sage_vec3 position, scale, center;
    sage_quat rotation;
} side;

static bool find_side(const sg_physics *physics, sage_id entity, side *found)
{
    *found = (side){.body = SG_SEAM_NONE, .scale = {1, 1, 1}, .rotation = sage_quat_identity()};
    if (!entity) return true;
    const sg_proxy *proxy = sg_proxy_find(physics, entity, false);
    if (!proxy || proxy->role == SG_CHARACTER) return false;
    *found = (side){sg_proxy_body(physics, proxy), proxy->pose.position, proxy->pose.scale,
                    physics->shapes[proxy->shape].center, sage_quat_normalize(proxy->pose.rotation)};
    return true;
}

static sage_vec3 in_world(const side *on, sage_vec3 point)
{
    return sage_vec3_add(on->position, sage_quat_rotate(on->rotation, sage_vec3_mul(point, on->scale)));
}

static float span(const sage_joint_state *state, const side *body, const side *other)
{
    return sage_vec3_distance(in_world(body, state->anchor), in_world(other, state->other_anchor));
}

static void tie(sage_joint_state *state, const side *body, const side *other)
{
    const sage_quat into_other = sage_quat_inverse(other->rotation);
    state->tied = true;
    state->tied_anchor =
        sage_quat_rotate(into_other, sage_vec3_sub(in_world(body, state->anchor), other->position));
    state->tied_rotation = sage_quat_mul(into_other, body->rotation);
    state->tied_length = span(state, body, other);
    state->tied_scale = other->scale;
}

// A joint from an older save has no tied_scale.
static float growth(float scale, float tied_scale)
{
    return tied_scale != 0 ? sage_clampf(scale / tied_scale, -SG_BIG, SG_BIG) : 1;
}

// The joint keeps its place on `other` when that is scaled, as it does on `body`.
static sage_vec3 anchor_on_other(const sage_joint_state *state, sage_vec3 scale)
{
    if (state->kind == SAGE_JOINT_DISTANCE) return sage_vec3_mul(state->other_anchor, scale);
    const sage_vec3 tied = state->tied_scale;
    return sage_vec3_mul(state->tied_anchor, (sage_vec3){growth(scale.x, tied.x), growth(scale.y, tied.y),
                                                         growth(scale.z, tied.z)});
}

static sg_seam_joint constraint_of(const sage_joint_state *state, const side *body, const side *other)
{
    const sage_vec3 axis = sage_vec3_normalize(state->axis);
    const sage_vec3 across = fabsf(axis.x) < 0.5F ? (sage_vec3){1, 0, 0} : (sage_vec3){0, 1, 0};
    const sage_vec3 normal = sage_vec3_normalize(sage_vec3_cross(axis, across));
    const sage_quat turn = sage_quat_normalize(state->tied_rotation);
    const bool distance = state->kind == SAGE_JOINT_DISTANCE;
    const sage_vec3 far_point = anchor_on_other(state, other->scale);
    const float reach = state->kind == SAGE_JOINT_HINGE ? SAGE_PI_F : FLT_MAX;
    sg_seam_joint joint = {
        .kind = (uint32_t)state->kind,
        .first = {other->body, sage_vec3_sub(far_point, other->center), sage_quat_rotate(turn, axis),
                  sage_quat_rotate(turn, normal)},
        .second = {body->body, sage_vec3_sub(sage_vec3_mul(state->anchor, body->scale), body->center), axis,
                   normal},
        .min = distance ? state->tied_length : -reach,
        .max = distance ? state->tied_length : reach,
        .motor = (uint32_t)state->motor,
        .target = state->target,
        .strength = state->strength > 0 ? state->strength : FLT_MAX,
        .friction = state->friction,
        .collide = state->collide,
    };
    if (state->limited) {
        joint.min = state->min;
        joint.max = state->max;
    }
    return joint;
}

typedef struct joint_scan {
    sg_physics *physics;
    sage_sim *sim;
    bool no_memory;
} joint_scan;

static void find_constraints(void *user, const sage_id *ids, const void *states, size_t count)
{
    (void)states;
    joint_scan *found = user;
    sg_physics *physics = found->physics;
    found->no_memory = found->no_memory || !SG_PHYSICS_RESERVE(physics, found_constraints,
                                                               physics->found_constraints.count + count);
    for (size_t i = 0; i < count && !found->no_memory; i++) {
        sage_joint_state *state = sg_entity_mutate(sage_sim_entity(found->sim, ids[i]), &sage_joint);
        side body, other;
        if (!sage_entity_is_enabled(sage_sim_entity(found->sim, ids[i]), &sage_joint) ||
            !find_side(physics, body_of(ids[i], state), &body) || !find_side(physics, state->other, &other)) {
            state->load = 0;
            continue;
        }
        if (!state->tied) tie(state, &body, &other);
        const sg_constraint constraint = {ids[i], constraint_of(state, &body, &other)};
        physics->found_constraints.items[physics->found_constraints.count++] = constraint;
    }
}

static int constraint_order(const void *a, const void *b)
{
    return SG_ORDER(((const sg_constraint *)a)->entity, ((const sg_constraint *)b)->entity);
}

// ---- Jolt's list ----

// The index of the entity's constraint, or the count. `at` moves forward, as the entities asked for must.
static size_t seek(const sg_constraints *constraints, size_t *at, sage_id entity)
{
    while (*at < constraints->count && constraints->items[*at].entity < entity) ++*at;
    return *at < constraints->count && constraints->items[*at].entity == entity ? *at : constraints->count;
}

static bool same_joint(const sg_constraint *a, const sg_constraint *b)
{
    return a->entity == b->entity && !memcmp(&a->joint, &b->joint, sizeof a->joint);
}

bool sg_joints_reserve(sg_physics *physics, size_t count)
{
    return SG_PHYSICS_RESERVE(physics, registry.constraints, count) &&
           SG_PHYSICS_RESERVE(physics, constraint_removals, count) &&
           SG_PHYSICS_RESERVE(physics, joints, count) && SG_PHYSICS_RESERVE(physics, joint_readings, count);
}

void sg_joints_assign(sg_physics *physics, const sg_constraints *constraints)
{
    sg_joints_flush_removals(physics);
    sg_constraints *current = &physics->registry.constraints;
    assert(current->capacity >= constraints->count && physics->joints.capacity >= constraints->count);
    bool same = constraints->count == current->count;
    for (size_t i = 0; i < constraints->count && same; i++)
        same = same_joint(&constraints->items[i], &current->items[i]);
    if (same) return;

    for (size_t i = 0, at = 0; i < constraints->count; i++) {
        sg_seam_joint *joint = &physics->joints.items[i];
        *joint = constraints->items[i].joint;
        const size_t old = seek(current, &at, constraints->items[i].entity);
        const bool kept =
            old < current->count && !memcmp(&current->items[old].joint, joint, offsetof(sg_seam_joint, min));
        joint->keep = kept ? (uint32_t)old : SG_SEAM_NONE;
    }
    sg_seam_set_joints(physics->seam, physics->joints.items, (uint32_t)constraints->count);
    SG_ASSIGN(*current, *constraints);
}

// Wakes the bodies of each of `constraints` that `others` lacks or has with other settings.
static void wake_changed(sg_physics *physics, const sg_constraints *constraints, const sg_constraints *others)
{
    for (size_t i = 0, at = 0; i < constraints->count; i++) {
        const sg_constraint *constraint = &constraints->items[i];
        const size_t twin = seek(others, &at, constraint->entity);
        if (twin < others->count && same_joint(constraint, &others->items[twin])) continue;
        sg_wake(physics, constraint->joint.first.body);
        sg_wake(physics, constraint->joint.second.body);
        // Jolt goes on colliding two bodies, or not, until they move apart or it is told to look again.
        const bool filtered =
            twin == others->count || constraint->joint.collide != others->items[twin].joint.collide;
        if (filtered && constraint->joint.first.body != SG_SEAM_NONE)
            sg_run_command(physics, SG_SEAM_FORGET_CONTACTS, constraint->joint.second.body, (sage_vec3){0},
                           (sage_vec3){0});
    }
}

bool sg_joints_update(sg_physics *physics, sage_sim *sim)
{
    sg_joints_flush_removals(physics);
    joint_scan found = {physics, sim, false};
    sg_constraints *wanted = &physics->found_constraints;
    wanted->count = 0;
    sg_sim_visit(sim, &sage_joint, find_constraints, &found);
    if (found.no_memory || !sg_joints_reserve(physics, wanted->count)) return false;
    sg_sort(wanted->items, wanted->count, sizeof(sg_constraint), constraint_order);
    wake_changed(physics, wanted, &physics->registry.constraints);
    wake_changed(physics, &physics->registry.constraints, wanted);
    sg_joints_assign(physics, wanted);
    for (size_t i = 0; i < wanted->count; i++)
        physics->joint_readings.items[i].load =
            SAGE_GET(sage_sim_entity(sim, wanted->items[i].entity), sage_joint)->load;
    sg_seam_recall_joints(physics->seam, physics->joint_readings.items);
    return true;
}

void sg_joints_read(sg_physics *physics, sage_sim *sim)
{
    const sg_constraints *constraints = &physics->registry.constraints;
    if (constraints->count) sg_seam_read_joints(physics->seam, physics->joint_readings.items);
    for (size_t i = 0; i < constraints->count; i++) {
        const sage_id id = constraints->items[i].entity;
        sage_joint_state *state = sg_entity_mutate(sage_sim_entity(sim, id), &sage_joint);
        if (!state) continue; // the step had no memory to bring the list up to date
        state->position = physics->joint_readings.items[i].position;
        state->load = physics->joint_readings.items[i].load;
        side body, other;
        if (state->kind == SAGE_JOINT_DISTANCE && find_side(physics, body_of(id, state), &body) &&
            find_side(physics, state->other, &other))
            state->position = span(state, &body, &other);
    }
}

static void keys_of(const void *record, uint64_t keys[2])
{
    const sg_constraint *constraint = record;
    keys[0] = constraint->joint.first.body;
    keys[1] = constraint->joint.second.body;
}

typedef struct release {
    sg_physics *physics;
    uint32_t body;
    bool wake;
} release;

static void let_go(void *user, const void *record)
{
    const release *job = user;
    const sg_seam_joint *joint = &((const sg_constraint *)record)->joint;
    if (job->wake)
        sg_wake(job->physics, joint->first.body == job->body ? joint->second.body : joint->first.body);
}

void sg_joints_release(sg_physics *physics, uint32_t body, bool wake)
{
    const sg_constraints *constraints = &physics->registry.constraints;
    sg_mark_removed(&physics->constraint_removals,
                    (sg_record_list){constraints->items, constraints->count, sizeof(sg_constraint), keys_of},
                    body, let_go, &(release){physics, body, wake});
}

void sg_joints_flush_removals(sg_physics *physics)
{
    sg_constraints *constraints = &physics->registry.constraints;
    if (!physics->constraint_removals.count) return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < constraints->count; i++) {
        if (sg_is_removed(&physics->constraint_removals, i)) continue;
        physics->joints.items[kept] = constraints->items[i].joint;
        physics->joints.items[kept++].keep = i;
    }
    if (kept < constraints->count) sg_seam_set_joints(physics->seam, physics->joints.items, kept);
    constraints->count = sg_compact_removed(&physics->constraint_removals, constraints->items,
                                            constraints->count, sizeof(sg_constraint));
}

static bool is_valid_frame(const sg_physics *physics, const sg_seam_frame *frame)
{
    const sg_proxy *proxy = sg_proxy_of_body(physics, frame->body);
    return (frame->body == SG_SEAM_NONE || (proxy && proxy->role != SG_CHARACTER)) &&
           sage_vec3_is_finite(frame->point) && sage_vec3_is_finite(frame->axis) &&
           sage_vec3_is_finite(frame->normal);
}

bool sg_joint_is_valid(const sg_physics *physics, const sg_seam_joint *joint)
{
    return joint->kind <= SG_SEAM_DISTANCE && joint->motor <= SG_SEAM_MOTOR_POSITION &&
           joint->second.body != SG_SEAM_NONE && joint->first.body != joint->second.body &&
           is_valid_frame(physics, &joint->first) && is_valid_frame(physics, &joint->second) &&
           !isnan(joint->min) && !isnan(joint->max) && isfinite(joint->target) && joint->strength > 0 &&
           joint->friction >= 0;
}

sage_status sg_joints_check(sage_sim *sim, sage_error *error)
{
    SAGE_EACH (joint, sim, .behavior = &sage_joint)
        if (check(joint, sage_entity_get(joint, &sage_joint), error) != SAGE_OK) return SAGE_ERROR_INVALID;
    return SAGE_OK;
}
