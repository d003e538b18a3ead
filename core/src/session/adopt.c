// Takes the state that the server sent, and tells listeners what that means for them.
#include "session/client.h"
#include "session/pack.h"
#include "snapshot/format.h"

#include <inttypes.h>
#include <stdio.h>

static bool keep_first(void *user, const sage_difference *difference)
{
    *(sage_difference *)user = *difference;
    return false;
}

static void report_divergence(sage_client *client, const sage_snapshot *servers, bool same_tick)
{
    const uint64_t tick = client->confirmed + 1 - client->base;
    sage_difference *found = &client->divergence;
    *found = (sage_difference){.tick = tick};
    client->diverged = true;
    if (same_tick)
        (void)sage_snapshot_diff(sg_predicted_at(client, client->confirmed + 1)->snapshot, servers,
                                 keep_first, found, NULL);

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

static sage_status corrupt(sage_error *error, const char *what)
{
    return sage_error_set(error, SAGE_ERROR_CORRUPT, "%s", what);
}

static sage_status no_memory(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory");
}

// Those of the tick that this client ran wrongly.
static sage_status pass_on_events(const sage_client *client, sage_reader in, sage_error *error)
{
    sage_bus *bus = client->confirmed_bus;
    while (sg_has_more(&in)) {
        sg_stored_event stored;
        sg_event_read(&in, bus->schema, NULL, &stored);
        if (!in.failed && !sg_queue_add(&bus->waiting, &bus->allocator, stored.info, &stored.event,
                                        stored.targeted, SG_FOR_OUTSIDE | SG_LIVE))
            return no_memory(error);
    }
    return in.failed ? corrupt(error, "its events are malformed") : SAGE_OK;
}

static sage_status import_state(sage_client *client, sage_reader in, sage_snapshot *snapshot,
                                sage_error *error)
{
    sage_sim *sim = client->bus->sim;
    client->stats.players = (uint32_t)sg_read_within(&in, 0, (1U << client->layout.seats) - 1);
    memset(client->confirmed_rows, 0, sg_rows_size(&client->layout, client->layout.seats));
    sg_record_read(&in, &client->layout, client->confirmed_rows, &(sg_tick){0});
    sage_reader events = {.size = sage_read_count(&in)};
    events.data = sage_read_bytes(&in, events.size);
    if (in.failed) return corrupt(error, "its inputs are out of range");
    sg_caveat caveat;
    const sage_status status =
        sg_snapshot_import(snapshot, sim, in.data + in.position, in.size - in.position, &caveat, error);
    if (status) return status;
    if (*caveat.text) return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s", caveat.text);
    if (sage_snapshot_tick(snapshot) > SG_MAX_TICK) return corrupt(error, "its tick is out of range");
    if (!sg_session_restore(sim, snapshot)) return pass_on_events(client, events, error);
    *error = *sage_sim_error(sim);
    return error->status;
}

static sage_status replace_state(sage_client *client, sage_reader *in, bool as_wanted, sage_error *error)
{
    size_t size;
    uint8_t *plain = sg_unpack(in, &client->allocator, (size_t)SAGE_MAX_SESSION_SNAPSHOT_SIZE, &size);
    if (in->failed) return corrupt(error, "it is damaged, or too large");
    sage_snapshot *snapshot = sage_snapshot_create(client->bus->sim);
    const sage_status status =
        plain && snapshot ? import_state(client, (sage_reader){.data = plain, .size = size}, snapshot, error)
                          : no_memory(error);
    if (!status && client->want == SG_WANT_PAST) report_divergence(client, snapshot, as_wanted);
    sage_snapshot_destroy(snapshot);
    sage_free(&client->allocator, plain);
    if (status) return status;

    if (client->has_played && !as_wanted)
        (void)sage_bus_emit(client->confirmed_bus,
                            &(sage_event){.type = &sage_connection_gap, .sender_name = "connection"});
    if (client->want != SG_WANT_PAST) sg_event_filter_clear(&client->filter);
    client->confirmed = client->connection.download.tick;
    client->corrected_at = 0;
    client->stats.confirmed_tick = client->bus->sim->store.tick;
    client->base = client->confirmed - client->stats.confirmed_tick;
    if (!sg_event_filter_undo(&client->filter, &client->allocator, client->confirmed) ||
        !sg_client_keep_tick(client))
        return no_memory(error);
    client->stats.confirmed_hash = sg_predicted_at(client, client->confirmed)->hash;
    return SAGE_OK;
}

static void begin_playing(sage_client *client)
{
    sg_connection *connection = &client->connection;
    const uint64_t tick = sg_client_tick(client);
    client->stats.state = SAGE_CLIENT_PLAYING;
    client->want = SG_WANT_RESUME;
    client->has_played = true;
    client->outage = (sg_outage){0};
    if (connection->newest_input < tick) connection->newest_input = connection->acknowledged_input = tick;
    if (!connection->opened) sg_client_announce(client, &sage_connection_opened, "");
    connection->opened = true;
}

static sage_status adopt(sage_client *client, sage_reader in, sage_error *error)
{
    const uint8_t flags = sage_read_u8(&in);
    const uint64_t commands_run = sg_read_within(&in, 0, client->commands_numbered);
    char level[sizeof client->level];
    sg_read_text(&in, level, sizeof level);
    const bool resumed = flags & SG_STATE_RESUMED;
    if (in.failed || (resumed && (client->want != SG_WANT_RESUME ||
                                  client->connection.download.tick != client->confirmed)))
        return corrupt(error, "it is not what was asked for");
    if (!resumed && strcmp(level, client->level) != 0) {
        sg_client_load_level(client, level, SG_WANT_PRESENT); // the match has moved on
        return SAGE_OK;
    }
    if (!resumed) {
        if (replace_state(client, &in, flags & SG_STATE_AS_WANTED, error)) return error->status;
        client->waiting = flags & SG_STATE_WAITING;
        sg_client_forget_commands(client, commands_run, NULL);
    }
    begin_playing(client);
    return SAGE_OK;
}

void sg_client_adopt_state(sage_client *client)
{
    sg_download *download = &client->connection.download;
    sage_error error;
    const sage_status status =
        adopt(client, (sage_reader){.data = download->bytes, .size = download->size}, &error);
    if (status) {
        sage_drop_reason reason = SAGE_DROP_FAILED;
        if (status == SAGE_ERROR_MISMATCH) reason = SAGE_DROP_VERSION;
        if (status == SAGE_ERROR_CORRUPT) reason = SAGE_DROP_MALFORMED;
        sg_client_close(client, reason, "the server's state cannot be used: %s", error.message);
    }
    sage_free(&client->allocator, download->bytes);
    download->bytes = NULL;
}
