// One connection, shared by its listener and its room's worker.
#include "rooms/rooms.h"

#include <sage/internal/lobby.h>

static void release(sg_net_connection *connection)
{
    if (atomic_fetch_sub(&connection->owners, 1) > 1) return;
    sg_message_queue_free(&connection->inbox);
    sg_message_queue_free(&connection->outbox);
    pthread_mutex_destroy(&connection->lock);
    sage_free(&connection->rooms->desc.allocator, connection);
}

static void transport_send(void *user, const void *bytes, size_t size)
{
    sg_net_connection *connection = user;
    pthread_mutex_lock(&connection->lock);
    sg_message_queue_push(&connection->outbox, bytes, size);
    pthread_mutex_unlock(&connection->lock);
}

static sage_receipt transport_receive(void *user, const void **bytes, size_t *size)
{
    sg_net_connection *connection = user;
    pthread_mutex_lock(&connection->lock);
    sg_message_queue_refill(&connection->inbox);
    const bool gone = connection->gone;
    pthread_mutex_unlock(&connection->lock);
    if (sg_message_queue_pop(&connection->inbox, bytes, size)) return SAGE_RECEIVED_MESSAGE;
    return gone ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;
}

static void transport_close(void *user)
{
    sg_net_connection *connection = user;
    pthread_mutex_lock(&connection->lock);
    connection->closed = true;
    pthread_mutex_unlock(&connection->lock);
    release(connection);
}

sage_transport sg_net_connection_transport(sg_net_connection *connection)
{
    return (sage_transport){transport_send, transport_receive, transport_close, connection};
}

void sg_rooms_note_refusal(sage_rooms *rooms, const sg_ip *client, sage_drop_reason reason,
                           const char *message)
{
    pthread_mutex_lock(&rooms->lock);
    rooms->totals.sessions.drops[reason]++;
    pthread_mutex_unlock(&rooms->lock);
    char address[SG_IP_TEXT_SIZE];
    sg_ip_format(client, address);
    sage_log(&rooms->desc.logger, SAGE_LOG_INFO, SAGE_OK, "refused %s (%s): %s", address,
             sage_drop_reason_name(reason), message);
}

void sg_net_connection_refuse(sg_net_connection *connection, sage_drop_reason reason, const char *message)
{
    sg_rooms_note_refusal(connection->rooms, &connection->client, reason, message);
    sg_transport_refuse(sg_net_connection_transport(connection), reason, message);
}

// Adds the transport's holder as an owner. That happens once the hello arrives, or on a refusal.
static void hand_over(sg_net_connection *connection)
{
    connection->handed_over = true;
    atomic_fetch_add(&connection->owners, 1);
}

bool sg_rooms_allow_handshake(sage_rooms *rooms, const sg_ip *peer)
{
    pthread_mutex_lock(&rooms->lock);
    const bool allowed = sg_limiter_allow_handshake(rooms->limiter, peer, sg_steady_seconds());
    pthread_mutex_unlock(&rooms->lock);
    return allowed;
}

sg_net_connection *sg_net_connection_open(sage_rooms *rooms, sg_listener_kind listener, const sg_ip *client)
{
    sg_net_connection *connection = sage_allocate(&rooms->desc.allocator, 1, sizeof *connection);
    if (!connection) return NULL;
    connection->rooms = rooms;
    connection->listener = listener;
    connection->client = *client;
    connection->address = sg_ip_limit_key(client);
    connection->deadline = sg_steady_seconds() + rooms->desc.timeout_seconds;
    connection->inbox = connection->outbox = sg_message_queue_make(rooms->desc.allocator);
    atomic_init(&connection->owners, 1);
    pthread_mutex_init(&connection->lock, NULL);

    pthread_mutex_lock(&rooms->lock);
    const char *message = NULL;
    const sage_drop_reason refusal = sg_limiter_add(rooms->limiter, client, sg_steady_seconds(), &message);
    connection->counted = !refusal;
    rooms->connections_by_listener[listener] += connection->counted;
    pthread_mutex_unlock(&rooms->lock);
    if (refusal) {
        hand_over(connection);
        sg_net_connection_refuse(connection, refusal, message);
    }
    return connection;
}

void sg_net_connection_deliver(sg_net_connection *connection, const void *bytes, size_t size)
{
    // One byte too many is enough for the session to refuse it.
    if (size > SAGE_MAX_PACKET_SIZE) size = SAGE_MAX_PACKET_SIZE + 1;
    pthread_mutex_lock(&connection->lock);
    if (!connection->closed) sg_message_queue_push(&connection->inbox, bytes, size);
    pthread_mutex_unlock(&connection->lock);
    if (connection->handed_over) return;

    hand_over(connection);
    sage_error error;
    sage_status status = sg_hello_read(bytes, size, &connection->hello, &error);
    if (!status && connection->upgrade)
        status = sg_upgrade_check_room(connection->upgrade, connection->hello.room, &error);
    if (status == SAGE_OK)
        sg_rooms_route(connection->rooms, connection);
    else
        sg_net_connection_refuse(connection,
                                 status == SAGE_ERROR_MISMATCH ? SAGE_DROP_VERSION : SAGE_DROP_MALFORMED,
                                 error.message);
}

sg_socket_action sg_net_connection_poll(sg_net_connection *connection, double now)
{
    if (!connection->handed_over && atomic_load(&connection->rooms->stopping)) {
        hand_over(connection);
        sg_net_connection_refuse(connection, SAGE_DROP_SHUTDOWN, "the server is stopping");
    } else if (!connection->handed_over && now > connection->deadline) {
        hand_over(connection);
        sg_net_connection_refuse(connection, SAGE_DROP_TIMED_OUT, "no greeting came");
    }
    pthread_mutex_lock(&connection->lock);
    const bool waiting = sg_message_queue_refill(&connection->outbox);
    const bool closed = connection->closed;
    pthread_mutex_unlock(&connection->lock);
    if (closed && !connection->lingering) {
        connection->lingering = true;
        connection->deadline = now + SG_LINGER_SECONDS;
    }
    if (closed && now > connection->deadline) return SG_SOCKET_ABORT;
    return waiting ? SG_SOCKET_WRITE : closed ? SG_SOCKET_END : SG_SOCKET_NOTHING;
}

void sg_net_connection_socket_closed(sg_net_connection *connection)
{
    sage_rooms *rooms = connection->rooms;
    pthread_mutex_lock(&connection->lock);
    connection->gone = true;
    pthread_mutex_unlock(&connection->lock);
    pthread_mutex_lock(&rooms->lock);
    if (connection->counted) sg_limiter_remove(rooms->limiter, &connection->client);
    rooms->connections_by_listener[connection->listener] -= connection->counted;
    pthread_mutex_unlock(&rooms->lock);
    release(connection);
}
