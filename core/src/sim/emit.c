// Emitting, on a bus or in an entity's name.
#include "sim/emit.h"

#include "bus/command.h"

void sg_outlet_connect(sage_sim *sim)
{
    sg_outlet *outlet = &sim->head.outlet;
    outlet->queue = &sim->bus->waiting;
    outlet->inside = &sim->inside;
    outlet->lagging_key = &sim->batches.next_key;
    outlet->extras = &sim->store.extras;
    outlet->max_events = sim->bus->max_events;
    outlet->journal = &sim->bus->journal;
    outlet->driver = &sim->bus->driver;
}

bool sg_outlet_learn(sage_sim *sim, const sage_event_type *type)
{
    const sg_event_info *info = sg_schema_event(sim->store.schema, type);
    if (!info || info->needs_checking) return false;
    sg_known_event *known = &sim->head.outlet.events[sg_known_event_index(type)];
    *known = (sg_known_event){.type = type, .size = info->size, .unheard = !info->heard};
    sg_record record = {.type = (uint16_t)info->index, .size = (uint32_t)sg_record_size(info->size)};
    record.flags = SG_OWN | SG_FOR_OUTSIDE | (info->heard ? SG_FOR_ENTITIES : 0);
    known->kinds[false] = sg_record_kind(&record);
    record.flags = SG_OWN | SG_TO_ID | SG_FOR_ENTITIES;
    known->kinds[true] = sg_record_kind(&record);
    return true;
}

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

// The engine's own events and live actions are meant for listeners then, and a session feeds in its own.
static bool is_meant_for_entities(const sage_sim *sim, const sg_event_info *info, const sage_event *event,
                                  bool targeted)
{
    if (!targeted) return info->heard && !info->library && info->action == SG_NONE;
    return event->target || (event->target_name && sg_store_find_chosen(&sim->store, event->target_name));
}

static sage_status send_to_session(sage_bus *caller, const sage_event *event)
{
    sg_driver *driver = caller->active->driver;
    sage_error cause;
    if (!driver->command(driver, event, &cause)) return SAGE_OK;
    return sg_bus_raise(caller, cause.status, "cannot send \"%s\": %s", event->type->name, cause.message);
}

sage_status sg_bus_enqueue(sage_bus *caller, const sage_event *event, bool targeted)
{
    sage_bus *bus = caller->active;
    sage_sim *sim = bus->sim;
    if (sim) sg_flush_batches(sim); // their events come first
    const sg_event_info *info = sg_schema_event(bus->schema, event->type);
    const sage_status status = check_emit(caller, info, event);
    if (status) return status;

    // During a replay or session, entities hear the recording or the agreed inputs, and nothing else.
    const bool outside = !sim || !sim->inside;
    const bool shut_out = outside && sg_bus_is_locked(bus);
    const bool in_session = shut_out && bus->driver->command;
    sage_event sent = *event;
    if (outside && info->declared->command && !sent.sender) {
        if (targeted)
            return sg_bus_raise(caller, SAGE_ERROR_INVALID,
                                "cannot send \"%s\" to a target: name the entity in a command's payload",
                                sent.type->name);
        if (in_session) return send_to_session(caller, &sent);
        sg_command_stamp(&sent);
    }
    if (in_session && sim && is_meant_for_entities(sim, info, &sent, targeted))
        return sg_bus_raise(
            caller, SAGE_ERROR_REFUSED,
            "cannot emit \"%s\": during a match only actions and commands reach entities from "
            "outside",
            sent.type->name);
    if (sim) complete_sender(&sim->store, &sent);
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

static sage_status emit(sage_entity self, sage_id target, bool targeted, const sage_event_type *type,
                        const void *payload)
{
    if (!self.sim) return SAGE_ERROR_NOT_FOUND;
    if (sg_may_change_unchecked(self.sim) &&
        sg_emit_quickly(self.sim, self.id, target, targeted, type, payload))
        return SAGE_OK;
    const sage_event event = {.type = type, .payload = payload, .sender = self.id, .target = target};
    return sg_bus_emit(&self.sim->own, &event, targeted);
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
