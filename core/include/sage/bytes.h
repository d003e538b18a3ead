// Little-endian bytes that read the same on every target, and the hash behind sage_sim_hash.
#ifndef SAGE_BYTES_H
#define SAGE_BYTES_H

#include <sage/types.h>

SAGE_BEGIN_DECLS

// A growing buffer. Start from all zero, or with an allocator, and end with sage_writer_free.
// Once memory runs out `failed` stays set and writes do nothing, so check it once at the end.
typedef struct sage_writer {
    sage_allocator allocator;
    uint8_t *data;
    size_t size, capacity;
    bool failed;
} sage_writer;

// Frees the bytes, and leaves the writer empty.
SAGE_API void sage_writer_free(sage_writer *writer);
// Appends the bytes as they are.
SAGE_API void sage_write_bytes(sage_writer *writer, const void *bytes, size_t size);
// Each appends a number of that width.
SAGE_API void sage_write_u8(sage_writer *writer, uint8_t value);
SAGE_API void sage_write_u32(sage_writer *writer, uint32_t value);
SAGE_API void sage_write_u64(sage_writer *writer, uint64_t value);
// Appends a number at seven bits a byte, so that small ones are short.
SAGE_API void sage_write_varint(sage_writer *writer, uint64_t value);
// Appends a float. Every NaN is written as the same one.
SAGE_API void sage_write_f32(sage_writer *writer, float value);
// Appends text with its terminator. NULL is written as "".
SAGE_API void sage_write_string(sage_writer *writer, const char *text);
// Appends a value field by field, leaving out what sage_value_equal ignores.
SAGE_API void sage_write_value(sage_writer *writer, const sage_type *type, const void *value);

// Reads from borrowed bytes. Once they run out or make no sense `failed` stays set and reads give zero.
typedef struct sage_reader {
    const uint8_t *data;
    size_t size, position;
    bool failed;
} sage_reader;

// Takes `size` bytes, and gives a pointer into the data, or NULL on failure.
SAGE_API const void *sage_read_bytes(sage_reader *reader, uint64_t size);
// Each takes what the sage_write_* of the same name wrote.
SAGE_API uint8_t sage_read_u8(sage_reader *reader);
SAGE_API uint32_t sage_read_u32(sage_reader *reader);
SAGE_API uint64_t sage_read_u64(sage_reader *reader);
SAGE_API uint64_t sage_read_varint(sage_reader *reader);
// A varint that counts items of at least a byte each: it fails if that many cannot follow.
SAGE_API size_t sage_read_count(sage_reader *reader);
// Takes a float.
SAGE_API float sage_read_f32(sage_reader *reader);
// Takes terminated text, and gives a pointer into the data, or "" on failure.
SAGE_API const char *sage_read_string(sage_reader *reader);
// Takes what sage_write_value wrote. Fails on a value that sage_value_check would refuse.
SAGE_API void sage_read_value(sage_reader *reader, const sage_type *type, void *value);

// Each folds more into a running hash. It finds accidents, not tampering.
SAGE_API uint64_t sage_hash_u64(uint64_t hash, uint64_t value);
SAGE_API uint64_t sage_hash_bytes(uint64_t hash, const void *bytes, size_t size);
SAGE_API uint64_t sage_hash_string(uint64_t hash, const char *text);
SAGE_API uint64_t sage_hash_value(uint64_t hash, const sage_type *type, const void *value);

SAGE_END_DECLS

#endif
