// Prediction on a ring of snapshots. A tick that was guessed right is confirmed by comparing hashes, and
// never runs again. One guessed wrong is run again from the tick before, with all that came after it.
#include "session/client.h"

#include <inttypes.h>
#include <stdlib.h>

// A record that has been read. Its rows are the client's next_rows.
typedef struct record {
    sg_tick tick;
    uint32_t hash;
} record;

static void tell(const sage_client *client, sage_client_phase phase)
{
    if (client->desc.on_phase) client->desc.on_phase(client->desc.user, phase);
}

static size_t tick_size(const sage_client *client)
{
    return sg_rows_size(&client->layout, client->layout.seats);
}

bool sg_client_keep_tick(sage_client *client)
{
    sage_sim *sim = client->bus->sim;
    sg_predicted_tick *tick_state = sg_predicted_at(client, sg_client_tick(client));
    if (!tick_state->snapshot) tick_state->snapshot = sage_snapshot_create(sim);
    tick_state->hash = sage_sim_hash(sim);
    return (tick_state->snapshot && !sage_sim_snapshot(sim, tick_state->snapshot)) ||
           sg_client_out_of_memory(client);
}

// Keeps a tick's events from listeners, since it may be run again.
static bool hold_back(sg_driver *driver, const sg_record *event)
{
    const sage_client *client = (sage_client *)driver;
    if (event->flags & SG_LIVE || client->bus->muted) return false;
    sg_session_keep_event(client->bus, client->tick_events, event);
    return true;
}

// Runs the next tick with the rows that are set for it.
static bool run_tick(sage_client *client, const sg_tick *happening)
{
    sage_bus *bus = client->bus;
    const uint64_t tick = sg_client_tick(client) + 1;
    sg_predicted_tick *tick_state = sg_predicted_at(client, tick);
    sg_queue_clear(&tick_state->events);
    client->tick_events = &tick_state->events;
    client->driver.intercept = hold_back;
    const bool whole =
        sg_session_step(bus->sim, &client->layout, tick_state->rows, happening, &client->failure);
    client->driver.intercept = NULL;
    if (!whole || !sg_event_filter_add(&client->filter, bus, &tick_state->events, tick, client->stats.player))
        return sg_client_out_of_memory(client);
    return sg_client_keep_tick(client);
}

// The guess is that the others go on holding what they last held.
static bool predict_tick(sage_client *client)
{
    const sg_layout *layout = &client->layout;
    const uint64_t tick = sg_client_tick(client) + 1;
    sg_predicted_tick *guess = sg_predicted_at(client, tick);
    memcpy(guess->rows, client->confirmed_rows, tick_size(client));
    sg_rows_hold(layout, guess->rows, layout->seats);
    memcpy(sg_row_at(layout, guess->rows, (uint64_t)client->stats.player), sg_own_row(client, tick),
           sg_rows_size(layout, 1));
    guess->commands.size = 0;
    guess->commands.failed = false;
    sg_client_predict_commands(client, tick, &guess->commands);
    if (guess->commands.failed) return sg_client_out_of_memory(client);
    return run_tick(client,
                    &(sg_tick){.commands = {.data = guess->commands.data, .size = guess->commands.size}});
}

// ---- Records ----

static bool malformed(sage_client *client, uint64_t tick)
{
    sg_client_close(client, SAGE_DROP_MALFORMED,
                    "the server's inputs for tick %" PRIu64 " are cut short or out of range",
                    tick - client->base);
    return false;
}

// Turns next_rows, which has the tick before, into this one's.
static bool read_record(const sage_client *client, uint64_t tick, record *read)
{
    const sage_writer *bytes = sg_record_of(client, tick);
    sage_reader in = {.data = bytes->data, .size = bytes->size};
    sg_record_read(&in, &client->layout, client->next_rows, &read->tick);
    read->hash = read->tick.kind ? 0 : sage_read_u32(&in);
    const char *level = read->tick.level;
    return sg_read_whole(&in) &&
           (!level || (strlen(level) <= SAGE_MAX_LEVEL_NAME && sg_is_plain_text(level)));
}

// Reads the record after the confirmed tick, and follows a change of level. False if the client is no longer
// playing.
static bool read_next_record(sage_client *client, record *next)
{
    const uint64_t tick = client->confirmed + 1;
    memcpy(client->next_rows, client->confirmed_rows, tick_size(client));
    if (!read_record(client, tick, next) || (next->tick.kind == SG_TICK_WAIT && !client->waiting))
        return malformed(client, tick);
    if (next->tick.kind != SG_TICK_LEVEL) return true;
    client->confirmed = tick;
    sg_client_load_level(client, next->tick.level, SG_WANT_LEVEL);
    return false;
}

bool sg_client_pass_waits(sage_client *client)
{
    sg_connection *connection = &client->connection;
    for (record next; client->waiting;) {
        if (!sg_record_of(client, client->confirmed + 1) || !read_next_record(client, &next)) return false;
        client->waiting = next.tick.kind == SG_TICK_WAIT;
        client->confirmed += client->waiting;
        client->base += client->waiting;
        if (connection->newest_input < client->confirmed)
            connection->newest_input = connection->acknowledged_input = client->confirmed;
    }
    return true;
}

// Confirms the next tick, and first runs it unless that has been done with these inputs.
static bool confirm(sage_client *client, const record *next, bool run)
{
    sage_client_stats *stats = &client->stats;
    const uint64_t tick = client->confirmed + 1;
    const sg_predicted_tick *tick_state = sg_predicted_at(client, tick);
    if (!sg_client_confirm_commands(client, tick, next->tick.commands)) return malformed(client, tick);
    memcpy(client->confirmed_rows, client->next_rows, tick_size(client));
    memcpy(tick_state->rows, client->next_rows, tick_size(client));
    if (run && !run_tick(client, &next->tick)) return false;
    if (sg_short_hash(tick_state->hash) != next->hash) {
        stats->resyncs++;
        sg_client_ask_for_state(client, SG_WANT_PAST);
        return false;
    }
    if (!sg_events_pass_on(client->confirmed_bus, &tick_state->events))
        return sg_client_out_of_memory(client);
    client->confirmed = tick;
    stats->confirmed_tick = tick - client->base;
    stats->confirmed_hash = tick_state->hash;
    stats->players = sg_roster_apply(&next->tick.roster, stats->players);
    sg_event_filter_confirm(&client->filter, tick);
    if (client->desc.on_confirmed)
        client->desc.on_confirmed(client->desc.user, stats->confirmed_tick, tick_state->hash);
    return true;
}

// ---- Corrections ----

typedef enum verdict { RIGHT, DRIFTED, WRONG } verdict;

// A guess has only drifted if all that differs is axes, each by less than half of its reach.
static verdict judge(const sage_client *client, uint64_t tick, const sg_tick *real)
{
    const sg_layout *layout = &client->layout;
    const sg_predicted_tick *guess = sg_predicted_at(client, tick);
    const size_t size = real->commands.size;
    if (real->kind || real->roster.has_join || real->roster.leave_count || size != guess->commands.size ||
        (size && memcmp(real->commands.data, guess->commands.data, size) != 0))
        return WRONG;
    if (memcmp(guess->rows, client->next_rows, tick_size(client)) == 0) return RIGHT;
    for (size_t i = 0; i < (size_t)layout->seats * layout->actions; i++) {
        const sg_action_format *format = &layout->formats[i % layout->actions];
        const sg_action_input a = guess->rows[i], b = client->next_rows[i];
        const int most = (format->high > -format->low ? format->high : -format->low) / 2;
        if (a.down != b.down || a.presses != b.presses || abs(a.x - b.x) > most || abs(a.y - b.y) > most)
            return WRONG;
    }
    return DRIFTED;
}

// An input that changes in every tick would make every frame a rollback. While nothing else is wrong, one
// rollback serves for several ticks.
static bool may_put_off(const sage_client *client, uint32_t new_ticks)
{
    const uint64_t present = sg_client_tick(client);
    if (present >= client->corrected_at + client->desc.correction_ticks ||
        present + new_ticks > client->confirmed + client->desc.max_prediction)
        return false;
    for (uint64_t tick = client->confirmed + 2; sg_record_of(client, tick); tick++) {
        record later;
        if (tick > present || !read_record(client, tick, &later) || judge(client, tick, &later.tick) == WRONG)
            return false;
    }
    return true;
}

static bool roll_back(sage_client *client)
{
    sage_sim *sim = client->bus->sim;
    tell(client, SAGE_CLIENT_BEFORE_ROLLBACK);
    client->corrected_at = sg_client_tick(client);
    client->stats.rollbacks++;
    client->stats.rerun_steps += client->corrected_at - client->confirmed;
    return (sg_event_filter_undo(&client->filter, &client->allocator, client->confirmed) &&
            !sg_session_restore(sim, sg_predicted_at(client, client->confirmed)->snapshot)) ||
           sg_client_out_of_memory(client);
}

static bool correct(sage_client *client, uint32_t new_ticks)
{
    const uint64_t present = sg_client_tick(client);
    bool rolled_back = false;
    while (client->confirmed < present && sg_record_of(client, client->confirmed + 1)) {
        record next;
        if (!read_next_record(client, &next)) return false;
        const verdict guess = rolled_back ? WRONG : judge(client, client->confirmed + 1, &next.tick);
        if (guess == DRIFTED && may_put_off(client, new_ticks)) return true;
        if (guess != RIGHT && !rolled_back) {
            rolled_back = true;
            if (!roll_back(client)) return false;
            continue; // looking ahead has used next_rows
        }
        if (!confirm(client, &next, rolled_back)) return false;
    }
    while (sg_client_tick(client) < present)
        if (!predict_tick(client)) return false;
    if (rolled_back) tell(client, SAGE_CLIENT_AFTER_ROLLBACK);
    return true;
}

// ---- New ticks ----

static void deliver_pending(sage_client *client)
{
    if (!sg_events_pass_on(client->bus, &client->filter.pending)) sg_client_out_of_memory(client);
    sg_queue_clear(&client->filter.pending);
    sg_session_drain(client->bus, &client->failure);
}

static void take_inputs(sage_client *client)
{
    uint64_t *newest = &client->connection.newest_input;
    while (*newest <= sg_client_tick(client) + client->desc.input_delay) {
        sg_latch_peek(&client->layout, client->latches, sg_own_row(client, ++*newest));
        sg_latch_pop(&client->layout, client->latches);
        sg_client_schedule_commands(client, *newest);
    }
}

// Whether the next tick would be within the window, once the records that have come are confirmed.
static bool may_step(const sage_client *client)
{
    return sg_client_tick(client) + 1 < client->connection.first_missing + client->desc.max_prediction;
}

uint32_t sg_client_run(sage_client *client, uint32_t count)
{
    uint32_t done = 0;
    bool going = count && may_step(client) && correct(client, count);
    while (going && done < count && may_step(client) && client->stats.state == SAGE_CLIENT_PLAYING) {
        record next;
        const bool known =
            sg_client_tick(client) == client->confirmed && sg_record_of(client, client->confirmed + 1);
        if (known && !read_next_record(client, &next)) break;
        tell(client, SAGE_CLIENT_BEFORE_STEP);
        take_inputs(client);
        going = known ? confirm(client, &next, true) : predict_tick(client);
        deliver_pending(client);
        done++;
        tell(client, SAGE_CLIENT_AFTER_STEP);
    }
    if (client->stats.state == SAGE_CLIENT_PLAYING) client->stats.stalls += count - done;
    if (client->stats.state == SAGE_CLIENT_LOADING) deliver_pending(client); // the old level's last events
    return done;
}
