// Levels and saves with many of everything.
#include "engine/stage.h"

static void load_and_unload(scaling_watch *watch, Stage *stage)
{
    scaling_start(watch);
    stage_enter(stage);
    stage_frame(stage);
    SCALING_REQUIRE(sage_sim_find(stage->sim, (sage_query){0}, NULL, 0) >= stage->n);
    SCALING_REQUIRE(!sage_engine_unload_level(stage->engine, "level.yaml"));
    stage_frame(stage);
    SCALING_REQUIRE(!sage_engine_sim(stage->engine));
    scaling_stop(watch);
    stage_destroy(stage);
}

// A glTF of n objects, each with these extras, in which %zu stands for its number.
#define WRITE_OBJECTS(stage, extras)                                                                \
    do {                                                                                            \
        stage_begin_gltf(stage);                                                                    \
        stage_write(&(stage)->gltf, "'nodes':[");                                                   \
        for (size_t i = 0; i < (stage)->n; i++)                                                     \
            stage_write(&(stage)->gltf,                                                             \
                        "%s{'name':'n%zu','mesh':0,'translation':[%zu,0,0],'extras':{" extras "}}", \
                        i ? "," : "", i, 3 * i, i);                                                 \
        stage_write(&(stage)->gltf, "]}");                                                          \
    } while (0)

static void level_of_tagged_entities(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    stage_write(&stage->yaml, "entities:\n");
    for (size_t i = 0; i < n; i++)
        stage_write(&stage->yaml, "  - {class: Prop, id: e%zu, name: n%zu, tags: [all, t%zu]}\n", i, i, i);
    load_and_unload(watch, stage);
}

static void level_of_linked_entities(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    stage_write(&stage->yaml, "entities:\n");
    for (size_t i = 0; i < n; i++)
        stage_write(&stage->yaml,
                    "  - {class: Link, id: e%zu, position: [%zu, 0, 0], state: {joint.other: e%zu}}\n", i,
                    3 * i, i ^ 1U);
    load_and_unload(watch, stage);
}

static void level_of_named_meshes(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    WRITE_OBJECTS(stage, "'note':%zu");
    stage_write(&stage->yaml, "mesh_source:\n");
    for (size_t i = 0; i < n; i++) stage_write(&stage->yaml, "  m%zu: 'props.gltf#n%zu'\n", i, i);
    stage_write(&stage->yaml, "entities:\n");
    for (size_t i = 0; i < n; i++) stage_write(&stage->yaml, "  - {class: Prop, mesh: m%zu}\n", i);
    load_and_unload(watch, stage);
}

static void level_of_spawn_points(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    WRITE_OBJECTS(stage, "'spawn':'p%zu'");
    stage_write(&stage->yaml, "scene: scene.gltf\nspawns:\n");
    for (size_t i = 0; i < n; i++) stage_write(&stage->yaml, "  p%zu: {class: Prop, mesh: n%zu}\n", i, i);
    load_and_unload(watch, stage);
}

static void level_of_triggers(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    WRITE_OBJECTS(stage, "'trigger':'t%zu'");
    stage_write(&stage->yaml, "scene: scene.gltf\n");
    load_and_unload(watch, stage);
}

static void level_change_with_persistent_entities(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Crate");
    for (size_t i = 0; i < n; i++) SCALING_REQUIRE(!sage_entity_add_tag(stage->members[i], SAGE_PERSISTENT));
    const sage_sim *before = stage->sim;
    scaling_start(watch);
    stage_enter(stage);
    scaling_stop(watch);
    SCALING_REQUIRE(stage->sim != before && sage_sim_find(stage->sim, (sage_query){0}, NULL, 0) == n);
    stage_destroy(stage);
}

static void level_change_back_with_placed_objects(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create(n);
    WRITE_OBJECTS(stage, "'entity':'Prop','node.outline':%zu");
    stage_write(&stage->yaml, "scene: scene.gltf\n");
    stage_enter(stage);
    SAGE_EACH (entity, stage->sim, .tag = NULL)
        SCALING_REQUIRE(!sage_entity_add_tag(entity, SAGE_PERSISTENT));
    scaling_start(watch);
    stage_enter(stage);
    scaling_stop(watch);
    SCALING_REQUIRE(sage_sim_find(stage->sim, (sage_query){0}, NULL, 0) == n);
    stage_destroy(stage);
}

static void save_of_jointed_bodies(scaling_watch *watch, size_t n)
{
    Stage *stage = stage_create_empty(n);
    stage_spawn(stage, "Link");
    stage_frame(stage);
    sage_writer save = {0};
    scaling_start(watch);
    SCALING_REQUIRE(!sage_engine_export_save(stage->engine, NULL, &save));
    SCALING_REQUIRE(!sage_engine_import_save(stage->engine, save.data, save.size));
    while (sage_engine_is_storage_busy(stage->engine)) stage_frame(stage);
    scaling_stop(watch);
    SCALING_REQUIRE(sage_sim_restore_count(sage_engine_sim(stage->engine)) == 1);
    sage_writer_free(&save);
    stage_destroy(stage);
}

static const scaling_check checks[] = {
    SCALING_CHECK(level_of_tagged_entities),
    SCALING_CHECK_AT(level_of_linked_entities, 2000),
    SCALING_CHECK(level_of_named_meshes),
    SCALING_CHECK(level_of_spawn_points),
    SCALING_CHECK(level_of_triggers),
    SCALING_CHECK(level_change_with_persistent_entities),
    SCALING_CHECK(level_change_back_with_placed_objects),
    SCALING_CHECK_AT(save_of_jointed_bodies, 1000),
};

const scaling_suite scaling_level_suite = {checks, SAGE_COUNT(checks)};
