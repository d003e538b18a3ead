// What the server sends a client that has asked for the state: each tick's record, until it has arrived.
#include "session/server.h"

// Records are repeated unasked only while a client's traffic stays under this. Sixty packets a second add
// up to 3,400 bytes of headers, and the whole is to stay under 8,000.
#define BYTES_PER_SECOND 4400.0
#define BUDGET_SPAN 600.0

enum {
    REPEATS = 3,          // earlier records that ride along with a new one
    REORDER_TICKS = 3,    // a record this far behind a received one counts as lost
    RECORDS_AT_ONCE = 64, // to a client that has missed many
};

static void begin_ticks(sage_server *server, const sg_peer *peer, sg_packet *packet)
{
    const uint64_t now = server->tick;
    const uint64_t waited = now - peer->stamp_tick;
    sage_writer *out = sg_packet_begin(packet, SG_TICKS);
    sage_write_varint(out, now);
    sg_write_bits(out, peer->stamp, 2);
    sage_write_u8(out, waited < SG_NO_STAMP ? (uint8_t)waited : SG_NO_STAMP);
    sage_write_varint(out, server->seats[peer->player].newest_input);
    sage_write_varint(out, server->seats[peer->player].commands_received);
}

static bool add_record(const sage_server *server, sg_packet *packet, uint64_t tick)
{
    const sage_writer *record = &server->records[tick % SG_HISTORY];
    const size_t size = packet->out.size;
    sage_write_varint(&packet->out, server->tick - tick);
    sage_write_varint(&packet->out, record->size);
    sage_write_bytes(&packet->out, record->data, record->size);
    return sg_packet_keep(packet, size);
}

static void flush(sage_server *server, sg_peer *peer, const sg_packet *packet)
{
    sg_peer_send(server, peer, packet);
    peer->delivery.budget = sage_max(peer->delivery.budget - (double)packet->out.size, -BUDGET_SPAN);
}

static void send_record(sage_server *server, sg_peer *peer, sg_packet *packet, uint64_t tick)
{
    if (add_record(server, packet, tick)) return;
    flush(server, peer, packet);
    begin_ticks(server, peer, packet);
    add_record(server, packet, tick);
}

static void resend_lost(sage_server *server, sg_peer *peer, sg_packet *packet)
{
    sg_delivery *delivery = &peer->delivery;
    const uint64_t now = server->tick;
    for (uint64_t i = 0; i < SG_TICK_WINDOW; i++) {
        const uint64_t tick = delivery->first_missing + i;
        if (tick + REORDER_TICKS > delivery->newest_received) return;
        const size_t slot = tick % SG_TICK_WINDOW;
        const bool on_its_way = delivery->resent[slot].tick == tick &&
                                now - delivery->resent[slot].at <= delivery->round_trip + REORDER_TICKS;
        if (delivery->received >> i & 1 || on_its_way) continue;
        delivery->resent[slot].tick = tick;
        delivery->resent[slot].at = now;
        send_record(server, peer, packet, tick);
    }
}

static void send_ticks(sage_server *server, sg_peer *peer)
{
    sg_delivery *delivery = &peer->delivery;
    const uint64_t sent = delivery->sent;
    sg_packet packet;
    begin_ticks(server, peer, &packet);
    while (delivery->sent < server->tick && delivery->sent - sent < RECORDS_AT_ONCE)
        send_record(server, peer, &packet, ++delivery->sent);
    resend_lost(server, peer, &packet);
    for (uint64_t tick = sent; tick >= delivery->first_missing && sent - tick < REPEATS; tick--) {
        const size_t size = packet.out.size + server->records[tick % SG_HISTORY].size;
        if ((double)size > delivery->budget || !add_record(server, &packet, tick)) break;
    }
    flush(server, peer, &packet);
}

void sg_peer_serve(sage_server *server, sg_peer *peer, double elapsed)
{
    if (peer->drop_reason || !peer->upload.serial) return;
    if (peer->upload.wanted) sg_upload_begin(server, peer);
    sg_delivery *delivery = &peer->delivery;
    const bool behind = server->tick >= delivery->first_missing + SG_HISTORY;
    // One that is loading a level will ask for a state again.
    if (behind && (peer->ready || peer->upload.bytes.size))
        sg_peer_mark_dropped(peer, SAGE_DROP_TOO_SLOW, "it fell %d ticks behind", SG_HISTORY);
    if (peer->drop_reason || behind) return;

    delivery->budget = sage_min(delivery->budget + elapsed * BYTES_PER_SECOND, BUDGET_SPAN);
    // Paced by ticks, so that it does not matter how often the host calls.
    if (delivery->sent < server->tick && delivery->sent_at < server->tick) {
        delivery->sent_at = server->tick;
        send_ticks(server, peer);
    }
    sg_upload_send(server, peer, elapsed);
}
