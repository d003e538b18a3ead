// Spreads large batch runs over the caller's worker threads.
//
// Each share is a stretch of the runs in their usual order, and only notes what its batches emit. Making
// those calls afterwards, share by share, is then exactly what one thread would have done.
#include "sim/batch.h"
#include "sim/call.h"

// Fewer rows than this cost less than waking a thread.
enum { LEAST_ROWS_IN_A_SHARE = 16384 };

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

static void run_share(void *data, uint32_t index)
{
    sage_sim *sim = data;
    sg_share *share = &sim->crew.shares[index];
    sage_writer outbox = share->outbox; // a copy, since neighbouring shares have one cache line
    for (size_t i = share->first; i < share->end; i++) {
        const sg_run *run = &sim->crew.runs.items[i];
        for (uint64_t mask = sg_batch_mask(sim, run->first.type); mask; mask &= mask - 1) {
            const sg_column *column = &run->first.type->columns[sg_lowest_bit(mask)];
            sage_batch batch = {sim,         sg_row_key(&run->first), run->count,
                                &run->first, column->behavior,        &outbox};
            sg_batch_call_behavior(&batch, column, sim->batches.event);
        }
    }
    share->outbox = outbox;
}

bool sg_workers_take(sage_sim *sim, const sg_row *first, size_t count)
{
    sg_crew *crew = &sim->crew;
    if (crew->workers.count < 2 || sg_is_profiled(sim->bus)) return false;
    if (!SG_RESERVE_MORE(&sim->store.allocator, crew->runs, 1)) {
        sg_workers_run(sim); // to keep the order
        return false;
    }
    SG_PUSH(crew->runs) = (sg_run){*first, count};
    crew->rows += count;
    return true;
}

static void divide(sg_crew *crew, uint32_t shares)
{
    size_t next = 0;
    uint64_t rows = 0;
    for (uint32_t i = 0; i < shares; i++) {
        crew->shares[i].first = next;
        while (rows < (uint64_t)crew->rows * (i + 1) / shares) rows += crew->runs.items[next++].count;
        crew->shares[i].end = next;
    }
}

void sg_workers_run(sage_sim *sim)
{
    sg_crew *crew = &sim->crew;
    const size_t worthwhile = crew->rows / LEAST_ROWS_IN_A_SHARE;
    const uint32_t shares = worthwhile < crew->workers.count ? (uint32_t)worthwhile : crew->workers.count;
    if (shares < 2) {
        for (size_t i = 0; i < crew->runs.count; i++)
            sg_batch_run_all(sim, &crew->runs.items[i].first, crew->runs.items[i].count);
    } else {
        divide(crew, shares);
        sim->frozen = true;
        crew->workers.run(crew->workers.user, run_share, sim, shares);
        for (uint32_t i = 0; i < shares; i++) make_noted_calls(sim, &crew->shares[i].outbox);
        sim->frozen = false;
    }
    crew->runs.count = crew->rows = 0;
}

bool sg_crew_init(sage_sim *sim, const sage_workers *workers)
{
    if (workers->count < 2) return true;
    sim->crew.shares = sage_allocate(&sim->own.allocator, workers->count, sizeof(sg_share));
    if (!sim->crew.shares) return false;
    sim->crew.workers = *workers;
    for (uint32_t i = 0; i < workers->count; i++) sim->crew.shares[i].outbox.allocator = sim->own.allocator;
    return true;
}

void sg_crew_free(sage_sim *sim)
{
    for (uint32_t i = 0; i < sim->crew.workers.count; i++) sage_writer_free(&sim->crew.shares[i].outbox);
    sage_free(&sim->own.allocator, sim->crew.shares);
    sage_free(&sim->own.allocator, sim->crew.runs.items);
}
