// What a canvas has collected, as a renderer reads it. Games need only draw.h and effects.h.
#ifndef SAGE_DRAW_LIST_H
#define SAGE_DRAW_LIST_H

#include <sage/effects.h>

SAGE_BEGIN_DECLS

// Pixels along a side of the glyph atlas.
#define SAGE_GLYPH_ATLAS_SIZE 2048

struct sage_picture {
    uint32_t width, height;
    const uint8_t *rgba;
    uint64_t hash; // of the size and pixels
    sage_allocator allocator;
};

typedef enum sage_quad_fill { SAGE_QUAD_COLOR, SAGE_QUAD_GLYPH, SAGE_QUAD_PICTURE } sage_quad_fill;

// A shape, glyph or picture, in device pixels from the top left.
typedef struct sage_quad {
    sage_vec2 center, half_size;
    sage_vec2 uv_min, uv_max;
    float radius, border, angle;
    float fill; // a sage_quad_fill
    sage_color color;
} sage_quad;

// Neighbouring quads that one call can draw.
typedef struct sage_quad_run {
    uint32_t first, count;
    const sage_picture *picture; // or NULL
    sage_rect clip;              // device pixels, inside the canvas
} sage_quad_run;

typedef struct sage_line_end {
    sage_vec3 position;
    sage_color color;
} sage_line_end;

typedef struct sage_material_shader {
    const char *material;
    sage_shader shader;
} sage_material_shader;

typedef struct sage_draw_list {
    sage_vec2 size; // device pixels
    sage_quad *quads;
    sage_quad_run *runs;
    sage_line_end *line_ends; // two for each line
    sage_light *lights;
    uint32_t quad_count, run_count, line_end_count, light_count;

    uint8_t *atlas;      // glyph coverage, a byte a pixel
    uint32_t atlas_rows; // those in use
    uint64_t atlas_hash; // changes when its content does

    sage_material_shader materials[SAGE_MAX_EFFECTS];
    sage_shader filters[SAGE_MAX_EFFECTS];
    sage_pass passes[SAGE_MAX_EFFECTS];
    uint32_t material_count, filter_count, pass_count;
} sage_draw_list;

// Valid as long as the canvas; its arrays move when more is drawn.
SAGE_API const sage_draw_list *sage_canvas_list(const sage_canvas *canvas);

SAGE_END_DECLS

#endif
