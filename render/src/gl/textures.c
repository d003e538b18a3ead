#include "gpu.h"

#include <GLES2/gl2ext.h>

#define ANISOTROPY 4

typedef struct bitmap {
    uint8_t *rgba;
    uint32_t width, height;
} bitmap;

static GLuint new_texture(GLenum format, GLsizei levels, uint32_t width, uint32_t height, GLint filter)
{
    GLuint name = 0;
    glGenTextures(1, &name);
    sg_gl_bind(SG_UNIT_UPLOAD, name);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, (GLsizei)width, (GLsizei)height);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return name;
}

GLuint sg_gl_texture(GLenum format, uint32_t width, uint32_t height, GLint filter)
{
    return new_texture(format, 1, width, height, filter);
}

void sg_gl_write_data(const sage_vec4 *texels, uint32_t count)
{
    const GLsizei rows = (GLsizei)(count / SG_DATA_WIDTH), rest = (GLsizei)(count % SG_DATA_WIDTH);
    if (rows) glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SG_DATA_WIDTH, rows, GL_RGBA, GL_FLOAT, texels);
    if (rest) glTexSubImage2D(GL_TEXTURE_2D, 0, 0, rows, rest, 1, GL_RGBA, GL_FLOAT, texels + count - rest);
}

// In place: each pixel written lies before all that are still to be read.
static void halve(bitmap *image)
{
    const size_t width = (image->width + 1) / 2, height = (image->height + 1) / 2;
    for (size_t y = 0; y < height; y++) {
        const size_t below = 2 * y + 1 < image->height ? (size_t)image->width * 4 : 0;
        for (size_t x = 0; x < width; x++) {
            const size_t beside = 2 * x + 1 < image->width ? 4 : 0;
            const uint8_t *from = image->rgba + (2 * y * image->width + 2 * x) * 4;
            for (size_t c = 0; c < 4; c++, from++)
                image->rgba[(y * width + x) * 4 + c] =
                    (uint8_t)((from[0] + from[beside] + from[below] + from[below + beside] + 2) / 4);
        }
    }
    image->width = (uint32_t)width;
    image->height = (uint32_t)height;
}

// Uploads the bitmap with mipmaps, and frees it.
static GLuint upload(sg_gpu *gpu, bitmap image, GLenum format, const char *owner, const char *name)
{
    const uint32_t width = image.width, height = image.height, most = gpu->objects.max_texture_size;
    while (image.width > most || image.height > most) halve(&image);
    if (image.width != width || image.height != height)
        sage_log(&gpu->desc->logger, SAGE_LOG_WARNING, SAGE_ERROR_LIMIT,
                 "%s: image '%s' is %u x %u, over the limit of %u a side, and is drawn at %u x %u", owner,
                 name, width, height, most, image.width, image.height);

    const GLsizei levels = 32 - __builtin_clz(image.width | image.height);
    GLuint texture = new_texture(format, levels, image.width, image.height, GL_LINEAR);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)image.width, (GLsizei)image.height, GL_RGBA,
                    GL_UNSIGNED_BYTE, image.rgba);
    glGenerateMipmap(GL_TEXTURE_2D);
    sage_free(&gpu->desc->allocator, image.rgba);
    if (!sg_gl_ran_out()) return texture;
    sage_log(&gpu->desc->logger, SAGE_LOG_ERROR, SAGE_ERROR_MEMORY,
             "%s: the GPU has no memory for image '%s', which is left out", owner, name);
    glDeleteTextures(1, &texture);
    return 0;
}

GLuint sg_gpu_texture(sg_gpu *gpu, const sage_model *model, const sg_material *material, sg_map map)
{
    const sage_image *image = material->maps[map].image;
    const bool srgb = map == SG_MAP_BASE_COLOR || map == SG_MAP_EMISSIVE;
    sg_resource resource = {.kind = SG_RESOURCE_TEXTURE,
                            .key = sg_key_add(model->hash, (uint64_t)(image - model->images) * 2 + srgb)};
    const sg_resource *found = sg_resource_find(gpu, resource.kind, resource.key);
    if (found) return found->name;

    sage_error error = {0};
    const bitmap decoded = {sg_image_decode(image, &gpu->desc->allocator, &error), image->width,
                            image->height};
    if (decoded.rgba) {
        resource.name = upload(gpu, decoded, srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, model->path, image->name);
    } else if (error.status == SAGE_ERROR_MEMORY) {
        sage_error_set(sg_gpu_failure(gpu), error.status, "%s: %s", model->path, error.message);
        return 0;
    } else {
        sage_log(&gpu->desc->logger, SAGE_LOG_ERROR, error.status,
                 "%s: material '%s' is drawn without a map: %s", model->path, material->name, error.message);
    }
    sg_resource_add(gpu, &resource);
    return resource.name;
}

GLuint sg_gpu_picture(sg_gpu *gpu, const sage_picture *picture)
{
    sg_resource resource = {.kind = SG_RESOURCE_PICTURE, .key = picture->hash};
    const sg_resource *found = sg_resource_find(gpu, resource.kind, resource.key);
    if (found) return found->name;

    const size_t size = (size_t)picture->width * picture->height * 4;
    uint8_t *rgba = sage_reallocate(&gpu->desc->allocator, NULL, size, 1);
    if (!rgba) {
        sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_MEMORY, "no memory to upload a picture of %u x %u",
                       picture->width, picture->height);
        return 0;
    }
    // Premultiplied, so that filtering does not bleed the colour of clear pixels into the edges.
    for (size_t i = 0; i < size; i++)
        rgba[i] =
            i % 4 == 3 ? picture->rgba[i] : (uint8_t)((picture->rgba[i] * picture->rgba[i | 3] + 127) / 255);
    resource.name =
        upload(gpu, (bitmap){rgba, picture->width, picture->height}, GL_RGBA8, "the canvas", "picture");
    sg_resource_add(gpu, &resource);
    return resource.name;
}

GLuint sg_gpu_sampler(sg_gpu *gpu, sg_sampler sampler, bool anisotropic)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    static const GLint filters[][2] = {
        [SG_MIPMAP_LINEAR] = {GL_LINEAR_MIPMAP_LINEAR, GL_NEAREST_MIPMAP_LINEAR},
        [SG_MIPMAP_NEAREST] = {GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_NEAREST},
        [SG_MIPMAP_NONE] = {GL_LINEAR, GL_NEAREST},
    };
    // Some drivers smooth a nearest filter that is also anisotropic.
    anisotropic &=
        gpu->objects.anisotropy && sampler.magnify == SG_FILTER_LINEAR && sampler.minify == SG_FILTER_LINEAR;
    sg_resource resource = {.kind = SG_RESOURCE_SAMPLER,
                            .key = sampler.wrap_u | sampler.wrap_v << 2 | sampler.magnify << 4 |
                                   sampler.minify << 5 | sampler.mipmap << 6 | (uint32_t)anisotropic << 8};
    resource.key = sg_key_add(resource.key, 0);
    const sg_resource *found = sg_resource_find(gpu, resource.kind, resource.key);
    if (found) return found->name;

    glGenSamplers(1, &resource.name);
    glSamplerParameteri(resource.name, GL_TEXTURE_WRAP_S, wraps[sampler.wrap_u]);
    glSamplerParameteri(resource.name, GL_TEXTURE_WRAP_T, wraps[sampler.wrap_v]);
    glSamplerParameteri(resource.name, GL_TEXTURE_MIN_FILTER, filters[sampler.mipmap][sampler.minify]);
    glSamplerParameteri(resource.name, GL_TEXTURE_MAG_FILTER, filters[SG_MIPMAP_NONE][sampler.magnify]);
    if (anisotropic) glSamplerParameterf(resource.name, GL_TEXTURE_MAX_ANISOTROPY_EXT, ANISOTROPY);
    sg_resource_add(gpu, &resource);
    return resource.name;
}
