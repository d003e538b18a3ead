// A client's state, shared by its parts.
#ifndef SAGE_SESSION_CLIENT_H
#define SAGE_SESSION_CLIENT_H

#include "session/commands.h"
#include "session/event_filter.h"
#include "session/inputs.h"

// Ticks of its own inputs that a client keeps, to predict with and to resend.
enum { SG_OWN_TICKS = 512 };

// One tick as the client last ran it.
typedef struct sg_predicted_tick {
    sage_snapshot *snapshot; // at its end
    uint64_t hash;
    sg_action_input *rows;
    sage_writer commands; // as a record has them
    sg_queue events;
} sg_predicted_tick;

typedef struct sg_kept_record {
    uint64_t tick;
    sage_writer bytes;
} sg_kept_record;

typedef struct sg_download {
    uint64_t serial;
    uint8_t *bytes; // followed by a flag for each piece; NULL until the first comes
    size_t size, first_missing;
    uint64_t tick; // that the state is of
    uint64_t echo; // when the latest piece was sent
} sg_download;

// What is known of the server's clock, from the stamps that it echoes.
typedef struct sg_pace {
    bool known;
    uint16_t stamp; // the latest echo
    // A message sent at `now` seconds finds the server at tick now * rate + offset, give or take `spread`.
    double offset, spread;
    double fraction;
} sg_pace;

// All that starts afresh with each connection.
typedef struct sg_connection {
    sage_transport transport;
    double silence, sent_at;
    bool has_sent, opened;
    sg_download download;
    sg_pace pace;
    uint64_t first_missing, newest_record;
    uint64_t newest_input, acknowledged_input;
    uint64_t acknowledged_commands;
    double commands_sent_at;
    uint32_t command_repeats; // messages that are still to carry the newest, unasked
} sg_connection;

// From losing a connection until playing again.
typedef struct sg_outage {
    uint32_t attempts; // zero if there is none
    double seconds, wait;
} sg_outage;

struct sage_client {
    sg_driver driver;      // first, so that its callback finds the rest
    sg_queue *tick_events; // of the tick being run, which listeners have yet to hear
    sage_client_desc desc;
    sage_hello hello;
    sage_bus *bus, *confirmed_bus;
    sage_allocator allocator;
    sage_token actions;
    sg_layout layout;
    double now;
    bool busy;
    sage_error error, failure;
    sage_client_stats stats;
    sg_connection connection;
    sg_outage outage;
    bool (*holds_steps)(void *user);

    // Where it is in the match, which outlasts a connection.
    char level[SAGE_MAX_LEVEL_NAME + 1];
    uint32_t level_serial;
    uint64_t sim_identity; // of the simulation that has, or last had, the server's state
    sg_want want;          // what it asks for next, or is asking for
    uint64_t confirmed;    // the session's tick
    uint64_t base;         // the session's tick less the simulation's, which may wrap
    uint64_t corrected_at;
    bool has_played;
    bool waiting; // for the level's first step

    sg_commands commands; // until they are confirmed
    uint64_t commands_numbered, ticket_tick;

    sg_latch *latches;
    sg_action_input *own;                        // rows by tick
    sg_action_input *confirmed_rows, *next_rows; // of the confirmed tick, and scratch
    sg_kept_record *records;                     // by tick
    size_t record_count;                         // a power of two
    sg_predicted_tick *predicted;                // by tick: the confirmed one and those predicted
    size_t predicted_count;
    sg_event_filter filter;

    bool diverged;
    sage_difference divergence;
};

// The session's tick that the simulation is at.
static inline uint64_t sg_client_tick(const sage_client *client)
{
    return client->bus->sim->store.tick + client->base;
}

static inline sg_predicted_tick *sg_predicted_at(const sage_client *client, uint64_t tick)
{
    return &client->predicted[(tick - client->base) % client->predicted_count];
}

static inline sg_action_input *sg_own_row(const sage_client *client, uint64_t tick)
{
    return sg_row_at(&client->layout, client->own, tick % SG_OWN_TICKS);
}

// NULL if it has not come.
static inline const sage_writer *sg_record_of(const sage_client *client, uint64_t tick)
{
    const sg_kept_record *record = &client->records[tick & (client->record_count - 1)];
    return record->tick == tick ? &record->bytes : NULL;
}

// ---- client.c ----

// Logs the client's error, and gives its status.
sage_status sg_client_raise(const sage_client *client);
// Confirms every tick that has arrived, whatever the time, since the match is over.
void sg_client_finish(sage_client *client);
sage_status sg_client_require_idle(sage_client *client, const char *what);
void sg_client_announce(sage_client *client, const sage_event_type *type, const char *message);
void sg_client_ask_for_state(sage_client *client, sg_want want);
// Waits for a simulation of this level, and then asks for `want`.
void sg_client_load_level(sage_client *client, const char *level, sg_want want);

// ---- connection.c ----

static inline bool sg_client_has_transport(const sage_client *client)
{
    return client->stats.state != SAGE_CLIENT_CLOSED && client->stats.state != SAGE_CLIENT_RECONNECTING;
}

void sg_client_open(sage_client *client, sage_transport transport);
void sg_client_close(sage_client *client, sage_drop_reason reason, const char *format, ...) SAGE_PRINTF(3);
// Closes for want of memory, and returns false.
bool sg_client_out_of_memory(sage_client *client);
// The connection ended, and not by this client's choice. It dials again if it can and that might help.
void sg_client_lose(sage_client *client, sage_drop_reason reason, const char *message);
// Once a frame, before receiving: dials when it is time to.
void sg_client_redial(sage_client *client, double elapsed);

// ---- client_commands.c ----

sage_status sg_client_take_command(sg_driver *driver, const sage_event *event, sage_error *error);
// Gives this tick to those that wait for one, as far as the rate allows.
void sg_client_schedule_commands(sage_client *client, uint64_t tick);
// Appends those that it expects in this tick, as a record would have them.
void sg_client_predict_commands(const sage_client *client, uint64_t tick, sage_writer *out);
// Forgets those that the record of this tick ran or refused. False if its commands are malformed.
bool sg_client_confirm_commands(sage_client *client, uint64_t tick, sage_reader commands);
// Forgets those up to this number. With a `refusal` listeners are told of each.
void sg_client_forget_commands(sage_client *client, uint64_t number, const char *refusal);
// False if none needs sending now.
bool sg_client_write_commands(sage_client *client, sg_packet *packet);

// ---- upstream.c ----

void sg_client_receive(sage_client *client);
void sg_client_send(sage_client *client, bool stepped);
// Moves first_missing past the records that have come.
void sg_client_count_records(sage_client *client);

// ---- pace.c ----

uint16_t sg_pace_stamp(const sage_client *client);
// The server was at `tick` when the stamp came, and answered `waited` ticks later.
void sg_pace_hear(sage_client *client, uint16_t stamp, uint64_t tick, uint32_t waited);
sage_advance sg_pace_advance(sage_client *client, double elapsed);

// ---- predict.c ----

// Keeps the simulation's state as its tick's. False if memory ran out, which closes the client.
bool sg_client_keep_tick(sage_client *client);
// Corrects what the server's records contradict, then runs up to `count` new ticks. Returns how many.
uint32_t sg_client_run(sage_client *client, uint32_t count);
// Passes the ticks in which the server waits for others to load. False until it has gone on.
bool sg_client_pass_waits(sage_client *client);

// ---- adopt.c ----

// Goes on from the state that was downloaded.
void sg_client_adopt_state(sage_client *client);

#endif
