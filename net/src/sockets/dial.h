// A client's connection, which tries each of a host's addresses until one opens.
#ifndef SG_NET_DIAL_H
#define SG_NET_DIAL_H

#include "sockets/datagram.h"
#include "sockets/trust.h"

#define SG_MAX_ATTEMPTS 8

// The try at one address. Its transport's `receive` drives it.
typedef struct sg_attempt {
    sg_endpoint endpoint;
    sage_transport transport; // all zero unless it is under way
    bool open;
} sg_attempt;

// What the attempts share.
typedef struct sg_dial {
    sage_allocator allocator;
    sg_url url;
    sg_trust trust;
    char path[2 * SG_URL_SIZE + SG_ROOM_PATH_SIZE]; // of a WebSocket, with the room
    sage_error failure;                             // of the latest attempt that knew its cause
} sg_dial;

// `endpoints` are in the order to try them. Fails with IO or MEMORY.
sage_status sg_dial_start(const sg_url *url, const sg_endpoint *endpoints, size_t count,
                          sage_allocator allocator, sage_transport *transport, sage_error *error);

// Each sets the attempt's transport, or the dial's failure.
void sg_udp_attempt(sg_dial *dial, sg_attempt *attempt);
void sg_websocket_attempt(sg_dial *dial, sg_attempt *attempt);

#endif
