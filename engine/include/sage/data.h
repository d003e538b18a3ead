// Data files: YAML or JSON read into a described struct, for tuning, tables and text.
#ifndef SAGE_DATA_H
#define SAGE_DATA_H

#include <sage/types.h>

SAGE_BEGIN_DECLS

// A file, and the struct that it fills.
typedef struct sage_data_file {
    const char *path;
    const sage_type *type; // from SAGE_STRUCT
    // It outlives the engine. What it holds at first are the defaults, which stay where the file says
    // nothing, and come back when the last engine that fills it is destroyed.
    void *value;
    // No step reads it, as with translated text. It may then be loaded at any time, and may differ from a
    // recording's or a server's.
    bool cosmetic;
} sage_data_file;

struct sage_engine;

// Starts to read a file, which a later frame writes to `value`, whole or not at all. Levels wait for it. A
// bad file fails that frame and, unless it is cosmetic, every level. Another cosmetic file for the same
// `value` takes the place of the first. Fails with INVALID or LIMIT for the path or type, EXISTS if the path
// or value is in use, MEMORY, or REFUSED if there is a simulation already and the file is not cosmetic.
SAGE_API sage_status sage_engine_load_data(struct sage_engine *engine, const sage_data_file *file);

// clang-format off
// For a sage_app: SAGE_DATA_FILES({.path = "tuning.yaml", .type = &sage_type_of_Tuning, .value = &tuning}). C only.
#define SAGE_DATA_FILES(...) .data_files = (const sage_data_file[])SAGE_LIST(__VA_ARGS__)
// clang-format on

SAGE_END_DECLS

#endif
