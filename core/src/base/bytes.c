#include "base/bytes.h"

#include "base/array.h"
#include "base/hash.h"

enum { MAGIC_SIZE = 8, HEADER_SIZE = MAGIC_SIZE + 4 + 8, CHECKSUM_SIZE = 8 };

void sg_store_bits(uint8_t *bytes, uint64_t bits, size_t size)
{
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(bits >> 8 * i);
}

void sage_writer_free(sage_writer *writer)
{
    sage_free(&writer->allocator, writer->data);
    *writer = (sage_writer){.allocator = writer->allocator};
}

void sage_write_bytes(sage_writer *writer, const void *bytes, size_t size)
{
    if (writer->failed || !size) return;
    if (size > writer->capacity - writer->size && size <= SIZE_MAX - writer->size)
        writer->data =
            sg_array_grow(&writer->allocator, writer->data, &writer->capacity, writer->size + size, 1);
    writer->failed = size > writer->capacity - writer->size;
    if (writer->failed) return;
    memcpy(writer->data + writer->size, bytes, size);
    writer->size += size;
}

void sg_write_bits(sage_writer *writer, uint64_t bits, size_t size)
{
    uint8_t bytes[8];
    sg_store_bits(bytes, bits, sizeof bytes);
    sage_write_bytes(writer, bytes, size);
}

void sage_write_u8(sage_writer *writer, uint8_t value)
{
    sg_write_bits(writer, value, 1);
}

void sage_write_u32(sage_writer *writer, uint32_t value)
{
    sg_write_bits(writer, value, 4);
}

void sage_write_u64(sage_writer *writer, uint64_t value)
{
    sg_write_bits(writer, value, 8);
}

void sage_write_f32(sage_writer *writer, float value)
{
    sg_write_bits(writer, sg_f32_bits(&value), 4);
}

void sage_write_varint(sage_writer *writer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) sage_write_u8(writer, (uint8_t)(value | 0x80));
    sage_write_u8(writer, (uint8_t)value);
}

void sage_write_string(sage_writer *writer, const char *text)
{
    if (text) sage_write_bytes(writer, text, strlen(text));
    sage_write_u8(writer, 0);
}

const void *sage_read_bytes(sage_reader *reader, uint64_t size)
{
    if (!reader->data || size > reader->size - reader->position) reader->failed = true;
    if (reader->failed) return NULL;
    const uint8_t *bytes = reader->data + reader->position;
    reader->position += (size_t)size;
    return bytes;
}

uint64_t sg_read_bits(sage_reader *reader, size_t size)
{
    const uint8_t *bytes = sage_read_bytes(reader, size);
    return bytes ? sg_load_bits(bytes, size) : 0;
}

uint8_t sage_read_u8(sage_reader *reader)
{
    return (uint8_t)sg_read_bits(reader, 1);
}

uint32_t sage_read_u32(sage_reader *reader)
{
    return (uint32_t)sg_read_bits(reader, 4);
}

uint64_t sage_read_u64(sage_reader *reader)
{
    return sg_read_bits(reader, 8);
}

float sage_read_f32(sage_reader *reader)
{
    const uint32_t bits = sage_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t sage_read_varint(sage_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = sage_read_u8(reader);
        if (shift == 63 && byte > 1) reader->failed = true;
        if (reader->failed) return 0;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
}

size_t sage_read_count(sage_reader *reader)
{
    const uint64_t count = sage_read_varint(reader);
    if (count <= reader->size - reader->position) return (size_t)count;
    reader->failed = true;
    return 0;
}

const char *sage_read_string(sage_reader *reader)
{
    const uint8_t *start = sage_read_bytes(reader, 0);
    const uint8_t *end = start ? memchr(start, 0, reader->size - reader->position) : NULL;
    if (!end) {
        reader->failed = true;
        return "";
    }
    reader->position += (size_t)(end - start) + 1;
    return (const char *)start;
}

uint64_t sage_hash_u64(uint64_t hash, uint64_t value)
{
    return sg_mix64(hash, value);
}

uint64_t sage_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    hash = sg_mix64(hash, size);
    for (; size >= 8; size -= 8, at += 8) hash = sg_mix64(hash, sg_load_u64(at));
    return sg_mix64(hash, sg_load_bits(at, size));
}

uint64_t sage_hash_string(uint64_t hash, const char *text)
{
    return sage_hash_bytes(hash, text, text ? strlen(text) : 0);
}

size_t sg_envelope_begin(sage_writer *writer, const sg_format *format)
{
    const size_t start = writer->size;
    sage_write_bytes(writer, format->magic, MAGIC_SIZE);
    sage_write_u32(writer, format->version);
    sage_write_u64(writer, 0);
    return start;
}

sage_status sg_envelope_close(sage_writer *writer, size_t start, const sg_format *format, sage_error *error)
{
    if (!writer->failed) {
        const size_t size = writer->size - start;
        sg_store_bits(writer->data + start + HEADER_SIZE - 8, size - HEADER_SIZE, 8);
        sage_write_u64(writer, sage_hash_bytes(0, writer->data + start, size));
    }
    if (!writer->failed) return SAGE_OK;
    writer->size = start;
    return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory while exporting a %s", format->noun);
}

sage_status sg_envelope_open(const void *bytes, size_t size, const sg_format *format, sage_reader *body,
                             uint32_t *version, sage_error *error)
{
    sage_reader file = {.data = bytes, .size = size};
    const void *magic = sage_read_bytes(&file, MAGIC_SIZE);
    if (magic && memcmp(magic, format->magic, MAGIC_SIZE) != 0)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "these bytes are not a SAGE %s", format->noun);
    *version = sage_read_u32(&file);
    const uint64_t body_size = sage_read_u64(&file);
    *body = (sage_reader){.data = sage_read_bytes(&file, body_size), .size = (size_t)body_size};
    const uint64_t checksum = sage_read_u64(&file);
    if (file.failed)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the %s is truncated at %zu bytes", format->noun,
                              size);
    if (file.position != size || checksum != sage_hash_bytes(0, bytes, size - CHECKSUM_SIZE))
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "the %s is damaged: its checksum is wrong",
                              format->noun);
    if (!*version || *version > format->version)
        return sage_error_set(error, SAGE_ERROR_MISMATCH,
                              "the %s has format version %u, and this build reads versions 1 to %u",
                              format->noun, *version, format->version);
    return SAGE_OK;
}
