// Fixed-width numbers, and the envelope around each stored format.
#ifndef SAGE_BASE_BYTES_H
#define SAGE_BASE_BYTES_H

#include <sage/bytes.h>

// Little-endian. Compilers make one load of the second.
static inline uint64_t sg_load_bits(const uint8_t *bytes, size_t size)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

static inline uint64_t sg_load_u64(const uint8_t *b)
{
    return (uint64_t)b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 |
           (uint64_t)b[4] << 32 | (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
}

void sg_store_bits(uint8_t *bytes, uint64_t bits, size_t size);
void sg_write_bits(sage_writer *writer, uint64_t bits, size_t size);
uint64_t sg_read_bits(sage_reader *reader, size_t size);

// A stored file is eight bytes of magic, a version, the body's size, the body and a checksum.
typedef struct sg_format {
    char magic[9];
    char noun[12];
    uint32_t version; // that is written; earlier ones are read too
} sg_format;

// Returns where the file starts, for sg_envelope_close.
size_t sg_envelope_begin(sage_writer *writer, const sg_format *format);
// On failure it cuts the writer back to what it held before.
sage_status sg_envelope_close(sage_writer *writer, size_t start, const sg_format *format, sage_error *error);
sage_status sg_envelope_open(const void *bytes, size_t size, const sg_format *format, sage_reader *body,
                             uint32_t *version, sage_error *error);

#endif
