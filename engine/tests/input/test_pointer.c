// The pointer's position as a control, and aiming with it.
#include "suite.h"

#include <sage/sage.h>

SAGE_ACTION(aim, "aim", .kind = SAGE_ACTION_TWO_AXIS, .min = -4, .max = 4);
SAGE_ACTION(steer, "steer", .kind = SAGE_ACTION_TWO_AXIS);
SAGE_ACTION(fire, "fire");
static SAGE_GAME(game, SAGE_EVENTS(&aim, &steer, &fire));

static const sage_binding bindings[] =
    SAGE_LIST({.action = &aim, .control = "MousePosition"}, {.action = &aim, .control = "TouchPosition"},
              {.action = &aim, .control = "PadRightStick"}, {.action = &fire, .control = "MouseLeft"});

// Its picture is 1280 by 720.
static sage_engine *start(void)
{
    sage_engine *engine = sage_engine_create(
        &(sage_app){.game = &game, .controls.bindings = bindings, .logger = TEST_QUIET}, NULL, NULL);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    assert_false(sage_engine_rebuild_simulation(engine, scene, NULL) || sage_engine_start(engine));
    sage_scene_release(scene);
    return engine;
}

#define FEED(engine, ...) \
    assert_ok(sage_input_feed(sage_engine_input(engine), &(sage_device_event){__VA_ARGS__}))

// As a step has it.
static sage_action_state aim_now(sage_engine *engine)
{
    assert_ok(sage_engine_frame(engine, 1.0 / 60));
    return sage_sim_action(sage_engine_sim(engine), 0, &aim);
}

static void expect_aim(sage_engine *engine, float x, float y)
{
    const sage_action_state now = aim_now(engine);
    assert_float_equal(now.x, x, 1e-5);
    assert_float_equal(now.y, y, 1e-5);
}

TEST(it_counts_from_the_middle_in_half_heights_and_stays_where_it_is)
{
    sage_engine *engine = start();
    expect_aim(engine, 0, 0);
    FEED(engine, .kind = SAGE_INPUT_POINTER, .x = 0, .y = 0);
    expect_aim(engine, -16.0F / 9, 1);
    FEED(engine, .kind = SAGE_INPUT_POINTER, .x = 649, .y = 540);
    expect_aim(engine, 0.025F, -0.5F);
    expect_aim(engine, 0.025F, -0.5F);
    FEED(engine, .kind = SAGE_INPUT_POINTER_LOCK, .x = 1);
    expect_aim(engine, 0, 0);
    sage_engine_destroy(engine);
}

TEST(the_device_in_use_aims)
{
    sage_engine *engine = start();
    FEED(engine, .kind = SAGE_INPUT_POINTER, .x = 0, .y = 0);
    FEED(engine, .kind = SAGE_INPUT_TOUCH, .id = 1, .x = 320.0F / 1280, .y = 360.0F / 1280);
    FEED(engine, .kind = SAGE_INPUT_TOUCH_END, .id = 1);
    expect_aim(engine, -8.0F / 9, 0);

    // A finger that works a stick does not aim.
    assert_ok(sage_input_bind(sage_engine_input(engine),
                              &(sage_binding){.action = &steer, .control = "TouchStick"}));
    FEED(engine, .kind = SAGE_INPUT_TOUCH, .id = 2, .x = 1000.0F / 1280, .y = 0);
    FEED(engine, .kind = SAGE_INPUT_TOUCH, .id = 3, .x = 0.1F, .y = 0.1F);
    expect_aim(engine, 1, 1);

    FEED(engine, .kind = SAGE_INPUT_GAMEPAD_ADDED);
    FEED(engine, .control = "PadRightStickX", .x = 1);
    expect_aim(engine, 1, 0);
    FEED(engine, .control = "MouseLeft", .x = 1);
    expect_aim(engine, -16.0F / 9, 1);
    sage_engine_destroy(engine);
}

TEST(the_manuals_recipe_finds_the_ground_under_the_pointer)
{
    sage_engine *engine = start();
    const sage_quat tilt = sage_quat_from_euler(0.3F, -1, 0);
    const sage_camera camera = {{3, 12, 8}, tilt, {.fov_y = 1}};
    const sage_vec2 points[] = {{0, 0}, {1280, 720}, {700, 100}};
    for (size_t i = 0; i < SAGE_COUNT(points); i++) {
        FEED(engine, .kind = SAGE_INPUT_POINTER, .x = points[i].x, .y = points[i].y);
        const sage_action_state at = aim_now(engine);
        const float spread = tanf(camera.lens.fov_y / 2);
        const sage_vec3 ray = sage_quat_rotate(tilt, (sage_vec3){at.x * spread, at.y * spread, -1});
        const sage_vec3 ground =
            sage_vec3_add(camera.position, sage_vec3_scale(ray, camera.position.y / -ray.y));
        sage_vec2 drawn;
        assert_true(sage_camera_project(&camera, (sage_vec2){1280, 720}, ground, &drawn));
        assert_true(fabsf(ground.y) < 1e-4F && fabsf(drawn.x - points[i].x) < 0.01F &&
                    fabsf(drawn.y - points[i].y) < 0.01F);
    }
    sage_engine_destroy(engine);
}

TEST(a_binding_that_would_clip_it_is_refused_and_moving_it_ends_no_capture_of_a_button)
{
    sage_engine *engine = start();
    sage_input *input = sage_engine_input(engine);
    assert_status(sage_input_bind(input, &(sage_binding){.action = &steer, .control = "MousePosition"}),
                  SAGE_ERROR_INVALID);
    assert_contains(sage_input_error(input)->message, "give the action a range");
    assert_status(sage_input_bind(input, &(sage_binding){.action = &fire, .control = "MousePositionY"}),
                  SAGE_ERROR_INVALID);
    assert_status(sage_input_feed_control(input, "MousePositionX", 1), SAGE_ERROR_INVALID);
    assert_ok(sage_input_capture(input, 3));
    FEED(engine, .kind = SAGE_INPUT_POINTER, .x = 0, .y = 0);
    aim_now(engine);
    assert_true(sage_input_is_capturing(input));
    sage_engine_destroy(engine);
}

int main(void)
{
    return suite_run();
}
