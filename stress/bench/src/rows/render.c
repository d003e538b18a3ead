// The CPU's share of drawing: from the nodes' last two steps to culled instance data, with no GL.
#include "harness/bench.h"

#include <sage/internal/engine.h>
#include <sage/internal/render.h>
#include <sage/sage.h>

#include <stdlib.h>

#define STEP (1.0 / 60)

typedef struct Stage {
    sage_engine *engine;
    sg_renderer *renderer;
    size_t count;
    bool moving;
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

static void drift_update(sage_entity self, sage_none *state)
{
    (void)state;
    sage_node_set_position(self, sage_vec3_add(sage_node_position(self), (sage_vec3){0, 0.001F, 0}));
}

static void spin_update(sage_entity self, sage_none *state)
{
    (void)state;
    sage_node_set_rotation(self, sage_quat_mul(sage_node_rotation(self), sage_quat_from_euler(0.01F, 0, 0)));
}

SAGE_BEHAVIOR(drift, sage_none, SAGE_ON_UPDATE(drift_update));
SAGE_BEHAVIOR(spin, sage_none, SAGE_ON_UPDATE(spin_update));
static SAGE_CLASS(Drifter, SAGE_BEHAVIORS(&sage_node, &drift));
static SAGE_CLASS(Spinner, SAGE_BEHAVIORS(&sage_node, &drift, &spin));
static SAGE_CLASS(Rock, SAGE_BEHAVIORS(&sage_node));
static SAGE_GAME(field, SAGE_CLASSES(&Drifter, &Spinner, &Rock));

static sage_display_size display_size(void *user)
{
    (void)user;
    return (sage_display_size){1280, 720, 1};
}

// The engine keeps the last step's transforms only for a display.
static sage_status draw_nothing(void *user, const sg_render_view *view, sage_error *error)
{
    (void)user, (void)view, (void)error;
    return SAGE_OK;
}

static void populate(Stage *stage, const sage_class *type)
{
    static const char *const meshes[] = {"box", "sphere", "capsule", "cylinder"};
    for (size_t i = 0; i < stage->count; i++) {
        const sage_transform at = place(i, stage->count);
        const sage_entity entity = SAGE_SPAWN(sage_engine_sim(stage->engine), type->name);
        if (sage_node_teleport(entity, at.position, at.rotation) || sage_node_set_mesh(entity, meshes[i % 4]))
            bench_fail("cannot place node %zu", i);
    }
}

static void *create_stage(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)variant;
    static const sg_display display = {.size = display_size, .draw = draw_nothing};
    Stage *stage = bench_allocate(1, sizeof *stage);
    stage->count = n;
    stage->moving = row->config != &Rock;
    sage_error error;
    stage->engine =
        sage_engine_create(&(sage_app){.game = &field}, &(sage_platform){.display = &display}, &error);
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
    populate(stage, row->config);
    // From here on every view lies halfway between two different steps.
    if (sage_engine_frame(stage->engine, 2.5 * STEP))
        bench_fail("%s", sage_engine_error(stage->engine)->message);
    return stage;
}

static void prepare_frame(void *subject)
{
    Stage *stage = subject;
    const sg_render_view *view = sg_engine_view(stage->engine);
    sage_error error;
    if (sg_renderer_draw(stage->renderer, view, (sg_render_target){.width = 1280, .height = 720}, &error))
        bench_fail("%s", error.message);
    if (view->node_count != stage->count || view->moved_count != (stage->moving ? stage->count : 0))
        bench_fail("%zu of %zu nodes were shown, and %zu moved", view->node_count, stage->count,
                   view->moved_count);
}

static void destroy_stage(void *subject)
{
    Stage *stage = subject;
    sg_renderer_destroy(stage->renderer);
    sage_engine_destroy(stage->engine);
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

#define VARIANTS                                                                                        \
    {                                                                                                   \
        {"SAGE", BENCH_SAGE, .create = create_stage, .run = prepare_frame, .destroy = destroy_stage},   \
            {"compose", BENCH_FLOOR, .create = create_floor, .run = compose, .destroy = destroy_floor}, \
    }

static const bench_row rows[] = {
    {"render_prepare", "ns/node", .sizes = {10000, 100000}, .target_kind = BENCH_TIMES_FLOOR, .target = 2,
     .config = &Drifter, .variants = VARIANTS},
    {"render_prepare_turning", "ns/node", .sizes = {10000, 100000}, .config = &Spinner, .variants = VARIANTS},
    {"render_prepare_still", "ns/node", .sizes = {10000, 100000}, .config = &Rock, .variants = VARIANTS},
};

const bench_suite bench_render_suite = {rows, SAGE_COUNT(rows)};
