// Characters that moving bodies carry, push and squeeze, at any step rate.
#include "walkers.h"

static sage_entity slab(stage *s, const char *name, sage_vec3 at, sage_vec3 size)
{
    return STAGE_SPAWN(s, "Body", name, SAGE_WITH(sage_node, position, at), KINEMATIC,
                       BODY(shape.size, size));
}

static void it_rides_a_lift_at_any_speed_and_lands_on_it_after_a_jump(void **state)
{
    stage *s = *state;
    const sage_vec3 velocities[] = {{0, 0, 0},   {0, 0.3F, 0}, {0, 12, 0},
                                    {0, -12, 0}, {30, 0, 0},   {5, -3, -5}};
    const float thicknesses[] = {0.02F, 1};
    FOR_EACH (rate, step_rates)
        FOR_EACH (velocity, velocities)
            FOR_EACH (thickness, thicknesses) {
                restage(s, *rate);
                const sage_entity lift = slab(s, NULL, V(0, 50 - *thickness / 2, 0), V(2, *thickness, 2));
                const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 50, 0));
                run_for(s, 0.1F);
                const int jump = steps_in(s, 0.5F), apex = jump + steps_in(s, 0.4F), end = steps_in(s, 1.6F);
                for (int i = 0; i < end + 3; i++) {
                    move_by(lift, i < end ? *velocity : V(0, 0, 0));
                    if (i == jump) assert_ok(sage_character_jump(walker, 4));
                    stage_run(s->sim, 1);
                    const sage_vec3 deck = sage_vec3_add(sage_node_position(lift), V(0, *thickness / 2, 0));
                    if (i == apex - 1) assert_at(walker, deck.x, deck.y + 0.78, deck.z, 0.02);
                    if (i >= jump && i < jump + steps_in(s, 0.9F)) continue;
                    assert_int_equal(CHARACTER(walker)->ground, lift.id);
                    assert_at(walker, deck.x, deck.y, deck.z, 0.01);
                }
            }
}

static void it_goes_round_with_a_turntable(void **state)
{
    stage *s = *state;
    FOR_EACH (rate, step_rates) {
        restage(s, *rate);
        const sage_entity table = slab(s, NULL, V(0, 1, 0), V(8, 1, 8));
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(3, 1.5F, 0));
        for (uint32_t i = 1; i <= 2 * *rate; i++) {
            const float angle = 2 * SAGE_PI_F * (float)i / (float)*rate / 4;
            assert_ok(sage_node_set_rotation(table, sage_quat_from_axis_angle(V(0, 1, 0), angle)));
            stage_run(s->sim, 1);
        }
        assert_at(walker, -3, 1.5, 0, 0.02);
    }
}

// The floor and each wall are bodies of their own.
static void it_walks_and_jumps_between_the_walls_of_a_fast_cabin(void **state)
{
    stage *s = *state;
    const float speeds[] = {0, 4, 40};
    FOR_EACH (rate, step_rates)
        FOR_EACH (speed, speeds) {
            restage(s, *rate);
            const sage_entity parts[] = {slab(s, NULL, V(0, 1, 0), V(4, 0.1F, 4)),
                                         slab(s, NULL, V(-1, 3, 0), V(0.06F, 4, 4)),
                                         slab(s, NULL, V(1, 3, 0), V(0.06F, 4, 4))};
            const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 1.05F, 0));
            const float walks[] = {0, 2, 0, -2, 0}, places[] = {0, 0.6F, 0.6F, -0.6F, -0.6F};
            for (size_t leg = 0; leg < SAGE_COUNT(walks); leg++) {
                assert_ok(sage_character_walk(walker, V(walks[leg], 0, 0)));
                if (leg && walks[leg] == 0) assert_ok(sage_character_jump(walker, 3));
                for (int i = 0; i < steps_in(s, 0.8F); i++) {
                    FOR_EACH (part, parts) move_by(*part, V(*speed, 0, 0));
                    stage_run(s->sim, 1);
                }
                assert_at(walker, sage_node_position(parts[0]).x + places[leg], 1.05, 0, 0.02);
            }
        }
}

static void a_moving_wall_of_any_speed_and_thickness_pushes_it_ahead(void **state)
{
    stage *s = *state;
    const float speeds[] = {0.5F, 5, 40, 150}, thicknesses[] = {0.01F, 1}, walks[] = {0, -3, 0.3F};
    FOR_EACH (rate, step_rates)
        FOR_EACH (speed, speeds)
            FOR_EACH (thickness, thicknesses) {
                restage(s, *rate);
                const sage_entity wall =
                    slab(s, NULL, V(-0.4F - *thickness / 2, 1.5F, 0), V(*thickness, 3, 20));
                sage_entity walkers[SAGE_COUNT(walks)];
                for (size_t i = 0; i < SAGE_COUNT(walks); i++)
                    walkers[i] = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 2 * (float)i),
                                             WALKER(walk, {walks[i], 0, 0}));
                for (int i = 0; i < steps_in(s, 1); i++) {
                    move_by(wall, V(*speed, 0, 0));
                    stage_run(s->sim, 1);
                }
                for (size_t i = 0; i < SAGE_COUNT(walks); i++)
                    assert_at(walkers[i], *speed - 0.03, 0, 2 * (float)i, 0.01);
            }
}

static void a_swinging_gate_sweeps_it_aside(void **state)
{
    stage *s = *state;
    const float spins[] = {1, 6};
    FOR_EACH (rate, step_rates)
        FOR_EACH (spin, spins) {
            restage(s, *rate);
            const sage_entity gate = slab(s, NULL, V(0, 1.5F, 0), V(40, 3, 0.04F));
            const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(3, 0, -0.6F));
            for (int i = 1; i <= steps_in(s, 1.5F / *spin); i++) {
                const sage_quat turn = sage_quat_from_axis_angle(V(0, 1, 0), *spin * (float)i / (float)*rate);
                assert_ok(sage_node_set_rotation(gate, turn));
                stage_run(s->sim, 1);
                assert_true(sage_vec3_dot(sage_node_position(walker), sage_quat_forward(turn)) > 0.35F);
            }
        }
}

static void a_rising_platform_catches_it_in_the_air(void **state)
{
    stage *s = *state;
    const float speeds[] = {2, 60};
    FOR_EACH (rate, step_rates)
        FOR_EACH (speed, speeds) {
            restage(s, *rate);
            const sage_entity lift = slab(s, NULL, V(0, 5, 0), V(2, 0.02F, 2));
            const sage_entity walker =
                STAGE_SPAWN(s, "Walker", NULL, AT(0, 9, 0), WALKER(velocity, {0, -20, 0}));
            for (int i = 0; i < steps_in(s, 0.5F); i++) {
                move_by(lift, V(0, *speed, 0));
                stage_run(s->sim, 1);
            }
            assert_int_equal(CHARACTER(walker)->ground, lift.id);
            assert_at(walker, 0, sage_node_position(lift).y + 0.01, 0, 0.01);
        }
}

// It is in a room of single triangles, and the press comes from behind, from above or from below.
static void a_press_never_forces_it_through_the_level(void **state)
{
    stage *s = *state;
    const float speeds[] = {1, 30}, thicknesses[] = {0.05F, 3};
    const sage_vec3 ways[] = {{1, 0, 0}, {0, -1, 0}, {0, 1, 0}};
    FOR_EACH (rate, step_rates)
        FOR_EACH (speed, speeds)
            FOR_EACH (thickness, thicknesses)
                FOR_EACH (way, ways) {
                    restage(s, *rate);
                    add_profile(s, (sage_vec3[]){{-9, 10, 0}, {1, 10, 0}, {1, 13, 0}, {-9, 13, 0}}, 4);
                    const sage_vec3 size = way->x != 0 ? V(*thickness, 6, 6) : V(6, *thickness, 6);
                    const sage_entity press =
                        slab(s, NULL, sage_vec3_add_scaled(V(0, 10.9F, 0), *way, -1 - *thickness / 2), size);
                    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 10, 0));
                    for (int i = 0; i < steps_in(s, (4 + *thickness) / *speed); i++) {
                        move_by(press, sage_vec3_scale(*way, *speed));
                        stage_run(s->sim, 1);
                        const sage_vec3 at = sage_node_position(walker);
                        if (at.x > 0.66F || at.y < 9.97F || at.y > 11.2F)
                            fail_msg("way %td, %g m thick, %g m/s, %u Hz: at (%g, %g)", way - ways,
                                     (double)*thickness, (double)*speed, *rate, (double)at.x, (double)at.y);
                    }
                }
}

static void a_wall_scrapes_it_off_a_platform(void **state)
{
    stage *s = *state;
    FOR_EACH (rate, step_rates) {
        restage(s, *rate);
        add_box(s, V(2, 1.2F, -9), V(2.02F, 4, 9));
        const sage_entity belt = slab(s, NULL, V(0, 0.5F, 0), V(3, 1, 3));
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 1, 0));
        for (int i = 0; i < steps_in(s, 0.3F); i++) {
            move_by(belt, V(8, 0, 0));
            stage_run(s->sim, 1);
        }
        assert_at(walker, 1.63, 1, 0, 0.01);
    }
}

static void it_pushes_a_crate_and_weighs_on_a_plank_at_any_step_rate(void **state)
{
    stage *s = *state;
    FOR_EACH (rate, step_rates) {
        restage(s, *rate);
        const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(1, 0.5F, 0), BODY(mass, 20));
        STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {2, 0, 0}));
        const sage_entity seesaw =
            STAGE_SPAWN(s, "Jointed", NULL, AT(0, 0.6F, 5), BODY(shape, SAGE_BOX(4, 0.1F, 1)), BODY(mass, 30),
                        JOINT(kind, SAGE_JOINT_HINGE), JOINT(axis, {0, 0, 1}));
        const sage_entity rider = STAGE_SPAWN(s, "Walker", NULL, AT(1.5F, 0.65F, 5));
        run_for(s, 3);
        // Friction slows the crate between pushes, which come once a step.
        assert_near(sage_node_position(crate).x, *rate < 30 ? 5.5 : 6.4, 0.5);
        assert_int_equal(CHARACTER(rider)->ground, seesaw.id);
        assert_near(sage_node_position(rider).y, 0.26, 0.06);
    }
}

static void a_driven_or_heavy_body_pushes_it_and_a_light_one_stops(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Jointed", NULL, AT(-2, 1.1F, 0), BODY(shape, SAGE_BOX(0.2F, 2, 2)),
                JOINT(kind, SAGE_JOINT_SLIDER), JOINT(axis, {1, 0, 0}), JOINT(motor, SAGE_MOTOR_VELOCITY),
                JOINT(target, 2));
    STAGE_SPAWN(s, "Body", NULL, AT(-2, 0.5F, 5), BODY(mass, 1000), BODY(friction, 0),
                BODY(velocity, {2, 0, 0}));
    const sage_entity light = STAGE_SPAWN(s, "Body", NULL, AT(-2, 0.5F, 10), BODY(mass, 10),
                                          BODY(friction, 0), BODY(velocity, {2, 0, 0}));
    sage_entity walkers[3];
    for (int i = 0; i < 3; i++) walkers[i] = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 5 * (float)i));
    stage_run(s->sim, 120);
    assert_at(walkers[0], 2.47, 0, 0, 0.2);
    assert_true(sage_node_position(walkers[1]).x > 1);
    assert_at(walkers[2], 0, 0, 10, 0.001);
    assert_at(light, -0.85, 0.5, 10, 0.03);
}

static void it_pushes_a_low_crate_ahead_and_climbs_on_once_that_is_stuck(void **state)
{
    stage *s = *state;
    add_box(s, V(4, 0, -9), V(9, 0.3F, 9));
    const sage_entity crate =
        STAGE_SPAWN(s, "Body", NULL, AT(1, 0.15F, 0), BODY(shape, SAGE_BOX(0.6F, 0.3F, 1)), BODY(mass, 5));
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {2, 0, 0}));
    stage_run(s->sim, 200);
    assert_at(crate, 3.7, 0.15, 0, 0.1);
    assert_near(sage_node_position(walker).y, 0.3, 0.01);
    assert_true(sage_node_position(walker).x > 5);
}

static void loose_rubble_does_not_throw_it(void **state)
{
    stage *s = *state;
    for (int balls = 0; balls < 2; balls++) {
        restage(s, 60);
        for (int i = 0; i < 40; i++) {
            const float size = 0.1F + 0.04F * (float)(i % 7);
            STAGE_SPAWN(s, "Body", NULL, AT(1 + 0.12F * (float)i, size / 2, 0.4F * (float)(i % 3 - 1)),
                        BODY(shape.kind, balls ? SAGE_SHAPE_SPHERE : SAGE_SHAPE_BOX),
                        BODY(shape.size, {size, size, size}));
        }
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {3, 0, 0}));
        for (int i = 0; i < 180; i++) {
            stage_run(s->sim, 1);
            assert_true(sage_node_position(walker).y < 0.7F);
        }
        assert_at(walker, 7.5, 0, 0, 2.5);
    }
}

static void lift_and_push(sage_sim *sim, int step)
{
    move_by(sage_sim_find_id(sim, "lift"), V(1, step < 30 ? 3 : -2, 0));
    move_by(sage_sim_find_id(sim, "wall"), V(0, 0, step % 20 < 12 ? 9 : 0));
    if (step == 10) assert_ok(sage_character_jump(sage_sim_find_id(sim, "rider"), 3));
}

static void lifts_and_pushes_roll_back(void **state)
{
    stage *s = *state;
    restage(s, 60);
    add_box(s, V(5, 0, 3), V(15, 3, 4));
    slab(s, "lift", V(0, 1, 0), V(3, 0.2F, 3));
    slab(s, "wall", V(10, 1, -1), V(6, 2, 0.05F));
    STAGE_SPAWN(s, "Walker", "rider", AT(0, 1.1F, 0));
    STAGE_SPAWN(s, "Body", NULL, AT(-0.9F, 1.6F, 0));
    for (int i = 0; i < 3; i++)
        STAGE_SPAWN(s, "Walker", NULL, AT(10 + 0.2F * (float)i, 0, 0.8F * (float)i),
                    WALKER(report_collisions, true));
    rewind_check(s, lift_and_push, 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(it_rides_a_lift_at_any_speed_and_lands_on_it_after_a_jump),
        STAGE_TEST(it_goes_round_with_a_turntable),
        STAGE_TEST(it_walks_and_jumps_between_the_walls_of_a_fast_cabin),
        STAGE_TEST(a_moving_wall_of_any_speed_and_thickness_pushes_it_ahead),
        STAGE_TEST(a_swinging_gate_sweeps_it_aside),
        STAGE_TEST(a_rising_platform_catches_it_in_the_air),
        STAGE_TEST(a_press_never_forces_it_through_the_level),
        STAGE_TEST(a_wall_scrapes_it_off_a_platform),
        STAGE_TEST(it_pushes_a_crate_and_weighs_on_a_plank_at_any_step_rate),
        STAGE_TEST(a_driven_or_heavy_body_pushes_it_and_a_light_one_stops),
        STAGE_TEST(it_pushes_a_low_crate_ahead_and_climbs_on_once_that_is_stuck),
        STAGE_TEST(loose_rubble_does_not_throw_it),
        STAGE_TEST(lifts_and_pushes_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
