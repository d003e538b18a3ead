// Making mapped tables, from the tables in format 2 bytes or from the lists of format 1.
#ifndef SAGE_TYPES_MAPPING_H
#define SAGE_TYPES_MAPPING_H

#include "types/walk.h"

#include <sage/internal/mapping.h>

// ---- mapping.c ----

// Zeroed memory that lasts as long as the mappings, or NULL.
void *sg_mappings_allocate(sg_mappings *mappings, size_t size);
bool sg_mappings_add(sg_mappings *mappings, sg_mapping mapping);
// NULL if there is none.
const sg_mapping *sg_mappings_find(const sg_mappings *mappings, const void *key);
// The table that stored values have. `declared` is the key: the address of a declaration's own table, as in
// &event->payload. With NULL for `mappings` it is that table.
const sage_type *sg_stored_type(const sg_mappings *mappings, const sage_type *const *declared);

// Maps one struct, a stored field at a time. It allocates only once the two differ.
typedef struct sg_mapper {
    sg_mappings *mappings;
    const sage_type *type; // this build's
    size_t count;          // of stored fields so far
    struct sg_mapped_struct *mapped;
    bool reshaped; // its own fields differ, and not only those of a struct inside it
} sg_mapper;

// These fail with MISMATCH naming the field, or with MEMORY. This one then gives NULL.
const sage_field *sg_mapper_find(const sg_mapper *mapper, const char *name, size_t length, sage_error *error);
// `type`, `count` and `string_size` are the stored field's. An array or string may have grown since.
sage_status sg_mapper_add(sg_mapper *mapper, const sage_field *field, const sage_type *type, uint64_t count,
                          uint64_t string_size, sage_error *error);
// Gives this build's own table if nothing differs.
sage_status sg_mapper_finish(sg_mapper *mapper, const sage_type **mapped, sage_error *error);

// ---- stored_table.c ----

void sg_table_write(sage_writer *writer, const sage_type *type);
// Passes over a table, and gives a reader of it. Fails both readers if it is malformed or nested too deep.
sage_reader sg_table_take(sage_reader *reader);
// Maps a table from sg_table_take. Only a library's structs, and the engine's inside a game's, may differ.
sage_status sg_table_map(sg_mappings *mappings, sage_reader *table, const sage_type *type, bool library,
                         const sage_type **mapped, sage_error *error);

// ---- format_1.c ----

// `structs` adds to the core's own list, and may be NULL.
const sg_format_1_struct *sg_format_1_find(const sg_format_1_struct *structs, const sage_type *type);
sage_status sg_format_1_map(sg_mappings *mappings, const sg_format_1_struct *structs, const sage_type *type,
                            const sage_type **mapped, sage_error *error);

#endif
