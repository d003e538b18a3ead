// What is attached to a moving body goes along with it.
#include "walkers.h"

#define UNDER(entity) SAGE_WITH(sage_node, parent, (entity).id)

static sage_vec3 place_on(sage_entity carrier, sage_entity rider)
{
    const sage_transform above = sage_node_transform(carrier), own = sage_node_transform(rider);
    return sage_transform_relative(&above, &own).position;
}

// Where physics has it, as a ray from above finds it.
static void assert_body_under(sage_entity entity, float top)
{
    sage_hit hit;
    const sage_ray down = {sage_vec3_add(sage_node_position(entity), V(0, 5, 0)), {0, -1, 0}, 9};
    assert_true(sage_physics_cast_ray(entity.sim, down, (sage_filter){0}, &hit, 1));
    assert_int_equal(hit.entity, entity.id);
    assert_near(hit.distance, 5 - top, 0.002);
}

static sage_entity car(stage *s, const char *name, float z, sage_motion motion)
{
    const sage_entity body = STAGE_SPAWN(s, "Body", name, AT(0, 0.5F, z), BODY(shape, SAGE_BOX(4, 1, 2)),
                                         BODY(motion, motion), BODY(friction, 0), BODY(linear_damping, 0));
    stage_run(s->sim, 1);
    return body;
}

static void drive(sage_entity body, float speed, float spin)
{
    if (SAGE_GET(body, sage_body)->motion == SAGE_MOTION_DYNAMIC) return;
    move_by(body, V(speed, 0, 0));
    const sage_quat turn = sage_quat_from_axis_angle(V(0, 1, 0), spin * sage_sim_dt(body.sim));
    assert_ok(sage_node_set_rotation(body, sage_quat_mul(turn, sage_node_rotation(body))));
}

static void start(sage_entity body, float speed, float spin)
{
    if (SAGE_GET(body, sage_body)->motion != SAGE_MOTION_DYNAMIC) return;
    assert_ok(sage_body_set_velocity(body, V(speed, 0, 0)));
    assert_ok(sage_body_set_angular_velocity(body, V(0, spin, 0)));
}

static const sage_motion motions[] = {SAGE_MOTION_DYNAMIC, SAGE_MOTION_KINEMATIC};

static void a_driver_keeps_its_seat_and_the_car_goes_as_an_empty_one(void **state)
{
    stage *s = *state;
    // Inside, on the roof, above it and beside it.
    const sage_vec3 seats[] = {{0.5F, -0.3F, 0}, {-1, 0.5F, 0.5F}, {0, 1.5F, 0}, {0, -0.5F, 1.5F}};
    const float speeds[] = {5, 40}, spins[] = {0, 2};
    FOR_EACH (rate, step_rates)
        FOR_EACH (motion, motions)
            FOR_EACH (seat, seats)
                for (int i = 0; i < 4; i++) {
                    const float speed = speeds[i & 1], spin = spins[i / 2];
                    restage(s, *rate);
                    const sage_entity cars[] = {car(s, NULL, 0, *motion), car(s, NULL, 20, *motion)};
                    const sage_entity mount =
                        i == 1 || i == 2 ? STAGE_SPAWN(s, "Node", NULL, UNDER(cars[0])) : cars[0];
                    const sage_entity driver = STAGE_SPAWN(s, "Walker", NULL, AT(9, 0, 9));
                    assert_ok(sage_node_attach(driver, mount, SAGE_KEEP_LOCAL));
                    assert_ok(SAGE_SET(driver, sage_node, position, *seat));
                    FOR_EACH (each, cars) start(*each, speed, spin);
                    for (int step = 0; step < steps_in(s, 1); step++) {
                        FOR_EACH (each, cars) drive(*each, speed, spin);
                        assert_ok(sage_node_look_at(driver, V(0, 0, 99)));
                        stage_run(s->sim, 1);
                        assert_near(sage_vec3_distance(place_on(cars[0], driver), *seat), 0, 1e-4);
                        assert_body_under(driver, 1.82F);
                    }
                    assert_true(CHARACTER(driver)->seated);
                    assert_int_equal(CHARACTER(driver)->carrier, cars[0].id);
                    assert_at(cars[0], speed, sage_node_position(cars[1]).y, 0, 0.005);
                }
}

static void an_attached_character_walks_and_jumps_on_deck(void **state)
{
    stage *s = *state;
    FOR_EACH (rate, step_rates)
        FOR_EACH (motion, motions) {
            restage(s, *rate);
            const sage_entity ship = car(s, NULL, 0, *motion);
            const sage_entity sailor = STAGE_SPAWN(s, "Walker", NULL, UNDER(ship), AT(-1, 0.5F, 0));
            start(ship, 20, 0);
            assert_ok(sage_character_walk(sailor, V(1, 0, 0)));
            for (int step = 0; step < steps_in(s, 2); step++) {
                drive(ship, 20, 0);
                if (step == steps_in(s, 0.5F)) assert_ok(sage_character_jump(sailor, 4));
                stage_run(s->sim, 1);
                if (step == steps_in(s, 0.9F)) assert_near(place_on(ship, sailor).y, 1.25, 0.06);
            }
            assert_false(CHARACTER(sailor)->seated);
            assert_int_equal(CHARACTER(sailor)->ground, ship.id);
            assert_near(CHARACTER(sailor)->velocity.x, 1, 0.01);
            assert_near(sage_vec3_distance(place_on(ship, sailor), V(1, 0.5F, 0)), 0, 0.01);
            assert_near(sage_node_position(ship).x, 40, 0.01);
        }
}

static void a_plain_node_that_moves_a_deck_and_a_character_moves_it_once(void **state)
{
    stage *s = *state;
    const sage_entity root = STAGE_SPAWN(s, "Node", NULL, AT(0, 2, 0));
    STAGE_SPAWN(s, "Body", NULL, UNDER(root), KINEMATIC, BODY(shape, SAGE_BOX(4, 1, 4)));
    const sage_entity sailor = STAGE_SPAWN(s, "Walker", NULL, UNDER(root), AT(0, 0.7F, 0));
    for (int step = 0; step < 60; step++) {
        move_by(root, V(5, 2, 0));
        stage_run(s->sim, 1);
    }
    assert_at(sailor, 5, 4.5, 0, 0.01);
    assert_true(CHARACTER(sailor)->grounded);
}

static void a_driver_inside_its_car_cannot_walk_out(void **state)
{
    stage *s = *state;
    const sage_entity body = car(s, NULL, 0, SAGE_MOTION_DYNAMIC);
    const sage_entity driver =
        STAGE_SPAWN(s, "Walker", NULL, UNDER(body), AT(0, -0.2F, 0), WALKER(walk, {3, 0, 0}));
    assert_ok(sage_character_jump(driver, 5));
    stage_run(s->sim, 30);
    assert_near(sage_vec3_distance(place_on(body, driver), V(0, -0.2F, 0)), 0, 1e-4);
}

static void a_detached_driver_keeps_the_speed_and_leaves_the_car_alone(void **state)
{
    stage *s = *state;
    const sage_vec3 seats[] = {{0, -0.2F, 0}, {0, -0.45F, 0.8F}, {0, 3, 3}};
    FOR_EACH (rate, step_rates)
        FOR_EACH (motion, motions)
            FOR_EACH (seat, seats) {
                restage(s, *rate);
                const sage_entity body = car(s, NULL, 0, *motion);
                const sage_entity driver =
                    STAGE_SPAWN(s, "Walker", NULL, UNDER(body), SAGE_WITH(sage_node, position, *seat));
                start(body, 6, 0);
                for (int step = 0; step < steps_in(s, 2); step++) {
                    if (step == steps_in(s, 0.5F)) assert_ok(sage_node_detach(driver));
                    drive(body, 6, 0);
                    stage_run(s->sim, 1);
                    if (step == steps_in(s, 1) && seat->y > 1) assert_near(place_on(body, driver).x, 0, 0.01);
                }
                assert_true(CHARACTER(driver)->grounded);
                assert_false(CHARACTER(driver)->seated);
                assert_int_equal(CHARACTER(driver)->carrier, 0);
                assert_near(sage_node_position(body).z, 0, 0.05);
                // Its weight may rock a car of one kilogram.
                assert_near(sage_node_position(body).x, 12, 0.1);
            }
}

static void a_driver_detached_deep_in_a_van_comes_out_where_there_is_room(void **state)
{
    stage *s = *state;
    const sage_vec3 sizes[] = {{5, 1.9F, 2}, {5, 1.9F, 4}, {9, 3, 6}, {9, 2, 12}};
    FOR_EACH (size, sizes)
        FOR_EACH (motion, motions)
            for (int walled = 0; walled < 2; walled++) {
                restage(s, 60);
                if (walled) add_box(s, V(-20, 0, -size->z / 2 - 0.12F), V(20, 9, -size->z / 2 - 0.1F));
                const sage_entity van =
                    STAGE_SPAWN(s, "Body", NULL, AT(0, size->y / 2, 0), BODY(shape.size, *size),
                                BODY(motion, *motion), BODY(mass, 2000));
                const sage_entity driver =
                    STAGE_SPAWN(s, "Walker", NULL, UNDER(van), AT(0, 0.1F - size->y / 2, -0.1F));
                stage_run(s->sim, 5);
                assert_ok(sage_node_detach(driver));
                stage_run(s->sim, 30);
                assert_true(CHARACTER(driver)->grounded && !CHARACTER(driver)->carrier);
                assert_true(!walled || sage_node_position(driver).z > -size->z / 2);
                assert_at(van, 0, size->y / 2, 0, 0.02);
            }
}

static void wheels_and_cargo_do_not_fight_a_driver(void **state)
{
    stage *s = *state;
    s->settings.weightless = true;
    const sage_entity body = STAGE_SPAWN(s, "Body", NULL, AT(0, 5, 0), BODY(linear_damping, 0));
    const sage_entity wheel =
        STAGE_SPAWN(s, "Jointed", NULL, AT(0, 6, 0.3F), JOINT(other, body.id), BODY(linear_damping, 0));
    const sage_entity cargo = STAGE_SPAWN(s, "Body", NULL, AT(-1.1F, 6.1F, 0), BODY(linear_damping, 0));
    STAGE_SPAWN(s, "Walker", NULL, UNDER(body), AT(-0.24F, 0, 0));
    const sage_entity all[] = {body, wheel, cargo};
    FOR_EACH (each, all) start(*each, 10, 0);
    stage_run(s->sim, 60);
    assert_at(body, 10, 5, 0, 0.01);
    assert_at(cargo, 8.9, 6.1, 0, 0.01);
}

static void bodies_and_triggers_under_a_body_or_character_keep_up(void **state)
{
    stage *s = *state;
    const sage_motion child_motions[] = {SAGE_MOTION_KINEMATIC, SAGE_MOTION_STATIC};
    FOR_EACH (rate, step_rates)
        FOR_EACH (motion, child_motions)
            for (int walks = 0; walks < 2; walks++) {
                restage(s, *rate);
                const sage_entity leader = walks ? STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {8, 0, 0}))
                                                 : car(s, NULL, 0, SAGE_MOTION_DYNAMIC);
                if (!walks) start(leader, 8, 0);
                // It overlaps the leader, and is in its way.
                const sage_entity child = STAGE_SPAWN(s, "Body", NULL, UNDER(leader), AT(0.7F, 0.8F, 0),
                                                      BODY(motion, *motion), BODY(shape, SAGE_SPHERE(0.5F)));
                const sage_entity passenger = STAGE_SPAWN(s, "Walker", NULL, UNDER(child), AT(0, 1, 3));
                const sage_entity zone =
                    STAGE_SPAWN(s, "Zone", NULL, UNDER(passenger), AT(0, 0, 0),
                                SAGE_WITH(sage_trigger, shape, SAGE_BOX(0.05F, 0.2F, 0.05F)));
                for (int step = 0; step < steps_in(s, 1); step++) {
                    stage_run(s->sim, 1);
                    assert_body_under(child, 0.5F);
                    assert_true(CHARACTER(passenger)->seated);
                    assert_body_under(passenger, 1.82F);
                    assert_int_equal(SAGE_GET(zone, sage_trigger)->count, 1);
                }
                assert_near(sage_node_position(leader).x, 8, 0.01);
                assert_near(sage_node_position(passenger).x, 8.7, 0.01);
            }
}

static void a_kinematic_child_carries_and_pushes(void **state)
{
    stage *s = *state;
    const sage_entity body = car(s, NULL, 0, SAGE_MOTION_DYNAMIC);
    STAGE_SPAWN(s, "Body", NULL, UNDER(body), AT(0, 2, 0), KINEMATIC, BODY(shape, SAGE_BOX(3, 0.2F, 3)));
    STAGE_SPAWN(s, "Body", NULL, UNDER(body), AT(0, 0.1F, 4), KINEMATIC);
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 2.6F, 0));
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(1.1F, 0.5F, 4));
    stage_run(s->sim, 10);
    start(body, 3, 0);
    stage_run(s->sim, 60);
    assert_at(walker, 3, 2.6, 0, 0.03);
    assert_near(sage_node_position(crate).x, 4, 0.1);
}

static void get_in_and_out(sage_sim *sim, int step)
{
    const sage_entity body = sage_sim_find_id(sim, "car"), driver = sage_sim_find_id(sim, "driver");
    if (step == 0) start(body, 4, 1);
    if (step == 5 || step == 50) assert_ok(sage_node_attach(driver, body, SAGE_KEEP_WORLD));
    if (step == 7) assert_ok(SAGE_SET(driver, sage_node, position, {0, -0.2F, 0}));
    if (step == 15) assert_ok(SAGE_SET(driver, sage_character, height, 1.2F));
    if (step == 30 || step == 70) assert_ok(sage_node_detach(driver));
    if (step == 56) assert_ok(sage_character_walk(driver, V(1, 0, 0)));
}

static void riding_rolls_back(void **state)
{
    stage *s = *state;
    restage(s, 60);
    const sage_entity body = car(s, "car", 0, SAGE_MOTION_DYNAMIC);
    STAGE_SPAWN(s, "Body", NULL, UNDER(body), AT(2, 0, 0), KINEMATIC);
    STAGE_SPAWN(s, "Body", NULL, AT(4, 0.5F, -1));
    STAGE_SPAWN(s, "Walker", "driver", AT(0, 1, 0));
    rewind_check(s, get_in_and_out, 80);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_driver_keeps_its_seat_and_the_car_goes_as_an_empty_one),
        STAGE_TEST(an_attached_character_walks_and_jumps_on_deck),
        STAGE_TEST(a_plain_node_that_moves_a_deck_and_a_character_moves_it_once),
        STAGE_TEST(a_driver_inside_its_car_cannot_walk_out),
        STAGE_TEST(a_detached_driver_keeps_the_speed_and_leaves_the_car_alone),
        STAGE_TEST(a_driver_detached_deep_in_a_van_comes_out_where_there_is_room),
        STAGE_TEST(wheels_and_cargo_do_not_fight_a_driver),
        STAGE_TEST(bodies_and_triggers_under_a_body_or_character_keep_up),
        STAGE_TEST(a_kinematic_child_carries_and_pushes),
        STAGE_TEST(riding_rolls_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
