// The levels, and a frame callback that keeps rolling back.
#include "parity.h"

#include <stdlib.h>

#define GROUND_SIZE 24.0F

typedef struct {
    sage_physics_settings physics;
    uint32_t cells; // along each side of the ground
    bool directed;  // otherwise it is only ground
} Plan;

static const sage_vec3 rock_points[] = {{-0.5F, -0.3F, -0.4F}, {0.5F, -0.4F, -0.3F}, {0.1F, -0.3F, 0.5F},
                                        {0, 0.5F, 0.1F},       {0.4F, 0.2F, -0.4F},  {-0.4F, 0.1F, 0.3F}};
static const sage_vec3 tray_points[] = {
    {0, -0.3F, 0}, {-0.6F, 0.2F, -0.6F}, {-0.6F, 0.2F, 0.6F}, {0.6F, 0.2F, 0.6F}, {0.6F, 0.2F, -0.6F}};
static const uint32_t tray_indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};

// A bumpy bowl, which is flat in the middle.
static void shape_ground(uint32_t cells, sage_vec3 *points, uint32_t *indices)
{
    const uint32_t side = cells + 1;
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t column = i % side, row = i / side;
        const float x = ((float)column / (float)cells - 0.5F) * GROUND_SIZE;
        const float z = ((float)row / (float)cells - 0.5F) * GROUND_SIZE;
        const float rise = (x * x + z * z - 16) * (0.04F + 0.004F * sage_sinf(2 * x + z));
        points[i] = V(x, rise > 0 ? rise : 0, z);
        if (column == cells || row == cells) continue;
        const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        for (size_t corner = 0; corner < SAGE_COUNT(corners); corner++) *indices++ = corners[corner];
    }
}

static sage_status add_ground(sage_scene *scene, uint32_t cells, sage_error *error)
{
    sage_geometry ground = {.point_count = (cells + 1) * (cells + 1), .index_count = 6 * cells * cells};
    sage_vec3 *points = calloc(ground.point_count, sizeof *points);
    uint32_t *indices = calloc(ground.index_count, sizeof *indices);
    sage_collider collider = {.shape.kind = SAGE_SHAPE_MESH};
    sage_status status = SAGE_ERROR_MEMORY;
    if (points && indices) {
        shape_ground(cells, points, indices);
        ground.points = points;
        ground.indices = indices;
        status = sage_scene_add_geometry(scene, &ground, &collider.shape.geometry, error);
    }
    free(points);
    free(indices);
    return status ? status : sage_scene_add_collider(scene, &collider, "ground", error);
}

static sage_status furnish(sage_scene *scene, sage_error *error)
{
    const sage_geometry rock = {.points = rock_points, .point_count = SAGE_COUNT(rock_points)};
    const sage_geometry tray = {tray_points, tray_indices, SAGE_COUNT(tray_points), SAGE_COUNT(tray_indices)};
    uint64_t rock_key = 0, tray_key = 0;
    sage_status status = sage_scene_add_geometry(scene, &rock, &rock_key, error);
    if (!status) status = sage_scene_add_geometry(scene, &tray, &tray_key, error);

    const sage_collider colliders[] = {
        {.shape = {.size = {2, 0.5F, 4}, .center = {2, 0, 0}}},
        {.shape = {.size = {1, 1, 4}, .center = {2.5F, 0, 0}}, .frictionless = true},
        {.shape = {.size = {3, 0.05F, 2}, .center = {0, 0.8F, 4}, .rotation = {0, 0, 0.28F, 0.96F}}},
        {.shape = {.kind = SAGE_SHAPE_CYLINDER, .size = {1, 3, 1}, .center = {0, 1, -3}},
         .layers = SAGE_LAYER(1)},
        {.shape = {.kind = SAGE_SHAPE_SPHERE, .size = {1, 1, 1}, .center = {-2, 0, 2}}, .restitution = 0.8F},
        {.shape = {.kind = SAGE_SHAPE_HULL, .geometry = rock_key},
         .matrix = {{-2, 0, 0, 0, 0.5F, 1, 0, 0, 0, 0, 2, 0, -2, 0.2F, -2, 1}}},
    };
    for (size_t i = 0; i < SAGE_COUNT(colliders) && !status; i++)
        status = sage_scene_add_collider(scene, &colliders[i], NULL, error);

    const sage_placement placements[] = {
        {.class_name = "Stagehand",
         .id = "director",
         .overrides = (const sage_override[]){SAGE_WITH(director, rock, rock_key),
                                              SAGE_WITH(director, tray, tray_key),
                                              {0}}},
        {.class_name = "Lift", .overrides = (const sage_override[]){AT({-5, 0.8F, 0}), {0}}},
        {.class_name = "Walker", .overrides = (const sage_override[]){AT({-5, 1.2F, 0.5F}), {0}}},
    };
    for (size_t i = 0; i < SAGE_COUNT(placements) && !status; i++)
        status = sage_scene_add_entity(scene, &placements[i], error);
    return status;
}

static sage_status load(sage_level *level, void *state, float *progress, sage_error *error)
{
    (void)state;
    *progress = 1;
    const Plan *plan = sage_level_get_config(level)->data;
    sage_scene *scene = sage_level_scene(level);
    sage_status status = sage_scene_set_physics(scene, &plan->physics, error);
    if (!status) status = add_ground(scene, plan->cells, error);
    return status || !plan->directed ? status : furnish(scene, error);
}

static const sage_level_class planned = {.name = "Planned", .load = load};

#define LEVEL(text, ...)                                               \
    {                                                                  \
        .name = (text), .class_name = "Planned", .data = &(const Plan) \
        {                                                              \
            __VA_ARGS__                                                \
        }                                                              \
    }
static const sage_level_config levels[] = {
    LEVEL("arena", .cells = 16, .directed = true),
    LEVEL("open", .cells = 2),
    LEVEL("few contacts", .cells = 2, .physics.max_contacts = 8),
    LEVEL("very fine ground", .cells = 600),
    {0},
};

typedef struct {
    sage_snapshot *snapshot;
    uint32_t frames;
} History;

// In each hundred frames it takes a snapshot, and thirty frames later goes back to it.
static void roll_back(sage_engine *engine, void *user, const sage_frame *frame)
{
    (void)frame;
    History *history = user;
    sage_sim *sim = sage_engine_sim(engine);
    if (!sim || !sage_sim_tick(sim) || sage_engine_tape(engine).mode != SAGE_TAPE_RECORDING) return;
    if (!history->snapshot) history->snapshot = sage_snapshot_create(sim);
    const uint32_t phase = history->frames++ % 100;
    if (phase == 20) sage_sim_snapshot(sim, history->snapshot);
    if (phase == 50) sage_sim_restore(sim, history->snapshot);
}

static void forget(sage_engine *engine, void *user)
{
    (void)engine;
    sage_snapshot_destroy(((History *)user)->snapshot);
}

SAGE_STRUCT(Tuning, turn);
static Tuning tuning;

static sage_status check_tuning(sage_engine *engine, void *user, sage_error *error)
{
    (void)engine, (void)user;
    return tuning.turn != 0 ? SAGE_OK : sage_error_set(error, SAGE_ERROR_INVALID, "setup has no tuning");
}

const sage_app parity_app = {
    .game = &parity,
    .levels = levels,
    .level_classes = (const sage_level_class *const[]){&planned, NULL},
    .first_level = "arena",
    .state_size = sizeof(History),
    .setup = check_tuning,
    .frame = roll_back,
    .teardown = forget,
    .data = &tuning,
    SAGE_DATA_FILES({.path = "tuning.yaml", .type = &sage_type_of_Tuning, .value = &tuning}),
};
