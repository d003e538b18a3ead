// Switching a behavior off and on. test_ordering.c covers its order among all other changes.
#include "probe.h"
#include "stored.h"

PROBE_TEST(a_disabled_behavior_is_neither_updated_nor_told_and_keeps_its_state)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Pair", "B");
    p->traced = PROBE_UPDATE | PROBE_EVENT | PROBE_DESPAWN;
    assert_ok(sage_entity_set_enabled(a, &probe_one, false));
    assert_true(!sage_entity_is_enabled(a, &probe_one) && sage_entity_is_enabled(a, &probe_two));
    probe_post(p->bus, NULL, 1);
    assert_ok(SAGE_POST_TO(p->bus, "test", a.id, probe_pong, 2));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A2.update B.update B2.update A2.ping1 B.ping1 B2.ping1");
    assert_int_equal(sage_bus_get_stats(p->bus).dropped, 0);
    int32_t sum;
    assert_ok(SAGE_CALL(a, &sum, probe_add, 5));
    assert_int_equal(sum, 15);

    assert_ok(sage_entity_set_enabled(a, &probe_one, true));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update A2.update B.update B2.update");
    assert_ok(sage_entity_set_enabled(a, &probe_one, false) | sage_entity_despawn(a));
    assert_trace(&p->trace, "A2.despawn A.despawn");
    // It has the slot of the one before.
    assert_true(sage_entity_is_enabled(probe_spawn(p, "Pair", "C"), &probe_one));
}

PROBE_TEST(what_cannot_be_switched_fails_with_a_cause)
{
    const sage_entity a = probe_spawn(p, "Named", "A");
    const uint64_t hash = sage_sim_hash(p->sim);
    assert_fails(p->sim, sage_entity_set_enabled(a, &probe_two, false), SAGE_ERROR_NOT_FOUND,
                 "has no behavior");
    assert_fails(p->sim, sage_entity_set_enabled(a, &sage_named, false), SAGE_ERROR_INVALID,
                 "\"named\" cannot be disabled");
    assert_ok(sage_entity_set_enabled(a, &sage_named, true));
    test_heap_fail_in(&p->heap, 1);
    const sage_status status = sage_entity_set_enabled(a, &probe_one, false);
    assert_true(status == (p->heap.failures ? SAGE_ERROR_MEMORY : SAGE_OK));
    test_heap_fail_in(&p->heap, 0);
    assert_ok(sage_entity_set_enabled(a, &probe_one, true));
    assert_int_equal(sage_sim_hash(p->sim), hash);
    assert_ok(sage_entity_despawn(a));
    assert_fails(p->sim, sage_entity_set_enabled(a, &probe_one, false), SAGE_ERROR_NOT_FOUND, "live entity");
    assert_false(sage_entity_is_enabled(a, &probe_one));
}

static bool note(void *trace, const sage_difference *difference)
{
    test_trace_add(trace, "%s.%s %s %s", difference->behavior, difference->field, difference->before,
                   difference->after);
    return true;
}

PROBE_TEST(it_is_in_the_hash_in_snapshots_and_in_diffs)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    const uint64_t enabled = sage_sim_hash(p->sim);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_set_enabled(a, &probe_two, false));
    const uint64_t disabled = sage_sim_hash(p->sim);
    assert_int_not_equal(disabled, enabled);
    sage_snapshot *after = snapshot_of(p->sim);
    assert_ok(sage_snapshot_diff(p->snapshot, after, note, &p->trace, NULL));
    assert_contains(p->trace.text, ".(enabled) true false");
    sage_writer bytes = exported_state(p->sim);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_true(sage_entity_is_enabled(a, &probe_two) && sage_sim_hash(p->sim) == enabled);
    assert_ok(open_snapshot(p->sim, &bytes).status);
    assert_true(!sage_entity_is_enabled(a, &probe_two) && sage_sim_hash(p->sim) == disabled);
    sage_snapshot_destroy(after);
    sage_writer_free(&bytes);
}

PROBE_TEST(a_switch_from_outside_is_recorded)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    sage_recorder *recorder = sage_recorder_create(p->bus);
    assert_ok(sage_entity_set_enabled(a, &probe_two, false) | sage_sim_step(p->sim));
    assert_ok(sage_entity_set_enabled(a, &probe_two, true) | sage_sim_step(p->sim));
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);
    p->traced = PROBE_UPDATE;
    assert_ok(play(p->sim, &bytes).status);
    assert_trace(&p->trace, "A.update A.update A2.update");
    sage_writer_free(&bytes);
}

typedef struct {
    int32_t fuel, stalls;
} Motor;
static SAGE_STRUCT(Motor, fuel, stalls);

static void burn(sage_entity self, Motor *state)
{
    (void)self;
    state->fuel--;
}

static void turn_key(sage_entity self, Motor *state, bool enabled)
{
    state->stalls += !enabled;
    if (enabled && state->fuel <= 0) sage_entity_fail(self, "the tank is empty");
}
SAGE_BEHAVIOR(motor, Motor, SAGE_DEFAULTS(.fuel = 1), SAGE_ON_UPDATE(burn), SAGE_ON_SWITCH(turn_key));
static SAGE_CLASS(Car, SAGE_BEHAVIORS(&motor));
static SAGE_GAME(garage, SAGE_CLASSES(&Car));

TEST(its_hook_hears_of_each_real_switch_and_can_refuse)
{
    sage_sim *sim = arena_create((sage_sim_desc){.game = &garage});
    const sage_entity car = SAGE_SPAWN(sim, "Car");
    assert_ok(sage_sim_step(sim));
    assert_ok(sage_entity_set_enabled(car, &motor, false));
    assert_ok(sage_entity_set_enabled(car, &motor, false));
    assert_int_equal(SAGE_GET(car, motor)->stalls, 1);
    assert_fails(sim, sage_entity_set_enabled(car, &motor, true), SAGE_ERROR_CALLBACK,
                 "Car.motor: the tank is empty");
    assert_ok(sage_sim_step(sim));
    assert_true(!sage_entity_is_enabled(car, &motor) && SAGE_GET(car, motor)->fuel == 0);
    sage_sim_destroy(sim);
}

int main(void)
{
    return suite_run();
}
