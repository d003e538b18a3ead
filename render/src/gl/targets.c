// The framebuffers that a frame passes through.
#include "gpu.h"

static void delete_target(sg_target *target)
{
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
    *target = (sg_target){0};
}

static void delete_msaa(sg_gpu_objects *objects)
{
    glDeleteFramebuffers(1, &objects->msaa);
    glDeleteRenderbuffers(2, objects->msaa_renderbuffers);
    objects->msaa = objects->msaa_renderbuffers[0] = objects->msaa_renderbuffers[1] = 0;
}

static void delete_scene(sg_gpu_objects *objects)
{
    delete_msaa(objects);
    delete_target(&objects->targets[SG_TARGET_SCENE]);
    glDeleteTextures(1, &objects->depth);
    objects->depth = 0;
}

static void delete_shadow_maps(sg_gpu_objects *objects)
{
    glDeleteFramebuffers((GLsizei)objects->shadow_layers, objects->shadow_framebuffers);
    glDeleteTextures(1, &objects->shadow_maps);
    objects->shadow_maps = objects->shadow_layers = 0;
}

void sg_gpu_delete_targets(sg_gpu_objects *objects)
{
    delete_scene(objects);
    delete_shadow_maps(objects);
    for (int i = 0; i < SG_TARGET_COUNT; i++) delete_target(&objects->targets[i]);
}

static GLuint new_framebuffer(void)
{
    GLuint name = 0;
    glGenFramebuffers(1, &name);
    glBindFramebuffer(GL_FRAMEBUFFER, name);
    return name;
}

static bool is_complete(sg_gpu *gpu, uint32_t width, uint32_t height)
{
    if (!sg_gl_ran_out() && glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return true;
    sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_UNSUPPORTED,
                   "GL cannot make a framebuffer of %u x %u; try a lower quality or resolution", width,
                   height);
    return false;
}

bool sg_gpu_bind_target(sg_gpu *gpu, sg_target_name name, GLenum format, uint32_t width, uint32_t height)
{
    sg_target *target = &gpu->objects.targets[name];
    if (target->width != width || target->height != height || target->format != format) {
        delete_target(target);
        const GLint filter = format == GL_RGBA32UI ? GL_NEAREST : GL_LINEAR;
        *target = (sg_target){new_framebuffer(), sg_gl_texture(format, width, height, filter), width, height,
                              format};
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target->texture, 0);
        if (!is_complete(gpu, width, height)) {
            delete_target(target);
            return false;
        }
    }
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, (GLsizei)width, (GLsizei)height);
    return true;
}

static bool make_msaa(sg_gpu *gpu, uint32_t width, uint32_t height)
{
    sg_gpu_objects *objects = &gpu->objects;
    objects->msaa = new_framebuffer();
    glGenRenderbuffers(2, objects->msaa_renderbuffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, objects->msaa_renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, objects->samples,
                                         i ? GL_DEPTH_COMPONENT24 : objects->light_format, (GLsizei)width,
                                         (GLsizei)height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, objects->msaa_renderbuffers[i]);
    }
    if (is_complete(gpu, width, height)) return true;
    delete_msaa(objects);
    return false;
}

bool sg_gpu_bind_scene(sg_gpu *gpu, uint32_t width, uint32_t height, bool msaa)
{
    sg_gpu_objects *objects = &gpu->objects;
    const sg_target *scene = &objects->targets[SG_TARGET_SCENE];
    if (scene->width != width || scene->height != height) delete_scene(objects);
    if (!sg_gpu_bind_target(gpu, SG_TARGET_SCENE, objects->light_format, width, height)) return false;
    if (!objects->depth) {
        objects->depth = sg_gl_texture(GL_DEPTH_COMPONENT24, width, height, GL_NEAREST);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, objects->depth, 0);
        if (!is_complete(gpu, width, height)) {
            delete_scene(objects);
            return false;
        }
    }
    if (!msaa) {
        if (objects->msaa) delete_msaa(objects);
        return true;
    }
    if (!objects->msaa) return make_msaa(gpu, width, height);
    glBindFramebuffer(GL_FRAMEBUFFER, objects->msaa);
    return true;
}

static bool make_shadow_maps(sg_gpu *gpu, uint32_t size, uint32_t layers)
{
    static const GLint settings[][2] = {
        {GL_TEXTURE_MIN_FILTER, GL_LINEAR},
        {GL_TEXTURE_MAG_FILTER, GL_LINEAR},
        {GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE},
        {GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE},
    };
    sg_gpu_objects *objects = &gpu->objects;
    delete_shadow_maps(objects);
    glGenTextures(1, &objects->shadow_maps);
    sg_gl_bind(SG_UNIT_SHADOWS, objects->shadow_maps);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_DEPTH_COMPONENT24, (GLsizei)size, (GLsizei)size,
                   (GLsizei)layers);
    for (size_t i = 0; i < SAGE_COUNT(settings); i++)
        glTexParameteri(GL_TEXTURE_2D_ARRAY, (GLenum)settings[i][0], settings[i][1]);
    objects->shadow_size = size;
    objects->shadow_layers = layers;
    for (uint32_t i = 0; i < layers; i++) {
        objects->shadow_framebuffers[i] = new_framebuffer();
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, objects->shadow_maps, 0, (GLint)i);
        glDrawBuffers(1, &(GLenum){GL_NONE});
        glReadBuffer(GL_NONE);
    }
    if (is_complete(gpu, size, size)) return true;
    delete_shadow_maps(objects);
    return false;
}

bool sg_gpu_bind_shadow_map(sg_gpu *gpu, uint32_t size, uint32_t layers, uint32_t layer)
{
    sg_gpu_objects *objects = &gpu->objects;
    if ((objects->shadow_size != size || objects->shadow_layers != layers) &&
        !make_shadow_maps(gpu, size, layers))
        return false;
    glBindFramebuffer(GL_FRAMEBUFFER, objects->shadow_framebuffers[layer]);
    glViewport(0, 0, (GLsizei)size, (GLsizei)size);
    return true;
}
