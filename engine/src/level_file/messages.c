// Reading single values, and saying where and why one is wrong.
#include "level_file/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WARNINGS = 200 };

static void describe(const sg_level_file *file, const json_t *at, sage_error *into, sage_status status,
                     const char *cause)
{
    const sg_yaml_location location =
        !file->node && at && file->yaml ? sg_yaml_find(file->yaml, at) : (sg_yaml_location){0};
    if (file->node)
        sage_error_set(into, status, "%s: node \"%s\": %s", file->model->path, file->node, cause);
    else if (location.line)
        sage_error_set(into, status, "%s:%u:%u: %s", file->path, location.line, location.column, cause);
    else
        sage_error_set(into, status, "%s: %s", file->path, cause);
}

bool sg_level_fail(sg_level_file *file, const json_t *at, sage_status status, const char *format, ...)
{
    char cause[SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    describe(file, at, &file->error, status, cause);
    return false;
}

bool sg_level_warn(sg_level_file *file, const json_t *at, const char *format, ...)
{
    if (file->warning_count++ > MOST_WARNINGS) return true;
    char cause[SAGE_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sage_error warning;
    describe(file, at, &warning, SAGE_OK, cause);
    const char *text =
        file->warning_count > MOST_WARNINGS ? "there are more warnings than these" : warning.message;
    return sg_level_check(file, at, sage_scene_add_warning(file->desc.scene, text, &file->error));
}

bool sg_level_out_of_memory(sg_level_file *file)
{
    return sg_level_fail(file, NULL, SAGE_ERROR_MEMORY, "out of memory");
}

bool sg_level_check(sg_level_file *file, const json_t *at, sage_status status)
{
    return status == SAGE_OK || sg_level_fail(file, at, status, "%s", file->error.message);
}

bool sg_level_is_blank(const json_t *json)
{
    return !json || (json_is_string(json) && json_string_length(json) == 0);
}

bool sg_level_read_field(sg_level_file *file, const char *name, const json_t *json, const sage_field *field,
                         void *base)
{
    sg_json_reading reading = {.name_entity = file->draft_behavior ? sg_level_note_link : NULL, .user = file};
    if (sg_value_from_json(field, base, json, name, &reading)) return true;
    const bool comment = !file->node && reading.culprit && sg_level_is_blank(reading.culprit);
    return sg_level_fail(file, reading.culprit, reading.error.status, "%s%s", reading.error.message,
                         comment ? " (a value that starts with # needs quotes)" : "");
}

bool sg_level_read(sg_level_file *file, const char *name, const json_t *json, const sage_type *type,
                   void *value)
{
    const sage_field field = sg_whole_field(type);
    return sg_level_read_field(file, name, json, &field, value);
}

const char *sg_level_read_text(sg_level_file *file, const char *name, const json_t *json, uint32_t size)
{
    char text[SAGE_PATH_SIZE];
    const sage_field field = {.type = &sage_type_of_string, .size = size < sizeof text ? size : sizeof text};
    if (!sg_level_read_field(file, name, json, &field, text)) return NULL;
    if (!sg_text_trim(text)[0]) {
        sg_level_fail(file, json, SAGE_ERROR_INVALID, "%s is empty, but must be a name", name);
        return NULL;
    }
    const char *kept = sg_arena_text(&file->scratch, &file->desc.allocator, text);
    if (!kept) sg_level_out_of_memory(file);
    return kept;
}

bool sg_level_expect(sg_level_file *file, const char *name, const json_t *json, json_type type,
                     const char *example)
{
    char brief[SG_JSON_BRIEF_SIZE];
    return !json || json_typeof(json) == type ||
           sg_level_fail(file, json, SAGE_ERROR_INVALID, "%s is %s, but must be a %s, such as %s", name,
                         sg_json_brief(json, brief), type == JSON_ARRAY ? "list" : "mapping", example);
}

int sg_level_find_key(const char *key, const char *const *keys)
{
    for (int i = 0; keys[i]; i++)
        if (sg_word_equal(key, keys[i])) return i;
    return -1;
}

bool sg_level_fail_key(sg_level_file *file, const json_t *at, const char *key, const char *const *keys,
                       const char *const *more_keys)
{
    char choices[300] = "";
    const char *const *const lists[] = {keys, more_keys};
    for (size_t i = 0; i < SAGE_COUNT(lists); i++) {
        for (const char *const *known = lists[i]; known && *known; known++) {
            if (sg_word_near(key, *known))
                return sg_level_fail(file, at, SAGE_ERROR_INVALID,
                                     "unknown key \"%.80s\"; did you mean \"%s\"?", key, *known);
            sg_text_list(choices, sizeof choices, *known);
        }
    }
    return sg_level_fail(file, at, SAGE_ERROR_INVALID, "unknown key \"%.80s\"; the keys here are %s", key,
                         choices);
}
