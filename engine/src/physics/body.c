// The "body" behavior.
#include "physics/state.h"

#define LIGHTEST 1e-6F

typedef struct sage_push {
    sage_vec3 amount, point;
} sage_push;

SAGE_ENUM(sage_motion, SAGE_CALLED(SAGE_MOTION_DYNAMIC, "dynamic"),
          SAGE_CALLED(SAGE_MOTION_KINEMATIC, "kinematic"), SAGE_CALLED(SAGE_MOTION_STATIC, "static"));
SAGE_STRUCT(sage_body_state, SAGE_TYPED(shape, sage_shape), SAGE_TYPED(motion, sage_motion), mass, friction,
            restitution, linear_damping, angular_damping, gravity_scale, layers, mask, continuous,
            fixed_rotation, never_sleeps, report_collisions, asleep, velocity, angular_velocity, force,
            torque);
static SAGE_STRUCT(sage_push, amount, point);

static sage_status check(const sage_body_state *state, sage_error *error)
{
    const sg_range ranges[] = {
        {"body.mass", state->mass, state->motion == SAGE_MOTION_DYNAMIC ? LIGHTEST : 0, SG_BIG},
        {"body.friction", state->friction, 0, SG_BIG},
        {"body.restitution", state->restitution, 0, 1},
        {"body.linear_damping", state->linear_damping, 0, SG_BIG},
        {"body.angular_damping", state->angular_damping, 0, SG_BIG},
        {"body.gravity_scale", state->gravity_scale, -SG_BIG, SG_BIG},
    };
    sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    if (status == SAGE_OK) status = sg_check_layers("body.layers", state->layers, error);
    if (status == SAGE_OK) status = sg_check_layers("body.mask", state->mask, error);
    if (status != SAGE_OK || state->motion != SAGE_MOTION_DYNAMIC) return status;
    status = sg_check_vector("body.velocity", state->velocity, error);
    if (status == SAGE_OK) status = sg_check_vector("body.angular_velocity", state->angular_velocity, error);
    if (status == SAGE_OK) status = sg_check_vector("body.force", state->force, error);
    if (status == SAGE_OK) status = sg_check_vector("body.torque", state->torque, error);
    return status;
}

static sage_vec3 at_most(sage_vec3 v, float most)
{
    const float length = sage_vec3_length(v);
    return length > most ? sage_vec3_scale(v, most / length) : v;
}

sage_status sg_body_def(sage_entity entity, sage_vec3 scale, sg_proxy_def *def, sage_error *error)
{
    const sage_body_state *state = sage_entity_get(entity, &sage_body);
    if (!state) return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the entity has no body");
    const sage_status status = check(state, error);
    if (status != SAGE_OK) return status;

    def->role = state->motion == SAGE_MOTION_KINEMATIC ? SG_KINEMATIC : SG_STATIC;
    def->solid = sg_solid_scaled(&state->shape, scale);
    sg_seam_body *body = &def->body;
    *body =
        (sg_seam_body){.flags = state->report_collisions || sg_hears_contacts(entity) ? SG_SEAM_REPORTS : 0,
                       .layers = state->layers,
                       .mask = state->mask,
                       .friction = state->friction,
                       .restitution = state->restitution};
    if (state->motion == SAGE_MOTION_DYNAMIC) {
        def->role = SG_DYNAMIC;
        def->solid.convex = true;
        def->pushed = !sg_is_zero(state->force) || !sg_is_zero(state->torque);
        body->velocity = at_most(state->velocity, SG_SEAM_MAX_SPEED);
        body->angular_velocity = at_most(state->angular_velocity, SG_SEAM_MAX_SPIN);
        body->mass = state->mass;
        body->linear_damping = state->linear_damping;
        body->angular_damping = state->angular_damping;
        body->gravity_scale = state->gravity_scale;
        if (state->fixed_rotation) body->flags |= SG_SEAM_FIXED_ROTATION;
        if (state->never_sleeps) body->flags |= SG_SEAM_NEVER_SLEEPS;
        if (state->asleep && sg_is_zero(state->velocity) && sg_is_zero(state->angular_velocity))
            body->flags |= SG_SEAM_STARTS_ASLEEP;
    }
    return sg_solid_resolve(&def->solid, entity, error);
}

// Copies what Jolt made of a change, such as a capped velocity, back into the state.
static void read_back(sage_entity self, sage_body_state *state, const sg_proxy *proxy)
{
    const sg_seam_motion motion = sg_proxy_motion(sg_physics_of(self.sim), proxy);
    state->velocity = motion.velocity;
    state->angular_velocity = motion.angular_velocity;
    state->asleep = proxy->role == SG_DYNAMIC && !(motion.flags & SG_SEAM_AWAKE);
    if (proxy->role != SG_DYNAMIC) state->force = state->torque = (sage_vec3){0};
}

static void refuse_not_dynamic(sage_entity self)
{
    sage_entity_fail_with(
        self, SAGE_ERROR_INVALID,
        "only a dynamic body can be pushed or given a velocity; move the node of any other");
}

static void on_spawn(sage_entity self, sage_body_state *state)
{
    const sg_proxy *proxy = sg_proxy_on_spawn(self, false);
    if (proxy) read_back(self, state, proxy);
}

static void on_despawn(sage_entity self, sage_body_state *state)
{
    (void)state;
    sg_proxy_on_despawn(self, false);
}

static void on_switch(sage_entity self, sage_body_state *state, bool enabled)
{
    const sg_proxy *proxy = sg_proxy_on_switch(self, false, enabled);
    if (!proxy) return;
    // What it slept on may have gone meanwhile.
    sg_physics *physics = sg_physics_of(self.sim);
    sg_wake(physics, sg_proxy_body(physics, proxy));
    read_back(self, state, proxy);
}

static void on_write(sage_entity self, sage_body_state *state, const sage_body_state *before)
{
    const bool thrown = !sg_same_vector(state->velocity, before->velocity) ||
                        !sg_same_vector(state->angular_velocity, before->angular_velocity);
    const bool pushed =
        !sg_same_vector(state->force, before->force) || !sg_same_vector(state->torque, before->torque);
    if ((thrown || pushed) && state->motion != SAGE_MOTION_DYNAMIC && state->motion == before->motion) {
        refuse_not_dynamic(self);
        return;
    }
    const sg_proxy *proxy = sg_proxy_on_write(self, false);
    if (!proxy) {
        if (state->motion != SAGE_MOTION_DYNAMIC && sg_is_switched_off(self, false))
            state->velocity = state->angular_velocity = state->force = state->torque = (sage_vec3){0};
        return;
    }
    sg_physics *physics = sg_physics_of(self.sim);
    const uint32_t body = sg_proxy_body(physics, proxy);
    if (proxy->role == SG_DYNAMIC && state->asleep && !before->asleep) {
        sg_run_command(physics, SG_SEAM_SLEEP, body, (sage_vec3){0}, (sage_vec3){0});
    } else if (proxy->role == SG_DYNAMIC) {
        if (thrown) sg_run_command(physics, SG_SEAM_VELOCITY, body, state->velocity, state->angular_velocity);
        if (thrown || pushed || state->asleep != before->asleep) sg_wake(physics, body);
    }
    read_back(self, state, proxy);
}

// ---- Operations ----

// The woken proxy of a dynamic body, or NULL with the operation failed.
static sg_proxy *begin_push(sage_entity self, sage_body_state *state, const char *what, const sage_push *push)
{
    sg_physics *physics = sg_physics_of(self.sim);
    sg_proxy *proxy = sg_proxy_find(physics, self.id, false);
    if (!proxy) {
        sage_entity_fail_with(self, SAGE_ERROR_REFUSED, "%s",
                              sg_is_switched_off(self, false)
                                  ? "the body is switched off"
                                  : "the body is not made yet: list `body` before this behavior");
        return NULL;
    }
    if (proxy->role != SG_DYNAMIC) {
        refuse_not_dynamic(self);
        return NULL;
    }
    sage_error error;
    if (!sg_hook_check(self, sg_check_vector(what, push->amount, &error), &error) ||
        !sg_hook_check(self, sg_check_vector("the point", push->point, &error), &error))
        return NULL;
    sg_proxy_touch(physics, proxy);
    sg_wake(physics, sg_proxy_body(physics, proxy));
    state->asleep = false;
    return proxy;
}

static void apply_impulse(sage_entity self, sage_body_state *state, uint32_t kind, const sage_push *push)
{
    const sg_proxy *proxy = begin_push(self, state, "the impulse", push);
    if (!proxy) return;
    sg_physics *physics = sg_physics_of(self.sim);
    sg_run_command(physics, kind, sg_proxy_body(physics, proxy), push->amount, push->point);
    read_back(self, state, proxy);
}

// Forces wait in the state, where snapshots, saves and a change of settings all keep them.
static void accumulate(sg_proxy *proxy, sage_vec3 *total, sage_vec3 more)
{
    const sage_vec3 sum = sage_vec3_add(*total, more);
    *total = (sage_vec3){sage_clampf(sum.x, -SG_BIG, SG_BIG), sage_clampf(sum.y, -SG_BIG, SG_BIG),
                         sage_clampf(sum.z, -SG_BIG, SG_BIG)};
    proxy->flags |= SG_PUSHED;
}

static void add_force(sage_entity self, sage_body_state *state, const sage_vec3 *force, sage_none *result)
{
    (void)result;
    sg_proxy *proxy = begin_push(self, state, "the force", &(sage_push){.amount = *force});
    if (proxy) accumulate(proxy, &state->force, *force);
}

static void add_torque(sage_entity self, sage_body_state *state, const sage_vec3 *torque, sage_none *result)
{
    (void)result;
    sg_proxy *proxy = begin_push(self, state, "the torque", &(sage_push){.amount = *torque});
    if (proxy) accumulate(proxy, &state->torque, *torque);
}

static void add_force_at(sage_entity self, sage_body_state *state, const sage_push *push, sage_none *result)
{
    (void)result;
    sg_proxy *proxy = begin_push(self, state, "the force", push);
    if (!proxy) return;
    const sage_vec3 offset =
        sage_quat_rotate(proxy->pose.rotation, sg_physics_of(self.sim)->shapes[proxy->shape].center);
    const sage_vec3 lever = sage_vec3_sub(push->point, sage_vec3_add(proxy->pose.position, offset));
    accumulate(proxy, &state->force, push->amount);
    accumulate(proxy, &state->torque, sage_vec3_cross(lever, push->amount));
}

static void add_impulse(sage_entity self, sage_body_state *state, const sage_vec3 *impulse, sage_none *result)
{
    (void)result;
    apply_impulse(self, state, SG_SEAM_IMPULSE, &(sage_push){.amount = *impulse});
}

static void add_impulse_at(sage_entity self, sage_body_state *state, const sage_push *push, sage_none *result)
{
    (void)result;
    apply_impulse(self, state, SG_SEAM_IMPULSE_AT, push);
}

static void add_angular_impulse(sage_entity self, sage_body_state *state, const sage_vec3 *impulse,
                                sage_none *result)
{
    (void)result;
    apply_impulse(self, state, SG_SEAM_ANGULAR_IMPULSE, &(sage_push){.amount = *impulse});
}

static void wake(sage_entity self, sage_body_state *state, const sage_none *arguments, sage_none *result)
{
    (void)arguments, (void)result;
    begin_push(self, state, "", &(sage_push){0});
}

SAGE_OPERATION(sg_body_force, "add_force", sage_body_state, sage_vec3, sage_none, add_force);
SAGE_OPERATION(sg_body_force_at, "add_force_at", sage_body_state, sage_push, sage_none, add_force_at);
SAGE_OPERATION(sg_body_torque, "add_torque", sage_body_state, sage_vec3, sage_none, add_torque);
SAGE_OPERATION(sg_body_impulse, "add_impulse", sage_body_state, sage_vec3, sage_none, add_impulse);
SAGE_OPERATION(sg_body_impulse_at, "add_impulse_at", sage_body_state, sage_push, sage_none, add_impulse_at);
SAGE_OPERATION(sg_body_angular_impulse, "add_angular_impulse", sage_body_state, sage_vec3, sage_none,
               add_angular_impulse);
SAGE_OPERATION(sg_body_wake, "wake", sage_body_state, sage_none, sage_none, wake);

SAGE_BEHAVIOR_AS(sage_body, "body", sage_body_state, SAGE_LIBRARY_, SAGE_NEEDS(&sage_node),
                 SAGE_DEFAULTS(.mass = 1, .friction = 0.5F, .linear_damping = 0.05F, .angular_damping = 0.05F,
                               .gravity_scale = 1, .layers = SAGE_DEFAULT_LAYER, .mask = SAGE_ALL_LAYERS),
                 SAGE_ON_SPAWN(on_spawn), SAGE_ON_DESPAWN(on_despawn), SAGE_ON_WRITE(on_write),
                 SAGE_ON_SWITCH(on_switch),
                 SAGE_OPERATIONS(&sg_body_force, &sg_body_force_at, &sg_body_torque, &sg_body_impulse,
                                 &sg_body_impulse_at, &sg_body_angular_impulse, &sg_body_wake));

sage_status sage_body_set_velocity(sage_entity entity, sage_vec3 velocity)
{
    return SAGE_SET(entity, sage_body, velocity, velocity);
}

sage_status sage_body_set_angular_velocity(sage_entity entity, sage_vec3 velocity)
{
    return SAGE_SET(entity, sage_body, angular_velocity, velocity);
}

sage_status sage_body_add_force(sage_entity entity, sage_vec3 force)
{
    return sage_entity_call(entity, &sg_body_force, &force, NULL);
}

sage_status sage_body_add_force_at(sage_entity entity, sage_vec3 force, sage_vec3 point)
{
    return sage_entity_call(entity, &sg_body_force_at, &(sage_push){force, point}, NULL);
}

sage_status sage_body_add_torque(sage_entity entity, sage_vec3 torque)
{
    return sage_entity_call(entity, &sg_body_torque, &torque, NULL);
}

sage_status sage_body_add_impulse(sage_entity entity, sage_vec3 impulse)
{
    return sage_entity_call(entity, &sg_body_impulse, &impulse, NULL);
}

sage_status sage_body_add_impulse_at(sage_entity entity, sage_vec3 impulse, sage_vec3 point)
{
    return sage_entity_call(entity, &sg_body_impulse_at, &(sage_push){impulse, point}, NULL);
}

sage_status sage_body_add_angular_impulse(sage_entity entity, sage_vec3 impulse)
{
    return sage_entity_call(entity, &sg_body_angular_impulse, &impulse, NULL);
}

sage_status sage_body_wake(sage_entity entity)
{
    return sage_entity_call(entity, &sg_body_wake, NULL, NULL);
}
