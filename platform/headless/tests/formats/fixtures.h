// What the tests of each format share, and the program that writes fixtures. Names are below this folder.
#ifndef FIXTURES_H
#define FIXTURES_H

#include "arena_runs.h"
#include "heirloom.h"

static inline const char *fixture_path(const char *name)
{
    static char path[SAGE_PATH_SIZE];
    snprintf(path, sizeof path, "%s/platform/headless/tests/formats/%s", getenv("SAGE_SOURCE"), name);
    return path;
}

// Terminated, and good until the next call.
static inline uint8_t *read_fixture(const char *name, size_t *size)
{
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(fixture_path(name), "rb");
    assert_non_null(file);
    *size = fread(bytes, 1, sizeof bytes - 1, file);
    assert_true(feof(file));
    fclose(file);
    bytes[*size] = '\0';
    return bytes;
}

static inline sage_engine *open_yard_with(sage_app app, const sage_storage *storage)
{
    static char root[SAGE_PATH_SIZE];
    snprintf(root, sizeof root, "%s", fixture_path("format_1/."));
    app.root = root;
    app.logger = TEST_QUIET;
    sage_engine *engine = sage_engine_create(&app, &(sage_platform){.storage = storage}, NULL);
    assert_non_null(engine);
    assert_ok(sage_engine_start(engine));
    while (!sage_engine_sim(engine)) assert_ok(sage_engine_frame(engine, 0));
    return engine;
}

static inline sage_engine *open_yard(const sage_storage *storage)
{
    return open_yard_with(heirloom_app, storage);
}

static inline sage_sim *open_core(void)
{
    return sage_sim_create(&(sage_sim_desc){.game = &heirloom_core, .logger = TEST_QUIET}, NULL);
}

// Whether it was unverified.
static inline bool restore(sage_sim *sim, const char *name)
{
    size_t size = 0;
    const uint8_t *bytes = read_fixture(name, &size);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    if (sage_snapshot_import(snapshot, sim, bytes, size) || sage_sim_restore(sim, snapshot))
        fail_msg("%s", sage_sim_error(sim)->message);
    const bool unverified = sage_snapshot_is_unverified(snapshot);
    sage_snapshot_destroy(snapshot);
    return unverified;
}

// To its end, with no failure on the way.
static inline sage_tape replay_bytes(sage_engine *engine, const uint8_t *bytes, size_t size)
{
    sage_status status = sage_engine_replay(engine, bytes, size);
    while (!status && sage_engine_tape(engine).mode == SAGE_TAPE_REPLAYING)
        status = sage_engine_frame(engine, 0.1);
    if (status) fail_msg("%s", sage_engine_error(engine)->message);
    const sage_tape tape = sage_engine_tape(engine);
    assert_int_equal(tape.mode, SAGE_TAPE_FINISHED);
    assert_int_equal(tape.position, tape.length);
    return tape;
}

static inline sage_tape replay(sage_engine *engine, const char *name)
{
    size_t size = 0;
    const uint8_t *bytes = read_fixture(name, &size);
    return replay_bytes(engine, bytes, size);
}

// A listing has a line for each field of each entity, in order: id, class, path and value. The build that
// wrote the snapshot printed it.
static inline void assert_matches_listing(sage_sim *sim, const char *name)
{
    sage_id ids[32];
    const size_t count = sage_sim_find(sim, (sage_query){0}, ids, SAGE_COUNT(ids));
    size_t size = 0, seen = 0;
    for (char *line = strtok((char *)read_fixture(name, &size), "\n"); line; line = strtok(NULL, "\n")) {
        char class_name[64], path[128], value[256], *rest = NULL;
        const sage_id id = strtoull(line, &rest, 10);
        assert_int_equal(sscanf(rest, "%63s %127s", class_name, path), 2);
        if (!seen || ids[seen - 1] != id) assert_true(seen < count && ids[seen++] == id);
        const sage_entity entity = sage_sim_entity(sim, id);
        const sage_behavior *behavior = NULL;
        sage_field field;
        assert_ok(sage_class_find_field(sage_entity_class(entity), path, &behavior, &field, NULL));
        sage_field_format(&field, sage_entity_get(entity, behavior), value, sizeof value);
        char found[512];
        snprintf(found, sizeof found, "%llu %s %s %s", id, sage_entity_class(entity)->name, path, value);
        assert_string_equal(found, line);
    }
    assert_true(seen && seen == count);
}

static inline sage_entity named(sage_sim *sim, const char *name)
{
    const sage_entity entity = sage_sim_first(sim, (sage_query){.name = name});
    assert_true(entity.id);
    return entity;
}

static inline bool is_at(sage_vec3 place, float x, float y, float z)
{
    return sage_vec3_distance(place, (sage_vec3){x, y, z}) < 0.05F;
}

// Where each recording ends, and where the snapshot from its middle leads, under any sound physics.
static inline void assert_past_the_gate(sage_sim *sim)
{
    assert_int_equal(sage_sim_tick(sim), 90);
    assert_true(is_at(sage_node_position(sage_sim_find_id(sim, "walker")), 6, 0, 0));
    assert_true(SAGE_GET(sage_sim_find_id(sim, "pendulum"), sage_joint)->tied);
}

#endif
