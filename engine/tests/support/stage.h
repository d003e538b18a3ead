// A world with physics to test in: classes for each behavior, a floor, and a trace of physics events.
#ifndef SAGE_TEST_STAGE_H
#define SAGE_TEST_STAGE_H

#include "testing.h"

#include <sage/core.h>
#include <sage/physics.h>
#include <sage/scene.h>

// Its classes: Node, Body, Compound, Walker, Zone, Joint, Jointed (a body with its own joint), and Pooled
// (a body). All but Joint have a node.
extern const sage_game stage_game;

// Start from all zero, add to `scene` through stage_scene or stage_block if need be, then open it.
typedef struct stage {
    const sage_game *game; // NULL for stage_game
    sage_physics_settings settings;
    sage_allocator allocator;
    uint32_t step_rate; // zero for the default
    bool no_floor;      // otherwise the last collider is 400 m square, with its top at y = 0

    sage_scene *scene;
    sage_sim *sim;
    test_trace trace;         // such as "enter(zone,ball) begin(ball,level)", by chosen id
    sage_collision collision; // the latest that began
    struct {
        sage_id id;
        char name[16];
    } names[32]; // kept, so that the trace can name what is gone
    size_t name_count;
} stage;

sage_scene *stage_scene(stage *s);
void stage_block(stage *s, sage_vec3 center, sage_vec3 size, sage_quat rotation);
uint64_t stage_geometry(stage *s, const sage_geometry *geometry);
// Geometries one metre across: a square of cells that faces up, and a closed cube.
uint64_t stage_plane(stage *s, uint32_t cells);
uint64_t stage_cube(stage *s);
void stage_collider(stage *s, sage_shape shape, sage_transform transform);
sage_sim *stage_open(stage *s);
// Another simulation of the same scene, for sage_sim_destroy.
sage_sim *stage_twin(const stage *s, uint32_t threads);
void stage_close(stage *s);

// cmocka fixtures, which give a test an unopened stage.
int stage_setup(void **state);
int stage_teardown(void **state);
#define STAGE_TEST(test) cmocka_unit_test_setup_teardown(test, stage_setup, stage_teardown)

// Fails the test if the spawn does. `name` may be NULL.
sage_entity stage_spawn(stage *s, const char *class_name, const char *name, const sage_override *overrides);
#define STAGE_SPAWN(s, class_name, name, ...) \
    stage_spawn(s, class_name, name, (const sage_override[]){__VA_ARGS__, {0}})
#define AT(x, y, z) SAGE_WITH(sage_node, position, {x, y, z})
#define BODY(...) SAGE_WITH(sage_body, __VA_ARGS__)
#define WALKER(...) SAGE_WITH(sage_character, __VA_ARGS__)
#define JOINT(...) SAGE_WITH(sage_joint, __VA_ARGS__)
#define V(x, y, z) ((sage_vec3){x, y, z})

// Fails the test if the physics tables have a flaw.
void stage_validate(sage_sim *sim);

// Fails the test if a step does.
void stage_run(sage_sim *sim, int steps);
void stage_run_for(sage_sim *sim, float seconds);

// Runs `steps`, and fails the test unless snapshots from along the way lead to the same hashes: restored in
// place, and exported to a new simulation with more threads.
void stage_check_rollback(stage *s, int steps);

void stage_check_near(double actual, double expected, double within, const char *what, const char *file,
                      int line);
#define assert_near(actual, expected, within) \
    stage_check_near(actual, expected, within, #actual, __FILE__, __LINE__)
#define assert_at(entity, px, py, pz, within)               \
    (assert_near(sage_node_position(entity).x, px, within), \
     assert_near(sage_node_position(entity).y, py, within), \
     assert_near(sage_node_position(entity).z, pz, within))

#endif
