// What the files of this folder call in each other. It makes the engine and runs its frames, from the folders
// below.
#ifndef SG_ENGINE_H
#define SG_ENGINE_H

#include "level/manager.h"
#include "state/engine.h"
#include "world/probe.h"

// Ends with NULL.
extern const sg_presentation *const sg_presentations[];

// Tell the presentations and the profiler. `may_be_last` is whether the frame may end after this step.
void sg_engine_begin_step(sage_engine *engine, bool may_be_last);
void sg_engine_end_step(sage_engine *engine);
void sg_engine_run_step_callbacks(sage_engine *engine);

// What came of the time for one step.
typedef enum sg_step_result { SG_STEP_RAN, SG_STEP_REWOUND, SG_STEP_IDLE } sg_step_result;

sg_step_result sg_engine_replay_step(sage_engine *engine);
// In a match, this takes the place of a frame's steps and drain.
void sg_match_frame(sage_engine *engine, double elapsed);
// As the engine is destroyed.
void sg_match_destroy(sage_engine *engine);
sage_status sg_new_identity(uint64_t *identity, sage_error *error);
// The identity that this installation has in a server's room, which is made and stored the first time.
sage_status sg_remembered_identity(sage_engine *engine, const char *server, const char *room,
                                   uint64_t *identity, sage_error *error);

#endif
