// Reclaims dead rows, keeping order. Only chunks that have any are rewritten, so one despawn in a large
// world moves at most a chunk.
#include "store/store.h"

enum { LARGEST_SMALL_ITEM = 32, AHEAD = 24 };

SG_INLINE void gather_items(uint8_t *to, const uint8_t *from, const uint16_t *picks, uint32_t count,
                            size_t size)
{
    SG_UNROLL(4)
    for (uint32_t i = 0; i < count; i++) {
        sg_prefetch_stream(from + picks[i] * size);
        uint8_t item[LARGEST_SMALL_ITEM]; // it may move onto itself
        memcpy(to + i * size, memcpy(item, from + picks[i] * size, size), size);
    }
}

// A constant size turns each move into a few instructions.
static void gather(uint8_t *to, const uint8_t *from, const uint16_t *picks, uint32_t count, size_t size)
{
    switch (size) {
    case 0: break;
    case 4: gather_items(to, from, picks, count, 4); break;
    case 8: gather_items(to, from, picks, count, 8); break;
    case 12: gather_items(to, from, picks, count, 12); break;
    case 16: gather_items(to, from, picks, count, 16); break;
    case 24: gather_items(to, from, picks, count, 24); break;
    case 32: gather_items(to, from, picks, count, 32); break;
    default:
        for (uint32_t i = 0, end; i < count; i = end) {
            for (end = i + 1; end < count && picks[end] == picks[end - 1] + 1;) end++;
            memmove(to + i * size, from + picks[i] * size, (end - i) * size);
        }
    }
}

// After this many despawns, marking all the pages of slots is quicker than marking each moved row's.
static bool marks_every_page(const sg_store *store, const sg_class *type)
{
    return store->rows[type->index].dead >= store->pages.count;
}

// Moves the picked rows of `from` to the end of a chunk, which may be `from` itself.
static void append_rows(sg_store *store, const sg_class *type, uint32_t to_index, const sg_chunk *from,
                        const uint16_t *picks, uint32_t count)
{
    sg_chunk *to = sg_store_edit_chunk(store, &store->rows[type->index], to_index);
    const uint32_t first = to->count;
    const uint32_t first_location = to_index << SG_ROW_BITS | first;
    const uint64_t *old_keys = sg_chunk_keys(from);
    uint64_t *keys = sg_chunk_keys(to) + first;
    sg_slot *slots = store->slots.items;
    const uint64_t epoch = store->epoch;
    SG_UNROLL(4)
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t key = keys[i] = old_keys[picks[i]];
        SG_PREFETCH(&slots[sg_slot_of(old_keys[picks[i + AHEAD]])]);
        slots[sg_slot_of(key)].location = first_location + i;
    }
    if (!marks_every_page(store, type))
        for (uint32_t i = 0; i < count; i++) store->pages.items[sg_slot_of(keys[i]) / SG_PAGE_SLOTS] = epoch;
    for (uint32_t c = 0; c < type->column_count; c++) {
        const sg_column *column = &type->columns[c];
        gather(to->data + (size_t)column->offset * to->capacity + (size_t)column->size * first,
               from->data + (size_t)column->offset * from->capacity, picks, count, column->size);
        sg_rows_mark_written(store, &(sg_row){type, to->data, to->capacity, first, 0}, column, count);
    }
    *sg_chunk_epoch(to->data) = epoch;
    to->count = (uint16_t)(first + count);
}

// Moves `handed` of the survivors to the previous chunk, and closes up the rest.
static void compact_chunk(sg_store *store, const sg_class *type, uint32_t index, uint32_t previous,
                          uint32_t handed)
{
    sg_chunk *chunk = &store->rows[type->index].chunks.items[index];
    const uint64_t *keys = sg_chunk_keys(chunk);
    uint16_t picks[SG_MAX_ROWS + AHEAD] = {0};
    uint32_t live = 0;
    SG_UNROLL(4)
    for (uint32_t row = 0; row < chunk->count; row++) {
        sg_prefetch_stream(&keys[row]);
        picks[live] = (uint16_t)row;
        live += sg_slot_of(keys[row]) != 0;
    }
    uint32_t unmoved = 0;
    while (!handed && unmoved < live && picks[unmoved] == unmoved) unmoved++;
    if (unmoved < live)
        store->moves[store->move_count++ % SG_KEPT_MOVES] =
            (sg_key_range){keys[picks[unmoved]], keys[picks[live - 1]]};
    if (handed) append_rows(store, type, previous, chunk, picks, handed);
    chunk->count = (uint16_t)unmoved;
    chunk->dead = chunk->front = 0;
    append_rows(store, type, index, chunk, picks + handed + unmoved, live - handed - unmoved);
}

static void compact_class(sg_store *store, const sg_class *type)
{
    sg_rows *rows = sg_store_edit_rows(store, type);
    uint32_t *order = rows->order.items;
    uint32_t kept = 0;
    if (marks_every_page(store, type))
        for (size_t page = 0; page * SG_PAGE_SLOTS < store->slots.count; page++)
            store->pages.items[page] = store->epoch;
    for (uint32_t position = 0; position < rows->used; position++) {
        const uint32_t index = order[position];
        const sg_chunk *chunk = &rows->chunks.items[index];
        const uint32_t previous = kept ? order[kept - 1] : index;
        const uint32_t room =
            kept ? (uint32_t)(rows->chunks.items[previous].capacity - rows->chunks.items[previous].count) : 0;
        const uint32_t live = (uint32_t)(chunk->count - chunk->dead);
        if (live <= room)
            compact_chunk(store, type, index, previous, live);
        else if (chunk->dead)
            compact_chunk(store, type, index, previous, room);
        if (!chunk->count) continue;
        order[position] = order[kept];
        order[kept++] = index;
    }
    rows->used = kept;
    rows->dead = 0;
}

void sg_store_compact(sg_store *store, bool fully)
{
    for (size_t c = 0; store->dead && c < store->schema->classes.count; c++) {
        const sg_rows *rows = &store->rows[c];
        // A hole splits a batch. It costs other classes little, while moved rows cost snapshots and the
        // update list.
        const sg_class *type = &store->classes[c];
        const bool ordinary = sg_class_is_ordinary(type);
        const bool batched = !ordinary && (type->batch_updates | type->batch_handlers);
        if (!rows->dead || (!batched && !fully && rows->dead * 7 < rows->live)) continue;
        store->dead -= rows->dead;
        store->ordinary_moves += ordinary;
        store->changes++;
        compact_class(store, type);
    }
}

bool sg_store_moved_since(const sg_store *store, uint64_t move_count, sg_key_range keys)
{
    if (store->move_count - move_count > SG_KEPT_MOVES) return true;
    for (; move_count < store->move_count; move_count++) {
        const sg_key_range moved = store->moves[move_count % SG_KEPT_MOVES];
        if (moved.first <= keys.last && keys.first <= moved.last) return true;
    }
    return false;
}
