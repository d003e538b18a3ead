// The "character" behavior. Jolt moves the capsule; the rules for its velocity are here.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#define SMALLEST 0.01F
// A character leaving the ground faster than this is not standing on it.
#define TAKE_OFF_SPEED 0.1F
// How far below its feet it still follows the ground down, as a share of its step height.
#define STEP_DOWN 1.25F

SAGE_STRUCT(sage_character_state, radius, height, feet, mass, strength, max_slope, step_height, gravity_scale,
            layers, mask, report_collisions, walk, jump, velocity, drift, grounded, SAGE_ID(ground),
            ground_normal);

static sage_status check(const sage_character_state *state, sage_error *error)
{
    const sg_range ranges[] = {
        {"character.radius", state->radius, SMALLEST, SG_BIG},
        {"character.height", state->height, 2 * state->radius, SG_BIG},
        {"character.feet", state->feet, -SG_BIG, SG_BIG},
        {"character.mass", state->mass, 0, SG_BIG},
        {"character.strength", state->strength, 0, SG_BIG},
        {"character.max_slope, in radians,", state->max_slope, 0.02F, SAGE_PI_F / 2},
        {"character.step_height", state->step_height, 0, SG_BIG},
        {"character.gravity_scale", state->gravity_scale, 0, SG_BIG},
        {"character.jump", state->jump, 0, SG_BIG},
    };
    sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    if (status == SAGE_OK) status = sg_check_layers("character.layers", state->layers, error);
    if (status == SAGE_OK) status = sg_check_layers("character.mask", state->mask, error);
    if (status == SAGE_OK) status = sg_check_vector("character.walk", state->walk, error);
    if (status == SAGE_OK) status = sg_check_vector("character.velocity", state->velocity, error);
    if (status == SAGE_OK) status = sg_check_vector("character.drift", state->drift, error);
    return status;
}

sage_status sg_character_blueprint(sage_entity entity, sg_blueprint *blueprint, sage_error *error)
{
    const sage_character_state *state = sage_entity_get(entity, &sage_character);
    blueprint->role = SG_CHARACTER;
    blueprint->own_shape = (sage_shape)SAGE_CAPSULE(state->radius, state->height);
    blueprint->own_shape.center.y = state->height / 2;
    blueprint->solid = sg_solid_scaled(&blueprint->own_shape, (sage_vec3){1, 1, 1});
    blueprint->body =
        (sg_seam_body){.flags = state->report_collisions || sg_hears_contacts(entity) ? SG_SEAM_REPORTS : 0,
                       .layers = state->layers,
                       .mask = state->mask,
                       .position = {.y = state->feet},
                       .mass = state->mass,
                       .strength = state->strength,
                       .max_slope = state->max_slope,
                       .support_height = state->radius};
    return check(state, error);
}

sage_vec3 sg_character_feet(sage_entity entity, sage_vec3 position)
{
    position.y += SAGE_GET(entity, sage_character)->feet;
    return position;
}

static sage_vec3 level(sage_vec3 v)
{
    return (sage_vec3){v.x, 0, v.z};
}

static float capped(float speed)
{
    return sage_clampf(speed, -SG_SEAM_MAX_SPEED, SG_SEAM_MAX_SPEED);
}

// ---- Stepping ----

// `grounded` carries over, so that a lift that stops does not toss its passenger.
static bool stands(const sage_character_state *state, const sg_seam_walker *walker, float rise)
{
    return walker->ground_state == SG_SEAM_ON_GROUND &&
           (state->grounded || rise - walker->ground_velocity.y < TAKE_OFF_SPEED);
}

static void steer(sage_character_state *state, sg_seam_walker *walker, float gravity, float dt)
{
    const bool flies = state->gravity_scale == 0;
    float rise = state->velocity.y;
    state->grounded = stands(state, walker, rise);
    if (state->grounded) {
        state->drift = level(walker->ground_velocity);
        rise = walker->ground_velocity.y + state->jump;
        state->grounded = state->jump == 0 && !(flies && state->walk.y > 0);
    }
    state->jump = 0;
    walker->gravity = (sage_vec3){.y = gravity * state->gravity_scale};
    // Gravity on the ground would slide it down every slope.
    if (!state->grounded) rise = flies ? state->walk.y : rise + walker->gravity.y * dt;
    walker->velocity = (sage_vec3){capped(state->walk.x + state->drift.x), capped(rise),
                                   capped(state->walk.z + state->drift.z)};
    // Ground that sinks is in the way until it has moved.
    walker->late = state->grounded && walker->ground_velocity.y < -0.01F;
    walker->step_up = state->step_height;
    walker->step_down = state->grounded && !flies ? sage_maxf(state->step_height * STEP_DOWN, 0.1F) : 0;
}

static sage_entity entity_of(const sg_physics *physics, sage_sim *sim, const sg_seam_walker *walker)
{
    return sage_sim_entity(sim, sg_slot_of_body(physics, walker->body)->entity);
}

void sg_characters_steer(sg_physics *physics, sage_sim *sim)
{
    if (!physics->walkers.count) return;
    sg_seam_read_walkers(physics->seam, physics->walkers.items, (uint32_t)physics->walkers.count);
    for (size_t i = 0; i < physics->walkers.count; i++) {
        sg_seam_walker *walker = &physics->walkers.items[i];
        steer(sg_entity_mutate(entity_of(physics, sim, walker), &sage_character), walker,
              physics->settings.gravity.y, sage_sim_dt(sim));
    }
}

static void settle(const sg_physics *physics, sage_character_state *state, const sg_seam_walker *walker,
                   sage_vec3 achieved)
{
    float rise = walker->velocity.y;
    state->grounded = stands(state, walker, rise);
    if (state->grounded)
        rise = walker->ground_velocity.y;
    else if (rise > 0 ? achieved.y < 0.5F * rise : achieved.y > 0.05F * rise)
        rise = 0; // it hit a ceiling, or is wedged
    state->velocity = (sage_vec3){capped(achieved.x), capped(rise), capped(achieved.z)};
    const sg_slot *ground = state->grounded ? sg_slot_of_body(physics, walker->ground_body) : NULL;
    state->ground = ground ? ground->entity : 0;
    state->ground_normal = state->grounded ? walker->ground_normal : (sage_vec3){0};
}

void sg_characters_settle(sg_physics *physics, sage_sim *sim)
{
    for (size_t i = 0; i < physics->walkers.count; i++) {
        const sg_seam_walker *walker = &physics->walkers.items[i];
        sg_slot *slot = sg_slot_of_body(physics, walker->body);
        sage_character_state *state = sg_entity_mutate(sage_sim_entity(sim, slot->entity), &sage_character);
        const sage_vec3 position = {walker->position.x, walker->position.y - state->feet, walker->position.z};
        const sage_vec3 travel = sage_vec3_sub(position, slot->pose.position);
        settle(physics, state, walker, sage_vec3_scale(travel, 1 / sage_sim_dt(sim)));
        slot->pose.position = position;
    }
}

// ---- The behavior ----

static void on_spawn(sage_entity self, sage_character_state *state)
{
    if (sg_slot_on_spawn(self, false) && sg_is_zero(state->drift) && sg_is_zero(state->walk))
        state->drift = level(state->velocity);
}

static void on_despawn(sage_entity self, sage_character_state *state)
{
    (void)state;
    sg_slot_on_despawn(self, false);
}

static void on_write(sage_entity self, sage_character_state *state, const sage_character_state *before)
{
    if (!sg_slot_on_write(self, false) || sg_same_vector(state->velocity, before->velocity)) return;
    if (!sg_same_vector(level(state->velocity), level(before->velocity)))
        state->drift = level(state->velocity);
    state->grounded = false;
}

static void walk(sage_entity self, sage_character_state *state, const sage_vec3 *velocity, sage_none *result)
{
    (void)result;
    sage_error error;
    if (sg_hook_check(self, sg_check_vector("the walking velocity", *velocity, &error), &error))
        state->walk = *velocity;
}

static void jump(sage_entity self, sage_character_state *state, const float *speed, sage_none *result)
{
    (void)result;
    sage_error error;
    if (sg_hook_check(self, sg_check_ranges(&(sg_range){"the jump's speed", *speed, 0, SG_BIG}, 1, &error),
                      &error))
        state->jump = *speed;
}

SAGE_OPERATION(sg_character_walk, "walk", sage_character_state, sage_vec3, sage_none, walk);
SAGE_OPERATION(sg_character_jump, "jump", sage_character_state, float, sage_none, jump);

SAGE_BEHAVIOR_AS(sage_character, "character", sage_character_state, SAGE_LIBRARY_, SAGE_NEEDS(&sage_node),
                 SAGE_DEFAULTS(.radius = 0.35F, .height = 1.8F, .mass = 70, .strength = 500,
                               .max_slope = 50 * SAGE_PI_F / 180, .step_height = 0.35F, .gravity_scale = 1,
                               .layers = SAGE_DEFAULT_LAYER, .mask = SAGE_ALL_LAYERS),
                 SAGE_ON_SPAWN(on_spawn), SAGE_ON_DESPAWN(on_despawn), SAGE_ON_WRITE(on_write),
                 SAGE_OPERATIONS(&sg_character_walk, &sg_character_jump));

sage_status sage_character_walk(sage_entity entity, sage_vec3 velocity)
{
    return sage_entity_call(entity, &sg_character_walk, &velocity, NULL);
}

sage_status sage_character_jump(sage_entity entity, float speed)
{
    return sage_entity_call(entity, &sg_character_jump, &speed, NULL);
}
