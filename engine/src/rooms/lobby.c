// For a server with one thread: sends each connection to the room that its hello names.
#include "rooms/rooms.h"

#include <sage/internal/lobby.h>

enum { HTTP_FORBIDDEN = 403, HTTP_UNAVAILABLE = 503 };

// A connection that has yet to send its hello.
typedef struct newcomer {
    sage_transport transport;
    double deadline;
    // For a WebSocket.
    const sg_limiter *limiter;
    sg_upgrade upgrade;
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

static void note_refusal(sg_lobby *lobby, sage_drop_reason reason, const char *message)
{
    lobby->totals.sessions.drops[reason]++;
    sage_log(&lobby->server->desc.logger, SAGE_LOG_INFO, SAGE_OK, "refused a connection (%s): %s",
             sage_drop_reason_name(reason), message);
}

static void refuse(sg_lobby *lobby, sage_transport transport, sage_drop_reason reason, const char *message)
{
    note_refusal(lobby, reason, message);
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

static void add_newcomer(sg_lobby *lobby, newcomer added)
{
    const sg_match_server_desc *desc = &lobby->server->desc;
    added.deadline = lobby->now + desc->timeout_seconds;
    if (!SG_APPEND(&desc->allocator, lobby->newcomers, added))
        refuse(lobby, added.transport, SAGE_DROP_FAILED, "the server is out of memory");
}

void sg_lobby_accept(sg_lobby *lobby, sage_transport transport)
{
    add_newcomer(lobby, (newcomer){.transport = transport});
}

bool sg_lobby_accept_upgrade(sg_lobby *lobby, sage_transport transport, const sg_upgrade *upgrade,
                             sg_limiter *limiter)
{
    const char *message = NULL;
    const sage_drop_reason reason = sg_limiter_add(limiter, &upgrade->client, lobby->now, &message);
    if (reason) {
        refuse(lobby, transport, reason, message);
        return false;
    }
    add_newcomer(lobby, (newcomer){.transport = transport, .limiter = limiter, .upgrade = *upgrade});
    return true;
}

// NULL if there is none of this name.
static sg_match_room *find_room(const sg_lobby *lobby, const char *name)
{
    for (size_t i = 0; i < lobby->rooms.count; i++)
        if (strcmp(lobby->rooms.items[i]->name, name) == 0) return lobby->rooms.items[i];
    return NULL;
}

unsigned sg_lobby_screen_upgrade(sg_lobby *lobby, const sg_access *access, const sg_upgrade_request *request,
                                 sg_upgrade *upgrade, sage_error *refusal)
{
    if (sg_upgrade_read(access, request, upgrade, refusal)) {
        note_refusal(lobby, SAGE_DROP_DENIED, refusal->message);
        return HTTP_FORBIDDEN;
    }
    // A proxy then asks another server. A client that came straight here is told the reason after its hello.
    if (!upgrade->proxied || !upgrade->has_room || !lobby->draining || find_room(lobby, upgrade->room))
        return 0;
    sage_error_set(refusal, SAGE_ERROR_REFUSED, SG_DRAINING_MESSAGE);
    return HTTP_UNAVAILABLE;
}

// A held seat keeps its room open with no connection, so rooms are counted against their opener too.
static bool may_open_room(const sg_lobby *lobby, const newcomer *opener)
{
    const uint64_t address = sg_ip_limit_key(&opener->upgrade.client);
    uint32_t opened = 0;
    for (size_t i = 0; i < lobby->rooms.count; i++)
        opened += lobby->rooms.items[i]->opener_address == address;
    return lobby->rooms.count < lobby->max_rooms &&
           (!opener->limiter || opened < sg_limiter_max_per_address(opener->limiter));
}

// NULL if out of memory.
static sg_match_room *add_room(sg_lobby *lobby, const char *name, const newcomer *opener)
{
    if (!SG_RESERVE_MORE(&lobby->server->desc.allocator, lobby->rooms, 1)) return NULL;
    sg_match_room *room = sg_match_room_create(lobby->server, name);
    if (!room) return NULL;
    room->opener_address = sg_ip_limit_key(&opener->upgrade.client);
    return SG_PUSH(lobby->rooms) = room;
}

static void route(sg_lobby *lobby, const newcomer *from, const void *bytes, size_t size)
{
    const sage_transport transport = from->transport;
    sage_hello hello;
    sage_error error;
    sage_status status = sg_hello_read(bytes, size, &hello, &error);
    if (!status && from->limiter) status = sg_upgrade_check_room(&from->upgrade, hello.room, &error);
    sage_drop_reason reason = status == SAGE_ERROR_MISMATCH ? SAGE_DROP_VERSION : SAGE_DROP_MALFORMED;
    if (!status) reason = sg_match_server_screen(lobby->server, &hello, &error);
    if (reason) {
        refuse(lobby, transport, reason, error.message);
        return;
    }
    sg_match_room *room = find_room(lobby, hello.room);
    if (!room && lobby->draining) {
        refuse(lobby, transport, SAGE_DROP_SHUTDOWN, SG_DRAINING_MESSAGE);
    } else if (!room && !may_open_room(lobby, from)) {
        refuse(lobby, transport, SAGE_DROP_FULL, "the server has no place for another room");
    } else {
        if (!room) room = add_room(lobby, hello.room, from);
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
        route(lobby, &each, bytes, size);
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

static sg_room_metrics measure_room(const void *user, size_t index)
{
    const sage_room *open = sg_match_room_get(sg_lobby_room_at(user, index));
    if (!open) return (sg_room_metrics){0};
    return (sg_room_metrics){open->name, sage_server_get_stats(open->server).players,
                             sage_sim_tick(open->sim)};
}

void sg_lobby_write_metrics(const sg_lobby *lobby, uint32_t websockets, double busy_seconds,
                            sage_writer *writer)
{
    sg_metrics metrics = {.totals = lobby->totals,
                          .threads = 1,
                          .websocket_connections = websockets,
                          .draining = lobby->draining,
                          .room_count = lobby->rooms.count,
                          .room = measure_room,
                          .user = lobby};
    metrics.totals.busy_seconds = busy_seconds;
    sg_metrics_write(&metrics, writer);
}
