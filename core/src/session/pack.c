#include "session/pack.h"

#include "base/bytes.h"

#include <string.h>

enum {
    TABLE_BITS = 15,
    // The shortest matches that pay for themselves.
    LEAST_REPEAT = 3,
    LEAST_MATCH = 6,
    // After this many bytes with no match it starts to skip, so that noise costs little time.
    PATIENCE = 64,
};

static size_t match_length(const uint8_t *bytes, size_t size, size_t at, size_t distance)
{
    size_t end = at;
    while (distance && end < size && bytes[end] == bytes[end - distance]) end++;
    return end - at;
}

static void write_literals(sage_writer *out, const uint8_t *bytes, size_t count)
{
    sage_write_varint(out, count);
    sage_write_bytes(out, bytes, count);
}

void sg_pack(sage_writer *out, const uint8_t *bytes, size_t size)
{
    uint32_t *latest = sage_allocate(&out->allocator, (size_t)1 << TABLE_BITS, sizeof *latest);
    out->failed |= !latest;
    if (!latest) return;
    sage_write_varint(out, size);
    size_t written = 0, distance = 0;
    for (size_t at = 0; at + sizeof(uint64_t) <= size;) {
        const uint64_t start = sg_load_u64(bytes + at) << 8 * (sizeof(uint64_t) - LEAST_MATCH);
        uint32_t *seen = &latest[start * 0x9E3779B97F4A7C15U >> (64 - TABLE_BITS)];
        const size_t other = at - *seen;
        *seen = (uint32_t)at;
        const size_t repeat = match_length(bytes, size, at, distance);
        const size_t fresh = other == distance ? 0 : match_length(bytes, size, at, other);
        const bool moves = fresh >= LEAST_MATCH && fresh > repeat + LEAST_REPEAT;
        if (!moves && repeat < LEAST_REPEAT) {
            at += 1 + (at - written) / PATIENCE;
            continue;
        }
        const size_t length = moves ? fresh : repeat;
        write_literals(out, bytes + written, at - written);
        sage_write_varint(out, (uint64_t)length << 1 | moves);
        if (moves) sage_write_varint(out, distance = other);
        written = at += length;
    }
    write_literals(out, bytes + written, size - written);
    sage_free(&out->allocator, latest);
}

static bool fill(sage_reader *in, uint8_t *bytes, size_t size)
{
    for (uint64_t at = 0, distance = 0;;) {
        const uint64_t count = sage_read_varint(in);
        const void *literals = sage_read_bytes(in, count);
        if (in->failed || count > size - at) return false;
        memcpy(bytes + at, literals, (size_t)count);
        at += count;
        if (at == size) return in->position == in->size;
        const uint64_t match = sage_read_varint(in);
        if (match & 1) distance = sage_read_varint(in);
        if (!distance || distance > at || match >> 1 > size - at) return false;
        for (const uint64_t end = at + (match >> 1); at < end; at++) bytes[at] = bytes[at - distance];
    }
}

uint8_t *sg_unpack(sage_reader *in, const sage_allocator *allocator, size_t most, size_t *size)
{
    const uint64_t whole = sage_read_varint(in);
    in->failed |= whole > most;
    *size = (size_t)whole;
    uint8_t *bytes = in->failed ? NULL : sage_allocate(allocator, *size, 1);
    if (!bytes || fill(in, bytes, *size)) return bytes;
    sage_free(allocator, bytes);
    in->failed = true;
    return NULL;
}
