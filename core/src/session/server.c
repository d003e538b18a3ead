// The server's life, and fixing each tick's inputs.
#include "session/server.h"

#include <sage/internal/failures.h>
#include <sage/internal/lobby.h>

// A player's changes must leave this much of a record for the roster, the masks and the hash.
enum { RECORD_OVERHEAD = 4 * SAGE_MAX_PLAYERS + SAGE_PLAYER_NAME_SIZE + 18 };

static sage_status check_desc(sage_server_desc *desc, sage_error *error)
{
    if (!desc->sim) return sage_error_set(error, SAGE_ERROR_INVALID, "a server needs a simulation");
    if (desc->max_players > SAGE_MAX_PLAYERS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "max_players can be at most %d", SAGE_MAX_PLAYERS);
    if (isnan(desc->seat_hold_seconds))
        return sage_error_set(error, SAGE_ERROR_INVALID, "seat_hold_seconds is not a number");
    if (!desc->max_players) desc->max_players = SAGE_MAX_PLAYERS;
    if (desc->seat_hold_seconds == 0) desc->seat_hold_seconds = SAGE_DEFAULT_SEAT_HOLD_SECONDS;
    return sg_timeout_check(&desc->timeout_seconds, error);
}

static bool allocate_parts(sage_server *server)
{
    const sg_layout *layout = &server->layout;
    const sage_allocator *allocator = &server->allocator;
    server->rows = sg_rows_create(layout, allocator, layout->seats);
    server->next_rows = sg_rows_create(layout, allocator, layout->seats);
    server->present = sage_snapshot_create(server->sim);
    bool whole = server->rows && server->next_rows && server->present;
    for (uint32_t i = 0; whole && i < layout->seats; i++) {
        sg_seat *seat = &server->seats[i];
        seat->latches = sage_allocate(allocator, layout->actions, sizeof *seat->latches);
        seat->ahead = sg_rows_create(layout, allocator, SG_INPUTS_AHEAD);
        whole = seat->latches && seat->ahead;
    }
    for (size_t i = 0; whole && i < SG_CHECKPOINTS; i++) {
        sg_checkpoint *checkpoint = &server->checkpoints[i];
        checkpoint->snapshot = sage_snapshot_create(server->sim);
        checkpoint->rows = sg_rows_create(layout, allocator, layout->seats);
        whole = checkpoint->snapshot && checkpoint->rows;
    }
    for (size_t i = 0; i < SG_HISTORY; i++) server->records[i].allocator = *allocator;
    return whole;
}

static void free_server(sage_server *server)
{
    const sage_allocator allocator = server->allocator;
    for (size_t i = 0; i < SG_HISTORY; i++) sage_writer_free(&server->records[i]);
    for (size_t i = 0; i < SG_CHECKPOINTS; i++) {
        sage_snapshot_destroy(server->checkpoints[i].snapshot);
        sage_free(&allocator, server->checkpoints[i].rows);
    }
    for (size_t i = 0; i < SAGE_MAX_PLAYERS; i++) {
        sage_free(&allocator, server->seats[i].latches);
        sage_free(&allocator, server->seats[i].ahead);
        sage_free(&allocator, server->seats[i].commands.waiting.items);
    }
    for (size_t i = 0; i < SG_LEVEL_STARTS; i++) sage_writer_free(&server->starts[i].packed);
    sage_free(&allocator, server->commands.waiting.items);
    sage_snapshot_destroy(server->present);
    sage_free(&allocator, server->rows);
    sage_free(&allocator, server->next_rows);
    sage_free(&allocator, server);
}

sage_server *sage_server_create(const sage_server_desc *desc, sage_error *error)
{
    sage_server_desc checked = *desc;
    sg_layout layout;
    if (check_desc(&checked, error) || sg_layout_init(&layout, desc->sim->bus, error)) return NULL;
    sage_sim *sim = desc->sim;
    sage_server *server = sage_allocate(&sim->own.allocator, 1, sizeof *server);
    if (server) {
        server->desc = checked;
        server->driver = (sg_driver){.one_level = true, .command = sg_server_take_own_command};
        server->sim = sim;
        server->tick = server->oldest_tick = sim->store.tick;
        server->allocator = sim->own.allocator;
        server->layout = layout;
        server->layout.seats = checked.max_players;
        server->clock = (sg_clock){.step_rate = sim->clock.step_rate, .max_steps = sim->clock.max_steps};
    }
    if (!server || !allocate_parts(server)) {
        if (server) free_server(server);
        sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a server");
        return NULL;
    }
    sim->bus->driver = &server->driver;
    return server;
}

static void mark_all_dropped(sage_server *server, sage_drop_reason reason, const char *message)
{
    for (size_t i = 0; i < SG_MAX_PEERS; i++)
        if (server->peers[i]) sg_peer_mark_dropped(server->peers[i], reason, "%s", message);
}

static sage_status raise_error(sage_server *server)
{
    sage_log(&server->sim->own.logger, SAGE_LOG_ERROR, server->error.status, "%s", server->error.message);
    return server->error.status;
}

static sage_status require_idle(sage_server *server, const char *what)
{
    if (!server->busy && !sg_bus_is_busy(server->sim->bus)) return SAGE_OK;
    sage_error_set(&server->error, SAGE_ERROR_REFUSED, "%s a server is refused inside a callback", what);
    return raise_error(server);
}

void sage_server_destroy(sage_server *server)
{
    if (!server || require_idle(server, "destroying")) return;
    server->busy = true;
    mark_all_dropped(server, SAGE_DROP_SHUTDOWN, "the server has stopped");
    sg_peers_drop_marked(server);
    server->sim->bus->driver = NULL;
    free_server(server);
}

void sg_server_end_match(sage_server *server)
{
    server->match_over = true;
}

const sage_error *sage_server_error(const sage_server *server)
{
    return &server->error;
}

static sage_status turn_away(sage_server *server, sage_transport transport, sage_drop_reason reason,
                             sage_status status, const char *message)
{
    sg_transport_refuse(transport, reason, message);
    server->stats.drops[reason]++;
    if (server->desc.dropped) server->desc.dropped(server->desc.user, -1, reason, message);
    return sage_error_set(&server->error, status, "%s", message);
}

sage_status sage_server_accept(sage_server *server, sage_transport transport)
{
    if (sg_transport_check(transport, &server->error)) return raise_error(server);
    size_t waiting = 0;
    sg_peer **place = NULL;
    for (size_t i = 0; i < SG_MAX_PEERS; i++) {
        if (server->peers[i])
            waiting += server->peers[i]->player < 0;
        else if (!place)
            place = &server->peers[i];
    }
    if (!place || waiting >= SAGE_MAX_WAITING_CONNECTIONS)
        return turn_away(server, transport, SAGE_DROP_FULL, SAGE_ERROR_LIMIT,
                         "too many connections are waiting to join");
    sg_peer *peer = *place = sage_allocate(&server->allocator, 1, sizeof *peer);
    if (!peer)
        return turn_away(server, transport, SAGE_DROP_FAILED, SAGE_ERROR_MEMORY,
                         "the server is out of memory");
    peer->transport = transport;
    peer->player = -1;
    peer->connected_at = peer->heard_at = peer->progress_at = server->now;
    peer->free_requests = 1;
    peer->message_allowance = peer->resync_allowance = INFINITY; // cut to their limits on first use
    peer->upload.bytes.allocator = server->allocator;
    return SAGE_OK;
}

sage_status sage_server_kick(sage_server *server, uint32_t player, const char *message)
{
    sg_seat *seat = player < server->layout.seats ? &server->seats[player] : NULL;
    if (!seat || !(seat->peer || seat->held || seat->reserved)) {
        sage_error_set(&server->error, SAGE_ERROR_NOT_FOUND, "nobody is connected as player %u", player);
        return raise_error(server);
    }
    if (seat->peer)
        sg_peer_mark_dropped(seat->peer, SAGE_DROP_KICKED, "%s", message ? message : "removed by the server");
    if (seat->held || seat->reserved) sg_seat_release(server, seat, SAGE_DROP_KICKED);
    return SAGE_OK;
}

sage_server_stats sage_server_get_stats(const sage_server *server)
{
    sage_server_stats stats = server->stats;
    for (size_t i = 0; i < SG_MAX_PEERS; i++) stats.connections += server->peers[i] != NULL;
    for (uint32_t i = 0; i < server->layout.seats; i++)
        stats.held_seats |= (uint32_t)server->seats[i].held << i;
    return stats;
}

// ---- A tick ----

// Hands each seat's latches the input that its player sent for this tick.
static void take_due_inputs(sage_server *server, uint64_t tick, bool stepping)
{
    const sg_layout *layout = &server->layout;
    for (sg_seat *seat = server->seats; seat < server->seats + layout->seats; seat++) {
        if (seat->ahead_ticks[tick % SG_INPUTS_AHEAD] == tick)
            sg_latch_merge(layout, seat->latches, sg_row_at(layout, seat->ahead, tick % SG_INPUTS_AHEAD));
        else
            server->stats.late_inputs += stepping && sg_seat_is_playing(seat);
    }
}

// A late player goes on holding what they held. So does one whose changes the record has no room for.
static void fix_inputs(sage_server *server, uint64_t tick, size_t command_bytes)
{
    const sg_layout *layout = &server->layout;
    sg_packet trial;
    sage_writer *out = sg_packet_open(&trial);
    out->capacity = SG_RECORD_SIZE - RECORD_OVERHEAD - command_bytes;
    for (uint32_t turn = 0; turn < layout->seats; turn++) {
        const uint64_t player = (tick + turn) % layout->seats;
        sg_seat *seat = &server->seats[player];
        const sg_action_input *before = sg_row_at(layout, server->rows, player);
        sg_action_input *row = sg_row_at(layout, server->next_rows, player);
        if (sg_seat_is_playing(seat))
            sg_latch_peek(layout, seat->latches, row);
        else
            memset(row, 0, sg_rows_size(layout, 1));
        const size_t size = out->size;
        sg_changes_write(out, layout, before, row);
        if (!sg_packet_keep(&trial, size)) {
            memcpy(row, before, sg_rows_size(layout, 1));
            sg_rows_hold(layout, row, 1);
        } else if (sg_seat_is_playing(seat)) {
            sg_latch_pop(layout, seat->latches);
        }
    }
}

sage_writer *sg_server_next_record(sage_server *server)
{
    take_due_inputs(server, ++server->tick, !server->waiting);
    sage_writer *record = &server->records[server->tick % SG_HISTORY];
    record->size = 0;
    record->failed = false;
    return record;
}

static bool run_tick(sage_server *server)
{
    sage_sim *sim = server->sim;
    sg_tick tick = {.kind = sg_server_waits_for_level(server) ? SG_TICK_WAIT : SG_TICK_STEP};
    if (tick.kind == SG_TICK_WAIT) {
        sage_writer *record = sg_server_next_record(server);
        sg_record_write(record, &server->layout, NULL, NULL, &tick);
        return !record->failed;
    }
    sg_seats_fix_roster(server, &tick.roster);
    sg_packet commands;
    sg_server_fix_commands(server, sg_packet_open(&commands));
    tick.commands = (sage_reader){.data = commands.bytes, .size = commands.out.size};
    sage_writer *record = sg_server_next_record(server);
    fix_inputs(server, server->tick, tick.commands.size);

    sg_record_write(record, &server->layout, server->rows, server->next_rows, &tick);
    memcpy(server->rows, server->next_rows, sg_rows_size(&server->layout, server->layout.seats));
    if (!sg_session_step(sim, &server->layout, server->rows, &tick, &server->failure)) return false;
    sage_write_u32(record, sg_short_hash(sage_sim_hash(sim)));
    return !record->failed && (server->tick % SG_CHECKPOINT_TICKS || sg_checkpoint_take(server));
}

void sg_server_lose_history(sage_server *server)
{
    mark_all_dropped(server, SAGE_DROP_FAILED, "the server is out of memory");
    sg_server_forget_checkpoints(server);
    server->oldest_tick = server->tick;
}

static void run_ticks(sage_server *server, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (run_tick(server)) continue;
        if (!server->failure.status)
            sage_error_set(&server->failure, SAGE_ERROR_MEMORY, "out of memory for a tick's history");
        sg_server_lose_history(server);
        return;
    }
}

sage_status sage_server_advance(sage_server *server, double elapsed_seconds, sage_advance *result)
{
    sage_advance advance = {.fraction = server->clock.fraction};
    if (result) *result = advance;
    if (require_idle(server, "advancing")) return SAGE_ERROR_REFUSED;
    if (sg_clock_advance(&server->clock, elapsed_seconds, &advance, &server->error))
        return raise_error(server);
    server->busy = true;
    server->failure.status = SAGE_OK;
    server->now += elapsed_seconds;

    const sg_gathering failures = sg_failures_begin_gathering(server->sim->bus);
    for (size_t i = 0; i < SG_MAX_PEERS; i++)
        if (server->peers[i]) sg_peer_receive(server, server->peers[i], elapsed_seconds);
    sg_peers_drop_marked(server);
    const uint64_t tick = server->sim->store.tick;
    run_ticks(server, advance.steps);
    advance.steps = (uint32_t)(server->sim->store.tick - tick);
    // What spawning the level emitted is delivered here too, before any snapshot could hold it.
    sg_session_drain(server->sim->bus, &server->failure);
    for (size_t i = 0; i < SG_MAX_PEERS; i++)
        if (server->peers[i]) sg_peer_serve(server, server->peers[i], elapsed_seconds);
    sg_peers_drop_marked(server);
    sg_failures_end_gathering(failures);

    server->busy = false;
    if (result) *result = advance;
    if (server->failure.status) server->error = server->failure;
    return server->failure.status;
}
