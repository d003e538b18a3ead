// Ray casts, shape casts and overlaps.
#include "stage.h"

static const sage_filter anything = {0};

static sage_entity post(stage *s, float x, uint32_t layers)
{
    return STAGE_SPAWN(s, "Body", NULL, AT(x, 1, 0), BODY(motion, SAGE_MOTION_STATIC), BODY(layers, layers));
}

static void a_ray_finds_each_thing_once_nearest_first(void **state)
{
    stage *s = *state;
    stage_block(s, V(20, 1, 0), V(2, 2, 2), sage_quat_identity());
    const sage_entity far = post(s, 9, SAGE_LAYER(1)), near = post(s, 3, SAGE_DEFAULT_LAYER);
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(6, 0, 0));
    STAGE_SPAWN(s, "Zone", NULL, AT(1, 1, 0));
    const sage_ray ray = {{0, 1, 0}, {5, 0, 0}, 100};
    sage_hit hits[4];
    assert_int_equal(sage_physics_cast_ray(s->sim, ray, anything, hits, 4), 4);
    assert_true(hits[0].entity == near.id && hits[1].entity == walker.id && hits[2].entity == far.id);
    assert_true(hits[3].entity == 0 && hits[3].collider == 0);
    assert_near(hits[0].distance, 2.5, 1e-4);
    assert_near(hits[0].point.x, 2.5, 1e-4);
    assert_near(hits[0].normal.x, -1, 1e-5);

    assert_int_equal(sage_physics_cast_ray(s->sim, ray, (sage_filter){.mask = SAGE_LAYER(1)}, hits, 1), 1);
    assert_int_equal(hits[0].entity, far.id);
    assert_int_equal(sage_physics_cast_ray(s->sim, ray, (sage_filter){.ignore = near.id}, hits, 1), 3);
    assert_int_equal(hits[0].entity, walker.id);
    assert_int_equal(
        sage_physics_cast_ray(s->sim, (sage_ray){ray.origin, ray.direction, 2}, anything, hits, 1), 0);
}

static void a_ray_meets_a_mesh_from_behind_too(void **state)
{
    stage *s = *state;
    s->no_floor = true;
    const sage_geometry roof = {(sage_vec3[]){{-1, 3, -1}, {0, 3, 1}, {1, 3, -1}}, (uint32_t[]){0, 1, 2}, 3,
                                3};
    const sage_collider collider = {.shape = {.kind = SAGE_SHAPE_MESH, .geometry = stage_geometry(s, &roof)}};
    assert_ok(sage_scene_add_collider(s->scene, &collider, NULL, NULL));
    sage_hit hit;
    assert_int_equal(
        sage_physics_cast_ray(stage_open(s), (sage_ray){{0, 0, 0}, {0, 1, 0}, 9}, anything, &hit, 1), 1);
    assert_near(hit.normal.y, -1, 1e-5);
}

static void a_swept_shape_stops_its_radius_short(void **state)
{
    stage *s = *state;
    const sage_entity target = post(s, 5, SAGE_DEFAULT_LAYER);
    const sage_ray ray = {{0, 1.3F, 0}, {1, 0, 0}, 10};
    sage_hit hit;
    assert_int_equal(sage_physics_cast_shape(s->sim, (sage_shape)SAGE_SPHERE(0.4F), ray, anything, &hit, 1),
                     1);
    assert_int_equal(hit.entity, target.id);
    assert_near(hit.distance, 4.1, 0.01);
    assert_near(hit.point.x, 4.5, 0.01);
    assert_near(hit.normal.x, -1, 0.01);
    const sage_shape offset = {.size = {1, 1, 1}, .center = {0, 0, 3}};
    assert_int_equal(sage_physics_cast_shape(s->sim, offset, ray, anything, &hit, 1), 0);
}

static void an_overlap_lists_the_level_then_entities_in_order(void **state)
{
    stage *s = *state;
    sage_entity posts[300];
    for (int i = 0; i < 300; i++) posts[i] = post(s, 100 - (float)i / 2, SAGE_DEFAULT_LAYER);
    sage_hit hits[301];
    assert_int_equal(
        sage_physics_overlap(s->sim, (sage_shape)SAGE_BOX(300, 3, 3), V(0, 1, 0), anything, hits, 301), 301);
    assert_int_equal(hits[0].entity, 0);
    for (int i = 0; i < 300; i++) assert_int_equal(hits[i + 1].entity, posts[i].id);
}

static void queries_see_a_move_or_despawn_at_once(void **state)
{
    stage *s = *state;
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0));
    const sage_shape probe = SAGE_SPHERE(0.1F);
    assert_ok(sage_node_set_position(crate, V(7, 5, 0)));
    assert_int_equal(sage_physics_overlap(s->sim, probe, V(0, 5, 0), anything, NULL, 0), 0);
    assert_int_equal(sage_physics_overlap(s->sim, probe, V(7, 5, 0), anything, NULL, 0), 1);
    assert_ok(sage_entity_despawn(crate));
    assert_int_equal(sage_physics_overlap(s->sim, probe, V(7, 5, 0), anything, NULL, 0), 0);
}

static void a_senseless_query_finds_nothing_and_says_why(void **state)
{
    sage_sim *sim = stage_open(*state);
    assert_int_equal(sage_physics_cast_ray(sim, (sage_ray){{0, -1, 0}, {0, 0, 0}, 5}, anything, NULL, 0), 0);
    assert_error(sage_sim_error(sim), SAGE_ERROR_INVALID, "direction");
    assert_int_equal(sage_physics_cast_ray(sim, (sage_ray){{0, 1, 0}, {0, -1, 0}, NAN}, anything, NULL, 0),
                     0);
    assert_error(sage_sim_error(sim), SAGE_ERROR_INVALID, "length");
    assert_int_equal(
        sage_physics_overlap(sim, (sage_shape){.kind = SAGE_SHAPE_COMPOUND}, V(0, 0, 0), anything, NULL, 0),
        0);
    assert_error(sage_sim_error(sim), SAGE_ERROR_INVALID, "must be a box");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_ray_finds_each_thing_once_nearest_first),
        STAGE_TEST(a_ray_meets_a_mesh_from_behind_too),
        STAGE_TEST(a_swept_shape_stops_its_radius_short),
        STAGE_TEST(an_overlap_lists_the_level_then_entities_in_order),
        STAGE_TEST(queries_see_a_move_or_despawn_at_once),
        STAGE_TEST(a_senseless_query_finds_nothing_and_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
