#include "passes.h"

static void upload_block(GLuint buffer, const void *block, size_t size)
{
    glBindBuffer(GL_UNIFORM_BUFFER, buffer);
    glBufferData(GL_UNIFORM_BUFFER, (GLsizeiptr)size, block, GL_STREAM_DRAW);
}

static bool draw_shadows(const sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    for (uint32_t i = 0; i < frame->cascade_count; i++) {
        if (!sg_gpu_bind_shadow_map(drawing->gpu, frame->budget.shadow_size, frame->cascade_count, i))
            return false;
        glClear(GL_DEPTH_BUFFER_BIT);
        sg_draw_opaque(drawing, 1 + i);
        drawing->stats->shadow_passes++;
    }
    return true;
}

// After the opaque meshes, so that it is worked out only where it shows.
static void draw_sky(const sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    const sage_environment *environment = &frame->look.environment;
    const uint32_t features = SG_WITH_IF(environment->sky.clouds > 0 && frame->budget.clouds, CLOUDS) |
                              SG_WITH_IF(environment->sky.stars > 0, STARS) |
                              SG_WITH_IF(environment->fog.density > 0, FOG) |
                              SG_WITH_IF(drawing->gpu->objects.light_format != GL_RGBA16F, EIGHT_BITS);
    glEnable(GL_DEPTH_TEST);
    if (sg_use_program(drawing, SG_SHADER_SKY, features, (sage_vec4){0})) sg_draw_screen(drawing);
    glDisable(GL_DEPTH_TEST);
}

static void resolve_samples(const sg_draw_context *drawing)
{
    const GLint width = (GLint)drawing->frame->width, height = (GLint)drawing->frame->height;
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawing->gpu->objects.targets[SG_TARGET_SCENE].framebuffer);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT,
                      GL_NEAREST);
}

bool sg_draw_scene(sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    const sg_gpu_objects *objects = &drawing->gpu->objects;
    for (uint32_t i = 0; frame->list && i < frame->list->material_count; i++)
        drawing->shader_hashes[i] = sg_shader_hash(&frame->list->materials[i].shader);
    upload_block(objects->buffers[SG_BUFFER_FRAME], &frame->block, sizeof frame->block);
    if (frame->light_count)
        upload_block(objects->buffers[SG_BUFFER_LIGHTS], &frame->lights, sizeof frame->lights);
    sg_reset_state(drawing);
    if (!sg_update_instance_table(drawing) || !sg_upload_instances(drawing) || !draw_shadows(drawing) ||
        !sg_gpu_bind_scene(drawing->gpu, frame->width, frame->height, drawing->msaa))
        return false;

    const GLuint framebuffer = drawing->msaa ? objects->msaa : objects->targets[SG_TARGET_SCENE].framebuffer;
    const sg_render_target scene = {frame->width, frame->height, framebuffer};
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    sg_draw_opaque(drawing, 0);
    draw_sky(drawing);
    sg_draw_game_passes(drawing, SAGE_STAGE_AFTER_OPAQUE, scene);
    sg_draw_blended(drawing);
    sg_draw_game_passes(drawing, SAGE_STAGE_AFTER_BLENDED, scene);
    sg_gl_bind(SG_UNIT_DEPTH, objects->depth); // which this frame may have made
    if (drawing->msaa) resolve_samples(drawing);
    return true;
}
