// Failed calls, and the list of what failed in a step or drain.
#include "bus/bus.h"

#include <sage/internal/failures.h>

#include <stdio.h>

static void list_failure(sage_bus *bus, sage_failure failure)
{
    const size_t message_size = strlen(failure.message) + 1;
    const size_t subscriber_size = failure.subscriber ? strlen(failure.subscriber) + 1 : 0;
    if (!SG_RESERVE_MORE(&bus->allocator, bus->failures, 1)) return;
    char *texts = sage_allocate(&bus->allocator, 1, message_size + subscriber_size);
    if (!texts) return;
    failure.message = memcpy(texts, failure.message, message_size);
    if (failure.subscriber)
        failure.subscriber = memcpy(texts + message_size, failure.subscriber, subscriber_size);
    SG_PUSH(bus->failures) = failure;
}

static void describe(const sage_failure *failure, sage_error *error)
{
    char place[SAGE_MESSAGE_SIZE / 2] = "";
    if (failure->subscriber) sg_text_list(place, sizeof place, failure->subscriber);
    if (failure->behavior) sg_text_list(place, sizeof place, failure->behavior);
    if (failure->event) sg_text_list(place, sizeof place, failure->event);
    sage_error_set(error, failure->status, "%s%s%s", place, *place ? ": " : "", failure->message);
}

void sg_bus_report(sage_bus *caller, sage_error cause, sage_id entity, const sage_behavior *behavior)
{
    sage_bus *bus = caller->active;
    if (bus->sim) (void)bus->entities.before_failure(bus->sim);
    bus->out_of_memory |= cause.status == SAGE_ERROR_MEMORY;
    if (bus->muted) return;
    char name[2 * SAGE_NAME_SIZE];
    if (entity) sg_store_describe(bus->entities.store, entity, name, sizeof name);
    const sage_failure failure = {
        .status = cause.status,
        .event = bus->delivering ? bus->delivering->declared->name : NULL,
        .subscriber = entity ? name : sg_receiver_id(bus),
        .entity = entity,
        .behavior = behavior ? behavior->name : NULL,
        .message = cause.message,
    };
    sage_error described;
    describe(&failure, &described);
    sage_log(&caller->logger, SAGE_LOG_ERROR, failure.status, "%s", described.message);
    if (!bus->running) return;
    if (!bus->failure_count++) bus->first_failure = described;
    list_failure(bus, failure);
}

sage_status sg_bus_raised(sage_bus *caller)
{
    const sage_bus *bus = caller->active;
    const sage_error cause = caller->error;
    // A step that lost something to a limit is not the step that other peers ran, so it must not pass.
    if (bus->running && (cause.status == SAGE_ERROR_MEMORY || cause.status == SAGE_ERROR_LIMIT)) {
        sg_bus_report(caller, cause, 0, bus->sim ? bus->entities.before_failure(bus->sim) : NULL);
        caller->error = cause; // batches may have failed meanwhile
    } else if (!bus->muted) {
        sage_log(&caller->logger, SAGE_LOG_ERROR, cause.status, "%s", cause.message);
    }
    return cause.status;
}

sage_status sg_bus_raise(sage_bus *caller, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&caller->error, status, format, arguments);
    va_end(arguments);
    return sg_bus_raised(caller);
}

sage_reply sage_bus_fail(sage_bus *bus, const char *format, ...)
{
    sage_error cause;
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&cause, SAGE_ERROR_CALLBACK, format, arguments);
    va_end(arguments);
    sg_bus_report(bus, cause, 0, NULL);
    return SAGE_PASS;
}

const sage_failure *sage_bus_failures(const sage_bus *bus, size_t *count)
{
    bus = bus->active;
    *count = bus->failures.count - bus->first_listed;
    return *count ? bus->failures.items + bus->first_listed : bus->failures.items;
}

void sg_failures_clear(sage_bus *bus)
{
    while (!bus->gathering && bus->failures.count)
        sage_free(&bus->allocator, (void *)bus->failures.items[--bus->failures.count].message);
    bus->first_listed = bus->failures.count;
    bus->failure_count = 0;
}

sg_gathering sg_failures_begin_gathering(sage_bus *bus)
{
    bus = bus->active;
    sg_failures_clear(bus);
    bus->gathering++;
    return (sg_gathering){bus, bus->first_listed};
}

void sg_failures_end_gathering(sg_gathering gathering)
{
    gathering.bus->gathering--;
    gathering.bus->first_listed = gathering.first;
}

sage_status sg_failures_result(sage_bus *caller)
{
    const sage_bus *bus = caller->active;
    if (!bus->failure_count) return SAGE_OK;
    if (bus->failures.count - bus->first_listed == bus->failure_count)
        describe(&bus->failures.items[bus->first_listed], &caller->error);
    else
        caller->error = bus->first_failure;
    if (bus->failure_count > 1)
        sage_error_set(&caller->error, caller->error.status, "%s (and %zu more)", caller->error.message,
                       bus->failure_count - 1);
    return caller->error.status;
}
