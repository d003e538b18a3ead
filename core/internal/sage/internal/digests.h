// What a game read from its data files. A step depends on it and no snapshot holds it, so exported snapshots,
// and with them recordings and a server's state, carry a hash of each file's values.
#ifndef SG_INTERNAL_DIGESTS_H
#define SG_INTERNAL_DIGESTS_H

#include <sage/game.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

typedef struct sg_digest {
    const char *path;
    uint64_t hash;
    bool is_field; // of the game's own data, and `path` is its name
} sg_digest;

// Replaces the schema's list with a copy of this one, while no other thread uses the schema. False if out of
// memory, and then the old list stays.
SG_SHARED bool sg_schema_set_digests(sage_schema *schema, const sg_digest *digests, size_t count);

SAGE_END_DECLS

#endif
