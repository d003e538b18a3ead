// The three ways to move a node in a step: the calls, their inline forms, and a batch.
#include "fixture.h"
#include "suite.h"

typedef struct {
    sage_vec3 step;
    float turn, growth;
    int32_t reach_past; // for a batch: rows beyond its own
} Course;
static SAGE_STRUCT(Course, step, turn, growth, reach_past);

static sage_quat turned(sage_quat from, const Course *course)
{
    // Off unit length, so that it is normalized every few steps.
    const sage_quat to = sage_quat_mul(from, sage_quat_from_euler(course->turn, 0, 0));
    return (sage_quat){to.x, to.y * 1.0000005F, to.z, to.w * 1.0000005F};
}

static void steer_inline(sage_entity self, Course *course)
{
    sage_node_set_position(self, sage_vec3_add(sage_node_position(self), course->step));
    sage_node_set_rotation(self, turned(sage_node_rotation(self), course));
    sage_node_set_pose(self, SAGE_GET(self, sage_node)->position, SAGE_GET(self, sage_node)->rotation);
    sage_node_set_scale(self, sage_vec3_scale(SAGE_GET(self, sage_node)->scale, course->growth));
}

static void steer_by_calls(sage_entity self, Course *course)
{
    (sage_node_set_position)(self, sage_vec3_add((sage_node_position)(self), course->step));
    (sage_node_set_rotation)(self, turned((sage_node_rotation)(self), course));
    const sage_node_state *node = sage_entity_get(self, &sage_node);
    (sage_node_set_pose)(self, node->position, node->rotation);
    sage_node_set_scale(self, sage_vec3_scale(node->scale, course->growth));
}

static void steer_all(sage_batch *batch, Course *courses, size_t count)
{
    const sage_nodes nodes = sage_batch_nodes(batch);
    assert_ptr_equal(nodes.states, SAGE_BATCH_GET(batch, sage_node));
    for (size_t i = 0; i < count; i++) {
        const sage_node_state node = nodes.states ? nodes.states[i] : (sage_node_state){0};
        const size_t index = i + (size_t)courses[i].reach_past;
        if (sage_nodes_set_position(nodes, index, sage_vec3_add(node.position, courses[i].step))) continue;
        sage_nodes_set_rotation(nodes, i, turned(node.rotation, &courses[i]));
        sage_nodes_set_scale(nodes, i, sage_vec3_scale(node.scale, courses[i].growth));
    }
}

#define COURSE SAGE_DEFAULTS(.step = {0.25F, 0, -1}, .turn = 0.1F, .growth = 1.01F)
SAGE_BEHAVIOR(inlined, Course, COURSE, SAGE_ON_UPDATE(steer_inline));
SAGE_BEHAVIOR(called, Course, COURSE, SAGE_ON_UPDATE(steer_by_calls));
SAGE_BEHAVIOR(batched, Course, COURSE, SAGE_ON_UPDATE_BATCH(steer_all));

static test_trace seen;

static void watch(sage_entity self, sage_none *state)
{
    (void)state;
    SAGE_EACH (other, self.sim, .behavior = &batched)
        test_trace_add(&seen, "%g", (double)sage_node_position(other).z);
}
SAGE_BEHAVIOR(watcher, sage_none, SAGE_ON_UPDATE(watch));

static void leave_and_look(sage_entity self, sage_none *state)
{
    (void)state;
    assert_non_null(SAGE_GET(self, sage_node));
    assert_null(SAGE_GET(self, inlined));
    assert_null(sg_entity_mutate_inline(self, &sage_node));
    sage_entity_despawn(self);
    assert_null(SAGE_GET(self, sage_node));
    test_trace_add(&seen, "%s", sage_status_name(sage_node_set_position(self, V(1, 2, 3))));
}
SAGE_BEHAVIOR(leaver, sage_none, SAGE_ON_UPDATE(leave_and_look));

static sage_entity smuggled;

static void smuggle(sage_batch *batch, sage_none *states, size_t count)
{
    (void)batch, (void)states, (void)count;
    test_trace_add(&seen, "%s", sage_status_name(sage_node_set_position(smuggled, V(1, 2, 3))));
}
SAGE_BEHAVIOR(smuggler, sage_none, SAGE_ON_UPDATE_BATCH(smuggle));

static SAGE_CLASS(Inlined, SAGE_BEHAVIORS(&sage_named, &sage_node, &inlined));
static SAGE_CLASS(Called, SAGE_BEHAVIORS(&sage_node, &called));
static SAGE_CLASS(Batched, SAGE_BEHAVIORS(&sage_node, &batched));
static SAGE_CLASS(Nodeless, SAGE_BEHAVIORS(&batched));
static SAGE_CLASS(Watcher, SAGE_BEHAVIORS(&watcher));
static SAGE_CLASS(Leaver, SAGE_BEHAVIORS(&sage_node, &leaver));
static SAGE_CLASS(Smuggler, SAGE_BEHAVIORS(&sage_node, &smuggler, &watcher));
static SAGE_GAME(game, SAGE_CLASSES(&Inlined, &Called, &Batched, &Nodeless, &Watcher, &Leaver, &Smuggler),
                 SAGE_INCLUDES(&small_game));

TEST(every_way_gives_the_same_bits_and_is_rolled_back)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    const sage_entity all[] = {SAGE_SPAWN(f.sim, "Called"), SAGE_SPAWN(f.sim, "Inlined"),
                               SAGE_SPAWN(f.sim, "Batched")};
    sage_snapshot *start = sage_snapshot_create(f.sim);
    assert_ok(sage_sim_snapshot(f.sim, start));
    uint64_t hashes[2];
    for (size_t round = 0; round < 2; round++) {
        for (int i = 0; i < 40; i++) run(&f, 1);
        assert_vec3(sage_node_position(all[0]), 10, 0, -40);
        for (size_t i = 1; i < SAGE_COUNT(all); i++)
            assert_memory_equal(SAGE_GET(all[i], sage_node), SAGE_GET(all[0], sage_node),
                                sizeof(sage_transform));
        hashes[round] = sage_sim_hash(f.sim);
        assert_ok(sage_sim_restore(f.sim, start));
        for (size_t i = 0; i < SAGE_COUNT(all); i++) assert_vec3(sage_node_position(all[i]), 0, 0, 0);
    }
    assert_int_equal(hashes[0], hashes[1]);
    sage_snapshot_destroy(start);
    end(&f);
}

TEST(an_update_moves_a_child_in_the_world_and_a_batch_inside_its_parent)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    const sage_entity parent = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, scale, {2, 2, 2}));
    const sage_entity batch = SAGE_SPAWN(f.sim, "Batched", SAGE_WITH(sage_node, parent, parent.id));
    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover", SAGE_WITH(sage_node, parent, parent.id));
    run(&f, 2);
    assert_vec3(sage_node_position(batch), 1, 0, -4);
    assert_vec3(sage_node_position(mover), 2, 0, 0);
    end(&f);
}

TEST(an_update_sees_the_moves_of_batch_entities_before_it_and_not_those_after)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    SAGE_SPAWN(f.sim, "Batched");
    SAGE_SPAWN(f.sim, "Watcher");
    SAGE_SPAWN(f.sim, "Batched");
    run(&f, 2);
    assert_trace(&seen, "-1 0 -2 -1");
    end(&f);
}

static void assert_step_fails(const char *class_name, sage_override override, const char *message)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    const sage_entity entity = sage_sim_spawn(f.sim, class_name, NULL, (sage_override[]){override, {0}});
    assert_int_not_equal(sage_sim_step(f.sim), SAGE_OK);
    assert_contains(sage_sim_error(f.sim)->message, message);
    const sage_transform transform = sage_node_transform(entity);
    assert_true(sage_transform_is_finite(&transform));
    end(&f);
}

TEST(a_batch_that_cannot_move_a_node_fails_and_leaves_it_sound)
{
    assert_step_fails("Batched", (sage_override)SAGE_WITH(batched, step, {0, INFINITY, 0}),
                      "node.position must be finite");
    assert_step_fails("Batched", (sage_override)SAGE_WITH(batched, turn, NAN),
                      "node.rotation must be finite");
    assert_step_fails("Batched", (sage_override)SAGE_WITH(batched, growth, NAN), "node.scale must be finite");
    assert_step_fails("Batched", (sage_override)SAGE_WITH(batched, reach_past, 1),
                      "index 1 is past a batch of 1");
    assert_step_fails("Nodeless", (sage_override){0}, "has no node");
}

TEST(finite_numbers_whose_sum_is_not_are_taken)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    const sage_entity batch = SAGE_SPAWN(f.sim, "Batched", AT(3e38F, 3e38F, 0));
    const sage_entity single = SAGE_SPAWN(f.sim, "Inlined", AT(3e38F, 3e38F, 0));
    run(&f, 1);
    assert_true(sage_node_position(batch).z == -1 && sage_node_position(single).z == -1);
    end(&f);
}

TEST(the_inline_forms_refuse_what_the_calls_do)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &game});
    SAGE_SPAWN(f.sim, "Leaver");
    smuggled = SAGE_SPAWN(f.sim, "Smuggler");
    const sage_entity lost = SAGE_SPAWN(f.sim, "Inlined", SAGE_WITH(inlined, step, {NAN, 0, 0}));
    (void)sage_sim_step(f.sim);
    assert_trace(&seen, "not found refused");
    assert_vec3(sage_node_position(smuggled), 0, 0, 0);
    assert_vec3(sage_node_position(lost), 0, 0, 0);
    end(&f);
}

int main(void)
{
    return suite_run();
}
