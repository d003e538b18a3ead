#include "playing.h"

// Presses and releases keys at random: it rewinds, saves, loads, pauses, falls and restarts at any moment.
static void mash(Pilot *pilot, uint32_t seed, int presses)
{
    static const char *const keys[] = {"KeyW", "KeyW",  "KeyA", "KeyS",      "KeyD", "Space", "Space",
                                       "KeyR", "Enter", "F5",   "ArrowLeft", "F9",   "Escape"};
    sage_input *input = sage_engine_input(pilot->engine);
    for (int i = 0; i < presses; i++) {
        seed = seed * 1664525 + 1013904223;
        const char *key = keys[(seed >> 16) % SAGE_COUNT(keys)];
        if (sage_input_is_context_on(input, "menu")) key = "Escape";
        assert_int_equal(sage_input_feed_control(input, key, !sage_input_is_held(input, key)), SAGE_OK);
        pilot_wait(pilot, (int)(seed >> 28));
    }
    assert_int_equal(sage_input_feed(input, &(sage_device_event){.kind = SAGE_INPUT_FOCUS_LOST}), SAGE_OK);
    sage_engine_resume(pilot->engine);
    pilot_wait(pilot, 10);
}

static void a_session_of_random_keys_replays_exactly(void **state)
{
    Pilot *pilot = *state;
    assert_int_equal(sage_engine_record(pilot->engine), SAGE_OK);
    pilot_climb_for_crystals(pilot);
    pilot_push_crate(pilot);
    pilot_tap(pilot, &save_action);
    pilot_leave_courtyard(pilot);
    mash(pilot, 1, 600);
    assert_untroubled(pilot);
    sage_writer recording = {0};
    assert_int_equal(sage_engine_export_recording(pilot->engine, &recording), SAGE_OK);

    Pilot viewer;
    pilot_start(&viewer, &vault_app, KEYBOARD, (sage_platform){0});
    assert_untroubled(&viewer);
    assert_int_equal(sage_engine_replay(viewer.engine, recording.data, recording.size), SAGE_OK);
    while (!viewer.trouble && sage_engine_tape(viewer.engine).mode == SAGE_TAPE_REPLAYING)
        pilot_wait(&viewer, 1);
    assert_untroubled(&viewer);
    assert_int_equal(sage_sim_hash(sage_engine_sim(viewer.engine)),
                     sage_sim_hash(sage_engine_sim(pilot->engine)));
    sage_engine_destroy(viewer.engine);
    sage_writer_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {PLAYING_TEST(a_session_of_random_keys_replays_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
