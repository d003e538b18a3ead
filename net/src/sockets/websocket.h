// How both ends use libwebsockets.
#ifndef SG_NET_WEBSOCKET_H
#define SG_NET_WEBSOCKET_H

#include <sage/transport.h>

#include <libwebsockets.h>

#define SG_WEBSOCKET_PROTOCOL "sage"
#define SG_WEBSOCKET_ALPN "http/1.1"

// A message being put together from the pieces that the library hands over.
typedef struct sg_assembly {
    size_t size;
    bool whole;
    uint8_t bytes[SAGE_MAX_PACKET_SIZE + 1];
} sg_assembly;

// True once the message is whole, or as soon as it is one byte too long, for the session to refuse.
bool sg_assembly_add(sg_assembly *assembly, struct lws *socket, const void *bytes, size_t size);

struct lws_context *sg_websocket_create_context(struct lws_context_creation_info *info);
struct lws_vhost *sg_websocket_create_host(struct lws_context *context,
                                           struct lws_context_creation_info *info);
// From a "writeable" callback. False if the connection has failed.
bool sg_websocket_write(struct lws *socket, const void *bytes, size_t size);

#endif
