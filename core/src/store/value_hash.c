// The hash of entities' state: a sum with a term for each behavior of each entity. A chunk caches the hashes
// of its tracked columns, so only rows that were written are read again.
#include "store/store.h"
#include "types/hash_states.h"

// Rows that lie apart are gathered, so that one walk of the field table serves many.
enum { GATHERED_BYTES = 8192, LONGEST_GATHERED_SPAN = 16 };

typedef struct gathered_row {
    uint64_t *cache; // the column's sum, and then each row's hash
    const uint8_t *state;
    const uint64_t *key;
    size_t index;
} gathered_row;

typedef struct column_job {
    const sg_column *column;
    uint64_t seed, sum;
    size_t count, capacity;
    gathered_row rows[SG_HASH_BLOCK];
    _Alignas(uint64_t) uint8_t states[GATHERED_BYTES];
} column_job;

// A dead row has slot zero, and counts for nothing.
SG_INLINE uint64_t term(uint64_t hash, uint32_t slot)
{
    return slot ? sg_mix32(hash ^ (uint64_t)slot * 0xD6E8FEB86659FD93U, 0) : 0;
}

static uint64_t sum_terms(const uint64_t *hashes, const uint64_t *keys, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) sum += term(hashes[i], sg_slot_of(keys[i]));
    return sum;
}

static void flush(column_job *job)
{
    const size_t size = job->column->size;
    for (size_t i = 0; i < job->count; i++) memcpy(job->states + i * size, job->rows[i].state, size);
    uint64_t hashes[SG_HASH_BLOCK];
    sg_hash_states(job->column->type, job->states, job->count, job->seed, hashes);
    for (size_t i = 0; i < job->count; i++) {
        const gathered_row row = job->rows[i];
        const uint32_t slot = sg_slot_of(*row.key);
        const uint64_t change = term(hashes[i], slot) - term(row.cache[1 + row.index], slot);
        row.cache[1 + row.index] = hashes[i];
        row.cache[0] += change;
        job->sum += change;
    }
    job->count = 0;
}

static const uint8_t *state_at(const column_job *job, const sg_chunk *chunk, uint32_t index)
{
    return sg_row_state(&(sg_row){NULL, chunk->data, chunk->capacity, index, 0}, job->column);
}

static void gather(column_job *job, const sg_chunk *chunk, uint64_t *cache, sg_span span)
{
    const size_t size = job->column->size;
    for (uint32_t index = span.first; index < span.end; index++) {
        if (job->count == job->capacity) flush(job);
        const gathered_row row = {cache, state_at(job, chunk, index), sg_chunk_keys(chunk) + index, index};
        SG_PREFETCH(cache + 1 + index), SG_PREFETCH(row.key);
        SG_PREFETCH(row.state), SG_PREFETCH(row.state + size / 2), SG_PREFETCH(row.state + size - 1);
        job->rows[job->count++] = row;
    }
}

// Returns the sum of the rows' terms. `kept` may be NULL.
static uint64_t hash_span(const column_job *job, const sg_chunk *chunk, sg_span span, uint64_t *kept)
{
    uint64_t sum = 0, scratch[SG_HASH_BLOCK];
    for (uint32_t first = span.first; first < span.end; first += SG_HASH_BLOCK) {
        const size_t count = span.end - first < SG_HASH_BLOCK ? span.end - first : SG_HASH_BLOCK;
        uint64_t *hashes = kept ? kept + first : scratch;
        sg_hash_states(job->column->type, state_at(job, chunk, first), count, job->seed, hashes);
        sum += sum_terms(hashes, sg_chunk_keys(chunk) + first, count);
    }
    return sum;
}

static void hash_changes(column_job *job, const sg_store *store, const sg_chunk *chunk, uint64_t *cache,
                         uint64_t since)
{
    const uint64_t *keys = sg_chunk_keys(chunk);
    if (chunk->keys_written >= since) cache[0] = sum_terms(cache + 1, keys, chunk->count);
    job->sum += cache[0];
    sg_span spans[SG_MAX_SPANS];
    const sg_span all = {chunk->count, chunk->count};
    for (size_t i = 0, count = sg_chunk_changes(store, chunk, job->column, since, all, spans); i < count;
         i++) {
        const size_t first = spans[i].first, rows = spans[i].end - first;
        if (rows <= LONGEST_GATHERED_SPAN && job->capacity) {
            gather(job, chunk, cache, spans[i]);
            continue;
        }
        const uint64_t before = sum_terms(cache + 1 + first, keys + first, rows);
        const uint64_t change = hash_span(job, chunk, spans[i], cache + 1) - before;
        cache[0] += change;
        job->sum += change;
    }
}

// Unless `cached`, it reads every row.
static uint64_t hash_class(const sg_store *store, bool cached, const sg_class *type)
{
    const sg_rows *rows = &store->rows[type->index];
    size_t tracked = 0;
    column_job job;
    job.sum = job.count = 0;
    for (uint32_t c = 0; c < type->column_count; c++) {
        const sg_column *column = job.column = &type->columns[c];
        if (!column->size) continue;
        job.seed = sg_mix64(type->name_hash, c);
        job.capacity =
            GATHERED_BYTES / column->size < SG_HASH_BLOCK ? GATHERED_BYTES / column->size : SG_HASH_BLOCK;
        for (uint32_t i = 0; i < rows->used; i++) {
            const sg_chunk *chunk = sg_chunk_in_order(rows, i);
            const sg_chunk_header *header = sg_chunk_header_of(chunk->data);
            if (cached && column->epochs && header->hashes)
                hash_changes(&job, store, chunk, header->hashes + tracked * (chunk->capacity + 1U),
                             header->hashed);
            else
                job.sum += hash_span(&job, chunk, (sg_span){0, chunk->count}, NULL);
        }
        if (job.count) flush(&job);
        tracked += column->epochs != 0;
    }
    return job.sum;
}

// A chunk that gets no memory for its cache is read whole.
static void make_caches(sg_store *store, const sg_class *type)
{
    const sg_rows *rows = &store->rows[type->index];
    for (uint32_t i = 0; type->tracked_count && i < rows->used; i++) {
        const sg_chunk *chunk = sg_chunk_in_order(rows, i);
        sg_chunk_header *header = sg_chunk_header_of(chunk->data);
        if (header->hashes) continue;
        header->hashes = sage_allocate(
            &store->allocator, (size_t)type->tracked_count * (chunk->capacity + 1U), sizeof *header->hashes);
        header->hashed = 0;
    }
}

bool sg_action_is_idle(const sage_action_state *state)
{
    return state->x == 0 && state->y == 0 && !state->down && !state->pressed && !state->released;
}

static uint64_t finish(const sg_store *store, uint64_t hash, uint64_t sum)
{
    const sage_schema *schema = store->schema;
    hash = sg_mix64(sg_mix64(sg_mix64(hash, store->tick), store->random), sum);
    for (size_t i = 0; i < store->actions.count; i++) {
        if (sg_action_is_idle(&store->actions.items[i])) continue;
        const sg_event_info *action = &schema->events.items[schema->actions.items[i % schema->actions.count]];
        hash = sg_mix64(sg_mix64(hash, action->name_hash), i / schema->actions.count);
        hash = sage_hash_value(hash, sg_action_state_type, &store->actions.items[i]);
    }
    return hash;
}

uint64_t sg_store_hash_values(sg_store *store, uint64_t hash, uint64_t next_epoch)
{
    uint64_t sum = 0;
    for (size_t c = 0; c < store->schema->classes.count; c++) {
        const sg_rows *rows = &store->rows[c];
        if (!rows->used) continue;
        make_caches(store, &store->classes[c]);
        sum += hash_class(store, true, &store->classes[c]);
        for (uint32_t i = 0; i < rows->used; i++)
            sg_chunk_header_of(sg_chunk_in_order(rows, i)->data)->hashed = next_epoch;
    }
    return finish(store, hash, sum);
}

uint64_t sg_store_hash_values_afresh(const sg_store *store, uint64_t hash)
{
    uint64_t sum = 0;
    for (size_t c = 0; c < store->schema->classes.count; c++)
        if (store->rows[c].used) sum += hash_class(store, false, &store->classes[c]);
    return finish(store, hash, sum);
}
