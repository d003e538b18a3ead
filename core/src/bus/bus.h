// A bus: its queues, its subscribers other than entities, and its list of failures. Emitting and draining
// also involve entities, so they are in sim/.
//
// Every simulation embeds a bus. While it is attached its subscribers stay there, and delivery merges them
// with the shared bus's.
#ifndef SAGE_BUS_BUS_H
#define SAGE_BUS_BUS_H

#include "bus/queue.h"
#include "store/store.h"

#include <stdarg.h>

// All that calling an outside subscriber takes.
typedef struct sg_listener {
    void (*callback)(void *user, const sage_event *event);
    void *user;
    uint64_t token;
} sg_listener;

typedef struct sg_subscriber {
    sg_listener listener;
    // If it has this kind of callback, its listener is one that calls it.
    sage_reply (*receive)(void *user, const sage_event *event);
    void *user;
    uint64_t sequence;   // its place among subscribers
    uint64_t entity_key; // its place among entities: it hears after those with smaller keys
    uint32_t name;       // zero once torn down
    uint32_t generation;
    uint32_t next_free; // an index plus one
} sg_subscriber;

// Oldest first. Teardown leaves them, to be pruned on the next use.
typedef struct sg_listeners {
    SG_ARRAY(sg_listener) members;
    uint64_t pruned_at; // the bus's teardowns then
} sg_listeners;

// An outside subscriber, and the bus that it registered on.
typedef struct sg_subscriber_ref {
    const sage_bus *home; // NULL if there is none
    uint64_t token;
} sg_subscriber_ref;

// What a bus knows of the simulation whose entities hear it.
typedef struct sg_bus_entities {
    const sg_store *store;
    const char *name;
    // Called before a failure is listed, so that the list is in order. Returns the behavior that is running.
    const sage_behavior *(*before_failure)(sage_sim *sim);
} sg_bus_entities;

struct sage_bus {
    sg_queue waiting;
    sg_queue pass; // being delivered, so that it stays put while handlers emit
    uint32_t max_events, pass_limit;
    sage_schema *schema;
    sage_bus *active;         // itself, or the shared bus while its simulation is attached
    sage_bus *attached;       // the attached simulation's own bus, or NULL
    sage_sim *sim;            // whose entities hear it, or NULL
    sg_bus_entities entities; // all zero without `sim`
    bool is_own;              // embedded in `sim`

    bool running;       // a step or drain
    bool muted;         // a step is being tried out, so nothing outside may notice it
    bool out_of_memory; // memory ran out in a step since this was cleared, so its outcome proves nothing
    const sg_event_info *delivering;
    sg_subscriber_ref receiving; // being called
    sage_bus_stats stats;

    SG_ARRAY(sg_subscriber) subscribers;
    sg_listeners *listeners; // for each event type and phase, once anybody has subscribed
    sg_names ids;            // the value is a subscriber's index
    uint32_t first_free;
    uint64_t next_sequence, teardowns, minted;
    uint64_t comings_and_goings; // of its subscribers and the attached bus's

    // These outlast simulations, which is why they are here. See sim/outside.h.
    struct sg_journal *journal;
    struct sg_driver *driver;
    sage_observer observer;

    char torn_down_id[SAGE_NAME_SIZE]; // the receiver's id once it is torn down, since it may yet fail
    SG_ARRAY(sage_failure) failures;
    // The latest drain, step or advance's start in that list, and its count: more than are listed, if memory
    // ran out.
    size_t first_listed, failure_count;
    uint32_t gathering; // calls under way that keep the failures of all their steps
    sage_error first_failure, error;
    sage_allocator allocator;
    sage_logger logger;
};

// ---- bus.c ----

// On failure the bus can still be freed.
bool sg_bus_init(sage_bus *bus, const sage_bus_desc *desc);
void sg_bus_free(sage_bus *bus);

// ---- failures.c ----

// `caller` is the bus that the call was made on, which keeps the error.

// Keeps and logs the failure of a call, whose cause is already in caller->error.
sage_status sg_bus_raised(sage_bus *caller);
sage_status sg_bus_raise(sage_bus *caller, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Logs a callback's failure, and lists it if a step or drain is running.
void sg_bus_report(sage_bus *caller, sage_error cause, sage_id entity, const sage_behavior *behavior);
void sg_failures_clear(sage_bus *bus);
// The status of a finished step or drain, with its cause kept by `caller`.
sage_status sg_failures_result(sage_bus *caller);

// ---- subscribers.c ----

// The outside subscriber with this id, on the bus or the attached one. Its home is NULL if there is none.
sg_subscriber_ref sg_subscriber_named(const sage_bus *bus, const char *id);
// The id of the subscriber being called, or NULL.
const char *sg_receiver_id(const sage_bus *bus);
// NULL after teardown.
SG_INLINE sg_subscriber *sg_subscriber_of(const sage_bus *home, uint64_t token)
{
    if ((uint32_t)token >= home->subscribers.count) return NULL;
    sg_subscriber *subscriber = &home->subscribers.items[(uint32_t)token];
    return subscriber->name && subscriber->generation == token >> 32 ? subscriber : NULL;
}

void sg_listeners_prune(const sage_bus *home, sg_listeners *list);
// The pruned list, or NULL if it is empty.
SG_INLINE const sg_listeners *sg_listeners_of(const sage_bus *home, const sg_event_info *info, int phase)
{
    if (!home || !home->listeners) return NULL;
    sg_listeners *list = &home->listeners[(size_t)info->index * SG_PHASES + (size_t)phase];
    if (SG_UNLIKELY(list->pruned_at != home->teardowns)) sg_listeners_prune(home, list);
    return list->members.count ? list : NULL;
}
void sg_subscribers_free(sage_bus *bus);

#endif
