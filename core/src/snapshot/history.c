// The whole state is a snapshot, the cursor. Between each two states is a delta, and exchanging that with the
// cursor moves it across, in either direction.
#include "snapshot/snapshot.h"

#include <sage/internal/history.h>

// The log has the store and the systems' described state. The rest is held whole.
typedef struct delta {
    sg_undo_position start;
    bool structural;
    sg_queue events;
    void **saved; // for each system
    uint64_t journal, journal_position;
    size_t bytes; // outside the log
} delta;

typedef struct sg_history_data {
    sg_undo log; // first, for make_room
    sg_history *owner;
    sage_snapshot *cursor, *scratch;
    size_t at;           // the cursor's state
    size_t cursor_bytes; // what it holds that a delta would
    delta *ring;         // room for one for each state
    size_t first, bytes;
    bool keeping; // the delta after the newest state is being written
    sage_writer measured;
} history_data;

static delta *delta_after(const history_data *data, size_t index)
{
    return &data->ring[(data->first + index) % data->owner->most_states];
}

static void release(history_data *data, delta *unused)
{
    for (size_t i = 0; unused->saved && i < data->cursor->systems.count; i++)
        if (unused->saved[i]) data->cursor->systems.items[i].declared->release(unused->saved[i]);
    sage_free(&data->log.allocator, unused->saved);
    sage_free(&data->log.allocator, unused->events.bytes.items);
    data->bytes -= unused->bytes;
    *unused = (delta){0};
}

void sg_history_clear(sg_history *history)
{
    history_data *data = history->data;
    history->count = 0;
    if (!data) return;
    const sage_allocator allocator = data->log.allocator;
    for (size_t i = 0; data->ring && i < history->most_states; i++) release(data, &data->ring[i]);
    sage_free(&allocator, data->ring);
    sg_undo_free(&data->log);
    sage_snapshot_destroy(data->cursor);
    sage_snapshot_destroy(data->scratch);
    sage_writer_free(&data->measured);
    sage_free(&allocator, data);
    history->data = NULL;
}

#define EXCHANGE(Type, a, b) \
    do {                     \
        Type held_ = (a);    \
        (a) = (b);           \
        (b) = held_;         \
    } while (0)

static void exchange_whole_parts(history_data *data, delta *other)
{
    sage_snapshot *cursor = data->cursor;
    EXCHANGE(sg_queue, cursor->events, other->events);
    EXCHANGE(uint64_t, cursor->journal, other->journal);
    EXCHANGE(uint64_t, cursor->journal_position, other->journal_position);
    for (size_t i = 0; i < cursor->systems.count; i++)
        EXCHANGE(void *, cursor->systems.items[i].saved, other->saved[i]);
    data->bytes += data->cursor_bytes - other->bytes;
    EXCHANGE(size_t, data->cursor_bytes, other->bytes);
}

bool sg_history_is_of(const sg_history *history, const sage_sim *sim)
{
    const sage_snapshot *cursor = history->count ? history->data->cursor : NULL;
    return cursor && cursor->source_sim == sim->store.identity && cursor->store.schema == sim->store.schema;
}

static void ignore(void *user, sg_undo_note note)
{
    (void)user, (void)note;
}

// Rows that it changes are marked in the simulation, so that the next copy either way takes them.
static void seek(history_data *data, sage_sim *sim, size_t index)
{
    assert(index < data->owner->count);
    const bool own = sg_history_is_of(data->owner, sim);
    if (!own) data->cursor->store.sync = (sg_sync){0};
    while (data->at != index) {
        const size_t crossed = index < data->at ? --data->at : data->at++;
        delta *between = delta_after(data, crossed);
        const sg_undo_position end = crossed + 2 < data->owner->count ? delta_after(data, crossed + 1)->start
                                                                      : sg_undo_end(&data->log);
        sg_undo_exchange(between->start, end, own ? sg_store_mark_noted : ignore, &sim->store);
        exchange_whole_parts(data, between);
        if (between->structural) data->cursor->store.sync.structure = 0;
    }
}

// Unless `freeing`, the next delta reuses its buffers.
static void drop_oldest(history_data *data, bool freeing)
{
    sg_history *history = data->owner;
    if (freeing) release(data, delta_after(data, 0));
    history->shortened = history->shortened || history->count < history->most_states;
    data->first = (data->first + 1) % history->most_states;
    history->count--;
    data->at--;
    const bool any_delta = history->count > 1 || data->keeping;
    sg_undo_drop_before(&data->log, any_delta ? delta_after(data, 0)->start : sg_undo_end(&data->log));
}

static bool is_over_budget(const history_data *data, size_t more)
{
    return data->log.bytes + data->bytes + more > data->owner->most_bytes;
}

static void make_room(sg_undo *log, bool must)
{
    history_data *data = (history_data *)log;
    while (!log->spare && data->owner->count > 1 && (must || is_over_budget(data, SG_UNDO_BLOCK_SIZE)))
        drop_oldest(data, true);
}

static size_t measure(history_data *data)
{
    const sage_snapshot *cursor = data->cursor;
    size_t bytes = cursor->events.bytes.capacity;
    for (size_t i = 0; i < cursor->systems.count; i++) {
        const sg_saved_system *system = &cursor->systems.items[i];
        if (!system->saved) continue;
        data->measured.size = 0;
        data->measured.failed = false;
        sage_error ignored;
        if (!system->declared->size)
            (void)sg_system_write(system->declared, system->saved, &data->measured, &ignored);
        bytes += system->declared->size ? system->declared->size(system->saved) : data->measured.size;
    }
    return bytes;
}

static sage_status out_of_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for the history");
}

static sage_status keep_first(sg_history *history, sage_sim *sim, sage_error *error)
{
    const sage_allocator *allocator = &sim->store.allocator;
    history_data *data = history->data = sage_allocate(allocator, 1, sizeof *data);
    if (!data) return out_of_memory(error);
    data->log = (sg_undo){.allocator = *allocator, .make_room = make_room};
    data->measured.allocator = *allocator;
    data->owner = history;
    data->cursor = sg_snapshot_create(sim);
    data->ring = data->cursor ? sage_allocate(allocator, history->most_states, sizeof *data->ring) : NULL;
    if (!data->ring) return out_of_memory(error);
    if (sg_snapshot_take(sim, data->cursor, NULL, error)) return error->status;
    data->cursor_bytes = measure(data);
    history->count = 1;
    return SAGE_OK;
}

// On failure the newest state is as it was.
static sage_status keep_next(history_data *data, sage_sim *sim, sage_error *error)
{
    sg_history *history = data->owner;
    sage_snapshot *cursor = data->cursor;
    delta *next = delta_after(data, history->count - 1);
    // The one behind the oldest has buffers, if it was just dropped.
    if (!next->saved) EXCHANGE(delta, *next, *delta_after(data, history->most_states - 1));
    if (!next->saved)
        next->saved = sage_allocate(&data->log.allocator, cursor->systems.count + 1, sizeof(void *));
    if (!next->saved) return out_of_memory(error);
    exchange_whole_parts(data, next);
    const uint64_t stamp = cursor->store.stamp;
    next->start = sg_undo_begin(&data->log);
    data->keeping = true;
    const sage_status status = sg_snapshot_take(sim, cursor, &data->log, error);
    data->keeping = false;
    if (status) {
        exchange_whole_parts(data, next);
        cursor->filled = true;
        return status;
    }
    next->structural = stamp != cursor->store.stamp;
    data->cursor_bytes = measure(data);
    data->at = history->count++;
    while (data->log.failed && history->count > 1) drop_oldest(data, true);
    return SAGE_OK;
}

static void release_unused(history_data *data)
{
    for (size_t i = data->owner->count - 1; i < data->owner->most_states; i++)
        release(data, delta_after(data, i));
}

static sage_status keep_within_limits(history_data *data, sage_sim *sim, sage_error *error)
{
    sg_history *history = data->owner;
    seek(data, sim, history->count - 1);
    if (history->count == history->most_states) drop_oldest(data, false);
    sage_status status = keep_next(data, sim, error);
    // The oldest delta's buffers are usually enough.
    if (status == SAGE_ERROR_MEMORY && history->count > 1) {
        release(data, delta_after(data, history->count - 1));
        drop_oldest(data, false);
        status = keep_next(data, sim, error);
    }
    for (; status == SAGE_ERROR_MEMORY && history->count > 1; status = keep_next(data, sim, error)) {
        for (const size_t half = history->count / 2; history->count > half;) drop_oldest(data, true);
        release_unused(data);
        while (sg_undo_free_spare(&data->log)) continue;
    }
    // Deltas that a rewind left unused are the first to go.
    if (!status && is_over_budget(data, 0) && delta_after(data, history->count - 1)->saved)
        release_unused(data);
    while (!status && is_over_budget(data, 0) && (data->log.spare || history->count > 2))
        if (!sg_undo_free_spare(&data->log)) drop_oldest(data, true);
    return status;
}

sage_status sg_history_keep(sg_history *history, sage_sim *sim)
{
    assert(history->most_states > 1);
    sage_status status = sg_bus_require_idle(&sim->own, "taking a snapshot");
    if (status) return status;
    if (!sg_history_is_of(history, sim)) sg_history_clear(history);
    sage_error cause;
    status =
        history->count ? keep_within_limits(history->data, sim, &cause) : keep_first(history, sim, &cause);
    if (!status) return SAGE_OK;
    sg_history_clear(history);
    return sg_sim_raise(sim, status, "%s", cause.message);
}

void sg_history_truncate(sg_history *history, sage_sim *sim, size_t count)
{
    history_data *data = history->data;
    if (!count) sg_history_clear(history);
    if (count >= history->count) return;
    if (data->at >= count) seek(data, sim, count - 1);
    sg_undo_drop_from(&data->log, delta_after(data, count - 1)->start);
    history->count = count;
}

sage_status sg_history_restore(sg_history *history, sage_sim *sim, size_t index)
{
    history_data *data = history->data;
    seek(data, sim, index);
    const sage_status status = sage_sim_restore(sim, data->cursor);
    // Otherwise each step back would copy again all that the earlier ones did.
    if (!status && sg_history_is_of(history, sim))
        data->cursor->store.sync = (sg_sync){sim->store.identity, sim->restored_epoch, sim->restored_epoch};
    return status;
}

sage_status sg_history_diff(sg_history *history, sage_sim *sim, size_t index,
                            bool (*visit)(void *user, const sage_difference *difference), void *user)
{
    history_data *data = history->data;
    seek(data, sim, index - 1);
    if (!data->scratch) data->scratch = sg_snapshot_create(sim);
    sage_snapshot *before = data->scratch;
    if (!before || !sg_store_reserve_copy(&before->store, &data->cursor->store) ||
        !sg_snapshot_reserve_systems(before, sim))
        return sg_sim_raise(sim, SAGE_ERROR_MEMORY, "out of memory while comparing two ticks");
    sg_store_save(&before->store, &data->cursor->store, NULL);
    before->store.sync = (sg_sync){0}; // moving the cursor sets no epoch
    for (size_t i = 0; i < before->systems.count; i++) {
        const sg_saved_system *system = &data->cursor->systems.items[i];
        if (system->state)
            memcpy(before->systems.items[i].state, system->state, system->declared->state->size);
        before->systems.items[i].saved = system->saved;
    }
    before->events = data->cursor->events;
    before->filled = true;
    seek(data, sim, index);
    sage_error cause;
    const sage_status status = sage_snapshot_diff(before, data->cursor, visit, user, &cause);
    // Those were only borrowed.
    for (size_t i = 0; i < before->systems.count; i++) before->systems.items[i].saved = NULL;
    before->events = (sg_queue){0};
    return status ? sg_sim_raise(sim, status, "%s", cause.message) : SAGE_OK;
}
