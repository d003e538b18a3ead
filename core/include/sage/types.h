// Field tables. One table describes a struct for overrides, hashing, diffs, saves and tools.
// SAGE_STRUCT and SAGE_ENUM in declare.h write them for you.
#ifndef SAGE_TYPES_H
#define SAGE_TYPES_H

#include <sage/base.h>
#include <sage/math.h>

SAGE_BEGIN_DECLS

// Bytes in one behavior's state.
#define SAGE_MAX_STATE_SIZE 65536
// Structs inside structs.
#define SAGE_MAX_TYPE_DEPTH 16

// An entity's id. Zero is no entity, and the id of a despawned entity resolves to nothing. Ids are below
// 2^53, so a double holds one exactly, and print with %llu. The type differs from uint64_t on 64-bit Linux,
// where a field table that takes one for the other then does not compile.
typedef unsigned long long sage_id;

// The state of a behavior that has none, and the payload, arguments or result that carry nothing.
typedef struct sage_none {
    char unused;
} sage_none;

// What a type holds.
typedef enum sage_kind {
    SAGE_KIND_STRUCT,
    SAGE_KIND_BOOL,
    SAGE_KIND_I8,
    SAGE_KIND_I16,
    SAGE_KIND_I32,
    SAGE_KIND_I64,
    SAGE_KIND_U8,
    SAGE_KIND_U16,
    SAGE_KIND_U32,
    SAGE_KIND_U64,
    SAGE_KIND_F32,
    SAGE_KIND_F64,
    SAGE_KIND_ENUM, // 32 bits
    SAGE_KIND_ID,
    SAGE_KIND_STRING, // a terminated char array, whose size the field gives
    SAGE_KIND_VEC2,   // vectors and quaternions also list x, y, z and w as fields
    SAGE_KIND_VEC3,
    SAGE_KIND_VEC4,
    SAGE_KIND_QUAT,
} sage_kind;

// A field table.
typedef struct sage_type sage_type;

// One member of a struct.
typedef struct sage_field {
    const char *name;
    const sage_type *type;
    uint32_t offset;
    uint32_t size;  // of one element
    uint32_t count; // elements in an array, or zero for a single value
} sage_field;

// One value of an enum.
typedef struct sage_enumerator {
    const char *name;
    int32_t value;
} sage_enumerator;

// Every list in a declaration ends with an all-zero item, and an empty list may be NULL.
struct sage_type {
    const char *name;
    sage_kind kind;
    uint32_t size;
    const sage_field *fields;
    const sage_enumerator *enumerators;
};

// The tables of the built-in types.
SAGE_API extern const sage_type sage_type_of_sage_none, sage_type_of_bool, sage_type_of_int8_t,
    sage_type_of_int16_t, sage_type_of_int32_t, sage_type_of_int64_t, sage_type_of_uint8_t,
    sage_type_of_uint16_t, sage_type_of_uint32_t, sage_type_of_uint64_t, sage_type_of_float,
    sage_type_of_double, sage_type_of_sage_id, sage_type_of_string, sage_type_of_sage_vec2,
    sage_type_of_sage_vec3, sage_type_of_sage_vec4, sage_type_of_sage_quat;
// NOLINTNEXTLINE(bugprone-reserved-identifier): `bool` expands to _Bool on its way through a macro
#define sage_type_of__Bool sage_type_of_bool

// Resolves a path such as "hp", "position.x" or "slots[2].count". `found->offset` counts from the start
// of `type`, and the empty path gives the whole value. Fails with NOT_FOUND, listing what is there.
SAGE_API sage_status sage_type_find(const sage_type *type, const char *path, sage_field *found,
                                    sage_error *error);

// The name of an enum's value, or NULL if it has none.
SAGE_API const char *sage_type_enum_name(const sage_type *type, int32_t value);

// Fails with INVALID, naming the field, if a bool is not 0 or 1, an enum has an undeclared value or a
// string has no terminator.
SAGE_API sage_status sage_value_check(const sage_type *type, const void *value, sage_error *error);

// Equality as the state hash sees it: padding, bytes after a string's end and NaN bits do not count.
SAGE_API bool sage_value_equal(const sage_type *type, const void *a, const void *b);

// Writes the field found at `base + field->offset` as text for people, cut to fit `size`.
SAGE_API void sage_field_format(const sage_field *field, const void *base, char *text, size_t size);

SAGE_END_DECLS

#endif
