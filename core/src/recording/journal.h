// The log inside a recording: the manifest, then entries of a kind byte, a size and a body.
//
// Outside subscribers can change a simulation in the middle of a drain. Such a change follows an AT entry
// that gives its moment: a count of the points at which entities could tell the difference.
//
// Each change but RANDOM starts with its subject: an id, and unless that is zero a class and a chosen id, by
// which an unverified replay knows the entity. Format 1 has only the id, and none for EMIT and SPAWN.
#ifndef SAGE_RECORDING_JOURNAL_H
#define SAGE_RECORDING_JOURNAL_H

#include "base/bytes.h"
#include "sim/sim.h"

// These numbers are stored.
typedef enum sg_entry {
    SG_ENTRY_SIMULATION = 1, // level name, exported snapshot
    SG_ENTRY_STEP = 2,       // then changes made during it, then END with the hash
    SG_ENTRY_DRAIN = 3,      // the same, with an empty END
    SG_ENTRY_END = 4,
    SG_ENTRY_AT = 5,
    SG_ENTRY_RESTORE = 6, // exported snapshot
    SG_ENTRY_REWIND = 7,  // the place in this log at which the restored snapshot was taken
    SG_ENTRY_EMIT = 8,
    SG_ENTRY_SPAWN = 9,
    SG_ENTRY_DESPAWN = 10,
    SG_ENTRY_SET = 11, // columns; for each, the leaves written after their distance from the last, then zero
    SG_ENTRY_CALL = 12,
    SG_ENTRY_TAG = 13,
    SG_ENTRY_TIMER = 14, // zero ticks stop it
    SG_ENTRY_RANDOM = 15,
} sg_entry;

extern const sg_format sg_recording_format;

// Refuses a second recorder or replay on one bus.
sage_status sg_journal_admit(sage_bus *door, const char *what);

void sg_journal_simulation(sage_recorder *recorder);
void sg_journal_begin(sage_recorder *recorder, sg_entry step_or_drain);
void sg_journal_end_step(sage_recorder *recorder, uint64_t hash);
void sg_journal_end_drain(sage_recorder *recorder);
void sg_journal_mark(const sage_recorder *recorder, sage_snapshot *snapshot);
void sg_journal_restore(sage_recorder *recorder, const sage_snapshot *snapshot);
void sg_journal_emit(sage_recorder *recorder, const sage_event *event, bool targeted);
void sg_journal_spawn(sage_recorder *recorder, const sg_row *row);
void sg_journal_despawn(sage_recorder *recorder, sage_id id);
// Call before the write. `states + offsets[c]` is the new state of each column in the mask.
void sg_journal_set(sage_recorder *recorder, const sg_row *row, const sage_override *overrides,
                    uint64_t columns, const uint8_t *states, const uint32_t *offsets);
void sg_journal_call(sage_recorder *recorder, sage_id id, const sage_operation *operation,
                     const void *arguments);
void sg_journal_tag(sage_recorder *recorder, sage_id id, const char *tag, bool present);
void sg_journal_timer(sage_recorder *recorder, sage_id id, sage_timer timer);
void sg_journal_random(sage_recorder *recorder, uint64_t state);

// Makes the recorded changes that belong to the bus's current moment.
void sg_replay_inject(sage_replay *replay);

SG_INLINE void sg_journal_begin_moments(sage_bus *bus)
{
    bus->moment = 0;
    if (bus->scripted && !bus->muted) sg_replay_inject(bus->replay);
}

SG_INLINE void sg_journal_moment(sage_bus *bus)
{
    bus->moment++;
    if (SG_UNLIKELY(bus->scripted) && !bus->muted) sg_replay_inject(bus->replay);
}

#endif
