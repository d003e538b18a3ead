// Values described by field tables, to and from JSON. Custom properties and YAML are read this way too.
#ifndef SG_JSON_VALUE_H
#define SG_JSON_VALUE_H

#include <sage/bytes.h>
#include <sage/types.h>

#include <jansson.h>

// How to read, and what went wrong. Start from all zero.
typedef struct sg_json_reading {
    bool allow_non_finite;
    // Hears of each key that the type lacks, which is otherwise a failure.
    void (*dropped)(void *user, const char *path);
    // If set, entity ids are given as names, which this looks after. It returns false after filling `error`.
    bool (*name_entity)(void *user, const json_t *origin, const char *name, sage_id *id, sage_error *error);
    void *user;
    bool drop_surplus; // `dropped` also hears of a list longer than its array, whose end is left out

    const json_t *culprit; // the value at fault
    sage_error error;      // INVALID, NOT_FOUND for a key, or MEMORY
} sg_json_reading;

// Writes `json` over the field at `base + field->offset`, keeping what it does not mention. `name` is the
// field's, for messages. After a failure the field may be half written.
//
// Beside what sg_value_to_json writes, it takes what people type: any scalar as a string, a flag as 0, 1 or
// a word, an enum in any case and without its prefix, a vector as "1, 2, 3" or as {x, y, z}, a rotation as
// {yaw, pitch, roll}, an angle as "90 deg", and a colour as "#rrggbb" or "#rrggbbaa".
bool sg_value_from_json(const sage_field *field, void *base, const json_t *json, const char *name,
                        sg_json_reading *reading);

// Exact: an integer past 2^53 and a float that is not finite become strings, and a string that is not
// UTF-8 becomes {"bytes": [...]}. NULL if memory ran out.
json_t *sg_value_to_json(const sage_field *field, const void *base);

// A whole value of a type, as a field.
static inline sage_field sg_whole_field(const sage_type *type)
{
    return (sage_field){.name = "", .type = type, .size = type->size};
}

// A new reference to a list: `json` itself, the items of a string such as "1, 2, 3", or a lone value in a
// list. NULL if memory ran out.
json_t *sg_json_as_list(const json_t *json);

// Writes a value briefly, for messages.
enum { SG_JSON_BRIEF_SIZE = 80 };
const char *sg_json_brief(const json_t *json, char text[SG_JSON_BRIEF_SIZE]);

// Both keep the user's locale out of the numbers. The first fails with CORRUPT or MEMORY.
json_t *sg_json_parse(const void *bytes, size_t size, size_t flags, sage_error *error);
// Takes over `json`. NULL counts as running out of memory.
void sg_json_append(sage_writer *writer, json_t *json);

#endif
