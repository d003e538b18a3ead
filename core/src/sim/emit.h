#ifndef SAGE_SIM_EMIT_H
#define SAGE_SIM_EMIT_H

#include "sim/sim.h"

// `caller` is the bus that the call was made on. sg_bus_enqueue skips the checks on who is calling, for
// batches.
sage_status sg_bus_emit(sage_bus *caller, const sage_event *event, bool targeted);
sage_status sg_bus_enqueue(sage_bus *caller, const sage_event *event, bool targeted);

// The usual emit from an entity: no names, nothing to check, no batch to run first, and room to spare. False
// if the general path must take it.
SG_INLINE bool sg_emit_quickly(sage_sim *sim, sage_id sender, sage_id target, bool targeted,
                               const sage_event_type *type, const void *payload)
{
    if (SG_UNLIKELY(sg_batches_lag(sim))) return false;
    sage_bus *bus = sim->bus;
    sg_queue *queue = &bus->waiting;
    const sg_event_info *info = sim->last_emitted;
    if (SG_UNLIKELY(info->declared != type)) {
        info = sg_schema_event(sim->store.schema, type);
        if (!info) return false;
        sim->last_emitted = info;
    }
    const size_t body = info->size;
    const size_t offset = queue->bytes.count;
    const size_t size = sg_record_size(body);
    if (SG_UNLIKELY(info->needs_checking || (body && !payload) || offset + size > queue->bytes.capacity ||
                    queue->count >= bus->max_events || sg_extras_of(&sim->store, sender).labels))
        return false;
    uint16_t flags = SG_OWN | SG_TO_ID | SG_FOR_ENTITIES;
    if (!targeted) {
        flags = SG_OWN | SG_FOR_OUTSIDE | (info->heard ? SG_FOR_ENTITIES : 0);
        queue->outside_only += !info->heard;
    }
    sg_record *record = sg_record_at(queue, offset);
    queue->bytes.count = offset + size;
    queue->count++;
    *record = (sg_record){sender, target, (uint16_t)info->index, flags, (uint32_t)size};
    sg_prefetch_stream(record);
    sg_copy_fresh(record + 1, payload, body);
    return true;
}

#endif
