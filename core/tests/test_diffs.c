// Differences between snapshots, and the determinism check that rests on them.
#include "arena_runs.h"
#include "probe.h"

typedef struct {
    sage_difference items[16];
    size_t count, wanted;
} differences;

static bool collect(void *user, const sage_difference *difference)
{
    differences *found = user;
    found->items[found->count++] = *difference;
    return found->count < found->wanted;
}

static const differences *since(sage_sim *sim, const sage_snapshot *before, size_t wanted)
{
    static differences found;
    found = (differences){.wanted = wanted};
    sage_snapshot *after = snapshot_of(sim);
    assert_ok(sage_snapshot_diff(before, after, collect, &found, NULL));
    sage_snapshot_destroy(after);
    return &found;
}

TEST(a_diff_names_each_field_in_insertion_order_until_told_to_stop)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 0);
    sage_snapshot *before = snapshot_of(sim);
    assert_int_equal(since(sim, before, 16)->count, 0);
    const sage_entity hero = sage_sim_find_id(sim, "hero"), rival = sage_sim_find_id(sim, "rival");
    assert_ok(SAGE_SET(rival, arena_hunter, position.x, 1.5F));
    assert_ok(SAGE_SET(hero, arena_hunter, meals[2].size, 9));
    assert_ok(SAGE_SET(hero, arena_hunter, temper, ARENA_KEEN));
    sage_random_u32(sim);
    const differences *found = since(sim, before, 16);
    assert_int_equal(found->count, 4);
    test_trace trace = {0};
    for (const sage_difference *d = found->items; d < found->items + 3; d++)
        test_trace_add(&trace, "%s.%s.%s:%s>%s", d->class_name, d->behavior, d->field, d->before, d->after);
    assert_trace(&trace,
                 "Hunter.arena_hunter.temper:ARENA_CALM>ARENA_KEEN Hunter.arena_hunter.meals[2].size:0>9 "
                 "Hunter.arena_hunter.position.x:3>1.5");
    assert_int_equal(found->items[0].entity, hero.id);
    assert_int_equal(found->items[2].entity, rival.id);
    assert_int_equal(found->items[3].entity, 0);
    assert_int_equal(since(sim, before, 1)->count, 1);
    sage_snapshot_destroy(before);
    sage_sim_destroy(sim);
}

PROBE_TEST(a_diff_shows_spawns_despawns_tags_and_timers_on_the_entity_itself)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    for (int which = 0; which < 4; which++) {
        assert_ok(sage_sim_restore(p->sim, p->snapshot));
        const sage_entity subject = which == 0 ? probe_spawn(p, "Single", "B") : a;
        if (which == 1) assert_ok(sage_entity_despawn(a));
        if (which == 2) assert_ok(sage_entity_add_tag(a, "blue"));
        if (which == 3) assert_ok(sage_entity_after(a, 2, &probe_bell));
        const differences *found = since(p->sim, p->snapshot, 1);
        assert_int_equal(found->count, 1);
        assert_int_equal(found->items[0].entity, subject.id);
        assert_null(found->items[0].behavior);
        assert_string_not_equal(found->items[0].before, found->items[0].after);
    }
}

PROBE_TEST(snapshots_of_two_games_cannot_be_compared)
{
    sage_sim *arena = arena_create((sage_sim_desc){0});
    sage_snapshot *other = snapshot_of(arena);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_status(sage_snapshot_diff(p->snapshot, other, collect, &(differences){0}, NULL),
                  SAGE_ERROR_MISMATCH);
    sage_snapshot_destroy(other);
    sage_sim_destroy(arena);
}

PROBE_REACTION(count_in_a_static)
{
    static int32_t counter;
    if (sage_sim_tick(p->sim) >= 3) call->state->value = ++counter;
    return SAGE_PASS;
}

PROBE_TEST(the_check_names_the_tick_entity_and_field_that_a_static_counter_reaches)
{
    probe_spawn(p, "Pair", "A");
    const sage_entity b = probe_try_spawn(p->sim, "Pair", "B", "hero");
    probe_when(p, "B2.update", count_in_a_static);
    sage_sim_check_determinism(p->sim, true);
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_sim_step(p->sim));
    assert_null(sage_sim_divergence(p->sim));
    assert_fails(p->sim, sage_sim_step(p->sim), SAGE_ERROR_DIVERGED, "value");
    assert_contains(sage_sim_error(p->sim)->message, "tick 3");
    assert_status(sage_sim_step(p->sim), SAGE_ERROR_DIVERGED);
    assert_int_equal(sage_sim_tick(p->sim), 4);
    const sage_difference *first = sage_sim_divergence(p->sim);
    assert_true(first->tick == 3 && first->entity == b.id);
    assert_string_equal(first->behavior, "two");
    assert_string_equal(first->field, "value");
    sage_sim_check_determinism(p->sim, false);
    assert_ok(sage_sim_step(p->sim));
}

TEST(the_check_names_a_field_that_becomes_nan_and_otherwise_leaves_a_run_as_it_was)
{
    sage_sim *plain = arena_start((sage_sim_desc){0}, 0), *checked = arena_start((sage_sim_desc){0}, 0);
    sage_sim_check_determinism(checked, true);
    for (int tick = 1; tick <= 100; tick++) {
        arena_run(plain, 1);
        assert_ok(arena_play(checked));
        assert_status(sage_sim_step(checked),
                      tick % 16 == 10 ? SAGE_ERROR_DIVERGED : SAGE_OK); // a guest gets dizzy
        assert_int_equal(sage_sim_hash(checked), sage_sim_hash(plain));
    }
    assert_int_equal(sage_sim_divergence(checked)->tick, 10);
    assert_string_equal(sage_sim_divergence(checked)->field, "unknown");
    sage_sim_destroy(plain);
    sage_sim_destroy(checked);
}

PROBE_REACTION(announce)
{
    test_trace_add(&p->trace, sage_sim_is_rehearsing(p->sim) ? "rehearsal" : "real");
    p->entities[0] = probe_spawn(p, "Wide", "W");
    assert_ok(SAGE_EMIT(call->self, probe_built));
    return probe_fail(p, call);
}

PROBE_TEST(the_extra_runs_are_unheard_and_uncounted_outside)
{
    assert_ok(sage_sim_attach(p->sim));
    const sage_ref ref = sage_entity_ref(probe_spawn(p, "Single", "A"));
    probe_listen(p, p->shared, "ui", "shipyard:built", "sim:restored");
    probe_when(p, "A.update", announce);
    probe_post(p->shared, "ui", 1);
    sage_sim_check_determinism(p->sim, true);
    assert_status(sage_sim_step(p->sim), SAGE_ERROR_CALLBACK);
    assert_trace(&p->trace, "rehearsal rehearsal real ui.ping1 ui.built");
    size_t count = 0;
    sage_bus_failures(p->shared, &count);
    assert_int_equal(count, 1);
    assert_int_equal(p->log.errors, 1);
    const sage_bus_stats stats = sage_bus_get_stats(p->shared);
    assert_true(stats.delivered == 2 && stats.dropped == 0);
    assert_int_equal(sage_sim_restore_count(p->sim), 0);
    assert_int_equal(sage_sim_resolve(p->sim, ref).id, ref.id);
    assert_string_equal(probe_find(p->sim, (sage_query){0}), "A W");
}

int main(void)
{
    return suite_run();
}
