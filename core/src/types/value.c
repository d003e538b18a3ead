// Checking, comparing, hashing, writing and reading a value through its field table.
#include "base/bytes.h"
#include "types/walk.h"

#include <string.h>

// What is wrong with a leaf, or NULL.
static const char *fault_of(const sg_leaf *leaf, const void *value)
{
    switch (sg_leaf_kind(leaf)) {
    case SAGE_KIND_BOOL: return sg_leaf_bits(leaf, value) > 1 ? "is neither true nor false" : NULL;
    case SAGE_KIND_ENUM:
        if (sage_type_enum_name(leaf->field->type, (int32_t)sg_leaf_bits(leaf, value))) return NULL;
        return "is not one of its enum's values";
    case SAGE_KIND_STRING:
        if (memchr((const char *)value + leaf->offset, 0, leaf->field->size)) return NULL;
        return "is too long to keep its terminator";
    default: return NULL;
    }
}

typedef struct checking {
    const void *value;
    sage_error *error;
} checking;

static bool check_leaf(void *user, const sg_leaf *leaf)
{
    const checking *job = user;
    const char *fault = fault_of(leaf, job->value);
    if (!fault) return true;
    char path[2 * SAGE_NAME_SIZE];
    sg_leaf_path(leaf, path, sizeof path);
    sage_error_set(job->error, SAGE_ERROR_INVALID, "%s %s", *path ? path : "the value", fault);
    return false;
}

// Every write of a field pays for the check, so it is first made without the cost of a visitor.
static bool is_valid(const sage_field *fields, const uint8_t *value)
{
    for (const sage_field *field = fields; field->name; field++) {
        const sage_field *inner = field->type->fields;
        if (field->type->kind == SAGE_KIND_F32 || field->type->kind >= SAGE_KIND_VEC2) continue;
        sg_leaf leaf = {.field = field, .offset = field->offset};
        do {
            if (inner ? !is_valid(inner, value + leaf.offset) : fault_of(&leaf, value) != NULL) return false;
            leaf.offset += field->size;
        } while (++leaf.index < field->count);
    }
    return true;
}

sage_status sage_value_check(const sage_type *type, const void *value, sage_error *error)
{
    if (type && type->fields && is_valid(type->fields, value)) return SAGE_OK;
    return sg_walk(type, check_leaf, &(checking){value, error}) ? SAGE_OK : SAGE_ERROR_INVALID;
}

static bool is_always_valid(void *user, const sg_leaf *leaf)
{
    (void)user;
    const sage_kind kind = sg_leaf_kind(leaf);
    return kind != SAGE_KIND_BOOL && kind != SAGE_KIND_ENUM && kind != SAGE_KIND_STRING;
}

bool sg_type_needs_checking(const sage_type *type)
{
    return !sg_walk(type, is_always_valid, NULL);
}

static bool compare_leaf(void *user, const sg_leaf *leaf)
{
    const void *const *values = user;
    return sg_leaf_equal(leaf, values[0], values[1]);
}

bool sage_value_equal(const sage_type *type, const void *a, const void *b)
{
    return sg_walk(type, compare_leaf, (const void *[]){a, b});
}

typedef struct hashing {
    uint64_t hash;
    const void *value;
} hashing;

static bool hash_leaf(void *user, const sg_leaf *leaf)
{
    hashing *job = user;
    job->hash = sg_leaf_hash(job->hash, leaf, job->value);
    return true;
}

uint64_t sage_hash_value(uint64_t hash, const sage_type *type, const void *value)
{
    hashing job = {hash, value};
    sg_walk(type, hash_leaf, &job);
    return job.hash;
}

typedef struct writing {
    sage_writer *writer;
    const char *value;
} writing;

void sg_leaf_write(sage_writer *writer, const sg_leaf *leaf, const void *value)
{
    if (sg_leaf_kind(leaf) == SAGE_KIND_STRING) {
        sage_write_bytes(writer, (const char *)value + leaf->offset, sg_leaf_length(leaf, value));
        sage_write_u8(writer, 0);
    } else {
        sg_write_bits(writer, sg_leaf_bits(leaf, value), leaf->field->size);
    }
}

static bool write_leaf(void *user, const sg_leaf *leaf)
{
    const writing *job = user;
    sg_leaf_write(job->writer, leaf, job->value);
    return true;
}

void sage_write_value(sage_writer *writer, const sage_type *type, const void *value)
{
    sg_walk(type, write_leaf, &(writing){writer, value});
}

typedef struct reading {
    sage_reader *reader;
    char *value;
} reading;

static void store_scalar(char *at, uint64_t bits, size_t size)
{
    switch (size) {
    case 1: memcpy(at, &(uint8_t){(uint8_t)bits}, size); break;
    case 2: memcpy(at, &(uint16_t){(uint16_t)bits}, size); break;
    case 4: memcpy(at, &(uint32_t){(uint32_t)bits}, size); break;
    default: memcpy(at, &bits, size); break;
    }
}

void sg_leaf_read(sage_reader *reader, const sg_leaf *leaf, void *value)
{
    char *at = (char *)value + leaf->offset;
    const size_t size = leaf->field->size;
    if (sg_leaf_kind(leaf) == SAGE_KIND_STRING)
        strncpy(at, sage_read_string(reader), size); // one that does not fit is left unterminated
    else
        store_scalar(at, sg_read_bits(reader, size), size);
}

static bool read_leaf(void *user, const sg_leaf *leaf)
{
    const reading *job = user;
    sg_leaf_read(job->reader, leaf, job->value);
    if (fault_of(leaf, job->value)) job->reader->failed = true;
    return !job->reader->failed;
}

bool sg_read_over(sage_reader *reader, const sage_type *type, void *value)
{
    return sg_walk(type, read_leaf, &(reading){reader, value});
}

void sage_read_value(sage_reader *reader, const sage_type *type, void *value)
{
    const size_t size = sg_type_or_none(type)->size;
    if (!size) return;
    memset(value, 0, size);
    if (!sg_read_over(reader, type, value)) memset(value, 0, size);
}
