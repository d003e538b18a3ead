#include "stage.h"

static const sage_character_state *state_of(sage_entity entity)
{
    return SAGE_GET(entity, sage_character);
}

static sage_entity standing(stage *s, float x, float y, float z)
{
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(x, y, z));
    stage_run(s->sim, 30);
    assert_true(state_of(walker)->grounded);
    return walker;
}

// A ramp that rises toward +X from the origin's x, at `z`.
static void ramp(stage *s, float degrees, float z)
{
    const sage_quat tilt = sage_quat_from_axis_angle(V(0, 0, 1), degrees * SAGE_PI_F / 180);
    stage_block(s, sage_vec3_add(sage_quat_rotate(tilt, V(10, -0.5F, 0)), V(0, 0, z)), V(20, 1, 4), tilt);
}

static void it_lands_and_walks_at_its_speed_whichever_way_it_faces(void **state)
{
    stage *s = *state;
    const sage_entity walker = standing(s, 0, 0.5F, 0);
    assert_at(walker, 0, 0, 0, 0.01);
    assert_near(state_of(walker)->ground_normal.y, 1, 1e-3);
    const sage_quat facing = sage_quat_from_axis_angle(V(0, 1, 0), 1);
    assert_ok(sage_node_set_rotation(walker, facing));
    assert_ok(sage_character_walk(walker, V(3, 9, -1)));
    stage_run(s->sim, 60);
    assert_at(walker, 3, 0, -1, 0.01);
    assert_near(state_of(walker)->velocity.x, 3, 0.01);
    assert_near(sage_node_rotation(walker).y, facing.y, 0);
}

static void it_jumps_only_from_the_ground(void **state)
{
    stage *s = *state;
    const sage_entity walker = standing(s, 0, 0, 0);
    float top = 0;
    for (int i = 0; i < 55; i++) {
        assert_ok(sage_character_jump(walker, 5));
        stage_run(s->sim, 1);
        assert_false(state_of(walker)->grounded);
        top = sage_maxf(top, sage_node_position(walker).y);
    }
    assert_near(top, 25 / (2 * 9.81), 0.06);
    stage_run(s->sim, 15);
    assert_true(state_of(walker)->grounded);
}

static void a_ceiling_ends_a_jump(void **state)
{
    stage *s = *state;
    stage_block(s, V(0, 2.5F, 0), V(4, 1, 4), sage_quat_identity());
    const sage_entity walker = standing(s, 0, 0, 0);
    assert_ok(sage_character_jump(walker, 10));
    stage_run(s->sim, 20);
    assert_true(state_of(walker)->grounded);
}

static void it_climbs_a_step_but_not_a_ledge(void **state)
{
    stage *s = *state;
    stage_block(s, V(6, 0.15F, 0), V(8, 0.3F, 2), sage_quat_identity());
    stage_block(s, V(6, 0.35F, 5), V(8, 0.7F, 2), sage_quat_identity());
    const sage_entity climber = standing(s, 0, 0, 0), stopped = standing(s, 0, 0, 5);
    assert_ok(sage_character_walk(climber, V(3, 0, 0)));
    assert_ok(sage_character_walk(stopped, V(3, 0, 0)));
    stage_run(s->sim, 120);
    assert_near(sage_node_position(climber).y, 0.3, 0.01);
    assert_true(sage_node_position(climber).x > 5);
    assert_at(stopped, 2 - 0.37, 0, 5, 0.02);
    assert_near(state_of(stopped)->velocity.x, 0, 0.01);
}

static void it_holds_a_gentle_slope_both_ways_and_slides_off_a_steep_one(void **state)
{
    stage *s = *state;
    ramp(s, 35, 0);
    ramp(s, 65, 10);
    const sage_entity climber = standing(s, -1, 0, 0), stopped = standing(s, -1, 0, 10);
    const sage_entity slider = STAGE_SPAWN(s, "Walker", NULL, AT(2, 5, 11.2F));
    assert_ok(sage_character_walk(climber, V(4, 0, 0)));
    assert_ok(sage_character_walk(stopped, V(4, 0, 0)));
    stage_run(s->sim, 180);
    assert_true(sage_node_position(climber).y > 4);
    assert_true(sage_node_position(stopped).y < 0.2F);
    assert_true(sage_node_position(slider).y < 0.2F);

    assert_ok(sage_character_walk(climber, V(0, 0, 0)));
    stage_run(s->sim, 2);
    const sage_vec3 rest = sage_node_position(climber);
    stage_run(s->sim, 120);
    assert_at(climber, rest.x, rest.y, rest.z, 0.002);
    assert_ok(sage_character_walk(climber, V(-4, 0, 0)));
    for (int i = 0; i < 60; i++) {
        stage_run(s->sim, 1);
        assert_true(state_of(climber)->grounded);
    }
}

static void it_rides_a_platform_every_way_and_keeps_its_speed_in_a_jump(void **state)
{
    stage *s = *state;
    const sage_entity lift = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(motion, SAGE_MOTION_KINEMATIC),
                                         BODY(shape, SAGE_BOX(3, 1, 3)));
    const sage_entity walker = standing(s, 0, 5.6F, 0);
    const sage_vec3 legs[] = {{0, 3, 0}, {0, 0, 0}, {2, 0, 0}, {0, -3, 1}, {0, 2, 0}, {3, 0, 0}};
    for (size_t leg = 0; leg < SAGE_COUNT(legs); leg++) {
        for (int i = 0; i < 60; i++) {
            const sage_vec3 at =
                sage_vec3_add(sage_node_position(lift), sage_vec3_scale(legs[leg], 1 / 60.0F));
            assert_ok(sage_node_set_position(lift, at));
            const bool jumped = leg == 5 && i >= 5;
            if (jumped && i == 5) assert_ok(sage_character_jump(walker, 3));
            stage_run(s->sim, 1);
            if (jumped && i < 55) continue;
            assert_int_equal(state_of(walker)->ground, lift.id);
            assert_at(walker, at.x, at.y + 0.5, at.z, 0.005);
        }
    }
}

static void it_pushes_a_crate_but_not_a_boulder(void **state)
{
    stage *s = *state;
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(2, 0.5F, 0), BODY(mass, 20));
    const sage_entity boulder = STAGE_SPAWN(s, "Body", NULL, AT(2, 0.5F, 5), BODY(mass, 2000));
    const sage_entity first = standing(s, 0, 0, 0), second = standing(s, 0, 0, 5);
    assert_ok(sage_character_walk(first, V(2, 0, 0)));
    assert_ok(sage_character_walk(second, V(2, 0, 0)));
    stage_run(s->sim, 180);
    assert_true(sage_node_position(crate).x > 5.5F);
    assert_near(sage_node_position(crate).z, 0, 0.2);
    assert_near(fabsf(sage_node_rotation(crate).w), 1, 0.02);
    assert_near(sage_node_position(first).y, 0, 0.02);
    assert_at(boulder, 2, 0.5, 5, 0.03);
}

static void characters_block_each_other_unless_masked(void **state)
{
    stage *s = *state;
    standing(s, 2, 0, 0);
    const sage_entity blocked = standing(s, 0, 0, 0);
    assert_ok(sage_character_walk(blocked, V(2, 0, 0)));
    stage_run(s->sim, 60);
    assert_near(sage_node_position(blocked).x, 2 - 0.72, 0.03);
    assert_ok(SAGE_SET(blocked, sage_character, mask, 0));
    stage_run(s->sim, 60);
    assert_true(sage_node_position(blocked).x > 3 && sage_node_position(blocked).y < -1);
}

static void it_can_be_teleported_thrown_and_flown(void **state)
{
    stage *s = *state;
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 1, 0), WALKER(feet, -0.9F));
    stage_run(s->sim, 30);
    assert_ok(sage_node_teleport(walker, V(50, 2, 0), sage_quat_identity()));
    stage_run(s->sim, 60);
    assert_at(walker, 50, 0.9, 0, 0.01);
    assert_ok(SAGE_SET(walker, sage_character, velocity, {2, 4.905F, 0}));
    stage_run(s->sim, 90);
    assert_at(walker, 52, 0.9, 0, 0.08);
    assert_ok(SAGE_SET(walker, sage_character, gravity_scale, 0));
    assert_ok(sage_character_walk(walker, V(0, 2, 0)));
    stage_run(s->sim, 60);
    assert_near(sage_node_position(walker).y, 2.9, 0.01);
}

static void bad_values_are_refused(void **state)
{
    stage *s = *state;
    const sage_entity walker = standing(s, 0, 0, 0);
    const uint64_t hash = sage_sim_hash(s->sim);
    assert_status(sage_character_walk(walker, V(NAN, 0, 0)), SAGE_ERROR_INVALID);
    assert_status(sage_character_jump(walker, INFINITY), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(walker, sage_character, height, 0.5F), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(walker, sage_character, max_slope, 45), SAGE_ERROR_INVALID);
    assert_contains(sage_sim_error(s->sim)->message, "radians");
    assert_status(sage_body_wake(walker), SAGE_ERROR_NOT_FOUND);
    assert_int_equal(sage_sim_hash(s->sim), hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(it_lands_and_walks_at_its_speed_whichever_way_it_faces),
        STAGE_TEST(it_jumps_only_from_the_ground),
        STAGE_TEST(a_ceiling_ends_a_jump),
        STAGE_TEST(it_climbs_a_step_but_not_a_ledge),
        STAGE_TEST(it_holds_a_gentle_slope_both_ways_and_slides_off_a_steep_one),
        STAGE_TEST(it_rides_a_platform_every_way_and_keeps_its_speed_in_a_jump),
        STAGE_TEST(it_pushes_a_crate_but_not_a_boulder),
        STAGE_TEST(characters_block_each_other_unless_masked),
        STAGE_TEST(it_can_be_teleported_thrown_and_flown),
        STAGE_TEST(bad_values_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
