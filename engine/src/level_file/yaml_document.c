#include "level_file/yaml_document.h"

#include "util/containers.h"

#include <sage/internal/level_file.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

typedef struct origin {
    json_t *value; // a reference, so that no later value can have its address
    sg_yaml_location location;
} origin;

// A list or mapping whose end has not come yet.
typedef struct open_value {
    json_t *value, *anchor;
    json_t *key; // of a mapping, while it waits for its value
    sg_yaml_location key_location;
    json_t *merged; // what its "<<" key holds
    size_t values_before;
} open_value;

struct sg_yaml {
    sage_allocator allocator;
    yaml_parser_t parser;
    const char *bytes;
    size_t size;

    json_t *root;
    json_t *anchors; // name: [value, how many values that is]
    SG_ARRAY(origin) origins;
    open_value open[SG_MAX_YAML_DEPTH];
    size_t depth;
    size_t values; // with aliases written out
    bool done;

    sg_yaml_location location; // of the current event
    sage_error error;
};

sg_yaml *sg_yaml_create(const void *bytes, size_t size, const sage_allocator *allocator)
{
    sg_yaml *yaml = sage_allocate(allocator, 1, sizeof *yaml);
    if (!yaml) return NULL;
    yaml->allocator = *allocator;
    yaml->bytes = bytes;
    yaml->size = size;
    yaml->anchors = json_object();
    if (!yaml->anchors || !yaml_parser_initialize(&yaml->parser)) {
        sg_yaml_destroy(yaml);
        return NULL;
    }
    yaml_parser_set_input_string(&yaml->parser, bytes, size);
    return yaml;
}

void sg_yaml_destroy(sg_yaml *yaml)
{
    if (!yaml) return;
    yaml_parser_delete(&yaml->parser);
    json_decref(yaml->anchors);
    const origin *origins = yaml->origins.items;
    for (size_t i = 0; i < yaml->origins.count; i++) json_decref(origins[i].value);
    const sage_allocator allocator = yaml->allocator;
    SG_FREE(&allocator, yaml->origins);
    sage_free(&allocator, yaml);
}

SAGE_PRINTF(3) static bool fail(sg_yaml *yaml, sage_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sage_error_setv(&yaml->error, status, format, arguments);
    va_end(arguments);
    return false;
}

static bool out_of_memory(sg_yaml *yaml)
{
    return fail(yaml, SAGE_ERROR_MEMORY, "out of memory");
}

static sg_yaml_location location_of(yaml_mark_t mark)
{
    return (sg_yaml_location){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

// The last line before this one that is neither blank nor a comment, or else this one.
static uint32_t content_line_before(const sg_yaml *yaml, uint32_t later)
{
    uint32_t found = later, line = 1;
    bool comment = false;
    for (size_t at = 0; at < yaml->size && line < later; line += yaml->bytes[at++] == '\n') {
        const char c = yaml->bytes[at];
        comment = c == '#' || (comment && c != '\n');
        if (!comment && !strchr(" \r\n", c)) found = line;
    }
    return found;
}

// libyaml does not name the characters that pasting brings, and may stumble only on the entry after them.
static const char *find_hint(const sg_yaml *yaml, uint32_t problem_line)
{
    static const char *const hints[][2] = {
        {"\t", "; indent with spaces, not tabs"},
        {"\xC2\xA0", "; there is a no-break space here or in the entry before, so type a plain one"},
        {"```", "; remove the ``` lines around the text"},
        {": #", "; if a colour follows the colon, put \"#rrggbb\" in quotes, since # starts a comment"},
        {"<<<<<<<", "; the file holds an unresolved merge conflict"},
    };
    const uint32_t first_line = content_line_before(yaml, problem_line);
    uint32_t line = 1;
    for (size_t at = 0; at < yaml->size && line <= problem_line; line += yaml->bytes[at++] == '\n') {
        for (size_t i = 0; line >= first_line && i < SAGE_COUNT(hints); i++) {
            const size_t length = strlen(hints[i][0]);
            if (length <= yaml->size - at && memcmp(yaml->bytes + at, hints[i][0], length) == 0)
                return hints[i][1];
        }
    }
    return "";
}

static bool fail_in_parser(sg_yaml *yaml)
{
    const yaml_parser_t *parser = &yaml->parser;
    if (parser->error == YAML_MEMORY_ERROR) return out_of_memory(yaml);
    if (parser->error == YAML_READER_ERROR) {
        yaml->location = (sg_yaml_location){1, 1};
        for (size_t i = 0; i < parser->problem_offset && i < yaml->size; i++)
            yaml->location = yaml->bytes[i] == '\n'
                                 ? (sg_yaml_location){yaml->location.line + 1, 1}
                                 : (sg_yaml_location){yaml->location.line, yaml->location.column + 1};
        return fail(yaml, SAGE_ERROR_CORRUPT, "%s; save the file as UTF-8 text", parser->problem);
    }
    yaml->location = location_of(parser->problem_mark);
    const char *hint = find_hint(yaml, yaml->location.line);
    if (!parser->context) return fail(yaml, SAGE_ERROR_CORRUPT, "bad YAML: %s%s", parser->problem, hint);
    return fail(yaml, SAGE_ERROR_CORRUPT, "bad YAML: %s, %s that starts on line %zu%s", parser->problem,
                parser->context, parser->context_mark.line + 1, hint);
}

static open_value *innermost(sg_yaml *yaml)
{
    return yaml->depth ? &yaml->open[yaml->depth - 1] : NULL;
}

// Takes over a new value, which then lives as long as the document.
static json_t *keep(sg_yaml *yaml, json_t *value)
{
    const open_value *parent = innermost(yaml);
    const origin entry = {value, parent && parent->key ? parent->key_location : yaml->location};
    if (value && SG_APPEND(&yaml->allocator, yaml->origins, entry)) return value;
    json_decref(value);
    out_of_memory(yaml);
    return NULL;
}

static bool count_values(sg_yaml *yaml, size_t values)
{
    yaml->values += values;
    return yaml->values <= SG_MAX_YAML_VALUES ||
           fail(yaml, SAGE_ERROR_LIMIT,
                "with its aliases written out, the file passes the limit of %d values", SG_MAX_YAML_VALUES);
}

static bool is_empty(const json_t *value)
{
    return json_is_string(value) && json_string_length(value) == 0;
}

static bool add_to_mapping(sg_yaml *yaml, open_value *mapping, json_t *value)
{
    if (!mapping->key) {
        if (!json_is_string(value))
            return fail(yaml, SAGE_ERROR_CORRUPT, "a key must be text, not a list or a mapping");
        mapping->key = value;
        mapping->key_location = yaml->location;
        const json_t *earlier = json_object_get(mapping->value, json_string_value(value));
        return !earlier ||
               fail(yaml, SAGE_ERROR_CORRUPT, "the key \"%.80s\" is repeated; it is also on line %u",
                    json_string_value(value), sg_yaml_find(yaml, earlier).line);
    }
    const char *key = json_string_value(mapping->key);
    mapping->key = NULL;
    if (strcmp(key, "<<") != 0)
        return json_object_set(mapping->value, key, value) == 0 || out_of_memory(yaml);
    if (mapping->merged)
        return fail(yaml, SAGE_ERROR_CORRUPT, "the key \"<<\" is repeated; give it a list instead");
    mapping->merged = value;
    return true;
}

static bool add(sg_yaml *yaml, json_t *value)
{
    open_value *parent = innermost(yaml);
    if (parent && json_is_array(parent->value))
        return json_array_append(parent->value, value) == 0 || out_of_memory(yaml);
    if (parent) return add_to_mapping(yaml, parent, value);
    if (is_empty(value)) return true;
    if (yaml->root) {
        yaml->location = sg_yaml_find(yaml, value);
        return fail(yaml, SAGE_ERROR_CORRUPT, "a second document starts here, and the file must be just one");
    }
    yaml->root = value;
    return true;
}

static bool add_anchor(sg_yaml *yaml, const char *name, json_t *value, size_t values)
{
    return !name ||
           json_object_set_new(yaml->anchors, name, json_pack("[OI]", value, (json_int_t)values)) == 0 ||
           out_of_memory(yaml);
}

static bool add_scalar(sg_yaml *yaml, const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    const size_t length = event->data.scalar.length;
    if (strlen(text) != length) return fail(yaml, SAGE_ERROR_CORRUPT, "text may not hold a zero byte");
    const bool null =
        event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
        (!strcmp(text, "~") || !strcmp(text, "null") || !strcmp(text, "Null") || !strcmp(text, "NULL"));
    // A long text counts as many values, so that aliases cannot multiply it cheaply either.
    const size_t values = 1 + length / 64;
    json_t *value = keep(yaml, json_stringn_nocheck(text, null ? 0 : length));
    return value && count_values(yaml, values) &&
           add_anchor(yaml, (const char *)event->data.scalar.anchor, value, values) && add(yaml, value);
}

static bool add_alias(sg_yaml *yaml, const char *name)
{
    const json_t *anchored = json_object_get(yaml->anchors, name);
    if (!anchored)
        return fail(yaml, SAGE_ERROR_CORRUPT, "the alias *%.80s has no finished anchor before it", name);
    return count_values(yaml, (size_t)json_integer_value(json_array_get(anchored, 1))) &&
           add(yaml, json_array_get(anchored, 0));
}

static bool begin(sg_yaml *yaml, json_t *made, const yaml_char_t *anchor)
{
    open_value opened = {.value = keep(yaml, made), .values_before = yaml->values};
    if (!opened.value || (anchor && !(opened.anchor = keep(yaml, json_string((const char *)anchor)))))
        return false;
    if (yaml->depth == SG_MAX_YAML_DEPTH)
        return fail(yaml, SAGE_ERROR_LIMIT, "lists and mappings are nested deeper than the limit of %d",
                    SG_MAX_YAML_DEPTH);
    yaml->open[yaml->depth++] = opened;
    return count_values(yaml, 1);
}

static bool merge(sg_yaml *yaml, json_t *mapping, json_t *from)
{
    if (json_is_object(from)) return json_object_update_missing(mapping, from) == 0 || out_of_memory(yaml);
    yaml->location = sg_yaml_find(yaml, mapping);
    return fail(yaml, SAGE_ERROR_CORRUPT, "\"<<\" takes a mapping, or a list of them");
}

static bool end(sg_yaml *yaml)
{
    const open_value closed = yaml->open[--yaml->depth];
    for (size_t i = 0; i < json_array_size(closed.merged); i++)
        if (!merge(yaml, closed.value, json_array_get(closed.merged, i))) return false;
    if (closed.merged && !json_is_array(closed.merged) && !merge(yaml, closed.value, closed.merged))
        return false;
    return add_anchor(yaml, json_string_value(closed.anchor), closed.value,
                      yaml->values - closed.values_before) &&
           add(yaml, closed.value);
}

static bool take_event(sg_yaml *yaml)
{
    yaml_event_t event;
    if (!yaml_parser_parse(&yaml->parser, &event)) return fail_in_parser(yaml);
    yaml->location = location_of(event.start_mark);
    bool good = true;
    switch (event.type) {
    case YAML_SCALAR_EVENT: good = add_scalar(yaml, &event); break;
    case YAML_ALIAS_EVENT: good = add_alias(yaml, (const char *)event.data.alias.anchor); break;
    case YAML_SEQUENCE_START_EVENT: good = begin(yaml, json_array(), event.data.sequence_start.anchor); break;
    case YAML_MAPPING_START_EVENT: good = begin(yaml, json_object(), event.data.mapping_start.anchor); break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT: good = end(yaml); break;
    case YAML_STREAM_END_EVENT: yaml->done = true; break;
    default: break;
    }
    yaml_event_delete(&event);
    return good;
}

sage_status sg_yaml_advance(sg_yaml *yaml, size_t budget, float *progress, sg_yaml_location *location,
                            sage_error *error)
{
    for (; budget && !yaml->done; budget--) {
        if (take_event(yaml)) continue;
        *location = yaml->location;
        return sage_error_set(error, yaml->error.status, "%s", yaml->error.message);
    }
    *progress = yaml->done ? 1 : sage_minf((float)yaml->parser.offset / (float)yaml->size, 0.99F);
    return SAGE_OK;
}

json_t *sg_yaml_root(const sg_yaml *yaml)
{
    return yaml->root;
}

sg_yaml_location sg_yaml_find(const sg_yaml *yaml, const json_t *value)
{
    const origin *origins = yaml->origins.items;
    for (size_t i = 0; i < yaml->origins.count; i++)
        if (origins[i].value == value) return origins[i].location;
    return (sg_yaml_location){0};
}
