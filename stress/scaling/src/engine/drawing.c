// Drawing, with no GL. A world of n nodes runs n / 10 frames, so a frame's cost must not grow with it.
#include "scaling.h"

#include <sage/internal/engine.h>
#include <sage/internal/render.h>
#include <sage/sage.h>

#include <stdlib.h>

enum { GRID_WIDTH = 64, SETTLING_FRAMES = 80, NODES_A_FRAME = 10 };

static SAGE_CLASS(Rock, SAGE_BEHAVIORS(&sage_node), SAGE_START(SAGE_WITH(sage_node, mesh, "box")));
static SAGE_GAME(rocks, SAGE_CLASSES(&Rock));

typedef struct Field {
    sg_display display;
    sg_renderer *renderer;
    sage_engine *engine;
    sage_sim *sim;
    sage_entity *nodes;
    uint32_t *shuffled;
    sage_snapshot *snapshot;
} Field;

static sage_display_size display_size(void *user)
{
    (void)user;
    return (sage_display_size){1280, 720, 1};
}

static sage_status draw(void *user, const sg_render_view *view, sage_error *error)
{
    const Field *field = user;
    return sg_renderer_draw(field->renderer, view, (sg_render_target){.width = 1280, .height = 720}, error);
}

static void frame(const Field *field)
{
    SCALING_REQUIRE(!sage_engine_frame(field->engine, 1.001 / 60));
}

static sage_vec3 place(size_t index)
{
    const size_t row = index / GRID_WIDTH;
    return (sage_vec3){3 * (float)(index % GRID_WIDTH), 0, 3 * (float)row};
}

static void spawn(Field *field, size_t index)
{
    field->nodes[index] = SAGE_SPAWN(field->sim, "Rock", SAGE_WITH(sage_node, position, place(index)));
    SCALING_REQUIRE(field->nodes[index].id);
}

// The camera looks down on one corner of the field. `change` is given a random node before each frame.
static void run_frames(scaling_watch *watch, size_t n, void (*change)(Field *field, size_t index))
{
    Field field = {.display = {.user = &field, .size = display_size, .draw = draw},
                   .renderer = sg_renderer_create(&(sg_renderer_desc){.dry_run = true}, NULL),
                   .nodes = calloc(n, sizeof *field.nodes),
                   .shuffled = scaling_shuffled(n)};
    field.engine =
        sage_engine_create(&(sage_app){.game = &rocks}, &(sage_platform){.display = &field.display}, NULL);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    sage_mesh_source *meshes = sage_mesh_source_create(NULL, NULL);
    const sage_rig above = {
        .kind = SAGE_RIG_FIXED, .offset = {0, 9, 0}, .pitch = -1.57F, .lens.far_plane = 12};
    SCALING_REQUIRE(field.renderer && field.nodes && field.engine &&
                    !sage_engine_rebuild_simulation(field.engine, scene, meshes) &&
                    !sage_engine_set_rig(field.engine, &above) && !sage_engine_start(field.engine));
    sage_scene_release(scene);
    sage_mesh_source_release(meshes);
    field.sim = sage_engine_sim(field.engine);
    for (size_t i = 0; i < n; i++) spawn(&field, field.shuffled[i]);
    for (int i = 0; i < SETTLING_FRAMES; i++) frame(&field);
    field.snapshot = sage_snapshot_create(field.sim);
    SCALING_REQUIRE(!sage_sim_snapshot(field.sim, field.snapshot));

    for (size_t i = 0; i <= n / NODES_A_FRAME; i++) {
        if (change) change(&field, field.shuffled[i * 7 % n]);
        scaling_start(watch);
        frame(&field);
        scaling_stop(watch);
    }
    SCALING_REQUIRE(sg_renderer_stats(field.renderer).instances > 0);
    sage_snapshot_destroy(field.snapshot);
    sage_engine_destroy(field.engine);
    sg_renderer_destroy(field.renderer);
    free(field.nodes);
    free(field.shuffled);
}

static void lift(Field *field, size_t index)
{
    SCALING_REQUIRE(
        !sage_node_set_position(field->nodes[index], sage_vec3_add(place(index), (sage_vec3){0, 4, 0})));
}

static void replace(Field *field, size_t index)
{
    SCALING_REQUIRE(!sage_entity_despawn(field->nodes[index]));
    spawn(field, index);
}

static void roll_back(Field *field, size_t index)
{
    SCALING_REQUIRE(!sage_sim_restore(field->sim, field->snapshot));
    SCALING_REQUIRE(!sage_sim_snapshot(field->sim, field->snapshot));
    lift(field, index);
}

static void frames_of_a_still_world(scaling_watch *watch, size_t n)
{
    run_frames(watch, n, NULL);
}

static void frames_with_one_move(scaling_watch *watch, size_t n)
{
    run_frames(watch, n, lift);
}

static void frames_with_one_spawn(scaling_watch *watch, size_t n)
{
    run_frames(watch, n, replace);
}

static void frames_after_a_restore(scaling_watch *watch, size_t n)
{
    run_frames(watch, n, roll_back);
}

static const scaling_check checks[] = {
    SCALING_CHECK_AT(frames_of_a_still_world, 10000),
    SCALING_CHECK_AT(frames_with_one_move, 10000),
    SCALING_CHECK_AT(frames_with_one_spawn, 10000),
    SCALING_CHECK_AT(frames_after_a_restore, 10000),
};

const scaling_suite scaling_drawing_suite = {checks, SAGE_COUNT(checks)};
