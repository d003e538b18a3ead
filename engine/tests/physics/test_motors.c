// Motors that are slow, weak, stalled or heavily loaded, and when they sleep.
#include "stage.h"

static const sage_joint_kind kinds[] = {SAGE_JOINT_HINGE, SAGE_JOINT_SLIDER};

static float position_of(sage_entity joint)
{
    return SAGE_GET(joint, sage_joint)->position;
}

static bool is_asleep(sage_entity body)
{
    return SAGE_GET(body, sage_body)->asleep;
}

static void run_for(stage *s, uint32_t seconds)
{
    stage_run(s->sim, (int)(seconds * sage_sim_step_rate(s->sim)));
}

// A bar from x = -0.5 to 0.5. It turns about its middle or slides, and its +X end goes toward +Z.
static sage_entity bar(stage *s, sage_joint_kind kind, float mass, float strength)
{
    const bool turns = kind == SAGE_JOINT_HINGE;
    return STAGE_SPAWN(s, "Jointed", NULL, AT(0, 2, 0), BODY(shape, SAGE_BOX(1, 0.1F, 0.1F)),
                       BODY(mass, mass), BODY(linear_damping, 0), BODY(angular_damping, 0), JOINT(kind, kind),
                       JOINT(axis, {0, turns ? -1 : 0, turns ? 0 : 1}), JOINT(strength, strength));
}

static void a_slow_motor_keeps_going(void **state)
{
    stage *s = *state;
    static const float speeds[] = {0.3F, 0.08F, -0.02F, 0.001F, -0.0002F};
    static const uint32_t rates[] = {10, 60, 120};
    for (size_t k = 0; k < SAGE_COUNT(kinds); k++) {
        for (size_t i = 0; i < SAGE_COUNT(speeds) * SAGE_COUNT(rates); i++) {
            const float speed = speeds[i / SAGE_COUNT(rates)];
            s->step_rate = rates[i % SAGE_COUNT(rates)];
            const sage_entity driven = bar(s, kinds[k], 1, i % 2 ? 0 : 50);
            assert_ok(sage_joint_drive(driven, SAGE_MOTOR_VELOCITY, speed));
            run_for(s, 10);
            assert_near(position_of(driven), 10 * speed, 0.1 * fabsf(speed));
            assert_ok(sage_joint_drive(driven, SAGE_MOTOR_VELOCITY, 0));
            run_for(s, 1);
            assert_true(is_asleep(driven));
            stage_close(s);
        }
    }
}

static void a_weak_motor_gathers_speed_and_arrives(void **state)
{
    stage *s = *state;
    for (size_t k = 0; k < SAGE_COUNT(kinds); k++) {
        for (sage_motor motor = SAGE_MOTOR_VELOCITY; motor <= SAGE_MOTOR_POSITION; motor++) {
            const float inertia = kinds[k] == SAGE_JOINT_HINGE ? 1.01F / 12 * 100 : 100;
            const sage_entity driven = bar(s, kinds[k], 100, 0.01F * inertia);
            assert_ok(sage_joint_drive(driven, motor, 0.5F));
            run_for(s, 10);
            assert_near(position_of(driven), 0.5, 0.01);
            stage_close(s);
        }
    }
}

static void a_motor_sleeps_at_its_target_or_its_limit(void **state)
{
    stage *s = *state;
    for (size_t k = 0; k < SAGE_COUNT(kinds); k++) {
        const sage_entity driven = bar(s, kinds[k], 5, 100);
        assert_ok(sage_joint_drive(driven, SAGE_MOTOR_POSITION, 0.3F));
        run_for(s, 3);
        assert_near(position_of(driven), 0.3, 1e-3);
        assert_true(is_asleep(driven));
        assert_ok(SAGE_SET(driven, sage_joint, max, 0.4F));
        assert_ok(SAGE_SET(driven, sage_joint, limited, true));
        assert_ok(sage_joint_drive(driven, SAGE_MOTOR_VELOCITY, 0.02F));
        run_for(s, 7);
        assert_near(position_of(driven), 0.4, 1e-3);
        assert_true(is_asleep(driven));
        stage_close(s);
    }
}

static void a_stalled_motor_sleeps_and_goes_on_when_freed(void **state)
{
    enum { DESPAWNED, TELEPORTED, MADE_INTANGIBLE, DRAWN_AWAY, WAYS };
    stage *s = *state;
    for (int i = 0; i < 4 * WAYS; i++) {
        const int way = i / 4;
        const sage_entity driven = bar(s, kinds[i % 2], 5, i & 2 ? 0 : 20);
        const sage_entity stop =
            STAGE_SPAWN(s, "Body", NULL, AT(0.45F, 2, 0.15F), BODY(shape, SAGE_BOX(0.1F, 0.1F, 0.1F)),
                        BODY(motion, way == DRAWN_AWAY ? SAGE_MOTION_KINEMATIC : SAGE_MOTION_STATIC));
        assert_ok(sage_joint_drive(driven, SAGE_MOTOR_VELOCITY, 0.04F));
        run_for(s, 15);
        assert_true(is_asleep(driven));
        const float stalled = position_of(driven);
        assert_near(stalled, i % 2 ? 0.05 : 0.1, 0.05);
        if (way == DESPAWNED) assert_ok(sage_entity_despawn(stop));
        if (way == MADE_INTANGIBLE) assert_ok(SAGE_SET(stop, sage_body, mask, 0));
        if (way == TELEPORTED || way == DRAWN_AWAY) assert_ok(sage_node_set_position(stop, V(0.45F, 2, 3)));
        run_for(s, 5);
        assert_near(position_of(driven) - stalled, 0.2, 0.005);
        stage_close(s);
    }
}

// A light arm with a heavy weight welded on, 2 m from the hinge.
static sage_entity arm(stage *s, float mass, float strength)
{
    const sage_entity boom =
        STAGE_SPAWN(s, "Jointed", NULL, AT(1, 9, 0), BODY(shape, SAGE_BOX(2, 0.2F, 0.2F)),
                    JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {-1, 0, 0}), JOINT(axis, {0, 0, 1}),
                    JOINT(strength, strength), JOINT(limited, true), JOINT(min, -0.3F), JOINT(max, 0.5F));
    STAGE_SPAWN(s, "Jointed", NULL, AT(2, 9, 0), BODY(mass, mass), JOINT(other, boom.id));
    return boom;
}

static void a_motor_lifts_what_it_is_strong_enough_for(void **state)
{
    stage *s = *state;
    static const float shares[] = {0, 1.3F, 0.7F};
    for (int mass = 30; mass <= 3000; mass *= 10) {
        for (size_t i = 0; i < SAGE_COUNT(shares); i++) {
            const float torque = 9.81F * (2 * (float)mass + 1);
            const bool lifts = shares[i] == 0 || shares[i] > 1;
            const sage_entity boom = arm(s, (float)mass, shares[i] * torque);
            assert_ok(sage_joint_drive(boom, SAGE_MOTOR_VELOCITY, 0.05F));
            run_for(s, 4);
            assert_near(position_of(boom), lifts ? 0.2 : -0.3, 0.01);
            run_for(s, 8);
            assert_near(position_of(boom), lifts ? 0.5 : -0.3, 0.01);
            assert_true(is_asleep(boom));

            assert_ok(SAGE_SET(boom, sage_joint, friction, 1.2F * torque));
            assert_ok(sage_joint_drive(boom, SAGE_MOTOR_OFF, 0));
            run_for(s, 1);
            assert_near(position_of(boom), lifts ? 0.5 : -0.3, 0.01);
            assert_ok(SAGE_SET(boom, sage_joint, friction, 0.5F * torque));
            run_for(s, 2);
            assert_near(position_of(boom), -0.3, 0.01);
            stage_close(s);
        }
    }
}

static void a_motor_spins_up_a_heavy_rotor(void **state)
{
    stage *s = *state;
    for (int speed = 5; speed <= 40; speed *= 2) {
        for (int limited = 0; limited < 2; limited++) {
            const sage_entity boom =
                STAGE_SPAWN(s, "Jointed", NULL, AT(1, 9, 0), BODY(shape, SAGE_BOX(2, 0.2F, 0.2F)),
                            JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {-1, 0, 0}),
                            JOINT(strength, (float)limited * 20000));
            const sage_entity weight =
                STAGE_SPAWN(s, "Jointed", NULL, AT(2, 9, 0), BODY(mass, 100), JOINT(other, boom.id));
            assert_ok(sage_joint_drive(boom, SAGE_MOTOR_VELOCITY, (float)speed));
            run_for(s, 3);
            assert_near(sage_vec3_distance(sage_node_position(weight), V(0, 9, 0)), 2, 0.01);
            // Each step loses some of a fast turn's speed, which a limited motor cannot make up.
            assert_true(SAGE_GET(weight, sage_body)->angular_velocity.y >
                        0.99F * (float)(limited && speed > 10 ? 10 : speed));
            stage_close(s);
        }
    }
}

static void a_light_lift_raises_a_heavy_crate(void **state)
{
    stage *s = *state;
    for (int mass = 1; mass <= 1000; mass *= 10) {
        const sage_entity lift =
            STAGE_SPAWN(s, "Jointed", NULL, AT(0, 2, 0), BODY(shape, SAGE_BOX(2, 0.2F, 2)),
                        JOINT(kind, SAGE_JOINT_SLIDER));
        const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0.3F, 2.6F, 0), BODY(mass, (float)mass));
        assert_ok(sage_joint_drive(lift, SAGE_MOTOR_VELOCITY, 0.02F));
        run_for(s, 5);
        assert_at(crate, 0.3, 2.7, 0, 0.02);
        stage_close(s);
    }
}

static void a_position_motor_arrives_under_any_load(void **state)
{
    stage *s = *state;
    for (int mass = 1; mass <= 1000; mass *= 10) {
        const sage_entity lift =
            STAGE_SPAWN(s, "Jointed", NULL, AT(0, 2, 0), BODY(shape, SAGE_BOX(2, 0.2F, 2)),
                        JOINT(kind, SAGE_JOINT_SLIDER));
        const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(0.3F, 2.6F, 0), BODY(mass, (float)mass));
        const sage_entity boom = arm(s, (float)mass, 0);
        assert_ok(sage_joint_drive(lift, SAGE_MOTOR_POSITION, 0.1F));
        assert_ok(sage_joint_drive(boom, SAGE_MOTOR_POSITION, 0.2F));
        run_for(s, 4);
        assert_near(position_of(lift), 0.1, 0.002);
        assert_near(sage_node_position(crate).y, 2.7, 0.02);
        assert_near(position_of(boom), 0.2, 0.002);
        assert_true(is_asleep(lift) && is_asleep(boom));
        stage_close(s);
    }
}

static void a_light_lift_holds_a_character_at_its_target(void **state)
{
    stage *s = *state;
    const sage_entity lift = STAGE_SPAWN(s, "Jointed", NULL, AT(0, 2, 0), BODY(shape, SAGE_BOX(2, 0.2F, 2)),
                                         JOINT(kind, SAGE_JOINT_SLIDER));
    const sage_entity rider = STAGE_SPAWN(s, "Walker", NULL, AT(0.3F, 2.15F, 0));
    assert_ok(sage_joint_drive(lift, SAGE_MOTOR_POSITION, 0));
    run_for(s, 2);
    assert_near(position_of(lift), 0, 0.002);
    assert_near(sage_node_position(rider).y, 2.1, 0.03);
}

static void slow_and_loaded_motors_roll_back(void **state)
{
    stage *s = *state;
    assert_ok(sage_joint_drive(bar(s, SAGE_JOINT_HINGE, 1, 0), SAGE_MOTOR_VELOCITY, 0.01F));
    assert_ok(sage_joint_drive(arm(s, 500, 20000), SAGE_MOTOR_VELOCITY, 0.3F));
    stage_check_rollback(s, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_slow_motor_keeps_going),
        STAGE_TEST(a_weak_motor_gathers_speed_and_arrives),
        STAGE_TEST(a_motor_sleeps_at_its_target_or_its_limit),
        STAGE_TEST(a_stalled_motor_sleeps_and_goes_on_when_freed),
        STAGE_TEST(a_motor_lifts_what_it_is_strong_enough_for),
        STAGE_TEST(a_motor_spins_up_a_heavy_rotor),
        STAGE_TEST(a_light_lift_raises_a_heavy_crate),
        STAGE_TEST(a_position_motor_arrives_under_any_load),
        STAGE_TEST(a_light_lift_holds_a_character_at_its_target),
        STAGE_TEST(slow_and_loaded_motors_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
