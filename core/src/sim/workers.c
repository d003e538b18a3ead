// Spreads large batch runs over the caller's worker threads.
//
// Each job takes consecutive runs in their usual order, and only notes what its batches emit. Making
// those calls afterwards, job by job, is then exactly what one thread would have done.
#include "sim/batch.h"

// Fewer rows than this cost less than waking a thread.
enum { MIN_ROWS_IN_A_JOB = 16384 };

typedef struct note {
    sg_batch_call call;
    uint32_t size; // of the data that follows
    const uint64_t *keys;
    size_t count, index;
    const sage_behavior *behavior;
    const sage_event_type *type;
    sage_id target;
} note;

sage_status sg_batch_defer(const sage_batch *batch, sg_batch_call call, size_t index, sage_id target,
                           const sage_event_type *type, const void *data)
{
    const sg_event_info *info = type && data ? sg_schema_event(batch->sim->store.schema, type) : NULL;
    const size_t size = data && call == SG_BATCH_FAIL ? strlen(data) + 1 : info ? info->size : 0;
    const note noted = {call,  (uint32_t)size,  batch->keys, batch->count,
                        index, batch->behavior, type,        target};
    sage_write_bytes(batch->outbox, &noted, sizeof noted);
    sage_write_bytes(batch->outbox, data, size);
    return batch->outbox->failed ? SAGE_ERROR_MEMORY : SAGE_OK;
}

static void make_noted_calls(sage_sim *sim, sage_writer *outbox)
{
    sage_reader reader = {.data = outbox->data, .size = outbox->size};
    for (const void *bytes; (bytes = sage_read_bytes(&reader, sizeof(note)));) {
        note noted;
        memcpy(&noted, bytes, sizeof noted);
        const void *data = sage_read_bytes(&reader, noted.size);
        if (!data) break;
        _Alignas(uint64_t) char aligned[SAGE_MAX_PAYLOAD_SIZE];
        const void *payload = noted.size ? memcpy(aligned, data, noted.size) : NULL;
        sage_batch batch = {.sim = sim, .keys = noted.keys, .count = noted.count, .behavior = noted.behavior};
        sim->behavior = noted.behavior;
        switch (noted.call) {
        case SG_BATCH_EMIT: sage_batch_emit(&batch, noted.index, noted.type, payload); break;
        case SG_BATCH_SEND: sage_batch_send(&batch, noted.index, noted.target, noted.type, payload); break;
        case SG_BATCH_DESPAWN: sage_batch_despawn(&batch, noted.index); break;
        case SG_BATCH_FAIL: sage_batch_fail(&batch, noted.index, "%s", (const char *)data); break;
        }
    }
    if (outbox->failed)
        sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory for what a worker's batches emitted");
    outbox->size = 0;
    outbox->failed = false;
}

static void run_job(void *data, uint32_t index)
{
    sage_sim *sim = data;
    sg_job *job = &sim->pool.jobs[index];
    sage_writer outbox = job->outbox; // a copy, since neighbouring jobs share a cache line
    for (size_t i = job->first; i < job->end; i++) {
        const sg_run *run = &sim->pool.runs.items[i];
        for (uint64_t mask = run->behaviors; mask; mask &= mask - 1) {
            const sg_column *column = &run->first.type->columns[sg_lowest_bit(mask)];
            sage_batch batch = {sim,         sg_row_key(&run->first), run->count,
                                &run->first, column->behavior,        &outbox};
            sg_batch_call_behavior(&batch, column, sim->batches.event);
        }
    }
    job->outbox = outbox;
}

bool sg_workers_take(sage_sim *sim, const sg_run *run)
{
    sg_worker_pool *pool = &sim->pool;
    if (pool->workers.count < 2 || sg_is_profiled(sim->bus)) return false;
    if (!SG_RESERVE_MORE(&sim->store.allocator, pool->runs, 1)) {
        sg_workers_run(sim); // to keep the order
        return false;
    }
    *sg_chunk_epoch(run->first.data) = sim->store.epoch;
    SG_PUSH(pool->runs) = *run;
    pool->rows += run->count;
    return true;
}

static void divide(sg_worker_pool *pool, uint32_t jobs)
{
    size_t next = 0;
    uint64_t rows = 0;
    for (uint32_t i = 0; i < jobs; i++) {
        pool->jobs[i].first = next;
        while (rows < (uint64_t)pool->rows * (i + 1) / jobs) rows += pool->runs.items[next++].count;
        pool->jobs[i].end = next;
    }
}

void sg_workers_run(sage_sim *sim)
{
    sg_worker_pool *pool = &sim->pool;
    const size_t worthwhile = pool->rows / MIN_ROWS_IN_A_JOB;
    const uint32_t jobs = worthwhile < pool->workers.count ? (uint32_t)worthwhile : pool->workers.count;
    if (jobs < 2) {
        for (size_t i = 0; i < pool->runs.count; i++) sg_batch_run_all(sim, &pool->runs.items[i]);
    } else {
        divide(pool, jobs);
        sim->head.frozen = true;
        pool->workers.run(pool->workers.user, run_job, sim, jobs);
        for (uint32_t i = 0; i < jobs; i++) make_noted_calls(sim, &pool->jobs[i].outbox);
        sim->head.frozen = false;
    }
    pool->runs.count = pool->rows = 0;
}

bool sg_worker_pool_init(sage_sim *sim, const sage_workers *workers)
{
    if (workers->count < 2) return true;
    sim->pool.jobs = sage_allocate(&sim->own.allocator, workers->count, sizeof(sg_job));
    if (!sim->pool.jobs) return false;
    sim->pool.workers = *workers;
    for (uint32_t i = 0; i < workers->count; i++) sim->pool.jobs[i].outbox.allocator = sim->own.allocator;
    return true;
}

void sg_worker_pool_free(sage_sim *sim)
{
    for (uint32_t i = 0; i < sim->pool.workers.count; i++) sage_writer_free(&sim->pool.jobs[i].outbox);
    sage_free(&sim->own.allocator, sim->pool.jobs);
    sage_free(&sim->own.allocator, sim->pool.runs.items);
}
