#include "schema/machine.h"

static const sage_type *enum_of(const sage_behavior *behavior)
{
    return behavior->state->fields[0].type;
}

const char *sg_machine_state_name(const sage_behavior *behavior, int32_t state)
{
    return sage_type_enum_name(enum_of(behavior), state);
}

sage_status sg_machine_check(const sage_behavior *behavior, sage_error *error)
{
    const sage_machine *machine = behavior->machine;
    const sage_type *type = behavior->state;
    if (!type || type->size < sizeof(sage_machine_state) || !type->fields ||
        enum_of(behavior)->kind != SAGE_KIND_ENUM)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a machine's state starts as a sage_machine_state over an enum");
    for (size_t i = 0; i < machine->mode_count; i++) {
        const int32_t state = machine->modes[i].state;
        if (!sg_machine_state_name(behavior, state))
            return sage_error_set(error, SAGE_ERROR_INVALID, "mode %zu names %d, which is not in its enum", i,
                                  state);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (machine->modes[earlier].state == state)
                return sage_error_set(error, SAGE_ERROR_EXISTS, "the state %s has two modes",
                                      sg_machine_state_name(behavior, state));
    }
    for (size_t i = 0; i < machine->transition_count; i++) {
        const sage_transition *transition = &machine->transitions[i];
        if ((transition->from != SAGE_ANY_STATE && !sg_machine_state_name(behavior, transition->from)) ||
            !sg_machine_state_name(behavior, transition->to))
            return sage_error_set(error, SAGE_ERROR_INVALID,
                                  "transition %zu names a state that is not in its enum", i);
    }
    return SAGE_OK;
}

void sg_machine_set_defaults(const sage_behavior *behavior, sage_machine_state *state)
{
    state->state = state->previous = enum_of(behavior)->enumerators[0].value;
}

bool sg_machine_hears(const sage_machine *machine, const sage_event_type *type)
{
    for (size_t i = 0; i < machine->transition_count; i++)
        if (machine->transitions[i].on == type) return true;
    return false;
}
