// Starting and stopping the server, and sending each connection to its room.
#include "rooms/rooms.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"
#define MAX_SECONDS 3600

void sg_net_sleep(double seconds)
{
    if (seconds > 0) nanosleep(&(struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}, NULL);
}

// ---- Routing ----

static sg_room *add_room(sage_rooms *rooms, const sg_net_connection *opener)
{
    sg_room *room = sage_allocate(&rooms->desc.allocator, 1, sizeof *room);
    if (room) room->match = sg_match_room_create(rooms->server, opener->hello.room);
    if (!room || !room->match) {
        sage_free(&rooms->desc.allocator, room);
        return NULL;
    }
    snprintf(room->name, sizeof room->name, "%s", opener->hello.room);
    room->opener_address = opener->address;
    room->worker = rooms->workers;
    for (uint32_t i = 1; i < rooms->desc.threads; i++)
        if (rooms->workers[i].room_count < room->worker->room_count) room->worker = &rooms->workers[i];
    room->worker->room_count++;
    return rooms->list[rooms->room_count++] = room;
}

// A held seat keeps its room open with no connection, so rooms are counted against their opener too.
static bool may_open_room(const sage_rooms *rooms, uint64_t address)
{
    uint32_t opened = 0;
    for (uint32_t i = 0; i < rooms->room_count; i++) opened += rooms->list[i]->opener_address == address;
    return rooms->room_count < rooms->desc.max_rooms && opened < rooms->desc.max_per_address;
}

static sg_room *find_room(const sage_rooms *rooms, const char *name)
{
    for (uint32_t i = 0; i < rooms->room_count; i++)
        if (strcmp(rooms->list[i]->name, name) == 0) return rooms->list[i];
    return NULL;
}

bool sg_rooms_would_host(sage_rooms *rooms, const char *room)
{
    pthread_mutex_lock(&rooms->lock);
    const bool would = !atomic_load(&rooms->draining) || find_room(rooms, room);
    pthread_mutex_unlock(&rooms->lock);
    return would && !atomic_load(&rooms->stopping);
}

static sage_drop_reason queue_at_room(sage_rooms *rooms, sg_net_connection *connection)
{
    // Read under the lock, so that a worker's last pass sees every connection that got past it.
    if (atomic_load(&rooms->stopping)) return SAGE_DROP_SHUTDOWN;
    sg_room *room = find_room(rooms, connection->hello.room);
    if (!room && atomic_load(&rooms->draining)) return SAGE_DROP_SHUTDOWN;
    if (!room && !may_open_room(rooms, connection->address)) return SAGE_DROP_FULL;
    if (!room) room = add_room(rooms, connection);
    if (!room) return SAGE_DROP_FAILED;
    sg_net_connection **last = &room->pending;
    while (*last) last = &(*last)->next;
    *last = connection;
    return SAGE_DROP_NONE;
}

void sg_rooms_route(sage_rooms *rooms, sg_net_connection *connection)
{
    sage_error error;
    const sage_drop_reason refusal = sg_match_server_screen(rooms->server, &connection->hello, &error);
    if (refusal) {
        sg_net_connection_refuse(connection, refusal, error.message);
        return;
    }
    pthread_mutex_lock(&rooms->lock);
    const sage_drop_reason reason = queue_at_room(rooms, connection);
    pthread_mutex_unlock(&rooms->lock);
    if (reason == SAGE_DROP_SHUTDOWN) sg_net_connection_refuse(connection, reason, SG_DRAINING_MESSAGE);
    if (reason == SAGE_DROP_FULL)
        sg_net_connection_refuse(connection, reason, "the server has no place for another room");
    if (reason == SAGE_DROP_FAILED)
        sg_net_connection_refuse(connection, reason, "the server is out of memory");
}

void sg_rooms_wake_listeners(sage_rooms *rooms)
{
    if (rooms->udp) sg_udp_listener_wake(rooms->udp);
    if (rooms->http) sg_http_listener_wake(rooms->http);
}

// ---- Starting ----

static void fill_defaults(sage_rooms_desc *desc)
{
    if (!desc->address) desc->address = LOOPBACK;
    if (!desc->status_address) desc->status_address = LOOPBACK;
    if (!desc->threads)
        desc->threads = (uint32_t)fmin(fmax((double)sysconf(_SC_NPROCESSORS_ONLN), 1), SAGE_MAX_ROOM_THREADS);
    if (!desc->tick_rate && desc->app) desc->tick_rate = desc->app->step_rate;
    if (!desc->tick_rate) desc->tick_rate = SAGE_DEFAULT_STEP_RATE;
    if (!desc->max_rooms) desc->max_rooms = SAGE_DEFAULT_MAX_ROOMS;
    if (!desc->max_connections) desc->max_connections = SAGE_DEFAULT_MAX_CONNECTIONS;
    if (!desc->max_per_address) desc->max_per_address = SAGE_DEFAULT_MAX_PER_ADDRESS;
    if (desc->timeout_seconds == 0) desc->timeout_seconds = SAGE_DEFAULT_TIMEOUT_SECONDS;
}

static sage_status check(const sage_rooms_desc *desc, sage_error *error)
{
    const struct {
        const char *name;
        double value, min, max;
    } ranges[] = {
        {"ports.enet", desc->ports.enet, SAGE_NO_PORT, UINT16_MAX},
        {"ports.websocket", desc->ports.websocket, SAGE_NO_PORT, UINT16_MAX},
        {"ports.status", desc->ports.status, SAGE_NO_PORT, UINT16_MAX},
        {"threads", desc->threads, 0, SAGE_MAX_ROOM_THREADS},
        {"tick_rate", desc->tick_rate, 0, SAGE_MAX_STEP_RATE},
        {"max_rooms", desc->max_rooms, 0, SAGE_MAX_ROOMS},
        {"max_connections", desc->max_connections, 0, SAGE_MAX_CONNECTIONS},
        {"max_per_address", desc->max_per_address, 0, SAGE_MAX_CONNECTIONS},
        {"max_players", desc->max_players, 0, SAGE_MAX_PLAYERS},
        {"timeout_seconds", desc->timeout_seconds, 0, MAX_SECONDS},
    };
    for (size_t i = 0; i < SAGE_COUNT(ranges); i++) {
        if (ranges[i].value >= ranges[i].min && ranges[i].value <= ranges[i].max) continue;
        return sage_error_set(error, SAGE_ERROR_INVALID, "%s is %g, but must be from %g to %g",
                              ranges[i].name, ranges[i].value, ranges[i].min, ranges[i].max);
    }
    const char *const addresses[] = {desc->address, desc->status_address};
    for (size_t i = 0; i < SAGE_COUNT(addresses); i++) {
        if (sg_ip_parse(addresses[i], strlen(addresses[i]), &(sg_ip){0})) continue;
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "\"%s\" is no IP address, such as 127.0.0.1, 0.0.0.0 or ::", addresses[i]);
    }
    if (desc->ports.status > 0 && desc->ports.status == desc->ports.websocket)
        return sage_error_set(error, SAGE_ERROR_INVALID, "the status port must differ from the players'");
    return SAGE_OK;
}

static void set_locked(void *mutex, bool locked)
{
    (locked ? pthread_mutex_lock : pthread_mutex_unlock)(mutex);
}

static sage_status load_level(sage_rooms *rooms, sage_error *error)
{
    const sage_rooms_desc *desc = &rooms->desc;
    const sg_match_server_desc server = {.app = desc->app,
                                         .admit = desc->admit,
                                         .open = desc->open,
                                         .tick = desc->tick,
                                         .close = desc->close,
                                         .plan = desc->plan,
                                         .command = desc->command,
                                         .user = desc->user,
                                         .tick_rate = desc->tick_rate,
                                         .max_players = desc->max_players,
                                         .timeout_seconds = desc->timeout_seconds,
                                         .seat_hold_seconds = desc->seat_hold_seconds,
                                         .lock = set_locked,
                                         .mutex = &rooms->server_lock,
                                         .allocator = desc->allocator,
                                         .logger = desc->logger};
    rooms->server = sg_match_server_create(&server, error);
    sage_status status = rooms->server ? SAGE_OK : error->status;
    for (bool ready = false; !status && !ready;)
        status = sg_match_server_prepare(rooms->server, &ready, error);
    return status;
}

static sage_status make_tables(sage_rooms *rooms, sage_error *error)
{
    const sage_rooms_desc *desc = &rooms->desc;
    rooms->list = sage_allocate(&desc->allocator, desc->max_rooms, sizeof *rooms->list);
    rooms->limiter = sg_limiter_create(&desc->allocator, desc->max_connections, desc->max_per_address);
    rooms->workers = sage_allocate(&desc->allocator, desc->threads, sizeof *rooms->workers);
    bool made = rooms->list && rooms->limiter && rooms->workers;
    for (uint32_t i = 0; made && i < desc->threads; i++) {
        sg_room **pass_rooms = sage_allocate(&desc->allocator, desc->max_rooms, sizeof *pass_rooms);
        rooms->workers[i] =
            (sg_worker){.rooms = rooms, .pass_rooms = pass_rooms, .last_pass = sg_steady_seconds()};
        made = pass_rooms != NULL;
    }
    return made ? SAGE_OK : sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
}

static sage_status start_workers(sage_rooms *rooms, sage_error *error)
{
    for (uint32_t i = 0; i < rooms->desc.threads; i++) {
        sg_worker *worker = &rooms->workers[i];
        worker->started = pthread_create(&worker->thread, NULL, sg_worker_run, worker) == 0;
        if (!worker->started) return sage_error_set(error, SAGE_ERROR_IO, "cannot start a thread");
    }
    return SAGE_OK;
}

sage_rooms *sage_rooms_create(const sage_rooms_desc *desc, sage_error *error)
{
    sage_error unwanted;
    if (!error) error = &unwanted;
    sage_rooms_desc filled = *desc;
    fill_defaults(&filled);
    if (check(&filled, error)) return NULL;
    sage_rooms *rooms = sage_allocate(&desc->allocator, 1, sizeof *rooms);
    if (!rooms) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
        return NULL;
    }
    rooms->desc = filled;
    pthread_mutex_init(&rooms->lock, NULL);
    pthread_mutex_init(&rooms->server_lock, NULL);
    if (sg_rooms_security_load(rooms, error) || load_level(rooms, error) || make_tables(rooms, error) ||
        sg_udp_listener_open(rooms, error) || sg_http_listener_open(rooms, error) ||
        start_workers(rooms, error)) {
        sage_rooms_destroy(rooms);
        return NULL;
    }
    return rooms;
}

// ---- Stopping ----

uint32_t sage_rooms_drain(sage_rooms *rooms)
{
    pthread_mutex_lock(&rooms->lock);
    atomic_store(&rooms->draining, true);
    const uint32_t count = rooms->room_count;
    pthread_mutex_unlock(&rooms->lock);
    return count;
}

static void wait_for_goodbyes(sage_rooms *rooms)
{
    for (const double end = sg_steady_seconds() + SG_LINGER_SECONDS; sg_steady_seconds() < end;
         sg_net_sleep(0.005)) {
        pthread_mutex_lock(&rooms->lock);
        const uint32_t connections = rooms->limiter ? sg_limiter_count(rooms->limiter) : 0;
        pthread_mutex_unlock(&rooms->lock);
        if (!connections) return;
        sg_rooms_wake_listeners(rooms);
    }
}

void sage_rooms_destroy(sage_rooms *rooms)
{
    if (!rooms) return;
    const sage_allocator allocator = rooms->desc.allocator;
    atomic_store(&rooms->stopping, true);
    for (uint32_t i = 0; rooms->workers && i < rooms->desc.threads; i++) {
        sg_worker *worker = &rooms->workers[i];
        if (worker->started) pthread_join(worker->thread, NULL);
        sage_free(&allocator, worker->pass_rooms);
    }
    wait_for_goodbyes(rooms);
    sg_udp_listener_close(rooms->udp);
    sg_http_listener_close(rooms->http);
    // Any that are left were asked for while starting failed, and have no worker.
    for (uint32_t i = 0; i < rooms->room_count; i++) {
        for (sg_net_connection *connection = rooms->list[i]->pending, *next = NULL; connection;
             connection = next) {
            next = connection->next;
            sg_net_connection_refuse(connection, SAGE_DROP_SHUTDOWN, "the server could not start");
        }
        sg_match_room_destroy(rooms->list[i]->match);
        sage_free(&allocator, rooms->list[i]);
    }
    sg_match_server_destroy(rooms->server);
    pthread_mutex_destroy(&rooms->server_lock);
    pthread_mutex_destroy(&rooms->lock);
    sg_rooms_security_free(rooms);
    sage_free(&allocator, rooms->workers);
    sg_limiter_destroy(rooms->limiter);
    sage_free(&allocator, rooms->list);
    sage_free(&allocator, rooms);
}

sage_ports sage_rooms_ports(const sage_rooms *rooms)
{
    return rooms->desc.ports;
}
