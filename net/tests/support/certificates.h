// Keys and certificates that a test makes for itself, as PEM files.
#ifndef SAGE_TEST_CERTIFICATES_H
#define SAGE_TEST_CERTIFICATES_H

#include <stdbool.h>

// Makes a fresh folder the current one until the program ends.
void enter_scratch_folder(void);

typedef struct certificate_desc {
    const char *name;   // it writes NAME.pem with the chain, NAME.key, and NAME.both
    const char *issuer; // the name of an earlier one; NULL signs itself
    const char *hosts;  // such as "DNS:localhost,IP:127.0.0.1"; NULL for an authority
    bool expired, rsa;
} certificate_desc;
void make_certificate(certificate_desc desc);

// Gives the file's text, until the next call.
const char *read_text(const char *path);
void write_text(const char *path, const char *text);

#endif
