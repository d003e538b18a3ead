// What the tests of characters share.
#ifndef SAGE_TEST_WALKERS_H
#define SAGE_TEST_WALKERS_H

#include "rewind.h"

#define CHARACTER(entity) SAGE_GET(entity, sage_character)
#define KINEMATIC BODY(motion, SAGE_MOTION_KINEMATIC)
// Characters with this pass through each other, so that many can try the same place.
#define ALONE WALKER(layers, SAGE_LAYER(1)), WALKER(mask, SAGE_DEFAULT_LAYER)
#define FOR_EACH(item, list) \
    for (const __typeof__(*(list)) *(item) = (list); (item) < (list) + SAGE_COUNT(list); (item)++)

static const uint32_t step_rates[] = {60, 10, 30, 144};

// Starts a small stage afresh.
static inline void restage(stage *s, uint32_t step_rate)
{
    stage_close(s);
    s->step_rate = step_rate;
    s->settings.max_bodies = 128;
}

static inline int steps_in(const stage *s, float seconds)
{
    return (int)ceilf(seconds * (float)s->step_rate - 0.01F);
}

static inline void run_for(stage *s, float seconds)
{
    stage_run(s->sim, steps_in(s, seconds));
}

static inline void add_box(stage *s, sage_vec3 low, sage_vec3 high)
{
    stage_block(s, sage_vec3_lerp(low, high, 0.5F), sage_vec3_sub(high, low), sage_quat_identity());
}

// A strip of triangles through these points, which runs 200 m along Z.
static inline void add_profile(stage *s, const sage_vec3 *profile, uint32_t count)
{
    sage_vec3 points[128];
    uint32_t indices[6 * 64];
    assert_true(count <= 64);
    for (uint32_t i = 0; i < count; i++) {
        points[2 * i] = V(profile[i].x, profile[i].y, -100);
        points[2 * i + 1] = V(profile[i].x, profile[i].y, 100);
        const uint32_t corners[] = {0, 1, 2, 2, 1, 3};
        for (uint32_t j = 0; j < 6; j++) indices[6 * i + j] = 2 * i + corners[j];
    }
    const sage_geometry geometry = {points, indices, 2 * count, 6 * (count - 1)};
    const sage_collider collider = {
        .shape = {.kind = SAGE_SHAPE_MESH, .geometry = stage_geometry(s, &geometry)}};
    assert_ok(sage_scene_add_collider(stage_scene(s), &collider, NULL, NULL));
}

static inline void move_by(sage_entity entity, sage_vec3 velocity)
{
    const sage_vec3 to = sage_vec3_add_scaled(sage_node_position(entity), velocity, sage_sim_dt(entity.sim));
    assert_ok(sage_node_set_position(entity, to));
}

#endif
