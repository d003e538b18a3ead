// What a schema needs to know of a state machine.
#ifndef SAGE_SCHEMA_MACHINE_H
#define SAGE_SCHEMA_MACHINE_H

#include <sage/behaviors.h>

// Refuses modes and transitions that name a state outside the enum.
sage_status sg_machine_check(const sage_behavior *behavior, sage_error *error);
// NULL if the state is not in its enum.
const char *sg_machine_state_name(const sage_behavior *behavior, int32_t state);
void sg_machine_set_defaults(const sage_behavior *behavior, sage_machine_state *state);
bool sg_machine_hears(const sage_machine *machine, const sage_event_type *type);

#endif
