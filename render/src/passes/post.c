// Ambient occlusion, bloom and outlines; tone mapping; then anti-aliasing and the game's filters.
#include "passes.h"

// Without float buffers nothing is brighter than 1, so only what is nearly white can glow.
#define EIGHT_BIT_THRESHOLD 0.85F

static uint32_t halved(uint32_t size, int times)
{
    return ((size - 1) >> times) + 1;
}

static void read_target(const sg_draw_context *drawing, sg_unit unit, sg_target_name name)
{
    sg_gl_bind(unit, drawing->gpu->objects.targets[name].texture);
}

// Draws one of our programs over a target that is the scene's size, halved `halvings` times.
static bool run(const sg_draw_context *drawing, sg_shader_kind kind, uint32_t features, sage_vec4 parameter,
                sg_target_name into, GLenum format, int halvings)
{
    const sg_frame *frame = drawing->frame;
    if (!sg_gpu_bind_target(drawing->gpu, into, format, halved(frame->width, halvings),
                            halved(frame->height, halvings)) ||
        !sg_use_program(drawing, kind, features, parameter))
        return false;
    sg_draw_screen(drawing);
    return true;
}

static bool draw_outline_mask(const sg_draw_context *drawing)
{
    if (!sg_gpu_bind_target(drawing->gpu, SG_TARGET_OUTLINES, GL_RGBA8, drawing->frame->width,
                            drawing->frame->height))
        return false;
    glClear(GL_COLOR_BUFFER_BIT);
    sg_draw_outline_masks(drawing);
    read_target(drawing, SG_UNIT_OUTLINES, SG_TARGET_OUTLINES);
    return true;
}

static bool draw_occlusion(const sg_draw_context *drawing, const sage_post_processing *post)
{
    const sage_vec4 parameter = {.x = post->occlusion_radius, .y = post->ambient_occlusion};
    read_target(drawing, SG_UNIT_SOURCE, SG_TARGET_SCENE);
    if (!run(drawing, SG_SHADER_OCCLUSION, 0, parameter, SG_TARGET_OCCLUSION, GL_R8, 1)) return false;
    read_target(drawing, SG_UNIT_SOURCE, SG_TARGET_OCCLUSION);
    if (!run(drawing, SG_SHADER_OCCLUSION, SG_WITH(SECOND_STEP), parameter, SG_TARGET_OCCLUSION + 1, GL_R8,
             1))
        return false;
    read_target(drawing, SG_UNIT_OCCLUSION, SG_TARGET_OCCLUSION + 1);
    return true;
}

// Blurs down a chain of half-size targets, then adds each to the one before it.
static bool draw_bloom(const sg_draw_context *drawing, const sage_post_processing *post)
{
    const GLenum format = drawing->gpu->objects.light_format;
    const float threshold = format == GL_RGBA16F ? post->bloom_threshold / sage_maxf(post->exposure, 1e-3F)
                                                 : sage_minf(post->bloom_threshold, EIGHT_BIT_THRESHOLD);
    bool drawn = true;
    for (int level = 0; drawn && level < SG_BLOOM_LEVELS; level++) {
        const sg_target_name into = (sg_target_name)(SG_TARGET_BLOOM + level);
        read_target(drawing, SG_UNIT_SOURCE, level ? into - 1 : SG_TARGET_SCENE);
        drawn = run(drawing, SG_SHADER_BLOOM, 0, (sage_vec4){.x = level ? 0 : threshold, .y = 1}, into,
                    format, level + 1);
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    for (int level = SG_BLOOM_LEVELS - 2; drawn && level >= 0; level--) {
        const sg_target_name into = (sg_target_name)(SG_TARGET_BLOOM + level);
        read_target(drawing, SG_UNIT_SOURCE, into + 1);
        drawn = run(drawing, SG_SHADER_BLOOM, 0, (sage_vec4){.y = 0.8F}, into, format, level + 1);
    }
    glDisable(GL_BLEND);
    read_target(drawing, SG_UNIT_BLOOM, SG_TARGET_BLOOM);
    return drawn;
}

static bool has_outlines(const sg_frame *frame)
{
    return frame->outlined.count && frame->look.post_processing.outline_width > 0;
}

// Draws over the bound target. It takes many samples, so it covers only the area of the outlined items.
static void draw_outlines(const sg_draw_context *drawing)
{
    const uint32_t width = drawing->frame->width, height = drawing->frame->height;
    const float pixels = drawing->frame->look.post_processing.outline_width;
    const sage_vec4 reach = {.x = pixels / (float)drawing->target.width,
                             .y = pixels / (float)drawing->target.height};
    if (!sg_use_program(drawing, SG_SHADER_OUTLINE, 0, reach)) return;
    const sage_bounds area = drawing->frame->outlined_area;
    const GLint left = (GLint)(sage_clampf(area.min.x - reach.x, 0, 1) * (float)width) - 1;
    const GLint right = (GLint)(sage_clampf(area.max.x + reach.x, 0, 1) * (float)width) + 2;
    const GLint bottom = (GLint)(sage_clampf(area.min.y - reach.y, 0, 1) * (float)height) - 1;
    const GLint top = (GLint)(sage_clampf(area.max.y + reach.y, 0, 1) * (float)height) + 2;
    glScissor(left, bottom, right - left, top - bottom);
    glEnable(GL_SCISSOR_TEST);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    sg_draw_screen(drawing);
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
}

typedef struct filter {
    sg_program program;
    const sage_shader *game; // NULL for anti-aliasing
} filter;

// Those that compile, in order.
static uint32_t list_filters(const sg_draw_context *drawing, filter filters[1 + SAGE_MAX_EFFECTS])
{
    const sg_draw_list *list = drawing->frame->list;
    uint32_t count = 0;
    if (drawing->fxaa) {
        filters[0] = (filter){sg_gpu_program(drawing->gpu, SG_SHADER_FILTER, 0, NULL, 0), NULL};
        count += filters[0].program.name != 0;
    }
    for (uint32_t i = 0; list && i < list->filter_count; i++) {
        const sage_shader *game = &list->filters[i];
        filters[count] =
            (filter){sg_gpu_program(drawing->gpu, SG_SHADER_FILTER, 0, game, sg_shader_hash(game)), game};
        count += filters[count].program.name != 0;
    }
    return count;
}

static bool is_smaller(const sg_draw_context *drawing)
{
    return drawing->frame->width != drawing->target.width || drawing->frame->height != drawing->target.height;
}

// Steps alternate between two targets. The last draws to the frame's own, if that is the same size.
static bool bind_output(const sg_draw_context *drawing, uint32_t step, uint32_t last)
{
    if (step < last || is_smaller(drawing))
        return sg_gpu_bind_target(drawing->gpu, SG_TARGET_COLOR + step % 2, GL_RGBA8, drawing->frame->width,
                                  drawing->frame->height);
    sg_bind_framebuffer(drawing->target);
    return true;
}

// From the bound target to the frame's.
static void enlarge(const sg_draw_context *drawing)
{
    const sg_render_target target = drawing->target;
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, target.framebuffer);
    glBlitFramebuffer(0, 0, (GLint)drawing->frame->width, (GLint)drawing->frame->height, 0, 0,
                      (GLint)target.width, (GLint)target.height, GL_COLOR_BUFFER_BIT, GL_LINEAR);
    sg_bind_framebuffer(target);
}

static bool finish_image(const sg_draw_context *drawing, uint32_t features, sage_vec4 parameter)
{
    filter filters[1 + SAGE_MAX_EFFECTS];
    const uint32_t count = list_filters(drawing, filters);
    read_target(drawing, SG_UNIT_SOURCE, SG_TARGET_SCENE);
    if (!bind_output(drawing, 0, count) || !sg_use_program(drawing, SG_SHADER_COMPOSITE, features, parameter))
        return false;
    sg_draw_screen(drawing);
    if (has_outlines(drawing->frame)) draw_outlines(drawing);
    for (uint32_t i = 0; i < count; i++) {
        if (!bind_output(drawing, i + 1, count)) return false;
        read_target(drawing, SG_UNIT_SOURCE, SG_TARGET_COLOR + i % 2);
        glUseProgram(filters[i].program.name);
        const sage_shader *game = filters[i].game;
        if (game)
            glUniform4fv(filters[i].program.parameters, SAGE_COUNT(game->parameters),
                         (const float *)game->parameters);
        sg_draw_screen(drawing);
    }
    if (is_smaller(drawing)) enlarge(drawing);
    return true;
}

bool sg_post_process(const sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    const sage_post_processing *post = &frame->look.post_processing;
    const bool occlusion =
        frame->budget.occlusion && post->ambient_occlusion > 0 && post->occlusion_radius > 0;
    const bool bloom = frame->budget.bloom && post->bloom > 0;
    if ((has_outlines(frame) && !draw_outline_mask(drawing)) ||
        (occlusion && !draw_occlusion(drawing, post)) || (bloom && !draw_bloom(drawing, post)))
        return false;

    const uint32_t features = SG_WITH_IF(occlusion, OCCLUSION) | SG_WITH_IF(bloom, BLOOM) |
                              SG_WITH_IF(drawing->gpu->objects.light_format != GL_RGBA16F, EIGHT_BITS);
    return finish_image(drawing, features, (sage_vec4){.x = post->bloom / SG_BLOOM_LEVELS});
}
