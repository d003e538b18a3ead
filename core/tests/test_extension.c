// State that a host keeps outside the core. Here it is one counter of steps.
#include "arena_runs.h"
#include "probe.h"

#include <sage/internal/hosting.h>

static struct host {
    probe *p;
    uint32_t counter;
    int saved_objects;
    const char *failing; // the callback that fails next
    bool spawns, drifts;
    uint32_t drift;
} host;

static sage_status enter(const char *callback, sage_error *error)
{
    test_trace_add(&host.p->trace, "%s", callback);
    if (!host.failing || strcmp(host.failing, callback) != 0) return SAGE_OK;
    host.failing = NULL;
    return sage_error_set(error, SAGE_ERROR_IO, "%s broke", callback);
}

static sage_status begin_step(void *user, sage_sim *sim, sage_error *error)
{
    assert_ptr_equal(user, &host);
    assert_true(sg_sim_is_inside(sim));
    if (host.spawns) probe_try_spawn(sim, "Single", "N", NULL);
    return enter("begin", error);
}

static sage_status step(void *user, sage_sim *sim, sage_error *error)
{
    ((struct host *)user)->counter += host.drifts ? ++host.drift : 1;
    const sage_entity first = sage_sim_first(sim, (sage_query){.behavior = &probe_one});
    if (first.id) {
        SAGE_MUT(first, probe_one)->value++;
        assert_ok(SAGE_SEND(first, first.id, probe_pong, 1));
    }
    return enter("step", error);
}

static uint64_t hash(void *user, uint64_t so_far)
{
    return sage_hash_u64(so_far, ((struct host *)user)->counter);
}

static void keep(void **saved, uint32_t counter)
{
    if (!*saved) {
        *saved = sage_allocate(NULL, 1, sizeof counter);
        host.saved_objects++;
    }
    *(uint32_t *)*saved = counter;
}

static sage_status save(void *user, void **saved, sage_error *error)
{
    keep(saved, ((struct host *)user)->counter);
    return enter("save", error);
}

static sage_status prepare_restore(void *user, const void *saved, sage_error *error)
{
    (void)user, (void)saved;
    return enter("prepare", error);
}

static sage_status restore(void *user, sage_sim *sim, const void *saved, sage_error *error)
{
    ((struct host *)user)->counter = saved ? *(const uint32_t *)saved : (uint32_t)sage_sim_tick(sim);
    return enter("restore", error);
}

static void release(void *saved)
{
    host.saved_objects--;
    sage_free(NULL, saved);
}

static sage_status write_counter(const void *saved, sage_writer *writer, sage_error *error)
{
    sage_write_u32(writer, *(const uint32_t *)saved);
    return enter("write", error);
}

static sage_status read_counter(void *user, sage_reader *reader, void **saved, sage_error *error)
{
    (void)user;
    keep(saved, sage_read_u32(reader));
    return enter("read", error);
}

static bool diff(const void *before, const void *after, sage_difference *difference)
{
    snprintf(difference->field, sizeof difference->field, "counter");
    return *(const uint32_t *)before != *(const uint32_t *)after;
}

static void destroy(void *user)
{
    test_trace_add(&((struct host *)user)->p->trace, "destroy");
}

static const sage_extension counting = {.name = "counting",
                                        .begin_step = begin_step,
                                        .step = step,
                                        .hash = hash,
                                        .save = save,
                                        .prepare_restore = prepare_restore,
                                        .restore = restore,
                                        .release = release,
                                        .write = write_counter,
                                        .read = read_counter,
                                        .diff = diff,
                                        .destroy = destroy};

static void extend(probe *p)
{
    host = (struct host){.p = p};
    probe_remake(p, (sage_sim_desc){.extension = &counting, .extension_user = &host});
    p->entities[0] = probe_spawn(p, "Single", "A");
}

static void step_quietly(probe *p)
{
    assert_ok(sage_sim_step(p->sim));
    p->trace.text[0] = '\0';
}

PROBE_TEST(an_extension_runs_around_the_updates_and_before_the_drain)
{
    extend(p);
    assert_ptr_equal(sage_sim_extension(p->sim, &counting), &host);
    assert_null(sage_sim_extension(p->sim, &(sage_extension){0}));
    assert_false(sg_sim_is_inside(p->sim));
    host.spawns = true;
    p->traced = PROBE_UPDATE | PROBE_EVENT;
    assert_ok(sage_entity_after(p->entities[0], 1, &probe_bell));
    assert_ok(sage_sim_step(p->sim));
    assert_int_equal(SAGE_GET(p->entities[0], probe_one)->value, 11);
    probe_remake(p, (sage_sim_desc){0});
    assert_trace(&p->trace, "begin A.update step A.bell A.pong1 destroy");
}

PROBE_TEST(its_failure_joins_the_steps_list)
{
    extend(p);
    host.failing = "begin";
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_IO, "begin broke");
    assert_trace(&p->trace, "begin step A.pong1");
    assert_fails(p->sim, sg_sim_raise(p->sim, SAGE_ERROR_LIMIT, "%d bodies", 5), SAGE_ERROR_LIMIT,
                 "5 bodies");
    assert_contains(p->log.last, "5 bodies");
}

PROBE_TEST(its_state_is_hashed_saved_restored_and_carried_in_bytes)
{
    extend(p);
    step_quietly(p);
    const uint64_t at_one = sage_sim_hash(p->sim);
    host.counter++;
    assert_int_not_equal(sage_sim_hash(p->sim), at_one);
    host.counter--;
    sage_writer bytes = exported_state(p->sim);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_int_equal(host.saved_objects, 1);
    step_quietly(p);
    p->traced = PROBE_RESTORE;
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_trace(&p->trace, "prepare restore A.restore");
    assert_int_equal(sage_sim_hash(p->sim), at_one);
    step_quietly(p);
    assert_ok(sage_snapshot_import(p->snapshot, p->sim, bytes.data, bytes.size));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_hash(p->sim), at_one);

    probe_remake(p, (sage_sim_desc){0});
    assert_int_equal(host.saved_objects, 0);
    assert_fails(p->sim, sage_snapshot_import(p->snapshot, p->sim, bytes.data, bytes.size),
                 SAGE_ERROR_MISMATCH, "counting");
    sage_writer_free(&bytes);
}

PROBE_TEST(a_failed_save_leaves_the_snapshot_empty)
{
    extend(p);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    host.failing = "save";
    assert_fails(p->sim, sage_sim_snapshot(p->sim, p->snapshot), SAGE_ERROR_IO, "save broke");
    assert_status(sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_INVALID);
}

PROBE_TEST(a_failure_on_the_way_from_bytes_changes_nothing)
{
    extend(p);
    sage_writer bytes = exported_state(p->sim);
    step_quietly(p);
    const sage_ref ref = sage_entity_ref(probe_spawn(p, "Single", "B"));
    probe_post(p->bus, NULL, 7);
    const uint64_t before = sage_sim_hash(p->sim);
    host.failing = "read";
    assert_fails(p->sim, sage_snapshot_import(p->snapshot, p->sim, bytes.data, bytes.size),
                 SAGE_ERROR_CORRUPT, "read broke");
    assert_int_equal(host.saved_objects, 0);
    assert_ok(sage_snapshot_import(p->snapshot, p->sim, bytes.data, bytes.size));
    host.failing = "prepare";
    assert_fails(p->sim, sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_IO, "prepare broke");
    host.failing = "restore";
    assert_fails(p->sim, sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_IO, "restore broke");
    host.failing = "write";
    const size_t size = bytes.size;
    assert_status(sage_snapshot_export(p->snapshot, &bytes, NULL), SAGE_ERROR_IO);
    assert_int_equal(bytes.size, size);

    assert_int_equal(sage_sim_hash(p->sim), before);
    assert_int_equal(sage_sim_restore_count(p->sim), 0);
    assert_int_equal(sage_sim_resolve(p->sim, ref).id, ref.id);
    p->trace.text[0] = '\0';
    probe_listen(p, p->bus, "ui", "test:ping", "sim:restored");
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping7 B.ping7 ui.ping7");
    sage_writer_free(&bytes);
}

PROBE_TEST(it_starts_afresh_from_a_built_snapshot)
{
    extend(p);
    sg_builder *builder = sg_builder_create(p->sim, 40, 1);
    assert_ok(sg_builder_finish(builder, p->snapshot));
    sg_builder_destroy(builder);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(host.counter, 40);
}

PROBE_TEST(the_determinism_check_covers_its_state)
{
    extend(p);
    sage_sim_check_determinism(p->sim, true);
    step_quietly(p);
    assert_int_equal(host.counter, 1);
    host.drifts = true;
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "counter");
}

static void note_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    probe *p = user;
    for (size_t i = 0; i < count; i++) {
        assert_ptr_equal(SAGE_GET(sage_sim_entity(p->sim, ids[i]), probe_one), (Probe *)states + i);
        test_trace_add(&p->trace, "%s", ((Probe *)states)[i].label);
    }
}

PROBE_TEST(a_visit_covers_live_entities_class_by_class)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Single", "B");
    const sage_entity c = probe_spawn(p, "Single", "C"), d = probe_spawn(p, "Single", "D");
    probe_spawn(p, "Wide", "E");
    assert_ok(sage_entity_despawn(c));
    sg_sim_visit(p->sim, &probe_one, note_run, p);
    assert_trace(&p->trace, "B D A");
    assert_true(sg_id_slot(a.id) != sg_id_slot(d.id) && sg_id_slot(d.id) <= 5);
}

int main(void)
{
    return suite_run();
}
