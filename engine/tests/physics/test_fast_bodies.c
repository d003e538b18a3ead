// Nothing passes through anything, however small, thin or fast.
#include "stage.h"

typedef enum { THICK_BOX, SLAB, SHEET, MESH, FINE_MESH, STATIC_BODY, KINEMATIC_BODY, FLOOR_KINDS } Floor;
typedef enum { BALL, CUBE, PILL, CAN, PLANK, ROCK, DUMBBELL, FORMS } Form;

#define NO_TURN ((sage_quat){0, 0, 0, 1})
#define WIDE 2000.0F

// Its top is at y = 0.
static void open_with_floor(stage *s, Floor kind, uint32_t step_rate)
{
    s->no_floor = true;
    s->step_rate = step_rate;
    s->settings.max_bodies = 256;
    stage_cube(s);
    const float thickness = kind == THICK_BOX ? 20 : kind == SHEET ? 0 : 0.02F;
    const sage_vec3 center = {0, -thickness / 2, 0}, size = {WIDE, thickness, WIDE};
    if (kind <= SHEET) stage_block(s, center, size, NO_TURN);
    if (kind == MESH || kind == FINE_MESH)
        stage_collider(
            s, (sage_shape){.kind = SAGE_SHAPE_MESH, .geometry = stage_plane(s, kind == MESH ? 1 : 60)},
            (sage_transform){.rotation = NO_TURN, .scale = {WIDE, 1, WIDE}});
    stage_open(s);
    if (kind >= STATIC_BODY)
        STAGE_SPAWN(s, "Body", NULL, SAGE_WITH(sage_node, position, center),
                    SAGE_WITH(sage_node, scale, size),
                    BODY(motion, kind == STATIC_BODY ? SAGE_MOTION_STATIC : SAGE_MOTION_KINEMATIC));
}

// The node's scale makes it `size` across.
static sage_entity spawn_form(stage *s, Form form, float size, sage_vec3 at, uint64_t cube)
{
    const sage_shape shapes[] = {SAGE_SPHERE(0.5F),
                                 SAGE_BOX(1, 1, 1),
                                 SAGE_CAPSULE(0.2F, 1),
                                 SAGE_CYLINDER(0.5F, 0.4F),
                                 SAGE_BOX(1, 0.05F, 0.3F),
                                 {.kind = SAGE_SHAPE_HULL, .geometry = cube},
                                 {.kind = SAGE_SHAPE_COMPOUND}};
    const sage_shape left = {.size = {0.3F, 0.3F, 0.3F}, .center.x = -0.35F};
    const sage_shape right = {.kind = SAGE_SHAPE_SPHERE, .size = {0.3F, 0.3F, 0.3F}, .center.x = 0.35F};
    return STAGE_SPAWN(s, "Compound", NULL, SAGE_WITH(sage_node, position, at),
                       SAGE_WITH(sage_node, scale, {size, size, size}), BODY(shape, shapes[form]),
                       BODY(angular_damping, 2), BODY(linear_damping, 0.5F),
                       SAGE_WITH(sage_compound, count, 2), SAGE_WITH(sage_compound, parts[0], left),
                       SAGE_WITH(sage_compound, parts[1], right));
}

static void a_small_ball_rests_on_a_plane_from_any_height(void **state)
{
    stage *s = *state;
    open_with_floor(s, MESH, 0);
    sage_entity balls[100];
    for (int i = 0; i < 100; i++)
        balls[i] = STAGE_SPAWN(s, "Body", NULL, AT((float)i, 1.02F + 0.037F * (float)i, 0),
                               BODY(shape, SAGE_SPHERE(0.05F)));
    stage_run(s->sim, 120);
    for (int i = 0; i < 100; i++) assert_at(balls[i], (float)i, 0.05, 0, 0.011);
}

static void any_body_at_any_speed_stays_above_any_floor(void **state)
{
    stage *s = *state;
    static const float sizes[] = {0.02F, 0.1F, 0.6F, 3}, speeds[] = {0, 6, 45, 499};
    static const uint32_t rates[] = {60, 10, 144};
    for (int run = 0; run < FLOOR_KINDS + 2; run++) {
        const uint64_t cube = stage_cube(s);
        open_with_floor(s, run < FLOOR_KINDS ? (Floor)run : MESH,
                        rates[run < FLOOR_KINDS ? 0 : 1 + run - FLOOR_KINDS]);
        sage_entity bodies[FORMS * 16 * 2];
        for (int i = 0; i < (int)SAGE_COUNT(bodies); i++) {
            const int form = i % FORMS, size = i / FORMS % 4, speed = i / FORMS / 4 % 4, row = i / 15;
            const sage_vec3 at = {(float)(i % 15 - 7) * 40, 3 + 0.131F * (float)(i % 11),
                                  (float)(row - 7) * 40};
            bodies[i] = spawn_form(s, (Form)form, sizes[size], at, cube);
            // The second half spin, and come in at a slant.
            const bool wild = i >= FORMS * 16;
            assert_ok(sage_body_set_velocity(
                bodies[i], sage_vec3_scale(wild ? V(0.3F, -0.95F, 0) : V(0, -1, 0), speeds[speed])));
            if (wild) assert_ok(sage_body_set_angular_velocity(bodies[i], V(20, 5, (float)(i % 80 - 40))));
        }
        stage_run_for(s->sim, 2);
        for (int i = 0; i < (int)SAGE_COUNT(bodies); i++)
            if (!(sage_node_position(bodies[i]).y > -0.011F))
                fail_msg("run %d: body %d is at y = %g", run, i, (double)sage_node_position(bodies[i]).y);
        stage_close(s);
    }
}

static void a_thin_wall_or_ceiling_stops_a_bullet(void **state)
{
    stage *s = *state;
    static const sage_vec3 ways[] = {
        {1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0.6F, 0.64F, 0.48F}, {-0.8F, 0, 0.6F}};
    s->settings.weightless = true;
    for (int side = 0; side < 6; side++) {
        const float at = side % 2 ? 5 : -5;
        const int axis = side / 2;
        stage_block(s, V(axis == 0 ? at : 0, axis == 1 ? at + 6 : 6, axis == 2 ? at : 0),
                    V(axis == 0 ? 0.01F : 11, axis == 1 ? 0.01F : 11, axis == 2 ? 0.01F : 11), NO_TURN);
    }
    sage_entity bullets[60];
    for (int i = 0; i < 60; i++)
        bullets[i] = STAGE_SPAWN(s, "Body", NULL, AT(0.1F * (float)i - 3, 4 + 0.07F * (float)i, 0),
                                 BODY(shape, SAGE_SPHERE(0.01F + 0.0005F * (float)i)), BODY(restitution, 1),
                                 BODY(velocity, sage_vec3_scale(ways[i % 5], 10 + 8.1F * (float)i)));
    stage_check_rollback(s, 120);
    for (int i = 0; i < 60; i++) assert_at(bullets[i], 0, 6, 0, 5);
}

static void a_bullet_hits_a_loose_plate_and_another_bullet(void **state)
{
    stage *s = *state;
    for (int i = 0; i < 20; i++) {
        const float speed = 20 + 24 * (float)i;
        s->settings = (sage_physics_settings){.weightless = true, .max_bodies = 8};
        const sage_entity bullet = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(shape, SAGE_SPHERE(0.02F)),
                                               BODY(velocity, {speed, 0, 0}), BODY(linear_damping, 0));
        const sage_entity plate =
            STAGE_SPAWN(s, "Body", NULL, AT(3.3F, 5, 0), BODY(shape, SAGE_BOX(0.02F, 1, 1)),
                        BODY(asleep, i % 2 == 0), BODY(linear_damping, 0));
        sage_entity duel[2];
        for (int side = 0; side < 2; side++)
            duel[side] =
                STAGE_SPAWN(s, "Body", NULL, AT(side ? 4.1F : -4, 9, 0), BODY(shape, SAGE_SPHERE(0.03F)),
                            BODY(velocity, {side ? -speed : speed, 0, 0}));
        stage_run(s->sim, 30);
        assert_near(SAGE_GET(bullet, sage_body)->velocity.x, speed / 2, 0.01F * speed);
        assert_near(SAGE_GET(plate, sage_body)->velocity.x, speed / 2, 0.01F * speed);
        assert_at(duel[0], 0, 9, 0, 0.2);
        assert_at(duel[1], 0, 9, 0, 0.2);
        stage_close(s);
    }
}

static void a_falling_stack_lands_in_its_order(void **state)
{
    stage *s = *state;
    for (int run = 1; run <= 8; run++) {
        open_with_floor(s, MESH, 0);
        sage_entity crates[5];
        for (int i = 0; i < 5; i++)
            crates[i] =
                STAGE_SPAWN(s, "Body", NULL, AT(3, 4 + 0.21F * (float)i, 1),
                            BODY(shape, SAGE_BOX(3, 0.2F, 3)), BODY(velocity, {0, -5 * (float)run, 0}));
        stage_run(s->sim, 120);
        assert_near(sage_node_position(crates[0]).y, 0.1, 0.03);
        for (int i = 1; i < 5; i++)
            assert_near(sage_node_position(crates[i]).y - sage_node_position(crates[i - 1]).y, 0.2, 0.05);
        stage_close(s);
    }
}

static void a_thin_kinematic_paddle_hits_what_is_in_its_way(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 24; run++) {
        const float speed = 2 + 4 * (float)(run / 2 % 12);
        const bool swings = run % 2;
        s->settings = (sage_physics_settings){.weightless = true, .max_bodies = 8};
        const sage_entity paddle =
            STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(shape, SAGE_BOX(0.02F, 1, 8)),
                        BODY(motion, SAGE_MOTION_KINEMATIC));
        const sage_entity ball = STAGE_SPAWN(s, "Body", NULL, AT(1.03F, 5, 2),
                                             BODY(shape, SAGE_SPHERE(0.05F)), BODY(asleep, true));
        for (int step = 1; (float)(step - 2) * speed / 60 < 1.2F; step++) {
            const float gone = (float)step * speed / 60;
            assert_ok(
                swings ? sage_node_set_rotation(paddle, sage_quat_from_axis_angle(V(0, 1, 0), gone / 2.25F))
                       : sage_node_set_position(paddle, V(gone, 5, 0)));
            stage_run(s->sim, 1);
        }
        if (sage_vec3_length(SAGE_GET(ball, sage_body)->velocity) < 0.8F * speed)
            fail_msg("run %d missed", run);
        stage_close(s);
    }
}

static void a_blade_pushes_a_whole_row_of_crates(void **state)
{
    stage *s = *state;
    for (int run = 1; run <= 5; run++) {
        const sage_entity blade =
            STAGE_SPAWN(s, "Body", NULL, AT(-1, 3, 0), BODY(shape, SAGE_BOX(0.1F, 6, 30)),
                        BODY(motion, SAGE_MOTION_KINEMATIC));
        sage_entity crates[20];
        for (int i = 0; i < 20; i++)
            crates[i] = STAGE_SPAWN(s, "Body", NULL, AT(0.55F * (float)i, 0.25F, 0),
                                    BODY(shape, SAGE_BOX(0.5F, 0.5F, 0.5F)));
        for (int step = 1; sage_node_position(blade).x < 8; step++) {
            assert_ok(sage_node_set_position(blade, V(5 * (float)(run * step) / 60 - 1, 3, 0)));
            stage_run(s->sim, 1);
        }
        for (int i = 0; i < 20; i++) assert_true(sage_node_position(crates[i]).x > 8);
        stage_close(s);
    }
}

static void a_kinematic_body_that_is_only_put_in_place_hits_nothing_on_the_way(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 10; run++) {
        const int how = run % 5;
        const sage_vec3 far = {run < 5 && how < 4 ? 6 : 40, 1, 0};
        const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(2, 0.5F, 0));
        const sage_entity bystander = STAGE_SPAWN(s, "Walker", NULL, AT(4, 0, 0));
        const sage_entity owner =
            STAGE_SPAWN(s, how == 1 ? "Body" : "Walker", NULL, AT(how == 3 ? far.x : 0, 0.5F, 3));
        const sage_entity sword =
            STAGE_SPAWN(s, "Body", NULL, AT(0, 0.6F, 0), BODY(motion, SAGE_MOTION_KINEMATIC));
        if (how < 2) assert_ok(sage_node_attach(sword, owner, SAGE_KEEP_WORLD));
        if (how != 2) stage_run(s->sim, 20);
        if (how < 2) assert_ok(sage_node_set_position(owner, V(far.x, 0.5F, 3)));
        if (how == 2 || how == 4) assert_ok(sage_node_set_position(sword, far));
        if (how == 3) assert_ok(sage_node_attach(sword, owner, SAGE_KEEP_LOCAL));
        stage_run(s->sim, 20);
        assert_near(sage_node_position(sword).x, far.x, 0.01);
        assert_at(crate, 2, 0.5, 0, 0.02);
        assert_at(bystander, 4, 0, 0, 0.03);
        stage_close(s);
    }
}

static void a_body_under_a_press_or_a_great_weight_stays_above_the_floor(void **state)
{
    stage *s = *state;
    static const float speeds[] = {0.3F, 2, 12, 60};
    for (int run = 0; run < 3 * 4 * 2; run++) {
        const Floor kind = (Floor[]){MESH, SHEET, STATIC_BODY}[run % 3];
        const float speed = speeds[run / 3 % 4];
        const bool kinematic = run < 12;
        const uint64_t cube = stage_cube(s);
        open_with_floor(s, kind, 0);
        sage_entity bodies[FORMS * 2];
        for (int i = 0; i < FORMS * 2; i++)
            bodies[i] = spawn_form(s, (Form)(i / 2), i % 2 ? 0.1F : 0.5F, V((float)i - 7, 0.26F, 0.2F), cube);
        stage_run(s->sim, 40);
        const sage_entity press =
            STAGE_SPAWN(s, "Body", NULL, AT(0, 1.6F, 0), BODY(shape, SAGE_BOX(20, 2, 4)), BODY(mass, 50000),
                        BODY(motion, kinematic ? SAGE_MOTION_KINEMATIC : SAGE_MOTION_DYNAMIC));
        if (!kinematic) assert_ok(sage_body_set_velocity(press, V(0, -speed, 0)));
        for (int step = 1; step < 150; step++) {
            if (kinematic)
                assert_ok(
                    sage_node_set_position(press, V(0, fmaxf(1.6F - speed * (float)step / 60, 0.95F), 0)));
            stage_run(s->sim, 1);
        }
        assert_ok(sage_entity_despawn(press));
        stage_run(s->sim, 40);
        for (int i = 0; i < FORMS * 2; i++)
            if (!(sage_node_position(bodies[i]).y > -0.011F))
                fail_msg("run %d: body %d is at y = %g", run, i, (double)sage_node_position(bodies[i]).y);
        stage_close(s);
    }
}

static void a_crate_rides_a_fast_lift_and_a_slow_belt(void **state)
{
    stage *s = *state;
    static const sage_vec3 pulls[] = {{0, 8, 0}, {0, -6, 0}, {3, 0, 0}};
    for (size_t run = 0; run <= SAGE_COUNT(pulls); run++) {
        s->no_floor = true;
        const sage_entity lift =
            STAGE_SPAWN(s, "Body", NULL, AT(0, -0.01F, 0), BODY(shape, SAGE_BOX(2, 0.02F, 2)),
                        BODY(motion, SAGE_MOTION_KINEMATIC));
        const sage_entity crate =
            STAGE_SPAWN(s, "Body", NULL, AT(0, 0.1F, 0), BODY(shape, SAGE_BOX(0.2F, 0.2F, 0.2F)),
                        BODY(linear_damping, 0));
        sage_vec3 at = {0};
        for (int step = 1; step <= 600; step++) {
            const float time = (float)step / 60;
            at = run < SAGE_COUNT(pulls) ? sage_vec3_scale(pulls[run], time * time / 2)
                                         : V(0.02F * time, 0, 0);
            assert_ok(sage_node_set_position(lift, V(at.x, at.y - 0.01F, 0)));
            stage_run(s->sim, 1);
        }
        assert_at(crate, at.x, at.y + 0.1F, 0, run < SAGE_COUNT(pulls) ? 0.05 : 0.002);
        stage_close(s);
    }
}

// Each lands on the seam of two others, which it hits at the same instant.
static void ties_between_hits_roll_back_exactly(void **state)
{
    stage *s = *state;
    for (int i = 0; i < 144; i++) {
        const int layer = i / 36, row = i % 36 / 6;
        STAGE_SPAWN(s, "Body", NULL,
                    AT((float)(i % 6) + 0.5F * (float)layer, 0.5F + 9 * (float)layer, (float)row),
                    BODY(velocity, {0, layer ? -60 : 0, 0}),
                    BODY(motion, layer ? SAGE_MOTION_DYNAMIC : (sage_motion)(i % 3)));
    }
    stage_check_rollback(s, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_small_ball_rests_on_a_plane_from_any_height),
        STAGE_TEST(any_body_at_any_speed_stays_above_any_floor),
        STAGE_TEST(a_thin_wall_or_ceiling_stops_a_bullet),
        STAGE_TEST(a_bullet_hits_a_loose_plate_and_another_bullet),
        STAGE_TEST(a_falling_stack_lands_in_its_order),
        STAGE_TEST(a_thin_kinematic_paddle_hits_what_is_in_its_way),
        STAGE_TEST(a_blade_pushes_a_whole_row_of_crates),
        STAGE_TEST(a_kinematic_body_that_is_only_put_in_place_hits_nothing_on_the_way),
        STAGE_TEST(a_body_under_a_press_or_a_great_weight_stays_above_the_floor),
        STAGE_TEST(a_crate_rides_a_fast_lift_and_a_slow_belt),
        STAGE_TEST(ties_between_hits_roll_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
