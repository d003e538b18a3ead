#include "sockets/websocket.h"

#include <pthread.h>
#include <string.h>

bool sg_assembly_add(sg_assembly *assembly, struct lws *socket, const void *bytes, size_t size)
{
    if (assembly->whole) assembly->size = 0;
    const size_t room = sizeof assembly->bytes - assembly->size;
    if (size) memcpy(assembly->bytes + assembly->size, bytes, size < room ? size : room);
    assembly->size += size < room ? size : room;
    assembly->whole = size >= room || lws_is_final_fragment(socket);
    return assembly->whole;
}

// The library's log is one for the process, and reports every odd request from outside.
static void silence_library(void)
{
    lws_set_log_level(0, NULL);
}

struct lws_context *sg_websocket_create_context(struct lws_context_creation_info *info)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    info->uid = info->gid = -1;
    info->options |= LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_SKIP_SERVER_CANONICAL_NAME;
    return lws_create_context(info);
}

struct lws_vhost *sg_websocket_create_host(struct lws_context *context,
                                           struct lws_context_creation_info *info)
{
    // The default comes from the environment's http_proxy, which is not meant for a game's traffic.
    info->http_proxy_address = "";
    info->alpn = SG_WEBSOCKET_ALPN;
    return lws_create_vhost(context, info);
}

bool sg_websocket_write(struct lws *socket, const void *bytes, size_t size)
{
    unsigned char frame[LWS_PRE + SAGE_MAX_PACKET_SIZE + 1];
    if (size > sizeof frame - LWS_PRE) size = sizeof frame - LWS_PRE;
    memcpy(frame + LWS_PRE, bytes, size);
    return lws_write(socket, frame + LWS_PRE, size, LWS_WRITE_BINARY) >= 0;
}
