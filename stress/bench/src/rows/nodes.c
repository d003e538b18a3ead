// Entities that can be seen: moving all of their nodes, and what a world costs in which few of them move.
#include "nodes/nodes.h"

#include <sage/sage.h>

#include <stdlib.h>

enum { REWIND_SECONDS = 60, STEP_RATE = 60 };

typedef struct Flight {
    sage_vec3 velocity;
} Flight;
static SAGE_STRUCT(Flight, velocity);

typedef struct Field {
    sage_engine *engine;
    sage_sim *sim;
    sage_id *ids;
    size_t count;
    bool idle;
    sage_snapshot *snapshots[NODES_ROLLBACK_STEPS + 1];
    size_t oldest;
} Field;

static void fly_all(sage_batch *batch, Flight *states, size_t count)
{
    const sage_nodes nodes = sage_batch_nodes(batch);
    for (size_t i = 0; i < count; i++)
        sage_nodes_set_position(nodes, i, nodes_moved(nodes.states[i].position, states[i].velocity));
}

static void fly_one(sage_entity self, Flight *state)
{
    sage_node_set_position(self, nodes_moved(SAGE_GET(self, sage_node)->position, state->velocity));
}

static sage_status stir(sage_none *state, sage_sim *sim, sage_error *error)
{
    (void)state, (void)error;
    const Field *field = sage_sim_data(sim);
    const uint64_t tick = sage_sim_tick(sim);
    for (size_t nth = 0; field->idle && nth < nodes_moving(field->count); nth++) {
        const sage_entity entity = sage_sim_entity(sim, field->ids[nodes_pick(tick, nth, field->count)]);
        sage_node_set_position(entity,
                               nodes_moved(SAGE_GET(entity, sage_node)->position, nodes_velocity(nth)));
    }
    return SAGE_OK;
}

SAGE_BEHAVIOR(flock_flight, Flight, SAGE_ON_UPDATE_BATCH(fly_all));
SAGE_BEHAVIOR(lone_flight, Flight, SAGE_ON_UPDATE(fly_one));
SAGE_SYSTEM(stirring, sage_none, SAGE_ON_STEP(stir));
static SAGE_CLASS(Starling, SAGE_BEHAVIORS(&sage_node, &flock_flight));
static SAGE_CLASS(Hawk, SAGE_BEHAVIORS(&sage_node, &lone_flight));
static SAGE_CLASS(Pebble, SAGE_BEHAVIORS(&sage_node));
static SAGE_GAME(meadow, SAGE_CLASSES(&Starling, &Hawk, &Pebble), SAGE_SYSTEMS(&stirring));

static void check(const Field *field, bool succeeded)
{
    if (!succeeded) bench_fail("%s", sage_sim_error(field->sim)->message);
}

static Field *create_field(const sage_class *class, size_t n, float rewind_seconds)
{
    Field *field = bench_allocate(1, sizeof *field);
    *field = (Field){.ids = bench_allocate(n, sizeof *field->ids), .count = n, .idle = class == &Pebble};
    sage_error error;
    const sage_app app = {.game = &meadow, .data = field, .rewind_seconds = rewind_seconds};
    field->engine = sage_engine_create(&app, &(sage_platform){0}, &error);
    if (!field->engine) bench_fail("%s", error.message);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    if (sage_engine_rebuild_simulation(field->engine, scene, NULL) || sage_engine_start(field->engine))
        bench_fail("%s", sage_engine_error(field->engine)->message);
    sage_scene_release(scene);
    field->sim = sage_engine_sim(field->engine);
    for (size_t i = 0; i < n; i++) {
        const sage_vec3 velocity = nodes_velocity(i);
        const sage_override flying = {&velocity, sizeof velocity, .behavior = class->behaviors[1]};
        const sage_override overrides[] = {
            SAGE_WITH(sage_node, position, nodes_start(i)), field->idle ? (sage_override){0} : flying, {0}};
        field->ids[i] = sage_sim_spawn(field->sim, class->name, NULL, overrides).id;
        check(field, field->ids[i]);
    }
    return field;
}

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    Field *field = create_field(variant->config, n, 0);
    for (size_t i = 0; *(const nodes_work *)row->config == NODES_ROLL_BACK && i <= NODES_ROLLBACK_STEPS;
         i++) {
        field->snapshots[i] = sage_snapshot_create(field->sim);
        check(field, field->snapshots[i] && !sage_sim_snapshot(field->sim, field->snapshots[i]));
    }
    return field;
}

static void destroy(void *subject)
{
    Field *field = subject;
    for (size_t i = 0; i <= NODES_ROLLBACK_STEPS; i++) sage_snapshot_destroy(field->snapshots[i]);
    sage_engine_destroy(field->engine);
    free(field->ids);
    free(field);
}

static void step(void *subject)
{
    const Field *field = subject;
    check(field, !sage_sim_step(field->sim));
}

// As in a match, each frame goes back to a tick that is one later.
static void roll_back(void *subject)
{
    Field *field = subject;
    const size_t ring = SAGE_COUNT(field->snapshots);
    check(field, !sage_sim_restore(field->sim, field->snapshots[field->oldest % ring]));
    for (size_t i = 1; i <= NODES_ROLLBACK_STEPS; i++) {
        step(field);
        check(field, !sage_sim_snapshot(field->sim, field->snapshots[(field->oldest + i) % ring]));
    }
    field->oldest++;
}

static void hash(void *subject)
{
    (void)sage_sim_hash(((const Field *)subject)->sim);
}

static uint64_t checksum(void *subject)
{
    const Field *field = subject;
    uint64_t sum = 0;
    for (size_t i = 0; i < field->count; i++)
        sum = nodes_fold(sum, sage_node_position(sage_sim_entity(field->sim, field->ids[i])));
    return sum;
}

// ---- Rewinding ----

static void *create_rewinding(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row;
    return create_field(&Pebble, n, variant->role == BENCH_SAGE ? REWIND_SECONDS : 0);
}

static void run_frames(const Field *field, int count)
{
    for (int i = 0; i < count; i++)
        if (sage_engine_frame(field->engine, 1.0 / STEP_RATE))
            bench_fail("%s", sage_engine_error(field->engine)->message);
}

static double measure_history(void *subject)
{
    const Field *field = subject;
    const uint64_t start = sage_sim_hash(field->sim);
    const size_t before = bench_heap_bytes();
    run_frames(field, REWIND_SECONDS * STEP_RATE);
    const size_t bytes = bench_heap_bytes() - before;
    sage_engine_set_rewinding(field->engine, true);
    run_frames(field, REWIND_SECONDS * STEP_RATE);
    if (sage_sim_hash(field->sim) != start) bench_fail("rewinding did not reach the start");
    return (double)bytes / 1024;
}

// The bare states, which are the least that a full copy can hold.
static double measure_full_copies(void *subject)
{
    const Field *field = subject;
    return (double)field->count * sizeof(sage_node_state) * (REWIND_SECONDS * STEP_RATE + 1) / 1024;
}

// ---- The floor of ordinary updates ----

typedef struct Flier {
    void (*update)(struct Flier *self);
    sage_transform transform;
    sage_vec3 velocity;
} Flier;

typedef struct Fliers {
    Flier *items;
    size_t count;
} Fliers;

static void update_flier(Flier *self)
{
    self->transform.position = nodes_moved(self->transform.position, self->velocity);
}

static void *create_fliers(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    Fliers *fliers = bench_allocate(1, sizeof *fliers);
    *fliers = (Fliers){bench_allocate(n, sizeof(Flier)), n};
    for (size_t i = 0; i < n; i++)
        fliers->items[i] =
            (Flier){update_flier, {nodes_start(i), {0, 0, 0, 1}, {1, 1, 1}}, nodes_velocity(i)};
    return fliers;
}

static void step_fliers(void *subject)
{
    const Fliers *fliers = subject;
    for (Flier *each = fliers->items, *end = each + fliers->count; each != end; each++) each->update(each);
}

static uint64_t checksum_fliers(void *subject)
{
    const Fliers *fliers = subject;
    uint64_t sum = 0;
    for (size_t i = 0; i < fliers->count; i++) sum = nodes_fold(sum, fliers->items[i].transform.position);
    return sum;
}

static void destroy_fliers(void *subject)
{
    free(((Fliers *)subject)->items);
    free(subject);
}

static const nodes_work moving = NODES_MOVE, rolling_back = NODES_ROLL_BACK, hashing = NODES_HASH;

#define SAGE(class, ...)                                                                            \
    {                                                                                               \
        "SAGE", BENCH_SAGE, &(class), create, __VA_ARGS__, .checksum = checksum, .destroy = destroy \
    }
#define ENTT(name, grouped, ...)                                                                    \
    {                                                                                               \
        name, BENCH_PEER, grouped, nodes_entt_create, __VA_ARGS__, .checksum = nodes_entt_checksum, \
                                                                   .destroy = nodes_entt_destroy    \
    }

static const bench_row rows[] = {
    {"node_move", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_PEER, .target = 1.5,
     .config = &moving,
     .variants = {SAGE(Starling, .run = step), ENTT("entt storage", NULL, .run = nodes_entt_run),
                  ENTT("entt group", &moving, .run = nodes_entt_run)}},
    {"node_move_each", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_FLOOR, .target = 2,
     .config = &moving,
     .variants = {SAGE(Hawk, .run = step),
                  {"indirect calls", BENCH_FLOOR, .create = create_fliers, .run = step_fliers,
                   .checksum = checksum_fliers, .destroy = destroy_fliers}}},
    {"rollback_idle", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_PEER, .target = 0.1,
     .config = &rolling_back,
     .variants = {SAGE(Pebble, .run = roll_back), ENTT("entt page copies", NULL, .run = nodes_entt_run)}},
    {"hash_idle", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_PEER, .target = 0.1,
     .config = &hashing,
     .variants = {SAGE(Pebble, .prepare = step, .run = hash),
                  ENTT("entt pools, XXH3", NULL, .prepare = nodes_entt_step, .run = nodes_entt_run)}},
    {"rewind_memory", "KiB/node", .sizes = {10000}, .target_kind = BENCH_TIMES_FLOOR, .target = 0.03,
     .target_size = 10000,
     .variants = {{"SAGE", BENCH_SAGE, .create = create_rewinding, .measure = measure_history,
                   .destroy = destroy},
                  {"full copies", BENCH_FLOOR, .create = create_rewinding, .measure = measure_full_copies,
                   .destroy = destroy}}},
};

const bench_suite bench_nodes_suite = {rows, SAGE_COUNT(rows)};
