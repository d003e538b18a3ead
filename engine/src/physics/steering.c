// The rules for a character's velocity: from its state to a walker before a step, and back after it.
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

static sage_character_state *state_of(const sg_physics *physics, sage_sim *sim, const sg_walker *walker)
{
    return sg_entity_mutate(sage_sim_entity(sim, sg_slot_of_body(physics, walker->body)->entity),
                            &sage_character);
}

static sage_transform pose_of(const sg_seam_motion *motion)
{
    return (sage_transform){motion->position, motion->rotation, {1, 1, 1}};
}

// ---- Before the bodies' step ----

static void describe(sg_physics *physics, const sage_character_state *state, sg_walker *walker)
{
    sg_slot *slot = sg_slot_of_body(physics, walker->body);
    walker->crouched = state->grounded && slot->flags & SG_CROUCHED;
    slot->flags &= (uint8_t)~SG_CROUCHED;
    walker->seam = physics->seam;
    walker->capsule = sg_character_capsule(state);
    walker->mass = state->mass;
    walker->gravity = physics->settings.gravity.y * state->gravity_scale;
    walker->step_up = state->step_height;
    walker->step_down = sage_maxf(state->step_height * STEP_DOWN, 0.1F);
    walker->slope_cos = sage_cosf(state->max_slope);
    walker->slope_sin = sage_sinf(state->max_slope);
    walker->flies = state->gravity_scale == 0;
    walker->attached = slot->flags & SG_CARRIED || (state->carrier && !(slot->flags & SG_ALIGHTING));
    walker->feet = slot->pose.position;
    walker->feet.y += walker->capsule.feet;
    walker->start = walker->feet;
    walker->velocity = sg_level(state->walk);
}

// `grounded` carries over, so that a lift that stops does not toss its passenger.
static void find_footing(const sage_character_state *state, sg_walker *walker)
{
    const float reach = state->grounded ? SG_SEAM_PADDING : SG_TOUCH_GAP;
    if (!sg_walker_find_ground(walker, walker->feet, walker->crouched ? walker->capsule.height : reach,
                               &walker->ground))
        return;
    if (walker->crouched) walker->start.y = walker->feet.y -= walker->ground.drop;
    if (walker->attached) walker->ground.touch.velocity = (sage_vec3){0};
    walker->grounded =
        state->grounded || state->velocity.y - walker->ground.touch.velocity.y < SG_TAKE_OFF_SPEED;
}

static void weigh_down(sg_physics *physics, const sg_walker *walker, const sg_slot *ground)
{
    const sage_vec3 weight = {.y = walker->mass * walker->gravity};
    if (ground->role != SG_DYNAMIC || weight.y >= 0) return;
    const sage_vec3 center =
        sage_vec3_add(ground->pose.position,
                      sage_quat_rotate(ground->pose.rotation, physics->shapes[ground->shape].center));
    sg_run(physics, SG_SEAM_WEIGHT, walker->ground.touch.body, weight,
           sage_vec3_cross(sage_vec3_sub(walker->ground.touch.point, center), weight));
}

void sg_characters_prepare(sg_physics *physics, sage_sim *sim)
{
    sg_walker *const walkers = physics->walkers.items;
    const float dt = sage_sim_dt(sim);
    for (size_t i = 0; i < physics->walkers.count; i++) {
        sg_walker *walker = &walkers[i];
        const sage_character_state *state = state_of(physics, sim, walker);
        describe(physics, state, walker);
        if (!walker->attached) find_footing(state, walker);
        if (walker->grounded) walker->carrier = walker->ground.touch.body;
        const sg_slot *carrier = sg_slot_of_body(physics, walker->carrier);
        if (!carrier || carrier->role == SG_STATIC) {
            walker->carrier = SG_SEAM_NONE;
            continue;
        }
        if (walker->grounded && !state->grounded) sg_wake(physics, walker->carrier);
        if (walker->grounded) weigh_down(physics, walker, carrier);
        const sg_seam_motion motion = sg_slot_motion(physics, carrier);
        walker->carrier_at = pose_of(&motion);
        // Its inner body goes along, so that what travels beside it does not run into it.
        sage_vec3 velocity = walker->ground.touch.velocity;
        if (walker->attached) {
            const sage_transform here = {walker->feet, sage_quat_identity(), {1, 1, 1}};
            const sage_vec3 there = sg_leader_predict(physics, sim, carrier, here).position;
            velocity = sage_vec3_scale(sage_vec3_sub(there, walker->feet), 1 / dt);
        }
        sg_run(physics, SG_SEAM_VELOCITY, walker->body, velocity, (sage_vec3){0});
    }
    sg_sort(physics->pushers.items, physics->pushers.count, sizeof(sg_pusher), sg_pusher_order);
}

// ---- After it ----

// In radians a second.
#define ROLLING 3.0F

static void measure_carry(sg_physics *physics, sg_walker *walker)
{
    const sg_slot *carrier = sg_slot_of_body(physics, walker->carrier);
    if (!carrier) return;
    const sg_seam_motion motion = sg_slot_motion(physics, carrier);
    const sage_transform pose = pose_of(&motion);
    const sage_vec3 carry =
        sage_vec3_sub(sg_carried_point(&walker->carrier_at, &pose, walker->feet), walker->feet);
    if (sage_vec3_is_finite(carry)) walker->carry = carry;
    // Rubble that rolls or skids away underfoot has too little momentum to take it along.
    if (!walker->attached && carrier->role == SG_DYNAMIC && walker->ground.touch.mass < walker->mass &&
        (sage_vec3_length(sg_level(motion.angular_velocity)) > ROLLING ||
         sg_seam_body_radius(physics->seam, walker->carrier) < walker->capsule.radius))
        walker->carry.x = walker->carry.z = 0;
}

static void steer(sage_character_state *state, sg_walker *walker, float dt)
{
    if (walker->attached) {
        walker->start = walker->feet = sage_vec3_add(walker->feet, walker->carry);
        find_footing(state, walker);
    }
    walker->frame = capped(sage_vec3_scale(walker->carry, 1 / dt));
    walker->last_velocity = sage_vec3_sub(state->velocity, state->drift);
    sage_vec3 velocity = sg_level(state->walk);
    if (walker->grounded) {
        state->drift = walker->attached ? (sage_vec3){0} : sg_level(walker->frame);
        velocity.y = state->jump;
        walker->grounded = state->jump == 0 && !(walker->flies && state->walk.y > 0);
    } else {
        velocity = sage_vec3_add(velocity, sg_level(state->drift));
        velocity.y = state->velocity.y;
    }
    if (walker->flies && !walker->grounded) velocity.y = state->walk.y;
    walker->velocity = capped(velocity);
    state->jump = 0;
}

void sg_characters_move(sg_physics *physics, sage_sim *sim, sg_seam_report *report)
{
    sg_walker *const walkers = physics->walkers.items;
    const float dt = sage_sim_dt(sim);
    // One may stand on another, which must not have walked yet.
    for (size_t i = 0; i < physics->walkers.count; i++) measure_carry(physics, &walkers[i]);
    for (size_t i = 0; i < physics->walkers.count; i++) {
        sg_walker *walker = &walkers[i];
        steer(state_of(physics, sim, walker), walker, dt);
        sg_walker_move(physics, walker, dt, report);
        sg_seam_stop_character(physics->seam, walker->body, &walker->feet);
    }
}

static void settle(const sg_physics *physics, sage_character_state *state, const sg_walker *walker, float dt)
{
    sage_vec3 velocity = sage_vec3_scale(sage_vec3_sub(walker->feet, walker->start), 1 / dt);
    velocity.y = walker->grounded ? walker->ground.touch.velocity.y : walker->velocity.y + walker->frame.y;
    if (walker->attached) velocity.y = walker->velocity.y;
    state->velocity = capped(velocity);
    state->grounded = walker->grounded;
    const sg_slot *ground = walker->grounded ? sg_slot_of_body(physics, walker->ground.touch.body) : NULL;
    state->ground = ground ? ground->entity : 0;
    state->ground_normal = walker->grounded ? walker->ground.touch.normal : (sage_vec3){0};
}

void sg_characters_settle(sg_physics *physics, sage_sim *sim)
{
    for (size_t i = 0; i < physics->walkers.count; i++) {
        const sg_walker *walker = &physics->walkers.items[i];
        settle(physics, state_of(physics, sim, walker), walker, sage_sim_dt(sim));
        sage_vec3 *position = &sg_slot_of_body(physics, walker->body)->pose.position;
        *position = walker->feet;
        position->y -= walker->capsule.feet;
    }
}
