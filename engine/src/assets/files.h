// Reading whole files through a platform's service, or from disk when there is none.
#ifndef SG_FILES_H
#define SG_FILES_H

#include <sage/assets.h>
#include <sage/platform.h>

// It must not move while a read is open.
typedef struct sg_file_source {
    sage_files files; // all zero for the disk
    sage_allocator allocator;
    char root[SAGE_PATH_SIZE]; // may be empty
} sg_file_source;

// Start from all zero.
typedef struct sg_read {
    void *request;
    sage_file_read state;
} sg_read;

// Starts the read, or moves it on. A failure's message is the cause alone, without the path.
sage_status sg_read_poll(sg_file_source *source, const char *path, sg_read *read, sage_error *error);
// Accepts a read that never started, and leaves it all zero.
void sg_read_close(sg_file_source *source, sg_read *read);
float sg_read_progress(const sg_read *read);

// Whether the path ends in this lower-case suffix, in any case.
bool sg_path_has_suffix(const char *path, const char *suffix);

#endif
