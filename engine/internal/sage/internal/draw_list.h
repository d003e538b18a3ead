// What a canvas has collected, as a renderer reads it. Games need only draw.h and effects.h.
#ifndef SG_INTERNAL_DRAW_LIST_H
#define SG_INTERNAL_DRAW_LIST_H

#include <sage/effects.h>
#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// Pixels along a side of the glyph atlas.
#define SG_GLYPH_ATLAS_SIZE 2048

struct sage_picture {
    uint32_t width, height;
    const uint8_t *rgba;
    uint64_t hash; // of the size and pixels
    sage_allocator allocator;
};

typedef enum sg_quad_fill { SG_QUAD_COLOR, SG_QUAD_GLYPH, SG_QUAD_PICTURE } sg_quad_fill;

// A shape, glyph or picture, in device pixels from the top left.
typedef struct sg_quad {
    sage_vec2 center, half_size;
    sage_vec2 uv_min, uv_max;
    float radius, border, angle;
    float fill; // a sg_quad_fill
    sage_color color;
} sg_quad;

// Neighbouring quads that one call can draw.
typedef struct sg_quad_run {
    uint32_t first, count;
    const sage_picture *picture; // or NULL
    sage_rect clip;              // device pixels, inside the canvas
} sg_quad_run;

typedef struct sg_line_end {
    sage_vec3 position;
    sage_color color;
} sg_line_end;

typedef struct sg_material_shader {
    const char *material;
    sage_shader shader;
} sg_material_shader;

typedef struct sg_draw_list {
    sage_vec2 size; // device pixels
    sg_quad *quads;
    sg_quad_run *runs;
    sg_line_end *line_ends; // two for each line
    sage_light *lights;
    uint32_t quad_count, run_count, line_end_count, light_count;

    uint8_t *atlas;      // glyph coverage, a byte a pixel
    uint32_t atlas_rows; // those in use
    uint64_t atlas_hash; // changes when its content does

    sg_material_shader materials[SAGE_MAX_EFFECTS];
    sage_shader filters[SAGE_MAX_EFFECTS];
    sage_pass passes[SAGE_MAX_EFFECTS];
    uint32_t material_count, filter_count, pass_count;
} sg_draw_list;

// Valid as long as the canvas; its arrays move when more is drawn.
SG_SHARED const sg_draw_list *sg_canvas_list(const sage_canvas *canvas);

// An engine makes and begins its own canvas. NULL if out of memory.
SG_SHARED sage_canvas *sg_canvas_create(const sage_allocator *allocator);
SG_SHARED void sg_canvas_destroy(sage_canvas *canvas);
// Forgets the last frame. The size is in logical pixels, each `pixel_ratio` device pixels wide (default 1).
SG_SHARED void sg_canvas_begin(sage_canvas *canvas, float width, float height, float pixel_ratio);

SAGE_END_DECLS

#endif
