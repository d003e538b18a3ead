// A crowd of upright bodies that the game turns each step, beside the same crowd left facing one way.
#include "harness/bench.h"

#include <sage/core.h>
#include <sage/physics.h>
#include <sage/scene.h>
#include <sage/world.h>

enum { ROW_LENGTH = 25, LEAD_STEPS = 30 };

typedef struct Turner {
    bool turns;
    sage_quat facing;
} Turner;
static SAGE_STRUCT(Turner, turns, facing);

// Both variants work out the rotation, so that only setting it is compared.
static void turn(sage_entity self, Turner *turner)
{
    const sage_quat a_little = {0, 0.0249974F, 0, 0.9996875F};
    turner->facing = sage_quat_normalize(sage_quat_mul(a_little, turner->facing));
    if (turner->turns && sage_node_set_rotation(self, turner->facing) != SAGE_OK)
        bench_fail("%s", sage_sim_error(self.sim)->message);
}

SAGE_BEHAVIOR(turner, Turner, SAGE_DEFAULTS(.facing = {0, 0, 0, 1}), SAGE_ON_UPDATE(turn));
static SAGE_CLASS(Person, SAGE_BEHAVIORS(&sage_node, &sage_body, &turner),
                  SAGE_START(SAGE_WITH(sage_body, shape, SAGE_CAPSULE(0.35F, 1.8F)),
                             SAGE_WITH(sage_body, fixed_rotation, true),
                             SAGE_WITH(sage_body, never_sleeps, true)));
static SAGE_GAME(crowd_game, SAGE_CLASSES(&Person));

static void step(void *sim)
{
    if (sage_sim_step(sim) != SAGE_OK) bench_fail("%s", sage_sim_error(sim)->message);
}

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row;
    const sage_collider ground = {.shape = {.size = {400, 2, 4 * (float)n}, .center = {0, -1, 0}}};
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory for the crowd's scene"};
    sage_world_desc desc = {.sim.game = &crowd_game, .scene = sage_scene_create(NULL, NULL)};
    if (!desc.scene || sage_scene_add_collider(desc.scene, &ground, NULL, &error))
        bench_fail("%s", error.message);
    sage_sim *sim = sage_world_create(&desc, &error);
    sage_scene_release(desc.scene);
    if (!sim) bench_fail("%s", error.message);
    for (size_t i = 0; i < n; i++) {
        const size_t line = i / ROW_LENGTH;
        const sage_vec3 at = {1.5F * (float)(i % ROW_LENGTH), 0.9F, 1.5F * (float)line};
        const sage_entity person = SAGE_SPAWN(sim, "Person", SAGE_WITH(sage_node, position, at),
                                              SAGE_WITH(turner, turns, variant->role == BENCH_SAGE));
        if (!person.id) bench_fail("%s", sage_sim_error(sim)->message);
    }
    for (int i = 0; i < LEAD_STEPS; i++) step(sim);
    return sim;
}

static void destroy(void *sim)
{
    sage_sim_destroy(sim);
}

static const bench_row rows[] = {
    {.name = "physics_turning",
     .unit = "ns/body",
     .sizes = {500},
     .target_kind = BENCH_TIMES_FLOOR,
     .target = 2,
     .target_size = 500,
     .variants = {{"SAGE", BENCH_SAGE, .create = create, .run = step, .destroy = destroy},
                  {"not turned", BENCH_FLOOR, .create = create, .run = step, .destroy = destroy}}},
};

const bench_suite bench_turning_suite = {rows, SAGE_COUNT(rows)};
