// What a schema needs to know of a state machine.
#ifndef SAGE_BEHAVIORS_MACHINE_H
#define SAGE_BEHAVIORS_MACHINE_H

#include <sage/behaviors.h>

// Refuses modes and transitions that name a state outside the enum.
sage_status sg_machine_check(const sage_behavior *behavior, sage_error *error);
void sg_machine_set_defaults(const sage_behavior *behavior, sage_machine_state *state);
bool sg_machine_hears(const sage_machine *machine, const sage_event_type *type);

#endif
