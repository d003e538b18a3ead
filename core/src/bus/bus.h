// A bus. Every simulation embeds one; while it is attached, its subscribers stay where they are and
// delivery merges them with the shared bus's.
#ifndef SAGE_BUS_BUS_H
#define SAGE_BUS_BUS_H

#include "bus/queue.h"

#include <sage/recording.h>

#include <stdarg.h>

// All that calling an outside subscriber takes. It has one of the two functions.
typedef struct sg_listener {
    void (*callback)(void *user, const sage_event *event);
    sage_reply (*receive)(void *user, const sage_event *event);
    void *user;
    uint64_t token;
} sg_listener;

typedef struct sg_subscriber {
    sg_listener listener;
    uint64_t sequence; // its place among subscribers
    uint64_t mark;     // its place among entities: it hears after those with smaller keys
    uint32_t name;     // zero once torn down
    uint32_t generation;
    uint32_t next_free; // an index plus one
} sg_subscriber;

// Oldest first. Teardown leaves them, to be pruned on the next use.
typedef struct sg_listeners {
    SG_ARRAY(sg_listener) members;
    uint64_t pruned_at; // the bus's teardowns then
} sg_listeners;

// An outside subscriber, and the bus that it registered on.
typedef struct sg_receiver {
    const sage_bus *home; // NULL if there is none
    uint64_t token;
} sg_receiver;

struct sage_bus {
    sg_queue waiting;
    sg_queue pass; // being delivered, so that it stays put while handlers emit
    uint32_t max_events, pass_limit;
    sage_schema *schema;
    sage_bus *active; // itself, or the shared bus while its simulation is attached
    sage_sim *sim;    // whose entities hear it
    bool is_own;      // embedded in `sim`

    bool running; // a step or drain
    bool muted;   // a rehearsal, which nothing outside may notice
    bool starved; // memory ran out in a step since this was cleared, so its outcome proves nothing
    const sg_event_info *delivering;
    sg_receiver receiving; // being called
    sage_bus_stats stats;

    SG_ARRAY(sg_subscriber) subscribers;
    sg_listeners *listeners; // for each event type and phase, once anybody has subscribed
    sg_names ids;            // the value is a subscriber's index
    uint32_t first_free;
    uint64_t next_sequence, teardowns, minted;

    sage_recorder *recorder;
    sage_replay *replay;
    bool scripted;   // the replay is running this step or drain
    bool injecting;  // the replay is making this change
    uint64_t moment; // how far this step or drain has got, as entities see it
    bool sealed;     // a session runs the simulation, so nothing else from outside may change it
    sg_queue *tap;   // while set, it gets the simulation's events in the place of outside subscribers
    sage_observer observer;

    char departed[SAGE_NAME_SIZE]; // the receiver's id once it is torn down, since it may yet fail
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
// `door` is the bus that the caller holds, which keeps any error. sg_bus_enqueue skips the checks on who
// is calling, for batches.
sage_status sg_bus_emit(sage_bus *door, const sage_event *event, bool targeted);
sage_status sg_bus_enqueue(sage_bus *door, const sage_event *event, bool targeted);
// Refuses `what` inside a callback.
sage_status sg_bus_require_idle(sage_bus *door, const char *what);

// ---- failures.c ----

// Keeps and logs the failure of a call, whose cause is already in door->error.
sage_status sg_bus_raised(sage_bus *door);
sage_status sg_bus_raise(sage_bus *door, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// Logs a callback's failure, and lists it if a step or drain is running.
void sg_bus_report(sage_bus *door, const sage_error *cause, sage_id entity, const sage_behavior *behavior);
void sg_failures_clear(sage_bus *bus);
// The status of a finished step or drain, with its cause kept by `door`.
sage_status sg_failures_result(sage_bus *door);

// ---- subscribers.c ----

// The outside subscriber with this id, on the bus or its guest. Its home is NULL if there is none.
sg_receiver sg_subscriber_named(const sage_bus *bus, const char *id);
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

// ---- deliver.c ----

// Delivers pass after pass. The caller has set `running`.
void sg_bus_deliver(sage_bus *bus);
// A whole drain, with no check on who asks.
void sg_bus_run_drain(sage_bus *bus);

// ---- attach.c ----

// Detaches a simulation that is about to be destroyed, dropping its events.
void sg_sim_abandon_bus(sage_sim *sim);

#endif
