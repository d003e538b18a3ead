#include "playing.h"

static void win_with(Device device, sage_device_kind kind)
{
    Pilot pilot;
    pilot_start(&pilot, &vault_app, device, (sage_platform){0});
    assert_untroubled(&pilot);
    pilot_win(&pilot);
    assert_untroubled(&pilot);
    assert_int_equal(SAGE_GET(pilot_player(&pilot), fate)->state, WON);
    assert_int_equal(SAGE_GET(pilot_player(&pilot), satchel)->crystals, 7);
    assert_int_equal(sage_input_device(sage_engine_input(pilot.engine), 0), kind);
    sage_engine_destroy(pilot.engine);
}

static void the_keyboard_alone_wins(void **state)
{
    (void)state;
    win_with(KEYBOARD, SAGE_DEVICE_KEYBOARD);
}

static void a_gamepad_alone_wins(void **state)
{
    (void)state;
    win_with(GAMEPAD, SAGE_DEVICE_GAMEPAD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_keyboard_alone_wins),
        cmocka_unit_test(a_gamepad_alone_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
