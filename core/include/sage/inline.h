// Private: how an update reaches its own entity's state with no call. Any release may change all of it.
#ifndef SAGE_INLINE_H
#define SAGE_INLINE_H

#include <sage/entity.h>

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

// A simulation starts with this.
typedef struct sg_sim_head {
    const sg_update_owner *updating; // outside updates, one that matches no entity
    uint64_t epoch;                  // the store's, while updates run
    bool frozen;                     // in a batch or restore hook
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
