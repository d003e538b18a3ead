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

typedef struct sg_udp_door {
    sage_rooms *rooms;
    ENetHost *host; // each peer's data is its guest
    bool *ending;   // by peer: the farewell is sent
    int bell[2];    // a pipe that wakes the thread
    pthread_t thread;
    bool started;
    atomic_bool closing;
} sg_udp_door;

static void forget(sg_udp_door *door, ENetPeer *peer)
{
    if (peer->data) sg_guest_leave(peer->data);
    peer->data = NULL;
    door->ending[peer - door->host->peers] = false;
    enet_peer_reset(peer);
}

static void handle(sg_udp_door *door, const ENetEvent *event)
{
    ENetPeer *peer = event->peer;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        sg_udp_configure(peer);
        peer->data = sg_guest_arrive(door->rooms, SG_DOOR_ENET, peer->address.host);
        if (!peer->data) forget(door, peer);
    } else if (event->type == ENET_EVENT_TYPE_RECEIVE && event->channelID == SG_UDP_MESSAGES) {
        sg_guest_deliver(peer->data, event->packet->data, event->packet->dataLength);
    } else {
        forget(door, peer);
    }
    enet_packet_destroy(event->packet);
}

static void serve_peer(sg_udp_door *door, size_t index, double now)
{
    ENetPeer *peer = &door->host->peers[index];
    sg_guest *guest = peer->data;
    sg_guest_need need = SG_GUEST_NOTHING;
    while ((need = sg_guest_poll(guest, now)) == SG_GUEST_WRITE) {
        const void *bytes = NULL;
        size_t size = 0;
        while (sg_message_queue_pop(&guest->outbox, &bytes, &size)) sg_udp_send(peer, bytes, size);
    }
    if (need == SG_GUEST_CUT) {
        forget(door, peer);
    } else if (need == SG_GUEST_END && !door->ending[index]) {
        door->ending[index] = true;
        sg_udp_say_farewell(peer);
    }
}

static void send_waiting(sg_udp_door *door)
{
    const double now = sg_steady_seconds();
    for (size_t i = 0; i < door->host->peerCount; i++)
        if (door->host->peers[i].data) serve_peer(door, i, now);
    enet_host_flush(door->host);
}

static void *run(void *user)
{
    sg_udp_door *door = user;
    while (!atomic_load(&door->closing)) {
        struct pollfd watched[] = {{door->bell[0], POLLIN, 0}, {door->host->socket, POLLIN, 0}};
        poll(watched, SAGE_COUNT(watched), -1);
        // Servicing visits every peer, so do it once. It reads a bounded number of packets.
        ENetEvent event;
        for (int found = enet_host_service(door->host, &event, 0); found > 0;
             found = enet_host_check_events(door->host, &event))
            handle(door, &event);
        char rings[256];
        if (watched[0].revents && read(door->bell[0], rings, sizeof rings) > 0) send_waiting(door);
    }
    send_waiting(door);
    return NULL;
}

static bool make_bell(int bell[2])
{
    if (pipe(bell) != 0) return false;
    for (int i = 0; i < 2; i++) {
        fcntl(bell[i], F_SETFL, O_NONBLOCK);
        fcntl(bell[i], F_SETFD, FD_CLOEXEC);
    }
    return true;
}

sage_status sg_udp_door_open(sage_rooms *rooms, sage_error *error)
{
    sage_rooms_desc *desc = &rooms->desc;
    if (desc->ports.enet == SAGE_NO_PORT) return SAGE_OK;
    const size_t peers = desc->max_connections + SG_SPARE_SOCKETS;
    sg_udp_door *door = rooms->udp = sage_allocate(&desc->allocator, 1, sizeof *door);
    if (door) {
        door->rooms = rooms;
        door->bell[0] = door->bell[1] = -1;
        door->ending = sage_allocate(&desc->allocator, peers, sizeof *door->ending);
    }
    if (!door || !door->ending) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");

    ENetAddress address = {.port = (uint16_t)desc->ports.enet};
    enet_address_set_host_ip(&address, desc->address);
    door->host = sg_udp_create_host(&address, peers);
    if (!door->host || !make_bell(door->bell)) {
        return sage_error_set(error, SAGE_ERROR_IO, "cannot listen on UDP %s:%d: %s", desc->address,
                              desc->ports.enet, strerror(errno));
    }
    door->host->duplicatePeers = desc->max_per_address + SG_SPARE_SOCKETS / 4;
    enet_socket_set_option(door->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_SIZE);
    enet_socket_set_option(door->host->socket, ENET_SOCKOPT_SNDBUF, SOCKET_BUFFER_SIZE);
    desc->ports.enet = door->host->address.port;
    door->started = pthread_create(&door->thread, NULL, run, door) == 0;
    return door->started ? SAGE_OK : sage_error_set(error, SAGE_ERROR_IO, "cannot start a thread");
}

void sg_udp_door_wake(sg_udp_door *door)
{
    // A full pipe wakes the thread just as well.
    const ssize_t written = write(door->bell[1], "", 1);
    (void)written;
}

void sg_udp_door_close(sg_udp_door *door)
{
    if (!door) return;
    if (door->started) {
        atomic_store(&door->closing, true);
        sg_udp_door_wake(door);
        pthread_join(door->thread, NULL);
    }
    for (size_t i = 0; door->host && i < door->host->peerCount; i++) forget(door, &door->host->peers[i]);
    enet_host_destroy(door->host);
    for (int i = 0; i < 2; i++)
        if (door->bell[i] >= 0) close(door->bell[i]);
    const sage_allocator *allocator = &door->rooms->desc.allocator;
    sage_free(allocator, door->ending);
    sage_free(allocator, door);
}
