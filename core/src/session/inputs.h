// Players' inputs: as both sides hold them, as they travel, and as a simulation is given them.
#ifndef SAGE_SESSION_INPUTS_H
#define SAGE_SESSION_INPUTS_H

#include "session/wire.h"
#include "sim/sim.h"

// One action in one tick.
typedef struct sg_action_input {
    int16_t x, y;
    uint8_t down, presses;
} sg_action_input;

// More presses than this, waiting at once, are a held-up connection's backlog and not a player's wish.
enum { SG_MAX_WAITING_PRESSES = 8 };

// What an action has done that no tick has taken yet.
typedef struct sg_latch {
    sg_action_input now; // a button counts its waiting presses here
    // An action with axes keeps each value that came and went between two ticks, oldest first.
    bool begun; // `now` would be one of them
    uint8_t pulse_count;
    sg_action_input pulses[SG_MAX_WAITING_PRESSES];
} sg_latch;

typedef struct sg_action_format {
    const sage_event_type *type;
    double unit; // a power of two, so that whole numbers and halves travel exactly
    int16_t low, high;
    uint8_t axes;
} sg_action_format;

// One player's inputs are `actions` sg_action_input in a row, and a tick's are `seats` such rows.
typedef struct sg_layout {
    uint32_t actions, seats;
    sg_action_format formats[SAGE_MAX_SESSION_ACTIONS];
} sg_layout;

// Who leaves and who joins in a tick.
typedef struct sg_roster {
    uint32_t leave_count;
    sage_session_leave leaves[SAGE_MAX_PLAYERS];
    bool has_join;
    sage_session_join join;
} sg_roster;

typedef enum sg_tick_kind {
    SG_TICK_STEP,
    SG_TICK_LEVEL, // no step, but a new simulation
    SG_TICK_WAIT,  // no step, while clients load that
} sg_tick_kind;

// What happens in a tick, beside the actions. It borrows the record's bytes.
typedef struct sg_tick {
    sg_tick_kind kind;
    sg_roster roster;
    sage_reader commands; // see commands.h
    const char *level;
} sg_tick;

// Checks that a session can run on this bus, and describes its actions.
sage_status sg_layout_init(sg_layout *layout, const sage_bus *bus, sage_error *error);
// Zeroed, or NULL.
sg_action_input *sg_rows_create(const sg_layout *layout, const sage_allocator *allocator, size_t rows);

static inline sg_action_input *sg_row_at(const sg_layout *layout, sg_action_input *rows, uint64_t index)
{
    return rows + (size_t)index * layout->actions;
}

static inline size_t sg_rows_size(const sg_layout *layout, size_t rows)
{
    return rows * layout->actions * sizeof(sg_action_input);
}

// What rows come to in the next tick if nothing changes.
void sg_rows_hold(const sg_layout *layout, sg_action_input *rows, size_t count);

void sg_latch_set(const sg_action_format *format, sg_latch *latch, const sage_action_value *value);
// The same for a value that already sums up those that came and went.
void sg_latch_replace(const sg_action_format *format, sg_latch *latch, const sage_action_value *value);
// These take a player's latches, one for each action.
void sg_latch_merge(const sg_layout *layout, sg_latch *latches, const sg_action_input *row);
// One tick's worth, with at most one press of each action: the rest wait for the next ticks.
void sg_latch_peek(const sg_layout *layout, const sg_latch *latches, sg_action_input *row);
void sg_latch_pop(const sg_layout *layout, sg_latch *latches);

// Whether a row is more than `before` held on. Only such a row can be written.
bool sg_row_changed(const sg_layout *layout, const sg_action_input *before, const sg_action_input *row);
void sg_changes_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                      const sg_action_input *row);
void sg_changes_read(sage_reader *in, const sg_layout *layout, sg_action_input *row);

// A tick's record, less the u32 of its hash that ends a step's: a bit for each player whose row changed, one
// for the roster, one for commands and two for its kind; then the level, the roster, the commands' size, the
// commands and those changes. Reading turns the rows of the tick before into its own.
void sg_record_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                     const sg_action_input *rows, const sg_tick *tick);
void sg_record_read(sage_reader *in, const sg_layout *layout, sg_action_input *rows, sg_tick *tick);

static inline uint32_t sg_short_hash(uint64_t hash)
{
    return (uint32_t)(hash ^ hash >> 32);
}

// A bit for each player in the match after the tick.
uint32_t sg_roster_apply(const sg_roster *roster, uint32_t players);

// Gives the session's simulation one tick's inputs, and steps it. Returns false if the
// step was lost or damaged for want of memory. Either way `failure` gets the first one, if it has none yet.
bool sg_session_step(sage_sim *sim, const sg_layout *layout, const sg_action_input *rows, const sg_tick *tick,
                     sage_error *failure);
// Keeps a copy of an event that is being delivered in a tick, unless no listener is to hear it.
void sg_session_keep_event(sage_bus *bus, sg_queue *events, const sg_record *record);
sage_status sg_session_restore(sage_sim *sim, const sage_snapshot *snapshot);
// Drains a bus, keeping a failure as sg_session_step does.
void sg_session_drain(sage_bus *bus, sage_error *failure);

// Zero becomes the default. Fails with INVALID.
sage_status sg_timeout_check(double *seconds, sage_error *error);

#endif
