// A store's life.
#include "store/store.h"

bool sg_store_init(sg_store *store, sage_schema *schema, const sage_allocator *allocator)
{
    *store = (sg_store){.schema = sg_schema_retain(schema),
                        .classes = schema->classes.items,
                        .allocator = *allocator,
                        .identity = sg_schema_stamp(schema),
                        .epoch = 1,
                        .next_serial = 1};
    store->rows = sage_allocate(allocator, schema->classes.count, sizeof(sg_rows));
    if (!store->rows || !sg_slots_reserve(store, 1)) return false;
    SG_PUSH(store->slots) = (sg_slot){SG_NO_CLASS, SG_NONE}; // slot zero is no entity
    return true;
}

void sg_store_track(sg_store *store, sg_store_writes *writes)
{
    writes->labels.epoch = writes->timers.epoch = writes->names.epoch = writes->buckets.epoch = &store->epoch;
    store->labels.writes = &writes->labels;
    store->timers.writes = &writes->timers;
    store->names.entry_writes = &writes->names;
    store->names.bucket_writes = &writes->buckets;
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
    sage_free(allocator, store->pages.items);
    sage_free(allocator, store->segments.items);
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
    // Stamps and identities mean something only within one schema.
    store->stamp = 0;
    store->sync = (sg_sync){0};
}

uint64_t sg_store_stamp(sg_store *store)
{
    if (!store->stamp) store->stamp = sg_schema_stamp(store->schema);
    return store->stamp;
}

bool sg_slots_reserve(sg_store *store, size_t count)
{
    if (!SG_RESERVE_ZEROED(&store->allocator, store->slots, count)) return false;
    const size_t pages = (store->slots.capacity + SG_PAGE_SLOTS - 1) / SG_PAGE_SLOTS;
    if (!SG_RESERVE(&store->allocator, store->pages, pages)) return false;
    while (store->pages.count < pages) SG_PUSH(store->pages) = 0;
    return true;
}
