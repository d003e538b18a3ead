// The thread that serves ENet clients.
#include "rooms/rooms.h"
#include "sockets/udp.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

// The system may grant less.
#define SOCKET_BUFFER_SIZE (4 * 1024 * 1024)

typedef struct sg_udp_listener {
    sage_rooms *rooms;
    ENetHost *host;   // each peer's data is its connection
    bool *ending;     // by peer: the farewell is sent
    int wake_pipe[2]; // a pipe that wakes the thread
    pthread_t thread;
    bool started;
    atomic_bool closing;
} sg_udp_listener;

static void forget(sg_udp_listener *listener, ENetPeer *peer)
{
    if (peer->data) sg_net_connection_socket_closed(peer->data);
    peer->data = NULL;
    listener->ending[peer - listener->host->peers] = false;
    enet_peer_reset(peer);
}

static void handle(sg_udp_listener *listener, const ENetEvent *event)
{
    ENetPeer *peer = event->peer;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        sg_udp_configure(peer);
        peer->data = sg_net_connection_open(listener->rooms, SG_LISTENER_ENET, peer->address.host);
        if (!peer->data) forget(listener, peer);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE && event->channelID == SG_UDP_MESSAGES) {
        sg_net_connection_deliver(peer->data, event->packet->data, event->packet->dataLength);
    } else {
        forget(listener, peer);
    }
    enet_packet_destroy(event->packet);
}

static void serve_peer(sg_udp_listener *listener, size_t index, double now)
{
    ENetPeer *peer = &listener->host->peers[index];
    sg_net_connection *connection = peer->data;
    sg_socket_action action = SG_SOCKET_NOTHING;
    while ((action = sg_net_connection_poll(connection, now)) == SG_SOCKET_WRITE) {
        const void *bytes = NULL;
        size_t size = 0;
        while (sg_message_queue_pop(&connection->outbox, &bytes, &size)) sg_udp_send(peer, bytes, size);
    }
    if (action == SG_SOCKET_ABORT) {
        forget(listener, peer);
    } else if (action == SG_SOCKET_END && !listener->ending[index]) {
        listener->ending[index] = true;
        sg_udp_say_farewell(peer);
    }
}

static void send_waiting(sg_udp_listener *listener)
{
    const double now = sg_steady_seconds();
    for (size_t i = 0; i < listener->host->peerCount; i++)
        if (listener->host->peers[i].data) serve_peer(listener, i, now);
    enet_host_flush(listener->host);
}

static void *run(void *user)
{
    sg_udp_listener *listener = user;
    while (!atomic_load(&listener->closing)) {
        struct pollfd watched[] = {{listener->wake_pipe[0], POLLIN, 0}, {listener->host->socket, POLLIN, 0}};
        poll(watched, SAGE_COUNT(watched), -1);
        // Servicing visits every peer, so do it once. It reads a bounded number of packets.
        ENetEvent event;
        for (int found = enet_host_service(listener->host, &event, 0); found > 0;
             found = enet_host_check_events(listener->host, &event))
            handle(listener, &event);
        char wakeups[256];
        if (watched[0].revents && read(listener->wake_pipe[0], wakeups, sizeof wakeups) > 0)
            send_waiting(listener);
    }
    send_waiting(listener);
    return NULL;
}

static bool make_wake_pipe(int wake_pipe[2])
{
    if (pipe(wake_pipe) != 0) return false;
    for (int i = 0; i < 2; i++) {
        fcntl(wake_pipe[i], F_SETFL, O_NONBLOCK);
        fcntl(wake_pipe[i], F_SETFD, FD_CLOEXEC);
    }
    return true;
}

sage_status sg_udp_listener_open(sage_rooms *rooms, sage_error *error)
{
    sage_rooms_desc *desc = &rooms->desc;
    if (desc->ports.enet == SAGE_NO_PORT) return SAGE_OK;
    const size_t peers = desc->max_connections + SG_SPARE_SOCKETS;
    sg_udp_listener *listener = rooms->udp = sage_allocate(&desc->allocator, 1, sizeof *listener);
    if (listener) {
        listener->rooms = rooms;
        listener->wake_pipe[0] = listener->wake_pipe[1] = -1;
        listener->ending = sage_allocate(&desc->allocator, peers, sizeof *listener->ending);
    }
    if (!listener || !listener->ending)
        return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");

    ENetAddress address = {.port = (uint16_t)desc->ports.enet};
    enet_address_set_host_ip(&address, desc->address);
    listener->host = sg_udp_create_host(&address, peers);
    if (!listener->host || !make_wake_pipe(listener->wake_pipe)) {
        return sage_error_set(error, SAGE_ERROR_IO, "cannot listen on UDP %s:%d: %s", desc->address,
                              desc->ports.enet, strerror(errno));
    }
    listener->host->duplicatePeers = desc->max_per_address + SG_SPARE_SOCKETS / 4;
    enet_socket_set_option(listener->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_SIZE);
    enet_socket_set_option(listener->host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_SIZE);
    desc->ports.enet = listener->host->address.port;
    listener->started = pthread_create(&listener->thread, NULL, run, listener) == 0;
    return listener->started ? SAGE_OK : sage_error_set(error, SAGE_ERROR_IO, "cannot start a thread");
}

void sg_udp_listener_wake(sg_udp_listener *listener)
{
    // A full pipe wakes the thread just as well.
    const ssize_t written = write(listener->wake_pipe[1], "", 1);
    (void)written;
}

void sg_udp_listener_close(sg_udp_listener *listener)
{
    if (!listener) return;
    if (listener->started) {
        atomic_store(&listener->closing, true);
        sg_udp_listener_wake(listener);
        pthread_join(listener->thread, NULL);
    }
    for (size_t i = 0; listener->host && i < listener->host->peerCount; i++)
        forget(listener, &listener->host->peers[i]);
    enet_host_destroy(listener->host);
    for (int i = 0; i < 2; i++)
        if (listener->wake_pipe[i] >= 0) close(listener->wake_pipe[i]);
    const sage_allocator *allocator = &listener->rooms->desc.allocator;
    sage_free(allocator, listener->ending);
    sage_free(allocator, listener);
}
