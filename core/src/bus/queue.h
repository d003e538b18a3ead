// Waiting events. Their layout is in sage/inline.h.
#ifndef SAGE_BUS_QUEUE_H
#define SAGE_BUS_QUEUE_H

#include "base/copy.h"
#include "schema/schema.h"

enum {
    // Who has yet to hear it. A restore takes events from entities and leaves them to the outside.
    SG_FOR_ENTITIES = 1,
    SG_FOR_OUTSIDE = 2,
    SG_OWN = 4, // emitted through the simulation, which takes it along when it detaches
    SG_TO_ID = 8,
    SG_TO_NAME = 16,
    SG_NAMED_SENDER = 32,
    SG_LIVE = 64, // it came from outside a session or replay, and is no part of any step
};

SG_INLINE size_t sg_record_size(size_t body)
{
    return (sizeof(sg_record) + body + 7) & ~(size_t)7;
}

SG_INLINE sg_record *sg_record_at(const sg_queue *queue, size_t offset)
{
    return (sg_record *)(void *)(queue->bytes.items + offset);
}

SG_INLINE const sg_record *sg_record_after(const sg_record *record, size_t bytes)
{
    return (const void *)((const char *)record + bytes);
}

// The type, flags and size as one number, to compare at once.
SG_INLINE uint64_t sg_record_kind(const sg_record *record)
{
    uint64_t kind;
    _Static_assert(sizeof *record - offsetof(sg_record, type) == sizeof kind, "they end a record");
    memcpy(&kind, (const char *)record + offsetof(sg_record, type), sizeof kind);
    return kind;
}

// NULL at the end.
SG_INLINE sg_record *sg_queue_next(const sg_queue *queue, size_t *offset)
{
    if (*offset == queue->bytes.count) return NULL;
    sg_record *record = sg_record_at(queue, *offset);
    *offset += record->size;
    return record;
}

SG_INLINE void sg_queue_clear(sg_queue *queue)
{
    queue->bytes.count = queue->count = queue->outside_only = 0;
}

// Adds an event with the given audience, and SG_TO_ID if it is `targeted` and has no target name.
bool sg_queue_add(sg_queue *queue, const sage_allocator *allocator, const sg_event_info *info,
                  const sage_event *event, bool targeted, unsigned flags);
// Adds a record under new flags, in reserved room. It may lie further on in the same queue.
void sg_queue_add_record(sg_queue *queue, const sg_record *record, unsigned flags);
// Adds all of another queue, in reserved room.
void sg_queue_add_all(sg_queue *queue, const sg_queue *from);
sage_event sg_record_event(const sage_schema *schema, const sg_record *record);

// The form that snapshots and recordings store. Reading fails on anything that emitting would refuse.
void sg_event_write(sage_writer *writer, const sage_event *event, bool targeted);
typedef struct sg_stored_event {
    sage_event event;
    const sg_event_info *info;
    bool targeted;
    _Alignas(uint64_t) uint8_t payload[SAGE_MAX_PAYLOAD_SIZE];
} sg_stored_event;
void sg_event_read(sage_reader *reader, const sage_schema *schema, const sg_mappings *mappings,
                   sg_stored_event *stored);

// Refuses a bad payload or name.
sage_status sg_event_check(const sg_event_info *info, const sage_event *event, sage_error *error);

#endif
