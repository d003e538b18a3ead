#include "base/undo.h"

#include <string.h>

typedef struct sg_undo_block {
    struct sg_undo_block *next;
    size_t used;
    uint8_t bytes[SG_UNDO_BLOCK_SIZE - 2 * sizeof(void *)];
} block;

enum { FIXED, INDIRECT, NOTE };

// Followed by `size` bytes.
typedef struct record {
    void *address;
    uint32_t offset;
    uint16_t size, kind;
} record;

// Bytes are compared in words. Equal ones are logged too where that is shorter than starting another record.
enum { WORD = 8, LINE = 64, LONGEST_GAP = 16, LONGEST_RECORD = 1024 };

static void free_chain(sg_undo *log, block *chain)
{
    for (block *next; chain; chain = next) {
        next = chain->next;
        sage_free(&log->allocator, chain);
    }
}

void sg_undo_free(sg_undo *log)
{
    free_chain(log, log->first);
    free_chain(log, log->spare);
}

static bool add_block(sg_undo *log)
{
    if (!log->spare) log->make_room(log, false);
    if (!log->spare && (log->spare = sage_reallocate(&log->allocator, NULL, 1, sizeof(block)))) {
        log->spare->next = NULL;
        log->bytes += sizeof(block);
    }
    if (!log->spare) log->make_room(log, true);
    block *added = log->spare;
    if (!added) return !(log->failed = true);
    log->spare = added->next;
    added->next = NULL;
    added->used = 0;
    *(log->last ? &log->last->next : &log->first) = added;
    log->last = added;
    return true;
}

static void append(sg_undo *log, record header, const void *bytes)
{
    const size_t size = sizeof header + header.size;
    if (log->failed || (log->last->used + size > sizeof log->last->bytes && !add_block(log))) return;
    uint8_t *at = log->last->bytes + log->last->used;
    memcpy(at, &header, sizeof header);
    memcpy(at + sizeof header, bytes, header.size);
    log->last->used += size;
}

static uint8_t *resolve(void *address, bool indirect)
{
    if (indirect) memcpy(&address, address, sizeof address);
    return address;
}

static bool word_differs(const uint8_t *a, const uint8_t *b, size_t at, size_t size)
{
    return (at + WORD <= size ? memcmp(a + at, b + at, WORD) : memcmp(a + at, b + at, size - at)) != 0;
}

// A loop that vectorizes, where memcmp would be a call.
static bool line_differs(const uint8_t *a, const uint8_t *b)
{
    uint64_t x[LINE / WORD], y[LINE / WORD], bits = 0;
    memcpy(x, a, LINE);
    memcpy(y, b, LINE);
    for (size_t i = 0; i < LINE / WORD; i++) bits |= x[i] ^ y[i];
    return bits;
}

bool sg_undo_copy(sg_undo *log, sg_undo_target to, size_t offset, const void *from, size_t size)
{
    if (!size) return false;
    uint8_t *old = resolve(to.address, to.indirect) + offset;
    if (!log) return memcpy(old, from, size);
    const uint8_t *new = from;
    bool differed = false;
    for (size_t at = 0; at < size;) {
        if (at % LINE == 0 && size - at >= LINE && !line_differs(old + at, new + at)) {
            at += LINE;
            continue;
        }
        const size_t start = at;
        at += WORD;
        if (!word_differs(old, new, start, size)) continue;
        size_t end = at;
        for (; at < size && at - end <= LONGEST_GAP && at - start < LONGEST_RECORD; at += WORD)
            if (word_differs(old, new, at, size)) end = at + WORD;
        const size_t length = (end < size ? end : size) - start;
        append(log, (record){to.address, (uint32_t)(offset + start), (uint16_t)length, to.indirect},
               old + start);
        memcpy(old + start, new + start, length);
        differed = true;
    }
    return differed;
}

void sg_undo_add_note(sg_undo *log, sg_undo_note note)
{
    append(log, (record){.size = sizeof note, .kind = NOTE}, &note);
}

sg_undo_position sg_undo_begin(sg_undo *log)
{
    log->failed = false;
    if (!log->last) (void)add_block(log);
    return sg_undo_end(log);
}

sg_undo_position sg_undo_end(const sg_undo *log)
{
    return (sg_undo_position){log->last, log->last ? log->last->used : 0};
}

void sg_undo_exchange(sg_undo_position from, sg_undo_position to,
                      void (*visit)(void *user, sg_undo_note note), void *user)
{
    while (from.block != to.block || from.offset != to.offset) {
        if (from.offset == from.block->used) {
            from = (sg_undo_position){from.block->next, 0};
            continue;
        }
        record header;
        memcpy(&header, from.block->bytes + from.offset, sizeof header);
        uint8_t *logged = from.block->bytes + from.offset + sizeof header;
        from.offset += sizeof header + header.size;
        if (header.kind == NOTE) {
            sg_undo_note note;
            memcpy(&note, logged, sizeof note);
            visit(user, note);
            continue;
        }
        uint8_t held[LONGEST_RECORD],
            *memory = resolve(header.address, header.kind == INDIRECT) + header.offset;
        memcpy(held, memory, header.size);
        memcpy(memory, logged, header.size);
        memcpy(logged, held, header.size);
    }
}

static void make_spare(sg_undo *log, block **link)
{
    block *dropped = *link;
    *link = dropped->next;
    dropped->next = log->spare;
    log->spare = dropped;
}

void sg_undo_drop_before(sg_undo *log, sg_undo_position position)
{
    while (log->first != position.block) make_spare(log, &log->first);
}

void sg_undo_drop_from(sg_undo *log, sg_undo_position position)
{
    block **link = position.block ? &position.block->next : &log->first;
    while (*link) make_spare(log, link);
    log->last = position.block;
    if (log->last) log->last->used = position.offset;
}

bool sg_undo_free_spare(sg_undo *log)
{
    block *spare = log->spare;
    if (!spare) return false;
    log->spare = spare->next;
    log->bytes -= sizeof(block);
    sage_free(&log->allocator, spare);
    return true;
}
