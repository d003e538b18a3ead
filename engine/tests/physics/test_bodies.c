#include "stage.h"

// A body rests up to 0.02 m inside what it stands on.
#define REST 0.03

static const sage_vec3 wedge_points[] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 0.5F, 0}};
static const uint32_t quad_indices[] = {0, 2, 1, 0, 3, 2};
static const sage_geometry pyramid = {wedge_points, NULL, 5, 0}, quad = {wedge_points, quad_indices, 4, 6};

static const sage_body_state *body_of(sage_entity entity)
{
    return SAGE_GET(entity, sage_body);
}

static void each_shape_rests_at_its_own_height(void **state)
{
    stage *s = *state;
    const uint64_t key = stage_geometry(s, &pyramid), flat = stage_geometry(s, &quad);
    const struct {
        sage_shape shape;
        float height;
    } cases[] = {
        {{0}, 0.5F},
        {SAGE_BOX(1, 0.4F, 2), 0.2F},
        {SAGE_SPHERE(0.7F), 0.7F},
        {SAGE_CAPSULE(0.3F, 1.6F), 0.8F},
        {SAGE_CYLINDER(0.5F, 0.6F), 0.3F},
        {{.kind = SAGE_SHAPE_HULL, .geometry = key}, 0},
        {{.kind = SAGE_SHAPE_MESH, .geometry = flat}, 0},
        {{.size = {1, 1, 1}, .center = {0, -0.25F, 0}}, 0.75F},
        {{.size = {0.4F, 2, 1}, .rotation = {0, 0, 0.70710678F, 0.70710678F}}, 0.2F},
    };
    sage_entity bodies[SAGE_COUNT(cases)];
    for (size_t i = 0; i < SAGE_COUNT(cases); i++)
        bodies[i] = STAGE_SPAWN(s, "Body", NULL, AT(4 * (float)i, 1, 0), BODY(shape, cases[i].shape),
                                BODY(fixed_rotation, true));
    stage_run(s->sim, 120);
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        assert_at(bodies[i], 4 * (double)i, cases[i].height, 0, REST);
        assert_true(body_of(bodies[i])->asleep);
    }
}

static void a_compound_stands_on_its_parts_and_follows_edits(void **state)
{
    stage *s = *state;
    const sage_entity table =
        STAGE_SPAWN(s, "Compound", NULL, AT(0, 2, 0), SAGE_WITH(sage_compound, count, 3),
                    SAGE_WITH(sage_compound, parts,
                              {SAGE_BOX(3, 0.2F, 1),
                               {.size = {0.2F, 1, 1}, .center = {-1, -0.5F, 0}},
                               {.size = {0.2F, 1, 1}, .center = {1, -0.5F, 0}}}));
    stage_run(s->sim, 120);
    assert_at(table, 0, 1, 0, REST);
    assert_int_equal(
        sage_physics_overlap(s->sim, (sage_shape)SAGE_SPHERE(0.2F), V(0, 0.4F, 0), (sage_filter){0}, NULL, 0),
        0);
    assert_status(SAGE_SET(table, sage_compound, count, SAGE_MAX_SHAPE_PARTS + 1), SAGE_ERROR_INVALID);
    // The parts left at zero are cubes, and the last alone reaches this far.
    sage_compound_state full = *SAGE_GET(table, sage_compound);
    full.count = SAGE_MAX_SHAPE_PARTS;
    full.parts[SAGE_MAX_SHAPE_PARTS - 1].center.z = 9;
    assert_ok(
        sage_entity_set(table, (sage_override[]){{&full, sizeof full, .behavior = &sage_compound}, {0}}));
    assert_int_equal(
        sage_physics_overlap(s->sim, (sage_shape)SAGE_SPHERE(0.2F), V(0, 1, 9), (sage_filter){0}, NULL, 0),
        1);
    assert_ok(SAGE_SET(table, sage_compound, count, 1));
    stage_run(s->sim, 120);
    assert_at(table, 0, 0.1, 0, REST);
}

static void the_nodes_scale_applies_even_when_uneven(void **state)
{
    stage *s = *state;
    const sage_entity egg =
        STAGE_SPAWN(s, "Body", NULL, AT(0, 2, 0), BODY(shape, SAGE_SPHERE(1)),
                    SAGE_WITH(sage_node, scale, {2, 0.5F, -2}), BODY(fixed_rotation, true));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(egg).y, 0.5, REST);
    assert_ok(sage_node_set_scale(egg, V(0.25F, 0.25F, 0.25F)));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(egg).y, 0.25, REST);
    assert_ok(sage_node_set_scale(egg, V(0, 0, 0)));
    stage_run(s->sim, 10);
}

static void a_mirrored_or_sheared_collider_keeps_its_surface(void **state)
{
    stage *s = *state;
    s->no_floor = true;
    const sage_collider mirrored = {.shape = {.kind = SAGE_SHAPE_MESH, .geometry = stage_geometry(s, &quad)},
                                    .matrix = {{-3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 0, 1, 0, 1}}};
    const sage_collider sheared = {.matrix = {{2, 0, 0, 0, 4, 2, 0, 0, 0, 0, 2, 0, 20, 0, 0, 1}}};
    assert_ok(sage_scene_add_collider(s->scene, &mirrored, NULL, NULL));
    assert_ok(sage_scene_add_collider(s->scene, &sheared, NULL, NULL));
    const sage_entity first = STAGE_SPAWN(s, "Body", NULL, AT(2, 2, 0)),
                      second = STAGE_SPAWN(s, "Body", NULL, AT(22, 2, 0));
    stage_run(s->sim, 120);
    assert_at(first, 2, 1.5, 0, REST);
    assert_at(second, 22, 1.5, 0, REST);
}

static sage_entity floating(stage *s, float x)
{
    s->settings.weightless = true;
    return STAGE_SPAWN(s, "Body", NULL, AT(x, 10, 0), BODY(mass, 2), BODY(linear_damping, 0),
                       BODY(angular_damping, 0));
}

static void impulses_act_at_once_and_forces_for_one_step(void **state)
{
    stage *s = *state;
    const sage_entity struck = floating(s, 0), pushed = floating(s, 10), spun = floating(s, 20),
                      levered = floating(s, 30);
    assert_ok(sage_body_add_impulse(struck, V(0, 0, 6)));
    assert_near(body_of(struck)->velocity.z, 3, 1e-5);
    assert_ok(sage_body_add_impulse_at(struck, V(0, 0, 1), V(1, 10, 0)));
    assert_near(body_of(struck)->angular_velocity.y, -3, 1e-3);
    assert_ok(sage_body_add_angular_impulse(struck, V(0, 1, 0)));
    assert_near(body_of(struck)->angular_velocity.y, 0, 1e-3);

    assert_ok(sage_body_add_force(pushed, V(0, 0, 120)));
    assert_ok(SAGE_SET(pushed, sage_body, friction, 0.9F)); // makes the body anew, which must keep the force
    assert_ok(sage_body_add_torque(spun, V(0, 20, 0)));
    assert_ok(sage_body_add_force_at(levered, V(0, 0, 20), V(31, 10, 0)));
    stage_run(s->sim, 5);
    assert_near(body_of(pushed)->velocity.z, 1, 1e-4);
    assert_near(body_of(spun)->angular_velocity.y, 1, 1e-3);
    assert_near(body_of(levered)->angular_velocity.y, -1, 1e-3);
}

static void a_teleport_keeps_velocity_and_wakes_what_rested_on_it(void **state)
{
    stage *s = *state;
    const sage_entity lower = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0)),
                      upper = STAGE_SPAWN(s, "Body", NULL, AT(0, 1.5F, 0));
    stage_run(s->sim, 90);
    assert_true(body_of(upper)->asleep);
    assert_ok(sage_body_set_velocity(lower, V(0, 6, 0)));
    assert_ok(sage_node_teleport(lower, V(100, 5, 0), sage_quat_identity()));
    stage_run(s->sim, 1);
    assert_at(lower, 100, 5.1, 0, 0.01);
    stage_run(s->sim, 60);
    assert_at(upper, 0, 0.5, 0, REST);
}

static void a_sleeper_falls_when_its_support_is_despawned(void **state)
{
    stage *s = *state;
    const sage_entity shelf = STAGE_SPAWN(s, "Body", NULL, AT(0, 3, 0), BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 4, 0)),
                      far = STAGE_SPAWN(s, "Body", NULL, AT(9, 4, 0), BODY(asleep, true));
    stage_run(s->sim, 90);
    assert_true(body_of(crate)->asleep);
    assert_ok(sage_entity_despawn(shelf));
    stage_run(s->sim, 120);
    assert_at(crate, 0, 0.5, 0, REST);
    assert_at(far, 9, 4, 0, 0);
    assert_ok(sage_body_wake(far));
    stage_run(s->sim, 10);
    assert_ok(SAGE_SET(far, sage_body, asleep, true));
    stage_run(s->sim, 60);
    assert_near(sage_node_position(far).y, 3.85, 0.01);
    assert_ok(sage_body_wake(far));
    stage_run(s->sim, 120);
    assert_at(far, 9, 0.5, 0, REST);
}

static void a_kinematic_body_carries_its_load_and_stops_with_its_node(void **state)
{
    stage *s = *state;
    const sage_entity arm = STAGE_SPAWN(s, "Node", NULL, AT(0, 2, 0));
    const sage_entity tray = STAGE_SPAWN(s, "Body", NULL, SAGE_WITH(sage_node, parent, arm.id),
                                         BODY(motion, SAGE_MOTION_KINEMATIC), BODY(shape, SAGE_BOX(4, 1, 4)));
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 3, 0));
    stage_run(s->sim, 60);
    for (int i = 1; i <= 120; i++) {
        assert_ok(sage_node_set_position(arm, V((float)i / 120, 2 + (float)i / 120, 0)));
        stage_run(s->sim, 1);
    }
    assert_near(body_of(tray)->velocity.x, 0.5, 1e-3);
    stage_run(s->sim, 90);
    assert_near(body_of(tray)->velocity.x, 0, 0);
    assert_at(crate, 1, 4, 0, 0.05);

    // An ancestor's teleport sweeps nothing along.
    assert_ok(sage_node_teleport(arm, V(1, 30, 0), sage_quat_identity()));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(crate).y, 0.5, REST);
}

static void a_dynamic_child_keeps_its_own_pose_under_a_falling_parent(void **state)
{
    stage *s = *state;
    const sage_entity child = STAGE_SPAWN(s, "Body", NULL, AT(5, 0.5F, 0));
    const sage_entity parent = STAGE_SPAWN(s, "Body", NULL, AT(0, 20, 0), BODY(angular_velocity, {0, 2, 0}));
    assert_ok(sage_node_attach(child, parent, SAGE_KEEP_WORLD));
    stage_run(s->sim, 100);
    assert_true(sage_node_position(parent).y < 10);
    assert_at(child, 5, 0.5, 0, REST);
    assert_true(body_of(child)->asleep);
}

static void bodies_collide_only_when_each_mask_has_the_others_layer(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Body", NULL, AT(0, 2, 0), BODY(motion, SAGE_MOTION_STATIC),
                BODY(shape, SAGE_BOX(20, 1, 2)), BODY(layers, SAGE_LAYER(14)), BODY(mask, SAGE_LAYER(1)));
    const sage_entity meets = STAGE_SPAWN(s, "Body", NULL, AT(0, 4, 0), BODY(layers, SAGE_LAYER(1)));
    const sage_entity unwanted = STAGE_SPAWN(s, "Body", NULL, AT(3, 4, 0), BODY(layers, SAGE_LAYER(2)));
    const sage_entity unwilling = STAGE_SPAWN(s, "Body", NULL, AT(6, 4, 0), BODY(layers, SAGE_LAYER(1)),
                                              BODY(mask, SAGE_DEFAULT_LAYER));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(meets).y, 3, REST);
    assert_near(sage_node_position(unwanted).y, 0.5, REST);
    assert_near(sage_node_position(unwilling).y, 0.5, REST);
    assert_ok(SAGE_SET(meets, sage_body, mask, SAGE_DEFAULT_LAYER));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(meets).y, 0.5, REST);
}

static void bad_values_are_refused_with_the_state_intact(void **state)
{
    stage *s = *state;
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 3, 0));
    const sage_entity wall = STAGE_SPAWN(s, "Body", NULL, AT(9, 3, 0), BODY(motion, SAGE_MOTION_STATIC));
    const uint64_t hash = sage_sim_hash(s->sim);
    const float bad[] = {NAN, INFINITY, -1e30F};
    for (size_t i = 0; i < SAGE_COUNT(bad); i++) {
        const sage_vec3 v = {0, bad[i], 0};
        assert_status(sage_body_set_velocity(crate, v), SAGE_ERROR_INVALID);
        assert_contains(sage_sim_error(s->sim)->message, "body.velocity");
        assert_status(sage_body_set_angular_velocity(crate, v), SAGE_ERROR_INVALID);
        assert_status(sage_body_add_force(crate, v), SAGE_ERROR_INVALID);
        assert_status(sage_body_add_impulse_at(crate, V(1, 0, 0), v), SAGE_ERROR_INVALID);
        assert_status(sage_node_set_position(crate, v), SAGE_ERROR_INVALID);
        assert_status(sage_node_set_scale(crate, v), SAGE_ERROR_INVALID);
        assert_status(SAGE_SET(crate, sage_body, mass, bad[i]), SAGE_ERROR_INVALID);
        assert_status(SAGE_SET(crate, sage_body, shape.size, v), SAGE_ERROR_INVALID);
    }
    assert_status(SAGE_SET(crate, sage_body, mass, 0), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(crate, sage_body, layers, SAGE_LAYER(15)), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(crate, sage_body, shape.kind, SAGE_SHAPE_HULL), SAGE_ERROR_NOT_FOUND);
    assert_status(SAGE_SET(crate, sage_body, shape.kind, SAGE_SHAPE_COMPOUND), SAGE_ERROR_INVALID);
    assert_status(sage_body_add_impulse(wall, V(1, 0, 0)), SAGE_ERROR_INVALID);
    assert_status(sage_body_set_velocity(wall, V(1, 0, 0)), SAGE_ERROR_INVALID);
    assert_int_equal(sage_sim_hash(s->sim), hash);
    assert_int_equal(SAGE_SPAWN(s->sim, "Body", BODY(restitution, 2)).id, 0);
    assert_error(sage_sim_error(s->sim), SAGE_ERROR_INVALID, "body.restitution");
    stage_run(s->sim, 120);
    assert_at(crate, 0, 0.5, 0, REST);
}

static void extreme_values_that_are_allowed_stay_finite(void **state)
{
    stage *s = *state;
    const float big = SAGE_MAX_PHYSICS_VALUE;
    const sage_entity speck =
        STAGE_SPAWN(s, "Body", NULL, AT(0, 3, 0), BODY(mass, 1e-6F), BODY(shape, SAGE_SPHERE(1e-4F)));
    const sage_entity heavy =
        STAGE_SPAWN(s, "Body", NULL, AT(5, 3, 0), BODY(mass, big), BODY(velocity, {big, big, big}));
    STAGE_SPAWN(s, "Body", NULL, AT(big / 2, 3, 0), BODY(gravity_scale, big));
    for (int i = 0; i < 30; i++) {
        assert_ok(sage_body_add_impulse_at(speck, V(big, -big, big), V(big, big, 0)));
        assert_ok(sage_body_add_force_at(speck, V(big, -big, big), V(big, big, 0)));
        stage_run(s->sim, 1);
    }
    assert_true(sage_vec3_is_finite(body_of(speck)->angular_velocity));
    assert_true(sage_vec3_length(body_of(heavy)->velocity) <= 500);
}

static void running_out_of_bodies_fails_the_spawn(void **state)
{
    stage *s = *state;
    s->settings.max_bodies = 3;
    const sage_entity first = STAGE_SPAWN(s, "Body", NULL, AT(0, 1, 0));
    STAGE_SPAWN(s, "Zone", NULL, AT(3, 1, 0));
    STAGE_SPAWN(s, "Walker", NULL, AT(6, 1, 0));
    assert_int_equal(SAGE_SPAWN(s->sim, "Body").id, 0);
    assert_error(sage_sim_error(s->sim), SAGE_ERROR_LIMIT, "max_bodies");
    assert_ok(SAGE_SET(first, sage_body, shape, SAGE_SPHERE(1)));
    assert_ok(sage_entity_despawn(first));
    STAGE_SPAWN(s, "Body", NULL, AT(0, 1, 0));
    stage_run(s->sim, 1);
}

static void running_out_of_contacts_fails_the_step(void **state)
{
    stage *s = *state;
    s->settings.max_contacts = 20;
    for (int i = 0; i < 20; i++) STAGE_SPAWN(s, "Body", NULL, AT(2 * (float)i, 0.5F, 0));
    stage_run(s->sim, 1);
    STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 5));
    assert_status(sage_sim_step(s->sim), SAGE_ERROR_LIMIT);
    assert_contains(sage_sim_error(s->sim)->message, "max_contacts");
}

static void running_out_of_body_pairs_fails_the_step(void **state)
{
    stage *s = *state;
    s->settings = (sage_physics_settings){.weightless = true, .max_contacts = 20};
    // Slanting rods side by side: all their bounds overlap, and none touches another.
    const sage_quat slant = {0, 0.38268343F, 0, 0.92387953F};
    for (int i = 0; i < 200; i++) {
        STAGE_SPAWN(s, "Body", NULL, AT(0.2F * (float)i, 5, 0), SAGE_WITH(sage_node, rotation, slant),
                    BODY(shape, SAGE_BOX(100, 0.05F, 0.05F)));
        if (i == 20) stage_run(s->sim, 1);
    }
    assert_status(sage_sim_step(s->sim), SAGE_ERROR_LIMIT);
    assert_contains(sage_sim_error(s->sim)->message, "max_contacts");
}

static void thousands_of_spawns_between_steps_do_not_exhaust_the_broad_phase(void **state)
{
    stage *s = *state;
    s->settings.max_bodies = 8;
    sage_entity ring[8] = {0};
    for (int i = 0; i < 20000; i++) {
        if (ring[i % 8].id) assert_ok(sage_entity_despawn(ring[i % 8]));
        ring[i % 8] = STAGE_SPAWN(s, "Body", NULL, AT(2 * (float)(i % 8), 1, 0));
    }
    stage_run(s->sim, 60);
    assert_at(ring[7], 14, 0.5, 0, REST);
}

static void a_pooled_body_comes_back_fresh_and_allocates_nothing(void **state)
{
    stage *s = *state;
    static test_heap heap;
    s->allocator = test_heap_allocator(&heap);
    const sage_entity dirty = STAGE_SPAWN(s, "Pooled", NULL, AT(0, 0.5F, 0));
    const sage_body_state fresh = *body_of(dirty);
    stage_run(s->sim, 5);
    assert_ok(sage_body_add_force(dirty, V(500, 0, 0)));
    assert_ok(sage_body_set_velocity(dirty, V(1, 2, 3)));
    assert_ok(sage_entity_despawn(dirty));
    const size_t requests = heap.requests;
    const sage_entity again = STAGE_SPAWN(s, "Pooled", NULL, AT(0, 0.5F, 0));
    for (int i = 1; i < 60; i++)
        STAGE_SPAWN(s, "Pooled", NULL, AT(3 * (float)i, 1, 0), BODY(shape, SAGE_SPHERE(1 / (float)i)));
    assert_int_equal(heap.requests, requests);
    assert_true(sage_value_equal(sage_body.state, body_of(again), &fresh));
    stage_run(s->sim, 30);
    assert_at(again, 0, 0.5, 0, REST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(each_shape_rests_at_its_own_height),
        STAGE_TEST(a_compound_stands_on_its_parts_and_follows_edits),
        STAGE_TEST(the_nodes_scale_applies_even_when_uneven),
        STAGE_TEST(a_mirrored_or_sheared_collider_keeps_its_surface),
        STAGE_TEST(impulses_act_at_once_and_forces_for_one_step),
        STAGE_TEST(a_teleport_keeps_velocity_and_wakes_what_rested_on_it),
        STAGE_TEST(a_sleeper_falls_when_its_support_is_despawned),
        STAGE_TEST(a_kinematic_body_carries_its_load_and_stops_with_its_node),
        STAGE_TEST(a_dynamic_child_keeps_its_own_pose_under_a_falling_parent),
        STAGE_TEST(bodies_collide_only_when_each_mask_has_the_others_layer),
        STAGE_TEST(bad_values_are_refused_with_the_state_intact),
        STAGE_TEST(extreme_values_that_are_allowed_stay_finite),
        STAGE_TEST(running_out_of_bodies_fails_the_spawn),
        STAGE_TEST(running_out_of_contacts_fails_the_step),
        STAGE_TEST(running_out_of_body_pairs_fails_the_step),
        STAGE_TEST(thousands_of_spawns_between_steps_do_not_exhaust_the_broad_phase),
        STAGE_TEST(a_pooled_body_comes_back_fresh_and_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
