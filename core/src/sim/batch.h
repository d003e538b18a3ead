#ifndef SAGE_SIM_BATCH_H
#define SAGE_SIM_BATCH_H

#include "sim/sim.h"

#include <sage/batch.h>

struct sage_batch {
    sage_sim *sim;
    const uint64_t *keys;
    size_t count;
    const sg_row *first;
    const sage_behavior *behavior;
    sage_writer *outbox; // on a worker, where calls wait to be made by the simulation's own thread
};

typedef enum sg_batch_call { SG_BATCH_EMIT, SG_BATCH_SEND, SG_BATCH_DESPAWN, SG_BATCH_FAIL } sg_batch_call;

// `data` is the payload or the message.
sage_status sg_batch_defer(const sage_batch *batch, sg_batch_call call, size_t index, sage_id target,
                           const sage_event_type *type, const void *data);

// The chunk's own epoch is set beforehand, since workers may share a chunk.
SG_INLINE void *sg_batch_edit(const sage_batch *batch, const sg_column *column)
{
    if (column->epochs) sg_rows_mark_written(&batch->sim->store, batch->first, column, batch->count);
    return sg_row_state(batch->first, column);
}

SG_INLINE void sg_batch_call_behavior(sage_batch *batch, const sg_column *column, const sage_event *event)
{
    void *states = sg_batch_edit(batch, column);
    if (event)
        column->behavior->on_event_batch(batch, states, batch->count, event);
    else
        column->behavior->update_batch(batch, states, batch->count);
}

// ---- workers.c ----

// Notes a run for sg_workers_run. False if it must be run here and now instead.
bool sg_workers_take(sage_sim *sim, const sg_run *run);
// Runs the noted runs, across the workers if there are enough rows to pay for waking them.
void sg_workers_run(sage_sim *sim);
// Runs its behaviors on this thread.
void sg_batch_run_all(sage_sim *sim, const sg_run *run);

#endif
