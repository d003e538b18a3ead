// With no display: SDL's virtual gamepads, and screenshots.
#include "desk.h"
#include "devices.h"

#include <stb_image.h>

static SDL_Joystick *plug(void)
{
    const int index = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                                SDL_CONTROLLER_BUTTON_MAX, 0);
    assert_true(index >= 0);
    return SDL_JoystickOpen(index);
}

static void unplug(SDL_Joystick *pad)
{
    for (int i = 0; i < SDL_NumJoysticks(); i++) {
        if (SDL_JoystickGetDeviceInstanceID(i) == SDL_JoystickInstanceID(pad)) SDL_JoystickDetachVirtual(i);
    }
    SDL_JoystickClose(pad);
}

// The machine may have gamepads of its own, which come first.
static uint32_t open_and_count_gamepads(desk *d)
{
    desk_open(d, true);
    desk_frame(d);
    uint32_t count = 0;
    while (sage_input_gamepad(d->input, count).connected) count++;
    return count;
}

static void every_button_and_axis_arrives_under_its_name(void **state)
{
    (void)state;
    desk d;
    open_and_count_gamepads(&d);
    SDL_Joystick *pad = plug();
    desk_frame(&d);
    const struct {
        const char *sdl, *ours;
    } buttons[] = {{"a", "PadSouth"},
                   {"b", "PadEast"},
                   {"x", "PadWest"},
                   {"y", "PadNorth"},
                   {"back", "PadBack"},
                   {"start", "PadStart"},
                   {"leftstick", "PadLeftStickPress"},
                   {"rightstick", "PadRightStickPress"},
                   {"leftshoulder", "PadLeftBumper"},
                   {"rightshoulder", "PadRightBumper"},
                   {"dpup", "PadUp"},
                   {"dpdown", "PadDown"},
                   {"dpleft", "PadLeft"},
                   {"dpright", "PadRight"},
                   {"guide", "PadGuide"}},
      axes[] = {{"leftx", "PadLeftStickRight"},    {"lefty", "PadLeftStickDown"},
                {"rightx", "PadRightStickRight"},  {"righty", "PadRightStickDown"},
                {"lefttrigger", "PadLeftTrigger"}, {"righttrigger", "PadRightTrigger"}};
    for (size_t i = 0; i < SAGE_COUNT(buttons); i++) {
        assert_false(sage_input_is_held(d.input, buttons[i].ours));
        SDL_JoystickSetVirtualButton(pad, SDL_GameControllerGetButtonFromString(buttons[i].sdl), 1);
        desk_await(&d, sage_input_is_held(d.input, buttons[i].ours));
    }
    for (size_t i = 0; i < SAGE_COUNT(axes); i++) {
        assert_false(sage_input_is_held(d.input, axes[i].ours));
        SDL_JoystickSetVirtualAxis(pad, SDL_GameControllerGetAxisFromString(axes[i].sdl), INT16_MAX);
        desk_await(&d, sage_input_is_held(d.input, axes[i].ours));
    }
    assert_int_equal(sage_input_device(d.input, 0), SAGE_DEVICE_GAMEPAD);
    unplug(pad);
    desk_close(&d);
}

static void a_pad_unplugged_at_full_tilt_stops_alone_and_comes_back(void **state)
{
    (void)state;
    desk d;
    const uint32_t first = open_and_count_gamepads(&d);
    SDL_Joystick *pads[] = {plug(), plug()};
    assert_ok(sage_input_assign(d.input, SAGE_DEVICE_GAMEPAD, first, 1));
    assert_ok(sage_input_assign(d.input, SAGE_DEVICE_GAMEPAD, first + 1, 2));
    assert_ok(sage_input_bind(d.input, &(sage_binding){&walker_jump, "PadEast", .edge = SAGE_EDGE_RELEASE}));
    desk_frame(&d);
    SDL_JoystickSetVirtualAxis(pads[0], SDL_CONTROLLER_AXIS_LEFTX, INT16_MAX);
    SDL_JoystickSetVirtualButton(pads[0], SDL_CONTROLLER_BUTTON_B, 1);
    SDL_JoystickSetVirtualAxis(pads[1], SDL_CONTROLLER_AXIS_LEFTY, INT16_MIN);
    desk_await(&d, desk_action(&d, 1, move).x == 1 && desk_action(&d, 2, move).y == 1);

    unplug(pads[0]);
    desk_frame(&d);
    assert_false(desk_action(&d, 1, move).down);
    assert_false(desk_action(&d, 1, jump).pressed);
    assert_true(desk_action(&d, 2, move).y == 1);

    pads[0] = plug();
    desk_frame(&d);
    SDL_JoystickSetVirtualButton(pads[0], SDL_CONTROLLER_BUTTON_A, 1);
    desk_await(&d, desk_action(&d, 1, jump).pressed);
    unplug(pads[0]);
    unplug(pads[1]);
    desk_close(&d);
}

static void every_key_of_the_engine_has_a_scancode(void **state)
{
    (void)state;
    for (size_t i = 0; strcmp(sage_control_at(i), "MouseLeft") != 0; i++) {
        SDL_Scancode code = SDL_SCANCODE_A;
        while (code < SDL_NUM_SCANCODES &&
               !(sg_key_name(code) && strcmp(sg_key_name(code), sage_control_at(i)) == 0))
            code++;
        if (code == SDL_NUM_SCANCODES) fail_msg("no key is %s", sage_control_at(i));
    }
}

static void assert_picture(const char *path, int expected_width, int expected_height)
{
    int width = 0;
    int height = 0;
    uint8_t *rgba = stbi_load(path, &width, &height, NULL, 4);
    assert_non_null(rgba);
    assert_true(width == expected_width && height == expected_height);
    // The default sky: opaque, and bluer at the top than it is red.
    assert_true(rgba[2] > rgba[0] && rgba[3] == UINT8_MAX);
    stbi_image_free(rgba);
    remove(path);
}

static void a_screenshot_needs_no_display(void **state)
{
    (void)state;
    assert_int_equal(walker_main(&sg_desktop_screen, "--screenshot one.png --size 96x64").code, 0);
    assert_picture("one.png", 96, 64);
    const walker_run run = walker_main(&sg_desktop_screen, "--screenshot missing/one.png");
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "cannot write missing/one.png");
}

static void with_no_display_the_fallback_replays_and_draws(void **state)
{
    (void)state;
    const walker_run live =
        walker_main(&sg_desktop_screen, "--headless --walk --frames 20 --record walker.rec");
    walker_run run =
        walker_main(&sg_desktop_screen, "--fallback-screenshot two.png --size 64x48 --quality low");
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "ticks: 20");
    assert_string_equal(run.out, live.out);
    assert_picture("two.png", 64, 48);

    run = walker_main(&sg_desktop_screen, "");
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "there is no display");
}

int main(void)
{
    setenv("SDL_VIDEODRIVER", "offscreen", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_button_and_axis_arrives_under_its_name),
        cmocka_unit_test(a_pad_unplugged_at_full_tilt_stops_alone_and_comes_back),
        cmocka_unit_test(every_key_of_the_engine_has_a_scancode),
        cmocka_unit_test(a_screenshot_needs_no_display),
        cmocka_unit_test(with_no_display_the_fallback_replays_and_draws),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
