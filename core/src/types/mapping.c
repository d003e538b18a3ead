#include "types/mapping.h"

typedef struct sg_mapped_struct {
    sage_type type;
    sage_field fields[];
} sg_mapped_struct;

void sg_mappings_free(sg_mappings *mappings)
{
    for (size_t i = 0; i < mappings->blocks.count; i++)
        sage_free(&mappings->allocator, mappings->blocks.items[i]);
    sage_free(&mappings->allocator, mappings->blocks.items);
    sage_free(&mappings->allocator, mappings->entries.items);
    *mappings = (sg_mappings){.allocator = mappings->allocator};
}

void *sg_mappings_allocate(sg_mappings *mappings, size_t size)
{
    if (!SG_RESERVE_MORE(&mappings->allocator, mappings->blocks, 1)) return NULL;
    void *block = sage_allocate(&mappings->allocator, 1, size);
    if (block) SG_PUSH(mappings->blocks) = block;
    return block;
}

bool sg_mappings_add(sg_mappings *mappings, sg_mapping mapping)
{
    if (!SG_RESERVE_MORE(&mappings->allocator, mappings->entries, 1)) return false;
    SG_PUSH(mappings->entries) = mapping;
    return true;
}

const sg_mapping *sg_mappings_find(const sg_mappings *mappings, const void *key)
{
    for (size_t i = 0; i < mappings->entries.count; i++)
        if (mappings->entries.items[i].key == key) return &mappings->entries.items[i];
    return NULL;
}

const sage_type *sg_stored_type(const sg_mappings *mappings, const sage_type *const *declared)
{
    const sg_mapping *found = mappings && mappings->any_differs ? sg_mappings_find(mappings, declared) : NULL;
    return found ? found->type : sg_type_or_none(*declared);
}

static bool is_named(const sage_field *field, const char *name, size_t length)
{
    return field->name && strncmp(field->name, name, length) == 0 && !field->name[length];
}

const sage_field *sg_mapper_find(const sg_mapper *mapper, const char *name, size_t length, sage_error *error)
{
    const sage_field *fields = mapper->type->fields;
    if (fields && is_named(&fields[mapper->count], name, length)) return &fields[mapper->count];
    for (const sage_field *field = fields; field && field->name; field++)
        if (is_named(field, name, length)) return field;
    sage_error_set(error, SAGE_ERROR_MISMATCH, "%s has no field \"%.*s\" in this build", mapper->type->name,
                   length < SAGE_NAME_SIZE ? (int)length : SAGE_NAME_SIZE, name);
    return NULL;
}

static size_t count_fields(const sage_type *type)
{
    size_t count = 0;
    while (type->fields && type->fields[count].name) count++;
    return count;
}

// Starts a table of its own, with the fields so far, which were all the same.
static sage_status detach(sg_mapper *mapper, sage_error *error)
{
    if (mapper->mapped) return SAGE_OK;
    const size_t size = sizeof(sg_mapped_struct) + (count_fields(mapper->type) + 1) * sizeof(sage_field);
    sg_mapped_struct *mapped = sg_mappings_allocate(mapper->mappings, size);
    if (!mapped) return sage_error_set(error, SAGE_ERROR_MEMORY, "out of memory for stored field tables");
    mapped->type = *mapper->type;
    mapped->type.fields = mapped->fields;
    sg_copy(mapped->fields, mapper->type->fields, mapper->count * sizeof(sage_field));
    mapper->mapped = mapped;
    mapper->mappings->any_differs = true;
    return SAGE_OK;
}

static bool fits(const sage_field *field, uint64_t count, uint64_t size)
{
    // An array's elements lie `size` apart, so its strings cannot have grown.
    return !count == !field->count && count <= field->count && size && size <= field->size &&
           (!count || size == field->size);
}

sage_status sg_mapper_add(sg_mapper *mapper, const sage_field *field, const sage_type *type, uint64_t count,
                          uint64_t string_size, sage_error *error)
{
    const uint64_t size = field->type->kind == SAGE_KIND_STRING ? string_size : field->size;
    if (!fits(field, count, size))
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s.%s has another length in this build",
                              mapper->type->name, field->name);
    if (field != &mapper->type->fields[mapper->count] || count != field->count || size != field->size)
        mapper->reshaped = true;
    if ((mapper->reshaped || type != field->type) && detach(mapper, error)) return SAGE_ERROR_MEMORY;
    if (mapper->mapped) {
        // With each field stored once at most, the table has room for them all.
        for (size_t i = 0; i < mapper->count; i++)
            if (mapper->mapped->fields[i].name == field->name)
                return sage_error_set(error, SAGE_ERROR_MISMATCH, "%s.%s is stored twice", mapper->type->name,
                                      field->name);
        mapper->mapped->fields[mapper->count] =
            (sage_field){field->name, type, field->offset, (uint32_t)size, (uint32_t)count};
    }
    mapper->count++;
    return SAGE_OK;
}

sage_status sg_mapper_finish(sg_mapper *mapper, const sage_type **mapped, sage_error *error)
{
    if (mapper->count != count_fields(mapper->type)) mapper->reshaped = true;
    if (mapper->reshaped && detach(mapper, error)) return SAGE_ERROR_MEMORY;
    *mapped = mapper->mapped ? &mapper->mapped->type : mapper->type;
    return SAGE_OK;
}
