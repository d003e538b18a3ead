// The hash of who exists, in what order, and with what extras. It reads names rather than indices and ids
// rather than serials, so that how the store came to be does not show in it.
//
// The order's hash is a polynomial, so that of a whole follows from those of its segments, wherever they are
// cut. A despawn spoils only its own segment.
#include "store/store.h"

enum { SEGMENT_ENTITIES = 256 };
#define BASE 0x9E3779B97F4A7C15U

uint64_t sg_label_hash(const sg_store *store, sage_id id, uint32_t node)
{
    const sg_name *name = sg_label_name(store, node);
    return sg_mix64(sage_hash_string(name->kind, name->text), id);
}

uint64_t sg_timer_hash(const sg_store *store, sage_id id, uint32_t node)
{
    const sg_item *timer = &sg_node_at(&store->timers, node)->item;
    const uint64_t event = store->schema->events.items[timer->detail].name_hash;
    return sg_mix64(sg_mix64(sg_mix64(event, timer->group), timer->value), id);
}

uint64_t sg_disabled_hash(sage_id id, uint64_t mask)
{
    return mask ? sg_mix64(sg_mix64(UINT64_MAX, mask), id) : 0;
}

uint64_t sg_store_hash_free_ids(const sg_store *store)
{
    uint64_t sum = 0;
    for (uint32_t slot = store->first_free; slot; slot = store->slots.items[slot].location)
        sum += sg_free_slot_hash(slot, store->slots.items[slot]);
    return sum;
}

void sg_segments_spoil(sg_store *store, uint64_t key)
{
    sg_segment *segment = store->segments.items;
    size_t count = store->segments.count;
    if (key >= segment[count - 1].end) return;
    for (; count > 1; count -= count / 2) segment += segment[count / 2 - 1].end <= key ? count / 2 : 0;
    segment->spoiled = true;
}

// Of up to a segment's worth of the next entities below `end`.
static sg_segment hash_segment(sg_merge *merge, uint64_t end)
{
    const sg_store *store = merge->store;
    uint64_t keys[SEGMENT_ENTITIES];
    const size_t count = sg_merge_take(merge, end, keys, SEGMENT_ENTITIES);
    sg_segment segment = {.end = end, .power = 1, .count = (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = sg_slot_of(keys[i]);
        const sg_class *type = &store->classes[store->slots.items[slot].tag & SG_NO_CLASS];
        segment.hash = segment.hash * BASE + sg_mix64(type->name_hash, sg_id_in_slot(store, slot));
        segment.power *= BASE;
    }
    if (count && end == UINT64_MAX) segment.end = sg_first_key((keys[count - 1] >> SG_SLOT_BITS) + 1);
    return segment;
}

static sg_segment join(sg_segment first, sg_segment second)
{
    return (sg_segment){.end = second.end,
                        .hash = first.hash * second.power + second.hash,
                        .power = first.power * second.power,
                        .count = first.count + second.count};
}

// Needs room for one more.
static void keep(sg_store *store, sg_segment segment)
{
    const size_t count = store->segments.count;
    if (count && store->segments.items[count - 1].count + segment.count <= SEGMENT_ENTITIES)
        store->segments.items[count - 1] = join(store->segments.items[count - 1], segment);
    else
        SG_PUSH(store->segments) = segment;
}

static void seek(sg_merge *merge, uint64_t key)
{
    merge->count = 0;
    sg_merge_add_group(merge, merge->store->schema->every_class, key);
}

static uint64_t finish(const sg_store *store, sg_segment order)
{
    const uint64_t ids = (uint64_t)store->slots.count << 32 | store->first_free;
    return sg_mix64(sg_mix64(sg_mix64(sg_mix64(0, order.count), order.hash), ids), store->extras_hash);
}

uint64_t sg_store_hash_structure(sg_store *store, sg_source *heap)
{
    sg_merge merge = {store, heap, 0};
    sg_segment whole = {.power = 1};
    const size_t count = store->segments.count;
    store->segments.count = 0;
    bool in_place = false; // the merge has reached the end of `whole`
    for (size_t i = 0; i < count; i++) {
        sg_segment segment = store->segments.items[i];
        if (segment.spoiled && !in_place) seek(&merge, whole.end);
        in_place = segment.spoiled;
        if (segment.spoiled) segment = hash_segment(&merge, segment.end);
        keep(store, segment);
        whole = join(whole, segment);
    }
    if (!in_place) seek(&merge, whole.end);
    // With no memory to keep a segment, it and those after it are worked out again next time.
    for (bool room = true; merge.count;) {
        const sg_segment segment = hash_segment(&merge, UINT64_MAX);
        room = room && SG_RESERVE_MORE(&store->allocator, store->segments, 1);
        if (room) keep(store, segment);
        whole = join(whole, segment);
    }
    return finish(store, whole);
}

uint64_t sg_store_hash_structure_afresh(const sg_store *store, sg_source *heap)
{
    sg_merge merge = {store, heap, 0};
    sg_segment whole = {.power = 1};
    for (seek(&merge, 0); merge.count;) whole = join(whole, hash_segment(&merge, UINT64_MAX));
    return finish(store, whole);
}
