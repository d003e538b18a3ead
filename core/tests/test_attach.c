// Simulations coming to a shared bus and leaving it.
#include "probe.h"

PROBE_TEST(a_detached_simulation_keeps_its_events_until_it_is_stepped)
{
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    assert_ok(SAGE_EMIT(probe_spawn(p, "Single", "A"), probe_ping, 1));
    probe_post(p->shared, NULL, 2);
    assert_false(sage_sim_is_attached(p->sim));
    assert_null(sage_bus_sim(p->shared));
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "ui.ping2");
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "A.ping1");
}

PROBE_TEST(attaching_puts_subscribers_and_waiting_events_behind_those_of_the_shared_bus)
{
    assert_ok(SAGE_EMIT(probe_spawn(p, "Single", "A"), probe_ping, 1));
    probe_listen(p, p->bus, "own", "test:ping", NULL);
    probe_spawn(p, "Single", "B");
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    probe_post(p->shared, NULL, 2);
    assert_ok(sage_sim_attach(p->sim));
    assert_ok(sage_sim_attach(p->sim));
    probe_listen(p, p->shared, "late", "test:ping", NULL);
    assert_true(sage_sim_is_attached(p->sim));
    assert_ptr_equal(sage_bus_sim(p->shared), p->sim);
    assert_ptr_equal(sage_sim_bus(p->sim), p->bus);
    assert_trace(&p->trace, "");
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(
        &p->trace,
        "ui.ping2 A.ping2 own.ping2 B.ping2 late.ping2 ui.ping1 A.ping1 own.ping1 B.ping1 late.ping1");
}

PROBE_TEST(attaching_names_every_clash_and_moves_nothing)
{
    const sage_token first = probe_listen(p, p->shared, "hero", "test:ping", NULL);
    const sage_token second = probe_listen(p, p->shared, "menu", NULL, NULL);
    probe_listen(p, p->bus, "own", "test:ping", NULL);
    probe_listen(p, p->bus, "menu", NULL, NULL);
    probe_try_spawn(p->sim, "Single", "A", "hero");
    probe_post(p->bus, NULL, 1);
    assert_fails(p->sim, sage_sim_attach(p->sim), SAGE_ERROR_EXISTS, "hero");
    assert_contains(sage_sim_error(p->sim)->message, "menu");
    assert_false(sage_sim_is_attached(p->sim));
    probe_post(p->shared, NULL, 2);
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "hero.ping2");

    sage_token_teardown(first);
    sage_token_teardown(second);
    assert_ok(sage_sim_attach(p->sim));
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "own.ping1 A.ping1");
}

PROBE_TEST(attaching_fails_whole_if_the_events_do_not_fit)
{
    sage_bus *small = sage_bus_create(
        &(sage_bus_desc){.schema = sage_bus_schema(p->shared), .max_events = 2, .logger = TEST_QUIET}, NULL);
    sage_sim *sim = probe_make_sim(p, (sage_sim_desc){.bus = small});
    probe_post(small, NULL, 1);
    probe_post(sage_sim_bus(sim), NULL, 2);
    probe_post(sage_sim_bus(sim), NULL, 3);
    assert_status(sage_sim_attach(sim), SAGE_ERROR_LIMIT);
    assert_int_equal(sage_bus_get_stats(small).waiting, 1);
    assert_int_equal(sage_bus_get_stats(sage_sim_bus(sim)).waiting, 2);
    sage_sim_destroy(sim);
    sage_bus_destroy(small);
}

PROBE_TEST(detaching_takes_back_what_is_its_own_and_drops_what_was_sent_to_its_entities)
{
    assert_ok(sage_sim_attach(p->sim));
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    probe_listen(p, p->bus, "own", "test:ping", NULL);
    const sage_entity a = probe_try_spawn(p->sim, "Single", "A", "hero");
    assert_ok(SAGE_EMIT(a, probe_ping, 1));
    probe_post(p->shared, NULL, 2);
    assert_ok(SAGE_POST_TO(p->shared, "test", a.id, probe_ping, 3));
    probe_post(p->shared, "hero", 4);
    assert_ok(SAGE_SEND(a, a.id, probe_ping, 5));
    probe_post(p->shared, "ui", 6);
    assert_ok(sage_sim_detach(p->sim));
    assert_ok(sage_sim_detach(p->sim));
    assert_int_equal(sage_bus_get_stats(p->shared).waiting, 2);
    assert_ok(sage_bus_drain(p->shared));
    assert_trace(&p->trace, "ui.ping2 ui.ping6");
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "own.ping1 A.ping1 A.ping5");
}

PROBE_TEST(one_simulation_is_attached_at_a_time_and_outside_subscribers_outlast_them)
{
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    sage_sim *first = probe_make_sim(p, (sage_sim_desc){.bus = p->shared, .name = "first"});
    probe_listen(p, sage_sim_bus(first), "own", "test:ping", NULL);
    const sage_entity a = probe_try_spawn(first, "Single", "A", "hero");
    probe_try_spawn(p->sim, "Single", "B", "hero");
    assert_ok(sage_sim_attach(first));
    assert_fails(p->sim, sage_sim_attach(p->sim), SAGE_ERROR_REFUSED, "first");
    probe_post(p->shared, NULL, 1);
    assert_ok(sage_sim_step(first));
    assert_trace(&p->trace, "ui.ping1 own.ping1 A.ping1");

    assert_ok(SAGE_POST_TO(p->shared, "test", a.id, probe_ping, 2)); // B has the same id
    assert_ok(SAGE_EMIT(a, probe_ping, 3));
    sage_sim_destroy(first);
    assert_null(sage_bus_sim(p->shared));
    assert_ok(sage_sim_attach(p->sim));
    probe_post(p->shared, NULL, 4);
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "ui.ping4 B.ping4");
}

PROBE_TEST(a_token_works_wherever_its_subscriber_has_moved)
{
    const sage_token before = probe_listen(p, p->bus, "before", "test:ping", NULL);
    assert_ok(sage_sim_attach(p->sim));
    const sage_token during = probe_listen(p, p->bus, "during", "test:ping", NULL);
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    sage_token_teardown(before);
    probe_post(p->bus, NULL, 1);
    assert_ok(sage_bus_drain(p->bus));
    assert_ok(sage_sim_detach(p->sim));
    sage_token_teardown(during);
    probe_post(p->bus, NULL, 2);
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "during.ping1 ui.ping1");
}

PROBE_REACTION(try_to_attach)
{
    assert_status(sage_sim_attach(p->sim), SAGE_ERROR_REFUSED);
    return SAGE_PASS;
}

PROBE_TEST(attaching_is_refused_while_either_bus_delivers)
{
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    probe_spawn(p, "Single", "A");
    probe_when(p, "", try_to_attach);
    probe_post(p->shared, NULL, 1);
    sage_bus_drain(p->shared);
    sage_sim_step(p->sim);
    assert_int_equal(p->reacted, 2);
    assert_false(sage_sim_is_attached(p->sim));
}

PROBE_TEST(attaching_a_simulation_with_no_shared_bus_changes_nothing)
{
    probe_remake(p, (sage_sim_desc){0});
    probe_listen(p, p->shared, "ui", "test:ping", NULL);
    assert_ok(SAGE_EMIT(probe_spawn(p, "Single", "A"), probe_ping, 1));
    assert_ok(sage_sim_attach(p->sim));
    assert_false(sage_sim_is_attached(p->sim));
    assert_ptr_equal(sage_bus_sim(p->bus), p->sim);
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_sim_detach(p->sim));
    assert_trace(&p->trace, "A.ping1");
}

int main(void)
{
    return suite_run();
}
