#include "types/hash_states.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "types/walk.h"

enum { LONGEST_STRETCH = 4, ABREAST = 4 };

// Rows are hashed side by side, so that the field table is walked once a block and the multiplications of
// one row overlap the next's. Neighbouring 32-bit fields, which most are, go together as one stretch.
typedef struct block {
    const uint8_t *states;
    size_t stride, count;
    bool may_hold_nan;
    size_t stretch_offset, stretch_words;
    uint64_t *lanes;
} block;

SG_INLINE uint32_t word_at(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Also true for infinities, and for integers that look like either.
static bool may_hold_nan(const uint8_t *bytes, size_t size)
{
    uint32_t carries = 0;
    SG_UNROLL(4)
    for (size_t at = 0; at + sizeof(uint32_t) <= size; at += sizeof(uint32_t))
        carries |= (word_at(bytes + at) & 0x7F800000U) + 0x00800000U;
    return carries >> 31;
}

SG_INLINE void hash_rows_abreast(uint64_t *lanes, const uint8_t *at, size_t stride, size_t rows, size_t words)
{
    uint64_t hashes[ABREAST];
    for (size_t row = 0; row < rows; row++) hashes[row] = lanes[row];
    for (size_t i = 0; i < words; i++)
        for (size_t row = 0; row < rows; row++)
            hashes[row] = sg_mix32(hashes[row], word_at(at + row * stride + i * sizeof(uint32_t)));
    for (size_t row = 0; row < rows; row++) lanes[row] = hashes[row];
}

SG_INLINE void hash_words(block *rows, size_t words)
{
    const size_t stride = rows->stride, count = rows->count;
    const uint8_t *at = rows->states + rows->stretch_offset;
    size_t row = 0;
    for (; row + ABREAST <= count; row += ABREAST) {
        SG_PREFETCH(at + (row + SG_HASH_BLOCK) * stride); // so that the next block's scan need not wait
        hash_rows_abreast(rows->lanes + row, at + row * stride, stride, ABREAST, words);
    }
    for (; row < count; row++) hash_rows_abreast(rows->lanes + row, at + row * stride, stride, 1, words);
}

// A constant length keeps each row's hash in a register.
static void finish_stretch(block *rows)
{
    switch (rows->stretch_words) {
    case 1: hash_words(rows, 1); break;
    case 2: hash_words(rows, 2); break;
    case 3: hash_words(rows, 3); break;
    case LONGEST_STRETCH: hash_words(rows, LONGEST_STRETCH); break;
    }
    rows->stretch_words = 0;
}

// Eight bytes at a time, up to the one that ends it. A string with no terminator ends one byte early.
SG_INLINE uint64_t hash_text(uint64_t hash, const uint8_t *text, size_t size)
{
    for (;; text += 8, size -= 8) {
        uint64_t word = size >= 8 ? sg_load_u64(text) : sg_load_bits(text, size);
        if (size <= 8) word &= ((uint64_t)1 << 8 * ((size - 1) % 8)) - 1;
        const uint64_t zeros = (word - 0x0101010101010101U) & ~word & 0x8080808080808080U;
        if (zeros) return sg_mix64(hash, word & (((zeros & -zeros) >> 7) - 1));
        hash = sg_mix64(hash, word);
    }
}

SG_INLINE void hash_leaf_alone(const block *rows, const uint8_t *at, sage_kind kind, size_t size)
{
    uint64_t *restrict lanes = rows->lanes;
    for (size_t i = 0, count = rows->count, stride = rows->stride; i < count; i++, at += stride) {
        uint16_t half;
        uint64_t wide;
        if (kind == SAGE_KIND_STRING)
            lanes[i] = hash_text(lanes[i], at, size);
        else if (kind == SAGE_KIND_F32)
            lanes[i] = sg_mix32(lanes[i], sg_f32_bits(at));
        else if (kind == SAGE_KIND_F64)
            lanes[i] = sg_mix64(lanes[i], sg_f64_bits(at));
        else if (size == sizeof wide)
            lanes[i] = sg_mix64(lanes[i], (memcpy(&wide, at, sizeof wide), wide));
        else if (size == sizeof half)
            lanes[i] = sg_mix32(lanes[i], (memcpy(&half, at, sizeof half), half));
        else
            lanes[i] = sg_mix32(lanes[i], *at);
    }
}

static bool hash_leaf_of_each_row(void *user, const sg_leaf *leaf)
{
    block *rows = user;
    const sage_kind kind = sg_leaf_kind(leaf);
    const size_t size = leaf->field->size;
    const bool scanned = (leaf->offset | rows->stride) % sizeof(uint32_t) == 0; // not in a packed struct
    if (size == sizeof(uint32_t) && kind != SAGE_KIND_STRING &&
        (kind != SAGE_KIND_F32 || (scanned && !rows->may_hold_nan))) {
        if (rows->stretch_words == LONGEST_STRETCH ||
            leaf->offset != rows->stretch_offset + rows->stretch_words * sizeof(uint32_t))
            finish_stretch(rows);
        if (!rows->stretch_words++) rows->stretch_offset = leaf->offset;
        return true;
    }
    finish_stretch(rows);
    // Constant arguments give each kind a loop of its own.
    const uint8_t *at = rows->states + leaf->offset;
    if (kind == SAGE_KIND_STRING)
        hash_leaf_alone(rows, at, SAGE_KIND_STRING, size);
    else if (kind == SAGE_KIND_F32)
        hash_leaf_alone(rows, at, SAGE_KIND_F32, size);
    else if (kind == SAGE_KIND_F64)
        hash_leaf_alone(rows, at, SAGE_KIND_F64, size);
    else if (size == sizeof(uint64_t))
        hash_leaf_alone(rows, at, SAGE_KIND_U64, sizeof(uint64_t));
    else if (size == sizeof(uint16_t))
        hash_leaf_alone(rows, at, SAGE_KIND_U16, sizeof(uint16_t));
    else
        hash_leaf_alone(rows, at, SAGE_KIND_U8, 1);
    return true;
}

void sg_hash_states(const sage_type *type, const void *states, size_t count, uint64_t seed, uint64_t *hashes)
{
    for (size_t i = 0; i < count; i++) hashes[i] = seed;
    block rows = {.states = states, .stride = type->size, .count = count, .lanes = hashes};
    rows.may_hold_nan = may_hold_nan(states, rows.stride * count);
    sg_walk(type, hash_leaf_of_each_row, &rows);
    finish_stretch(&rows);
}
