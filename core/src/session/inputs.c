#include "session/inputs.h"

#include "session/commands.h"

// The low bits of a change, under the action's index.
enum { CHANGE_DOWN = 1, CHANGE_PRESSED = 2, CHANGE_MORE = 4, CHANGE_BITS = 3 };
// The bits of a record above the players'.
enum { HAS_ROSTER = 1, HAS_COMMANDS = 2, KIND_SHIFT = 2 };

static sg_action_format format_of(const sage_event_type *type)
{
    const sage_action *action = type->action;
    const bool usual_range = action->min == 0 && action->max == 0;
    const double low = usual_range ? -1 : action->min;
    const double high = usual_range ? 1 : action->max;
    int exponent;
    (void)frexp(sage_max(-low, high), &exponent);
    const double unit = ldexp(1, exponent - 15);
    const uint8_t axes[] = {[SAGE_ACTION_DIGITAL] = 0, [SAGE_ACTION_ANALOG] = 1, [SAGE_ACTION_TWO_AXIS] = 2};
    return (sg_action_format){type, unit, (int16_t)(low / unit), (int16_t)(high / unit), axes[action->kind]};
}

sage_status sg_layout_init(sg_layout *layout, const sage_bus *bus, sage_error *error)
{
    const sage_schema *schema = bus->schema;
    if (bus->driver || sg_bus_is_busy(bus))
        return sage_error_set(error, SAGE_ERROR_REFUSED,
                              "a session cannot start inside a callback, a replay or another session");
    if (!sg_schema_event(schema, &sage_session_joined))
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "the game's table must include sage_session_game");
    if (schema->actions.count > SAGE_MAX_SESSION_ACTIONS)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "a session carries %d actions, and the game has %zu",
                              SAGE_MAX_SESSION_ACTIONS, schema->actions.count);
    layout->actions = (uint32_t)schema->actions.count;
    layout->seats = SAGE_MAX_PLAYERS;
    for (uint32_t i = 0; i < layout->actions; i++)
        layout->formats[i] = format_of(sage_schema_action_at(schema, i));
    return SAGE_OK;
}

sage_status sg_timeout_check(double *seconds, sage_error *error)
{
    if (!(*seconds >= 0))
        return sage_error_set(error, SAGE_ERROR_INVALID, "timeout_seconds must not be negative");
    if (*seconds == 0) *seconds = SAGE_DEFAULT_TIMEOUT_SECONDS;
    return SAGE_OK;
}

sg_action_input *sg_rows_create(const sg_layout *layout, const sage_allocator *allocator, size_t rows)
{
    return sage_allocate(allocator, rows * layout->actions, sizeof(sg_action_input));
}

void sg_rows_hold(const sg_layout *layout, sg_action_input *rows, size_t count)
{
    for (size_t i = 0; i < count * layout->actions; i++) rows[i].presses = 0;
}

// ---- Latches ----

static int16_t quantize(const sg_action_format *format, float value)
{
    return (int16_t)sage_min(sage_max(floor(value / format->unit + 0.5), format->low), format->high);
}

static bool is_active(sg_action_input input)
{
    return input.down || input.x || input.y;
}

static void merge(const sg_action_format *format, sg_latch *latch, sg_action_input newer)
{
    const bool begins = newer.presses || (is_active(newer) && !is_active(latch->now));
    if (format->axes && latch->begun && (begins || !is_active(newer))) {
        if (latch->pulse_count < SG_MAX_WAITING_PRESSES) latch->pulses[latch->pulse_count++] = latch->now;
        latch->now.presses = 0;
        latch->begun = false;
    }
    const int presses = latch->now.presses + newer.presses;
    latch->begun |= begins;
    latch->now = newer;
    latch->now.presses = (uint8_t)(presses < SG_MAX_WAITING_PRESSES ? presses : SG_MAX_WAITING_PRESSES);
}

void sg_latch_set(const sg_action_format *format, sg_latch *latch, const sage_action_value *value)
{
    sg_action_input newer = {.down = value->down, .presses = value->down && !latch->now.down};
    if (format->axes > 0) newer.x = quantize(format, value->x);
    if (format->axes > 1) newer.y = quantize(format, value->y);
    merge(format, latch, newer);
}

void sg_latch_replace(const sg_action_format *format, sg_latch *latch, const sage_action_value *value)
{
    sg_latch_set(format, latch, value);
    for (; latch->pulse_count; latch->pulse_count--)
        latch->now.presses |= latch->pulses[latch->pulse_count - 1].presses;
}

void sg_latch_merge(const sg_layout *layout, sg_latch *latches, const sg_action_input *row)
{
    for (uint32_t i = 0; i < layout->actions; i++) merge(&layout->formats[i], &latches[i], row[i]);
}

void sg_latch_peek(const sg_layout *layout, const sg_latch *latches, sg_action_input *row)
{
    for (uint32_t i = 0; i < layout->actions; i++) {
        row[i] = latches[i].pulse_count ? latches[i].pulses[0] : latches[i].now;
        row[i].presses = row[i].presses > 0;
    }
}

void sg_latch_pop(const sg_layout *layout, sg_latch *latches)
{
    for (sg_latch *latch = latches; latch < latches + layout->actions; latch++) {
        if (latch->pulse_count) {
            memmove(latch->pulses, latch->pulses + 1, --latch->pulse_count * sizeof *latch->pulses);
        } else {
            if (latch->now.presses) latch->now.presses--;
            latch->begun = false;
        }
    }
}

// ---- On the wire ----

static uint32_t next_change(const sg_layout *layout, const sg_action_input *before,
                            const sg_action_input *row, uint32_t from)
{
    while (from < layout->actions && !row[from].presses && row[from].x == before[from].x &&
           row[from].y == before[from].y && row[from].down == before[from].down)
        from++;
    return from;
}

bool sg_row_changed(const sg_layout *layout, const sg_action_input *before, const sg_action_input *row)
{
    return next_change(layout, before, row, 0) < layout->actions;
}

void sg_changes_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                      const sg_action_input *row)
{
    for (uint32_t i = next_change(layout, before, row, 0), next; i < layout->actions; i = next) {
        next = next_change(layout, before, row, i + 1);
        const sg_action_input *held = &row[i];
        sage_write_varint(out, i << CHANGE_BITS | (next < layout->actions ? CHANGE_MORE : 0U) |
                                   (held->presses ? CHANGE_PRESSED : 0U) | (held->down ? CHANGE_DOWN : 0U));
        if (layout->formats[i].axes > 0) sg_write_bits(out, (uint64_t)(held->x - INT16_MIN), 2);
        if (layout->formats[i].axes > 1) sg_write_bits(out, (uint64_t)(held->y - INT16_MIN), 2);
    }
}

static int16_t read_axis(sage_reader *in, const sg_action_format *format)
{
    const int32_t value = (int32_t)sg_read_bits(in, 2) + INT16_MIN;
    if (value < format->low || value > format->high) in->failed = true;
    return (int16_t)(in->failed ? 0 : value);
}

void sg_changes_read(sage_reader *in, const sg_layout *layout, sg_action_input *row)
{
    for (uint64_t code = CHANGE_MORE, least = 0; code & CHANGE_MORE;) {
        code = sage_read_varint(in);
        const uint64_t index = code >> CHANGE_BITS;
        if (index < least || index >= layout->actions) in->failed = true;
        if (in->failed) return;
        least = index + 1;
        const sg_action_format *format = &layout->formats[index];
        sg_action_input held = {.down = (code & CHANGE_DOWN) != 0, .presses = (code & CHANGE_PRESSED) != 0};
        if (format->axes > 0) held.x = read_axis(in, format);
        if (format->axes > 1) held.y = read_axis(in, format);
        row[index] = held;
    }
}

static void write_roster(sage_writer *out, const sg_roster *roster)
{
    sage_write_varint(out, roster->leave_count);
    for (uint32_t i = 0; i < roster->leave_count; i++) {
        sage_write_varint(out, roster->leaves[i].player);
        sage_write_varint(out, (uint64_t)roster->leaves[i].reason);
        sage_write_varint(out, roster->leaves[i].seat_held);
    }
    sage_write_varint(out, roster->has_join);
    if (!roster->has_join) return;
    sage_write_varint(out, roster->join.player);
    sage_write_varint(out, roster->join.returning);
    sage_write_string(out, roster->join.name);
}

static void read_roster(sage_reader *in, const sg_layout *layout, sg_roster *roster)
{
    roster->leave_count = (uint32_t)sg_read_within(in, 0, layout->seats);
    for (uint32_t i = 0; i < roster->leave_count; i++) {
        roster->leaves[i].player = (uint8_t)sg_read_within(in, 0, layout->seats - 1);
        roster->leaves[i].reason = (sage_drop_reason)sg_read_within(in, 1, SAGE_DROP_REASON_COUNT - 1);
        roster->leaves[i].seat_held = sg_read_within(in, 0, 1);
    }
    roster->has_join = sg_read_within(in, 0, 1);
    if (!roster->has_join) return;
    roster->join.player = (uint8_t)sg_read_within(in, 0, layout->seats - 1);
    roster->join.returning = sg_read_within(in, 0, 1);
    sg_read_text(in, roster->join.name, sizeof roster->join.name);
}

void sg_record_write(sage_writer *out, const sg_layout *layout, const sg_action_input *before,
                     const sg_action_input *rows, const sg_tick *tick)
{
    const size_t width = layout->actions;
    const uint64_t parts = (tick->roster.leave_count || tick->roster.has_join ? HAS_ROSTER : 0U) |
                           (tick->commands.size ? HAS_COMMANDS : 0U) | (unsigned)tick->kind << KIND_SHIFT;
    uint64_t changed = 0;
    for (uint32_t i = 0; !tick->kind && i < layout->seats; i++)
        changed |= (uint64_t)sg_row_changed(layout, before + i * width, rows + i * width) << i;
    sage_write_varint(out, changed | parts << layout->seats);
    if (tick->kind == SG_TICK_LEVEL) sage_write_string(out, tick->level);
    if (parts & HAS_ROSTER) write_roster(out, &tick->roster);
    if (parts & HAS_COMMANDS) {
        sage_write_varint(out, tick->commands.size);
        sage_write_bytes(out, tick->commands.data, tick->commands.size);
    }
    for (uint32_t i = 0; i < layout->seats; i++)
        if (changed >> i & 1) sg_changes_write(out, layout, before + i * width, rows + i * width);
}

void sg_record_read(sage_reader *in, const sg_layout *layout, sg_action_input *rows, sg_tick *tick)
{
    const uint64_t changed = sg_read_within(in, 0, (uint64_t)SG_TICK_WAIT << KIND_SHIFT << layout->seats);
    const uint64_t parts = changed >> layout->seats;
    *tick = (sg_tick){.kind = (sg_tick_kind)(parts >> KIND_SHIFT)};
    if (tick->kind == SG_TICK_LEVEL) tick->level = sage_read_string(in);
    if (tick->kind) return;
    if (parts & HAS_ROSTER) read_roster(in, layout, &tick->roster);
    if (parts & HAS_COMMANDS) {
        const size_t size = sage_read_count(in);
        tick->commands = (sage_reader){.data = sage_read_bytes(in, size), .size = size};
    }
    sg_rows_hold(layout, rows, layout->seats);
    for (uint32_t i = 0; i < layout->seats; i++)
        if (changed >> i & 1) sg_changes_read(in, layout, sg_row_at(layout, rows, i));
}

uint32_t sg_roster_apply(const sg_roster *roster, uint32_t players)
{
    for (uint32_t i = 0; i < roster->leave_count; i++) players &= ~(1U << roster->leaves[i].player);
    return roster->has_join ? players | 1U << roster->join.player : players;
}

// ---- Into a simulation ----

static bool feed(sage_sim *sim, const sage_event_type *type, const void *payload)
{
    const sage_event event = {.type = type, .payload = payload, .sender_name = "session"};
    return sage_bus_emit(&sim->own, &event) == SAGE_OK;
}

static sage_action_value value_of(const sg_action_format *format, sg_action_input held, bool down,
                                  uint8_t player)
{
    const double x = format->axes ? held.x * format->unit : sage_min(down, format->high * format->unit);
    return (sage_action_value){(float)x, (float)(held.y * format->unit), down, player};
}

// Emits what it takes to bring the simulation's value to the held one, by way of a press if there is one.
static bool feed_action(sage_sim *sim, const sg_action_format *format, sg_action_input held, uint8_t player,
                        sage_action_state now)
{
    const sage_action_value wanted = value_of(format, held, held.down, player);
    if (!held.presses) {
        const bool same = now.x == wanted.x && now.y == wanted.y && now.down == wanted.down;
        return same || feed(sim, format->type, &wanted);
    }
    const sage_action_value up = {.player = player};
    const sage_action_value down = value_of(format, held, true, player);
    return (!now.down || feed(sim, format->type, &up)) && feed(sim, format->type, &down) &&
           (held.down || feed(sim, format->type, &wanted));
}

static bool feed_tick(sage_sim *sim, const sg_layout *layout, const sg_action_input *rows,
                      const sg_tick *tick)
{
    const sg_roster *roster = &tick->roster;
    bool fed = true;
    for (uint32_t i = 0; i < roster->leave_count; i++)
        fed &= feed(sim, &sage_session_left, &roster->leaves[i]);
    if (roster->has_join) fed &= feed(sim, &sage_session_joined, &roster->join);
    size_t at = 0;
    for (uint32_t player = 0; player < layout->seats; player++) {
        for (uint32_t i = 0; i < layout->actions; i++, at++) {
            const sage_action_state now =
                at < sim->store.actions.count ? sim->store.actions.items[at] : (sage_action_state){0};
            fed &= feed_action(sim, &layout->formats[i], rows[at], (uint8_t)player, now);
        }
    }
    sage_reader commands = tick->commands;
    for (sg_tick_command command; sg_tick_command_next(&commands, sim->store.schema, &command);)
        if (!command.refused) fed &= sage_bus_emit(&sim->own, &command.event) == SAGE_OK;
    return fed;
}

bool sg_session_step(sage_sim *sim, const sg_layout *layout, const sg_action_input *rows, const sg_tick *tick,
                     sage_error *failure)
{
    sage_bus *bus = sim->bus;
    bus->driver->feeding = true;
    bool whole = feed_tick(sim, layout, rows, tick);
    bus->driver->feeding = false;
    bus->out_of_memory = false;
    sg_failures_clear(bus);
    // The determinism check is a rehearsal itself, so it cannot run inside one.
    if (whole) whole = (bus->muted ? sg_sim_run_unchecked_step : sg_sim_run_step)(sim) == SAGE_OK;
    if ((!whole || sg_failures_result(&sim->own)) && !failure->status) *failure = sim->own.error;
    return whole && !bus->out_of_memory;
}

void sg_session_keep_event(sage_bus *bus, sg_queue *events, const sg_record *record)
{
    // Listeners never hear the session's own rollbacks, or the inputs that it feeds in.
    const sg_event_info *info = bus->delivering;
    if (info->declared == &sage_sim_restored || (info->action != SG_NONE && !record->sender)) return;
    if (SG_RESERVE_MORE(&bus->allocator, events->bytes, record->size))
        sg_queue_add_record(events, record, (record->flags & ~(unsigned)SG_FOR_ENTITIES) | SG_LIVE);
    else
        sg_bus_raise(bus, SAGE_ERROR_MEMORY, "out of memory for a session's events");
}

sage_status sg_session_restore(sage_sim *sim, const sage_snapshot *snapshot)
{
    sim->bus->driver->feeding = true;
    const sage_status status = sage_sim_restore(sim, snapshot);
    sim->bus->driver->feeding = false;
    return status;
}

void sg_session_drain(sage_bus *bus, sage_error *failure)
{
    if (bus->waiting.count && sage_bus_drain(bus) && !failure->status) *failure = bus->error;
}
