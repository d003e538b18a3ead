// Recording and replay. A recording holds every change that entered a simulation from outside, and the
// hash of each step. Failures on this page are kept by the bus.
#ifndef SAGE_RECORDING_H
#define SAGE_RECORDING_H

#include <sage/snapshot.h>

SAGE_BEGIN_DECLS

// A recording being made.
typedef struct sage_recorder sage_recorder;

// Records the simulation on this bus from now on, and each one attached later. For a simulation with no
// shared bus pass sage_sim_bus. Fails with REFUSED inside a callback or if the bus is already being
// recorded or replayed, or with MEMORY.
SAGE_API sage_recorder *sage_recorder_create(sage_bus *bus);
// Stops recording, and frees what was recorded. Inside a callback it is refused, with a log line.
SAGE_API void sage_recorder_destroy(sage_recorder *recorder);
// Appends the recording so far, and carries on. Fails with REFUSED inside a callback, or with MEMORY, also
// if memory ran out earlier and left a gap.
SAGE_API sage_status sage_recorder_export(sage_recorder *recorder, sage_writer *writer);

// A recording being played.
typedef struct sage_replay sage_replay;

// Starts replaying a copy of the bytes. Until it is destroyed, events from outside reach only outside
// subscribers, and other changes from outside are refused. Fails with CORRUPT, MISMATCH naming the
// difference, REFUSED or MEMORY.
SAGE_API sage_replay *sage_replay_create(sage_bus *bus, const void *bytes, size_t size);
// Ends the replay. Inside a callback it is refused, with a log line.
SAGE_API void sage_replay_destroy(sage_replay *replay);

// Where sage_replay_step stopped.
typedef enum sage_replay_result {
    SAGE_REPLAY_STEPPED,
    SAGE_REPLAY_RESTORED,    // no step ran: it stopped after a restore, so that a rewind can be watched
    SAGE_REPLAY_NEEDS_LEVEL, // attach a simulation of sage_replay_level, then call again
    SAGE_REPLAY_FINISHED,
    SAGE_REPLAY_FAILED, // DIVERGED naming the tick, MISMATCH, CORRUPT, REFUSED or MEMORY
} sage_replay_result;

// Applies the recording up to and including its next step or restore, and checks a step's hash unless the
// replay is unverified.
SAGE_API sage_replay_result sage_replay_step(sage_replay *replay);
// The level that the recording is in, or waiting for.
SAGE_API const char *sage_replay_level(const sage_replay *replay);
// These give the steps replayed so far, and in all. After a restore ticks repeat, so they are not ticks.
SAGE_API uint64_t sage_replay_position(const sage_replay *replay);
SAGE_API uint64_t sage_replay_length(const sage_replay *replay);
// True if the recording is from an earlier SAGE_REVISION, and once it reaches a level that was recorded with
// physics that computes other bits. It then plays to its end, but no hash is checked.
SAGE_API bool sage_replay_is_unverified(const sage_replay *replay);
// How many recorded changes an unverified replay could not make so far, as when their entity was gone.
SAGE_API uint64_t sage_replay_skipped(const sage_replay *replay);

SAGE_END_DECLS

#endif
