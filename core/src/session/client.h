// A client's state, shared by its parts.
#ifndef SAGE_SESSION_CLIENT_H
#define SAGE_SESSION_CLIENT_H

#include "session/event_filter.h"
#include "session/inputs.h"

// Ticks of its own inputs that a client keeps, to predict with and to resend.
enum { SG_OWN_TICKS = 512 };

// One tick as the client last ran it.
typedef struct sg_predicted_tick {
    sage_snapshot *snapshot; // at its end
    uint64_t hash;
    sg_action_input *rows;
    sg_queue events;
} sg_predicted_tick;

typedef struct sg_kept_record {
    uint64_t tick;
    sage_writer bytes;
} sg_kept_record;

typedef struct sg_download {
    uint64_t serial;
    uint64_t diverged_tick; // or zero
    uint8_t *bytes;         // followed by a flag for each piece
    size_t size, first_missing;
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
    uint64_t sim_identity;
    char level[SAGE_MAX_LEVEL_NAME + 1];
    sg_download download;
    sg_pace pace;
    uint64_t first_missing, newest_record;
    uint64_t newest_input, acknowledged_input;
} sg_connection;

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

    sg_action_input *latch;
    sg_action_input *own;               // rows by tick
    sg_action_input *confirmed_rows;    // of the confirmed tick
    sg_kept_record records[SG_HISTORY]; // by tick
    sg_predicted_tick *predicted;       // by tick: the confirmed one and those predicted
    size_t predicted_count;
    sg_event_filter filter;

    bool diverged;
    sage_difference divergence;
};

static inline sg_predicted_tick *sg_predicted_at(const sage_client *client, uint64_t tick)
{
    return &client->predicted[tick % client->predicted_count];
}

static inline sg_action_input *sg_own_row(const sage_client *client, uint64_t tick)
{
    return sg_row_at(&client->layout, client->own, tick % SG_OWN_TICKS);
}

// NULL if it has not come.
static inline const sage_writer *sg_record_of(const sage_client *client, uint64_t tick)
{
    const sg_kept_record *record = &client->records[tick % SG_HISTORY];
    return record->tick == tick ? &record->bytes : NULL;
}

// ---- client.c ----

void sg_client_close(sage_client *client, sage_drop_reason reason, const char *format, ...) SAGE_PRINTF(3);
// Closes for want of memory, and returns false.
bool sg_client_out_of_memory(sage_client *client);
void sg_client_announce(sage_client *client, const sage_event_type *type, const char *message);
// Asks for the server's state: at the tick where the hashes differed, or with zero as it is now.
void sg_client_ask_for_state(sage_client *client, uint64_t tick);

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

// Takes the place of the simulation's state with the one downloaded.
void sg_client_adopt_state(sage_client *client);
// Corrects what the server's records contradict, then runs up to `count` new ticks. Returns how many.
uint32_t sg_client_run(sage_client *client, uint32_t count);

#endif
