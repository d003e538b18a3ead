// Chooses the sun, and sorts the other lights into the columns, rows and depth slices that they reach.
#include "frame.h"

#include <string.h>

// A light with no range ends where it is this dim.
#define FAINTEST_LIGHT 0.005F

// The cells that a light reaches along x, y and depth.
typedef struct reach {
    int first[3], last[3];
} reach;

// The view's lights, then the canvas's.
static const sage_light *light_at(const sg_frame *frame, size_t index)
{
    const size_t own = frame->view->light_count;
    return index < own ? &frame->view->lights[index] : &frame->list->lights[index - own];
}

static sage_vec3 direction_or_down(sage_vec3 direction)
{
    return sage_vec3_length(direction) > 0 ? sage_vec3_normalize(direction) : (sage_vec3){0, -1, 0};
}

static sage_vec3 radiance(const sage_light *light)
{
    const sage_vec3 color = sage_vec3_length(light->color) > 0 ? light->color : (sage_vec3){1, 1, 1};
    return sage_vec3_scale(color, light->intensity);
}

static float range(const sage_light *light)
{
    const sage_vec3 color = radiance(light);
    const float brightest = sage_maxf(color.x, sage_maxf(color.y, color.z));
    return light->range > 0 ? light->range : sqrtf(brightest / FAINTEST_LIGHT);
}

static int cell(float coordinate)
{
    return (int)sage_clampf(coordinate, 0, SG_LIGHT_CELLS - 1);
}

// False if the light reaches nothing in view.
static bool find_reach(const sg_frame_block *block, const sage_light *light, reach *cells)
{
    *cells = (reach){.last = {SG_LIGHT_CELLS - 1, SG_LIGHT_CELLS - 1, SG_LIGHT_CELLS - 1}};
    if (light->kind == SAGE_LIGHT_DIRECTIONAL) return true;
    const float radius = range(light);
    const sage_vec3 offset = sage_vec3_sub(light->position, sg_xyz(block->eye));
    const float depth = sage_vec3_dot(offset, sg_xyz(block->forward));
    const float near = sage_maxf(depth - radius, sage_maxf(block->depth_range.x, 1e-3F)),
                far = depth + radius;
    if (!(far > near && near < block->depth_range.y)) return false;
    cells->first[2] = cell(log2f(near) * block->depth_range.z + block->depth_range.w);
    cells->last[2] = cell(log2f(far) * block->depth_range.z + block->depth_range.w);

    for (int i = 0; i < 2; i++) {
        const sage_vec4 axis = i ? block->up : block->right;
        const float center = sage_vec3_dot(offset, sg_xyz(axis));
        float low = (center - radius) / axis.w, high = (center + radius) / axis.w;
        if (block->forward.w == 0) {
            low /= low < 0 ? near : far;
            high /= high > 0 ? near : far;
        }
        if (low > 1 || high < -1) return false;
        cells->first[i] = cell((low + 1) / 2 * SG_LIGHT_CELLS);
        cells->last[i] = cell((high + 1) / 2 * SG_LIGHT_CELLS);
    }
    return true;
}

static sg_packed_light pack(const sage_light *light)
{
    float cone_scale = 0, cone_offset = 1;
    if (light->kind == SAGE_LIGHT_SPOT) {
        const float edge = cosf(light->outer_angle > 0 ? light->outer_angle : SAGE_PI_F / 4);
        cone_scale = 1 / sage_maxf(cosf(light->inner_angle) - edge, 0.001F);
        cone_offset = -edge * cone_scale;
    }
    const float radius = range(light);
    return (sg_packed_light){
        sg_with_w(light->position, light->kind == SAGE_LIGHT_DIRECTIONAL ? -1 : 1 / (radius * radius)),
        sg_with_w(radiance(light), cone_scale),
        sg_with_w(direction_or_down(light->direction), cone_offset),
    };
}

static void add_light(sg_frame *frame, const sage_light *light)
{
    const uint32_t index = frame->light_count++;
    reach cells;
    find_reach(&frame->block, light, &cells);
    frame->lights.lights[index] = pack(light);
    for (int axis = 0; axis < 3; axis++)
        for (int i = cells.first[axis]; i <= cells.last[axis]; i++)
            frame->lights.cells[axis][i][index / 32] |= 1U << index % 32;
}

static void set_sun(sg_frame_block *block, sage_vec3 direction, sage_vec3 light)
{
    block->to_sun = sg_with_w(sage_vec3_scale(direction_or_down(direction), -1), 0);
    block->sunlight = sg_with_w(light, 0);
}

bool sg_frame_gather_lights(sg_frame *frame)
{
    const sage_sun *sun = &frame->look.environment.sun;
    set_sun(&frame->block, sun->direction, sage_vec3_scale(sun->color, sun->intensity));
    bool found_sun = false;
    frame->light_order.count = 0;
    const size_t count = frame->view->light_count + (frame->list ? frame->list->light_count : 0);
    for (size_t i = 0; i < count; i++) {
        const sage_light *light = light_at(frame, i);
        const bool directional = light->kind == SAGE_LIGHT_DIRECTIONAL;
        reach cells;
        if (directional && !found_sun) {
            found_sun = true;
            set_sun(&frame->block, light->direction, radiance(light));
        } else if (light->intensity > 0 && find_reach(&frame->block, light, &cells)) {
            const float distance =
                directional ? 0 : sage_vec3_distance(light->position, sg_xyz(frame->block.eye));
            if (!sg_rank_add(&frame->light_order, frame->allocator, distance, (uint32_t)i)) return false;
        }
    }
    if (!sg_rank_sort(&frame->light_order, frame->allocator)) return false;

    frame->light_count = 0;
    memset(frame->lights.cells, 0, sizeof frame->lights.cells);
    const sg_ranked *order = frame->light_order.items;
    for (uint32_t i = 0; i < frame->light_order.count && i < SG_MAX_VISIBLE_LIGHTS; i++)
        add_light(frame, light_at(frame, order[i].index));
    return true;
}
