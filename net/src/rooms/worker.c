// A thread that runs rooms: opens them, ticks them, and closes them.
#include "rooms/rooms.h"

#include <sage/scene.h>
#include <sage/snapshot.h>

#include <math.h>
#include <string.h>

// Ticks that one pass may catch up. Time beyond that is skipped.
#define MAX_CATCH_UP 8

static sage_status admit(void *user, sage_hello *hello, sage_error *error)
{
    sg_room *room = user;
    const sage_rooms_desc *desc = &room->worker->rooms->desc;
    // Otherwise a token for one room would open any other.
    if (strcmp(hello->room, room->name) != 0)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the greeting changed its room");
    const sage_hello *opener = &room->opener;
    if (room->has_opener && hello->identity == opener->identity && strcmp(hello->token, opener->token) == 0 &&
        strcmp(hello->name, opener->name) == 0) {
        room->has_opener = false;
        *hello = room->admitted_opener;
        return SAGE_OK;
    }
    return desc->admit ? desc->admit(desc->user, hello, error) : SAGE_OK;
}

static void log_drop(void *user, int player, sage_drop_reason reason, const char *message)
{
    const sg_room *room = user;
    sage_log(&room->worker->rooms->desc.logger, SAGE_LOG_INFO, SAGE_OK,
             "room \"%s\" dropped player %d (%s): %s", room->name, player, sage_drop_reason_name(reason),
             message ? message : "");
}

// Gives a world what the level's class did on activating it.
static bool restore_start(const sage_rooms *rooms, sage_sim *sim)
{
    sage_snapshot *snapshot = sage_snapshot_create(sim);
    const bool restored =
        snapshot && sage_snapshot_import(snapshot, sim, rooms->start.data, rooms->start.size) == SAGE_OK &&
        sage_sim_restore(sim, snapshot) == SAGE_OK;
    sage_snapshot_destroy(snapshot);
    return restored;
}

static sage_sim *make_world(const sage_rooms *rooms, sage_error *error)
{
    const sage_app *app = rooms->desc.app;
    const sage_sim *model = sage_engine_sim(rooms->loader);
    const sage_world_desc desc = {
        .sim = {.schema = sage_sim_schema(model),
                .level = sage_sim_level(model),
                .seed = app->seed,
                .data = app->data,
                .step_rate = app->step_rate,
                .max_entities = app->max_entities,
                .pass_limit = app->pass_limit,
                .max_events = app->max_events,
                .allocator = rooms->desc.allocator,
                .logger = rooms->desc.logger},
        // A world only counts its references to these.
        .scene = (sage_scene *)sage_world_scene(model),
        .meshes = (sage_mesh_source *)sage_world_meshes(model),
        .physics_threads = 1,
    };
    sage_sim *sim = sage_world_create(&desc, error);
    if (!sim || restore_start(rooms, sim)) return sim;
    *error = *sage_sim_error(sim);
    sage_sim_destroy(sim);
    return NULL;
}

static sage_server *make_server(sg_room *room, sage_error *error)
{
    const sage_rooms_desc *desc = &room->worker->rooms->desc;
    sage_sim *sim = room->open.sim;
    if (!sim || sage_sim_step_rate(sim) != desc->tick_rate) {
        sage_error_set(error, SAGE_ERROR_INVALID, "a room needs a simulation of %u steps a second",
                       desc->tick_rate);
        return NULL;
    }
    return sage_server_create(&(sage_server_desc){.sim = sim,
                                                  .max_players = desc->max_players,
                                                  .timeout_seconds = desc->timeout_seconds,
                                                  .seat_hold_seconds = desc->seat_hold_seconds,
                                                  .admit = admit,
                                                  .dropped = log_drop,
                                                  .user = room},
                              error);
}

// Gives the reason to refuse the hello with, if it fails.
static sage_drop_reason open_room(sg_room *room, const sage_hello *hello, sage_error *error)
{
    sage_rooms *rooms = room->worker->rooms;
    const sage_rooms_desc *desc = &rooms->desc;
    room->opener = room->admitted_opener = *hello;
    if (desc->admit && desc->admit(desc->user, &room->admitted_opener, error)) return SAGE_DROP_DENIED;
    room->has_opener = true;

    room->open = (sage_room){.name = room->name, .sim = desc->app ? make_world(rooms, error) : NULL};
    sage_drop_reason reason = SAGE_DROP_FAILED;
    if (desc->app && !room->open.sim) return reason;
    if (desc->open && desc->open(desc->user, &room->open, error)) {
        reason = SAGE_DROP_NO_ROOM;
    } else {
        room->open.server = make_server(room, error);
        if (room->open.server) return SAGE_DROP_NONE;
        if (desc->close) desc->close(desc->user, &room->open);
    }
    sage_sim_destroy(room->open.sim);
    return reason;
}

static void accept_connection(sg_room *room, sg_net_connection *connection)
{
    sage_rooms *rooms = room->worker->rooms;
    if (!room->open.server) {
        sage_error error = {SAGE_ERROR_REFUSED, "the server refused"};
        const sage_drop_reason reason = open_room(room, &connection->hello, &error);
        if (reason == SAGE_DROP_FAILED) {
            sage_log(&rooms->desc.logger, SAGE_LOG_ERROR, error.status, "cannot open room \"%s\": %s",
                     room->name, error.message);
        }
        if (reason) {
            sg_net_connection_refuse(connection, reason, error.message);
            return;
        }
        sage_log(&rooms->desc.logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" opened", room->name);
    }
    sage_server_accept(room->open.server, sg_net_connection_transport(connection));
}

static void accept_pending(sg_room *room, bool stopping)
{
    sage_rooms *rooms = room->worker->rooms;
    pthread_mutex_lock(&rooms->lock);
    sg_net_connection *connection = room->pending;
    room->pending = NULL;
    pthread_mutex_unlock(&rooms->lock);
    while (connection) {
        sg_net_connection *next = connection->next;
        if (stopping)
            sg_net_connection_refuse(connection, SAGE_DROP_SHUTDOWN, "the server is stopping");
        else
            accept_connection(room, connection);
        connection = next;
    }
}

// Adds what the room has counted since the last call to the totals.
static void publish(sg_room *room, uint32_t ticks, uint32_t failures)
{
    sage_rooms *rooms = room->worker->rooms;
    const sage_server_stats now = sage_server_get_stats(room->open.server);
    const sage_server_stats *before = &room->stats;
    pthread_mutex_lock(&rooms->lock);
    sage_server_stats *sum = &rooms->totals.sessions;
    sum->bytes_sent += now.bytes_sent - before->bytes_sent;
    sum->bytes_received += now.bytes_received - before->bytes_received;
    sum->messages_sent += now.messages_sent - before->messages_sent;
    sum->messages_received += now.messages_received - before->messages_received;
    sum->joins += now.joins - before->joins;
    sum->late_inputs += now.late_inputs - before->late_inputs;
    sum->resyncs += now.resyncs - before->resyncs;
    for (int i = 0; i < SAGE_DROP_REASON_COUNT; i++) sum->drops[i] += now.drops[i] - before->drops[i];
    rooms->totals.rooms_opened += !room->listed;
    rooms->totals.ticks += ticks;
    rooms->totals.failed_ticks += failures;
    room->stats = now;
    room->tick = sage_sim_tick(room->open.sim);
    room->listed = true;
    pthread_mutex_unlock(&rooms->lock);
}

// False if the room is over. A failed tick is logged by the simulation, and the match goes on, as it does
// on the clients.
static bool tick_room(sg_room *room, uint32_t due)
{
    const sage_rooms_desc *desc = &room->worker->rooms->desc;
    uint32_t ticks = 0;
    uint32_t failures = 0;
    bool wanted = true;
    for (uint32_t i = 0; i < due && wanted; i++) {
        sage_advance advance = {0};
        failures += sage_server_advance(room->open.server, 1.0 / desc->tick_rate, &advance) != SAGE_OK;
        ticks += advance.steps;
        if (advance.steps && desc->tick) wanted = desc->tick(desc->user, &room->open);
    }
    publish(room, ticks, failures);
    return wanted && (room->stats.connections || room->stats.players || room->stats.held_seats);
}

static void close_room(sg_room *room)
{
    sage_rooms *rooms = room->worker->rooms;
    const sage_rooms_desc *desc = &rooms->desc;
    const uint32_t connections = sage_server_get_stats(room->open.server).connections;
    sage_server_destroy(room->open.server);
    room->open.server = NULL;
    if (desc->close) desc->close(desc->user, &room->open);
    sage_sim_destroy(room->open.sim);
    sage_log(&desc->logger, SAGE_LOG_INFO, SAGE_OK, "room \"%s\" closed", room->name);

    pthread_mutex_lock(&rooms->lock);
    rooms->totals.sessions.drops[SAGE_DROP_SHUTDOWN] += connections;
    room->stats = (sage_server_stats){0};
    room->listed = false;
    pthread_mutex_unlock(&rooms->lock);
}

// Frees a closed room's name, unless a connection has just asked for it.
static void retire(sg_room *room)
{
    sage_rooms *rooms = room->worker->rooms;
    pthread_mutex_lock(&rooms->lock);
    const bool unwanted = !room->pending;
    if (unwanted) {
        uint32_t index = 0;
        while (rooms->list[index] != room) index++;
        rooms->list[index] = rooms->list[--rooms->room_count];
        room->worker->room_count--;
    }
    pthread_mutex_unlock(&rooms->lock);
    if (unwanted) sage_free(&rooms->desc.allocator, room);
}

static void run_pass(sg_worker *worker, uint32_t due, bool stopping)
{
    sage_rooms *rooms = worker->rooms;
    uint32_t count = 0;
    pthread_mutex_lock(&rooms->lock);
    for (uint32_t i = 0; i < rooms->room_count; i++)
        if (rooms->list[i]->worker == worker) worker->pass_rooms[count++] = rooms->list[i];
    pthread_mutex_unlock(&rooms->lock);

    for (uint32_t i = 0; i < count; i++) {
        sg_room *room = worker->pass_rooms[i];
        const bool was_open = room->open.server != NULL;
        accept_pending(room, stopping);
        if (room->open.server && (stopping || !tick_room(room, was_open ? due : 1))) close_room(room);
        if (!room->open.server) retire(room);
    }
    sg_rooms_wake_listeners(rooms);
}

void *sg_worker_run(void *user)
{
    sg_worker *worker = user;
    sage_rooms *rooms = worker->rooms;
    const double period = 1.0 / rooms->desc.tick_rate;
    double next = sg_steady_seconds();
    while (!atomic_load(&rooms->stopping)) {
        const double begun = sg_steady_seconds();
        const double due = 1 + floor(fmax(begun - next, 0) / period);
        next += due * period;
        run_pass(worker, (uint32_t)fmin(due, MAX_CATCH_UP), false);

        const double ended = sg_steady_seconds();
        pthread_mutex_lock(&rooms->lock);
        worker->last_pass = ended;
        rooms->totals.busy_seconds += ended - begun;
        rooms->totals.skipped_ticks += (uint64_t)fmax(due - MAX_CATCH_UP, 0) * worker->room_count;
        pthread_mutex_unlock(&rooms->lock);
        sg_net_sleep(next - ended);
    }
    run_pass(worker, 0, true);
    return NULL;
}
