#include "recording/change.h"
#include "snapshot/format.h"

#include <sage/internal/history.h>

#include <inttypes.h>

// Skipped changes past this many are only counted.
enum { MAX_LOGGED_SKIPS = 20 };

// A place in the log that a later entry rewinds to. Its state is kept only until the last such entry.
//
// Holding rewind uses up states newest first. Those are stacked in a history, and others have a snapshot
// each.
typedef struct bookmark {
    uint64_t position, last_use;
    size_t depth; // in the stack, from 1, or zero
    const struct bookmark *below;
    sage_snapshot *snapshot;
    sg_id_map ids;
} bookmark;

struct sage_replay {
    sg_driver driver; // first, so that its callback finds the rest
    sage_bus *bus;
    uint8_t *bytes;
    sage_reader log;
    SG_ARRAY(bookmark) bookmarks;
    size_t next_bookmark;
    sg_history stack;
    const bookmark *top;
    uint64_t steps, length;
    uint64_t moment;  // that the changes next in the log belong to
    uint64_t reached; // the moment that the running drain is at
    const char *level;
    sage_error failure;

    sg_manifest manifest;
    bool unverified;
    uint64_t skipped;
    sg_id_map ids;
};

typedef struct entry {
    sg_entry kind;
    sage_reader body;
    size_t end;
} entry;

// Its kind is zero at the end of the log, or where it is malformed.
static entry peek(sage_reader log)
{
    entry next = {.kind = (sg_entry)sage_read_u8(&log)};
    next.body.size = sage_read_count(&log);
    next.body.data = sage_read_bytes(&log, next.body.size);
    next.end = log.position;
    return log.failed ? (entry){0} : next;
}

static bool is_change(sg_entry kind)
{
    return kind >= SG_ENTRY_EMIT && kind <= SG_ENTRY_ENABLE;
}

static sage_status fail(sage_replay *replay, sage_status status)
{
    const char *why = "the recording is malformed";
    if (status == SAGE_ERROR_MEMORY) why = "memory ran out";
    if (status == SAGE_ERROR_DIVERGED)
        why = "the simulation is no longer as it was when a recorded change was made";
    const uint64_t tick = replay->bus->sim ? replay->bus->sim->store.tick : 0;
    return sage_error_set(&replay->failure, status, "the replay stopped at tick %" PRIu64 ": %s", tick, why);
}

static bool is_in_place(const entry *next, sg_entry open, bool begun)
{
    if (next->kind == SG_ENTRY_END)
        return open && next->body.size == (open == SG_ENTRY_STEP ? sizeof(uint64_t) : 0);
    if (next->kind == SG_ENTRY_AT) return open;
    if (is_change(next->kind)) return begun;
    return !open && next->kind && next->kind <= SG_ENTRY_REWIND &&
           (begun || next->kind == SG_ENTRY_SIMULATION);
}

// Checks the log's outline, counts its steps, and lists the places that it rewinds to.
static sage_status scan_log(sage_replay *replay, sg_pairs *rewinds)
{
    sg_entry open = 0;
    for (sage_reader log = replay->log; log.position < log.size;) {
        entry next = peek(log);
        if (!is_in_place(&next, open, log.position)) return SAGE_ERROR_CORRUPT;
        if (next.kind == SG_ENTRY_STEP || next.kind == SG_ENTRY_DRAIN) open = next.kind;
        if (next.kind == SG_ENTRY_END) open = 0;
        if (next.kind == SG_ENTRY_STEP) replay->length++;
        if (next.kind == SG_ENTRY_SIMULATION && !log.position) replay->level = sage_read_string(&next.body);
        if (next.kind == SG_ENTRY_REWIND) {
            if (!SG_RESERVE_MORE(&replay->bus->allocator, *rewinds, 1)) return SAGE_ERROR_MEMORY;
            SG_PUSH(*rewinds) = (sg_pair){sage_read_varint(&next.body), next.end};
        }
        if (next.body.failed) return SAGE_ERROR_CORRUPT;
        log.position = next.end;
    }
    return open ? SAGE_ERROR_CORRUPT : SAGE_OK;
}

// Only bookmarks whose lives overlap are on the stack together. Emptying it costs as much as it can hold.
static size_t most_stacked(const sage_replay *replay)
{
    size_t most = 0, overlapping = 0;
    uint64_t reach = 0;
    for (size_t i = 0; i < replay->bookmarks.count; i++) {
        const bookmark *mark = &replay->bookmarks.items[i];
        overlapping = mark->position < reach ? overlapping + 1 : 1;
        if (mark->last_use > reach) reach = mark->last_use;
        if (overlapping > most) most = overlapping;
    }
    return most;
}

static sage_status place_bookmarks(sage_replay *replay)
{
    const sage_allocator *allocator = &replay->bus->allocator;
    sg_pairs rewinds = {0};
    sage_status status = scan_log(replay, &rewinds);
    if (!status &&
        (!sg_pairs_sort(allocator, &rewinds) || !SG_RESERVE(allocator, replay->bookmarks, rewinds.count)))
        status = SAGE_ERROR_MEMORY;
    for (size_t i = 0; !status && i < rewinds.count; i++) {
        if (!i || rewinds.items[i].key != rewinds.items[i - 1].key)
            SG_PUSH(replay->bookmarks) = (bookmark){.position = rewinds.items[i].key};
        replay->bookmarks.items[replay->bookmarks.count - 1].last_use = rewinds.items[i].value;
    }
    replay->stack = (sg_history){.most_states = most_stacked(replay) + 1, .most_bytes = SIZE_MAX / 2};
    sage_free(allocator, rewinds.items);
    return status;
}

static void note_caveat(sage_replay *replay, const sg_caveat *caveat)
{
    if (replay->unverified || !*caveat->text) return;
    replay->unverified = true;
    sage_log(&replay->bus->logger, SAGE_LOG_WARNING, SAGE_OK, "the replay is unverified: %s", caveat->text);
}

static sage_status open_recording(sage_replay *replay, const void *bytes, size_t size, sage_error *error)
{
    sage_reader body;
    if (sg_envelope_open(bytes, size, &sg_recording_format, &body, &replay->manifest.format, error) ||
        sg_manifest_read(&replay->manifest, replay->bus->schema, &body, "recording", error))
        return error->status;
    const size_t log_size = body.size - body.position;
    replay->bytes = sage_reallocate(&replay->bus->allocator, NULL, log_size, 1);
    if (replay->bytes)
        replay->log = (sage_reader){.data = memcpy(replay->bytes, body.data + body.position, log_size),
                                    .size = log_size};
    const sage_status status = replay->bytes ? place_bookmarks(replay) : SAGE_ERROR_MEMORY;
    if (!status) return SAGE_OK;
    return sage_error_set(error, status,
                          status == SAGE_ERROR_MEMORY ? "out of memory while opening a recording"
                                                      : "the recording is malformed");
}

sage_replay *sage_replay_create(sage_bus *bus, const void *bytes, size_t size)
{
    if (bus->active->driver && !bus->active->driver->replays) {
        sg_bus_raise(bus, SAGE_ERROR_REFUSED, "replaying is refused during a session");
        return NULL;
    }
    if (sg_recording_admit(bus, "replaying")) return NULL;
    sage_replay *replay = sage_allocate(&bus->active->allocator, 1, sizeof *replay);
    if (!replay) {
        sg_bus_raise(bus, SAGE_ERROR_MEMORY, "out of memory while opening a recording");
        return NULL;
    }
    replay->bus = bus->active;
    replay->level = "";
    replay->manifest.mappings.allocator = replay->bus->allocator;
    sage_error cause;
    if (!open_recording(replay, bytes, size, &cause)) {
        note_caveat(replay, &replay->manifest.caveat);
        replay->driver.replays = true;
        replay->bus->driver = &replay->driver;
        return replay;
    }
    bus->error = cause;
    sg_bus_raised(bus);
    sage_replay_destroy(replay);
    return NULL;
}

static void clear_bookmark(const sage_replay *replay, bookmark *mark)
{
    sage_snapshot_destroy(mark->snapshot);
    mark->snapshot = NULL;
    mark->depth = 0;
    sg_id_map_free(&mark->ids, &replay->bus->allocator);
}

void sage_replay_destroy(sage_replay *replay)
{
    if (!replay || sg_bus_require_idle(replay->bus, "destroying a replay")) return;
    const sage_allocator *allocator = &replay->bus->allocator;
    replay->bus->driver = NULL;
    for (size_t i = 0; i < replay->bookmarks.count; i++) clear_bookmark(replay, &replay->bookmarks.items[i]);
    sg_history_clear(&replay->stack);
    sg_id_map_free(&replay->ids, allocator);
    sg_mappings_free(&replay->manifest.mappings);
    sage_free(allocator, replay->bookmarks.items);
    sage_free(allocator, replay->bytes);
    sage_free(allocator, replay);
}

static void skip(sage_replay *replay, const sg_change *change, sage_status status)
{
    static const char *const nouns[] = {
        [SG_ENTRY_EMIT] = "event",      [SG_ENTRY_SPAWN] = "spawn",
        [SG_ENTRY_DESPAWN] = "despawn", [SG_ENTRY_SET] = "write",
        [SG_ENTRY_CALL] = "operation",  [SG_ENTRY_TAG] = "change of tag",
        [SG_ENTRY_TIMER] = "timer",     [SG_ENTRY_ENABLE] = "switch of a behavior"};
    if (++replay->skipped > MAX_LOGGED_SKIPS) return;
    sage_error cause = *sage_sim_error(change->sim);
    if (status == SAGE_ERROR_DIVERGED)
        sage_error_set(&cause, status, "the entity that had the id %llu is not there", change->id);
    sage_log(&replay->bus->logger, SAGE_LOG_WARNING, cause.status,
             "at tick %" PRIu64 " the replay skipped a recorded %s: %s%s", change->sim->store.tick,
             nouns[change->kind], cause.message,
             replay->skipped == MAX_LOGGED_SKIPS ? "; further ones are only counted" : "");
}

static sage_status make_change(sage_replay *replay, const entry *next)
{
    sage_sim *sim = replay->bus->sim;
    sg_change change = {.kind = next->kind,
                        .body = next->body,
                        .sim = sim,
                        .manifest = &replay->manifest,
                        .ids = replay->unverified ? &replay->ids : NULL};
    const uint32_t inside = sim->inside;
    sim->inside = 0;
    replay->driver.feeding = true;
    const sage_status status = sg_change_make(&change);
    replay->driver.feeding = false;
    sim->inside = inside;
    if (replay->unverified && (status == SAGE_ERROR_DIVERGED || status == SAGE_ERROR_REFUSED)) {
        skip(replay, &change, status);
        return SAGE_OK;
    }
    // In a verified replay a call that fails did so when it was recorded too.
    return status && status != SAGE_ERROR_REFUSED ? fail(replay, status) : SAGE_OK;
}

static void make_changes_until(sage_replay *replay, uint64_t moment)
{
    while (!replay->failure.status && replay->moment <= moment) {
        entry next = peek(replay->log);
        if (next.kind == SG_ENTRY_END) {
            replay->moment = UINT64_MAX;
            return;
        }
        replay->log.position = next.end;
        if (next.kind == SG_ENTRY_AT)
            replay->moment = sage_read_varint(&next.body);
        else
            (void)make_change(replay, &next);
    }
}

static void reach_moment(sg_driver *driver, bool is_first)
{
    sage_replay *replay = (sage_replay *)driver;
    replay->reached = is_first ? 0 : replay->reached + 1;
    make_changes_until(replay, replay->reached);
}

static sage_status pass_on(sage_replay *replay, const sage_error *cause)
{
    return sage_error_set(&replay->failure, cause->status, "the recording cannot be replayed here: %s",
                          cause->message);
}

static sage_status run(sage_replay *replay, sage_sim *sim, sg_entry kind)
{
    replay->moment = 0;
    replay->driver.moment = reach_moment;
    replay->bus->out_of_memory = false;
    sage_status status = SAGE_OK;
    if (kind == SG_ENTRY_STEP)
        status = sg_sim_run_step(sim);
    else
        sg_bus_run_drain(replay->bus);
    replay->driver.moment = NULL;
    if (status) return pass_on(replay, sage_sim_error(sim));
    // A drain that has diverged may end before a recorded moment. What belongs to it then follows the drain.
    if (replay->unverified && peek(replay->log).kind != SG_ENTRY_END) {
        make_changes_until(replay, UINT64_MAX);
        sg_bus_run_drain(replay->bus);
    }
    if (replay->bus->out_of_memory) return fail(replay, SAGE_ERROR_MEMORY);
    if (replay->failure.status) return replay->failure.status;

    entry end = peek(replay->log);
    if (end.kind != SG_ENTRY_END) return fail(replay, SAGE_ERROR_DIVERGED);
    replay->log.position = end.end;
    if (kind != SG_ENTRY_STEP) return SAGE_OK;
    replay->steps++;
    if (replay->unverified) return SAGE_OK;
    const uint64_t recorded = sage_read_u64(&end.body);
    const uint64_t hash = sage_sim_hash(sim);
    if (hash == recorded) return SAGE_OK;
    return sage_error_set(&replay->failure, SAGE_ERROR_DIVERGED,
                          "the replay diverged at tick %" PRIu64 ": its hash is %016" PRIx64
                          ", and the recording has %016" PRIx64,
                          sim->store.tick, hash, recorded);
}

// From the snapshot, or without one from that depth in the stack.
static sage_status restore(sage_replay *replay, sage_sim *sim, const sage_snapshot *snapshot, size_t depth)
{
    replay->driver.feeding = true;
    const sage_status status =
        snapshot ? sage_sim_restore(sim, snapshot) : sg_history_restore(&replay->stack, sim, depth - 1);
    replay->driver.feeding = false;
    return status ? pass_on(replay, sage_sim_error(sim)) : SAGE_OK;
}

static sage_status restore_bytes(sage_replay *replay, sage_sim *sim, const sage_reader *body)
{
    sage_snapshot *snapshot = sg_snapshot_create(sim);
    if (!snapshot) return fail(replay, SAGE_ERROR_MEMORY);
    sg_caveat caveat;
    sage_error cause;
    cause.status = sg_snapshot_import(snapshot, sim, body->data + body->position, body->size - body->position,
                                      &caveat, &cause);
    const sage_status status = cause.status ? pass_on(replay, &cause) : restore(replay, sim, snapshot, 0);
    sage_snapshot_destroy(snapshot);
    if (status) return status;
    note_caveat(replay, &caveat);
    sg_id_map_free(&replay->ids, &replay->bus->allocator); // every id is as recorded again
    return SAGE_OK;
}

static sage_status keep_bookmark(sage_replay *replay, sage_sim *sim)
{
    if (replay->next_bookmark == replay->bookmarks.count) return SAGE_OK;
    bookmark *next = &replay->bookmarks.items[replay->next_bookmark];
    if (next->position != replay->log.position) return SAGE_OK;
    replay->next_bookmark++;
    if (!sg_id_map_copy(&next->ids, &replay->bus->allocator, &replay->ids))
        return fail(replay, SAGE_ERROR_MEMORY);
    if (!replay->top || (next->last_use < replay->top->last_use && sg_history_is_of(&replay->stack, sim))) {
        if (sg_history_keep(&replay->stack, sim)) return pass_on(replay, sage_sim_error(sim));
        next->depth = replay->stack.count;
        next->below = replay->top;
        replay->top = next;
        return replay->stack.shortened ? fail(replay, SAGE_ERROR_MEMORY) : SAGE_OK;
    }
    next->snapshot = sage_snapshot_create(sim);
    return next->snapshot && !sage_sim_snapshot(sim, next->snapshot) ? SAGE_OK
                                                                     : pass_on(replay, sage_sim_error(sim));
}

static sage_status rewind_to(sage_replay *replay, sage_sim *sim, uint64_t position)
{
    size_t low = 0;
    for (size_t high = replay->bookmarks.count - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (replay->bookmarks.items[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    bookmark *found = &replay->bookmarks.items[low];
    if (!found->snapshot && !found->depth) return fail(replay, SAGE_ERROR_CORRUPT);
    if (!sg_id_map_copy(&replay->ids, &replay->bus->allocator, &found->ids))
        return fail(replay, SAGE_ERROR_MEMORY);
    const sage_status status = restore(replay, sim, found->snapshot, found->depth);
    if (found->last_use != replay->log.position) return status;
    if (found->depth) {
        assert(found == replay->top);
        sg_history_truncate(&replay->stack, sim, found->depth - 1);
        replay->top = found->below;
    }
    clear_bookmark(replay, found);
    return status;
}

static sage_status apply(sage_replay *replay, sage_sim *sim, entry *next)
{
    replay->log.position = next->end;
    sage_status status;
    switch (next->kind) {
    case SG_ENTRY_STEP:
    case SG_ENTRY_DRAIN: status = run(replay, sim, next->kind); break;
    case SG_ENTRY_SIMULATION:
    case SG_ENTRY_RESTORE: status = restore_bytes(replay, sim, &next->body); break;
    case SG_ENTRY_REWIND: status = rewind_to(replay, sim, sage_read_varint(&next->body)); break;
    default: status = make_change(replay, next); break;
    }
    return status ? status : keep_bookmark(replay, sim);
}

sage_replay_result sage_replay_step(sage_replay *replay)
{
    sage_bus *bus = replay->bus;
    if (sg_bus_require_idle(bus, "replaying a step")) return SAGE_REPLAY_FAILED;
    if (replay->failure.status) {
        bus->error = replay->failure;
        return SAGE_REPLAY_FAILED;
    }
    sg_failures_clear(bus);
    for (entry next; (next = peek(replay->log)).kind;) {
        if (next.kind == SG_ENTRY_SIMULATION) replay->level = sage_read_string(&next.body);
        if (!bus->sim || strcmp(bus->sim->level, replay->level) != 0) return SAGE_REPLAY_NEEDS_LEVEL;
        if (apply(replay, bus->sim, &next)) {
            sg_bus_raise(bus, replay->failure.status, "%s", replay->failure.message);
            return SAGE_REPLAY_FAILED;
        }
        if (next.kind == SG_ENTRY_STEP) return SAGE_REPLAY_STEPPED;
        if (next.kind == SG_ENTRY_RESTORE || next.kind == SG_ENTRY_REWIND) return SAGE_REPLAY_RESTORED;
    }
    return SAGE_REPLAY_FINISHED;
}

const char *sage_replay_level(const sage_replay *replay)
{
    return replay->level;
}

uint64_t sage_replay_position(const sage_replay *replay)
{
    return replay->steps;
}

uint64_t sage_replay_length(const sage_replay *replay)
{
    return replay->length;
}

bool sage_replay_is_unverified(const sage_replay *replay)
{
    return replay->unverified;
}

uint64_t sage_replay_skipped(const sage_replay *replay)
{
    return replay->skipped;
}
