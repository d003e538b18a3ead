// A client's transport over DTLS.
#include "sockets/dial.h"
#include "sockets/dtls.h"

#include <errno.h>
#include <string.h>

// Datagrams that one call may throw away, so that a flood cannot hold up a frame.
#define MAX_DISCARDED 256

typedef struct client {
    sg_dial *dial;
    sg_attempt *attempt;
    sg_datagram_socket socket;
    sg_dtls dtls;
    uint8_t datagram[SG_DTLS_BUFFER_SIZE], message[SG_DTLS_BUFFER_SIZE];
} client;

static void send_datagram(void *user, const void *bytes, size_t size)
{
    const client *self = user;
    sg_datagram_send(&self->socket, NULL, bytes, size);
}

static void client_send(void *user, const void *bytes, size_t size)
{
    client *self = user;
    sg_dtls_write(&self->dtls, bytes, size);
}

static sage_receipt client_receive(void *user, const void **bytes, size_t *size)
{
    client *self = user;
    // An answer that has come must be read before the handshake's timer asks for it again.
    sage_receipt receipt =
        self->dtls.open ? sg_dtls_read(&self->dtls, self->message, size) : SAGE_RECEIVED_NOTHING;
    bool more = true;
    for (int i = 0; more && receipt == SAGE_RECEIVED_NOTHING && i < MAX_DISCARDED; i++) {
        size_t received = sizeof self->datagram;
        more = sg_datagram_receive(&self->socket, NULL, self->datagram, &received);
        if (more) sg_dtls_feed(&self->dtls, self->datagram, received);
        receipt = sg_dtls_read(&self->dtls, self->message, size);
    }
    self->attempt->open = self->dtls.open;
    *bytes = self->message;
    return receipt;
}

static void client_close(void *user)
{
    client *self = user;
    sg_dtls_close(&self->dtls);
    sg_datagram_close(&self->socket);
    sage_free(&self->dial->allocator, self);
}

void sg_udp_attempt(sg_dial *dial, sg_attempt *attempt)
{
    client *self = sage_allocate(&dial->allocator, 1, sizeof *self);
    if (!self) {
        sage_error_set(&dial->failure, SAGE_ERROR_MEMORY, "no memory for a connection");
        return;
    }
    self->dial = dial;
    self->attempt = attempt;
    if (!sg_datagram_connect(&self->socket, &attempt->endpoint)) {
        sage_error_set(&dial->failure, SAGE_ERROR_IO, "the server could not be reached: %s", strerror(errno));
    } else if (!sg_dtls_connect(&self->dtls, dial->trust.context, (sg_dtls_output){send_datagram, self})) {
        sg_tls_failure(&dial->failure, SAGE_ERROR_IO, "cannot set up encryption", NULL);
    } else {
        attempt->transport = (sage_transport){client_send, client_receive, client_close, self};
        return;
    }
    client_close(self);
}
