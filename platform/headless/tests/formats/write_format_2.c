// Writes format_2/. `make fixtures` runs it while that revision is unreleased, and never afterwards.
#include "fixtures.h"

enum { FIXTURE_REVISION = 2 };

static FILE *create(const char *name)
{
    FILE *file = fopen(fixture_path(name), "wb");
    assert_non_null(file);
    return file;
}

static void write_bytes(const char *name, sage_writer *bytes)
{
    FILE *file = create(name);
    assert_int_equal(fwrite(bytes->data, 1, bytes->size, file), bytes->size);
    assert_int_equal(fclose(file), 0);
    sage_writer_free(bytes);
}

// `path` ends with the field's name. Structs are listed member by member.
static void list_field(FILE *file, const char *path, const sage_field *field, const char *base)
{
    char text[512];
    if (field->type->kind != SAGE_KIND_STRUCT) {
        sage_field_format(field, base, text, sizeof text);
        fprintf(file, "%s %s\n", path, text);
        return;
    }
    for (size_t i = 0; i == 0 || i < field->count; i++) {
        for (const sage_field *inner = field->type->fields; inner && inner->name; inner++) {
            if (field->count)
                snprintf(text, sizeof text, "%s[%zu].%s", path, i, inner->name);
            else
                snprintf(text, sizeof text, "%s.%s", path, inner->name);
            list_field(file, text, inner, base + field->offset + i * field->size);
        }
    }
}

static void write_snapshot(sage_sim *sim, const char *name, const char *listing)
{
    sage_writer bytes = exported_state(sim);
    write_bytes(name, &bytes);
    FILE *file = create(listing);
    SAGE_EACH (entity, sim, 0) {
        const sage_class *entity_class = sage_entity_class(entity);
        for (const sage_behavior *const *behavior = entity_class->behaviors; *behavior; behavior++) {
            char path[256];
            snprintf(path, sizeof path, "%llu %s %s", entity.id, entity_class->name, (*behavior)->name);
            list_field(file, path, &(sage_field){.type = (*behavior)->state},
                       sage_entity_get(entity, *behavior));
        }
    }
    assert_int_equal(fclose(file), 0);
}

TEST(write_the_core_snapshot)
{
    sage_sim *sim = open_core();
    const sage_entity gone = SAGE_SPAWN(sim, "Counter");
    const sage_entity ada = SAGE_SPAWN(sim, "Counter", SAGE_WITH(sage_named, name, "Ada"));
    const sage_entity first = SAGE_SPAWN_AS(sim, "Counter", "first", SAGE_WITH(tally, friend_id, ada.id),
                                            SAGE_WITH(tally, mood, BRIGHT));
    assert_ok(sage_entity_despawn(gone));
    assert_ok(sage_entity_add_tag(first, "old"));
    assert_ok(sage_entity_remove_tag(first, "new"));
    assert_ok(sage_entity_after(first, 2, &chime));
    assert_ok(SAGE_POST(sage_sim_bus(sim), "input", move, (sage_action_value){.x = 0.5F, .player = 2}));
    assert_ok(sage_sim_step(sim));
    assert_ok(SAGE_POST_TO(sage_sim_bus(sim), "uncle", ada.id, gift, 100));
    write_snapshot(sim, "format_2/core.snapshot", "format_2/core.txt");
    sage_sim_destroy(sim);
}

static void run_until(sage_engine *engine, uint64_t tick)
{
    while (sage_sim_tick(sage_engine_sim(engine)) < tick) assert_ok(sage_engine_frame(engine, 1.0 / 60));
}

static void spawn_on_hearing(void *sim, const sage_event *event)
{
    (void)event;
    assert_true(SAGE_SPAWN_AS(sim, "Counter", "late", SAGE_WITH(tally, note, "heard")).id);
}

static void make_each_kind_of_change(sage_engine *engine)
{
    sage_sim *sim = sage_engine_sim(engine);
    const sage_entity walker = sage_sim_find_id(sim, "walker");
    assert_true(SAGE_SPAWN_AS(sim, "Pendulum", "pendulum", SAGE_WITH(sage_node, position, {-3, 4, -4}),
                              SAGE_WITH(sage_joint, kind, SAGE_JOINT_HINGE),
                              SAGE_WITH(sage_joint, anchor, {1, 0, 0}),
                              SAGE_WITH(sage_joint, axis, {0, 0, 1}))
                    .id);
    assert_ok(sage_entity_despawn(SAGE_SPAWN(sim, "Counter")));
    assert_ok(SAGE_SET(walker, tally, mood, BRIGHT));
    assert_ok(SAGE_CALL(walker, NULL, times, 5));
    assert_ok(sage_body_add_impulse_at(named(sim, "Crate"), (sage_vec3){0, 4, 0}, (sage_vec3){0.2F, 2, 6}));
    assert_ok(sage_entity_add_tag(walker, "tired"));
    assert_ok(sage_entity_after(walker, 60, &chime));
    sage_random_u32(sim);
    const sage_token token = sage_bus_on(sage_engine_bus(engine), "clock:gift", spawn_on_hearing, sim);
    assert_ok(SAGE_POST(sage_engine_bus(engine), "uncle", gift, 10));
    assert_ok(sage_bus_drain(sage_engine_bus(engine)));
    sage_token_teardown(token);
}

// One step is taken back by a snapshot that the recorder saw, and then by bytes.
static void restore_both_ways(sage_engine *engine)
{
    sage_sim *sim = sage_engine_sim(engine);
    sage_snapshot *snapshot = snapshot_of(sim);
    sage_writer bytes = exported_state(sim);
    for (int way = 0; way < 2; way++) {
        run_until(engine, sage_sim_tick(sim) + 1);
        if (way) assert_ok(sage_snapshot_import(snapshot, sim, bytes.data, bytes.size));
        assert_ok(sage_sim_restore(sim, snapshot));
    }
    sage_writer_free(&bytes);
    sage_snapshot_destroy(snapshot);
}

// Nothing enters after the snapshot, so it leads to where the recording ends.
TEST(write_the_yard)
{
    sage_engine *engine = open_yard(NULL);
    assert_ok(sage_engine_record(engine));
    assert_ok(sage_input_feed_control(sage_engine_input(engine), "KeyD", 1));
    run_until(engine, 10);
    make_each_kind_of_change(engine);
    run_until(engine, 30);
    restore_both_ways(engine);
    run_until(engine, 45);
    write_snapshot(sage_engine_sim(engine), "format_2/yard.snapshot", "format_2/yard.txt");
    run_until(engine, 90);
    sage_writer bytes = {0};
    assert_ok(sage_engine_export_recording(engine, &bytes));
    write_bytes("format_2/yard.rec", &bytes);
    sage_engine_destroy(engine);
}

int main(void)
{
    if (SAGE_REVISION == FIXTURE_REVISION) return suite_run();
    fprintf(stderr, "format_2/ is of revision %d, and users have files like it: leave it as it is\n",
            FIXTURE_REVISION);
    return 1;
}
