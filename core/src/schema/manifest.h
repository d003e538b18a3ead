// What stored bytes say of the build that wrote them: the revision of its rules, its field tables, and the
// name and fingerprint of each class and event type. Format 1 has only the last.
#ifndef SAGE_SCHEMA_MANIFEST_H
#define SAGE_SCHEMA_MANIFEST_H

#include "schema/schema.h"

// Of snapshots and recordings alike.
enum { SG_FORMAT = 2 };

// Why stored bytes are unverified, as a clause. Empty if they are not.
typedef struct sg_caveat {
    char text[160];
} sg_caveat;

typedef struct sg_manifest {
    uint32_t format;
    sg_mappings mappings; // give it an allocator before reading, and free it afterwards
    size_t class_count;
    uint16_t classes[SAGE_MAX_CLASSES]; // this schema's index for each stored class
    sg_caveat caveat;
} sg_manifest;

// ---- manifest.c ----

void sg_manifest_write(const sage_schema *schema, sage_writer *writer);
// The game's own declarations must be the same, and the engine's may have grown. Fails with MISMATCH naming
// the difference, CORRUPT or MEMORY.
sage_status sg_manifest_read(sg_manifest *manifest, const sage_schema *schema, sage_reader *reader,
                             const char *noun, sage_error *error);

// ---- digests.c ----

// Reads a stored list of data files, or takes NULL for none. Fails with MISMATCH naming a file, or CORRUPT.
sage_status sg_digests_check(const sage_schema *schema, sage_reader *stored, sage_error *error);

// ---- tables.c ----

void sg_tables_write(const sage_schema *schema, sage_writer *writer);
// Both fail with MISMATCH if a library's struct has lost or changed a field, or with MEMORY. What is
// malformed fails the reader.
sage_status sg_tables_read(const sage_schema *schema, sage_reader *reader, sg_mappings *mappings,
                           sage_error *error);
sage_status sg_tables_of_format_1(const sage_schema *schema, sg_mappings *mappings, sage_error *error);

#endif
