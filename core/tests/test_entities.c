// Spawning, despawning, state and operations.
#include "probe.h"

#include <sage/internal/hosting.h>

static int32_t value_of(sage_entity entity)
{
    return SAGE_GET(entity, probe_one)->value;
}

static size_t population(probe *p)
{
    return sage_sim_find(p->sim, (sage_query){0}, NULL, 0);
}

PROBE_TEST(a_class_gives_its_behaviors_starting_state_and_tags)
{
    const sage_entity pair = SAGE_SPAWN(p->sim, "Pair"), single = SAGE_SPAWN(p->sim, "Single");
    assert_string_equal(sage_entity_class(pair)->name, "Pair");
    assert_int_equal(value_of(pair), 10);
    assert_int_equal(SAGE_GET(pair, probe_two)->value, 21);
    assert_true(sage_entity_has_tag(pair, "red"));
    assert_false(sage_entity_has_tag(single, "red"));
    assert_null(SAGE_GET(single, probe_two));
    assert_int_equal(p->log.lines, 0);
}

PROBE_TEST(an_override_of_zero_differs_from_no_override)
{
    const sage_entity pair =
        SAGE_SPAWN(p->sim, "Pair", SAGE_WITH(probe_two, value, 0), SAGE_WITH(probe_one, label, "x"));
    assert_int_equal(SAGE_GET(pair, probe_two)->value, 0);
    assert_int_equal(value_of(pair), 10);
    assert_string_equal(SAGE_GET(pair, probe_one)->label, "x");
    assert_int_equal(SAGE_GET(SAGE_SPAWN(p->sim, "Pair"), probe_two)->value, 21);
}

PROBE_TEST(an_override_can_name_its_field_by_path)
{
    const sage_entity entity =
        SAGE_SPAWN(p->sim, "Single", {.path = "one.value", .value = &(int32_t){3}, .size = 4},
                   {.path = "one.label", .value = "1234567"});
    assert_int_equal(value_of(entity), 3);
    assert_string_equal(SAGE_GET(entity, probe_one)->label, "1234567");
}

PROBE_REACTION(expect_overrides)
{
    assert_int_equal(call->state->value, 1);
    assert_int_equal(SAGE_GET(call->self, probe_two)->value, 2);
    assert_true(sage_entity_is_alive(call->self));
    return SAGE_PASS;
}

PROBE_TEST(every_override_applies_before_the_first_spawn_hook)
{
    probe_when(p, ".spawn", expect_overrides);
    SAGE_SPAWN(p->sim, "Pair", SAGE_WITH(probe_one, value, 1), SAGE_WITH(probe_two, value, 2));
}

#define assert_spawn_fails(spawn, status, part)             \
    do {                                                    \
        assert_int_equal((spawn).id, 0);                    \
        assert_error(sage_sim_error(p->sim), status, part); \
    } while (0)

PROBE_TEST(a_bad_spawn_names_its_cause_and_changes_nothing)
{
    SAGE_SPAWN_AS(p->sim, "Single", "hero");
    probe_listen(p, p->bus, "menu", NULL, NULL);
    const uint64_t hash = sage_sim_hash(p->sim);
    p->traced = PROBE_EVERYTHING;
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Dragon"), SAGE_ERROR_NOT_FOUND, "Dragon");
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Single", {.path = "one.mana", .value = &(int32_t){1}, .size = 4}),
                       SAGE_ERROR_NOT_FOUND, "mana");
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Single", SAGE_WITH(probe_two, value, 1)), SAGE_ERROR_NOT_FOUND,
                       "two");
    assert_spawn_fails(SAGE_SPAWN_AS(p->sim, "Single", "hero"), SAGE_ERROR_EXISTS, "hero");
    assert_spawn_fails(SAGE_SPAWN_AS(p->sim, "Single", "menu"), SAGE_ERROR_EXISTS, "menu");
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Single", {.path = "one.value", .value = &(int64_t){1}, .size = 8}),
                       SAGE_ERROR_INVALID, "value");
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Single", SAGE_WITH_TEXT(probe_one, label, "12345678")),
                       SAGE_ERROR_LIMIT, "12345678");
    assert_spawn_fails(SAGE_SPAWN_AS(p->sim, "Single", ""), SAGE_ERROR_INVALID, "");
    assert_int_equal(p->log.errors, 8);
    assert_int_equal(SAGE_SPAWN(p->sim, NULL).id, 0);
    assert_int_equal(SAGE_SPAWN(p->sim, "Single",
                                {.behavior = &probe_one, .offset = 4000, .value = &(int32_t){1}, .size = 4})
                         .id,
                     0);
    assert_int_equal(sage_sim_hash(p->sim), hash);
    assert_int_equal(population(p), 1);
    assert_trace(&p->trace, "");
}

PROBE_TEST(a_chosen_id_may_be_as_long_as_the_limit_and_no_longer)
{
    char id[SAGE_NAME_SIZE + 1] = {0};
    memset(id, 'x', SAGE_NAME_SIZE);
    assert_spawn_fails(SAGE_SPAWN_AS(p->sim, "Single", id), SAGE_ERROR_LIMIT, "63");
    id[SAGE_NAME_SIZE - 1] = '\0';
    assert_string_equal(sage_entity_chosen_id(SAGE_SPAWN_AS(p->sim, "Single", id)), id);
}

PROBE_TEST(an_entity_is_described_by_its_chosen_id_or_its_class)
{
    char text[SAGE_NAME_SIZE];
    sage_entity_describe(SAGE_SPAWN_AS(p->sim, "Single", "hero"), text, sizeof text);
    assert_string_equal(text, "hero");
    const sage_entity plain = SAGE_SPAWN(p->sim, "Pair");
    sage_entity_describe(plain, text, sizeof text);
    assert_contains(text, "Pair#");
    assert_null(sage_entity_chosen_id(plain));
}

PROBE_TEST(a_failing_spawn_hook_undoes_the_spawn)
{
    probe_when(p, "A2.spawn", probe_fail);
    assert_spawn_fails(probe_try_spawn(p->sim, "Pair", "A", "hero"), SAGE_ERROR_CALLBACK, "no luck");
    assert_int_equal(population(p), 0);
    assert_string_equal(probe_find(p->sim, (sage_query){.tag = "red"}), "");
    assert_true(probe_try_spawn(p->sim, "Pair", "B", "hero").id);
}

PROBE_TEST(spawning_past_the_entity_limit_fails_until_there_is_room)
{
    probe_remake(p, (sage_sim_desc){.max_entities = 2});
    const sage_entity a = probe_spawn(p, "Single", "A");
    probe_spawn(p, "Pair", "B");
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Single"), SAGE_ERROR_LIMIT, "2");
    assert_ok(sage_entity_despawn(a));
    probe_spawn(p, "Single", "C");
    assert_string_equal(probe_find(p->sim, (sage_query){0}), "B C");
}

PROBE_REACTION(spawn_b)
{
    probe_try_spawn(p->sim, "Single", "B", NULL);
    return SAGE_PASS;
}

PROBE_TEST(a_limit_met_inside_a_step_joins_its_failures)
{
    probe_remake(p, (sage_sim_desc){.max_entities = 1});
    probe_spawn(p, "Single", "A");
    probe_when(p, "A.update", spawn_b);
    assert_status(sage_sim_step(p->sim), SAGE_ERROR_LIMIT);
}

PROBE_TEST(a_pool_spawns_without_allocating_up_to_its_cap)
{
    const size_t requests = p->heap.requests;
    sage_entity last = {0};
    for (int i = 0; i < 4; i++) last = probe_spawn(p, "Pooled", "A");
    assert_int_equal(p->heap.requests, requests);
    assert_spawn_fails(SAGE_SPAWN(p->sim, "Pooled"), SAGE_ERROR_LIMIT, "Pooled");
    assert_ok(SAGE_SET(last, probe_one, value, 99));
    assert_ok(sage_entity_add_tag(last, "dirty"));
    assert_ok(sage_entity_after(last, 5, &probe_bell));
    assert_ok(sage_entity_despawn(last));
    const sage_entity recycled = probe_spawn(p, "Pooled", "A");
    assert_false(sage_entity_is_alive(last));
    assert_int_equal(value_of(recycled), 10);
    assert_null(sage_entity_tag_at(recycled, 0));
    assert_null(sage_entity_timer_at(recycled, 0).event);
}

static SAGE_CLASS(Shot, SAGE_BEHAVIORS(&sage_named), .pool = {.prewarm = 3, .cap = 3, .recycle = true});
static SAGE_GAME(shooting, SAGE_CLASSES(&Shot));

PROBE_TEST(a_full_pool_that_recycles_replaces_its_oldest_and_replays)
{
    (void)p;
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &shooting}, NULL);
    sage_recorder *recorder = sage_recorder_create(sage_sim_bus(sim));
    sage_entity shots[8];
    for (size_t i = 0; i < SAGE_COUNT(shots); i++) {
        shots[i] = SAGE_SPAWN(sim, "Shot");
        for (size_t older = 0; older <= i; older++)
            assert_int_equal(sage_entity_is_alive(shots[older]), older + 3 > i);
        assert_ok(sage_sim_step(sim));
    }
    sage_writer bytes = {0};
    assert_ok(sage_recorder_export(recorder, &bytes));
    sage_recorder_destroy(recorder);

    sage_replay *replay = sage_replay_create(sage_sim_bus(sim), bytes.data, bytes.size);
    size_t steps = 0;
    while (sage_replay_step(replay) == SAGE_REPLAY_STEPPED) steps++;
    assert_int_equal(steps, SAGE_COUNT(shots));
    sage_replay_destroy(replay);
    sage_writer_free(&bytes);
    sage_sim_destroy(sim);
}

PROBE_TEST(a_refused_spawn_recycles_nobody)
{
    (void)p;
    sage_sim *sim = sage_sim_create(&(sage_sim_desc){.game = &shooting}, NULL);
    SAGE_SPAWN(sim, "Shot");
    SAGE_SPAWN(sim, "Shot");
    SAGE_SPAWN_AS(sim, "Shot", "tracer");
    const uint64_t hash = sage_sim_hash(sim);
    assert_int_equal(SAGE_SPAWN_AS(sim, "Shot", "tracer").id, 0);
    assert_error(sage_sim_error(sim), SAGE_ERROR_EXISTS, "tracer");
    assert_int_equal(SAGE_SPAWN(sim, "Shot", SAGE_WITH(probe_one, value, 1)).id, 0);
    assert_int_equal(sage_sim_hash(sim), hash);
    sage_sim_destroy(sim);
}

PROBE_TEST(queries_find_nothing_where_there_is_no_simulation)
{
    (void)p;
    assert_int_equal(sage_sim_find(NULL, (sage_query){0}, NULL, 0), 0);
    assert_int_equal(SAGE_SPAWN(NULL, "Single").id, 0);
    assert_string_equal(sage_sim_error(NULL)->message, "there is no simulation yet");
    assert_int_equal(sage_sim_first(NULL, (sage_query){.tag = "any"}).id, 0);
    assert_null(SAGE_GET(sage_sim_find_id(NULL, "hero"), sage_named));
    SAGE_EACH (each, NULL, .class_name = "Single") fail();
}

PROBE_TEST(spawn_hooks_that_spawn_without_end_stop_at_the_call_depth)
{
    probe_when(p, "B.spawn", spawn_b);
    probe_try_spawn(p->sim, "Single", "B", NULL);
    assert_error(sage_sim_error(p->sim), SAGE_ERROR_LIMIT, "128");
    assert_in_range(p->reacted, SAGE_MAX_CALL_DEPTH - 1, SAGE_MAX_CALL_DEPTH);
}

PROBE_REACTION(spawn_and_greet)
{
    if (sage_sim_tick(p->sim) == 1) SAGE_SEND(call->self, probe_spawn(p, "Single", "B").id, probe_ping, 1);
    return SAGE_PASS;
}

PROBE_TEST(a_spawn_hears_at_once_and_updates_from_the_next_step)
{
    probe_spawn(p, "Single", "A");
    probe_when(p, "A.update", spawn_and_greet);
    p->traced = PROBE_EVERYTHING;
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update B.spawn B.ping1");
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update B.update");
}

PROBE_REACTION(expect_last_words)
{
    assert_false(sage_entity_is_alive(call->self));
    assert_int_equal(value_of(call->self), 10);
    assert_ok(SAGE_EMIT(call->self, probe_ping, 9));
    assert_ok(sage_entity_despawn(call->self));
    return SAGE_PASS;
}

PROBE_TEST(despawn_hooks_run_once_in_reverse_order_and_may_read_and_emit)
{
    p->traced = PROBE_EVERYTHING;
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "A2.despawn", expect_last_words);
    assert_ok(sage_entity_despawn(a));
    assert_ok(sage_entity_despawn(a));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.spawn A2.spawn A2.despawn A.despawn ui.ping9");
}

PROBE_REACTION(despawn_self)
{
    assert_ok(sage_entity_despawn(call->self));
    return SAGE_PASS;
}

PROBE_TEST(despawning_keeps_an_update_or_event_from_later_behaviors)
{
    probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Pair", "B");
    probe_when(p, "A.update", despawn_self);
    probe_when(p, "B.ping", despawn_self);
    p->traced = PROBE_UPDATE | PROBE_EVENT;
    probe_post(p->bus, NULL, 1);
    probe_post(p->bus, NULL, 2);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update B.update B2.update B.ping1");
}

PROBE_TEST(an_entity_may_despawn_itself_in_a_spawn_hook_or_an_operation)
{
    probe_when(p, "A.spawn", despawn_self);
    probe_when(p, "B.add", despawn_self);
    p->traced = PROBE_DESPAWN;
    assert_false(sage_entity_is_alive(probe_try_spawn(p->sim, "Single", "A", "a")));
    int32_t sum = 0;
    assert_ok(SAGE_CALL(probe_spawn(p, "Single", "B"), &sum, probe_add, 1));
    assert_int_equal(sum, 11);
    assert_trace(&p->trace, "A.despawn B.despawn");
    assert_int_equal(population(p), 0);
}

PROBE_REACTION(wreak_havoc)
{
    const sage_entity c = p->entities[0], d = p->entities[1];
    Probe *of_d = SAGE_MUT(d, probe_one);
    assert_ok(SAGE_SEND(call->self, c.id, probe_ping, 1));
    assert_ok(sage_entity_despawn(call->self));
    assert_ok(sage_entity_despawn(c));
    assert_ok(sage_entity_despawn(c));
    const unsigned traced = p->traced;
    p->traced = 0;
    for (int i = 0; i < 5000; i++) p->entities[2] = probe_spawn(p, "Single", "new");
    p->traced = traced;
    call->state->value = 77;
    of_d->value = 78;
    assert_int_equal(call->state->value, 77);
    assert_string_equal(call->state->label, "B");
    return SAGE_PASS;
}

PROBE_TEST(despawning_and_growing_storage_in_mid_step_disturbs_nobody)
{
    probe_spawn(p, "Single", "A");
    probe_spawn(p, "Single", "B");
    p->entities[0] = probe_spawn(p, "Single", "C");
    p->entities[1] = probe_spawn(p, "Single", "D");
    probe_when(p, "B.update", wreak_havoc);
    p->traced = PROBE_EVERYTHING;
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update B.update B.despawn C.despawn D.update");
    assert_int_equal(sage_bus_get_stats(p->bus).dropped, 1);
    assert_int_equal(value_of(p->entities[1]), 78);
    assert_int_equal(population(p), 5002);
    SAGE_EACH (entity, p->sim, .class_name = "Single") assert_int_not_equal(value_of(entity), 77);
}

PROBE_REACTION(grow_then_write)
{
    for (int i = 0; i < 3000; i++) probe_spawn(p, "Pair", "new");
    call->state->value = 55;
    return SAGE_PASS;
}

PROBE_TEST(state_stays_put_while_a_hook_or_operation_spawns_between_steps)
{
    probe_when(p, "A.spawn", grow_then_write);
    probe_when(p, "B.add", grow_then_write);
    assert_int_equal(value_of(probe_spawn(p, "Pair", "A")), 55);
    const sage_entity b = probe_spawn(p, "Pair", "B");
    assert_ok(SAGE_CALL(b, NULL, probe_add, 1));
    assert_int_equal(value_of(b), 55);
}

PROBE_TEST(a_stale_id_resolves_to_nothing_however_often_its_slot_is_reused)
{
    const sage_entity stale = probe_spawn(p, "Pair", "A");
    assert_ok(sage_entity_despawn(stale));
    for (int i = 0; i < 70000; i++) {
        const sage_entity next = SAGE_SPAWN(p->sim, "Wide");
        assert_true(next.id && next.id != stale.id && next.id < (1ULL << 53));
        assert_ok(sage_entity_despawn(next));
    }
    probe_spawn(p, "Pair", "B");
    const sage_id nothing[] = {stale.id, 0, 123456, UINT64_MAX};
    for (size_t i = 0; i < SAGE_COUNT(nothing); i++) {
        const sage_entity entity = sage_sim_entity(p->sim, nothing[i]);
        assert_false(sage_entity_is_alive(entity));
        assert_null(sage_entity_class(entity));
        assert_null(SAGE_GET(entity, probe_one));
        assert_false(sage_entity_has_tag(entity, "red"));
        assert_int_equal(sage_entity_ref(entity).id, 0);
        assert_status(SAGE_SET(entity, probe_one, value, 1), SAGE_ERROR_NOT_FOUND);
        assert_status(sage_entity_add_tag(entity, "x"), SAGE_ERROR_NOT_FOUND);
        assert_status(sage_entity_after(entity, 1, &probe_bell), SAGE_ERROR_NOT_FOUND);
        assert_status(SAGE_CALL(entity, NULL, probe_add, 1), SAGE_ERROR_NOT_FOUND);
        assert_ok(sage_entity_despawn(entity));
    }
    assert_int_equal(population(p), 1);
}

PROBE_TEST(entities_compare_by_when_they_were_spawned)
{
    const sage_entity gone = probe_spawn(p, "Single", "A"), early = probe_spawn(p, "Pair", "B");
    assert_ok(sage_entity_despawn(gone));
    assert_ok(sage_sim_step(p->sim));
    const sage_entity late = probe_spawn(p, "Single", "C");
    assert_true(sage_entity_compare(early, late) < 0);
    assert_true(sage_entity_compare(late, early) > 0);
    assert_int_equal(sage_entity_compare(late, late), 0);
    assert_true(sage_entity_compare(gone, early) < 0);
}

PROBE_REACTION(expect_no_mutation)
{
    assert_null(SAGE_MUT(p->entities[0], probe_one));
    assert_status(sage_sim_error(p->sim)->status, SAGE_ERROR_REFUSED);
    return SAGE_PASS;
}

PROBE_TEST(outside_code_gets_no_pointer_to_write_through)
{
    p->entities[0] = probe_spawn(p, "Single", "A");
    expect_no_mutation(p, NULL);
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "ui.ping", expect_no_mutation);
    probe_post(p->bus, NULL, 1);
    sage_bus_drain(p->bus);
}

PROBE_TEST(a_write_is_all_or_nothing_and_then_runs_write_hooks)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    p->traced = PROBE_WRITE;
    const sage_override bad[] = {SAGE_WITH(probe_one, value, 1), SAGE_WITH(probe_wide, value, 2), {0}};
    assert_fails(p->sim, sage_entity_set(a, bad), SAGE_ERROR_NOT_FOUND, "wide");
    assert_int_equal(value_of(a), 10);
    assert_ok(SAGE_SET(a, probe_one, value, 3));
    assert_trace(&p->trace, "");
    assert_ok(SAGE_SET(a, probe_two, value, 4));
    assert_trace(&p->trace, "A2.was21");

    probe_when(p, "A2.was", probe_fail);
    const sage_override refused[] = {SAGE_WITH(probe_one, value, 5), SAGE_WITH(probe_two, value, 6), {0}};
    assert_fails(p->sim, sage_entity_set(a, refused), SAGE_ERROR_CALLBACK, "no luck");
    assert_int_equal(value_of(a), 3);
    assert_int_equal(SAGE_GET(a, probe_two)->value, 4);
}

PROBE_TEST(an_operation_runs_at_once_and_gives_its_result)
{
    const sage_entity a = probe_spawn(p, "Both", "A");
    int32_t sum = -1;
    assert_ok(SAGE_CALL(a, &sum, probe_add, 5));
    assert_int_equal(sum, 15);
    assert_ok(SAGE_CALL(a, NULL, probe_add, 5));
    assert_int_equal(value_of(a), 20);
    assert_ptr_equal(sage_class_find_operation(sage_entity_class(a), "add"), &probe_add);
    assert_null(sage_class_find_operation(sage_entity_class(a), "subtract"));
}

PROBE_TEST(a_call_fails_without_the_operation_or_with_another_signature)
{
    assert_fails(p->sim, SAGE_CALL(probe_spawn(p, "Wide", "W"), NULL, probe_add, 1), SAGE_ERROR_NOT_FOUND,
                 "add");
    const sage_entity a = probe_spawn(p, "Single", "A");
    sage_operation other = probe_add;
    other.arguments = &sage_type_of_double;
    assert_fails(p->sim, sage_entity_call(a, &other, &(double){1}, NULL), SAGE_ERROR_INVALID, "add");
    assert_status(sage_entity_call(a, &probe_add, NULL, NULL), SAGE_ERROR_INVALID);
    assert_int_equal(value_of(a), 10);
    probe_when(p, "A.add", probe_fail);
    assert_fails(p->sim, SAGE_CALL(a, NULL, probe_add, 1), SAGE_ERROR_CALLBACK, "no luck");
}

PROBE_REACTION(call_again)
{
    const sage_status status = SAGE_CALL(call->self, NULL, probe_add, 1);
    return status ? sage_entity_fail_with(call->self, status, "too deep") : SAGE_PASS;
}

PROBE_TEST(operations_that_call_without_end_stop_at_the_call_depth)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    probe_when(p, "A.add", call_again);
    assert_status(SAGE_CALL(a, NULL, probe_add, 1), SAGE_ERROR_LIMIT);
    assert_int_equal(value_of(a), 10 + SAGE_MAX_CALL_DEPTH);
    assert_ok(sage_sim_step(p->sim));
}

PROBE_REACTION(despawn_the_previous)
{
    assert_ok(sage_entity_despawn(sage_sim_entity(p->sim, sage_sim_first(p->sim, (sage_query){0}).id)));
    return SAGE_PASS;
}

PROBE_TEST(a_chain_of_despawn_hooks_reaches_every_entity_once)
{
    for (int i = 0; i < 100; i++) p->entities[0] = probe_spawn(p, "Single", "A");
    probe_when(p, "A.despawn", despawn_the_previous);
    assert_ok(sage_entity_despawn(p->entities[0]));
    assert_int_equal(p->reacted, 100);
    assert_int_equal(population(p), 0);
}

PROBE_REACTION(despawn_two_more)
{
    assert_int_equal(call->state->value++, 10);
    for (int i = 0; i < 2; i++) {
        const sage_entity next = sage_sim_first(p->sim, (sage_query){.class_name = "Single"});
        assert_ok(sage_entity_despawn(next));
        assert_false(sage_entity_is_alive(next));
    }
    return SAGE_PASS;
}

PROBE_TEST(a_chain_of_despawn_hooks_may_be_longer_than_the_stack_is_deep)
{
    enum { CHAIN = 100000 };
    for (int i = 0; i < CHAIN; i++) p->entities[0] = probe_spawn(p, "Single", "A");
    probe_when(p, "A.despawn", despawn_two_more);
    assert_ok(sage_entity_despawn(p->entities[0]));
    assert_int_equal(p->reacted, CHAIN);
    assert_int_equal(population(p), 0);
    assert_int_equal(sg_sim_free_ids(p->sim, NULL, 0), CHAIN);
}

PROBE_TEST(destroying_a_simulation_runs_no_despawn_hooks)
{
    probe_spawn(p, "Pair", "A");
    p->traced = PROBE_EVERYTHING;
    probe_remake(p, (sage_sim_desc){0});
    assert_trace(&p->trace, "");
}

PROBE_TEST(a_players_index_can_change_only_to_one_that_exists)
{
    const sage_entity player = SAGE_SPAWN(p->sim, "Player");
    assert_ok(SAGE_SET(player, sage_player, index, SAGE_MAX_PLAYERS - 1));
    assert_fails(p->sim, SAGE_SET(player, sage_player, index, SAGE_MAX_PLAYERS), SAGE_ERROR_INVALID,
                 "no player 16");
    assert_int_equal(SAGE_GET(player, sage_player)->index, SAGE_MAX_PLAYERS - 1);
}

PROBE_TEST(despawning_many_is_despawning_each_in_turn)
{
    const sage_entity a = probe_spawn(p, "Single", "A"), b = probe_spawn(p, "Single", "B");
    const sage_entity c = probe_spawn(p, "Single", "C");
    p->traced = PROBE_DESPAWN;
    const sage_id ids[40] = {c.id, a.id, c.id, [30] = UINT64_MAX};
    assert_ok(sage_sim_despawn(p->sim, ids, SAGE_COUNT(ids)) | sage_sim_despawn(NULL, &b.id, 1));
    assert_trace(&p->trace, "C.despawn A.despawn");
    assert_true(sage_entity_is_alive(b));
}

int main(void)
{
    return suite_run();
}
