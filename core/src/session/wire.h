// The messages of a session. Any may be lost, repeated or reordered, so each says all that its sender
// still wants heard. Numbers are varints unless a width is given, and strings end with a zero.
//
//   HELLO     "SAGE", u8 version, revision, u64 fingerprint, u64 identity, u64 ticket, u8 flags,
//             room, name, token, level, options
//   WAIT      nothing
//   WELCOME   player, seats, u8 flags, u64 ticket, the tick when that was given, level
//   GOODBYE   reason, message, then u8 1 if the match is over
//   SYNC      u16 stamp, serial, what is wanted, its tick, u64 physics fingerprint, ticks received or zero,
//             latest time of a piece, first missing piece, then to the end: a bit for each from there
//   PIECE     serial, size of the whole, index, tick of the state, time sent, bytes
//   INPUT     u16 stamp, serial, ticks received, tick of the first input, then to the end: u8 changed,
//   changes COMMANDS  number of the first, then to the end: tick, event type, payload TICKS     tick, u16
//   stamp, u8 ticks since that came, newest input received, commands received,
//             then to the end: ticks ago, size, record
//
// "Ticks received" are the first missing tick, a bit for each from there, and the newest received.
// The pieces make up: u8 flags, commands that have run, level, and unless SG_STATE_RESUMED the packed state.
// That is the players, their inputs as a record against none, the size of its tick's events, those events,
// and an exported snapshot.
//
// Ticks here are the session's. They go on rising when a change of level starts the simulation's again.
//
// GOODBYE, and HELLO as far as its revision, stay the same in later versions. Version 1, of revision 1, sent
// no revision.
#ifndef SAGE_SESSION_WIRE_H
#define SAGE_SESSION_WIRE_H

#include "base/bytes.h"

#include <sage/session.h>

typedef enum sg_message {
    SG_HELLO = 1,
    SG_GOODBYE,
    SG_WELCOME,
    SG_SYNC,
    SG_PIECE,
    SG_INPUT,
    SG_TICKS,
    SG_COMMANDS,
    SG_WAIT,
} sg_message;

// What a SYNC asks for. A server that cannot give it sends its present state.
typedef enum sg_want {
    SG_WANT_PRESENT,
    SG_WANT_PAST,   // the state and events of a tick whose hash differed
    SG_WANT_RESUME, // no state, but the records after the client's confirmed tick
    SG_WANT_LEVEL,  // the start of the level that this tick changed to
} sg_want;

enum { SG_HELLO_REJOINING = 1, SG_HELLO_SHARED_IDENTITY = 2 };
enum {
    SG_WELCOME_KNOWN = 1, // the hello's ticket was from this match
    SG_WELCOME_ONE_LEVEL = 2,
};
enum {
    SG_STATE_AS_WANTED = 1, // so the client misses no event
    SG_STATE_RESUMED = 2,
    SG_STATE_WAITING = 4, // ticks with no step may follow
};

enum {
    SG_PROTOCOL_VERSION = 3,
    SG_HISTORY = 1024,       // ticks whose records the server keeps
    SG_RECORD_SIZE = 1100,   // at most
    SG_PIECE_SIZE = 1152,    // but for the last
    SG_PIECE_WINDOW = 2048,  // pieces under way at once
    SG_TICK_WINDOW = 64,     // ticks that an INPUT can report on
    SG_NO_STAMP = UINT8_MAX, // as the ticks since a stamp came
};
// Of all the pieces. Packing may add a little to a state that it cannot shrink.
#define SG_MAX_UPLOAD_SIZE ((size_t)SAGE_MAX_SESSION_SNAPSHOT_SIZE / 32 * 33)
#define SG_MAX_TICK (UINT64_C(1) << 52)

// A writer over a message's worth of bytes. It allocates nothing, and fails when it is full.
typedef struct sg_packet {
    sage_writer out;
    uint8_t bytes[SAGE_MAX_PACKET_SIZE];
} sg_packet;

sage_writer *sg_packet_open(sg_packet *packet);
sage_writer *sg_packet_begin(sg_packet *packet, sg_message kind);
// If the packet has overflowed, takes back all that came after `size` bytes and returns false.
bool sg_packet_keep(sg_packet *packet, size_t size);

// A varint, which fails the reader unless it is from `low` to `high`.
uint64_t sg_read_within(sage_reader *reader, uint64_t low, uint64_t high);
// Fails the reader unless the string fits and has no control characters.
void sg_read_text(sage_reader *reader, char *text, size_t size);
bool sg_is_plain_text(const char *text);

static inline bool sg_has_more(const sage_reader *reader)
{
    return !reader->failed && reader->position < reader->size;
}

static inline bool sg_read_whole(const sage_reader *reader)
{
    return !reader->failed && reader->position == reader->size;
}

static inline size_t sg_piece_count(size_t size)
{
    return (size + SG_PIECE_SIZE - 1) / SG_PIECE_SIZE;
}

// Writes as much as fits `size` bytes with the terminator, in whole letters, and with no control character.
void sg_write_text(sage_writer *writer, const char *text, size_t size);

// The packet has failed if the hello is too long for it.
void sg_hello_write(sg_packet *packet, const sage_hello *hello);
// sg_transport_refuse, which can also say that there is no match to come back to.
void sg_say_goodbye(sage_transport transport, sage_drop_reason reason, const char *message, bool match_over);

// Closes what there is of one that is not whole.
sage_status sg_transport_check(sage_transport transport, sage_error *error);

#endif
