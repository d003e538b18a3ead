// The instance table: a texture that keeps every instance at its place, and is given only those that changed.
#include "passes.h"

#include <stddef.h>

enum { TEXELS = 4, ROW = SG_DATA_WIDTH / TEXELS };
// Changes are sent with all that lies between them, unless that is this many times more and not short anyway.
enum { MOST_WASTE = 4, SHORT_STRETCH = 2 * ROW };

// In at most three calls: the end of a row, whole rows, and the start of one.
static void write_stretch(size_t place, const void *instances, size_t count)
{
    for (const sg_gpu_instance *from = instances; count;) {
        const size_t column = place % ROW, rows = column ? 0 : count / ROW;
        const size_t width = count < ROW - column ? count : ROW - column, height = rows ? rows : 1;
        glTexSubImage2D(GL_TEXTURE_2D, 0, (GLint)(column * TEXELS), (GLint)(place / ROW),
                        (GLsizei)(width * TEXELS), (GLsizei)height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, from);
        from += width * height;
        place += width * height;
        count -= width * height;
    }
}

typedef struct texel_point {
    uint32_t value[4], texel;
} texel_point;

// Draws each texel as a point, which takes one call however far apart they are.
static bool scatter(const sg_draw_context *drawing, size_t count)
{
    const sg_gpu_objects *objects = &drawing->gpu->objects;
    const sg_target *table = &objects->targets[SG_TARGET_INSTANCES];
    if (!sg_use_program(drawing, SG_SHADER_SCATTER, 0,
                        (sage_vec4){(float)table->width, (float)table->height, 0, 0}))
        return false;
    sg_bind_framebuffer((sg_render_target){table->width, table->height, table->framebuffer});
    glBindVertexArray(objects->arrays[SG_ARRAY_SCATTER]);
    glBindBuffer(GL_ARRAY_BUFFER, objects->buffers[SG_BUFFER_SCATTER]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * TEXELS * sizeof(texel_point)), NULL, GL_STREAM_DRAW);
    for (GLuint i = 0; i < 2; i++) glEnableVertexAttribArray(i);
    sg_gl_integer_attribute(0, 4, sizeof(texel_point), offsetof(texel_point, value));
    sg_gl_integer_attribute(1, 1, sizeof(texel_point), offsetof(texel_point, texel));

    texel_point points[256 * TEXELS];
    size_t written = 0, waiting = 0;
    SG_EACH_BIT (place, &drawing->frame->unsent) {
        const char *instance = (const char *)&drawing->frame->view->instances[place];
        for (size_t i = 0; i < TEXELS; i++, waiting++) {
            memcpy(points[waiting].value, instance + i * sizeof points->value, sizeof points->value);
            points[waiting].texel = (uint32_t)(place * TEXELS + i);
        }
        if (waiting < SAGE_COUNT(points) && written + waiting < count * TEXELS) continue;
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(written * sizeof *points),
                        (GLsizeiptr)(waiting * sizeof *points), points);
        written += waiting;
        waiting = 0;
    }
    glDrawArrays(GL_POINTS, 0, (GLsizei)written);
    drawing->stats->draw_calls++;
    drawing->stats->uploaded += (uint32_t)count;
    return true;
}

static void send_stretch(const sg_draw_context *drawing, size_t first, size_t end)
{
    if (first == end) return;
    write_stretch(first, drawing->frame->view->instances + first, end - first);
    drawing->stats->uploaded += (uint32_t)(end - first);
}

static bool send_changes(const sg_draw_context *drawing)
{
    const sg_bit_set *unsent = &drawing->frame->unsent;
    const size_t first = sg_bit_set_next(unsent, 0);
    size_t count = 0, end = 0;
    SG_EACH_WORD (word, unsent) {
        count += (size_t)__builtin_popcountll(unsent->words[word]);
        end = (word + 1) * SG_WORD_BITS - (size_t)__builtin_clzll(unsent->words[word]);
    }
    if (!count) return true;
    if (end - first > SHORT_STRETCH && end - first > MOST_WASTE * count) return scatter(drawing, count);
    send_stretch(drawing, first, end);
    return true;
}

bool sg_update_instance_table(const sg_draw_context *drawing)
{
    sg_gpu *gpu = drawing->gpu;
    sg_frame *frame = drawing->frame;
    const size_t places = frame->view->place_count, rows = (places + frame->copies.count) / ROW + 1;
    const size_t most = gpu->objects.max_target_size;
    if (rows > most) {
        sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_LIMIT, "this GPU can hold at most %zu meshes",
                       most * ROW - 1);
        return false;
    }
    const sg_target *table = &gpu->objects.targets[SG_TARGET_INSTANCES];
    const bool remade = rows > table->height;
    const size_t roomy = rows + rows / 2 < most ? rows + rows / 2 : most;
    if (remade && !sg_gpu_bind_target(gpu, SG_TARGET_INSTANCES, GL_RGBA32UI, SG_DATA_WIDTH, (uint32_t)roomy))
        return false;
    sg_gl_bind(SG_UNIT_INSTANCES, table->texture);
    write_stretch(places, frame->copies.items, frame->copies.count);
    drawing->stats->uploaded += (uint32_t)frame->copies.count;
    if (remade)
        send_stretch(drawing, 0, places);
    else if (!send_changes(drawing))
        return false;
    sg_bit_set_clear(&frame->unsent);
    return true;
}
