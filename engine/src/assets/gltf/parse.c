// What comes before and after a file's JSON is parsed: its container, its version and its extensions.
#include "assets/gltf/loader.h"

#include <sage/bytes.h>

#include <string.h>

enum { CHUNK_JSON = 0x4E4F534A, CHUNK_BINARY = 0x004E4942 };

static const char *const supported_extensions[] = {
    "KHR_lights_punctual", "KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit", "KHR_mesh_quantization",           "KHR_texture_transform",
};

static bool starts_with(const sg_gltf *loader, const char *text)
{
    return loader->json_size >= strlen(text) && memcmp(loader->json, text, strlen(text)) == 0;
}

// Done here because cgltf cannot say what is wrong with a container.
static bool split_glb(sg_gltf *loader)
{
    sage_reader reader = {.data = (const uint8_t *)loader->json, .size = loader->json_size, .position = 4};
    const uint32_t version = sage_read_u32(&reader);
    const uint32_t length = sage_read_u32(&reader);
    if (reader.failed)
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the file is cut short inside its header");
    if (version != 2)
        return sg_gltf_fail(loader, SAGE_ERROR_UNSUPPORTED, "it is a GLB of version %u, and only 2 is read",
                            version);
    if (length > reader.size)
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the file is cut short: it has %zu of its %u bytes",
                            reader.size, length);
    loader->json = NULL;
    while (reader.position < length) {
        const size_t start = reader.position;
        const uint32_t size = sage_read_u32(&reader);
        const uint32_t kind = sage_read_u32(&reader);
        const void *bytes = sage_read_bytes(&reader, size);
        if (reader.failed)
            return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT,
                                "the chunk at byte %zu runs past the end of the file", start);
        if (kind == CHUNK_JSON && !loader->json) {
            loader->json = bytes;
            loader->json_size = size;
        } else if (kind == CHUNK_BINARY && !loader->binary) {
            loader->binary = bytes;
            loader->binary_size = size;
        }
    }
    return loader->json || sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the GLB has no JSON chunk");
}

// cgltf 1.12 refuses every real use of this extension, which we leave out anyway, so the key is spoiled
// in a copy of the text. Its mentions in the lists of extensions stay.
static bool hide_keys(sg_gltf *loader, size_t from, size_t to)
{
    static const char key[] = "\"EXT_mesh_gpu_instancing\"";
    const size_t length = sizeof key - 1, size = loader->json_size;
    for (size_t letter = from; letter < to; letter++) {
        const char *found = memchr(loader->json + letter, 'E', to - letter);
        if (!found) break;
        letter = (size_t)(found - loader->json);
        size_t next = letter - 1 + length;
        if (!letter || next >= size || memcmp(found - 1, key, length) != 0) continue;
        while (next + 1 < size && (unsigned char)loader->json[next] <= ' ') next++;
        if (loader->json[next] != ':') continue;
        if (!loader->own_json && !(loader->own_json = sg_arena_copy(
                                       &loader->scratch, &loader->source->allocator, loader->json, size)))
            return sg_gltf_fail(loader, SAGE_ERROR_MEMORY, "out of memory");
        loader->json = loader->own_json;
        loader->own_json[letter] = '_';
    }
    return true;
}

bool sg_gltf_hide_gpu_instancing(sg_gltf *loader)
{
    for (size_t from, to; sg_gltf_next_range(loader, &loader->searched, loader->json_size, &from, &to);)
        if (!hide_keys(loader, from, to)) return false;
    return !loader->paused;
}

bool sg_gltf_check_version(sg_gltf *loader, const char *version)
{
    return version[0] == '2' ||
           sg_gltf_fail(loader, SAGE_ERROR_UNSUPPORTED, "it is glTF %s, and only glTF 2 is read", version);
}

static bool supported(const char *extension)
{
    for (size_t i = 0; i < SAGE_COUNT(supported_extensions); i++)
        if (strcmp(extension, supported_extensions[i]) == 0) return true;
    return false;
}

bool sg_gltf_check_asset(sg_gltf *loader)
{
    const char *version = loader->data->asset.version;
    return version ? sg_gltf_check_version(loader, version)
                   : sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "it is not glTF: there is no asset.version");
}

bool sg_gltf_check_extensions(sg_gltf *loader)
{
    const cgltf_data *data = loader->data;
    for (size_t i = 0; i < data->extensions_required_count; i++)
        if (!supported(data->extensions_required[i]))
            return sg_gltf_fail(
                loader, SAGE_ERROR_UNSUPPORTED,
                "it requires the extension %s, which is not supported; export it without that",
                data->extensions_required[i]);
    for (size_t i = 0; i < data->extensions_used_count; i++)
        if (!supported(data->extensions_used[i]) &&
            !sg_gltf_warn(loader, "the extension %s is not supported, and is ignored",
                          data->extensions_used[i]))
            return false;
    return true;
}

bool sg_gltf_find_json(sg_gltf *loader)
{
    loader->warnings = sg_gltf_keep(loader, SG_GLTF_MOST_WARNINGS, sizeof *loader->warnings);
    if (!loader->warnings) return false;
    loader->model->view.warnings = loader->warnings;
    loader->json = loader->file.state.bytes;
    loader->json_size = loader->file.state.size;
    if (loader->json_size == 0) return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "the file is empty");
    if (starts_with(loader, "BLENDER"))
        return sg_gltf_fail(loader, SAGE_ERROR_UNSUPPORTED,
                            "it is a .blend file; use File > Export > glTF 2.0");
    if (starts_with(loader, "version https://git-lfs"))
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "it is a Git LFS pointer; run `git lfs pull`");
    if (starts_with(loader, "\xFF\xFE") || starts_with(loader, "\xFE\xFF"))
        return sg_gltf_fail(loader, SAGE_ERROR_CORRUPT, "it is saved as UTF-16; save it as UTF-8");

    if (starts_with(loader, "glTF") && !split_glb(loader)) return false;
    if (starts_with(loader, "\xEF\xBB\xBF")) {
        loader->json += 3;
        loader->json_size -= 3;
    }
    return true;
}
