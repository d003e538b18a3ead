// Switching bodies, characters, triggers and joints off and on.
#include "rewind.h"

#define OFF(entity, behavior) assert_ok(sage_entity_set_enabled(entity, &(behavior), false))
#define ON(entity, behavior) assert_ok(sage_entity_set_enabled(entity, &(behavior), true))

static sage_id first_below(sage_sim *sim, float x)
{
    sage_hit hit = {0};
    sage_physics_cast_ray(sim, (sage_ray){{x, 50, 0}, {0, -1, 0}, 60}, (sage_filter){0}, &hit, 1);
    return hit.entity;
}

static void a_body_stops_in_flight_and_goes_on_with_its_velocity(void **state)
{
    stage *s = *state;
    const sage_entity ball = STAGE_SPAWN(s, "Body", NULL, AT(0, 20, 0), BODY(velocity, {3, 0, 0})),
                      twin = STAGE_SPAWN(s, "Body", NULL, AT(0, 20, 5), BODY(velocity, {3, 0, 0}));
    stage_run(s->sim, 20);
    const sage_vec3 stopped = sage_node_position(ball);
    OFF(ball, sage_body);
    stage_run(s->sim, 20);
    const sage_vec3 later = sage_node_position(twin);
    assert_at(ball, stopped.x, stopped.y, 0, 0);
    assert_int_equal(first_below(s->sim, stopped.x), 0);
    ON(ball, sage_body);
    assert_int_equal(first_below(s->sim, stopped.x), ball.id);
    stage_run(s->sim, 20);
    assert_at(ball, later.x, later.y, 0, 1e-4);
}

static void what_slept_on_a_body_falls_and_its_events_end(void **state)
{
    stage *s = *state;
    const sage_entity shelf = STAGE_SPAWN(s, "Body", "shelf", AT(0, 3, 0), BODY(motion, SAGE_MOTION_STATIC),
                                          BODY(report_collisions, true));
    const sage_entity crate = STAGE_SPAWN(s, "Body", "crate", AT(0, 4, 0));
    const sage_entity zone = STAGE_SPAWN(s, "Zone", "zone", AT(0, 0.5F, 0));
    stage_run(s->sim, 90);
    assert_true(SAGE_GET(crate, sage_body)->asleep);
    OFF(shelf, sage_body);
    stage_run(s->sim, 150);
    assert_at(crate, 0, 0.5, 0, 0.05);
    assert_trace(&s->trace, "begin(shelf,crate) end(shelf,crate) enter(zone,crate)");

    // It is put back in the air, where it must not sleep on.
    assert_true(SAGE_GET(crate, sage_body)->asleep);
    OFF(crate, sage_body);
    assert_int_equal(SAGE_GET(zone, sage_trigger)->count, 0);
    assert_ok(sage_node_set_position(crate, V(0, 5, 0)));
    ON(crate, sage_body);
    stage_run(s->sim, 90);
    assert_trace(&s->trace, "exit(zone,crate) enter(zone,crate)");
}

static void a_trigger_empties_and_fills_again(void **state)
{
    stage *s = *state;
    const sage_entity zone = STAGE_SPAWN(s, "Zone", "zone", AT(0, 0.5F, 0));
    STAGE_SPAWN(s, "Body", "crate", AT(0, 0.5F, 0));
    STAGE_SPAWN(s, "Body", "far", AT(5, 0.5F, 0));
    stage_run(s->sim, 2);
    OFF(zone, sage_trigger);
    assert_int_equal(SAGE_GET(zone, sage_trigger)->count, 0);
    assert_int_equal(sage_trigger_occupants(zone, NULL, 0), 0);
    stage_run(s->sim, 2);
    assert_trace(&s->trace, "enter(zone,crate) exit(zone,crate)");
    ON(zone, sage_trigger);
    stage_run(s->sim, 2);
    assert_trace(&s->trace, "enter(zone,crate)");

    // It crosses nothing while it is off.
    OFF(zone, sage_trigger);
    assert_ok(sage_node_set_position(zone, V(10, 0.5F, 0)));
    ON(zone, sage_trigger);
    stage_run(s->sim, 2);
    assert_trace(&s->trace, "exit(zone,crate)");
}

static void a_joint_lets_go_and_takes_hold_again(void **state)
{
    stage *s = *state;
    const sage_entity lamp = STAGE_SPAWN(s, "Jointed", NULL, AT(0, 3, 0));
    stage_run(s->sim, 90);
    OFF(lamp, sage_body);
    stage_run(s->sim, 1);
    ON(lamp, sage_body);
    stage_run(s->sim, 90);
    assert_at(lamp, 0, 3, 0, 0.01);
    OFF(lamp, sage_joint);
    stage_run(s->sim, 120);
    assert_at(lamp, 0, 0.5, 0, 0.05);
    assert_near(SAGE_GET(lamp, sage_joint)->load, 0, 0);
    ON(lamp, sage_joint);
    stage_run(s->sim, 120);
    assert_at(lamp, 0, 3, 0, 0.05);

    OFF(lamp, sage_joint);
    assert_ok(sage_node_set_position(lamp, V(4, 6, 0)));
    assert_ok(SAGE_SET(lamp, sage_joint, tied, false));
    ON(lamp, sage_joint);
    stage_run(s->sim, 30);
    assert_at(lamp, 4, 6, 0, 0.01);
}

static void a_driver_rides_switched_off_and_gets_out(void **state)
{
    stage *s = *state;
    const sage_entity car =
        STAGE_SPAWN(s, "Body", NULL, AT(0, 1, 0), BODY(shape, SAGE_BOX(4, 2, 2)), BODY(friction, 0),
                    BODY(linear_damping, 0), BODY(velocity, {5, 0, 0}));
    const sage_entity driver = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0.1F, 0));
    OFF(driver, sage_character);
    assert_ok(sage_node_attach(driver, car, SAGE_KEEP_WORLD));
    assert_ok(sage_character_jump(driver, 9));
    stage_run(s->sim, 60);
    assert_at(car, 5, 1, 0, 0.05);
    assert_at(driver, 5, 0.1, 0, 0.05);

    ON(driver, sage_character);
    assert_true(SAGE_GET(driver, sage_character)->seated);
    assert_ok(sage_node_detach(driver));
    stage_run(s->sim, 60);
    assert_near(SAGE_GET(car, sage_body)->velocity.x, 5, 0.05);
    assert_true(fabsf(sage_node_position(driver).z) > 1.3F);
    assert_true(SAGE_GET(driver, sage_character)->grounded);
}

static void a_character_forgets_a_carrier_that_it_left_while_off(void **state)
{
    stage *s = *state;
    const sage_entity car = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0), BODY(friction, 0));
    const sage_entity driver = STAGE_SPAWN(s, "Walker", NULL, AT(0, 3, 4));
    assert_ok(sage_node_attach(driver, car, SAGE_KEEP_WORLD));
    stage_run(s->sim, 2);
    OFF(driver, sage_character);
    assert_ok(sage_node_detach(driver));
    assert_ok(sage_body_set_velocity(car, V(20, 0, 0)));
    assert_ok(sage_character_jump(driver, 9));
    ON(driver, sage_character);
    assert_near(SAGE_GET(driver, sage_character)->jump, 0, 0);
    stage_run(s->sim, 60);
    assert_at(driver, 0, 0, 4, 0.05);
}

static void a_character_does_not_grow_into_a_ceiling_while_off(void **state)
{
    stage *s = *state;
    stage_block(s, V(0, 1.7F, 0), V(4, 1, 4), sage_quat_identity());
    const sage_entity hero = STAGE_SPAWN(s, "Walker", NULL, WALKER(height, 1));
    OFF(hero, sage_character);
    assert_ok(SAGE_SET(hero, sage_character, height, 1.8F));
    ON(hero, sage_character);
    stage_run(s->sim, 5);
    assert_true(SAGE_GET(hero, sage_character)->cramped);
    assert_ok(sage_node_set_position(hero, V(9, 0, 0)));
    stage_run(s->sim, 1);
    assert_false(SAGE_GET(hero, sage_character)->cramped);
}

static void what_cannot_be_done_fails_with_its_cause(void **state)
{
    stage *s = *state;
    s->settings.max_bodies = 1;
    const sage_entity crate = STAGE_SPAWN(s, "Compound", NULL, SAGE_WITH(sage_compound, count, 1));
    OFF(crate, sage_body);
    STAGE_SPAWN(s, "Body", NULL, AT(5, 1, 0));
    const uint64_t hash = sage_sim_hash(s->sim);
    assert_status(sage_body_add_impulse(crate, V(1, 0, 0)), SAGE_ERROR_REFUSED);
    assert_contains(sage_sim_error(s->sim)->message, "switched off");
    assert_status(SAGE_SET(crate, sage_body, mass, -1), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(crate, sage_compound, count, 0), SAGE_ERROR_INVALID);
    assert_status(sage_entity_set_enabled(crate, &sage_body, true), SAGE_ERROR_LIMIT);
    assert_status(sage_entity_set_enabled(crate, &sage_compound, false), SAGE_ERROR_INVALID);
    assert_status(sage_entity_set_enabled(crate, &sage_node, false), SAGE_ERROR_INVALID);
    assert_contains(sage_sim_error(s->sim)->message, "only data");
    assert_int_equal(sage_sim_hash(s->sim), hash);
    assert_ok(sage_entity_despawn(crate));
}

// ---- From a game's own behaviors ----

typedef struct Ends {
    int32_t count;
} Ends;
static SAGE_STRUCT(Ends, count);

static sage_reply count_end(sage_entity self, Ends *ends, const sage_event *event)
{
    (void)self, (void)event;
    ends->count++;
    return SAGE_PASS;
}

static void switch_off(sage_entity self, sage_none *state)
{
    (void)state;
    if (sage_entity_set_enabled(self, &sage_body, false))
        sage_entity_fail_with(self, SAGE_ERROR_REFUSED, "%s", sage_sim_error(self.sim)->message);
}

static void switch_on(sage_entity self, sage_none *state)
{
    (void)state;
    sage_entity_set_enabled(self, &sage_body, true);
}

SAGE_BEHAVIOR(listener, Ends, SAGE_ON_EVENT(count_end, "sage:contact:end", "sage:overlap:end"));
SAGE_BEHAVIOR(ghostly, sage_none, SAGE_ON_SPAWN(switch_off), SAGE_ON_DESPAWN(switch_on));
static SAGE_CLASS(Listener, SAGE_BEHAVIORS(&sage_node, &sage_body, &listener));
static SAGE_CLASS(Plate, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &listener));
static SAGE_CLASS(Ghost, SAGE_BEHAVIORS(&sage_node, &sage_body, &ghostly));
static SAGE_CLASS(Hasty, SAGE_BEHAVIORS(&sage_node, &ghostly, &sage_body));
static SAGE_GAME(haunted, SAGE_CLASSES(&Listener, &Plate, &Ghost, &Hasty));

static void the_entity_that_is_switched_off_hears_its_own_ends(void **state)
{
    stage *s = *state;
    s->game = &haunted;
    const sage_entity crate = STAGE_SPAWN(s, "Listener", NULL, AT(0, 0.5F, 0)),
                      plate = STAGE_SPAWN(s, "Plate", NULL, AT(0, 0.5F, 0));
    stage_run(s->sim, 5);
    OFF(crate, sage_body);
    stage_run(s->sim, 1);
    assert_int_equal(SAGE_GET(crate, listener)->count, 2);
    assert_int_equal(SAGE_GET(plate, listener)->count, 1);
}

static void spawn_and_despawn_hooks_may_switch(void **state)
{
    stage *s = *state;
    s->game = &haunted;
    const sage_entity ghost = STAGE_SPAWN(s, "Ghost", NULL, AT(0, 5, 0));
    stage_run(s->sim, 5);
    assert_at(ghost, 0, 5, 0, 0);
    assert_ok(sage_entity_despawn(ghost));
    assert_int_equal(SAGE_SPAWN(s->sim, "Hasty").id, 0);
    assert_contains(sage_sim_error(s->sim)->message, "list it before");
    assert_int_equal(first_below(s->sim, 0), 0);
    stage_run(s->sim, 1);
}

// ---- Rolling back ----

static void switch_at_random(sage_sim *sim, int step)
{
    static const sage_behavior *const behaviors[] = {&sage_body, &sage_body, &sage_character, &sage_trigger,
                                                     &sage_joint};
    for (int i = step % 4; i--;) {
        const sage_behavior *behavior = behaviors[sage_random_u32(sim) % SAGE_COUNT(behaviors)];
        sage_id ids[16];
        const size_t count = sage_sim_find(sim, (sage_query){.behavior = behavior}, ids, SAGE_COUNT(ids));
        const sage_entity entity = sage_sim_entity(sim, ids[sage_random_u32(sim) % count]);
        assert_ok(sage_entity_set_enabled(entity, behavior, sage_random_u32(sim) % 3 != 0));
        stage_validate(sim);
    }
}

static void random_switching_rolls_back_exactly(void **state)
{
    stage *s = *state;
    s->settings.max_bodies = 32;
    sage_entity top = {0};
    for (int i = 0; i < 4; i++)
        top = STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F + (float)i, 0), BODY(report_collisions, true));
    STAGE_SPAWN(s, "Jointed", NULL, AT(1.2F, 3, 0), JOINT(kind, SAGE_JOINT_HINGE), JOINT(other, top.id));
    STAGE_SPAWN(s, "Walker", NULL, AT(-2, 0, 0), WALKER(walk, {1, 0, 0}));
    assert_ok(sage_node_attach(STAGE_SPAWN(s, "Walker", NULL, AT(0, 4, 0)), top, SAGE_KEEP_WORLD));
    STAGE_SPAWN(s, "Zone", NULL, AT(0, 1, 0), SAGE_WITH(sage_trigger, shape, SAGE_BOX(4, 3, 4)));
    rewind_check(s, switch_at_random, 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_body_stops_in_flight_and_goes_on_with_its_velocity),
        STAGE_TEST(what_slept_on_a_body_falls_and_its_events_end),
        STAGE_TEST(a_trigger_empties_and_fills_again),
        STAGE_TEST(a_joint_lets_go_and_takes_hold_again),
        STAGE_TEST(a_driver_rides_switched_off_and_gets_out),
        STAGE_TEST(a_character_forgets_a_carrier_that_it_left_while_off),
        STAGE_TEST(a_character_does_not_grow_into_a_ceiling_while_off),
        STAGE_TEST(what_cannot_be_done_fails_with_its_cause),
        STAGE_TEST(the_entity_that_is_switched_off_hears_its_own_ends),
        STAGE_TEST(spawn_and_despawn_hooks_may_switch),
        STAGE_TEST(random_switching_rolls_back_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
