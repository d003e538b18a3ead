#include "sockets/websocket.h"

#include "sockets/queue.h"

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
    info->options |= LWS_SERVER_OPTION_DISABLE_IPV6 | LWS_SERVER_OPTION_SKIP_SERVER_CANONICAL_NAME;
    // The default comes from the environment's http_proxy, which is not meant for a game's traffic.
    info->http_proxy_address = "";
    return lws_create_context(info);
}

bool sg_websocket_write(struct lws *socket, const void *bytes, size_t size)
{
    unsigned char frame[LWS_PRE + SAGE_MAX_PACKET_SIZE + 1];
    if (size > sizeof frame - LWS_PRE) size = sizeof frame - LWS_PRE;
    memcpy(frame + LWS_PRE, bytes, size);
    return lws_write(socket, frame + LWS_PRE, size, LWS_WRITE_BINARY) >= 0;
}

// ---- A client's transport ----

typedef struct client {
    sage_allocator allocator;
    struct lws_context *context;
    struct lws *socket; // while it is open
    sg_message_queue inbox, outbox;
    sg_assembly assembly;
    bool ended, busy;
} client;

static int write_waiting(client *self, struct lws *socket)
{
    const void *bytes = NULL;
    size_t size = 0;
    while (sg_message_queue_refill(&self->outbox)) {
        if (lws_send_pipe_choked(socket)) return lws_callback_on_writable(socket) < 0;
        sg_message_queue_pop(&self->outbox, &bytes, &size);
        if (!sg_websocket_write(socket, bytes, size)) return -1;
    }
    return 0;
}

static int on_client(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    client *self = user;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED: self->socket = socket; break;
    case LWS_CALLBACK_CLIENT_WRITEABLE: return write_waiting(self, socket);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        self->busy = true;
        if (sg_assembly_add(&self->assembly, socket, in, size))
            sg_message_queue_push(&self->inbox, self->assembly.bytes, self->assembly.size);
        break;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED:
        self->socket = NULL;
        self->ended = true;
        break;
    default: break;
    }
    return 0;
}

static const struct lws_protocols client_protocols[] = {
    {.name = SG_WEBSOCKET_PROTOCOL, .callback = on_client},
    {0},
};

// A negative time makes the library return at once. Each call reads one buffer, so go on while data comes.
static void service(client *self)
{
    do {
        self->busy = false;
        lws_service(self->context, -1);
    } while (self->busy && self->inbox.filling.size < SG_MESSAGE_QUEUE_SIZE / 2);
}

static void client_send(void *user, const void *bytes, size_t size)
{
    client *self = user;
    if (!self->socket) return;
    sg_message_queue_push(&self->outbox, bytes, size);
    lws_callback_on_writable(self->socket);
    service(self);
}

static sage_receipt client_receive(void *user, const void **bytes, size_t *size)
{
    client *self = user;
    if (sg_message_queue_pop(&self->inbox, bytes, size)) return SAGE_RECEIVED_MESSAGE;
    service(self);
    sg_message_queue_refill(&self->inbox);
    if (sg_message_queue_pop(&self->inbox, bytes, size)) return SAGE_RECEIVED_MESSAGE;
    return self->ended ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;
}

static void client_close(void *user)
{
    client *self = user;
    const sage_allocator allocator = self->allocator;
    if (self->context) {
        service(self);
        lws_context_destroy(self->context);
    }
    sg_message_queue_free(&self->inbox);
    sg_message_queue_free(&self->outbox);
    sage_free(&allocator, self);
}

sage_status sg_websocket_connect(const char *host, uint16_t port, const char *authority, const char *path,
                                 sage_allocator allocator, sage_transport *transport, sage_error *error)
{
    client *self = sage_allocate(&allocator, 1, sizeof *self);
    if (!self) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a connection");
    self->allocator = allocator;
    self->inbox = self->outbox = sg_message_queue_make(allocator);
    self->context = sg_websocket_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN, .protocols = client_protocols, .fd_limit_per_thread = 8});
    if (!self->context) {
        client_close(self);
        return sage_error_set(error, SAGE_ERROR_IO, "cannot start libwebsockets");
    }
    const struct lws_client_connect_info info = {.context = self->context,
                                                 .address = host,
                                                 .port = port,
                                                 .host = authority,
                                                 .path = path,
                                                 .protocol = SG_WEBSOCKET_PROTOCOL,
                                                 .userdata = self};
    if (!lws_client_connect_via_info(&info)) self->ended = true;
    *transport = (sage_transport){client_send, client_receive, client_close, self};
    return SAGE_OK;
}
