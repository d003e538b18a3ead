// What the server sends: the state once, in pieces, and from then on each tick's record.
#include "session/server.h"

// Records are repeated unasked only while a client's traffic stays under this. Sixty packets a second add
// up to 3,400 bytes of headers, and the whole is to stay under 8,000.
#define BYTES_PER_SECOND 4400.0
#define BUDGET_SPAN 600.0
#define PIECE_RESEND_SECONDS 0.3

enum {
    REPEATS = 3,       // earlier records that ride along with a new one
    REORDER_TICKS = 3, // a record this far behind a received one counts as lost
    PIECES_AT_ONCE = 32,
};

// ---- The state ----

static sg_checkpoint *checkpoint_for(sage_server *server, uint64_t tick)
{
    return &server->checkpoints[tick / SG_CHECKPOINT_TICKS % SG_CHECKPOINTS];
}

bool sg_checkpoint_take(sage_server *server)
{
    sg_checkpoint *checkpoint = checkpoint_for(server, server->sim->store.tick);
    checkpoint->players = server->stats.players;
    memcpy(checkpoint->rows, server->rows, sg_rows_size(&server->layout, server->layout.seats));
    return checkpoint->filled = sage_sim_snapshot(server->sim, checkpoint->snapshot) == SAGE_OK;
}

// The players, their inputs as a record against none, and the snapshot.
static sage_status write_state(sage_server *server, sage_writer *out, uint32_t players,
                               const sg_action_input *rows, const sage_snapshot *snapshot)
{
    sg_action_input *idle = sg_rows_create(&server->layout, &server->allocator, server->layout.seats);
    if (!idle) return SAGE_ERROR_MEMORY;
    out->size = 0;
    sage_write_varint(out, players);
    sg_record_write(out, &server->layout, idle, rows, &(sg_roster){0});
    sage_free(&server->allocator, idle);
    return sage_snapshot_export(snapshot, out, NULL);
}

// False unless running the records again comes to the hashes that they had.
static bool write_past_state(sage_server *server, sage_writer *out, const sg_checkpoint *from, uint64_t tick)
{
    sage_sim *sim = server->sim;
    if (sg_session_restore(sim, from->snapshot)) return false;
    sg_action_input *rows =
        memcpy(server->next_rows, from->rows, sg_rows_size(&server->layout, server->layout.seats));
    uint32_t players = from->players;
    sage_error unheard = {0};
    while (sim->store.tick < tick) {
        const sage_writer *record = &server->records[(sim->store.tick + 1) % SG_HISTORY];
        sage_reader in = {.data = record->data, .size = record->size};
        sg_roster roster;
        sg_record_read(&in, &server->layout, rows, &roster);
        players = sg_roster_apply(&roster, players);
        if (!sg_session_step(sim, &server->layout, rows, &roster, &unheard) ||
            sage_read_u32(&in) != sg_short_hash(sage_sim_hash(sim)))
            return false;
    }
    sage_snapshot *past = sage_snapshot_create(sim);
    const bool written =
        past && !sage_sim_snapshot(sim, past) && !write_state(server, out, players, rows, past);
    sage_snapshot_destroy(past);
    return written;
}

// A client can name what differs only against the very tick where it went wrong. Keeping every tick for that
// would cost every room all the time, so the server goes back to a checkpoint, unheard and unrecorded.
static bool revisit(sage_server *server, sage_writer *out, uint64_t tick)
{
    const sg_checkpoint *from = checkpoint_for(server, tick);
    const uint64_t start = sage_snapshot_tick(from->snapshot);
    if (!from->filled || start > tick || tick - start >= SG_CHECKPOINT_TICKS) return false;
    sage_bus *bus = server->sim->bus;
    bus->muted = true;
    const bool written = write_past_state(server, out, from, tick);
    // It held this very state a moment ago, so it has the room for it.
    (void)sg_session_restore(server->sim, server->present);
    sg_bus_run_drain(bus);
    bus->muted = false;
    return written;
}

static void begin_upload(sage_server *server, sg_peer *peer)
{
    sg_upload *upload = &peer->upload;
    sage_sim *sim = server->sim;
    sage_writer *out = &upload->bytes;
    uint64_t tick = upload->wanted_tick;
    // The first client may go wrong before any tick that is due a checkpoint.
    const bool checkpointed = checkpoint_for(server, sim->store.tick)->filled || sg_checkpoint_take(server);
    bool written = checkpointed && !sage_sim_snapshot(sim, server->present);
    if (written && !(tick && peer->ready && revisit(server, out, tick))) {
        tick = sim->store.tick;
        written = !write_state(server, out, server->stats.players, server->rows, server->present);
    }
    if (!written)
        sg_peer_mark_dropped(peer, SAGE_DROP_FAILED, "the server is out of memory");
    else if (out->size > (size_t)SAGE_MAX_SESSION_SNAPSHOT_SIZE)
        sg_peer_mark_dropped(peer, SAGE_DROP_FAILED, "the world's state has %zu bytes, and the limit is %d",
                             out->size, SAGE_MAX_SESSION_SNAPSHOT_SIZE);
    *upload = (sg_upload){.serial = upload->serial, .bytes = *out};

    sg_delivery *delivery = &peer->delivery;
    if (delivery->first_missing <= tick)
        *delivery = (sg_delivery){.sent = tick, .first_missing = tick + 1, .newest_received = tick};
}

static void send_piece(sage_server *server, sg_peer *peer, size_t index)
{
    sg_upload *upload = &peer->upload;
    const size_t start = index * SG_PIECE_SIZE;
    const size_t left = upload->bytes.size - start;
    sg_packet packet;
    sage_writer *out = sg_packet_begin(&packet, SG_PIECE);
    sage_write_varint(out, upload->serial);
    sage_write_varint(out, upload->bytes.size);
    sage_write_varint(out, index);
    sage_write_bytes(out, upload->bytes.data + start, left < SG_PIECE_SIZE ? left : SG_PIECE_SIZE);
    sg_peer_send(server, peer, &packet);
    upload->sent_at[index % SG_PIECE_WINDOW] = server->now;
}

static void send_pieces(sage_server *server, sg_peer *peer)
{
    sg_upload *upload = &peer->upload;
    const size_t count = sg_piece_count(upload->bytes.size);
    size_t sent = 0;
    for (size_t i = 0; i < SG_PIECE_WINDOW && upload->first_missing + i < count && sent < PIECES_AT_ONCE;
         i++) {
        const size_t index = upload->first_missing + i;
        if (index == upload->next)
            upload->next++;
        else if (upload->received[i / 64] >> i % 64 & 1 ||
                 server->now - upload->sent_at[index % SG_PIECE_WINDOW] < PIECE_RESEND_SECONDS)
            continue;
        send_piece(server, peer, index);
        sent++;
    }
}

// ---- Records ----

static void begin_ticks(sage_server *server, const sg_peer *peer, sg_packet *packet)
{
    const uint64_t now = server->sim->store.tick;
    const uint64_t waited = now - peer->stamp_tick;
    sage_writer *out = sg_packet_begin(packet, SG_TICKS);
    sage_write_varint(out, now);
    sg_write_bits(out, peer->stamp, 2);
    sage_write_u8(out, waited < SG_NO_STAMP ? (uint8_t)waited : SG_NO_STAMP);
    sage_write_varint(out, server->seats[peer->player].newest_input);
}

static bool add_record(const sage_server *server, sg_packet *packet, uint64_t tick)
{
    const sage_writer *record = &server->records[tick % SG_HISTORY];
    const size_t size = packet->out.size;
    sage_write_varint(&packet->out, server->sim->store.tick - tick);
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
    const uint64_t now = server->sim->store.tick;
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
    while (delivery->sent < server->sim->store.tick) send_record(server, peer, &packet, ++delivery->sent);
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
    const bool begun = peer->upload.wanted;
    if (begun) begin_upload(server, peer);
    sg_delivery *delivery = &peer->delivery;
    const uint64_t now = server->sim->store.tick;
    if (now >= delivery->first_missing + SG_HISTORY)
        sg_peer_mark_dropped(peer, SAGE_DROP_TOO_SLOW, "it fell %d ticks behind", SG_HISTORY);
    if (peer->drop_reason) return;

    delivery->budget = sage_min(delivery->budget + elapsed * BYTES_PER_SECOND, BUDGET_SPAN);
    // Paced by steps, so that it does not matter how often the host calls.
    const bool stepped = delivery->sent < now;
    if (stepped) send_ticks(server, peer);
    if (stepped || begun) send_pieces(server, peer);
}
