// Bounces, stacks and crowds: what should move does, what should rest does, and there is room for it all.
#include "stage.h"

static void equal_balls_swap_speeds_however_slowly_they_meet(void **state)
{
    stage *s = *state;
    static const float speeds[] = {0.1F, 0.3F, 0.9F, 3, 40};
    for (int run = 0; run < 30; run++) {
        const float speed = speeds[run % 5], radius = run / 5 % 2 ? 0.03F : 0.5F;
        // On a floor with no friction, as on a table; or in space, head-on along Y.
        const bool in_space = run >= 20;
        const sage_vec3 way = in_space ? V(0, 1, 0) : V(1, 0, 0);
        s->settings = (sage_physics_settings){.weightless = in_space, .max_bodies = 4};
        s->step_rate = run / 10 == 1 ? 20 : 60;
        sage_entity balls[2];
        for (int i = 0; i < 2; i++) {
            const sage_vec3 at =
                sage_vec3_scale(way, (float)i * (2 * radius + speed * (0.2F + 0.003F * (float)run)));
            balls[i] =
                STAGE_SPAWN(s, "Body", NULL, AT(at.x, at.y + radius + (in_space ? 1 : 0), 0),
                            BODY(shape, SAGE_SPHERE(radius)), BODY(restitution, 1), BODY(friction, 0),
                            BODY(linear_damping, 0), BODY(velocity, sage_vec3_scale(way, i ? 0 : speed)));
        }
        for (int step = 0;
             step < 30 && sage_vec3_dot(SAGE_GET(balls[1], sage_body)->velocity, way) < speed / 2; step++)
            stage_run(s->sim, 1);
        assert_near(sage_vec3_dot(SAGE_GET(balls[0], sage_body)->velocity, way), 0, 0.01F + 0.02F * speed);
        assert_near(sage_vec3_dot(SAGE_GET(balls[1], sage_body)->velocity, way), speed,
                    0.01F + 0.02F * speed);
        stage_close(s);
    }
}

static void a_perfect_ball_bounces_no_higher_than_it_fell(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 12; run++) {
        const float radius = run % 2 ? 0.03F : 0.4F, height = 0.5F + 0.83F * (float)run;
        const sage_entity ball =
            STAGE_SPAWN(s, "Body", NULL, AT(0, radius + height, 0), BODY(shape, SAGE_SPHERE(radius)),
                        BODY(restitution, 1), BODY(linear_damping, 0));
        stage_run_for(s->sim, 8);
        float top = 0;
        for (int step = 0; step < 180; step++) {
            stage_run(s->sim, 1);
            top = fmaxf(top, sage_node_position(ball).y - radius);
        }
        assert_near(top, height, 0.1F * height + 0.3F);
        stage_close(s);
    }
}

static size_t count_awake(sage_sim *sim)
{
    size_t count = 0;
    SAGE_EACH (body, sim, .behavior = &sage_body) count += !SAGE_GET(body, sage_body)->asleep;
    return count;
}

static void bouncy_piles_settle(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 6; run++) {
        // Those that lose nothing in a bounce are laid down, and the others dropped.
        const float restitution = run % 2 ? 1 : 0.6F, gap = run % 2 ? 0 : 0.3F;
        s->step_rate = (uint32_t[]){60, 20, 240}[run / 2];
        for (int i = 0; i < 36; i++) {
            const int layer = i / 9, row = i % 9 / 3;
            STAGE_SPAWN(s, "Body", NULL, AT((float)(i % 3), 0.5F + (1 + gap) * (float)layer, (float)row),
                        BODY(restitution, restitution));
        }
        stage_run_for(s->sim, 10);
        assert_int_equal(count_awake(s->sim), 0);
        stage_close(s);
    }
}

static void what_is_dropped_on_uneven_ground_falls_asleep(void **state)
{
    stage *s = *state;
    enum { CELLS = 40, SIDE = CELLS + 1 };
    static sage_vec3 points[SIDE * SIDE];
    static uint32_t indices[6 * CELLS * CELLS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        const uint32_t column = i % SIDE, row = i / SIDE;
        const float x = (float)column - 20, z = (float)row - 20;
        points[i] = V(x, 0.15F * sage_sinf(0.7F * x) * sage_cosf(0.9F * z), z);
        const uint32_t corners[] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
        for (size_t corner = 0; corner < 6 && column < CELLS && row < CELLS; corner++)
            indices[count++] = corners[corner];
    }
    const uint64_t ground = stage_geometry(s, &(sage_geometry){points, indices, SIDE * SIDE, count});
    stage_collider(s, (sage_shape){.kind = SAGE_SHAPE_MESH, .geometry = ground}, sage_transform_identity());
    s->no_floor = true;
    const sage_shape shapes[] = {SAGE_BOX(1.2F, 0.075F, 0.6F), SAGE_BOX(0.6F, 0.6F, 0.6F)};
    for (int i = 0; i < 100; i++) {
        const int row = i / 10;
        STAGE_SPAWN(s, "Body", NULL, AT(3.1F * (float)(i % 10) - 15, 1.2F, 3.3F * (float)row - 15),
                    BODY(shape, shapes[i % 2]),
                    SAGE_WITH(sage_node, rotation, sage_quat_from_euler((float)i, 0.3F * (float)i, 0)));
    }
    stage_run_for(s->sim, 25);
    assert_int_equal(count_awake(s->sim), 0);
}

static void a_character_stands_calmly_on_light_crates(void **state)
{
    stage *s = *state;
    for (int run = 0; run < 12; run++) {
        const int crates = 1 + run % 3;
        const float x = run / 3 % 2 ? 0.3F : 0;
        for (int i = 0; i < crates; i++)
            STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F + (float)i, 0), BODY(mass, run < 6 ? 1 : 0.1F));
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(x, (float)crates + 0.1F, 0));
        stage_run_for(s->sim, 6);
        assert_at(walker, x, crates, 0, 0.08);
        if (crates == 1) assert_int_equal(count_awake(s->sim), 0);
        stage_close(s);
    }
}

static void ten_crates_stand_at_any_step_rate(void **state)
{
    stage *s = *state;
    static const uint32_t rates[] = {60, 10, 15, 24, 30, 45, 59, 120};
    static const float sizes[] = {0.5F, 0.15F, 1};
    for (size_t run = 0; run < SAGE_COUNT(rates) * SAGE_COUNT(sizes); run++) {
        const float size = sizes[run % 3];
        s->step_rate = rates[run / 3];
        s->settings.max_bodies = 16;
        sage_entity top = {0};
        for (int i = 0; i < 10; i++)
            top = STAGE_SPAWN(s, "Body", NULL,
                              AT(0.01F * size * (float)(i % 3), size * (0.5F + 1.01F * (float)i), 0),
                              BODY(shape, SAGE_BOX(size, size, size)));
        stage_run_for(s->sim, 10);
        if (fabsf(sage_node_position(top).y - 9.5F * size) > 0.06F || count_awake(s->sim))
            fail_msg("%g m crates at %u steps a second: the top is at %g, and %zu are awake", (double)size,
                     s->step_rate, (double)sage_node_position(top).y, count_awake(s->sim));
        stage_close(s);
    }
}

static void a_stack_that_never_sleeps_stands_and_rolls_back(void **state)
{
    stage *s = *state;
    sage_entity top = {0};
    for (int i = 0; i < 14; i++)
        top = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.25F + 0.5F * (float)i, 0),
                          BODY(shape, SAGE_BOX(0.5F, 0.5F, 0.5F)), BODY(never_sleeps, true));
    stage_check_rollback(s, 50);
    stage_run(s->sim, 1000);
    assert_at(top, 0, 6.75, 0, 0.05);
}

static void a_force_acts_throughout_a_long_step(void **state)
{
    stage *s = *state;
    s->step_rate = 10;
    s->settings.weightless = true;
    const sage_entity body =
        STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(linear_damping, 0), BODY(angular_damping, 0));
    assert_ok(sage_body_add_force(body, V(30, 0, 0)));
    assert_ok(sage_body_add_torque(body, V(0, 1, 0)));
    stage_check_rollback(s, 5);
    assert_near(SAGE_GET(body, sage_body)->velocity.x, 3, 1e-4);
    assert_near(SAGE_GET(body, sage_body)->angular_velocity.y, 0.6, 1e-4);
}

static void what_drifts_slowly_in_the_air_does_not_fall_asleep(void **state)
{
    stage *s = *state;
    const sage_entity drifter = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(gravity_scale, 0),
                                            BODY(linear_damping, 0), BODY(velocity, {0.01F, 0, 0}));
    const sage_entity feather =
        STAGE_SPAWN(s, "Body", NULL, AT(3, 5, 0), BODY(gravity_scale, 0.002F), BODY(linear_damping, 0));
    const sage_entity still = STAGE_SPAWN(s, "Body", NULL, AT(6, 5, 0), BODY(gravity_scale, 0));
    stage_check_rollback(s, 600);
    assert_at(drifter, 0.1, 5, 0, 0.001);
    assert_at(feather, 3, 5 - 0.981, 0, 0.01);
    assert_true(SAGE_GET(still, sage_body)->asleep);
}

static void spawn_block(stage *s, int side, int layers)
{
    for (int i = 0; i < side * side * layers; i++) {
        const int layer = i / (side * side), row = i / side % side;
        STAGE_SPAWN(s, "Body", NULL, AT((float)(i % side), 0.5F + (float)layer, (float)row));
    }
}

static void assert_none_sank(sage_sim *sim)
{
    SAGE_EACH (body, sim, .behavior = &sage_body) assert_true(sage_node_position(body).y > 0.45F);
}

static void thousands_of_touching_crates_all_stay_up(void **state)
{
    stage *s = *state;
    spawn_block(s, 70, 1);
    stage_run(s->sim, 35);
    assert_none_sank(s->sim);
    stage_close(s);
    spawn_block(s, 12, 8);
    stage_check_rollback(s, 5);
    stage_run(s->sim, 25);
    assert_none_sank(s->sim);
}

// Every ball touches every other: far more contacts than a world of this size starts with.
static void bodies_spawned_in_one_spot_all_meet(void **state)
{
    stage *s = *state;
    const sage_entity far_off =
        STAGE_SPAWN(s, "Jointed", NULL, AT(20, 5, 0), JOINT(kind, SAGE_JOINT_HINGE), JOINT(anchor, {2, 0, 0}),
                    JOINT(axis, {0, 0, 1}), BODY(shape, SAGE_BOX(1, 2, 3)));
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(-20, 0, 0), WALKER(walk, {0, 0, 1}));
    stage_run(s->sim, 20);
    sage_snapshot *before = sage_snapshot_create(s->sim);
    assert_ok(sage_sim_snapshot(s->sim, before));
    stage_run(s->sim, 5);
    const sage_vec3 swung = sage_node_position(far_off), walked = sage_node_position(walker);
    assert_ok(sage_sim_restore(s->sim, before));
    sage_snapshot_destroy(before);

    for (int i = 0; i < 260; i++)
        STAGE_SPAWN(s, "Body", NULL, AT(0.001F * (float)i, 9, 0.001F * (float)(i % 17)),
                    BODY(shape, SAGE_SPHERE(0.5F)));
    stage_check_rollback(s, 5);
    // Growing the room disturbed nothing else.
    assert_at(far_off, swung.x, swung.y, swung.z, 0);
    assert_at(walker, walked.x, walked.y, walked.z, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(equal_balls_swap_speeds_however_slowly_they_meet),
        STAGE_TEST(a_perfect_ball_bounces_no_higher_than_it_fell),
        STAGE_TEST(bouncy_piles_settle),
        STAGE_TEST(what_is_dropped_on_uneven_ground_falls_asleep),
        STAGE_TEST(a_character_stands_calmly_on_light_crates),
        STAGE_TEST(ten_crates_stand_at_any_step_rate),
        STAGE_TEST(a_stack_that_never_sleeps_stands_and_rolls_back),
        STAGE_TEST(a_force_acts_throughout_a_long_step),
        STAGE_TEST(what_drifts_slowly_in_the_air_does_not_fall_asleep),
        STAGE_TEST(thousands_of_touching_crates_all_stay_up),
        STAGE_TEST(bodies_spawned_in_one_spot_all_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
