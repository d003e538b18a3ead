#include "types/walk.h"

#include "base/hash.h"

#include <sage/bytes.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_leaf(const sage_type *type)
{
    return type->kind != SAGE_KIND_STRUCT && !type->fields;
}

static bool walk_field(const sg_leaf *parent, const sage_field *field, sg_leaf_visitor *visit, void *user)
{
    sg_leaf here = {parent, field, 0, (parent ? parent->offset : 0) + field->offset};
    do {
        if (is_leaf(field->type) && !visit(user, &here)) return false;
        for (const sage_field *inner = field->type->fields; inner && inner->name; inner++)
            if (!walk_field(&here, inner, visit, user)) return false;
        here.offset += field->size;
    } while (++here.index < field->count);
    return true;
}

bool sg_walk(const sage_type *type, sg_leaf_visitor *visit, void *user)
{
    type = sg_type_or_none(type);
    return walk_field(NULL, &(const sage_field){.name = "", .type = type, .size = type->size}, visit, user);
}

#define LOAD(Type, at) (*(const Type *)memcpy(&(Type){0}, at, sizeof(Type)))

uint64_t sg_leaf_bits(const sg_leaf *leaf, const void *value)
{
    const uint8_t *at = (const uint8_t *)value + leaf->offset;
    if (sg_leaf_kind(leaf) == SAGE_KIND_F32) return sg_f32_bits(at);
    if (sg_leaf_kind(leaf) == SAGE_KIND_F64) return sg_f64_bits(at);
    switch (leaf->field->size) {
    case 1: return *at;
    case 2: return LOAD(uint16_t, at);
    case 4: return LOAD(uint32_t, at);
    default: return LOAD(uint64_t, at);
    }
}

size_t sg_leaf_length(const sg_leaf *leaf, const void *value)
{
    const char *text = (const char *)value + leaf->offset;
    const char *end = memchr(text, 0, leaf->field->size);
    return end ? (size_t)(end - text) : leaf->field->size - 1;
}

uint64_t sg_leaf_hash(uint64_t hash, const sg_leaf *leaf, const void *value)
{
    if (sg_leaf_kind(leaf) != SAGE_KIND_STRING) return sg_mix64(hash, sg_leaf_bits(leaf, value));
    return sage_hash_bytes(hash, (const char *)value + leaf->offset, sg_leaf_length(leaf, value));
}

bool sg_leaf_equal(const sg_leaf *leaf, const void *a, const void *b)
{
    if (sg_leaf_kind(leaf) != SAGE_KIND_STRING) return sg_leaf_bits(leaf, a) == sg_leaf_bits(leaf, b);
    return strncmp((const char *)a + leaf->offset, (const char *)b + leaf->offset, leaf->field->size - 1) ==
           0;
}

bool sg_leaf_is_nan(const sg_leaf *leaf, const void *value)
{
    const uint8_t *at = (const uint8_t *)value + leaf->offset;
    if (sg_leaf_kind(leaf) == SAGE_KIND_F32) return isnan(LOAD(float, at));
    return sg_leaf_kind(leaf) == SAGE_KIND_F64 && isnan(LOAD(double, at));
}

void sg_leaf_path(const sg_leaf *leaf, char *text, size_t size)
{
    text[0] = '\0';
    if (leaf->parent) sg_leaf_path(leaf->parent, text, size);
    size_t used = strlen(text);
    (void)snprintf(text + used, size - used, "%s%s", used ? "." : "", leaf->field->name);
    used = strlen(text);
    if (leaf->field->count) (void)snprintf(text + used, size - used, "[%u]", leaf->index);
}

static int64_t signed_value(const sg_leaf *leaf, const void *value)
{
    const uint64_t sign = (uint64_t)1 << (8 * leaf->field->size - 1);
    return (int64_t)((sg_leaf_bits(leaf, value) ^ sign) - sign);
}

// With as few digits as tell it from its neighbours.
static void format_real(double value, bool single, char *text, size_t size)
{
    char digits[40];
    for (int precision = single ? 6 : 15; precision <= 17; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((single ? strtof(digits, NULL) : strtod(digits, NULL)) == value) break;
    }
    (void)snprintf(text, size, "%s", digits);
}

void sg_leaf_format(const sg_leaf *leaf, const void *value, char *text, size_t size)
{
    const char *at = (const char *)value + leaf->offset;
    const sage_kind kind = sg_leaf_kind(leaf);
    const char *word = NULL;
    if (kind == SAGE_KIND_BOOL) word = *at ? "true" : "false";
    if (kind == SAGE_KIND_ENUM) word = sage_type_enum_name(leaf->field->type, LOAD(int32_t, at));

    if (word)
        (void)snprintf(text, size, "%s", word);
    else if (kind == SAGE_KIND_STRING)
        (void)snprintf(text, size, "\"%.*s\"", (int)sg_leaf_length(leaf, value), at);
    else if (sg_leaf_is_nan(leaf, value))
        (void)snprintf(text, size, "NaN");
    else if (kind == SAGE_KIND_F32)
        format_real(LOAD(float, at), true, text, size);
    else if (kind == SAGE_KIND_F64)
        format_real(LOAD(double, at), false, text, size);
    else if (kind == SAGE_KIND_ENUM || (kind >= SAGE_KIND_I8 && kind <= SAGE_KIND_I64))
        (void)snprintf(text, size, "%" PRId64, signed_value(leaf, value));
    else
        (void)snprintf(text, size, "%" PRIu64, sg_leaf_bits(leaf, value));
}

static void append(char *text, size_t size, const char *more)
{
    const size_t used = strlen(text);
    (void)snprintf(text + used, size - used, "%s", more);
}

static void format_field(const sage_field *field, const char *base, char *text, size_t size);

// Writes one of TypeScript's forms as it is written there. False for any other type.
static bool format_form(const sage_type *type, const char *value, char *text, size_t size)
{
    if (sg_type_is_form(type, "list")) {
        const sage_field items = sg_list_items(type, value);
        if (items.count)
            format_field(&items, value, text, size);
        else
            append(text, size, "[]");
    } else if (sg_type_is_optional(type)) {
        if (*value)
            format_field(&type->fields[1], value, text, size);
        else
            append(text, size, "none");
    } else if (sg_type_is_form(type, "box")) {
        format_field(&type->fields[0], value, text, size);
    } else if (sg_type_is_form(type, "tuple")) {
        for (const sage_field *item = type->fields; item->name; item++) {
            append(text, size, item == type->fields ? "[" : ", ");
            format_field(item, value, text, size);
        }
        append(text, size, "]");
    } else {
        return false;
    }
    return true;
}

static void format_element(const sage_field *field, const char *element, char *text, size_t size)
{
    if (is_leaf(field->type)) {
        const size_t used = strlen(text);
        sg_leaf_format(&(const sg_leaf){.field = field}, element, text + used, size - used);
        return;
    }
    if (format_form(field->type, element, text, size)) return;
    const bool named = field->type->kind == SAGE_KIND_STRUCT;
    append(text, size, named ? "{" : "(");
    for (const sage_field *inner = field->type->fields; inner && inner->name; inner++) {
        if (inner != field->type->fields) append(text, size, ", ");
        if (named) append(text, size, inner->name);
        if (named) append(text, size, ": ");
        format_field(inner, element, text, size);
    }
    append(text, size, named ? "}" : ")");
}

static void format_field(const sage_field *field, const char *base, char *text, size_t size)
{
    if (!field->count) {
        format_element(field, base + field->offset, text, size);
        return;
    }
    for (size_t i = 0; i < field->count; i++) {
        append(text, size, i ? ", " : "[");
        format_element(field, base + field->offset + i * field->size, text, size);
    }
    append(text, size, "]");
}

void sage_field_format(const sage_field *field, const void *base, char *text, size_t size)
{
    if (!size) return;
    text[0] = '\0';
    format_field(field, base, text, size);
}
