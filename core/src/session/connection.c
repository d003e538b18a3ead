// A client's connections: opening one, closing it, and dialing again when it is lost.
#include "session/client.h"

#include <sage/internal/lobby.h>

// Each wait is twice the one before. Up to half of it is left out, so that a room's players do not all dial
// at once.
#define FIRST_WAIT_SECONDS 0.25
#define LONGEST_WAIT_SECONDS 4.0

void sg_client_open(sage_client *client, sage_transport transport)
{
    sage_free(&client->allocator, client->connection.download.bytes);
    client->connection = (sg_connection){.transport = transport};
    for (size_t i = 0; i < client->record_count; i++) client->records[i].tick = 0;
    client->hello.rejoining = client->outage.attempts;
    client->stats.state = SAGE_CLIENT_CONNECTING;
    if (client->hello.rejoining) return;
    client->stats.reason = SAGE_DROP_NONE;
    client->stats.player = -1;
}

// With no goodbye, so that the server holds the seat.
static void hang_up(const sage_client *client)
{
    const sage_transport transport = client->connection.transport;
    if (sg_client_has_transport(client)) transport.close(transport.user);
}

void sg_client_close(sage_client *client, sage_drop_reason reason, const char *format, ...)
{
    if (client->stats.state == SAGE_CLIENT_CLOSED) return;
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&client->error, reason == SAGE_DROP_VERSION ? SAGE_ERROR_MISMATCH : SAGE_ERROR_IO, format,
                    arguments);
    va_end(arguments);
    if (reason == SAGE_DROP_TIMED_OUT)
        hang_up(client);
    else if (sg_client_has_transport(client))
        sg_transport_refuse(client->connection.transport, reason, NULL);
    // What it was doing may have been left half done.
    if (reason == SAGE_DROP_FAILED || reason == SAGE_DROP_MALFORMED) client->want = SG_WANT_PRESENT;
    client->stats.state = SAGE_CLIENT_CLOSED;
    client->stats.reason = reason;
    client->outage = (sg_outage){0};
    sg_client_announce(client, &sage_connection_closed, client->error.message);
}

bool sg_client_out_of_memory(sage_client *client)
{
    sg_client_close(client, SAGE_DROP_FAILED, "the client is out of memory");
    if (!client->failure.status)
        sage_error_set(&client->failure, SAGE_ERROR_MEMORY, "%s", client->error.message);
    return false;
}

static bool may_pass(const sage_client *client, sage_drop_reason reason)
{
    return reason == SAGE_DROP_CLOSED || reason == SAGE_DROP_TIMED_OUT || reason == SAGE_DROP_SHUTDOWN ||
           reason == SAGE_DROP_TOO_SLOW ||
           (reason == SAGE_DROP_FLOODING && client->stats.state == SAGE_CLIENT_CONNECTING);
}

void sg_client_lose(sage_client *client, sage_drop_reason reason, const char *message)
{
    sg_outage *outage = &client->outage;
    if (!client->desc.dial || !client->hello.ticket || !may_pass(client, reason) ||
        outage->seconds >= client->desc.reconnect_seconds) {
        sg_client_close(client, reason, "%s", message);
        return;
    }
    hang_up(client);
    sage_error_set(&client->error, SAGE_ERROR_IO, "%s", message);
    client->stats.state = SAGE_CLIENT_RECONNECTING;
    client->stats.reason = reason;
    if (!outage->attempts) sg_client_announce(client, &sage_connection_lost, message);
    const double share = (double)(sage_hash_u64(client->hello.ticket, outage->attempts) >> 56) / 512;
    outage->wait = (1 - share) * sage_min(ldexp(FIRST_WAIT_SECONDS, (int)sage_min(outage->attempts, 16)),
                                          LONGEST_WAIT_SECONDS);
    outage->attempts++;
}

void sg_client_redial(sage_client *client, double elapsed)
{
    sg_outage *outage = &client->outage;
    const sage_client_state state = client->stats.state;
    if (outage->attempts && (state == SAGE_CLIENT_RECONNECTING || state == SAGE_CLIENT_CONNECTING))
        outage->seconds += elapsed;
    if (state != SAGE_CLIENT_RECONNECTING) return;
    outage->wait -= elapsed;
    if (outage->wait > 0) return;
    sage_transport transport = {0};
    sage_error cause = {SAGE_ERROR_IO, "the server could not be dialed"};
    if (client->desc.dial(client->desc.user, &transport, &cause) || sg_transport_check(transport, &cause))
        sg_client_lose(client, SAGE_DROP_CLOSED, cause.message);
    else
        sg_client_open(client, transport);
}

sage_status sage_client_close(sage_client *client, sage_drop_reason reason, const char *message)
{
    if (sg_client_require_idle(client, "closing")) return SAGE_ERROR_REFUSED;
    if (reason <= SAGE_DROP_NONE || reason >= SAGE_DROP_REASON_COUNT) {
        sage_error_set(&client->error, SAGE_ERROR_INVALID, "%d is no reason to close", (int)reason);
        return sg_client_raise(client);
    }
    sg_client_close(client, reason, "%s", message ? message : "");
    return SAGE_OK;
}

sage_status sage_client_reconnect(sage_client *client, sage_transport transport)
{
    if (sg_transport_check(transport, &client->error)) return sg_client_raise(client);
    if (sg_client_require_idle(client, "reconnecting")) {
        transport.close(transport.user);
        return SAGE_ERROR_REFUSED;
    }
    hang_up(client);
    sg_client_open(client, transport);
    return SAGE_OK;
}
