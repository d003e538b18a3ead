// What the canvas collected, drawn on the finished picture at full resolution.
#include "passes.h"

#include <stddef.h>

static void stream(const sg_draw_context *drawing, sg_array_name array, sg_buffer_name buffer,
                   const void *items, size_t size, GLuint attributes)
{
    glBindVertexArray(drawing->gpu->objects.arrays[array]);
    glBindBuffer(GL_ARRAY_BUFFER, drawing->gpu->objects.buffers[buffer]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, items, GL_STREAM_DRAW);
    for (GLuint i = 0; i < attributes; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, array == SG_ARRAY_QUADS);
    }
}

static void draw_lines(const sg_draw_context *drawing, const sg_draw_list *list)
{
    const sage_vec4 size = {.x = (float)drawing->target.width, .y = (float)drawing->target.height};
    if (!sg_use_program(drawing, SG_SHADER_LINE, 0, size)) return;
    const size_t stride = sizeof(sg_line_end);
    stream(drawing, SG_ARRAY_LINES, SG_BUFFER_LINES, list->line_ends, list->line_end_count * stride, 2);
    sg_gl_attribute(0, 3, GL_FLOAT, stride, offsetof(sg_line_end, position));
    sg_gl_attribute(1, 4, GL_UNSIGNED_BYTE, stride, offsetof(sg_line_end, color));
    glDrawArrays(GL_LINES, 0, (GLsizei)list->line_end_count);
    drawing->stats->draw_calls++;
}

static void upload_glyphs(sg_gpu_objects *objects, const sg_draw_list *list)
{
    enum { SIDE = SG_GLYPH_ATLAS_SIZE };
    if (list->atlas && !objects->glyphs) objects->glyphs = sg_gl_texture(GL_R8, SIDE, SIDE, GL_LINEAR);
    sg_gl_bind(SG_UNIT_GLYPHS, objects->glyphs);
    if (!list->atlas || objects->glyph_hash == list->atlas_hash) return;
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, (GLsizei)list->atlas_rows, GL_RED, GL_UNSIGNED_BYTE,
                    list->atlas);
    objects->glyph_hash = list->atlas_hash;
}

static void clip_to(const sg_draw_context *drawing, sage_vec2 canvas, sage_rect clip)
{
    const float x = (float)drawing->target.width / canvas.x, y = (float)drawing->target.height / canvas.y;
    const GLint left = (GLint)lroundf(clip.x * x), right = (GLint)lroundf((clip.x + clip.width) * x);
    const GLint top = (GLint)lroundf(clip.y * y), bottom = (GLint)lroundf((clip.y + clip.height) * y);
    glScissor(left, (GLint)drawing->target.height - bottom, right - left, bottom - top);
}

static void draw_quads(const sg_draw_context *drawing, const sg_draw_list *list)
{
    const size_t stride = sizeof(sg_quad);
    upload_glyphs(&drawing->gpu->objects, list);
    stream(drawing, SG_ARRAY_QUADS, SG_BUFFER_QUADS, list->quads, list->quad_count * stride, 4);
    glEnable(GL_SCISSOR_TEST);
    for (uint32_t i = 0; i < list->run_count; i++) {
        const sg_quad_run *run = &list->runs[i];
        const sage_vec4 size = {.x = list->size.x, .y = list->size.y};
        if (!sg_use_program(drawing, SG_SHADER_QUAD, SG_WITH_IF(run->picture, PICTURES), size)) break;
        if (run->picture) sg_gl_bind(SG_UNIT_SOURCE, sg_gpu_picture(drawing->gpu, run->picture));
        clip_to(drawing, list->size, run->clip);
        const size_t start = run->first * stride;
        sg_gl_attribute(0, 4, GL_FLOAT, stride, start + offsetof(sg_quad, center));
        sg_gl_attribute(1, 4, GL_FLOAT, stride, start + offsetof(sg_quad, uv_min));
        sg_gl_attribute(2, 4, GL_FLOAT, stride, start + offsetof(sg_quad, radius));
        sg_gl_attribute(3, 4, GL_UNSIGNED_BYTE, stride, start + offsetof(sg_quad, color));
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)run->count);
        drawing->stats->draw_calls++;
    }
    glDisable(GL_SCISSOR_TEST);
}

void sg_draw_overlay(const sg_draw_context *drawing)
{
    const sg_draw_list *list = drawing->frame->list;
    if (!list) return;
    sg_draw_game_passes(drawing, SAGE_STAGE_BEFORE_HUD, drawing->target);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    if (list->line_end_count) draw_lines(drawing, list);
    if (list->quad_count && list->size.x > 0 && list->size.y > 0) draw_quads(drawing, list);
    glDisable(GL_BLEND);
}
