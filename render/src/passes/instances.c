// Moves what the frame prepared to the GPU.
#include "passes.h"

static void write_places(uint32_t first, const uint32_t *places, uint32_t count)
{
    if (count)
        glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)(first * sizeof *places),
                        (GLsizeiptr)(count * sizeof *places), places);
}

// Gathers small lists, so that a level of many different meshes is not a GL call for each.
typedef struct writer {
    uint32_t written, waiting;
    uint32_t gathered[2048];
} writer;

static void flush(writer *out)
{
    write_places(out->written, out->gathered, out->waiting);
    out->written += out->waiting;
    out->waiting = 0;
}

// Returns the buffer index of the first.
static uint32_t append(writer *out, const uint32_t *places, uint32_t count)
{
    const uint32_t first = out->written + out->waiting;
    if (count > SAGE_COUNT(out->gathered) - out->waiting) flush(out);
    if (count > SAGE_COUNT(out->gathered)) {
        write_places(first, places, count);
        out->written += count;
    } else {
        for (uint32_t i = 0; i < count; i++) out->gathered[out->waiting++] = places[i];
    }
    return first;
}

static bool upload_poses(sg_gpu *gpu, const sage_vec4 *texels, uint32_t count)
{
    sg_gpu_objects *objects = &gpu->objects;
    if (!count) return true;
    const uint32_t rows = (count - 1) / SG_DATA_WIDTH + 1;
    if (rows > SG_DATA_WIDTH) {
        sage_error_set(sg_gpu_failure(gpu), SAGE_ERROR_LIMIT, "a frame can draw at most %d joints",
                       SG_DATA_WIDTH * SG_DATA_WIDTH / 3);
        return false;
    }
    if (rows > objects->pose_rows) {
        glDeleteTextures(1, &objects->poses);
        objects->pose_rows = rows < SG_DATA_WIDTH / 2 ? rows * 2 : SG_DATA_WIDTH;
        objects->poses = sg_gl_texture(GL_RGBA32F, SG_DATA_WIDTH, objects->pose_rows, GL_NEAREST);
    }
    sg_gl_bind(SG_UNIT_POSES, objects->poses);
    sg_gl_write_data(texels, count);
    return true;
}

bool sg_upload_instances(sg_draw_context *drawing)
{
    const sg_frame *frame = drawing->frame;
    sg_batch *batches = frame->batches.items;
    const uint32_t *used = frame->used.items;
    size_t total = frame->blended.count + frame->outlined.count;
    for (size_t i = 0; i < frame->used.count; i++)
        for (int pass = 0; pass < SG_MAX_PASSES; pass++) total += batches[used[i]].counts[pass];
    glBindBuffer(GL_ARRAY_BUFFER, drawing->gpu->objects.buffers[SG_BUFFER_PLACES]);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(total * sizeof(uint32_t)), NULL, GL_STREAM_DRAW);

    writer out = {0};
    for (size_t i = 0; i < frame->used.count; i++) {
        sg_batch *batch = &batches[used[i]];
        for (size_t pass = 0; pass < SG_MAX_PASSES; pass++)
            batch->firsts[pass] = append(&out, batch->lists + pass * batch->capacity, batch->counts[pass]);
    }

    const sg_unbatched *blended = frame->blended.items, *outlined = frame->outlined.items;
    const sg_ranked *order = frame->blend_order.items;
    drawing->first_blended = out.written + out.waiting;
    for (uint32_t i = 0; i < frame->blended.count; i++) append(&out, &blended[order[i].index].place, 1);
    drawing->first_outlined = out.written + out.waiting;
    for (uint32_t i = 0; i < frame->outlined.count; i++) append(&out, &outlined[i].place, 1);
    flush(&out);
    return upload_poses(drawing->gpu, frame->poses.items, (uint32_t)frame->poses.count);
}

void sg_preload_meshes(const sg_draw_context *drawing)
{
    const sg_batch *batches = drawing->frame->batches.items;
    for (uint32_t i = 0; i < drawing->frame->batches.count; i++) {
        const sg_batch *batch = &batches[i];
        for (uint32_t s = 0; batch->members && s < batch->mesh->surface_count; s++) {
            const sg_material *material = batch->mesh->surfaces[s].material;
            sg_gpu_surface_of(drawing->gpu, batch->model, batch->mesh, s);
            for (sg_map map = 0; map < SG_MAP_COUNT; map++)
                if (material->maps[map].image) sg_gpu_texture(drawing->gpu, batch->model, material, map);
        }
    }
}
