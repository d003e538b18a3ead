// UDP sockets of either IP version. None blocks.
#ifndef SG_NET_DATAGRAM_H
#define SG_NET_DATAGRAM_H

#include <sage/internal/access.h>

#include <sys/socket.h>

// It has no padding, so its bytes can be hashed and compared.
typedef struct sg_endpoint {
    sg_ip ip;
    uint32_t port;
    uint32_t scope; // the interface of a link-local address
} sg_endpoint;

sg_endpoint sg_endpoint_from(const struct sockaddr *address);

// A server with several addresses must answer from the one that was called.
typedef struct sg_datagram_route {
    sg_endpoint remote;
    sg_ip local;
} sg_datagram_route;

typedef struct sg_datagram_socket {
    int handle;
    int family;
} sg_datagram_socket;

// On failure these leave the cause in errno, and a socket that may be closed. "::" takes IPv4 too.
bool sg_datagram_listen(sg_datagram_socket *self, sg_endpoint *local); // writes the port that it got
bool sg_datagram_connect(sg_datagram_socket *self, const sg_endpoint *remote);
void sg_datagram_close(sg_datagram_socket *self);

// `route` is NULL for a connected socket. A datagram that cannot be sent is dropped.
void sg_datagram_send(const sg_datagram_socket *self, const sg_datagram_route *route, const void *bytes,
                      size_t size);
// `*size` is the buffer's, and then the datagram's. False if none waits.
bool sg_datagram_receive(const sg_datagram_socket *self, sg_datagram_route *route, void *bytes, size_t *size);

#endif
