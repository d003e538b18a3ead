// Lets a client's listeners hear each event once, although its tick may be run many times.
#ifndef SAGE_SESSION_LISTENERS_H
#define SAGE_SESSION_LISTENERS_H

#include "bus/bus.h"

// What predicted listeners have heard of ticks that could still be run again. Each pair is a key, which
// stands for an event at a tick, and that tick.
typedef struct sg_hearsay {
    sg_pairs heard;
    sg_pairs doubted; // from undone ticks, sorted; the tick becomes zero once the event happens again
    sg_queue news;    // not yet passed on
} sg_hearsay;

// These return false if memory ran out.

// The ticks after this one are about to be run again.
bool sg_hearsay_doubt(sg_hearsay *hearsay, const sage_allocator *allocator, uint64_t tick);
// Adds to the news those of a tick's events that have not been heard.
bool sg_hearsay_sift(sg_hearsay *hearsay, const sage_bus *bus, const sg_queue *events, uint64_t tick);
// Queues events for a bus's outside subscribers.
bool sg_events_pass_on(sage_bus *bus, const sg_queue *events);

// Lets go of what no rollback can reach, once there is enough of it.
void sg_hearsay_settle(sg_hearsay *hearsay, uint64_t confirmed_tick);
void sg_hearsay_clear(sg_hearsay *hearsay);
void sg_hearsay_free(sg_hearsay *hearsay, const sage_allocator *allocator);

#endif
