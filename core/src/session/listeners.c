#include "session/listeners.h"

// A correction often moves an event by a tick or two. It is still the same event.
enum { TICK_SLACK = 3 };

// A correction also changes what is measured, such as a position or an impulse. So an event is known by what
// it names: ids, strings, enums, flags, and small numbers such as a player's.
static uint64_t hash_names(uint64_t hash, const sage_type *type, const uint8_t *value)
{
    for (const sage_field *field = type->fields; field && field->name; field++) {
        for (uint32_t i = 0; i < (field->count ? field->count : 1); i++)
            hash = hash_names(hash, field->type, value + field->offset + (size_t)i * field->size);
    }
    switch (type->kind) {
    case SAGE_KIND_STRING: return sage_hash_string(hash, (const char *)value);
    case SAGE_KIND_BOOL:
    case SAGE_KIND_U8:
    case SAGE_KIND_ENUM:
    case SAGE_KIND_ID: return sage_hash_value(hash, type, value);
    default: return hash;
    }
}

static uint64_t identity_of(const sage_schema *schema, const sg_record *record)
{
    const sage_event event = sg_record_event(schema, record);
    uint64_t hash = sage_hash_u64(sage_hash_u64(record->type, event.sender), event.target);
    if (event.target_name) hash = sage_hash_string(hash, event.target_name);
    return event.type->payload ? hash_names(hash, event.type->payload, event.payload) : hash;
}

bool sg_hearsay_doubt(sg_hearsay *hearsay, const sage_allocator *allocator, uint64_t tick)
{
    sg_pairs *doubted = &hearsay->doubted;
    size_t kept = 0;
    for (size_t i = 0; i < doubted->count; i++) {
        const sg_pair pair = doubted->items[i];
        if (pair.value && pair.value + TICK_SLACK > tick) doubted->items[kept++] = pair;
    }
    doubted->count = kept;
    if (!SG_RESERVE_MORE(allocator, *doubted, hearsay->heard.count)) return false;
    for (size_t i = 0; i < hearsay->heard.count; i++)
        if (hearsay->heard.items[i].value > tick) SG_PUSH(*doubted) = hearsay->heard.items[i];
    hearsay->heard.count = 0;
    return sg_pairs_sort(allocator, doubted);
}

// Equal keys are claimed from the front, so the first unclaimed one can be found by halving too.
static bool claim(sg_pairs *doubted, uint64_t identity, uint64_t tick)
{
    const uint64_t key = sage_hash_u64(identity, tick);
    size_t low = 0;
    for (size_t high = doubted->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const sg_pair pair = doubted->items[middle];
        if (pair.key < key || (pair.key == key && !pair.value))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == doubted->count || doubted->items[low].key != key) return false;
    doubted->items[low].value = 0;
    return true;
}

static bool claim_nearest(sg_pairs *doubted, uint64_t identity, uint64_t tick)
{
    if (claim(doubted, identity, tick)) return true;
    for (uint64_t gap = 1; gap <= TICK_SLACK; gap++)
        if (claim(doubted, identity, tick - gap) || claim(doubted, identity, tick + gap)) return true;
    return false;
}

bool sg_hearsay_sift(sg_hearsay *hearsay, const sage_bus *bus, const sg_queue *events, uint64_t tick)
{
    if (!SG_RESERVE_MORE(&bus->allocator, hearsay->heard, events->count) ||
        !SG_RESERVE_MORE(&bus->allocator, hearsay->news.bytes, events->bytes.count))
        return false;
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(events, &offset));) {
        const uint64_t identity = identity_of(bus->schema, record);
        if (!claim_nearest(&hearsay->doubted, identity, tick))
            sg_queue_add_record(&hearsay->news, record, record->flags);
        SG_PUSH(hearsay->heard) = (sg_pair){sage_hash_u64(identity, tick), tick};
    }
    return true;
}

bool sg_events_pass_on(sage_bus *bus, const sg_queue *events)
{
    if (!SG_RESERVE_MORE(&bus->allocator, bus->waiting.bytes, events->bytes.count)) return false;
    sg_queue_add_all(&bus->waiting, events);
    return true;
}

void sg_hearsay_settle(sg_hearsay *hearsay, uint64_t confirmed_tick)
{
    sg_pairs *heard = &hearsay->heard;
    if (!heard->count || heard->items[heard->count / 2].value > confirmed_tick) return;
    const size_t settled = heard->count / 2 + 1;
    heard->count -= settled;
    memmove(heard->items, heard->items + settled, heard->count * sizeof *heard->items);
}

void sg_hearsay_clear(sg_hearsay *hearsay)
{
    hearsay->heard.count = hearsay->doubted.count = 0;
    sg_queue_clear(&hearsay->news);
}

void sg_hearsay_free(sg_hearsay *hearsay, const sage_allocator *allocator)
{
    sage_free(allocator, hearsay->heard.items);
    sage_free(allocator, hearsay->doubted.items);
    sage_free(allocator, hearsay->news.bytes.items);
}
