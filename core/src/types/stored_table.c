// A field table as bytes: its kind, and for a struct or enum a list that ends with an empty name.
//
//   field       name, elements, bytes if it is a string and else zero, table
//   enumerator  name, value
//
// Each stored field must be one of this build's, so a mapped table is never larger or deeper than ours.
#include "base/names.h"
#include "types/mapping.h"

void sg_table_write(sage_writer *writer, const sage_type *type)
{
    type = sg_type_or_none(type);
    sage_write_u8(writer, (uint8_t)type->kind);
    if (type->kind == SAGE_KIND_ENUM) {
        for (const sage_enumerator *item = type->enumerators; item && item->name; item++) {
            if (!*item->name) continue; // it would end the list
            sage_write_string(writer, item->name);
            sage_write_varint(writer, (uint32_t)item->value);
        }
        sage_write_string(writer, NULL);
    }
    if (type->kind != SAGE_KIND_STRUCT) return;
    for (const sage_field *field = type->fields; field && field->name; field++) {
        sage_write_string(writer, field->name);
        sage_write_varint(writer, field->count);
        sage_write_varint(writer, field->type->kind == SAGE_KIND_STRING ? field->size : 0);
        sg_table_write(writer, field->type);
    }
    sage_write_string(writer, NULL);
}

static void skip(sage_reader *reader, int depth)
{
    const uint8_t kind = sage_read_u8(reader);
    if (depth > SAGE_MAX_TYPE_DEPTH) reader->failed = true;
    while ((kind == SAGE_KIND_STRUCT || kind == SAGE_KIND_ENUM) && *sage_read_string(reader)) {
        (void)sage_read_varint(reader);
        if (kind == SAGE_KIND_ENUM) continue;
        (void)sage_read_varint(reader);
        skip(reader, depth + 1);
    }
}

sage_reader sg_table_take(sage_reader *reader)
{
    sage_reader table = *reader;
    skip(reader, 0);
    table.size = reader->position;
    table.failed = reader->failed;
    return table;
}

// Values are stored as numbers. One that this build lacks is refused only if it is used.
static sage_status check_enum(sage_reader *table, const sage_type *type, sage_error *error)
{
    for (const char *name; *(name = sage_read_string(table));) {
        const char *own = sage_type_enum_name(type, (int32_t)sage_read_varint(table));
        if (!own || strcmp(own, name) == 0) continue;
        // Two names may share a value.
        const sage_enumerator *item = type->enumerators;
        while (item->name && strcmp(item->name, name) != 0) item++;
        if (!item->name || sage_type_enum_name(type, item->value) != own)
            return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s has other values in this build",
                                  type->name);
    }
    return SAGE_OK;
}

static sage_status map_fields(sg_mapper *mapper, sage_reader *table, bool library, sage_error *error)
{
    for (const char *name; *(name = sage_read_string(table));) {
        const uint64_t count = sage_read_varint(table);
        const uint64_t string_size = sage_read_varint(table);
        const sage_field *field = sg_mapper_find(mapper, name, strlen(name), error);
        if (!field) return SAGE_ERROR_MISMATCH;
        const sage_type *inner = NULL;
        if (sg_table_map(mapper->mappings, table, field->type, library, &inner, error))
            return sage_error_set(error, error->status, "%s: %s", field->name, error->message);
        if (sg_mapper_add(mapper, field, inner, count, string_size, error)) return error->status;
    }
    return SAGE_OK;
}

sage_status sg_table_map(sg_mappings *mappings, sage_reader *table, const sage_type *type, bool library,
                         const sage_type **mapped, sage_error *error)
{
    *mapped = type = sg_type_or_none(type);
    if (sage_read_u8(table) != type->kind)
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "it is of another type than %s", type->name);
    if (type->kind == SAGE_KIND_ENUM) return check_enum(table, type, error);
    if (type->kind != SAGE_KIND_STRUCT) return SAGE_OK;
    sg_mapper mapper = {.mappings = mappings, .type = type};
    library = library || sg_name_is_reserved(type->name);
    if (map_fields(&mapper, table, library, error) || sg_mapper_finish(&mapper, mapped, error))
        return error->status;
    if (library || !mapper.reshaped) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s has other fields in this build", type->name);
}
