// A client's life, and the order of its frame.
#include "session/client.h"

#include <sage/internal/client.h>
#include <sage/internal/failures.h>
#include <sage/internal/lobby.h>

#include <stdio.h>

// A longer frame was our own pause, and says nothing about the server.
#define MAX_SILENCE_PER_FRAME 0.25

static sage_status copy_text(char *to, size_t size, const char *text, const char *what, sage_error *error)
{
    if (!text) return SAGE_OK;
    const size_t length = strlen(text);
    if (length >= size)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "the %s has %zu bytes, and the limit is %zu", what,
                              length, size - 1);
    if (!sg_is_plain_text(text))
        return sage_error_set(error, SAGE_ERROR_INVALID, "the %s has a line break or control character",
                              what);
    memcpy(to, text, length + 1);
    return SAGE_OK;
}

static sage_status check_desc(sage_client_desc *desc, sage_hello *hello, sage_error *error)
{
    if (!desc->sim == !desc->bus)
        return sage_error_set(error, SAGE_ERROR_INVALID, "a client needs a simulation or a bus, not both");
    if (desc->input_delay > SAGE_MAX_INPUT_DELAY)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "input_delay can be at most %d", SAGE_MAX_INPUT_DELAY);
    if (desc->max_prediction > SAGE_MAX_PREDICTION)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "max_prediction can be at most %d",
                              SAGE_MAX_PREDICTION);
    if (!(desc->reconnect_seconds >= 0))
        return sage_error_set(error, SAGE_ERROR_INVALID, "reconnect_seconds must not be negative");
    if (desc->reconnect_seconds == 0) desc->reconnect_seconds = SAGE_DEFAULT_RECONNECT_SECONDS;
    if (!desc->correction_ticks) desc->correction_ticks = SAGE_DEFAULT_CORRECTION_TICKS;
    if (!desc->max_prediction) desc->max_prediction = SAGE_DEFAULT_PREDICTION;
    sage_status status = copy_text(hello->room, sizeof hello->room, desc->room, "room's name", error);
    if (!status) status = copy_text(hello->name, sizeof hello->name, desc->name, "player's name", error);
    if (!status) status = copy_text(hello->token, sizeof hello->token, desc->token, "token", error);
    if (!status) status = copy_text(hello->level, sizeof hello->level, desc->level, "level's name", error);
    if (!status)
        status =
            copy_text(hello->options, sizeof hello->options, desc->options, "text of the options", error);
    sg_packet packet;
    sg_hello_write(&packet, hello);
    if (!status && packet.out.failed)
        status = sage_error_set(error, SAGE_ERROR_LIMIT,
                                "the token, names, level and options do not fit one message of %d bytes",
                                SAGE_MAX_PACKET_SIZE);
    return status ? status : sg_timeout_check(&desc->timeout_seconds, error);
}

static void hear_action(void *user, const sage_event *event)
{
    sage_client *client = user;
    if (event->sender || !event->type->action) return; // an entity's is no input
    const uint32_t index = sg_schema_event(client->bus->schema, event->type)->action;
    sg_latch_set(&client->layout.formats[index], &client->latches[index], event->payload);
}

static bool allocate_parts(sage_client *client)
{
    const sg_layout *layout = &client->layout;
    const sage_allocator *allocator = &client->allocator;
    const sage_bus *bus = client->bus;
    const size_t count = client->desc.max_prediction + 1;
    client->confirmed_bus = sage_bus_create(
        &(sage_bus_desc){.schema = bus->schema, .allocator = *allocator, .logger = bus->logger}, NULL);
    client->predicted = sage_allocate(allocator, count, sizeof *client->predicted);
    client->records = sage_allocate(allocator, SG_HISTORY, sizeof *client->records);
    client->latches = sage_allocate(allocator, layout->actions, sizeof *client->latches);
    client->own = sg_rows_create(layout, allocator, SG_OWN_TICKS + (2 + count) * SAGE_MAX_PLAYERS);
    if (!client->confirmed_bus || !client->predicted || !client->records || !client->latches || !client->own)
        return false;

    client->record_count = SG_HISTORY;
    client->confirmed_rows = sg_row_at(layout, client->own, SG_OWN_TICKS);
    client->next_rows = sg_row_at(layout, client->confirmed_rows, SAGE_MAX_PLAYERS);
    client->predicted_count = count;
    for (size_t i = 0; i < count; i++) {
        client->predicted[i].rows = sg_row_at(layout, client->next_rows, (1 + i) * SAGE_MAX_PLAYERS);
        client->predicted[i].commands.allocator = *allocator;
    }
    if (layout->actions) client->actions = sage_bus_on(client->bus, "action:*", hear_action, client);
    return !layout->actions || client->actions.bus;
}

static void free_client(sage_client *client)
{
    const sage_allocator allocator = client->allocator;
    sage_token_teardown(client->actions);
    for (size_t i = 0; i < client->record_count; i++) sage_writer_free(&client->records[i].bytes);
    for (size_t i = 0; i < client->predicted_count; i++) {
        sage_snapshot_destroy(client->predicted[i].snapshot);
        sage_free(&allocator, client->predicted[i].events.bytes.items);
        sage_writer_free(&client->predicted[i].commands);
    }
    sg_event_filter_free(&client->filter, &allocator);
    sage_bus_destroy(client->confirmed_bus);
    sage_free(&allocator, client->connection.download.bytes);
    sage_free(&allocator, client->predicted);
    sage_free(&allocator, client->records);
    sage_free(&allocator, client->latches);
    sage_free(&allocator, client->own);
    sage_free(&allocator, client->commands.waiting.items);
    sage_free(&allocator, client);
}

static sage_client *make_client(sage_client_desc desc, sage_error *error)
{
    sage_hello hello = {.identity = desc.identity, .shared_identity = desc.shared_identity};
    sg_layout layout;
    if (check_desc(&desc, &hello, error)) return NULL;
    sage_bus *bus = desc.sim ? desc.sim->bus : desc.bus->active;
    if (sg_layout_init(&layout, bus, error)) return NULL;
    hello.fingerprint = sage_schema_fingerprint(bus->schema);

    sage_client *client = sage_allocate(&bus->allocator, 1, sizeof *client);
    if (client) {
        client->driver.command = sg_client_take_command;
        client->desc = desc;
        client->hello = hello;
        client->bus = bus;
        client->allocator = bus->allocator;
        client->layout = layout;
        if (allocate_parts(client)) return client;
        free_client(client);
    }
    sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while making a client");
    return NULL;
}

sage_client *sage_client_create(const sage_client_desc *desc, sage_error *error)
{
    sage_transport transport = desc->transport;
    sage_error cause = {SAGE_ERROR_IO, "the server could not be dialed"};
    if (desc->dial && !transport.close && desc->dial(desc->user, &transport, &cause)) {
        sage_error_set(error, cause.status, "%s", cause.message);
        return NULL;
    }
    if (sg_transport_check(transport, error)) return NULL;
    sage_client *client = make_client(*desc, error);
    if (!client) {
        transport.close(transport.user);
        return NULL;
    }
    client->bus->driver = &client->driver;
    sg_client_open(client, transport);
    return client;
}

sage_status sg_client_raise(const sage_client *client)
{
    sage_log(&client->bus->logger, SAGE_LOG_ERROR, client->error.status, "%s", client->error.message);
    return client->error.status;
}

sage_status sg_client_require_idle(sage_client *client, const char *what)
{
    if (!client->busy && !sg_bus_is_busy(client->bus) && !sg_bus_is_busy(client->confirmed_bus))
        return SAGE_OK;
    sage_error_set(&client->error, SAGE_ERROR_REFUSED, "%s a client is refused inside a callback", what);
    return sg_client_raise(client);
}

void sage_client_destroy(sage_client *client)
{
    if (!client || sg_client_require_idle(client, "destroying")) return;
    if (sg_client_has_transport(client))
        sg_transport_refuse(client->connection.transport, SAGE_DROP_LEFT, NULL);
    client->bus->driver = NULL;
    free_client(client);
}

void sg_client_announce(sage_client *client, const sage_event_type *type, const char *message)
{
    sage_connection_news news = {.player = (uint8_t)client->stats.player, .reason = client->stats.reason};
    (void)snprintf(news.message, sizeof news.message, "%s", message);
    (void)sage_bus_emit(client->bus,
                        &(sage_event){.type = type, .payload = &news, .sender_name = "connection"});
}

void sg_client_ask_for_state(sage_client *client, sg_want want)
{
    sg_download *download = &client->connection.download;
    sage_free(&client->allocator, download->bytes);
    *download = (sg_download){.serial = download->serial + 1};
    client->want = want;
    client->stats.state = SAGE_CLIENT_SYNCING;
}

void sg_client_load_level(sage_client *client, const char *level, sg_want want)
{
    memmove(client->level, level, strlen(level) + 1);
    client->level_serial++;
    client->want = want;
    client->stats.state = SAGE_CLIENT_LOADING;
}

// A host may attach another simulation at any time, which then needs the server's state.
static void follow_simulation(sage_client *client)
{
    const sage_sim *sim = client->bus->sim;
    const sage_client_state state = client->stats.state;
    if (!sg_client_has_transport(client) || state == SAGE_CLIENT_CONNECTING) return;
    const bool same = sim && sim->store.identity == client->sim_identity;
    // A level that is played again is activated again, as it is offline.
    if (state == SAGE_CLIENT_LOADING && client->want == SG_WANT_LEVEL && same && !client->desc.sim) return;
    if (state != SAGE_CLIENT_LOADING && same) return;
    if (!same && client->want != SG_WANT_LEVEL) client->want = SG_WANT_PRESENT;
    if (state != SAGE_CLIENT_LOADING) sg_client_load_level(client, client->level, client->want);
    if (!sim) return;
    if (strcmp(sim->level, client->level) == 0) {
        client->sim_identity = sim->store.identity;
        sg_client_ask_for_state(client, client->want);
    } else if (client->desc.sim) {
        sg_client_close(client, SAGE_DROP_VERSION, "the server's level is \"%.200s\", and this is \"%.200s\"",
                        client->level, sim->level);
    }
}

static bool can_step(sage_client *client)
{
    return client->stats.state == SAGE_CLIENT_PLAYING && sg_client_pass_waits(client) &&
           !(client->holds_steps && client->holds_steps(client->desc.user));
}

void sg_client_finish(sage_client *client)
{
    follow_simulation(client);
    for (bool going = true; going && can_step(client) && sg_record_of(client, client->confirmed + 1);)
        going = sg_client_run(client, 1);
}

static sage_advance play(sage_client *client, double elapsed)
{
    sg_connection *connection = &client->connection;
    const sg_download *download = &connection->download;
    if (client->stats.state == SAGE_CLIENT_SYNCING && download->bytes &&
        download->first_missing == sg_piece_count(download->size)) {
        sg_client_adopt_state(client);
        sg_session_drain(client->bus, &client->failure);
    }
    if (!can_step(client)) return (sage_advance){.fraction = 1};
    sage_advance advance = sg_pace_advance(client, elapsed);
    const uint32_t due = advance.steps;
    advance.steps = sg_client_run(client, due);
    // A step that could not run is still due, so the picture rests at the latest one.
    if (advance.steps < due) advance.fraction = connection->pace.fraction = 1;
    return advance;
}

sage_status sage_client_advance(sage_client *client, double elapsed_seconds, sage_advance *result)
{
    if (result) *result = (sage_advance){.fraction = client->connection.pace.fraction};
    if (sg_client_require_idle(client, "advancing")) return SAGE_ERROR_REFUSED;
    if (sg_clock_advance(&(sg_clock){0}, elapsed_seconds, NULL, &client->error))
        return sg_client_raise(client);
    client->busy = true;
    client->failure.status = SAGE_OK;
    client->now += elapsed_seconds;
    const double silence = sage_min(elapsed_seconds, MAX_SILENCE_PER_FRAME);
    client->connection.silence += silence;

    const sg_gathering failures = sg_failures_begin_gathering(client->bus);
    sg_session_drain(client->bus, &client->failure);
    sg_client_redial(client, silence);
    sg_client_receive(client);
    follow_simulation(client);
    const sage_advance advance = play(client, elapsed_seconds);
    sg_client_send(client, advance.steps);
    sg_session_drain(client->confirmed_bus, &client->failure);
    sg_session_drain(client->bus, &client->failure);
    sg_failures_end_gathering(failures);

    client->busy = false;
    if (result) *result = advance;
    if (client->failure.status) client->error = client->failure;
    return client->failure.status;
}

sage_status sage_client_set_action(sage_client *client, const sage_event_type *action,
                                   sage_action_value value)
{
    const sg_event_info *info = sg_schema_event(client->bus->schema, action);
    if (!info || info->action == SG_NONE) {
        sage_error_set(&client->error, SAGE_ERROR_NOT_FOUND, "\"%s\" is not an action in the game's table",
                       action ? action->name : "");
        return sg_client_raise(client);
    }
    value.player = 0;
    if (sg_event_check(info, &(sage_event){.type = action, .payload = &value}, &client->error))
        return sg_client_raise(client);
    sg_latch_set(&client->layout.formats[info->action], &client->latches[info->action], &value);
    return SAGE_OK;
}

void sg_client_set_motion(sage_client *client, const sage_event_type *action, sage_action_value value)
{
    const uint32_t index = sg_schema_event(client->bus->schema, action)->action;
    sg_latch_replace(&client->layout.formats[index], &client->latches[index], &value);
}

void sg_client_hold_steps_while(sage_client *client, bool (*holds)(void *user))
{
    client->holds_steps = holds;
}

uint32_t sg_client_level_serial(const sage_client *client)
{
    return client->level_serial;
}

const sage_error *sage_client_error(const sage_client *client)
{
    return &client->error;
}

sage_bus *sage_client_bus(const sage_client *client, sage_certainty certainty)
{
    return certainty == SAGE_CERTAINTY_CONFIRMED ? client->confirmed_bus : client->bus;
}

sage_client_stats sage_client_get_stats(const sage_client *client)
{
    sage_client_stats stats = client->stats;
    stats.tick = client->bus->sim ? client->bus->sim->store.tick : 0;
    if (stats.state == SAGE_CLIENT_CONNECTING && client->outage.attempts)
        stats.state = SAGE_CLIENT_RECONNECTING;
    return stats;
}

const char *sage_client_level(const sage_client *client)
{
    return client->level;
}

const sage_difference *sage_client_divergence(const sage_client *client)
{
    return client->diverged ? &client->divergence : NULL;
}
