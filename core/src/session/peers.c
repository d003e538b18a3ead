// What the server does with a client's messages: admitting it, taking its inputs, and dropping it.
#include "session/server.h"

#include <sage/internal/lobby.h>

#include <inttypes.h>
#include <stdio.h>

// To load a level, and from each piece of the state to the next.
#define JOIN_SECONDS 60.0
#define UPLOAD_SECONDS 600.0
// A client sends about a message a step. A stalled connection delivers seconds of them at once.
#define MESSAGES_PER_STEP 4.0
#define MESSAGE_BURST_SECONDS 3.0
#define RESYNC_BURST 5.0
#define SECONDS_PER_RESYNC 10.0

void sg_peer_mark_dropped(sg_peer *peer, sage_drop_reason reason, const char *format, ...)
{
    if (peer->drop_reason) return;
    peer->drop_reason = reason;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(peer->drop_message, sizeof peer->drop_message, format, arguments);
    va_end(arguments);
}

void sg_peer_send(sage_server *server, sg_peer *peer, const sg_packet *packet)
{
    server->stats.bytes_sent += packet->out.size;
    server->stats.messages_sent++;
    peer->transport.send(peer->transport.user, packet->bytes, packet->out.size);
}

void sg_peers_drop_marked(sage_server *server)
{
    for (size_t i = 0; i < SG_MAX_PEERS; i++) {
        sg_peer *peer = server->peers[i];
        if (!peer || !peer->drop_reason) continue;
        server->peers[i] = NULL;
        if (peer->player >= 0 && server->seats[peer->player].peer == peer)
            sg_seat_vacate(server, &server->seats[peer->player], peer->drop_reason);
        sg_say_goodbye(peer->transport, peer->drop_reason, peer->drop_message, server->match_over);
        server->stats.drops[peer->drop_reason]++;
        if (server->desc.dropped)
            server->desc.dropped(server->desc.user, peer->player, peer->drop_reason, peer->drop_message);
        sage_writer_free(&peer->upload.bytes);
        sage_free(&server->allocator, peer);
    }
}

static void check_token(sage_server *server, sg_peer *peer, sage_hello *hello)
{
    const uint64_t claimed = hello->identity;
    peer->ticket = hello->ticket;
    sage_error error = {SAGE_OK, "the token was refused"};
    if (server->desc.admit && server->desc.admit(server->desc.user, hello, &error)) {
        sg_peer_mark_dropped(peer, SAGE_DROP_DENIED, "%s", error.message);
        return;
    }
    peer->admitted = true;
    peer->identity = hello->identity;
    peer->shared_identity = hello->shared_identity && hello->identity == claimed;
    // The hook may have written anything there.
    memcpy(peer->name, hello->name, sizeof peer->name - 1);
    if (!sg_is_plain_text(peer->name)) peer->name[0] = '\0';
}

static void admit(sage_server *server, sg_peer *peer, const sage_reader *in)
{
    sage_hello hello;
    sage_error error;
    const uint64_t fingerprint = sage_schema_fingerprint(server->sim->store.schema);
    const sage_status status = sg_hello_read(in->data, in->size, &hello, &error);
    if (status)
        sg_peer_mark_dropped(peer, status == SAGE_ERROR_MISMATCH ? SAGE_DROP_VERSION : SAGE_DROP_MALFORMED,
                             "%s", error.message);
    else if (hello.fingerprint != fingerprint)
        sg_peer_mark_dropped(peer, SAGE_DROP_VERSION,
                             "the server runs another version of the game: its schema is %016" PRIx64
                             ", and the client's %016" PRIx64,
                             fingerprint, hello.fingerprint);
    else
        check_token(server, peer, &hello);
}

static void welcome(sage_server *server, sg_peer *peer)
{
    sg_packet packet;
    sage_writer *out = sg_packet_begin(&packet, peer->player < 0 ? SG_WAIT : SG_WELCOME);
    if (peer->player >= 0) {
        const sg_seat *seat = &server->seats[peer->player];
        sage_write_varint(out, (uint64_t)peer->player);
        sage_write_varint(out, server->layout.seats);
        sage_write_u8(out, (peer->known ? SG_WELCOME_KNOWN : 0) |
                               (server->driver.one_level ? SG_WELCOME_ONE_LEVEL : 0));
        sage_write_u64(out, seat->ticket);
        sage_write_varint(out, seat->ticket_tick);
        sage_write_string(out, server->sim->level);
    }
    sg_peer_send(server, peer, &packet);
}

static void take_hello(sage_server *server, sg_peer *peer, const sage_reader *in)
{
    if (!peer->admitted) admit(server, peer, in);
    if (!peer->drop_reason && peer->player < 0) sg_seat_give(server, peer);
    if (!peer->drop_reason) welcome(server, peer);
}

// A client that is closing, and may be back, asks for its seat to be held.
static void take_goodbye(sg_peer *peer, sage_reader *in)
{
    if (sage_read_varint(in) == SAGE_DROP_CLOSED)
        sg_peer_mark_dropped(peer, SAGE_DROP_CLOSED, "the player closed the connection");
    else
        sg_peer_mark_dropped(peer, SAGE_DROP_LEFT, "the player left");
}

static void take_stamp(const sage_server *server, sg_peer *peer, sage_reader *in)
{
    peer->stamp = (uint16_t)sg_read_bits(in, 2);
    peer->stamp_tick = server->tick;
}

// They count only if the message is about the latest state that the peer asked for.
static void take_ticks_received(const sage_server *server, sg_peer *peer, sage_reader *in, uint64_t serial,
                                uint64_t first_missing)
{
    sg_delivery *delivery = &peer->delivery;
    const uint64_t received = sage_read_varint(in);
    const uint64_t newest = sg_read_within(in, first_missing - 1, server->tick);
    if (in->failed || serial != peer->upload.serial || peer->upload.wanted ||
        first_missing < delivery->first_missing || newest < delivery->newest_received)
        return;
    delivery->first_missing = first_missing;
    delivery->received = received;
    delivery->newest_received = newest;
    delivery->round_trip = server->tick - newest;
    if (delivery->sent < first_missing) delivery->sent = first_missing - 1;
}

static void take_sync(sage_server *server, sg_peer *peer, sage_reader *in)
{
    sg_upload *upload = &peer->upload;
    take_stamp(server, peer, in);
    const uint64_t serial = sg_read_within(in, 1, UINT32_MAX);
    const sg_want want = (sg_want)sg_read_within(in, 0, SG_WANT_LEVEL);
    const uint64_t tick = sg_read_within(in, 0, server->tick);
    const uint64_t physics = sage_read_u64(in);
    const uint64_t first_missing = sg_read_within(in, 0, server->tick + 1);
    if (first_missing) take_ticks_received(server, peer, in, serial, first_missing);
    sg_upload_take_receipts(server, peer, in,
                            serial == upload->serial && !upload->wanted && upload->bytes.size);
    if (!sg_read_whole(in)) return;
    if (physics != server->sim->fingerprint) {
        sg_peer_mark_dropped(peer, SAGE_DROP_VERSION,
                             "the server's physics computes other bits: its fingerprint is %016" PRIx64
                             ", and the client's %016" PRIx64,
                             server->sim->fingerprint, physics);
        return;
    }

    if (serial <= upload->serial) return;
    if (peer->free_requests && want != SG_WANT_PAST) {
        peer->free_requests--;
    } else {
        server->stats.resyncs++;
        if (--peer->resync_allowance < 0)
            sg_peer_mark_dropped(peer, SAGE_DROP_DIVERGED, "its state keeps differing from the server's");
    }
    upload->serial = serial;
    upload->wanted = true;
    upload->want = want;
    upload->tick = tick;
}

// Inputs name no player: they go to the seat of the connection that brought them.
static void take_rows(sage_server *server, sg_seat *seat, sage_reader *in)
{
    const sg_layout *layout = &server->layout;
    const uint64_t now = server->tick;
    sg_action_input row[SAGE_MAX_SESSION_ACTIONS] = {0};
    for (uint64_t tick = sg_read_within(in, 1, SG_MAX_TICK); sg_has_more(in); tick++) {
        sg_rows_hold(layout, row, 1);
        if (sg_read_within(in, 0, 1)) sg_changes_read(in, layout, row);
        if (in->failed || tick <= seat->newest_input || tick > now + SG_INPUTS_AHEAD) continue;
        seat->newest_input = tick;
        if (tick <= now) {
            sg_latch_merge(layout, seat->latches, row); // late, but its presses still count
        } else {
            seat->ahead_ticks[tick % SG_INPUTS_AHEAD] = tick;
            memcpy(sg_row_at(layout, seat->ahead, tick % SG_INPUTS_AHEAD), row, sg_rows_size(layout, 1));
        }
    }
}

static void take_input(sage_server *server, sg_peer *peer, sage_reader *in)
{
    sg_upload *upload = &peer->upload;
    take_stamp(server, peer, in);
    const uint64_t serial = sg_read_within(in, 1, upload->serial);
    take_ticks_received(server, peer, in, serial, sg_read_within(in, 1, server->tick + 1));
    take_rows(server, &server->seats[peer->player], in);
    if (in->failed || serial != upload->serial || upload->wanted) return;
    peer->ready = upload->tick >= server->level_tick;
    sage_writer_free(&upload->bytes);
}

static void take_message(sage_server *server, sg_peer *peer, const void *bytes, size_t size)
{
    sage_reader in = {.data = bytes, .size = size};
    const uint8_t kind = sage_read_u8(&in);
    if (size > SAGE_MAX_PACKET_SIZE) {
        sg_peer_mark_dropped(peer, SAGE_DROP_MALFORMED, "a message had %zu bytes, and the limit is %d", size,
                             SAGE_MAX_PACKET_SIZE);
    } else if (kind == SG_GOODBYE) {
        take_goodbye(peer, &in);
    } else if (peer->player < 0 || kind == SG_HELLO) {
        take_hello(server, peer, &in);
    } else if (kind == SG_COMMANDS) {
        sg_server_take_commands(server, peer, &in);
        if (!sg_read_whole(&in))
            sg_peer_mark_dropped(
                peer, SAGE_DROP_MALFORMED,
                "a command was cut short, is not declared as one, or had a value that its table refuses");
    } else if (kind == SG_SYNC || kind == SG_INPUT) {
        (kind == SG_SYNC ? take_sync : take_input)(server, peer, &in);
        if (!sg_read_whole(&in))
            sg_peer_mark_dropped(peer, SAGE_DROP_MALFORMED, "%s was cut short or had a value out of range",
                                 kind == SG_SYNC ? "a request for the state" : "an input");
    } else {
        sg_peer_mark_dropped(peer, SAGE_DROP_MALFORMED, "a client cannot send a message of kind %u", kind);
    }
}

static void check_progress(const sage_server *server, sg_peer *peer)
{
    const double timeout = server->desc.timeout_seconds;
    const sg_upload *upload = &peer->upload;
    // Loading a level may keep a client from sending.
    const bool loading = peer->player >= 0 && !peer->ready && !upload->wanted && !upload->bytes.size;
    if (!loading && server->now - peer->heard_at > timeout)
        sg_peer_mark_dropped(peer, SAGE_DROP_TIMED_OUT, "the server heard nothing for %g seconds", timeout);
    else if (!peer->ready && server->now - peer->progress_at > JOIN_SECONDS)
        sg_peer_mark_dropped(peer, SAGE_DROP_TOO_SLOW, "joining made no progress for %g seconds",
                             JOIN_SECONDS);
    else if (upload->bytes.size && server->now - upload->begun_at > UPLOAD_SECONDS)
        sg_peer_mark_dropped(peer, SAGE_DROP_TOO_SLOW, "sending the state took more than %g seconds",
                             UPLOAD_SECONDS);
}

void sg_peer_receive(sage_server *server, sg_peer *peer, double elapsed)
{
    const double rate = MESSAGES_PER_STEP * sage_max(server->clock.step_rate, SAGE_DEFAULT_STEP_RATE);
    // Our own pause is not the client's fault, so all of it is allowed for.
    peer->message_allowance =
        sage_min(peer->message_allowance, rate * MESSAGE_BURST_SECONDS) + rate * elapsed;
    peer->resync_allowance = sage_min(peer->resync_allowance + elapsed / SECONDS_PER_RESYNC, RESYNC_BURST);
    while (!peer->drop_reason) {
        const void *bytes = NULL;
        size_t size = 0;
        const sage_receipt receipt = peer->transport.receive(peer->transport.user, &bytes, &size);
        if (receipt == SAGE_RECEIVED_END)
            sg_peer_mark_dropped(peer, SAGE_DROP_CLOSED, "the connection was lost");
        if (receipt != SAGE_RECEIVED_MESSAGE) break;
        server->stats.bytes_received += size;
        server->stats.messages_received++;
        peer->heard_at = server->now;
        if (--peer->message_allowance < 0)
            sg_peer_mark_dropped(peer, SAGE_DROP_FLOODING, "it sent more than %g messages a second", rate);
        else
            take_message(server, peer, bytes, size);
    }
    check_progress(server, peer);
}
