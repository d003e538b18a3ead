// Batch updates and handlers work on a run of one class's entities, in a loop the compiler can vectorize.
//
// A batch sees those entities' own state, the tick and the step length. It may emit and ask for their
// despawn, and nothing else. In return the simulation may split and order runs as it likes: the result is
// the same as for one entity at a time in insertion order. A batch handler cannot consume.
#ifndef SAGE_BATCH_H
#define SAGE_BATCH_H

#include <sage/game.h>

SAGE_BEGIN_DECLS

// The simulation's tick, as sage_sim_tick gives it.
SAGE_API uint64_t sage_batch_tick(const sage_batch *batch);
// The length of a step in seconds.
SAGE_API float sage_batch_dt(const sage_batch *batch);
// An entity's id. `index` counts from the start of the run, as in the states passed to the callback.
SAGE_API sage_id sage_batch_id(const sage_batch *batch, size_t index);
// The same run of another behavior's states, to read, or NULL if the class lacks it.
SAGE_API const void *sage_batch_get(const sage_batch *batch, const sage_behavior *behavior);
// The same for writing. A library behavior's are refused, with NULL and a failure: see sage_batch_nodes.
SAGE_API void *sage_batch_states(sage_batch *batch, const sage_behavior *behavior);

// Broadcasts from one entity of the run. Fails as sage_entity_emit does, or with INVALID past the run.
SAGE_API sage_status sage_batch_emit(sage_batch *batch, size_t index, const sage_event_type *type,
                                     const void *payload);
// The same, to one target, and fails in the same ways.
SAGE_API sage_status sage_batch_send(sage_batch *batch, size_t index, sage_id target,
                                     const sage_event_type *type, const void *payload);

// Despawns the entity once every update of the step has run or, from a handler, once everyone has heard
// the event. Requests apply in insertion order. Fails with INVALID or MEMORY.
SAGE_API sage_status sage_batch_despawn(sage_batch *batch, size_t index);
// Reports that the batch failed for one entity, as sage_entity_fail does.
SAGE_API void sage_batch_fail(sage_batch *batch, size_t index, const char *format, ...) SAGE_PRINTF(3);

// One field of a struct gaining a multiple of another. Both are floats, vectors or arrays of floats.
typedef struct sage_scaled_add {
    size_t stride;   // bytes in a struct
    size_t to, from; // offsets of the two fields
    size_t size;     // bytes in each
    float scale;
    bool bounded; // whether each sum goes through sage_clampf
    float low, high;
} sage_scaled_add;

// Does `to += from * scale` in each of `count` structs, with the widest vectors that the processor has and
// the same bits as the plain loop. SAGE_ADD_SCALED fills in the layout.
SAGE_API void sage_add_scaled(void *states, size_t count, const sage_scaled_add *add);

SAGE_END_DECLS

#endif
