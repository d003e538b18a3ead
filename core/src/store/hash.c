// The state hash. It reads names rather than indices, and values rather than bytes, so that neither the
// target nor how the store came to be shows in it.
#include "base/hash.h"
#include "store/store.h"
#include "types/walk.h"

enum { BLOCK = 256, LONGEST_STRETCH = 4, ABREAST = 4 };

static uint64_t hash_extras(const sg_store *store, sg_extras extras, uint64_t hash)
{
    for (uint32_t node = extras.labels; node; node = sg_node_at(&store->labels, node)->sibling) {
        const sg_name *name = sg_label_name(store, node);
        hash = sage_hash_string(sg_mix64(hash, name->kind), name->text);
    }
    for (uint32_t node = extras.timers; node; node = sg_node_at(&store->timers, node)->sibling) {
        const sg_item *timer = &sg_node_at(&store->timers, node)->item;
        hash = sg_mix64(hash, store->schema->events.items[timer->detail].name_hash);
        hash = sg_mix64(sg_mix64(hash, timer->group), timer->value);
    }
    return extras.disabled ? sg_mix64(sg_mix64(hash, UINT64_MAX), extras.disabled) : hash;
}

uint64_t sg_store_hash_free_ids(const sg_store *store, uint64_t hash)
{
    hash = sg_mix64(hash, store->slots.count);
    for (uint32_t slot = store->first_free; slot; slot = store->slots.items[slot].location)
        hash = sg_mix64(hash, sg_id_in_slot(store, slot));
    return hash;
}

uint64_t sg_store_hash_structure(const sg_store *store, sg_source *heap)
{
    uint64_t hash = sg_mix64(0, store->live);
    sg_merge merge = {store, heap, 0};
    sg_merge_add_group(&merge, store->schema->every_class, 0);
    uint64_t keys[BLOCK];
    for (size_t count; (count = sg_merge_take(&merge, UINT64_MAX, keys, BLOCK));) {
        for (size_t i = 0; i < count; i++) {
            const uint32_t slot = sg_slot_of(keys[i]);
            const sg_class *type = &store->classes[store->slots.items[slot].tag & SG_NO_CLASS];
            hash = sg_mix64(hash, sg_id_in_slot(store, slot) ^ type->name_hash);
            const sg_extras extras = sg_extras_of(store, slot);
            if (extras.labels | extras.timers | extras.disabled) hash = hash_extras(store, extras, hash);
        }
    }
    return sg_store_hash_free_ids(store, hash);
}

// Rows are hashed side by side, so that the field table is walked once a block and the multiplications of
// one row overlap the next's. Neighbouring 32-bit fields, which most are, go together as one stretch.
typedef struct block {
    const uint8_t *states;
    size_t stride, count;
    bool may_hold_nan;
    size_t stretch_offset, stretch_words;
    uint64_t lanes[BLOCK];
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
        SG_PREFETCH(at + (row + BLOCK) * stride); // so that the next block's scan need not wait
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

static bool hash_leaf_of_each_row(void *user, const sg_leaf *leaf)
{
    block *rows = user;
    const sage_kind kind = sg_leaf_kind(leaf);
    const bool is_word = leaf->field->size == sizeof(uint32_t) && kind != SAGE_KIND_STRING;
    const bool scanned = (leaf->offset | rows->stride) % sizeof(uint32_t) == 0; // not in a packed struct
    if (is_word && (kind != SAGE_KIND_F32 || (scanned && !rows->may_hold_nan))) {
        if (rows->stretch_words == LONGEST_STRETCH ||
            leaf->offset != rows->stretch_offset + rows->stretch_words * sizeof(uint32_t))
            finish_stretch(rows);
        if (!rows->stretch_words++) rows->stretch_offset = leaf->offset;
        return true;
    }
    finish_stretch(rows);
    const size_t stride = rows->stride, count = rows->count;
    const uint8_t *states = rows->states;
    uint64_t *restrict lanes = rows->lanes;
    if (is_word)
        for (size_t i = 0; i < count; i++)
            lanes[i] = sg_mix32(lanes[i], sg_f32_bits(states + leaf->offset + i * stride));
    else
        for (size_t i = 0; i < count; i++) lanes[i] = sg_leaf_hash(lanes[i], leaf, states + i * stride);
    return true;
}

static uint64_t hash_chunk(const sg_class *type, const sg_chunk *chunk, uint64_t hash)
{
    block rows;
    rows.stretch_offset = rows.stretch_words = 0;
    for (uint32_t first = 0; first < chunk->count; first += BLOCK) {
        const sg_row row = {.type = type, .data = chunk->data, .capacity = chunk->capacity, .index = first};
        const size_t count = chunk->count - first < BLOCK ? chunk->count - first : BLOCK;
        rows.count = count;
        for (size_t i = 0; i < count; i++) rows.lanes[i] = type->name_hash;
        for (uint32_t c = 0; c < type->column_count; c++) {
            rows.states = sg_row_state(&row, &type->columns[c]);
            rows.stride = type->columns[c].size;
            rows.may_hold_nan = may_hold_nan(rows.states, rows.stride * count);
            sg_walk(type->columns[c].type, hash_leaf_of_each_row, &rows);
            finish_stretch(&rows);
        }
        for (size_t i = 0; i < count; i++)
            if (!chunk->dead || sg_slot_of(sg_row_key(&row)[i])) hash = sg_mix64(hash, rows.lanes[i]);
    }
    return hash;
}

bool sg_action_is_idle(const sage_action_state *state)
{
    return state->x == 0 && state->y == 0 && !state->down && !state->pressed && !state->released;
}

uint64_t sg_store_hash_values(const sg_store *store, uint64_t hash)
{
    const sage_schema *schema = store->schema;
    hash = sg_mix64(sg_mix64(hash, store->tick), store->random);
    for (size_t c = 0; c < schema->classes.count; c++)
        for (uint32_t i = 0; i < store->rows[c].used; i++)
            hash = hash_chunk(&store->classes[c], sg_chunk_in_order(&store->rows[c], i), hash);
    for (size_t i = 0; i < store->actions.count; i++) {
        if (sg_action_is_idle(&store->actions.items[i])) continue;
        const sg_event_info *action = &schema->events.items[schema->actions.items[i % schema->actions.count]];
        hash = sg_mix64(sg_mix64(hash, action->name_hash), i / schema->actions.count);
        hash = sage_hash_value(hash, sg_action_state_type, &store->actions.items[i]);
    }
    return hash;
}
