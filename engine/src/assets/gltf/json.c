// From JSON to cgltf's structs, a slice at a time. cgltf_parse does it all in one call, so this compiles
// cgltf and drives the parts of that call: the text without its long lists first, and then their items in
// runs.
#include "assets/gltf/loader.h"

#include "util/c_locale.h"

#define CGLTF_IMPLEMENTATION
#include <cgltf.h>

enum { RUN_BYTES = 1 << 16, SCAN_BYTES = 1 << 18, WORK_A_BYTE = 4 };

// The lists that grow with a level.
enum { NODES, MESHES, ACCESSORS, VIEWS, LISTS };
static const char *const list_names[LISTS] = {"nodes", "meshes", "accessors", "bufferViews"};

typedef struct list {
    size_t kind;
    size_t start, end; // between its brackets
    size_t count, parsed;
} list;

// Whole items of one list.
typedef struct run {
    list *list;
    size_t start, end;
} run;

struct sg_gltf_json {
    list lists[LISTS]; // in the order of the text
    size_t list_count;
    run *runs;
    jsmntok_t *tokens;
    size_t token_room;

    // Of the scan.
    size_t at, depth, commas, key, key_end, run_start;
    list *open;
};

// ---- Finding the lists ----

static void open_list(sg_gltf *loader, sg_gltf_json *scan)
{
    const size_t length = scan->key_end - scan->key;
    for (size_t kind = 0; kind < LISTS; kind++) {
        if (strlen(list_names[kind]) != length ||
            memcmp(loader->json + scan->key, list_names[kind], length) != 0)
            continue;
        // cgltf refuses a second list of the same name.
        for (size_t i = 0; i < scan->list_count; i++)
            if (scan->lists[i].kind == kind) return;
        scan->open = &scan->lists[scan->list_count++];
        *scan->open = (list){.kind = kind, .start = scan->at + 1};
        scan->run_start = scan->at + 1;
    }
}

static void end_run(sg_gltf *loader, sg_gltf_json *scan)
{
    scan->runs[loader->run_count++] = (run){scan->open, scan->run_start, scan->at};
    scan->open->end = scan->run_start = scan->at;
}

// cgltf turns the two bytes "{}" into a struct of hundreds, so every list is counted before it runs.
static bool count_comma(sg_gltf *loader, sg_gltf_json *scan)
{
    if (scan->open && scan->at - scan->run_start >= RUN_BYTES) end_run(loader, scan);
    const size_t length = scan->key_end - scan->key;
    return ++scan->commas < SAGE_MAX_MODEL_NODES ||
           sg_gltf_fail(loader, SAGE_ERROR_LIMIT, "it has more %.*s than the limit of %d",
                        (int)(length < SAGE_NAME_SIZE ? length : SAGE_NAME_SIZE), loader->json + scan->key,
                        SAGE_MAX_MODEL_NODES);
}

static void skip_string(const sg_gltf *loader, sg_gltf_json *scan)
{
    const size_t start = scan->at + 1;
    size_t at = start;
    while (at < loader->json_size && loader->json[at] != '"') at += loader->json[at] == '\\' ? 2 : 1;
    if (scan->depth == 1) scan->key = start, scan->key_end = at, scan->commas = 0;
    scan->at = at;
}

bool sg_gltf_find_lists(sg_gltf *loader)
{
    const size_t size = loader->json_size;
    if (!loader->slices) {
        if (!(loader->slices = sg_gltf_scratch(loader, 1, sizeof *loader->slices)) ||
            !(loader->slices->runs = sg_gltf_scratch(loader, size / RUN_BYTES + LISTS, sizeof(run))))
            return false;
    }
    sg_gltf_json *scan = loader->slices;
    const size_t from = scan->at;
    for (; scan->at < size && scan->at - from < SCAN_BYTES; scan->at++) {
        const char letter = loader->json[scan->at];
        if (letter == '"') {
            skip_string(loader, scan);
        } else if (letter == '[' || letter == '{') {
            if (scan->depth == 1 && letter == '[') open_list(loader, scan);
            if (scan->depth++ == 2 && scan->open) scan->open->count++;
        } else if (letter == ']' || letter == '}') {
            if (--scan->depth == 1 && scan->open) end_run(loader, scan), scan->open = NULL;
            if (scan->depth == 0) return true;
        } else if (letter == ',' && scan->depth == 2 && !count_comma(loader, scan)) {
            return false;
        }
    }
    loader->work += scan->at - from;
    if (scan->at < size) return sg_gltf_pause(loader, (float)scan->at / (float)size);
    return !scan->open || sg_gltf_diagnose(loader);
}

// ---- Parsing. These give false for text that cgltf refuses. ----

// Of the text from `start` to `end`, without what is inside `skipped`. Only counts if `tokens` is NULL.
static int tokenize(const sg_gltf *loader, size_t start, size_t end, const list *skipped,
                    size_t skipped_count, jsmntok_t *tokens, size_t room)
{
    jsmn_parser parser;
    jsmn_init(&parser);
    parser.pos = (unsigned)start;
    int counted = 0;
    for (const list *next = skipped; next < skipped + skipped_count; next++) {
        const int result = jsmn_parse(&parser, loader->json, next->start, tokens, room);
        if (parser.pos != next->start || (result < 0 && result != JSMN_ERROR_PART)) return -1;
        if (!tokens) counted += result;
        parser.pos = (unsigned)next->end;
    }
    const int result = jsmn_parse(&parser, loader->json, end, tokens, room);
    return result < 0 || (end < loader->json_size && parser.pos != end) ? -1 : counted + result;
}

// Leaves the tokens in `slices`, and gives their count, or -1.
static int read_tokens(sg_gltf *loader, size_t start, size_t end, size_t skipped_count)
{
    sg_gltf_json *slices = loader->slices;
    const int count = tokenize(loader, start, end, slices->lists, skipped_count, NULL, 0);
    if (count < 0) return -1;
    if ((size_t)count >= slices->token_room) {
        slices->token_room = (size_t)count + RUN_BYTES / 8;
        if (!(slices->tokens = sg_gltf_scratch_unset(loader, slices->token_room, sizeof(jsmntok_t))))
            return -1;
    }
    const int made =
        tokenize(loader, start, end, slices->lists, skipped_count, slices->tokens, (size_t)count);
    // cgltf relies on this to stop at the end.
    if (made >= 0) slices->tokens[made] = (jsmntok_t){.type = JSMN_UNDEFINED};
    return made;
}

#define MAKE_ROOM(member)                 \
    (data->member##_count = items->count, \
     data->member = sg_gltf_scratch_unset(loader, items->count, sizeof *data->member))

static bool make_list(sg_gltf *loader, const list *items)
{
    cgltf_data *data = loader->data;
    switch (items->kind) {
    case NODES: return MAKE_ROOM(nodes) != NULL;
    case MESHES: return MAKE_ROOM(meshes) != NULL;
    case ACCESSORS: return MAKE_ROOM(accessors) != NULL;
    default: return MAKE_ROOM(buffer_views) != NULL;
    }
}

static bool parse_root(sg_gltf *loader, cgltf_options *options, size_t unused)
{
    (void)unused;
    const sg_gltf_json *slices = loader->slices;
    if (read_tokens(loader, 0, loader->json_size, slices->list_count) <= 0 ||
        !(loader->data = sg_gltf_scratch(loader, 1, sizeof *loader->data)))
        return false;
    *loader->data = (cgltf_data){.file_type = cgltf_file_type_gltf,
                                 .json = loader->json,
                                 .json_size = loader->json_size,
                                 .bin = loader->binary,
                                 .bin_size = loader->binary_size,
                                 .memory = options->memory};
    if (cgltf_parse_json_root(options, slices->tokens, 0, (const uint8_t *)loader->json, loader->data) < 0)
        return false;
    size_t bytes = loader->json_size;
    for (const list *items = slices->lists; items < slices->lists + slices->list_count; items++) {
        if (!make_list(loader, items)) return false;
        bytes -= items->end - items->start;
    }
    loader->work += bytes * WORK_A_BYTE;
    return true;
}

#define ZEROED(member) memset(&data->member[index], 0, sizeof *data->member)

// Gives the token after the item, or a negative number.
static int parse_item(sg_gltf *loader, cgltf_options *options, list *items, int token)
{
    const jsmntok_t *tokens = loader->slices->tokens;
    const uint8_t *json = (const uint8_t *)loader->json;
    cgltf_data *data = loader->data;
    if (items->parsed == items->count) return -1;
    const size_t index = items->parsed++;
    switch (items->kind) {
    case NODES: return cgltf_parse_json_node(options, tokens, token, json, ZEROED(nodes));
    case MESHES: return cgltf_parse_json_mesh(options, tokens, token, json, ZEROED(meshes));
    case ACCESSORS: return cgltf_parse_json_accessor(options, tokens, token, json, ZEROED(accessors));
    default: return cgltf_parse_json_buffer_view(options, tokens, token, json, ZEROED(buffer_views));
    }
}

static bool parse_run(sg_gltf *loader, cgltf_options *options, size_t index)
{
    const run *part = &loader->slices->runs[index];
    const int count = read_tokens(loader, part->start, part->end, 0);
    int token = 0;
    while (token >= 0 && token < count) token = parse_item(loader, options, part->list, token);
    loader->work += (part->end - part->start) * WORK_A_BYTE;
    return count >= 0 && token == count &&
           (part->end < part->list->end || part->list->parsed == part->list->count);
}

static bool link_items(sg_gltf *loader, cgltf_options *options, size_t unused)
{
    (void)options, (void)unused;
    loader->work += loader->json_size / 8;
    return cgltf_fixup_pointers(loader->data) >= 0;
}

typedef bool parser(sg_gltf *loader, cgltf_options *options, size_t index);

static bool call_with_escape(sg_gltf *loader, parser *parse, size_t index)
{
    if (setjmp(loader->escape)) return false;
    cgltf_options options = sg_gltf_options(loader);
    return parse(loader, &options, index);
}

static bool call_cgltf(sg_gltf *loader, parser *parse, size_t index)
{
    // cgltf reads numbers with atof, which follows the program's locale.
    const locale_t before = sg_enter_c_locale();
    loader->parsing = true;
    const bool parsed = call_with_escape(loader, parse, index);
    loader->parsing = false;
    sg_leave_c_locale(before);
    return loader->error.status == SAGE_OK && (parsed || sg_gltf_diagnose(loader));
}

bool sg_gltf_parse_root(sg_gltf *loader)
{
    return call_cgltf(loader, parse_root, 0);
}

bool sg_gltf_parse_run(sg_gltf *loader, size_t index)
{
    return call_cgltf(loader, parse_run, index);
}

bool sg_gltf_link_items(sg_gltf *loader)
{
    return call_cgltf(loader, link_items, 0);
}
