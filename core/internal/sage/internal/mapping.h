// Field tables as stored bytes have them, mapped by field name onto this build's structs.
//
// A mapped table lists the stored fields in the stored order, each at its offset in this build. So reading
// through it fills a current struct, and passes over the fields that were added since.
#ifndef SG_INTERNAL_MAPPING_H
#define SG_INTERNAL_MAPPING_H

#include <sage/internal/array.h>
#include <sage/types.h>

SAGE_BEGIN_DECLS

typedef struct sg_mapping {
    const void *key;
    const sage_type *type;
    // For a library behavior's state, whose defaults and subscriptions may have changed too. Otherwise NULL.
    const void *defaults;
    const char *subscriptions; // strings end to end, and then an empty one
} sg_mapping;

// Start from all zero, with an allocator.
typedef struct sg_mappings {
    sage_allocator allocator;
    SG_ARRAY(sg_mapping) entries;
    SG_ARRAY(void *) blocks; // what the entries point to
    bool any_differs;        // from this build's table
} sg_mappings;

SG_SHARED void sg_mappings_free(sg_mappings *mappings);

// ---- Format 1 ----
//
// Its files hold no field tables, so each library lists the structs that it had in release 1.0. Every kind of
// list ends with an all-zero item.

typedef struct sg_format_1_default {
    const char *path;
    const void *value;
} sg_format_1_default;

typedef struct sg_format_1_struct {
    const char *name;
    const char *fields;                  // in order; "parts[64]" is an array, and "name:64" a string
    const sg_format_1_default *defaults; // of the behavior with this state, where they were not zero
} sg_format_1_struct;

// A subscription that release 1.0 lacked, and the one that a game had to use in its place.
typedef struct sg_format_1_subscription {
    const char *now, *then;
} sg_format_1_subscription;

typedef struct sg_format_1 {
    const sg_format_1_struct *structs;
    const sg_format_1_subscription *subscriptions;
    const char *extension; // the name that a world gave its extension, whose bytes are passed over
} sg_format_1;

// ---- Stable hashes ----
//
// A level's hash covers fields of behaviors. It must not change when a behavior gains a field that the level
// leaves alone, so these hash a struct as release 1.0 laid it out, and newer fields by name.

// The `old` table that the next two take, which `cache` keeps. NULL if there is no memory.
SG_SHARED const sage_type *sg_stable_table(sg_mappings *cache, const sg_format_1_struct *structs,
                                           const sage_type *type);
// Folds in which field lies at `offset`. A size of zero means a string.
SG_SHARED uint64_t sg_stable_hash_offset(uint64_t hash, const sage_type *type, const sage_type *old,
                                         uint32_t offset, uint32_t size);
// Folds in a value. A newer field counts only if it is not zero.
SG_SHARED uint64_t sg_stable_hash_value(uint64_t hash, const sage_type *type, const sage_type *old,
                                        const void *value);

SAGE_END_DECLS

#endif
