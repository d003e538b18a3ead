#include "playing.h"

#define INPUT sage_engine_input(pilot->engine)
#define TICK sage_sim_tick(sage_engine_sim(pilot->engine))

static void press(Pilot *pilot, const char *control, int times)
{
    for (int i = 0; i < 2 * times; i++) {
        assert_int_equal(sage_input_feed_control(INPUT, control, i % 2 == 0), SAGE_OK);
        pilot_wait(pilot, 2);
    }
}

static void open_controls(Pilot *pilot)
{
    press(pilot, "Escape", 1);
    press(pilot, "ArrowUp", 2);
    press(pilot, "Enter", 1);
}

static void pausing_stops_time_and_keeps_keys_from_the_player(void **state)
{
    Pilot *pilot = *state;
    press(pilot, "Escape", 1);
    const uint64_t paused_at = TICK;
    press(pilot, "ArrowLeft", 1);
    press(pilot, "Space", 1);
    assert_int_equal(TICK, paused_at);

    press(pilot, "Escape", 1);
    pilot_wait(pilot, 5);
    assert_true(TICK > paused_at);
    assert_true(SAGE_GET(pilot_player(pilot), sage_character)->grounded);
    assert_true(SAGE_GET(pilot_player(pilot), viewpoint)->yaw == 0);
}

static void the_button_that_resumes_does_not_also_jump(void **state)
{
    Pilot *pilot = *state;
    assert_int_equal(sage_input_feed(INPUT, &(sage_device_event){.kind = SAGE_INPUT_GAMEPAD_ADDED}), SAGE_OK);
    press(pilot, "PadStart", 1);
    assert_true(sage_engine_is_paused(pilot->engine));
    assert_int_equal(sage_input_feed_control(INPUT, "PadSouth", 1), SAGE_OK);
    pilot_wait(pilot, 10);
    assert_false(sage_engine_is_paused(pilot->engine));
    assert_true(SAGE_GET(pilot_player(pilot), sage_character)->grounded);
}

static void a_rebound_key_walks_and_shows_in_the_prompt(void **state)
{
    Pilot *pilot = *state;
    open_controls(pilot);
    press(pilot, "Enter", 1);
    press(pilot, "KeyI", 1);
    press(pilot, "Escape", 1);
    assert_string_equal(sage_input_prompt(INPUT, 0, &move_action).text, "IASD");

    press(pilot, "KeyW", 5);
    assert_float_equal(sage_node_position(pilot_player(pilot)).z, 6, 0.01);
    press(pilot, "KeyI", 5);
    assert_true(sage_node_position(pilot_player(pilot)).z < 5.9F);
}

static void choosing_a_key_in_use_swaps_the_two(void **state)
{
    Pilot *pilot = *state;
    open_controls(pilot);
    press(pilot, "Enter", 1);
    press(pilot, "KeyR", 1);
    assert_string_equal(sage_input_prompt(INPUT, 0, &move_action).text, "RASD");
    assert_string_equal(sage_input_prompt(INPUT, 0, &rewind_action).text, "W");

    press(pilot, "ArrowUp", 2);
    press(pilot, "Enter", 1);
    assert_string_equal(sage_input_prompt(INPUT, 0, &move_action).text, "WASD");
}

static void volumes_and_bindings_outlast_the_run(void **state)
{
    Pilot *pilot = *state;
    press(pilot, "Escape", 1);
    press(pilot, "ArrowDown", 4);
    press(pilot, "ArrowLeft", 4);
    press(pilot, "ArrowRight", 1);
    press(pilot, "ArrowDown", 1);
    press(pilot, "ArrowLeft", 12);
    press(pilot, "ArrowDown", 1);
    press(pilot, "Enter", 2);
    press(pilot, "KeyI", 1);
    assert_untroubled(pilot);

    sage_engine_destroy(pilot->engine);
    assert_true(pilot_start(pilot, &vault_app, KEYBOARD, pilot->platform));
    assert_float_equal(sage_audio_volume(sage_engine_audio(pilot->engine), "music"), 0.7, 1e-6);
    assert_true(sage_audio_volume(sage_engine_audio(pilot->engine), "effects") == 0);
    assert_string_equal(sage_input_prompt(INPUT, 0, &move_action).text, "IASD");
}

static void presses_between_two_frames_all_count(void **state)
{
    Pilot *pilot = *state;
    press(pilot, "Escape", 1);
    const char *const keys[] = {"ArrowDown", "ArrowUp", "ArrowUp", "Enter"};
    for (size_t i = 0; i < 2 * SAGE_COUNT(keys); i++)
        assert_int_equal(sage_input_feed_control(INPUT, keys[i / 2], i % 2 == 0), SAGE_OK);
    pilot_wait(pilot, 1);
    assert_false(sage_engine_is_running(pilot->engine));
}

static void the_menu_restarts_and_quits(void **state)
{
    Pilot *pilot = *state;
    pilot_walk_to(pilot, 0, 1);
    press(pilot, "Escape", 1);
    press(pilot, "ArrowDown", 1);
    press(pilot, "Enter", 1);
    pilot_wait_for_level(pilot, "courtyard");
    assert_int_equal(SAGE_GET(pilot_player(pilot), satchel)->crystals, 0);
    assert_false(sage_engine_is_paused(pilot->engine));

    press(pilot, "Escape", 1);
    press(pilot, "ArrowUp", 1);
    press(pilot, "Enter", 1);
    assert_false(sage_engine_is_running(pilot->engine));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(pausing_stops_time_and_keeps_keys_from_the_player),
        PLAYING_TEST(the_button_that_resumes_does_not_also_jump),
        PLAYING_TEST(a_rebound_key_walks_and_shows_in_the_prompt),
        PLAYING_TEST(choosing_a_key_in_use_swaps_the_two),
        PLAYING_TEST(volumes_and_bindings_outlast_the_run),
        PLAYING_TEST(presses_between_two_frames_all_count),
        PLAYING_TEST(the_menu_restarts_and_quits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
