// Questions about a field table itself: paths, soundness and identity.
#include "base/names.h"
#include "types/walk.h"

#include <sage/bytes.h>
#include <sage/internal/choices.h>

#include <stdlib.h>

const char *sage_type_enum_name(const sage_type *type, int32_t value)
{
    for (const sage_enumerator *item = type->enumerators; item && item->name; item++)
        if (item->value == value) return item->name;
    return NULL;
}

static sage_status enter_member(sage_field *at, const char **path, sage_error *error)
{
    const size_t length = strcspn(*path, ".[");
    for (const sage_field *field = at->count ? NULL : at->type->fields; field && field->name; field++) {
        if (strlen(field->name) == length && memcmp(field->name, *path, length) == 0) {
            const uint32_t base = at->offset;
            *at = *field;
            at->offset += base;
            *path += length;
            return SAGE_OK;
        }
    }
    sg_choices known = {.typed = *path};
    for (const sage_field *field = at->type->fields; field && field->name; field++)
        sg_choices_add(&known, field->name);
    if (at->count)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "%s is an array: name an element, as in %s[0]",
                              at->name, at->name);
    return sage_error_set(error, SAGE_ERROR_NOT_FOUND, "%s has no field \"%.*s\"; it has %s", at->name,
                          (int)length, *path, sg_choices_text(&known));
}

static sage_status enter_element(sage_field *at, const char **path, sage_error *error)
{
    const char *digits = *path + 1;
    const size_t length = strspn(digits, "0123456789");
    const unsigned long index = strtoul(digits, NULL, 10);
    if (!length || digits[length] != ']' || index >= at->count)
        return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                              "%s has %u elements, and \"%s\" is not one of them", at->name, at->count,
                              *path);
    at->offset += (uint32_t)index * at->size;
    at->count = 0;
    *path = digits + length + 1;
    return SAGE_OK;
}

sage_status sage_type_find(const sage_type *type, const char *path, sage_field *found, sage_error *error)
{
    type = sg_type_or_none(type);
    sage_field at = {.name = type->name, .type = type, .size = type->size};
    sage_status status = path && *path ? enter_member(&at, &path, error) : SAGE_OK;
    while (!status && path && *path) {
        if (*path == '[') {
            status = enter_element(&at, &path, error);
        } else if (*path == '.') {
            path++;
            status = enter_member(&at, &path, error);
        } else {
            status = sage_error_set(error, SAGE_ERROR_NOT_FOUND, "expected a dot before \"%s\"", path);
        }
    }
    if (!status) *found = at;
    return status;
}

uint32_t sg_type_alignment(const sage_type *type)
{
    if (type->kind != SAGE_KIND_STRUCT && !type->fields) return type->size ? type->size : 1;
    uint32_t alignment = 1;
    for (const sage_field *field = type->fields; field && field->name; field++) {
        const uint32_t inner = sg_type_alignment(field->type);
        if (inner > alignment) alignment = inner;
    }
    return alignment;
}

static uint64_t end_of(const sage_field *field)
{
    return field->offset + (uint64_t)field->size * (field->count ? field->count : 1);
}

// A gap wider than padding is a member left out of the table, which hashes and saves would miss.
static sage_status check_gap(const sage_type *type, uint32_t offset, uint32_t alignment, sage_error *error)
{
    const sage_field *previous = NULL;
    for (const sage_field *field = type->fields; field && field->name; field++)
        if (end_of(field) <= offset && (!previous || field->offset > previous->offset)) previous = field;
    if (offset - (previous ? end_of(previous) : 0) < alignment) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "the field table of %s leaves out a member %s%s",
                          type->name, previous ? "after " : "at its start", previous ? previous->name : "");
}

static sage_status check_type(const sage_type *type, int depth, sage_error *error);

static sage_status check_field(const sage_type *type, const sage_field *field, int depth, sage_error *error)
{
    sage_status status = sg_name_check(field->name, "a field's name", error);
    if (!field->type) {
        sage_error_set(error, SAGE_ERROR_INVALID, "%s.%s has no type", type->name, field->name);
        return SAGE_ERROR_INVALID;
    }
    if (!status) status = check_type(field->type, depth + 1, error);
    if (status) return status;
    const bool sized = field->type->kind == SAGE_KIND_STRING || field->size == field->type->size;
    if (!sized || !field->size || end_of(field) > type->size)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "%s.%s has the wrong size or lies outside its struct", type->name, field->name);
    for (const sage_field *other = type->fields; other != field; other++)
        if (strcmp(other->name, field->name) == 0 ||
            (other->offset < end_of(field) && field->offset < end_of(other)))
            return sage_error_set(error, SAGE_ERROR_INVALID,
                                  "the fields %s and %s of %s share a name or overlap", other->name,
                                  field->name, type->name);
    return SAGE_OK;
}

static sage_status check_scalar(const sage_type *type, sage_error *error)
{
    static const uint8_t sizes[] = {
        [SAGE_KIND_BOOL] = 1, [SAGE_KIND_I8] = 1,    [SAGE_KIND_I16] = 2, [SAGE_KIND_I32] = 4,
        [SAGE_KIND_I64] = 8,  [SAGE_KIND_U8] = 1,    [SAGE_KIND_U16] = 2, [SAGE_KIND_U32] = 4,
        [SAGE_KIND_U64] = 8,  [SAGE_KIND_F32] = 4,   [SAGE_KIND_F64] = 8, [SAGE_KIND_ID] = 8,
        [SAGE_KIND_ENUM] = 4, [SAGE_KIND_STRING] = 0};
    if ((size_t)type->kind >= SAGE_COUNT(sizes) || type->size != sizes[type->kind])
        return sage_error_set(error, SAGE_ERROR_INVALID, "the type %s has the wrong size for its kind",
                              type->name);
    if (type->kind == SAGE_KIND_ENUM && !(type->enumerators && type->enumerators->name))
        return sage_error_set(error, SAGE_ERROR_INVALID, "the enum %s has no values", type->name);
    return SAGE_OK;
}

static sage_status check_type(const sage_type *type, int depth, sage_error *error)
{
    if (!type->name) return sage_error_set(error, SAGE_ERROR_INVALID, "a type has no name");
    if (depth > SAGE_MAX_TYPE_DEPTH)
        return sage_error_set(error, SAGE_ERROR_LIMIT, "%s is nested more than %d deep", type->name,
                              SAGE_MAX_TYPE_DEPTH);
    if (type->kind != SAGE_KIND_STRUCT && !type->fields) return check_scalar(type, error);
    sage_status status = SAGE_OK;
    for (const sage_field *field = type->fields; !status && field && field->name; field++)
        status = check_field(type, field, depth, error);
    for (const sage_field *field = type->fields; !status && field && field->name; field++)
        status = check_gap(type, field->offset, sg_type_alignment(field->type), error);
    return status ? status : check_gap(type, type->size, sg_type_alignment(type), error);
}

sage_status sg_type_check(const sage_type *type, sage_error *error)
{
    type = sg_type_or_none(type);
    if (type->kind == SAGE_KIND_STRING)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "a string has no size of its own: put it in a struct");
    return check_type(type, 0, error);
}

uint64_t sg_type_fingerprint(uint64_t hash, const sage_type *type)
{
    type = sg_type_or_none(type);
    hash = sage_hash_u64(hash, type->kind);
    // Later versions add values to the engine's enums, so those go by their names.
    if (type->kind == SAGE_KIND_ENUM && sg_name_is_reserved(type->name))
        return sage_hash_string(hash, type->name);
    for (const sage_enumerator *item = type->enumerators; item && item->name; item++)
        hash = sage_hash_u64(sage_hash_string(hash, item->name), (uint32_t)item->value);
    for (const sage_field *field = type->fields; field && field->name; field++) {
        hash = sage_hash_u64(sage_hash_string(hash, field->name), field->count);
        if (field->type->kind == SAGE_KIND_STRING) hash = sage_hash_u64(hash, field->size);
        hash = sg_type_fingerprint(hash, field->type);
    }
    return sage_hash_u64(hash, 0);
}

uint64_t sg_type_layout(uint64_t hash, const sage_type *type)
{
    type = sg_type_or_none(type);
    for (const sage_field *field = type->fields; field && field->name; field++)
        hash = sg_type_layout(sage_hash_u64(hash, field->offset), field->type);
    return sage_hash_u64(hash, type->size);
}
