// The thread that serves clients over UDP, with DTLS.
#include "rooms/rooms.h"
#include "sockets/dtls.h"

#include <sage/internal/table.h>

#include <errno.h>
#include <fcntl.h>
#include <openssl/rand.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

// Datagrams that are read before what waits is sent.
#define MAX_READ_AT_ONCE 256

// An address that has returned its cookie.
typedef struct udp_peer {
    const sg_datagram_socket *socket;
    sg_datagram_route route;
    sg_dtls dtls;
    sg_net_connection *connection; // NULL once it has ended
    double accepted_at;
} udp_peer;

typedef struct sg_udp_listener {
    sage_rooms *rooms;
    sg_datagram_socket socket;
    sg_dtls_acceptor acceptor;
    udp_peer **peers;
    size_t peer_count, max_peers;
    sg_table index; // into `peers`, by the hash of an endpoint
    uint64_t hash_seed;

    sg_datagram_route route; // of the datagram in hand
    uint8_t datagram[SG_DTLS_BUFFER_SIZE], message[SG_DTLS_BUFFER_SIZE];

    int wake_pipe[2]; // a pipe that wakes the thread
    pthread_t thread;
    bool started;
    atomic_bool closing;
} sg_udp_listener;

// ---- Peers ----

static uint64_t key_of(const sg_udp_listener *listener, const sg_endpoint *endpoint)
{
    return sage_hash_bytes(listener->hash_seed, endpoint, sizeof *endpoint);
}

static void send_to_peer(void *user, const void *bytes, size_t size)
{
    const udp_peer *peer = user;
    sg_datagram_send(peer->socket, &peer->route, bytes, size);
}

static void end_peer(udp_peer *peer)
{
    if (peer->connection) sg_net_connection_socket_closed(peer->connection);
    peer->connection = NULL;
    sg_dtls_close(&peer->dtls);
}

static void remove_peer(sg_udp_listener *listener, size_t index)
{
    udp_peer *peer = listener->peers[index];
    udp_peer *last = listener->peers[index] = listener->peers[--listener->peer_count];
    sg_table_put_reserved(&listener->index, key_of(listener, &last->route.remote), index);
    sg_table_remove(&listener->index, key_of(listener, &peer->route.remote));
    end_peer(peer);
    sage_free(&listener->rooms->desc.allocator, peer);
}

static bool has_place_for(const sg_udp_listener *listener, const sg_ip *address)
{
    if (listener->peer_count == listener->max_peers) return false;
    const uint64_t key = sg_ip_limit_key(address);
    uint32_t same_address = 0;
    for (size_t i = 0; i < listener->peer_count; i++)
        same_address += sg_ip_limit_key(&listener->peers[i]->route.remote.ip) == key;
    return same_address < listener->rooms->desc.max_per_address + SG_SPARE_SOCKETS / 4;
}

static udp_peer *add_peer(sg_udp_listener *listener)
{
    const sg_endpoint *remote = &listener->route.remote;
    if (!has_place_for(listener, &remote->ip)) return NULL;
    udp_peer *peer = sage_allocate(&listener->rooms->desc.allocator, 1, sizeof *peer);
    if (!peer) return NULL;
    *peer = (udp_peer){.socket = &listener->socket, .route = listener->route};
    sg_table_put_reserved(&listener->index, key_of(listener, remote), listener->peer_count);
    return listener->peers[listener->peer_count++] = peer;
}

// ---- Receiving ----

static void read_messages(sg_udp_listener *listener, udp_peer *peer)
{
    size_t size = 0;
    sage_receipt receipt = SAGE_RECEIVED_NOTHING;
    while ((receipt = sg_dtls_read(&peer->dtls, listener->message, &size)) == SAGE_RECEIVED_MESSAGE)
        sg_net_connection_deliver(peer->connection, listener->message, size);
    if (receipt == SAGE_RECEIVED_END) end_peer(peer);
}

static void send_cookie(void *user, const void *bytes, size_t size)
{
    const sg_udp_listener *listener = user;
    sg_datagram_send(&listener->socket, &listener->route, bytes, size);
}

// `former` had the same address and port, as when a router hands them to another client.
static void take_hello(sg_udp_listener *listener, udp_peer *former, size_t size)
{
    const sg_endpoint *remote = &listener->route.remote;
    const double now = sg_steady_seconds();
    if (!sg_dtls_listen(&listener->acceptor, remote, now, listener->datagram, size) ||
        !sg_rooms_allow_handshake(listener->rooms, &remote->ip))
        return;
    udp_peer *peer = former ? former : add_peer(listener);
    if (!peer) return;
    end_peer(peer);
    peer->route = listener->route;
    peer->accepted_at = now;
    peer->connection = sg_net_connection_open(listener->rooms, SG_LISTENER_UDP, &remote->ip);
    if (!peer->connection) return;
    sg_dtls_accept(&listener->acceptor, &peer->dtls, (sg_dtls_output){send_to_peer, peer});
    read_messages(listener, peer);
}

static void take_datagram(sg_udp_listener *listener, size_t size)
{
    const sg_endpoint *remote = &listener->route.remote;
    size_t index = 0;
    udp_peer *peer =
        sg_table_get(&listener->index, key_of(listener, remote), &index) ? listener->peers[index] : NULL;
    if (peer && memcmp(&peer->route.remote, remote, sizeof *remote) != 0) return; // only the hashes are equal
    if (sg_dtls_is_new_hello(peer ? &peer->dtls : NULL, listener->datagram, size)) {
        take_hello(listener, peer, size);
    } else if (peer && peer->connection) {
        sg_dtls_feed(&peer->dtls, listener->datagram, size);
        read_messages(listener, peer);
    }
}

static void receive_waiting(sg_udp_listener *listener)
{
    for (int i = 0; i < MAX_READ_AT_ONCE; i++) {
        size_t size = sizeof listener->datagram;
        if (!sg_datagram_receive(&listener->socket, &listener->route, listener->datagram, &size)) return;
        take_datagram(listener, size);
    }
}

// ---- Sending ----

static void serve_peer(sg_udp_listener *listener, udp_peer *peer, double now)
{
    if (!peer->dtls.open) {
        // Even a refusal waits for the handshake.
        if (now > peer->accepted_at + listener->rooms->desc.timeout_seconds)
            end_peer(peer);
        else
            read_messages(listener, peer);
        return;
    }
    sg_socket_action action = SG_SOCKET_NOTHING;
    while ((action = sg_net_connection_poll(peer->connection, now)) == SG_SOCKET_WRITE) {
        const void *bytes = NULL;
        size_t size = 0;
        while (sg_message_queue_pop(&peer->connection->outbox, &bytes, &size))
            sg_dtls_write(&peer->dtls, bytes, size);
    }
    if (action != SG_SOCKET_NOTHING) end_peer(peer);
}

static void send_waiting(sg_udp_listener *listener)
{
    const double now = sg_steady_seconds();
    for (size_t i = listener->peer_count; i--;) {
        udp_peer *peer = listener->peers[i];
        if (peer->connection) serve_peer(listener, peer, now);
        if (!peer->connection) remove_peer(listener, i);
    }
}

// ---- The listener ----

static void *run(void *user)
{
    sg_udp_listener *listener = user;
    while (!atomic_load(&listener->closing)) {
        struct pollfd watched[] = {{listener->wake_pipe[0], POLLIN, 0}, {listener->socket.handle, POLLIN, 0}};
        poll(watched, SAGE_COUNT(watched), -1);
        if (watched[1].revents) receive_waiting(listener);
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
    sg_udp_listener *listener = rooms->udp = sage_allocate(&desc->allocator, 1, sizeof *listener);
    if (listener) {
        listener->rooms = rooms;
        listener->socket.handle = listener->wake_pipe[0] = listener->wake_pipe[1] = -1;
        listener->max_peers = desc->max_connections + SG_SPARE_SOCKETS;
        listener->peers = sage_allocate(&desc->allocator, listener->max_peers, sizeof *listener->peers);
    }
    if (!listener || !listener->peers ||
        !sg_table_reserve(&listener->index, &desc->allocator, listener->max_peers))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
    if (RAND_bytes((unsigned char *)&listener->hash_seed, sizeof listener->hash_seed) != 1)
        return sg_tls_failure(error, SAGE_ERROR_IO, "there are no random numbers", NULL);
    if (sg_dtls_acceptor_init(&listener->acceptor, &rooms->credentials,
                              (sg_dtls_output){send_cookie, listener}, error))
        return error->status;

    sg_endpoint local = {.port = (uint32_t)desc->ports.enet};
    sg_ip_parse(desc->address, strlen(desc->address), &local.ip);
    if (!sg_datagram_listen(&listener->socket, &local) || !make_wake_pipe(listener->wake_pipe)) {
        return sage_error_set(error, SAGE_ERROR_IO, "cannot listen on UDP %s:%d: %s", desc->address,
                              desc->ports.enet, strerror(errno));
    }
    desc->ports.enet = (int)local.port;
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
    while (listener->peer_count) remove_peer(listener, 0);
    sg_dtls_acceptor_free(&listener->acceptor);
    sg_datagram_close(&listener->socket);
    for (int i = 0; i < 2; i++)
        if (listener->wake_pipe[i] >= 0) close(listener->wake_pipe[i]);
    const sage_allocator *allocator = &listener->rooms->desc.allocator;
    sg_table_free(&listener->index, allocator);
    sage_free(allocator, listener->peers);
    sage_free(allocator, listener);
}
