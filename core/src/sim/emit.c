// Emitting, on a bus or in an entity's name.
#include "sim/emit.h"

// An entity's id and its chosen id are two spellings of one sender.
static void complete_sender(const sg_store *store, sage_event *event)
{
    sg_row row;
    if (!event->sender && event->sender_name)
        event->sender = sg_store_find_chosen(store, event->sender_name);
    else if (!event->sender_name && sg_store_find(store, event->sender, &row))
        event->sender_name = sg_store_chosen_id(store, event->sender);
}

static sage_status check_emit(sage_bus *caller, const sg_event_info *info, const sage_event *event)
{
    if (!event->type) return sg_bus_raise(caller, SAGE_ERROR_INVALID, "an event needs a type");
    if (!info)
        return sg_bus_raise(caller, SAGE_ERROR_NOT_FOUND, "the event type \"%s\" is not in the game's table",
                            event->type->name);
    sage_error cause;
    if (sg_event_check(info, event, &cause))
        return sg_bus_raise(caller, cause.status, "cannot emit \"%s\": %s", event->type->name, cause.message);
    if (caller->active->waiting.count >= caller->active->max_events)
        return sg_bus_raise(caller, SAGE_ERROR_LIMIT,
                            "cannot emit \"%s\": %u events are waiting, which is the limit",
                            event->type->name, caller->active->max_events);
    return SAGE_OK;
}

sage_status sg_bus_enqueue(sage_bus *caller, const sage_event *event, bool targeted)
{
    sage_bus *bus = caller->active;
    sage_sim *sim = bus->sim;
    if (sim) sg_flush_batches(sim); // their events come first
    const sg_event_info *info = sg_schema_event(bus->schema, event->type);
    const sage_status status = check_emit(caller, info, event);
    if (status) return status;
    sage_event sent = *event;
    if (sim) complete_sender(&sim->store, &sent);

    // During a replay or session, entities hear the recording or the agreed inputs, and nothing else.
    const bool outside = !sim || !sim->inside;
    const bool shut_out = outside && sg_bus_is_locked(bus);
    const bool replayed = bus->driver && bus->driver->replays && bus->driver->feeding;
    unsigned audience = 0;
    if (!shut_out && (targeted || info->heard)) audience |= SG_FOR_ENTITIES;
    if (!(outside && replayed) && (!targeted || (!sent.target && sent.target_name)))
        audience |= SG_FOR_OUTSIDE;
    const bool latches = sim && outside && !shut_out && info->action != SG_NONE;

    if ((latches && !sg_actions_reserve(&sim->store, ((const sage_action_value *)sent.payload)->player)) ||
        (audience && !sg_queue_add(&bus->waiting, &bus->allocator, info, &sent, targeted,
                                   audience | (caller->is_own ? SG_OWN : 0) | (shut_out ? SG_LIVE : 0))))
        return sg_bus_raise(caller, SAGE_ERROR_MEMORY, "out of memory while emitting \"%s\"",
                            sent.type->name);
    if (latches) sg_actions_latch(&sim->store, info, &sent);
    sg_journal *journal = sim ? sg_journal_of_change(sim) : NULL;
    if (journal && (latches || audience & SG_FOR_ENTITIES)) journal->emit(journal, &sent, targeted);
    return SAGE_OK;
}

sage_status sg_bus_emit(sage_bus *caller, const sage_event *event, bool targeted)
{
    sage_sim *sim = caller->sim;
    if (sim && sim->head.frozen)
        return sg_bus_raise(caller, SAGE_ERROR_REFUSED, "a batch or restore hook cannot emit this way");
    return sg_bus_enqueue(caller, event, targeted);
}

sage_status sage_bus_emit(sage_bus *bus, const sage_event *event)
{
    return sg_bus_emit(bus, event, event->target || event->target_name);
}

static SG_NOINLINE sage_status emit_generally(sage_entity self, sage_id target, bool targeted,
                                              const sage_event_type *type, const void *payload)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    if (sg_may_change_unchecked(self.sim)) {
        sg_flush_batches(self.sim);
        if (sg_emit_quickly(self.sim, self.id, target, targeted, type, payload)) return SAGE_OK;
    }
    const sage_event event = {.type = type, .payload = payload, .sender = self.id, .target = target};
    return sg_bus_emit(&self.sim->own, &event, targeted);
}

SG_INLINE sage_status emit(sage_entity self, sage_id target, bool targeted, const sage_event_type *type,
                           const void *payload)
{
    sage_sim *sim = self.sim;
    if (sim && sg_may_change_unchecked(sim) && sg_emit_quickly(sim, self.id, target, targeted, type, payload))
        return SAGE_OK;
    return emit_generally(self, target, targeted, type, payload);
}

sage_status sage_entity_emit(sage_entity self, const sage_event_type *type, const void *payload)
{
    return emit(self, 0, false, type, payload);
}

sage_status sage_entity_send(sage_entity self, sage_id target, const sage_event_type *type,
                             const void *payload)
{
    return emit(self, target, true, type, payload);
}

sage_status sage_entity_send_named(sage_entity self, const char *target, const sage_event_type *type,
                                   const void *payload)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    const sage_event event = {
        .type = type, .payload = payload, .sender = self.id, .target_name = target ? target : ""};
    return sg_bus_emit(&self.sim->own, &event, true);
}
