// The sun's shadow maps. Each covers a sphere round a stretch of the view, so that its size does not change
// as the camera turns, and moves in whole texels, so that shadow edges do not crawl.
#include "frame.h"

// Where each stretch ends, as a share of the shadow distance, by the number of cascades.
static const float stretch_ends[SG_MAX_CASCADES][SG_MAX_CASCADES] = {{1}, {0.25F, 1}, {0.12F, 0.36F, 1}};

// The smallest sphere round the view between two depths: the depth of its centre, and its radius.
static sage_vec2 enclose(const sg_frame_block *block, float from, float to)
{
    const float corner = hypotf(block->right.w, block->up.w);
    if (block->forward.w > 0) return (sage_vec2){(from + to) / 2, hypotf((to - from) / 2, corner)};
    const float depth = sage_minf((from + to) / 2 * (1 + corner * corner), to);
    return (sage_vec2){depth, hypotf(to - depth, to * corner)};
}

void sg_frame_fit_cascades(sg_frame *frame)
{
    sg_frame_block *block = &frame->block;
    const float distance =
        sage_minf(frame->look.environment.shadow_distance * frame->budget.shadow_reach, block->depth_range.y);
    const bool casts = distance > block->depth_range.x && sage_vec3_length(sg_xyz(block->sunlight)) > 0;
    const uint32_t count = casts ? frame->budget.cascades : 0;
    const float size = (float)frame->budget.shadow_size;
    frame->cascade_count = count;

    sage_vec3 *axes = frame->sun_axes;
    axes[2] = sage_vec3_scale(sg_xyz(block->to_sun), -1);
    const sage_vec3 up = fabsf(axes[2].y) < 0.99F ? (sage_vec3){0, 1, 0} : (sage_vec3){0, 0, -1};
    axes[0] = sage_vec3_normalize(sage_vec3_cross(axes[2], up));
    axes[1] = sage_vec3_cross(axes[0], axes[2]);

    float ends[SG_MAX_CASCADES] = {distance, distance, distance}, texels[SG_MAX_CASCADES] = {0};
    for (uint32_t i = 0; i < count && i < SG_MAX_CASCADES; i++) {
        ends[i] = distance * stretch_ends[count - 1][i];
        const sage_vec2 sphere = enclose(block, i ? ends[i - 1] : 0, ends[i]);
        const sage_vec3 center =
            sage_vec3_add(sg_xyz(block->eye), sage_vec3_scale(sg_xyz(block->forward), sphere.x));
        // A margin for snapping and filtering.
        const float radius = sphere.y * (1 + 10 / size), texel = 2 * radius / size;
        texels[i] = texel;
        frame->cascades[i] = (sg_cascade){
            .center = {roundf(sage_vec3_dot(center, axes[0]) / texel) * texel,
                       roundf(sage_vec3_dot(center, axes[1]) / texel) * texel,
                       sage_vec3_dot(center, axes[2])},
            .radius = radius,
        };
    }
    block->cascade_ends = (sage_vec4){ends[0], ends[1], ends[2], (float)count};
    block->cascade_texels = (sage_vec4){texels[0], texels[1], texels[2], 1 / size};
}

// Makes a row of `matrix` map `center` - `half` to `center` + `half`, along `axis`, onto -1 to 1.
static void set_row(sage_mat4 *matrix, int row, sage_vec3 axis, float center, float half)
{
    matrix->m[row] = axis.x / half;
    matrix->m[4 + row] = axis.y / half;
    matrix->m[8 + row] = axis.z / half;
    matrix->m[12 + row] = -center / half;
}

void sg_frame_finish_cascades(sg_frame *frame)
{
    for (uint32_t i = 0; i < frame->cascade_count; i++) {
        const sg_cascade *cascade = &frame->cascades[i];
        // Things far toward the sun still cast into the view.
        const float near = sage_minf(cascade->center.z - cascade->radius, frame->first_caster - 1);
        const float far = cascade->center.z + cascade->radius;
        sage_mat4 matrix = sage_mat4_identity();
        set_row(&matrix, 0, frame->sun_axes[0], cascade->center.x, cascade->radius);
        set_row(&matrix, 1, frame->sun_axes[1], cascade->center.y, cascade->radius);
        set_row(&matrix, 2, frame->sun_axes[2], (near + far) / 2, (far - near) / 2);
        frame->pass_matrices[1 + i] = frame->block.shadow_matrices[i] = matrix;
    }
}
