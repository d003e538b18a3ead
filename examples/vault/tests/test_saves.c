#include "playing.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#define PLAYER pilot_player(pilot)

static char *this_program;

static void tap_and_wait(Pilot *pilot, const sage_event_type *action)
{
    pilot_tap(pilot, action);
    while (!pilot->trouble && sage_engine_is_storage_busy(pilot->engine)) pilot_wait(pilot, 1);
    pilot_wait(pilot, 2);
}

// The second process: loads the quick save in `folder`, and plays on from the level it is in.
static int play_on(const char *folder, const char *level)
{
    Pilot pilot;
    sage_storage *storage = sage_file_storage_create(folder, NULL, NULL, NULL);
    if (pilot_start(&pilot, &vault_app, KEYBOARD, (sage_platform){.storage = storage}))
        tap_and_wait(&pilot, &load_action);
    pilot_wait_for_level(&pilot, level);
    // Neither part below goes back for the crystals that were gathered before the save.
    if (strcmp(level, "courtyard") == 0) {
        pilot_push_crate(&pilot);
        pilot_leave_courtyard(&pilot);
        pilot_ride_lift(&pilot);
        pilot_push_crate(&pilot);
    }
    pilot_leave_spire(&pilot);
    if (pilot.trouble) fprintf(stderr, "%s\n", pilot.trouble);
    const bool won = !pilot.trouble && SAGE_GET(pilot_player(&pilot), satchel)->crystals == 7;
    sage_engine_destroy(pilot.engine);
    sage_file_storage_destroy(storage);
    return won ? 0 : 1;
}

static void save_and_win_in_a_new_process(Pilot *pilot)
{
    tap_and_wait(pilot, &save_action);
    assert_untroubled(pilot);
    char *const arguments[] = {this_program, (char *)sage_file_storage_folder(pilot->platform.storage),
                               (char *)sage_engine_level(pilot->engine), NULL};
    pid_t child = 0;
    int status = -1;
    assert_int_equal(posix_spawn(&child, this_program, NULL, NULL, arguments, (char *[]){NULL}), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void a_save_with_the_crate_half_pushed_plays_on_to_a_win(void **state)
{
    Pilot *pilot = *state;
    pilot_climb_for_crystals(pilot);
    pilot_walk_to(pilot, -4, 3.5F);
    pilot_walk_to(pilot, -4, 1);
    assert_true(sage_node_position(pilot_find(pilot, "Crate")).z < 0.5F);
    assert_false(SAGE_GET(pilot_find(pilot, "Plate"), plate)->pressed);
    save_and_win_in_a_new_process(pilot);
}

static void a_save_with_the_bridge_half_lowered_plays_on_to_a_win(void **state)
{
    Pilot *pilot = *state;
    pilot_climb_for_crystals(pilot);
    pilot_push_crate(pilot);
    pilot_leave_courtyard(pilot);
    pilot_ride_lift(pilot);
    pilot_push_crate(pilot);
    pilot_wait(pilot, 20);
    assert_float_equal(SAGE_GET(pilot_find(pilot, "Bridge"), sage_joint)->position, -0.8, 0.6);
    save_and_win_in_a_new_process(pilot);
}

static void a_lost_game_does_not_replace_the_save(void **state)
{
    Pilot *pilot = *state;
    pilot_walk_to(pilot, 0, 1);
    tap_and_wait(pilot, &save_action);
    put(pilot, PLAYER, (sage_vec3){0, 2 * ABYSS, 0});
    assert_false(is_playing(PLAYER));
    tap_and_wait(pilot, &save_action);
    tap_and_wait(pilot, &load_action);
    assert_true(is_playing(PLAYER));
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 1);
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, 3);
}

static void loading_with_nothing_saved_says_so_and_plays_on(void **state)
{
    Pilot *pilot = *state;
    pilot_walk_to(pilot, 0, 1);
    tap_and_wait(pilot, &load_action);
    assert_string_equal(((const Ui *)sage_engine_user(pilot->engine))->notice, "Nothing is saved yet");
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 1);
}

int main(int argc, char **argv)
{
    if (argc == 3) return play_on(argv[1], argv[2]);
    this_program = argv[0];
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(a_save_with_the_crate_half_pushed_plays_on_to_a_win),
        PLAYING_TEST(a_save_with_the_bridge_half_lowered_plays_on_to_a_win),
        PLAYING_TEST(a_lost_game_does_not_replace_the_save),
        PLAYING_TEST(loading_with_nothing_saved_says_so_and_plays_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
