// Trigger and collision events.
#include "stage.h"

#define ZONE(x, y, z) SAGE_WITH(sage_trigger, shape, SAGE_BOX(x, y, z))

static void a_body_falling_through_a_trigger_enters_and_exits_once(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Zone", "hoop", AT(0, 4, 0));
    STAGE_SPAWN(s, "Body", "ball", AT(0, 7, 0), BODY(shape, SAGE_SPHERE(0.5F)));
    stage_run(s->sim, 200);
    assert_trace(&s->trace, "enter(hoop,ball) exit(hoop,ball)");
}

static void a_trigger_reports_what_moves_and_is_in_its_mask(void **state)
{
    stage *s = *state;
    const sage_entity zone =
        STAGE_SPAWN(s, "Zone", "zone", ZONE(20, 4, 4), SAGE_WITH(sage_trigger, mask, SAGE_DEFAULT_LAYER));
    const sage_entity walker = STAGE_SPAWN(s, "Walker", "hero", AT(0, 0, 0));
    STAGE_SPAWN(s, "Body", "wall", AT(2, 1, 0), BODY(motion, SAGE_MOTION_STATIC));
    STAGE_SPAWN(s, "Body", "lift", AT(4, 1, 0), BODY(motion, SAGE_MOTION_KINEMATIC));
    STAGE_SPAWN(s, "Body", "ghost", AT(6, 1, 0), BODY(layers, SAGE_LAYER(3)));
    STAGE_SPAWN(s, "Zone", "empty", AT(-6, 1, 0));
    stage_run(s->sim, 100);
    assert_trace(&s->trace, "enter(zone,hero) enter(zone,lift)");
    sage_id inside = 0;
    assert_int_equal(sage_trigger_occupants(zone, &inside, 1), 2);
    assert_int_equal(inside, walker.id);
    assert_int_equal(SAGE_GET(zone, sage_trigger)->count, 2);

    assert_ok(SAGE_SET(zone, sage_trigger, mask, SAGE_LAYER(3)));
    stage_run(s->sim, 1);
    assert_trace(&s->trace, "exit(zone,hero) exit(zone,lift) enter(zone,ghost)");
}

static void sleeping_waking_and_changed_settings_emit_nothing(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Zone", "plate", ZONE(3, 1, 3));
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(0, 0.5F, 0), BODY(report_collisions, true));
    stage_run(s->sim, 1);
    assert_trace(&s->trace, "begin(crate,level) enter(plate,crate)");
    stage_run(s->sim, 120);
    assert_true(SAGE_GET(crate, sage_body)->asleep);
    assert_ok(sage_body_wake(crate));
    stage_run(s->sim, 120);
    assert_ok(SAGE_SET(crate, sage_body, mass, 9));
    stage_run(s->sim, 120);
    assert_trace(&s->trace, "");
}

static void despawning_either_side_gives_one_exit_naming_both(void **state)
{
    stage *s = *state;
    const sage_entity plate = STAGE_SPAWN(s, "Zone", "plate", ZONE(9, 1, 3));
    const sage_entity first = STAGE_SPAWN(s, "Body", "first", AT(0, 0.5F, 0), BODY(report_collisions, true));
    STAGE_SPAWN(s, "Body", "second", AT(2, 0.5F, 0));
    stage_run(s->sim, 120);
    assert_trace(&s->trace, "begin(first,level) enter(plate,first) enter(plate,second)");
    assert_ok(sage_entity_despawn(first));
    assert_int_equal(SAGE_GET(plate, sage_trigger)->count, 1);
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "end(first,level) exit(plate,first)");
    assert_ok(sage_entity_despawn(plate));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "exit(plate,second)");
}

static void a_trigger_despawned_with_its_child_inside_gives_one_exit(void **state)
{
    stage *s = *state;
    const sage_entity zone = STAGE_SPAWN(s, "Zone", "zone", AT(0, 0.5F, 0));
    STAGE_SPAWN(s, "Body", "child", SAGE_WITH(sage_node, parent, zone.id));
    stage_run(s->sim, 5);
    assert_ok(sage_entity_despawn(zone));
    stage_run(s->sim, 5);
    assert_trace(&s->trace, "enter(zone,child) exit(zone,child)");
}

static void a_trigger_carried_by_a_body_finds_a_sleeper(void **state)
{
    stage *s = *state;
    const sage_entity walker = STAGE_SPAWN(s, "Walker", "hero", AT(0, 0, 0), WALKER(walk, {3, 0, 0}));
    STAGE_SPAWN(s, "Zone", "reach", AT(0, 0.5F, 2), SAGE_WITH(sage_node, parent, walker.id));
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(4, 0.5F, 2), BODY(asleep, true));
    stage_run(s->sim, 150);
    assert_trace(&s->trace, "enter(reach,crate) exit(reach,crate)");
    assert_true(SAGE_GET(crate, sage_body)->asleep);
}

static void a_bounce_begins_and_ends_with_its_point_normal_and_speed(void **state)
{
    stage *s = *state;
    stage_block(s, V(50, 0, 0), V(1, 1, 1), sage_quat_identity());
    STAGE_SPAWN(s, "Body", "quiet", AT(9, 1, 0));
    STAGE_SPAWN(s, "Body", "ball", AT(2, 5.5F, 3), BODY(shape, SAGE_SPHERE(0.5F)), BODY(restitution, 0.8F),
                BODY(linear_damping, 0), BODY(report_collisions, true));
    stage_run(s->sim, 80);
    assert_trace(&s->trace, "begin(ball,level) end(ball,level)");
    assert_int_equal(s->collision.collider, 1);
    assert_near(s->collision.normal.y, 1, 1e-3);
    assert_near(s->collision.point.x, 2, 1e-3);
    assert_near(s->collision.speed, sqrt(2 * 9.81 * 5), 0.2);
}

static void a_character_reports_what_it_walks_into(void **state)
{
    stage *s = *state;
    STAGE_SPAWN(s, "Body", "wall", AT(2, 1, 0), BODY(motion, SAGE_MOTION_STATIC),
                BODY(shape, SAGE_BOX(1, 2, 4)));
    const sage_entity walker = STAGE_SPAWN(s, "Walker", "hero", AT(0, 0, 0), WALKER(walk, {3, 0, 0}),
                                           WALKER(report_collisions, true));
    stage_run(s->sim, 60);
    assert_trace(&s->trace, "begin(hero,level) begin(wall,hero)");
    assert_near(s->collision.normal.x, 1, 1e-3);
    assert_near(s->collision.speed, 3, 0.01);
    assert_ok(sage_character_walk(walker, V(-3, 0, 0)));
    stage_run(s->sim, 30);
    assert_trace(&s->trace, "end(wall,hero)");
}

static void involves_gives_the_other_side_only_to_the_two(void **state)
{
    (void)state;
    const sage_event event = {.type = &sage_trigger_exit,
                              .payload = &(sage_trigger_overlap){.trigger = 4, .other = 7}};
    const sage_event landing = {.type = &sage_collision_begin, .payload = &(sage_collision){.entity = 4}};
    sage_entity other = {0};
    assert_true(sage_physics_involves((sage_entity){.id = 7}, &event, &other) && other.id == 4);
    assert_true(sage_physics_involves((sage_entity){.id = 4}, &event, &other) && other.id == 7);
    assert_true(sage_physics_involves((sage_entity){.id = 4}, &landing, &other) && other.id == 0);
    assert_false(sage_physics_involves((sage_entity){.id = 5}, &event, NULL));
    assert_false(
        sage_physics_involves((sage_entity){.id = 4}, &(sage_event){.type = &sage_machine_changed}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_body_falling_through_a_trigger_enters_and_exits_once),
        STAGE_TEST(a_trigger_reports_what_moves_and_is_in_its_mask),
        STAGE_TEST(sleeping_waking_and_changed_settings_emit_nothing),
        STAGE_TEST(despawning_either_side_gives_one_exit_naming_both),
        STAGE_TEST(a_trigger_despawned_with_its_child_inside_gives_one_exit),
        STAGE_TEST(a_trigger_carried_by_a_body_finds_a_sleeper),
        STAGE_TEST(a_bounce_begins_and_ends_with_its_point_normal_and_speed),
        STAGE_TEST(a_character_reports_what_it_walks_into),
        STAGE_TEST(involves_gives_the_other_side_only_to_the_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
