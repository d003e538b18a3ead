// The states that a server can send: its present one, a past tick's, a level's first, or none.
#include "session/pack.h"
#include "session/server.h"

static sg_checkpoint *checkpoint_for(sage_server *server, uint64_t tick)
{
    return &server->checkpoints[tick / SG_CHECKPOINT_TICKS % SG_CHECKPOINTS];
}

bool sg_checkpoint_take(sage_server *server)
{
    sg_checkpoint *checkpoint = checkpoint_for(server, server->tick);
    checkpoint->tick = server->tick;
    checkpoint->players = server->stats.players;
    memcpy(checkpoint->rows, server->rows, sg_rows_size(&server->layout, server->layout.seats));
    return checkpoint->filled = sage_sim_snapshot(server->sim, checkpoint->snapshot) == SAGE_OK;
}

void sg_server_forget_checkpoints(sage_server *server)
{
    for (size_t i = 0; i < SG_CHECKPOINTS; i++) server->checkpoints[i].filled = false;
}

static sage_status no_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "the server is out of memory");
}

static void write_events(sage_writer *out, const sage_schema *schema, const sg_queue *events)
{
    sage_writer list = {.allocator = out->allocator};
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(events, &offset));) {
        const sage_event event = sg_record_event(schema, record);
        sg_event_write(&list, &event, record->flags & (SG_TO_ID | SG_TO_NAME));
    }
    sage_write_varint(out, list.size);
    sage_write_bytes(out, list.data, list.size);
    out->failed |= list.failed;
    sage_writer_free(&list);
}

// One moment of a match.
typedef struct moment {
    uint32_t players;
    const sg_action_input *rows;
    sg_queue events;
    sage_snapshot *snapshot; // to fill
} moment;

static sage_status write_moment(sage_server *server, sage_sim *sim, const moment *then, sage_writer *out,
                                sage_error *error)
{
    sage_writer plain = {.allocator = server->allocator};
    sg_action_input *idle = sg_rows_create(&server->layout, &server->allocator, server->layout.seats);
    sage_status status =
        idle && then->snapshot && !sage_sim_snapshot(sim, then->snapshot) ? SAGE_OK : no_memory(error);
    if (!status) {
        sage_write_varint(&plain, then->players);
        sg_record_write(&plain, &server->layout, idle, then->rows, &(sg_tick){0});
        write_events(&plain, sim->store.schema, &then->events);
        status = sage_snapshot_export(then->snapshot, &plain, error);
    }
    if (!status && plain.size > (size_t)SAGE_MAX_SESSION_SNAPSHOT_SIZE)
        status =
            sage_error_set(error, SAGE_ERROR_LIMIT, "the world's state has %zu bytes, and the limit is %d",
                           plain.size, SAGE_MAX_SESSION_SNAPSHOT_SIZE);
    if (!status) sg_pack(out, plain.data, plain.size);
    sage_free(&server->allocator, idle);
    sage_writer_free(&plain);
    return status || !out->failed ? status : no_memory(error);
}

sage_status sg_state_write(sage_server *server, sage_sim *sim, sage_writer *out, sage_error *error)
{
    const moment now = {.players = server->stats.players, .rows = server->rows, .snapshot = server->present};
    return write_moment(server, sim, &now, out, error);
}

// ---- A past tick ----

static bool keep_event(sg_driver *driver, const sg_record *record)
{
    const sage_server *server = (sage_server *)driver;
    if (!(record->flags & SG_LIVE)) sg_session_keep_event(server->sim->bus, server->tick_events, record);
    return true;
}

// False unless running the records again comes to the hashes that they had.
static bool run_again(sage_server *server, const sg_checkpoint *from, uint64_t last, moment *then)
{
    sage_sim *sim = server->sim;
    if (sg_session_restore(sim, from->snapshot)) return false;
    sg_action_input *rows =
        memcpy(server->next_rows, from->rows, sg_rows_size(&server->layout, server->layout.seats));
    then->rows = rows;
    then->players = from->players;
    sage_error unheard = {0};
    for (uint64_t next = from->tick + 1; next <= last; next++) {
        const sage_writer *record = &server->records[next % SG_HISTORY];
        sage_reader in = {.data = record->data, .size = record->size};
        sg_tick tick;
        sg_record_read(&in, &server->layout, rows, &tick);
        then->players = sg_roster_apply(&tick.roster, then->players);
        sg_queue_clear(&then->events);
        if (tick.kind || !sg_session_step(sim, &server->layout, rows, &tick, &unheard) ||
            sage_read_u32(&in) != sg_short_hash(sage_sim_hash(sim)))
            return false;
    }
    return true;
}

// A client can name what differs only against the very tick where it went wrong. Keeping every tick for that
// would cost every room all the time, so the server goes back to a checkpoint, unheard and unrecorded.
static bool write_past(sage_server *server, sage_writer *out, uint64_t tick)
{
    sage_sim *sim = server->sim;
    const sg_checkpoint *from = checkpoint_for(server, tick - 1);
    if (!from->filled || from->tick >= tick || tick - from->tick > SG_CHECKPOINT_TICKS ||
        sage_sim_snapshot(sim, server->present))
        return false;
    moment then = {.snapshot = sage_snapshot_create(sim)};
    sim->bus->muted = true;
    server->tick_events = &then.events;
    server->driver.intercept = keep_event;
    const bool written =
        run_again(server, from, tick, &then) && !write_moment(server, sim, &then, out, &(sage_error){0});
    server->driver.intercept = NULL;
    server->tick_events = NULL;
    // It held this very state a moment ago, so it has the room for it.
    (void)sg_session_restore(sim, server->present);
    sg_bus_run_drain(sim->bus);
    sim->bus->muted = false;
    sage_snapshot_destroy(then.snapshot);
    sage_free(&sim->bus->allocator, then.events.bytes.items);
    return written;
}

// ---- Answering a request ----

// A client that misses no tick learns from the records which of its commands have run.
static void write_heading(sage_writer *out, unsigned flags, uint64_t commands_run, const char *level)
{
    out->size = 0;
    out->failed = false;
    sage_write_u8(out, (uint8_t)flags);
    sage_write_varint(out, commands_run);
    sage_write_string(out, level);
}

static bool write_wanted(sage_server *server, sg_peer *peer)
{
    sg_upload *upload = &peer->upload;
    sage_writer *out = &upload->bytes;
    const sg_level_start *start =
        upload->want == SG_WANT_LEVEL ? sg_level_start_at(server, upload->tick) : NULL;
    if (start) {
        write_heading(out, SG_STATE_AS_WANTED | SG_STATE_WAITING, 0, start->level);
        sage_write_bytes(out, start->packed.data, start->packed.size);
        upload->tick = start->tick;
    } else if (upload->want == SG_WANT_RESUME && peer->known && upload->tick >= server->oldest_tick &&
               server->tick - upload->tick <= SAGE_MAX_CATCH_UP_TICKS) {
        write_heading(out, SG_STATE_AS_WANTED | SG_STATE_RESUMED, 0, "");
    } else {
        write_heading(out, SG_STATE_AS_WANTED, 0, server->sim->level);
        return upload->want == SG_WANT_PAST && peer->ready && write_past(server, out, upload->tick);
    }
    return !out->failed;
}

sage_status sg_state_answer(sage_server *server, sg_peer *peer, sage_error *error)
{
    // The first client may go wrong before any tick that is due a checkpoint.
    if (!checkpoint_for(server, server->tick)->filled && !sg_checkpoint_take(server)) return no_memory(error);
    if (write_wanted(server, peer)) return SAGE_OK;
    const sg_seat *seat = &server->seats[peer->player];
    sg_upload *upload = &peer->upload;
    upload->tick = server->tick;
    write_heading(&upload->bytes, server->waiting ? SG_STATE_WAITING : 0,
                  seat->commands_received - seat->commands.waiting.count, server->sim->level);
    return sg_state_write(server, server->sim, &upload->bytes, error);
}
