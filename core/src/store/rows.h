// The steps of a spawn and a despawn. They are inline because each waits for memory at random, and a
// processor overlaps those waits only if few instructions lie between them.
#ifndef SAGE_STORE_ROWS_H
#define SAGE_STORE_ROWS_H

#include "base/copy.h"
#include "store/store.h"

// The row that the class's next entity will have, to fill before it is added.
SG_INLINE bool sg_rows_prepare(sg_store *store, const sg_class *type, sg_row *row)
{
    const sg_rows *rows = &store->rows[type->index];
    const sg_chunk *chunk = rows->used ? sg_chunk_in_order(rows, rows->used - 1) : NULL;
    if (SG_UNLIKELY(!chunk || chunk->count == chunk->capacity)) {
        if (!sg_rows_reserve_chunks(store, type, (size_t)rows->used + 1)) return false;
        chunk = sg_chunk_in_order(rows, rows->used);
    }
    *row = (sg_row){.type = type, .data = chunk->data, .capacity = chunk->capacity, .index = chunk->count};
    return true;
}

// Fills a prepared row with its class's starting state and the overrides.
SG_INLINE sage_status sg_row_fill(const sg_row *prepared, const sage_override *overrides, sage_error *error)
{
    // Member by member: one load of several recent stores would wait for them and all before them.
    const sg_row row = {prepared->type, prepared->data, prepared->capacity, prepared->index, 0};
    const sg_column *column = row.type->columns;
    for (uint32_t left = row.type->column_count; left; left--, column++) {
        void *state = sg_row_state(&row, column);
        SG_PREFETCH((char *)state + 4 * SG_CACHE_LINE);
        sg_copy_small(state, column->start, column->size);
    }
    return sg_override_is_end(overrides) ? SAGE_OK : sg_row_override(*prepared, overrides, error);
}

// Makes the prepared row the entity `row->id`, whose slot is free and off the free list.
SG_INLINE void sg_rows_add(sg_store *store, const sg_row *row, uint64_t serial)
{
    sg_rows *rows = sg_store_edit_rows(store, row->type);
    if (!row->index) rows->used++;
    const uint32_t chunk = rows->order.items[rows->used - 1];
    assert(rows->chunks.items[chunk].data == row->data && rows->chunks.items[chunk].count == row->index);
    sg_store_edit_chunk(store, rows, chunk)->count++;
    for (uint32_t c = 0; row->type->tracked_count && c < row->type->column_count; c++)
        (void)sg_row_edit(store, row, &row->type->columns[c]);
    rows->live++;
    store->live++;
    *sg_row_key(row) = sg_first_key(serial) | sg_slot_of(row->id);
    *sg_store_edit_slot(store, sg_slot_of(row->id)) =
        (sg_slot){(uint32_t)(row->id >> SG_SLOT_BITS) << SG_CLASS_BITS | row->type->index,
                  chunk << SG_ROW_BITS | row->index};
}

// Writes only the slot's bytes, so as not to wait for the rest to be read.
SG_INLINE void sg_key_clear_slot(uint64_t *key)
{
    const uint64_t mask = SG_SLOT_MASK;
    const bool low_bytes_first = *(const uint8_t *)&mask;
    memset((uint8_t *)key + (low_bytes_first ? 0 : sizeof *key - SG_SLOT_BITS / 8), 0, SG_SLOT_BITS / 8);
}

// The half of a despawn that comes before its hooks. Extras are left to sg_extras_mark_dead.
SG_INLINE void sg_rows_mark_dead(sg_store *store, const sg_row *row)
{
    assert(sg_row_alive(row));
    SG_PREFETCH(sg_row_key(row)); // loads overlap their misses better than stores do
    sg_rows *rows = sg_store_edit_rows(store, row->type);
    sg_chunk *chunk =
        sg_store_edit_chunk(store, rows, store->slots.items[sg_slot_of(row->id)].location >> SG_ROW_BITS);
    if (SG_UNLIKELY(store->segments.count)) sg_segments_spoil(store, *sg_row_key(row));
    chunk->dead++;
    rows->live--;
    rows->dead++;
    store->live--;
    store->dead++;
    store->changes++;
    sg_key_clear_slot(sg_row_key(row));
    if (SG_UNLIKELY(row->index == chunk->front))
        while (chunk->front < chunk->count && !sg_slot_of(sg_chunk_keys(chunk)[chunk->front])) chunk->front++;
}

// The half that comes after them, once sg_extras_release has run.
SG_INLINE void sg_store_release(sg_store *store, sage_id id)
{
    const uint32_t slot = sg_slot_of(id);
    const uint32_t generation = (uint32_t)(id >> SG_SLOT_BITS);
    if (SG_UNLIKELY(generation == SG_MAX_GENERATION)) { // retired, since its next id would repeat an old one
        *sg_store_edit_slot(store, slot) = (sg_slot){SG_NO_CLASS, SG_NONE};
        return;
    }
    const sg_slot freed = {(generation + 1) << SG_CLASS_BITS | SG_NO_CLASS, store->first_free};
    *sg_store_edit_slot(store, slot) = freed;
    store->extras_hash += sg_free_slot_hash(slot, freed);
    store->first_free = slot;
}

// Takes the first free slot off its list, for sg_rows_add.
SG_INLINE void sg_store_take_free_slot(sg_store *store)
{
    const sg_slot taken = store->slots.items[store->first_free];
    store->extras_hash -= sg_free_slot_hash(store->first_free, taken);
    store->first_free = taken.location;
    SG_PREFETCH(&store->slots.items[taken.location]);
}

#endif
