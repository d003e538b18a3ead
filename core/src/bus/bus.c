// Making and freeing a bus.
#include "bus/bus.h"

#include <sage/internal/hosting.h>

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
    if (bus->sim || bus->running || bus->journal || bus->driver) {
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

sage_bus_stats sage_bus_get_stats(const sage_bus *bus)
{
    sage_bus_stats stats = bus->active->stats;
    stats.waiting = bus->active->waiting.count;
    return stats;
}

uint32_t sg_bus_pass_limit(const sage_bus *bus)
{
    return bus->active->pass_limit;
}

void sg_bus_set_pass_limit(sage_bus *bus, uint32_t limit)
{
    bus->active->pass_limit = limit;
}
