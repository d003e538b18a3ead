// For code that hosts a simulation, as the engine does: its own failures, whole columns of state, and
// snapshots put together from another format.
#ifndef SG_INTERNAL_HOSTING_H
#define SG_INTERNAL_HOSTING_H

#include <sage/internal/base.h>
#include <sage/system.h>

SAGE_BEGIN_DECLS

// The accumulator behind sage_sim_advance, for hosts that run the steps themselves.
typedef struct sg_clock {
    uint32_t step_rate, max_steps; // zero means the default
    double fraction;
} sg_clock;
// Fails with INVALID for negative or non-finite time.
SG_SHARED sage_status sg_clock_advance(sg_clock *clock, double elapsed_seconds, sage_advance *result,
                                       sage_error *error);

// Keeps and logs a failure as the core's own calls do, and returns `status`.
SG_SHARED sage_status sg_sim_raise(sage_sim *sim, sage_status status, const char *format, ...) SAGE_PRINTF(3);
// True while a behavior or system is running, so that a change is the simulation's own.
SG_SHARED bool sg_sim_is_inside(const sage_sim *sim);
// True inside any callback, where stepping, draining, snapshots and attaching are refused.
SG_SHARED bool sg_bus_is_busy(const sage_bus *bus);
// True in a match that stays in one level.
SG_SHARED bool sg_sim_is_held_to_level(const sage_sim *sim);

// These read and change the pass limit of the bus that delivers for this one. It must not be zero.
SG_SHARED uint32_t sg_bus_pass_limit(const sage_bus *bus);
SG_SHARED void sg_bus_set_pass_limit(sage_bus *bus, uint32_t limit);

// The low bits of an id: small, dense, and unique among live entities, so good for indexing side tables.
static inline uint32_t sg_id_slot(sage_id id)
{
    return (uint32_t)(id & 0xFFFFFFU);
}

// sage_entity_mutate, for a library behavior's own code.
SG_SHARED void *sg_entity_mutate(sage_entity entity, const sage_behavior *behavior);

// The same if that is all that a write takes: a behavior or system is running, and no other library behavior
// of the class needs this one. Otherwise NULL, with no failure.
SG_SHARED void *sg_entity_mutate_alone(sage_entity entity, const sage_behavior *behavior);

// A sage_ref's serial, which this also gives while the entity's despawn hooks run. Zero if it is gone.
SG_SHARED uint64_t sg_entity_serial(sage_entity entity);
// Tells apart the simulations of one schema, and is small.
SG_SHARED uint64_t sg_sim_number(const sage_sim *sim);
// The bus that it was made with, attached or not. NULL if none.
SG_SHARED sage_bus *sg_sim_shared_bus(const sage_sim *sim);

// A bit for each behavior that is switched off, in attachment order. The entity must be alive.
SG_SHARED uint64_t sg_entity_disabled(sage_entity entity);

// Whether a behavior of the entity's class subscribes to this type.
SG_SHARED bool sg_entity_hears(sage_entity entity, const sage_event_type *type);

// A batch's run of a library behavior that has no update. Whoever writes a state sets its epoch to `now`.
typedef struct sg_batch_column {
    void *states; // NULL if the class lacks it
    uint16_t *epochs;
    size_t count;
    uint16_t now;
} sg_batch_column;
SG_SHARED sg_batch_column sg_batch_column_of(sage_batch *batch, const sage_behavior *behavior);

// Visits a behavior's states in runs of live entities: classes in table order, each in insertion order.
// `visit` must not spawn or despawn.
typedef void sg_run_visitor(void *user, const sage_id *ids, const void *states, size_t count);
SG_SHARED void sg_sim_visit(sage_sim *sim, const sage_behavior *behavior, sg_run_visitor *visit, void *user);

// To follow a simulation at the cost of what changed, keep an epoch from each look for the next. Zero sees
// everything. A restore counts as writing what it changed.
SG_SHARED uint64_t sg_sim_next_epoch(sage_sim *sim);
// sg_sim_visit, for the states that may have been written since an epoch: those of new entities too, and all
// those of a behavior that has an update. Some may be as they were.
SG_SHARED void sg_sim_visit_changed(sage_sim *sim, const sage_behavior *behavior, uint64_t since,
                                    sg_run_visitor *visit, void *user);
// Visits the slots in which an entity may have come or gone since an epoch, in runs. `ids` has each one's
// entity, or zero.
SG_SHARED void sg_sim_visit_changed_slots(sage_sim *sim, uint64_t since,
                                          void (*visit)(void *user, uint32_t first_slot, const sage_id *ids,
                                                        size_t count),
                                          void *user);

// The generator's state.
SG_SHARED uint64_t sg_sim_random_state(const sage_sim *sim);
SG_SHARED void sg_sim_set_random_state(sage_sim *sim, uint64_t state);
// Visits the waiting events that entities have yet to hear, in order. `visit` must not emit.
SG_SHARED void sg_sim_visit_waiting(const sage_sim *sim, void (*visit)(void *user, const sage_event *event),
                                    void *user);
// The serial that the next spawn gets, as in a sage_ref. Serials rise in insertion order.
SG_SHARED uint64_t sg_sim_next_serial(const sage_sim *sim);
// Writes up to `capacity` of the recycled ids that spawns will get next, and returns how many there are.
SG_SHARED size_t sg_sim_free_ids(const sage_sim *sim, sage_id *ids, size_t capacity);

// The systems that are not a library's, in order. NULL past the end.
SG_SHARED const sage_system *sg_sim_game_system_at(const sage_sim *sim, size_t index);
// Appends the bytes of one that has a `save` callback. `*wrote` is false if that kept nothing. Fails as its
// callbacks do.
SG_SHARED sage_status sg_sim_write_system(sage_sim *sim, const sage_system *system, sage_writer *writer,
                                          bool *wrote, sage_error *error);

// Puts a snapshot together piece by piece, running no hooks. Failures are kept by the simulation, and
// after one the builder can only be destroyed.
typedef struct sg_builder sg_builder;

typedef struct sg_entity_record {
    sage_id id;
    const char *class_name;
    const char *chosen_id;          // or NULL
    const sage_override *overrides; // over the class's starting state
    const char *const *added_tags;  // against the class's; ended by NULL
    const char *const *removed_tags;
    const sage_timer *timers; // ended by an all-zero item
    uint64_t disabled;        // a bit for each behavior, in attachment order
} sg_entity_record;

// Fails with MEMORY.
SG_SHARED sg_builder *sg_builder_create(sage_sim *sim, uint64_t tick, uint64_t random_state);
SG_SHARED void sg_builder_destroy(sg_builder *builder);
// Adds the next entity in insertion order. Fails as a spawn does, or with EXISTS or INVALID for its id.
SG_SHARED sage_status sg_builder_add(sg_builder *builder, const sg_entity_record *record);
// Adds the next of sg_sim_free_ids. Fails with EXISTS, INVALID or MEMORY.
SG_SHARED sage_status sg_builder_add_free_id(sg_builder *builder, sage_id id);
// Adds the next waiting event, which only entities hear. Fails as sage_bus_emit does.
SG_SHARED sage_status sg_builder_add_event(sg_builder *builder, const sage_event *event);
// The described state that one of the simulation's systems will have, to fill. It starts at its defaults.
SG_SHARED void *sg_builder_system_state(sg_builder *builder, const sage_system *system);
// Gives one the bytes of sg_sim_write_system. Fails as its `read` does, or with CORRUPT.
SG_SHARED sage_status sg_builder_read_system(sg_builder *builder, const sage_system *system,
                                             sage_reader bytes);
// Moves the result into `snapshot`. Fails with MISMATCH for a snapshot of another game.
SG_SHARED sage_status sg_builder_finish(sg_builder *builder, sage_snapshot *snapshot);

SAGE_END_DECLS

#endif
