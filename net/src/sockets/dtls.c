#include "sockets/dtls.h"

#include "sockets/trust.h"

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <pthread.h>
#include <string.h>

// What the smallest IPv6 link carries, after the IP and UDP headers.
#define MTU 1232
#define TAG_SIZE 16
#define COOKIE_SIZE 16
#define COOKIE_PERIOD_SECONDS 30
// OpenSSL would wait a second for the first answer, which is a fifth of the default time-out.
#define FIRST_WAIT_MICROSECONDS 250000U
#define LONGEST_WAIT_MICROSECONDS 2000000U

// Offsets in a record, and in a ClientHello's.
enum {
    VERSION_AT = 1,
    EPOCH_AT = 3,
    LENGTH_AT = 11,
    BODY_AT = DTLS1_RT_HEADER_LENGTH,
    RANDOM_AT = BODY_AT + DTLS1_HM_HEADER_LENGTH + 2,
};

// ---- Between OpenSSL and the datagrams ----

static int bio_write(BIO *bio, const char *bytes, int size)
{
    const sg_dtls *self = BIO_get_data(bio);
    self->output.send(self->output.user, bytes, (size_t)size);
    return size;
}

static int bio_read(BIO *bio, char *bytes, int capacity)
{
    sg_dtls *self = BIO_get_data(bio);
    const size_t size = self->input_size;
    self->input_size = 0;
    BIO_clear_retry_flags(bio);
    if (!size || size > (size_t)capacity) {
        BIO_set_retry_read(bio);
        return -1;
    }
    memcpy(bytes, self->input, size);
    return (int)size;
}

static long bio_control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static BIO_METHOD *bio_method;

static void make_bio_method(void)
{
    bio_method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "sage datagrams");
    if (!bio_method) return;
    BIO_meth_set_write(bio_method, bio_write);
    BIO_meth_set_read(bio_method, bio_read);
    BIO_meth_set_ctrl(bio_method, bio_control);
}

static unsigned next_wait(SSL *ssl, unsigned last)
{
    (void)ssl;
    return !last ? FIRST_WAIT_MICROSECONDS : last < LONGEST_WAIT_MICROSECONDS ? 2 * last : last;
}

static bool make_ssl(sg_dtls *self, SSL_CTX *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_bio_method);
    BIO *bio = bio_method ? BIO_new(bio_method) : NULL;
    self->ssl = bio ? SSL_new(context) : NULL;
    if (!self->ssl) {
        BIO_free(bio);
        return false;
    }
    BIO_set_data(bio, self);
    SSL_set_bio(self->ssl, bio, bio);
    SSL_set_mtu(self->ssl, MTU);
    DTLS_set_timer_cb(self->ssl, next_wait);
    return true;
}

// ---- A connection ----

bool sg_dtls_connect(sg_dtls *self, SSL_CTX *context, sg_dtls_output output)
{
    *self = (sg_dtls){.output = output};
    if (!make_ssl(self, context)) return false;
    SSL_set_connect_state(self->ssl);
    return true;
}

static size_t number_at(const uint8_t *bytes, size_t at)
{
    return (size_t)bytes[at] << 8 | bytes[at + 1];
}

// OpenSSL ignores a record that fails its check, but ends the connection for one too short to have a tag.
// That would let anyone who can forge an address drop a player.
static bool has_whole_records(const uint8_t *bytes, size_t size)
{
    while (size >= BODY_AT) {
        const size_t length = number_at(bytes, LENGTH_AT);
        if (number_at(bytes, VERSION_AT) != DTLS1_2_VERSION || length > size - BODY_AT) return false;
        if (number_at(bytes, EPOCH_AT) && length < TAG_SIZE) return false;
        bytes += BODY_AT + length;
        size -= BODY_AT + length;
    }
    return size == 0;
}

void sg_dtls_feed(sg_dtls *self, const void *bytes, size_t size)
{
    const bool sound = size <= SG_DTLS_BUFFER_SIZE && (!self->open || has_whole_records(bytes, size));
    self->input = bytes;
    self->input_size = sound ? size : 0;
}

sage_receipt sg_dtls_read(sg_dtls *self, uint8_t message[SG_DTLS_BUFFER_SIZE], size_t *size)
{
    if (self->ended) return SAGE_RECEIVED_END;
    if (self->open && !self->input_size && !SSL_has_pending(self->ssl)) return SAGE_RECEIVED_NOTHING;
    const int result = SSL_read_ex(self->ssl, message, SG_DTLS_BUFFER_SIZE, size);
    self->open = self->open || SSL_is_init_finished(self->ssl);
    if (result) return SAGE_RECEIVED_MESSAGE;
    // Unlike SSL_get_error, this needs no clearing of the error queue before each message.
    self->ended = !SSL_want_read(self->ssl) || (!self->open && DTLSv1_handle_timeout(self->ssl) < 0);
    return self->ended ? SAGE_RECEIVED_END : SAGE_RECEIVED_NOTHING;
}

void sg_dtls_write(sg_dtls *self, const void *bytes, size_t size)
{
    // What is cut is still too long for a session, which says so.
    if (size > SSL3_RT_MAX_PLAIN_LENGTH) size = SSL3_RT_MAX_PLAIN_LENGTH;
    if (self->open && !self->ended) SSL_write_ex(self->ssl, bytes, size, &size);
}

void sg_dtls_close(sg_dtls *self)
{
    if (self->open && !self->ended) SSL_shutdown(self->ssl);
    SSL_free(self->ssl);
    ERR_clear_error();
    *self = (sg_dtls){.ended = true};
}

bool sg_dtls_is_new_hello(const sg_dtls *self, const uint8_t *bytes, size_t size)
{
    uint8_t random[SSL3_RANDOM_SIZE];
    if (size < RANDOM_AT + sizeof random || bytes[0] != SSL3_RT_HANDSHAKE || number_at(bytes, EPOCH_AT) ||
        bytes[BODY_AT] != SSL3_MT_CLIENT_HELLO)
        return false;
    if (!self || !self->ssl) return true;
    SSL_get_client_random(self->ssl, random, sizeof random);
    return memcmp(random, bytes + RANDOM_AT, sizeof random) != 0;
}

// ---- Cookies, as RFC 6347 has them in section 4.2.1 ----

static bool sign_subject(const SSL *ssl, uint64_t age, unsigned char cookie[EVP_MAX_MD_SIZE])
{
    sg_dtls_acceptor *self = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    self->subject.period -= age;
    const bool done = HMAC(EVP_sha256(), self->secret, sizeof self->secret, (unsigned char *)&self->subject,
                           sizeof self->subject, cookie, NULL);
    self->subject.period += age;
    return done;
}

static int make_cookie(SSL *ssl, unsigned char *cookie, unsigned *size)
{
    *size = COOKIE_SIZE;
    return sign_subject(ssl, 0, cookie);
}

static int check_cookie(SSL *ssl, const unsigned char *cookie, unsigned size)
{
    // A connection reads its hello again, which has passed already.
    const sg_dtls_acceptor *self = SSL_CTX_get_app_data(SSL_get_SSL_CTX(ssl));
    if (ssl != self->spare.ssl) return 1;
    unsigned char expected[EVP_MAX_MD_SIZE];
    for (uint64_t age = 0; size == COOKIE_SIZE && age < 2; age++)
        if (sign_subject(ssl, age, expected) && CRYPTO_memcmp(cookie, expected, COOKIE_SIZE) == 0) return 1;
    return 0;
}

sage_status sg_dtls_acceptor_init(sg_dtls_acceptor *self, const sg_credentials *credentials,
                                  sg_dtls_output output, sage_error *error)
{
    *self = (sg_dtls_acceptor){.context = SSL_CTX_new(DTLS_server_method()),
                               .spare.output = output,
                               .unused_address = BIO_ADDR_new()};
    if (!self->context || !self->unused_address || !sg_tls_configure(self->context, true) ||
        !SSL_CTX_set_app_data(self->context, self) ||
        RAND_priv_bytes(self->secret, sizeof self->secret) != 1 ||
        !sg_credentials_apply(credentials, self->context))
        return sg_tls_failure(error, SAGE_ERROR_IO, "cannot set up DTLS with this key and certificate", NULL);
    SSL_CTX_set_cookie_generate_cb(self->context, make_cookie);
    SSL_CTX_set_cookie_verify_cb(self->context, check_cookie);
    return SAGE_OK;
}

void sg_dtls_acceptor_free(sg_dtls_acceptor *self)
{
    SSL_free(self->spare.ssl);
    SSL_CTX_free(self->context);
    BIO_ADDR_free(self->unused_address);
}

bool sg_dtls_listen(sg_dtls_acceptor *self, const sg_endpoint *sender, double now, const void *bytes,
                    size_t size)
{
    if (!self->spare.ssl && !make_ssl(&self->spare, self->context)) return false;
    self->subject.sender = *sender;
    self->subject.period = (uint64_t)(now / COOKIE_PERIOD_SECONDS);
    sg_dtls_feed(&self->spare, bytes, size);
    return DTLSv1_listen(self->spare.ssl, self->unused_address) > 0;
}

void sg_dtls_accept(sg_dtls_acceptor *self, sg_dtls *dtls, sg_dtls_output output)
{
    *dtls = (sg_dtls){.ssl = self->spare.ssl, .output = output};
    BIO_set_data(SSL_get_rbio(dtls->ssl), dtls);
    self->spare.ssl = NULL;
}
