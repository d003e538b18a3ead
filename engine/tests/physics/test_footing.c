// Characters on stairs, slopes, ledges and seams, and against walls and ceilings, at any step rate.
#include "walkers.h"

enum { STAIRS = 10 };
typedef enum build { BOXES, MESH, OPEN_TREADS, RAMP, BUILDS } build;
typedef struct flight {
    float rise, run;
} flight;

// They rise toward +X from the origin, to a landing.
static void add_stairs(stage *s, flight f, build kind)
{
    sage_vec3 profile[2 * STAIRS + 2] = {{0}};
    uint32_t count = 1;
    for (int i = 0; i < STAIRS; i++) {
        const float x = (float)i * f.run, y = (float)(i + 1) * f.rise,
                    end = i == STAIRS - 1 ? 100 : x + f.run;
        if (kind == BOXES || kind == OPEN_TREADS)
            add_box(s, V(x, kind == BOXES ? 0 : y - 0.04F, -100), V(end, y, 100));
        profile[count++] = V(x, y, 0);
        profile[count++] = V(end, y, 0);
    }
    const sage_vec3 ramp[] = {{-f.run, 0, 0}, profile[count - 2], profile[count - 1]};
    if (kind == MESH) add_profile(s, profile, count);
    if (kind == RAMP) add_profile(s, ramp, 3);
}

static void cross_stairs(stage *s, flight f, build kind, float radius, sage_vec3 walk, float offset)
{
    const float length = STAIRS * f.run + 2, top = STAIRS * f.rise;
    const bool up = walk.x > 0;
    const float start = up ? -1 - offset : length - 1 + offset;
    const sage_entity walker =
        STAGE_SPAWN(s, "Walker", NULL, AT(start, up ? 0 : top, 0), WALKER(radius, radius));
    assert_ok(sage_character_walk(walker, walk));
    // A ramp slows a climber, as its velocity is turned along it.
    const float slowing = kind == RAMP && up ? 1 + f.rise * f.rise / (f.run * f.run) : 1;
    const int steps = steps_in(s, slowing * length / fabsf(walk.x));
    int airborne = 0;
    for (int i = 0; i < steps; i++) {
        stage_run(s->sim, 1);
        airborne += !CHARACTER(walker)->grounded;
    }
    const sage_vec3 end = sage_node_position(walker);
    if (airborne || fabsf(end.y - (up ? top : 0)) > 0.01F || fabsf(end.x - start) < 0.95F * length)
        fail_msg(
            "%g by %g, build %d, radius %g, walking (%g, %g) at %u Hz: airborne %d of %d, ends at (%g, %g)",
            (double)f.rise, (double)f.run, kind, (double)radius, (double)walk.x, (double)walk.z, s->step_rate,
            airborne, steps, (double)end.x, (double)end.y);
    assert_ok(sage_entity_despawn(walker));
}

static void it_stays_grounded_and_keeps_its_speed_on_any_stairs(void **state)
{
    stage *s = *state;
    const flight flights[] = {{0.18F, 0.28F}, {0.1F, 0.4F}, {0.25F, 0.25F}, {0.35F, 0.6F}};
    const float radii[] = {0.35F, 0.12F, 0.6F};
    const sage_vec3 walks[] = {{4, 0, 0}, {1.5F, 0, 0}, {12, 0, 0}, {3, 0, 3}, {2, 0, -6}};
    float offset = 0;
    int tried = 0;
    FOR_EACH (rate, step_rates)
        FOR_EACH (f, flights)
            for (build kind = BOXES; kind < BUILDS; kind++) {
                restage(s, *rate);
                add_stairs(s, *f, kind);
                FOR_EACH (radius, radii)
                    FOR_EACH (walk, walks) {
                        // Every case at 60 steps a second, and a share of them at the others.
                        if (*rate != 60 && tried++ % 7) continue;
                        offset = fmodf(offset + 0.0137F, 0.1F);
                        cross_stairs(s, *f, kind, *radius, sage_vec3_scale(*walk, -1), offset);
                        cross_stairs(s, *f, kind, *radius, *walk, offset);
                    }
            }
}

static void it_can_stand_and_jump_anywhere_on_stairs(void **state)
{
    stage *s = *state;
    for (build kind = BOXES; kind < BUILDS; kind++) {
        restage(s, 60);
        add_stairs(s, (flight){0.18F, 0.28F}, kind);
        for (int steps = 10; steps < 50; steps++) {
            const sage_entity walker =
                STAGE_SPAWN(s, "Walker", NULL, AT(3, 1.8F, 0), WALKER(walk, {-4, 0, 0}));
            stage_run(s->sim, steps);
            const sage_vec3 at = sage_node_position(walker);
            if (steps % 2) {
                assert_ok(sage_character_walk(walker, V(0, 0, 0)));
                stage_run(s->sim, 60);
                assert_at(walker, at.x, at.y, at.z, 0.003);
            }
            assert_ok(sage_character_jump(walker, 5));
            stage_run(s->sim, 6);
            assert_near(sage_node_position(walker).y - at.y, 0.44, 0.01);
            assert_ok(sage_entity_despawn(walker));
        }
    }
}

static void it_climbs_its_step_height_and_no_more_from_any_side(void **state)
{
    stage *s = *state;
    const float limits[] = {0.1F, 0.35F, 0.6F}, speeds[] = {0.2F, 4, 15}, radii[] = {0.2F, 0.5F};
    const sage_vec3 ways[] = {{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0.7071F, 0, -0.7071F}};
    FOR_EACH (rate, step_rates)
        FOR_EACH (limit, limits)
            for (int too_high = 0; too_high < 2; too_high++) {
                const float height = *limit + (too_high ? 0.1F : 0);
                restage(s, *rate);
                add_box(s, V(0.7F, 0, -99), V(99, height, 99));
                add_box(s, V(-99, 0, -99), V(-0.7F, height, 99));
                add_box(s, V(-99, 0, 0.7F), V(99, height, 99));
                FOR_EACH (radius, radii)
                    FOR_EACH (speed, speeds)
                        FOR_EACH (way, ways) {
                            const sage_entity walker = STAGE_SPAWN(
                                s, "Walker", NULL, WALKER(radius, *radius), WALKER(step_height, *limit),
                                WALKER(walk, sage_vec3_scale(*way, *speed)));
                            run_for(s, 1.1F / *speed);
                            if (fabsf(sage_node_position(walker).y - (too_high ? 0 : height)) > 0.01F)
                                fail_msg("%g m for a limit of %g, radius %g, speed %g, way %td, %u Hz: at %g",
                                         (double)height, (double)*limit, (double)*radius, (double)*speed,
                                         way - ways, *rate, (double)sage_node_position(walker).y);
                            assert_ok(sage_entity_despawn(walker));
                        }
            }
}

static void it_falls_from_a_ledge_no_faster_than_gravity(void **state)
{
    stage *s = *state;
    const float heights[] = {0.6F, 1, 5}, speeds[] = {0.5F, 4, 12};
    FOR_EACH (rate, step_rates)
        FOR_EACH (height, heights)
            FOR_EACH (speed, speeds) {
                restage(s, *rate);
                add_box(s, V(-9, 0, -9), V(0, *height, 9));
                const sage_entity walker =
                    STAGE_SPAWN(s, "Walker", NULL, AT(-0.33F, *height, 0), WALKER(walk, {*speed, 0, 0}));
                int airborne = 0;
                for (int i = 0; i < steps_in(s, 3); i++) {
                    stage_run(s->sim, 1);
                    airborne += !CHARACTER(walker)->grounded;
                }
                assert_near(sage_node_position(walker).y, 0, 0.01);
                // It has rolled 0.13 m down the edge by the time that is too steep.
                assert_true(airborne >= steps_in(s, sqrtf(2 * (*height - 0.15F) / 9.81F)) - 2);
            }
}

static void it_follows_any_gentle_slope_down_and_cannot_climb_a_steep_one(void **state)
{
    stage *s = *state;
    const float slopes[] = {10, 30, 49, 52, 65, 85}, speeds[] = {1, 6, 25}, step_heights[] = {0, 0.35F};
    FOR_EACH (rate, step_rates)
        FOR_EACH (slope, slopes) {
            restage(s, *rate);
            const float run = 3 / tanf(*slope * SAGE_PI_F / 180);
            add_profile(s, (sage_vec3[]){{0, 0, 0}, {run, 3, 0}, {99, 3, 0}}, 3);
            const bool gentle = *slope < 50;
            FOR_EACH (speed, speeds)
                FOR_EACH (step, step_heights) {
                    const sage_entity walker = STAGE_SPAWN(
                        s, "Walker", NULL, AT(gentle ? run + 0.3F : -1, gentle ? 3 : 0, 0),
                        WALKER(step_height, *step), WALKER(walk, {gentle ? -*speed : *speed, 0, 0}));
                    for (int i = 0; i < steps_in(s, (run + 1.5F) / *speed); i++) {
                        stage_run(s->sim, 1);
                        assert_true(CHARACTER(walker)->grounded);
                    }
                    assert_near(sage_node_position(walker).y, 0, 0.01);
                    assert_ok(sage_entity_despawn(walker));
                }
        }
}

static void it_stands_in_a_crevice_and_can_jump_out(void **state)
{
    stage *s = *state;
    const float widths[] = {0, 0.5F, 1.5F};
    FOR_EACH (width, widths) {
        restage(s, 60);
        add_profile(s, (sage_vec3[]){{-*width, 5, 0}, {0, 1, 0}, {2, 5, 0}}, 3);
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0.5F, 4, 0));
        run_for(s, 2);
        assert_true(CHARACTER(walker)->grounded);
        const float y = sage_node_position(walker).y;
        assert_ok(sage_character_jump(walker, 5));
        run_for(s, 0.5F);
        assert_near(sage_node_position(walker).y, y + 1.23, 0.02);
    }
}

static void seams_between_tiles_are_as_one_floor(void **state)
{
    stage *s = *state;
    const float speeds[] = {0.7F, 4, 7.4F, 20}, radii[] = {0.1F, 0.35F};
    FOR_EACH (rate, step_rates) {
        restage(s, *rate);
        for (int i = -1; i < 40; i++) {
            const float x = (float)i * 0.5F;
            add_box(s, V(x, 0, -1), V(x + 0.5F, 1, 0));
            add_box(s, V(x, 0, 0), V(x + 0.5F, 1, 1));
            add_box(s, V(x, 1, 1), V(x + 0.5F, 4, 2));
            add_profile(s, (sage_vec3[]){{x, 10, 0}, {x + 0.5F, 10, 0}}, 2);
        }
        FOR_EACH (speed, speeds)
            FOR_EACH (radius, radii)
                for (int lane = 0; lane < 3; lane++) {
                    // On boxes, on meshes, and pressed against a wall of boxes.
                    const sage_vec3 at = {0, lane == 1 ? 10 : 1, lane == 2 ? 0.98F - *radius : 0};
                    const sage_entity walker =
                        STAGE_SPAWN(s, "Walker", NULL, SAGE_WITH(sage_node, position, at),
                                    WALKER(radius, *radius), WALKER(walk, {*speed, 0, lane == 2 ? 1 : 0}));
                    const int steps = steps_in(s, 0.8F);
                    for (int i = 1; i <= steps; i++) {
                        stage_run(s->sim, 1);
                        assert_true(CHARACTER(walker)->grounded);
                        assert_near(sage_node_position(walker).y, at.y, 0.002);
                    }
                    // The seams of a wall deflect it a little.
                    assert_near(sage_node_position(walker).x / *speed, (float)steps / (float)*rate,
                                lane == 2 ? 0.03 : 0.008);
                    assert_ok(sage_entity_despawn(walker));
                }
    }
}

static void no_speed_takes_it_through_a_thin_wall_floor_or_ceiling(void **state)
{
    stage *s = *state;
    const float speeds[] = {5, 60, 499};
    FOR_EACH (rate, step_rates)
        for (int mesh = 0; mesh < 2; mesh++) {
            restage(s, *rate);
            if (mesh) {
                add_profile(s, (sage_vec3[]){{-2, 5, 0}, {2, 5, 0}, {2, 9, 0}, {-2, 9, 0}}, 4);
            } else {
                add_box(s, V(-2, 4.99F, -9), V(2, 5, 9));
                add_box(s, V(2, 5, -9), V(2.01F, 9, 9));
                add_box(s, V(-2, 9, -9), V(2, 9.01F, 9));
            }
            FOR_EACH (speed, speeds) {
                const sage_entity runner =
                    STAGE_SPAWN(s, "Walker", NULL, AT(0, 5, 0), ALONE, WALKER(walk, {*speed, 0, 0}));
                const sage_entity diver =
                    STAGE_SPAWN(s, "Walker", NULL, AT(0, 7, 0), ALONE, WALKER(velocity, {0, -*speed, 0}));
                const sage_entity jumper =
                    STAGE_SPAWN(s, "Walker", NULL, AT(0, 5, 0), ALONE, WALKER(jump, *speed + 3));
                run_for(s, 1.3F);
                assert_at(runner, 2 - 0.37, 5, 0, 0.005);
                assert_at(diver, 0, 5, 0, 0.005);
                assert_at(jumper, 0, 5, 0, 0.005);
            }
        }
}

static void a_jump_has_one_arc_at_any_step_rate(void **state)
{
    stage *s = *state;
    FOR_EACH (rate, step_rates) {
        restage(s, *rate);
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(jump, 5), WALKER(walk, {20, 0, 0}));
        run_for(s, 0.5F);
        assert_at(walker, 10, 1.233, 0, 0.002);
    }
}

static void its_fall_is_capped_whatever_its_gravity(void **state)
{
    stage *s = *state;
    s->no_floor = true;
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(gravity_scale, 1e9F));
    stage_run(s->sim, 60);
    assert_at(walker, 0, -500, 0, 1);
}

static void wander_on_stairs(sage_sim *sim, int step)
{
    const sage_entity walker = sage_sim_find_id(sim, "walker");
    assert_ok(sage_character_walk(walker, V(step < 45 ? 5 : -4, 0, 1)));
    if (step % 40 == 20) assert_ok(sage_character_jump(walker, 2));
}

static void stairs_roll_back(void **state)
{
    stage *s = *state;
    for (build kind = BOXES; kind <= MESH; kind++) {
        restage(s, 60);
        add_stairs(s, (flight){0.18F, 0.28F}, kind);
        STAGE_SPAWN(s, "Walker", "walker", AT(-1, 0, 0), WALKER(report_collisions, true));
        rewind_check(s, wander_on_stairs, 90);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(it_stays_grounded_and_keeps_its_speed_on_any_stairs),
        STAGE_TEST(it_can_stand_and_jump_anywhere_on_stairs),
        STAGE_TEST(it_climbs_its_step_height_and_no_more_from_any_side),
        STAGE_TEST(it_falls_from_a_ledge_no_faster_than_gravity),
        STAGE_TEST(it_follows_any_gentle_slope_down_and_cannot_climb_a_steep_one),
        STAGE_TEST(it_stands_in_a_crevice_and_can_jump_out),
        STAGE_TEST(seams_between_tiles_are_as_one_floor),
        STAGE_TEST(no_speed_takes_it_through_a_thin_wall_floor_or_ceiling),
        STAGE_TEST(a_jump_has_one_arc_at_any_step_rate),
        STAGE_TEST(its_fall_is_capped_whatever_its_gravity),
        STAGE_TEST(stairs_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
