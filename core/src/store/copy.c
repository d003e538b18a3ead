// The copy behind snapshots and restores. Between a simulation and a snapshot that it filled, only what the
// simulation has written since then can differ.
#include "store/store.h"

#include <sage/internal/validate.h>

typedef struct copying {
    sg_store *to;
    const sg_store *from;
    sg_store *live; // the simulation's, which is one of those two
    sg_sync since;
    sg_undo *undo; // or NULL
} copying;

#define PUT(job, target, value)                                                                             \
    ((job)->undo                                                                                            \
         ? (void)sg_undo_copy((job)->undo, (sg_undo_target){&(target), false}, 0, &(value), sizeof(target)) \
         : (void)((target) = (value)))
#define PUT_ITEMS(job, array, first, source, count)                                                          \
    (void)sg_undo_copy((job)->undo, (sg_undo_target){&(array).items, true}, (first) * sizeof *(array).items, \
                       source, (count) * sizeof *(array).items)
#define PUT_ARRAY(job, member)                                                                   \
    (PUT_ITEMS(job, (job)->to->member, 0, (job)->from->member.items, (job)->from->member.count), \
     PUT(job, (job)->to->member.count, (job)->from->member.count))

static bool same_structure(const sg_store *a, const sg_store *b)
{
    return a->stamp && a->stamp == b->stamp && a->schema == b->schema;
}

// New room is zeroed, because a history compares what it overwrites.
bool sg_store_reserve_copy(sg_store *to, const sg_store *from)
{
    const sage_allocator *allocator = &to->allocator;
    if (!SG_RESERVE_ZEROED(allocator, to->actions, from->actions.count)) return false;
    if (same_structure(to, from)) return true;
    for (size_t c = 0; c < from->schema->classes.count; c++) {
        const sg_rows *rows = &from->rows[c];
        size_t chunks = 0;
        for (uint32_t i = 0; i < rows->used; i++)
            if (rows->order.items[i] >= chunks) chunks = (size_t)rows->order.items[i] + 1;
        if (!sg_rows_reserve_chunks(to, &to->classes[c], chunks)) return false;
    }
    return sg_slots_reserve(to, from->slots.count) &&
           SG_RESERVE_ZEROED(allocator, to->extras, from->extras.count) &&
           SG_RESERVE_ZEROED(allocator, to->labels.nodes, from->labels.nodes.count) &&
           SG_RESERVE_ZEROED(allocator, to->timers.nodes, from->timers.nodes.count) &&
           SG_RESERVE_ZEROED(allocator, to->names.entries, from->names.entries.count) &&
           SG_RESERVE_ZEROED(allocator, to->names.buckets, from->names.buckets.count) &&
           SG_RESERVE_ZEROED(allocator, to->segments, from->segments.count);
}

// Rows that lie apart each wait for memory, unless they are asked for early.
static void copy_spans(uint8_t *to, const uint8_t *from, size_t size, const sg_span *spans, size_t count)
{
    enum { AHEAD = 6 };
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count) {
            const size_t first = spans[i].first * size, last = first + size - 1, middle = first + size / 2;
            SG_PREFETCH(to + first), SG_PREFETCH(to + middle), SG_PREFETCH(to + last);
            SG_PREFETCH(from + first), SG_PREFETCH(from + middle), SG_PREFETCH(from + last);
        }
        if (i < AHEAD) continue;
        const sg_span span = spans[i - AHEAD];
        memcpy(to + span.first * size, from + span.first * size, (size_t)(span.end - span.first) * size);
    }
}

static void copy_columns(const copying *job, const sg_class *type, uint32_t index, sg_span known)
{
    uint8_t *to = job->to->rows[type->index].chunks.items[index].data;
    const uint8_t *from = job->from->rows[type->index].chunks.items[index].data;
    const sg_chunk *live = &job->live->rows[type->index].chunks.items[index];
    bool marked = false;
    for (uint32_t c = 0; c < type->column_count; c++) {
        const sg_column *column = &type->columns[c];
        const size_t start = (size_t)column->offset * live->capacity, size = column->size;
        sg_span spans[SG_MAX_SPANS];
        const size_t count =
            size ? sg_chunk_changes(job->live, live, column, job->since.rows, known, spans) : 0;
        if (!job->undo) copy_spans(to + start, from + start, size, spans, count);
        for (size_t i = 0; (job->undo || job->to == job->live) && i < count; i++) {
            const size_t offset = start + spans[i].first * size,
                         rows = (size_t)(spans[i].end - spans[i].first);
            const sg_row first = {type, to, live->capacity, spans[i].first, 0};
            if (!job->undo) {
                sg_rows_mark_written(job->live, &first, column, rows);
                marked = true;
            } else if (sg_undo_copy(job->undo, (sg_undo_target){to, false}, offset, from + offset,
                                    rows * size)) {
                const uint32_t where = type->index << 16 | c,
                               span = (uint32_t)spans[i].first << 16 | spans[i].end;
                sg_undo_add_note(job->undo, (sg_undo_note){{where, index, span}});
            }
        }
    }
    if (marked) *sg_chunk_epoch(to) = job->live->epoch;
}

void sg_store_mark_noted(void *simulations_store, sg_undo_note note)
{
    const sg_store *store = simulations_store;
    const sg_class *type = &store->classes[note.words[0] >> 16];
    const sg_chunk *chunk = &store->rows[type->index].chunks.items[note.words[1]];
    const sg_row first = {type, chunk->data, chunk->capacity, note.words[2] >> 16, 0};
    sg_rows_mark_written(store, &first, &type->columns[note.words[0] & UINT16_MAX],
                         (note.words[2] & UINT16_MAX) - first.index);
    *sg_chunk_epoch(chunk->data) = store->epoch;
}

// A row may change hands, or come back to life, with the same state. Whoever follows the simulation must
// still see it.
static void mark_new_owners(const sg_store *live, const sg_class *type, const sg_chunk *chunk,
                            const sg_chunk *source)
{
    const uint32_t count = chunk->count < source->count ? chunk->count : source->count;
    for (sg_row row = {type, chunk->data, chunk->capacity, 0, 0}; row.index < count; row.index++) {
        if (*sg_row_key(&row) == sg_chunk_keys(source)[row.index]) continue;
        for (uint32_t c = 0; c < type->column_count; c++) (void)sg_row_edit(live, &row, &type->columns[c]);
    }
}

static void copy_keys(const copying *job, const sg_class *type, uint32_t index, const sg_chunk *source)
{
    sg_rows *to = &job->to->rows[type->index];
    sg_chunk chunk = to->chunks.items[index];
    chunk.count = source->count;
    chunk.dead = source->dead;
    chunk.front = source->front;
    if (job->to == job->live) {
        chunk.keys_written = job->live->epoch;
        if (type->tracked_count) mark_new_owners(job->live, type, &to->chunks.items[index], source);
    }
    PUT_ITEMS(job, to->chunks, index, &chunk, 1);
    (void)sg_undo_copy(job->undo, (sg_undo_target){chunk.data, false}, 0, source->data,
                       source->count * sizeof(uint64_t));
}

static void copy_order(const copying *job, sg_rows *to, const sg_rows *from)
{
    PUT_ITEMS(job, to->order, 0, from->order.items, from->used);
    size_t next = from->used;
    for (uint32_t i = 0; i < to->chunks.count; i++)
        if (!to->chunks.items[i].count) PUT_ITEMS(job, to->order, next++, &i, 1);
    PUT(job, to->used, from->used);
    PUT(job, to->live, from->live);
    PUT(job, to->dead, from->dead);
    PUT(job, to->disabled, from->disabled);
}

static void copy_class(const copying *job, const sg_class *type, bool with_structure)
{
    static const sg_chunk none = {0};
    sg_rows *to = &job->to->rows[type->index];
    const sg_rows *from = &job->from->rows[type->index], *live = &job->live->rows[type->index];
    if (!to->used && !from->used) return;
    for (uint32_t i = 0; i < to->chunks.count; i++) {
        const sg_chunk *source = i < from->chunks.count ? &from->chunks.items[i] : &none;
        const uint16_t held = to->chunks.items[i].count;
        if (with_structure &&
            (held != source->count || (held && live->chunks.items[i].keys_written >= job->since.structure)))
            copy_keys(job, type, i, source);
        // Past its own count, the target holds nothing that an epoch speaks for.
        const sg_span known = {held < source->count ? held : source->count, source->count};
        if (source->count) copy_columns(job, type, i, known);
    }
    if (with_structure) copy_order(job, to, from);
}

static size_t clamp_to_page(size_t count, size_t first)
{
    return count <= first ? 0 : count - first < SG_PAGE_SLOTS ? count - first : SG_PAGE_SLOTS;
}

static void copy_slots(const copying *job)
{
    sg_store *to = job->to;
    const sg_store *from = job->from;
    const size_t most = to->slots.count > from->slots.count ? to->slots.count : from->slots.count;
    for (size_t first = 0; first < most; first += SG_PAGE_SLOTS) {
        const size_t slots = clamp_to_page(from->slots.count, first);
        const size_t extras = clamp_to_page(from->extras.count, first);
        // A snapshot may be the larger, and have pages that the simulation lacks.
        if (first / SG_PAGE_SLOTS >= job->live->pages.count) break;
        uint64_t *written = &job->live->pages.items[first / SG_PAGE_SLOTS];
        if (*written < job->since.structure && slots == clamp_to_page(to->slots.count, first) &&
            extras == clamp_to_page(to->extras.count, first))
            continue;
        if (slots) PUT_ITEMS(job, to->slots, first, from->slots.items + first, slots);
        if (extras) PUT_ITEMS(job, to->extras, first, from->extras.items + first, extras);
        if (to == job->live) *written = to->epoch;
    }
    PUT(job, to->slots.count, from->slots.count);
    PUT(job, to->extras.count, from->extras.count);
}

typedef struct paged_array {
    void *to; // the address of the pointer to its items
    const uint8_t *from;
    size_t held, count, size;
} paged_array;

static void copy_items(const copying *job, const paged_array *array, size_t first, size_t end)
{
    if (first < end)
        (void)sg_undo_copy(job->undo, (sg_undo_target){array->to, true}, first * array->size,
                           array->from + first * array->size, (end - first) * array->size);
}

static void copy_written_pages(const copying *job, const paged_array *array, sg_write_map *writes)
{
    enum { PAGE = SG_WRITE_MAP_PAGE_ITEMS, ROUND = PAGE * SG_WRITE_MAP_PAGES };
    const size_t known = !job->since.structure ? 0 : array->held < array->count ? array->held : array->count;
    for (size_t page = 0; page < SG_WRITE_MAP_PAGES && page * PAGE < known; page++) {
        if (writes->written[page] < job->since.structure) continue;
        for (size_t first = page * PAGE; first < known; first += ROUND)
            copy_items(job, array, first, first + PAGE < known ? first + PAGE : known);
        if (job->to == job->live) writes->written[page] = job->live->epoch;
    }
    copy_items(job, array, known, array->count);
    if (job->to == job->live) sg_write_map_mark_range(writes, known, array->count);
}

#define PUT_PAGES(job, member, writes)                                                                       \
    (copy_written_pages(job,                                                                                 \
                        &(paged_array){&(job)->to->member.items, (const uint8_t *)(job)->from->member.items, \
                                       (job)->to->member.count, (job)->from->member.count,                   \
                                       sizeof *(job)->to->member.items},                                     \
                        (job)->live->writes),                                                                \
     PUT(job, (job)->to->member.count, (job)->from->member.count))

static void copy_structure(const copying *job)
{
    sg_store *to = job->to;
    const sg_store *from = job->from;
    copy_slots(job);
    PUT_PAGES(job, labels.nodes, labels.writes);
    PUT(job, to->labels.root, from->labels.root);
    PUT(job, to->labels.first_free, from->labels.first_free);
    PUT_PAGES(job, names.entries, names.entry_writes);
    PUT_PAGES(job, names.buckets, names.bucket_writes);
    PUT(job, to->names.first_free, from->names.first_free);
    PUT_PAGES(job, timers.nodes, timers.writes);
    PUT(job, to->timers.root, from->timers.root);
    PUT(job, to->timers.first_free, from->timers.first_free);
    PUT_ARRAY(job, segments);
    PUT(job, to->first_free, from->first_free);
    PUT(job, to->live, from->live);
    PUT(job, to->dead, from->dead);
    PUT(job, to->disabled, from->disabled);
    PUT(job, to->extras_hash, from->extras_hash);
    const uint64_t stamp = to->schema == from->schema ? from->stamp : 0;
    PUT(job, to->stamp, stamp);
}

static void copy(const copying *job)
{
    sg_store *to = job->to;
    const sg_store *from = job->from;
    const bool with_structure = !same_structure(to, from);
    assert(with_structure ||
           (to->live == from->live && to->dead == from->dead && to->first_free == from->first_free));
    for (size_t c = 0; c < from->schema->classes.count; c++)
        copy_class(job, &job->live->classes[c], with_structure);
    if (with_structure) copy_structure(job);
    PUT_ARRAY(job, actions);
    PUT(job, to->tick, from->tick);
    PUT(job, to->random, from->random);
    SG_VALIDATE(&job->live->unvalidated_copies, from->slots.count, sg_store_compare(to, from));
}

static sg_sync sync_with(const sg_store *snapshot, const sg_store *live)
{
    return snapshot->sync.source == live->identity && snapshot->schema == live->schema ? snapshot->sync
                                                                                       : (sg_sync){0};
}

void sg_store_save(sg_store *snapshot, sg_store *live, sg_undo *undo)
{
    copy(&(copying){snapshot, live, live, sync_with(snapshot, live), undo});
    const uint64_t now = ++live->epoch;
    snapshot->sync = (sg_sync){live->identity, now, now};
}

void sg_store_restore(sg_store *live, const sg_store *snapshot)
{
    copy(&(copying){live, snapshot, live, sync_with(snapshot, live), NULL});
}
