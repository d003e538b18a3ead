// A dedicated server: many matches in one process, across threads, for UDP and WebSocket clients at once.
//
//     int main(int argc, char **argv)
//     {
//         return sage_rooms_main(&(sage_rooms_program){.rooms = {.app = &my_app}}, argc, argv);
//     }
#ifndef SAGE_ROOMS_H
#define SAGE_ROOMS_H

#include <sage/flag.h>
#include <sage/net.h>
#include <sage/room.h>

SAGE_BEGIN_DECLS

// Defaults and limits of a sage_rooms_desc.
#define SAGE_DEFAULT_MAX_ROOMS 256
#define SAGE_MAX_ROOMS 4000
#define SAGE_DEFAULT_MAX_CONNECTIONS 900
#define SAGE_MAX_CONNECTIONS 4000
#define SAGE_DEFAULT_MAX_PER_ADDRESS 64
#define SAGE_MAX_ROOM_THREADS 256
// For a port: do not listen.
#define SAGE_NO_PORT (-1)

// Zero lets the system pick one.
typedef struct sage_ports {
    int enet;      // UDP
    int websocket; // TCP
    int status;    // TCP, for /healthz, /readyz and /metrics
} sage_ports;

// What sage_rooms_create takes.
typedef struct sage_rooms_desc {
    // Each room is a world of this app's first level, which is loaded once. Its `setup`, `frame` and
    // `teardown` do not run. Borrowed. With NULL, `open` makes each simulation.
    const sage_app *app;

    // The hooks are optional. They run on the room's thread, so those of different rooms run at once, and
    // one that blocks holds up that thread's other rooms.

    // Checks a client's token, once, before a room is opened for it: see sage_server_desc.
    sage_status (*admit)(void *user, sage_hello *hello, sage_error *error);
    // May change the simulation, or set it if there is no app. A failure refuses the client.
    sage_status (*open)(void *user, sage_room *room, sage_error *error);
    // After each tick. Return false to close the room.
    bool (*tick)(void *user, sage_room *room);
    // Once for each `open` that succeeded, after the clients are gone.
    void (*close)(void *user, sage_room *room);
    void *user;

    const char *address;        // for players; "127.0.0.1" by default, "0.0.0.0" for all, "::" with IPv6
    const char *status_address; // the same, for the status port
    sage_ports ports;

    uint32_t threads;   // that run rooms; one for each processor by default
    uint32_t tick_rate; // the simulations' step rate; the app's by default
    uint32_t max_rooms, max_connections;
    uint32_t max_per_address; // connections, and rooms opened; an IPv6 /64 is one address

    // For each room: see sage_server_desc.
    uint32_t max_players;
    double timeout_seconds, seat_hold_seconds;

    // Several threads call these at once. They replace the app's.
    sage_allocator allocator;
    sage_logger logger;

    // PEM files. With a certificate and its chain, WebSockets take wss:// only; the key may be in the same
    // file. With none, UDP is encrypted with a key of the server's own, which `private_key` keeps: that file
    // is made if it is missing. With neither, the key lasts as long as the server.
    const char *certificate, *private_key;
    // Lists with commas. Pages from the server's own host and from loopback may always connect.
    const char *origins;         // "https://example.com, https://*.example.net", or "*" for any page
    const char *trusted_proxies; // "127.0.0.1, 10.0.0.0/8"; their X-Forwarded-For names the client

    // Two more hooks. After `admit`, chooses how a new room starts; a failure refuses the client. Without it
    // a client that asks for a level or options cannot open a room.
    sage_status (*plan)(void *user, const sage_hello *hello, sage_room_plan *plan, sage_error *error);
    // Each command of a player's: see sage_server_desc.
    sage_status (*command)(void *user, sage_room *room, uint32_t player, const sage_event_type *type,
                           void *payload, sage_error *error);
} sage_rooms_desc;

// A running server.
typedef struct sage_rooms sage_rooms;

// Listens, and starts the threads. Fails with INVALID, IO naming the port, MEMORY, as the level does, or
// for a key or certificate with NOT_FOUND, IO, CORRUPT or MISMATCH.
SAGE_API sage_rooms *sage_rooms_create(const sage_rooms_desc *desc, sage_error *error);
// Closes every room, tells its clients, and waits up to a second for that to go out. Not from a hook.
SAGE_API void sage_rooms_destroy(sage_rooms *rooms);
// The ports in use. Any thread may call this and the next four.
SAGE_API sage_ports sage_rooms_ports(const sage_rooms *rooms);
// SHA-256 of the server's public key, in hex, for clients to end its address with: see sage_net_connect.
SAGE_API const char *sage_rooms_fingerprint(const sage_rooms *rooms);
// From now on no room opens, and /readyz fails. Open rooms go on, and can be joined. Gives how many there
// are, so call it again until that is zero.
SAGE_API uint32_t sage_rooms_drain(sage_rooms *rooms);
// False while a thread has been stuck for longer than the time-out.
SAGE_API bool sage_rooms_is_healthy(sage_rooms *rooms);
// Appends what /metrics serves, in Prometheus's text format, with no terminator. Fails with MEMORY.
SAGE_API sage_status sage_rooms_export_metrics(sage_rooms *rooms, sage_writer *writer, sage_error *error);

// A server, and how it meets its command line.
typedef struct sage_rooms_program {
    sage_rooms_desc rooms;  // flags override it; ports left at zero become the usual ones
    const char *summary;    // a line for --help
    const sage_flag *flags; // the game's own, ended by an all-zero item; or NULL
} sage_rooms_program;

// The whole of main: reads the flags, prints the ports and the fingerprint as a line of JSON, and serves.
// SIGTERM drains the server, and SIGINT or a second signal stops it. Call it before starting any thread.
// Returns a sage_exit_code.
SAGE_API int sage_rooms_main(const sage_rooms_program *program, int argc, char **argv);

SAGE_END_DECLS

#endif
