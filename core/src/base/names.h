// Counted, interned names. The table holds no pointers, so copying its arrays copies it.
#ifndef SAGE_BASE_NAMES_H
#define SAGE_BASE_NAMES_H

#include "base/array.h"
#include "base/write_map.h"

typedef struct sg_name {
    char text[SAGE_NAME_SIZE];
    uint32_t kind; // equal texts of different kinds are different names
    uint32_t hash, uses, next;
    uint32_t value; // for the table's owner
} sg_name;

// Names are numbered from 1, so that zero can mean none.
typedef struct sg_names {
    SG_ARRAY(sg_name) entries;
    SG_ARRAY(uint32_t) buckets;
    uint32_t first_free;
    sg_write_map *entry_writes, *bucket_writes; // or NULL; a change to `value` is not marked
} sg_names;

static inline sg_name *sg_name_at(const sg_names *names, uint32_t number)
{
    return &names->entries.items[number - 1];
}

// Zero if it is not there.
uint32_t sg_names_find(const sg_names *names, uint32_t kind, const char *text);
// Makes room for `more` new names.
bool sg_names_reserve(sg_names *names, const sage_allocator *allocator, size_t more);
// Adds a use of a name that passed sg_name_check, in reserved room.
uint32_t sg_names_use(sg_names *names, uint32_t kind, const char *text);
void sg_names_drop(sg_names *names, uint32_t number);

void sg_names_free(sg_names *names, const sage_allocator *allocator);

// Refuses a missing, empty or overlong name. `what` reads as "a tag".
sage_status sg_name_check(const char *text, const char *what, sage_error *error);

// Later versions of the engine take their new names from these.
bool sg_name_is_reserved(const char *name);
sage_status sg_name_check_unreserved(const char *name, sage_error *error);

#endif
