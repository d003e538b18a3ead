// Insertion order across classes is not stored: it is the merge of each class's keys.
#include "store/store.h"

// The first row at or after a key, dead or alive.
static sg_position seek(const sg_rows *rows, uint64_t key)
{
    uint32_t low = 0;
    for (uint32_t high = rows->used; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        const sg_chunk *chunk = sg_chunk_in_order(rows, middle);
        if (sg_chunk_keys(chunk)[chunk->count - 1] < key)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == rows->used) return (sg_position){low, 0};
    const sg_chunk *chunk = sg_chunk_in_order(rows, low);
    uint32_t row = 0;
    for (uint32_t high = chunk->count; row < high;) {
        const uint32_t middle = row + (high - row) / 2;
        if (sg_chunk_keys(chunk)[middle] < key)
            row = middle + 1;
        else
            high = middle;
    }
    return (sg_position){low, row};
}

// Takes live keys below `end`, then rests on the next live row. False if there is none.
SG_INLINE bool take_run(const sg_rows *rows, sg_source *source, uint64_t end, uint64_t **out,
                        const uint64_t *full)
{
    for (; source->at.chunk < rows->used; source->at.chunk++, source->at.row = 0) {
        const sg_chunk *chunk = sg_chunk_in_order(rows, source->at.chunk);
        const uint64_t *keys = sg_chunk_keys(chunk);
        const uint32_t first = source->at.row > chunk->front ? source->at.row : chunk->front;
        for (uint32_t row = first, count = chunk->count; row < count; row++) {
            const uint64_t key = keys[row];
            if (!sg_slot_of(key)) continue;
            if (key >= end || *out == full) {
                source->key = key;
                source->at.row = row;
                return true;
            }
            *(*out)++ = key;
        }
    }
    return false;
}

void sg_merge_add(sg_merge *merge, uint32_t class_index, uint64_t from_key)
{
    const sg_rows *rows = &merge->store->rows[class_index];
    if (!rows->live) return;
    sg_source source = {.class_index = class_index, .at = seek(rows, from_key)};
    uint64_t *nowhere = NULL;
    if (!take_run(rows, &source, 0, &nowhere, NULL)) return;
    uint32_t at = merge->count++;
    for (; at && merge->heap[(at - 1) / 2].key > source.key; at = (at - 1) / 2)
        merge->heap[at] = merge->heap[(at - 1) / 2];
    merge->heap[at] = source;
}

void sg_merge_add_group(sg_merge *merge, uint32_t group, uint64_t from_key)
{
    const sg_group *classes = &merge->store->schema->groups.items[group];
    for (uint32_t i = 0; i < classes->count; i++) sg_merge_add(merge, classes->classes[i], from_key);
}

SG_INLINE uint32_t smaller_child(const sg_merge *merge, uint32_t parent)
{
    const uint32_t left = 2 * parent + 1;
    return left + (left + 1 < merge->count && merge->heap[left + 1].key < merge->heap[left].key);
}

size_t sg_merge_take(sg_merge *merge, uint64_t end, uint64_t *keys, size_t capacity)
{
    sg_source *heap = merge->heap;
    uint64_t *out = keys;
    const uint64_t *full = keys + capacity;
    while (merge->count && out != full && heap[0].key < end) {
        sg_source top = heap[0];
        const uint64_t next_class = merge->count > 1 ? heap[smaller_child(merge, 0)].key : end;
        if (!take_run(&merge->store->rows[top.class_index], &top, next_class < end ? next_class : end, &out,
                      full))
            top = heap[--merge->count];
        uint32_t at = 0;
        for (uint32_t child; (child = smaller_child(merge, at)) < merge->count && heap[child].key < top.key;
             at = child)
            heap[at] = heap[child];
        heap[at] = top;
    }
    return (size_t)(out - keys);
}

bool sg_merge_next(sg_merge *merge, sg_row *row)
{
    uint64_t key = 0;
    return sg_merge_take(merge, UINT64_MAX, &key, 1) &&
           sg_store_row_in_slot(merge->store, sg_slot_of(key), row);
}

static void rekey_chain(sg_tree *tree, uint32_t node, uint64_t key)
{
    for (; node; node = sg_node_at(tree, node)->sibling) sg_node_edit(tree, node)->item.key = key;
}

void sg_store_renumber(sg_store *store, sg_source *heap)
{
    sg_store_compact(store, true);
    store->segments.count = 0;
    sg_merge merge = {store, heap, 0};
    sg_merge_add_group(&merge, store->schema->every_class, 0);
    for (sg_row row; sg_merge_next(&merge, &row);) {
        (void)sg_store_edit_chunk(store, sg_store_edit_rows(store, row.type),
                                  store->slots.items[sg_slot_of(row.id)].location >> SG_ROW_BITS);
        const uint64_t key = *sg_row_key(&row) = sg_first_key(store->next_serial++) | sg_slot_of(row.id);
        const sg_extras extras = sg_extras_of(store, row.id);
        rekey_chain(&store->labels, extras.labels, key);
        rekey_chain(&store->timers, extras.timers, key);
    }
}
