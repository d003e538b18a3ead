#ifndef SAGE_SIM_SIM_H
#define SAGE_SIM_SIM_H

#include "bus/bus.h"
#include "store/store.h"

#include <sage/extension.h>
#include <sage/internal/hosting.h>

// The keys of a group of classes in insertion order. It is derived, so it is in no snapshot: each sweep
// appends what has spawned and drops what has gone.
typedef struct sg_view {
    SG_ARRAY(uint64_t) keys;
    uint64_t end; // it holds every live key below this
} sg_view;

// One phase of a broadcast among ordinary entities, in insertion order.
typedef struct sg_sweep {
    uint64_t position; // the key whose turn it is
    uint64_t end;
    const sage_event *event;
    const sg_group *ordinary;
    bool careful;   // see sg_hear_carefully
    sg_position at; // among ordinary entities of one class...
    sg_view *view;  // ...or of several
    size_t next, kept;
} sg_sweep;

// How far the batch classes have got in an update or a phase of a broadcast.
//
// They commute with each other, and with ordinary entities that never look at them. So they lag behind,
// and catch up with the entity whose turn it is only when something could tell the difference.
typedef struct sg_batches {
    uint64_t next_key;       // every row below it has run; SG_NOTHING_LAGS once all have, and while any runs
    const sage_event *event; // NULL for updates
    const sg_group *classes;
    sg_position *positions; // for each class
    uint64_t last_emitter;  // its key
    bool unordered;         // some emitter came before an older one
} sg_batches;
#define SG_NOTHING_LAGS UINT64_MAX

// One ordinary update, and what is known of it but not needed to make it.
typedef struct sg_call {
    void (*update)(sage_entity self, void *state);
    void *state;
    sage_id id;
} sg_call;
typedef struct sg_turn {
    uint64_t key;
    const sg_column *column;
} sg_turn;

// Every ordinary update of a step, in order. Derived, as a view is.
typedef struct sg_agenda {
    SG_ARRAY(sg_call) calls;
    SG_ARRAY(sg_turn) turns;        // for each call
    SG_ARRAY(uint32_t) first_calls; // by slot
    uint64_t end;                   // it holds every live key below this
    uint64_t moves;                 // the store's ordinary_moves when the states were found
    const sg_call *current;         // NULL unless it is running
} sg_agenda;

// Derived, as a view is. Tags go by their numbers in the schema's names.
typedef struct sg_keepers {
    sg_tree tree;            // grouped by tag
    SG_ARRAY(uint64_t) ends; // by tag: the tree holds every keeper's key below this
    uint64_t skipped;        // entities that queries have passed over for having shed a tag
} sg_keepers;

// A hook or operation, whose failure goes to its caller.
typedef struct sg_frame {
    struct sg_frame *outer;
    const sage_behavior *outer_behavior;
    sage_error failure;
} sg_frame;

// Consecutive live rows of a batch class.
typedef struct sg_run {
    sg_row first;
    size_t count;
} sg_run;

typedef struct sg_share {
    size_t first, end; // runs
    sage_writer outbox;
} sg_share;

typedef struct sg_crew {
    sage_workers workers;
    sg_share *shares; // for each worker
    SG_ARRAY(sg_run) runs;
    size_t rows;
} sg_crew;

typedef struct sg_check {
    bool on, diverged;
    sage_snapshot *start, *outcomes[2];
    sg_queue waiting;
    sage_difference divergence;
} sg_check;

struct sage_sim {
    sg_store store;
    sage_bus *bus;                 // `own`, or `shared` while attached
    uint32_t inside;               // above zero while a behavior or the extension runs
    bool frozen;                   // in a batch or restore hook
    const sage_behavior *behavior; // for failures: see sg_running_behavior
    sg_frame *frame;
    uint32_t depth, despawn_depth;
    uint64_t next_serial; // never rewound
    sg_sweep sweep;
    sg_agenda agenda;
    sg_keepers keepers;

    sg_batches batches;
    sg_crew crew;
    sg_pairs despawn_requests; // key and id
    SG_ARRAY(sage_id) dying;   // despawned too deep for their hooks to have run yet
    sg_pairs ordering;         // scratch for putting batches' events and failures in order
    SG_ARRAY(uint8_t) reordered;
    sg_view *views;               // for each group
    sg_source *heap;              // scratch for merges, which run no callbacks
    const sg_class *last_spawned; // these two save a look-up when calls repeat
    const sg_event_info *last_emitted;
    uint64_t hashed_shape, shape_hash;

    uint64_t identity; // among simulations of its schema
    uint64_t restore_count;
    sg_clock clock;
    float dt;
    uint32_t max_entities;
    const void *data;
    const sage_extension *extension;
    void *extension_user;
    uint64_t physics_fingerprint;
    sg_check check;

    sage_bus *shared;
    sage_bus own;
    char name[32];
    uint64_t level_hash;
    char level[SAGE_MAX_LEVEL_NAME + 1];
};

// The attached simulation's own bus, or NULL.
SG_INLINE sage_bus *sg_bus_guest(const sage_bus *bus)
{
    return !bus->is_own && bus->sim ? &bus->sim->own : NULL;
}

// ---- sweep.c ----

// False, with a failure reported, if there is no memory for the order.
bool sg_sweep_begin(sage_sim *sim, const sg_plan *plan, const sage_event *event, uint64_t end, bool careful);
// Gives a turn to everybody below this key.
void sg_sweep_to(sage_sim *sim, uint64_t key);
void sg_sweep_finish(sage_sim *sim);
// Forgets the views, the agenda and the keepers, after a restore has changed who exists.
void sg_views_reset(sage_sim *sim);
// One entity hears an event, with the observer told, moments counted and players' actions kept apart.
void sg_hear_carefully(sage_sim *sim, const sg_row *row, const sage_event *event);

// ---- agenda.c ----

bool sg_agenda_prewarm(sage_sim *sim);
bool sg_agenda_refresh(sage_sim *sim, uint64_t end);
// Updates everybody below `end`, batches included.
void sg_agenda_run(sage_sim *sim, uint64_t end);

void sg_agenda_remove(sage_sim *sim, uint64_t key, sage_id id);
void sg_agenda_free(sage_sim *sim);

SG_INLINE const sg_turn *sg_agenda_turn(const sage_sim *sim)
{
    return &sim->agenda.turns.items[sim->agenda.current - sim->agenda.calls.items];
}

// NULL outside a behavior.
SG_INLINE const sage_behavior *sg_running_behavior(const sage_sim *sim)
{
    if (!sim || !sim->inside) return NULL;
    return sim->behavior || !sim->agenda.current ? sim->behavior : sg_agenda_turn(sim)->column->behavior;
}

// ---- keepers.c ----

// Brings a tag's index up to date. False if there is no memory for it.
bool sg_keepers_refresh(sage_sim *sim, uint32_t tag);
// Call when a live entity gains or sheds any tag.
void sg_keepers_note(sage_sim *sim, const sg_row *row, const char *text, bool present);
// Call before the row is marked dead.
void sg_keepers_forget(sage_sim *sim, const sg_row *row);
void sg_keepers_reset(sage_sim *sim);

// ---- batch.c ----

void sg_batches_begin(sage_sim *sim, uint32_t group, const sage_event *event);
// Runs them up to the entity whose turn it is.
void sg_batches_catch_up(sage_sim *sim);
// Runs the rest, up to `end`.
void sg_batches_finish(sage_sim *sim, uint64_t end);
// Runs a behavior's batch update, or its batch handler if there is an event, on `count` rows.
void sg_batch_run(sage_sim *sim, const sg_row *first, size_t count, const sg_column *column,
                  const sage_event *event);
void sg_apply_despawn_requests(sage_sim *sim);

SG_INLINE bool sg_batches_lag(const sage_sim *sim)
{
    return sim->batches.next_key != SG_NOTHING_LAGS;
}

// Call before anything that could show whether batches have had their turn.
SG_INLINE void sg_settle(sage_sim *sim)
{
    if (SG_UNLIKELY(sg_batches_lag(sim))) sg_batches_catch_up(sim);
}

// ---- workers.c ----

bool sg_crew_init(sage_sim *sim, const sage_workers *workers);
void sg_crew_free(sage_sim *sim);

// ---- sim.c ----

sage_status sg_refuse(sage_sim *sim, const char *what);

// Refuses a change where none is allowed.
SG_INLINE sage_status sg_admit(sage_sim *sim, const char *what)
{
    const bool refused =
        sim->frozen || (!sim->inside && (sim->bus->sealed || (sim->bus->replay && !sim->bus->injecting)));
    return SG_UNLIKELY(refused) ? sg_refuse(sim, what) : SAGE_OK;
}

// Whether a change is sure to be admitted and not recorded, so that it may take a short path.
SG_INLINE bool sg_is_unwatched(const sage_sim *sim)
{
    return !sim->frozen && (sim->inside || (!sim->bus->recorder && !sim->bus->replay && !sim->bus->sealed));
}

// The recorder, if the change being made comes from outside and there is one.
SG_INLINE sage_recorder *sg_recorder_of(const sage_sim *sim)
{
    return sim->inside ? NULL : sim->bus->recorder;
}

// ---- entity.c ----

// sg_admit, then the live entity's row.
sage_status sg_admit_entity(sage_entity entity, const char *what, sg_row *row);
sage_status sg_check_depth(sage_sim *sim, const char *what);
void sg_frame_enter(sage_sim *sim, sg_frame *frame);
// Returns the status of the first failure inside the frame.
sage_status sg_frame_leave(sage_sim *sim, sg_frame *frame);

// ---- step.c ----

// A whole step, with no check on who asks. Fails only before it starts.
sage_status sg_sim_run_step(sage_sim *sim);
// The same without the determinism check.
sage_status sg_sim_run_unchecked_step(sage_sim *sim);

// ---- actions.c ----

bool sg_actions_reserve(sg_store *store, uint32_t player);
void sg_actions_latch(sg_store *store, const sg_event_info *info, const sage_event *event);
void sg_actions_end_updates(sg_store *store);

// ---- random.c ----

uint64_t sg_random_seed(uint64_t seed);

#endif
