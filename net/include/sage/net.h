// A desktop client's connection to a server.
#ifndef SAGE_NET_H
#define SAGE_NET_H

#include <sage/transport.h>

SAGE_BEGIN_DECLS

// For UDP and ws://, where an address names none. For wss:// it is 443.
#define SAGE_DEFAULT_PORT 7243

// Starts to connect to "host" or "host:port" over encrypted UDP, or to "ws://host:port/path" or "wss://..."
// over a WebSocket, whose path gains the session's room. An IPv6 address goes in square brackets.
//
// The server must have a certificate for the host, from an authority that the system trusts, or else the key
// whose fingerprint ends the address, as in "host:port#3fa9...". Otherwise the session closes as DENIED, with
// its token unsent. "#unverified", and UDP to a loopback address, accept any key.
//
// Only looking up the host's name and reading the authorities block: a server that never answers shows as the
// session's time-out. `allocator` may be NULL. Fails with INVALID for the address, NOT_FOUND for the host, IO
// or MEMORY.
SAGE_API sage_status sage_net_connect(const char *address, const sage_allocator *allocator,
                                      sage_transport *transport, sage_error *error);

SAGE_END_DECLS

#endif
