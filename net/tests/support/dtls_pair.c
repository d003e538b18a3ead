#include "dtls_pair.h"

#include "suite.h"

static void enqueue(void *queue, const void *bytes, size_t size)
{
    sg_message_queue_push(queue, bytes, size);
}

dtls_pair *dtls_pair_create(void)
{
    dtls_pair *self = sage_allocate(NULL, 1, sizeof *self);
    assert_non_null(self);
    sage_error error;
    assert_ok(sg_credentials_load(&self->credentials, NULL, NULL, &error));
    self->url.proof = SG_PROOF_FINGERPRINT;
    memcpy(self->url.fingerprint, self->credentials.fingerprint, SG_FINGERPRINT_SIZE);
    assert_ok(sg_trust_init(&self->trust, &self->url, &error));
    assert_ok(sg_dtls_acceptor_init(&self->acceptor, &self->credentials,
                                    (sg_dtls_output){enqueue, &self->to_client}, &error));
    assert_true(
        sg_dtls_connect(&self->client, self->trust.context, (sg_dtls_output){enqueue, &self->to_server}));
    dtls_pair_give(self, &self->client, NULL, 0);
    return self;
}

void dtls_pair_destroy(dtls_pair *self)
{
    sg_dtls_close(&self->client);
    sg_dtls_close(&self->server);
    sg_message_queue_free(&self->to_client);
    sg_message_queue_free(&self->to_server);
    sg_dtls_acceptor_free(&self->acceptor);
    sg_trust_free(&self->trust);
    sg_credentials_free(&self->credentials);
    sage_free(NULL, self);
}

size_t dtls_pair_take(sg_message_queue *queue, uint8_t datagram[SG_DTLS_BUFFER_SIZE])
{
    const void *bytes = NULL;
    size_t size = 0;
    if (sg_message_queue_refill(queue) && sg_message_queue_pop(queue, &bytes, &size))
        memcpy(datagram, bytes, size);
    return size;
}

size_t dtls_pair_give(dtls_pair *self, sg_dtls *end, const uint8_t *bytes, size_t size)
{
    if (end == &self->server && sg_dtls_is_new_hello(end, bytes, size)) {
        if (!sg_dtls_listen(&self->acceptor, &self->sender, 0, bytes, size)) return 0;
        sg_dtls_close(end);
        sg_dtls_accept(&self->acceptor, end, (sg_dtls_output){enqueue, &self->to_client});
    } else {
        sg_dtls_feed(end, bytes, size);
    }
    size_t count = 0;
    while (sg_dtls_read(end, self->message, &size) == SAGE_RECEIVED_MESSAGE) count++;
    return count;
}

size_t dtls_pair_settle(dtls_pair *self)
{
    uint8_t datagram[SG_DTLS_BUFFER_SIZE];
    size_t count = 0;
    for (size_t size = 0;;) {
        if ((size = dtls_pair_take(&self->to_server, datagram)))
            count += dtls_pair_give(self, &self->server, datagram, size);
        else if ((size = dtls_pair_take(&self->to_client, datagram)))
            count += dtls_pair_give(self, &self->client, datagram, size);
        else
            return count;
    }
}
