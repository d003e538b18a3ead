#include "schema/schema.h"
#include "types/walk.h"

typedef struct string_search {
    uint32_t offset, size;
} string_search;

static bool find_string(void *user, const sg_leaf *leaf)
{
    string_search *search = user;
    if (leaf->offset != search->offset || sg_leaf_kind(leaf) != SAGE_KIND_STRING) return true;
    search->size = leaf->field->size;
    return false;
}

static sage_status resolve_text(const sg_class *compiled, sg_write *write, sage_error *error)
{
    const sg_column *column = &compiled->columns[write->column];
    string_search search = {.offset = write->offset};
    if (sg_walk(column->type, find_string, &search))
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "class \"%s\": text was given for a field of \"%s\" that is not a string",
                              compiled->declared->name, column->behavior->name);
    const size_t length = strlen(write->value);
    if (length >= search.size)
        return sage_error_set(error, SAGE_ERROR_LIMIT,
                              "class \"%s\": a string of \"%s\" holds %u bytes, and \"%.80s\" is longer",
                              compiled->declared->name, column->behavior->name, search.size - 1,
                              (const char *)write->value);
    write->size = search.size;
    write->length = (uint32_t)length;
    return SAGE_OK;
}

static sage_status resolve_path(const sg_class *compiled, sage_override *override, sage_error *error)
{
    sage_field field;
    const sage_status status =
        sage_class_find_field(compiled->declared, override->path, &override->behavior, &field, error);
    if (status) return status;
    override->offset = field.offset;
    const uint32_t size = field.size * (field.count ? field.count : 1);
    const bool text = !override->size && field.type->kind == SAGE_KIND_STRING && !field.count;
    if (text || override->size == size) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "class \"%s\": %s has %u bytes, and its override has %u",
                          compiled->declared->name, override->path, size, override->size);
}

sage_status sg_override_resolve(const sg_class *compiled, const sage_override *override, sg_write *write,
                                sage_error *error)
{
    sage_override placed = *override;
    if (!placed.behavior) {
        const sage_status status = resolve_path(compiled, &placed, error);
        if (status) return status;
    }
    const sg_column *column = sg_class_column(compiled, placed.behavior);
    if (!column) {
        sage_error_set(error, SAGE_ERROR_NOT_FOUND, "class \"%s\" has no behavior \"%s\"",
                       compiled->declared->name, placed.behavior->name);
        return SAGE_ERROR_NOT_FOUND;
    }
    *write = (sg_write){(uint32_t)(column - compiled->columns), placed.offset, placed.size, placed.size,
                        placed.value};
    if (!placed.value || (uint64_t)placed.offset + placed.size > column->size)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "class \"%s\": an override of \"%s\" has no value or lies outside its state",
                              compiled->declared->name, placed.behavior->name);
    return placed.size ? SAGE_OK : resolve_text(compiled, write, error);
}

void sg_write_apply(const sg_write *write, void *state)
{
    char *field = (char *)state + write->offset;
    memmove(field, write->value, write->length);
    if (write->length < write->size) memset(field + write->length, 0, write->size - write->length);
}

sage_status sg_column_check(const sg_class *compiled, uint32_t column, const void *state, sage_error *error)
{
    const sg_column *checked = &compiled->columns[column];
    if (!checked->needs_checking || !sage_value_check(checked->type, state, error)) return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_INVALID, "class \"%s\": %s.%s", compiled->declared->name,
                          checked->behavior->name, error->message);
}
