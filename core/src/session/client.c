// A client's life, and the order of its frame.
#include "session/client.h"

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
    if (!desc->max_prediction) desc->max_prediction = SAGE_DEFAULT_PREDICTION;
    sage_status status = copy_text(hello->room, sizeof hello->room, desc->room, "room's name", error);
    if (!status) status = copy_text(hello->name, sizeof hello->name, desc->name, "player's name", error);
    if (!status) status = copy_text(hello->token, sizeof hello->token, desc->token, "token", error);
    return status ? status : sg_timeout_check(&desc->timeout_seconds, error);
}

static void hear_action(void *user, const sage_event *event)
{
    sage_client *client = user;
    if (event->sender || !event->type->action) return; // an entity's is no input
    const uint32_t index = sg_schema_event(client->bus->schema, event->type)->action;
    sg_latch_set(&client->layout.formats[index], &client->latch[index], event->payload);
}

static bool allocate_parts(sage_client *client)
{
    const sg_layout *layout = &client->layout;
    const sage_allocator *allocator = &client->allocator;
    const sage_bus *bus = client->bus;
    const size_t count = client->desc.max_prediction + 1;
    for (size_t i = 0; i < SG_HISTORY; i++) client->records[i].bytes.allocator = *allocator;
    client->confirmed_bus = sage_bus_create(
        &(sage_bus_desc){.schema = bus->schema, .allocator = *allocator, .logger = bus->logger}, NULL);
    client->predicted = sage_allocate(allocator, count, sizeof *client->predicted);
    client->latch = sg_rows_create(layout, allocator, 1 + SG_OWN_TICKS + (1 + count) * SAGE_MAX_PLAYERS);
    if (!client->confirmed_bus || !client->predicted || !client->latch) return false;

    client->own = sg_row_at(layout, client->latch, 1);
    client->confirmed_rows = sg_row_at(layout, client->own, SG_OWN_TICKS);
    client->predicted_count = count;
    for (size_t i = 0; i < count; i++)
        client->predicted[i].rows = sg_row_at(layout, client->confirmed_rows, (1 + i) * SAGE_MAX_PLAYERS);
    if (layout->actions) client->actions = sage_bus_on(client->bus, "action:*", hear_action, client);
    return !layout->actions || client->actions.bus;
}

static void free_client(sage_client *client)
{
    const sage_allocator allocator = client->allocator;
    sage_token_teardown(client->actions);
    for (size_t i = 0; i < SG_HISTORY; i++) sage_writer_free(&client->records[i].bytes);
    for (size_t i = 0; i < client->predicted_count; i++) {
        sage_snapshot_destroy(client->predicted[i].snapshot);
        sage_free(&allocator, client->predicted[i].events.bytes.items);
    }
    sg_event_filter_free(&client->filter, &allocator);
    sage_bus_destroy(client->confirmed_bus);
    sage_free(&allocator, client->connection.download.bytes);
    sage_free(&allocator, client->predicted);
    sage_free(&allocator, client->latch);
    sage_free(&allocator, client);
}

static void open_connection(sage_client *client, sage_transport transport)
{
    sage_free(&client->allocator, client->connection.download.bytes);
    client->connection = (sg_connection){.transport = transport};
    for (size_t i = 0; i < SG_HISTORY; i++) client->records[i].tick = 0;
    client->stats.state = SAGE_CLIENT_CONNECTING;
    client->stats.reason = SAGE_DROP_NONE;
    client->stats.player = -1;
}

static sage_client *make_client(sage_client_desc desc, sage_error *error)
{
    sage_hello hello = {.identity = desc.identity};
    sg_layout layout;
    if (check_desc(&desc, &hello, error)) return NULL;
    sage_bus *bus = desc.sim ? desc.sim->bus : desc.bus->active;
    if (sg_layout_init(&layout, bus, error)) return NULL;
    hello.fingerprint = sage_schema_fingerprint(bus->schema);

    sage_client *client = sage_allocate(&bus->allocator, 1, sizeof *client);
    if (client) {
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
    if (sg_transport_check(desc->transport, error)) return NULL;
    sage_client *client = make_client(*desc, error);
    if (!client) {
        desc->transport.close(desc->transport.user);
        return NULL;
    }
    client->bus->driver = &client->driver;
    open_connection(client, desc->transport);
    return client;
}

static sage_status raise_error(const sage_client *client)
{
    sage_log(&client->bus->logger, SAGE_LOG_ERROR, client->error.status, "%s", client->error.message);
    return client->error.status;
}

static sage_status require_idle(sage_client *client, const char *what)
{
    if (!client->busy && !sg_bus_is_busy(client->bus) && !sg_bus_is_busy(client->confirmed_bus))
        return SAGE_OK;
    sage_error_set(&client->error, SAGE_ERROR_REFUSED, "%s a client is refused inside a callback", what);
    return raise_error(client);
}

void sage_client_destroy(sage_client *client)
{
    if (!client || require_idle(client, "destroying")) return;
    if (client->stats.state != SAGE_CLIENT_CLOSED)
        sg_transport_refuse(client->connection.transport, SAGE_DROP_LEFT, NULL);
    client->bus->driver = NULL;
    free_client(client);
}

sage_status sage_client_close(sage_client *client, sage_drop_reason reason, const char *message)
{
    if (require_idle(client, "closing")) return SAGE_ERROR_REFUSED;
    if (reason <= SAGE_DROP_NONE || reason >= SAGE_DROP_REASON_COUNT) {
        sage_error_set(&client->error, SAGE_ERROR_INVALID, "%d is no reason to close", (int)reason);
        return raise_error(client);
    }
    sg_client_close(client, reason, "%s", message ? message : "");
    return SAGE_OK;
}

sage_status sage_client_reconnect(sage_client *client, sage_transport transport)
{
    if (sg_transport_check(transport, &client->error)) return raise_error(client);
    if (require_idle(client, "reconnecting")) {
        transport.close(transport.user);
        return SAGE_ERROR_REFUSED;
    }
    // With no goodbye, so that the server holds the seat.
    const sage_transport old = client->connection.transport;
    if (client->stats.state != SAGE_CLIENT_CLOSED) old.close(old.user);
    open_connection(client, transport);
    return SAGE_OK;
}

void sg_client_announce(sage_client *client, const sage_event_type *type, const char *message)
{
    sage_connection_news news = {.player = (uint8_t)client->stats.player, .reason = client->stats.reason};
    (void)snprintf(news.message, sizeof news.message, "%s", message);
    (void)sage_bus_emit(client->bus,
                        &(sage_event){.type = type, .payload = &news, .sender_name = "connection"});
}

void sg_client_close(sage_client *client, sage_drop_reason reason, const char *format, ...)
{
    if (client->stats.state == SAGE_CLIENT_CLOSED) return;
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&client->error, reason == SAGE_DROP_VERSION ? SAGE_ERROR_MISMATCH : SAGE_ERROR_IO, format,
                    arguments);
    va_end(arguments);
    const sage_transport transport = client->connection.transport;
    // A goodbye would give up the seat, and after a time-out the player may want it back.
    if (reason == SAGE_DROP_TIMED_OUT)
        transport.close(transport.user);
    else
        sg_transport_refuse(transport, reason, NULL);
    client->stats.state = SAGE_CLIENT_CLOSED;
    client->stats.reason = reason;
    sg_client_announce(client, &sage_connection_closed, client->error.message);
}

bool sg_client_out_of_memory(sage_client *client)
{
    sg_client_close(client, SAGE_DROP_FAILED, "the client is out of memory");
    if (!client->failure.status)
        sage_error_set(&client->failure, SAGE_ERROR_MEMORY, "%s", client->error.message);
    return false;
}

void sg_client_ask_for_state(sage_client *client, uint64_t tick)
{
    sg_download *download = &client->connection.download;
    sage_free(&client->allocator, download->bytes);
    *download = (sg_download){.serial = download->serial + 1, .diverged_tick = tick};
    client->stats.state = SAGE_CLIENT_SYNCING;
}

// A host may attach another simulation at any time, which then needs the server's state.
static void follow_simulation(sage_client *client)
{
    sg_connection *connection = &client->connection;
    const sage_sim *sim = client->bus->sim;
    sage_client_state *state = &client->stats.state;
    if (*state == SAGE_CLIENT_CONNECTING || *state == SAGE_CLIENT_CLOSED) return;
    if (!sim || sim->store.identity != connection->sim_identity) *state = SAGE_CLIENT_LOADING;
    if (!sim || *state != SAGE_CLIENT_LOADING) return;
    if (strcmp(sim->level, connection->level) == 0) {
        connection->sim_identity = sim->store.identity;
        sg_client_ask_for_state(client, 0);
    } else if (client->desc.sim) {
        sg_client_close(client, SAGE_DROP_VERSION, "the server's level is \"%.200s\", and this is \"%.200s\"",
                        connection->level, sim->level);
    }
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
    if (client->stats.state != SAGE_CLIENT_PLAYING) return (sage_advance){.fraction = 1};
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
    if (require_idle(client, "advancing")) return SAGE_ERROR_REFUSED;
    if (sg_clock_advance(&(sg_clock){0}, elapsed_seconds, NULL, &client->error)) return raise_error(client);
    client->busy = true;
    client->failure.status = SAGE_OK;
    client->now += elapsed_seconds;
    client->connection.silence += sage_min(elapsed_seconds, MAX_SILENCE_PER_FRAME);

    const sg_gathering failures = sg_failures_begin_gathering(client->bus);
    sg_session_drain(client->bus, &client->failure);
    sg_client_receive(client);
    if (client->connection.silence > client->desc.timeout_seconds)
        sg_client_close(client, SAGE_DROP_TIMED_OUT, "the server has not answered for %g seconds",
                        client->desc.timeout_seconds);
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
        return raise_error(client);
    }
    value.player = 0;
    if (sg_event_check(info, &(sage_event){.type = action, .payload = &value}, &client->error))
        return raise_error(client);
    sg_latch_set(&client->layout.formats[info->action], &client->latch[info->action], &value);
    return SAGE_OK;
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
    return stats;
}

const char *sage_client_level(const sage_client *client)
{
    return client->connection.level;
}

const sage_difference *sage_client_divergence(const sage_client *client)
{
    return client->diverged ? &client->divergence : NULL;
}
