// For a host of many rooms. A client repeats its hello until answered, so the host may read one to choose the
// room, and then pass the transport on.
#ifndef SG_INTERNAL_LOBBY_H
#define SG_INTERNAL_LOBBY_H

#include <sage/internal/base.h>
#include <sage/session.h>

SAGE_BEGIN_DECLS

// Fails with CORRUPT, or MISMATCH for another revision of the rules or version of the protocol.
SG_SHARED sage_status sg_hello_read(const void *bytes, size_t size, sage_hello *hello, sage_error *error);
// Tells the other end why, and closes the transport. `message` may be NULL.
SG_SHARED void sg_transport_refuse(sage_transport transport, sage_drop_reason reason, const char *message);

SAGE_END_DECLS

#endif
