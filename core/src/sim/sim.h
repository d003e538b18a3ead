#ifndef SAGE_SIM_SIM_H
#define SAGE_SIM_SIM_H

#include "sim/outside.h"

#include <sage/behaviors.h>
#include <sage/internal/hosting.h>
#include <sage/internal/updates.h>
#include <sage/internal/validate.h>

// The group orders, the update list and the tag index are caches. They are rebuilt after a restore, so they
// are in no snapshot.

// The keys of a group of classes in insertion order. Each broadcast appends what has spawned and drops what
// has gone.
typedef struct sg_group_order {
    SG_ARRAY(uint64_t) keys;
    uint64_t end; // it holds every live key below this
} sg_group_order;

// Every ordinary update of a step, in order.
typedef struct sg_update_list {
    SG_ARRAY(sg_update_call) calls;
    SG_ARRAY(sg_update_owner) owners; // for each call
    sg_update_function **functions;   // a no-op, then one for each column of each class
    SG_ARRAY(uint32_t) first_calls;   // by slot
    uint64_t end;                     // it holds every live key below this
    uint64_t moves;                   // the store's ordinary_moves when the states were found
    uint32_t version;                 // as in sg_update_calls
    sg_update_runner *runner;         // or NULL
} sg_update_list;

#define SG_TAG_BLOCK_KEYS 128
typedef struct sg_tag_block {
    uint32_t count; // never zero
    // What a run last looked up, when the store had made this many moves. NULL once the keys change.
    uint32_t kinds;
    const sage_behavior *behavior;
    uint64_t moves;
    uint64_t keys[SG_TAG_BLOCK_KEYS];
    sage_id ids[SG_TAG_BLOCK_KEYS];
    const void *states[SG_TAG_BLOCK_KEYS];
} sg_tag_block;

// The entities that have a tag, from their class or added. Tags go by sg_tag_number.
typedef struct sg_tag_index {
    sg_tree tree;                  // grouped by tag
    SG_ARRAY(sg_tag_block) blocks; // one for each node
    SG_ARRAY(uint64_t) ends;       // by tag: the blocks hold every such key below this
    uint64_t skipped;              // entities that queries have passed over for having removed a tag
} sg_tag_index;

typedef struct sg_tag_place {
    uint32_t block, at; // the block is a node's number, or zero past the tag's last key
} sg_tag_place;

// The column that a query's run last asked of a class.
typedef struct sg_found_column {
    const sage_behavior *behavior;
    const sg_column *column;
    unsigned kinds; // see runs.c
} sg_found_column;

// How far one phase of a broadcast has got among ordinary entities.
typedef struct sg_broadcast {
    uint64_t position; // the key of the entity that is hearing it
    uint64_t end;
    const sage_event *event;
    const sg_group *ordinary;
    bool one_by_one;       // see sg_deliver_to_entity
    sg_position at;        // among ordinary entities of one class...
    sg_group_order *order; // ...or of several
    size_t next, kept;
} sg_broadcast;

// How far the batch classes have got in an update or a phase of a broadcast.
//
// They commute with each other, and with ordinary entities that never look at them. So they lag behind,
// and catch up with the running entity only when something could tell the difference.
typedef struct sg_batches {
    uint64_t next_key;       // every row below it has run; SG_NOTHING_LAGS once all have, and while any runs
    const sage_event *event; // NULL for updates
    const sg_group *classes;
    sg_position *positions; // for each class
    uint64_t last_emitter;  // its key
    bool unordered;         // some emitter came before an older one
} sg_batches;
#define SG_NOTHING_LAGS UINT64_MAX

// A running hook or operation, whose failure goes to its caller.
typedef struct sg_call_scope {
    struct sg_call_scope *outer;
    const sage_behavior *outer_behavior;
    sage_error failure;
} sg_call_scope;

// Consecutive live rows of a batch class, and a mask of the behaviors to run on them.
typedef struct sg_run {
    sg_row first;
    size_t count;
    uint64_t behaviors;
} sg_run;

typedef struct sg_job {
    size_t first, end; // runs
    sage_writer outbox;
} sg_job;

typedef struct sg_worker_pool {
    sage_workers workers;
    sg_job *jobs; // for each worker
    SG_ARRAY(sg_run) runs;
    size_t rows;
} sg_worker_pool;

// A simulation's instance of a system.
typedef struct sg_system {
    const sage_system *declared;
    void *user;
    void *state; // described, or NULL
    bool library;
} sg_system;

struct sage_sim {
    sg_sim_head head;
    sg_store store;
    sage_bus *bus;                 // `own`, or `shared` while attached
    uint32_t inside;               // above zero while a behavior or system runs
    const sage_behavior *behavior; // for failures: see sg_running_behavior
    sg_call_scope *scope;
    uint32_t depth, despawn_depth;
    sg_broadcast broadcast;
    sg_update_list updates;
    sg_tag_index tag_index;
    sg_found_column *found_columns; // for each class

    sg_batches batches;
    sg_worker_pool pool;
    sg_pairs despawn_requests; // key and id
    SG_ARRAY(sage_id) dying;   // despawned too deep for their hooks to have run yet
    sg_pairs ordering;         // scratch for putting batches' events and failures in order
    SG_ARRAY(uint8_t) reordered;
    sg_group_order *orders;       // for each group
    sg_source *heap;              // scratch for merges, which run no callbacks
    const sg_class *last_spawned; // saves a look-up when calls repeat
    uint64_t hashed_stamp, structure_hash;

    SG_ARRAY(sg_system) systems;  // in the order that they run
    const sage_system *extension; // the first of them, or NULL
    uint64_t fingerprint;         // of them all; zero if none has one

    uint64_t restore_count;
    uint64_t restored_epoch; // the first after the latest restore
    sg_clock clock;
    float dt;
    uint32_t max_entities;
    const void *data;
    size_t unvalidated_changes, unvalidated_hashes;

    // The determinism check, which is built on snapshots and so lies above.
    struct {
        sage_status (*before_step)(sage_sim *sim); // NULL while it is off
        void (*release)(sage_sim *sim);
        struct sg_check *data;
    } check;

    sage_bus *shared;
    sage_bus own;
    char name[32];
    uint64_t level_hash;
    char level[SAGE_MAX_LEVEL_NAME + 1];
    sg_store_writes writes;
};

// Ends each public call that changes the store's structure.
#define SG_VALIDATE_SIM(sim) \
    SG_VALIDATE(&(sim)->unvalidated_changes, (sim)->store.slots.count, sg_sim_validate(sim))

// NULL if its class has no sage_player.
SG_INLINE const sage_player_state *sg_row_player(const sg_row *row)
{
    return row->type->player == SG_NONE ? NULL : sg_row_state(row, &row->type->columns[row->type->player]);
}

// ---- broadcast.c ----

// False, with a failure reported, if there is no memory for the order.
bool sg_broadcast_begin(sage_sim *sim, const sg_plan *plan, const sage_event *event, uint64_t end,
                        bool one_by_one);
// Delivers to every entity below this key.
void sg_broadcast_until(sage_sim *sim, uint64_t key);
void sg_broadcast_finish(sage_sim *sim);
// One entity hears an event, with the observer told, moments counted and players' actions kept apart.
void sg_deliver_to_entity(sage_sim *sim, const sg_row *row, const sage_event *event);

// ---- drain.c ----

// Refuses `what` inside a callback.
sage_status sg_bus_require_idle(sage_bus *caller, const char *what);
// Delivers pass after pass. The caller has set `running`.
void sg_bus_deliver(sage_bus *bus);
// A whole drain, with no check on who asks.
void sg_bus_run_drain(sage_bus *bus);

// ---- attach.c ----

// Detaches a simulation that is about to be destroyed, dropping its events.
void sg_sim_abandon_bus(sage_sim *sim);

// ---- update_list.c ----

bool sg_update_list_prewarm(sage_sim *sim);
bool sg_update_list_refresh(sage_sim *sim, uint64_t end);
// Updates every entity below `end`, batches included.
void sg_update_list_run(sage_sim *sim, uint64_t end);
// Turns an ordinary entity's calls for the columns in `muted` into no-ops, and the others back on.
void sg_update_list_mute(sage_sim *sim, const sg_row *row, uint64_t muted);
// Call before an ordinary entity's row is marked dead.
void sg_update_list_forget(sage_sim *sim, const sg_row *row);
bool sg_update_is_muted(const sg_update_call *call);
void sg_update_list_free(sage_sim *sim);

// What `updating` points to outside updates.
extern const sg_update_owner sg_nobody;

SG_INLINE const sg_column *sg_updating_column(const sage_sim *sim)
{
    return &sim->store.classes[sim->head.updating->class_index].columns[sim->head.updating->column];
}

// NULL outside a behavior.
SG_INLINE const sage_behavior *sg_running_behavior(const sage_sim *sim)
{
    if (!sim->inside) return NULL;
    return sim->behavior || sim->head.updating == &sg_nobody ? sim->behavior
                                                             : sg_updating_column(sim)->behavior;
}

// ---- tag_index.c ----

// Zero if no class declares the tag and no entity has it.
uint32_t sg_tag_number(const sg_store *store, const char *tag);
// The tag's first key at or after this one.
sg_tag_place sg_tag_index_seek(const sg_tag_index *index, uint32_t tag, uint64_t key);
// Adds the tag's keys from its end up to a new one. False if there is no memory for them.
bool sg_tag_index_extend(sage_sim *sim, uint32_t tag, const uint64_t *keys, size_t count, uint64_t end);
// Call when a live entity gains or loses any tag.
void sg_tag_index_note(sage_sim *sim, uint32_t tag, uint64_t key, bool present);
// Call before the row is marked dead.
void sg_tag_index_forget(sage_sim *sim, const sg_row *row);
void sg_tag_index_reset(sage_sim *sim);

// Zero if the tag is not indexed.
SG_INLINE uint64_t sg_tag_index_end(const sg_tag_index *index, uint32_t tag)
{
    return tag < index->ends.count ? index->ends.items[tag] : 0;
}

SG_INLINE sg_tag_block *sg_tag_block_at(const sg_tag_index *index, uint32_t node)
{
    return &index->blocks.items[node - 1];
}

// The same tag's next block, or zero.
SG_INLINE uint32_t sg_tag_block_after(const sg_tag_index *index, uint32_t node)
{
    const sg_node *block = sg_node_at(&index->tree, node);
    const uint32_t next = block->successor;
    return next && sg_node_at(&index->tree, next)->item.group == block->item.group ? next : 0;
}

// ---- query.c ----

typedef struct sg_query_keys {
    const uint64_t *keys;
    size_t count;
    bool more;
    sg_tag_place place, next; // where these and the rest are, if they are the tag index's keys
} sg_query_keys;

// The next of a query's keys from `from` to `end`, in `room` or in the tag index. Some may lack `unchecked`.
sg_query_keys sg_query_take(sage_sim *sim, const sage_query *query, const sage_behavior *unchecked,
                            uint64_t from, uint64_t end, uint64_t *room, size_t capacity);
// One block's keys below `end`.
sg_query_keys sg_query_keys_at(const sg_tag_index *index, sg_tag_place place, uint64_t end, size_t most);
// Tests the fields that a loop over a query may change.
bool sg_query_labels_match(const sg_store *store, const sg_row *row, const sage_query *query);

// ---- batch.c ----

void sg_batches_begin(sage_sim *sim, uint32_t group, const sage_event *event);
// Runs them up to the running entity.
void sg_batches_catch_up(sage_sim *sim);
// Runs the rest, up to `end`.
void sg_batches_finish(sage_sim *sim, uint64_t end);
// Runs a behavior's batch update, or its batch handler if there is an event, on `count` rows.
void sg_batch_run(sage_sim *sim, const sg_row *first, size_t count, const sg_column *column,
                  const sage_event *event);
void sg_apply_despawn_requests(sage_sim *sim);

// Four things could show that batches lag, and each is reached in one way, which makes them catch up:
//
//   an entity        sg_sim_find_to_change, or sage_entity_get
//   the whole store  sg_sim_store
//   waiting events   sg_bus_enqueue
//   failures         sg_bus_report

SG_INLINE bool sg_batches_lag(const sage_sim *sim)
{
    return sim->batches.next_key != SG_NOTHING_LAGS;
}

SG_INLINE void sg_flush_batches(sage_sim *sim)
{
    if (SG_UNLIKELY(sg_batches_lag(sim))) sg_batches_catch_up(sim);
}

SG_INLINE bool sg_row_lags(const sage_sim *sim, const sg_row *row)
{
    return SG_UNLIKELY(sg_batches_lag(sim)) && (row->type->batch_updates | row->type->batch_handlers);
}

// A live entity's row.
SG_INLINE bool sg_sim_find_to_change(sage_sim *sim, sage_id id, sg_row *row)
{
    if (!sg_store_find(&sim->store, id, row) || !sg_row_alive(row)) return false;
    if (sg_row_lags(sim, row)) sg_batches_catch_up(sim);
    return true;
}

SG_INLINE sg_store *sg_sim_store(sage_sim *sim)
{
    sg_flush_batches(sim);
    return &sim->store;
}

// ---- workers.c ----

bool sg_worker_pool_init(sage_sim *sim, const sage_workers *workers);
void sg_worker_pool_free(sage_sim *sim);

// ---- systems.c ----

// On failure those made so far are in the list, to be destroyed.
sage_status sg_systems_create(sage_sim *sim, const sage_sim_desc *desc, sage_error *error);
// Last first, once their simulation is gone. Frees the list.
void sg_systems_destroy(sg_system *systems, size_t count, const sage_allocator *allocator);
void sg_systems_run(sage_sim *sim, bool after_updates);
uint64_t sg_systems_hash(const sage_sim *sim, uint64_t hash);
// NULL if the simulation does not run it.
const sg_system *sg_system_find(const sage_sim *sim, const sage_system *declared);
void sg_system_set_defaults(const sage_system *declared, void *state);

// ---- sim.c ----

// Empties the caches, after a restore has changed the structure.
void sg_sim_reset_caches(sage_sim *sim);
sage_status sg_refuse(sage_sim *sim, const char *what);

// Refuses a change where none is allowed.
SG_INLINE sage_status sg_admit(sage_sim *sim, const char *what)
{
    return SG_UNLIKELY(sim->head.frozen || (!sim->inside && sg_bus_is_locked(sim->bus)))
               ? sg_refuse(sim, what)
               : SAGE_OK;
}

// The same for writing through a pointer, which no journal would see, and so only the simulation itself may.
SG_INLINE sage_status sg_admit_pointer(sage_sim *sim, const char *advice)
{
    const sage_status status = sg_admit(sim, "changing state");
    if (status || sim->inside) return status;
    return sg_sim_raise(sim, SAGE_ERROR_REFUSED, "outside a behavior, %s", advice);
}

// Whether a change is sure to be admitted and not recorded, so that it may take a short path.
SG_INLINE bool sg_may_change_unchecked(const sage_sim *sim)
{
    return !sim->head.frozen && (sim->inside || (!sim->bus->journal && !sim->bus->driver));
}

// The journal, if there is one and the change being made comes from outside.
SG_INLINE sg_journal *sg_journal_of_change(const sage_sim *sim)
{
    return sim->inside ? NULL : sg_journal_of(sim->bus);
}

// ---- entity.c ----

// sg_admit, then sg_sim_find_to_change.
sage_status sg_admit_entity(sage_entity entity, const char *what, sg_row *row);
sage_status sg_check_depth(sage_sim *sim, const char *what);
void sg_call_scope_enter(sage_sim *sim, sg_call_scope *scope);
// Returns the status of the first failure inside it.
sage_status sg_call_scope_leave(sage_sim *sim, sg_call_scope *scope);

// ---- step.c ----

// A whole step, with no check on who asks. Fails only before it starts.
sage_status sg_sim_run_step(sage_sim *sim);
// The same without the determinism check.
sage_status sg_sim_run_unchecked_step(sage_sim *sim);

// ---- actions.c ----

bool sg_actions_reserve(sg_store *store, uint32_t player);
void sg_actions_latch(sg_store *store, const sg_event_info *info, const sage_event *event);
void sg_actions_end_updates(sg_store *store);

// ---- validate.c ----

// Checks the store's hash, before systems are folded in, against one that reads every row.
const char *sg_sim_validate_hash(sage_sim *sim, uint64_t hash);

// ---- random.c ----

uint64_t sg_random_seed(uint64_t seed);

#endif
