// Lets a client's listeners hear each event once, although its tick may be run many times.
#ifndef SAGE_SESSION_EVENT_FILTER_H
#define SAGE_SESSION_EVENT_FILTER_H

#include "bus/bus.h"

// What predicted listeners have heard of ticks that could still be run again. Each pair is a key, which
// stands for an event at a tick, and that tick.
typedef struct sg_event_filter {
    sg_pairs heard;
    sg_pairs undone;  // from undone ticks, sorted; the tick becomes zero once the event happens again
    sg_queue pending; // not yet passed on
} sg_event_filter;

// These return false if memory ran out.

// The ticks after this one are about to be run again.
bool sg_event_filter_undo(sg_event_filter *filter, const sage_allocator *allocator, uint64_t tick);
// Adds to the pending events those of a tick's events that have not been heard. The commands of `player`
// were heard as they were sent.
bool sg_event_filter_add(sg_event_filter *filter, const sage_bus *bus, const sg_queue *events, uint64_t tick,
                         int player);
// Queues events for a bus's outside subscribers.
bool sg_events_pass_on(sage_bus *bus, const sg_queue *events);

// Lets go of what no rollback can reach, once there is enough of it.
void sg_event_filter_confirm(sg_event_filter *filter, uint64_t confirmed_tick);
void sg_event_filter_clear(sg_event_filter *filter);
void sg_event_filter_free(sg_event_filter *filter, const sage_allocator *allocator);

#endif
