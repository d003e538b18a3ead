// Players' inputs: as both sides hold them, as they travel, and as a simulation is given them.
#ifndef SAGE_SESSION_INPUTS_H
#define SAGE_SESSION_INPUTS_H

#include "session/wire.h"
#include "sim/sim.h"

// One action in one tick. As a latch, `presses` counts those that no tick has taken yet.
typedef struct sg_action_input {
    int16_t x, y;
    uint8_t down, presses;
} sg_action_input;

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

void sg_latch_set(const sg_action_format *format, sg_action_input *latch, const sage_action_value *value);
void sg_latch_merge(const sg_layout *layout, sg_action_input *latch, const sg_action_input *row);
// One tick's worth, with at most one press of each action: the rest wait for the next ticks.
void sg_latch_take(const sg_layout *layout, sg_action_input *latch, sg_action_input *row);

// Whether a row is more than `before` held on. Only such a row can be written.
bool sg_row_changed(const sg_layout *layout, const sg_action_input *before, const sg_action_input *row);
void sg_changes_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                      const sg_action_input *row);
void sg_changes_read(sage_reader *in, const sg_layout *layout, sg_action_input *row);

// A tick's record, less the u32 of its hash that ends it: a bit for each player whose row changed and one
// for the roster, then the roster and those changes. Reading turns the rows of the tick before into its own.
void sg_record_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                     const sg_action_input *rows, const sg_roster *roster);
void sg_record_read(sage_reader *in, const sg_layout *layout, sg_action_input *rows, sg_roster *roster);

static inline uint32_t sg_short_hash(uint64_t hash)
{
    return (uint32_t)(hash ^ hash >> 32);
}

// A bit for each player in the match after the tick.
uint32_t sg_roster_apply(const sg_roster *roster, uint32_t players);

// Gives the session's simulation one tick's inputs, and steps it. `roster` may be NULL. Returns false if the
// step was lost or damaged for want of memory. Either way `failure` gets the first one, if it has none yet.
bool sg_session_step(sage_sim *sim, const sg_layout *layout, const sg_action_input *rows,
                     const sg_roster *roster, sage_error *failure);
sage_status sg_session_restore(sage_sim *sim, const sage_snapshot *snapshot);
// Drains a bus, keeping a failure as sg_session_step does.
void sg_session_drain(sage_bus *bus, sage_error *failure);

// Zero becomes the default. Fails with INVALID.
sage_status sg_timeout_check(double *seconds, sage_error *error);

#endif
