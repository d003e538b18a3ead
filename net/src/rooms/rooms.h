// The server's threads. One serves ENet, and one WebSockets and HTTP: they own the sockets. Workers own the
// rooms. A guest is one connection, and the only thing that a socket's thread and a worker both touch.
#ifndef SG_NET_ROOMS_H
#define SG_NET_ROOMS_H

#include "sockets/queue.h"

#include <sage/internal/command_line.h>
#include <sage/rooms.h>

#include <pthread.h>
#include <stdatomic.h>

// Seconds that a closed connection's last messages get to go out.
#define SG_LINGER_SECONDS 1.0
// Sockets beyond max_connections, so that those who come too late can be told.
#define SG_SPARE_SOCKETS 64

// Addresses whose pace of connecting is remembered.
#define SG_PACED_ADDRESSES 1024

// Each connection adds to its address's debt, which time pays off.
typedef struct sg_debt {
    uint32_t address;
    double paid_at;
} sg_debt;

typedef enum sg_door { SG_DOOR_ENET, SG_DOOR_WEBSOCKET, SG_DOOR_COUNT } sg_door;

typedef struct sg_guest {
    sage_rooms *rooms;
    atomic_int owners; // its socket, and whoever has its transport

    pthread_mutex_t lock; // over the next four
    sg_message_queue inbox, outbox;
    bool closed; // by the transport's holder
    bool gone;   // the socket

    // Its socket's thread has these.
    sg_door door;
    uint32_t address;
    bool counted, greeted, lingering;
    double deadline; // to greet, or to stop lingering

    sage_hello hello;      // once greeted
    struct sg_guest *next; // among a room's arrivals
} sg_guest;

typedef struct sg_room {
    sage_room open;
    char name[SAGE_ROOM_NAME_SIZE];
    struct sg_worker *worker;
    uint32_t opener_address;

    // Under the lock of sage_rooms.
    sg_guest *arrivals;
    bool listed; // in the metrics
    sage_server_stats stats;
    uint64_t tick;

    // The greeting that the room was opened for, before and after `admit`, until the session hears it.
    bool has_opener;
    sage_hello opener, admitted_opener;
} sg_room;

typedef struct sg_worker {
    sage_rooms *rooms;
    pthread_t thread;
    bool started;
    sg_room **turn; // its own copy of its rooms, for one beat

    // Under the lock of sage_rooms.
    uint32_t room_count;
    double last_beat;
} sg_worker;

// Counts that outlive rooms.
typedef struct sg_totals {
    sage_server_stats sessions;
    uint64_t rooms_opened, ticks, skipped_ticks, failed_ticks;
    double busy_seconds;
} sg_totals;

struct sage_rooms {
    sage_rooms_desc desc; // with defaults filled in, and the ports in use
    sage_engine *loader;  // holds the app's level
    uint64_t fingerprint; // of its schema
    sage_writer start;    // its simulation once the level was activated, exported
    struct sg_udp_door *udp;
    struct sg_http_door *http;
    sg_worker *workers;
    atomic_bool stopping;

    pthread_mutex_t lock; // over the rest; never held during a hook or a log line
    sg_room **list;
    uint32_t room_count;
    uint32_t *addresses; // of the counted guests
    uint32_t guest_count, guests_by_door[SG_DOOR_COUNT];
    sg_debt debts[SG_PACED_ADDRESSES];
    sg_totals totals;
};

void sg_net_sleep(double seconds);

// ---- For a socket's thread ----

// One that is past a limit is refused already. NULL if out of memory.
sg_guest *sg_guest_arrive(sage_rooms *rooms, sg_door door, uint32_t address);
void sg_guest_deliver(sg_guest *guest, const void *bytes, size_t size);

typedef enum sg_guest_need {
    SG_GUEST_NOTHING,
    SG_GUEST_WRITE, // pop its outbox
    SG_GUEST_END,   // all is written: end the connection in good order
    SG_GUEST_CUT,   // it has lingered long enough
} sg_guest_need;
sg_guest_need sg_guest_poll(sg_guest *guest, double now);
// The socket has ended. Do not use the guest again.
void sg_guest_leave(sg_guest *guest);

// ---- For whoever has the guest's transport ----

sage_transport sg_guest_transport(sg_guest *guest);
// Counts it, logs it, and closes the transport.
void sg_guest_refuse(sg_guest *guest, sage_drop_reason reason, const char *message);

// Queues a guest that has greeted for the room it named, or refuses it.
void sg_rooms_route(sage_rooms *rooms, sg_guest *guest);
void *sg_worker_run(void *user); // takes an sg_worker
// Has the sockets' threads look at their guests.
void sg_rooms_wake_doors(sage_rooms *rooms);

// Each listens, starts its thread, and writes the ports it got into the descriptor. Closing accepts NULL.
sage_status sg_udp_door_open(sage_rooms *rooms, sage_error *error);
void sg_udp_door_wake(struct sg_udp_door *door);
void sg_udp_door_close(struct sg_udp_door *door);
sage_status sg_http_door_open(sage_rooms *rooms, sage_error *error);
void sg_http_door_wake(struct sg_http_door *door);
void sg_http_door_close(struct sg_http_door *door);

#endif
