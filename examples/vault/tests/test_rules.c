#include "playing.h"

#define PLAYER pilot_player(pilot)

static const sage_vec3 start = {0, 0, 6};

static void hurt(Pilot *pilot, int32_t amount)
{
    assert_int_equal(SAGE_POST_TO(sage_engine_bus(pilot->engine), "test", PLAYER.id, damage, amount),
                     SAGE_OK);
    pilot_wait(pilot, 2);
}

static void assert_vitals(const Pilot *pilot, int32_t charge, int32_t hp)
{
    assert_int_equal(SAGE_GET(PLAYER, shield)->charge, charge);
    assert_int_equal(SAGE_GET(PLAYER, health)->hp, hp);
}

static void gather_crystals(Pilot *pilot)
{
    for (int i = 0; i < 10 && pilot_find(pilot, "Crystal").id; i++)
        put(pilot, PLAYER, sage_node_position(pilot_find(pilot, "Crystal")));
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, 0);
}

static void enter_spire(Pilot *pilot)
{
    gather_crystals(pilot);
    put(pilot, PLAYER, (sage_vec3){0, 0, -16.5F});
    pilot_wait_for_level(pilot, "spire");
    pilot_wait(pilot, 5);
    assert_untroubled(pilot);
}

static void put_crate_on_plate(Pilot *pilot)
{
    const sage_vec3 at = sage_node_position(pilot_find(pilot, "Plate"));
    put(pilot, pilot_find(pilot, "Crate"), (sage_vec3){at.x, at.y + 0.6F, at.z});
}

static void the_shield_takes_damage_before_health(void **state)
{
    Pilot *pilot = *state;
    hurt(pilot, 25);
    assert_vitals(pilot, 15, 100);
    hurt(pilot, 25);
    assert_vitals(pilot, 0, 90);
    hurt(pilot, 25);
    assert_vitals(pilot, 0, 65);
}

static void only_the_shield_recharges_and_only_after_a_lull(void **state)
{
    Pilot *pilot = *state;
    hurt(pilot, 50);
    pilot_wait(pilot, 3 * TICKS_PER_SECOND);
    hurt(pilot, 10);
    pilot_wait(pilot, 3 * TICKS_PER_SECOND);
    assert_vitals(pilot, 0, 80);
    pilot_wait(pilot, 7 * TICKS_PER_SECOND);
    assert_vitals(pilot, 40, 80);
}

static void only_the_player_collects_a_crystal(void **state)
{
    Pilot *pilot = *state;
    put(pilot, pilot_find(pilot, "Crate"), (sage_vec3){0, 0.6F, 2});
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, 4);
    put(pilot, pilot_find(pilot, "Crate"), (sage_vec3){-4, 0.6F, 2});
    pilot_walk_to(pilot, 0, 1);
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, 3);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 1);
}

static void forward_is_where_the_camera_looks(void **state)
{
    Pilot *pilot = *state;
    const sage_device_event quarter_turn_right = {SAGE_INPUT_MOTION, .x = SAGE_PI_F / 2 / 0.003F};
    assert_int_equal(sage_input_feed(sage_engine_input(pilot->engine), &quarter_turn_right), SAGE_OK);
    pilot_hold(pilot, &move_action, true);
    pilot_wait(pilot, 40);
    assert_true(sage_node_position(PLAYER).x > 2);
    assert_float_equal(sage_node_position(PLAYER).z, start.z, 0.1);
    assert_float_equal(sage_engine_rig(pilot->engine).yaw, -SAGE_PI_F / 2, 0.01);
}

static void the_hero_idles_runs_and_jumps(void **state)
{
    Pilot *pilot = *state;
    assert_string_equal(SAGE_GET(PLAYER, sage_animator)->clip, "idle");
    pilot_hold(pilot, &move_action, true);
    pilot_wait(pilot, 5);
    assert_string_equal(SAGE_GET(PLAYER, sage_animator)->clip, "run");
    pilot_tap(pilot, &jump_action);
    pilot_wait(pilot, 5);
    assert_string_equal(SAGE_GET(PLAYER, sage_animator)->clip, "jump");
    pilot_hold(pilot, &move_action, false);
    pilot_wait(pilot, TICKS_PER_SECOND);
    assert_string_equal(SAGE_GET(PLAYER, sage_animator)->clip, "idle");
}

static float walk_at_door(Pilot *pilot)
{
    put(pilot, PLAYER, (sage_vec3){0, 0, -8});
    pilot_hold(pilot, &move_action, true);
    pilot_wait(pilot, 45);
    pilot_hold(pilot, &move_action, false);
    const float reached = sage_node_position(PLAYER).z;
    put(pilot, PLAYER, start);
    return reached;
}

static void the_door_is_open_only_while_the_plate_is_pressed(void **state)
{
    Pilot *pilot = *state;
    assert_true(walk_at_door(pilot) > -9.5F);
    assert_int_equal(SAGE_GET(PLAYER, quest)->goal, WEIGH_PLATE);

    put_crate_on_plate(pilot);
    pilot_wait(pilot, 5 * TICKS_PER_SECOND); // the crate falls asleep meanwhile
    assert_true(walk_at_door(pilot) < -10.5F);
    assert_int_equal(SAGE_GET(PLAYER, quest)->goal, FIND_CRYSTALS);

    put(pilot, pilot_find(pilot, "Crate"), (sage_vec3){-4, 0.6F, 3});
    pilot_wait(pilot, 2 * TICKS_PER_SECOND);
    assert_true(walk_at_door(pilot) > -9.5F);
}

static void a_crate_that_falls_comes_back(void **state)
{
    Pilot *pilot = *state;
    const sage_entity crate = pilot_find(pilot, "Crate");
    const sage_vec3 home = sage_node_position(crate);
    put(pilot, crate, (sage_vec3){-20, -8, 0});
    pilot_wait(pilot, 4 * TICKS_PER_SECOND);
    assert_true(sage_vec3_distance(sage_node_position(crate), home) < 0.1F);
}

static void the_drone_patrols_stares_chases_and_gives_up(void **state)
{
    Pilot *pilot = *state;
    const sage_entity drone = pilot_find(pilot, "Drone");
    pilot_wait(pilot, 4 * TICKS_PER_SECOND);
    assert_true(sage_node_position(drone).x < -3);
    pilot_wait(pilot, 2 * TICKS_PER_SECOND);
    assert_true(sage_node_position(drone).x > -1.5F);
    assert_int_equal(SAGE_GET(drone, drone_brain)->state, PATROL);

    put(pilot, PLAYER, (sage_vec3){0, 0, -3.5F});
    assert_int_equal(SAGE_GET(drone, drone_brain)->state, ALERT);
    pilot_wait(pilot, TICKS_PER_SECOND / 2);
    assert_int_equal(SAGE_GET(drone, drone_brain)->state, CHASE);
    assert_vitals(pilot, 40, 100);
    pilot_wait(pilot, TICKS_PER_SECOND);
    assert_vitals(pilot, 15, 100);
    pilot_wait(pilot, TICKS_PER_SECOND);
    assert_vitals(pilot, 0, 90);

    put(pilot, PLAYER, start);
    assert_int_equal(SAGE_GET(drone, drone_brain)->state, PATROL);
}

static void the_drone_cannot_see_through_the_door(void **state)
{
    Pilot *pilot = *state;
    const sage_entity drone = pilot_find(pilot, "Drone");
    put(pilot, PLAYER, (sage_vec3){0, 0, -10.3F});
    put(pilot, drone, (sage_vec3){0, 1.7F, -8.5F});
    assert_int_equal(SAGE_GET(drone, drone_brain)->state, PATROL);
}

static void losing_all_health_ends_the_game_until_a_restart(void **state)
{
    Pilot *pilot = *state;
    pilot_walk_to(pilot, 0, 1);
    pilot_tap(pilot, &restart_action);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 1); // no restart in mid-play
    hurt(pilot, 1000);
    assert_int_equal(SAGE_GET(PLAYER, fate)->state, LOST);

    pilot_hold(pilot, &move_action, true);
    pilot_wait(pilot, TICKS_PER_SECOND);
    pilot_hold(pilot, &move_action, false);
    assert_true(sage_node_position(PLAYER).z > 0.5F);

    pilot_tap(pilot, &restart_action);
    pilot_wait_for_level(pilot, "courtyard");
    pilot_wait(pilot, 2);
    assert_true(is_playing(PLAYER));
    assert_vitals(pilot, 40, 100);
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, 4);
    assert_true(sage_vec3_distance(sage_node_position(PLAYER), start) < 0.1F);
}

static void falling_loses_and_rewinding_takes_it_back(void **state)
{
    Pilot *pilot = *state;
    put(pilot, PLAYER, (sage_vec3){12, 0, 6});
    pilot_wait(pilot, 2 * TICKS_PER_SECOND);
    assert_int_equal(SAGE_GET(PLAYER, fate)->state, LOST);
    pilot_hold(pilot, &rewind_action, true);
    pilot_wait(pilot, 3 * TICKS_PER_SECOND);
    assert_true(is_playing(PLAYER));
    assert_true(sage_vec3_distance(sage_node_position(PLAYER), start) < 0.1F);
}

static void rewinding_moves_the_crate_back_and_reaches_ten_seconds(void **state)
{
    Pilot *pilot = *state;
    sage_sim *sim = sage_engine_sim(pilot->engine);
    const sage_vec3 home = sage_node_position(pilot_find(pilot, "Crate"));
    pilot_wait(pilot, 10 * TICKS_PER_SECOND);
    pilot_push_crate(pilot);
    assert_true(SAGE_GET(pilot_find(pilot, "Plate"), plate)->pressed);

    const uint64_t from = sage_sim_tick(sim);
    pilot_hold(pilot, &rewind_action, true);
    pilot_wait(pilot, 12 * TICKS_PER_SECOND);
    assert_in_range(from - sage_sim_tick(sim), 598, 601);
    assert_false(SAGE_GET(pilot_find(pilot, "Plate"), plate)->pressed);
    assert_true(sage_vec3_distance(sage_node_position(pilot_find(pilot, "Crate")), home) < 0.05F);
}

static void a_key_let_go_before_a_rewind_stays_let_go(void **state)
{
    Pilot *pilot = *state;
    pilot_hold(pilot, &move_action, true);
    pilot_wait(pilot, 60);
    pilot_hold(pilot, &move_action, false);
    pilot_hold(pilot, &rewind_action, true);
    pilot_wait(pilot, 30);
    pilot_hold(pilot, &rewind_action, false);
    pilot_wait(pilot, 30);
    assert_true(sage_vec3_length(SAGE_GET(PLAYER, sage_character)->velocity) < 0.01F);
}

static void the_portal_stays_shut_while_a_crystal_is_left(void **state)
{
    Pilot *pilot = *state;
    put(pilot, PLAYER, (sage_vec3){0, 0, -16.5F});
    assert_false(sage_engine_is_loading(pilot->engine, NULL));
    assert_string_equal(sage_engine_level(pilot->engine), "courtyard");
}

static void the_portal_carries_the_player_to_the_spire(void **state)
{
    Pilot *pilot = *state;
    hurt(pilot, 70);
    enter_spire(pilot);
    assert_int_equal(sage_sim_find(PLAYER.sim, (sage_query){.class_name = "Player"}, NULL, 0), 1);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 4);
    assert_int_equal(SAGE_GET(PLAYER, health)->hp, 70);
    assert_true(sage_vec3_distance(sage_node_position(PLAYER), start) < 0.1F);
    pilot_wait(pilot, 9 * TICKS_PER_SECOND);
    assert_vitals(pilot, 40, 70);
}

static void the_bridge_is_down_only_while_the_plate_is_pressed(void **state)
{
    Pilot *pilot = *state;
    enter_spire(pilot);
    const sage_entity span = pilot_find(pilot, "Bridge");
    pilot_wait(pilot, 3 * TICKS_PER_SECOND);
    assert_float_equal(SAGE_GET(span, sage_joint)->position, 0, 0.02);
    put_crate_on_plate(pilot);
    pilot_wait(pilot, 5 * TICKS_PER_SECOND);
    assert_float_equal(SAGE_GET(span, sage_joint)->position, -SAGE_PI_F / 2, 0.02);
    put(pilot, pilot_find(pilot, "Crate"), (sage_vec3){4, 4.6F, -6});
    pilot_wait(pilot, 3 * TICKS_PER_SECOND);
    assert_float_equal(SAGE_GET(span, sage_joint)->position, 0, 0.02);
}

static void restarting_after_a_win_goes_back_to_the_first_level(void **state)
{
    Pilot *pilot = *state;
    enter_spire(pilot);
    gather_crystals(pilot);
    put(pilot, PLAYER, (sage_vec3){0, 4, -26.7F});
    assert_int_equal(SAGE_GET(PLAYER, fate)->state, WON);
    pilot_tap(pilot, &restart_action);
    pilot_wait_for_level(pilot, "courtyard");
    assert_untroubled(pilot);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 0);
}

static void assert_restart_leaves(Pilot *pilot, const char *level, int32_t crystals)
{
    restart(pilot->engine);
    pilot_wait_for_level(pilot, level);
    pilot_wait(pilot, 2);
    assert_untroubled(pilot);
    assert_true(is_playing(PLAYER));
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, crystals);
}

static void a_restart_keeps_only_the_crystals_that_were_carried_in(void **state)
{
    Pilot *pilot = *state;
    enter_spire(pilot);
    const int32_t in_spire = SAGE_GET(PLAYER, quest)->crystals_left;
    assert_restart_leaves(pilot, "spire", 4);
    gather_crystals(pilot);
    hurt(pilot, 1000);
    assert_restart_leaves(pilot, "spire", 4);
    assert_int_equal(SAGE_GET(PLAYER, quest)->crystals_left, in_spire);

    pilot_hold(pilot, &rewind_action, true);
    pilot_wait(pilot, TICKS_PER_SECOND);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 4);
}

static void a_restart_keeps_the_crystals_that_a_loaded_game_carried_in(void **state)
{
    Pilot *pilot = *state;
    enter_spire(pilot);
    gather_crystals(pilot);
    sage_writer save = {0};
    assert_int_equal(sage_engine_export_save(pilot->engine, NULL, &save), SAGE_OK);
    assert_int_equal(sage_engine_activate_level(pilot->engine, "courtyard"), SAGE_OK);
    pilot_wait_for_level(pilot, "courtyard");
    assert_restart_leaves(pilot, "courtyard", 0);

    assert_int_equal(sage_engine_import_save(pilot->engine, save.data, save.size), SAGE_OK);
    sage_writer_free(&save);
    pilot_wait_for_level(pilot, "spire");
    assert_restart_leaves(pilot, "spire", 4);
}

static void a_restart_with_crystals_replays(void **state)
{
    Pilot *pilot = *state;
    enter_spire(pilot);
    assert_int_equal(sage_engine_record(pilot->engine), SAGE_OK);
    pilot_wait(pilot, 5);
    assert_restart_leaves(pilot, "spire", 4);
    sage_writer tape = {0};
    assert_int_equal(sage_engine_export_recording(pilot->engine, &tape), SAGE_OK);
    assert_int_equal(sage_engine_stop_tape(pilot->engine), SAGE_OK);

    assert_int_equal(sage_engine_replay(pilot->engine, tape.data, tape.size), SAGE_OK);
    sage_writer_free(&tape);
    pilot_wait(pilot, TICKS_PER_SECOND);
    assert_int_equal(sage_engine_tape(pilot->engine).mode, SAGE_TAPE_FINISHED);
    assert_int_equal(SAGE_GET(PLAYER, satchel)->crystals, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYING_TEST(the_shield_takes_damage_before_health),
        PLAYING_TEST(only_the_shield_recharges_and_only_after_a_lull),
        PLAYING_TEST(only_the_player_collects_a_crystal),
        PLAYING_TEST(forward_is_where_the_camera_looks),
        PLAYING_TEST(the_hero_idles_runs_and_jumps),
        PLAYING_TEST(the_door_is_open_only_while_the_plate_is_pressed),
        PLAYING_TEST(a_crate_that_falls_comes_back),
        PLAYING_TEST(the_drone_patrols_stares_chases_and_gives_up),
        PLAYING_TEST(the_drone_cannot_see_through_the_door),
        PLAYING_TEST(losing_all_health_ends_the_game_until_a_restart),
        PLAYING_TEST(falling_loses_and_rewinding_takes_it_back),
        PLAYING_TEST(rewinding_moves_the_crate_back_and_reaches_ten_seconds),
        PLAYING_TEST(a_key_let_go_before_a_rewind_stays_let_go),
        PLAYING_TEST(the_portal_stays_shut_while_a_crystal_is_left),
        PLAYING_TEST(the_portal_carries_the_player_to_the_spire),
        PLAYING_TEST(the_bridge_is_down_only_while_the_plate_is_pressed),
        PLAYING_TEST(restarting_after_a_win_goes_back_to_the_first_level),
        PLAYING_TEST(a_restart_keeps_only_the_crystals_that_were_carried_in),
        PLAYING_TEST(a_restart_keeps_the_crystals_that_a_loaded_game_carried_in),
        PLAYING_TEST(a_restart_with_crystals_replays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
