// Fills each character's controller from its state before a step, applies walking, jumping and the ground's
// motion to its velocity, and writes the result back.
#include "physics/state.h"

#include <sage/internal/hosting.h>

// How far below its feet it still follows the ground down, as a share of its step height.
#define STEP_DOWN 1.25F

static sage_vec3 capped(sage_vec3 v)
{
    const float most = SG_SEAM_MAX_SPEED;
    return (sage_vec3){sage_clampf(v.x, -most, most), sage_clampf(v.y, -most, most),
                       sage_clampf(v.z, -most, most)};
}

static sage_character_state *state_of(const sg_physics *physics, sage_sim *sim,
                                      const sg_controller *controller)
{
    return sg_entity_mutate(sage_sim_entity(sim, sg_proxy_of_body(physics, controller->body)->entity),
                            &sage_character);
}

static sage_transform pose_of(const sg_seam_motion *motion)
{
    return (sage_transform){motion->position, motion->rotation, {1, 1, 1}};
}

// ---- Before the bodies' step ----

static void describe(sg_physics *physics, const sage_character_state *state, sg_controller *controller)
{
    sg_proxy *proxy = sg_proxy_of_body(physics, controller->body);
    controller->crouched = state->grounded && proxy->flags & SG_CROUCHED;
    proxy->flags &= (uint8_t)~SG_CROUCHED;
    controller->seam = physics->seam;
    controller->capsule = sg_character_capsule(state);
    controller->mass = state->mass;
    controller->gravity = physics->settings.gravity.y * state->gravity_scale;
    controller->step_up = state->step_height;
    controller->step_down = sage_maxf(state->step_height * STEP_DOWN, 0.1F);
    controller->slope_cos = sage_cosf(state->max_slope);
    controller->slope_sin = sage_sinf(state->max_slope);
    controller->flies = state->gravity_scale == 0;
    controller->attached = proxy->flags & SG_CARRIED || (state->carrier && !(proxy->flags & SG_DISMOUNTING));
    controller->feet = proxy->pose.position;
    controller->feet.y += controller->capsule.feet;
    controller->start = controller->feet;
    controller->velocity = sg_horizontal(state->walk);
}

// `grounded` carries over, so that a lift that stops does not toss its passenger.
static void detect_ground(const sage_character_state *state, sg_controller *controller)
{
    const float reach = state->grounded ? SG_SEAM_PADDING : SG_TOUCH_GAP;
    if (!sg_controller_find_ground(controller, controller->feet,
                                   controller->crouched ? controller->capsule.height : reach,
                                   &controller->ground))
        return;
    if (controller->crouched) controller->start.y = controller->feet.y -= controller->ground.drop;
    if (controller->attached) controller->ground.touch.velocity = (sage_vec3){0};
    controller->grounded =
        state->grounded || state->velocity.y - controller->ground.touch.velocity.y < SG_TAKE_OFF_SPEED;
}

static void weigh_down(sg_physics *physics, const sg_controller *controller, const sg_proxy *ground)
{
    const sage_vec3 weight = {.y = controller->mass * controller->gravity};
    if (ground->role != SG_DYNAMIC || weight.y >= 0) return;
    const sage_vec3 center =
        sage_vec3_add(ground->pose.position,
                      sage_quat_rotate(ground->pose.rotation, physics->shapes[ground->shape].center));
    sg_run_command(physics, SG_SEAM_WEIGHT, controller->ground.touch.body, weight,
                   sage_vec3_cross(sage_vec3_sub(controller->ground.touch.point, center), weight));
}

void sg_characters_prepare(sg_physics *physics, sage_sim *sim)
{
    sg_controller *const controllers = physics->controllers.items;
    const float dt = sage_sim_dt(sim);
    for (size_t i = 0; i < physics->controllers.count; i++) {
        sg_controller *controller = &controllers[i];
        const sage_character_state *state = state_of(physics, sim, controller);
        describe(physics, state, controller);
        if (!controller->attached) detect_ground(state, controller);
        if (controller->grounded) controller->carrier = controller->ground.touch.body;
        const sg_proxy *carrier = sg_proxy_of_body(physics, controller->carrier);
        if (!carrier || carrier->role == SG_STATIC) {
            controller->carrier = SG_SEAM_NONE;
            continue;
        }
        if (controller->grounded && !state->grounded) sg_wake(physics, controller->carrier);
        if (controller->grounded) weigh_down(physics, controller, carrier);
        const sg_seam_motion motion = sg_proxy_motion(physics, carrier);
        controller->carrier_at = pose_of(&motion);
        // Its inner body goes along, so that what travels beside it does not run into it.
        sage_vec3 velocity = controller->ground.touch.velocity;
        if (controller->attached) {
            const sage_transform here = {controller->feet, sage_quat_identity(), {1, 1, 1}};
            const sage_vec3 there = sg_leader_predict(physics, sim, carrier, here).position;
            velocity = sage_vec3_scale(sage_vec3_sub(there, controller->feet), 1 / dt);
        }
        sg_run_command(physics, SG_SEAM_VELOCITY, controller->body, velocity, (sage_vec3){0});
    }
    sg_sort(physics->pushers.items, physics->pushers.count, sizeof(sg_pusher), sg_pusher_order);
}

// ---- After it ----

// In radians a second.
#define ROLLING 3.0F

static void measure_carry(sg_physics *physics, sg_controller *controller)
{
    const sg_proxy *carrier = sg_proxy_of_body(physics, controller->carrier);
    if (!carrier) return;
    const sg_seam_motion motion = sg_proxy_motion(physics, carrier);
    const sage_transform pose = pose_of(&motion);
    const sage_vec3 carry =
        sage_vec3_sub(sg_carried_point(&controller->carrier_at, &pose, controller->feet), controller->feet);
    if (sage_vec3_is_finite(carry)) controller->carry = carry;
    // Rubble that rolls or skids away underfoot has too little momentum to take it along.
    if (!controller->attached && carrier->role == SG_DYNAMIC &&
        controller->ground.touch.mass < controller->mass &&
        (sage_vec3_length(sg_horizontal(motion.angular_velocity)) > ROLLING ||
         sg_seam_body_radius(physics->seam, controller->carrier) < controller->capsule.radius))
        controller->carry.x = controller->carry.z = 0;
}

static void steer(sage_character_state *state, sg_controller *controller, float dt)
{
    if (controller->attached) {
        controller->start = controller->feet = sage_vec3_add(controller->feet, controller->carry);
        detect_ground(state, controller);
    }
    controller->frame = capped(sage_vec3_scale(controller->carry, 1 / dt));
    controller->last_velocity = sage_vec3_sub(state->velocity, state->drift);
    sage_vec3 velocity = sg_horizontal(state->walk);
    if (controller->grounded) {
        state->drift = controller->attached ? (sage_vec3){0} : sg_horizontal(controller->frame);
        velocity.y = state->jump;
        controller->grounded = state->jump == 0 && !(controller->flies && state->walk.y > 0);
    } else {
        velocity = sage_vec3_add(velocity, sg_horizontal(state->drift));
        velocity.y = state->velocity.y;
    }
    if (controller->flies && !controller->grounded) velocity.y = state->walk.y;
    controller->velocity = capped(velocity);
    state->jump = 0;
}

void sg_characters_move(sg_physics *physics, sage_sim *sim, sg_seam_report *report)
{
    sg_controller *const controllers = physics->controllers.items;
    const float dt = sage_sim_dt(sim);
    // One may stand on another, which must not have walked yet.
    for (size_t i = 0; i < physics->controllers.count; i++) measure_carry(physics, &controllers[i]);
    for (size_t i = 0; i < physics->controllers.count; i++) {
        sg_controller *controller = &controllers[i];
        steer(state_of(physics, sim, controller), controller, dt);
        sg_controller_move(physics, controller, dt, report);
        sg_seam_stop_character(physics->seam, controller->body, &controller->feet);
    }
}

static void write_back(const sg_physics *physics, sage_character_state *state,
                       const sg_controller *controller, float dt)
{
    sage_vec3 velocity = sage_vec3_scale(sage_vec3_sub(controller->feet, controller->start), 1 / dt);
    velocity.y = controller->grounded ? controller->ground.touch.velocity.y
                                      : controller->velocity.y + controller->frame.y;
    if (controller->attached) velocity.y = controller->velocity.y;
    state->velocity = capped(velocity);
    state->grounded = controller->grounded;
    const sg_proxy *ground =
        controller->grounded ? sg_proxy_of_body(physics, controller->ground.touch.body) : NULL;
    state->ground = ground ? ground->entity : 0;
    state->ground_normal = controller->grounded ? controller->ground.touch.normal : (sage_vec3){0};
}

void sg_characters_write_back(sg_physics *physics, sage_sim *sim)
{
    for (size_t i = 0; i < physics->controllers.count; i++) {
        const sg_controller *controller = &physics->controllers.items[i];
        write_back(physics, state_of(physics, sim, controller), controller, sage_sim_dt(sim));
        sage_vec3 *position = &sg_proxy_of_body(physics, controller->body)->pose.position;
        *position = controller->feet;
        position->y -= controller->capsule.feet;
    }
}
