// A small game, and a level read from files in memory.
#ifndef TEST_LEVEL_FIXTURE_H
#define TEST_LEVEL_FIXTURE_H

#include "shelf.h"

#include <sage/internal/level_file.h>
#include <sage/typed.h>

typedef struct Health {
    int32_t hp, max;
    sage_vec3 home;
    sage_id friends[2];
} Health;
static SAGE_STRUCT(Health, hp, max, home, SAGE_ARRAY_OF(friends, sage_id));
typedef Health health_state;
static const sage_behavior health = {
    .name = "health", .state = &sage_type_of_Health, .defaults = &(const Health){.hp = 10, .max = 10}};

static SAGE_CLASS(Guard, SAGE_BEHAVIORS(&sage_node, &sage_named, &health));
static SAGE_CLASS(Crate, SAGE_BEHAVIORS(&sage_node, &sage_body), SAGE_START(SAGE_WITH(sage_body, mass, 20)));
static SAGE_CLASS(Plate, SAGE_BEHAVIORS(&sage_node, &sage_trigger));
static SAGE_CLASS(Rules, SAGE_BEHAVIORS(&health));
static SAGE_GAME(stage_game, SAGE_CLASSES(&Guard, &Crate, &Plate, &Rules));

typedef struct stage {
    test_shelf shelf;
    test_heap heap;
    sage_schema *schema;
    const sage_property_handler *properties;
    bool without_game;
    test_trace trace;

    sage_assets *assets;
    sage_scene *scene;
    sage_mesh_source *meshes;
    sg_level_file *file;
    sage_sim *sim;
    sage_error error;
    size_t polls, count;
} stage;

static inline void unload(stage *s)
{
    sage_sim_destroy(s->sim);
    sg_level_file_destroy(s->file);
    sage_mesh_source_release(s->meshes);
    sage_scene_release(s->scene);
    assert_true(!s->assets || sage_assets_count(s->assets) == 0);
    sg_assets_destroy(s->assets);
    s->sim = NULL, s->file = NULL, s->meshes = NULL, s->scene = NULL, s->assets = NULL;
    assert_int_equal(s->heap.blocks, 0);
}

static inline int set_up(void **state)
{
    stage *s = *state = sage_allocate(NULL, 1, sizeof *s);
    s->schema = sage_world_schema_create(&stage_game, NULL, NULL);
    test_shelf_cube(&s->shelf, "levels/cube.bin");
    return !s->schema;
}

static inline int tear_down(void **state)
{
    stage *s = *state;
    unload(s);
    sage_schema_destroy(s->schema);
    test_shelf_free(&s->shelf);
    sage_free(NULL, s);
    return 0;
}
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

// Also checks that progress never goes back.
static inline sage_status try_load(stage *s, const char *path)
{
    unload(s);
    const sage_allocator allocator = test_heap_allocator(&s->heap);
    s->error = (sage_error){SAGE_ERROR_MEMORY, "out of memory"};
    s->assets = sg_assets_create(
        &(sg_assets_desc){.files = test_shelf_files(&s->shelf), .allocator = allocator}, NULL);
    s->scene = sage_scene_create(&allocator, NULL);
    s->meshes = sage_mesh_source_create(&allocator, NULL);
    if (!s->assets || !s->scene || !s->meshes) return s->error.status;
    const sg_level_file_desc desc = {
        .path = path,
        .assets = s->assets,
        .schema = s->schema,
        .scene = s->scene,
        .meshes = s->meshes,
        .properties = s->properties,
        .user = s,
        .without_game = s->without_game,
        .allocator = allocator,
    };
    s->file = sg_level_file_create(&desc, &s->error);
    if (!s->file) return s->error.status;
    s->error = (sage_error){0};
    s->polls = 0;
    float progress = 0;
    while (progress < 1) {
        const float before = progress;
        s->polls++;
        sg_assets_update(s->assets);
        if (sg_level_file_poll(s->file, &progress, &s->error) != SAGE_OK) break;
        assert_true(progress >= before);
    }
    return s->error.status;
}

static inline void load(stage *s, const char *path)
{
    if (try_load(s, path) == SAGE_OK)
        s->sim = sage_world_create(
            &(sage_world_desc){.sim = {.schema = s->schema}, .scene = s->scene, .meshes = s->meshes},
            &s->error);
    assert_string_equal(s->error.message, "");
}

// With no scene, every root node is in the level.
static inline void put_nodes(stage *s, const char *nodes)
{
    test_shelf_gltf(&s->shelf, "levels/a.gltf", TEST_CUBE ",'nodes':[%s]", nodes);
}

// The first entity made of a node.
static inline sage_entity placed(stage *s, const char *label)
{
    size_t count = 0, index = 0;
    const sage_placement *placements = sage_scene_entities(s->scene, &count);
    while (index < count && strcmp(placements[index].label, label) != 0) index++;
    assert_true(index < count);
    return sage_world_placed(s->sim, index);
}

#define COUNT(s, what) (sage_scene_##what((s)->scene, &(s)->count), (s)->count)
#define LIST(s, what) sage_scene_##what((s)->scene, &(s)->count)

static inline void run_steps(stage *s, int steps)
{
    for (int i = 0; i < steps; i++) assert_ok(sage_sim_step(s->sim));
}

// How high the ground is, or -100 if there is none.
static inline float height_at(stage *s, float x, float z)
{
    sage_hit hit;
    return sage_physics_cast_ray(s->sim, (sage_ray){{x, 50, z}, {0, -1, 0}, 100}, (sage_filter){0}, &hit, 1)
               ? hit.point.y
               : -100;
}
#define assert_height(s, x, z, expected) assert_float_equal(height_at(s, x, z), expected, 0.02F)

#endif
