// Everything about entities that a snapshot holds. A simulation has one store and so does a snapshot,
// so saving and restoring are the same copy.
//
// A class keeps its entities in insertion order, in chunks with one column for each behavior. Chunks
// never move, so spawning leaves state pointers good. Despawning marks a row, and compaction reclaims it.
//
// A simulation's store notes the epoch in which each part was last written: each row of a column, each
// chunk's keys, and each page of slots, labels, names and timers. Whoever follows it keeps the epoch of its
// last look, and reads only what is newer. Handing out a pointer counts as writing, so no write can be
// missed. The epoch moves on only outside callbacks, when no such pointer is in use.
#ifndef SAGE_STORE_STORE_H
#define SAGE_STORE_STORE_H

#include "base/hash.h"
#include "base/tree.h"
#include "base/undo.h"
#include "schema/schema.h"

#include <sage/entity.h>

#include <assert.h>

// An id is a generation above a slot. A row's key is a spawn serial above its slot, so comparing keys
// compares insertion order; a dead row keeps its serial and has slot zero.
#define SG_MAX_SERIAL (((uint64_t)1 << (64 - SG_SLOT_BITS)) - 1)
#define SG_CLASS_BITS 10
#define SG_NO_CLASS ((1U << SG_CLASS_BITS) - 1)
#define SG_MAX_GENERATION ((1U << (32 - SG_CLASS_BITS)) - 1)
#define SG_ROW_BITS 10
#define SG_MAX_ROWS (1U << SG_ROW_BITS)
#define SG_PAGE_SLOTS 64

typedef struct sg_slot {
    uint32_t tag;      // generation above class
    uint32_t location; // chunk above row; for a free slot the next one, or SG_NONE once it is retired
} sg_slot;

typedef struct sg_chunk {
    uint8_t *data; // keys, then each column, then the tracked columns' write epochs
    uint16_t capacity, count, dead;
    uint16_t front; // every row before this is dead, so that walks need not start over them
    uint64_t keys_written;
} sg_chunk;

// It lies just before a chunk's data, and no copy touches it.
typedef struct sg_chunk_header {
    void *block;
    uint64_t *hashes; // NULL until it is hashed: see value_hash.c
    uint64_t hashed;  // the epoch that they are from
    uint64_t written; // sg_chunk_epoch
} sg_chunk_header;

// Entities that are neighbours in insertion order, with keys from the previous segment's end to this one's.
typedef struct sg_segment {
    uint64_t end, hash, power;
    uint32_t count, spoiled;
} sg_segment;

// A snapshot's store equals its source, but for what that has written since these epochs. Zero is never.
typedef struct sg_sync {
    uint64_t source, rows, structure;
} sg_sync;

typedef struct sg_rows {
    SG_ARRAY(sg_chunk) chunks;
    SG_ARRAY(uint32_t) order; // of every chunk: the `used` ones in insertion order, then the empty ones
    uint32_t used, live, dead;
    uint32_t disabled; // entities with a behavior switched off
} sg_rows;

#define SG_KEPT_MOVES 64
typedef struct sg_key_range {
    uint64_t first, last;
} sg_key_range;

typedef struct sg_store {
    SG_ARRAY(sg_slot) slots;
    sg_rows *rows; // for each class
    const sg_class *classes;
    sg_extras_array extras; // by slot, only as far as the last one that has had any
    uint32_t first_free, live, dead, disabled;
    // Identifies the structure: all but the columns, the actions, the tick and the generator. Between two
    // stores with one stamp a copy skips the structure. Zero from any change to it until the next
    // sg_store_stamp.
    uint64_t stamp;
    sg_names names;
    sg_tree labels; // grouped by name
    sg_tree timers; // grouped by due tick; the detail is the event type and the value the interval

    uint64_t extras_hash;          // a sum over every label, timer, disabled mask and free slot
    SG_ARRAY(sg_segment) segments; // a cache of the order's hash

    SG_ARRAY(sage_action_state) actions; // by player, then action, only as far as the last player heard
    uint64_t tick, random;

    // A copy leaves these alone, so they never go back. All but the first tell a simulation that a cache is
    // stale.
    uint64_t next_serial;
    uint64_t ordinary_moves; // compactions of ordinary classes
    uint64_t label_changes;
    uint64_t changes; // those, despawns, any compaction and the tag index's: see sage_run
    uint64_t move_count;
    sg_key_range moves[SG_KEPT_MOVES]; // a ring of the latest ones: see sg_store_moved_since

    uint64_t identity; // among stores of its schema
    uint64_t epoch;
    SG_ARRAY(uint64_t) pages; // when each was written, in `slots` or `extras`
    sg_sync sync;
    size_t unvalidated_copies;

    sage_schema *schema;
    sage_allocator allocator;
} sg_store;

// An entity's row. It stays good until the next compaction or restore.
typedef struct sg_row {
    const sg_class *type;
    uint8_t *data;
    uint32_t capacity, index;
    sage_id id;
} sg_row;

SG_INLINE uint32_t sg_slot_of(uint64_t id_or_key)
{
    return (uint32_t)id_or_key & SG_SLOT_MASK;
}

SG_INLINE uint64_t sg_first_key(uint64_t serial)
{
    return serial << SG_SLOT_BITS;
}

SG_INLINE uint64_t *sg_chunk_keys(const sg_chunk *chunk)
{
    return (uint64_t *)(void *)chunk->data;
}

SG_INLINE sg_chunk *sg_chunk_in_order(const sg_rows *rows, uint32_t position)
{
    return &rows->chunks.items[rows->order.items[position]];
}

// The first row from `row` on whose key, dead or alive, is not below `limit`.
SG_INLINE uint32_t sg_chunk_rows_below(const sg_chunk *chunk, uint32_t row, uint64_t limit)
{
    const uint64_t *keys = sg_chunk_keys(chunk);
    if (keys[chunk->count - 1] < limit) return chunk->count;
    while (keys[row] < limit) row++;
    return row;
}

SG_INLINE sage_id sg_id_in_slot(const sg_store *store, uint32_t slot)
{
    return (sage_id)(store->slots.items[slot].tag >> SG_CLASS_BITS) << SG_SLOT_BITS | slot;
}

SG_INLINE uint64_t *sg_row_key(const sg_row *row)
{
    return (uint64_t *)(void *)row->data + row->index;
}

SG_INLINE bool sg_row_alive(const sg_row *row)
{
    return sg_slot_of(*sg_row_key(row)) != 0;
}

SG_INLINE void *sg_row_state(const sg_row *row, const sg_column *column)
{
    return row->data + (size_t)column->offset * row->capacity + (size_t)column->size * row->index;
}

SG_INLINE sg_chunk_header *sg_chunk_header_of(uint8_t *data)
{
    return (sg_chunk_header *)(void *)data - 1;
}

// sg_row_state, for whoever may write through the pointer.
SG_INLINE void *sg_row_edit(const sg_store *store, const sg_row *row, const sg_column *column)
{
    if (column->epochs) {
        sg_row_epochs(row->data, row->capacity, column->epochs)[row->index] = (uint16_t)store->epoch;
        *sg_chunk_epoch(row->data) = store->epoch;
    }
    return sg_row_state(row, column);
}

SG_INLINE uint64_t sg_free_slot_hash(uint32_t index, sg_slot slot)
{
    return sg_mix32(sg_mix32((uint64_t)slot.tag << 32, index), slot.location);
}

// The row of whatever holds a slot, if anything does.
SG_INLINE bool sg_store_row_in_slot(const sg_store *store, uint32_t slot, sg_row *row)
{
    const sg_slot found = store->slots.items[slot];
    const uint32_t class_index = found.tag & SG_NO_CLASS;
    if (SG_UNLIKELY(class_index == SG_NO_CLASS)) return false;
    const sg_chunk *chunk = &store->rows[class_index].chunks.items[found.location >> SG_ROW_BITS];
    *row = (sg_row){&store->classes[class_index], chunk->data, chunk->capacity,
                    found.location & (SG_MAX_ROWS - 1),
                    (sage_id)(found.tag >> SG_CLASS_BITS) << SG_SLOT_BITS | slot};
    return true;
}

// Also finds an entity whose despawn hooks are running: see sg_row_alive.
SG_INLINE bool sg_store_find(const sg_store *store, sage_id id, sg_row *row)
{
    return sg_slot_of(id) < store->slots.count && sg_store_row_in_slot(store, sg_slot_of(id), row) &&
           row->id == id;
}

// The live entity with this key.
SG_INLINE bool sg_store_find_key(const sg_store *store, uint64_t key, sg_row *row)
{
    return sg_store_row_in_slot(store, sg_slot_of(key), row) && *sg_row_key(row) == key;
}

// The structure is written only through these, which is what keeps the stamp and the epochs true.

SG_INLINE sg_rows *sg_store_edit_rows(sg_store *store, const sg_class *type)
{
    store->stamp = 0;
    return &store->rows[type->index];
}

// For a change to its keys or counts, after sg_store_edit_rows.
SG_INLINE sg_chunk *sg_store_edit_chunk(const sg_store *store, const sg_rows *rows, uint32_t index)
{
    rows->chunks.items[index].keys_written = store->epoch;
    return &rows->chunks.items[index];
}

SG_INLINE sg_slot *sg_store_edit_slot(sg_store *store, uint32_t slot)
{
    store->stamp = 0;
    store->pages.items[slot / SG_PAGE_SLOTS] = store->epoch;
    return &store->slots.items[slot];
}

// For a change to an entity's labels, timers or disabled behaviors. It needs sg_extras_reserve.
SG_INLINE sg_extras *sg_store_edit_extras(sg_store *store, sage_id id)
{
    assert(sg_slot_of(id) < store->extras.count);
    (void)sg_store_edit_slot(store, sg_slot_of(id));
    return &store->extras.items[sg_slot_of(id)];
}

// ---- store.c ----

// What a simulation's store needs beyond a snapshot's.
typedef struct sg_store_writes {
    sg_write_map labels, timers, names, buckets;
} sg_store_writes;
void sg_store_track(sg_store *store, sg_store_writes *writes);

// On failure the store can still be freed.
bool sg_store_init(sg_store *store, sage_schema *schema, const sage_allocator *allocator);
void sg_store_free(sg_store *store);
// Moves it to another schema that matches its own.
void sg_store_adopt_schema(sg_store *store, sage_schema *schema);
// Gives the store a stamp if it has none.
uint64_t sg_store_stamp(sg_store *store);
bool sg_slots_reserve(sg_store *store, size_t count);

// ---- changes.c ----

typedef struct sg_span {
    uint16_t first, end;
} sg_span;
#define SG_MAX_SPANS (SG_MAX_ROWS / 2 + 1)

// Leaves the chunk's own epoch to the caller, so that threads may mark different rows at once.
void sg_rows_mark_written(const sg_store *store, const sg_row *first, const sg_column *column, size_t count);
// Lists, in order, the rows below `known.first` that may have been written since an epoch, and then all up to
// `known.end`. Returns how many spans that takes.
size_t sg_chunk_changes(const sg_store *store, const sg_chunk *chunk, const sg_column *column, uint64_t since,
                        sg_span known, sg_span *spans);

// ---- copy.c ----

// Between a simulation's store and a snapshot's, whose schemas match. Once reserving succeeds the copy cannot
// fail. Saving moves the epoch on, and logs what it overwrites in `undo` unless that is NULL.
bool sg_store_reserve_copy(sg_store *to, const sg_store *from);
void sg_store_save(sg_store *snapshot, sg_store *live, sg_undo *undo);
void sg_store_restore(sg_store *live, const sg_store *snapshot);
// For sg_undo_exchange: marks the rows that it changed in a snapshot as written in the simulation's store.
void sg_store_mark_noted(void *simulations_store, sg_undo_note note);

// ---- rows.c ----

// Adds empty chunks until the class has this many.
bool sg_rows_reserve_chunks(sg_store *store, const sg_class *type, size_t count);
void sg_rows_free(sg_store *store, sg_rows *rows);
bool sg_rows_prewarm(sg_store *store, const sg_class *type, uint32_t count);
sage_status sg_row_override(sg_row row, const sage_override *overrides, sage_error *error);
// What the two halves of a despawn do to an entity's extras. The rest is in rows.h.
void sg_extras_mark_dead(sg_store *store, sage_id id);
void sg_extras_release(sg_store *store, const sg_row *row);

// ---- compact.c ----

// Unless `fully`, a class that runs no batches waits until an eighth of its rows are dead.
void sg_store_compact(sg_store *store, bool fully);
// Whether compaction may have moved a row in this range since `move_count` had that value.
bool sg_store_moved_since(const sg_store *store, uint64_t move_count, sg_key_range keys);

// ---- merge.c ----

// A position in a class's rows.
typedef struct sg_position {
    uint32_t chunk, row; // `chunk` counts along the class's order
} sg_position;

typedef struct sg_source {
    uint64_t key; // of the next live row
    uint32_t class_index;
    sg_position at;
} sg_source;

// Walks several classes' live rows in insertion order. The store must not change meanwhile.
typedef struct sg_merge {
    const sg_store *store;
    sg_source *heap; // room for one source for each class
    uint32_t count;
} sg_merge;

void sg_merge_add(sg_merge *merge, uint32_t class_index, uint64_t from_key);
void sg_merge_add_group(sg_merge *merge, uint32_t group, uint64_t from_key);
// Writes up to `capacity` of the next keys below `end`, and returns how many.
size_t sg_merge_take(sg_merge *merge, uint64_t end, uint64_t *keys, size_t capacity);
bool sg_merge_next(sg_merge *merge, sg_row *row);
// Gives every entity a new serial, keeping their order.
void sg_store_renumber(sg_store *store, sg_source *heap);

// ---- labels.c ----

// An entity's labels are chained in this order, and by text within a kind.
typedef enum sg_label_kind { SG_CHOSEN_ID, SG_ADDED_TAG, SG_REMOVED_TAG, SG_NAME } sg_label_kind;

SG_INLINE sg_extras sg_extras_of(const sg_store *store, sage_id id)
{
    return sg_slot_of(id) < store->extras.count ? store->extras.items[sg_slot_of(id)] : (sg_extras){0};
}

SG_INLINE sg_name *sg_label_name(const sg_store *store, uint32_t node)
{
    return sg_name_at(&store->names, (uint32_t)sg_node_at(&store->labels, node)->item.group);
}

// How many live entities carry a label. A name's value counts the others, whose despawn hooks are running.
SG_INLINE uint32_t sg_label_count(const sg_store *store, uint32_t name)
{
    return name ? sg_name_at(&store->names, name)->uses - sg_name_at(&store->names, name)->value : 0;
}

bool sg_extras_reserve(sg_store *store, uint32_t slot);
bool sg_labels_reserve(sg_store *store, uint32_t slot, size_t more);
// Adds, in reserved room, a label that the live entity lacks.
void sg_label_add(sg_store *store, const sg_row *row, sg_label_kind kind, const char *text);
void sg_label_remove(sg_store *store, sage_id id, uint32_t node);
// The entity's node for a label, or for any label of the kind if `text` is NULL. Zero if it has none.
uint32_t sg_label_find(const sg_store *store, sage_id id, sg_label_kind kind, const char *text);
// Labels a new entity with its chosen id, if any, and its name. Needs room for two.
void sg_labels_add_initial(sg_store *store, const sg_row *row, const char *chosen_id);
const char *sg_store_chosen_id(const sg_store *store, sage_id id);
// Writes the chosen id, or else "Class#id". `store` may be NULL.
void sg_store_describe(const sg_store *store, sage_id id, char *text, size_t size);
// The live entity with this chosen id, or zero.
sage_id sg_store_find_chosen(const sg_store *store, const char *chosen_id);
bool sg_store_has_tag(const sg_store *store, const sg_row *row, const char *tag);
sage_status sg_store_set_tag(sg_store *store, const sg_row *row, const char *tag, bool present,
                             sage_error *error);
const char *sg_store_tag_at(const sg_store *store, const sg_row *row, size_t index);

// ---- disabled.c ----

// A mask of the entity's columns. A key does for the id.
SG_INLINE uint64_t sg_store_disabled(const sg_store *store, sage_id id)
{
    return SG_UNLIKELY(store->disabled) ? sg_extras_of(store, id).disabled : 0;
}

SG_INLINE bool sg_column_is_disabled(const sg_store *store, const sg_row *row, const sg_column *column)
{
    return SG_UNLIKELY(store->disabled) &&
           sg_extras_of(store, row->id).disabled >> (column - row->type->columns) & 1;
}

// Fails with INVALID or MEMORY.
sage_status sg_store_set_enabled(sg_store *store, const sg_row *row, uint32_t column, bool enabled,
                                 sage_error *error);
// Needs sg_extras_reserve.
void sg_store_set_disabled(sg_store *store, const sg_row *row, uint64_t mask);

// ---- timers.c ----

// An entity's timers are chained in the table order of their events.
uint32_t sg_timer_find(const sg_store *store, sage_id id, uint32_t event);
sage_timer sg_timer_describe(const sg_store *store, uint32_t node);
sage_status sg_timer_start(sg_store *store, const sg_row *row, sage_timer timer, sage_error *error);
// Once it has fired: moves it on by its interval, or removes it if it has none.
void sg_timer_advance(sg_store *store, sage_id id, uint32_t node);
void sg_timer_remove(sg_store *store, sage_id id, uint32_t node);

// ---- structure_hash.c ----

// Of entities, their order, extras, and the id allocator. It is the same for one stamp.
uint64_t sg_store_hash_structure(sg_store *store, sg_source *heap);
// Call when an entity despawns, if there are any segments.
void sg_segments_spoil(sg_store *store, uint64_t key);
// The terms of `extras_hash`.
uint64_t sg_label_hash(const sg_store *store, sage_id id, uint32_t node);
uint64_t sg_timer_hash(const sg_store *store, sage_id id, uint32_t node);
uint64_t sg_disabled_hash(sage_id id, uint64_t mask);
uint64_t sg_store_hash_free_ids(const sg_store *store);

// ---- value_hash.c ----

// Of everything else. The next call reads what is written from `next_epoch` on.
uint64_t sg_store_hash_values(sg_store *store, uint64_t hash, uint64_t next_epoch);
bool sg_action_is_idle(const sage_action_state *state);

// The same two hashes, with no cache.
uint64_t sg_store_hash_structure_afresh(const sg_store *store, sg_source *heap);
uint64_t sg_store_hash_values_afresh(const sg_store *store, uint64_t hash);

// ---- validate.c ----

const char *sg_store_validate(const sg_store *store);
// NULL if one is a whole copy of the other.
const char *sg_store_compare(const sg_store *a, const sg_store *b);

#endif
