// The event bus. Emitting only queues; a drain delivers, oldest event first.
#ifndef SAGE_BUS_H
#define SAGE_BUS_H

#include <sage/game.h>

SAGE_BEGIN_DECLS

// What zero means in a sage_bus_desc.
#define SAGE_DEFAULT_PASS_LIMIT 100
#define SAGE_DEFAULT_MAX_EVENTS 4000000

// A queue of events, and those who hear them.
typedef struct sage_bus sage_bus;

// What sage_bus_create takes. Only `schema` is needed.
typedef struct sage_bus_desc {
    sage_schema *schema;
    uint32_t pass_limit; // waves of events in one drain
    uint32_t max_events; // events waiting at once
    sage_allocator allocator;
    sage_logger logger;
} sage_bus_desc;

// Makes a bus that outlives simulations, as an engine's does. Fails with INVALID or MEMORY.
SAGE_API sage_bus *sage_bus_create(const sage_bus_desc *desc, sage_error *error);
// Frees the bus. Destroy its simulations, recorder and replay first.
SAGE_API void sage_bus_destroy(sage_bus *bus);
// The cause of the latest failed call.
SAGE_API const sage_error *sage_bus_error(const sage_bus *bus);
// The declarations that the bus was made for.
SAGE_API sage_schema *sage_bus_schema(const sage_bus *bus);
// The simulation whose entities hear this bus, or NULL.
SAGE_API sage_sim *sage_bus_sim(const sage_bus *bus);

// Queues a copy. A target id wins over a target name. Fails with NOT_FOUND for an undeclared type,
// INVALID for a bad payload or an empty name, LIMIT for an overlong name or a full queue, or MEMORY.
SAGE_API sage_status sage_bus_emit(sage_bus *bus, const sage_event *event);

// Undoes one registration. It is a plain value, good for as long as its bus exists.
typedef struct sage_token {
    sage_bus *bus; // NULL if the registration failed
    uint64_t number;
} sage_token;

// A listener outside the simulation. It also hears every event addressed to its id.
typedef struct sage_subscriber {
    const char *id;
    sage_reply (*receive)(void *user, const sage_event *event);
    void *user;
    const char *const *subscriptions; // exact types or "prefix:*", ended by NULL
} sage_subscriber;

// Adds a subscriber. Fails with EXISTS if a subscriber or entity has the id, NOT_FOUND if a subscription
// matches no declared type, INVALID, LIMIT for an overlong id, or MEMORY.
SAGE_API sage_token sage_bus_register(sage_bus *bus, const sage_subscriber *subscriber);
// Registers a callback under a minted id. Fails as sage_bus_register does.
SAGE_API sage_token sage_bus_on(sage_bus *bus, const char *subscription,
                                void (*callback)(void *user, const sage_event *event), void *user);
// The subscriber hears nothing more. Harmless on a used or failed token.
SAGE_API void sage_token_teardown(sage_token token);
// The subscriber's id, or NULL after teardown.
SAGE_API const char *sage_token_id(sage_token token);

// Delivers until nothing waits. Fails with REFUSED inside a callback. Otherwise it always finishes, and
// returns the status of the first failure that sage_bus_failures lists.
SAGE_API sage_status sage_bus_drain(sage_bus *bus);

// From inside a subscriber's callback: adds a failure to the drain's list. Returns SAGE_PASS.
SAGE_API sage_reply sage_bus_fail(sage_bus *bus, const char *format, ...) SAGE_PRINTF(2);

// One failed callback of a drain or step.
typedef struct sage_failure {
    sage_status status;     // CALLBACK, or LIMIT for the pass limit, or what a refused call gave
    const char *event;      // the type being delivered, or NULL
    const char *subscriber; // its id; "Class#id" for an entity with no chosen id; or NULL
    sage_id entity;
    const char *behavior; // or NULL
    const char *message;
} sage_failure;

// Every failure of the latest drain, step, advance or frame, in order. One that runs several steps lists
// those of all its steps. Valid until the next one.
SAGE_API const sage_failure *sage_bus_failures(const sage_bus *bus, size_t *count);

// Counts since the bus was made.
typedef struct sage_bus_stats {
    uint64_t waiting;   // in the queue now
    uint64_t delivered; // events taken from the queue, however many heard each
    uint64_t dropped;   // of those, the ones whose target was unknown
} sage_bus_stats;
// The counts now.
SAGE_API sage_bus_stats sage_bus_get_stats(const sage_bus *bus);

// A debugging tap. Its callbacks are optional, and must change nothing.
typedef struct sage_observer {
    void (*on_event)(void *user, const sage_event *event);    // every event, targeted ones too
    void (*enter)(void *user, const sage_behavior *behavior); // around each update and handler
    void (*leave)(void *user, const sage_behavior *behavior);
    void *user;
} sage_observer;
// Replaces the observer; NULL removes it. Fails with REFUSED inside a callback.
SAGE_API sage_status sage_bus_observe(sage_bus *bus, const sage_observer *observer);

SAGE_END_DECLS

#endif
