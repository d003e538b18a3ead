// Joining a simulation to a shared bus, and taking it back.
#include "sim/emit.h"

bool sage_sim_is_attached(const sage_sim *sim)
{
    return sim->bus != &sim->own;
}

static sage_status refuse_clashes(sage_sim *sim, const sage_bus *shared)
{
    char clashes[SAGE_MESSAGE_SIZE - 80] = "";
    for (size_t i = 0; i < shared->subscribers.count; i++) {
        const uint32_t name = shared->subscribers.items[i].name;
        const char *id = name ? sg_name_at(&shared->ids, name)->text : NULL;
        if (id && (sg_names_find(&sim->own.ids, 0, id) || sg_store_find_chosen(&sim->store, id)))
            sg_text_list(clashes, sizeof clashes, id);
    }
    if (!*clashes) return SAGE_OK;
    return sg_sim_raise(sim, SAGE_ERROR_EXISTS, "cannot attach, because the bus already has these ids: %s",
                        clashes);
}

static sage_status prepare_to_attach(sage_sim *sim, sage_bus *shared)
{
    const sg_queue *waiting = &sim->own.waiting;
    if (sg_bus_is_busy(shared) || sg_bus_is_busy(&sim->own))
        return sg_sim_raise(sim, SAGE_ERROR_REFUSED, "attaching is refused inside a callback");
    if (shared->sim)
        return sg_sim_raise(sim, SAGE_ERROR_REFUSED, "cannot attach while \"%s\" is attached",
                            shared->sim->name);
    if (sim->own.journal || sim->own.driver)
        return sg_sim_raise(sim, SAGE_ERROR_REFUSED,
                            "cannot attach while its own bus is recorded, replayed or in a session");
    if (shared->waiting.count + waiting->count > shared->max_events)
        return sg_sim_raise(sim, SAGE_ERROR_LIMIT, "cannot attach: more than %u events would be waiting",
                            shared->max_events);
    if (!SG_RESERVE_MORE(&shared->allocator, shared->waiting.bytes, waiting->bytes.count))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while attaching");
    return refuse_clashes(sim, shared);
}

// Everything of the simulation's becomes newer than the shared bus's subscribers, in the order it had.
static void order_after(sage_bus *own, sage_bus *shared)
{
    uint64_t oldest = own->next_sequence;
    for (size_t i = 0; i < own->subscribers.count; i++)
        if (own->subscribers.items[i].name && own->subscribers.items[i].sequence < oldest)
            oldest = own->subscribers.items[i].sequence;
    for (size_t i = 0; i < own->subscribers.count; i++)
        own->subscribers.items[i].sequence += shared->next_sequence - oldest;
    shared->next_sequence += own->next_sequence - oldest;
    for (size_t i = 0; i < shared->subscribers.count; i++) shared->subscribers.items[i].entity_key = 0;
}

sage_status sage_sim_attach(sage_sim *sim)
{
    sage_bus *shared = sim->shared;
    if (!shared || sage_sim_is_attached(sim)) return SAGE_OK;
    const sage_status status = prepare_to_attach(sim, shared);
    if (status) return status;
    order_after(&sim->own, shared);
    sg_queue_add_all(&shared->waiting, &sim->own.waiting);
    sg_queue_clear(&sim->own.waiting);
    sim->bus = sim->own.active = shared;
    sg_outlet_connect(sim);
    shared->sim = sim;
    shared->attached = &sim->own;
    shared->entities = sim->own.entities;
    if (shared->journal) shared->journal->attach(shared->journal);
    return SAGE_OK;
}

static bool is_for_an_entity(const sage_sim *sim, const sg_record *record)
{
    if (!(record->flags & SG_TO_NAME)) return record->flags & SG_TO_ID;
    return sg_store_find_chosen(&sim->store, sg_record_event(sim->store.schema, record).target_name);
}

// `own` has room for the simulation's events, or is NULL to drop them.
static void leave(sage_sim *sim, sg_queue *own)
{
    sage_bus *shared = sim->bus;
    const sg_queue before = shared->waiting;
    sg_queue_clear(&shared->waiting);
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(&before, &offset));) {
        if (!(record->flags & SG_OWN) && !is_for_an_entity(sim, record))
            sg_queue_add_record(&shared->waiting, record, record->flags);
        else if (record->flags & SG_OWN && own)
            sg_queue_add_record(own, record, record->flags);
    }
    sim->own.next_sequence = shared->next_sequence;
    sim->bus = sim->own.active = &sim->own;
    sg_outlet_connect(sim);
    shared->sim = NULL;
    shared->attached = NULL;
    shared->entities = (sg_bus_entities){0};
}

sage_status sage_sim_detach(sage_sim *sim)
{
    if (!sage_sim_is_attached(sim)) return SAGE_OK;
    const sage_status status = sg_bus_require_idle(&sim->own, "detaching");
    if (status) return status;
    if (!SG_RESERVE(&sim->own.allocator, sim->own.waiting.bytes, sim->bus->waiting.bytes.count))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while detaching");
    leave(sim, &sim->own.waiting);
    return SAGE_OK;
}

void sg_sim_abandon_bus(sage_sim *sim)
{
    if (sage_sim_is_attached(sim)) leave(sim, NULL);
}

bool sg_sim_is_held_to_level(const sage_sim *sim)
{
    return sim->bus->driver && sim->bus->driver->one_level;
}
