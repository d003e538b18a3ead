// The one traversal of a field table, down to its scalars and strings.
#ifndef SAGE_TYPES_WALK_H
#define SAGE_TYPES_WALK_H

#include <sage/bytes.h>
#include <sage/internal/types.h>

// A scalar or string, and the way to it.
typedef struct sg_leaf {
    const struct sg_leaf *parent;
    const sage_field *field;
    uint32_t index;  // in the field's array
    uint32_t offset; // from the start of the whole value
} sg_leaf;

typedef bool sg_leaf_visitor(void *user, const sg_leaf *leaf);

// Visits leaves in declaration order. False once `visit` returns false.
bool sg_walk(const sage_type *type, sg_leaf_visitor *visit, void *user);

static inline sage_kind sg_leaf_kind(const sg_leaf *leaf)
{
    return leaf->field->type->kind;
}

// A scalar as the hash and exports see it.
uint64_t sg_leaf_bits(const sg_leaf *leaf, const void *value);
// Bytes before a string's end. A string with no terminator ends one byte early.
size_t sg_leaf_length(const sg_leaf *leaf, const void *value);
uint64_t sg_leaf_hash(uint64_t hash, const sg_leaf *leaf, const void *value);
bool sg_leaf_equal(const sg_leaf *leaf, const void *a, const void *b);
bool sg_leaf_is_nan(const sg_leaf *leaf, const void *value);
// Such as "slots[2].count".
void sg_leaf_path(const sg_leaf *leaf, char *text, size_t size);
void sg_leaf_format(const sg_leaf *leaf, const void *value, char *text, size_t size);
void sg_leaf_write(sage_writer *writer, const sg_leaf *leaf, const void *value);
// It does not check what it reads.
void sg_leaf_read(sage_reader *reader, const sg_leaf *leaf, void *value);
// sage_read_value, but what the table does not list stays as it is. On failure the value is unusable.
bool sg_read_over(sage_reader *reader, const sage_type *type, void *value);

// A declaration's type, with NULL read as sage_none.
static inline const sage_type *sg_type_or_none(const sage_type *type)
{
    return type ? type : &sage_type_of_sage_none;
}

uint32_t sg_type_alignment(const sage_type *type);
// Whether sage_value_check could refuse a value of this type.
bool sg_type_needs_checking(const sage_type *type);
// Folds in names and kinds, but not offsets, which a stored format does not depend on.
uint64_t sg_type_fingerprint(uint64_t hash, const sage_type *type);
uint64_t sg_type_layout(uint64_t hash, const sage_type *type);

#endif
