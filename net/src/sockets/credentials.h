// A server's private key and certificate.
#ifndef SG_NET_CREDENTIALS_H
#define SG_NET_CREDENTIALS_H

#include "sockets/url.h"

#include <openssl/ssl.h>

typedef struct sg_credentials {
    EVP_PKEY *key;
    X509 *certificate;
    STACK_OF(X509) * chain;
    char fingerprint[SG_FINGERPRINT_SIZE];
} sg_credentials;

// Either path may be NULL: see sage_rooms_desc. Free the credentials even after a failure.
sage_status sg_credentials_load(sg_credentials *self, const char *certificate_path, const char *key_path,
                                sage_error *error);
void sg_credentials_free(sg_credentials *self);
bool sg_credentials_apply(const sg_credentials *self, SSL_CTX *context);
// Writes a new key there, unless the file exists. Fails with IO.
sage_status sg_key_file_make(const char *path, sage_error *error);

// Of its public key alone, so that it lasts when the certificate is renewed.
bool sg_certificate_fingerprint(const X509 *certificate, char fingerprint[SG_FINGERPRINT_SIZE]);
// Fails with `status`, the text, and OpenSSL's cause.
sage_status sg_tls_failure(sage_error *error, sage_status status, const char *what, const char *path);

#endif
