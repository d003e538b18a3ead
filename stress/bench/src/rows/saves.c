// Writing a world as a save and loading it again, in memory: the disk's time is not the engine's.
#include "harness/bench.h"

#include <sage/sage.h>

#include <stdlib.h>

typedef struct {
    int32_t hp;
    sage_vec3 velocity;
    sage_id target;
} Soldier;
static SAGE_STRUCT(Soldier, hp, velocity, SAGE_ID(target));
SAGE_BEHAVIOR(saved_soldier, Soldier);
static SAGE_CLASS(Unit, SAGE_BEHAVIORS(&sage_node, &saved_soldier));
SAGE_EVENT(saved_reload, "unit:reload", sage_none);
static SAGE_GAME(army, SAGE_CLASSES(&Unit), SAGE_EVENTS(&saved_reload));

typedef struct Saving {
    sage_engine *engine;
    sage_writer text;
    uint64_t hash, loads;
} Saving;

static void require(const Saving *saving, sage_status status)
{
    if (status) bench_fail("%s", sage_engine_error(saving->engine)->message);
}

static void write_save(void *subject)
{
    Saving *saving = subject;
    saving->text.size = 0;
    require(saving, sage_engine_export_save(saving->engine, NULL, &saving->text));
}

static void load_save(void *subject)
{
    Saving *saving = subject;
    require(saving, sage_engine_import_save(saving->engine, saving->text.data, saving->text.size));
    while (sage_engine_is_storage_busy(saving->engine)) require(saving, sage_engine_frame(saving->engine, 0));
    sage_sim *sim = sage_engine_sim(saving->engine);
    if (sage_sim_restore_count(sim) != ++saving->loads || sage_sim_hash(sim) != saving->hash)
        bench_fail("the save did not bring the world back");
}

// One in ten has a tag, a timer and a parent.
static void spawn_units(sage_sim *sim, size_t n)
{
    sage_entity last = {0};
    for (size_t i = 0; i < n; i++) {
        const sage_vec3 place = sage_random_vec3(sim, (sage_vec3){0}, (sage_vec3){100, 1, 100});
        const sage_entity unit = SAGE_SPAWN(sim, "Unit", SAGE_WITH(sage_node, position, place),
                                            SAGE_WITH(saved_soldier, target, last.id));
        if (!unit.id || (i % 10 == 9 &&
                         (sage_entity_add_tag(unit, "scout") || sage_entity_every(unit, 30, &saved_reload) ||
                          sage_node_attach(unit, last, SAGE_KEEP_LOCAL))))
            bench_fail("%s", sage_sim_error(sim)->message);
        last = unit;
    }
}

static void *create(const bench_row *row, const bench_variant *variant, size_t n)
{
    (void)row, (void)variant;
    Saving *saving = bench_allocate(1, sizeof *saving);
    sage_error error;
    saving->engine = sage_engine_create(&(sage_app){.game = &army}, NULL, &error);
    if (!saving->engine) bench_fail("%s", error.message);
    sage_scene *scene = sage_scene_create(NULL, NULL);
    require(saving, sage_engine_rebuild_simulation(saving->engine, scene, NULL));
    sage_scene_release(scene);
    require(saving, sage_engine_start(saving->engine));
    spawn_units(sage_engine_sim(saving->engine), n);
    saving->hash = sage_sim_hash(sage_engine_sim(saving->engine));
    write_save(saving);
    return saving;
}

static void destroy(void *subject)
{
    Saving *saving = subject;
    sage_engine_destroy(saving->engine);
    sage_writer_free(&saving->text);
    free(saving);
}

static const bench_row rows[] = {
    {"save_write", "us/entity", .sizes = {10000, 100000}, .target_kind = BENCH_LINEAR, .target = 1.5,
     .variants = {{"sage", BENCH_SAGE, .create = create, .run = write_save, .destroy = destroy}}},
    {"save_load", "us/entity", .sizes = {10000, 100000}, .target_kind = BENCH_LINEAR, .target = 1.5,
     .variants = {{"sage", BENCH_SAGE, .create = create, .run = load_save, .destroy = destroy}}},
};

const bench_suite bench_saves_suite = {rows, SAGE_COUNT(rows)};
