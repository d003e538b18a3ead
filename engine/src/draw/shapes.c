#include "canvas.h"

#define CIRCLE_SEGMENTS 32

sage_color sage_rgb(uint32_t hex)
{
    return sage_rgba(hex, 1);
}

sage_color sage_rgba(uint32_t hex, float opacity)
{
    sage_color color = {(uint8_t)(hex >> 16), (uint8_t)(hex >> 8), (uint8_t)hex,
                        (uint8_t)lroundf(sage_clampf(opacity, 0, 1) * 255)};
    // Black that has faded out must not turn into the default colour.
    if (color.a == 0) color.r |= 1;
    return color;
}

sage_color sg_color_or_white(sage_color color)
{
    return color.r || color.g || color.b || color.a ? color : (sage_color){255, 255, 255, 255};
}

static sg_quad shape(const sage_canvas *canvas, sage_rect rect, const sage_shape_style *style)
{
    const sage_shape_style given = style ? *style : (sage_shape_style){0};
    const float ratio = canvas->pixel_ratio;
    return (sg_quad){
        .center = {(rect.x + rect.width / 2) * ratio, (rect.y + rect.height / 2) * ratio},
        .half_size = {rect.width / 2 * ratio, rect.height / 2 * ratio},
        .radius = given.radius * ratio,
        .border = given.border * ratio,
        .angle = given.angle,
        .color = sg_color_or_white(given.color),
    };
}

void sage_draw_rect(sage_canvas *canvas, sage_rect rect, const sage_shape_style *style)
{
    const sg_quad quad = shape(canvas, rect, style);
    sg_canvas_add_quad(canvas, &quad, NULL);
}

void sage_draw_circle(sage_canvas *canvas, sage_vec2 center, float radius, sage_color color)
{
    sage_draw_rect(canvas, (sage_rect){center.x - radius, center.y - radius, 2 * radius, 2 * radius},
                   &(sage_shape_style){.color = color, .radius = radius});
}

void sage_draw_line(sage_canvas *canvas, sage_vec2 from, sage_vec2 to, float width, sage_color color)
{
    const float length = hypotf(to.x - from.x, to.y - from.y) + width;
    const sage_rect rect = {(from.x + to.x - length) / 2, (from.y + to.y - width) / 2, length, width};
    const float angle = atan2f(to.y - from.y, to.x - from.x);
    sage_draw_rect(canvas, rect, &(sage_shape_style){.color = color, .radius = width / 2, .angle = angle});
}

void sage_draw_picture(sage_canvas *canvas, const sage_picture *picture, const sage_rect *part,
                       sage_rect rect, const sage_shape_style *style)
{
    if (!picture) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_INVALID, "the picture to draw is NULL");
        return;
    }
    const sage_vec2 size = sage_picture_size(picture);
    const sage_rect source = part ? *part : (sage_rect){0, 0, size.x, size.y};
    sg_quad quad = shape(canvas, rect, style);
    quad.fill = SG_QUAD_PICTURE;
    quad.uv_min = (sage_vec2){source.x / size.x, source.y / size.y};
    quad.uv_max = (sage_vec2){(source.x + source.width) / size.x, (source.y + source.height) / size.y};
    sg_canvas_add_quad(canvas, &quad, picture);
}

void sage_draw_line_3d(sage_canvas *canvas, sage_vec3 from, sage_vec3 to, sage_color color)
{
    sg_draw_list *list = &canvas->list;
    if (!sage_vec3_is_finite(from) || !sage_vec3_is_finite(to)) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_INVALID, "a 3D line's end is not finite");
        return;
    }
    if (list->line_end_count == 2 * SAGE_MAX_CANVAS_ITEMS) {
        sage_error_set(sg_canvas_failure(canvas), SAGE_ERROR_LIMIT, "a frame can draw at most %d 3D lines",
                       SAGE_MAX_CANVAS_ITEMS);
        return;
    }
    sg_line_end *ends = sg_canvas_reserve(canvas, list->line_ends, &canvas->line_end_capacity,
                                          list->line_end_count + 2, sizeof *ends);
    if (!ends) return;
    list->line_ends = ends;
    ends[list->line_end_count++] = (sg_line_end){from, sg_color_or_white(color)};
    ends[list->line_end_count++] = (sg_line_end){to, sg_color_or_white(color)};
}

void sage_draw_box_3d(sage_canvas *canvas, sage_vec3 center, sage_vec3 half_size, sage_quat rotation,
                      sage_color color)
{
    rotation = sage_quat_normalize(rotation);
    sage_vec3 corners[8];
    for (unsigned i = 0; i < 8; i++) {
        const sage_vec3 side = {i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F};
        corners[i] = sage_vec3_add(center, sage_quat_rotate(rotation, sage_vec3_mul(side, half_size)));
    }
    for (unsigned i = 0; i < 8; i++)
        for (unsigned axis = 1; axis < 8; axis *= 2)
            if (!(i & axis)) sage_draw_line_3d(canvas, corners[i], corners[i | axis], color);
}

void sage_draw_circle_3d(sage_canvas *canvas, sage_vec3 center, sage_vec3 axis, float radius,
                         sage_color color)
{
    axis = sage_vec3_normalize(axis);
    const sage_vec3 aside = fabsf(axis.y) < 0.9F ? (sage_vec3){0, 1, 0} : (sage_vec3){1, 0, 0};
    const sage_quat step = sage_quat_from_axis_angle(axis, 2 * SAGE_PI_F / CIRCLE_SEGMENTS);
    sage_vec3 spoke = sage_vec3_scale(sage_vec3_normalize(sage_vec3_cross(axis, aside)), radius);
    for (int i = 0; i < CIRCLE_SEGMENTS; i++) {
        const sage_vec3 next = sage_quat_rotate(step, spoke);
        sage_draw_line_3d(canvas, sage_vec3_add(center, spoke), sage_vec3_add(center, next), color);
        spoke = next;
    }
}

void sage_draw_sphere_3d(sage_canvas *canvas, sage_vec3 center, float radius, sage_color color)
{
    sage_draw_circle_3d(canvas, center, (sage_vec3){1, 0, 0}, radius, color);
    sage_draw_circle_3d(canvas, center, (sage_vec3){0, 1, 0}, radius, color);
    sage_draw_circle_3d(canvas, center, (sage_vec3){0, 0, 1}, radius, color);
}
