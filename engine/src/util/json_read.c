#include "util/json_value.h"
#include "util/text.h"

#include <sage/internal/choices.h>

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_SIZE = 96 };

// A value being read. Its path is only spelled out for a message.
typedef struct spot {
    sg_json_reading *reading;
    const struct spot *outer;
    const char *name; // NULL for an item of a list
    size_t index;
    const json_t *json;
    const json_t *origin; // the value in the file, where `json` was split from a string
} spot;

static bool read_field(const spot *at, const sage_field *field, void *base);

static void write_path(const spot *at, char *path, size_t size)
{
    path[0] = '\0';
    if (at->outer) write_path(at->outer, path, size);
    const size_t length = strlen(path);
    if (at->name)
        snprintf(path + length, size - length, "%s%s", length ? "." : "", at->name);
    else
        snprintf(path + length, size - length, "[%zu]", at->index);
}

const char *sg_json_brief(const json_t *json, char text[SG_JSON_BRIEF_SIZE])
{
    char start[SG_JSON_BRIEF_SIZE - 8];
    if (json_is_object(json)) return "a mapping";
    if (json_is_null(json) || (json_is_string(json) && !json_string_length(json))) return "empty";
    if (json_is_array(json)) {
        snprintf(text, SG_JSON_BRIEF_SIZE, "a list of %zu", json_array_size(json));
    } else if (json_is_string(json)) {
        const bool whole = sg_text_copy(start, sizeof start, json_string_value(json));
        snprintf(text, SG_JSON_BRIEF_SIZE, "\"%s%s\"", start, whole ? "" : "...");
    } else {
        text[json_dumpb(json, text, SG_JSON_BRIEF_SIZE - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9))] = '\0';
    }
    return text;
}

SAGE_PRINTF(2) static bool must_be(const spot *at, const char *format, ...)
{
    char path[200], brief[SG_JSON_BRIEF_SIZE], wanted[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wanted, sizeof wanted, format, arguments);
    va_end(arguments);
    write_path(at, path, sizeof path);
    at->reading->culprit = at->origin;
    sage_error_set(&at->reading->error, SAGE_ERROR_INVALID, "%s is %s, but must be %s", path,
                   sg_json_brief(at->json, brief), wanted);
    return false;
}

// A scalar as trimmed text. Empty for anything else, or anything too long to be a word or number.
static const char *as_word(const json_t *json, char word[WORD_SIZE])
{
    word[0] = '\0';
    if (json_is_boolean(json)) return json_is_true(json) ? "true" : "false";
    if (json_is_string(json) && json_string_length(json) < WORD_SIZE)
        sg_text_copy(word, WORD_SIZE, json_string_value(json));
    return sg_text_trim(word);
}

static bool as_number(const json_t *json, double *number)
{
    *number = json_number_value(json);
    if (json_is_number(json)) return true;
    char word[WORD_SIZE];
    const char *text = as_word(json, word);
    // Word processors turn a hyphen into this minus sign.
    if (strncmp(word, "\xE2\x88\x92", 3) == 0) {
        word[2] = '-';
        text = word + 2;
    }
    return sg_parse_number(text, number);
}

static bool as_degrees(const json_t *json, double *radians)
{
    static const char *const units[] = {"degrees", "deg", "\xC2\xB0"};
    char word[WORD_SIZE];
    as_word(json, word);
    for (size_t i = 0; i < SAGE_COUNT(units); i++) {
        const size_t length = strlen(word), unit = strlen(units[i]);
        if (length <= unit || !sg_word_equal(word + length - unit, units[i])) continue;
        word[length - unit] = '\0';
        if (!sg_parse_number(sg_text_trim(word), radians)) return false;
        *radians *= SAGE_PI / 180;
        return true;
    }
    return false;
}

static bool as_color(const json_t *json, uint32_t *rgba)
{
    char word[WORD_SIZE];
    const char *text = as_word(json, word);
    const size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 6 && digits != 8) || text[digits + 1]) return false;
    *rgba = (uint32_t)strtoul(text + 1, NULL, 16);
    if (digits == 6) *rgba = *rgba << 8 | 0xFFU;
    return true;
}

static bool read_flag(const spot *at, bool *flag)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    char word[WORD_SIZE];
    const char *text = as_word(at->json, word);
    for (size_t i = 0; i < SAGE_COUNT(words); i++) {
        if (!sg_word_equal(text, words[i])) continue;
        *flag = i % 2;
        return true;
    }
    double number;
    if (!as_number(at->json, &number) || (number != 0 && number != 1))
        return must_be(at, "true, false, 1 or 0");
    *flag = number == 1;
    return true;
}

static bool as_integer(const json_t *json, bool *negative, uint64_t *magnitude)
{
    if (json_is_integer(json)) {
        const int64_t value = json_integer_value(json);
        *negative = value < 0;
        *magnitude = *negative ? 0 - (uint64_t)value : (uint64_t)value;
        return true;
    }
    // Digits are read as they are, since a double cannot hold every 64-bit integer.
    char word[WORD_SIZE];
    const char *digits = as_word(json, word);
    *negative = *digits == '-';
    digits += *digits == '-' || *digits == '+';
    if (*digits >= '0' && *digits <= '9') {
        char *end = NULL;
        errno = 0;
        *magnitude = strtoull(digits, &end, digits[1] == 'x' || digits[1] == 'X' ? 16 : 10);
        if (!*end) return errno == 0;
    }
    double number;
    if (!as_number(json, &number) || number != floor(number) || fabs(number) > 0x1p53) return false;
    *negative = number < 0;
    *magnitude = (uint64_t)fabs(number);
    return true;
}

static bool read_integer(const spot *at, uint32_t size, bool is_signed, void *value)
{
    const uint64_t most = UINT64_MAX >> (64 - 8 * size + is_signed);
    const uint64_t most_negative = is_signed ? most + 1 : 0;
    bool negative = false;
    uint64_t magnitude = 0;
    uint32_t rgba;
    if (size == sizeof rgba && !is_signed && as_color(at->json, &rgba))
        magnitude = rgba;
    else if (!as_integer(at->json, &negative, &magnitude) || magnitude > (negative ? most_negative : most))
        return must_be(at, "a whole number from %s%" PRIu64 " to %" PRIu64, is_signed ? "-" : "",
                       most_negative, most);
    const uint64_t bits = negative ? 0 - magnitude : magnitude;
    memcpy(value, &bits, size); // every target is little-endian
    return true;
}

static bool read_id(const spot *at, sage_id *id)
{
    sg_json_reading *reading = at->reading;
    if (!reading->name_entity) return read_integer(at, sizeof *id, false, id);
    if (!json_is_string(at->json)) return must_be(at, "the name of an entity");
    return reading->name_entity(reading->user, at->origin, json_string_value(at->json), id, &reading->error);
}

static bool read_real(const spot *at, bool single, void *value)
{
    double number;
    if (!as_number(at->json, &number) && !as_degrees(at->json, &number)) {
        const bool comma = json_is_string(at->json) && strchr(json_string_value(at->json), ',');
        return must_be(at, comma ? "a number with no comma, such as 1250 or 2.5" : "a number");
    }
    const bool overflows = single && isfinite(number) && fabs(number) >= 0x1.ffffffp127;
    if (overflows || (!isfinite(number) && !at->reading->allow_non_finite))
        return must_be(at, "a finite number");
    if (single)
        *(float *)value = (float)number;
    else
        *(double *)value = number;
    return true;
}

// How much of every name is a prefix such as "SAGE_MOTION_".
static size_t shared_prefix(const sage_enumerator *names)
{
    size_t prefix = 0;
    for (size_t at = 0; names[0].name[at]; at++) {
        for (const sage_enumerator *other = names; other->name; other++)
            if (other->name[at] != names[0].name[at]) return prefix;
        if (names[0].name[at] == '_') prefix = at + 1;
    }
    return prefix;
}

static bool read_enum(const spot *at, const sage_enumerator *names, void *value)
{
    char word[WORD_SIZE];
    const char *text = as_word(at->json, word);
    const size_t prefix = shared_prefix(names);
    const sage_enumerator *found = NULL;
    for (const sage_enumerator *item = names; item->name; item++)
        if (strcmp(text, item->name) == 0 ||
            (!found && (sg_word_equal(text, item->name) || sg_word_equal(text, item->name + prefix))))
            found = item;
    if (found) {
        memcpy(value, &found->value, sizeof found->value);
        return true;
    }
    sg_choices choices = {.typed = text};
    for (const sage_enumerator *item = names; item->name; item++)
        sg_choices_add(&choices, item->name + prefix);
    return must_be(at, "one of %s", sg_choices_text(&choices));
}

static bool read_string(const spot *at, char *value, uint32_t size)
{
    const json_t *bytes = json_object_get(at->json, "bytes");
    if (json_is_array(bytes) && json_array_size(bytes) < size) {
        const spot list = {at->reading, at, "bytes", 0, bytes, bytes};
        memset(value, 0, size);
        return read_field(&list, &(sage_field){.type = &sage_type_of_uint8_t, .size = 1, .count = size},
                          value);
    }
    char brief[SG_JSON_BRIEF_SIZE];
    const char *text = json_string_value(at->json);
    const double number = json_number_value(at->json);
    if (json_is_real(at->json) && number == floor(number) && fabs(number) < 1e15) {
        snprintf(brief, sizeof brief, "%.0f", number);
        text = brief;
    } else if (json_is_number(at->json)) {
        text = sg_json_brief(at->json, brief);
    }
    if (!text) return must_be(at, "text");
    if (strlen(text) >= size) return must_be(at, "text of at most %" PRIu32 " bytes", size - 1);
    strncpy(value, text, size);
    return true;
}

static const sage_field *find_member(const sage_field *fields, const char *key)
{
    for (const sage_field *field = fields; field && field->name; field++)
        if (strcmp(key, field->name) == 0) return field;
    for (const sage_field *field = fields; field && field->name; field++)
        if (sg_word_equal(key, field->name)) return field;
    return NULL;
}

static bool skip_unknown_key(const spot *at, const sage_field *fields)
{
    char path[200];
    write_path(at, path, sizeof path);
    if (at->reading->dropped) {
        at->reading->dropped(at->reading->user, path);
        return true;
    }
    sg_choices choices = {.typed = at->name};
    for (const sage_field *field = fields; field && field->name; field++)
        sg_choices_add(&choices, field->name);
    at->reading->culprit = at->origin;
    sage_error_set(&at->reading->error, SAGE_ERROR_NOT_FOUND, "unknown key \"%s\"; the keys there are %s",
                   path, sg_choices_text(&choices));
    return false;
}

static bool is_repeated(const json_t *mapping, const sage_field *fields, const char *key)
{
    const char *other;
    json_t *json;
    json_object_foreach ((json_t *)mapping, other, json)
        if (other != key && find_member(fields, other) == find_member(fields, key)) return true;
    return false;
}

static bool refuse_repeat(const spot *at)
{
    char path[200];
    write_path(at, path, sizeof path);
    at->reading->culprit = at->origin;
    sage_error_set(&at->reading->error, SAGE_ERROR_INVALID,
                   "%s is given twice, spelled in two ways; remove one", path);
    return false;
}

static bool read_members(const spot *at, const sage_field *fields, void *value)
{
    if (!json_is_object(at->json)) return must_be(at, "a mapping of keys to values");
    const char *key;
    json_t *json;
    json_object_foreach ((json_t *)at->json, key, json) {
        const spot member = {.reading = at->reading, .outer = at, .name = key, .json = json, .origin = json};
        const sage_field *field = find_member(fields, key);
        // Two spellings of one key would leave the outcome to their order.
        if (field && strcmp(key, field->name) != 0 && is_repeated(at->json, fields, key))
            return refuse_repeat(&member);
        if (!(field ? read_field(&member, field, value) : skip_unknown_key(&member, fields))) return false;
    }
    return true;
}

json_t *sg_json_as_list(const json_t *json)
{
    static const char separators[] = " \t\r\n,;[]()";
    if (json_is_array(json)) return json_incref((json_t *)json);
    if (!json_is_string(json)) return json_pack("[O]", json);
    json_t *list = json_array();
    for (const char *text = json_string_value(json); list && *(text += strspn(text, separators));) {
        const size_t length = strcspn(text, separators);
        if (json_array_append_new(list, json_stringn(text, length)) != 0) {
            json_decref(list);
            list = NULL;
        }
        text += length;
    }
    return list;
}

// From `least` to `field->count` items.
static bool read_items(const spot *at, const sage_field *field, size_t least, char *values)
{
    json_t *list = sg_json_as_list(at->json);
    if (!list) {
        sage_error_set(&at->reading->error, SAGE_ERROR_MEMORY, "out of memory");
        return false;
    }
    size_t count = json_array_size(list);
    if (count > field->count && !least && at->reading->drop_surplus) {
        count = field->count;
        skip_unknown_key(&(spot){.reading = at->reading, .outer = at, .index = count}, NULL);
    }
    bool good =
        (count >= least && count <= field->count) ||
        must_be(at, least ? "a list of %" PRIu32 " numbers" : "a list of at most %" PRIu32, field->count);
    const sage_field one = {.type = field->type, .size = field->size};
    for (size_t i = 0; good && i < count; i++) {
        const json_t *json = json_array_get(list, i);
        const spot item = {at->reading, at, NULL, i, json, list == at->json ? json : at->origin};
        good = read_field(&item, &one, values + i * field->size);
    }
    json_decref(list);
    return good;
}

static bool read_angles(const spot *at, sage_quat *rotation)
{
    static const sage_field fields[] = {{"yaw", &sage_type_of_float, 0, sizeof(float), 0},
                                        {"pitch", &sage_type_of_float, sizeof(float), sizeof(float), 0},
                                        {"roll", &sage_type_of_float, 2 * sizeof(float), sizeof(float), 0},
                                        {0}};
    float angles[3] = {0};
    if (!read_members(at, fields, angles)) return false;
    *rotation = sage_quat_from_euler(angles[0], angles[1], angles[2]);
    return true;
}

static float linear_from_srgb(double value)
{
    return (float)(value <= 0.04045 ? value / 12.92 : sage_pow((value + 0.055) / 1.055, 2.4));
}

static bool read_vector(const spot *at, const sage_type *type, void *value)
{
    const uint32_t count = type->size / sizeof(float);
    const bool rotation = type->kind == SAGE_KIND_QUAT;
    if (json_is_object(at->json)) {
        const char *key = json_object_iter_key(json_object_iter((json_t *)at->json));
        return rotation && key && !find_member(type->fields, key) ? read_angles(at, value)
                                                                  : read_members(at, type->fields, value);
    }
    if (rotation && json_is_array(at->json) && json_array_size(at->json) == 3)
        return must_be(at, "a quaternion [x, y, z, w], or angles such as {yaw: 90 deg, pitch: 0, roll: 0}");
    uint32_t rgba;
    if (count >= 3 && !rotation && as_color(at->json, &rgba)) {
        float color[4] = {0, 0, 0, (float)(rgba & 0xFFU) / 255};
        for (unsigned i = 0; i < 3; i++)
            color[i] = linear_from_srgb((double)(rgba >> (24 - 8 * i) & 0xFFU) / 255);
        memcpy(value, color, type->size);
        return true;
    }
    const sage_field numbers = {.type = &sage_type_of_float, .size = sizeof(float), .count = count};
    return read_items(at, &numbers, count, value);
}

static bool read_members_in_order(const spot *at, const sage_field *fields, void *value)
{
    size_t count = 0;
    while (fields[count].name) count++;
    if (json_array_size(at->json) != count) return must_be(at, "a list of %zu", count);
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(at->json, i);
        if (!read_field(&(spot){at->reading, at, NULL, i, json, json}, &fields[i], value)) return false;
    }
    return true;
}

static bool is_point(const sage_field *fields)
{
    size_t count = 0;
    for (; fields && fields[count].name; count++)
        if (count == 4 || fields[count].name[0] != "xyzw"[count] || fields[count].name[1]) return false;
    return count >= 2;
}

// The structs that stand for TypeScript's arrays and optional values are typed as those are: see FORMS in
// web/core/src/native/values.ts. A save has their members.
static bool read_struct(const spot *at, const sage_type *type, void *value)
{
    const sage_field *fields = type->fields;
    const char *form = type->name && strncmp(type->name, "ts:", 3) == 0 ? type->name + 3 : "";
    if (!*form || json_object_get(at->json, fields[0].name))
        return json_is_array(at->json) && is_point(fields) ? read_members_in_order(at, fields, value)
                                                           : read_members(at, fields, value);
    if (strcmp(form, "tuple") == 0) return read_members_in_order(at, fields, value);
    if (strcmp(form, "box") == 0) return read_field(at, &fields[0], value);
    const bool blank = json_is_null(at->json) || (json_is_string(at->json) && !json_string_length(at->json));
    if (strcmp(form, "list") == 0) {
        if (!blank && !json_is_array(at->json)) return must_be(at, "a list");
        *(uint32_t *)value = (uint32_t)json_array_size(at->json);
    } else {
        *(bool *)value = !blank;
    }
    return blank || read_field(at, &fields[1], value);
}

static bool read_field(const spot *at, const sage_field *field, void *base)
{
    void *value = (char *)base + field->offset;
    if (field->count) return read_items(at, field, 0, value);
    switch (field->type->kind) {
    case SAGE_KIND_STRUCT: return read_struct(at, field->type, value);
    case SAGE_KIND_BOOL: return read_flag(at, value);
    case SAGE_KIND_I8:
    case SAGE_KIND_I16:
    case SAGE_KIND_I32:
    case SAGE_KIND_I64: return read_integer(at, field->size, true, value);
    case SAGE_KIND_U8:
    case SAGE_KIND_U16:
    case SAGE_KIND_U32:
    case SAGE_KIND_U64: return read_integer(at, field->size, false, value);
    case SAGE_KIND_ID: return read_id(at, value);
    case SAGE_KIND_F32:
    case SAGE_KIND_F64: return read_real(at, field->type->kind == SAGE_KIND_F32, value);
    case SAGE_KIND_ENUM: return read_enum(at, field->type->enumerators, value);
    case SAGE_KIND_STRING: return read_string(at, value, field->size);
    default: return read_vector(at, field->type, value);
    }
}

bool sg_value_from_json(const sage_field *field, void *base, const json_t *json, const char *name,
                        sg_json_reading *reading)
{
    const spot at = {.reading = reading, .name = name, .json = json, .origin = json};
    return read_field(&at, field, base);
}
