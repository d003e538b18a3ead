// The CPU's share of drawing: from a step's writes to the lists of what each pass sees, with no GL.
#include "harness/bench.h"

#include <sage/internal/engine.h>
#include <sage/internal/render.h>
#include <sage/sage.h>

#include <stdlib.h>

#define STEP (1.0 / 60)

// More than it takes the renderer to put all that rests into its index.
enum { SETTLING_FRAMES = 80 };

typedef enum Motion { STILL, FEW_DRIFT, ALL_DRIFT, ALL_TURN } Motion;

typedef struct Stage {
    Motion motion;
    sage_engine *engine;
    sg_display display;
    sg_renderer *renderer;
    sage_entity *nodes;
    size_t count, shown, moved;
    uint64_t random;
} Stage;

typedef struct Floor {
    sage_transform *transforms;
    sage_mat4 *matrices;
    size_t count;
} Floor;

// A square field, two metres apart, each node turned its own way.
static sage_transform place(size_t index, size_t count)
{
    const size_t side = (size_t)ceil(sqrt((double)count)), row = index / side;
    return (sage_transform){{2 * (float)(index % side) - (float)side, 0, -2 * (float)row},
                            sage_quat_from_euler((float)index, 0, 0),
                            {1, 1, 1}};
}

static void move(sage_entity node, bool turn)
{
    sage_node_set_position(node, sage_vec3_add(sage_node_position(node), (sage_vec3){0, 0.001F, 0}));
    if (turn)
        sage_node_set_rotation(node,
                               sage_quat_mul(sage_node_rotation(node), sage_quat_from_euler(0.01F, 0, 0)));
}

// Of the stage that is in a frame.
static Stage *running;

static void move_a_few(sage_entity self, sage_none *state)
{
    (void)self, (void)state;
    for (size_t i = 0; i < running->count / 100; i++) {
        running->random = sage_hash_u64(running->random, 1);
        move(running->nodes[running->random % running->count], false);
    }
}

SAGE_BEHAVIOR(stir, sage_none, SAGE_ON_UPDATE(move_a_few));
static SAGE_CLASS(Stirrer, SAGE_BEHAVIORS(&stir));
static SAGE_CLASS(Rock, SAGE_BEHAVIORS(&sage_node));
static SAGE_GAME(field, SAGE_CLASSES(&Rock, &Stirrer));

static sage_display_size display_size(void *user)
{
    (void)user;
    return (sage_display_size){1280, 720, 1};
}

static sage_status draw(void *user, const sg_render_view *view, sage_error *error)
{
    Stage *stage = user;
    stage->shown = view->node_count;
    stage->moved = view->moved_count;
    return sg_renderer_draw(stage->renderer, view, (sg_render_target){.width = 1280, .height = 720}, error);
}

static void populate(Stage *stage)
{
    static const char *const meshes[] = {"box", "sphere", "capsule", "cylinder"};
    for (size_t i = 0; i < stage->count; i++) {
        const sage_transform at = place(i, stage->count);
        const sage_entity entity = stage->nodes[i] = SAGE_SPAWN(sage_engine_sim(stage->engine), "Rock");
        if (sage_node_teleport(entity, at.position, at.rotation) || sage_node_set_mesh(entity, meshes[i % 4]))
            bench_fail("cannot place node %zu", i);
    }
}

static void run_frame(Stage *stage, double seconds)
{
    running = stage;
    if (sage_engine_frame(stage->engine, seconds))
        bench_fail("%s", sage_engine_error(stage->engine)->message);
}

static void *create_stage(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)variant;
    Stage *stage = bench_allocate(1, sizeof *stage);
    stage->count = n;
    stage->motion = *(const Motion *)row->config;
    stage->nodes = bench_allocate(n, sizeof *stage->nodes);
    stage->display = (sg_display){.user = stage, .size = display_size, .draw = draw};
    sage_error error;
    stage->engine =
        sage_engine_create(&(sage_app){.game = &field}, &(sage_platform){.display = &stage->display}, &error);
    stage->renderer = sg_renderer_create(&(sg_renderer_desc){.dry_run = true}, &error);
    if (!stage->engine || !stage->renderer) bench_fail("%s", error.message);

    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    const sage_rig rig = {.kind = SAGE_RIG_FIXED, .offset = {0, 10, 10}, .pitch = -0.3F};
    if (sage_engine_rebuild_simulation(stage->engine, scene, meshes) ||
        sage_engine_set_rig(stage->engine, &rig) || sage_engine_start(stage->engine))
        bench_fail("%s", sage_engine_error(stage->engine)->message);
    sage_scene_release(scene);
    sage_mesh_source_release(meshes);
    populate(stage);
    // From here on every view lies halfway between two different steps.
    run_frame(stage, 2.5 * STEP);
    for (int i = 0; stage->motion <= FEW_DRIFT && i < SETTLING_FRAMES; i++) run_frame(stage, STEP);
    if (stage->motion == FEW_DRIFT) SAGE_SPAWN(sage_engine_sim(stage->engine), "Stirrer");
    return stage;
}

static void check_moved(const Stage *stage, size_t least, size_t most)
{
    if (stage->shown != stage->count || stage->moved < least || stage->moved > most)
        bench_fail("%zu of %zu nodes were shown, and %zu moved", stage->shown, stage->count, stage->moved);
}

// The game's own work is not timed. What is moved after a frame counts as moved in its step.
static void step_and_move_all(void *subject)
{
    Stage *stage = subject;
    run_frame(stage, STEP);
    for (size_t i = 0; i < stage->count; i++) move(stage->nodes[i], stage->motion == ALL_TURN);
}

static void draw_all_moved(void *subject)
{
    Stage *stage = subject;
    run_frame(stage, 0);
    check_moved(stage, stage->count, stage->count);
}

// A whole frame. Those that moved in the step before are drawn once more, at rest.
static void step_and_draw(void *subject)
{
    Stage *stage = subject;
    run_frame(stage, STEP);
    const size_t few = stage->motion == FEW_DRIFT ? stage->count / 100 : 0;
    check_moved(stage, few / 2, 2 * few);
}

static void destroy_stage(void *subject)
{
    Stage *stage = subject;
    sg_renderer_destroy(stage->renderer);
    sage_engine_destroy(stage->engine);
    free(stage->nodes);
    free(stage);
}

static void *create_floor(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    Floor *floor = bench_allocate(1, sizeof *floor);
    *floor = (Floor){bench_allocate(n, sizeof(sage_transform)), bench_allocate(n, sizeof(sage_mat4)), n};
    for (size_t i = 0; i < n; i++) floor->transforms[i] = place(i, n);
    return floor;
}

static void compose(void *subject)
{
    const Floor *floor = subject;
    for (size_t i = 0; i < floor->count; i++) {
        const sage_vec3 p = floor->transforms[i].position, s = floor->transforms[i].scale;
        const sage_quat q = floor->transforms[i].rotation;
        const float x = 2 * q.x, y = 2 * q.y, z = 2 * q.z;
        // clang-format off
        floor->matrices[i] = (sage_mat4){{
            (1 - y * q.y - z * q.z) * s.x, (x * q.y + z * q.w) * s.x, (x * q.z - y * q.w) * s.x, 0,
            (x * q.y - z * q.w) * s.y, (1 - x * q.x - z * q.z) * s.y, (y * q.z + x * q.w) * s.y, 0,
            (x * q.z + y * q.w) * s.z, (y * q.z - x * q.w) * s.z, (1 - x * q.x - y * q.y) * s.z, 0,
            p.x, p.y, p.z, 1,
        }};
        // clang-format on
    }
}

static void destroy_floor(void *subject)
{
    Floor *floor = subject;
    free(floor->transforms);
    free(floor->matrices);
    free(floor);
}

#define VARIANTS(...)                                                                                   \
    {                                                                                                   \
        {"SAGE", BENCH_SAGE, .create = create_stage, .destroy = destroy_stage, __VA_ARGS__},            \
            {"compose", BENCH_FLOOR, .create = create_floor, .run = compose, .destroy = destroy_floor}, \
    }
#define ALL_MOVE VARIANTS(.prepare = step_and_move_all, .run = draw_all_moved)

static const bench_row rows[] = {
    {"render_prepare", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_FLOOR, .target = 2,
     .config = &(const Motion){ALL_DRIFT}, .variants = ALL_MOVE},
    {"render_prepare_turning", "ns/node", .sizes = {10000, 100000}, .config = &(const Motion){ALL_TURN},
     .variants = ALL_MOVE},
    {"render_prepare_few", "ns/node", .sizes = {10000, 100000}, .config = &(const Motion){FEW_DRIFT},
     .variants = VARIANTS(.run = step_and_draw)},
    {"render_prepare_still", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_FLOOR,
     .target = 0.3, .config = &(const Motion){STILL}, .variants = VARIANTS(.run = step_and_draw)},
};

const bench_suite bench_render_suite = {rows, SAGE_COUNT(rows)};
