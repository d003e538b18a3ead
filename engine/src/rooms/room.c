// One room: opening it, running its ticks, and closing it.
#include "rooms/rooms.h"

#include "util/text.h"

#include <sage/internal/lobby.h>

sg_match_room *sg_match_room_create(sg_match_server *server, const char *name)
{
    sg_match_room *room = sage_allocate(&server->desc.allocator, 1, sizeof *room);
    if (!room) return NULL;
    room->server = server;
    sg_text_copy(room->name, sizeof room->name, name);
    return room;
}

void sg_match_room_destroy(sg_match_room *room)
{
    if (!room) return;
    sg_match_room_close(room);
    SG_FREE(&room->server->desc.allocator, room->waiting);
    sage_free(&room->server->desc.allocator, room);
}

sage_room *sg_match_room_get(sg_match_room *room)
{
    return room->state == SG_ROOM_OPEN ? &room->open : NULL;
}

// ---- Counts ----

static void add_stats(sage_server_stats *sum, const sage_server_stats *now, const sage_server_stats *before)
{
    sum->bytes_sent += now->bytes_sent - before->bytes_sent;
    sum->bytes_received += now->bytes_received - before->bytes_received;
    sum->messages_sent += now->messages_sent - before->messages_sent;
    sum->messages_received += now->messages_received - before->messages_received;
    sum->joins += now->joins - before->joins;
    sum->late_inputs += now->late_inputs - before->late_inputs;
    sum->resyncs += now->resyncs - before->resyncs;
    for (int i = 0; i < SAGE_DROP_REASON_COUNT; i++) sum->drops[i] += now->drops[i] - before->drops[i];
}

static void count_session(sg_match_room *room)
{
    const sage_server_stats now = sage_server_get_stats(room->open.server);
    add_stats(&room->counts.sessions, &now, &room->counted);
    room->counted = now;
}

void sg_match_room_collect(sg_match_room *room, sg_totals *totals)
{
    add_stats(&totals->sessions, &room->counts.sessions, &(sage_server_stats){0});
    totals->rooms_opened += room->counts.rooms_opened;
    totals->ticks += room->counts.ticks;
    totals->failed_ticks += room->counts.failed_ticks;
    room->counts = (sg_totals){0};
}

// ---- Opening ----

static void log_drop(void *user, int player, sage_drop_reason reason, const char *message)
{
    const sg_match_room *room = user;
    sage_log(&room->server->desc.logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" dropped player %d (%s): %s",
             room->name, player, sage_drop_reason_name(reason), message ? message : "");
}

static void refuse(sg_match_room *room, sage_transport transport, sage_drop_reason reason,
                   const char *message)
{
    room->counts.sessions.drops[reason]++;
    log_drop(room, -1, reason, message);
    sg_transport_refuse(transport, reason, message);
}

static void refuse_first(sg_match_room *room, sage_drop_reason reason, const char *message)
{
    refuse(room, room->waiting.items->transport, reason, message);
    SG_REMOVE(room->waiting, 0);
}

static sage_status admit(void *user, sage_hello *hello, sage_error *error)
{
    sg_match_room *room = user;
    const sg_match_server_desc *desc = &room->server->desc;
    // Otherwise a token for one room would open any other.
    if (strcmp(hello->room, room->name) != 0)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the greeting changed its room");
    const sage_hello *opener = &room->opener;
    if (room->has_opener && hello->identity == opener->identity && strcmp(hello->token, opener->token) == 0 &&
        strcmp(hello->name, opener->name) == 0) {
        room->has_opener = false;
        *hello = room->admitted_opener;
        return SAGE_OK;
    }
    return desc->admit ? desc->admit(desc->user, hello, error) : SAGE_OK;
}

static sage_server *make_session(sg_match_room *room, sage_error *error)
{
    const sg_match_server_desc *desc = &room->server->desc;
    sage_sim *sim = room->open.sim;
    if (!sim || sage_sim_step_rate(sim) != desc->tick_rate) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a room needs a simulation of %u steps a second",
                       desc->tick_rate);
        return NULL;
    }
    return sage_server_create(&(sage_server_desc){.sim = sim,
                                                  .max_players = desc->max_players,
                                                  .timeout_seconds = desc->timeout_seconds,
                                                  .seat_hold_seconds = desc->seat_hold_seconds,
                                                  .admit = admit,
                                                  .dropped = log_drop,
                                                  .user = room},
                              error);
}

static void free_world(sg_match_room *room)
{
    sage_sim_destroy(room->open.sim);
    sage_bus_destroy(room->open.bus);
    room->open = (sage_room){0};
    room->state = SG_ROOM_CLOSED;
}

// Leaves the room with no simulation while its level is loading.
static sage_status make_world(sg_match_room *room, sage_error *error)
{
    sg_match_server *server = room->server;
    const sage_app *app = &server->loader->app;
    const sg_shared_level *level;
    const sage_status status = sg_shared_level_poll(server, server->desc.app->first_level, &level, error);
    if (!level) return status;
    room->open.bus = sage_bus_create(&(sage_bus_desc){.schema = server->loader->schema,
                                                      .pass_limit = app->pass_limit,
                                                      .max_events = app->max_events,
                                                      .allocator = app->allocator,
                                                      .logger = app->logger},
                                     error);
    if (room->open.bus) room->open.sim = sg_shared_level_start(server, level, room->open.bus, error);
    if (!room->open.sim) return error->status;
    return sage_sim_attach(room->open.sim) ? (*error = *sage_sim_error(room->open.sim)).status : SAGE_OK;
}

// Does what can be done now for the first who waits. Gives the reason to refuse them with, if it fails.
static sage_drop_reason try_to_open(sg_match_room *room, sage_error *error)
{
    const sg_match_server_desc *desc = &room->server->desc;
    if (room->state == SG_ROOM_CLOSED) {
        room->opener = room->admitted_opener = room->waiting.items->hello;
        if (desc->admit && desc->admit(desc->user, &room->admitted_opener, error)) return SAGE_DROP_DENIED;
        room->has_opener = true;
        room->open = (sage_room){.name = room->name};
        room->state = SG_ROOM_OPENING;
    }
    if (desc->app && make_world(room, error)) return SAGE_DROP_FAILED;
    if (desc->app && !room->open.sim) return SAGE_DROP_NONE;

    *error = (sage_error){SAGE_ERROR_REFUSED, "the server refused"};
    if (desc->open && desc->open(desc->user, &room->open, error)) return SAGE_DROP_NO_ROOM;
    room->open.server = make_session(room, error);
    if (!room->open.server) {
        if (desc->close) desc->close(desc->user, &room->open);
        return SAGE_DROP_FAILED;
    }
    room->state = SG_ROOM_OPEN;
    room->counted = (sage_server_stats){0};
    room->counts.rooms_opened++;
    sage_log(&desc->logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" opened", room->name);
    return SAGE_DROP_NONE;
}

static void open_for_waiting(sg_match_room *room)
{
    while (room->waiting.count) {
        sage_error error = {SAGE_ERROR_REFUSED, "the server refused"};
        const sage_drop_reason reason = try_to_open(room, &error);
        if (!reason) break;
        if (reason == SAGE_DROP_FAILED)
            sage_log(&room->server->desc.logger, SAGE_LOG_ERROR, error.status, "cannot open room \"%s\": %s",
                     room->name, error.message);
        free_world(room);
        refuse_first(room, reason, error.message);
    }
    if (room->state != SG_ROOM_OPEN) return;
    for (size_t i = 0; i < room->waiting.count; i++)
        sage_server_accept(room->open.server, room->waiting.items[i].transport);
    SG_FREE(&room->server->desc.allocator, room->waiting);
}

void sg_match_room_accept(sg_match_room *room, sage_transport transport, const sage_hello *hello)
{
    if (room->state == SG_ROOM_OPEN)
        sage_server_accept(room->open.server, transport);
    else if (room->waiting.count == SAGE_MAX_WAITING_CONNECTIONS)
        refuse(room, transport, SAGE_DROP_FULL, "too many connections are waiting to join");
    else if (!SG_APPEND(&room->server->desc.allocator, room->waiting, (sg_waiting_client){transport, *hello}))
        refuse(room, transport, SAGE_DROP_FAILED, "the server is out of memory");
}

// ---- Running and closing ----

void sg_match_room_close(sg_match_room *room)
{
    const sg_match_server_desc *desc = &room->server->desc;
    while (room->waiting.count) refuse_first(room, SAGE_DROP_SHUTDOWN, "the server is stopping");
    if (room->state == SG_ROOM_OPEN) {
        count_session(room);
        room->counts.sessions.drops[SAGE_DROP_SHUTDOWN] += room->counted.connections;
        sage_server_destroy(room->open.server);
        room->open.server = NULL;
        if (desc->close) desc->close(desc->user, &room->open);
        sage_log(&desc->logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" closed", room->name);
    }
    free_world(room);
}

// False if the room is over. A failed tick is logged by the simulation, and the match goes on, as it does
// on the clients.
static bool run_ticks(sg_match_room *room, uint32_t count)
{
    const sg_match_server_desc *desc = &room->server->desc;
    bool wanted = true;
    for (uint32_t i = 0; i < count && wanted; i++) {
        sage_advance advance = {0};
        room->counts.failed_ticks +=
            sage_server_advance(room->open.server, 1.0 / desc->tick_rate, &advance) != SAGE_OK;
        room->counts.ticks += advance.steps;
        if (advance.steps && desc->tick) wanted = desc->tick(desc->user, &room->open);
    }
    count_session(room);
    return wanted && (room->counted.connections || room->counted.players || room->counted.held_seats);
}

sg_room_state sg_match_room_advance(sg_match_room *room, uint32_t ticks)
{
    if (room->state != SG_ROOM_OPEN) {
        open_for_waiting(room);
        ticks = 1; // it has no time to catch up
    }
    if (room->state == SG_ROOM_OPEN && !run_ticks(room, ticks)) sg_match_room_close(room);
    return room->state;
}
