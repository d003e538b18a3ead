// Sends a state in pieces, about as fast as the client's connection takes them.
#include "session/server.h"

// Pieces a second. The rate is half as much again as what lately arrived, so it finds the connection's own.
#define FIRST_RATE 480.0
#define LEAST_RATE 60.0
#define MOST_RATE 3840.0
#define GAIN 1.5
#define MEASURED_SECONDS 0.25
// Pieces at once, which a connection's queue has room for.
#define FIRST_BURST 32.0
#define MOST_BURST 64.0

// Milliseconds. A piece counts as lost once one that was sent this much later has arrived, or after this long
// or two round trips.
enum { REORDER_TIME = 70, RESEND_TIME = 300 };

static uint32_t time_of(const sage_server *server, const sg_upload *upload)
{
    return 1 + sage_to_u32((server->now - upload->begun_at) * 1000);
}

void sg_upload_begin(sage_server *server, sg_peer *peer)
{
    sg_upload *upload = &peer->upload;
    sage_error error;
    if (sg_state_answer(server, peer, &error))
        sg_peer_mark_dropped(peer, SAGE_DROP_FAILED, "%s", error.message);
    const uint64_t tick = upload->tick;
    *upload = (sg_upload){.serial = upload->serial,
                          .tick = tick,
                          .bytes = upload->bytes,
                          .begun_at = server->now,
                          .rate = FIRST_RATE,
                          .budget = FIRST_BURST};
    peer->delivery = (sg_delivery){.sent = tick, .first_missing = tick + 1, .newest_received = tick};
    peer->progress_at = server->now;
    // It has yet to go through a change of level, and will then ask again.
    if (tick < server->level_tick && !peer->free_requests) peer->free_requests = 1;
}

static void measure_rate(const sage_server *server, sg_upload *upload, size_t delivered)
{
    const double seconds = server->now - upload->measured_at;
    if (!upload->delivered || seconds >= MEASURED_SECONDS) {
        const double rate =
            GAIN * (double)(delivered - upload->delivered_before) / sage_max(seconds, MEASURED_SECONDS);
        if (upload->delivered) upload->rate = sage_min(sage_max(rate, LEAST_RATE), MOST_RATE);
        upload->measured_at = server->now;
        upload->delivered_before = delivered;
    }
    upload->delivered = delivered;
}

void sg_upload_take_receipts(const sage_server *server, sg_peer *peer, sage_reader *in, bool current)
{
    sg_upload *upload = &peer->upload;
    const uint32_t now = time_of(server, upload);
    const uint32_t echo = (uint32_t)sg_read_within(in, 0, current ? now : UINT32_MAX);
    const size_t first_missing = (size_t)sg_read_within(in, 0, current ? upload->next : UINT32_MAX);
    const size_t size = in->size - in->position;
    const uint8_t *received = sage_read_bytes(in, size);
    in->failed |= size > sizeof upload->received;
    if (in->failed || !current) return;
    size_t delivered = first_missing;
    for (size_t i = 0; i < 8 * size; i++) delivered += received[i / 8] >> i % 8 & 1;
    if (delivered <= upload->delivered || first_missing < upload->first_missing) return;

    upload->first_missing = first_missing;
    memset(upload->received, 0, sizeof upload->received);
    sg_copy(upload->received, received, size);
    if (echo > upload->echo) upload->round_trip = now - (upload->echo = echo);
    measure_rate(server, upload, delivered);
    peer->progress_at = server->now;
}

static void send_piece(sage_server *server, sg_peer *peer, size_t index, uint32_t now)
{
    sg_upload *upload = &peer->upload;
    const size_t start = index * SG_PIECE_SIZE;
    const size_t left = upload->bytes.size - start;
    sg_packet packet;
    sage_writer *out = sg_packet_begin(&packet, SG_PIECE);
    sage_write_varint(out, upload->serial);
    sage_write_varint(out, upload->bytes.size);
    sage_write_varint(out, index);
    sage_write_varint(out, upload->tick);
    sage_write_varint(out, upload->sent_at[index % SG_PIECE_WINDOW] = now);
    sage_write_bytes(out, upload->bytes.data + start, left < SG_PIECE_SIZE ? left : SG_PIECE_SIZE);
    sg_peer_send(server, peer, &packet);
}

static bool is_lost(const sg_upload *upload, size_t index, uint32_t now)
{
    const size_t bit = index - upload->first_missing;
    const uint32_t sent_at = upload->sent_at[index % SG_PIECE_WINDOW], age = now - sent_at;
    return !(upload->received[bit / 8] >> bit % 8 & 1) &&
           (sent_at + REORDER_TIME < upload->echo || (age > RESEND_TIME && age > 2 * upload->round_trip));
}

void sg_upload_send(sage_server *server, sg_peer *peer, double elapsed)
{
    sg_upload *upload = &peer->upload;
    const size_t count = sg_piece_count(upload->bytes.size);
    const uint32_t now = time_of(server, upload);
    upload->budget = sage_min(upload->budget + upload->rate * elapsed, MOST_BURST);
    for (size_t index = upload->first_missing;
         index < count && index < upload->first_missing + SG_PIECE_WINDOW && upload->budget >= 1; index++) {
        if (index == upload->next)
            upload->next++;
        else if (!is_lost(upload, index, now))
            continue;
        send_piece(server, peer, index, now);
        upload->budget--;
    }
}
