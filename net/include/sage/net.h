// A desktop client's connection to a server.
#ifndef SAGE_NET_H
#define SAGE_NET_H

#include <sage/transport.h>

SAGE_BEGIN_DECLS

// For UDP and WebSockets, where an address names none.
#define SAGE_DEFAULT_PORT 7243

// Starts to connect to "host", "host:port" or "enet://host:port" over UDP, or to "ws://host:port/path" over
// a WebSocket. Only looking up the host's name blocks: a server that never answers shows as the session's
// time-out. `allocator` may be NULL. Fails with INVALID for the address, NOT_FOUND for the host, IO or
// MEMORY.
SAGE_API sage_status sage_net_connect(const char *address, const sage_allocator *allocator,
                                      sage_transport *transport, sage_error *error);

SAGE_END_DECLS

#endif
