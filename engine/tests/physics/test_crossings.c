// What passes through a trigger or a wall is reported once, even if it does so within one step.
#include "stage.h"

#define GATE SAGE_WITH(sage_trigger, shape, SAGE_BOX(0.1F, 4, 4))
#define ONCE "enter(gate,it) exit(gate,it)"

static void open_small(stage *s, uint32_t step_rate)
{
    s->settings.max_bodies = 8;
    s->step_rate = step_rate;
}

// Moves a node along x from `from` until it is past `to`.
static void glide(stage *s, sage_entity entity, float from, float to, float speed)
{
    sage_vec3 at = sage_node_position(entity);
    for (int step = 1; at.x < to; step++) {
        at.x = from + (float)step * speed * sage_sim_dt(s->sim);
        assert_ok(sage_node_set_position(entity, at));
        stage_run(s->sim, 1);
    }
    stage_run(s->sim, 3);
}

static void whatever_crosses_a_thin_trigger_enters_and_exits_once(void **state)
{
    stage *s = *state;
    static const float speeds[] = {3, 30, 140};
    for (int run = 0; run < 20 * 3 * 4; run++) {
        const float start = -2 - 0.025F * (float)(run % 20), speed = speeds[run / 20 % 3];
        const int kind = run / 60;
        open_small(s, run % 7 ? 60 : 10);
        STAGE_SPAWN(s, "Zone", "gate", AT(0, 1, 0), GATE);
        if (kind == 0 || kind == 1)
            STAGE_SPAWN(s, "Body", "it", AT(start, 1, 0), BODY(gravity_scale, 0),
                        BODY(velocity, {speed, 0, 0}),
                        BODY(shape, kind ? (sage_shape)SAGE_BOX(0.05F, 0.05F, 0.05F)
                                         : (sage_shape)SAGE_SPHERE(0.11F)),
                        BODY(angular_velocity, {0, 0, 30}));
        if (kind == 2) STAGE_SPAWN(s, "Walker", "it", AT(start, 0, 0), WALKER(walk, {speed, 0, 0}));
        if (kind == 3)
            glide(s,
                  STAGE_SPAWN(s, "Body", "it", AT(start, 1, 0), BODY(shape, SAGE_SPHERE(0.11F)),
                              BODY(motion, SAGE_MOTION_KINEMATIC)),
                  start, 1, speed);
        stage_run_for(s->sim, 0.3F + 4 / speed);
        assert_trace(&s->trace, ONCE);
        stage_close(s);
    }
}

static void a_near_miss_a_teleport_and_another_layer_are_no_crossing(void **state)
{
    stage *s = *state;
    const sage_entity gate =
        STAGE_SPAWN(s, "Zone", "gate", AT(0, 3, 0), GATE, SAGE_WITH(sage_trigger, mask, SAGE_DEFAULT_LAYER));
    STAGE_SPAWN(s, "Body", "wide", AT(-3, 3, 2.12F), BODY(shape, SAGE_SPHERE(0.11F)),
                BODY(velocity, {90, 0, 0}));
    STAGE_SPAWN(s, "Body", "ghost", AT(-3, 3, 0), BODY(layers, SAGE_LAYER(2)), BODY(velocity, {90, 0, 0}));
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(-3, 3, -1.2F), BODY(gravity_scale, 0));
    stage_run(s->sim, 5);
    assert_ok(sage_node_set_position(crate, V(3, 3, -1.2F)));
    stage_run(s->sim, 5);
    assert_ok(sage_node_set_position(gate, V(6, 3, 0)));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "");
}

static void a_trigger_that_the_game_flies_finds_what_it_passes_until_it_jumps(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 20; run++) {
        const float start = -9 - 0.05F * (float)run;
        open_small(s, 60);
        s->settings.weightless = true;
        STAGE_SPAWN(s, "Body", "it", AT(0, 3, 0), BODY(shape, SAGE_SPHERE(0.05F)));
        const sage_entity gate = STAGE_SPAWN(s, "Zone", "gate", AT(start, 3, 0), GATE);
        glide(s, gate, start, 3, 30 + 7 * (float)run);
        assert_trace(&s->trace, ONCE);
        for (int step = 0; step < 9; step++) {
            assert_ok(sage_node_set_position(gate, V((step < 5 ? 3 : -3) + 0.1F * (float)step, 3, 0)));
            stage_run(s->sim, 1);
        }
        assert_trace(&s->trace, "");
        stage_close(s);
    }
}

static void an_exported_trigger_keeps_its_course(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Body", "it", AT(0, 3, 0), BODY(shape, SAGE_SPHERE(0.05F)), BODY(gravity_scale, 0));
    const sage_id gate = STAGE_SPAWN(s, "Zone", "gate", AT(-3, 3, 0), GATE).id;
    assert_ok(sage_node_set_position(sage_sim_entity(s->sim, gate), V(-1, 3, 0)));
    stage_run(s->sim, 1);
    sage_snapshot *snapshot = sage_snapshot_create(s->sim);
    sage_writer bytes = {0};
    assert_ok(sage_sim_snapshot(s->sim, snapshot));
    assert_ok(sage_snapshot_export(snapshot, &bytes, NULL));
    stage_run(s->sim, 1);
    assert_ok(sage_snapshot_import(snapshot, s->sim, bytes.data, bytes.size));
    assert_ok(sage_sim_restore(s->sim, snapshot));
    assert_ok(sage_node_set_position(sage_sim_entity(s->sim, gate), V(1, 3, 0)));
    stage_run(s->sim, 2);
    assert_trace(&s->trace, ONCE);
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
}

static void a_bounce_within_a_long_step_is_followed(void **state)
{
    stage *s = *state;
    open_small(s, 10);
    STAGE_SPAWN(s, "Zone", "gate", AT(0, 0.2F, 0), SAGE_WITH(sage_trigger, shape, SAGE_BOX(1, 0.1F, 1)));
    STAGE_SPAWN(s, "Body", "it", AT(0, 1, 0), BODY(shape, SAGE_SPHERE(0.05F)), BODY(restitution, 1),
                BODY(velocity, {0, -25, 0}));
    stage_run(s->sim, 3);
    assert_trace(&s->trace, ONCE);
}

static void a_trigger_on_a_fast_body_finds_what_it_passes_and_not_what_flies_along(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 40; run++) {
        const float start = -3 - 0.05F * (float)run, speed = 30 + 2 * (float)run;
        const bool kinematic = run % 2;
        open_small(s, 60);
        s->settings.weightless = true;
        STAGE_SPAWN(s, "Body", "it", AT(0, 3, 1), BODY(shape, SAGE_SPHERE(0.05F)), BODY(asleep, true));
        const sage_entity carrier =
            STAGE_SPAWN(s, "Body", NULL, AT(start, 9, 0),
                        BODY(motion, kinematic ? SAGE_MOTION_KINEMATIC : SAGE_MOTION_DYNAMIC));
        STAGE_SPAWN(s, "Zone", "gate", AT(0, -6, 0), GATE, SAGE_WITH(sage_node, parent, carrier.id));
        if (!kinematic) assert_ok(sage_body_set_velocity(carrier, V(speed, 0, 0)));
        for (int side = -1; side <= 1; side += 2)
            STAGE_SPAWN(s, "Body", NULL, AT(start + 0.2F * (float)side, 3, 0),
                        BODY(shape, SAGE_SPHERE(0.05F)), BODY(velocity, {speed, 0, 0}),
                        BODY(linear_damping, kinematic ? 0 : 0.05F));
        for (int step = 1; step <= 10; step++) {
            if (kinematic)
                assert_ok(sage_node_set_position(carrier, V(start + speed * (float)step / 60, 9, 0)));
            stage_run(s->sim, 1);
        }
        assert_trace(&s->trace, ONCE);
        stage_close(s);
    }
}

static void crossings_roll_back_exactly(void **state)
{
    stage *s = *state;
    for (int i = 0; i < 10; i++) {
        const sage_entity ball = STAGE_SPAWN(s, "Body", NULL, AT((float)(i % 2 ? -9 : 9), 1, 0.3F * (float)i),
                                             BODY(shape, SAGE_SPHERE(0.1F)),
                                             BODY(velocity, {(float)(i % 2 ? 60 + i : -50), 0, 0}));
        STAGE_SPAWN(s, "Zone", NULL, GATE, SAGE_WITH(sage_node, parent, ball.id));
    }
    for (int i = 0; i < 3; i++) stage_check_rollback(s, 5);
    assert_contains(s->trace.text, "enter");
}

static void a_kinematic_body_reports_walls_and_other_bodies(void **state)
{
    stage *s = *state;
    static const float speeds[] = {1, 7, 30, 170};
    for (int run = 0; run < 4 * 2 * 5; run++) {
        const float size = run / 4 % 2 ? 0.05F : 1, start = -2 - 0.07F * (float)run;
        open_small(s, run % 3 ? 60 : 20);
        stage_collider(s,
                       (sage_shape){.kind = run % 5 ? SAGE_SHAPE_BOX : SAGE_SHAPE_MESH,
                                    .geometry = run % 5 ? 0 : stage_cube(s)},
                       (sage_transform){{0, 3, 0}, sage_quat_identity(), {0.04F, 2, 2}});
        const sage_entity it =
            STAGE_SPAWN(s, "Body", "it", AT(start, 3, 0), BODY(motion, SAGE_MOTION_KINEMATIC),
                        BODY(shape, SAGE_BOX(size, size, size)), BODY(report_collisions, true));
        STAGE_SPAWN(s, "Body", "post", AT(20, 3, 0), BODY(motion, SAGE_MOTION_STATIC),
                    BODY(shape, SAGE_BOX(0.05F, 2, 2)));
        STAGE_SPAWN(s, "Body", "door", AT(40, 3, 0), BODY(motion, SAGE_MOTION_KINEMATIC),
                    BODY(shape, SAGE_BOX(0.05F, 2, 2)));
        glide(s, it, start, 43, speeds[run % 4]);
        assert_trace(&s->trace,
                     "begin(it,level) end(it,level) begin(it,post) end(it,post) begin(it,door) end(it,door)");
        stage_close(s);
    }
}

static void either_side_may_ask_and_a_touch_lasts_while_both_rest(void **state)
{
    stage *s = *state;
    const sage_entity it = STAGE_SPAWN(s, "Body", "it", AT(-3, 0.5F, 0), BODY(motion, SAGE_MOTION_KINEMATIC));
    STAGE_SPAWN(s, "Body", "post", AT(0, 1, 0), BODY(motion, SAGE_MOTION_STATIC),
                BODY(report_collisions, true));
    glide(s, it, -3, 0, 2);
    stage_run(s->sim, 100);
    assert_trace(&s->trace, "begin(it,post)");
    const sage_entity late = STAGE_SPAWN(s, "Body", "late", AT(0, 0.6F, 0.9F),
                                         BODY(motion, SAGE_MOTION_STATIC), BODY(report_collisions, true));
    stage_run(s->sim, 100);
    assert_ok(sage_node_set_position(late, V(0, 9, 0)));
    stage_run(s->sim, 100);
    glide(s, it, 0, 3, 2);
    assert_trace(&s->trace, "begin(it,late) end(it,late) end(it,post)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(whatever_crosses_a_thin_trigger_enters_and_exits_once),
        STAGE_TEST(a_near_miss_a_teleport_and_another_layer_are_no_crossing),
        STAGE_TEST(a_trigger_that_the_game_flies_finds_what_it_passes_until_it_jumps),
        STAGE_TEST(an_exported_trigger_keeps_its_course),
        STAGE_TEST(a_bounce_within_a_long_step_is_followed),
        STAGE_TEST(a_trigger_on_a_fast_body_finds_what_it_passes_and_not_what_flies_along),
        STAGE_TEST(crossings_roll_back_exactly),
        STAGE_TEST(a_kinematic_body_reports_walls_and_other_bodies),
        STAGE_TEST(either_side_may_ask_and_a_touch_lasts_while_both_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
