// Characters that change size, that are squeezed, and that have bodies resting on them.
#include "walkers.h"

// A roof from x = -2 to 2.
static void add_roof(stage *s, float height, bool mesh)
{
    if (mesh)
        add_profile(s, (sage_vec3[]){{2, height, 0}, {-2, height, 0}}, 2);
    else
        add_box(s, V(-2, height, -9), V(2, height + 0.05F, 9));
}

static float top_of(sage_entity walker)
{
    sage_hit hit;
    const sage_ray down = {sage_vec3_add(sage_node_position(walker), V(0, 9, 0)), {0, -1, 0}, 20};
    assert_int_equal(sage_physics_cast_ray(walker.sim, down, (sage_filter){.mask = SAGE_LAYER(1)}, &hit, 1),
                     1);
    return hit.point.y;
}

static void under_a_roof_it_stays_low_walks_on_and_stands_up_outside(void **state)
{
    stage *s = *state;
    const float roofs[] = {1.05F, 1.3F, 1.6F, 1.79F, 1.9F}, radii[] = {0.15F, 0.35F, 0.5F};
    FOR_EACH (rate, step_rates)
        FOR_EACH (roof, roofs)
            for (int kind = 0; kind < 4; kind++) {
                // The node is at the feet, or at the middle as for a centred mesh.
                const float middle = kind & 1 ? 0.5F : 0;
                restage(s, *rate);
                add_roof(s, *roof, kind & 2);
                FOR_EACH (radius, radii) {
                    const sage_entity walker =
                        STAGE_SPAWN(s, "Walker", NULL, AT(0, middle, 0), ALONE, WALKER(height, 1),
                                    WALKER(radius, *radius), WALKER(feet, -middle));
                    assert_ok(sage_entity_set(
                        walker, (sage_override[]){WALKER(height, 1.8F), WALKER(feet, -1.8F * middle), {0}}));
                    assert_ok(sage_character_walk(walker, V(2, 0, 0)));
                    run_for(s, 0.5F);
                    const bool low = *roof < 1.8F;
                    assert_int_equal(CHARACTER(walker)->cramped, low);
                    assert_near(CHARACTER(walker)->height, 1.8F, 0);
                    assert_near(CHARACTER(walker)->cramped_height, low ? 1 : 0, 0);
                    assert_near(top_of(walker), low ? 1 : 1.8, 0.03);
                    run_for(s, 1.5F);
                    assert_false(CHARACTER(walker)->cramped);
                    assert_near(top_of(walker), 1.8, 0.03);
                    assert_at(walker, 4, 1.8F * middle, 0, 0.03);
                    assert_ok(sage_entity_despawn(walker));
                }
            }
}

static void the_game_can_tell_at_once_and_change_its_mind(void **state)
{
    stage *s = *state;
    add_roof(s, 1.6F, false);
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, ALONE, WALKER(height, 1));
    assert_ok(SAGE_SET(walker, sage_character, height, 1.8F));
    assert_true(CHARACTER(walker)->cramped);
    assert_ok(SAGE_SET(walker, sage_character, mass, 80));
    assert_near(top_of(walker), 1, 0.03);

    const uint64_t hash = sage_sim_hash(s->sim);
    assert_status(SAGE_SET(walker, sage_character, cramped, false), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(walker, sage_character, cramped_height, 1.7F), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(walker, sage_character, seated, true), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(walker, sage_character, height, NAN), SAGE_ERROR_INVALID);
    assert_int_equal(sage_sim_hash(s->sim), hash);

    assert_ok(SAGE_SET(walker, sage_character, height, 1.5F));
    assert_false(CHARACTER(walker)->cramped);
    assert_near(top_of(walker), 1.5, 0.03);
    assert_ok(SAGE_SET(walker, sage_character, height, 3));
    assert_ok(sage_node_teleport(walker, V(9, 0, 0), sage_quat_identity()));
    stage_run(s->sim, 1);
    assert_near(top_of(walker), 3, 0.03);
}

static void with_its_node_at_its_middle_it_crouches_and_stands_without_leaving_the_ground(void **state)
{
    stage *s = *state;
    const sage_entity walker =
        STAGE_SPAWN(s, "Walker", NULL, AT(0, 0.9F, 0), WALKER(feet, -0.9F), WALKER(walk, {2, 0, 0}));
    const float heights[] = {1.8F, 1, 1.8F, 0.7F, 1.2F, 3, 1.8F};
    FOR_EACH (height, heights) {
        assert_ok(SAGE_SET(walker, sage_character, feet, -*height / 2));
        assert_ok(SAGE_SET(walker, sage_character, height, *height));
        stage_run(s->sim, 1);
        assert_true(CHARACTER(walker)->grounded && !CHARACTER(walker)->cramped);
        assert_near(sage_node_position(walker).y, *height / 2, 0.002);
    }
}

static void what_it_wears_is_not_in_its_way(void **state)
{
    stage *s = *state;
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(height, 1));
    STAGE_SPAWN(s, "Body", NULL, SAGE_WITH(sage_node, parent, walker.id), AT(0, 1.9F, 0), KINEMATIC);
    for (int steps = 0; steps < 2; steps++) {
        assert_ok(SAGE_SET(walker, sage_character, height, 1.8F));
        assert_false(CHARACTER(walker)->cramped);
        assert_ok(SAGE_SET(walker, sage_character, height, 1));
        stage_run(s->sim, 1);
    }
}

static void it_widens_beside_a_wall_but_not_in_a_corridor(void **state)
{
    stage *s = *state;
    const float radii[] = {0.4F, 0.6F, 0.9F};
    FOR_EACH (radius, radii) {
        restage(s, 60);
        add_box(s, V(-9, 0, 0.37F), V(9, 3, 0.38F));
        add_box(s, V(-2, 0, -0.38F), V(2, 3, -0.37F));
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {2, 0, 0}));
        assert_ok(SAGE_SET(walker, sage_character, radius, *radius));
        run_for(s, 0.5F);
        assert_true(CHARACTER(walker)->cramped);
        assert_at(walker, 1, 0, 0, 0.01);
        run_for(s, 1.5F);
        assert_false(CHARACTER(walker)->cramped);
        assert_true(sage_node_position(walker).z < 0.36F - *radius);
        assert_true(sage_node_position(walker).z > 1.5F * (0.35F - *radius));
        assert_near(sage_node_position(walker).x, 4, 0.5);
    }
}

static void with_no_room_to_spare_it_still_walks(void **state)
{
    stage *s = *state;
    const float roofs[] = {1.84F, 1.82F, 1.8F, 1.7F};
    FOR_EACH (roof, roofs)
        for (int mesh = 0; mesh < 2; mesh++) {
            restage(s, 60);
            add_roof(s, *roof, mesh);
            const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, WALKER(walk, {0, 0, 2}));
            run_for(s, 1);
            assert_at(walker, 0, 0, 2, 0.02);
        }
}

// ---- Loads ----

static sage_entity load(stage *s, float size, float mass)
{
    return STAGE_SPAWN(s, "Body", "crate", AT(0, 1.83F + size / 2, 0),
                       BODY(shape, SAGE_BOX(size, size, size)), BODY(mass, mass));
}

static void it_walks_out_from_under_a_load_which_falls(void **state)
{
    stage *s = *state;
    const float masses[] = {1, 30, 500}, sizes[] = {0.3F, 1}, speeds[] = {0.6F, 4};
    FOR_EACH (rate, step_rates)
        FOR_EACH (mass, masses)
            FOR_EACH (size, sizes)
                FOR_EACH (speed, speeds) {
                    restage(s, *rate);
                    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 0));
                    const sage_entity crate = load(s, *size, *mass);
                    run_for(s, 1);
                    assert_at(crate, 0, 1.82 + *size / 2, 0, 0.025);
                    assert_ok(sage_character_walk(walker, V(*speed, 0, 0)));
                    run_for(s, 3);
                    assert_near(sage_node_position(walker).x, 3 * *speed, 0.15);
                    assert_true(sage_node_position(crate).y < *size);
                }
}

static void it_jumps_with_a_light_load_but_not_a_heavy_one(void **state)
{
    stage *s = *state;
    for (int heavy = 0; heavy < 2; heavy++) {
        restage(s, 60);
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 0));
        load(s, 0.5F, heavy ? 500 : 1);
        run_for(s, 1);
        assert_ok(sage_character_jump(walker, 5));
        run_for(s, 0.45F);
        assert_near(sage_node_position(walker).y, heavy ? 0 : 1.2, heavy ? 0.01 : 0.3);
    }
}

enum { DESPAWN, CROUCH, TELEPORT, MOVE, MASK, LAYERS, RUN, DROP, WAYS };

static void take_away(sage_entity walker, int way)
{
    switch (way) {
    case DESPAWN: assert_ok(sage_entity_despawn(walker)); break;
    case CROUCH: assert_ok(SAGE_SET(walker, sage_character, height, 0.8F)); break;
    case TELEPORT: assert_ok(sage_node_teleport(walker, V(9, 0, 0), sage_quat_identity())); break;
    case MOVE: assert_ok(sage_node_set_position(walker, V(9, 0, 0))); break;
    case MASK: assert_ok(SAGE_SET(walker, sage_character, mask, 0)); break;
    case LAYERS: assert_ok(SAGE_SET(walker, sage_character, layers, 0)); break;
    case RUN: assert_ok(sage_character_walk(walker, V(60, 0, 0))); break;
    default: assert_ok(sage_entity_despawn(sage_sim_find_id(walker.sim, "stand"))); break;
    }
}

// A body on a character sleeps for single steps, so this leaves in each step of that cycle.
static void whatever_loses_a_character_from_under_it_falls(void **state)
{
    stage *s = *state;
    for (int way = 0; way < WAYS; way++) {
        restage(s, 60);
        s->no_floor = true;
        STAGE_SPAWN(s, "Body", "stand", AT(0, -0.5F, 0), BODY(motion, SAGE_MOTION_STATIC));
        const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 0)), crate = load(s, 0.5F, 1);
        const sage_entity upper =
            STAGE_SPAWN(s, "Body", NULL, AT(0, 2.43F, 0), BODY(shape, SAGE_BOX(0.2F, 0.2F, 0.2F)));
        sage_snapshot *resting = sage_snapshot_create(s->sim);
        for (int wait = 0; wait < 70; wait++) {
            stage_run(s->sim, 1);
            assert_ok(sage_sim_snapshot(s->sim, resting));
            take_away(walker, way);
            run_for(s, 0.5F);
            if (sage_node_position(crate).y > 1.5F || sage_node_position(upper).y > 1.9F)
                fail_msg("way %d after %d steps: the crates hang", way, wait);
            assert_ok(sage_sim_restore(s->sim, resting));
        }
        sage_snapshot_destroy(resting);
    }
}

static void a_light_ball_that_leans_on_it_neither_moves_nor_holds_it(void **state)
{
    stage *s = *state;
    s->settings.gravity = V(-4, -9, 0);
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(0, 0, 0));
    STAGE_SPAWN(s, "Body", NULL, AT(1, 0.5F, 0), BODY(shape, SAGE_SPHERE(0.5F)));
    stage_run(s->sim, 120);
    assert_at(walker, 0, 0, 0, 0.005);
    assert_ok(sage_character_walk(walker, V(-0.3F, 0, 0)));
    stage_run(s->sim, 60);
    assert_at(walker, -0.3, 0, 0, 0.01);
}

static void crouch_and_leave(sage_sim *sim, int step)
{
    const sage_entity walker = sage_sim_find_id(sim, "walker");
    if (step == 35) assert_ok(SAGE_SET(walker, sage_character, height, 1));
    if (step == 38) assert_ok(SAGE_SET(walker, sage_character, feet, 0.2F));
    if (step == 45) assert_ok(sage_character_walk(walker, V(0, 0, 6)));
    if (step == 65) assert_ok(SAGE_SET(walker, sage_character, height, 1.8F));
    if (step == 66) assert_ok(SAGE_SET(walker, sage_character, radius, 0.5F));
    if (step >= 66) assert_true(CHARACTER(walker)->cramped ? step < 95 : step > 70);
}

static void crouching_and_loads_roll_back(void **state)
{
    stage *s = *state;
    restage(s, 60);
    add_box(s, V(-2, 1.3F, 1), V(2, 2, 3.5F));
    STAGE_SPAWN(s, "Walker", "walker", AT(0, 0, 0));
    load(s, 0.5F, 1);
    rewind_check(s, crouch_and_leave, 105);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(under_a_roof_it_stays_low_walks_on_and_stands_up_outside),
        STAGE_TEST(the_game_can_tell_at_once_and_change_its_mind),
        STAGE_TEST(with_its_node_at_its_middle_it_crouches_and_stands_without_leaving_the_ground),
        STAGE_TEST(what_it_wears_is_not_in_its_way),
        STAGE_TEST(it_widens_beside_a_wall_but_not_in_a_corridor),
        STAGE_TEST(with_no_room_to_spare_it_still_walks),
        STAGE_TEST(it_walks_out_from_under_a_load_which_falls),
        STAGE_TEST(it_jumps_with_a_light_load_but_not_a_heavy_one),
        STAGE_TEST(whatever_loses_a_character_from_under_it_falls),
        STAGE_TEST(a_light_ball_that_leans_on_it_neither_moves_nor_holds_it),
        STAGE_TEST(crouching_and_loads_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
