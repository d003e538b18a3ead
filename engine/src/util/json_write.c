#include "util/json_value.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Past this, a reader that keeps numbers as doubles would round.
#define EXACT_LIMIT ((int64_t)1 << 53)

static json_t *write_signed(int64_t value)
{
    return value >= -EXACT_LIMIT && value <= EXACT_LIMIT ? json_integer(value)
                                                         : json_sprintf("%" PRId64, value);
}

static json_t *write_unsigned(uint64_t value)
{
    return value <= EXACT_LIMIT ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

static json_t *write_real(double value)
{
    if (isfinite(value)) return json_real(value);
    return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static json_t *write_members(const sage_type *type, const void *value)
{
    const bool named = type->kind == SAGE_KIND_STRUCT;
    json_t *json = named ? json_object() : json_array();
    for (const sage_field *field = type->fields; json && field && field->name; field++) {
        json_t *member = sg_value_to_json(field, value);
        if ((named ? json_object_set_new(json, field->name, member) : json_array_append_new(json, member)) ==
            0)
            continue;
        json_decref(json);
        json = NULL;
    }
    return json;
}

static json_t *write_string(const char *text, uint32_t size)
{
    const size_t length = strnlen(text, size);
    json_t *json = json_stringn(text, length);
    if (json || !length) return json;
    const sage_field bytes = {.type = &sage_type_of_uint8_t, .size = 1, .count = (uint32_t)length};
    return json_pack("{s:o}", "bytes", sg_value_to_json(&bytes, text));
}

static json_t *write_one(const sage_field *field, const void *value)
{
    switch (field->type->kind) {
    case SAGE_KIND_BOOL: return json_boolean(*(const bool *)value);
    case SAGE_KIND_I8: return write_signed(*(const int8_t *)value);
    case SAGE_KIND_I16: return write_signed(*(const int16_t *)value);
    case SAGE_KIND_I32: return write_signed(*(const int32_t *)value);
    case SAGE_KIND_I64: return write_signed(*(const int64_t *)value);
    case SAGE_KIND_U8: return write_unsigned(*(const uint8_t *)value);
    case SAGE_KIND_U16: return write_unsigned(*(const uint16_t *)value);
    case SAGE_KIND_U32: return write_unsigned(*(const uint32_t *)value);
    case SAGE_KIND_U64: return write_unsigned(*(const uint64_t *)value);
    case SAGE_KIND_ID: return write_unsigned(*(const sage_id *)value);
    case SAGE_KIND_F32: return write_real(*(const float *)value);
    case SAGE_KIND_F64: return write_real(*(const double *)value);
    case SAGE_KIND_STRING: return write_string(value, field->size);
    case SAGE_KIND_ENUM: {
        int32_t number;
        memcpy(&number, value, sizeof number);
        const char *name = sage_type_enum_name(field->type, number);
        return name ? json_string(name) : json_integer(number);
    }
    default: return write_members(field->type, value);
    }
}

json_t *sg_value_to_json(const sage_field *field, const void *base)
{
    const char *value = (const char *)base + field->offset;
    if (!field->count) return write_one(field, value);
    json_t *list = json_array();
    for (size_t i = 0; list && i < field->count; i++) {
        if (json_array_append_new(list, write_one(field, value + i * field->size)) == 0) continue;
        json_decref(list);
        list = NULL;
    }
    return list;
}
