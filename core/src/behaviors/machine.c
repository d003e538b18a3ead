#include "schema/machine.h"

#include <sage/internal/hosting.h>
#include <sage/typed.h>

#include <string.h>

static sage_machine_mode mode_of(const sage_behavior *behavior, int32_t state)
{
    for (size_t i = 0; i < behavior->machine->mode_count; i++)
        if (behavior->machine->modes[i].state == state) return behavior->machine->modes[i];
    return (sage_machine_mode){0};
}

static void run(void (*hook)(sage_entity), sage_entity self)
{
    if (hook && sage_entity_is_alive(self)) hook(self);
}

static bool starts_at(const sage_transition *transition, int32_t state)
{
    return transition->from == SAGE_ANY_STATE ? transition->to != state : transition->from == state;
}

static bool guard_agrees(const sage_transition *transition, sage_entity self)
{
    return !transition->guard || transition->guard(self);
}

static void change_state(const sage_behavior *behavior, sage_entity self, sage_machine_state *state,
                         int32_t to)
{
    state->leaving = true;
    run(mode_of(behavior, state->state).exit, self);
    if (!sage_entity_is_alive(self)) return;
    sage_machine_change change = {.from = state->state, .to = to};
    memcpy(change.machine, behavior->name, strlen(behavior->name) + 1);
    state->previous = state->state;
    state->state = to;
    state->ticks = 0;
    state->leaving = false;
    // Before the enter hook, so that a transition it makes is announced after this one.
    SAGE_EMIT(self, sage_machine_changed, change);
    run(mode_of(behavior, to).enter, self);
}

// Takes the first transition that this event triggers or, with no event, the first automatic one.
static void take_triggered(const sage_behavior *behavior, sage_entity self, sage_machine_state *state,
                           const sage_event_type *event)
{
    for (size_t i = 0; i < behavior->machine->transition_count; i++) {
        const sage_transition *transition = &behavior->machine->transitions[i];
        if ((event ? transition->on == event : transition->automatic) &&
            starts_at(transition, state->state) && guard_agrees(transition, self)) {
            change_state(behavior, self, state, transition->to);
            return;
        }
    }
}

void sg_machine_on_spawn(const sage_behavior *machine, sage_entity self, void *state)
{
    sage_machine_state *now = state;
    now->previous = now->state;
    run(mode_of(machine, now->state).enter, self);
}

void sg_machine_on_update(const sage_behavior *machine, sage_entity self, void *state)
{
    sage_machine_state *now = state;
    take_triggered(machine, self, now, NULL);
    const sage_machine_state before = *now;
    run(mode_of(machine, now->state).update, self);
    if (now->state == before.state && now->ticks == before.ticks && now->ticks != UINT32_MAX) now->ticks++;
}

void sg_machine_on_event(const sage_behavior *machine, sage_entity self, void *state, const sage_event *event)
{
    take_triggered(machine, self, state, event->type);
}

// A write asks for a transition by changing `state`, or by setting `leaving` to re-enter the same one.
void sg_machine_on_write(const sage_behavior *machine, sage_entity self, void *state, const void *before)
{
    sage_machine_state *now = state;
    const sage_machine_state *was = before;
    if (was->leaving) {
        sage_entity_fail_with(self, SAGE_ERROR_REFUSED, "an exit hook cannot start a transition");
        return;
    }
    if (now->state == was->state && !now->leaving) return;
    const int32_t to = now->state;
    *now = *was;
    bool declared = false;
    for (size_t i = 0; i < machine->machine->transition_count; i++) {
        const sage_transition *transition = &machine->machine->transitions[i];
        if (transition->to != to || !starts_at(transition, was->state)) continue;
        declared = true;
        if (!guard_agrees(transition, self)) continue;
        change_state(machine, self, now, to);
        return;
    }
    sage_entity_fail_with(self, declared ? SAGE_ERROR_REFUSED : SAGE_ERROR_INVALID,
                          "the transition from %s to %s is %s", sg_machine_state_name(machine, was->state),
                          sg_machine_state_name(machine, to),
                          declared ? "refused by its guard" : "not declared");
}

sage_status sage_machine_go(sage_entity entity, const sage_behavior *machine, int32_t state)
{
    if (entity.sim && !machine->machine)
        return sg_sim_raise(entity.sim, SAGE_ERROR_INVALID, "\"%s\" is not a state machine", machine->name);
    const bool leaving = true;
    const sage_override request[] = {
        {.value = &state,
         .size = sizeof state,
         .offset = offsetof(sage_machine_state, state),
         .behavior = machine},
        {.value = &leaving,
         .size = sizeof leaving,
         .offset = offsetof(sage_machine_state, leaving),
         .behavior = machine},
        {0},
    };
    return sage_entity_set(entity, request);
}
