// The server's state, shared by its parts.
#ifndef SAGE_SESSION_SERVER_H
#define SAGE_SESSION_SERVER_H

#include "session/commands.h"
#include "session/inputs.h"

enum {
    SG_MAX_PEERS = SAGE_MAX_PLAYERS + SAGE_MAX_WAITING_CONNECTIONS,
    SG_INPUTS_AHEAD = 64, // ticks of a player's future that are kept
    // Enough to reach back past the longest prediction.
    SG_CHECKPOINT_TICKS = 32,
    SG_CHECKPOINTS = 6,
    SG_LEVEL_STARTS = 4,
};

// A state on its way to a client. Times are milliseconds since it began.
typedef struct sg_upload {
    uint64_t serial; // the client counts its requests from 1
    bool wanted;     // but not made yet
    sg_want want;
    uint64_t tick; // that is wanted, and then that it is of
    sage_writer bytes;
    double begun_at;

    size_t first_missing;
    uint8_t received[SG_PIECE_WINDOW / 8]; // from first_missing on
    size_t next;                           // the first piece never sent
    uint32_t sent_at[SG_PIECE_WINDOW];     // by index
    uint32_t echo, round_trip;             // when the latest piece to arrive was sent, and how long ago

    double rate, budget; // pieces a second, and how many may go now
    size_t delivered;
    size_t delivered_before; // as of `measured_at`
    double measured_at;
} sg_upload;

// Which ticks' records a client has.
typedef struct sg_delivery {
    uint64_t sent, sent_at; // the newest, and our tick then
    uint64_t first_missing, received, newest_received;
    uint64_t round_trip; // in ticks
    struct {
        uint64_t tick, at;
    } resent[SG_TICK_WINDOW];
    double budget; // bytes that may be spent on repeating records unasked
} sg_delivery;

typedef struct sg_peer {
    sage_transport transport;
    int player; // -1 until it has a seat
    bool ready; // it has had the state of this level

    // From its hello, once that is admitted.
    bool admitted, shared_identity;
    bool known;    // its ticket is from this match
    uint8_t place; // in the series of a shared identity
    uint64_t identity, ticket;
    char name[SAGE_PLAYER_NAME_SIZE];

    double connected_at, heard_at;
    double progress_at;     // towards being ready
    uint32_t free_requests; // for a state, that are no resynchronization
    double message_allowance, resync_allowance;
    uint16_t stamp; // its clock in its latest message, and our tick then
    uint64_t stamp_tick;
    sg_upload upload;
    sg_delivery delivery;
    sage_drop_reason drop_reason; // it is dropped for this as soon as nothing is using it
    char drop_message[SAGE_DROP_MESSAGE_SIZE];
} sg_peer;

// What the next "session:joined" says of a player's entities, where being held does not tell.
typedef enum sg_belongings { SG_AS_HELD, SG_IN_WORLD, SG_LEFT_BEHIND } sg_belongings;

typedef struct sg_seat {
    sg_peer *peer;
    uint64_t identity;
    // Tells the client that had the seat from another with its identity, and this match from another.
    uint64_t ticket, ticket_tick;
    bool joined;   // the peer's arrival has been announced
    bool announce; // it is to be announced again, in a new level
    bool held;     // for its identity, for a while
    bool reserved; // the same for good, which keeps no room open
    double held_until;
    sg_belongings belongings;
    sage_session_leave leave; // owed to the next tick, if it has a reason

    sg_commands commands;
    uint64_t commands_received;

    sg_latch *latches;
    sg_action_input *ahead; // rows by tick
    uint64_t ahead_ticks[SG_INPUTS_AHEAD];
    uint64_t newest_input;
} sg_seat;

typedef struct sg_checkpoint {
    sage_snapshot *snapshot;
    bool filled;
    uint64_t tick;
    uint32_t players;
    sg_action_input *rows;
} sg_checkpoint;

// A level's first state, for clients that load it while the match goes on.
typedef struct sg_level_start {
    uint64_t changed_at; // the tick of the change
    uint64_t tick;       // the last before its first step
    char level[SAGE_MAX_LEVEL_NAME + 1];
    sage_writer packed; // empty if there is none
} sg_level_start;

struct sage_server {
    sg_driver driver; // first, so that its callbacks find the rest
    sage_server_desc desc;
    sage_sim *sim;
    sage_allocator allocator;
    sg_layout layout;
    sg_clock clock;
    double now;
    uint64_t tick;
    uint64_t oldest_tick; // that the records lead on from
    uint64_t tickets;
    bool busy, match_over;
    sage_error error, failure;
    sage_server_stats stats;

    sg_peer *peers[SG_MAX_PEERS];
    sg_seat seats[SAGE_MAX_PLAYERS];
    sg_action_input *rows, *next_rows; // of the latest tick, and scratch
    sage_writer records[SG_HISTORY];   // by tick
    sg_checkpoint checkpoints[SG_CHECKPOINTS];
    sage_snapshot *present;
    sg_queue *tick_events; // of a past tick that is being run again
    sg_commands commands;  // its own

    uint64_t level_tick; // of the latest change of level, or zero
    bool waiting;        // for clients to load it
    double wait_until;
    sg_level_start starts[SG_LEVEL_STARTS]; // newest first
};

// Begins the next tick's record.
sage_writer *sg_server_next_record(sage_server *server);
// For want of memory no client could repeat the latest tick, but the world is still fit for new ones to join.
void sg_server_lose_history(sage_server *server);

// ---- peers.c ----

void sg_peer_mark_dropped(sg_peer *peer, sage_drop_reason reason, const char *format, ...) SAGE_PRINTF(3);
void sg_peer_send(sage_server *server, sg_peer *peer, const sg_packet *packet);
// Takes in all that a peer has sent, and checks its limits.
void sg_peer_receive(sage_server *server, sg_peer *peer, double elapsed);
// Drops those that are marked.
void sg_peers_drop_marked(sage_server *server);

// ---- seats.c ----

// For an admitted peer. It may be refused, or left to ask again.
void sg_seat_give(sage_server *server, sg_peer *peer);
void sg_seat_vacate(sage_server *server, sg_seat *seat, sage_drop_reason reason);
// Frees one that is held or reserved.
void sg_seat_release(sage_server *server, sg_seat *seat, sage_drop_reason reason);
// Everybody who has gone, and one who has come: others join in the ticks after.
void sg_seats_fix_roster(sage_server *server, sg_roster *roster);
// A bit for each player who has an entity.
uint32_t sg_players_in_world(sage_sim *sim);

static inline bool sg_seat_is_playing(const sg_seat *seat)
{
    return seat->joined && seat->peer->ready;
}

// ---- server_commands.c ----

sage_status sg_server_take_own_command(sg_driver *driver, const sage_event *event, sage_error *error);
void sg_server_take_commands(sage_server *server, sg_peer *peer, sage_reader *in);
// Writes those that are in the next tick.
void sg_server_fix_commands(sage_server *server, sage_writer *out);

// ---- level_change.c ----

// Whether the next tick is to have no step. Once a tick.
bool sg_server_waits_for_level(sage_server *server);
// The start of the level that this tick changed to, or NULL if it is too long ago.
const sg_level_start *sg_level_start_at(const sage_server *server, uint64_t tick);

// ---- states.c ----

bool sg_checkpoint_take(sage_server *server);
void sg_server_forget_checkpoints(sage_server *server);
// Appends a simulation's state as it is now, packed. Fails with LIMIT or MEMORY.
sage_status sg_state_write(sage_server *server, sage_sim *sim, sage_writer *out, sage_error *error);
// Fills a peer's upload with what it wants, or else the present state, and sets its tick. Fails likewise.
sage_status sg_state_answer(sage_server *server, sg_peer *peer, sage_error *error);

// ---- upload.c ----

// Makes the state that is wanted.
void sg_upload_begin(sage_server *server, sg_peer *peer);
// Takes the end of a SYNC. Unless that is about the upload under way, it is only checked.
void sg_upload_take_receipts(const sage_server *server, sg_peer *peer, sage_reader *in, bool current);
void sg_upload_send(sage_server *server, sg_peer *peer, double elapsed);

// ---- downstream.c ----

// Sends the state and records that a peer lacks.
void sg_peer_serve(sage_server *server, sg_peer *peer, double elapsed);

#endif
