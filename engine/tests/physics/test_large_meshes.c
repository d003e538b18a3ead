// A level's large mesh is built in pieces, which must not show.
#include "physics/mesh_split.h"
#include "physics/physics.h"
#include "rewind.h"

enum { CELLS = 102, SIDE = 37 };
_Static_assert(2 * CELLS * CELLS > SG_WHOLE_MESH_TRIANGLES, "the ground must be cut");

// It is collider 1.
static stage *lay_ground(void **state)
{
    stage *s = *state;
    s->no_floor = true;
    stage_block(s, V(0, -50, 0), V(1, 1, 1), sage_quat_identity());
    stage_collider(s, (sage_shape){.kind = SAGE_SHAPE_MESH, .geometry = stage_plane(s, CELLS)},
                   (sage_transform){.rotation = sage_quat_identity(), .scale = {SIDE, 1, SIDE}});
    return s;
}

static void no_ray_slips_between_the_pieces(void **state)
{
    sage_sim *sim = stage_open(lay_ground(state));
    for (int line = 1; line < CELLS; line++) {
        for (int beside = -8; beside <= 8; beside++) {
            const float at = SIDE * ((float)line / CELLS - 0.5F) + (float)beside * 1e-6F, across = 3.21F;
            const sage_vec3 origins[] = {{at, 1, across}, {across, 1, at}};
            for (size_t i = 0; i < SAGE_COUNT(origins); i++) {
                sage_hit hit;
                const sage_ray down = {origins[i], {0, -1, 0}, 2};
                assert_int_equal(sage_physics_cast_ray(sim, down, (sage_filter){0}, &hit, 1), 1);
                assert_int_equal(hit.collider, 1);
                assert_near(hit.point.y, 0, 1e-4);
            }
        }
    }
}

static void things_cross_the_cuts_without_a_bump(void **state)
{
    stage *s = lay_ground(state);
    const sage_entity sliders[] = {STAGE_SPAWN(s, "Body", NULL, AT(-16, 0.5F, -8),
                                               BODY(shape, SAGE_SPHERE(0.5F)), BODY(friction, 0),
                                               BODY(linear_damping, 0), BODY(velocity, {15, 0, 0})),
                                   STAGE_SPAWN(s, "Body", NULL, AT(-16, 0.5F, 0), BODY(friction, 0),
                                               BODY(linear_damping, 0), BODY(velocity, {15, 0, 0}))};
    const sage_entity walker = STAGE_SPAWN(s, "Walker", NULL, AT(-16, 0, 8), WALKER(walk, {15, 0, 0}));
    stage_run(s->sim, 5);
    for (int step = 5; step < 120; step++) {
        stage_run(s->sim, 1);
        assert_true(SAGE_GET(walker, sage_character)->grounded);
        for (size_t i = 0; i < SAGE_COUNT(sliders); i++) {
            assert_near(sage_node_position(sliders[i]).y, 0.5, 0.011);
            assert_near(SAGE_GET(sliders[i], sage_body)->velocity.x, 15, 0.05);
        }
    }
    assert_at(walker, 14, 0, 8, 0.05);
}

static void drop_crates(sage_sim *sim)
{
    for (int i = 0; i < 5; i++)
        assert_true(SAGE_SPAWN(sim, "Body", AT(1.5F * (float)(i - 2), 0.7F, 0), BODY(velocity, {1, 0, 2}),
                               BODY(angular_velocity, {3, 1, 0}))
                        .id);
}

static void shapes_built_ahead_give_the_same_steps_and_roll_back(void **state)
{
    stage *s = lay_ground(state);
    drop_crates(stage_open(s));
    stage_run(s->sim, 20);
    int frames = 0;
    for (float progress = 0; progress < 1; frames++) {
        const float before = progress;
        assert_true(sg_physics_build_shapes(s->scene, &(sage_allocator){0}, &(size_t){0}, &progress));
        assert_true(progress >= before);
    }
    assert_true(frames > 2);
    sage_sim *twin = stage_twin(s, 1);
    drop_crates(twin);
    stage_run(twin, 20);
    assert_int_equal(sage_sim_hash(twin), sage_sim_hash(s->sim));
    sage_sim_destroy(twin);
    stage_check_rollback(s, 20);
}

// No plane divides these triangles.
static void a_heap_of_one_triangle_is_cut_too(void **state)
{
    enum { CORNERS = 3 * (SG_WHOLE_MESH_TRIANGLES + 1) };
    static uint32_t indices[CORNERS];
    for (uint32_t i = 0; i < CORNERS; i++) indices[i] = i % 3;
    const sage_vec3 points[] = {{0, 5, 0}, {0, 5, 4}, {4, 5, 0}};
    stage *s = *state;
    const uint64_t heap = stage_geometry(s, &(sage_geometry){points, indices, 3, CORNERS});
    stage_collider(s, (sage_shape){.kind = SAGE_SHAPE_MESH, .geometry = heap}, sage_transform_identity());
    const sage_ray down = {{1, 6, 1}, {0, -1, 0}, 2};
    assert_int_equal(sage_physics_cast_ray(stage_open(s), down, (sage_filter){0}, NULL, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGE_TEST(no_ray_slips_between_the_pieces),
        STAGE_TEST(things_cross_the_cuts_without_a_bump),
        STAGE_TEST(shapes_built_ahead_give_the_same_steps_and_roll_back),
        STAGE_TEST(a_heap_of_one_triangle_is_cut_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
