// How a session's messages travel, and an in-memory link to test with.
#ifndef SAGE_TRANSPORT_H
#define SAGE_TRANSPORT_H

#include <sage/base.h>

SAGE_BEGIN_DECLS

// Bytes in one message. A session sends none longer, and drops a peer that does.
#define SAGE_MAX_PACKET_SIZE 1200

// What a transport's `receive` found.
typedef enum sage_receipt {
    SAGE_RECEIVED_NOTHING,
    SAGE_RECEIVED_MESSAGE,
    SAGE_RECEIVED_END, // the connection is gone, and all that it brought has been taken
} sage_receipt;

// One end of one connection. Messages arrive whole or not at all, but may be lost, repeated or reordered:
// a session resends what matters. No call blocks. Whoever is handed a transport closes it, even on failure.
typedef struct sage_transport {
    // Copies the message, or drops it if the connection is congested, not yet open, or gone.
    void (*send)(void *user, const void *bytes, size_t size);
    // The bytes last until the next `receive` or `close`.
    sage_receipt (*receive)(void *user, const void **bytes, size_t *size);
    // Called once, last. What was sent before should still go out.
    void (*close)(void *user);
    void *user;
} sage_transport;

// ---- In memory ----

// Messages on their way in one direction. More are dropped.
#define SAGE_MAX_LINK_MESSAGES 4096

// For each direction. Times are in seconds, up to 3,600, and chances from 0 to 1.
typedef struct sage_link_conditions {
    double delay;  // one way, so half a round trip
    double jitter; // each message takes from `delay - jitter` to `delay + jitter`, and may overtake another
    double loss, duplication;
    double reordering; // the chance that a message is held back until after the next
} sage_link_conditions;

// What sage_link_create takes. All zero is a perfect link.
typedef struct sage_link_desc {
    sage_link_conditions conditions;
    uint64_t seed; // the same seed and calls give the same deliveries
    sage_allocator allocator;
} sage_link_desc;

// Two transports joined to each other, for one thread.
typedef struct sage_link sage_link;

// Makes a link with nothing on its way. Fails with INVALID or MEMORY.
SAGE_API sage_link *sage_link_create(const sage_link_desc *desc, sage_error *error);
// Frees it. Destroy the sessions that hold its ends first.
SAGE_API void sage_link_destroy(sage_link *link);
// These give its two ends, one for a client and one for sage_server_accept.
SAGE_API sage_transport sage_link_client_end(sage_link *link);
SAGE_API sage_transport sage_link_server_end(sage_link *link);
// Moves the link's clock on. Negative or non-finite time is ignored.
SAGE_API void sage_link_advance(sage_link *link, double elapsed_seconds);
// Changes the conditions for messages sent from now on. Fails with INVALID.
SAGE_API sage_status sage_link_set_conditions(sage_link *link, sage_link_conditions conditions,
                                              sage_error *error);

SAGE_END_DECLS

#endif
