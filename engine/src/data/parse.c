// One data file's text, read into a struct as a level's values are.
#include "assets/files.h"
#include "data/data.h"
#include "level_file/yaml_document.h"
#include "util/json_value.h"

static sage_status fail_at(const char *path, sg_yaml_location location, const sage_error *cause,
                           sage_error *error)
{
    if (!location.line) return sage_error_set(error, cause->status, "%s: %s", path, cause->message);
    return sage_error_set(error, cause->status, "%s:%u:%u: %s", path, location.line, location.column,
                          cause->message);
}

// `yaml` knows where each value of `root` is in the file, or is NULL.
static sage_status read_root(const sage_data_file *file, const json_t *root, const sg_yaml *yaml, void *value,
                             sage_error *error)
{
    // An empty file is more often a failed save than a wish for every default.
    if (!root)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "%s: the file is empty; write {} to keep every default", file->path);
    const sage_field whole = sg_whole_field(file->type);
    sg_json_reading reading = {0};
    if (sg_value_from_json(&whole, value, root, json_is_object(root) ? "" : "the file", &reading))
        return SAGE_OK;
    const json_t *culprit = reading.culprit;
    if (json_is_string(culprit) && !json_string_length(culprit) && !sg_path_has_suffix(file->path, ".json"))
        sage_error_set(&reading.error, reading.error.status, "%s (a value that starts with # needs quotes)",
                       reading.error.message);
    return fail_at(file->path, yaml ? sg_yaml_find(yaml, culprit) : (sg_yaml_location){0}, &reading.error,
                   error);
}

static const char *advise(const json_error_t *fault)
{
    return strstr(fault->text, "near '/'")   ? "; JSON has no comments"
           : strstr(fault->text, "near '`'") ? "; remove the ``` lines around the text"
                                             : "";
}

static sage_status read_strict_json(const sage_data_file *file, const char *text, size_t size, void *value,
                                    sage_error *error)
{
    const size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "%s:%d:%d: bad JSON: %s%s", file->path, fault.line,
                              fault.column, fault.text, advise(&fault));
    const sage_status status = read_root(file, root, NULL, value, error);
    json_decref(root);
    return status;
}

sage_status sg_data_parse(const sage_data_file *file, const void *bytes, size_t size, void *value,
                          const sage_allocator *allocator, sage_error *error)
{
    // YAML would refuse some of JSON's strings, and fold the line breaks in others.
    const bool is_json = sg_path_has_suffix(file->path, ".json");
    sage_error as_json = {0};
    if (is_json && !read_strict_json(file, bytes, size, value, &as_json)) return SAGE_OK;
    // But it gives a bad value a line and column, and forgives a trailing comma.
    sg_yaml *yaml = sg_yaml_create(bytes, size, allocator);
    if (!yaml) return sage_error_set(error, SAGE_ERROR_MEMORY, "%s: out of memory", file->path);
    float progress;
    sg_yaml_location location;
    sage_error cause;
    sage_status status = sg_yaml_advance(yaml, SIZE_MAX, &progress, &location, &cause);
    if (!status)
        status = read_root(file, sg_yaml_root(yaml), yaml, value, error);
    else if (status == SAGE_ERROR_CORRUPT && is_json)
        status = sage_error_set(error, as_json.status, "%s", as_json.message);
    else
        fail_at(file->path, location, &cause, error);
    sg_yaml_destroy(yaml);
    return status;
}
