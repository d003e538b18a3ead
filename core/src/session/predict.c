// Prediction on a ring of snapshots. A tick that was guessed right is confirmed by comparing hashes, and
// never runs again. One guessed wrong is run again from the tick before, with all that came after it.
#include "session/client.h"
#include "snapshot/format.h"

#include <inttypes.h>
#include <stdio.h>

static void tell(const sage_client *client, sage_client_phase phase)
{
    if (client->desc.on_phase) client->desc.on_phase(client->desc.user, phase);
}

static size_t tick_size(const sage_client *client)
{
    return sg_rows_size(&client->layout, client->layout.seats);
}

static bool keep_tick(sage_client *client)
{
    sage_sim *sim = client->bus->sim;
    sg_predicted_tick *tick_state = sg_predicted_at(client, sim->store.tick);
    if (!tick_state->snapshot) tick_state->snapshot = sage_snapshot_create(sim);
    tick_state->hash = sage_sim_hash(sim);
    return (tick_state->snapshot && !sage_sim_snapshot(sim, tick_state->snapshot)) ||
           sg_client_out_of_memory(client);
}

// Keeps a tick's events from listeners, since it may be run again.
static bool hold_back(sg_driver *driver, const sg_record *record)
{
    const sage_client *client = (sage_client *)driver;
    sage_bus *bus = client->bus;
    if (record->flags & SG_LIVE) return false;
    // Listeners never hear the session's own rollbacks, or the inputs that it feeds in.
    const sg_event_info *info = bus->delivering;
    if (info->declared == &sage_sim_restored || (info->action != SG_NONE && !record->sender)) return true;
    if (SG_RESERVE_MORE(&bus->allocator, client->tick_events->bytes, record->size))
        sg_queue_add_record(client->tick_events, record,
                            (record->flags & ~(unsigned)SG_FOR_ENTITIES) | SG_LIVE);
    else
        sg_bus_raise(bus, SAGE_ERROR_MEMORY, "out of memory for a session's events");
    return true;
}

// Runs the next tick with the rows that are set for it.
static bool run_tick(sage_client *client, const sg_roster *roster)
{
    sage_bus *bus = client->bus;
    const uint64_t tick = bus->sim->store.tick + 1;
    sg_predicted_tick *tick_state = sg_predicted_at(client, tick);
    sg_queue_clear(&tick_state->events);
    client->tick_events = &tick_state->events;
    client->driver.intercept = hold_back;
    const bool whole = sg_session_step(bus->sim, &client->layout, tick_state->rows, roster, &client->failure);
    client->driver.intercept = NULL;
    if (!whole || !sg_event_filter_add(&client->filter, bus, &tick_state->events, tick))
        return sg_client_out_of_memory(client);
    return keep_tick(client);
}

// The guess is that the others go on holding what they last held.
static bool predict_tick(sage_client *client)
{
    const sg_layout *layout = &client->layout;
    const uint64_t tick = client->bus->sim->store.tick + 1;
    sg_action_input *rows =
        memcpy(sg_predicted_at(client, tick)->rows, client->confirmed_rows, tick_size(client));
    sg_rows_hold(layout, rows, layout->seats);
    memcpy(sg_row_at(layout, rows, (uint64_t)client->stats.player), sg_own_row(client, tick),
           sg_rows_size(layout, 1));
    return run_tick(client, NULL);
}

// Reads the record of the tick after the confirmed one into confirmed_rows.
static bool read_next_record(sage_client *client, sg_roster *roster, uint32_t *hash)
{
    const uint64_t tick = client->stats.confirmed_tick + 1;
    const sage_writer *record = sg_record_of(client, tick);
    sage_reader in = {.data = record->data, .size = record->size};
    sg_record_read(&in, &client->layout, client->confirmed_rows, roster);
    *hash = sage_read_u32(&in);
    if (sg_read_whole(&in)) return true;
    sg_client_close(client, SAGE_DROP_MALFORMED,
                    "the server's inputs for tick %" PRIu64 " are cut short or out of range", tick);
    return false;
}

static bool run_record(sage_client *client, const sg_roster *roster)
{
    memcpy(sg_predicted_at(client, client->stats.confirmed_tick + 1)->rows, client->confirmed_rows,
           tick_size(client));
    return run_tick(client, roster);
}

// The next tick has been run with the server's inputs.
static bool confirm(sage_client *client, const sg_roster *roster, uint32_t hash)
{
    sage_client_stats *stats = &client->stats;
    const uint64_t tick = stats->confirmed_tick + 1;
    const sg_predicted_tick *tick_state = sg_predicted_at(client, tick);
    if (sg_short_hash(tick_state->hash) != hash) {
        stats->resyncs++;
        sg_client_ask_for_state(client, tick);
        return false;
    }
    if (!sg_events_pass_on(client->confirmed_bus, &tick_state->events))
        return sg_client_out_of_memory(client);
    stats->confirmed_tick = tick;
    stats->confirmed_hash = tick_state->hash;
    stats->players = sg_roster_apply(roster, stats->players);
    sg_event_filter_confirm(&client->filter, tick);
    if (client->desc.on_confirmed) client->desc.on_confirmed(client->desc.user, tick, tick_state->hash);
    return true;
}

static bool roll_back(sage_client *client)
{
    const uint64_t tick = client->stats.confirmed_tick;
    sage_sim *sim = client->bus->sim;
    tell(client, SAGE_CLIENT_BEFORE_ROLLBACK);
    client->stats.rollbacks++;
    client->stats.rerun_steps += sim->store.tick - tick;
    return (sg_event_filter_undo(&client->filter, &client->allocator, tick) &&
            !sg_session_restore(sim, sg_predicted_at(client, tick)->snapshot)) ||
           sg_client_out_of_memory(client);
}

static bool correct(sage_client *client)
{
    const sage_sim *sim = client->bus->sim;
    const uint64_t present = sim->store.tick;
    bool rolled_back = false;
    for (uint64_t tick = client->stats.confirmed_tick + 1; tick <= present && sg_record_of(client, tick);
         tick++) {
        sg_roster roster;
        uint32_t hash;
        if (!read_next_record(client, &roster, &hash)) return false;
        if (!rolled_back &&
            (roster.has_join || roster.leave_count ||
             memcmp(sg_predicted_at(client, tick)->rows, client->confirmed_rows, tick_size(client)) != 0)) {
            if (!roll_back(client)) return false;
            rolled_back = true;
        }
        if ((rolled_back && !run_record(client, &roster)) || !confirm(client, &roster, hash)) return false;
    }
    while (sim->store.tick < present)
        if (!predict_tick(client)) return false;
    if (rolled_back) tell(client, SAGE_CLIENT_AFTER_ROLLBACK);
    return true;
}

static void deliver_pending(sage_client *client)
{
    if (!sg_events_pass_on(client->bus, &client->filter.pending)) sg_client_out_of_memory(client);
    sg_queue_clear(&client->filter.pending);
    sg_session_drain(client->bus, &client->failure);
}

static bool run_new_tick(sage_client *client)
{
    const uint64_t tick = client->bus->sim->store.tick + 1;
    uint64_t *newest = &client->connection.newest_input;
    while (*newest < tick + client->desc.input_delay) {
        ++*newest;
        sg_latch_take(&client->layout, client->latch, sg_own_row(client, *newest));
    }
    if (tick != client->stats.confirmed_tick + 1 || !sg_record_of(client, tick)) return predict_tick(client);
    sg_roster roster;
    uint32_t hash;
    return read_next_record(client, &roster, &hash) && run_record(client, &roster) &&
           confirm(client, &roster, hash);
}

// Whether the next tick would be within the window, once the records that have come are confirmed.
static bool may_step(const sage_client *client)
{
    return client->bus->sim->store.tick + 1 < client->connection.first_missing + client->desc.max_prediction;
}

uint32_t sg_client_run(sage_client *client, uint32_t count)
{
    uint32_t done = 0;
    bool going = count && may_step(client) && correct(client);
    while (going && done < count && may_step(client) && client->stats.state == SAGE_CLIENT_PLAYING) {
        tell(client, SAGE_CLIENT_BEFORE_STEP);
        going = run_new_tick(client);
        deliver_pending(client);
        done++;
        tell(client, SAGE_CLIENT_AFTER_STEP);
    }
    if (client->stats.state == SAGE_CLIENT_PLAYING) client->stats.stalls += count - done;
    return done;
}

// ---- Taking the server's state ----

static bool keep_first(void *user, const sage_difference *difference)
{
    *(sage_difference *)user = *difference;
    return false;
}

static void report_divergence(sage_client *client, const sage_snapshot *servers)
{
    const uint64_t tick = client->connection.download.diverged_tick;
    sage_difference *found = &client->divergence;
    *found = (sage_difference){.tick = tick};
    client->diverged = true;
    if (sage_snapshot_tick(servers) == tick)
        (void)sage_snapshot_diff(sg_predicted_at(client, tick)->snapshot, servers, keep_first, found, NULL);

    char who[3 * SAGE_NAME_SIZE] = "";
    if (found->entity)
        (void)snprintf(who, sizeof who, "%s#%llu %s%s", found->class_name ? found->class_name : "",
                       found->entity, found->behavior ? found->behavior : "", found->behavior ? "." : "");
    sage_error cause;
    if (found->field[0])
        sage_error_set(&cause, SAGE_ERROR_DIVERGED,
                       "at tick %" PRIu64 ", %s%s is %s here and %s on the server", tick, who, found->field,
                       found->before, found->after);
    else
        sage_error_set(&cause, SAGE_ERROR_DIVERGED,
                       "at tick %" PRIu64 " the hash differed, and the server could not show that tick again",
                       tick);
    sage_log(&client->bus->logger, SAGE_LOG_WARNING, cause.status, "%s", cause.message);
    sg_client_announce(client, &sage_connection_diverged, cause.message);
}

static sage_status import_state(sage_client *client, sage_snapshot *snapshot, sage_error *error)
{
    sage_sim *sim = client->bus->sim;
    const sg_download *download = &client->connection.download;
    sage_reader in = {.data = download->bytes, .size = download->size};
    sg_roster roster;
    client->stats.players = (uint32_t)sg_read_within(&in, 0, (1U << client->layout.seats) - 1);
    memset(client->confirmed_rows, 0, tick_size(client));
    sg_record_read(&in, &client->layout, client->confirmed_rows, &roster);
    if (in.failed) return sage_error_set(error, SAGE_ERROR_CORRUPT, "its inputs are out of range");
    sg_caveat caveat;
    const sage_status status =
        sg_snapshot_import(snapshot, sim, in.data + in.position, in.size - in.position, &caveat, error);
    if (status) return status;
    if (*caveat.text) return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s", caveat.text);
    if (sage_snapshot_tick(snapshot) > SG_MAX_TICK)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "its tick is out of range");
    if (!sg_session_restore(sim, snapshot)) return SAGE_OK;
    *error = *sage_sim_error(sim);
    return error->status;
}

static void begin_playing(sage_client *client)
{
    sg_connection *connection = &client->connection;
    const uint64_t tick = client->bus->sim->store.tick;
    if (!connection->download.diverged_tick) sg_event_filter_clear(&client->filter);
    if (!sg_event_filter_undo(&client->filter, &client->allocator, tick)) sg_client_out_of_memory(client);
    if (client->stats.state == SAGE_CLIENT_CLOSED || !keep_tick(client)) return;
    client->stats.state = SAGE_CLIENT_PLAYING;
    client->stats.confirmed_tick = tick;
    client->stats.confirmed_hash = sg_predicted_at(client, tick)->hash;
    if (connection->newest_input < tick) connection->newest_input = connection->acknowledged_input = tick;
    connection->first_missing = tick + 1;
    sg_client_count_records(client);
    if (!connection->opened) sg_client_announce(client, &sage_connection_opened, "");
    connection->opened = true;
}

void sg_client_adopt_state(sage_client *client)
{
    sg_download *download = &client->connection.download;
    sage_snapshot *snapshot = sage_snapshot_create(client->bus->sim);
    sage_error error = {SAGE_ERROR_MEMORY, "out of memory"};
    const sage_status status = snapshot ? import_state(client, snapshot, &error) : error.status;
    if (!status) {
        if (download->diverged_tick) report_divergence(client, snapshot);
        begin_playing(client);
    } else {
        sage_drop_reason reason = SAGE_DROP_FAILED;
        if (status == SAGE_ERROR_MISMATCH) reason = SAGE_DROP_VERSION;
        if (status == SAGE_ERROR_CORRUPT) reason = SAGE_DROP_MALFORMED;
        sg_client_close(client, reason, "the server's state cannot be used: %s", error.message);
    }
    sage_snapshot_destroy(snapshot);
    sage_free(&client->allocator, download->bytes);
    download->bytes = NULL;
}
