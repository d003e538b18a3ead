// The inside of a canvas, shared by its shape, text and effect calls.
#ifndef SG_CANVAS_H
#define SG_CANVAS_H

#include "glyphs.h"

#include <sage/internal/draw_list.h>

struct sage_canvas {
    sage_allocator allocator;
    sage_error error;
    float pixel_ratio;
    sage_vec2 size;
    sage_rect clip; // device pixels
    sg_draw_list list;
    uint32_t quad_capacity, run_capacity, line_end_capacity, light_capacity, text_capacity;
    char *text; // sage_draw_textf formats here
    sg_glyphs glyphs;
    sage_font built_in_font; // opened on first use, so that a game with no text does not link its bytes
};

// Where to describe a failure: the canvas's error if this is the frame's first, otherwise NULL.
sage_error *sg_canvas_failure(sage_canvas *canvas);
// Gives `items` room for `needed`. Returns where they now are, or NULL with the failure recorded.
void *sg_canvas_reserve(sage_canvas *canvas, void *items, uint32_t *capacity, uint32_t needed, size_t size);
void sg_canvas_add_quad(sage_canvas *canvas, const sg_quad *quad, const sage_picture *picture);
sage_color sg_color_or_white(sage_color color);

#endif
