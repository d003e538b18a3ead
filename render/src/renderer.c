#include "passes/passes.h"

#define SMALLEST_SCALE 0.25F
// About what a software rasterizer can light at a playable rate.
#define SOFTWARE_PIXELS (640.0F * 360)

struct sg_renderer {
    sg_renderer_desc desc;
    sg_frame frame;
    sg_gpu gpu;
    sg_render_stats stats;
    uint64_t level; // the view's serial, for what is uploaded
    bool has_level;
};

static const sg_budget budgets[] = {
    [SG_QUALITY_LOW] = {.cascades = 1, .shadow_size = 1024, .shadow_reach = 0.4F},
    [SG_QUALITY_MEDIUM] = {.cascades = 2,
                           .shadow_size = 1536,
                           .shadow_reach = 0.75F,
                           .soft_shadows = true,
                           .fxaa = true,
                           .bloom = true,
                           .clouds = true,
                           .anisotropy = true},
    [SG_QUALITY_HIGH] = {.cascades = 3,
                         .shadow_size = 2048,
                         .shadow_reach = 1,
                         .soft_shadows = true,
                         .msaa = true,
                         .fxaa = true,
                         .bloom = true,
                         .occlusion = true,
                         .clouds = true,
                         .anisotropy = true},
};

sg_renderer *sg_renderer_create(const sg_renderer_desc *desc, sage_error *error)
{
    const sg_renderer_desc given = desc ? *desc : (sg_renderer_desc){0};
    sg_renderer *renderer = sage_allocate(&given.allocator, 1, sizeof *renderer);
    if (!renderer) {
        sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for a renderer");
        return NULL;
    }
    renderer->desc = given;
    renderer->frame.allocator = &renderer->desc.allocator;
    renderer->gpu.desc = &renderer->desc;
    sg_renderer_set_quality(renderer, given.quality);
    sg_renderer_set_resolution_scale(renderer, given.resolution_scale);
    if (given.dry_run || sg_gpu_start(&renderer->gpu, error) == SAGE_OK) return renderer;
    sg_renderer_destroy(renderer);
    return NULL;
}

void sg_renderer_destroy(sg_renderer *renderer)
{
    if (!renderer) return;
    const sage_allocator allocator = renderer->desc.allocator;
    sg_gpu_clear(&renderer->gpu, false);
    sg_frame_free(&renderer->frame);
    sage_free(&allocator, renderer->gpu.resources.items);
    sg_table_free(&renderer->gpu.resource_table, &allocator);
    sage_free(&allocator, renderer);
}

static sage_status draw_prepared(sg_renderer *renderer, sg_render_target target, bool new_level,
                                 sage_error *error)
{
    sg_gpu *gpu = &renderer->gpu;
    sg_frame *frame = &renderer->frame;
    const sage_antialiasing wanted = frame->look.post_processing.antialiasing;
    const bool msaa = wanted == SAGE_ANTIALIASING_MSAA && frame->budget.msaa && gpu->objects.samples > 1;
    sg_draw_context drawing = {
        .gpu = gpu,
        .frame = frame,
        .target = target,
        .stats = &renderer->stats,
        .msaa = msaa,
        .fxaa = !msaa && wanted != SAGE_ANTIALIASING_NONE && frame->budget.fxaa,
    };
    gpu->frame_number++;
    gpu->failure.status = SAGE_OK;
    if (new_level) sg_preload_meshes(&drawing);
    if (sg_draw_scene(&drawing) && sg_post_process(&drawing)) sg_draw_overlay(&drawing);
    glBindVertexArray(0);
    sg_gpu_evict(gpu, new_level);
    if (gpu->failure.status != SAGE_OK && error) *error = gpu->failure;
    return gpu->failure.status;
}

static float choose_scale(const sg_renderer *renderer, sg_render_target target)
{
    if (renderer->desc.resolution_scale > 0) return renderer->desc.resolution_scale;
    if (renderer->desc.quality != SG_QUALITY_AUTO || !renderer->gpu.objects.software) return 1;
    return sage_minf(sqrtf(SOFTWARE_PIXELS / ((float)target.width * (float)target.height)), 1);
}

static uint32_t scaled(uint32_t size, float scale)
{
    return (uint32_t)ceil((double)size * scale);
}

sage_status sg_renderer_draw(sg_renderer *renderer, const sg_render_view *view, sg_render_target target,
                             sage_error *error)
{
    renderer->stats = (sg_render_stats){0};
    if (!view) return sage_error_set(error, SAGE_ERROR_INVALID, "there is no view to draw");
    // A minimized window.
    if (!target.width || !target.height) return SAGE_OK;
    if (!renderer->desc.dry_run) {
        const sage_status status = sg_gpu_start(&renderer->gpu, error);
        if (status != SAGE_OK) return status;
        const uint32_t most = renderer->gpu.objects.max_target_size;
        if (target.width > most || target.height > most)
            return sage_error_set(error, SAGE_ERROR_LIMIT, "cannot draw %u x %u: GL allows %u pixels a side",
                                  target.width, target.height, most);
    }

    sg_frame *frame = &renderer->frame;
    const bool new_level = !renderer->has_level || renderer->level != view->serial;
    if (new_level) sg_frame_reset(frame);
    const float scale = choose_scale(renderer, target);
    const sage_status status =
        sg_frame_prepare(frame, view, budgets[sg_renderer_quality(renderer)], scaled(target.width, scale),
                         scaled(target.height, scale), error);
    if (status != SAGE_OK) return status;
    renderer->level = view->serial;
    renderer->has_level = true;
    renderer->stats.instances = frame->drawn;
    renderer->stats.culled = (uint32_t)(view->static_count + view->node_count) - frame->drawn;
    renderer->stats.lights = frame->light_count;
    if (!renderer->desc.dry_run) return draw_prepared(renderer, target, new_level, error);
    sg_bit_set_clear(&frame->unsent);
    return SAGE_OK;
}

sage_status sg_renderer_read(sg_renderer *renderer, sg_render_target target, uint8_t *rgba, sage_error *error)
{
    if (!renderer->gpu.objects.ready)
        return sage_error_set(error, SAGE_ERROR_REFUSED, "the renderer has drawn nothing in this GL context");
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glReadPixels(0, 0, (GLsizei)target.width, (GLsizei)target.height, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    const GLenum failure = glGetError();
    if (failure != GL_NO_ERROR)
        return sage_error_set(error, SAGE_ERROR_IO, "cannot read the frame: GL error 0x%04X", failure);

    // GL's first row is the bottom one.
    const size_t row = (size_t)target.width * 4;
    for (size_t y = 0; y < target.height / 2; y++) {
        uint8_t *top = rgba + y * row, *bottom = rgba + (target.height - 1 - y) * row;
        for (size_t i = 0; i < row; i++) {
            const uint8_t kept = top[i];
            top[i] = bottom[i];
            bottom[i] = kept;
        }
    }
    return SAGE_OK;
}

sg_render_stats sg_renderer_stats(const sg_renderer *renderer)
{
    return renderer->stats;
}

void sg_renderer_set_quality(sg_renderer *renderer, sg_quality quality)
{
    renderer->desc.quality = quality <= SG_QUALITY_HIGH ? quality : SG_QUALITY_AUTO;
}

sg_quality sg_renderer_quality(const sg_renderer *renderer)
{
    if (renderer->desc.quality != SG_QUALITY_AUTO) return renderer->desc.quality;
    return renderer->gpu.objects.software ? SG_QUALITY_LOW : SG_QUALITY_HIGH;
}

void sg_renderer_set_resolution_scale(sg_renderer *renderer, float scale)
{
    renderer->desc.resolution_scale = scale > 0 ? sage_clampf(scale, SMALLEST_SCALE, 1) : 0;
}

void sg_renderer_context_lost(sg_renderer *renderer)
{
    sg_gpu_clear(&renderer->gpu, true);
    renderer->has_level = false;
}
