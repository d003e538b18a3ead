// The server's state, shared by its parts.
#ifndef SAGE_SESSION_SERVER_H
#define SAGE_SESSION_SERVER_H

#include "session/inputs.h"

enum {
    SG_MAX_PEERS = SAGE_MAX_PLAYERS + SAGE_MAX_WAITING_CONNECTIONS,
    SG_INPUTS_AHEAD = 64, // ticks of a player's future that are kept
    // Enough to reach back past the longest prediction.
    SG_CHECKPOINT_TICKS = 32,
    SG_CHECKPOINTS = 6,
};

// A snapshot on its way to a client.
typedef struct sg_upload {
    uint64_t serial; // the client counts its requests from 1
    bool wanted;     // but not made yet
    uint64_t wanted_tick;
    sage_writer bytes;
    size_t first_missing;
    uint64_t received[SG_PIECE_WINDOW / 64]; // from first_missing on
    size_t next;                             // the first piece never sent
    double sent_at[SG_PIECE_WINDOW];         // by index
} sg_upload;

// Which ticks' records a client has.
typedef struct sg_delivery {
    uint64_t sent; // the newest
    uint64_t first_missing, received, newest_received;
    uint64_t round_trip; // in ticks
    struct {
        uint64_t tick, at;
    } resent[SG_TICK_WINDOW];
    double budget; // bytes that may be spent on repeating records unasked
} sg_delivery;

typedef struct sg_peer {
    sage_transport transport;
    int player; // -1 until admitted
    bool ready; // it has had the state
    char name[SAGE_PLAYER_NAME_SIZE];
    double connected_at, heard_at;
    double message_allowance, resync_allowance;
    uint16_t stamp; // its clock in its latest message, and our tick then
    uint64_t stamp_tick;
    sg_upload upload;
    sg_delivery delivery;
    sage_drop_reason drop_reason; // it is dropped for this as soon as nothing is using it
    char drop_message[SAGE_DROP_MESSAGE_SIZE];
} sg_peer;

typedef struct sg_seat {
    sg_peer *peer;
    uint64_t identity;
    bool joined; // the peer's arrival has been announced
    bool held;
    double held_until;
    sage_session_leave leave; // owed to the next tick, if it has a reason

    sg_action_input *latch;
    sg_action_input *ahead; // rows by tick
    uint64_t ahead_ticks[SG_INPUTS_AHEAD];
    uint64_t newest_input;
} sg_seat;

typedef struct sg_checkpoint {
    sage_snapshot *snapshot;
    bool filled;
    uint32_t players;
    sg_action_input *rows;
} sg_checkpoint;

struct sage_server {
    sg_driver driver;
    sage_server_desc desc;
    sage_sim *sim;
    sage_allocator allocator;
    sg_layout layout;
    sg_clock clock;
    double now;
    bool busy;
    sage_error error, failure;
    sage_server_stats stats;

    sg_peer *peers[SG_MAX_PEERS];
    sg_seat seats[SAGE_MAX_PLAYERS];
    sg_action_input *rows, *next_rows; // of the latest tick, and scratch
    sage_writer records[SG_HISTORY];   // by tick
    sg_checkpoint checkpoints[SG_CHECKPOINTS];
    sage_snapshot *present;
};

// ---- peers.c ----

void sg_peer_mark_dropped(sg_peer *peer, sage_drop_reason reason, const char *format, ...) SAGE_PRINTF(3);
void sg_peer_send(sage_server *server, sg_peer *peer, const sg_packet *packet);
// Takes in all that a peer has sent, and checks its limits.
void sg_peer_receive(sage_server *server, sg_peer *peer, double elapsed);
// Drops those that are marked.
void sg_peers_drop_marked(sage_server *server);

// ---- downstream.c ----

bool sg_checkpoint_take(sage_server *server);
// Sends the snapshot and records that a peer lacks.
void sg_peer_serve(sage_server *server, sg_peer *peer, double elapsed);

#endif
