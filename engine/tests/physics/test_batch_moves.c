// Nodes that a batch moves, which physics hears of only when it steps.
#include "rewind.h"

#include <sage/batch.h>
#include <sage/typed.h>

typedef struct Mover {
    sage_vec3 by; // in each step
} Mover;
SAGE_STRUCT(Mover, by);

static void move_all(sage_batch *batch, Mover *movers, size_t count)
{
    const sage_nodes nodes = sage_batch_nodes(batch);
    for (size_t i = 0; i < count; i++)
        sage_nodes_set_position(nodes, i, sage_vec3_add(nodes.states[i].position, movers[i].by));
}

SAGE_BEHAVIOR(mover, Mover, SAGE_ON_UPDATE_BATCH(move_all));
static SAGE_CLASS(MovedNode, SAGE_BEHAVIORS(&sage_node, &mover));
static SAGE_CLASS(MovedBody, SAGE_BEHAVIORS(&sage_node, &sage_body, &mover));
static SAGE_CLASS(MovedZone, SAGE_BEHAVIORS(&sage_node, &sage_trigger, &mover));
static SAGE_CLASS(MovedWalker, SAGE_BEHAVIORS(&sage_node, &sage_character, &mover));
static SAGE_GAME(moving_game, SAGE_INCLUDES(&stage_game),
                 SAGE_CLASSES(&MovedNode, &MovedBody, &MovedZone, &MovedWalker));

#define MOVES(x, y, z) SAGE_WITH(mover, by, {x, y, z})
#define KINEMATIC BODY(motion, SAGE_MOTION_KINEMATIC)

static stage *open_stage(void **state)
{
    stage *s = *state;
    s->game = &moving_game;
    stage_open(s);
    return s;
}

static sage_id first_below(sage_sim *sim, float x, float z)
{
    sage_hit hit = {0};
    sage_physics_cast_ray(sim, (sage_ray){{x, 50, z}, {0, -1, 0}, 60}, (sage_filter){0}, &hit, 1);
    return hit.entity;
}

static void a_kinematic_body_travels_and_pushes(void **state)
{
    stage *s = open_stage(state);
    const sage_entity ram = STAGE_SPAWN(s, "MovedBody", NULL, AT(0, 0.6F, 0), KINEMATIC, MOVES(0.1F, 0, 0));
    const sage_entity crate = STAGE_SPAWN(s, "Body", NULL, AT(2, 0.5F, 0));
    stage_run(s->sim, 1);
    assert_near(SAGE_GET(ram, sage_body)->velocity.x, 6, 0.01);
    stage_run(s->sim, 29);
    assert_int_equal(first_below(s->sim, 3, 0), ram.id);
    assert_true(sage_node_position(crate).x > 3.9F);
}

static void the_rest_are_found_where_the_batch_put_them_after_one_step(void **state)
{
    stage *s = open_stage(state);
    const sage_entity sleeper = STAGE_SPAWN(s, "MovedBody", NULL, AT(0, 0.5F, 0));
    const sage_entity wall =
        STAGE_SPAWN(s, "MovedBody", NULL, AT(0, 0.5F, 3), BODY(motion, SAGE_MOTION_STATIC));
    const sage_entity walker = STAGE_SPAWN(s, "MovedWalker", NULL, AT(0, 0, 6));
    const sage_entity parent = STAGE_SPAWN(s, "MovedNode", NULL, AT(0, 0, 9));
    const sage_entity child =
        STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 0), SAGE_WITH(sage_node, parent, parent.id));
    const sage_entity zone = STAGE_SPAWN(s, "MovedZone", "zone", AT(0, 0.5F, 12));
    STAGE_SPAWN(s, "Body", "crate", AT(5, 0.5F, 12));
    stage_run(s->sim, 60);
    assert_true(SAGE_GET(sleeper, sage_body)->asleep);

    const sage_entity moved[] = {sleeper, wall, walker, parent, zone};
    for (size_t i = 0; i < SAGE_COUNT(moved); i++) assert_ok(SAGE_SET(moved[i], mover, by, {5, 0, 0}));
    stage_run(s->sim, 1);
    stage_validate(s->sim);
    const sage_entity solid[] = {sleeper, wall, walker, child};
    for (size_t i = 0; i < SAGE_COUNT(solid); i++) {
        assert_int_equal(first_below(s->sim, 5, 3 * (float)i), solid[i].id);
        assert_int_equal(first_below(s->sim, 0, 3 * (float)i), 0);
    }
    assert_near(SAGE_GET(sleeper, sage_body)->velocity.x, 0, 1e-3);
    assert_trace(&s->trace, "enter(zone,crate)");
}

static const char *const names[] = {"ram", "crate", "zone", "walker", "parent"};

static void start_and_stop(sage_sim *sim, int step)
{
    const sage_entity entity = sage_sim_find_id(sim, names[(size_t)step % SAGE_COUNT(names)]);
    assert_ok(SAGE_SET(entity, mover, by, {step % 3 ? 0.15F : 0, 0, 0}));
}

static void the_moves_roll_back(void **state)
{
    stage *s = open_stage(state);
    STAGE_SPAWN(s, "MovedBody", "ram", AT(0, 0.6F, 0), KINEMATIC);
    STAGE_SPAWN(s, "MovedBody", "crate", AT(0, 0.5F, 2));
    STAGE_SPAWN(s, "MovedZone", "zone", AT(0, 0.5F, 4));
    STAGE_SPAWN(s, "MovedWalker", "walker", AT(0, 0, 6));
    const sage_id parent = STAGE_SPAWN(s, "MovedNode", "parent", AT(0, 0, 8)).id;
    STAGE_SPAWN(s, "Body", NULL, AT(0, 0.6F, 0), KINEMATIC, SAGE_WITH(sage_node, parent, parent));
    STAGE_SPAWN(s, "Body", NULL, AT(0, 0.5F, 2), SAGE_WITH(sage_node, parent, parent));
    for (int i = 0; i < 6; i++) STAGE_SPAWN(s, "Body", NULL, AT(2, 0.5F, 2 * (float)i));
    rewind_check(s, start_and_stop, 36);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(a_kinematic_body_travels_and_pushes),
        STAGE_TEST(the_rest_are_found_where_the_batch_put_them_after_one_step),
        STAGE_TEST(the_moves_roll_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
