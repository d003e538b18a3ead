// Emitting, subscribing and draining.
#include "probe.h"

#include <sage/internal/hosting.h>

static const sage_event_type undeclared = {.name = "test:gong"};

PROBE_TEST(an_undeclared_type_cannot_be_emitted)
{
    assert_status(sage_bus_emit(p->bus, &(sage_event){.type = &undeclared}), SAGE_ERROR_NOT_FOUND);
    assert_error(sage_bus_error(p->bus), SAGE_ERROR_NOT_FOUND, "test:gong");
    assert_fails(p->sim, sage_entity_emit(probe_spawn(p, "Single", "A"), &undeclared, NULL),
                 SAGE_ERROR_NOT_FOUND, "test:gong");
    assert_int_not_equal(sage_bus_emit(p->bus, &(sage_event){0}), SAGE_OK);
    assert_int_equal(sage_bus_get_stats(p->bus).waiting, 0);
}

PROBE_TEST(a_subscription_is_a_declared_type_or_whole_segments_of_one)
{
    const char *const wrong[] = {
        "test:gong", "shi:*", "ship*", "ship", "ship:", "ship:docked:*", "*", "", "*:docked"};
    for (size_t i = 0; i < SAGE_COUNT(wrong); i++) {
        assert_null(probe_listen(p, p->bus, "ui", "test:ping", wrong[i]).bus);
        assert_contains(sage_bus_error(p->bus)->message, wrong[i]);
        if (i < 2) assert_status(sage_bus_error(p->bus)->status, SAGE_ERROR_NOT_FOUND);
    }
    assert_non_null(probe_listen(p, p->bus, "ui", "ship:hull:*", "action:*").bus);
}

PROBE_TEST(a_bad_payload_or_name_is_refused)
{
    char name[SAGE_NAME_SIZE + 1] = {0};
    memset(name, 'x', SAGE_NAME_SIZE);
    sage_action_value value = {0};
    memset(&value.down, 2, 1);
    const sage_event wrong[] = {{.type = &probe_ping},
                                {.type = &probe_jump, .payload = &value},
                                {.type = &probe_bell, .sender_name = name},
                                {.type = &probe_bell, .target_name = name}};
    for (size_t i = 0; i < SAGE_COUNT(wrong); i++)
        assert_status(sage_bus_emit(p->bus, &wrong[i]), i < 2 ? SAGE_ERROR_INVALID : SAGE_ERROR_LIMIT);
    assert_null(probe_listen(p, p->bus, name, NULL, NULL).bus);
    assert_null(sage_bus_register(p->bus, &(sage_subscriber){.id = "ui"}).bus);
    assert_status(sage_bus_error(p->bus)->status, SAGE_ERROR_INVALID);
    assert_null(sage_bus_on(p->bus, "test:ping", NULL, NULL).bus);
    assert_int_equal(sage_bus_get_stats(p->bus).waiting, 0);
}

PROBE_REACTION(note_addresses)
{
    const sage_event *event = call->event;
    test_trace_add(&p->trace, "%s%s>%s%s", event->sender == p->entities[0].id ? "#" : "",
                   event->sender_name ? event->sender_name : "", event->target ? "#" : "",
                   event->target_name ? event->target_name : "");
    return SAGE_PASS;
}

PROBE_TEST(emitting_only_queues_a_copy_of_the_payload_and_names)
{
    p->entities[0] = probe_spawn(p, "Wide", "W");
    probe_listen(p, p->bus, "ui", NULL, NULL);
    probe_when(p, "ui.", note_addresses);
    char sender[] = "level", target[] = "ui";
    int32_t value = 4;
    assert_ok(sage_bus_emit(
        p->bus,
        &(sage_event){.type = &probe_ping, .payload = &value, .sender_name = sender, .target_name = target}));
    value = 5;
    sender[0] = target[0] = 'x';
    assert_trace(&p->trace, "");
    assert_int_equal(sage_bus_get_stats(p->bus).waiting, 1);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping4 level>ui");
}

PROBE_TEST(an_event_is_not_kept_for_those_who_come_later)
{
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_bus_drain(p->bus));
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "");
    const sage_bus_stats stats = sage_bus_get_stats(p->bus);
    assert_true(stats.waiting == 0 && stats.delivered == 1 && stats.dropped == 0);
}

PROBE_TEST(an_entity_stamps_its_events_with_its_ids_even_as_it_despawns)
{
    p->entities[0] = probe_try_spawn(p->sim, "Wide", "W", "hero");
    const sage_entity b = probe_try_spawn(p->sim, "Single", "B", "villain");
    probe_when(p, "B.", note_addresses);
    assert_ok(SAGE_EMIT(p->entities[0], probe_ping, 1));
    assert_ok(SAGE_SEND(p->entities[0], b.id, probe_ping, 2));
    assert_ok(SAGE_SEND_NAMED(p->entities[0], "villain", probe_ping, 3));
    assert_ok(sage_entity_despawn(p->entities[0]));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "B.ping1 #hero> B.ping2 #hero># B.ping3 #hero>#villain");
}

PROBE_TEST(a_star_covers_any_depth_but_only_whole_segments)
{
    probe_listen(p, p->bus, "ship", "ship:*", NULL);
    probe_listen(p, p->bus, "hull", "ship:hull:*", NULL);
    probe_spawn(p, "Wide", "W");
    assert_ok(SAGE_POST(p->bus, "test", probe_docked));
    assert_ok(SAGE_POST(p->bus, "test", probe_breached));
    assert_ok(SAGE_POST(p->bus, "test", probe_built));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ship.docked W*.docked ship.breached hull.breached W*.breached");
}

PROBE_TEST(an_id_can_be_registered_only_once)
{
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    SAGE_SPAWN_AS(p->sim, "Wide", "hero");
    assert_null(probe_listen(p, p->bus, "ui", "test:ping", NULL).bus);
    assert_error(sage_bus_error(p->bus), SAGE_ERROR_EXISTS, "ui");
    const sage_token failed = probe_listen(p, p->bus, "hero", "test:ping", NULL);
    assert_error(sage_sim_error(p->sim), SAGE_ERROR_EXISTS, "hero");
    sage_token_teardown(failed);
    assert_null(sage_token_id(failed));
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping1");
}

PROBE_TEST(minted_ids_never_collide)
{
    probe_remake(p, (sage_sim_desc){.bus = p->shared, .name = "cave"});
    probe_listen(p, p->shared, "subscriber-2", NULL, NULL);
    assert_string_equal(sage_token_id(probe_on(p, p->shared, "a", "test:ping")), "subscriber-1");
    assert_string_equal(sage_token_id(probe_on(p, p->shared, "b", "test:ping")), "subscriber-3");
    assert_string_equal(sage_token_id(probe_on(p, p->bus, "c", "test:ping")), "cave-subscriber-1");
    assert_ok(sage_sim_attach(p->sim));
    assert_string_equal(sage_token_id(probe_on(p, p->bus, "d", "test:ping")), "cave-subscriber-2");
    probe_post(p->shared, "cave-subscriber-1", 1);
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "c.ping1");
}

PROBE_TEST(a_used_token_leaves_a_newcomer_with_the_same_id_alone)
{
    const sage_token old = probe_listen(p, p->bus, "ui", "test:ping", NULL);
    sage_token_teardown(old);
    assert_null(sage_token_id(old));
    const sage_token fresh = probe_listen(p, p->bus, "ui", "test:ping", NULL);
    sage_token_teardown(old);
    assert_null(sage_token_id(old));
    assert_string_equal(sage_token_id(fresh), "ui");
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping1");
}

PROBE_TEST(only_its_addressee_hears_a_targeted_event_subscribed_or_not)
{
    probe_listen(p, p->bus, "exact", "test:ping", NULL);
    probe_listen(p, p->bus, "pattern", "test:*", NULL);
    probe_listen(p, p->bus, "deaf", NULL, NULL);
    const sage_entity a = probe_spawn(p, "Single", "A");
    probe_spawn(p, "Single", "B");
    probe_post(p->bus, "deaf", 1);
    assert_ok(SAGE_POST_TO(p->bus, "test", a.id, probe_ping, 2));
    assert_ok(sage_bus_emit(
        p->bus, &(sage_event){.target = a.id, .target_name = "deaf", SAGE_CARRYING(probe_ping, 3)}));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "deaf.ping1 A.ping2 A.ping3");
}

PROBE_TEST(an_unknown_target_drops_the_event_and_is_counted)
{
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_post(p->bus, "nobody", 1);
    probe_post(p->bus, "late", 2);
    assert_ok(SAGE_POST_TO(p->bus, "test", 12345, probe_ping, 3));
    probe_try_spawn(p->sim, "Single", "L", "late");
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "L.ping2");
    assert_int_equal(sage_bus_get_stats(p->bus).dropped, 2);
    assert_int_equal(sage_bus_get_stats(p->bus).delivered, 3);
}

PROBE_TEST(sending_to_no_entity_does_not_broadcast)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    SAGE_SEND(a, 0, probe_ping, 1);
    SAGE_SEND_NAMED(a, NULL, probe_ping, 2);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "");
}

PROBE_TEST(exact_listeners_hear_first_then_patterns_each_oldest_first_and_once)
{
    probe_listen(p, p->bus, "p1", "ship:*", NULL);
    probe_spawn(p, "Wide", "W");
    probe_spawn(p, "Single", "A");
    probe_listen(p, p->bus, "both", "ship:*", "ship:docked");
    probe_spawn(p, "Both", "B");
    probe_listen(p, p->bus, "p2", "ship:*", "ship:*");
    probe_on(p, p->bus, "exact", "ship:docked");
    probe_spawn(p, "Single", "C");
    probe_when(p, "A.", probe_consume);
    probe_when(p, "both.", probe_consume);
    assert_ok(SAGE_POST(p->bus, "test", probe_docked));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(
        &p->trace,
        "A.docked both.docked B*.docked B.docked exact.docked C.docked p1.docked W*.docked p2.docked");
}

PROBE_TEST(an_event_visits_subscribed_behaviors_in_order_until_one_consumes_it)
{
    const sage_entity a = probe_spawn(p, "Pair", "A");
    probe_spawn(p, "Pair", "B");
    probe_when(p, "A.ping", probe_consume);
    probe_post(p->bus, NULL, 1);
    assert_ok(SAGE_POST_TO(p->bus, "test", a.id, probe_ping, 2));
    assert_ok(SAGE_POST_TO(p->bus, "test", a.id, probe_bell));
    assert_ok(SAGE_POST(p->bus, "test", probe_pong, 3));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping1 B.ping1 B2.ping1 A.ping2 A.bell A2.bell A.pong3 B.pong3");
}

PROBE_REACTION(count_down)
{
    const int32_t value = *SAGE_PAYLOAD(call->event, probe_ping);
    assert_null(SAGE_PAYLOAD(call->event, probe_pong));
    if (value % 10) probe_post(p->bus, NULL, value - 1);
    return SAGE_PASS;
}

PROBE_TEST(what_handlers_emit_waits_for_the_next_pass)
{
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "ui.ping", count_down);
    probe_post(p->bus, NULL, 12);
    probe_post(p->bus, NULL, 21);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping12 ui.ping21 ui.ping11 ui.ping20 ui.ping10");
}

PROBE_TEST(events_left_after_the_pass_limit_are_thrown_away)
{
    probe_remake(p, (sage_sim_desc){.pass_limit = 3});
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "ui.ping", count_down);
    probe_post(p->bus, NULL, 12);
    assert_ok(sage_bus_drain(p->bus));
    probe_post(p->bus, NULL, 23);
    assert_fails(p->sim, sage_bus_drain(p->bus), SAGE_ERROR_LIMIT, "3");
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "ui.ping12 ui.ping11 ui.ping10 ui.ping23 ui.ping22 ui.ping21");
}

PROBE_REACTION(echo_and_fail)
{
    probe_post(p->bus, NULL, 1);
    return probe_fail(p, call);
}

PROBE_TEST(the_default_pass_limit_is_a_hundred_and_is_listed_after_other_failures)
{
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "ui.ping", echo_and_fail);
    probe_post(p->bus, NULL, 1);
    assert_status(sage_bus_drain(p->bus), SAGE_ERROR_CALLBACK);
    size_t count = 0;
    const sage_failure *failures = sage_bus_failures(p->bus, &count);
    assert_int_equal(p->reacted, 100);
    assert_int_equal(count, 101);
    assert_string_equal(failures[0].message, "no luck");
    assert_status(failures[100].status, SAGE_ERROR_LIMIT);
}

PROBE_TEST(delivery_carries_on_past_failures_and_lists_each)
{
    const sage_entity a = probe_try_spawn(p->sim, "Pair", "A", "hero");
    const sage_token ui = probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_spawn(p, "Pair", "B");
    probe_when(p, "A.ping", probe_fail);
    probe_when(p, "ui.ping", probe_fail);
    probe_when(p, "B2.ping", probe_fail);
    probe_post(p->bus, NULL, 1);
    assert_ok(SAGE_POST_TO(p->bus, "test", a.id, probe_pong, 2));
    assert_fails(p->sim, sage_bus_drain(p->bus), SAGE_ERROR_CALLBACK, "no luck");
    assert_trace(&p->trace, "A.ping1 A2.ping1 ui.ping1 B.ping1 B2.ping1 A.pong2");
    sage_token_teardown(ui);

    size_t count = 0;
    const sage_failure *failures = sage_bus_failures(p->bus, &count);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++) {
        assert_status(failures[i].status, SAGE_ERROR_CALLBACK);
        assert_string_equal(failures[i].event, "test:ping");
        assert_string_equal(failures[i].message, "no luck");
    }
    assert_string_equal(failures[0].subscriber, "hero");
    assert_string_equal(failures[0].behavior, "one");
    assert_int_equal(failures[0].entity, a.id);
    assert_string_equal(failures[1].subscriber, "ui");
    assert_true(!failures[1].behavior && !failures[1].entity);
    assert_contains(failures[2].subscriber, "Pair#");
    assert_string_equal(failures[2].behavior, "two");

    assert_ok(sage_bus_drain(p->bus));
    sage_bus_failures(p->bus, &count);
    assert_int_equal(count, 0);
}

PROBE_REACTION(swap_listeners)
{
    sage_token_teardown(p->tokens[0]);
    sage_token_teardown(p->tokens[1]);
    probe_listen(p, p->bus, "D", "test:ping", NULL);
    probe_listen(p, p->bus, "E", "test:*", NULL);
    probe_spawn(p, "Single", "F");
    return SAGE_PASS;
}

PROBE_TEST(those_removed_during_delivery_hear_no_more_and_those_added_only_later_events)
{
    p->tokens[0] = probe_listen(p, p->bus, "A", "test:ping", NULL);
    probe_listen(p, p->bus, "B", "test:ping", NULL);
    p->tokens[1] = probe_listen(p, p->bus, "C", "test:ping", NULL);
    probe_when(p, "A.ping", swap_listeners);
    probe_post(p->bus, NULL, 1);
    probe_post(p->bus, NULL, 2);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping1 B.ping1 B.ping2 D.ping2 F.ping2 E.ping2");
}

PROBE_REACTION(swap_listeners_and_fail)
{
    swap_listeners(p, call);
    return probe_fail(p, call);
}

PROBE_TEST(a_failure_names_its_subscriber_even_after_its_teardown)
{
    p->tokens[0] = probe_listen(p, p->bus, "A", "test:ping", NULL);
    p->tokens[1] = probe_listen(p, p->bus, "C", "test:ping", NULL);
    probe_when(p, "A.ping", swap_listeners_and_fail);
    probe_post(p->bus, NULL, 1);
    assert_status(sage_bus_drain(p->bus), SAGE_ERROR_CALLBACK);
    size_t count = 0;
    assert_string_equal(sage_bus_failures(p->bus, &count)->subscriber, "A");
    assert_int_equal(count, 1);
}

PROBE_REACTION(flood)
{
    for (int i = 0; i < 20000; i++) assert_ok(SAGE_POST(p->bus, "flood", probe_pong, i));
    assert_int_equal(*SAGE_PAYLOAD(call->event, probe_ping), 7);
    assert_string_equal(call->event->sender_name, "test");
    return SAGE_PASS;
}

PROBE_TEST(an_event_stays_readable_while_its_handler_grows_the_queue)
{
    probe_listen(p, p->bus, "ui", "test:ping", NULL);
    probe_when(p, "ui.ping", flood);
    probe_post(p->bus, NULL, 7);
    assert_ok(sage_bus_drain(p->bus));
    assert_int_equal(sage_bus_get_stats(p->bus).delivered, 20001);
}

PROBE_REACTION(try_to_reenter)
{
    assert_true(sg_bus_is_busy(p->bus));
    assert_status(sage_bus_drain(p->bus), SAGE_ERROR_REFUSED);
    assert_status(sage_bus_drain(p->shared), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_step(p->sim), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_advance(p->sim, 1, NULL), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_snapshot(p->sim, p->snapshot), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_restore(p->sim, p->snapshot), SAGE_ERROR_REFUSED);
    assert_status(sage_sim_detach(p->sim), SAGE_ERROR_REFUSED);
    assert_status(sage_bus_observe(p->bus, NULL), SAGE_ERROR_REFUSED);
    assert_null(sage_recorder_create(p->shared));
    const size_t lines = p->log.lines;
    sage_sim_destroy(p->sim);
    assert_int_equal(p->log.lines, lines + 1);
    return SAGE_PASS;
}

PROBE_TEST(no_kind_of_callback_can_drain_step_snapshot_or_restore)
{
    assert_ok(sage_sim_attach(p->sim));
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    probe_when(p, "", try_to_reenter);
    p->traced = PROBE_EVERYTHING;
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    const sage_entity a = probe_spawn(p, "Pair", "A");
    assert_ok(SAGE_SET(a, probe_two, value, 1));
    assert_ok(SAGE_CALL(a, NULL, probe_add, 1));
    probe_post(p->bus, NULL, 1);
    sage_sim_step(p->sim);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_ok(sage_entity_despawn(a));
    assert_trace(&p->trace, "A.spawn A2.spawn A2.was21 A.add A.update A2.update ui.ping1 A.ping1 A2.ping1 "
                            "A.restore A2.despawn A.despawn");
    assert_int_equal(sage_sim_tick(p->sim), 1);
    assert_false(sg_bus_is_busy(p->bus));
}

PROBE_TEST(a_full_queue_refuses_more_and_loses_nothing)
{
    probe_remake(p, (sage_sim_desc){.max_events = 2});
    const sage_entity a = probe_spawn(p, "Single", "A");
    probe_post(p->bus, NULL, 1);
    probe_post(p->bus, NULL, 2);
    assert_fails(p->sim, SAGE_POST(p->bus, "test", probe_ping, 3), SAGE_ERROR_LIMIT, "2");
    assert_status(SAGE_SEND(a, a.id, probe_ping, 4), SAGE_ERROR_LIMIT);
    assert_ok(sage_bus_drain(p->bus));
    probe_post(p->bus, NULL, 5);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "A.ping1 A.ping2 A.ping5");
}

static void see_event(void *user, const sage_event *event)
{
    test_trace_add(user, "<%s>", event->type->name);
}

static void see_enter(void *user, const sage_behavior *behavior)
{
    test_trace_add(user, "(%s", behavior->name);
}

static void see_leave(void *user, const sage_behavior *behavior)
{
    test_trace_add(user, "%s)", behavior->name);
}

PROBE_TEST(an_observer_sees_targeted_events_and_brackets_each_callback)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    p->traced = PROBE_UPDATE | PROBE_EVENT;
    assert_ok(sage_bus_observe(p->bus, &(sage_observer){see_event, see_enter, see_leave, &p->trace}));
    assert_ok(SAGE_SEND(a, a.id, probe_ping, 1));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "(one A.update one) <test:ping> (one A.ping1 one)");
    assert_ok(sage_bus_observe(p->bus, NULL));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.update");
}

// The first emit of a type takes the general path, and later ones are inlined.
PROBE_TEST(an_inlined_emit_keeps_to_the_limit_and_follows_the_simulation_to_another_bus)
{
    probe_remake(p, (sage_sim_desc){.bus = p->shared, .max_events = 3});
    const sage_entity a = probe_spawn(p, "Single", "A");
    for (int32_t i = 0; i < 3; i++) assert_ok(SAGE_EMIT(a, probe_ping, i));
    assert_fails(p->sim, SAGE_EMIT(a, probe_ping, 3), SAGE_ERROR_LIMIT, "3 events are waiting");
    assert_ok(sage_sim_attach(p->sim));
    assert_ok(SAGE_SEND(a, a.id, probe_ping, 4));
    assert_ok(sage_bus_drain(p->shared));
    assert_ok(sage_sim_detach(p->sim));
    assert_ok(SAGE_EMIT(a, probe_ping, 5));
    assert_int_equal(sage_bus_get_stats(p->shared).waiting, 0);
    assert_ok(sage_bus_drain(sage_sim_bus(p->sim)));
    assert_trace(&p->trace, "A.ping A.ping1 A.ping2 A.ping4 A.ping5");
}

static void note_sender(void *trace, const sage_event *event)
{
    test_trace_add(trace, "%s", event->sender_name ? event->sender_name : "nameless");
}

PROBE_TEST(an_inlined_emit_names_a_sender_that_has_a_chosen_id)
{
    const sage_entity tagged = probe_spawn(p, "Wide", "A"),
                      boss = probe_try_spawn(p->sim, "Wide", "B", "boss");
    assert_ok(sage_entity_add_tag(tagged, "a") | sage_entity_add_tag(boss, "a"));
    assert_non_null(sage_bus_on(p->bus, "shipyard:built", note_sender, &p->trace).bus);
    assert_ok(SAGE_EMIT(tagged, probe_built));
    assert_ok(SAGE_EMIT(boss, probe_built));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "nameless boss");
}

int main(void)
{
    return suite_run();
}
