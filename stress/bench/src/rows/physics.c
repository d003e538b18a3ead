#include "physics/pile.h"

#include <sage/core.h>
#include <sage/physics.h>
#include <sage/scene.h>
#include <sage/world.h>

#include <stdlib.h>

static SAGE_CLASS(Piece, SAGE_BEHAVIORS(&sage_node, &sage_body),
                  SAGE_START(SAGE_WITH(sage_body, never_sleeps, true)));
static SAGE_GAME(pile_game, SAGE_CLASSES(&Piece));

typedef struct Pile {
    sage_sim *sim;
    sage_snapshot *start, *ring[PILE_ROLLBACK_STEPS];
} Pile;

static void require(const Pile *pile, bool succeeded)
{
    if (!succeeded) bench_fail("%s", sage_sim_error(pile->sim)->message);
}

static void step(void *subject)
{
    const Pile *pile = subject;
    require(pile, sage_sim_step(pile->sim) == SAGE_OK);
}

static sage_sim *create_world(size_t n)
{
    const sage_collider floor = {.shape = SAGE_BOX(PILE_FLOOR_WIDTH, 2, PILE_FLOOR_WIDTH),
                                 .matrix = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1}}};
    const sage_physics_settings settings = {.max_bodies = (uint32_t)n, .max_contacts = pile_max_contacts(n)};
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory for a scene"};
    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_sim *sim = NULL;
    if (scene && !sage_scene_add_collider(scene, &floor, NULL, &error) &&
        !sage_scene_set_physics(scene, &settings, &error))
        sim = sage_world_create(&(sage_world_desc){.sim.game = &pile_game, .scene = scene}, &error);
    if (!sim) bench_fail("%s", error.message);
    sage_scene_release(scene);
    return sim;
}

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)variant;
    Pile *pile = bench_allocate(1, sizeof *pile);
    pile->sim = create_world(n);
    for (size_t i = 0; i < n; i++) {
        const sage_shape_kind kind = pile_is_ball(i) ? SAGE_SHAPE_SPHERE : SAGE_SHAPE_BOX;
        require(pile, SAGE_SPAWN(pile->sim, "Piece", SAGE_WITH(sage_node, position, pile_position(i)),
                                 SAGE_WITH(sage_body, shape.kind, kind))
                          .id);
    }
    for (int i = 0; i < ((const pile_config *)row->config)->lead_steps; i++) step(pile);
    pile->start = sage_snapshot_create(pile->sim);
    require(pile, pile->start && sage_sim_snapshot(pile->sim, pile->start) == SAGE_OK);
    for (size_t i = 0; i < PILE_ROLLBACK_STEPS; i++) {
        pile->ring[i] = sage_snapshot_create(pile->sim);
        require(pile, pile->ring[i]);
    }
    return pile;
}

static void rollback(void *subject)
{
    Pile *pile = subject;
    require(pile, sage_sim_restore(pile->sim, pile->start) == SAGE_OK);
    for (size_t i = 0; i < PILE_ROLLBACK_STEPS; i++) {
        step(pile);
        require(pile, sage_sim_snapshot(pile->sim, pile->ring[i]) == SAGE_OK);
    }
}

static uint64_t checksum(void *subject)
{
    const Pile *pile = subject;
    uint64_t hash = 0;
    SAGE_EACH (piece, pile->sim, .behavior = &sage_body) hash = pile_fold(hash, sage_node_position(piece));
    return hash;
}

static void destroy(void *subject)
{
    Pile *pile = subject;
    sage_snapshot_destroy(pile->start);
    for (size_t i = 0; i < PILE_ROLLBACK_STEPS; i++) sage_snapshot_destroy(pile->ring[i]);
    sage_sim_destroy(pile->sim);
    free(pile);
}

#define VARIANTS(ours, jolts)                                                                                \
    {                                                                                                        \
        {"SAGE", BENCH_SAGE, .create = create, .run = (ours), .checksum = checksum, .destroy = destroy},     \
        {                                                                                                    \
            "Jolt", BENCH_FLOOR, .create = pile_jolt_create, .run = (jolts), .checksum = pile_jolt_checksum, \
                                 .destroy = pile_jolt_destroy                                                \
        }                                                                                                    \
    }

static const bench_row rows[] = {
    // Settled stacks are Jolt's cheapest work with contacts, so our share of a step is at its largest.
    {.name = "physics_step",
     .unit = "ns/body",
     .sizes = {1000, 5000},
     .target_kind = BENCH_TIMES_FLOOR,
     .target = 1.15,
     .target_size = BENCH_EVERY_SIZE,
     .config = &(const pile_config){60},
     .variants = VARIANTS(step, pile_jolt_step)},
    {.name = "physics_rollback",
     .unit = "ns/body",
     .sizes = {300},
     .target_kind = BENCH_TIMES_FLOOR,
     .target = 1.25,
     .target_size = 300,
     .config = &(const pile_config){16},
     .variants = VARIANTS(rollback, pile_jolt_rollback)},
};

const bench_suite bench_physics_suite = {rows, SAGE_COUNT(rows)};
