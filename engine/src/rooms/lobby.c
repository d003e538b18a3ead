// For a server with one thread: sends each connection to the room that its hello names.
#include "rooms/rooms.h"

#include <sage/internal/lobby.h>

// A connection that has yet to send its hello.
typedef struct newcomer {
    sage_transport transport;
    double deadline;
} newcomer;

struct sg_lobby {
    sg_match_server *server;
    uint32_t max_rooms;
    bool draining;
    sg_clock clock;
    double now;
    SG_ARRAY(newcomer) newcomers;
    SG_ARRAY(sg_match_room *) rooms;
    sg_totals totals;
};

sg_lobby *sg_lobby_create(sg_match_server *server, uint32_t max_rooms)
{
    sg_lobby *lobby = sage_allocate(&server->desc.allocator, 1, sizeof *lobby);
    if (!lobby) return NULL;
    lobby->server = server;
    lobby->max_rooms = max_rooms;
    lobby->clock = (sg_clock){.step_rate = server->desc.tick_rate, .max_steps = SG_MAX_CATCH_UP};
    return lobby;
}

static void refuse(sg_lobby *lobby, sage_transport transport, sage_drop_reason reason, const char *message)
{
    lobby->totals.sessions.drops[reason]++;
    sage_log(&lobby->server->desc.logger, SAGE_LOG_INFO, SAGE_OK, "refused a connection (%s): %s",
             sage_drop_reason_name(reason), message);
    sg_transport_refuse(transport, reason, message);
}

void sg_lobby_destroy(sg_lobby *lobby)
{
    if (!lobby) return;
    const sage_allocator *allocator = &lobby->server->desc.allocator;
    for (size_t i = 0; i < lobby->newcomers.count; i++)
        refuse(lobby, lobby->newcomers.items[i].transport, SAGE_DROP_SHUTDOWN, "the server is stopping");
    for (size_t i = 0; i < lobby->rooms.count; i++) sg_match_room_destroy(lobby->rooms.items[i]);
    SG_FREE(allocator, lobby->newcomers);
    SG_FREE(allocator, lobby->rooms);
    sage_free(allocator, lobby);
}

void sg_lobby_accept(sg_lobby *lobby, sage_transport transport)
{
    const sg_match_server_desc *desc = &lobby->server->desc;
    if (!SG_APPEND(&desc->allocator, lobby->newcomers,
                   (newcomer){transport, lobby->now + desc->timeout_seconds}))
        refuse(lobby, transport, SAGE_DROP_FAILED, "the server is out of memory");
}

// NULL if there is none of this name.
static sg_match_room *find_room(const sg_lobby *lobby, const char *name)
{
    for (size_t i = 0; i < lobby->rooms.count; i++)
        if (strcmp(lobby->rooms.items[i]->name, name) == 0) return lobby->rooms.items[i];
    return NULL;
}

// NULL if out of memory.
static sg_match_room *add_room(sg_lobby *lobby, const char *name)
{
    if (!SG_RESERVE_MORE(&lobby->server->desc.allocator, lobby->rooms, 1)) return NULL;
    sg_match_room *room = sg_match_room_create(lobby->server, name);
    if (room) SG_PUSH(lobby->rooms) = room;
    return room;
}

static void route(sg_lobby *lobby, sage_transport transport, const void *bytes, size_t size)
{
    sage_hello hello;
    sage_error error;
    const sage_status status = sg_hello_read(bytes, size, &hello, &error);
    sage_drop_reason reason = status == SAGE_ERROR_MISMATCH ? SAGE_DROP_VERSION : SAGE_DROP_MALFORMED;
    if (!status) reason = sg_match_server_screen(lobby->server, &hello, &error);
    if (reason) {
        refuse(lobby, transport, reason, error.message);
        return;
    }
    sg_match_room *room = find_room(lobby, hello.room);
    if (!room && lobby->draining) {
        refuse(lobby, transport, SAGE_DROP_SHUTDOWN, "the server is stopping");
    } else if (!room && lobby->rooms.count >= lobby->max_rooms) {
        refuse(lobby, transport, SAGE_DROP_FULL, "the server has no place for another room");
    } else {
        if (!room) room = add_room(lobby, hello.room);
        if (room)
            sg_match_room_accept(room, transport, &hello);
        else
            refuse(lobby, transport, SAGE_DROP_FAILED, "the server is out of memory");
    }
}

// False if it has yet to say anything.
static bool greet(sg_lobby *lobby, newcomer each)
{
    const void *bytes = NULL;
    size_t size = 0;
    const sage_receipt receipt = each.transport.receive(each.transport.user, &bytes, &size);
    if (receipt == SAGE_RECEIVED_MESSAGE)
        route(lobby, each.transport, bytes, size);
    else if (receipt == SAGE_RECEIVED_END)
        each.transport.close(each.transport.user);
    else if (lobby->now > each.deadline)
        refuse(lobby, each.transport, SAGE_DROP_TIMED_OUT, "no greeting came");
    else
        return false;
    return true;
}

sage_status sg_lobby_advance(sg_lobby *lobby, double elapsed_seconds, sage_error *error)
{
    sage_advance advance;
    if (sg_clock_advance(&lobby->clock, elapsed_seconds, &advance, error)) return error->status;
    lobby->now += elapsed_seconds;
    lobby->totals.skipped_ticks +=
        (uint64_t)sage_to_u32(advance.dropped_seconds * lobby->clock.step_rate + 0.5) * lobby->rooms.count;
    size_t kept = 0;
    for (size_t i = 0; i < lobby->newcomers.count; i++)
        if (!greet(lobby, lobby->newcomers.items[i]))
            lobby->newcomers.items[kept++] = lobby->newcomers.items[i];
    lobby->newcomers.count = kept;

    for (size_t i = 0; advance.steps && i < lobby->rooms.count;) {
        sg_match_room *room = lobby->rooms.items[i];
        room->open.draining = lobby->draining;
        const sg_room_state state = sg_match_room_advance(room, advance.steps);
        sg_match_room_collect(room, &lobby->totals);
        if (state == SG_ROOM_CLOSED) {
            sg_match_room_destroy(room);
            SG_REMOVE(lobby->rooms, i);
        } else {
            i++;
        }
    }
    return SAGE_OK;
}

void sg_lobby_drain(sg_lobby *lobby)
{
    lobby->draining = true;
}

sg_match_room *sg_lobby_room_at(const sg_lobby *lobby, size_t index)
{
    return index < lobby->rooms.count ? lobby->rooms.items[index] : NULL;
}

const sg_totals *sg_lobby_totals(const sg_lobby *lobby)
{
    return &lobby->totals;
}
