#include "fixture.h"
#include "shelf.h"

#include <sage/internal/engine.h>

// A cart, turned to face -X, with a spot light and a camera two metres ahead of it. A lamp stands apart.
static void lights_and_cameras_ride_their_entity_and_lights_end_with_it(void **state)
{
    (void)state;
    test_shelf shelf = {0};
    test_shelf_gltf(&shelf, "mine.gltf",
                    "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','spot':{}}]}},"
                    "'cameras':[{'type':'perspective','perspective':{'yfov':1,'znear':0.1}}],"
                    "'nodes':[{'name':'Cart','rotation':[0,0.70711,0,0.70711],'children':[1],"
                    "'extras':{'entity':'LevelNode'}},"
                    "{'translation':[0,0,-2],'camera':0,'extensions':{'KHR_lights_punctual':{'light':0}}},"
                    "{'translation':[9,9,9],'extensions':{'KHR_lights_punctual':{'light':0}}}]");
    const sage_files files = test_shelf_files(&shelf);
    const sage_platform platform = {.files = &files};
    fixture f = {0};
    create_on(&f, (sage_app){.first_level = "mine.gltf"}, &platform);
    assert_ok(sage_engine_start(f.engine));
    assert_ok(settle(&f));
    const sg_render_view *view = sg_engine_view(f.engine);
    assert_xyz(view->lights[0].position, -2, 0, 0);
    assert_xyz(view->lights[0].direction, -1, 0, 0);

    const sage_entity cart = sage_sim_first(f.sim, (sage_query){.name = "Cart"});
    assert_ok(SAGE_SET(cart, sage_node, position, {5, 0, 0}));
    assert_ok(SAGE_SET(cart, sage_node, rotation, {0, 1, 0, 0}));
    run(&f, 1);
    view = sg_engine_view(f.engine);
    assert_xyz(view->lights[0].position, 5, 0, 2);
    assert_xyz(view->lights[0].direction, 0, 0, 1);
    assert_xyz(view->lights[1].position, 9, 9, 9);
    assert_xyz(view->camera.position, 5, 0, 2);
    assert_xyz(sage_quat_rotate(view->camera.rotation, V(0, 0, -1)), 0, 0, 1);

    assert_ok(SAGE_SET(cart, sage_node, hidden, true));
    assert_int_equal(sg_engine_view(f.engine)->light_count, 1);
    assert_ok(SAGE_SET(cart, sage_node, hidden, false));
    assert_int_equal(sg_engine_view(f.engine)->light_count, 2);
    assert_ok(sage_entity_despawn(cart));
    view = sg_engine_view(f.engine);
    assert_int_equal(view->light_count, 1);
    assert_xyz(view->lights[0].position, 9, 9, 9);
    end(&f);
    test_shelf_free(&shelf);
}

static void a_mount_on_no_placement_is_refused(void **state)
{
    (void)state;
    sage_scene *scene = sage_scene_create(NULL, NULL);
    const sage_mount mount = {1, sage_transform_identity()};
    assert_status(sage_scene_add_mounted_light(scene, &(sage_light){0}, &mount, NULL), SAGE_ERROR_INVALID);
    assert_status(sage_scene_add_camera(scene, &(sage_scene_camera){.mount = mount}, NULL),
                  SAGE_ERROR_INVALID);
    assert_status(sage_scene_add_sound(scene, &(sage_scene_sound){"hum.wav", .mount = mount}, NULL),
                  SAGE_ERROR_INVALID);
    sage_scene_release(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lights_and_cameras_ride_their_entity_and_lights_end_with_it),
        cmocka_unit_test(a_mount_on_no_placement_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
