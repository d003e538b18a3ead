// Chunks, and the rarer parts of adding and removing rows.
#include "base/copy.h"
#include "store/store.h"

enum { FIRST_CHUNK_ROWS = 16, CHUNK_BYTES = 64 * 1024 };

// Early chunks are small, so that a class with three entities costs each snapshot little. The size
// follows from the index alone, which lets any two stores exchange chunks. A multiple of 16 rows keeps
// every column aligned.
static uint32_t chunk_capacity(const sg_class *type, size_t index)
{
    uint32_t rows = FIRST_CHUNK_ROWS;
    for (; index && rows < SG_MAX_ROWS && (size_t)2 * rows * type->row_size <= CHUNK_BYTES; index--)
        rows *= 2;
    return rows;
}

bool sg_rows_reserve_chunks(sg_store *store, const sg_class *type, size_t count)
{
    sg_rows *rows = &store->rows[type->index];
    if (!SG_RESERVE(&store->allocator, rows->chunks, count) ||
        !SG_RESERVE(&store->allocator, rows->order, count))
        return false;
    while (rows->chunks.count < count) {
        const uint32_t capacity = chunk_capacity(type, rows->chunks.count);
        const size_t states = (size_t)capacity * type->row_size;
        const size_t epochs = (size_t)capacity * type->tracked_count * sizeof(uint16_t);
        uint8_t *block =
            sage_allocate(&store->allocator, sizeof(sg_chunk_header) + SG_CACHE_LINE + states + epochs, 1);
        if (!block) return false;
        // Columns start on cache lines.
        uint8_t *data = block + sizeof(sg_chunk_header);
        data += -(uintptr_t)data % SG_CACHE_LINE;
        sg_chunk_header_of(data)->block = block;
        SG_PUSH(rows->order) = (uint32_t)rows->chunks.count;
        SG_PUSH(rows->chunks) = (sg_chunk){.data = data, .capacity = (uint16_t)capacity};
    }
    return true;
}

void sg_rows_free(sg_store *store, sg_rows *rows)
{
    for (size_t i = 0; i < rows->chunks.count; i++) {
        const sg_chunk_header *header = sg_chunk_header_of(rows->chunks.items[i].data);
        sage_free(&store->allocator, header->hashes);
        sage_free(&store->allocator, header->block);
    }
    sage_free(&store->allocator, rows->chunks.items);
    sage_free(&store->allocator, rows->order.items);
}

bool sg_rows_prewarm(sg_store *store, const sg_class *type, uint32_t count)
{
    // Compaction may leave chunks half full, and a whole pool's dead rows wait for it.
    size_t chunks = 0;
    for (size_t room = 0; room < (size_t)3 * count; chunks++) room += chunk_capacity(type, chunks);
    return sg_rows_reserve_chunks(store, type, chunks ? chunks + 1 : 0);
}

sage_status sg_row_override(sg_row row, const sage_override *overrides, sage_error *error)
{
    const sg_class *type = row.type;
    uint64_t unchecked = 0;
    for (; !sg_override_is_end(overrides); overrides++) {
        const sg_column *column = sg_class_column(type, overrides->behavior);
        if (column && overrides->size && overrides->value &&
            (uint64_t)overrides->offset + overrides->size <= column->size) {
            sg_copy_small((char *)sg_row_state(&row, column) + overrides->offset, overrides->value,
                          overrides->size);
        } else {
            sg_write write;
            const sage_status status = sg_override_resolve(type, overrides, &write, error);
            if (status) return status;
            column = &type->columns[write.column];
            sg_write_apply(&write, sg_row_state(&row, column));
        }
        if (column->needs_checking) unchecked |= (uint64_t)1 << (column - type->columns);
    }
    for (; unchecked; unchecked &= unchecked - 1) {
        const uint32_t c = sg_lowest_bit(unchecked);
        if (sg_column_check(type, c, sg_row_state(&row, &type->columns[c]), error)) return SAGE_ERROR_INVALID;
    }
    return SAGE_OK;
}

void sg_extras_mark_dead(sg_store *store, sage_id id)
{
    for (uint32_t node = sg_extras_of(store, id).labels; node;
         node = sg_node_at(&store->labels, node)->sibling)
        sg_label_name(store, node)->value++;
}

void sg_extras_release(sg_store *store, const sg_row *row)
{
    const sage_id id = row->id;
    if (sg_store_disabled(store, id)) sg_store_set_disabled(store, row, 0);
    for (uint32_t node; (node = sg_extras_of(store, id).labels);) {
        sg_label_name(store, node)->value--;
        sg_label_remove(store, id, node);
    }
    for (uint32_t node; (node = sg_extras_of(store, id).timers);) sg_timer_remove(store, id, node);
}
