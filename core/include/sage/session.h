// A match: a server that fixes each tick's inputs, and clients that predict ahead of it. Neither has a
// socket or a clock. While one runs a simulation, only actions, commands and the events below reach its
// entities. Any other event from outside that is meant for them, and any other change, is REFUSED.
#ifndef SAGE_SESSION_H
#define SAGE_SESSION_H

#include <sage/snapshot.h>
#include <sage/transport.h>

SAGE_BEGIN_DECLS

// Bytes, with the terminator.
#define SAGE_ROOM_NAME_SIZE 64
#define SAGE_PLAYER_NAME_SIZE 32
#define SAGE_JOIN_TOKEN_SIZE 1024
#define SAGE_DROP_MESSAGE_SIZE 256
#define SAGE_ROOM_LEVEL_SIZE 128
#define SAGE_ROOM_OPTIONS_SIZE 256

// Actions in a game's table, and bytes in the state that a joining client is sent, before it is compressed.
#define SAGE_MAX_SESSION_ACTIONS 128
#define SAGE_MAX_SESSION_SNAPSHOT_SIZE (32 * 1024 * 1024)
// Connections to one server that have yet to be given a seat.
#define SAGE_MAX_WAITING_CONNECTIONS 16
// In ticks.
#define SAGE_MAX_INPUT_DELAY 30
#define SAGE_DEFAULT_PREDICTION 30
#define SAGE_MAX_PREDICTION 120
#define SAGE_DEFAULT_CORRECTION_TICKS 3
// How far back a client that returns, or that loads a level slowly, can run the ticks that it missed.
#define SAGE_MAX_CATCH_UP_TICKS 900
// Commands of one player, or of the server, that wait for a tick.
#define SAGE_MAX_WAITING_COMMANDS 64
// Seconds of silence.
#define SAGE_DEFAULT_TIMEOUT_SECONDS 5
#define SAGE_DEFAULT_SEAT_HOLD_SECONDS 60
// For which a client goes on dialing.
#define SAGE_DEFAULT_RECONNECT_SECONDS 60

// Why a connection ended. Values are stable, and new ones are added at the end.
typedef enum sage_drop_reason {
    SAGE_DROP_NONE,
    SAGE_DROP_LEFT,      // the client said goodbye
    SAGE_DROP_CLOSED,    // the transport ended with no goodbye
    SAGE_DROP_TIMED_OUT, // nothing was heard for too long
    SAGE_DROP_SHUTDOWN,  // the server stopped
    SAGE_DROP_KICKED,
    SAGE_DROP_REPLACED, // the same identity connected again
    SAGE_DROP_FULL,
    SAGE_DROP_DENIED,    // the game refused the token
    SAGE_DROP_VERSION,   // another protocol, schema, step rate or level
    SAGE_DROP_MALFORMED, // a message was too long, cut short or out of range
    SAGE_DROP_FLOODING,
    SAGE_DROP_TOO_SLOW, // it fell behind the server's history, or took too long to join
    SAGE_DROP_DIVERGED, // its state kept differing from the server's
    SAGE_DROP_FAILED,   // memory ran out, or a limit was passed
    SAGE_DROP_NO_ROOM,  // for hosts of many rooms: there is none of that name
    SAGE_DROP_REASON_COUNT,
} sage_drop_reason;
SAGE_API extern const sage_type sage_type_of_sage_drop_reason;

// A lower-case word, such as "timed_out".
SAGE_API const char *sage_drop_reason_name(sage_drop_reason reason);

// The events on this page. The engine's table includes it; with the core alone, include it in the game's.
SAGE_API extern const sage_game sage_session_game;

// "session:joined", from "session". Entities hear it at the end of the same tick on the server and on every
// client. After a change of level it comes again for each player.
typedef struct sage_session_join {
    uint8_t player;
    bool returning; // the world has their entities: from a held seat, a save or the level before
    char name[SAGE_PLAYER_NAME_SIZE];
} sage_session_join;
SAGE_API extern const sage_event_type sage_session_joined;
typedef sage_session_join sage_session_joined_payload;

// "session:left", heard in the same way. A player who has left holds no action.
typedef struct sage_session_leave {
    uint8_t player;
    sage_drop_reason reason;
    bool seat_held; // they may come back; if they do not in time, the event comes again without this
} sage_session_leave;
SAGE_API extern const sage_event_type sage_session_left;
typedef sage_session_leave sage_session_left_payload;

// ---- The server ----

// The authority of one match.
typedef struct sage_server sage_server;

// What a client says first.
typedef struct sage_hello {
    char room[SAGE_ROOM_NAME_SIZE];
    char token[SAGE_JOIN_TOKEN_SIZE];
    char name[SAGE_PLAYER_NAME_SIZE];
    uint64_t identity;
    uint64_t fingerprint;
    // What it asks for, if it opens the room.
    char level[SAGE_ROOM_LEVEL_SIZE];
    char options[SAGE_ROOM_OPTIONS_SIZE];
    bool rejoining; // it dialed by itself, after losing a connection to this room
    bool shared_identity;
    uint64_t ticket; // private
} sage_hello;

// What sage_server_create takes. Only `sim` is needed.
typedef struct sage_server_desc {
    sage_sim *sim;        // borrowed; its allocator and logger are used
    uint32_t max_players; // SAGE_MAX_PLAYERS by default
    double timeout_seconds;
    double seat_hold_seconds; // after a time-out or lost connection; negative for none

    // Checks the token, and may rewrite the name and identity. A failure refuses the client, which is shown
    // the message. NULL admits everybody.
    sage_status (*admit)(void *user, sage_hello *hello, sage_error *error);
    // Each connection that ends. `player` is -1 if it had no seat. No hook may change the server.
    void (*dropped)(void *user, int player, sage_drop_reason reason, const char *message);
    void *user;

    // Each command of a player's, just before the tick that it would be in. It may rewrite the payload. A
    // failure refuses the command, and the player is shown the message.
    sage_status (*command)(void *user, uint32_t player, const sage_event_type *type, void *payload,
                           sage_error *error);
    // A seat stays its identity's however they leave and however long they are away, until sage_server_kick.
    bool keep_seats;
} sage_server_desc;

// Puts a simulation under a server. Fails with INVALID, LIMIT, NOT_FOUND if the table lacks
// sage_session_game, REFUSED if the simulation is in a session or replay already, or MEMORY. To record the
// match, make a sage_recorder on its bus.
SAGE_API sage_server *sage_server_create(const sage_server_desc *desc, sage_error *error);
// Drops every client with SHUTDOWN. Inside a callback it is refused, with a log line.
SAGE_API void sage_server_destroy(sage_server *server);
// The cause of the latest failed call.
SAGE_API const sage_error *sage_server_error(const sage_server *server);

// Takes a new connection. Fails with LIMIT if too many are waiting, or INVALID.
SAGE_API sage_status sage_server_accept(sage_server *server, sage_transport transport);
// Receives, runs the steps that the time pays for, and sends. `result` may be NULL. Fails as
// sage_sim_advance does; what a client does is never a failure.
SAGE_API sage_status sage_server_advance(sage_server *server, double elapsed_seconds, sage_advance *result);
// Drops a player with KICKED, or frees the seat of one who is away. Safe from an event callback. `message`
// may be NULL. Fails with NOT_FOUND.
SAGE_API sage_status sage_server_kick(sage_server *server, uint32_t player, const char *message);

// Counts are since the server was made.
typedef struct sage_server_stats {
    uint32_t connections; // now, with those still joining
    uint32_t players;     // a bit for each that is in the match
    uint32_t held_seats;  // a bit for each seat whose player may come back
    uint64_t bytes_sent, bytes_received, messages_sent, messages_received;
    uint64_t joins;
    uint64_t late_inputs; // ticks run without a player's input
    uint64_t resyncs;
    uint64_t drops[SAGE_DROP_REASON_COUNT];
} sage_server_stats;
// The counts now.
SAGE_API sage_server_stats sage_server_get_stats(const sage_server *server);

// ---- A client ----

// One player's end of a match.
typedef struct sage_client sage_client;

// For a host that draws the simulation.
typedef enum sage_client_phase {
    SAGE_CLIENT_BEFORE_ROLLBACK, // the state is still the wrong guess
    SAGE_CLIENT_AFTER_ROLLBACK,  // it is at the same tick again, corrected
    SAGE_CLIENT_BEFORE_STEP,     // to a new tick
    SAGE_CLIENT_AFTER_STEP,      // and its events have been heard
} sage_client_phase;

// What sage_client_create takes.
typedef struct sage_client_desc {
    // Give one, borrowed. With a bus, the client waits until a simulation of sage_client_level is attached.
    // The server's state replaces the simulation's.
    sage_sim *sim;
    sage_bus *bus;

    sage_transport transport;
    const char *room, *token, *name; // each may be NULL
    // A secret random number. A client with the same one gets this one's seat. Zero for none.
    uint64_t identity;

    uint32_t input_delay;    // ticks before an action takes effect; each saves one of prediction
    uint32_t max_prediction; // ticks ahead of the confirmed one, where it waits for the server
    double timeout_seconds;

    void (*on_phase)(void *user, sage_client_phase phase);
    // Each confirmed tick, once its hash has been found equal to the server's.
    void (*on_confirmed)(void *user, uint64_t tick, uint64_t hash);
    void *user;

    // Opens a new connection to the server: for the first, if there is no `transport`, and then whenever one
    // is lost, with longer and longer waits. With NULL a lost connection closes the client.
    sage_status (*dial)(void *user, sage_transport *transport, sage_error *error);
    double reconnect_seconds; // after which it gives up
    // Other clients may have the same identity, as two windows of one game do. It then takes no seat from one
    // that is still playing.
    bool shared_identity;

    const char *level, *options; // to ask for, if it opens the room; each may be NULL
    // While others' sticks and pointers only drift, ticks from one rollback to the next. 1 corrects at once.
    uint32_t correction_ticks;
} sage_client_desc;

// Starts to join a match. Fails as sage_server_create or `dial` does.
SAGE_API sage_client *sage_client_create(const sage_client_desc *desc, sage_error *error);
// Says goodbye. Inside a callback it is refused, with a log line.
SAGE_API void sage_client_destroy(sage_client *client);
// The cause of the latest failed call, or of the connection's end.
SAGE_API const sage_error *sage_client_error(const sage_client *client);
// Gives up the connection, as a host must that cannot load the server's level. The server holds the seat only
// if the reason is CLOSED or TIMED_OUT. Fails with INVALID for the reason, or REFUSED inside a callback.
SAGE_API sage_status sage_client_close(sage_client *client, sage_drop_reason reason, const char *message);
// Joins again over a new transport, keeping its identity and listeners. Fails with INVALID, or REFUSED
// inside a callback.
SAGE_API sage_status sage_client_reconnect(sage_client *client, sage_transport transport);

// Drains the bus, receives, corrects wrong guesses, runs the steps that are due, and sends. With no step
// due, the state is left alone. Fails as sage_sim_advance does; a lost connection is not a failure.
SAGE_API sage_status sage_client_advance(sage_client *client, double elapsed_seconds, sage_advance *result);
// Sets an action of this client's player, as an action event from outside on its bus also does.
// `value.player` is ignored. Fails with NOT_FOUND, or INVALID outside the action's range.
SAGE_API sage_status sage_client_set_action(sage_client *client, const sage_event_type *action,
                                            sage_action_value value);

// When a client's listener hears an event.
typedef enum sage_certainty {
    SAGE_CERTAINTY_PREDICTED, // at once, though it may turn out not to have happened
    SAGE_CERTAINTY_CONFIRMED, // about a round trip later, exactly as on the server
} sage_certainty;
// Where to listen. Each event is heard once, however often its tick is run. The predicted bus is the
// simulation's or the one given; the confirmed bus lasts as long as the client.
SAGE_API sage_bus *sage_client_bus(const sage_client *client, sage_certainty certainty);

// How far a client has come.
typedef enum sage_client_state {
    SAGE_CLIENT_CONNECTING,
    SAGE_CLIENT_LOADING, // waiting for a simulation of sage_client_level; a new one after a change of level
    SAGE_CLIENT_SYNCING, // receiving the server's state
    SAGE_CLIENT_PLAYING,
    SAGE_CLIENT_CLOSED,
    SAGE_CLIENT_RECONNECTING, // the connection was lost, and it is dialing again
} sage_client_state;

// Counts are since the client was made.
typedef struct sage_client_stats {
    sage_client_state state;
    sage_drop_reason reason; // once closed or reconnecting; sage_client_error has the message
    int player;              // -1 until it has a seat
    uint32_t players;        // a bit for each in the match at the confirmed tick
    uint64_t tick, confirmed_tick, confirmed_hash;
    double round_trip; // seconds, smoothed
    uint64_t rollbacks, rerun_steps;
    uint64_t stalls; // steps not run because of max_prediction
    uint64_t resyncs;
    uint64_t bytes_sent, bytes_received;
} sage_client_stats;
// The state and counts now.
SAGE_API sage_client_stats sage_client_get_stats(const sage_client *client);
// The server's level, or "" until it has answered.
SAGE_API const char *sage_client_level(const sage_client *client);
// What differed at the latest hash mismatch, or NULL: `before` is this client's value, `after` the server's.
SAGE_API const sage_difference *sage_client_divergence(const sage_client *client);

// "connection:opened", "connection:diverged", "connection:closed" and, as it starts to reconnect,
// "sage:connection:lost". They are from "connection", on a client's predicted bus. Entities never hear them.
typedef struct sage_connection_news {
    uint8_t player;
    sage_drop_reason reason;
    char message[SAGE_MESSAGE_SIZE];
} sage_connection_news;
SAGE_API extern const sage_event_type sage_connection_opened, sage_connection_diverged,
    sage_connection_closed, sage_connection_lost;
typedef sage_connection_news sage_connection_opened_payload, sage_connection_diverged_payload,
    sage_connection_closed_payload, sage_connection_lost_payload;

// "sage:connection:gap", on the confirmed bus, in the place of ticks whose events it will never carry.
SAGE_API extern const sage_event_type sage_connection_gap;
typedef sage_none sage_connection_gap_payload;

// "sage:command:refused", on the predicted bus of the client that sent it: the server's hook refused it, or
// the seat was lost before it was confirmed.
typedef struct sage_command_refusal {
    char type[SAGE_NAME_SIZE];
    char message[SAGE_DROP_MESSAGE_SIZE];
} sage_command_refusal;
SAGE_API extern const sage_event_type sage_command_refused;
typedef sage_command_refusal sage_command_refused_payload;

SAGE_END_DECLS

#endif
