// What the passes share.
#include "passes.h"

#include <string.h>

void sg_reset_state(const sg_draw_context *drawing)
{
    static const GLenum capabilities[] = {
        GL_BLEND,        GL_CULL_FACE,          GL_DEPTH_TEST,          GL_SCISSOR_TEST,
        GL_STENCIL_TEST, GL_RASTERIZER_DISCARD, GL_POLYGON_OFFSET_FILL, GL_SAMPLE_ALPHA_TO_COVERAGE,
        GL_DITHER,
    };
    for (size_t i = 0; i < SAGE_COUNT(capabilities); i++) glDisable(capabilities[i]);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LEQUAL);
    glFrontFace(GL_CCW);
    glCullFace(GL_BACK);
    glBlendEquation(GL_FUNC_ADD);
    glClearColor(0, 0, 0, 0);
    glClearDepthf(1);
    glBindVertexArray(0);
    for (GLuint unit = 0; unit < SG_UNIT_COUNT; unit++) glBindSampler(unit, 0);

    const sg_gpu_objects *objects = &drawing->gpu->objects;
    glBindBufferBase(GL_UNIFORM_BUFFER, SG_BINDING_FRAME, objects->buffers[SG_BUFFER_FRAME]);
    glBindBufferBase(GL_UNIFORM_BUFFER, SG_BINDING_LIGHTS, objects->buffers[SG_BUFFER_LIGHTS]);
    sg_gl_bind(SG_UNIT_SHADOWS, objects->shadow_maps);
    sg_gl_bind(SG_UNIT_POSES, objects->poses);
    sg_gl_bind(SG_UNIT_DEPTH, objects->depth);
    sg_gl_bind(SG_UNIT_INSTANCES, objects->targets[SG_TARGET_INSTANCES].texture);
}

bool sg_use_program(const sg_draw_context *drawing, sg_shader_kind kind, uint32_t features,
                    sage_vec4 parameter)
{
    const sg_program program = sg_gpu_program(drawing->gpu, kind, features, NULL, 0);
    if (!program.name) return false;
    glUseProgram(program.name);
    glUniform4f(program.parameters, parameter.x, parameter.y, parameter.z, parameter.w);
    glUniformMatrix4fv(program.view_projection, 1, GL_FALSE, drawing->frame->pass_matrices[0].m);
    return true;
}

void sg_draw_screen(const sg_draw_context *drawing)
{
    glBindVertexArray(drawing->gpu->objects.arrays[SG_ARRAY_EMPTY]);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    drawing->stats->draw_calls++;
}

void sg_bind_framebuffer(sg_render_target target)
{
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glViewport(0, 0, (GLsizei)target.width, (GLsizei)target.height);
}

void sg_draw_game_passes(const sg_draw_context *drawing, sage_pass_stage stage, sg_render_target into)
{
    const sg_frame *frame = drawing->frame;
    sage_pass_info info = {.eye = sg_xyz(frame->block.eye),
                           .width = into.width,
                           .height = into.height,
                           .context = drawing->gpu->context};
    memcpy(info.view, &frame->view_matrix, sizeof info.view);
    memcpy(info.projection, &frame->projection, sizeof info.projection);
    memcpy(info.view_projection, &frame->pass_matrices[0], sizeof info.view_projection);
    for (uint32_t i = 0; frame->list && i < frame->list->pass_count; i++) {
        const sage_pass *pass = &frame->list->passes[i];
        if (pass->stage != stage) continue;
        sg_reset_state(drawing);
        if (stage != SAGE_STAGE_BEFORE_HUD) glEnable(GL_DEPTH_TEST);
        pass->draw(pass->user, &info);
        sg_reset_state(drawing);
        sg_bind_framebuffer(into);
    }
}
