// The types and events that every schema has.
#include "schema/schema.h"

#include <sage/behaviors.h>
#include <sage/declare.h>
#include <sage/snapshot.h>

SAGE_STRUCT(sage_named_state, name);
SAGE_STRUCT(sage_player_state, index);
SAGE_STRUCT(sage_machine_change, machine, from, to);

SAGE_EVENT(sage_sim_restored, "sim:restored", uint64_t);
SAGE_EVENT(sage_machine_changed, "machine:changed", sage_machine_change);

const sage_game sg_core_game = {
    .name = "core",
    .events = (const sage_event_type *const[]){&sage_sim_restored, &sage_machine_changed, NULL},
    .library = true,
};

static SAGE_STRUCT(sage_action_state, x, y, down, pressed, released);
const sage_type *const sg_action_state_type = &sage_type_of_sage_action_state;
