// YAML as a tree of JSON values that remembers where each came from. Every scalar is a string, so a quoted
// number reads like a plain one, and a null is the empty string.
#ifndef SG_YAML_DOCUMENT_H
#define SG_YAML_DOCUMENT_H

#include <sage/base.h>

#include <jansson.h>

typedef struct sg_yaml sg_yaml;

// Counted from 1. All zero is unknown.
typedef struct sg_yaml_location {
    uint32_t line, column;
} sg_yaml_location;

// Borrows the bytes until they are all parsed. NULL if memory ran out.
sg_yaml *sg_yaml_create(const void *bytes, size_t size, const sage_allocator *allocator);
void sg_yaml_destroy(sg_yaml *yaml);
// Parses up to `budget` values. `progress` gets 1 only at the end. A failure's message is the cause alone.
sage_status sg_yaml_advance(sg_yaml *yaml, size_t budget, float *progress, sg_yaml_location *location,
                            sage_error *error);
// NULL if the file holds nothing.
json_t *sg_yaml_root(const sg_yaml *yaml);
// For a mapping's value, the location of its key. This searches, so it is for messages only.
sg_yaml_location sg_yaml_find(const sg_yaml *yaml, const json_t *value);

#endif
