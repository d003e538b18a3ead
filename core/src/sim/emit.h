#ifndef SAGE_SIM_EMIT_H
#define SAGE_SIM_EMIT_H

#include "sim/sim.h"

// `caller` is the bus that the call was made on. sg_bus_enqueue skips the checks on who is calling, for
// batches.
sage_status sg_bus_emit(sage_bus *caller, const sage_event *event, bool targeted);
sage_status sg_bus_enqueue(sage_bus *caller, const sage_event *event, bool targeted);

// Points the outlet at the simulation's present bus.
void sg_outlet_connect(sage_sim *sim);
// Notes an event type in the outlet. False if emitting it needs checks.
bool sg_outlet_learn(sage_sim *sim, const sage_event_type *type);

// The usual emit from an entity: no names, nothing to check, and room to spare.
// False if the general path must take it.
SG_INLINE bool sg_emit_quickly(sage_sim *sim, sage_id sender, sage_id target, bool targeted,
                               const sage_event_type *type, const void *payload)
{
    sg_flush_batches(sim); // their events come first
    const sg_known_event *known = &sim->head.outlet.events[sg_known_event_index(type)];
    if (SG_UNLIKELY(!type || (known->type != type && !sg_outlet_learn(sim, type)))) return false;
    const size_t size = known->size;
    const uint32_t label = sg_extras_of(&sim->store, sender).labels; // a chosen id comes first
    if (SG_UNLIKELY((size && !payload) || (label && sg_label_name(&sim->store, label)->kind == SG_CHOSEN_ID)))
        return false;
    void *room = sg_outlet_append(&sim->head.outlet, known, sender, target, targeted, size);
    if (room) sg_copy_fresh(room, payload, size);
    return room;
}

#endif
