// The log inside a recording: the manifest, then entries of a kind byte, a size and a body.
//
// Outside subscribers can change a simulation in the middle of a drain. Such a change follows an AT entry
// that counts the moments so far: see sim/outside.h.
//
// Each change but RANDOM starts with its subject: an id, and unless that is zero a class and a chosen id, by
// which an unverified replay knows the entity. Format 1 has only the id, and none for EMIT and SPAWN.
#ifndef SAGE_RECORDING_LOG_H
#define SAGE_RECORDING_LOG_H

#include "base/bytes.h"
#include "sim/sim.h"

#include <sage/recording.h>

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
    SG_ENTRY_ENABLE = 16, // column, u8 whether it is enabled
} sg_entry;

extern const sg_format sg_recording_format;

// Refuses a second recorder or replay on one bus.
sage_status sg_recording_admit(sage_bus *caller, const char *what);

#endif
