#include "fixture.h"

#include <pthread.h>

static sage_sim *world_of(sage_scene *scene, sage_error *error)
{
    return sage_world_create(
        &(sage_world_desc){.sim = {.game = &solid_game, .logger = TEST_QUIET}, .scene = scene}, error);
}

static void a_world_needs_no_engine_and_starts_with_the_scenes_entities(void **state)
{
    (void)state;
    sage_scene *scene = sage_scene_create(NULL, NULL);
    char id[] = "cart";
    const sage_placement cart = {.class_name = "Mover",
                                 .id = id,
                                 .tags = (const char *[]){"red", NULL},
                                 .overrides = (const sage_override[]){AT(0, 2, 0), {0}}};
    const sage_placement lamp = {
        .class_name = "Thing",
        .parent = 1,
        .overrides = (const sage_override[]){AT(0, 1, 0), SAGE_WITH_TEXT(sage_node, mesh, id), {0}}};
    assert_status(sage_scene_add_entity(scene, &lamp, NULL), SAGE_ERROR_INVALID);
    assert_ok(sage_scene_add_entity(scene, &cart, NULL));
    assert_ok(sage_scene_add_entity(scene, &lamp, NULL));
    id[0] = 'w';
    sage_sim *sim = world_of(scene, NULL);
    assert_status(sage_scene_add_entity(scene, &cart, NULL), SAGE_ERROR_REFUSED);
    sage_scene_release(scene);

    assert_ok(sage_sim_step(sim));
    assert_int_equal(sage_world_placed(sim, 0).id, sage_sim_find_id(sim, "cart").id);
    assert_true(sage_entity_has_tag(sage_world_placed(sim, 0), "red"));
    assert_vec3(sage_node_position(sage_world_placed(sim, 1)), 1, 3, 0);
    assert_string_equal(SAGE_GET(sage_world_placed(sim, 1), sage_node)->mesh, "cart");
    assert_int_equal(sage_world_placed(sim, 2).id, 0);
    sage_sim_destroy(sim);
}

static void *play_room(void *scene)
{
    sage_sim *sim = world_of(scene, NULL);
    for (int i = 0; i < 60; i++) sage_sim_step(sim);
    return sim;
}

static void threads_share_one_scene(void **state)
{
    (void)state;
    sage_scene *scene = scene_with_box(V(0, -2, 0), V(20, 1, 20));
    assert_ok(sage_scene_add_entity(scene, &(sage_placement){.class_name = "Crate"}, NULL));
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++) assert_int_equal(pthread_create(&threads[i], NULL, play_room, scene), 0);
    sage_sim *own = play_room(scene);
    assert_float_equal(sage_node_position(sage_world_placed(own, 0)).y, -1, 0.03);
    for (size_t i = 0; i < 3; i++) {
        void *other;
        pthread_join(threads[i], &other);
        assert_int_equal(sage_sim_hash(other), sage_sim_hash(own));
        sage_sim_destroy(other);
    }
    sage_sim_destroy(own);
    sage_scene_release(scene);
}

static void the_hash_follows_what_is_simulated_and_not_what_is_drawn(void **state)
{
    (void)state;
    sage_scene *a = scene_with_box(V(0, 0, 0), V(1, 1, 1)), *b = scene_with_box(V(0, 0, 0), V(1, 1, 1));
    assert_ok(sage_scene_add_light(b, &(sage_light){.intensity = 2}, NULL));
    for (int i = 0; i < 2; i++) {
        sage_shape shape;
        memset(&shape, i ? 0xAA : 0, sizeof shape); // only the padding keeps this
        shape.kind = SAGE_SHAPE_BOX;
        shape.size = shape.center = V(0, 0, 0);
        shape.rotation = sage_quat_identity();
        shape.geometry = 0;
        const sage_override overrides[] = {
            {&shape, sizeof shape, offsetof(sage_body_state, shape), &sage_body, NULL}, {0}};
        assert_ok(sage_scene_add_entity(
            i ? b : a, &(sage_placement){.class_name = "Crate", .overrides = overrides}, NULL));
    }
    assert_int_equal(sage_scene_hash(a), sage_scene_hash(b));
    assert_ok(sage_scene_set_physics(b, &(sage_physics_settings){.weightless = true}, NULL));
    assert_int_not_equal(sage_scene_hash(a), sage_scene_hash(b));

    sage_sim *first = world_of(a, NULL), *second = world_of(b, NULL);
    sage_snapshot *snapshot = sage_snapshot_create(first);
    assert_ok(sage_sim_snapshot(first, snapshot));
    assert_status(sage_sim_restore(second, snapshot), SAGE_ERROR_MISMATCH);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(first);
    sage_sim_destroy(second);
    sage_scene_release(a);
    sage_scene_release(b);
}

static void bad_content_is_refused_and_adds_nothing(void **state)
{
    (void)state;
    sage_scene *scene = sage_scene_create(NULL, NULL);
    const uint64_t hash = sage_scene_hash(scene);
    sage_error error;
    uint64_t key, again;
    const sage_vec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    sage_scene_add_geometry(scene, &(sage_geometry){points, (const uint32_t[]){0, 1, 3}, 3, 3}, &key, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "indices");
    sage_scene_add_collider(scene, &(sage_collider){.shape.kind = SAGE_SHAPE_MESH}, NULL, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "geometries");
    sage_scene_add_instance(scene, &(sage_instance){0}, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "model");
    sage_scene_add_spawn_point(scene, &(sage_spawn_point){"a", {.position.x = NAN}}, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "finite");
    sage_scene_set_rig(scene, &(sage_rig){.lens.fov_y = 60}, &error);
    assert_error(&error, SAGE_ERROR_INVALID, "radians");
    assert_int_equal(sage_scene_hash(scene), hash);

    assert_ok(sage_scene_add_geometry(scene, &(sage_geometry){points, NULL, 3, 0}, &key, NULL));
    assert_ok(sage_scene_add_geometry(scene, &(sage_geometry){points, NULL, 3, 0}, &again, NULL));
    assert_int_equal(key, again);
    assert_memory_equal(sage_scene_find_geometry(scene, key)->points, points, sizeof points);
    sage_scene_release(scene);
}

static void a_schema_without_the_engines_table_is_refused(void **state)
{
    (void)state;
    sage_error error;
    sage_schema *schema = sage_schema_create(&small_game, NULL, NULL);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_null(sage_world_create(&(sage_world_desc){.sim.schema = schema, .scene = scene}, &error));
    assert_error(&error, SAGE_ERROR_INVALID, "sage_world_schema_create");
    sage_scene_release(scene);
    sage_schema_destroy(schema);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_needs_no_engine_and_starts_with_the_scenes_entities),
        cmocka_unit_test(threads_share_one_scene),
        cmocka_unit_test(the_hash_follows_what_is_simulated_and_not_what_is_drawn),
        cmocka_unit_test(bad_content_is_refused_and_adds_nothing),
        cmocka_unit_test(a_schema_without_the_engines_table_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
