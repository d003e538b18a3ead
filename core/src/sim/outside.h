// How recording, replay and sessions plug into a simulation, which knows none of them.
#ifndef SAGE_SIM_OUTSIDE_H
#define SAGE_SIM_OUTSIDE_H

#include "bus/bus.h"

#include <sage/snapshot.h>

// A *moment* is a point in a drain at which entities could tell whether a change from outside has been made.

// Is told of each step and drain, and of every change that enters from outside.
typedef struct sg_journal sg_journal;
struct sg_journal {
    void (*attach)(sg_journal *self);
    void (*begin_run)(sg_journal *self, bool is_step);
    void (*moment)(sg_journal *self);
    void (*end_run)(sg_journal *self, bool is_step);
    void (*snapshot)(sg_journal *self, sage_snapshot *snapshot);
    void (*restore)(sg_journal *self, const sage_snapshot *snapshot);

    void (*emit)(sg_journal *self, const sage_event *event, bool targeted);
    void (*spawn)(sg_journal *self, const sg_row *row);
    void (*despawn)(sg_journal *self, sage_id id);
    // Before the write. `states + offsets[c]` is the new state of each column in the mask.
    void (*set)(sg_journal *self, const sg_row *row, const sage_override *overrides, uint64_t columns,
                const uint8_t *states, const uint32_t *offsets);
    void (*call)(sg_journal *self, sage_id id, const sage_operation *operation, const void *arguments);
    void (*tag)(sg_journal *self, sage_id id, const char *tag, bool present);
    void (*enable)(sg_journal *self, sage_id id, uint32_t column, bool enabled);
    void (*timer)(sg_journal *self, sage_id id, sage_timer timer);
    void (*random)(sg_journal *self, uint64_t state);
};

// The only source of outside changes while it is on a bus: a replay or a session.
typedef struct sg_driver sg_driver;
struct sg_driver {
    bool replays;   // what it emits was heard by outside subscribers when it was recorded, and is not again
    bool feeding;   // it is making a change now
    bool one_level; // nobody would answer a request for another
    // Each may be NULL. The first is called as a drain begins and at each moment.
    void (*moment)(sg_driver *self, bool is_first);
    // Is offered each event that outside subscribers are about to hear, and returns true to keep it from
    // them. It is also offered those of a muted step.
    bool (*intercept)(sg_driver *self, const sg_record *record);
    // A session's: takes a checked command from outside, to put in a tick.
    sage_status (*command)(sg_driver *self, const sage_event *event, sage_error *error);
};

// Whether outside changes are refused now.
SG_INLINE bool sg_bus_is_locked(const sage_bus *bus)
{
    return bus->driver && !bus->driver->feeding;
}

// NULL if there is none, or nothing may be noticed.
SG_INLINE sg_journal *sg_journal_of(const sage_bus *bus)
{
    return bus->muted ? NULL : bus->journal;
}

SG_INLINE void sg_bus_moment(const sage_bus *bus, bool is_first)
{
    if (SG_UNLIKELY(bus->journal) && !bus->muted && !is_first) bus->journal->moment(bus->journal);
    if (SG_UNLIKELY(bus->driver) && !bus->muted && bus->driver->moment)
        bus->driver->moment(bus->driver, is_first);
}

SG_INLINE bool sg_is_profiled(const sage_bus *bus)
{
    return !bus->muted && (bus->observer.enter || bus->observer.leave);
}

SG_INLINE void sg_observe(const sage_bus *bus, void (*callback)(void *, const sage_behavior *),
                          const sg_column *column)
{
    if (callback && !bus->muted) callback(bus->observer.user, column->behavior);
}

#endif
