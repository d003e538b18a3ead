// A server's address, as people type it.
#ifndef SG_NET_URL_H
#define SG_NET_URL_H

#include <sage/internal/access.h>

#define SG_URL_SIZE 512
// SHA-256 in hex, with a terminator.
#define SG_FINGERPRINT_SIZE 65

typedef enum sg_scheme { SG_SCHEME_UDP, SG_SCHEME_WS, SG_SCHEME_WSS } sg_scheme;

// What the server has to prove.
typedef enum sg_proof {
    SG_PROOF_AUTHORITY,   // a certificate for the host, from an authority that the system trusts
    SG_PROOF_FINGERPRINT, // the key with this fingerprint
    SG_PROOF_NONE,
} sg_proof;

typedef struct sg_url {
    sg_scheme scheme;
    char authority[SG_URL_SIZE]; // host and port, as typed
    char host[SG_URL_SIZE];      // with no brackets
    uint16_t port;
    char path[SG_URL_SIZE];  // with no "/" at its end
    char query[SG_URL_SIZE]; // with its "?"
    sg_proof proof;
    char fingerprint[SG_FINGERPRINT_SIZE];
} sg_url;

// Fails with INVALID.
sage_status sg_url_parse(const char *address, sg_url *url, sage_error *error);

#endif
