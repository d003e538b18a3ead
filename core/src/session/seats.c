// Whose each seat is: giving it, holding it, and announcing who comes and goes.
#include "session/server.h"

#include <sage/behaviors.h>
#include <sage/internal/lobby.h>
#include <sage/typed.h>

// A client shares its identity with a seat's. The other is alive if it is heard this long after the newcomer
// connected, and gone after this much silence.
#define ALIVE_SECONDS 0.25
#define GONE_SECONDS 1.0

static bool is_taken(const sg_seat *seat)
{
    return seat->peer || seat->held || seat->reserved;
}

static uint8_t number_of(const sage_server *server, const sg_seat *seat)
{
    return (uint8_t)(seat - server->seats);
}

void sg_seat_vacate(sage_server *server, sg_seat *seat, sage_drop_reason reason)
{
    const double hold = server->desc.seat_hold_seconds;
    const bool mishap =
        reason == SAGE_DROP_TIMED_OUT || reason == SAGE_DROP_CLOSED || reason == SAGE_DROP_TOO_SLOW;
    if (seat->joined) {
        seat->held = reason == SAGE_DROP_REPLACED || (mishap && seat->identity && hold > 0);
        seat->held_until = server->now + hold;
        seat->reserved = server->desc.keep_seats && seat->identity && reason != SAGE_DROP_KICKED;
        seat->leave = (sage_session_leave){number_of(server, seat), reason, seat->held || seat->reserved};
        if (!seat->leave.seat_held) sg_seat_release(server, seat, reason);
    }
    seat->peer = NULL;
    seat->joined = seat->announce = false;
    seat->newest_input = 0;
    memset(seat->ahead_ticks, 0, sizeof seat->ahead_ticks);
    memset(seat->latches, 0, server->layout.actions * sizeof *seat->latches);
}

void sg_seat_release(sage_server *server, sg_seat *seat, sage_drop_reason reason)
{
    seat->held = seat->reserved = false;
    if (reason == SAGE_DROP_KICKED) seat->identity = 0;
    seat->belongings = SG_AS_HELD;
    seat->leave = (sage_session_leave){.player = number_of(server, seat), .reason = reason};
}

// NULL if there is none.
static sg_seat *seat_of(sage_server *server, uint64_t identity)
{
    for (uint32_t i = 0; identity && i < server->layout.seats; i++)
        if (is_taken(&server->seats[i]) && server->seats[i].identity == identity) return &server->seats[i];
    return NULL;
}

// The clients that share an identity each get one of a series that starts with it.
static void next_identity(sg_peer *peer)
{
    peer->identity = sage_hash_u64(peer->identity, 1) | 1;
    peer->place++;
}

// Moves a shared identity on to the peer's own. False while it cannot tell whether another still plays.
static bool settle_identity(sage_server *server, sg_peer *peer)
{
    while (peer->place < (uint8_t)peer->ticket) next_identity(peer);
    for (const sg_seat *seat; (seat = seat_of(server, peer->identity)) && seat->peer;) {
        if (seat->ticket == peer->ticket) break;
        if (seat->peer->heard_at < peer->connected_at + ALIVE_SECONDS)
            return server->now - seat->peer->heard_at > GONE_SECONDS;
        next_identity(peer);
    }
    return true;
}

// Its numbering of commands starts again.
static void give_ticket(sage_server *server, sg_seat *seat, const sg_peer *peer)
{
    // The old one is mixed in, so that a restarted server cannot come to the same.
    const uint64_t moment =
        sage_hash_u64(sage_hash_u64(++server->tickets, server->tick), sage_sim_hash(server->sim));
    const uint64_t unique = sage_hash_u64(sage_hash_u64(moment, peer->ticket), peer->identity) | 1;
    // Its low byte is the place in the series, which a restarted server could not tell otherwise.
    seat->ticket = unique << 8 | peer->place;
    seat->ticket_tick = server->tick;
    seat->commands.waiting.count = 0;
    seat->commands_received = 0;
}

void sg_seat_give(sage_server *server, sg_peer *peer)
{
    if (peer->shared_identity && peer->identity && !settle_identity(server, peer)) return;
    sg_seat *own = seat_of(server, peer->identity), *seat = own;
    for (uint32_t i = 0; i < server->layout.seats; i++) {
        if (!seat && !is_taken(&server->seats[i])) seat = &server->seats[i];
        peer->known |= peer->ticket && server->seats[i].ticket == peer->ticket;
    }
    if (!seat) {
        sg_peer_mark_dropped(peer, SAGE_DROP_FULL, "all %u seats are taken", server->layout.seats);
        return;
    }
    if (seat->peer) {
        sg_peer_mark_dropped(seat->peer, SAGE_DROP_REPLACED, "the same player connected again");
        sg_seat_vacate(server, seat, SAGE_DROP_REPLACED);
    }
    if (!own || !peer->ticket || seat->ticket != peer->ticket) give_ticket(server, seat, peer);
    seat->peer = peer;
    seat->identity = peer->identity;
    peer->player = number_of(server, seat);
}

static void announce(sage_server *server, sg_seat *seat, sg_roster *roster)
{
    const bool returning =
        seat->belongings ? seat->belongings == SG_IN_WORLD : seat->joined || seat->held || seat->reserved;
    roster->has_join = true;
    roster->join = (sage_session_join){.player = number_of(server, seat), .returning = returning};
    memcpy(roster->join.name, seat->peer->name, sizeof roster->join.name);
    server->stats.joins += !seat->joined;
    seat->joined = true;
    seat->announce = seat->held = seat->reserved = false;
    seat->belongings = SG_AS_HELD;
}

void sg_seats_fix_roster(sage_server *server, sg_roster *roster)
{
    for (sg_seat *seat = server->seats; seat < server->seats + server->layout.seats; seat++) {
        if (seat->held && !seat->peer && server->now >= seat->held_until) {
            seat->held = false;
            if (!seat->reserved) sg_seat_release(server, seat, SAGE_DROP_TIMED_OUT);
        }
        if (seat->leave.reason) roster->leaves[roster->leave_count++] = seat->leave;
        seat->leave.reason = SAGE_DROP_NONE;
        if (!roster->has_join && seat->peer && seat->peer->ready && (!seat->joined || seat->announce))
            announce(server, seat, roster);
    }
    server->stats.players = sg_roster_apply(roster, server->stats.players);
}

// ---- Saves ----

uint32_t sg_players_in_world(sage_sim *sim)
{
    uint32_t players = 0;
    SAGE_EACH (entity, sim, .behavior = &sage_player)
        players |= 1U << SAGE_GET(entity, sage_player)->index % SAGE_MAX_PLAYERS;
    return players;
}

void sg_server_seat_owners(const sage_server *server, uint64_t identities[SAGE_MAX_PLAYERS])
{
    const uint32_t in_world = sg_players_in_world(server->sim);
    for (uint32_t i = 0; i < SAGE_MAX_PLAYERS; i++) {
        const sg_seat *seat = &server->seats[i];
        const bool owned = seat->joined || seat->held || seat->reserved || in_world >> i & 1;
        identities[i] = owned ? seat->identity : 0;
    }
}

sage_status sg_server_reserve_seats(sage_server *server, const uint64_t identities[SAGE_MAX_PLAYERS],
                                    sage_error *error)
{
    for (uint32_t i = server->layout.seats; i < SAGE_MAX_PLAYERS; i++)
        if (identities[i])
            return sage_error_set(error, SAGE_ERROR_LIMIT, "it has a player %u, and the room has %u seats", i,
                                  server->layout.seats);
    const uint32_t in_world = sg_players_in_world(server->sim);
    for (uint32_t i = 0; i < server->layout.seats; i++) {
        sg_seat *seat = &server->seats[i];
        seat->identity = identities[i];
        seat->reserved = identities[i];
        // Entities that nobody owns, as in a save made offline, go to whoever takes the seat.
        seat->belongings = in_world >> i & 1 ? SG_IN_WORLD : in_world ? SG_LEFT_BEHIND : SG_AS_HELD;
        if (seat->reserved) seat->leave = (sage_session_leave){(uint8_t)i, SAGE_DROP_SHUTDOWN, true};
    }
    return SAGE_OK;
}
