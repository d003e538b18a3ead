// Snapshots, restores and the state hash.
#include "arena_runs.h"
#include "probe.h"

TEST(a_restore_into_the_same_or_a_fresh_simulation_repeats_every_tick)
{
    sage_sim *sim = arena_start((sage_sim_desc){.seed = 3}, 0),
             *used = arena_start((sage_sim_desc){.seed = 4}, 70);
    for (int round = 0; round < 16; round++) {
        assert_ok(SAGE_POST(sage_sim_bus(sim), "sky", arena_gust, (sage_vec3){1, 2, 3}));
        sage_snapshot *snapshot = snapshot_of(sim);
        const uint64_t at_snapshot = sage_sim_hash(sim), later = arena_run(sim, 33);
        sage_sim *const targets[] = {sim, used, arena_create((sage_sim_desc){0})};
        for (size_t i = 0; i < SAGE_COUNT(targets); i++) {
            assert_ok(sage_sim_restore(targets[i], snapshot));
            assert_int_equal(sage_sim_tick(targets[i]), sage_snapshot_tick(snapshot));
            assert_int_equal(sage_sim_hash(targets[i]), at_snapshot);
            assert_int_equal(arena_run(targets[i], 33), later);
        }
        sage_sim_destroy(targets[2]);
        sage_snapshot_destroy(snapshot);
    }
    sage_sim_destroy(sim);
    sage_sim_destroy(used);
}

TEST(taking_snapshots_and_rolling_back_does_not_disturb_a_run)
{
    sage_sim *plain = arena_start((sage_sim_desc){0}, 0), *rolled = arena_start((sage_sim_desc){0}, 0);
    sage_snapshot *snapshot = sage_snapshot_create(rolled);
    for (int tick = 0; tick < 200; tick++) {
        assert_ok(sage_sim_snapshot(rolled, snapshot));
        SAGE_SPAWN(rolled, "Nest");
        arena_run(rolled, tick % 5);
        assert_ok(sage_sim_restore(rolled, snapshot));
        assert_int_equal(arena_run(rolled, 1), arena_run(plain, 1));
    }
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(plain);
    sage_sim_destroy(rolled);
}

TEST(a_snapshot_outlives_its_simulation)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 20);
    sage_snapshot *snapshot = snapshot_of(sim);
    const uint64_t later = arena_run(sim, 20);
    sage_sim_destroy(sim);
    sim = arena_create((sage_sim_desc){0});
    assert_ok(sage_sim_restore(sim, snapshot));
    sage_snapshot_destroy(snapshot);
    assert_int_equal(arena_run(sim, 20), later);
    sage_sim_destroy(sim);
}

PROBE_TEST(a_restore_brings_back_ids_tags_and_subscriptions_and_runs_only_restore_hooks)
{
    const sage_entity a = probe_try_spawn(p->sim, "Pair", "A", "hero"), b = probe_spawn(p, "Single", "B");
    assert_ok(sage_entity_remove_tag(a, "red"));
    assert_ok(sage_entity_add_tag(b, "red"));
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(a));
    assert_ok(sage_entity_despawn(b));
    assert_ok(sage_sim_step(p->sim));
    probe_try_spawn(p->sim, "Pair", "C", "hero");
    p->traced = PROBE_EVERYTHING;
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_trace(&p->trace, "A.restore B.restore");
    assert_int_equal(sage_sim_find_id(p->sim, "hero").id, a.id);
    assert_string_equal(probe_find(p->sim, (sage_query){.tag = "red"}), "B");
    probe_post(p->bus, NULL, 1);
    probe_post(p->bus, "hero", 2);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping1 A2.ping1 B.ping1 A.ping2 A2.ping2");
}

PROBE_REACTION(try_to_change_things)
{
    assert_status(sage_entity_despawn(call->self), SAGE_ERROR_REFUSED);
    assert_status(SAGE_EMIT(call->self, probe_bell), SAGE_ERROR_REFUSED);
    assert_status(SAGE_SET(call->self, probe_one, value, 1), SAGE_ERROR_REFUSED);
    assert_status(SAGE_CALL(call->self, NULL, probe_add, 1), SAGE_ERROR_REFUSED);
    assert_null(SAGE_MUT(call->self, probe_one));
    assert_int_equal(SAGE_SPAWN(p->sim, "Wide").id, 0);
    sage_random_u32(p->sim);
    return SAGE_PASS;
}

PROBE_TEST(a_restore_hook_can_change_nothing)
{
    probe_spawn(p, "Single", "A");
    const uint64_t hash = sage_sim_hash(p->sim);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    probe_when(p, "A.restore", try_to_change_things);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_hash(p->sim), hash);
}

PROBE_REACTION(expect_tick_one)
{
    assert_int_equal(*SAGE_PAYLOAD(call->event, sage_sim_restored), 1);
    return SAGE_PASS;
}

PROBE_TEST(entities_get_the_snapshots_events_while_subscribers_keep_theirs_and_hear_of_the_restore)
{
    assert_ok(sage_sim_attach(p->sim));
    probe_spawn(p, "Both", "A");
    probe_listen(p, p->shared, "ui", "test:ping", "sim:restored");
    probe_when(p, "ui.restored", expect_tick_one);
    assert_ok(sage_sim_step(p->sim));
    probe_post(p->shared, NULL, 1);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.ping1 ui.ping1");
    probe_post(p->shared, NULL, 2);
    probe_post(p->shared, "ui", 3);
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_int_equal(sage_sim_restore_count(p->sim), 1);
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "A.ping1 ui.ping2 ui.ping3 ui.restored");
}

PROBE_TEST(restored_entities_keep_their_place_among_subscribers_unless_they_come_from_elsewhere)
{
    probe_spawn(p, "Single", "A");
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    const sage_entity b = probe_spawn(p, "Single", "B");
    probe_listen(p, p->bus, "hud", "test:ping", NULL);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(b));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping1 ui.ping1 B.ping1 hud.ping1");

    sage_writer bytes = exported_state(p->sim);
    assert_ok(sage_snapshot_import(p->snapshot, p->sim, bytes.data, bytes.size));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    probe_post(p->bus, NULL, 2);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping2 hud.ping2 A.ping2 B.ping2");
    sage_writer_free(&bytes);
}

PROBE_TEST(a_restore_is_refused_whole_if_a_subscriber_has_taken_a_chosen_id)
{
    const sage_entity hero = probe_try_spawn(p->sim, "Single", "A", "hero");
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(hero));
    probe_listen(p, p->bus, "hero", NULL, NULL);
    const uint64_t hash = sage_sim_hash(p->sim);
    assert_fails(p->sim, sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_EXISTS, "hero");
    assert_int_equal(sage_sim_hash(p->sim), hash);
    assert_int_equal(sage_sim_restore_count(p->sim), 0);
}

PROBE_TEST(an_empty_snapshot_cannot_be_restored_exported_or_compared)
{
    sage_writer bytes = {0};
    assert_fails(p->sim, sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_INVALID, "empty");
    assert_status(sage_snapshot_export(p->snapshot, &bytes, NULL), SAGE_ERROR_INVALID);
    assert_int_equal(bytes.size, 0);
    assert_status(sage_snapshot_diff(p->snapshot, p->snapshot, NULL, NULL, NULL), SAGE_ERROR_INVALID);
}

TEST(a_snapshot_that_does_not_suit_the_simulation_is_refused_naming_why)
{
    sage_sim *sim = arena_start((sage_sim_desc){.level = "cave", .level_hash = 1}, 3);
    assert_ok(SAGE_POST(sage_sim_bus(sim), "sky", arena_hatch));
    assert_ok(SAGE_POST(sage_sim_bus(sim), "sky", arena_hatch));
    sage_snapshot *snapshot = snapshot_of(sim);
    const struct {
        sage_sim_desc desc;
        sage_status status;
        const char *part;
    } cases[] = {
        {{.level = "castle", .level_hash = 1}, SAGE_ERROR_MISMATCH, "castle"},
        {{.level = "cave", .level_hash = 2}, SAGE_ERROR_MISMATCH, "cave"},
        {{.level = "cave", .level_hash = 1, .step_rate = 30}, SAGE_ERROR_MISMATCH, "30"},
        {{.level = "cave", .level_hash = 1, .game = &probe_game}, SAGE_ERROR_MISMATCH, ""},
        {{.level = "cave", .level_hash = 1, .max_entities = 3}, SAGE_ERROR_LIMIT, "3"},
        {{.level = "cave", .level_hash = 1, .max_events = 1}, SAGE_ERROR_LIMIT, "1"},
    };
    for (size_t i = 0; i < SAGE_COUNT(cases); i++) {
        sage_sim *other = arena_create(cases[i].desc);
        const uint64_t hash = sage_sim_hash(other);
        assert_fails(other, sage_sim_restore(other, snapshot), cases[i].status, cases[i].part);
        if (cases[i].desc.game) assert_status(sage_sim_snapshot(other, snapshot), SAGE_ERROR_MISMATCH);
        assert_int_equal(sage_sim_hash(other), hash);
        sage_sim_destroy(other);
    }
    sage_snapshot_destroy(snapshot);
    sage_sim_destroy(sim);
}

static void assert_same_state(sage_sim *a, sage_sim *b)
{
    assert_int_equal(sage_sim_hash(a), sage_sim_hash(b));
    sage_writer of_a = exported_state(a), of_b = exported_state(b);
    assert_int_equal(of_a.size, of_b.size);
    assert_memory_equal(of_a.data, of_b.data, of_a.size);
    sage_writer_free(&of_a);
    sage_writer_free(&of_b);
}

TEST(what_new_memory_holds_changes_neither_hashes_nor_exported_bytes)
{
    test_heap zeros = {.fill = 0x00}, noise = {.fill = 0xAA};
    sage_sim *a = arena_start((sage_sim_desc){.allocator = test_heap_allocator(&zeros)}, 0);
    sage_sim *b = arena_start((sage_sim_desc){.allocator = test_heap_allocator(&noise)}, 0);
    for (int tick = 0; tick < 100; tick++) {
        assert_int_equal(arena_run(a, 1), arena_run(b, 1));
        assert_same_state(a, b);
    }
    sage_sim_destroy(a);
    sage_sim_destroy(b);
}

static sage_sim *with_noise(uint8_t noise)
{
    sage_sim *sim = arena_start((sage_sim_desc){0}, 0);
    ArenaMeal meal;
    memset(&meal, noise, sizeof meal);
    meal.size = 1;
    meal.tick = 2;
    char title[11];
    memset(title, noise, sizeof title);
    memcpy(title, "cub", 4);
    const uint32_t nan_bits = 0x7FC00000U | (uint32_t)noise << 24 | noise;
    const sage_override overrides[] = {{.path = "arena_hunter.meals[1]", .value = &meal, .size = sizeof meal},
                                       {.path = "arena_hunter.title", .value = title, .size = sizeof title},
                                       {.path = "arena_hunter.unknown", .value = &nan_bits, .size = 4},
                                       {0}};
    assert_ok(sage_entity_set(sage_sim_find_id(sim, "hero"), overrides));
    assert_ok(sage_bus_emit(sage_sim_bus(sim), &(sage_event){.type = &arena_caught, .payload = &meal}));
    return sim;
}

TEST(padding_string_tails_and_nan_bits_change_neither_hashes_nor_exported_bytes)
{
    sage_sim *a = with_noise(0x00), *b = with_noise(0xAA);
    assert_same_state(a, b);
    sage_sim_destroy(a);
    sage_sim_destroy(b);
}

PROBE_TEST(only_the_present_state_counts_not_the_way_to_it)
{
    sage_sim *other = probe_make_sim(p, (sage_sim_desc){0});
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    const sage_entity a = probe_spawn(p, "Pair", "A"), b = probe_try_spawn(other, "Pair", "A", NULL);
    assert_ok(sage_entity_despawn(probe_try_spawn(p->sim, "Single", "X", "x")));
    assert_ok(sage_entity_despawn(probe_try_spawn(other, "Single", "Y", "y")));
    const char *const tags[] = {"one", "two", "red"};
    assert_ok(sage_entity_add_tag(a, "passing"));
    assert_ok(sage_entity_remove_tag(a, "passing"));
    assert_ok(sage_entity_remove_tag(a, "red"));
    assert_ok(sage_entity_after(a, 9, &probe_bell));
    for (size_t i = 0; i < 3; i++) {
        assert_ok(sage_entity_add_tag(a, tags[i]));
        assert_ok(sage_entity_add_tag(b, tags[2 - i]));
    }
    assert_ok(sage_entity_after(a, 3, &probe_alarm));
    assert_ok(sage_entity_after(a, 3, &probe_bell));
    assert_ok(sage_entity_after(b, 3, &probe_bell));
    assert_ok(sage_entity_after(b, 3, &probe_alarm));
    assert_same_state(p->sim, other);
    sage_sim_destroy(other);
}

static void change(probe *p, sage_entity a, int which)
{
    switch (which) {
    case 0: break;
    case 1: SAGE_SET(a, probe_two, value, 22); break;
    case 2: SAGE_SET(a, probe_one, label, "a"); break;
    case 3: sage_entity_add_tag(a, "blue"); break;
    case 4: sage_entity_add_tag(a, "green"); break;
    case 5: sage_entity_remove_tag(a, "red"); break;
    case 6: sage_entity_after(a, 1, &probe_bell); break;
    case 7: sage_entity_after(a, 2, &probe_bell); break;
    case 8: sage_entity_every(a, 2, &probe_bell); break;
    case 9: sage_entity_every(a, 2, &probe_alarm); break;
    case 10: sage_random_u32(p->sim); break;
    case 11: sage_sim_step(p->sim); break;
    case 12: SAGE_SPAWN(p->sim, "Single"); break;
    case 13: SAGE_SPAWN(p->sim, "Pooled"); break;
    case 14: SAGE_SPAWN_AS(p->sim, "Single", "hero"); break;
    case 15: SAGE_SPAWN_AS(p->sim, "Single", "rival"); break;
    default: sage_entity_despawn(SAGE_SPAWN(p->sim, "Single")); break; // the next id differs
    }
}

PROBE_TEST(each_part_of_the_state_shows_in_the_hash)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    uint64_t hashes[17];
    for (int i = 0; i < 17; i++) {
        assert_ok(sage_sim_restore(p->sim, p->snapshot));
        change(p, a, i);
        hashes[i] = sage_sim_hash(p->sim);
        for (int j = 0; j < i; j++)
            if (hashes[i] == hashes[j]) fail_msg("changes %d and %d give the same hash", j, i);
    }
}

int main(void)
{
    return suite_run();
}
