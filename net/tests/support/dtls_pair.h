// A DTLS client and a server joined in memory, with every datagram in the test's hands.
#ifndef SAGE_TEST_DTLS_PAIR_H
#define SAGE_TEST_DTLS_PAIR_H

#include "sockets/dtls.h"
#include "sockets/queue.h"
#include "sockets/trust.h"

typedef struct dtls_pair {
    sg_credentials credentials;
    sg_url url;
    sg_trust trust;
    sg_dtls_acceptor acceptor;
    sg_dtls client, server;
    sg_message_queue to_client, to_server;
    sg_endpoint sender;
    uint8_t message[SG_DTLS_BUFFER_SIZE];
} dtls_pair;

// The client's first hello is on its way.
dtls_pair *dtls_pair_create(void);
void dtls_pair_destroy(dtls_pair *self);
// Copies the next datagram. Gives its size, or zero if there is none.
size_t dtls_pair_take(sg_message_queue *queue, uint8_t datagram[SG_DTLS_BUFFER_SIZE]);
// Hands one end a datagram, as a listener or a client would. Gives how many messages came of it.
size_t dtls_pair_give(dtls_pair *self, sg_dtls *end, const uint8_t *bytes, size_t size);
// Delivers until nothing is on its way. Gives how many messages arrived.
size_t dtls_pair_settle(dtls_pair *self);

#endif
