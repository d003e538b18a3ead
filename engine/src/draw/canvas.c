#include "canvas.h"

#include <string.h>

sage_canvas *sg_canvas_create(const sage_allocator *allocator)
{
    sage_canvas *canvas = sage_allocate(allocator, 1, sizeof *canvas);
    if (!canvas) return NULL;
    if (allocator) canvas->allocator = *allocator;
    canvas->pixel_ratio = 1;
    return canvas;
}

void sg_canvas_destroy(sage_canvas *canvas)
{
    if (!canvas) return;
    const sage_allocator allocator = canvas->allocator;
    sg_glyphs_free(&canvas->glyphs, &allocator);
    sage_free(&allocator, canvas->list.quads);
    sage_free(&allocator, canvas->list.runs);
    sage_free(&allocator, canvas->list.line_ends);
    sage_free(&allocator, canvas->list.lights);
    sage_free(&allocator, canvas->text);
    sage_free(&allocator, canvas);
}

static float positive_or(float value, float otherwise)
{
    return isfinite(value) && value > 0 ? value : otherwise;
}

void sg_canvas_begin(sage_canvas *canvas, float width, float height, float pixel_ratio)
{
    sg_draw_list *list = &canvas->list;
    canvas->error.status = SAGE_OK;
    canvas->error.message[0] = '\0';
    canvas->pixel_ratio = positive_or(pixel_ratio, 1);
    canvas->size = (sage_vec2){positive_or(width, 0), positive_or(height, 0)};
    list->size = (sage_vec2){canvas->size.x * canvas->pixel_ratio, canvas->size.y * canvas->pixel_ratio};
    list->quad_count = list->run_count = list->line_end_count = list->light_count = 0;
    list->material_count = list->filter_count = list->pass_count = 0;
    sage_draw_clip(canvas, NULL);
    sg_glyphs_make_room(&canvas->glyphs);
}

sage_vec2 sage_canvas_size(const sage_canvas *canvas)
{
    return canvas->size;
}

const sage_error *sage_canvas_error(const sage_canvas *canvas)
{
    return &canvas->error;
}

const sg_draw_list *sg_canvas_list(const sage_canvas *canvas)
{
    return &canvas->list;
}

sage_error *sg_canvas_failure(sage_canvas *canvas)
{
    return canvas->error.status == SAGE_OK ? &canvas->error : NULL;
}

void *sg_canvas_reserve(sage_canvas *canvas, void *items, uint32_t *capacity, uint32_t needed, size_t size)
{
    if (needed <= *capacity) return items;
    const uint32_t grown = needed + needed / 2 + 64;
    items = sage_reallocate(&canvas->allocator, items, grown, size);
    if (items)
        *capacity = grown;
    else
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_MEMORY, "no memory to draw on the canvas");
    return items;
}

static bool quad_is_finite(const sg_quad *quad)
{
    return isfinite(quad->center.x + quad->center.y + quad->half_size.x + quad->half_size.y + quad->uv_min.x +
                    quad->uv_min.y + quad->uv_max.x + quad->uv_max.y + quad->radius + quad->border +
                    quad->angle);
}

// The run that the next quad joins.
static sg_quad_run *open_run(sage_canvas *canvas, const sage_picture *picture)
{
    sg_draw_list *list = &canvas->list;
    if (list->run_count) {
        sg_quad_run *last = &list->runs[list->run_count - 1];
        const bool shares_picture = !picture || !last->picture || last->picture == picture;
        if (shares_picture && memcmp(&last->clip, &canvas->clip, sizeof last->clip) == 0) {
            if (picture) last->picture = picture;
            return last;
        }
    }
    sg_quad_run *runs =
        sg_canvas_reserve(canvas, list->runs, &canvas->run_capacity, list->run_count + 1, sizeof *runs);
    if (!runs) return NULL;
    list->runs = runs;
    runs[list->run_count] = (sg_quad_run){list->quad_count, 0, picture, canvas->clip};
    return &runs[list->run_count++];
}

void sg_canvas_add_quad(sage_canvas *canvas, const sg_quad *quad, const sage_picture *picture)
{
    sg_draw_list *list = &canvas->list;
    if (!quad_is_finite(quad)) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_INVALID,
                       "a shape or text has a position or size that is not finite");
        return;
    }
    if (quad->half_size.x <= 0 || quad->half_size.y <= 0) return;
    if (list->quad_count == SAGE_MAX_CANVAS_ITEMS) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_LIMIT,
                       "a frame can draw at most %d shapes and glyphs", SAGE_MAX_CANVAS_ITEMS);
        return;
    }
    sg_quad *quads =
        sg_canvas_reserve(canvas, list->quads, &canvas->quad_capacity, list->quad_count + 1, sizeof *quads);
    if (!quads) return;
    list->quads = quads;
    sg_quad_run *run = open_run(canvas, picture);
    if (!run) return;
    run->count++;
    quads[list->quad_count++] = *quad;
}

void sage_draw_clip(sage_canvas *canvas, const sage_rect *rect)
{
    const sage_vec2 size = canvas->list.size;
    canvas->clip = (sage_rect){0, 0, size.x, size.y};
    if (!rect) return;
    const float ratio = canvas->pixel_ratio;
    const float left = sage_clampf(rect->x * ratio, 0, size.x);
    const float top = sage_clampf(rect->y * ratio, 0, size.y);
    const float right = sage_clampf((rect->x + rect->width) * ratio, left, size.x);
    const float bottom = sage_clampf((rect->y + rect->height) * ratio, top, size.y);
    canvas->clip = (sage_rect){left, top, right - left, bottom - top};
}

void sage_draw_light(sage_canvas *canvas, const sage_light *light)
{
    sg_draw_list *list = &canvas->list;
    if (!light || !sage_vec3_is_finite(light->position) || !sage_vec3_is_finite(light->direction) ||
        !sage_vec3_is_finite(light->color) ||
        !isfinite(light->intensity + light->range + light->inner_angle + light->outer_angle)) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_INVALID, "a light needs finite numbers");
        return;
    }
    sage_light *lights = sg_canvas_reserve(canvas, list->lights, &canvas->light_capacity,
                                           list->light_count + 1, sizeof *lights);
    if (!lights) return;
    list->lights = lights;
    lights[list->light_count++] = *light;
}

static bool effect_fits(sage_canvas *canvas, bool complete, uint32_t count, const char *kind,
                        const char *needs)
{
    if (!complete)
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_INVALID, "%s need %s", kind, needs);
    else if (count == SAGE_MAX_EFFECTS)
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_LIMIT, "a frame can have at most %d %s",
                       SAGE_MAX_EFFECTS, kind);
    return complete && count < SAGE_MAX_EFFECTS;
}

void sage_draw_material(sage_canvas *canvas, const char *material, const sage_shader *shader)
{
    sg_draw_list *list = &canvas->list;
    if (effect_fits(canvas, material && shader && (shader->fragment || shader->vertex), list->material_count,
                    "material shaders", "a material's name, and fragment or vertex source"))
        list->materials[list->material_count++] = (sg_material_shader){material, *shader};
}

void sage_draw_filter(sage_canvas *canvas, const sage_shader *shader)
{
    sg_draw_list *list = &canvas->list;
    if (effect_fits(canvas, shader && shader->fragment, list->filter_count, "filters", "fragment source"))
        list->filters[list->filter_count++] = *shader;
}

void sage_draw_pass(sage_canvas *canvas, const sage_pass *pass)
{
    sg_draw_list *list = &canvas->list;
    if (effect_fits(canvas, pass && pass->draw, list->pass_count, "passes", "a draw function"))
        list->passes[list->pass_count++] = *pass;
}
