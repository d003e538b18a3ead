// Finds the rows that were written since an epoch.
#include "base/bytes.h"
#include "store/store.h"

enum { WORD_BITS = 64, GROUP = 16 }; // a chunk's capacity is a multiple of GROUP

void sg_rows_mark_written(const sg_store *store, const sg_row *first, const sg_column *column, size_t count)
{
    if (!column->epochs || !count) return;
    uint16_t *epochs = sg_row_epochs(first->data, first->capacity, column->epochs) + first->index;
    const uint16_t now = (uint16_t)store->epoch;
    for (size_t i = 0; i < count; i++) epochs[i] = now;
}

// A bit for each of up to 64 rows. The first loop vectorizes, and a multiplication packs eight of its flags.
SG_INLINE uint64_t flag_rows(const uint16_t *epochs, size_t rows, uint16_t since, uint16_t window)
{
    uint8_t flags[WORD_BITS];
    for (size_t i = 0; i < rows; i++) flags[i] = (uint16_t)(epochs[i] - since) <= window;
    uint64_t bits = 0;
    for (size_t i = 0; i < rows; i += 8) bits |= (sg_load_u64(flags + i) * 0x0102040810204080U >> 56) << i;
    return bits;
}

static size_t add_span(sg_span *spans, size_t count, uint32_t first, uint32_t end)
{
    if (count && spans[count - 1].end == first) count--, first = spans[count].first;
    spans[count] = (sg_span){(uint16_t)first, (uint16_t)end};
    return count + 1;
}

// A row keeps only the low bits of its epoch, so one that was written 65,536 epochs earlier is listed too.
// That costs a needless copy now and then, and never misses a write.
size_t sg_chunk_changes(const sg_store *store, const sg_chunk *chunk, const sg_column *column, uint64_t since,
                        sg_span known, sg_span *spans)
{
    const bool written = *sg_chunk_epoch(chunk->data) >= since;
    if (!column->epochs || !since || (written && store->epoch - since >= UINT16_MAX)) known.first = 0;
    const uint16_t *epochs = sg_row_epochs(chunk->data, chunk->capacity, column->epochs);
    const uint16_t window = (uint16_t)(store->epoch - since);
    size_t count = 0;
    for (uint32_t base = 0; written && base < known.first; base += WORD_BITS) {
        uint64_t bits = 0;
        if (chunk->capacity >= WORD_BITS)
            bits = flag_rows(epochs + base, WORD_BITS, (uint16_t)since, window);
        else
            for (uint32_t at = 0; at < chunk->capacity; at += GROUP)
                bits |= flag_rows(epochs + at, GROUP, (uint16_t)since, window) << at;
        if (known.first - base < WORD_BITS) bits &= ((uint64_t)1 << (known.first - base)) - 1;
        while (bits) {
            // Adding its lowest bit carries through a run of ones.
            const uint64_t carried = bits + (bits & -bits);
            count = add_span(spans, count, base + sg_lowest_bit(bits),
                             base + (carried ? sg_lowest_bit(carried) : WORD_BITS));
            bits &= carried;
        }
    }
    return known.first < known.end ? add_span(spans, count, known.first, known.end) : count;
}
