#include "frame.h"

#include <cglm/cglm.h>
#include <string.h>

// Shaders get a float, which would lose its precision over a long session.
#define TIME_PERIOD 3600.0

static sage_status check_camera(const sage_camera *camera, sage_error *error)
{
    const sage_lens *lens = &camera->lens;
    const bool has_opening = lens->ortho_height > 0 || (lens->fov_y > 0 && lens->fov_y < SAGE_PI_F);
    if (sage_vec3_is_finite(camera->position) && sage_quat_is_finite(camera->rotation) && has_opening &&
        lens->near_plane >= 0 && (lens->near_plane > 0 || lens->ortho_height > 0) &&
        lens->far_plane > lens->near_plane && isfinite(lens->far_plane + lens->ortho_height))
        return SAGE_OK;
    return sage_error_set(
        error, SAGE_ERROR_INVALID,
        "the camera needs a finite pose, a field of view below pi, and 0 < near_plane < far_plane");
}

static void aim_camera(sg_frame *frame)
{
    const sage_camera *camera = &frame->view->camera;
    const sage_lens *lens = &camera->lens;
    const sage_quat rotation = sage_quat_normalize(camera->rotation);
    sage_vec3 eye = camera->position;
    sage_vec3 up = sage_quat_rotate(rotation, (sage_vec3){0, 1, 0});
    sage_vec3 forward = sage_quat_rotate(rotation, (sage_vec3){0, 0, -1});
    const float width = (float)frame->width, height = (float)frame->height;
    const bool orthographic = lens->ortho_height > 0;
    const float half_height = orthographic ? lens->ortho_height / 2 : tanf(lens->fov_y / 2);
    const float half_width = half_height * width / height;

    mat4 view, projection, both;
    glm_look((vec3){eye.x, eye.y, eye.z}, (vec3){forward.x, forward.y, forward.z}, (vec3){up.x, up.y, up.z},
             view);
    if (orthographic)
        glm_ortho(-half_width, half_width, -half_height, half_height, lens->near_plane, lens->far_plane,
                  projection);
    else
        glm_perspective(lens->fov_y, width / height, lens->near_plane, lens->far_plane, projection);
    glm_mat4_mul(projection, view, both);
    memcpy(&frame->view_matrix, view, sizeof view);
    memcpy(&frame->projection, projection, sizeof projection);
    memcpy(&frame->pass_matrices[0], both, sizeof both);

    // Light slices double in depth at a steady rate, from half a metre to the far plane.
    const float slice_scale = SG_LIGHT_CELLS / (log2f(sage_maxf(lens->far_plane, 1)) + 1);
    sg_frame_block *block = &frame->block;
    block->eye = sg_with_w(eye, (float)fmod(frame->view->seconds, TIME_PERIOD));
    block->right = sg_with_w(sage_vec3_cross(forward, up), half_width);
    block->up = sg_with_w(up, half_height);
    block->forward = sg_with_w(forward, orthographic ? 1 : 0);
    block->depth_range = (sage_vec4){lens->near_plane, lens->far_plane, slice_scale, slice_scale};
    block->resolution = (sage_vec4){width, height, 1 / width, 1 / height};
}

// The same as sky_gradient in common.glsl.
static sage_vec3 sky_gradient(const sg_frame_block *block, float y)
{
    const float above = powf(1 - fabsf(y), 4), below = sage_lerpf(powf(above, 4), above, 0.4F);
    return sage_vec3_lerp(sg_xyz(y > 0 ? block->zenith : block->ground), sg_xyz(block->horizon),
                          y > 0 ? above : below);
}

// The sky depends on height alone, so three Legendre terms give the light that reaches any normal.
static void integrate_sky(sg_frame_block *block)
{
    enum { BANDS = 64 };
    sage_vec3 terms[3] = {{0}};
    for (int i = 0; i < BANDS; i++) {
        const float y = (2 * (float)i + 1) / BANDS - 1;
        const sage_vec3 light = sage_vec3_scale(sky_gradient(block, y), 1.0F / BANDS);
        const float weights[] = {1, 2 * y, 1.25F * (1.5F * y * y - 0.5F)};
        for (int k = 0; k < 3; k++) terms[k] = sage_vec3_add(terms[k], sage_vec3_scale(light, weights[k]));
    }
    block->irradiance[0] = sg_with_w(sage_vec3_sub(terms[0], sage_vec3_scale(terms[2], 0.5F)), 0);
    block->irradiance[1] = sg_with_w(terms[1], 0);
    block->irradiance[2] = sg_with_w(sage_vec3_scale(terms[2], 1.5F), 0);
}

static void apply_look(sg_frame *frame, bool is_new)
{
    const sage_environment *environment = &frame->look.environment;
    const sage_post_processing *post = &frame->look.post_processing;
    const sage_sky *sky = &environment->sky;
    const sage_fog *fog = &environment->fog;
    sg_frame_block *block = &frame->block;
    block->zenith = sg_with_w(sage_vec3_scale(sky->zenith, sky->intensity), sage_minf(sky->clouds, 1));
    block->horizon = sg_with_w(sage_vec3_scale(sky->horizon, sky->intensity), sky->stars);
    block->ground = sg_with_w(sage_vec3_scale(sky->ground, sky->intensity), environment->ambient);
    if (is_new) integrate_sky(block);
    block->fog_color = sage_vec3_length(fog->color) > 0 ? sg_with_w(fog->color, 0) : block->horizon;
    block->fog = (sage_vec4){fog->density, fog->start, fog->height, fog->height_falloff};
    block->grade = (sage_vec4){post->exposure, (float)post->tone_mapping, post->saturation, post->vignette};
}

sage_status sg_frame_prepare(sg_frame *frame, const sg_render_view *view, sg_budget budget, uint32_t width,
                             uint32_t height, sage_error *error)
{
    const sage_look look = view->look ? *view->look : sage_look_default();
    sage_status status = check_camera(&view->camera, error);
    const bool new_look = memcmp(&look, &frame->look, sizeof look) != 0;
    if (status == SAGE_OK && new_look) status = sage_look_check(&look, error);
    if (status != SAGE_OK) return status;

    frame->view = view;
    frame->list = view->canvas ? sg_canvas_list(view->canvas) : NULL;
    frame->look = look;
    frame->budget = budget;
    frame->width = width;
    frame->height = height;
    aim_camera(frame);
    apply_look(frame, new_look);
    if (!sg_frame_gather_lights(frame))
        return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory for the frame's lights");
    sg_frame_fit_cascades(frame);
    if (!sg_frame_batch(frame)) {
        sg_frame_reset(frame);
        return sage_error_set(error, SAGE_ERROR_MEMORY, "no memory to draw %zu meshes",
                              view->static_count + view->node_count);
    }
    sg_frame_finish_cascades(frame);
    return SAGE_OK;
}

void sg_frame_reset(sg_frame *frame)
{
    sg_batch *batches = frame->batches.items;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        sage_free(frame->allocator, batches[i].lists);
        sage_free(frame->allocator, batches[i].morph_reach);
    }
    frame->batches.count = frame->used.count = frame->members.count = 0;
    frame->build = 0;
    sg_spatial_clear(&frame->index);
    sg_bit_set_clear(&frame->loose);
    sg_bit_set_clear(&frame->unsent);
    sg_table_clear(&frame->batch_table);
}

void sg_frame_free(sg_frame *frame)
{
    sg_frame_reset(frame);
    void *blocks[] = {frame->batch_table.cells, frame->batches.items,  frame->order.items,
                      frame->blended.items,     frame->outlined.items, frame->blend_order.items,
                      frame->light_order.items, frame->poses.items,    frame->used.items,
                      frame->members.items,     frame->copies.items,   frame->loose.words,
                      frame->unsent.words,      frame->specials.words};
    sg_spatial_free(&frame->index, frame->allocator);
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++) sage_free(frame->allocator, blocks[i]);
}
