// A model while it is being made.
#ifndef SG_MODEL_H
#define SG_MODEL_H

#include "util/containers.h"

#include <sage/internal/model.h>
#include <sage/model.h>

#include <stdatomic.h>

typedef struct sg_model {
    sage_model view; // first, so that a pointer to one is a pointer to the other
    atomic_size_t references;
    sage_allocator allocator;
    sg_arena arena;         // holds all that `view` points to
    uint32_t *name_slots;   // an open hash table of nodes by name
    size_t name_slot_count; // a power of two
} sg_model;

// Empty, with one reference. NULL if memory ran out.
sg_model *sg_model_create(const char *path, const sage_allocator *allocator);
// Once the nodes are in place: fills in the bounds, the triangle count and the table of names. False if
// memory ran out.
bool sg_model_finish(sg_model *model);
// The same in parts: the first, and then the second for each node in order.
bool sg_model_begin_index(sg_model *model);
void sg_model_index_node(sg_model *model, uint32_t index);

// Pale grey, as Blender shows an object with no material. glTF's own default is bare metal.
sg_material sg_material_default(void);

// Fills in the size of an encoded image. A failure's message is the cause alone.
sage_status sg_image_measure(sage_image *image, sage_error *error);

#endif
