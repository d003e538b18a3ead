#include "sockets/credentials.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Given to OpenSSL, which would otherwise ask for a password on the terminal.
static char no_password[] = "";

sage_status sg_tls_failure(sage_error *error, sage_status status, const char *what, const char *path)
{
    const char *cause = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return sage_error_set(error, status, "%s%s%s (OpenSSL: %s)", what, path ? " " : "", path ? path : "",
                          cause ? cause : "no cause given");
}

bool sg_certificate_fingerprint(const X509 *certificate, char fingerprint[SG_FINGERPRINT_SIZE])
{
    unsigned char *key = NULL, digest[SHA256_DIGEST_LENGTH];
    const int size = i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &key);
    const bool done = size > 0 && SHA256(key, (size_t)size, digest);
    OPENSSL_free(key);
    for (size_t i = 0; done && i < sizeof digest; i++) snprintf(fingerprint + 2 * i, 3, "%02x", digest[i]);
    return done;
}

// ---- Making ----

static EVP_PKEY *make_key(void)
{
    return EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
}

sage_status sg_key_file_make(const char *path, sage_error *error)
{
    if (access(path, F_OK) == 0) return SAGE_OK;
    char draft[PATH_MAX];
    errno = ENAMETOOLONG;
    // Only its owner can read what mkstemp makes.
    const int handle = snprintf(draft, sizeof draft, "%s.XXXXXX", path) < PATH_MAX ? mkstemp(draft) : -1;
    if (handle < 0) return sage_error_set(error, SAGE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    EVP_PKEY *key = make_key();
    BIO *file = BIO_new_fd(handle, BIO_NOCLOSE);
    // A link never replaces a file, so servers that start together end up with one key.
    // The calls that end in "at" leave the plain names free for a game's events.
    const bool made = key && file && PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL) &&
                      fsync(handle) == 0 &&
                      (linkat(AT_FDCWD, draft, AT_FDCWD, path, 0) == 0 || errno == EEXIST);
    if (!made) sage_error_set(error, SAGE_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    BIO_free(file);
    EVP_PKEY_free(key);
    close(handle);
    unlinkat(AT_FDCWD, draft, 0);
    return made ? SAGE_OK : SAGE_ERROR_IO;
}

// DTLS needs a certificate to carry the key. Clients look at nothing else in it.
static bool sign_own_certificate(sg_credentials *self)
{
    X509 *made = self->certificate = X509_new();
    X509_NAME *name = made ? X509_get_subject_name(made) : NULL;
    return name && X509_set_version(made, X509_VERSION_3) &&
           ASN1_INTEGER_set(X509_get_serialNumber(made), 1) &&
           X509_NAME_add_entry_by_txt(name, "O", MBSTRING_ASC, (const unsigned char *)"SAGE", -1, -1, 0) &&
           X509_set_issuer_name(made, name) &&
           ASN1_TIME_set_string(X509_getm_notBefore(made), "000101000000Z") &&
           ASN1_TIME_set_string(X509_getm_notAfter(made), "99991231235959Z") &&
           X509_set_pubkey(made, self->key) && X509_sign(made, self->key, NULL);
}

// ---- Reading ----

static FILE *open_file(const char *path, sage_error *error)
{
    FILE *file = fopen(path, "rb");
    const sage_status status = errno == ENOENT ? SAGE_ERROR_NOT_FOUND : SAGE_ERROR_IO;
    if (!file) sage_error_set(error, status, "cannot read %s: %s", path, strerror(errno));
    return file;
}

static sage_status read_key(sg_credentials *self, const char *path, sage_error *error)
{
    FILE *file = open_file(path, error);
    if (!file) return error->status;
    self->key = PEM_read_PrivateKey(file, NULL, NULL, no_password);
    fclose(file);
    if (self->key) return SAGE_OK;
    return sg_tls_failure(error, SAGE_ERROR_CORRUPT, "found no private key, as PEM with no password, in",
                          path);
}

static sage_status read_certificates(sg_credentials *self, const char *path, sage_error *error)
{
    FILE *file = open_file(path, error);
    if (!file) return error->status;
    self->chain = sk_X509_new_null();
    for (X509 *next; self->chain && (next = PEM_read_X509(file, NULL, NULL, no_password));) {
        if (sk_X509_push(self->chain, next)) continue;
        X509_free(next);
        break;
    }
    fclose(file);
    self->certificate = sk_X509_shift(self->chain);
    // That error is how a file ends.
    if (!self->certificate || ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return sg_tls_failure(error, SAGE_ERROR_CORRUPT, "cannot read certificates, as PEM, from", path);
    ERR_clear_error();
    return SAGE_OK;
}

static sage_status load_given(sg_credentials *self, const char *certificate_path, const char *key_path,
                              sage_error *error)
{
    if (read_certificates(self, certificate_path, error) || read_key(self, key_path, error))
        return error->status;
    if (X509_check_private_key(self->certificate, self->key)) return SAGE_OK;
    ERR_clear_error();
    return sage_error_set(error, SAGE_ERROR_MISMATCH,
                          "the key in %s is not that of the first certificate in %s", key_path,
                          certificate_path);
}

static sage_status load_own(sg_credentials *self, const char *key_path, sage_error *error)
{
    if (key_path && (sg_key_file_make(key_path, error) || read_key(self, key_path, error)))
        return error->status;
    if (!key_path) self->key = make_key();
    if (self->key && sign_own_certificate(self)) return SAGE_OK;
    return sg_tls_failure(error, SAGE_ERROR_IO, "cannot make a certificate", NULL);
}

sage_status sg_credentials_load(sg_credentials *self, const char *certificate_path, const char *key_path,
                                sage_error *error)
{
    *self = (sg_credentials){0};
    ERR_clear_error();
    const sage_status status =
        certificate_path ? load_given(self, certificate_path, key_path ? key_path : certificate_path, error)
                         : load_own(self, key_path, error);
    if (status || sg_certificate_fingerprint(self->certificate, self->fingerprint)) return status;
    return sg_tls_failure(error, SAGE_ERROR_IO, "cannot hash the server's key", NULL);
}

void sg_credentials_free(sg_credentials *self)
{
    EVP_PKEY_free(self->key);
    X509_free(self->certificate);
    sk_X509_pop_free(self->chain, X509_free);
}

bool sg_credentials_apply(const sg_credentials *self, SSL_CTX *context)
{
    return SSL_CTX_use_cert_and_key(context, self->certificate, self->key, self->chain, 1) == 1;
}
