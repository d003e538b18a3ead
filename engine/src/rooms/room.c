// One room: taking its connections, running its ticks, and closing it.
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

// ---- Connections ----

void sg_room_log_drop(void *user, int player, sage_drop_reason reason, const char *message)
{
    const sg_match_room *room = user;
    sage_log(&room->server->desc.logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" dropped player %d (%s): %s",
             room->name, player, sage_drop_reason_name(reason), message ? message : "");
}

static void refuse(sg_match_room *room, sage_transport transport, sage_drop_reason reason,
                   const char *message)
{
    room->counts.sessions.drops[reason]++;
    sg_room_log_drop(room, -1, reason, message);
    sg_transport_refuse(transport, reason, message);
}

void sg_room_refuse_waiting(sg_match_room *room, size_t index, sage_drop_reason reason, const char *message)
{
    refuse(room, room->waiting.items[index].transport, reason, message);
    SG_REMOVE(room->waiting, index);
}

void sg_room_free_world(sg_match_room *room)
{
    sage_sim_destroy(room->open.sim);
    sage_bus_destroy(room->open.bus);
    sg_save_close(&room->save, &room->server->desc.allocator);
    memset(room->owners, 0, sizeof room->owners);
    room->request.name[0] = '\0';
    room->open = (sage_room){0};
    room->state = SG_ROOM_CLOSED;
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
    while (room->waiting.count) sg_room_refuse_waiting(room, 0, SAGE_DROP_SHUTDOWN, "the server is stopping");
    if (room->state == SG_ROOM_OPEN) {
        count_session(room);
        room->counts.sessions.drops[SAGE_DROP_SHUTDOWN] += room->counted.connections;
        sg_server_seat_owners(room->open.server, room->owners);
        sage_server_destroy(room->open.server);
        room->open.server = NULL;
        if (desc->close) desc->close(desc->user, &room->open);
        sage_log(&desc->logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" closed", room->name);
    }
    sg_room_free_world(room);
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
        if (wanted) sg_room_follow_request(room);
    }
    if (!wanted) sg_server_end_match(room->open.server);
    count_session(room);
    return wanted && (room->counted.connections || room->counted.players || room->counted.held_seats);
}

sg_room_state sg_match_room_advance(sg_match_room *room, uint32_t ticks)
{
    if (room->state != SG_ROOM_OPEN) {
        sg_room_open(room);
        ticks = 1; // it has no time to catch up
    }
    if (room->state == SG_ROOM_OPEN && !run_ticks(room, ticks)) sg_match_room_close(room);
    return room->state;
}
