#include "rig.h"

static void one_press_is_one_event_whatever_the_steps(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space")));
    press(&r, "Space");
    rig_frame(&r, 0);
    feed(&r, .control = "Space", .x = 1, .repeat = true);
    rig_frame(&r, 0);
    assert_true(sage_sim_action(r.sim, 0, &jump).pressed);
    rig_frame(&r, 3);
    assert_trace(&r.actions, "+jump");
    assert_true(sage_sim_action(r.sim, 0, &jump).down);
    rig_close(&r);
}

static void taps_between_two_frames_all_arrive_in_order(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), WASD(NULL)));
    for (int i = 0; i < 2; i++) {
        press(&r, "Space");
        release(&r, "Space");
    }
    press(&r, "KeyA");
    release(&r, "KeyA");
    assert_frame(&r, "+jump -jump +jump -jump move(-1,0) move(0,0)");
    sage_action_state held = sage_input_action(r.input, 0, &jump);
    assert_true(held.pressed && held.released && !held.down);
    assert_frame(&r, "");
    held = sage_input_action(r.input, 0, &jump);
    assert_false(held.pressed || held.released);
    rig_close(&r);
}

static void losing_focus_releases_each_action_once(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), BIND(jump, "KeyJ"),
                          BIND(back, "KeyB", .edge = SAGE_EDGE_RELEASE), WASD(NULL)));
    const char *const keys[] = {"Space", "KeyJ", "KeyB", "KeyW", "KeyD"};
    for (size_t i = 0; i < SAGE_COUNT(keys); i++) press(&r, keys[i]);
    assert_frame(&r, "+jump move(0,1) move(0.707,0.707)");
    feed(&r, .kind = SAGE_INPUT_FOCUS_LOST);
    assert_frame(&r, "-jump move(0,0)");
    release(&r, "Space");
    release(&r, "KeyB");
    assert_frame(&r, "");
    rig_close(&r);
}

static void closing_a_menu_resumes_movement_but_does_not_jump(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, CONTEXTS({"play", .on = true}, {"menu", .exclusive = true}),
             BINDINGS(BIND(jump, "Space", .context = "play"), WASD("play"),
                      BIND(back, "Space", .context = "menu")));
    press(&r, "KeyW");
    assert_frame(&r, "move(0,1)");
    assert_ok(sage_input_switch_context(r.input, "menu", true));
    press(&r, "Space");
    assert_frame(&r, "move(0,0) +back");
    assert_ok(sage_input_switch_context(r.input, "menu", false));
    assert_frame(&r, "-back move(0,1)");
    release(&r, "Space");
    assert_frame(&r, "");
    press(&r, "Space");
    assert_frame(&r, "+jump");
    rig_close(&r);
}

static void a_stacked_context_takes_only_the_controls_it_binds(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, CONTEXTS({"play", .on = true}, {"map", .on = true}),
             BINDINGS(BIND(jump, "Space", .context = "play"), WASD("play"),
                      BIND(back, "Space", .context = "map")));
    press(&r, "KeyW");
    press(&r, "Space");
    release(&r, "Space");
    assert_frame(&r, "move(0,1) +back -back");
    assert_ok(sage_input_switch_context(r.input, "play", true));
    press(&r, "Space");
    assert_frame(&r, "+jump");
    assert_true(sage_input_is_context_on(r.input, "map"));
    assert_status(sage_input_switch_context(r.input, "shop", true), SAGE_ERROR_NOT_FOUND);
    assert_contains(r.log.last, "shop");
    rig_close(&r);
}

static void two_keys_hold_one_action_until_both_are_gone(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "KeyW"), BIND(jump, "ArrowUp")));
    press(&r, "KeyW");
    press(&r, "ArrowUp");
    release(&r, "KeyW");
    assert_frame(&r, "+jump");
    assert_ok(sage_input_unbind(r.input, 1));
    assert_frame(&r, "-jump");
    release(&r, "ArrowUp");
    assert_frame(&r, "");
    rig_close(&r);
}

static void keys_combine_into_an_axis(void **state)
{
    (void)state;
    rig r;
    rig_open(&r,
             BINDINGS(WASD(NULL), BIND(move, "ArrowUp", .direction = SAGE_DIRECTION_UP), BIND(gas, "KeyE"),
                      BIND(gas, "KeyQ", .direction = SAGE_DIRECTION_DOWN, .scale = 0.5F)));
    press(&r, "KeyW");
    press(&r, "ArrowUp");
    press(&r, "KeyS");
    assert_frame(&r, "move(0,1) move(0,0)");
    press(&r, "KeyQ");
    press(&r, "KeyE");
    assert_frame(&r, "gas(-0.5,0) gas(0.5,0)");
    rig_close(&r);
}

static void an_unplugged_pad_stops_at_once_and_works_when_it_returns(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(move, "PadLeftStick")), .gamepad_per_player = true);
    plug(&r, 7);
    plug(&r, 8);
    feed(&r, .control = "PadLeftStickX", .x = 1, .id = 7);
    feed(&r, .control = "PadLeftStickY", .x = -1, .id = 8);
    assert_frame(&r, "move(1,0) move(0,-1)@1");
    feed(&r, .kind = SAGE_INPUT_GAMEPAD_REMOVED, .id = 7);
    feed(&r, .control = "PadLeftStickX", .x = -1, .id = 7);
    assert_frame(&r, "move(0,0)");
    assert_false(sage_input_gamepad(r.input, 0).connected);
    plug(&r, 9);
    feed(&r, .control = "PadLeftStickX", .x = -1, .id = 9);
    assert_frame(&r, "move(-1,0)");
    assert_trace(&r.news, "+pad0@0 +pad1@1 gamepad@0 gamepad@1 -pad0@0 +pad0@0");
    rig_close(&r);
}

static void devices_can_be_given_to_players(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "PadSouth"), BIND(jump, "Space"), BIND(jump, "Enter", .player = 3)));
    plug(&r, 0);
    press(&r, "PadSouth");
    press(&r, "Enter");
    assert_frame(&r, "+jump +jump@3");
    assert_ok(sage_input_assign(r.input, SAGE_DEVICE_GAMEPAD, 0, 2));
    assert_ok(sage_input_assign(r.input, SAGE_DEVICE_KEYBOARD, 0, 1));
    assert_frame(&r, "-jump -jump@3");
    release(&r, "PadSouth");
    press(&r, "PadSouth");
    press(&r, "Space");
    assert_frame(&r, "+jump@2 +jump@1");
    assert_status(sage_input_assign(r.input, SAGE_DEVICE_GAMEPAD, 0, SAGE_MAX_PLAYERS), SAGE_ERROR_INVALID);
    assert_status(sage_input_assign(r.input, SAGE_DEVICE_GAMEPAD, SAGE_MAX_GAMEPADS, 0), SAGE_ERROR_INVALID);
    rig_close(&r);
}

static sage_action_state tilt(rig *r, float x, float y)
{
    feed(r, .control = "PadLeftStickX", .x = x);
    feed(r, .control = "PadLeftStickY", .x = y);
    rig_frame(r, 1);
    return sage_sim_action(r->sim, 0, &move);
}

static void the_dead_zone_is_radial(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(move, "PadLeftStick", .dead_zone = 0.2F)));
    plug(&r, 0);
    assert_false(tilt(&r, 0.1F, 0.1F).down);
    assert_trace(&r.actions, "");
    sage_action_state v = tilt(&r, 0.1F, 0.9F);
    assert_float_equal(v.y / v.x, 9, 1e-4F);
    assert_float_equal(hypotf(v.x, v.y), (hypotf(0.1F, 0.9F) - 0.2F) / 0.8F, 1e-5F);
    v = tilt(&r, 1, 1);
    assert_float_equal(hypotf(v.x, v.y), 1, 1e-6F);
    rig_close(&r);
}

static void values_are_scaled_inverted_clamped_and_sent_once_a_frame(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(gas, "PadRightTrigger", .scale = 2, .invert_x = true, .min = -0.75F,
                               .max = 0.75F)));
    plug(&r, 0);
    feed(&r, .control = "PadRightTrigger", .x = 0.25F);
    assert_frame(&r, "gas(-0.5,0)");
    feed(&r, .control = "PadRightTrigger", .x = 0.3F);
    feed(&r, .control = "PadRightTrigger", .x = 1);
    assert_frame(&r, "gas(-0.75,0)");
    rig_close(&r);
}

static void a_trigger_has_a_threshold_that_does_not_chatter(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "PadLeftTrigger", .threshold = 0.7F)));
    plug(&r, 0);
    const float pulls[] = {0.69F, 0.71F, 0.69F, 0.71F, 0.3F};
    const char *const heard[] = {"", "+jump", "", "", "-jump"};
    for (size_t i = 0; i < SAGE_COUNT(pulls); i++) {
        feed(&r, .control = "PadLeftTrigger", .x = pulls[i]);
        assert_frame(&r, heard[i]);
    }
    rig_close(&r);
}

static void a_trigger_can_fire_on_one_edge(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space", .edge = SAGE_EDGE_PRESS),
                          BIND(back, "Space", .edge = SAGE_EDGE_RELEASE)));
    press(&r, "Space");
    assert_frame(&r, "+jump -jump");
    release(&r, "Space");
    assert_frame(&r, "+back -back");
    rig_close(&r);
}

static void toggles_share_their_action_and_outlast_lost_focus(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "KeyC", .kind = SAGE_BIND_TOGGLE),
                          BIND(jump, "KeyV", .kind = SAGE_BIND_TOGGLE)));
    press(&r, "KeyC");
    feed(&r, .kind = SAGE_INPUT_FOCUS_LOST);
    assert_frame(&r, "+jump");
    press(&r, "KeyV");
    press(&r, "KeyC");
    assert_frame(&r, "-jump +jump");
    assert_ok(sage_input_unbind(r.input, 0));
    assert_ok(sage_input_unbind(r.input, 0));
    assert_frame(&r, "-jump");
    rig_close(&r);
}

static void mouse_motion_counts_once_in_its_own_frame(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(look, "MouseMove", .scale = 0.5F)));
    feed(&r, .kind = SAGE_INPUT_MOTION, .x = 4, .y = 2);
    feed(&r, .kind = SAGE_INPUT_POINTER, .x = 30, .y = 40);
    feed(&r, .kind = SAGE_INPUT_MOTION, .x = 6);
    assert_frame(&r, "look(5,-1)");
    feed(&r, .kind = SAGE_INPUT_MOTION, .x = 10, .y = 2);
    assert_frame(&r, "look(5,-1)");
    assert_frame(&r, "look(0,0)");
    assert_frame(&r, "");
    assert_true(sage_input_pointer(r.input).y == 40);
    rig_close(&r);
}

static void a_test_can_feed_the_mouse_by_the_names_of_its_axes(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(look, "MouseMove"), BIND(gas, "Wheel", .scale = 0.1F)));
    assert_ok(sage_input_feed_control(r.input, "MouseMoveX", 30));
    assert_ok(sage_input_feed_control(r.input, "MouseMoveY", 4));
    assert_frame(&r, "look(30,4)");
    assert_frame(&r, "look(0,0)");
    assert_ok(sage_input_feed_control(r.input, "Wheel", 2));
    assert_frame(&r, "gas(0.2,0)");
    assert_int_equal(r.log.warnings, 0);
    rig_close(&r);
}

static void the_mouse_on_an_action_with_the_range_of_a_stick_is_warned_of(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(move, "MouseMove", .scale = 0.01F), BIND(move, "MouseMove")));
    assert_int_equal(r.log.warnings, 1);
    assert_non_null(strstr(r.log.last, "action:move"));
    rig_close(&r);
}

static void with_no_platform_a_pointer_lock_is_granted_at_once(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(look, "MouseMove")));
    sage_input_lock_pointer(r.input, true);
    assert_true(sage_input_is_pointer_locked(r.input));
    sage_input_lock_pointer(r.input, false);
    assert_false(sage_input_is_pointer_locked(r.input));
    rig_close(&r);
}

static void the_wheel_is_an_axis_and_a_tap_for_each_notch(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "WheelUp"), BIND(back, "WheelDown"), BIND(gas, "Wheel", .scale = 0.1F)));
    feed(&r, .kind = SAGE_INPUT_WHEEL, .y = 0.5F);
    assert_frame(&r, "gas(0.05,0)");
    feed(&r, .kind = SAGE_INPUT_WHEEL, .y = 1.5F);
    feed(&r, .kind = SAGE_INPUT_WHEEL, .y = -1);
    assert_frame(&r, "+jump -jump +jump -jump +back -back gas(0.05,0)");
    rig_close(&r);
}

static void fingers_steer_drag_and_tap_together(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(move, "TouchStick"), BIND(look, "TouchDrag"), BIND(jump, "TouchTap")));
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 1, .x = 0.2F, .y = 0.4F);
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 2, .x = 0.7F, .y = 0.4F);
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 1, .x = 0.2F, .y = 0.1F);
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 2, .x = 0.8F, .y = 0.4F);
    assert_frame(&r, "move(0,1) look(100,0)");
    feed(&r, .kind = SAGE_INPUT_TOUCH_END, .id = 2);
    feed(&r, .kind = SAGE_INPUT_TOUCH, .id = 3, .x = 0.9F);
    feed(&r, .kind = SAGE_INPUT_TOUCH_END, .id = 3);
    feed(&r, .kind = SAGE_INPUT_TOUCH_END, .id = 1);
    assert_frame(&r, "+jump -jump move(0,0) look(0,0)");
    assert_trace(&r.news, "touch@0");
    rig_close(&r);
}

static void only_deliberate_input_changes_the_device(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, 0);
    plug(&r, 0);
    feed(&r, .control = "PadLeftStickX", .x = 0.1F);
    rig_frame(&r, 1);
    assert_trace(&r.news, "+pad0@0");
    press(&r, "PadSouth");
    press(&r, "PadEast");
    feed(&r, .kind = SAGE_INPUT_MOTION, .x = 1);
    rig_frame(&r, 1);
    assert_int_equal(sage_input_device(r.input, 0), SAGE_DEVICE_GAMEPAD);
    press(&r, "KeyQ");
    rig_frame(&r, 1);
    assert_trace(&r.news, "gamepad@0 keyboard@0");
    rig_close(&r);
}

static void a_restore_learns_what_is_really_held_with_no_new_press(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space"), BIND(back, "F9"), WASD(NULL)));
    press(&r, "Space");
    press(&r, "KeyW");
    assert_frame(&r, "+jump move(0,1)");
    sage_snapshot *snapshot = sage_snapshot_create(r.sim);
    assert_ok(sage_sim_snapshot(r.sim, snapshot));
    release(&r, "Space");
    release(&r, "KeyW");
    press(&r, "KeyD");
    press(&r, "F9");
    assert_frame(&r, "-jump move(0,0) move(1,0) +back");
    assert_ok(sage_sim_restore(r.sim, snapshot));
    rig_frame(&r, 0);
    assert_false(sage_sim_action(r.sim, 0, &back).pressed);
    assert_frame(&r, "-jump move(1,0)");
    assert_false(sage_sim_action(r.sim, 0, &jump).down);
    assert_true(sage_sim_action(r.sim, 0, &back).down);
    assert_true(sage_sim_action(r.sim, 0, &move).x == 1);
    assert_frame(&r, "");
    sage_snapshot_destroy(snapshot);
    rig_close(&r);
}

static void typing_reaches_a_console_and_no_action(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(WASD(NULL)));
    press(&r, "KeyW");
    assert_frame(&r, "move(0,1)");
    sage_input_set_typing(r.input, true);
    release(&r, "KeyW");
    press(&r, "keyd");
    feed(&r, .kind = SAGE_INPUT_TEXT, .text = "é");
    assert_frame(&r, "move(0,0)");
    size_t count = 0;
    const sage_device_event *events = sage_input_events(r.input, &count);
    assert_int_equal(count, 3);
    assert_string_equal(events[1].control, "KeyD");
    assert_string_equal(events[2].text, "é");
    assert_true(sage_input_is_held(r.input, "KeyD"));
    assert_false(sage_input_is_held(r.input, "KeyW"));
    rig_close(&r);
}

static void bad_events_are_refused(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(gas, "PadLeftStickX")));
    plug(&r, 0);
    assert_status(sage_input_feed_control(r.input, "PadLeftStickX", NAN), SAGE_ERROR_INVALID);
    assert_status(sage_input_feed_control(r.input, "MouseX", 1), SAGE_ERROR_NOT_FOUND);
    assert_status(sage_input_feed_control(r.input, "MouseMove", 1), SAGE_ERROR_INVALID);
    assert_status(sage_input_feed_control(r.input, NULL, 1), SAGE_ERROR_NOT_FOUND);
    assert_frame(&r, "");
    rig_close(&r);
}

static void a_lost_event_leaves_no_key_stuck(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, BINDINGS(BIND(jump, "Space")));
    press(&r, "Space");
    for (int i = 1; i < SAGE_MAX_DEVICE_EVENTS; i++) feed(&r, .kind = SAGE_INPUT_TEXT);
    assert_status(sage_input_feed_control(r.input, "Space", 0), SAGE_ERROR_LIMIT);
    assert_frame(&r, "+jump -jump");
    test_heap_fail_in(&r.heap, 1);
    assert_status(sage_input_feed_control(r.input, "Space", 1), SAGE_ERROR_MEMORY);
    assert_frame(&r, "");
    rig_close(&r);
}

static void a_binding_can_take_one_axis_or_one_direction_of_a_stick(void **state)
{
    (void)state;
    // What each gives with the stick right and down, and then left and up.
    static const char *const cases[][3] = {
        {"PadLeftStickY", "move(-0.8,0)", "move(0.8,0)"}, {"PadLeftStickRight", "move(0.6,0)", "move(0,0)"},
        {"PadLeftStickLeft", "", "move(0.6,0)"},          {"PadLeftStickUp", "", "move(0.8,0)"},
        {"PadLeftStickDown", "move(0.8,0)", "move(0,0)"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        rig r;
        rig_open(&r, BINDINGS(BIND(move, cases[i][0], .dead_zone = -1)));
        plug(&r, 7);
        for (size_t side = 0; side < 2; side++) {
            feed(&r, .control = "PadLeftStickX", .x = side ? -0.6F : 0.6F, .id = 7);
            feed(&r, .control = "PadLeftStickY", .x = side ? 0.8F : -0.8F, .id = 7);
            rig_frame(&r, 1);
            assert_trace(&r.actions, cases[i][1 + side]);
        }
        rig_close(&r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_press_is_one_event_whatever_the_steps),
        cmocka_unit_test(taps_between_two_frames_all_arrive_in_order),
        cmocka_unit_test(losing_focus_releases_each_action_once),
        cmocka_unit_test(closing_a_menu_resumes_movement_but_does_not_jump),
        cmocka_unit_test(a_stacked_context_takes_only_the_controls_it_binds),
        cmocka_unit_test(two_keys_hold_one_action_until_both_are_gone),
        cmocka_unit_test(keys_combine_into_an_axis),
        cmocka_unit_test(an_unplugged_pad_stops_at_once_and_works_when_it_returns),
        cmocka_unit_test(devices_can_be_given_to_players),
        cmocka_unit_test(the_dead_zone_is_radial),
        cmocka_unit_test(values_are_scaled_inverted_clamped_and_sent_once_a_frame),
        cmocka_unit_test(a_trigger_has_a_threshold_that_does_not_chatter),
        cmocka_unit_test(a_trigger_can_fire_on_one_edge),
        cmocka_unit_test(toggles_share_their_action_and_outlast_lost_focus),
        cmocka_unit_test(mouse_motion_counts_once_in_its_own_frame),
        cmocka_unit_test(a_test_can_feed_the_mouse_by_the_names_of_its_axes),
        cmocka_unit_test(the_mouse_on_an_action_with_the_range_of_a_stick_is_warned_of),
        cmocka_unit_test(with_no_platform_a_pointer_lock_is_granted_at_once),
        cmocka_unit_test(the_wheel_is_an_axis_and_a_tap_for_each_notch),
        cmocka_unit_test(fingers_steer_drag_and_tap_together),
        cmocka_unit_test(only_deliberate_input_changes_the_device),
        cmocka_unit_test(a_restore_learns_what_is_really_held_with_no_new_press),
        cmocka_unit_test(typing_reaches_a_console_and_no_action),
        cmocka_unit_test(bad_events_are_refused),
        cmocka_unit_test(a_lost_event_leaves_no_key_stuck),
        cmocka_unit_test(a_binding_can_take_one_axis_or_one_direction_of_a_stick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
