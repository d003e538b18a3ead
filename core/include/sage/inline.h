// Private: how an update reaches its own state, emits and walks runs with no call. Any release may change all
// of it.
#ifndef SAGE_INLINE_H
#define SAGE_INLINE_H

#include <sage/entity.h>

#include <string.h>

SAGE_BEGIN_DECLS

// Where a class keeps a behavior in a chunk. Offsets are in bytes for each row of the chunk's capacity.
typedef struct sg_column_layout {
    const sage_behavior *behavior; // NULL ends a class's list
    uint32_t offset, size;
    uint32_t epochs; // the offset of its rows' write epochs, or zero if writes are not tracked
    bool needed;     // by a library behavior of the class, which may have to hear of a write
} sg_column_layout;

// The entity and behavior of one ordinary update.
typedef struct sg_update_owner {
    sage_id id;
    uint8_t *data;
    const sg_column_layout *layouts;
    uint16_t capacity, index, class_index, column;
} sg_update_owner;

// A waiting event. Followed by the payload, then the sender's name and the target's if there are any.
typedef struct sg_record {
    sage_id sender, target;
    uint16_t type, flags;
    uint32_t size; // of the whole, a multiple of eight
} sg_record;

// Records, end to end.
typedef struct sg_queue {
    struct {
        uint8_t *items;
        size_t count, capacity;
    } bytes;
    size_t count;
    size_t outside_only; // records that no entity will hear
} sg_queue;

#define SG_SLOT_BITS 24
#define SG_SLOT_MASK ((1U << SG_SLOT_BITS) - 1)

// What only some entities have.
typedef struct sg_extras {
    uint32_t labels, timers; // the first of its nodes in each tree
    uint64_t disabled;       // a mask of columns
} sg_extras;

typedef struct sg_extras_array {
    sg_extras *items;
    size_t count, capacity;
} sg_extras_array;

// An event type that was emitted lately, and whose payloads need no checking.
typedef struct sg_known_event {
    const sage_event_type *type;
    uint64_t kinds[2]; // the type, flags and size of its record: as a broadcast, and with a target
    uint32_t size;     // of its payload
    uint32_t unheard;  // 1 if no class hears it, else 0
} sg_known_event;
#define SG_KNOWN_EVENTS 64

// All that decides whether an emit is only an append. Most points into the simulation or its bus.
typedef struct sg_outlet {
    sg_queue *queue;
    const uint32_t *inside;
    const uint64_t *lagging_key; // UINT64_MAX unless batches lag
    const sg_extras_array *extras;
    size_t max_events;
    struct sg_journal *const *journal;
    struct sg_driver *const *driver;
    sg_known_event events[SG_KNOWN_EVENTS];
} sg_outlet;

// A simulation starts with this.
typedef struct sg_sim_head {
    const sg_update_owner *updating; // outside updates, one that matches no entity
    uint64_t epoch;                  // the store's, while updates run
    bool frozen;                     // in a batch or restore hook
    sg_outlet outlet;
} sg_sim_head;

static inline const sg_sim_head *sg_head_of(const sage_sim *sim)
{
    return (const sg_sim_head *)(const void *)sim;
}

// NULL unless the entity's update is running, and it has the behavior.
static inline const sg_column_layout *sg_own_layout(sage_entity entity, const sage_behavior *behavior)
{
    if (!entity.sim || sg_head_of(entity.sim)->updating->id != entity.id) return NULL;
    const sg_column_layout *layout = sg_head_of(entity.sim)->updating->layouts;
    for (; layout->behavior != behavior; layout++)
        if (!layout->behavior) return NULL;
    return layout;
}

static inline void *sg_own_state(const sage_sim *sim, const sg_column_layout *layout)
{
    const sg_update_owner *own = sg_head_of(sim)->updating;
    return own->data + (size_t)layout->offset * own->capacity + (size_t)layout->size * own->index;
}

// The low bits of the epoch in which each row of a column was last handed out for writing.
static inline uint16_t *sg_row_epochs(uint8_t *data, size_t capacity, uint32_t offset)
{
    return (uint16_t *)(void *)(data + offset * capacity);
}

// The latest such epoch of any row in a chunk.
static inline uint64_t *sg_chunk_epoch(uint8_t *data)
{
    return (uint64_t *)(void *)data - 1;
}

static inline void sg_own_mark_written(const sage_sim *sim, const sg_column_layout *layout)
{
    const sg_sim_head *head = sg_head_of(sim);
    const sg_update_owner own = *head->updating;
    const uint64_t epoch = head->epoch;
    if (!layout->epochs) return;
    sg_row_epochs(own.data, own.capacity, layout->epochs)[own.index] = (uint16_t)epoch;
    *sg_chunk_epoch(own.data) = epoch;
}

static inline const void *sg_entity_get_inline(sage_entity entity, const sage_behavior *behavior)
{
    const sg_column_layout *layout = sg_own_layout(entity, behavior);
    return layout ? sg_own_state(entity.sim, layout) : sage_entity_get(entity, behavior);
}

static inline void *sg_entity_mutate_inline(sage_entity entity, const sage_behavior *behavior)
{
    const sg_column_layout *layout = sg_own_layout(entity, behavior);
    if (!layout || behavior->library || sg_head_of(entity.sim)->frozen)
        return sage_entity_mutate(entity, behavior);
    sg_own_mark_written(entity.sim, layout);
    return sg_own_state(entity.sim, layout);
}

// Declarations lie side by side, and each is longer than two pointers.
static inline size_t sg_known_event_index(const sage_event_type *type)
{
    return (uintptr_t)type / (2 * sizeof(void *)) % SG_KNOWN_EVENTS;
}

// Queues a record and returns the room for its payload, or NULL if the queue is full.
static inline void *sg_outlet_append(const sg_outlet *outlet, const sg_known_event *known, sage_id sender,
                                     sage_id target, bool targeted, size_t payload_size)
{
    sg_queue *queue = outlet->queue;
    const size_t offset = queue->bytes.count;
    const size_t end = offset + (sizeof(sg_record) + payload_size + 7) / 8 * 8;
    if (end > queue->bytes.capacity || queue->count >= outlet->max_events) return NULL;
    sg_record *record = (sg_record *)(void *)(queue->bytes.items + offset);
    const uint64_t kind = known->kinds[targeted];
    queue->bytes.count = end;
    queue->count++;
    if (!targeted) queue->outside_only += known->unheard;
    record->sender = sender;
    record->target = target;
    memcpy((char *)record + offsetof(sg_record, type), &kind, sizeof kind);
#ifdef __GNUC__
    __builtin_prefetch((char *)record + 1024);
#endif
    return record + 1;
}

#define SG_SMALL_PAYLOAD 32

// A payload has probably just been built, member by member. A load that spans several recent stores has to
// wait for them all, so this reads a word at a time.
static inline void *sg_payload_copy(void *to, const void *from, size_t size)
{
    if (size % 4 || size > SG_SMALL_PAYLOAD) return memcpy(to, from, size);
    for (size_t at = 0; at < size; at += 4) memcpy((char *)to + at, (const char *)from + at, 4);
    return to;
}

// sage_entity_emit or sage_entity_send, for a payload whose size the compiler knows.
static inline sage_status sg_emit_inline(sage_entity self, sage_id target, bool targeted,
                                         const sage_event_type *type, const void *payload, size_t size)
{
    const sg_sim_head *head = sg_head_of(self.sim);
    if (head && !head->frozen) {
        const sg_outlet *outlet = &head->outlet;
        const sg_known_event *known = &outlet->events[sg_known_event_index(type)];
        const size_t slot = self.id & SG_SLOT_MASK;
        const bool plain = known->type == type && known->size == size && *outlet->lagging_key == UINT64_MAX &&
                           (*outlet->inside || (!*outlet->journal && !*outlet->driver)) &&
                           (slot >= outlet->extras->count || !outlet->extras->items[slot].labels);
        void *room = plain ? sg_outlet_append(outlet, known, self.id, target, targeted, size) : NULL;
        if (room && size) sg_payload_copy(room, payload, size);
        if (room) return SAGE_OK;
    }
    // If only a copy's address is passed on, the lines above can take the payload from registers.
    uint64_t copy[SG_SMALL_PAYLOAD / 8];
    if (size && size <= sizeof copy) payload = sg_payload_copy(copy, payload, size);
    return targeted ? sage_entity_send(self, target, type, payload) : sage_entity_emit(self, type, payload);
}

// How far a loop has got in a run. It is apart from the run so that it can stay in registers.
typedef struct sg_run_place {
    const uint64_t *changes;
    uint64_t seen;
    size_t next, count;
} sg_run_place;

// Moves past the next entity that still matches. False at the end.
static inline bool sg_run_advance(sage_run *run, sg_run_place *place)
{
    for (;;) {
        if (place->next == place->count) {
            if (!sage_run_next(run)) return false;
            const sg_run_place first = {run->changes, run->seen, 0, run->count};
            *place = first;
        }
        const size_t index = place->next++;
        if (*place->changes == place->seen || sage_run_refresh(run, index)) return true;
    }
}

SAGE_END_DECLS

#endif
