// The engine's data files.
#ifndef SG_DATA_H
#define SG_DATA_H

#include "assets/files.h"
#include "state/engine.h"

typedef struct sg_data_file {
    sage_data_file desc;
    char path[SAGE_PATH_SIZE];
    bool loading;
    sage_error failure; // of its first load
    // These bypass the asset cache, which may hold an older copy.
    sg_read read, reread;
    void *defaults, *parsed;
    bool filled;               // the struct has had its values
    struct sg_data_file *next; // in the process, of any engine
} sg_data_file;

// ---- files.c ----

// Loads the app's list, as far as its files have arrived. The engine has the cause of a failure.
sage_status sg_data_create(sage_engine *engine);
void sg_data_destroy(sage_engine *engine);
// At the start of a frame: moves each load on, and fills the structs of the files that have arrived.
void sg_data_update(sage_engine *engine);
bool sg_data_is_loading(const sage_engine *engine);
// Whether steps could run: fails as a file that is not cosmetic did, or with REFUSED while one is loading.
sage_status sg_data_require(const sage_engine *engine, sage_error *error);
// Tells the schema the values that the app's `data` has now. The engine has the cause of a failure.
sage_status sg_data_hash_again(sage_engine *engine);

// The steps of a load. The second reads what has arrived into `parsed`.
sage_status sg_data_poll(sage_engine *engine, const sg_data_file *file, sg_read *read, sage_error *error);
sage_status sg_data_prepare(sage_engine *engine, sg_data_file *file, const sg_read *read, sage_error *error);
// Gives `only`, or else every file, its parsed values. Nothing changes if memory runs out.
sage_status sg_data_commit(sage_engine *engine, const sg_data_file *only, sage_error *error);

// ---- sharing.c ----

// Sets the file's `defaults`. The last file to release a struct writes them back to it.
void sg_data_claim(sg_data_file *file);
void sg_data_release(sg_data_file *file);
// Whether another engine steps with other values in the struct than `parsed`.
bool sg_data_is_contested(const sg_data_file *file);
// Writes `parsed` to the struct.
void sg_data_fill(sg_data_file *file);

// ---- parse.c ----

// Writes what the text gives over `value`, which after a failure may be half written.
sage_status sg_data_parse(const sage_data_file *file, const void *bytes, size_t size, void *value,
                          const sage_allocator *allocator, sage_error *error);

#endif
