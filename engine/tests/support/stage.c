#include "stage.h"

#include "physics/physics.h"

#include <sage/snapshot.h>
#include <sage/world.h>

static SAGE_CLASS(Node, SAGE_BEHAVIORS(&sage_node));
static SAGE_CLASS(Body, SAGE_BEHAVIORS(&sage_node, &sage_body));
static SAGE_CLASS(Compound, SAGE_BEHAVIORS(&sage_node, &sage_compound, &sage_body),
                  SAGE_START(BODY(shape.kind, SAGE_SHAPE_COMPOUND)));
static SAGE_CLASS(Walker, SAGE_BEHAVIORS(&sage_node, &sage_character));
static SAGE_CLASS(Zone, SAGE_BEHAVIORS(&sage_node, &sage_trigger));
static SAGE_CLASS(Joint, SAGE_BEHAVIORS(&sage_joint));
static SAGE_CLASS(Jointed, SAGE_BEHAVIORS(&sage_node, &sage_body, &sage_joint));
static SAGE_CLASS(Pooled, SAGE_BEHAVIORS(&sage_node, &sage_body), .pool = {.prewarm = 64, .cap = 64});
SAGE_GAME(stage_game, SAGE_CLASSES(&Node, &Body, &Compound, &Walker, &Zone, &Joint, &Jointed, &Pooled));

sage_scene *stage_scene(stage *s)
{
    if (!s->scene) s->scene = sage_scene_create(NULL, NULL);
    assert_non_null(s->scene);
    return s->scene;
}

void stage_block(stage *s, sage_vec3 center, sage_vec3 size, sage_quat rotation)
{
    sage_collider collider = {.shape = {.size = size}};
    const sage_mat4 matrix = sage_transform_matrix(&(sage_transform){center, rotation, {1, 1, 1}});
    collider.matrix = matrix;
    assert_ok(sage_scene_add_collider(stage_scene(s), &collider, NULL, NULL));
}

uint64_t stage_geometry(stage *s, const sage_geometry *geometry)
{
    uint64_t key = 0;
    assert_ok(sage_scene_add_geometry(stage_scene(s), geometry, &key, NULL));
    return key;
}

static const char *name_of(const stage *s, sage_id id)
{
    for (size_t i = 0; i < s->name_count; i++)
        if (s->names[i].id == id) return s->names[i].name;
    return id ? "?" : "level";
}

static void hear(void *user, const sage_event *event)
{
    stage *s = user;
    const char *what = strchr(event->type->name, ':') + 1;
    if (strlen(s->trace.text) > sizeof s->trace.text / 2) return;
    if (event->type == &sage_trigger_enter || event->type == &sage_trigger_exit) {
        const sage_trigger_overlap *overlap = event->payload;
        test_trace_add(&s->trace, "%s(%s,%s)", what, name_of(s, overlap->trigger),
                       name_of(s, overlap->other));
        return;
    }
    const sage_collision *collision = event->payload;
    if (event->type == &sage_collision_begin) s->collision = *collision;
    test_trace_add(&s->trace, "%s(%s,%s)", what, name_of(s, collision->entity), name_of(s, collision->other));
}

sage_sim *stage_twin(const stage *s, uint32_t threads)
{
    sage_error error;
    sage_sim *sim = sage_world_create(&(sage_world_desc){.sim = {.game = s->game ? s->game : &stage_game,
                                                                 .allocator = s->allocator,
                                                                 .logger = TEST_QUIET,
                                                                 .step_rate = s->step_rate},
                                                         .scene = s->scene,
                                                         .physics_threads = threads},
                                      &error);
    if (!sim) fail_msg("%s", error.message);
    return sim;
}

sage_sim *stage_open(stage *s)
{
    if (!s->no_floor) stage_block(s, V(0, -1, 0), V(400, 2, 400), sage_quat_identity());
    assert_ok(sage_scene_set_physics(stage_scene(s), &s->settings, NULL));
    s->sim = stage_twin(s, 0);
    assert_non_null(sage_bus_on(sage_sim_bus(s->sim), "trigger:*", hear, s).bus);
    assert_non_null(sage_bus_on(sage_sim_bus(s->sim), "collision:*", hear, s).bus);
    return s->sim;
}

void stage_close(stage *s)
{
    sage_sim_destroy(s->sim);
    sage_scene_release(s->scene);
    *s = (stage){0};
}

int stage_setup(void **state)
{
    *state = calloc(1, sizeof(stage));
    return *state == NULL;
}

int stage_teardown(void **state)
{
    stage_close(*state);
    free(*state);
    return 0;
}

sage_entity stage_spawn(stage *s, const char *class_name, const char *name, const sage_override *overrides)
{
    const sage_entity entity = sage_sim_spawn(s->sim ? s->sim : stage_open(s), class_name, name, overrides);
    if (!entity.id) fail_msg("%s", sage_sim_error(s->sim)->message);
    if (name) {
        assert_true(s->name_count < SAGE_COUNT(s->names));
        s->names[s->name_count].id = entity.id;
        snprintf(s->names[s->name_count++].name, sizeof s->names->name, "%s", name);
    }
    return entity;
}

void stage_validate(sage_sim *sim)
{
    const char *flaw = sg_physics_validate(sg_physics_of(sim), sim);
    if (flaw) fail_msg("%s", flaw);
}

void stage_run(sage_sim *sim, int steps)
{
    for (int i = 0; i < steps; i++)
        if (sage_sim_step(sim) != SAGE_OK) fail_msg("%s", sage_sim_error(sim)->message);
}

static void replay(sage_sim *sim, const sage_snapshot *snapshot, const uint64_t *hashes, int steps)
{
    assert_ok(sage_sim_restore(sim, snapshot));
    for (int i = 0; i < steps; i++) {
        stage_run(sim, 1);
        if (sage_sim_hash(sim) != hashes[i]) fail_msg("it differs %d steps after a restore", i + 1);
    }
}

void stage_check_rollback(stage *s, int steps)
{
    enum { SNAPSHOTS = 5 };
    sage_snapshot *snapshots[SNAPSHOTS] = {0};
    const int each = steps / SNAPSHOTS;
    uint64_t *hashes = calloc((size_t)steps, sizeof *hashes);
    assert_non_null(hashes);
    for (int i = 0; i < each * SNAPSHOTS; i++) {
        if (i % each == 0) {
            snapshots[i / each] = sage_snapshot_create(s->sim);
            assert_ok(sage_sim_snapshot(s->sim, snapshots[i / each]));
        }
        stage_run(s->sim, 1);
        hashes[i] = sage_sim_hash(s->sim);
    }
    for (int i = 0; i < SNAPSHOTS; i++) {
        const int from = i * each, left = (SNAPSHOTS - i) * each;
        replay(s->sim, snapshots[i], hashes + from, left);
        sage_sim *twin = stage_twin(s, 3);
        sage_snapshot *imported = sage_snapshot_create(twin);
        sage_writer bytes = {0};
        assert_ok(sage_snapshot_export(snapshots[i], &bytes, NULL));
        assert_ok(sage_snapshot_import(imported, twin, bytes.data, bytes.size));
        replay(twin, imported, hashes + from, left);
        sage_writer_free(&bytes);
        sage_snapshot_destroy(imported);
        sage_snapshot_destroy(snapshots[i]);
        sage_sim_destroy(twin);
    }
    free(hashes);
}

void stage_check_near(double actual, double expected, double within, const char *what, const char *file,
                      int line)
{
    if (fabs(actual - expected) <= within) return;
    print_error("%s is %g, not within %g of %g\n", what, actual, within, expected);
    _fail(file, line);
}

void stage_run_for(sage_sim *sim, float seconds)
{
    stage_run(sim, (int)lroundf(seconds * (float)sage_sim_step_rate(sim)));
}

uint64_t stage_plane(stage *s, uint32_t cells)
{
    const uint32_t side = cells + 1;
    sage_vec3 *points = calloc((size_t)side * side, sizeof *points);
    uint32_t *indices = calloc((size_t)6 * cells * cells, sizeof *indices), count = 0;
    assert_true(points && indices);
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t column = i % side, row = i / side;
        points[i] = V((float)column / (float)cells - 0.5F, 0, (float)row / (float)cells - 0.5F);
        if (column == cells || row == cells) continue;
        const uint32_t corners[] = {i, i + side, i + 1, i + 1, i + side, i + side + 1};
        for (size_t corner = 0; corner < SAGE_COUNT(corners); corner++) indices[count++] = corners[corner];
    }
    const uint64_t key = stage_geometry(s, &(sage_geometry){points, indices, side * side, count});
    free(points);
    free(indices);
    return key;
}

uint64_t stage_cube(stage *s)
{
    static const uint32_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    sage_vec3 points[8];
    for (int i = 0; i < 8; i++)
        points[i] = V(i & 1 ? 0.5F : -0.5F, i & 2 ? 0.5F : -0.5F, i & 4 ? 0.5F : -0.5F);
    return stage_geometry(s, &(sage_geometry){points, indices, 8, SAGE_COUNT(indices)});
}

void stage_collider(stage *s, sage_shape shape, sage_transform transform)
{
    const sage_collider collider = {.shape = shape, .matrix = sage_transform_matrix(&transform)};
    assert_ok(sage_scene_add_collider(stage_scene(s), &collider, NULL, NULL));
}
