// A store's life, and the copy behind snapshots and restores.
#include "store/store.h"

bool sg_store_init(sg_store *store, sage_schema *schema, const sage_allocator *allocator)
{
    *store = (sg_store){.schema = sg_schema_retain(schema),
                        .classes = schema->classes.items,
                        .allocator = *allocator,
                        .next_serial = 1};
    store->rows = sage_allocate(allocator, schema->classes.count, sizeof(sg_rows));
    if (!store->rows || !SG_RESERVE(allocator, store->slots, 1)) return false;
    SG_PUSH(store->slots) = (sg_slot){SG_NO_CLASS, SG_NONE}; // slot zero is no entity
    return true;
}

void sg_store_free(sg_store *store)
{
    if (!store->schema) return;
    const sage_allocator *allocator = &store->allocator;
    for (size_t c = 0; store->rows && c < store->schema->classes.count; c++)
        sg_rows_free(store, &store->rows[c]);
    sage_free(allocator, store->rows);
    sage_free(allocator, store->slots.items);
    sage_free(allocator, store->extras.items);
    sage_free(allocator, store->labels.nodes.items);
    sage_free(allocator, store->timers.nodes.items);
    sage_free(allocator, store->actions.items);
    sg_names_free(&store->names, allocator);
    sage_schema_destroy(store->schema);
}

void sg_store_adopt_schema(sg_store *store, sage_schema *schema)
{
    sage_schema *old = store->schema;
    store->schema = sg_schema_retain(schema);
    sage_schema_destroy(old);
    store->classes = schema->classes.items;
    store->stamp = 0; // stamps mean something only within one schema
}

uint64_t sg_store_stamp(sg_store *store)
{
    if (!store->stamp) store->stamp = sg_schema_stamp(store->schema);
    return store->stamp;
}

static bool same_structure(const sg_store *a, const sg_store *b)
{
    return a->stamp && a->stamp == b->stamp && a->schema == b->schema;
}

bool sg_store_reserve_copy(sg_store *to, const sg_store *from)
{
    const sage_allocator *allocator = &to->allocator;
    if (!SG_RESERVE(allocator, to->actions, from->actions.count)) return false;
    if (same_structure(to, from)) return true;
    for (size_t c = 0; c < from->schema->classes.count; c++) {
        const sg_rows *rows = &from->rows[c];
        size_t chunks = 0;
        for (uint32_t i = 0; i < rows->used; i++)
            if (rows->order.items[i] >= chunks) chunks = (size_t)rows->order.items[i] + 1;
        if (!sg_rows_reserve_chunks(to, &to->classes[c], chunks)) return false;
    }
    return SG_RESERVE(allocator, to->slots, from->slots.count) &&
           SG_RESERVE(allocator, to->extras, from->extras.count) &&
           SG_RESERVE(allocator, to->labels.nodes, from->labels.nodes.count) &&
           SG_RESERVE(allocator, to->timers.nodes, from->timers.nodes.count) &&
           sg_names_reserve_copy(&to->names, allocator, &from->names);
}

static void copy_keys(sg_rows *to, const sg_rows *from)
{
    for (uint32_t i = 0; i < to->used; i++) {
        sg_chunk *chunk = sg_chunk_in_order(to, i);
        chunk->count = chunk->dead = chunk->front = 0;
    }
    for (uint32_t i = 0; i < from->used; i++) {
        to->order.items[i] = from->order.items[i];
        const sg_chunk *source = sg_chunk_in_order(from, i);
        sg_chunk *chunk = sg_chunk_in_order(to, i);
        chunk->count = source->count;
        chunk->dead = source->dead;
        chunk->front = source->front;
        memcpy(chunk->data, source->data, source->count * sizeof(uint64_t));
    }
    to->used = from->used;
    to->live = from->live;
    to->dead = from->dead;
    to->disabled = from->disabled;
    size_t next = to->used;
    for (uint32_t i = 0; i < to->chunks.count; i++)
        if (!to->chunks.items[i].count) to->order.items[next++] = i;
}

static void copy_columns(sg_rows *to, const sg_rows *from, const sg_class *type)
{
    for (uint32_t i = 0; i < from->used; i++) {
        const sg_chunk *source = sg_chunk_in_order(from, i);
        uint8_t *data = sg_chunk_in_order(to, i)->data;
        if (source->count == source->capacity) {
            const size_t keys = source->capacity * sizeof(uint64_t);
            memcpy(data + keys, source->data + keys, (size_t)source->capacity * type->row_size - keys);
            continue;
        }
        for (uint32_t c = 0; c < type->column_count; c++) {
            const size_t start = (size_t)type->columns[c].offset * source->capacity;
            memcpy(data + start, source->data + start, (size_t)type->columns[c].size * source->count);
        }
    }
}

void sg_store_copy(sg_store *to, const sg_store *from)
{
    const bool with_structure = !same_structure(to, from);
    assert(with_structure ||
           (to->live == from->live && to->dead == from->dead && to->first_free == from->first_free));
    for (size_t c = 0; c < from->schema->classes.count; c++) {
        if (!to->rows[c].used && !from->rows[c].used) continue;
        if (with_structure) copy_keys(&to->rows[c], &from->rows[c]);
        copy_columns(&to->rows[c], &from->rows[c], &from->classes[c]);
    }
    if (with_structure) {
        SG_ASSIGN(to->slots, from->slots);
        SG_ASSIGN(to->extras, from->extras);
        sg_names_copy(&to->names, &from->names);
        sg_tree_copy(&to->labels, &from->labels);
        sg_tree_copy(&to->timers, &from->timers);
        to->first_free = from->first_free;
        to->live = from->live;
        to->dead = from->dead;
        to->disabled = from->disabled;
        to->stamp = to->schema == from->schema ? from->stamp : 0;
    }
    SG_ASSIGN(to->actions, from->actions);
    to->tick = from->tick;
    to->random = from->random;
}
