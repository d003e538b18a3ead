// Loads a .glb or .gltf, and the files that it names, a little at a time.
#ifndef SG_GLTF_H
#define SG_GLTF_H

#include "assets/files.h"

typedef struct sg_gltf sg_gltf;

// `source` must outlast the loader. Fails with MEMORY.
sg_gltf *sg_gltf_create(sg_file_source *source, const char *path, sage_error *error);
void sg_gltf_destroy(sg_gltf *loader);
// Does a few milliseconds of work, divided among the `sharers` that load in the frame. The last call sets
// `*model`, which is then the caller's to release. After that, or a failure, the loader can only be
// destroyed.
sage_status sg_gltf_advance(sg_gltf *loader, size_t sharers, const sage_model **model, sage_error *error);
float sg_gltf_progress(const sg_gltf *loader);

#endif
