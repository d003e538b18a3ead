// The engine's data files.
#ifndef SG_DATA_H
#define SG_DATA_H

#include "util/containers.h"

#include <sage/engine.h>

typedef SG_ARRAY(struct sg_data_file *) sg_data_files;

// ---- files.c ----

// Starts to load the app's list. The engine has the cause of a failure.
sage_status sg_data_create(sage_engine *engine);
void sg_data_destroy(sage_engine *engine);
// At the start of a frame: moves each load on, and fills the structs of the files that have arrived.
void sg_data_update(sage_engine *engine);
bool sg_data_is_loading(const sage_engine *engine);
// Whether steps could run: fails as a file that is not cosmetic did, or with REFUSED while one is loading.
sage_status sg_data_require(const sage_engine *engine, sage_error *error);

// ---- parse.c ----

// Writes what the text gives over `value`, which after a failure may be half written.
sage_status sg_data_parse(const sage_data_file *file, const void *bytes, size_t size, void *value,
                          const sage_allocator *allocator, sage_error *error);

#endif
