// Bindings as JSON. docs/input.md describes the format.
#include "input/state.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FORMAT "sage-bindings"
#define VERSION 1
#define MAX_TEXT_SIZE (4 * 1024 * 1024)

typedef enum setting_kind { NUMBER, FLAG, WORD, PLAYER } setting_kind;

// A member of sage_binding that is left out while it is zero.
typedef struct setting {
    const char *key;
    setting_kind kind;
    size_t offset;
    const char *expected;
    const char *words[5];
} setting;

static const setting settings[] = {
    {"direction",
     WORD,
     offsetof(sage_binding, direction),
     "right, left, up or down",
     {"right", "left", "up", "down"}},
    {"kind",
     WORD,
     offsetof(sage_binding, kind),
     "trigger, toggle or value",
     {"default", "trigger", "toggle", "value"}},
    {"edge", WORD, offsetof(sage_binding, edge), "both, press or release", {"both", "press", "release"}},
    {"threshold", NUMBER, offsetof(sage_binding, threshold), "a number", {0}},
    {"dead_zone", NUMBER, offsetof(sage_binding, dead_zone), "a number", {0}},
    {"scale", NUMBER, offsetof(sage_binding, scale), "a number", {0}},
    {"invert_x", FLAG, offsetof(sage_binding, invert_x), "true or false", {0}},
    {"invert_y", FLAG, offsetof(sage_binding, invert_y), "true or false", {0}},
    {"min", NUMBER, offsetof(sage_binding, min), "a number", {0}},
    {"max", NUMBER, offsetof(sage_binding, max), "a number", {0}},
    {"player", PLAYER, offsetof(sage_binding, player), "a player's number", {0}},
};

// ---- Export ----

// 0.2, where the float's own digits would give 0.200000003.
static json_t *plain_number(float value)
{
    char text[32];
    snprintf(text, sizeof text, "%g", (double)value);
    const double plain = strtod(text, NULL);
    return json_real((float)plain == value ? plain : (double)value);
}

// False if memory ran out.
static bool write_setting(json_t *object, const setting *s, const sage_binding *binding)
{
    const void *member = (const char *)binding + s->offset;
    float number = 0;
    uint32_t index = 0;
    if (s->kind == NUMBER) memcpy(&number, member, sizeof number);
    if (s->kind == WORD) memcpy(&index, member, sizeof index);
    if (s->kind == FLAG || s->kind == PLAYER) index = *(const uint8_t *)member;
    if (number == 0 && index == 0) return true;
    json_t *value = s->kind == NUMBER ? plain_number(number)
                    : s->kind == WORD ? json_string(s->words[index])
                    : s->kind == FLAG ? json_true()
                                      : json_integer(index);
    return json_object_set_new(object, s->key, value) == 0;
}

static json_t *write_binding(const sage_binding *binding)
{
    json_t *object = json_pack("{s:s, s:s, s:s*}", "action", binding->action->action->name, "control",
                               binding->control, "context", binding->context);
    for (size_t i = 0; object && i < SAGE_COUNT(settings); i++) {
        if (write_setting(object, &settings[i], binding)) continue;
        json_decref(object);
        return NULL;
    }
    return object;
}

static bool binds(const sg_binding *items, size_t count, const sg_action *action)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i].action == action) return true;
    }
    return false;
}

static int write_text(const char *text, size_t size, void *writer)
{
    sage_write_bytes(writer, text, size);
    return ((sage_writer *)writer)->failed ? -1 : 0;
}

sage_status sage_input_export_bindings(sage_input *input, sage_writer *writer)
{
    json_t *root =
        json_pack("{s:s, s:i, s:[], s:[]}", "format", FORMAT, "version", VERSION, "bindings", "unbound");
    const sg_binding_list *list = &input->bindings;
    bool ok = root != NULL;
    for (size_t i = 0; ok && i < list->count; i++) {
        ok = json_array_append_new(json_object_get(root, "bindings"), write_binding(&list->items[i].desc)) ==
             0;
    }
    for (size_t i = 0; ok && i < input->action_count; i++) {
        const sg_action *action = &input->actions[i];
        if (binds(list->items, list->count, action)) continue;
        if (!binds(input->defaults.items, input->defaults.count, action)) continue;
        ok = json_array_append_new(json_object_get(root, "unbound"),
                                   json_string(action->type->action->name)) == 0;
    }
    ok = ok && json_dump_callback(root, write_text, writer, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) == 0 &&
         write_text("\n", 1, writer) == 0;
    json_decref(root);
    return ok ? SAGE_OK : sg_input_fail(input, SAGE_ERROR_MEMORY, "no memory to export the bindings");
}

// ---- Import ----

// How well a name that someone typed fits: 2 exactly, 1 apart from case and outer spaces, 0 not at all.
static int fit(const char *typed, const char *name)
{
    if (strcmp(typed, name) == 0) return 2;
    typed += strspn(typed, " ");
    const size_t length = strlen(name);
    return strncasecmp(typed, name, length) == 0 && !typed[length + strspn(typed + length, " ")];
}

static bool read_setting(const setting *s, const json_t *value, sage_binding *binding)
{
    void *member = (char *)binding + s->offset;
    const double number = json_number_value(value);
    if (s->kind == FLAG && json_is_boolean(value)) {
        *(bool *)member = json_is_true(value);
        return true;
    }
    if (s->kind == NUMBER && json_is_number(value)) {
        // What a float cannot hold is still too large for a binding, which then says so.
        *(float *)member = (float)sage_max(sage_min(number, 1e30), -1e30);
        return true;
    }
    if (s->kind == PLAYER && json_is_number(value) && number >= 0 && number < SAGE_MAX_PLAYERS) {
        *(uint8_t *)member = (uint8_t)number;
        return number == floor(number);
    }
    for (uint32_t i = 0; s->words[i] && json_is_string(value); i++) {
        if (!fit(json_string_value(value), s->words[i])) continue;
        memcpy(member, &i, sizeof i);
        return true;
    }
    return false;
}

static sage_status read_member(const char *key, const json_t *value, sage_binding *binding,
                               const char **action, sage_error *error)
{
    const char **text = strcmp(key, "action") == 0    ? action
                        : strcmp(key, "control") == 0 ? &binding->control
                        : strcmp(key, "context") == 0 ? &binding->context
                                                      : NULL;
    if (json_is_null(value)) return SAGE_OK;
    if (text) {
        *text = json_string_value(value);
        return *text ? SAGE_OK : sage_error_set(error, SAGE_ERROR_CORRUPT, "\"%s\" must be a string", key);
    }
    for (size_t i = 0; i < SAGE_COUNT(settings); i++) {
        if (strcmp(settings[i].key, key) != 0) continue;
        if (read_setting(&settings[i], value, binding)) return SAGE_OK;
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"%s\" must be %s", key, settings[i].expected);
    }
    return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"%s\" is not a setting of a binding", key);
}

static const sage_event_type *find_action(const sage_input *input, const char *typed)
{
    const sage_event_type *found = NULL;
    for (size_t i = 0; i < input->action_count; i++) {
        const sage_event_type *type = input->actions[i].type;
        if (fit(typed, type->action->name) > (found != NULL)) found = type;
    }
    return found;
}

// Replaces the control and context with the names that they stand for, where there are any.
static void respell(const sage_input *input, sage_binding *binding)
{
    for (size_t i = 0; sage_control_at(i); i++) {
        if (fit(binding->control, sage_control_at(i))) binding->control = sage_control_at(i);
    }
    if (binding->context && fit(binding->context, "")) binding->context = NULL;
    if (!binding->context || sg_input_find_context(input, binding->context)) return;
    for (size_t i = 0; i < input->context_count; i++) {
        if (fit(binding->context, input->contexts[i].name)) binding->context = input->contexts[i].name;
    }
}

static sage_status read_binding(sage_input *input, json_t *object, sg_binding_list *list)
{
    sage_binding binding = {0};
    const char *action = NULL;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (object, key, value) {
        if (read_member(key, value, &binding, &action, &input->error)) return input->error.status;
    }
    if (!action || !binding.control) {
        return sage_error_set(&input->error, SAGE_ERROR_CORRUPT, "it needs an \"action\" and a \"control\"");
    }
    binding.action = find_action(input, action);
    respell(input, &binding);
    if (binding.action && (!binding.context || sg_input_find_context(input, binding.context))) {
        return sg_bindings_add(input, list, &binding);
    }
    sage_log(&input->logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
             "the binding of %s is skipped: the game has no %s \"%s\"", binding.control,
             binding.action ? "context" : "action", binding.action ? binding.context : action);
    return SAGE_OK;
}

static sage_status check_header(json_t *root, sage_error *error)
{
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, FORMAT) != 0) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"format\" must be \"" FORMAT "\"");
    }
    const double version = json_number_value(json_object_get(root, "version"));
    if (version > VERSION) {
        return sage_error_set(error, SAGE_ERROR_MISMATCH, "they are version %g, and this game reads up to %d",
                              version, VERSION);
    }
    if (version != VERSION) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"version\" must be the number %d", VERSION);
    }
    if (!json_is_array(json_object_get(root, "bindings"))) {
        return sage_error_set(error, SAGE_ERROR_CORRUPT, "\"bindings\" must be a list");
    }
    const json_t *unbound = json_object_get(root, "unbound");
    bool names = !unbound || json_is_null(unbound) || json_is_array(unbound);
    for (size_t i = 0; i < json_array_size(unbound); i++)
        names = names && json_is_string(json_array_get(unbound, i));
    return names ? SAGE_OK : sage_error_set(error, SAGE_ERROR_CORRUPT, "\"unbound\" must be a list of names");
}

static bool lists(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (fit(json_string_value(json_array_get(names, i)), name)) return true;
    }
    return false;
}

static sage_status read_bindings(sage_input *input, json_t *root, sg_binding_list *list)
{
    sage_error *error = &input->error;
    if (check_header(root, error)) return error->status;
    const json_t *bindings = json_object_get(root, "bindings");
    for (size_t i = 0; i < json_array_size(bindings); i++) {
        if (read_binding(input, json_array_get(bindings, i), list)) {
            return sage_error_set(error, error->status, "binding %zu: %s", i + 1, error->message);
        }
    }
    const size_t stored = list->count;
    for (size_t i = 0; i < input->defaults.count; i++) {
        const sg_binding *binding = &input->defaults.items[i];
        if (binds(list->items, stored, binding->action)) continue;
        if (lists(json_object_get(root, "unbound"), binding->desc.action->action->name)) continue;
        if (sg_bindings_add(input, list, &binding->desc)) return error->status;
    }
    return SAGE_OK;
}

sage_status sage_input_import_bindings(sage_input *input, const char *json, size_t size)
{
    if (size > MAX_TEXT_SIZE) {
        return sg_input_fail(input, SAGE_ERROR_LIMIT, "cannot import bindings: more than %d bytes",
                             MAX_TEXT_SIZE);
    }
    const size_t mark = size >= 3 && memcmp(json, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t syntax;
    json_t *root =
        json_loadb(json ? json + mark : "", json ? size - mark : 0, JSON_REJECT_DUPLICATES, &syntax);
    if (!root) {
        return sg_input_fail(input, SAGE_ERROR_CORRUPT,
                             "cannot import bindings: not JSON in UTF-8: line %d: %s", syntax.line,
                             syntax.text);
    }
    sg_binding_list list = {0};
    const sage_status status = read_bindings(input, root, &list);
    json_decref(root);
    if (status) {
        sage_free(&input->allocator, list.items);
        return sg_input_fail(input, status, "cannot import bindings: %s", input->error.message);
    }
    sg_bindings_replace(input, list);
    return SAGE_OK;
}
