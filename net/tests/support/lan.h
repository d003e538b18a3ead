// A small game, a server for it on loopback ports that the system picks, and clients on the test's thread.
#ifndef SAGE_TEST_LAN_H
#define SAGE_TEST_LAN_H

#include "suite.h"

#include <sage/core.h>
#include <sage/rooms.h>

#include <pthread.h>
#include <stdatomic.h>

#define LAN_MAX_CLIENTS 32
#define LAN_REMEMBERED_TICKS 8192
// Seconds. Only a failing test waits this long.
#define LAN_PATIENCE 60

typedef struct {
    float pushed[SAGE_MAX_PLAYERS];
    uint32_t joins;
} Tally;
SAGE_DECLARE_BEHAVIOR(tally, Tally);
SAGE_DECLARE_ACTION(push_action);
extern const sage_game lan_game;

typedef enum { UDP, WEBSOCKET } lan_way;

typedef struct lan_client {
    sage_sim *sim;
    sage_client *session;
    sage_transport transport;              // the session's own, for a test to misuse
    bool asleep;                           // not advanced
    uint64_t hashes[LAN_REMEMBERED_TICKS]; // by confirmed tick
} lan_client;

typedef struct lan {
    sage_rooms *rooms;
    sage_ports ports;
    lan_client *clients[LAN_MAX_CLIENTS];
    size_t count;
    double last;
    uint32_t step_rate;
    atomic_int opened, closed, admissions;
    atomic_bool end_rooms, stall, heard_of_draining;
    _Atomic uint64_t hashes[LAN_REMEMBERED_TICKS]; // of the room "", by tick
    char text[65536];                              // the latest answer or metrics
} lan;

// Fills in the hooks that `desc` leaves out. The token "wrong" is refused, and so is the room "forbidden".
sage_rooms_desc lan_describe(lan *self, sage_rooms_desc desc);
lan *lan_start(sage_rooms_desc desc);
void lan_stop(lan *self);

sage_transport lan_dial(const lan *self, lan_way way);
SAGE_PRINTF(1) sage_transport lan_dial_address(const char *format, ...);
// `inner` with another `send`, which is handed `inner`.
sage_transport lan_wrap(sage_transport *inner, void (*send)(void *inner, const void *bytes, size_t size));
// Makes `desc.sim` unless it is given.
lan_client *lan_join(lan *self, lan_way way, sage_client_desc desc);
// Joins, and waits until the client has confirmed a tick.
lan_client *lan_play(lan *self, lan_way way, sage_client_desc desc);
void lan_leave(lan_client *client);
sage_client_stats lan_stats(const lan_client *client);
const Tally *lan_tally(const lan_client *client);

double lan_now(void);
// Sleeps a little, and advances the clients that are awake.
void lan_pump(lan *self);
#define LAN_UNTIL(self, condition)                                                   \
    for (const double end_ = lan_now() + LAN_PATIENCE; !(condition); lan_pump(self)) \
        if (lan_now() > end_) fail_msg("never came true: %s", #condition)

void lan_expect_drop(lan *self, lan_client *client, sage_drop_reason reason, const char *part);
// Waits for the client to confirm thirty more ticks, with no resynchronization ever.
void lan_expect_playing(lan *self, lan_client *client);
// Whether the metrics have this whole line now.
bool lan_has_metric(lan *self, const char *line);

// A TCP connection to one of this server's ports.
int lan_open_socket(int port);
// A TCP socket that listens on a free loopback port, and that a child process inherits.
int lan_listen(int *port);
// Asks for a WebSocket at the host play.example, with more headers. Gives the socket, and the answer's
// status.
int lan_upgrade(int port, const char *path, const char *headers, int *status);
// Sends the request, and gives all that comes back.
const char *lan_http(lan *self, int port, const char *request);

#endif
