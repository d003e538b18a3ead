// Runs batches, and puts what they emit in the order that one entity at a time would give.
#include "sim/batch.h"

#include "sim/emit.h"

void sg_batch_run(sage_sim *sim, const sg_row *first, size_t count, const sg_column *column,
                  const sage_event *event)
{
    sage_batch batch = {sim, sg_row_key(first), count, first, column->behavior, NULL};
    *sg_chunk_epoch(first->data) = sim->store.epoch;
    sim->behavior = column->behavior;
    sim->head.frozen = true;
    sg_observe(sim->bus, sim->bus->observer.enter, column);
    sg_batch_call_behavior(&batch, column, event);
    sg_observe(sim->bus, sim->bus->observer.leave, column);
    sim->head.frozen = false;
}

void sg_batch_run_all(sage_sim *sim, const sg_run *run)
{
    for (uint64_t mask = run->behaviors; mask; mask &= mask - 1)
        sg_batch_run(sim, &run->first, run->count, &run->first.type->columns[sg_lowest_bit(mask)],
                     sim->batches.event);
}

// The behaviors of a class that take part in the update or broadcast.
static uint64_t behaviors_to_run(const sage_sim *sim, const sg_class *type)
{
    return sim->batches.event ? type->hears[sim->bus->delivering->index] : type->deferred_updates;
}

static void run_or_defer(sage_sim *sim, const sg_run *run)
{
    if (!sg_workers_take(sim, run)) sg_batch_run_all(sim, run);
}

// Splits a run wherever neighbours have different behaviors disabled.
static SG_NOINLINE void run_enabled(sage_sim *sim, const sg_run *whole)
{
    const uint64_t *keys = sg_row_key(&whole->first);
    for (size_t start = 0, end; start < whole->count; start = end) {
        const uint64_t disabled = sg_extras_of(&sim->store, keys[start]).disabled & whole->behaviors;
        for (end = start + 1; end < whole->count &&
                              (sg_extras_of(&sim->store, keys[end]).disabled & whole->behaviors) == disabled;)
            end++;
        sg_run part = {whole->first, end - start, whole->behaviors & ~disabled};
        part.first.index += (uint32_t)start;
        if (part.behaviors) run_or_defer(sim, &part);
    }
}

// Returns the key of the row it stopped at.
static uint64_t catch_up_class(sage_sim *sim, const sg_class *type, uint64_t limit)
{
    const sg_rows *rows = &sim->store.rows[type->index];
    for (sg_position *at = &sim->batches.positions[type->index]; at->chunk < rows->used;
         *at = (sg_position){at->chunk + 1, 0}) {
        const sg_chunk *chunk = sg_chunk_in_order(rows, at->chunk);
        const uint32_t end = sg_chunk_rows_below(chunk, at->row, limit);
        if (at->row < chunk->front) at->row = chunk->front < end ? chunk->front : end;
        while (at->row < end) {
            uint32_t stop = chunk->dead ? at->row : end;
            while (stop < end && sg_slot_of(sg_chunk_keys(chunk)[stop])) stop++;
            const sg_run run = {{type, chunk->data, chunk->capacity, at->row, 0},
                                stop - at->row,
                                behaviors_to_run(sim, type)};
            if (run.count) (SG_UNLIKELY(rows->disabled) ? run_enabled : run_or_defer)(sim, &run);
            at->row = stop < end ? stop + 1 : end;
        }
        if (end < chunk->count) return sg_chunk_keys(chunk)[end];
    }
    return SG_NOTHING_LAGS;
}

static bool note_order(sage_sim *sim, sage_id entity, size_t place)
{
    sg_row row;
    if (!SG_RESERVE_MORE(&sim->store.allocator, sim->ordering, 1)) return false;
    SG_PUSH(sim->ordering) =
        (sg_pair){sg_store_find(&sim->store, entity, &row) ? *sg_row_key(&row) : 0, place};
    return true;
}

// Sorts the noted places, and returns a copy of the items they refer to.
static const void *sort_noted(sage_sim *sim, const void *items, size_t size)
{
    const sage_allocator *allocator = &sim->store.allocator;
    if (!sg_pairs_sort(allocator, &sim->ordering) || !SG_RESERVE(allocator, sim->reordered, size))
        return NULL;
    return memcpy(sim->reordered.items, items, size);
}

static bool order_events(sage_sim *sim, size_t start)
{
    const sg_queue *queue = &sim->bus->waiting;
    if (start == queue->bytes.count) return true;
    sim->ordering.count = 0;
    for (size_t offset = start; offset < queue->bytes.count; offset += sg_record_at(queue, offset)->size)
        if (!note_order(sim, sg_record_at(queue, offset)->sender, offset - start)) return false;
    uint8_t *out = queue->bytes.items + start;
    const uint8_t *unordered = sort_noted(sim, out, queue->bytes.count - start);
    for (size_t i = 0; unordered && i < sim->ordering.count; i++) {
        const sg_record *record = (const void *)(unordered + sim->ordering.items[i].value);
        memcpy(out, record, record->size);
        out += record->size;
    }
    return unordered;
}

static bool order_failures(sage_sim *sim, size_t start)
{
    const size_t count = sim->bus->failures.count - start;
    if (count < 2) return true;
    sage_failure *failures = sim->bus->failures.items + start;
    sim->ordering.count = 0;
    for (size_t i = 0; i < count; i++)
        if (!note_order(sim, failures[i].entity, i)) return false;
    const sage_failure *unordered = sort_noted(sim, failures, count * sizeof *failures);
    for (size_t i = 0; unordered && i < count; i++) failures[i] = unordered[sim->ordering.items[i].value];
    return unordered;
}

static void run_below(sage_sim *sim, uint64_t limit)
{
    sg_batches *batches = &sim->batches;
    uint64_t next_key = batches->next_key = SG_NOTHING_LAGS;
    const size_t first_event = sim->bus->waiting.bytes.count;
    const size_t first_failure = sim->bus->failures.count;
    batches->last_emitter = 0;
    batches->unordered = false;

    // The caller may be in the middle of any callback, so its context is put back afterwards.
    const sage_behavior *behavior = sim->behavior;
    const sg_subscriber_ref receiving = sim->bus->receiving;
    const bool frozen = sim->head.frozen;
    sg_call_scope *scope = sim->scope;
    sim->scope = NULL;
    sim->bus->receiving.home = NULL;
    sim->inside++;
    for (uint32_t i = 0; i < batches->classes->count; i++) {
        const uint64_t key = catch_up_class(sim, &sim->store.classes[batches->classes->classes[i]], limit);
        if (key < next_key) next_key = key;
    }
    if (sim->pool.runs.count) sg_workers_run(sim);
    if ((batches->unordered && !order_events(sim, first_event)) || !order_failures(sim, first_failure))
        sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while ordering what batches emitted");
    sim->inside--;
    sim->scope = scope;
    sim->head.frozen = frozen;
    sim->bus->receiving = receiving;
    sim->behavior = behavior;
    batches->next_key = next_key;
}

void sg_batches_begin(sage_sim *sim, uint32_t group, const sage_event *event)
{
    sg_batches *batches = &sim->batches;
    batches->classes = &sim->store.schema->groups.items[group];
    batches->event = event;
    batches->next_key = batches->classes->count ? 0 : SG_NOTHING_LAGS;
    for (uint32_t i = 0; i < batches->classes->count; i++)
        batches->positions[batches->classes->classes[i]] = (sg_position){0};
}

void sg_batches_catch_up(sage_sim *sim)
{
    const sg_update_owner *updating = sim->head.updating;
    const uint64_t running = updating == &sg_nobody
                                 ? sim->broadcast.position
                                 : ((const uint64_t *)(void *)updating->data)[updating->index];
    if (sim->batches.next_key < running) run_below(sim, running);
}

void sg_batches_finish(sage_sim *sim, uint64_t end)
{
    if (sim->batches.next_key < end) run_below(sim, end);
    sim->batches.next_key = SG_NOTHING_LAGS;
}

void sg_apply_despawn_requests(sage_sim *sim)
{
    sg_pairs *requests = &sim->despawn_requests;
    if (!requests->count) return;
    // Each request reserved its share of the sort's scratch.
    (void)sg_pairs_sort(&sim->store.allocator, requests);
    for (size_t i = 0; i < requests->count; i++)
        sage_entity_despawn(sage_sim_entity(sim, requests->items[i].value));
    requests->count = 0;
}

uint64_t sage_batch_tick(const sage_batch *batch)
{
    return batch->sim->store.tick;
}

float sage_batch_dt(const sage_batch *batch)
{
    return batch->sim->dt;
}

sage_id sage_batch_id(const sage_batch *batch, size_t index)
{
    return index < batch->count ? sg_id_in_slot(&batch->sim->store, sg_slot_of(batch->keys[index])) : 0;
}

const void *sage_batch_get(const sage_batch *batch, const sage_behavior *behavior)
{
    const sg_column *column = sg_class_column(batch->first->type, behavior);
    return column ? sg_row_state(batch->first, column) : NULL;
}

void *sage_batch_states(sage_batch *batch, const sage_behavior *behavior)
{
    const sg_column *column = sg_class_column(batch->first->type, behavior);
    if (!column) return NULL;
    if (!behavior->library) return sg_batch_edit(batch, column);
    sage_batch_fail(batch, 0,
                    "a batch cannot write \"%s\" through a pointer; it can move nodes with sage_batch_nodes",
                    behavior->name);
    return NULL;
}

sg_batch_column sg_batch_column_of(sage_batch *batch, const sage_behavior *behavior)
{
    const sg_row *first = batch->first;
    const sg_column *column = sg_class_column(first->type, behavior);
    if (!column) return (sg_batch_column){0};
    assert(column->epochs);
    return (sg_batch_column){sg_row_state(first, column),
                             sg_row_epochs(first->data, first->capacity, column->epochs) + first->index,
                             batch->count, (uint16_t)batch->sim->store.epoch};
}

static sage_status refuse_index(const sage_batch *batch, size_t index)
{
    return sg_sim_raise(batch->sim, SAGE_ERROR_INVALID, "index %zu is past a batch of %zu", index,
                        batch->count);
}

static SG_NOINLINE sage_status emit_generally(sage_sim *sim, sage_id sender, sage_id target, bool targeted,
                                              const sage_event_type *type, const void *payload)
{
    const sage_event event = {.type = type, .payload = payload, .sender = sender, .target = target};
    return sg_bus_enqueue(&sim->own, &event, targeted);
}

SG_INLINE sage_status emit(sage_batch *batch, size_t index, sage_id target, bool targeted,
                           const sage_event_type *type, const void *payload)
{
    if (SG_UNLIKELY(batch->outbox))
        return sg_batch_defer(batch, targeted ? SG_BATCH_SEND : SG_BATCH_EMIT, index, target, type, payload);
    if (SG_UNLIKELY(index >= batch->count)) return refuse_index(batch, index);
    sage_sim *sim = batch->sim;
    const uint64_t key = batch->keys[index];
    if (SG_UNLIKELY(key < sim->batches.last_emitter)) sim->batches.unordered = true;
    sim->batches.last_emitter = key;
    const sage_id sender = sg_id_in_slot(&sim->store, sg_slot_of(key));
    if (sg_emit_quickly(sim, sender, target, targeted, type, payload)) return SAGE_OK;
    return emit_generally(sim, sender, target, targeted, type, payload);
}

sage_status sage_batch_emit(sage_batch *batch, size_t index, const sage_event_type *type, const void *payload)
{
    return emit(batch, index, 0, false, type, payload);
}

sage_status sage_batch_send(sage_batch *batch, size_t index, sage_id target, const sage_event_type *type,
                            const void *payload)
{
    return emit(batch, index, target, true, type, payload);
}

sage_status sage_batch_despawn(sage_batch *batch, size_t index)
{
    if (batch->outbox) return sg_batch_defer(batch, SG_BATCH_DESPAWN, index, 0, NULL, NULL);
    if (index >= batch->count) return refuse_index(batch, index);
    sage_sim *sim = batch->sim;
    if (!SG_RESERVE(&sim->store.allocator, sim->despawn_requests, 2 * (sim->despawn_requests.count + 1)))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory for a batch's despawn");
    SG_PUSH(sim->despawn_requests) = (sg_pair){batch->keys[index], sage_batch_id(batch, index)};
    return SAGE_OK;
}

void sage_batch_fail(sage_batch *batch, size_t index, const char *format, ...)
{
    sage_error cause;
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&cause, SAGE_ERROR_CALLBACK, format, arguments);
    va_end(arguments);
    if (batch->outbox) {
        (void)sg_batch_defer(batch, SG_BATCH_FAIL, index, 0, NULL, cause.message);
        return;
    }
    sg_bus_report(&batch->sim->own, cause, sage_batch_id(batch, index), batch->behavior);
}
