// Delays, intervals and cooldowns.
#include "probe.h"

// Steps, writing "|" after each.
static void run(probe *p, int steps)
{
    for (int i = 0; i < steps; i++) {
        assert_ok(sage_sim_step(p->sim));
        test_trace_add(&p->trace, "|");
    }
}

PROBE_TEST(a_delay_fires_once_and_only_at_its_own_entity)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    probe_spawn(p, "Single", "B");
    probe_listen(p, p->bus, "ui", "test:*", NULL);
    assert_ok(sage_entity_after(a, 3, &probe_bell));
    assert_int_equal(sage_entity_ticks_left(a, &probe_bell), 3);
    run(p, 2);
    assert_int_equal(sage_entity_ticks_left(a, &probe_bell), 1);
    run(p, 4);
    assert_trace(&p->trace, "| | A.bell | | | |");
    assert_int_equal(sage_entity_ticks_left(a, &probe_bell), 0);
}

PROBE_TEST(an_interval_repeats_until_stopped)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_entity_start_timer(a, (sage_timer){&probe_bell, 1, 2}));
    assert_ok(sage_entity_every(a, 3, &probe_alarm));
    run(p, 6);
    assert_trace(&p->trace, "A.bell | | A.bell A.alarm | | A.bell | A.alarm |");
    assert_ok(sage_entity_stop_timer(a, &probe_bell));
    assert_ok(sage_entity_stop_timer(a, &probe_bell));
    run(p, 3);
    assert_trace(&p->trace, "| | A.alarm |");
}

PROBE_TEST(starting_a_timer_again_replaces_it)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_entity_every(a, 1, &probe_bell));
    assert_ok(sage_entity_after(a, 2, &probe_bell));
    run(p, 4);
    assert_trace(&p->trace, "| A.bell | | |");
}

PROBE_REACTION(try_to_fire)
{
    if (sage_entity_cooldown(call->self, 3, &probe_built)) test_trace_add(&p->trace, "fire");
    return SAGE_PASS;
}

PROBE_TEST(a_cooldown_agrees_once_in_each_period)
{
    probe_spawn(p, "Single", "A");
    probe_when(p, "A.update", try_to_fire);
    run(p, 7);
    assert_trace(&p->trace, "fire | | | fire | | | fire |");
}

PROBE_TEST(timers_due_together_fire_in_insertion_order_then_table_order)
{
    const sage_entity gone = probe_spawn(p, "Single", "X"), a = probe_spawn(p, "Both", "A");
    assert_ok(sage_entity_despawn(gone));
    assert_ok(sage_sim_step(p->sim));
    const sage_entity b = probe_spawn(p, "Single", "B");
    assert_ok(sage_entity_after(b, 2, &probe_alarm));
    run(p, 1);
    assert_ok(sage_entity_after(a, 1, &probe_alarm));
    assert_ok(sage_entity_after(b, 1, &probe_bell));
    assert_ok(sage_entity_after(a, 1, &probe_bell));
    run(p, 1);
    assert_trace(&p->trace, "| A.bell A.alarm B.bell B.alarm |");
}

PROBE_TEST(timers_die_with_their_entity)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_entity_every(a, 2, &probe_bell));
    assert_ok(sage_entity_despawn(a));
    run(p, 1);
    const sage_entity b = probe_spawn(p, "Single", "B");
    assert_int_equal(sage_entity_ticks_left(b, &probe_bell), 0);
    run(p, 3);
    assert_trace(&p->trace, "| | | |");
    assert_int_equal(sage_bus_get_stats(p->bus).delivered, 0);
}

PROBE_TEST(timers_are_part_of_snapshots)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_entity_every(a, 2, &probe_bell));
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_entity_stop_timer(a, &probe_bell));
    assert_ok(sage_entity_after(a, 1, &probe_alarm));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    run(p, 3);
    assert_trace(&p->trace, "A.bell | | A.bell |");
}

PROBE_TEST(running_timers_are_listed_in_table_order)
{
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_ok(sage_entity_after(a, UINT32_MAX, &probe_alarm));
    assert_ok(sage_entity_every(a, 5, &probe_bell));
    run(p, 1);
    const sage_timer first = sage_entity_timer_at(a, 0), second = sage_entity_timer_at(a, 1);
    assert_true(first.event == &probe_bell && first.ticks == 4 && first.interval == 5);
    assert_true(second.event == &probe_alarm && second.ticks == UINT32_MAX - 1 && second.interval == 0);
    assert_null(sage_entity_timer_at(a, 2).event);
}

PROBE_TEST(a_timer_needs_some_ticks_and_a_declared_event_with_no_payload)
{
    static const sage_event_type undeclared = {.name = "test:gong"};
    const sage_entity a = probe_spawn(p, "Single", "A");
    assert_status(sage_entity_after(a, 0, &probe_bell), SAGE_ERROR_INVALID);
    assert_fails(p->sim, sage_entity_after(a, 1, &probe_ping), SAGE_ERROR_INVALID, "test:ping");
    assert_fails(p->sim, sage_entity_after(a, 1, &undeclared), SAGE_ERROR_NOT_FOUND, "test:gong");
    assert_int_not_equal(sage_entity_after(a, 1, NULL), SAGE_OK);
    assert_false(sage_entity_cooldown(a, 0, &probe_bell));
    assert_null(sage_entity_timer_at(a, 0).event);
}

int main(void)
{
    return suite_run();
}
