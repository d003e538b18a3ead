#include "session/event_filter.h"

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

static uint64_t identity_of(const sg_record *record, sage_event event)
{
    uint64_t hash = sage_hash_u64(sage_hash_u64(record->type, event.sender), event.target);
    if (event.type->command && event.sender_name) hash = sage_hash_string(hash, event.sender_name);
    if (event.target_name) hash = sage_hash_string(hash, event.target_name);
    return event.type->payload ? hash_names(hash, event.type->payload, event.payload) : hash;
}

bool sg_event_filter_undo(sg_event_filter *filter, const sage_allocator *allocator, uint64_t tick)
{
    sg_pairs *undone = &filter->undone;
    size_t kept = 0;
    for (size_t i = 0; i < undone->count; i++) {
        const sg_pair pair = undone->items[i];
        if (pair.value && pair.value + TICK_SLACK > tick) undone->items[kept++] = pair;
    }
    undone->count = kept;
    if (!SG_RESERVE_MORE(allocator, *undone, filter->heard.count)) return false;
    for (size_t i = 0; i < filter->heard.count; i++)
        if (filter->heard.items[i].value > tick) SG_PUSH(*undone) = filter->heard.items[i];
    filter->heard.count = 0;
    return sg_pairs_sort(allocator, undone);
}

// Equal keys are claimed from the front, so the first unclaimed one can be found by halving too.
static bool claim(sg_pairs *undone, uint64_t identity, uint64_t tick)
{
    const uint64_t key = sage_hash_u64(identity, tick);
    size_t low = 0;
    for (size_t high = undone->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const sg_pair pair = undone->items[middle];
        if (pair.key < key || (pair.key == key && !pair.value))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == undone->count || undone->items[low].key != key) return false;
    undone->items[low].value = 0;
    return true;
}

static bool claim_nearest(sg_pairs *undone, uint64_t identity, uint64_t tick)
{
    if (claim(undone, identity, tick)) return true;
    for (uint64_t gap = 1; gap <= TICK_SLACK; gap++)
        if (claim(undone, identity, tick - gap) || claim(undone, identity, tick + gap)) return true;
    return false;
}

bool sg_event_filter_add(sg_event_filter *filter, const sage_bus *bus, const sg_queue *events, uint64_t tick,
                         int player)
{
    if (!SG_RESERVE_MORE(&bus->allocator, filter->heard, events->count) ||
        !SG_RESERVE_MORE(&bus->allocator, filter->pending.bytes, events->bytes.count))
        return false;
    size_t offset = 0;
    for (const sg_record *record; (record = sg_queue_next(events, &offset));) {
        const sage_event event = sg_record_event(bus->schema, record);
        if (event.type->command && sage_event_player(&event) == player) continue;
        const uint64_t identity = identity_of(record, event);
        if (!claim_nearest(&filter->undone, identity, tick))
            sg_queue_add_record(&filter->pending, record, record->flags);
        SG_PUSH(filter->heard) = (sg_pair){sage_hash_u64(identity, tick), tick};
    }
    return true;
}

bool sg_events_pass_on(sage_bus *bus, const sg_queue *events)
{
    if (!SG_RESERVE_MORE(&bus->allocator, bus->waiting.bytes, events->bytes.count)) return false;
    sg_queue_add_all(&bus->waiting, events);
    return true;
}

void sg_event_filter_confirm(sg_event_filter *filter, uint64_t confirmed_tick)
{
    sg_pairs *heard = &filter->heard;
    if (!heard->count || heard->items[heard->count / 2].value > confirmed_tick) return;
    const size_t confirmed = heard->count / 2 + 1;
    heard->count -= confirmed;
    memmove(heard->items, heard->items + confirmed, heard->count * sizeof *heard->items);
}

void sg_event_filter_clear(sg_event_filter *filter)
{
    filter->heard.count = filter->undone.count = 0;
    sg_queue_clear(&filter->pending);
}

void sg_event_filter_free(sg_event_filter *filter, const sage_allocator *allocator)
{
    sage_free(allocator, filter->heard.items);
    sage_free(allocator, filter->undone.items);
    sage_free(allocator, filter->pending.bytes.items);
}
