// A small LZ77 coder for a world's state, in which most entities differ from the one before in a few bytes.
//
// Packed bytes are the plain size and then runs: a count of literal bytes, those bytes, and unless that ends
// it a match's length times two, plus one if its distance follows. Otherwise the last distance stands.
#ifndef SAGE_SESSION_PACK_H
#define SAGE_SESSION_PACK_H

#include <sage/bytes.h>

// Appends under 4 GiB of bytes. They grow by less than a 64th and 16 bytes.
void sg_pack(sage_writer *out, const uint8_t *bytes, size_t size);
// Takes all the rest of `in`, and gives the plain bytes for sage_free. NULL if memory ran out, or with `in`
// failed if they are damaged or more than `most`.
uint8_t *sg_unpack(sage_reader *in, const sage_allocator *allocator, size_t most, size_t *size);

#endif
