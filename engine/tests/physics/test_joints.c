#include "level/populate.h"
#include "stage.h"
#include "world/world.h"

#include <sage/level.h>

static float position_of(sage_entity joint)
{
    return SAGE_GET(joint, sage_joint)->position;
}

// A plank hinged to the world at its -X end, which is at (0, 5, 0).
static sage_entity bridge(stage *s)
{
    return STAGE_SPAWN(s, "Jointed", NULL, AT(2, 5, 0), BODY(shape, SAGE_BOX(4, 0.2F, 1)), BODY(mass, 10),
                       JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {-2, 0, 0}), JOINT(axis, {0, 0, 1}),
                       JOINT(limited, true), JOINT(min, -0.5F), JOINT(max, 1));
}

static void a_fixed_joint_holds_until_it_or_its_other_side_goes(void **state)
{
    stage *s = *state;
    const sage_quat turned = sage_quat_from_euler(1, 0.3F, 0);
    const sage_entity wall = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), SAGE_WITH(sage_node, rotation, turned),
                                         BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity lamp =
        STAGE_SPAWN(s, "Jointed", NULL, AT(2, 5, 0), BODY(shape.center, {0.3F, 0, 0}), JOINT(other, wall.id));
    const sage_entity sign = STAGE_SPAWN(s, "Body", NULL, AT(9, 5, 0));
    const sage_entity nail = STAGE_SPAWN(s, "Joint", NULL, JOINT(body, sign.id));
    stage_run(s->sim, 120);
    assert_at(lamp, 2, 5, 0, 0.01);
    assert_near(sage_node_rotation(lamp).w, 1, 1e-4);
    assert_at(sign, 9, 5, 0, 0.01);
    assert_true(SAGE_GET(lamp, sage_body)->asleep);
    assert_ok(sage_entity_despawn(wall));
    assert_ok(sage_entity_despawn(nail));
    stage_run(s->sim, 150);
    assert_near(sage_node_position(lamp).y, 0.5, 0.03);
    assert_near(sage_node_position(sign).y, 0.5, 0.03);
}

static void a_hinge_swings_to_its_limit_and_its_motor_lifts_it(void **state)
{
    stage *s = *state;
    const sage_entity plank = bridge(s);
    stage_run(s->sim, 150);
    assert_near(position_of(plank), -0.5, 0.02);
    assert_at(plank, 2 * cos(0.5), 5 - 2 * sin(0.5), 0, 0.04);

    // A changed setting makes the body anew, and the hinge must keep its zero.
    assert_ok(SAGE_SET(plank, sage_body, mass, 20));
    assert_ok(sage_joint_drive(plank, SAGE_MOTOR_POSITION, 0.6F));
    stage_run(s->sim, 120);
    assert_near(position_of(plank), 0.6, 0.02);
    assert_ok(sage_joint_drive(plank, SAGE_MOTOR_VELOCITY, -0.5F));
    stage_run(s->sim, 60);
    assert_near(position_of(plank), 0.1, 0.03);
    assert_ok(SAGE_SET(plank, sage_joint, strength, 50));
    assert_ok(sage_joint_drive(plank, SAGE_MOTOR_VELOCITY, 1));
    stage_run(s->sim, 120);
    assert_near(position_of(plank), -0.5, 0.02);
}

static void a_carried_joint_lets_go_of_what_stays_behind(void **state)
{
    stage *s = *state;
    const sage_spawn_point door = {.name = "door", .transform = {{20, 5, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    assert_ok(sage_scene_add_spawn_point(stage_scene(s), &door, NULL));
    const sage_entity wall = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity lamp = STAGE_SPAWN(s, "Jointed", NULL, AT(2, 5, 0), JOINT(other, wall.id));
    const sage_entity sign = STAGE_SPAWN(s, "Jointed", NULL, AT(9, 5, 0), BODY(mask, 0));
    assert_ok(sage_entity_add_tag(lamp, SAGE_PERSISTENT));
    assert_ok(sage_entity_add_tag(sign, SAGE_PERSISTENT));
    stage_run(s->sim, 2);
    sage_sim *next =
        sg_world_create(&(sage_world_desc){.sim = {.schema = sage_sim_schema(s->sim)}, .scene = s->scene},
                        (sg_arrival){.from = s->sim, .spawn_point = "door"}, false, NULL);
    assert_non_null(next);
    stage_run(next, 150);
    assert_at(sage_sim_entity(next, lamp.id), 20, 0.5, 0, 0.03);
    assert_at(sage_sim_entity(next, sign.id), 20, 5, 0, 0.03);
    sage_sim_destroy(next);
}

static void a_slider_moves_only_along_its_axis(void **state)
{
    stage *s = *state;
    const sage_entity lift =
        STAGE_SPAWN(s, "Jointed", NULL, AT(0, 5, 0), BODY(velocity, {3, 0, 0}),
                    JOINT(kind, SAGE_JOINT_SLIDER), JOINT(limited, true), JOINT(min, -1), JOINT(max, 3));
    stage_run(s->sim, 90);
    assert_at(lift, 0, 4, 0, 0.02);
    assert_ok(sage_joint_drive(lift, SAGE_MOTOR_VELOCITY, 2));
    stage_run(s->sim, 60);
    assert_near(position_of(lift), 1, 0.03);
    assert_ok(SAGE_SET(lift, sage_joint, friction, 100));
    assert_ok(sage_joint_drive(lift, SAGE_MOTOR_OFF, 0));
    stage_run(s->sim, 60);
    assert_near(position_of(lift), 1, 0.06);
}

static void a_rod_keeps_its_length_and_a_rope_goes_taut(void **state)
{
    stage *s = *state;
    const sage_entity rod = STAGE_SPAWN(s, "Jointed", NULL, AT(3, 9, 0), JOINT(kind, SAGE_JOINT_DISTANCE),
                                        JOINT(other_anchor, {0, 9, 0}));
    const sage_entity rope =
        STAGE_SPAWN(s, "Jointed", NULL, AT(20, 8, 0), JOINT(kind, SAGE_JOINT_DISTANCE),
                    JOINT(other_anchor, {20, 9, 0}), JOINT(limited, true), JOINT(max, 4));
    stage_run(s->sim, 60);
    assert_true(sage_node_position(rod).y < 7);
    assert_near(sage_vec3_distance(sage_node_position(rod), V(0, 9, 0)), 3, 0.02);
    assert_near(position_of(rope), 4, 0.02);
}

static void joined_bodies_collide_only_if_asked(void **state)
{
    stage *s = *state;
    const sage_entity base = STAGE_SPAWN(s, "Body", NULL, AT(0, 3, 0), BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity piston = STAGE_SPAWN(s, "Jointed", NULL, AT(0, 4, 0), JOINT(kind, SAGE_JOINT_SLIDER),
                                           JOINT(other, base.id), JOINT(collide, true));
    stage_run(s->sim, 90);
    assert_near(sage_node_position(piston).y, 4, 0.03);
    assert_ok(SAGE_SET(piston, sage_joint, collide, false));
    stage_run(s->sim, 90);
    assert_near(sage_node_position(piston).y, 0.5, 0.03);
}

static void a_joint_follows_a_kinematic_body_however_it_moves(void **state)
{
    stage *s = *state;
    const sage_entity cart = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(motion, SAGE_MOTION_KINEMATIC));
    const sage_entity lamp =
        STAGE_SPAWN(s, "Jointed", NULL, AT(0, 3, 0), JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {0, 2, 0}),
                    JOINT(axis, {1, 0, 0}), JOINT(other, cart.id));
    stage_run(s->sim, 60);
    assert_true(SAGE_GET(lamp, sage_body)->asleep);
    for (int i = 1; i <= 600; i++) {
        assert_ok(sage_node_set_position(cart, V(0.01F * (float)i / 60, 5, 0)));
        stage_run(s->sim, 1);
    }
    assert_at(lamp, 0.1, 3, 0, 0.002);
    stage_run(s->sim, 90);
    assert_true(SAGE_GET(lamp, sage_body)->asleep);
    assert_ok(sage_node_teleport(cart, V(20, 9, 0), sage_quat_identity()));
    stage_run(s->sim, 120);
    assert_at(lamp, 20, 7, 0, 0.05);
}

static void joined_bodies_are_moved_and_scaled_with_their_parent(void **state)
{
    stage *s = *state;
    const sage_entity group = STAGE_SPAWN(s, "Node", NULL, AT(0, 10, 0));
    const sage_entity post = STAGE_SPAWN(s, "Body", NULL, SAGE_WITH(sage_node, parent, group.id),
                                         BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity gate =
        STAGE_SPAWN(s, "Jointed", NULL, SAGE_WITH(sage_node, parent, group.id), AT(2, 0, 0),
                    JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {-0.5F, 0, 0}), JOINT(other, post.id));
    stage_run(s->sim, 60);
    assert_ok(sage_node_set_position(group, V(5, 20, 0)));
    assert_ok(sage_node_set_scale(group, V(3, 3, 3)));
    stage_run(s->sim, 60);
    assert_near(sage_vec3_distance(sage_node_transform(gate).position, V(11, 20, 0)), 0, 0.02);
}

static void a_senseless_joint_is_refused(void **state)
{
    stage *s = *state;
    const sage_entity plank = bridge(s), walker = STAGE_SPAWN(s, "Walker", "hero", AT(9, 0, 0));
    assert_status(SAGE_SET(plank, sage_joint, other, plank.id), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(plank, sage_joint, other, walker.id), SAGE_ERROR_INVALID);
    assert_contains(sage_sim_error(s->sim)->message, "hero has none");
    assert_status(SAGE_SET(plank, sage_joint, axis, {0, 0, 0}), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(plank, sage_joint, max, 90), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(plank, sage_joint, min, 0.2F), SAGE_ERROR_INVALID);
    assert_status(sage_joint_drive(plank, SAGE_MOTOR_VELOCITY, NAN), SAGE_ERROR_INVALID);
    assert_int_equal(SAGE_SPAWN(s->sim, "Jointed", JOINT(motor, SAGE_MOTOR_VELOCITY)).id, 0);
    assert_error(sage_sim_error(s->sim), SAGE_ERROR_INVALID, "only a hinge or a slider");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_fixed_joint_holds_until_it_or_its_other_side_goes),
        STAGE_TEST(a_hinge_swings_to_its_limit_and_its_motor_lifts_it),
        STAGE_TEST(a_carried_joint_lets_go_of_what_stays_behind),
        STAGE_TEST(a_slider_moves_only_along_its_axis),
        STAGE_TEST(a_rod_keeps_its_length_and_a_rope_goes_taut),
        STAGE_TEST(joined_bodies_collide_only_if_asked),
        STAGE_TEST(a_joint_follows_a_kinematic_body_however_it_moves),
        STAGE_TEST(joined_bodies_are_moved_and_scaled_with_their_parent),
        STAGE_TEST(a_senseless_joint_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
