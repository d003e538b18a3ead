// Writes a game's field tables as TypeScript. web/core/src/native/values.ts gives the values to match.
#include "web.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Writes each text up to a NULL.
static void put_all(sage_writer *out, const char *text, ...)
{
    va_list rest;
    va_start(rest, text);
    for (; text; text = va_arg(rest, const char *)) sage_write_bytes(out, text, strlen(text));
    va_end(rest);
}
#define PUT(out, ...) put_all(out, __VA_ARGS__, (const char *)NULL)

static void put_quoted(sage_writer *out, const char *before, const char *name, const char *after)
{
    PUT(out, before, "\"");
    for (const char *at = name; *at; at++) {
        char escape[8] = {*at};
        if (*at == '"' || *at == '\\' || (unsigned char)*at < ' ')
            snprintf(escape, sizeof escape, "\\x%02x", *at);
        PUT(out, escape);
    }
    PUT(out, "\"", after);
}

static void put_type(sage_writer *out, const sage_type *type);

static void put_struct(sage_writer *out, const sage_type *type)
{
    PUT(out, "{");
    for (const sage_field *field = type->fields; field->name; field++) {
        put_quoted(out, " readonly ", field->name, field->count ? ": ReadonlyArray<" : ": ");
        put_type(out, field->type);
        PUT(out, field->count ? ">;" : ";");
    }
    PUT(out, " }");
}

static void put_type(sage_writer *out, const sage_type *type)
{
    if (!type || (type->kind == SAGE_KIND_STRUCT && !(type->fields && type->fields->name))) {
        PUT(out, "undefined");
        return;
    }
    switch (type->kind) {
    case SAGE_KIND_STRUCT: put_struct(out, type); break;
    case SAGE_KIND_BOOL: PUT(out, "boolean"); break;
    case SAGE_KIND_I64:
    case SAGE_KIND_U64: PUT(out, "bigint"); break;
    case SAGE_KIND_ID: PUT(out, "EntityID"); break;
    case SAGE_KIND_STRING: PUT(out, "string"); break;
    case SAGE_KIND_VEC2: PUT(out, "Vec2"); break;
    case SAGE_KIND_VEC3: PUT(out, "Vec3"); break;
    case SAGE_KIND_VEC4: PUT(out, "Vec4"); break;
    case SAGE_KIND_QUAT: PUT(out, "Quat"); break;
    case SAGE_KIND_ENUM:
        for (const sage_enumerator *item = type->enumerators; item->name; item++)
            put_quoted(out, item == type->enumerators ? "" : " | ", item->name, "");
        break;
    default: PUT(out, "number");
    }
}

static void put_events(sage_writer *out, const sage_schema *schema)
{
    static const char *const kinds[] = {[SAGE_ACTION_DIGITAL] = "digital",
                                        [SAGE_ACTION_ANALOG] = "analog",
                                        [SAGE_ACTION_TWO_AXIS] = "two_axis"};
    const sage_event_type *event;
    PUT(out, "    interface EventMap {\n");
    for (size_t i = 0; (event = sage_schema_event_at(schema, i)); i++) {
        put_quoted(out, "        ", event->name, event->command ? ": Command<" : ": ");
        put_type(out, event->payload);
        PUT(out, event->command ? ">;\n" : ";\n");
    }
    PUT(out, "    }\n\n    interface ActionMap {\n");
    for (size_t i = 0; (event = sage_schema_action_at(schema, i)); i++) {
        put_quoted(out, "        ", event->action->name, ": ");
        put_quoted(out, "", kinds[event->action->kind], ";\n");
    }
    PUT(out, "    }\n\n");
}

static bool is_first_use(const sage_schema *schema, size_t class_index, const sage_behavior *behavior)
{
    for (size_t i = 0; i < class_index; i++) {
        if (sage_class_has(sage_schema_class_at(schema, i), behavior)) return false;
    }
    return true;
}

static void put_behaviors(sage_writer *out, const sage_schema *schema)
{
    const sage_class *owner;
    PUT(out, "    interface BehaviorMap {\n");
    for (size_t i = 0; (owner = sage_schema_class_at(schema, i)); i++) {
        for (const sage_behavior *const *each = owner->behaviors; each && *each; each++) {
            if (!is_first_use(schema, i, *each)) continue;
            put_quoted(out, "        ", (*each)->name, ": ");
            put_type(out, (*each)->state);
            PUT(out, ";\n");
        }
    }
    PUT(out, "    }\n\n");
}

static void put_class(sage_writer *out, const sage_class *owner)
{
    put_quoted(out, "        ", owner->name, ": {\n            state: {\n");
    for (const sage_behavior *const *each = owner->behaviors; each && *each; each++) {
        put_quoted(out, "                readonly ", (*each)->name, ": ");
        put_quoted(out, "BehaviorMap[", (*each)->name, "];\n");
    }
    PUT(out, "            };\n            operations: {\n");
    for (const sage_behavior *const *each = owner->behaviors; each && *each; each++) {
        for (const sage_operation *const *operation = (*each)->operations; operation && *operation;
             operation++) {
            put_quoted(out, "                ", (*operation)->name, ": { arguments: ");
            put_type(out, (*operation)->arguments);
            PUT(out, "; result: ");
            put_type(out, (*operation)->result);
            PUT(out, " };\n");
        }
    }
    PUT(out, "            };\n        };\n");
}

char *sg_web_declarations(void)
{
    sage_writer out = {0};
    sage_error error;
    sage_schema *schema = sg_web_create_schema(&error);
    if (schema) {
        PUT(&out, "// Generated from the game's field tables.\n",
            "import type { Command, EntityID, Game, Quat, Vec2, Vec3, Vec4 } from '@sage-c/runtime';\n\n",
            "declare module '@sage-c/runtime' {\n");
        put_events(&out, schema);
        put_behaviors(&out, schema);
        PUT(&out, "    interface ClassMap {\n");
        for (size_t i = 0; sage_schema_class_at(schema, i); i++)
            put_class(&out, sage_schema_class_at(schema, i));
        PUT(&out, "    }\n}\n\ndeclare const game: Game;\nexport default game;\n");
    }
    sage_write_string(&out, schema ? NULL : error.message);
    sage_schema_destroy(schema);
    if (out.failed) sage_writer_free(&out);
    return out.failed ? NULL : (char *)out.data;
}
