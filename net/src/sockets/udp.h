// How both ends use ENet.
#ifndef SG_NET_UDP_H
#define SG_NET_UDP_H

#include <sage/transport.h>

#include <enet/enet.h>

// ENet's own disconnect discards what the other end has yet to read, which would lose the reason for a drop.
// So a connection ends with a message on a channel of its own.
enum { SG_UDP_MESSAGES, SG_UDP_FAREWELL, SG_UDP_CHANNELS };

// `address` is NULL for a client.
ENetHost *sg_udp_create_host(const ENetAddress *address, size_t peers);
// Call it once the peer has connected.
void sg_udp_configure(ENetPeer *peer);
void sg_udp_send(ENetPeer *peer, const void *bytes, size_t size);
void sg_udp_say_farewell(ENetPeer *peer);

// `host` is a dotted IPv4 address.
sage_status sg_udp_connect(const char *host, uint16_t port, sage_allocator allocator,
                           sage_transport *transport, sage_error *error);

#endif
