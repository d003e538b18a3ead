// State machines.
#include "probe.h"

typedef enum { IDLE = 5, CHASE, FLEE, DEAD } Mood;
static SAGE_ENUM(Mood, IDLE, CHASE, FLEE, DEAD);
SAGE_DECLARE_MACHINE(brain);

static probe *probe_of(sage_entity self)
{
    return (probe *)sage_sim_data(self.sim);
}

#define NOTE(function)                                     \
    static void function(sage_entity self)                 \
    {                                                      \
        test_trace_add(&probe_of(self)->trace, #function); \
    }
NOTE(enter_idle)
NOTE(in_idle)
NOTE(exit_idle)
NOTE(enter_chase)
NOTE(in_chase)
NOTE(enter_dead)

static void enter_flee(sage_entity self)
{
    if (sage_entity_has_tag(self, "doomed")) assert_ok(sage_machine_go(self, &brain, DEAD));
    if (sage_entity_has_tag(self, "fragile")) assert_ok(sage_entity_despawn(self));
}

static void exit_flee(sage_entity self)
{
    test_trace_add(&probe_of(self)->trace, "exit_flee");
    assert_status(sage_machine_go(self, &brain, IDLE), SAGE_ERROR_REFUSED);
}

static bool is_angry(sage_entity self)
{
    return sage_entity_has_tag(self, "angry");
}

static bool is_scared(sage_entity self)
{
    return sage_entity_has_tag(self, "scared");
}

SAGE_MACHINE(brain, Mood,
             SAGE_MODES({IDLE, enter_idle, in_idle, exit_idle},
                        {CHASE, .enter = enter_chase, .update = in_chase},
                        {FLEE, .enter = enter_flee, .exit = exit_flee}, {DEAD, .enter = enter_dead}),
             SAGE_TRANSITIONS({IDLE, CHASE, .automatic = true, .guard = is_angry},
                              {IDLE, FLEE, .on = &probe_bell, .guard = is_scared},
                              {IDLE, CHASE, .on = &probe_bell}, {.from = FLEE, .to = IDLE},
                              {CHASE, IDLE, .guard = is_scared}, {SAGE_ANY_STATE, DEAD, .on = &probe_alarm}));
static SAGE_CLASS(Drone, SAGE_BEHAVIORS(&brain, &probe_one), SAGE_START(SAGE_WITH(probe_one, label, "A")));
static SAGE_GAME(drones, SAGE_CLASSES(&Drone), SAGE_INCLUDES(&probe_game));

static void note_change(void *user, const sage_event *event)
{
    const sage_machine_change *change = SAGE_PAYLOAD(event, sage_machine_changed);
    assert_true(event->sender);
    test_trace_add(user, "%s:%s>%s", change->machine, sage_type_enum_name(&sage_type_of_Mood, change->from),
                   sage_type_enum_name(&sage_type_of_Mood, change->to));
}

static sage_entity spawn_drone(probe *p, const char *tag)
{
    probe_remake(p, (sage_sim_desc){.game = &drones});
    sage_bus_on(p->bus, "machine:changed", note_change, &p->trace);
    const sage_entity drone = SAGE_SPAWN(p->sim, "Drone");
    assert_trace(&p->trace, "enter_idle");
    if (tag) assert_ok(sage_entity_add_tag(drone, tag));
    return drone;
}

static void send(probe *p, sage_entity drone, const sage_event_type *type)
{
    assert_ok(sage_entity_send(drone, drone.id, type, NULL));
    sage_bus_drain(p->bus);
}

PROBE_TEST(a_machine_starts_in_its_first_state_unless_told_otherwise)
{
    assert_int_equal(SAGE_GET(spawn_drone(p, NULL), brain)->state, IDLE);
    const sage_entity chaser = SAGE_SPAWN(p->sim, "Drone", SAGE_WITH(brain, state, CHASE));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "enter_chase in_idle in_chase");
    assert_int_equal(SAGE_GET(chaser, brain)->ticks, 1);
    assert_int_equal(SAGE_SPAWN(p->sim, "Drone", SAGE_WITH(brain, state, 0)).id, 0);
}

PROBE_TEST(an_automatic_transition_waits_for_its_guard_and_comes_before_the_update)
{
    const sage_entity drone = spawn_drone(p, NULL);
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_sim_step(p->sim));
    assert_ok(sage_entity_add_tag(drone, "angry"));
    assert_ok(sage_sim_step(p->sim));
    assert_trace(&p->trace, "in_idle in_idle exit_idle enter_chase in_chase brain:IDLE>CHASE");
    const sage_machine_state *state = SAGE_GET(drone, brain);
    assert_true(state->state == CHASE && state->previous == IDLE && state->ticks == 1);
}

PROBE_TEST(an_event_takes_the_first_transition_that_agrees_and_is_not_consumed)
{
    send(p, spawn_drone(p, "scared"), &probe_bell);
    assert_trace(&p->trace, "exit_idle A.bell brain:IDLE>FLEE");
    const sage_entity drone = spawn_drone(p, NULL);
    send(p, drone, &probe_bell);
    send(p, drone, &probe_bell);
    assert_trace(&p->trace, "exit_idle enter_chase A.bell brain:IDLE>CHASE A.bell");
}

PROBE_TEST(a_wildcard_source_is_every_state_but_the_destination)
{
    const sage_entity drone = spawn_drone(p, NULL);
    send(p, drone, &probe_alarm);
    send(p, drone, &probe_alarm);
    assert_trace(&p->trace, "exit_idle enter_dead A.alarm brain:IDLE>DEAD A.alarm");
}

PROBE_TEST(an_undeclared_or_guarded_transition_is_an_error_that_changes_nothing)
{
    const sage_entity drone = spawn_drone(p, NULL);
    assert_ok(sage_machine_go(drone, &brain, CHASE));
    assert_trace(&p->trace, "exit_idle enter_chase");
    const uint64_t hash = sage_sim_hash(p->sim);
    assert_fails(p->sim, sage_machine_go(drone, &brain, FLEE), SAGE_ERROR_INVALID, "FLEE");
    assert_contains(sage_sim_error(p->sim)->message, "CHASE");
    assert_status(sage_machine_go(drone, &brain, 99), SAGE_ERROR_INVALID);
    assert_status(sage_machine_go(drone, &brain, IDLE), SAGE_ERROR_REFUSED);
    assert_status(SAGE_SET(drone, brain, state, FLEE), SAGE_ERROR_INVALID);
    assert_int_not_equal(sage_machine_go(drone, &probe_one, IDLE), SAGE_OK);
    assert_int_equal(sage_sim_hash(p->sim), hash);
    assert_trace(&p->trace, "");
    assert_status(sage_machine_go(SAGE_SPAWN(p->sim, "Single"), &brain, IDLE), SAGE_ERROR_NOT_FOUND);
}

PROBE_TEST(writing_the_state_from_outside_takes_the_transition)
{
    assert_ok(SAGE_SET(spawn_drone(p, NULL), brain, state, DEAD));
    assert_ok(sage_bus_drain(p->bus));
    assert_trace(&p->trace, "exit_idle enter_dead brain:IDLE>DEAD");
}

PROBE_TEST(an_enter_hook_may_move_on_but_an_exit_hook_may_not)
{
    const sage_entity drone = spawn_drone(p, "scared");
    assert_ok(sage_entity_add_tag(drone, "doomed"));
    send(p, drone, &probe_bell);
    assert_trace(&p->trace, "exit_idle exit_flee enter_dead A.bell brain:IDLE>FLEE brain:FLEE>DEAD");
    assert_int_equal(SAGE_GET(drone, brain)->state, DEAD);
}

PROBE_TEST(an_enter_hook_may_despawn_its_entity)
{
    const sage_entity drone = spawn_drone(p, "scared");
    assert_ok(sage_entity_add_tag(drone, "fragile"));
    assert_ok(sage_machine_go(drone, &brain, FLEE));
    assert_false(sage_entity_is_alive(drone));
}

PROBE_TEST(a_restore_puts_a_machine_back_without_running_hooks)
{
    const sage_entity drone = spawn_drone(p, NULL);
    assert_ok(sage_sim_snapshot(p->sim, p->snapshot));
    assert_ok(sage_machine_go(drone, &brain, CHASE));
    assert_ok(sage_sim_restore(p->sim, p->snapshot));
    assert_trace(&p->trace, "exit_idle enter_chase");
    assert_int_equal(SAGE_GET(drone, brain)->state, IDLE);
}

int main(void)
{
    return suite_run();
}
