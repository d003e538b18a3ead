// DTLS 1.2 with no socket: datagrams are handed in, and go out through a callback. A message is one record.
#ifndef SG_NET_DTLS_H
#define SG_NET_DTLS_H

#include "sockets/credentials.h"
#include "sockets/datagram.h"

// Holds any record, and so any message.
#define SG_DTLS_BUFFER_SIZE (SSL3_RT_MAX_PLAIN_LENGTH + 64)

typedef struct sg_dtls_output {
    void (*send)(void *user, const void *bytes, size_t size);
    void *user;
} sg_dtls_output;

// One end of one connection. It must stay where it is.
typedef struct sg_dtls {
    SSL *ssl;
    sg_dtls_output output;
    const uint8_t *input; // the datagram that OpenSSL has yet to take
    size_t input_size;
    bool open, ended;
} sg_dtls;

bool sg_dtls_connect(sg_dtls *self, SSL_CTX *context, sg_dtls_output output);
// The datagram is borrowed until sg_dtls_read gives no more.
void sg_dtls_feed(sg_dtls *self, const void *bytes, size_t size);
// Also drives the handshake, and repeats what it lost, so call it often until `open`.
sage_receipt sg_dtls_read(sg_dtls *self, uint8_t message[SG_DTLS_BUFFER_SIZE], size_t *size);
// Dropped unless it is open.
void sg_dtls_write(sg_dtls *self, const void *bytes, size_t size);
// Tells the other end, once. Closing again does nothing.
void sg_dtls_close(sg_dtls *self);

// Whether it is a ClientHello other than the one that began this connection, which may be NULL.
bool sg_dtls_is_new_hello(const sg_dtls *self, const uint8_t *bytes, size_t size);

// Answers hellos with a cookie, and keeps nothing until one comes back. So a forged address costs no memory
// and no signature, and is sent fewer bytes than came in its name. It must stay where it is.
typedef struct sg_dtls_acceptor {
    SSL_CTX *context;
    sg_dtls spare; // becomes the next connection
    BIO_ADDR *unused_address;
    uint8_t secret[32];
    struct {
        sg_endpoint sender;
        uint64_t period;
    } subject; // of a cookie
} sg_dtls_acceptor;

// Free it even after a failure.
sage_status sg_dtls_acceptor_init(sg_dtls_acceptor *self, const sg_credentials *credentials,
                                  sg_dtls_output output, sage_error *error);
void sg_dtls_acceptor_free(sg_dtls_acceptor *self);
// True if the hello has its sender's cookie, which lasts from 30 to 60 seconds of `now`.
bool sg_dtls_listen(sg_dtls_acceptor *self, const sg_endpoint *sender, double now, const void *bytes,
                    size_t size);
// Makes a connection of the hello that has just passed.
void sg_dtls_accept(sg_dtls_acceptor *self, sg_dtls *dtls, sg_dtls_output output);

#endif
