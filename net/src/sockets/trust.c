#include "sockets/trust.h"

#include "sockets/credentials.h"

#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

bool sg_tls_configure(SSL_CTX *context, bool datagrams)
{
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 0);
    if (datagrams) SSL_CTX_set_options(context, SSL_OP_NO_QUERY_MTU);
    // ChaCha20 adds 8 bytes fewer than AES-GCM, so that the longest message fits any IPv6 link's 1,280. It
    // also costs less for short messages.
    return SSL_CTX_set_ciphersuites(
               context, "TLS_CHACHA20_POLY1305_SHA256:TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384") &&
           SSL_CTX_set_min_proto_version(context, datagrams ? DTLS1_2_VERSION : TLS1_2_VERSION) &&
           SSL_CTX_set_cipher_list(context, datagrams ? "ECDHE+CHACHA20" : "ECDHE+CHACHA20:ECDHE+AESGCM");
}

// Gives what is wrong, or NULL. It has a context of its own, since libwebsockets changes the handshake's.
static const char *check_chain(const sg_trust *self, X509_STORE_CTX *handshake)
{
    const char *host = self->url->host;
    X509_STORE_CTX *check = X509_STORE_CTX_new();
    int result = X509_V_ERR_OUT_OF_MEM;
    if (check &&
        X509_STORE_CTX_init(check, SSL_CTX_get_cert_store(self->context), X509_STORE_CTX_get0_cert(handshake),
                            X509_STORE_CTX_get0_untrusted(handshake)) &&
        X509_STORE_CTX_set_default(check, "ssl_server")) {
        X509_VERIFY_PARAM *wanted = X509_STORE_CTX_get0_param(check);
        X509_VERIFY_PARAM_set_auth_level(wanted, 2);
        X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
        if (X509_VERIFY_PARAM_set1_ip_asc(wanted, host) || X509_VERIFY_PARAM_set1_host(wanted, host, 0)) {
            const bool good = X509_verify_cert(check) == 1;
            result = X509_STORE_CTX_get_error(check);
            if (!good && result == X509_V_OK) result = X509_V_ERR_UNSPECIFIED;
        }
    }
    X509_STORE_CTX_free(check);
    return result == X509_V_OK ? NULL : X509_verify_cert_error_string(result);
}

static int verify(X509_STORE_CTX *handshake, void *user)
{
    sg_trust *self = user;
    const sg_url *url = self->url;
    if (url->proof == SG_PROOF_NONE) return 1;
    char seen[SG_FINGERPRINT_SIZE] = "";
    sg_certificate_fingerprint(X509_STORE_CTX_get0_cert(handshake), seen);
    if (url->proof == SG_PROOF_FINGERPRINT) {
        if (strcmp(seen, url->fingerprint) == 0) return 1;
        sage_error_set(&self->doubt, SAGE_ERROR_REFUSED,
                       "cannot verify the server: its key is not the one in the address, but %s", seen);
    } else {
        const char *fault = check_chain(self, handshake);
        if (!fault) return 1;
        sage_error_set(&self->doubt, SAGE_ERROR_REFUSED,
                       "cannot verify the server: %s. If it printed this fingerprint as it started, end the "
                       "address with #%s",
                       fault, seen);
    }
    X509_STORE_CTX_set_error(handshake, X509_V_ERR_CERT_REJECTED);
    return 0;
}

// A bundle carries its builder's OpenSSL, whose own folder another distribution may not have.
static bool load_authorities(SSL_CTX *context)
{
    return SSL_CTX_set_default_verify_paths(context) &&
           (getenv(X509_get_default_cert_dir_env()) || SSL_CTX_load_verify_dir(context, "/etc/ssl/certs"));
}

sage_status sg_trust_init(sg_trust *self, const sg_url *url, sage_error *error)
{
    const bool datagrams = url->scheme == SG_SCHEME_UDP;
    *self = (sg_trust){.url = url};
    if (url->scheme == SG_SCHEME_WS) return SAGE_OK;
    self->context = SSL_CTX_new(datagrams ? DTLS_client_method() : TLS_client_method());
    if (!self->context || !sg_tls_configure(self->context, datagrams) ||
        (url->proof == SG_PROOF_AUTHORITY && !load_authorities(self->context)))
        return sg_tls_failure(error, SAGE_ERROR_IO, "cannot set up encryption", NULL);
    SSL_CTX_set_verify(self->context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(self->context, verify, self);
    return SAGE_OK;
}

void sg_trust_free(sg_trust *self)
{
    SSL_CTX_free(self->context);
}
