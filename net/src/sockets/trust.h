// How a client verifies a server, over DTLS and TLS alike.
#ifndef SG_NET_TRUST_H
#define SG_NET_TRUST_H

#include "sockets/url.h"

#include <openssl/ssl.h>

typedef struct sg_trust {
    const sg_url *url;
    SSL_CTX *context; // for the url's scheme
    sage_error doubt; // why a server was refused
} sg_trust;

// The context points back at it, so it must stay where it is. Free it even after a failure.
sage_status sg_trust_init(sg_trust *self, const sg_url *url, sage_error *error);
void sg_trust_free(sg_trust *self);

// What every context has, at both ends.
bool sg_tls_configure(SSL_CTX *context, bool datagrams);

#endif
