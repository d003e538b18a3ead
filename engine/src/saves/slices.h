// Parses a large save's JSON, and frees it again, a part in each frame.
#ifndef SG_SAVE_SLICES_H
#define SG_SAVE_SLICES_H

#include "util/json_value.h"

// Of text that one frame parses.
enum { SG_SAVE_BYTES_A_FRAME = 512 << 10 };

// Start from all zero.
typedef struct sg_save_parser {
    size_t at;
    json_t *root; // the caller's to free
    json_t *list; // the member of `root` that is being filled, or NULL
    bool done;
} sg_save_parser;

// Takes the same bytes each time, until `done`. If they are not a sound JSON object, or memory runs out,
// `root` ends as NULL, and parsing them whole gives the cause.
void sg_save_parser_advance(sg_save_parser *parser, const void *bytes, size_t size);
// Frees a frame's share of the lists in `*root`, and at last the rest, which leaves NULL.
void sg_save_free_slice(json_t **root);

#endif
