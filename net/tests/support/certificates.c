#include "certificates.h"

#include "suite.h"

#include <dirent.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <unistd.h>

static char scratch[] = "/tmp/sage-net-XXXXXX";

static void remove_scratch_folder(void)
{
    DIR *folder = opendir(scratch);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(scratch);
}

void enter_scratch_folder(void)
{
    assert_non_null(mkdtemp(scratch));
    assert_int_equal(chdir(scratch), 0);
    atexit(remove_scratch_folder);
}

const char *read_text(const char *path)
{
    static char text[16384];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static BIO *open_part(const char *name, const char *ending, const char *mode)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%s", name, ending);
    BIO *file = BIO_new_file(path, mode);
    assert_non_null(file);
    return file;
}

static void extend(X509 *certificate, int id, const char *value)
{
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, NULL, id, value);
    assert_true(extension && X509_add_ext(certificate, extension, -1));
    X509_EXTENSION_free(extension);
}

void make_certificate(certificate_desc desc)
{
    EVP_PKEY *key = desc.rsa ? EVP_RSA_gen(2048) : EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    EVP_PKEY *issuer_key = NULL;
    X509 *made = X509_new(), *issuer = NULL;
    if (desc.issuer) {
        BIO *file = open_part(desc.issuer, "both", "r");
        issuer_key = PEM_read_bio_PrivateKey(file, NULL, NULL, NULL);
        issuer = PEM_read_bio_X509(file, NULL, NULL, NULL);
        BIO_free(file);
    }
    X509_set_version(made, X509_VERSION_3);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "O", MBSTRING_ASC, (const uint8_t *)desc.name, -1,
                               -1, 0);
    X509_set_issuer_name(made, X509_get_subject_name(issuer ? issuer : made));
    X509_gmtime_adj(X509_getm_notBefore(made), -7200);
    X509_gmtime_adj(X509_getm_notAfter(made), desc.expired ? -3600 : 7200);
    X509_set_pubkey(made, key);
    extend(made, desc.hosts ? NID_subject_alt_name : NID_basic_constraints,
           desc.hosts ? desc.hosts : "CA:TRUE");
    assert_true(X509_sign(made, issuer ? issuer_key : key, EVP_sha256()) > 0);

    const char *const endings[] = {"pem", "key", "both"};
    for (size_t i = 0; i < SAGE_COUNT(endings); i++) {
        BIO *file = open_part(desc.name, endings[i], "w");
        if (i != 0) PEM_write_bio_PrivateKey(file, key, NULL, NULL, 0, NULL, NULL);
        if (i != 1) PEM_write_bio_X509(file, made);
        if (i != 1 && issuer) PEM_write_bio_X509(file, issuer);
        BIO_free(file);
    }
    X509_free(made);
    X509_free(issuer);
    EVP_PKEY_free(key);
    EVP_PKEY_free(issuer_key);
}
