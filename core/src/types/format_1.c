// Maps field tables as release 1.0 had them, since format 1 stores none.
#include "types/mapping.h"

#include <stdlib.h>

// This describes files that exist, so it never changes.
static const sg_format_1_struct core_structs[] = {
    {"sage_named_state", "name:64", NULL},
    {"sage_player_state", "index", NULL},
    {"sage_action_state", "x y down pressed released", NULL},
    {"sage_action_value", "x y down player", NULL},
    {"sage_machine_change", "machine:64 from to", NULL},
    {"sage_session_join", "player returning name:32", NULL},
    {"sage_session_leave", "player reason seat_held", NULL},
    {"sage_connection_news", "player reason message:512", NULL},
    {0},
};

static const sg_format_1_struct *find_in(const sg_format_1_struct *structs, const char *name)
{
    for (; structs && structs->name; structs++)
        if (strcmp(structs->name, name) == 0) return structs;
    return NULL;
}

const sg_format_1_struct *sg_format_1_find(const sg_format_1_struct *structs, const sage_type *type)
{
    const char *name = sg_type_or_none(type)->name;
    const sg_format_1_struct *found = find_in(structs, name);
    return found ? found : find_in(core_structs, name);
}

static sage_status add_field(sg_mapper *mapper, const sg_format_1_struct *structs, const sage_field *field,
                             uint64_t count, uint64_t string_size, sage_error *error)
{
    const sage_type *inner = NULL;
    const sage_status status = sg_format_1_map(mapper->mappings, structs, field->type, &inner, error);
    return status ? status : sg_mapper_add(mapper, field, inner, count, string_size, error);
}

static sage_status add_listed(sg_mapper *mapper, const sg_format_1_struct *structs, const char *list,
                              sage_error *error)
{
    sage_status status = SAGE_OK;
    while (!status && *list) {
        const size_t length = strcspn(list, "[: ");
        const sage_field *field = sg_mapper_find(mapper, list, length, error);
        if (!field) return SAGE_ERROR_MISMATCH;
        const char mark = list[length];
        const uint64_t number = mark == '[' || mark == ':' ? strtoul(list + length + 1, NULL, 10) : 0;
        status = add_field(mapper, structs, field, mark == '[' ? number : 0, mark == ':' ? number : 0, error);
        list += strcspn(list, " ");
        list += strspn(list, " ");
    }
    return status;
}

sage_status sg_format_1_map(sg_mappings *mappings, const sg_format_1_struct *structs, const sage_type *type,
                            const sage_type **mapped, sage_error *error)
{
    *mapped = type = sg_type_or_none(type);
    if (type->kind != SAGE_KIND_STRUCT) return SAGE_OK;
    sg_mapper mapper = {.mappings = mappings, .type = type};
    const sg_format_1_struct *listed = sg_format_1_find(structs, type);
    sage_status status = listed ? add_listed(&mapper, structs, listed->fields, error) : SAGE_OK;
    // A game's own struct is as it was, but may hold one of the engine's.
    for (const sage_field *field = listed ? NULL : type->fields; !status && field && field->name; field++)
        status = add_field(&mapper, structs, field, field->count, field->size, error);
    return status ? status : sg_mapper_finish(&mapper, mapped, error);
}
