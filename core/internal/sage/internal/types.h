// Checks of field tables, for those that a host is given outside a game's table.
#ifndef SG_INTERNAL_TYPES_H
#define SG_INTERNAL_TYPES_H

#include <sage/internal/base.h>
#include <sage/types.h>

#include <string.h>

SAGE_BEGIN_DECLS

// Refuses a table that does not describe its whole struct. Fails with INVALID or LIMIT.
SG_SHARED sage_status sg_type_check(const sage_type *type, sage_error *error);

// Whether this is the type that stands for one of TypeScript's forms of value, such as "list": see FORMS in
// web/core/src/native/values.ts.
static inline bool sg_type_is_form(const sage_type *type, const char *form)
{
    return type->name && strncmp(type->name, "ts:", 3) == 0 && strcmp(type->name + 3, form) == 0;
}

static inline bool sg_type_is_optional(const sage_type *type)
{
    return sg_type_is_form(type, "optional") || sg_type_is_form(type, "nullable");
}

// The items that a list is using, as an array. Its count is zero if there are none.
static inline sage_field sg_list_items(const sage_type *type, const void *list)
{
    sage_field items = type->fields[1];
    uint32_t length;
    memcpy(&length, list, sizeof length);
    if (length < items.count) items.count = length;
    return items;
}

SAGE_END_DECLS

#endif
