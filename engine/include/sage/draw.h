// Drawing for HUDs, menus and debugging. A canvas collects one frame's text, shapes and pictures, and the
// renderer draws them over the scene in the order given. It works the same with no renderer.
//
// Positions are in logical pixels from the top left. Drawing calls return nothing: what cannot be drawn
// (a NaN, no memory, a passed limit) is left out, and the first cause in a frame is sage_canvas_error.
#ifndef SAGE_DRAW_H
#define SAGE_DRAW_H

#include <sage/math.h>

SAGE_BEGIN_DECLS

// Shapes and glyphs in a frame; the same again for 3D lines.
#define SAGE_MAX_CANVAS_ITEMS 1048576
// Device pixels in the height of text.
#define SAGE_MAX_TEXT_SIZE 512
// Pixels along a picture's side.
#define SAGE_MAX_PICTURE_SIZE 16384

// One frame's drawing. The engine owns one: see sage_engine_canvas.
typedef struct sage_canvas sage_canvas;
// A typeface, for a sage_text_style.
typedef struct sage_font sage_font;
// Pixels, for sage_draw_picture.
typedef struct sage_picture sage_picture;

// sRGB and opacity, as in CSS. All zero means the default, which is white.
typedef struct sage_color {
    uint8_t r, g, b, a;
} sage_color;

// These make a colour from one such as 0xFFD166: opaque, or with an opacity from 0 to 1.
SAGE_API sage_color sage_rgb(uint32_t hex);
SAGE_API sage_color sage_rgba(uint32_t hex, float opacity);

// A rectangle, from its top left corner.
typedef struct sage_rect {
    float x, y, width, height;
} sage_rect;

// Which side of some text is at the position given.
typedef enum sage_align { SAGE_ALIGN_START, SAGE_ALIGN_CENTER, SAGE_ALIGN_END } sage_align;

// How text is drawn. All zero is white, in the built-in font.
typedef struct sage_text_style {
    float size; // the em, in logical pixels; default 16
    sage_color color;
    sage_align align;      // which side of each line is at x
    sage_align vertical;   // which side of the whole text is at y
    float wrap;            // break lines at spaces to fit this width; default never
    bool shadow;           // a dark edge that keeps it readable over anything
    const sage_font *font; // default the built-in one
} sage_text_style;

// How a rectangle or picture is drawn. All zero fills it with white.
typedef struct sage_shape_style {
    sage_color color; // for a picture, multiplies it
    float radius;     // of the corners
    float border;     // draw only an inner edge this thick
    float angle;      // clockwise about the centre, in radians
} sage_shape_style;

// The drawable area in logical pixels.
SAGE_API sage_vec2 sage_canvas_size(const sage_canvas *canvas);
// This frame's first failure. Its status is SAGE_OK if there was none.
SAGE_API const sage_error *sage_canvas_error(const sage_canvas *canvas);

// These draw UTF-8 text, given or formatted. A newline starts a line, and a bad byte shows as U+FFFD. Here
// and below, `style` may be NULL.
SAGE_API void sage_draw_text(sage_canvas *canvas, float x, float y, const sage_text_style *style,
                             const char *text);
SAGE_API void sage_draw_textf(sage_canvas *canvas, float x, float y, const sage_text_style *style,
                              const char *format, ...) SAGE_PRINTF(5);
// The width and height that sage_draw_text would cover.
SAGE_API sage_vec2 sage_canvas_measure_text(sage_canvas *canvas, const sage_text_style *style,
                                            const char *text);

// These draw shapes with smooth edges.
SAGE_API void sage_draw_rect(sage_canvas *canvas, sage_rect rect, const sage_shape_style *style);
SAGE_API void sage_draw_circle(sage_canvas *canvas, sage_vec2 center, float radius, sage_color color);
SAGE_API void sage_draw_line(sage_canvas *canvas, sage_vec2 from, sage_vec2 to, float width,
                             sage_color color);
// Draws a picture, which must live until the frame is drawn. `part` is in its pixels, or NULL for all.
SAGE_API void sage_draw_picture(sage_canvas *canvas, const sage_picture *picture, const sage_rect *part,
                                sage_rect rect, const sage_shape_style *style);
// Confines later 2D drawing to `rect`, or frees it with NULL.
SAGE_API void sage_draw_clip(sage_canvas *canvas, const sage_rect *rect);

// These draw thin lines in the world, fainter where something hides them.
SAGE_API void sage_draw_line_3d(sage_canvas *canvas, sage_vec3 from, sage_vec3 to, sage_color color);
SAGE_API void sage_draw_box_3d(sage_canvas *canvas, sage_vec3 center, sage_vec3 half_size, sage_quat rotation,
                               sage_color color);
SAGE_API void sage_draw_circle_3d(sage_canvas *canvas, sage_vec3 center, sage_vec3 axis, float radius,
                                  sage_color color);
SAGE_API void sage_draw_sphere_3d(sage_canvas *canvas, sage_vec3 center, float radius, sage_color color);

// Makes a font from a TrueType or OpenType file, which is copied. Its tables are trusted, so load only fonts
// you ship. Fails with INVALID, CORRUPT or MEMORY.
SAGE_API sage_font *sage_font_create(const void *bytes, size_t size, const sage_allocator *allocator,
                                     sage_error *error);
// Frees a font.
SAGE_API void sage_font_destroy(sage_font *font);

// Makes a picture from sRGB pixels of four bytes, top row first, which are copied. Fails with INVALID, LIMIT
// or MEMORY.
SAGE_API sage_picture *sage_picture_create(uint32_t width, uint32_t height, const uint8_t *rgba,
                                           const sage_allocator *allocator, sage_error *error);
// Makes a picture from the bytes of a PNG or JPEG file. Fails with CORRUPT, LIMIT or MEMORY.
SAGE_API sage_picture *sage_picture_create_decoded(const void *bytes, size_t size,
                                                   const sage_allocator *allocator, sage_error *error);
// Its width and height in pixels.
SAGE_API sage_vec2 sage_picture_size(const sage_picture *picture);
// Frees a picture.
SAGE_API void sage_picture_destroy(sage_picture *picture);

SAGE_END_DECLS

#endif
