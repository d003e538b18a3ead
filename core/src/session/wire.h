// The messages of a session. Any may be lost, repeated or reordered, so each says all that its sender
// still wants heard. Numbers are varints unless a width is given, and strings end with a zero.
//
//   HELLO    "SAGE", u8 version, revision, u64 fingerprint, u64 identity, room, name, token
//   WELCOME  player, seats, level
//   GOODBYE  reason, message
//   SYNC     u16 stamp, serial, tick wanted or zero, first missing piece, a bit for each from there,
//            u64 physics fingerprint
//   PIECE    serial, size of the whole, index, bytes
//   INPUT    u16 stamp, serial, first missing tick, a bit for each from there, newest tick received,
//            tick of the first input, then to the end: u8 changed, changes
//   TICKS    tick, u16 stamp, u8 ticks since that came, newest input received,
//            then to the end: ticks ago, size, record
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
} sg_message;

enum {
    SG_PROTOCOL_VERSION = 2,
    SG_HISTORY = 1024,       // ticks whose records both sides keep
    SG_RECORD_SIZE = 1100,   // at most
    SG_PIECE_SIZE = 1152,    // but for the last
    SG_PIECE_WINDOW = 256,   // pieces under way at once
    SG_TICK_WINDOW = 64,     // ticks that an INPUT can report on
    SG_NO_STAMP = UINT8_MAX, // as the ticks since a stamp came
};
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

void sg_hello_write(sg_packet *packet, const sage_hello *hello);

// Closes what there is of one that is not whole.
sage_status sg_transport_check(sage_transport transport, sage_error *error);

#endif
