// Every allocation failing in turn, and none at all in a steady state.
#include "arena_runs.h"

#include <sage/extension.h>
#include <sage/internal/hosting.h>

typedef struct {
    test_heap heap;
    sage_schema *schema;
    sage_bus *bus;
    sage_sim *sim;
    sage_snapshot *snapshot;
    sage_writer bytes;
    sage_error error;
} world;

static sage_status made(world *w, const void *object)
{
    return object ? SAGE_OK : w->sim ? sage_sim_error(w->sim)->status : w->error.status;
}

static sage_status spawned(world *w, sage_entity entity)
{
    return entity.id ? SAGE_OK : made(w, NULL);
}

static void ignore(void *user, const sage_event *event)
{
    (void)user, (void)event;
}

static bool keep_going(void *user, const sage_difference *difference)
{
    (void)user, (void)difference;
    return true;
}

static sage_status compare_with_now(world *w)
{
    sage_snapshot *now = sage_snapshot_create(w->sim);
    sage_status status = now ? sage_sim_snapshot(w->sim, now) : SAGE_ERROR_MEMORY;
    if (!status) status = sage_snapshot_diff(w->snapshot, now, keep_going, NULL, NULL);
    sage_snapshot_destroy(now);
    return status;
}

static sage_status build(world *w)
{
    const sg_entity_record record = {.id = sage_sim_find_id(w->sim, "rival").id,
                                     .class_name = "Hunter",
                                     .chosen_id = "rival",
                                     .added_tags = (const char *[]){"old", NULL},
                                     .timers = (sage_timer[]){{&arena_hatch, 1, 1}, {0}}};
    sg_builder *builder = sg_builder_create(w->sim, 5, 6);
    sage_status status = builder ? sg_builder_add(builder, &record) : SAGE_ERROR_MEMORY;
    if (!status) status = sg_builder_add_free_id(builder, sage_sim_find_id(w->sim, "hero").id);
    if (!status) status = sg_builder_finish(builder, w->snapshot);
    sg_builder_destroy(builder);
    return status;
}

static sage_status export_afresh(world *w)
{
    sage_writer_free(&w->bytes);
    w->bytes = (sage_writer){.allocator = test_heap_allocator(&w->heap)};
    return sage_snapshot_export(w->snapshot, &w->bytes, NULL);
}

enum { SPAWN_NEST = 6, FIRST_PLAY = 11, FIRST_LATE = FIRST_PLAY + 2 * 44, CALLS = FIRST_LATE + 10 };

static bool is_step(int call)
{
    return call >= FIRST_PLAY && call < FIRST_LATE && (call - FIRST_PLAY) % 2;
}

static sage_status make_call(world *w, int call)
{
    const sage_allocator allocator = test_heap_allocator(&w->heap);
    const sage_bus_desc bus = {.schema = w->schema, .allocator = allocator, .logger = TEST_QUIET};
    const sage_sim_desc sim = {.bus = w->bus, .level = "cave", .allocator = allocator, .logger = TEST_QUIET};
    switch (call) {
    case 0: return made(w, w->schema = sage_schema_create(&arena_game, &allocator, &w->error));
    case 1: return made(w, w->bus = sage_bus_create(&bus, &w->error));
    case 2: return made(w, w->sim = sage_sim_create(&sim, &w->error));
    case 3: return made(w, w->snapshot = sage_snapshot_create(w->sim));
    case 4: return spawned(w, SAGE_SPAWN_AS(w->sim, "Hunter", "hero", SAGE_WITH(sage_named, name, "Ash")));
    case 5: return spawned(w, SAGE_SPAWN_AS(w->sim, "Hunter", "rival"));
    case SPAWN_NEST: return spawned(w, SAGE_SPAWN(w->sim, "Nest"));
    case 7: return made(w, sage_bus_on(sage_sim_bus(w->sim), "hunt:*", ignore, NULL).bus);
    case 8: return SAGE_POST(sage_sim_bus(w->sim), "sky", arena_gust, (sage_vec3){0, 1, 0});
    case 9:
        return sage_bus_on(w->bus, "hunt:caught", ignore, NULL).bus ? SAGE_OK
                                                                    : sage_bus_error(w->bus)->status;
    case 10: return sage_sim_attach(w->sim);
    case FIRST_LATE: return SAGE_SEND_NAMED(sage_sim_find_id(w->sim, "hero"), "rival", arena_hatch);
    case FIRST_LATE + 1: return sage_sim_snapshot(w->sim, w->snapshot);
    case FIRST_LATE + 2: return export_afresh(w);
    case FIRST_LATE + 3: return sage_snapshot_import(w->snapshot, w->sim, w->bytes.data, w->bytes.size);
    case FIRST_LATE + 4: return sage_sim_detach(w->sim);
    case FIRST_LATE + 5:
        return sage_entity_despawn(sage_sim_first(w->sim, (sage_query){.class_name = "Nest"}));
    case FIRST_LATE + 6: return compare_with_now(w);
    case FIRST_LATE + 8: return build(w);
    case FIRST_LATE + 7:
    case FIRST_LATE + 9: return sage_sim_restore(w->sim, w->snapshot);
    default: return is_step(call) ? sage_sim_step(w->sim) : arena_play(w->sim);
    }
}

static uint64_t state_of(world *w)
{
    if (!w->sim) return 0;
    return sage_sim_hash(w->sim) + sage_bus_get_stats(sage_sim_bus(w->sim)).waiting;
}

static void close_world(world *w)
{
    sage_writer_free(&w->bytes);
    sage_snapshot_destroy(w->snapshot);
    sage_sim_destroy(w->sim);
    sage_bus_destroy(w->bus);
    sage_schema_destroy(w->schema);
    assert_int_equal(w->heap.blocks, 0);
}

// Fails the nth allocation of one call. Returns false if the call makes fewer.
static bool survives(int failing_call, size_t nth, bool keep_failing, const uint64_t *expected)
{
    world w = {.heap = {.fill = 0xAA, .keep_failing = keep_failing}};
    for (int call = 0; call < failing_call; call++) assert_ok(make_call(&w, call));
    const uint64_t before = state_of(&w);
    test_heap_fail_in(&w.heap, nth);
    const sage_status status = make_call(&w, failing_call);
    test_heap_fail_in(&w.heap, 0);
    if (status) assert_status(status, SAGE_ERROR_MEMORY);
    if (status && failing_call == SPAWN_NEST)
        assert_int_equal(sage_sim_find(w.sim, (sage_query){0}, NULL, 0), 2);
    if (status && (is_step(failing_call) || failing_call == SPAWN_NEST) && state_of(&w) != before) {
        // Behaviors ran without what they asked for, and what else they did stands.
        for (int i = 0; i < 20; i++) assert_ok(sage_sim_step(w.sim));
    } else {
        if (status && w.sim && failing_call > 2 && state_of(&w) != before)
            fail_msg("call %d changed the state when allocation %zu failed", failing_call, nth);
        for (int call = failing_call + !status; w.heap.failures && call < CALLS; call++) {
            assert_ok(make_call(&w, call));
            if (state_of(&w) != expected[call])
                fail_msg("call %d went wrong after allocation %zu of call %d failed", call, nth,
                         failing_call);
        }
    }
    close_world(&w);
    return w.heap.failures;
}

TEST(a_failed_allocation_is_an_error_that_changes_nothing_and_leaks_nothing)
{
    uint64_t expected[CALLS];
    bool allocates[CALLS];
    world clean = {0};
    size_t allocations = 0; // by the calls: the hash has its own, which it can do without
    for (int call = 0; call < CALLS; call++) {
        const size_t requests = clean.heap.requests;
        assert_ok(make_call(&clean, call));
        allocates[call] = clean.heap.requests > requests;
        allocations += clean.heap.requests - requests;
        expected[call] = state_of(&clean);
    }
    close_world(&clean);
    size_t failed = 0;
    for (int call = 0; call < CALLS; call++)
        for (size_t nth = 1; allocates[call] && survives(call, nth, false, expected); nth++)
            failed += survives(call, nth, true, expected);
    assert_int_equal(failed, allocations);
}

static sage_status record_and_replay(sage_sim *sim, sage_writer *bytes)
{
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    sage_status status = recorder ? arena_populate(sim) : sage_sim_error(sim)->status;
    for (int tick = 0; !status && tick < 16; tick++) {
        status = arena_play(sim);
        if (!status) status = sage_sim_step(sim);
    }
    if (!status) status = sage_recorder_export(recorder, bytes);
    sage_recorder_destroy(recorder);
    if (status) return status;

    const sage_sim_desc desc = {
        .schema = sage_sim_schema(sim), .allocator = bytes->allocator, .logger = TEST_QUIET};
    sage_error error;
    sage_sim *fresh = sage_sim_create(&desc, &error);
    if (!fresh) return error.status;
    sage_replay *replay = sage_replay_create(sage_sim_bus(fresh), bytes->data, bytes->size);
    sage_replay_result result = replay ? SAGE_REPLAY_STEPPED : SAGE_REPLAY_FAILED;
    while (result == SAGE_REPLAY_STEPPED || result == SAGE_REPLAY_RESTORED) result = sage_replay_step(replay);
    sage_replay_destroy(replay);
    status = result == SAGE_REPLAY_FINISHED ? SAGE_OK : sage_sim_error(fresh)->status;
    sage_sim_destroy(fresh);
    return status;
}

static sage_status step_checked(sage_sim *sim, sage_writer *unused)
{
    (void)unused;
    sage_sim_check_determinism(sim, true);
    sage_status status = arena_populate(sim);
    for (int tick = 0; !status && tick < 8; tick++) status = sage_sim_step(sim);
    return status;
}

static void fail_each_allocation_of(sage_status (*work)(sage_sim *sim, sage_writer *bytes))
{
    for (size_t nth = 1;; nth++) {
        test_heap heap = {0};
        sage_writer bytes = {.allocator = test_heap_allocator(&heap)};
        sage_sim *sim = arena_create((sage_sim_desc){.allocator = bytes.allocator});
        test_heap_fail_in(&heap, nth);
        const sage_status status = work(sim, &bytes);
        test_heap_fail_in(&heap, 0);
        if (status && (status != SAGE_ERROR_MEMORY || !heap.failures))
            fail_msg("allocation %zu gave \"%s\"", nth, sage_status_name(status));
        sage_sim_check_determinism(sim, false);
        assert_ok(sage_sim_step(sim));
        sage_writer_free(&bytes);
        sage_sim_destroy(sim);
        assert_int_equal(heap.blocks, 0);
        if (!heap.failures) break;
    }
}

TEST(recording_and_replay_report_a_failed_allocation_never_a_divergence)
{
    fail_each_allocation_of(record_and_replay);
}

TEST(the_determinism_check_reports_a_failed_allocation_never_a_divergence)
{
    fail_each_allocation_of(step_checked);
}

TEST(a_steady_step_snapshot_or_restore_allocates_nothing)
{
    test_heap heap = {0};
    sage_sim *sim = arena_start((sage_sim_desc){.allocator = test_heap_allocator(&heap)}, 0);
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    sage_bus_on(sage_sim_bus(sim), "hunt:*", ignore, NULL);
    size_t requests = 0;
    for (int frame = 0; frame < 2000; frame++) {
        if (frame == 1000) requests = heap.requests;
        assert_ok(sage_sim_snapshot(sim, snapshot));
        arena_run(sim, 2);
        assert_ok(sage_sim_restore(sim, snapshot));
        arena_run(sim, 1);
    }
    assert_int_equal(heap.requests, requests);
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
}

TEST(endless_churn_of_entities_names_tags_and_subscribers_needs_no_more_memory)
{
    test_heap heap = {0};
    sage_sim *sim = arena_create((sage_sim_desc){.allocator = test_heap_allocator(&heap)});
    size_t bytes = 0;
    for (int i = 0; i < 6000; i++) {
        if (i == 2000) bytes = heap.peak_bytes;
        char name[24];
        snprintf(name, sizeof name, "name %05d", i);
        const sage_entity entity = SAGE_SPAWN_AS(sim, "Hunter", name, SAGE_WITH_TEXT(sage_named, name, name));
        assert_ok(sage_entity_add_tag(entity, name));
        assert_ok(sage_entity_after(entity, 100000, &arena_hatch));
        assert_ok(SAGE_POST(sage_sim_bus(sim), name, arena_hatch));
        sage_token_teardown(sage_bus_on(sage_sim_bus(sim), "hunt:*", ignore, NULL));
        assert_ok(sage_entity_despawn(entity));
        assert_ok(sage_bus_drain(sage_sim_bus(sim)));
    }
    assert_int_equal(heap.peak_bytes, bytes);
    sage_sim_destroy(sim);
}

int main(void)
{
    return suite_run();
}
