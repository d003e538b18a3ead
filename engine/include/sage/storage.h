// Where a platform keeps saves and settings: one flat folder for each game. A game uses save.h.
#ifndef SAGE_STORAGE_H
#define SAGE_STORAGE_H

#include <sage/bytes.h>

SAGE_BEGIN_DECLS

// Bytes in an item's name, with its terminator. Names hold only ASCII letters, digits and "_-%.", and never
// start with a dot.
#define SAGE_STORAGE_NAME_SIZE 256

// After a failure or a crash each item is whole, old or new. What it points to lasts only for the call.
typedef struct sage_storage_change {
    const char *name;
    const char *previous; // or NULL: where what `name` held goes, replacing what is there
    const void *bytes;    // NULL removes both items, whether or not they exist
    size_t size;
} sage_storage_change;

// Reads answer at once, so a browser fetches its items before it makes the engine. Changes may finish later.
// They finish in the order begun, and a read may give the old bytes until then. An error holds the cause
// alone, such as "the storage quota is full".
typedef struct sage_storage {
    void *user;
    // Appends the item's first `limit` bytes, or all if it has fewer. Fails with NOT_FOUND or IO. The engine
    // checks `into->failed`.
    sage_status (*read)(void *user, const char *name, size_t limit, sage_writer *into, sage_error *error);
    // Visits every item's name, in any order. `visit` may read.
    sage_status (*list)(void *user, void (*visit)(void *context, const char *name), void *context,
                        sage_error *error);
    // Finishes, fails with IO or LIMIT, or sets `*ticket` to something other than zero and goes on.
    sage_status (*change)(void *user, const sage_storage_change *change, uint32_t *ticket, sage_error *error);
    // Asked once a frame, until it sets `*done` or fails. Needed only if `change` gives tickets.
    sage_status (*poll)(void *user, uint32_t ticket, bool *done, sage_error *error);
    // Seconds since 1970, to date saves. Optional.
    int64_t (*now)(void *user);
} sage_storage;

SAGE_END_DECLS

#endif
