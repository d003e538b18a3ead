// A server of many matches, with no socket, thread or clock. It has three layers:
//
//   sg_match_server  what all rooms share: the app's levels, the hooks and the settings
//   sg_match_room    one room, from its first connection to its end
//   sg_lobby         for a program with one thread: reads each hello, and keeps the rooms by name
//
// A program with several threads does the lobby's work itself, and keeps each room on one thread.
#ifndef SG_INTERNAL_MATCH_SERVER_H
#define SG_INTERNAL_MATCH_SERVER_H

#include <sage/internal/access.h>
#include <sage/room.h>

SAGE_BEGIN_DECLS

// Ticks that a late room catches up at once. Time beyond that is skipped.
#define SG_MAX_CATCH_UP 8

// The hooks and settings are those of a sage_rooms_desc.
typedef struct sg_match_server_desc {
    const sage_app *app;     // borrowed; with NULL, `open` makes each simulation. The level "" is empty
    const sage_files *files; // borrowed; NULL reads the machine's own

    sage_status (*admit)(void *user, sage_hello *hello, sage_error *error);
    sage_status (*open)(void *user, sage_room *room, sage_error *error);
    bool (*tick)(void *user, sage_room *room);
    void (*close)(void *user, sage_room *room);
    sage_status (*plan)(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error);
    sage_status (*command)(void *user, sage_room *room, uint32_t player, const sage_event_type *type,
                           void *payload, sage_error *error);
    void *user;

    uint32_t tick_rate; // the app's by default
    uint32_t max_players;
    double timeout_seconds, seat_hold_seconds;

    // Needed only if rooms run on several threads. It is never held during a hook.
    void (*lock)(void *mutex, bool locked);
    void *mutex;

    sage_allocator allocator;
    sage_logger logger;
} sg_match_server_desc;

typedef struct sg_match_server sg_match_server;

// Fails with INVALID, or as sage_engine_create does. `error` may not be NULL in any call here.
SG_SHARED sg_match_server *sg_match_server_create(const sg_match_server_desc *desc, sage_error *error);
// After its rooms and its lobby.
SG_SHARED void sg_match_server_destroy(sg_match_server *server);
// Does some of the loading of the app's data files and first level. Call it until it sets `ready` or fails,
// to learn of a bad file before listening. Rooms load any other level as they are advanced.
SG_SHARED sage_status sg_match_server_prepare(sg_match_server *server, bool *ready, sage_error *error);
// Why a hello is not worth making a room for, or NONE. Any thread may call it.
SG_SHARED sage_drop_reason sg_match_server_screen(const sg_match_server *server, const sage_hello *hello,
                                                  sage_error *error);
SG_SHARED uint32_t sg_match_server_tick_rate(const sg_match_server *server);
// The engine that loads the app's levels, or NULL with no app.
SG_SHARED sage_engine *sg_match_server_loader(const sg_match_server *server);

// Counts that outlive rooms. Of `sessions`, only the members that count since the start are kept.
typedef struct sg_totals {
    sage_server_stats sessions;
    uint64_t rooms_opened, ticks, skipped_ticks, failed_ticks;
    double busy_seconds; // for the program to add, since it has the clock
} sg_totals;

typedef struct sg_room_metrics {
    const char *name; // NULL for one that is not open
    uint32_t players; // a bit for each
    uint64_t tick;
} sg_room_metrics;

typedef struct sg_metrics {
    sg_totals totals;
    uint32_t threads, udp_connections, websocket_connections;
    bool draining;
    size_t room_count;
    sg_room_metrics (*room)(const void *user, size_t index);
    const void *user;
} sg_metrics;

// Appends them in Prometheus's text format.
SG_SHARED void sg_metrics_write(const sg_metrics *metrics, sage_writer *writer);

#define SG_DRAINING_MESSAGE "the server is about to stop, and opens no more rooms"

// ---- A room ----

typedef struct sg_match_room sg_match_room;

typedef enum sg_room_state {
    SG_ROOM_CLOSED,  // nobody has opened it, or its match is over; another connection opens it again
    SG_ROOM_OPENING, // its level is loading
    SG_ROOM_OPEN,
} sg_room_state;

// A closed room. NULL if out of memory.
SG_SHARED sg_match_room *sg_match_room_create(sg_match_server *server, const char *name);
// Closes it, and frees it.
SG_SHARED void sg_match_room_destroy(sg_match_room *room);
// Takes a connection whose hello, which the client will repeat, names this room. It may be refused.
SG_SHARED void sg_match_room_accept(sg_match_room *room, sage_transport transport, const sage_hello *hello);
// Moves its loading on, or runs this many ticks, and closes it if its match is over. Call it once a tick.
SG_SHARED sg_room_state sg_match_room_advance(sg_match_room *room, uint32_t ticks);
// Tells its clients that the server is stopping, and runs the `close` hook.
SG_SHARED void sg_match_room_close(sg_match_room *room);
// NULL unless it is open.
SG_SHARED sage_room *sg_match_room_get(sg_match_room *room);
// Adds what it has counted since the last call. It runs no hook and logs nothing.
SG_SHARED void sg_match_room_collect(sg_match_room *room, sg_totals *totals);

// ---- A lobby ----

typedef struct sg_lobby sg_lobby;

// NULL if out of memory.
SG_SHARED sg_lobby *sg_lobby_create(sg_match_server *server, uint32_t max_rooms);
// Closes every room and connection.
SG_SHARED void sg_lobby_destroy(sg_lobby *lobby);
// Takes a new connection, which has until the time-out to send its hello.
SG_SHARED void sg_lobby_accept(sg_lobby *lobby, sage_transport transport);
// Reads a request for a WebSocket. Gives zero, or the HTTP status to refuse it with.
SG_SHARED unsigned sg_lobby_screen_upgrade(sg_lobby *lobby, const sg_access *access,
                                           const sg_upgrade_request *request, sg_upgrade *upgrade,
                                           sage_error *refusal);
// sg_lobby_accept for that WebSocket. False if a limit refused it, and otherwise `limiter` has counted it.
SG_SHARED bool sg_lobby_accept_upgrade(sg_lobby *lobby, sage_transport transport, const sg_upgrade *upgrade,
                                       sg_limiter *limiter);
// Reads hellos, and advances each room by the ticks that the time pays for. Fails with INVALID for the time.
SG_SHARED sage_status sg_lobby_advance(sg_lobby *lobby, double elapsed_seconds, sage_error *error);
// From now on a hello that would open a room is refused.
SG_SHARED void sg_lobby_drain(sg_lobby *lobby);
// The rooms that are open or opening. NULL past the end.
SG_SHARED sg_match_room *sg_lobby_room_at(const sg_lobby *lobby, size_t index);
SG_SHARED const sg_totals *sg_lobby_totals(const sg_lobby *lobby);
// sg_metrics_write, given what only the program knows.
SG_SHARED void sg_lobby_write_metrics(const sg_lobby *lobby, uint32_t websockets, double busy_seconds,
                                      sage_writer *writer);

SAGE_END_DECLS

#endif
