// Only the outer object and its lists are walked here. jansson parses each key, member and list item.
#include "saves/slices.h"

enum { ITEMS_FREED_A_FRAME = 2048 };

typedef struct text {
    const char *bytes;
    size_t at, size;
} text;

static bool at_end(text *in)
{
    for (; in->at < in->size; in->at++) {
        const char next = in->bytes[in->at];
        if (next != ' ' && next != '\n' && next != '\r' && next != '\t') return false;
    }
    return true;
}

static bool take(text *in, char wanted)
{
    if (at_end(in) || in->bytes[in->at] != wanted) return false;
    in->at++;
    return true;
}

// Parses up to the next separator that is outside all strings and brackets. NULL if that is no value.
static json_t *take_value(text *in)
{
    const size_t start = in->at;
    size_t end = start, depth = 0;
    for (bool quoted = false, escaped = false; end < in->size; end++) {
        const char next = in->bytes[end];
        if (quoted) {
            quoted = escaped || next != '"';
            escaped = !escaped && next == '\\';
        } else if (next == '"') {
            quoted = true;
        } else if (next == '{' || next == '[') {
            depth++;
        } else if (next == '}' || next == ']') {
            if (!depth--) break;
        } else if (!depth && (next == ',' || next == ':')) {
            break;
        }
    }
    in->at = end;
    return sg_json_parse(in->bytes + start, end - start, JSON_DECODE_ANY, &(sage_error){0});
}

// A whole member, or the opening of a list.
static bool begin_member(sg_save_parser *parser, text *in)
{
    json_t *key = take_value(in);
    const char *name = json_string_value(key);
    bool good = name && !json_object_get(parser->root, name) && take(in, ':');
    if (good) {
        const bool is_list = take(in, '[');
        json_t *value = is_list ? json_array() : take_value(in);
        good = json_object_set_new(parser->root, name, value) == 0;
        if (good && is_list && !take(in, ']')) parser->list = value;
    }
    json_decref(key);
    return good;
}

static bool take_item(sg_save_parser *parser, text *in)
{
    if (json_array_append_new(parser->list, take_value(in)) != 0) return false;
    if (take(in, ',')) return true;
    parser->list = NULL;
    return take(in, ']');
}

static bool end_member(sg_save_parser *parser, text *in)
{
    parser->done = !take(in, ',');
    return !parser->done || (take(in, '}') && at_end(in));
}

void sg_save_parser_advance(sg_save_parser *parser, const void *bytes, size_t size)
{
    text in = {bytes, parser->at, size};
    if (!parser->root && take(&in, '{')) parser->root = json_object();
    bool good = parser->root != NULL;
    while (good && !parser->done && in.at - parser->at < SG_SAVE_BYTES_A_FRAME) {
        good = parser->list ? take_item(parser, &in) : begin_member(parser, &in);
        if (good && !parser->list) good = end_member(parser, &in);
    }
    parser->at = in.at;
    if (good) return;
    json_decref(parser->root);
    *parser = (sg_save_parser){.done = true};
}

void sg_save_free_slice(json_t **root)
{
    // glibc merges small free blocks only when a large one is asked for. This list asks in each frame, or the
    // merging would all fall in one.
    json_t *share = json_array(), *member;
    size_t left = ITEMS_FREED_A_FRAME;
    const char *key;
    json_object_foreach (*root, key, member) {
        for (size_t count = json_array_size(member); left && count--; left--) {
            json_array_append(share, json_array_get(member, count));
            json_array_remove(member, count);
        }
    }
    json_decref(share);
    if (!left) return;
    json_decref(*root);
    *root = NULL;
}
