// A bus's life, and emitting.
#include "recording/journal.h"
#include "sim/sim.h"

enum { FIRST_QUEUE_BYTES = 1024 };

bool sg_bus_init(sage_bus *bus, const sage_bus_desc *desc)
{
    bus->max_events = desc->max_events ? desc->max_events : SAGE_DEFAULT_MAX_EVENTS;
    bus->pass_limit = desc->pass_limit ? desc->pass_limit : SAGE_DEFAULT_PASS_LIMIT;
    bus->schema = sg_schema_retain(desc->schema);
    bus->active = bus;
    bus->allocator = desc->allocator;
    bus->logger = desc->logger;
    return SG_RESERVE(&bus->allocator, bus->waiting.bytes, FIRST_QUEUE_BYTES) &&
           SG_RESERVE(&bus->allocator, bus->pass.bytes, FIRST_QUEUE_BYTES);
}

void sg_bus_free(sage_bus *bus)
{
    sg_subscribers_free(bus);
    sg_failures_clear(bus);
    sage_free(&bus->allocator, bus->failures.items);
    sage_free(&bus->allocator, bus->waiting.bytes.items);
    sage_free(&bus->allocator, bus->pass.bytes.items);
    sage_schema_destroy(bus->schema);
}

sage_bus *sage_bus_create(const sage_bus_desc *desc, sage_error *error)
{
    if (!desc || !desc->schema) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a bus needs a schema");
        return NULL;
    }
    sage_bus *bus = sage_allocate(&desc->allocator, 1, sizeof *bus);
    if (bus && sg_bus_init(bus, desc)) return bus;
    sage_bus_destroy(bus);
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a bus");
    return NULL;
}

void sage_bus_destroy(sage_bus *bus)
{
    if (!bus) return;
    if (bus->sim || bus->running || bus->recorder || bus->replay || bus->sealed) {
        sg_bus_raise(
            bus, SAGE_ERROR_REFUSED,
            "a bus cannot be destroyed while a simulation, recorder, replay, session or drain uses it");
        return;
    }
    const sage_allocator allocator = bus->allocator;
    sg_bus_free(bus);
    sage_free(&allocator, bus);
}

const sage_error *sage_bus_error(const sage_bus *bus)
{
    return &bus->error;
}

sage_schema *sage_bus_schema(const sage_bus *bus)
{
    return bus->schema;
}

sage_sim *sage_bus_sim(const sage_bus *bus)
{
    return bus->sim;
}

bool sg_bus_is_busy(const sage_bus *bus)
{
    return bus->active->running || (bus->sim && bus->sim->inside);
}

sage_status sg_bus_require_idle(sage_bus *door, const char *what)
{
    if (!sg_bus_is_busy(door)) return SAGE_OK;
    return sg_bus_raise(door, SAGE_ERROR_REFUSED, "%s is refused inside a callback", what);
}

sage_bus_stats sage_bus_get_stats(const sage_bus *bus)
{
    sage_bus_stats stats = bus->active->stats;
    stats.waiting = bus->active->waiting.count;
    return stats;
}

void sg_sim_visit_waiting(const sage_sim *sim, void (*visit)(void *user, const sage_event *event), void *user)
{
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(&sim->bus->waiting, &offset));) {
        const sage_event event = sg_record_event(sim->bus->schema, record);
        const bool to_nobody = record->flags & SG_TO_ID && !event.target;
        if (record->flags & SG_FOR_ENTITIES && !to_nobody) visit(user, &event);
    }
}

sage_status sage_bus_observe(sage_bus *bus, const sage_observer *observer)
{
    const sage_status status = sg_bus_require_idle(bus, "changing the observer");
    if (!status) bus->active->observer = observer ? *observer : (sage_observer){0};
    return status;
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

static sage_status check_emit(sage_bus *door, const sg_event_info *info, const sage_event *event)
{
    if (!event->type) return sg_bus_raise(door, SAGE_ERROR_INVALID, "an event needs a type");
    if (!info)
        return sg_bus_raise(door, SAGE_ERROR_NOT_FOUND, "the event type \"%s\" is not in the game's table",
                            event->type->name);
    sage_error cause;
    if (sg_event_check(info, event, &cause))
        return sg_bus_raise(door, cause.status, "cannot emit \"%s\": %s", event->type->name, cause.message);
    if (door->active->waiting.count >= door->active->max_events)
        return sg_bus_raise(door, SAGE_ERROR_LIMIT,
                            "cannot emit \"%s\": %u events are waiting, which is the limit",
                            event->type->name, door->active->max_events);
    return SAGE_OK;
}

sage_status sg_bus_enqueue(sage_bus *door, const sage_event *event, bool targeted)
{
    sage_bus *bus = door->active;
    sage_sim *sim = bus->sim;
    const sg_event_info *info = sg_schema_event(bus->schema, event->type);
    const sage_status status = check_emit(door, info, event);
    if (status) return status;
    sage_event sent = *event;
    if (sim) complete_sender(&sim->store, &sent);

    // During a replay or session, entities hear the recording or the agreed inputs, and nothing else.
    const bool outside = !sim || !sim->inside;
    const bool shut_out = outside && (bus->sealed || (bus->replay && !bus->injecting));
    unsigned audience = 0;
    if (!shut_out && (targeted || info->heard)) audience |= SG_FOR_ENTITIES;
    if (!(outside && bus->injecting) && (!targeted || (!sent.target && sent.target_name)))
        audience |= SG_FOR_OUTSIDE;
    const bool latches = sim && outside && !shut_out && info->action != SG_NONE;

    if ((latches && !sg_actions_reserve(&sim->store, ((const sage_action_value *)sent.payload)->player)) ||
        (audience && !sg_queue_add(&bus->waiting, &bus->allocator, info, &sent, targeted,
                                   audience | (door->is_own ? SG_OWN : 0) | (shut_out ? SG_LIVE : 0))))
        return sg_bus_raise(door, SAGE_ERROR_MEMORY, "out of memory while emitting \"%s\"", sent.type->name);
    if (latches) sg_actions_latch(&sim->store, info, &sent);
    if (sim && outside && bus->recorder && (latches || audience & SG_FOR_ENTITIES))
        sg_journal_emit(bus->recorder, &sent, targeted);
    return SAGE_OK;
}

sage_status sg_bus_emit(sage_bus *door, const sage_event *event, bool targeted)
{
    sage_sim *sim = door->sim;
    if (sim && sim->frozen)
        return sg_bus_raise(door, SAGE_ERROR_REFUSED, "a batch or restore hook cannot emit this way");
    if (sim) sg_settle(sim);
    return sg_bus_enqueue(door, event, targeted);
}

sage_status sage_bus_emit(sage_bus *bus, const sage_event *event)
{
    return sg_bus_emit(bus, event, event->target || event->target_name);
}
