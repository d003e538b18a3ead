#include "gpu.h"

#include <string.h>

#define IDLE_FRAMES 300
#define MSAA_SAMPLES 4

static bool has_extension(const char *name)
{
    GLint count = 0;
    glGetIntegerv(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; i < count; i++) {
        const char *found = (const char *)glGetStringi(GL_EXTENSIONS, (GLuint)i);
        if (found && strcmp(found, name) == 0) return true;
    }
    return false;
}

static bool is_software(void)
{
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader", "Basic Render"};
    enum { UNMASKED_RENDERER_WEBGL = 0x9246 }; // a browser's GL_RENDERER names only the browser
    const bool masked = has_extension("GL_WEBGL_debug_renderer_info");
    const char *renderer = (const char *)glGetString(masked ? UNMASKED_RENDERER_WEBGL : GL_RENDERER);
    for (size_t i = 0; renderer && i < SAGE_COUNT(names); i++)
        if (strstr(renderer, names[i])) return true;
    return false;
}

static uint32_t limit(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return (uint32_t)value;
}

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

sage_status sg_gpu_start(sg_gpu *gpu, sage_error *error)
{
    sg_gpu_objects *objects = &gpu->objects;
    if (objects->ready) return SAGE_OK;
    const char *version = (const char *)glGetString(GL_VERSION);
    if (!version || limit(GL_MAJOR_VERSION) < 3)
        return sage_error_set(error, SAGE_ERROR_UNSUPPORTED,
                              "drawing needs a current OpenGL ES 3.0 or WebGL2 context, and there is %s",
                              version ? version : "none");

    const bool floats = !gpu->desc->no_float_buffers && (has_extension("GL_EXT_color_buffer_float") ||
                                                         has_extension("GL_EXT_color_buffer_half_float"));
    objects->light_format = floats ? GL_RGBA16F : GL_SRGB8_ALPHA8;
    objects->software = is_software();
    objects->anisotropy = !objects->software && has_extension("GL_EXT_texture_filter_anisotropic");
    objects->max_target_size = least(limit(GL_MAX_TEXTURE_SIZE), limit(GL_MAX_RENDERBUFFER_SIZE));
    objects->max_texture_size = limit(GL_MAX_TEXTURE_SIZE);
    if (gpu->desc->max_texture_size)
        objects->max_texture_size = least(objects->max_texture_size, gpu->desc->max_texture_size);
    GLint samples = 0;
    glGetInternalformativ(GL_RENDERBUFFER, objects->light_format, GL_SAMPLES, 1, &samples);
    objects->samples = samples < MSAA_SAMPLES ? samples : MSAA_SAMPLES;

    glGenBuffers(SG_BUFFER_COUNT, objects->buffers);
    glGenVertexArrays(SG_ARRAY_COUNT, objects->arrays);
    objects->ready = true;
    return SAGE_OK;
}

static void delete_resource(const sg_resource *resource)
{
    switch (resource->kind) {
    case SG_RESOURCE_SURFACE:
        glDeleteVertexArrays(1, &resource->surface.vertex_array);
        glDeleteBuffers(2, resource->surface.buffers);
        glDeleteTextures(1, &resource->surface.morphs);
        break;
    case SG_RESOURCE_TEXTURE:
    case SG_RESOURCE_PICTURE: glDeleteTextures(1, &resource->name); break;
    case SG_RESOURCE_PROGRAM:
    case SG_RESOURCE_GAME_PROGRAM: glDeleteProgram(resource->program.name); break;
    case SG_RESOURCE_SAMPLER: glDeleteSamplers(1, &resource->name); break;
    case SG_RESOURCE_BAD_SHADER: break;
    }
}

void sg_gpu_clear(sg_gpu *gpu, bool lost)
{
    sg_gpu_objects *objects = &gpu->objects;
    if (objects->ready && !lost) {
        const sg_resource *resources = gpu->resources.items;
        for (uint32_t i = 0; i < gpu->resources.count; i++) delete_resource(&resources[i]);
        sg_gpu_delete_targets(objects);
        glDeleteBuffers(SG_BUFFER_COUNT, objects->buffers);
        glDeleteVertexArrays(SG_ARRAY_COUNT, objects->arrays);
        glDeleteTextures(1, &objects->poses);
        glDeleteTextures(1, &objects->glyphs);
    }
    *objects = (sg_gpu_objects){0};
    gpu->resources.count = 0;
    sg_table_clear(&gpu->resource_table);
    gpu->context++;
}

static bool is_stale(const sg_gpu *gpu, const sg_resource *resource, bool new_level)
{
    const uint64_t idle = gpu->frame_number - resource->last_frame;
    if (resource->kind <= SG_RESOURCE_BAD_SHADER) return new_level && idle > 0;
    return resource->kind <= SG_RESOURCE_GAME_PROGRAM && idle > IDLE_FRAMES;
}

void sg_gpu_evict(sg_gpu *gpu, bool new_level)
{
    if (!new_level && gpu->frame_number % IDLE_FRAMES) return;
    sg_resource *resources = gpu->resources.items;
    uint32_t kept = 0;
    sg_table_clear(&gpu->resource_table);
    for (uint32_t i = 0; i < gpu->resources.count; i++) {
        if (is_stale(gpu, &resources[i], new_level)) {
            delete_resource(&resources[i]);
            continue;
        }
        sg_table_put_reserved(&gpu->resource_table, sg_key_add(resources[i].key, resources[i].kind), kept);
        resources[kept++] = resources[i];
    }
    gpu->resources.count = kept;
}

sage_error *sg_gpu_failure(sg_gpu *gpu)
{
    return gpu->failure.status == SAGE_OK ? &gpu->failure : NULL;
}

sg_resource *sg_resource_find(sg_gpu *gpu, sg_resource_kind kind, uint64_t key)
{
    size_t index;
    if (!sg_table_get(&gpu->resource_table, sg_key_add(key, kind), &index)) return NULL;
    sg_resource *resource = gpu->resources.items + index;
    resource->last_frame = gpu->frame_number;
    return resource;
}

void sg_resource_add(sg_gpu *gpu, sg_resource *resource)
{
    const sage_allocator *allocator = &gpu->desc->allocator;
    resource->last_frame = gpu->frame_number;
    if (SG_RESERVE_MORE(allocator, gpu->resources, 1) &&
        sg_table_put(&gpu->resource_table, allocator, sg_key_add(resource->key, resource->kind),
                     gpu->resources.count)) {
        SG_PUSH(gpu->resources) = *resource;
        return;
    }
    delete_resource(resource);
    memset(resource, 0, sizeof *resource);
    sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_MEMORY, "no memory to keep track of GL objects");
}

bool sg_gl_ran_out(void)
{
    // GL keeps one flag for each kind of error, and may never clear that of a lost context.
    bool ran_out = false;
    for (int i = 0; i < 8; i++) {
        const GLenum error = glGetError();
        if (error == GL_NO_ERROR) break;
        ran_out |= error == GL_OUT_OF_MEMORY;
    }
    return ran_out;
}

void sg_gl_bind(sg_unit unit, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(unit == SG_UNIT_SHADOWS ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D, texture);
}

void sg_gl_attribute(GLuint index, GLint size, GLenum type, size_t stride, size_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes a buffer offset as a pointer
    glVertexAttribPointer(index, size, type, type == GL_UNSIGNED_BYTE, (GLsizei)stride, (void *)offset);
}

void sg_gl_integer_attribute(GLuint index, GLint size, size_t stride, size_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes a buffer offset as a pointer
    glVertexAttribIPointer(index, size, GL_UNSIGNED_INT, (GLsizei)stride, (void *)offset);
}
