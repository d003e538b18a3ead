// A client's transport over a WebSocket.
#include "sockets/dial.h"
#include "sockets/queue.h"
#include "sockets/websocket.h"

typedef struct client {
    sg_dial *dial;
    sg_attempt *attempt;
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

static void note_failure(client *self, struct lws *socket, const char *cause)
{
    const unsigned status = lws_http_client_http_response(socket);
    sage_error *failure = &self->dial->failure;
    if (status)
        sage_error_set(failure, SAGE_ERROR_IO, "the server refused the WebSocket with HTTP status %u",
                       status);
    else if (!failure->status)
        sage_error_set(failure, SAGE_ERROR_IO, "the server could not be reached: %.150s",
                       cause ? cause : "the connection was closed");
}

static int on_client(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    client *self = user;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        self->socket = socket;
        self->attempt->open = true;
        break;
    case LWS_CALLBACK_CLIENT_WRITEABLE: return write_waiting(self, socket);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        self->busy = true;
        if (sg_assembly_add(&self->assembly, socket, in, size))
            sg_message_queue_push(&self->inbox, self->assembly.bytes, self->assembly.size);
        break;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        note_failure(self, socket, in);
        self->ended = true;
        break;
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
    if (self->context) {
        service(self);
        lws_context_destroy(self->context);
    }
    sg_message_queue_free(&self->inbox);
    sg_message_queue_free(&self->outbox);
    sage_free(&self->dial->allocator, self);
}

void sg_websocket_attempt(sg_dial *dial, sg_attempt *attempt)
{
    client *self = sage_allocate(&dial->allocator, 1, sizeof *self);
    if (!self) {
        sage_error_set(&dial->failure, SAGE_ERROR_MEMORY, "no memory for a connection");
        return;
    }
    self->dial = dial;
    self->attempt = attempt;
    self->inbox = self->outbox = sg_message_queue_make(dial->allocator);
    self->context =
        sg_websocket_create_context(&(struct lws_context_creation_info){.fd_limit_per_thread = 8});
    const bool secure = dial->url.scheme == SG_SCHEME_WSS;
    struct lws_context_creation_info host = {.port = CONTEXT_PORT_NO_LISTEN,
                                             .protocols = client_protocols,
                                             .options = secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
                                             .provided_client_ssl_ctx = dial->trust.context};
    struct lws_vhost *made = self->context ? sg_websocket_create_host(self->context, &host) : NULL;
    if (!made) {
        client_close(self);
        sage_error_set(&dial->failure, SAGE_ERROR_IO, "cannot start libwebsockets");
        return;
    }
    char address[SG_IP_TEXT_SIZE];
    sg_ip_format(&attempt->endpoint.ip, address);
    const struct lws_client_connect_info info = {
        .context = self->context,
        .vhost = made,
        .address = address,
        .port = (int)attempt->endpoint.port,
        // A redirect could lead to a server that was never verified.
        .ssl_connection = secure ? LCCSCF_USE_SSL | LCCSCF_HTTP_NO_FOLLOW_REDIRECT : 0,
        .alpn = SG_WEBSOCKET_ALPN,
        .host = dial->url.authority,
        .path = dial->path,
        .protocol = SG_WEBSOCKET_PROTOCOL,
        .userdata = self};
    if (!lws_client_connect_via_info(&info)) self->ended = true;
    attempt->transport = (sage_transport){client_send, client_receive, client_close, self};
}
