// A client's messages: those it takes in, and those it sends.
#include "session/client.h"

#define HELLO_SECONDS 0.1
#define SYNC_SECONDS (1.0 / 64)
// With no step to send for, as while it waits at the end of its prediction.
#define IDLE_STEPS 1.5

// So that no server can keep a frame from ending.
enum { MAX_MESSAGES_AT_ONCE = 4096 };
// Records that are kept while a state downloads.
enum { MAX_RECORDS = 65536 };

static void take_goodbye(sage_client *client, sage_reader *in)
{
    const uint64_t reason = sage_read_varint(in);
    char message[SAGE_DROP_MESSAGE_SIZE];
    sg_read_text(in, message, sizeof message);
    const bool match_over = sg_has_more(in) && sg_read_within(in, 1, 1);
    // A later version may have more reasons.
    const bool known = reason && reason < SAGE_DROP_REASON_COUNT;
    if (!sg_read_whole(in)) return;
    if (match_over) sg_client_finish(client); // its last tick has the result
    if (known && !match_over)
        sg_client_lose(client, (sage_drop_reason)reason, message);
    else
        sg_client_close(client, known ? (sage_drop_reason)reason : SAGE_DROP_CLOSED, "%s", message);
}

static void take_welcome(sage_client *client, sage_reader *in)
{
    const uint64_t player = sg_read_within(in, 0, SAGE_MAX_PLAYERS - 1);
    const uint64_t seats = sg_read_within(in, player + 1, SAGE_MAX_PLAYERS);
    const uint8_t flags = sage_read_u8(in);
    const uint64_t ticket = sage_read_u64(in);
    const uint64_t ticket_tick = sage_read_varint(in);
    char level[sizeof client->level];
    sg_read_text(in, level, sizeof level);
    if (!sg_read_whole(in) || client->stats.state != SAGE_CLIENT_CONNECTING) return;

    const bool goes_on = flags & SG_WELCOME_KNOWN && seats == client->layout.seats &&
                         (client->want == SG_WANT_RESUME || client->want == SG_WANT_LEVEL);
    if (!(flags & SG_WELCOME_KNOWN)) sg_event_filter_clear(&client->filter);
    if (ticket != client->hello.ticket) {
        sg_client_forget_commands(client, client->commands_numbered,
                                  "the seat was lost before the server confirmed it, so it may not have run");
        client->commands_numbered = 0;
    }
    client->hello.ticket = ticket;
    client->ticket_tick = ticket_tick;
    client->driver.one_level = flags & SG_WELCOME_ONE_LEVEL;
    client->stats.player = (int)player;
    client->stats.reason = SAGE_DROP_NONE;
    client->layout.seats = (uint32_t)seats;
    sg_client_load_level(client, goes_on ? client->level : level, goes_on ? client->want : SG_WANT_PRESENT);
}

static void take_piece(sage_client *client, sage_reader *in)
{
    sg_download *download = &client->connection.download;
    const uint64_t serial = sg_read_within(in, 1, download->serial);
    const size_t size = (size_t)sg_read_within(in, 1, SG_MAX_UPLOAD_SIZE);
    const size_t count = sg_piece_count(size);
    const size_t index = (size_t)sg_read_within(in, 0, count - 1);
    const uint64_t tick = sg_read_within(in, 0, SG_MAX_TICK);
    const uint64_t sent_at = sage_read_varint(in);
    const size_t length = index + 1 < count ? SG_PIECE_SIZE : size - index * SG_PIECE_SIZE;
    const void *piece = sage_read_bytes(in, length);
    if (!sg_read_whole(in) || serial != download->serial || client->stats.state != SAGE_CLIENT_SYNCING)
        return;

    if (!download->bytes) {
        download->size = size;
        download->tick = tick;
        client->connection.first_missing = tick + 1;
        sg_client_count_records(client);
        download->bytes = sage_allocate(&client->allocator, size + count, 1);
    }
    if (!download->bytes) {
        sg_client_out_of_memory(client);
        return;
    }
    in->failed = size != download->size || tick != download->tick;
    if (in->failed) return;
    uint8_t *arrived = download->bytes + size;
    memcpy(download->bytes + index * SG_PIECE_SIZE, piece, length);
    arrived[index] = 1;
    if (sent_at > download->echo) download->echo = sent_at;
    while (download->first_missing < count && arrived[download->first_missing]) download->first_missing++;
}

void sg_client_count_records(sage_client *client)
{
    sg_connection *connection = &client->connection;
    while (sg_record_of(client, connection->first_missing)) connection->first_missing++;
    if (connection->newest_record < connection->first_missing - 1)
        connection->newest_record = connection->first_missing - 1;
}

// Whether it is known which records are needed, so that none of them may be overwritten.
static bool counts_records(const sage_client *client)
{
    return client->stats.state == SAGE_CLIENT_PLAYING ||
           (client->stats.state == SAGE_CLIENT_SYNCING && client->connection.download.bytes);
}

// A large state may take longer to come than the server keeps its records.
static bool grow_records(sage_client *client)
{
    const size_t count = client->record_count;
    sg_kept_record *records =
        count < MAX_RECORDS ? sage_allocate(&client->allocator, 2 * count, sizeof *records) : NULL;
    if (!records) return false;
    for (size_t i = 0; i < count; i++) records[i + (client->records[i].tick & count)] = client->records[i];
    sage_free(&client->allocator, client->records);
    client->records = records;
    client->record_count = 2 * count;
    return true;
}

static void keep_record(sage_client *client, uint64_t tick, const void *bytes, size_t size)
{
    const bool playing = client->stats.state == SAGE_CLIENT_PLAYING;
    const uint64_t last_used = playing ? client->confirmed : client->connection.download.tick;
    while (counts_records(client) && tick > last_used + client->record_count)
        if (playing || !grow_records(client)) return;
    sg_kept_record *record = &client->records[tick & (client->record_count - 1)];
    if (tick <= record->tick) return;
    record->bytes.allocator = client->allocator;
    record->bytes.size = 0;
    record->bytes.failed = false;
    sage_write_bytes(&record->bytes, bytes, size);
    record->tick = record->bytes.failed ? 0 : tick; // then it is as good as lost, and is asked for again
    if (record->tick > client->connection.newest_record) client->connection.newest_record = tick;
}

static void take_ticks(sage_client *client, sage_reader *in)
{
    sg_connection *connection = &client->connection;
    const uint64_t tick = sg_read_within(in, 1, SG_MAX_TICK);
    const uint16_t stamp = (uint16_t)sg_read_bits(in, 2);
    const uint8_t waited = sage_read_u8(in);
    const uint64_t acknowledged = sg_read_within(in, 0, connection->newest_input);
    const uint64_t commands = sg_read_within(in, 0, client->commands_numbered);
    if (waited > tick || !connection->download.serial) in->failed = true;
    while (sg_has_more(in)) {
        const uint64_t ago = sg_read_within(in, 0, tick - 1);
        const size_t size = (size_t)sg_read_within(in, 1, SG_RECORD_SIZE);
        const void *bytes = sage_read_bytes(in, size);
        if (bytes) keep_record(client, tick - ago, bytes, size);
    }
    if (in->failed) return;
    if (acknowledged > connection->acknowledged_input) connection->acknowledged_input = acknowledged;
    if (commands > connection->acknowledged_commands) connection->acknowledged_commands = commands;
    if (waited != SG_NO_STAMP && client->bus->sim) sg_pace_hear(client, stamp, tick - waited, waited);
    if (counts_records(client)) sg_client_count_records(client);
}

static void take_message(sage_client *client, const void *bytes, size_t size)
{
    sage_reader in = {.data = bytes, .size = size, .failed = size > SAGE_MAX_PACKET_SIZE};
    const uint8_t kind = sage_read_u8(&in);
    switch (kind) {
    case SG_GOODBYE: take_goodbye(client, &in); break;
    case SG_WELCOME: take_welcome(client, &in); break;
    case SG_PIECE: take_piece(client, &in); break;
    case SG_TICKS: take_ticks(client, &in); break;
    case SG_WAIT: break;
    default: in.failed = true;
    }
    if (!sg_read_whole(&in))
        sg_client_close(client, SAGE_DROP_MALFORMED,
                        "a message from the server, of kind %u, was cut short or had a value out of range",
                        kind);
}

void sg_client_receive(sage_client *client)
{
    sg_connection *connection = &client->connection;
    for (int i = 0; i < MAX_MESSAGES_AT_ONCE && sg_client_has_transport(client); i++) {
        const void *bytes = NULL;
        size_t size = 0;
        const sage_receipt receipt = connection->transport.receive(connection->transport.user, &bytes, &size);
        if (receipt == SAGE_RECEIVED_END)
            sg_client_lose(client, SAGE_DROP_CLOSED,
                           client->stats.player < 0 ? "the server could not be reached"
                                                    : "the connection was lost");
        if (receipt != SAGE_RECEIVED_MESSAGE) break;
        client->stats.bytes_received += size;
        connection->silence = 0;
        take_message(client, bytes, size);
    }
    if (!sg_client_has_transport(client) || connection->silence <= client->desc.timeout_seconds) return;
    sage_error cause;
    sage_error_set(&cause, SAGE_ERROR_IO, "the server has not answered for %g seconds",
                   client->desc.timeout_seconds);
    sg_client_lose(client, SAGE_DROP_TIMED_OUT, cause.message);
}

static void write_ticks_received(const sage_client *client, sage_writer *out)
{
    const sg_connection *connection = &client->connection;
    sage_write_varint(out, connection->first_missing);
    uint64_t received = 0;
    for (uint64_t i = 1; i < SG_TICK_WINDOW && connection->first_missing + i <= connection->newest_record;
         i++)
        received |= (uint64_t)(sg_record_of(client, connection->first_missing + i) != NULL) << i;
    sage_write_varint(out, received);
    sage_write_varint(out, connection->newest_record);
}

static void write_sync(const sage_client *client, sg_packet *packet)
{
    const sg_download *download = &client->connection.download;
    sage_writer *out = sg_packet_begin(packet, SG_SYNC);
    sg_write_bits(out, sg_pace_stamp(client), 2);
    sage_write_varint(out, download->serial);
    sage_write_varint(out, client->want);
    sage_write_varint(out, client->want ? client->confirmed + (client->want == SG_WANT_PAST) : 0);
    // The hello cannot tell this, since the client may have no simulation until it is told the level.
    sage_write_u64(out, client->bus->sim->fingerprint);
    if (download->bytes)
        write_ticks_received(client, out);
    else
        sage_write_varint(out, 0);
    sage_write_varint(out, download->echo);
    sage_write_varint(out, download->first_missing);
    const size_t count = download->bytes ? sg_piece_count(download->size) - download->first_missing : 0;
    uint8_t received[SG_PIECE_WINDOW / 8] = {0};
    size_t size = 0;
    for (size_t i = 0; i < count && i < SG_PIECE_WINDOW; i++) {
        if (!download->bytes[download->size + download->first_missing + i]) continue;
        received[i / 8] |= (uint8_t)(1U << i % 8);
        size = i / 8 + 1;
    }
    sage_write_bytes(out, received, size);
}

// Every input that the server has not acknowledged, oldest first, as far as they fit.
static void write_input(const sage_client *client, sg_packet *packet)
{
    const sg_connection *connection = &client->connection;
    sage_writer *out = sg_packet_begin(packet, SG_INPUT);
    sg_write_bits(out, sg_pace_stamp(client), 2);
    sage_write_varint(out, connection->download.serial);
    write_ticks_received(client, out);

    uint64_t tick = connection->acknowledged_input + 1;
    if (tick + SG_OWN_TICKS <= connection->newest_input) tick = connection->newest_input - SG_OWN_TICKS + 1;
    sage_write_varint(out, tick);
    static const sg_action_input idle[SAGE_MAX_SESSION_ACTIONS];
    for (const sg_action_input *before = idle; tick <= connection->newest_input; tick++) {
        const sg_action_input *row = sg_own_row(client, tick);
        const size_t size = out->size;
        sage_write_u8(out, sg_row_changed(&client->layout, before, row));
        sg_changes_write(out, &client->layout, before, row);
        if (!sg_packet_keep(packet, size)) return;
        before = row;
    }
}

static void send_packet(sage_client *client, const sg_packet *packet)
{
    sg_connection *connection = &client->connection;
    connection->has_sent = true;
    connection->sent_at = client->now;
    client->stats.bytes_sent += packet->out.size;
    connection->transport.send(connection->transport.user, packet->bytes, packet->out.size);
}

void sg_client_send(sage_client *client, bool stepped)
{
    const sg_connection *connection = &client->connection;
    const double quiet = connection->has_sent ? client->now - connection->sent_at : INFINITY;
    sg_packet packet;
    switch (client->stats.state) {
    case SAGE_CLIENT_CONNECTING:
    case SAGE_CLIENT_LOADING:
        if (quiet < HELLO_SECONDS) return;
        sg_hello_write(&packet, &client->hello);
        break;
    case SAGE_CLIENT_SYNCING:
        if (quiet < SYNC_SECONDS) return;
        write_sync(client, &packet);
        break;
    case SAGE_CLIENT_PLAYING:
        if (!stepped && quiet * client->bus->sim->clock.step_rate < IDLE_STEPS) return;
        if (sg_client_write_commands(client, &packet)) send_packet(client, &packet);
        write_input(client, &packet);
        break;
    default: return;
    }
    send_packet(client, &packet);
}
