// The server's threads. Two listeners own the sockets: one for UDP, and one for WebSockets and HTTP. Workers
// own the rooms. A connection is the only thing that a listener and a worker both touch.
#ifndef SG_NET_ROOMS_H
#define SG_NET_ROOMS_H

#include "sockets/credentials.h"
#include "sockets/queue.h"

#include <sage/internal/command_line.h>
#include <sage/internal/match_server.h>
#include <sage/rooms.h>

#include <pthread.h>
#include <stdatomic.h>

// Seconds that a closed connection's last messages get to go out.
#define SG_LINGER_SECONDS 1.0
// Sockets beyond max_connections, so that a client can be told that the server is full.
#define SG_SPARE_SOCKETS 64

typedef enum sg_listener_kind { SG_LISTENER_UDP, SG_LISTENER_WEBSOCKET, SG_LISTENER_COUNT } sg_listener_kind;

typedef struct sg_net_connection {
    sage_rooms *rooms;
    atomic_int owners; // its socket, and whoever has its transport

    pthread_mutex_t lock; // over the next four
    sg_message_queue inbox, outbox;
    bool closed; // by the transport's holder
    bool gone;   // the socket has closed

    // Only its listener uses these.
    sg_listener_kind listener;
    sg_ip client;
    uint64_t address;          // the client's sg_ip_limit_key
    const sg_upgrade *upgrade; // a WebSocket's
    bool counted, handed_over, lingering;
    double deadline; // for its hello, or to stop lingering

    sage_hello hello;               // its first message
    struct sg_net_connection *next; // in a room's `pending`
} sg_net_connection;

typedef struct sg_room {
    sg_match_room *match; // only its worker uses it
    char name[SAGE_ROOM_NAME_SIZE];
    struct sg_worker *worker;
    uint64_t opener_address;

    // Under the lock of sage_rooms.
    sg_net_connection *pending; // routed here, and not yet accepted by the worker
    bool listed;                // in the metrics
    sage_server_stats stats;
    uint64_t tick;
} sg_room;

typedef struct sg_worker {
    sage_rooms *rooms;
    pthread_t thread;
    bool started;
    sg_room **pass_rooms; // a copy of its list of rooms, so that a pass over them needs no lock

    // Under the lock of sage_rooms.
    uint32_t room_count;
    double last_pass;
} sg_worker;

struct sage_rooms {
    sage_rooms_desc desc; // with defaults filled in, and the ports in use
    sg_match_server *server;
    pthread_mutex_t server_lock;
    struct sg_udp_listener *udp;
    struct sg_http_listener *http;
    sg_worker *workers;
    atomic_bool stopping, draining;
    sg_credentials credentials;
    sg_access access; // its lists are copies

    pthread_mutex_t lock; // over the rest; never held during a hook or a log line
    sg_room **list;
    uint32_t room_count;
    sg_limiter *limiter;
    uint32_t connections_by_listener[SG_LISTENER_COUNT];
    sg_totals totals;
};

void sg_net_sleep(double seconds);

// ---- For a listener ----

// Counts it and logs it.
void sg_rooms_note_refusal(sage_rooms *rooms, const sg_ip *client, sage_drop_reason reason,
                           const char *message);
// False if it is stopping, or is draining and has no such room.
bool sg_rooms_would_host(sage_rooms *rooms, const char *room);

// sg_limiter_allow_handshake, under the lock.
bool sg_rooms_allow_handshake(sage_rooms *rooms, const sg_ip *peer);
// A connection over a limit is returned already refused. NULL if out of memory.
sg_net_connection *sg_net_connection_open(sage_rooms *rooms, sg_listener_kind listener, const sg_ip *client);
void sg_net_connection_deliver(sg_net_connection *connection, const void *bytes, size_t size);

typedef enum sg_socket_action {
    SG_SOCKET_NOTHING,
    SG_SOCKET_WRITE, // pop its outbox
    SG_SOCKET_END,   // all is written: end the connection in good order
    SG_SOCKET_ABORT, // it has lingered long enough
} sg_socket_action;
sg_socket_action sg_net_connection_poll(sg_net_connection *connection, double now);
// Do not use the connection afterwards.
void sg_net_connection_socket_closed(sg_net_connection *connection);

// ---- For whoever has the connection's transport ----

sage_transport sg_net_connection_transport(sg_net_connection *connection);
// Counts it, logs it, and closes the transport.
void sg_net_connection_refuse(sg_net_connection *connection, sage_drop_reason reason, const char *message);

// Queues a connection for the room that its hello names, or refuses it.
void sg_rooms_route(sage_rooms *rooms, sg_net_connection *connection);
void *sg_worker_run(void *user); // takes an sg_worker
// Wakes the listeners, to poll their connections.
void sg_rooms_wake_listeners(sage_rooms *rooms);

// Takes the descriptor's key, certificate and lists. Free them even after a failure.
sage_status sg_rooms_security_load(sage_rooms *rooms, sage_error *error);
void sg_rooms_security_free(sage_rooms *rooms);

// Each listens, starts its thread, and writes the ports it got into the descriptor. Closing accepts NULL.
sage_status sg_udp_listener_open(sage_rooms *rooms, sage_error *error);
void sg_udp_listener_wake(struct sg_udp_listener *listener);
void sg_udp_listener_close(struct sg_udp_listener *listener);
sage_status sg_http_listener_open(sage_rooms *rooms, sage_error *error);
void sg_http_listener_wake(struct sg_http_listener *listener);
void sg_http_listener_close(struct sg_http_listener *listener);

#endif
