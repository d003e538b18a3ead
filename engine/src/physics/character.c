// The "character" behavior: its settings, its size and its operations.
#include "physics/state.h"

#include <sage/internal/hosting.h>

#define SMALLEST 0.01F

SAGE_STRUCT(sage_character_state, radius, height, feet, mass, strength, max_slope, step_height, gravity_scale,
            layers, mask, report_collisions, walk, jump, velocity, drift, grounded, SAGE_ID(ground),
            ground_normal, cramped, cramped_radius, cramped_height, cramped_feet, SAGE_ID(carrier), seated);

static sg_capsule asked_for(const sage_character_state *state)
{
    return (sg_capsule){state->radius, state->height, state->feet};
}

static sg_capsule kept(const sage_character_state *state)
{
    return (sg_capsule){state->cramped_radius, state->cramped_height, state->cramped_feet};
}

sg_capsule sg_character_capsule(const sage_character_state *state)
{
    return state->cramped ? kept(state) : asked_for(state);
}

static sage_status check(const sage_character_state *state, sage_error *error)
{
    const sg_capsule now = sg_character_capsule(state);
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
        {"character.cramped_radius", now.radius, SMALLEST, SG_BIG},
        {"character.cramped_height", now.height, 2 * now.radius, SG_BIG},
        {"character.cramped_feet", now.feet, -SG_BIG, SG_BIG},
    };
    sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    if (status == SAGE_OK) status = sg_check_layers("character.layers", state->layers, error);
    if (status == SAGE_OK) status = sg_check_layers("character.mask", state->mask, error);
    if (status == SAGE_OK) status = sg_check_vector("character.walk", state->walk, error);
    if (status == SAGE_OK) status = sg_check_vector("character.velocity", state->velocity, error);
    if (status == SAGE_OK) status = sg_check_vector("character.drift", state->drift, error);
    return status;
}

sage_status sg_character_def(sage_entity entity, sg_proxy_def *def, sage_error *error)
{
    const sage_character_state *state = sage_entity_get(entity, &sage_character);
    const sg_capsule capsule = sg_character_capsule(state);
    def->role = SG_CHARACTER;
    def->own_shape = (sage_shape)SAGE_CAPSULE(capsule.radius, capsule.height);
    def->own_shape.center.y = capsule.height / 2;
    def->solid = sg_solid_scaled(&def->own_shape, (sage_vec3){1, 1, 1});
    def->body =
        (sg_seam_body){.flags = state->report_collisions || sg_hears_contacts(entity) ? SG_SEAM_REPORTS : 0,
                       .layers = state->layers,
                       .mask = state->mask,
                       .position = {.y = capsule.feet},
                       .mass = state->mass,
                       .strength = state->strength,
                       .max_slope = state->max_slope,
                       .support_height = capsule.radius};
    return check(state, error);
}

sage_vec3 sg_character_feet(sage_entity entity, sage_vec3 position)
{
    position.y += sg_character_capsule(SAGE_GET(entity, sage_character)).feet;
    return position;
}

// ---- Changing size ----

static bool same_capsule(sg_capsule a, sg_capsule b)
{
    return a.radius == b.radius && a.height == b.height && a.feet == b.feet;
}

// All zero lets it have the size that was asked for.
static void keep(sage_character_state *state, sg_capsule capsule)
{
    state->cramped = capsule.radius != 0;
    state->cramped_radius = capsule.radius;
    state->cramped_height = capsule.height;
    state->cramped_feet = capsule.feet;
}

// Takes the new size at once if it fits where the character stands. Otherwise each step looks for room.
static void resize(sage_entity self, sage_character_state *state, sg_capsule old)
{
    const sg_proxy *proxy = sg_proxy_find(sg_physics_of(self.sim), self.id, false);
    const bool fits =
        proxy ? state->seated || sg_capsule_fits(self, proxy->pose.position, old, asked_for(state))
              : !sg_is_switched_off(self, false) || same_capsule(old, asked_for(state));
    keep(state, fits ? (sg_capsule){0} : old);
}

sage_status sg_character_grow(sg_physics *physics, sage_entity entity, sg_proxy *proxy, sage_error *error)
{
    const sage_character_state *state = SAGE_GET(entity, sage_character);
    const sg_capsule old = kept(state);
    sage_vec3 position = proxy->pose.position;
    if (!state->cramped ||
        (!state->seated && !sg_capsule_find_clearance(entity, &position, old, asked_for(state))))
        return SAGE_OK;
    sage_character_state *changed = sg_entity_mutate(entity, &sage_character);
    keep(changed, (sg_capsule){0});
    const sage_status status = sg_proxy_refresh(physics, entity, proxy, proxy->pose.scale, error);
    if (status != SAGE_OK) {
        keep(changed, old);
        return status;
    }
    proxy->pose.position = position;
    sg_proxy_place(physics, entity, proxy);
    return SAGE_OK;
}

// ---- The behavior ----

static void on_spawn(sage_entity self, sage_character_state *state)
{
    keep(state, (sg_capsule){0});
    state->carrier = 0;
    state->seated = false;
    if (sg_proxy_on_spawn(self, false) && sg_is_zero(state->drift) && sg_is_zero(state->walk))
        state->drift = sg_horizontal(state->velocity);
}

static void on_despawn(sage_entity self, sage_character_state *state)
{
    (void)state;
    sg_proxy_on_despawn(self, false);
}

static void on_switch(sage_entity self, sage_character_state *state, bool enabled)
{
    if (!sg_proxy_on_switch(self, false, enabled)) return;
    state->jump = 0; // it was meant for a step that the character missed
    sg_character_find_seat(sg_physics_of(self.sim), self, state);
}

static void on_write(sage_entity self, sage_character_state *state, const sage_character_state *before)
{
    const bool resized = !same_capsule(asked_for(state), asked_for(before));
    // Undoing a resize brings the old `cramped` back with it.
    if (state->carrier != before->carrier || state->seated != before->seated ||
        (!resized && (state->cramped != before->cramped || !same_capsule(kept(state), kept(before))))) {
        sage_entity_fail_with(self, SAGE_ERROR_INVALID,
                              "character.carrier, seated, cramped and the cramped sizes cannot be set");
        return;
    }
    sage_error error;
    if (!sg_hook_check(self, check(state, &error), &error)) return;
    if (resized) resize(self, state, state->cramped ? kept(state) : sg_character_capsule(before));
    sg_proxy *proxy = sg_proxy_on_write(self, false);
    if (proxy && state->grounded && sg_character_capsule(state).feet > sg_character_capsule(before).feet)
        proxy->flags |= SG_CROUCHED;
    if (sg_same_vector(state->velocity, before->velocity) || (!proxy && !sg_is_switched_off(self, false)))
        return;
    if (!sg_same_vector(sg_horizontal(state->velocity), sg_horizontal(before->velocity)))
        state->drift = sg_horizontal(state->velocity);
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
                 SAGE_ON_SWITCH(on_switch), SAGE_OPERATIONS(&sg_character_walk, &sg_character_jump));

sage_status sage_character_walk(sage_entity entity, sage_vec3 velocity)
{
    return sage_entity_call(entity, &sg_character_walk, &velocity, NULL);
}

sage_status sage_character_jump(sage_entity entity, float speed)
{
    return sage_entity_call(entity, &sg_character_jump, &speed, NULL);
}
