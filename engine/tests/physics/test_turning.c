// Bodies that the game turns or moves in every step, which takes short cuts that must change nothing.
#include "walkers.h"

static sage_quat yaw(float angle)
{
    return sage_quat_from_axis_angle(V(0, 1, 0), angle);
}

static void assert_facing(sage_entity entity, sage_quat rotation, float within)
{
    const sage_vec3 forward = sage_quat_forward(sage_node_rotation(entity));
    assert_near(sage_vec3_distance(forward, sage_quat_forward(rotation)), 0, within);
}

static const sage_shape shapes[] = {SAGE_CAPSULE(0.4F, 2), SAGE_CYLINDER(0.4F, 2), SAGE_SPHERE(1),
                                    SAGE_BOX(1, 2, 1)};

static void a_turned_body_faces_that_way_and_stays_so(void **state)
{
    stage *s = *state;
    FOR_EACH (shape, shapes)
        for (int fixed = 0; fixed < 2; fixed++) {
            restage(s, 60);
            const sage_entity body =
                STAGE_SPAWN(s, "Body", NULL, AT(0, 1, 0), BODY(shape, *shape), BODY(fixed_rotation, fixed));
            for (int i = 1; i <= 100; i++) {
                assert_ok(sage_node_set_rotation(body, yaw(0.1F * (float)i)));
                stage_run(s->sim, 1);
                assert_facing(body, yaw(0.1F * (float)i), 1e-3F);
            }
            stage_run(s->sim, 10);
            assert_facing(body, yaw(10), 0.01F);
            assert_ok(SAGE_SET(body, sage_body, mass, 2));
            stage_run(s->sim, 1);
            assert_facing(body, yaw(10), 0.01F);
            assert_at(body, 0, 1, 0, 0.03);
        }
}

static void it_spins_and_tilts_on_from_where_it_was_turned(void **state)
{
    stage *s = *state;
    s->settings.weightless = true;
    const sage_quat lying = sage_quat_from_axis_angle(V(0, 0, 1), SAGE_PI_F / 2);
    const sage_entity body = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(shape, shapes[0]),
                                         BODY(angular_damping, 0), BODY(angular_velocity, {0, 1, 0}));
    stage_run(s->sim, 2);
    assert_ok(sage_node_set_rotation(body, yaw(2)));
    stage_run(s->sim, 60);
    assert_facing(body, yaw(3), 1e-3F);

    const sage_quat tilts[] = {sage_quat_from_axis_angle(V(0, 0, 1), 0.9F), lying};
    FOR_EACH (tilt, tilts) {
        const sage_quat rotation = sage_quat_mul(*tilt, yaw(1));
        assert_ok(sage_body_set_angular_velocity(body, V(0, 0, 0)));
        assert_ok(sage_node_set_rotation(body, rotation));
        const sage_vec3 tip = sage_vec3_add(V(0, 5, 0), sage_quat_rotate(rotation, V(0, 0.95F, 0)));
        assert_int_equal(
            sage_physics_overlap(s->sim, (sage_shape)SAGE_SPHERE(0.01F), tip, (sage_filter){0}, NULL, 0), 1);
        stage_run(s->sim, 1);
        assert_facing(body, rotation, 1e-4F);
    }
}

static void a_shape_off_its_axis_really_turns(void **state)
{
    stage *s = *state;
    s->settings.weightless = true;
    const sage_entity bodies[] = {
        STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(shape, shapes[0]), BODY(shape.center, {1, 0, 0})),
        STAGE_SPAWN(s, "Body", NULL, AT(0, 10, 0), BODY(shape, shapes[0]),
                    BODY(shape.rotation, {0, 0, 0.7071F, 0.7071F})),
        STAGE_SPAWN(s, "Body", NULL, AT(0, 15, 0), BODY(shape, shapes[0]),
                    SAGE_WITH(sage_node, scale, {3, 1, 1})),
        STAGE_SPAWN(s, "Body", NULL, AT(0, 20, 0), BODY(shape, SAGE_BOX(2, 1, 0.2F)))};
    stage_run(s->sim, 2);
    FOR_EACH (body, bodies) {
        assert_ok(sage_node_set_rotation(*body, yaw(SAGE_PI_F / 2)));
        const sage_vec3 end = sage_vec3_add(sage_node_position(*body), V(0, 0, -0.9F));
        assert_int_equal(
            sage_physics_overlap(s->sim, (sage_shape)SAGE_SPHERE(0.01F), end, (sage_filter){0}, NULL, 0), 1);
    }
}

static void a_joint_holds_a_turned_body_where_its_node_says(void **state)
{
    stage *s = *state;
    s->settings.weightless = true;
    const sage_entity body = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(shape, shapes[0]));
    stage_run(s->sim, 2);
    assert_ok(sage_node_set_rotation(body, yaw(2)));
    stage_run(s->sim, 1);
    STAGE_SPAWN(s, "Joint", NULL, JOINT(body, body.id), JOINT(anchor, {1, 0, 0}));
    stage_run(s->sim, 10);
    assert_at(body, 0, 5, 0, 1e-3);
    assert_facing(body, yaw(2), 1e-3F);
    assert_ok(sage_node_set_rotation(body, yaw(2.3F)));
    stage_run(s->sim, 60);
    assert_facing(body, yaw(2), 0.02F);
}

static void what_sleeps_on_a_body_falls_whenever_that_is_moved_away(void **state)
{
    stage *s = *state;
    enum { BY_ITSELF, PUT_TO_SLEEP, SPAWNED_ASLEEP, WAYS };
    for (int way = 0; way < WAYS; way++)
        for (int wait = 1; wait < (way == BY_ITSELF ? 60 : 3); wait++) {
            restage(s, 60);
            const sage_entity lower = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0));
            if (way == SPAWNED_ASLEEP) stage_run(s->sim, wait);
            const sage_entity upper =
                STAGE_SPAWN(s, "Body", NULL, AT(0, 1.5F, 0), BODY(asleep, way == SPAWNED_ASLEEP));
            if (way != SPAWNED_ASLEEP) stage_run(s->sim, wait);
            if (way == PUT_TO_SLEEP) assert_ok(SAGE_SET(upper, sage_body, asleep, true));
            assert_ok(sage_node_set_position(lower, V(5, 0.5F, 0)));
            stage_run(s->sim, 40);
            assert_near(sage_node_position(upper).y, 0.5, 0.05);
        }
}

static void turn_and_shove(sage_sim *sim, int step)
{
    const sage_entity body = sage_sim_find_id(sim, "capsule");
    if (step % 20 < 12) assert_ok(sage_node_set_rotation(body, yaw(0.3F * (float)step)));
    if (step == 25) assert_ok(sage_body_add_impulse_at(body, V(1, 0, 0), V(0, 1.5F, 0.2F)));
    if (step == 50) assert_ok(sage_node_set_position(sage_sim_find_id(sim, "lower"), V(9, 0.5F, 9)));
}

static void turning_rolls_back(void **state)
{
    stage *s = *state;
    restage(s, 60);
    STAGE_SPAWN(s, "Body", "capsule", AT(0, 1, 0), BODY(shape, shapes[0]));
    STAGE_SPAWN(s, "Body", "lower", AT(4, 0.5F, 0));
    STAGE_SPAWN(s, "Body", NULL, AT(4, 1.5F, 0));
    rewind_check(s, turn_and_shove, 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_turned_body_faces_that_way_and_stays_so),
        STAGE_TEST(it_spins_and_tilts_on_from_where_it_was_turned),
        STAGE_TEST(a_shape_off_its_axis_really_turns),
        STAGE_TEST(a_joint_holds_a_turned_body_where_its_node_says),
        STAGE_TEST(what_sleeps_on_a_body_falls_whenever_that_is_moved_away),
        STAGE_TEST(turning_rolls_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
