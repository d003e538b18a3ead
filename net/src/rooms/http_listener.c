// The thread that serves WebSocket clients on one port, and health and metrics on another.
#include "rooms/upgrade.h"
#include "sockets/datagram.h"
#include "sockets/trust.h"
#include "sockets/websocket.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/queue.h>

#define MAX_STATUS_SOCKETS 32
// A small buffer keeps stale ticks from piling up for a client that does not read.
#define SEND_BUFFER_SIZE (64 * 1024)
#define BODY_PIECE_SIZE 4096

// An accepted socket. It counts against the limits from the start, even if it never finishes a request.
typedef struct http_socket {
    LIST_ENTRY(http_socket) link;
    struct lws *socket;
    sg_ip peer;
    bool for_status;

    sg_upgrade upgrade;
    sg_net_connection *connection;
    sg_assembly assembly;
    bool ending;

    sage_writer body;
    size_t written;
} http_socket;

typedef struct sg_http_listener {
    sage_rooms *rooms;
    struct lws_context *context;
    LIST_HEAD(, http_socket) sockets;
    sg_ip accepted; // the address of the socket that the library is setting up
    pthread_t thread;
    bool started;
    atomic_bool closing;
} sg_http_listener;

static sg_http_listener *listener_of(struct lws *socket)
{
    return lws_context_user(lws_get_context(socket));
}

static bool is_within_limits(sg_http_listener *listener, bool for_status,
                             const struct lws_filter_network_conn_args *peer)
{
    const sage_rooms_desc *desc = &listener->rooms->desc;
    listener->accepted = sg_endpoint_from((const struct sockaddr *)&peer->cli_addr).ip;
    const uint64_t key = sg_ip_limit_key(&listener->accepted);
    uint32_t all = 0;
    uint32_t same_address = 0;
    for (const http_socket *each = LIST_FIRST(&listener->sockets); each; each = LIST_NEXT(each, link)) {
        all += each->for_status == for_status;
        same_address += each->for_status == for_status && sg_ip_limit_key(&each->peer) == key;
    }
    if (for_status) return all < MAX_STATUS_SOCKETS;
    if (all >= desc->max_connections + SG_SPARE_SOCKETS) return false;
    // Who is behind a proxy shows only in the request.
    if (sg_access_trusts(&listener->rooms->access, &listener->accepted)) return true;
    return same_address < desc->max_per_address + SG_SPARE_SOCKETS / 4 &&
           sg_rooms_allow_handshake(listener->rooms, &listener->accepted);
}

// What both ports do alike.
static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, bool for_status)
{
    if (reason == LWS_CALLBACK_FILTER_NETWORK_CONNECTION)
        return !is_within_limits(listener_of(socket), for_status, user);
    if (reason == LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED) {
        sg_http_listener *listener = listener_of(socket);
        http_socket *self = sage_allocate(&listener->rooms->desc.allocator, 1, sizeof *self);
        if (!self) return -1;
        self->socket = socket;
        self->peer = listener->accepted;
        self->for_status = for_status;
        self->body.allocator = listener->rooms->desc.allocator;
        LIST_INSERT_HEAD(&listener->sockets, self, link);
        lws_set_opaque_user_data(socket, self);
    }
    if (reason == LWS_CALLBACK_WSI_DESTROY && lws_get_opaque_user_data(socket)) {
        http_socket *self = lws_get_opaque_user_data(socket);
        if (self->connection) sg_net_connection_socket_closed(self->connection);
        LIST_REMOVE(self, link);
        sage_writer_free(&self->body);
        sage_free(&listener_of(socket)->rooms->desc.allocator, self);
        lws_set_opaque_user_data(socket, NULL);
    }
    return 0;
}

// ---- Answers over HTTP ----

// Sends the headers for the socket's body. Every answer closes its connection.
static int answer(http_socket *self, unsigned status, const char *type)
{
    unsigned char buffer[LWS_PRE + 512];
    unsigned char *start = buffer + LWS_PRE;
    unsigned char *at = start;
    unsigned char *end = buffer + sizeof buffer;
    if (self->body.failed ||
        lws_add_http_common_headers(self->socket, status, type, self->body.size, &at, end) ||
        lws_add_http_header_by_token(self->socket, WSI_TOKEN_CONNECTION, (const unsigned char *)"close", 5,
                                     &at, end) ||
        lws_finalize_write_http_header(self->socket, start, &at, end))
        return -1;
    lws_callback_on_writable(self->socket);
    return 0;
}

static int answer_text(http_socket *self, unsigned status, const char *text)
{
    sage_write_bytes(&self->body, text, strlen(text));
    return answer(self, status, "text/plain; charset=utf-8");
}

static int write_body(http_socket *self)
{
    unsigned char piece[LWS_PRE + BODY_PIECE_SIZE];
    const size_t left = self->body.size - self->written;
    if (!left) return -1;
    const size_t size = left < BODY_PIECE_SIZE ? left : BODY_PIECE_SIZE;
    memcpy(piece + LWS_PRE, self->body.data + self->written, size);
    self->written += size;
    if (lws_write(self->socket, piece + LWS_PRE, size, LWS_WRITE_HTTP) < 0) return -1;
    lws_callback_on_writable(self->socket);
    return 0;
}

static int answer_status(http_socket *self, const char *path)
{
    sage_rooms *rooms = listener_of(self->socket)->rooms;
    if (!lws_hdr_total_length(self->socket, WSI_TOKEN_GET_URI))
        return answer_text(self, HTTP_STATUS_METHOD_NOT_ALLOWED, "use GET\n");
    if (strcmp(path, "/healthz") == 0) {
        return sage_rooms_is_healthy(rooms)
                   ? answer_text(self, HTTP_STATUS_OK, "ok\n")
                   : answer_text(self, HTTP_STATUS_SERVICE_UNAVAILABLE, "unhealthy\n");
    }
    if (strcmp(path, "/readyz") == 0) {
        const char *fault = atomic_load(&rooms->draining)  ? "draining\n"
                            : sage_rooms_is_healthy(rooms) ? NULL
                                                           : "unhealthy\n";
        return answer_text(self, fault ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_OK,
                           fault ? fault : "ok\n");
    }
    if (strcmp(path, "/metrics") != 0)
        return answer_text(self, HTTP_STATUS_NOT_FOUND, "there are /healthz, /readyz and /metrics\n");
    sage_rooms_export_metrics(rooms, &self->body, NULL);
    return answer(self, HTTP_STATUS_OK, "text/plain; version=0.0.4; charset=utf-8");
}

static int on_status(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    (void)size;
    switch (reason) {
    case LWS_CALLBACK_HTTP: return answer_status(lws_get_opaque_user_data(socket), in);
    case LWS_CALLBACK_HTTP_WRITEABLE: return write_body(lws_get_opaque_user_data(socket));
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return -1;
    default: return on_socket(socket, reason, user, true);
    }
}

// ---- Players ----

// The library hangs up as soon as this fails, so a refusal is written at once.
static int confirm_upgrade(http_socket *self, const char *protocol)
{
    if (strcasecmp(protocol, "websocket") != 0) return -1;
    sage_error refusal;
    const unsigned status = sg_rooms_screen_upgrade(listener_of(self->socket)->rooms, self->socket,
                                                    &self->peer, &self->upgrade, &refusal);
    if (!status) return 0;
    if (answer_text(self, status, refusal.message) == 0) write_body(self);
    return -1;
}

static int open_connection(http_socket *self)
{
    // The library would have OpenSSL allocate a buffer for each message.
    SSL *ssl = lws_get_ssl(self->socket);
    if (ssl) SSL_clear_mode(ssl, SSL_MODE_RELEASE_BUFFERS);
    const int size = SEND_BUFFER_SIZE;
    setsockopt(lws_get_socket_fd(self->socket), SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    self->connection = sg_net_connection_open(listener_of(self->socket)->rooms, SG_LISTENER_WEBSOCKET,
                                              &self->upgrade.client);
    if (self->connection) self->connection->upgrade = &self->upgrade;
    return self->connection ? 0 : -1;
}

static int write_waiting(http_socket *self)
{
    const double now = sg_steady_seconds();
    sg_socket_action action = SG_SOCKET_NOTHING;
    while ((action = sg_net_connection_poll(self->connection, now)) != SG_SOCKET_NOTHING) {
        if (lws_send_pipe_choked(self->socket)) return lws_callback_on_writable(self->socket) < 0;
        if (action != SG_SOCKET_WRITE) {
            self->ending = true;
            lws_close_reason(self->socket, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
            return -1;
        }
        const void *bytes = NULL;
        size_t size = 0;
        sg_message_queue_pop(&self->connection->outbox, &bytes, &size);
        if (!sg_websocket_write(self->socket, bytes, size)) return -1;
    }
    return 0;
}

static void poll_connections(sg_http_listener *listener)
{
    const double now = sg_steady_seconds();
    for (http_socket *each = LIST_FIRST(&listener->sockets); each; each = LIST_NEXT(each, link)) {
        if (!each->connection) continue;
        const sg_socket_action action = sg_net_connection_poll(each->connection, now);
        if (action == SG_SOCKET_ABORT) {
            sg_net_connection_socket_closed(each->connection);
            each->connection = NULL;
            lws_set_timeout(each->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_ASYNC);
        } else if (action != SG_SOCKET_NOTHING && !each->ending) {
            lws_callback_on_writable(each->socket);
        }
    }
}

static int on_player(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in, size_t size)
{
    http_socket *self = NULL;
    switch (reason) {
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED: poll_connections(listener_of(socket)); return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return confirm_upgrade(lws_get_opaque_user_data(socket), in);
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        return !sg_tls_configure(user, false) ||
               !sg_credentials_apply(&listener_of(socket)->rooms->credentials, user);
    case LWS_CALLBACK_ESTABLISHED: return open_connection(lws_get_opaque_user_data(socket));
    case LWS_CALLBACK_SERVER_WRITEABLE:
        self = lws_get_opaque_user_data(socket);
        return self->connection ? write_waiting(self) : -1;
    case LWS_CALLBACK_RECEIVE:
        self = lws_get_opaque_user_data(socket);
        if (self->connection && sg_assembly_add(&self->assembly, socket, in, size))
            sg_net_connection_deliver(self->connection, self->assembly.bytes, self->assembly.size);
        return 0;
    case LWS_CALLBACK_HTTP:
        return answer_text(lws_get_opaque_user_data(socket), HTTP_STATUS_BAD_REQUEST,
                           "this port takes a game's WebSocket\n");
    case LWS_CALLBACK_HTTP_WRITEABLE: return write_body(lws_get_opaque_user_data(socket));
    default: return on_socket(socket, reason, user, false);
    }
}

// ---- The listener ----

static const struct lws_protocols player_protocols[] = {
    {.name = SG_WEBSOCKET_PROTOCOL, .callback = on_player},
    {0},
};
static const struct lws_protocols status_protocols[] = {{.name = "status", .callback = on_status}, {0}};

static sage_status listen_on(sg_http_listener *listener, const char *address, int *port,
                             const struct lws_protocols *protocols, bool secure, sage_error *error)
{
    if (*port == SAGE_NO_PORT) return SAGE_OK;
    sg_ip ip;
    char plain[SG_IP_TEXT_SIZE];
    sg_ip_parse(address, strlen(address), &ip);
    sg_ip_format(&ip, plain);
    struct lws_context_creation_info info = {
        .vhost_name = protocols->name,
        .iface = plain,
        .port = *port,
        .protocols = protocols,
        .timeout_secs_ah_idle = (unsigned)ceil(listener->rooms->desc.timeout_seconds),
        .options = LWS_SERVER_OPTION_FAIL_UPON_UNABLE_TO_BIND,
    };
    // With the second, "::" takes IPv4 too, whatever the system's default.
    info.options |= sg_ip_is_v4(&ip) ? LWS_SERVER_OPTION_DISABLE_IPV6 : LWS_SERVER_OPTION_IPV6_V6ONLY_MODIFY;
    if (secure) info.options |= LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX | LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT;
    struct lws_vhost *host = sg_websocket_create_host(listener->context, &info);
    if (!host) {
        return sage_error_set(error, SAGE_ERROR_IO,
                              "cannot listen on TCP %s:%d: it is in use, forbidden or not this machine's",
                              address, *port);
    }
    *port = lws_get_vhost_listen_port(host);
    return SAGE_OK;
}

static void *run(void *user)
{
    sg_http_listener *listener = user;
    while (!atomic_load(&listener->closing)) lws_service(listener->context, 0);
    return NULL;
}

sage_status sg_http_listener_open(sage_rooms *rooms, sage_error *error)
{
    sage_rooms_desc *desc = &rooms->desc;
    if (desc->ports.websocket == SAGE_NO_PORT && desc->ports.status == SAGE_NO_PORT) return SAGE_OK;
    sg_http_listener *listener = rooms->http = sage_allocate(&desc->allocator, 1, sizeof *listener);
    if (!listener) return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the server");
    listener->rooms = rooms;
    listener->context = sg_websocket_create_context(&(struct lws_context_creation_info){
        .timeout_secs = (unsigned)ceil(desc->timeout_seconds),
        .max_http_header_data = SG_MAX_HEADERS_SIZE - 1,
        .user = listener,
    });
    if (!listener->context) return sage_error_set(error, SAGE_ERROR_IO, "cannot start libwebsockets");
    if (listen_on(listener, desc->address, &desc->ports.websocket, player_protocols,
                  desc->certificate != NULL, error) ||
        listen_on(listener, desc->status_address, &desc->ports.status, status_protocols, false, error))
        return SAGE_ERROR_IO;
    listener->started = pthread_create(&listener->thread, NULL, run, listener) == 0;
    return listener->started ? SAGE_OK : sage_error_set(error, SAGE_ERROR_IO, "cannot start a thread");
}

void sg_http_listener_wake(sg_http_listener *listener)
{
    lws_cancel_service(listener->context);
}

void sg_http_listener_close(sg_http_listener *listener)
{
    if (!listener) return;
    if (listener->started) {
        atomic_store(&listener->closing, true);
        sg_http_listener_wake(listener);
        pthread_join(listener->thread, NULL);
    }
    if (listener->context) lws_context_destroy(listener->context);
    sage_free(&listener->rooms->desc.allocator, listener);
}
