#include "schema/schema.h"

#include <sage/internal/choices.h>

static uint32_t index_named(const sage_schema *schema, uint32_t kind, const char *name)
{
    const uint32_t number = name ? sg_names_find(&schema->names, kind, name) : 0;
    return number ? sg_name_at(&schema->names, number)->value : SG_NONE;
}

const sg_class *sg_schema_class(const sage_schema *schema, const char *name)
{
    const uint32_t index = index_named(schema, SG_CLASS_NAME, name);
    return index == SG_NONE ? NULL : &schema->classes.items[index];
}

const sg_event_info *sg_schema_event_named(const sage_schema *schema, const char *name)
{
    const uint32_t index = index_named(schema, SG_EVENT_NAME, name);
    return index == SG_NONE ? NULL : &schema->events.items[index];
}

uint64_t sage_schema_fingerprint(const sage_schema *schema)
{
    return schema->fingerprint;
}

const sage_class *sage_schema_class_at(const sage_schema *schema, size_t index)
{
    return index < schema->classes.count ? schema->classes.items[index].declared : NULL;
}

const sage_event_type *sage_schema_event_at(const sage_schema *schema, size_t index)
{
    return index < schema->events.count ? schema->events.items[index].declared : NULL;
}

const sage_event_type *sage_schema_action_at(const sage_schema *schema, size_t index)
{
    return index < schema->actions.count ? sage_schema_event_at(schema, schema->actions.items[index]) : NULL;
}

const sage_class *sage_schema_find_class(const sage_schema *schema, const char *name)
{
    return sage_schema_class_at(schema, index_named(schema, SG_CLASS_NAME, name));
}

const sage_event_type *sage_schema_find_event(const sage_schema *schema, const char *name)
{
    return sage_schema_event_at(schema, index_named(schema, SG_EVENT_NAME, name));
}

const void *sage_schema_starting_state(const sage_schema *schema, const sage_class *entity_class,
                                       const sage_behavior *behavior)
{
    const sg_class *compiled = entity_class ? sg_schema_class(schema, entity_class->name) : NULL;
    const sg_column *column = compiled ? sg_class_column(compiled, behavior) : NULL;
    return column ? column->start : NULL;
}

sage_status sage_class_find_field(const sage_class *entity_class, const char *path,
                                  const sage_behavior **behavior, sage_field *field, sage_error *error)
{
    const size_t length = strcspn(path, ".");
    const sage_behavior *const *listed = entity_class->behaviors;
    for (size_t i = 0; listed && listed[i]; i++) {
        if (strlen(listed[i]->name) != length || memcmp(listed[i]->name, path, length) != 0) continue;
        const sage_status status =
            sage_type_find(listed[i]->state, path + length + (path[length] != 0), field, error);
        if (!status)
            *behavior = listed[i];
        else if (error)
            sage_error_set(error, status, "class \"%s\" has no %s: %s", entity_class->name, path,
                           error->message);
        return status;
    }
    sg_choices known = {.typed = path};
    for (size_t i = 0; listed && listed[i]; i++) {
        const bool own = strcmp(listed[i]->name, entity_class->name) == 0 && listed[i]->state;
        if (own && *path && !sage_type_find(listed[i]->state, path, field, NULL)) {
            *behavior = listed[i];
            return SAGE_OK;
        }
        if (!own) sg_choices_add(&known, listed[i]->name);
        for (const sage_field *member = own ? listed[i]->state->fields : NULL; member && member->name;
             member++)
            sg_choices_add(&known, member->name);
    }
    sage_error_set(error, SAGE_ERROR_NOT_FOUND, "class \"%s\" has no behavior \"%.*s\"; it has %s",
                   entity_class->name, (int)length, path, sg_choices_text(&known));
    return SAGE_ERROR_NOT_FOUND;
}

const sage_operation *sage_class_find_operation(const sage_class *entity_class, const char *name)
{
    for (size_t b = 0; entity_class && entity_class->behaviors && entity_class->behaviors[b]; b++) {
        const sage_operation *const *operations = entity_class->behaviors[b]->operations;
        for (size_t i = 0; operations && operations[i]; i++)
            if (strcmp(operations[i]->name, name) == 0) return operations[i];
    }
    return NULL;
}

bool sage_class_has(const sage_class *entity_class, const sage_behavior *behavior)
{
    for (size_t i = 0; entity_class && entity_class->behaviors && entity_class->behaviors[i]; i++)
        if (entity_class->behaviors[i] == behavior) return true;
    return false;
}

uint32_t sg_class_column_named(const sg_class *compiled, const char *name)
{
    for (uint32_t c = 0; c < compiled->column_count; c++)
        if (strcmp(compiled->columns[c].behavior->name, name) == 0) return c;
    return SG_NONE;
}

const char *sg_name_kind_noun(uint32_t kind)
{
    return kind == SG_CLASS_NAME ? "class" : kind == SG_EVENT_NAME ? "event type" : "system";
}
