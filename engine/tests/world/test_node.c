#include "fixture.h"

#include <sage/internal/engine.h>
#include <sage/internal/hosting.h>

static const sage_quat quarter_turn = {0, 0.70710678F, 0, 0.70710678F};

static void trace_children(test_trace *trace, sage_entity parent)
{
    for (sage_entity at = sage_node_first_child(parent); at.id; at = sage_node_next_sibling(at)) {
        test_trace_add(trace, "%s", sage_entity_chosen_id(at));
    }
}

static sage_entity child_of(sage_entity parent, const char *id)
{
    return SAGE_SPAWN_AS(parent.sim, "Thing", id, SAGE_WITH(sage_node, parent, parent.id), AT(1, 0, 0));
}

static void matrices_and_transforms_agree(void **state)
{
    (void)state;
    const sage_transform parent = {{1, 2, 3}, sage_quat_from_euler(2.9F, 0.4F, -1), {-2, 2, 2}};
    const sage_transform local = {{4, -5, 6}, sage_quat_from_euler(-1, 1.2F, 3), {1, 3, 0.5F}};
    const sage_mat4 a = sage_transform_matrix(&parent), b = sage_transform_matrix(&local),
                    both = sage_mat4_mul(&a, &b);
    const sage_vec3 point = {0.3F, -0.7F, 1.1F}, expected = sage_mat4_point(&both, point);
    const sage_transform combined = sage_transform_combine(&parent, &local),
                         parts = sage_mat4_decompose(&both);
    assert_vec3(sage_transform_point(&combined, point), expected.x, expected.y, expected.z);
    assert_vec3(sage_transform_point(&parts, point), expected.x, expected.y, expected.z);
    const sage_transform back = sage_transform_relative(&parent, &combined);
    const sage_vec3 inside = sage_mat4_point(&b, point);
    assert_vec3(sage_transform_point(&back, point), inside.x, inside.y, inside.z);
    assert_vec3(sage_quat_rotate(sage_quat_look(V(3, 4, 0)), V(0, 0, -5)), 3, 4, 0);
    assert_vec3(sage_quat_rotate(sage_quat_look(V(0, -1, 0)), V(0, 0, -1)), 0, -1, 0);
}

static void plain_entities_have_no_node(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity plain = SAGE_SPAWN_AS(f.sim, "Plain", "score"), thing = SAGE_SPAWN(f.sim, "Thing");
    assert_null(SAGE_GET(plain, sage_node));
    assert_status(sage_node_set_position(plain, V(1, 0, 0)), SAGE_ERROR_NOT_FOUND);
    assert_error(sage_sim_error(f.sim), SAGE_ERROR_NOT_FOUND, "score");
    assert_status(sage_node_attach(thing, plain, SAGE_KEEP_WORLD), SAGE_ERROR_NOT_FOUND);
    assert_status(sage_node_set_visible((sage_entity){0}, true), SAGE_ERROR_NOT_FOUND);
    end(&f);
}

static void numbers_that_are_not_finite_are_refused_with_the_state_intact(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity thing = SAGE_SPAWN(f.sim, "Thing", AT(1, 2, 3));
    const uint64_t hash = sage_sim_hash(f.sim);
    assert_status(sage_node_set_position(thing, V(NAN, 0, 0)), SAGE_ERROR_INVALID);
    assert_error(sage_sim_error(f.sim), SAGE_ERROR_INVALID, "node.position");
    assert_status(sage_node_set_scale(thing, V(1, INFINITY, 1)), SAGE_ERROR_INVALID);
    assert_status(sage_node_teleport(thing, V(0, 0, 0), (sage_quat){.x = NAN}), SAGE_ERROR_INVALID);
    assert_status(sage_node_look_at(thing, V(0, NAN, 0)), SAGE_ERROR_INVALID);
    assert_status(SAGE_SET(thing, sage_node, position.y, INFINITY), SAGE_ERROR_INVALID);
    assert_int_equal(sage_sim_hash(f.sim), hash);
    assert_int_equal(SAGE_SPAWN(f.sim, "Thing", AT(NAN, 0, 0)).id, 0);

    const sage_entity mover = SAGE_SPAWN(f.sim, "Mover", SAGE_WITH(motion, velocity.x, INFINITY));
    sage_engine_frame(f.engine, STEP);
    assert_vec3(sage_node_position(mover), 0, 0, 0);
    end(&f);
}

static void an_uneven_scale_places_and_sizes_turned_children_as_they_are_drawn(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity wall = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, scale, {4, 1, 1}));
    const sage_entity shelf = SAGE_SPAWN(f.sim, "Thing", SAGE_WITH(sage_node, parent, wall.id),
                                         SAGE_WITH(sage_node, rotation, quarter_turn));
    const sage_entity jar = SAGE_SPAWN(f.sim, "Thing", AT(1, 0, 0), SAGE_WITH(sage_node, parent, shelf.id));
    assert_vec3(sage_node_transform(shelf).scale, 1, 1, 4);
    assert_vec3(sage_node_position(jar), 0, 0, -1);

    const float half = sqrtf(0.5F);
    assert_ok(
        SAGE_SET(shelf, sage_node, rotation, sage_quat_slerp(sage_quat_identity(), quarter_turn, 0.5F)));
    assert_vec3(sage_node_position(jar), 4 * half, 0, -half);
    assert_vec3(sage_engine_drawn_transform(f.engine, jar).position, 4 * half, 0, -half);
    assert_ok(sage_node_set_position(jar, V(4 * half, 2, half)));
    assert_vec3(SAGE_GET(jar, sage_node)->position, 0, 2, 1);

    const sage_entity vase =
        SAGE_SPAWN(f.sim, "Thing", AT(1, 2, 3), SAGE_WITH(sage_node, rotation, quarter_turn));
    assert_ok(sage_node_attach(vase, wall, SAGE_KEEP_WORLD));
    assert_vec3(SAGE_GET(vase, sage_node)->scale, 1, 1, 0.25F);
    end(&f);
}

static void attaching_keeps_the_world_or_the_local_transform(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity parent =
        SAGE_SPAWN(f.sim, "Thing", AT(10, 0, 0), SAGE_WITH(sage_node, rotation, quarter_turn),
                   SAGE_WITH(sage_node, scale, {2, 2, 2}));
    const sage_entity stays = SAGE_SPAWN(f.sim, "Thing", AT(1, 0, 0)),
                      jumps = SAGE_SPAWN(f.sim, "Thing", AT(1, 0, 0));
    assert_ok(sage_node_attach(stays, parent, SAGE_KEEP_WORLD));
    assert_ok(sage_node_attach(jumps, parent, SAGE_KEEP_LOCAL));
    assert_vec3(sage_node_position(stays), 1, 0, 0);
    assert_vec3(sage_node_transform(stays).scale, 1, 1, 1);
    assert_vec3(sage_node_position(jumps), 10, 0, -2);

    assert_ok(sage_node_set_position(parent, V(10, 5, 0)));
    assert_vec3(sage_node_position(stays), 1, 5, 0);
    assert_ok(sage_node_set_position(stays, V(7, 7, 7)));
    assert_ok(sage_node_look_at(stays, V(8, 7, 7)));
    assert_vec3(sage_node_position(stays), 7, 7, 7);
    assert_vec3(sage_quat_rotate(sage_node_rotation(stays), V(0, 0, -1)), 1, 0, 0);

    assert_ok(sage_node_detach(jumps));
    assert_ok(sage_node_detach(jumps));
    assert_int_equal(sage_node_parent(jumps).id, 0);
    assert_vec3(SAGE_GET(jumps, sage_node)->position, 10, 5, -2);

    assert_ok(sage_node_set_scale(parent, V(0, 0, 0)));
    assert_status(sage_node_attach(jumps, parent, SAGE_KEEP_WORLD), SAGE_ERROR_INVALID);
    end(&f);
}

static void children_keep_their_order_as_others_leave(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity parent = SAGE_SPAWN(f.sim, "Thing");
    const sage_entity a = child_of(parent, "a"), b = child_of(parent, "b"), c = child_of(parent, "c");
    const sage_entity d = child_of(parent, "d");
    assert_ok(sage_entity_despawn(b));
    assert_ok(sage_node_detach(d));
    assert_ok(sage_node_attach(a, d, SAGE_KEEP_LOCAL));
    child_of(parent, "e");
    assert_ok(sage_node_attach(a, parent, SAGE_KEEP_LOCAL));
    trace_children(&f.trace, parent);
    trace_children(&f.trace, d);
    assert_trace(&f.trace, "c e a");
    assert_status(SAGE_SET(c, sage_node, next_sibling, 0), SAGE_ERROR_INVALID);
    end(&f);
}

static void cycles_and_endless_chains_are_refused(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_entity root = SAGE_SPAWN(f.sim, "Thing"), other = SAGE_SPAWN(f.sim, "Thing");
    sage_entity leaf = root;
    for (int i = 0; i < SAGE_MAX_NODE_DEPTH; i++) leaf = child_of(leaf, NULL);
    assert_vec3(sage_node_position(leaf), SAGE_MAX_NODE_DEPTH, 0, 0);
    const uint64_t hash = sage_sim_hash(f.sim);
    assert_status(sage_node_attach(root, root, SAGE_KEEP_LOCAL), SAGE_ERROR_INVALID);
    assert_status(sage_node_attach(root, leaf, SAGE_KEEP_WORLD), SAGE_ERROR_INVALID);
    assert_error(sage_sim_error(f.sim), SAGE_ERROR_INVALID, "cycle");
    assert_status(sage_node_attach(other, leaf, SAGE_KEEP_LOCAL), SAGE_ERROR_LIMIT);
    assert_status(sage_node_attach(root, other, SAGE_KEEP_LOCAL), SAGE_ERROR_LIMIT);
    assert_int_equal(sage_sim_hash(f.sim), hash);
    assert_ok(sage_entity_despawn(root));
    assert_int_equal(sage_sim_find(f.sim, (sage_query){0}, NULL, 0), 1);
    end(&f);
}

static void take_buddy_along(sage_entity self, Motion *state)
{
    test_trace_add((test_trace *)sage_sim_data(self.sim), "%d", state->pings);
    sage_entity_despawn(sage_sim_entity(self.sim, state->buddy));
}
SAGE_BEHAVIOR(clingy, Motion, SAGE_ON_DESPAWN(take_buddy_along));
SAGE_CLASS(Clingy, SAGE_BEHAVIORS(&sage_node, &clingy));
SAGE_GAME(clingy_game, SAGE_CLASSES(&Clingy));

static void despawning_cascades_once_whatever_the_hooks_despawn(void **state)
{
    (void)state;
    // Four nodes, with 1 and 2 under 0 and 3 under 2. Every hook target is tried from every start.
    const int parents[] = {-1, 0, 0, 2};
    for (int trial = 0; trial < 64; trial++) {
        fixture f = {0};
        begin(&f, (sage_app){.game = &clingy_game, .data = &f.trace});
        sage_entity nodes[4];
        for (int i = 0; i < 4; i++) {
            const sage_id parent = i ? nodes[parents[i]].id : 0;
            nodes[i] = SAGE_SPAWN(f.sim, "Clingy", SAGE_WITH(sage_node, parent, parent),
                                  SAGE_WITH(clingy, pings, i));
        }
        assert_ok(SAGE_SET(nodes[trial / 4 % 4], clingy, buddy, nodes[trial % 4].id));
        assert_ok(sage_entity_despawn(nodes[trial / 16]));
        for (int i = 1; i < 4; i++)
            assert_true(sage_entity_is_alive(nodes[parents[i]]) || !sage_entity_is_alive(nodes[i]));
        assert_ok(sage_entity_despawn(nodes[0]));
        assert_int_equal(sage_sim_find(f.sim, (sage_query){0}, NULL, 0), 0);
        assert_int_equal(strlen(f.trace.text), strlen("0 1 2 3"));
        if (trial == 0) assert_trace(&f.trace, "0 2 3 1");
        end(&f);
    }
}

static void a_restore_brings_back_a_family_with_its_tags_meshes_and_bodies(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){.game = &solid_game});
    const sage_entity parent = SAGE_SPAWN(f.sim, "Crate", AT(0, 5, 0));
    const sage_entity child = SAGE_SPAWN(f.sim, "Mover", SAGE_WITH(sage_node, parent, parent.id),
                                         SAGE_WITH(motion, buddy, parent.id));
    assert_ok(sage_entity_add_tag(child, "lamp"));
    run(&f, 2);
    sage_snapshot *snapshot = sage_snapshot_create(f.sim);
    assert_ok(sage_sim_snapshot(f.sim, snapshot));
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", ping, 1));
    run(&f, 8);
    const uint64_t hash = sage_sim_hash(f.sim);

    assert_ok(sage_entity_despawn(parent));
    run(&f, 1);
    assert_int_equal(sg_engine_view(f.engine)->node_count, 0);
    assert_ok(sage_sim_restore(f.sim, snapshot));
    assert_int_equal(sage_node_first_child(parent).id, child.id);
    assert_int_equal(SAGE_GET(child, motion)->buddy, sage_node_parent(child).id);
    assert_int_equal(sage_sim_first(f.sim, (sage_query){.tag = "lamp"}).id, child.id);
    assert_int_equal(sg_engine_view(f.engine)->node_count, 2);
    sage_hit hit;
    assert_int_equal(
        sage_physics_cast_ray(f.sim, (sage_ray){{0, 9, 0}, {0, -1, 0}, 9}, (sage_filter){0}, &hit, 1), 1);
    assert_int_equal(hit.entity, parent.id);
    assert_ok(SAGE_POST(sage_engine_bus(f.engine), "ui", ping, 1));
    run(&f, 8);
    assert_int_equal(SAGE_GET(child, motion)->pings, 1);
    assert_int_equal(sage_sim_hash(f.sim), hash);
    sage_snapshot_destroy(snapshot);
    end(&f);
}

static void a_built_snapshot_with_a_broken_family_is_refused(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){0});
    const sage_id id = SAGE_SPAWN(f.sim, "Thing").id;
    const uint64_t hash = sage_sim_hash(f.sim);
    const sage_override damage[][4] = {
        {SAGE_WITH(sage_node, parent, id + 1)},
        {SAGE_WITH(sage_node, first_child, id)},
        {SAGE_WITH(sage_node, parent, id), SAGE_WITH(sage_node, first_child, id),
         SAGE_WITH(sage_node, previous_sibling, id)},
        {AT(NAN, 0, 0)},
    };
    sage_snapshot *snapshot = sage_snapshot_create(f.sim);
    for (size_t i = 0; i < SAGE_COUNT(damage); i++) {
        sg_builder *builder = sg_builder_create(f.sim, 0, 1);
        assert_ok(sg_builder_add(
            builder, &(sg_entity_record){.id = id, .class_name = "Thing", .overrides = damage[i]}));
        assert_ok(sg_builder_finish(builder, snapshot));
        sg_builder_destroy(builder);
        assert_status(sage_sim_restore(f.sim, snapshot), SAGE_ERROR_CORRUPT);
        assert_int_equal(sage_sim_hash(f.sim), hash);
    }
    sage_snapshot_destroy(snapshot);
    end(&f);
}

SAGE_CLASS(Shell, SAGE_BEHAVIORS(&sage_node, &sage_body, &motion), SAGE_TAGS("shot"),
           .pool = {.prewarm = 200, .cap = 200}, SAGE_START(SAGE_WITH(sage_node, mesh, "sphere")));
SAGE_GAME(pooled_game, SAGE_CLASSES(&Shell), SAGE_INCLUDES(&small_game));

static void a_pooled_spawn_allocates_nothing_up_to_the_cap(void **state)
{
    (void)state;
    fixture f = {0};
    begin(&f, (sage_app){.game = &pooled_game});
    run(&f, 1);
    for (int round = 0; round < 3; round++) {
        const size_t before = f.heap.requests;
        for (int i = 0; i < 200; i++) assert_true(SAGE_SPAWN(f.sim, "Shell", AT((float)i * 3, 0, 0)).id);
        assert_int_equal(sg_engine_view(f.engine)->node_count, 200);
        assert_int_equal(f.heap.requests - before, 0);
        assert_int_equal(SAGE_SPAWN(f.sim, "Shell").id, 0);
        assert_status(sage_sim_error(f.sim)->status, SAGE_ERROR_LIMIT);
        run(&f, 1);
        SAGE_EACH (shell, f.sim, .tag = "shot") assert_ok(sage_entity_despawn(shell));
        run(&f, 1);
    }
    end(&f);
}

// Returns the hash some steps after a shell has been spawned, released and spawned again.
static uint64_t recycle(bool dirty)
{
    fixture f = {0};
    begin(&f, (sage_app){.game = &pooled_game});
    const sage_entity old = SAGE_SPAWN(f.sim, "Shell"), rider = SAGE_SPAWN(f.sim, "Thing");
    if (dirty) {
        assert_ok(sage_body_set_velocity(old, V(9, 9, 9)));
        assert_ok(sage_entity_add_tag(old, "spent"));
        assert_ok(sage_entity_remove_tag(old, "shot"));
        assert_ok(sage_entity_every(old, 2, &bell));
        assert_ok(sage_node_set_tint(old, 0xFF0000FF));
        assert_ok(sage_node_attach(rider, old, SAGE_KEEP_WORLD));
    }
    run(&f, 3);
    if (dirty) assert_ok(sage_body_add_force(old, V(500, 0, 0)));
    if (!dirty) assert_ok(sage_entity_despawn(rider));
    assert_ok(sage_entity_despawn(old));
    run(&f, 1);
    const sage_entity fresh = SAGE_SPAWN(f.sim, "Shell");
    assert_false(sage_entity_is_alive(old));
    assert_int_not_equal(fresh.id, old.id);
    run(&f, 8);
    const uint64_t hash = sage_sim_hash(f.sim);
    end(&f);
    return hash;
}

static void a_recycled_entity_equals_a_fresh_one(void **state)
{
    (void)state;
    assert_int_equal(recycle(true), recycle(false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_and_transforms_agree),
        cmocka_unit_test(plain_entities_have_no_node),
        cmocka_unit_test(numbers_that_are_not_finite_are_refused_with_the_state_intact),
        cmocka_unit_test(an_uneven_scale_places_and_sizes_turned_children_as_they_are_drawn),
        cmocka_unit_test(attaching_keeps_the_world_or_the_local_transform),
        cmocka_unit_test(children_keep_their_order_as_others_leave),
        cmocka_unit_test(cycles_and_endless_chains_are_refused),
        cmocka_unit_test(despawning_cascades_once_whatever_the_hooks_despawn),
        cmocka_unit_test(a_restore_brings_back_a_family_with_its_tags_meshes_and_bodies),
        cmocka_unit_test(a_built_snapshot_with_a_broken_family_is_refused),
        cmocka_unit_test(a_pooled_spawn_allocates_nothing_up_to_the_cap),
        cmocka_unit_test(a_recycled_entity_equals_a_fresh_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
