// Opening exported snapshots and recordings in tests.
#ifndef SAGE_TEST_STORED_H
#define SAGE_TEST_STORED_H

#include "arena_runs.h"

typedef struct outcome {
    sage_status status;
    bool unverified;
    uint64_t steps, skipped;
} outcome;

outcome open_snapshot(sage_sim *sim, const sage_writer *bytes);
outcome play(sage_sim *sim, const sage_writer *bytes);
// Exports the recording, and destroys both.
sage_writer finish(sage_sim *sim, sage_recorder *recorder);
sage_sim *logged_sim(sage_sim_desc desc, test_log *log);
// Opens unverified bytes once for each allocation, with that one failing. Frees them.
void fail_each_allocation(sage_sim_desc desc, sage_writer bytes,
                          outcome (*open)(sage_sim *sim, const sage_writer *bytes));

// Stands for a build of physics. Its user is a `const uint64_t *`, which is its fingerprint.
extern const sage_system test_physics;
#define WITH_PHYSICS(fingerprint)                              \
    .extension = &test_physics, .extension_user = (uint64_t[]) \
    {                                                          \
        fingerprint                                            \
    }

#endif
