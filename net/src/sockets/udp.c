#include "sockets/udp.h"

#include "sockets/queue.h"

#include <errno.h>
#include <string.h>

#define HOUR_IN_MILLISECONDS 3600000

ENetHost *sg_udp_create_host(const ENetAddress *address, size_t peers)
{
    if (enet_initialize() != 0) return NULL;
    ENetHost *host = enet_host_create(address, peers, SG_UDP_CHANNELS, 0, 0);
    if (!host) return NULL;
    // ENet ignores a longer packet. One that is only somewhat too long gets its sender a reason.
    host->maximumPacketSize = 16 * SAGE_MAX_PACKET_SIZE;
    host->maximumWaitingData = 4 * SG_MESSAGE_QUEUE_SIZE;
    return host;
}

// Pacing and time-outs are the session's. ENet's throttle would drop inputs whenever the ping rose.
void sg_udp_configure(ENetPeer *peer)
{
    enet_peer_throttle_configure(peer, ENET_PEER_PACKET_THROTTLE_INTERVAL, ENET_PEER_PACKET_THROTTLE_SCALE,
                                 0);
    enet_peer_timeout(peer, 0, HOUR_IN_MILLISECONDS, HOUR_IN_MILLISECONDS);
}

static void send_packet(ENetPeer *peer, enet_uint8 channel, const void *bytes, size_t size, enet_uint32 flags)
{
    ENetPacket *packet = enet_packet_create(bytes, size, flags);
    if (packet && enet_peer_send(peer, channel, packet) != 0) enet_packet_destroy(packet);
}

void sg_udp_send(ENetPeer *peer, const void *bytes, size_t size)
{
    send_packet(peer, SG_UDP_MESSAGES, bytes, size, ENET_PACKET_FLAG_UNSEQUENCED);
}

void sg_udp_say_farewell(ENetPeer *peer)
{
    // Within one flush ENet may send reliable packets first.
    enet_host_flush(peer->host);
    send_packet(peer, SG_UDP_FAREWELL, "", 1, ENET_PACKET_FLAG_RELIABLE);
    enet_host_flush(peer->host);
}

// ---- A client's transport ----

typedef struct client {
    sage_allocator allocator;
    ENetHost *host;
    ENetPeer *peer;
    ENetPacket *received;
    bool ended;
} client;

static void client_send(void *user, const void *bytes, size_t size)
{
    client *self = user;
    sg_udp_send(self->peer, bytes, size);
    enet_host_flush(self->host);
}

static sage_receipt client_receive(void *user, const void **bytes, size_t *size)
{
    client *self = user;
    enet_packet_destroy(self->received);
    self->received = NULL;
    ENetEvent event;
    while (!self->ended && enet_host_service(self->host, &event, 0) > 0) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            sg_udp_configure(self->peer);
            continue;
        }
        self->received = event.packet;
        self->ended = event.type == ENET_EVENT_TYPE_DISCONNECT || event.channelID == SG_UDP_FAREWELL;
        if (self->ended) break;
        *bytes = event.packet->data;
        *size = event.packet->dataLength;
        return SAGE_RECEIVED_MESSAGE;
    }
    return self->ended ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;
}

static void client_close(void *user)
{
    client *self = user;
    const sage_allocator allocator = self->allocator;
    sg_udp_say_farewell(self->peer);
    enet_packet_destroy(self->received);
    enet_host_destroy(self->host);
    sage_free(&allocator, self);
}

sage_status sg_udp_connect(const char *host, uint16_t port, sage_allocator allocator,
                           sage_transport *transport, sage_error *error)
{
    client *self = sage_allocate(&allocator, 1, sizeof *self);
    if (!self) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a connection");
    ENetAddress address = {.port = port};
    enet_address_set_host_ip(&address, host);
    self->allocator = allocator;
    self->host = sg_udp_create_host(NULL, 1);
    self->peer = self->host ? enet_host_connect(self->host, &address, SG_UDP_CHANNELS, 0) : NULL;
    if (!self->peer) {
        sage_error_set(error, SAGE_ERROR_IO, "cannot open a UDP socket: %s", strerror(errno));
        enet_host_destroy(self->host);
        sage_free(&allocator, self);
        return SAGE_ERROR_IO;
    }
    *transport = (sage_transport){client_send, client_receive, client_close, self};
    return SAGE_OK;
}
