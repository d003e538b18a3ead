// A thread that runs rooms: hands them their connections, and advances them in time.
#include "rooms/rooms.h"

#include <math.h>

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
            sg_match_room_accept(room->match, sg_net_connection_transport(connection), &connection->hello);
        connection = next;
    }
}

// Copies what the metrics show to where other threads can read it.
static void publish(sg_room *room)
{
    sage_rooms *rooms = room->worker->rooms;
    const sage_room *open = sg_match_room_get(room->match);
    pthread_mutex_lock(&rooms->lock);
    sg_match_room_collect(room->match, &rooms->totals);
    room->stats = open ? sage_server_get_stats(open->server) : (sage_server_stats){0};
    room->tick = open ? sage_sim_tick(open->sim) : 0;
    room->listed = open != NULL;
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
    if (!unwanted) return;
    sg_match_room_destroy(room->match);
    sage_free(&rooms->desc.allocator, room);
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
        accept_pending(room, stopping);
        if (stopping) sg_match_room_close(room->match);
        sage_room *open = sg_match_room_get(room->match);
        if (open) open->draining = atomic_load(&rooms->draining);
        const sg_room_state state = sg_match_room_advance(room->match, due);
        publish(room);
        if (state == SG_ROOM_CLOSED) retire(room);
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
        run_pass(worker, (uint32_t)fmin(due, SG_MAX_CATCH_UP), false);

        const double ended = sg_steady_seconds();
        pthread_mutex_lock(&rooms->lock);
        worker->last_pass = ended;
        rooms->totals.busy_seconds += ended - begun;
        rooms->totals.skipped_ticks += (uint64_t)fmax(due - SG_MAX_CATCH_UP, 0) * worker->room_count;
        pthread_mutex_unlock(&rooms->lock);
        sg_net_sleep(next - ended);
    }
    run_pass(worker, 0, true);
    return NULL;
}
