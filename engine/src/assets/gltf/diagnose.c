// A second, slower look at JSON that cgltf refused or may have misread, to find the place and the cause.
#include "assets/gltf/loader.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Paths in a glTF, where "*" is every item of a list or object.
typedef struct rule {
    const char *location;
    const char *list; // that the number there is an index into
    size_t numbers;   // or how many numbers must be there
} rule;

static const rule rules[] = {
    {"scene", "scenes", 0},
    {"scenes/*/nodes/*", "nodes", 0},
    {"nodes/*/children/*", "nodes", 0},
    {"nodes/*/mesh", "meshes", 0},
    {"nodes/*/skin", "skins", 0},
    {"nodes/*/camera", "cameras", 0},
    {"nodes/*/extensions/KHR_lights_punctual/light", "lights", 0},
    {"nodes/*/translation", NULL, 3},
    {"nodes/*/rotation", NULL, 4},
    {"nodes/*/scale", NULL, 3},
    {"nodes/*/matrix", NULL, 16},
    {"meshes/*/primitives/*/attributes/*", "accessors", 0},
    {"meshes/*/primitives/*/targets/*/*", "accessors", 0},
    {"meshes/*/primitives/*/indices", "accessors", 0},
    {"meshes/*/primitives/*/material", "materials", 0},
    {"accessors/*/bufferView", "bufferViews", 0},
    {"accessors/*/sparse/*/bufferView", "bufferViews", 0},
    {"bufferViews/*/buffer", "buffers", 0},
    {"images/*/bufferView", "bufferViews", 0},
    {"textures/*/source", "images", 0},
    {"textures/*/sampler", "samplers", 0},
    {"materials/*/*/index", "textures", 0},
    {"materials/*/pbrMetallicRoughness/*/index", "textures", 0},
    {"materials/*/pbrMetallicRoughness/baseColorFactor", NULL, 4},
    {"materials/*/emissiveFactor", NULL, 3},
    {"materials/*/extensions/*/*/index", "textures", 0},
    {"skins/*/joints/*", "nodes", 0},
    {"skins/*/skeleton", "nodes", 0},
    {"skins/*/inverseBindMatrices", "accessors", 0},
    {"animations/*/samplers/*/input", "accessors", 0},
    {"animations/*/samplers/*/output", "accessors", 0},
    {"animations/*/channels/*/target/node", "nodes", 0},
    {"animations/*/channels/*/sampler", "samplers", 0},
};

typedef struct search {
    sg_gltf *loader;
    const json_t *root;
    const rule *rule;
    char location[160];
} search;

static bool holds_numbers(const json_t *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!json_is_number(json_array_get(list, i))) return false;
    return json_array_size(list) == count;
}

// `owner` is the item of a top-level list that the value is in.
static bool check_value(search *at, const json_t *value, const json_t *owner)
{
    if (!at->rule->list)
        return holds_numbers(value, at->rule->numbers) ||
               sg_gltf_fail(at->loader, SAGE_ERROR_CORRUPT, "%s must be a list of %zu numbers",
                            at->location + 1, at->rule->numbers);
    const json_t *holder = at->root;
    if (strcmp(at->rule->list, "lights") == 0)
        holder = json_object_get(json_object_get(at->root, "extensions"), "KHR_lights_punctual");
    if (strcmp(at->rule->location, "animations/*/channels/*/sampler") == 0) holder = owner;
    const size_t count = json_array_size(json_object_get(holder, at->rule->list));
    const double index = json_number_value(value);
    if (!json_is_number(value) || index != floor(index))
        return sg_gltf_fail(at->loader, SAGE_ERROR_CORRUPT, "%s must be a whole number", at->location + 1);
    return (index >= 0 && index < (double)count) ||
           sg_gltf_fail(at->loader, SAGE_ERROR_CORRUPT,
                        "%s is %.15g, which is out of range: there are %zu %s", at->location + 1, index,
                        count, at->rule->list);
}

static bool walk(search *at, json_t *value, const json_t *owner, const char *rest, size_t length)
{
    if (!*rest) return check_value(at, value, owner);
    const size_t segment = strcspn(rest, "/");
    const char *next = rest + segment + (rest[segment] == '/');
    const bool every = rest[0] == '*';
    char *end = at->location + length;
    const size_t room = sizeof at->location - length;
    for (size_t i = 0; every && i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        snprintf(end, room, "[%zu]", i);
        if (!walk(at, item, owner ? owner : item, next, strlen(at->location))) return false;
    }
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        const char *key = json_object_iter_key(member);
        if (every ? strcmp(key, "extras") == 0 : strlen(key) != segment || memcmp(key, rest, segment) != 0)
            continue;
        snprintf(end, room, ".%s", key);
        if (!walk(at, json_object_iter_value(member), owner, next, strlen(at->location))) return false;
    }
    return true;
}

// Keys by what they hold, wherever they are, each between spaces.
static const char lists_of_objects[] =
    " accessors animations bufferViews buffers cameras channels images lights materials meshes "
    "primitives samplers scenes skins targets textures ";
static const char lists[] = " nodes children joints weights min max extensionsUsed extensionsRequired ";
static const char objects[] =
    " asset attributes extensions sparse values target perspective orthographic pbrMetallicRoughness "
    "baseColorTexture metallicRoughnessTexture normalTexture occlusionTexture emissiveTexture ";
static const char texts[] = " name uri version generator copyright mimeType ";

static bool is_among(const char *keys, const char *key)
{
    char word[SAGE_NAME_SIZE];
    snprintf(word, sizeof word, " %s ", key);
    return strstr(keys, word) != NULL;
}

static bool check_required(search *at, const json_t *object, const char *key, size_t depth)
{
    static const struct {
        const char *holder, *key;
        size_t depth;
    } required[] = {{"bufferViews", "buffer", 1}, {"samplers", "input", 2},   {"samplers", "output", 2},
                    {"channels", "sampler", 2},   {"sparse", "indices", 2},   {"sparse", "values", 2},
                    {"indices", "bufferView", 3}, {"values", "bufferView", 3}};
    for (size_t i = 0; i < SAGE_COUNT(required); i++)
        if (required[i].depth == depth && strcmp(key, required[i].holder) == 0 &&
            !json_object_get(object, required[i].key))
            return sg_gltf_fail(at->loader, SAGE_ERROR_CORRUPT, "%s has no \"%s\"", at->location + 1,
                                required[i].key);
    return true;
}

static bool must_be(search *at, const char *kind)
{
    return sg_gltf_fail(at->loader, SAGE_ERROR_CORRUPT, "%s must be %s",
                        at->location[0] ? at->location + 1 : "the JSON", kind);
}

// `value` is an object under `key`, or in a list there, and `depth` keys down.
static bool check_types(search *at, json_t *value, const char *key, size_t depth)
{
    if (!json_is_object(value)) return must_be(at, "an object");
    if (!check_required(at, value, key, depth)) return false;
    const size_t length = strlen(at->location);
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member) {
        if (strcmp(name, "extras") == 0) continue;
        snprintf(at->location + length, sizeof at->location - length, ".%s", name);
        const bool holds_objects =
            is_among(lists_of_objects, name) || (depth == 0 && strcmp(name, "nodes") == 0);
        if ((holds_objects || is_among(lists, name)) && !json_is_array(member)) return must_be(at, "a list");
        if (is_among(texts, name) && !json_is_string(member)) return must_be(at, "a string");
        if ((json_is_object(member) || is_among(objects, name)) && !check_types(at, member, name, depth + 1))
            return false;
        const size_t end = strlen(at->location);
        for (size_t i = 0; holds_objects && i < json_array_size(member); i++) {
            snprintf(at->location + end, sizeof at->location - end, "[%zu]", i);
            if (!check_types(at, json_array_get(member, i), name, depth + 1)) return false;
        }
    }
    return true;
}

// Every index is known to be in range by now.
static bool check_parents(sg_gltf *loader, const json_t *root)
{
    const json_t *nodes = json_object_get(root, "nodes"), *scenes = json_object_get(root, "scenes");
    size_t *parents = sg_gltf_scratch(loader, json_array_size(nodes), sizeof *parents); // counted from 1
    if (!parents) return false;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *children = json_object_get(json_array_get(nodes, i), "children");
        for (size_t c = 0; c < json_array_size(children); c++) {
            const size_t child = (size_t)json_number_value(json_array_get(children, c));
            if (parents[child])
                return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                                    "nodes[%zu] is a child of both nodes[%zu] and nodes[%zu]: a node has one "
                                    "parent, and there may be no cycle",
                                    child, parents[child] - 1, i);
            parents[child] = i + 1;
        }
    }
    for (size_t i = 0; i < json_array_size(scenes); i++) {
        const json_t *roots = json_object_get(json_array_get(scenes, i), "nodes");
        for (size_t r = 0; r < json_array_size(roots); r++) {
            const size_t node = (size_t)json_number_value(json_array_get(roots, r));
            if (parents[node])
                return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                                    "nodes[%zu] is a root of scenes[%zu] but also a child of nodes[%zu]: a "
                                    "root has no parent, and there may be no cycle",
                                    node, i, parents[node] - 1);
        }
    }
    return true;
}

static bool check_rules(sg_gltf *loader, json_t *root)
{
    for (size_t i = 0; i < SAGE_COUNT(rules); i++) {
        search at = {.loader = loader, .root = root, .rule = &rules[i]};
        if (!walk(&at, root, NULL, rules[i].location, 0)) return false;
    }
    return true;
}

bool sg_gltf_diagnose(sg_gltf *loader)
{
    json_error_t problem;
    json_t *root = json_loadb(loader->json, loader->json_size, JSON_ALLOW_NUL, &problem);
    if (!root)
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "it is not valid glTF: JSON line %d, column %d: %s",
                            problem.line, problem.column, problem.text);
    const char *version = json_string_value(json_object_get(json_object_get(root, "asset"), "version"));
    const bool fine = !version || sg_gltf_check_version(loader, version);
    if (fine && check_rules(loader, root) && check_types(&(search){.loader = loader}, root, "", 0) &&
        check_parents(loader, root))
        sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                     "it is JSON but not valid glTF: a property is missing, repeated or of the wrong type");
    json_decref(root);
    return false;
}

// `end` is the closing quote of a key.
static bool names_an_index(const char *json, const char *end)
{
    const char *start = end;
    while (start > json && start[-1] != '"') start--;
    const size_t length = (size_t)(end - start);
    if (length == 4 && memcmp(start, "name", 4) == 0) return false; // by far the commonest
    for (size_t i = 0; i < SAGE_COUNT(rules); i++) {
        const char *slash = strrchr(rules[i].location, '/'), *key = slash ? slash + 1 : rules[i].location;
        if (rules[i].list && strlen(key) == length && memcmp(key, start, length) == 0) return true;
    }
    return false;
}

// Whether a key that may be an index has anything but a few digits, a list or an object. It looks at the keys
// whose colons are from `from` to `to`.
static bool has_odd_index(const char *json, const char *end, const char *from, const char *to)
{
    for (const char *colon = from; (colon = memchr(colon, ':', (size_t)(to - colon))); colon++) {
        const char *quote = colon, *value = colon + 1;
        while (quote > json && (quote == colon || (unsigned char)*quote <= ' ')) quote--;
        while (value < end && (unsigned char)*value <= ' ') value++;
        const char *after = value;
        while (after < end && after - value < 9 && *after >= '0' && *after <= '9') after++;
        if (after == end || *value == '[' || *value == '{') continue;
        const bool plain = *after == ',' || *after == '}' || (unsigned char)*after <= ' ';
        if (!plain && *quote == '"' && names_an_index(json, quote)) return true;
    }
    return false;
}

bool sg_gltf_check_indices(sg_gltf *loader)
{
    const char *json = loader->json;
    bool odd = false;
    for (size_t from, to;
         !odd && sg_gltf_next_range(loader, &loader->checked, loader->json_size, &from, &to);)
        odd = has_odd_index(json, json + loader->json_size, json + from, json + to);
    if (!odd) return !loader->paused;
    json_t *root = json_loadb(loader->json, loader->json_size, JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, NULL);
    const bool fine = root ? check_rules(loader, root) : sg_gltf_diagnose(loader);
    json_decref(root);
    return fine;
}
