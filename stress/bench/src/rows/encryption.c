#include "rows/encryption.h"

#include "harness/bench.h"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

void bench_write_certificate(char *path_template)
{
    const int handle = mkstemp(path_template);
    BIO *file = handle < 0 ? NULL : BIO_new_fd(handle, BIO_CLOSE);
    EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    X509 *made = X509_new();
    if (!file || !key || !made || !X509_gmtime_adj(X509_getm_notBefore(made), 0) ||
        !X509_gmtime_adj(X509_getm_notAfter(made), 3600) || !X509_set_pubkey(made, key) ||
        !X509_sign(made, key, NULL) || !PEM_write_bio_X509(file, made) ||
        !PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL))
        bench_fail("cannot write %s", path_template);
    X509_free(made);
    EVP_PKEY_free(key);
    BIO_free(file);
}

// The linker sends the engine's two calls for DTLS here. For the floor they pass messages by OpenSSL once the
// handshake is over, in datagrams of the same size.

enum { HEADER_SIZE = DTLS1_RT_HEADER_LENGTH, TAG_SIZE = 16, DATAGRAM_SIZE = 1300 };

static bool plain;

void bench_encrypt_udp(bool encrypt)
{
    plain = !encrypt;
}

int __real_SSL_write_ex(SSL *ssl, const void *bytes, size_t size, size_t *written);
int __real_SSL_read_ex(SSL *ssl, void *bytes, size_t capacity, size_t *size);

int __wrap_SSL_write_ex(SSL *ssl, const void *bytes, size_t size, size_t *written)
{
    if (!plain) return __real_SSL_write_ex(ssl, bytes, size, written);
    uint8_t datagram[DATAGRAM_SIZE] = {SSL3_RT_APPLICATION_DATA, DTLS1_2_VERSION >> 8,
                                       DTLS1_2_VERSION & 0xFF};
    datagram[HEADER_SIZE - 2] = (uint8_t)((size + TAG_SIZE) >> 8);
    datagram[HEADER_SIZE - 1] = (uint8_t)(size + TAG_SIZE);
    memcpy(datagram + HEADER_SIZE, bytes, size);
    *written = size;
    return BIO_write(SSL_get_wbio(ssl), datagram, (int)(HEADER_SIZE + size + TAG_SIZE)) > 0;
}

int __wrap_SSL_read_ex(SSL *ssl, void *bytes, size_t capacity, size_t *size)
{
    uint8_t datagram[DATAGRAM_SIZE];
    const int length =
        plain && SSL_is_init_finished(ssl) ? BIO_read(SSL_get_rbio(ssl), datagram, sizeof datagram) : 0;
    if (length <= 0 || datagram[0] != SSL3_RT_APPLICATION_DATA)
        return __real_SSL_read_ex(ssl, bytes, capacity, size);
    *size = (size_t)length - HEADER_SIZE - TAG_SIZE;
    memcpy(bytes, datagram + HEADER_SIZE, *size);
    return 1;
}
