// A surface made of pieces is as smooth as one made of a single box, and real edges still count.
#include "stage.h"

#define NO_TURN ((sage_quat){0, 0, 0, 1})

typedef enum {
    ONE_BOX,
    TWO_BOXES,
    BOX_TILES,
    UNEVEN_TILES, // of other sizes and thicknesses in each row, with hairline gaps
    HULL_TILES,
    PLANE_TILES,
    CUBE_MESH_TILES,
    ONE_MESH,
    MIXED_TILES,
    STATIC_BODIES,
    KINEMATIC_BODIES,
    PAVINGS
} Paving;

// From x = -4 to 28 and z = -2 to 2, with its top at y = 0, all turned by `turn`.
static void pave(stage *s, Paving paving, sage_quat turn)
{
    const sage_shape box = {0}, hull = {.kind = SAGE_SHAPE_HULL, .geometry = stage_cube(s)};
    const sage_shape cube = {.kind = SAGE_SHAPE_MESH, .geometry = hull.geometry};
    const sage_shape plane = {
        .kind = SAGE_SHAPE_MESH, .center.y = 0.5F, .geometry = stage_plane(s, paving == ONE_MESH ? 24 : 1)};
    const sage_shape shapes[PAVINGS] = {
        [HULL_TILES] = hull, [PLANE_TILES] = plane, [CUBE_MESH_TILES] = cube, [ONE_MESH] = plane};
    const sage_shape mixed[] = {box, plane, hull, cube};
    const bool whole = paving == ONE_BOX || paving == ONE_MESH;
    const int rows = whole || paving == TWO_BOXES ? 1 : 2;
    s->no_floor = true;
    s->settings.max_bodies = 128;
    for (int row = 0; row < rows; row++) {
        const float width = 4 / (float)rows, gap = paving == UNEVEN_TILES ? 0.001F : 0;
        float x = -4;
        for (int i = 0; x < 28; i++) {
            float length = whole ? 32.0f : paving == TWO_BOXES ? (i ? 26.0f : 6.0f) : 1.0f;
            if (paving == UNEVEN_TILES) length = 0.7F + 0.31F * (float)((i + row) % 4);
            const float depth = paving == UNEVEN_TILES && i % 2 ? 0.05F : 1;
            const sage_vec3 center = {x + length / 2, -depth / 2, width * ((float)row + 0.5F) - 2};
            const sage_transform place = {
                sage_quat_rotate(turn, center), turn, {length - gap, depth, width - gap}};
            if (paving < STATIC_BODIES)
                stage_collider(s, paving == MIXED_TILES ? mixed[(i + row) % 4] : shapes[paving], place);
            else
                STAGE_SPAWN(
                    s, "Body", NULL, SAGE_WITH(sage_node, position, place.position),
                    SAGE_WITH(sage_node, rotation, turn), SAGE_WITH(sage_node, scale, place.scale),
                    BODY(motion, paving == STATIC_BODIES ? SAGE_MOTION_STATIC : SAGE_MOTION_KINEMATIC));
            x += length;
        }
    }
}

typedef struct {
    sage_shape shape;
    float speed, start, drop;
} Slide;

typedef struct {
    float travel, rise, veer;
} Outcome;

// It settles and is then shoved. Gravity is turned with the floor.
static Outcome slide(stage *s, Paving paving, sage_quat turn, const Slide *how)
{
    s->settings.gravity = sage_quat_rotate(turn, V(0, -9.81F, 0));
    pave(s, paving, turn);
    const sage_quat back = sage_quat_inverse(turn);
    const float half = how->shape.size.y / 2;
    const sage_entity body = STAGE_SPAWN(
        s, "Body", NULL,
        SAGE_WITH(sage_node, position, sage_quat_rotate(turn, V(how->start, half + how->drop, 0.013F))),
        SAGE_WITH(sage_node, rotation, turn), BODY(shape, how->shape));
    stage_run(s->sim, 50);
    assert_ok(sage_body_set_velocity(body, sage_quat_rotate(turn, V(how->speed, 0, 0))));
    Outcome outcome = {0};
    for (int step = 0; step < 100; step++) {
        stage_run(s->sim, 1);
        const sage_vec3 at = sage_quat_rotate(back, sage_node_position(body));
        outcome = (Outcome){at.x - how->start, fmaxf(outcome.rise, at.y - half), at.z - 0.013F};
    }
    stage_close(s);
    return outcome;
}

static void check_slide(stage *s, sage_quat turn, const Slide *how)
{
    const Outcome control = slide(s, ONE_BOX, turn, how);
    for (Paving paving = TWO_BOXES; paving < PAVINGS; paving++) {
        const Outcome outcome = slide(s, paving, turn, how);
        // Friction at several contacts turns a body a little, so it may veer.
        if (fabsf(outcome.travel - control.travel) > 0.01F + 0.02F * control.travel ||
            outcome.rise > control.rise + 0.004F || fabsf(outcome.veer) > 0.02F + 0.04F * control.travel)
            fail_msg("paving %d, shape %d of %g m at %g m/s: went %g m, rose %g and veered %g; on one box "
                     "%g, %g, %g",
                     paving, how->shape.kind, (double)how->shape.size.x, (double)how->speed,
                     (double)outcome.travel, (double)outcome.rise, (double)outcome.veer,
                     (double)control.travel, (double)control.rise, (double)control.veer);
    }
}

static void a_crate_slides_over_a_seam_as_on_one_box(void **state)
{
    const Slide how = {SAGE_BOX(0.5F, 0.5F, 0.5F), .speed = 8, .drop = 0.3F};
    const Outcome outcome = slide(*state, TWO_BOXES, NO_TURN, &how);
    assert_near(outcome.travel, 6.13, 0.03);
    assert_near(outcome.rise, 0, 0.001);
}

static void every_shape_and_speed_slides_over_every_paving(void **state)
{
    static const sage_shape shapes[] = {SAGE_BOX(0.5F, 0.5F, 0.5F), SAGE_BOX(0.08F, 0.05F, 0.08F),
                                        SAGE_BOX(2.5F, 0.3F, 1.2F), SAGE_SPHERE(0.04F),
                                        SAGE_SPHERE(0.4F),          SAGE_CYLINDER(0.2F, 0.1F)};
    static const float speeds[] = {1.5F, 8, 15};
    for (size_t i = 0; i < SAGE_COUNT(shapes) * SAGE_COUNT(speeds); i++) {
        const sage_shape shape = shapes[i / 3];
        // The first seam is just ahead, at x = 2.
        const Slide how = {shape, speeds[i % 3], 1.93F - shape.size.x / 2 - 0.011F * (float)(i % 5),
                           0.07F * (float)(i % 4)};
        check_slide(*state, NO_TURN, &how);
    }
}

static void walls_and_tilted_floors_are_smooth_too(void **state)
{
    const sage_quat turns[] = {sage_quat_from_axis_angle(V(1, 0, 0), SAGE_PI_F / 2),
                               sage_quat_from_axis_angle(V(0.48F, 0.6F, 0.64F), 0.7F)};
    for (size_t i = 0; i < SAGE_COUNT(turns); i++) {
        check_slide(*state, turns[i], &(Slide){SAGE_BOX(0.5F, 0.5F, 0.5F), 8, 0.4F, 0.2F});
        check_slide(*state, turns[i], &(Slide){SAGE_SPHERE(0.1F), 6, 0.4F, 0.2F});
    }
}

static void a_crate_at_rest_against_a_seam_can_be_pushed_over_it(void **state)
{
    stage *s = *state;
    for (Paving paving = ONE_BOX; paving < PAVINGS; paving++) {
        pave(s, paving, NO_TURN);
        const sage_entity crate =
            STAGE_SPAWN(s, "Body", NULL, AT(1.5F, 0.9F, 0), BODY(shape, SAGE_BOX(1, 0.5F, 1)));
        stage_run(s->sim, 90);
        for (int step = 0; step < 120; step++) {
            assert_ok(sage_body_add_force(crate, V(6, 0, 0)));
            stage_run(s->sim, 1);
        }
        assert_at(crate, 3.63, 0.25, 0, 0.05);
        stage_close(s);
    }
}

// A wedge rises from the floor at x = 0 to a landing at x = 4.
static void a_ramp_has_no_edge_at_its_foot_or_its_top(void **state)
{
    stage *s = *state;
    static const sage_vec3 wedge[] = {{0, 0, -2}, {0, 0, 2},     {4, 0, -2},
                                      {4, 0, 2},  {4, 0.5F, -2}, {4, 0.5F, 2}};
    for (int run = 0; run < 24; run++) {
        const sage_shape ramp = {.kind = SAGE_SHAPE_HULL,
                                 .geometry = stage_geometry(s, &(sage_geometry){wedge, .point_count = 6})};
        stage_collider(s, ramp, sage_transform_identity());
        stage_block(s, V(24, 0.25F, 0), V(40, 0.5F, 4), NO_TURN);
        const sage_shape shape =
            run % 2 ? (sage_shape)SAGE_BOX(0.5F, 0.25F, 0.5F) : (sage_shape)SAGE_SPHERE(0.125F);
        const sage_entity body = STAGE_SPAWN(s, "Body", NULL, AT(-1 - 0.011F * (float)run, 0.3F, 0),
                                             BODY(shape, shape), BODY(friction, 0), BODY(linear_damping, 0));
        stage_run(s->sim, 40);
        const float speed = 4 + 0.25F * (float)run;
        assert_ok(sage_body_set_velocity(body, V(speed, 0, 0)));
        stage_run(s->sim, 150);
        // What the climb leaves of its speed, less a little for the two bends.
        const float left = sqrtf(speed * speed - 2 * 9.81F * 0.5F);
        assert_near(SAGE_GET(body, sage_body)->velocity.x, 0.96F * left, 0.05F * left);
        stage_close(s);
    }
}

static void a_real_step_stops_a_crate_and_a_real_ledge_drops_it(void **state)
{
    stage *s = *state;
    static const float heights[] = {0.05F, 0.1F, 0.3F};
    for (int run = 0; run < 6; run++) {
        const sage_shape step = {.kind = run % 2 ? SAGE_SHAPE_MESH : SAGE_SHAPE_BOX,
                                 .geometry = run % 2 ? stage_cube(s) : 0};
        const float height = heights[run / 2];
        stage_collider(s, step, (sage_transform){{3, height / 2, 0}, NO_TURN, {2, height, 8}});
        const sage_entity below =
            STAGE_SPAWN(s, "Body", NULL, AT(1.2F, 0.1F, 0), BODY(shape, SAGE_BOX(1, 0.2F, 1)),
                        BODY(velocity, {2.5F, 0, 0}));
        const sage_entity above = STAGE_SPAWN(s, "Body", NULL, AT(3, height + 0.1F, 2),
                                              BODY(shape, SAGE_SPHERE(0.1F)), BODY(velocity, {1.5F, 0, 0}));
        stage_run(s->sim, 150);
        assert_at(below, 1.5, 0.1, 0, 0.03);
        assert_near(sage_node_position(above).y, 0.1, 0.015);
        stage_close(s);
    }
}

static void sliding_over_tiles_rolls_back_exactly(void **state)
{
    stage *s = *state;
    for (Paving paving = MIXED_TILES; paving < PAVINGS; paving++) {
        pave(s, paving, NO_TURN);
        for (int i = 0; i < 12; i++)
            STAGE_SPAWN(s, "Body", NULL, AT((float)i, 0.3F, (float)(i % 3 - 1)),
                        BODY(velocity, {(float)(14 - i), 0, 0}),
                        BODY(shape, {.kind = (sage_shape_kind)(i % 4), .size = {0.4F, 0.5F, 0.4F}}));
        stage_check_rollback(s, 60);
        stage_close(s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_crate_slides_over_a_seam_as_on_one_box),
        STAGE_TEST(every_shape_and_speed_slides_over_every_paving),
        STAGE_TEST(walls_and_tilted_floors_are_smooth_too),
        STAGE_TEST(a_crate_at_rest_against_a_seam_can_be_pushed_over_it),
        STAGE_TEST(a_ramp_has_no_edge_at_its_foot_or_its_top),
        STAGE_TEST(a_real_step_stops_a_crate_and_a_real_ledge_drops_it),
        STAGE_TEST(sliding_over_tiles_rolls_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
