// A view to fill by hand, drawn offscreen with real GL, and ways to look at its pixels.
#ifndef SAGE_TEST_STAGE_H
#define SAGE_TEST_STAGE_H

#include "testing.h"

#include <sage/effects.h>
#include <sage/internal/model.h>
#include <sage/internal/render.h>
#include <sage/internal/view.h>
#include <sage/model.h>

// Pixels along each side. The camera starts orthographic, at z = 5, seeing -2 to 2 in x and y.
#define STAGE_SIZE 128
#define STAGE_MAX_ITEMS 10000

// A model of one surface, all of which a test may change before the first draw.
typedef struct stage_mesh {
    sage_model model;
    sage_mesh mesh;
    sg_surface surface;
    sg_material material;
    sage_image images[SG_MAP_COUNT];
    const sage_model *primitive;
} stage_mesh;

// Something to draw, which stage_draw turns into an item and its instance.
typedef struct stage_item {
    sg_view_item item;
    sage_mat4 matrix;
    uint32_t tint;
    float glow;
} stage_item;

typedef struct rgb {
    int r, g, b;
} rgb;

typedef struct stage {
    test_heap heap;
    test_log log;
    sg_renderer *renderer;
    sg_render_target target;
    sage_canvas *canvas;
    sg_render_view view;
    sage_look look; // starts black, with no sun, tone mapping or other effect
    sage_light lights[200];
    stage_item items[STAGE_MAX_ITEMS];
    sg_view_item view_items[STAGE_MAX_ITEMS];
    sg_view_instance instances[STAGE_MAX_ITEMS];
    stage_mesh meshes[8];
    size_t mesh_count;
    uint8_t pixels[STAGE_SIZE * STAGE_SIZE * 4];
} stage;

int stage_open(void **state);
int stage_close(void **state);
#define stage_test(function) cmocka_unit_test_setup_teardown(function, stage_open, stage_close)

// Replaces the renderer, which starts at high quality. The allocator and logger stay the stage's.
void stage_remake_renderer(stage *s, sg_renderer_desc desc);
// Destroys the GL context and makes another.
void stage_replace_context(stage *s);

// A white, rough square from -1 to 1, facing +Z, with UV (0, 0) at the top left.
stage_mesh *stage_quad(stage *s);
stage_mesh *stage_unlit_quad(stage *s, float r, float g, float b);
stage_mesh *stage_primitive(stage *s, const char *name);
// Gives the mesh a map of 0xRRGGBBAA pixels, with nearest filtering.
sg_texture *stage_map(stage_mesh *mesh, sg_map map, int width, int height, const uint32_t *pixels);
stage_item *stage_add(stage *s, const stage_mesh *mesh, float x, float y, float z);
void stage_scale(stage_item *item, float x, float y, float z);
// A white sun that makes a white surface facing it white.
void stage_sun(stage *s, float x, float y, float z);
void stage_even_sky(stage *s, float brightness);
void stage_add_light(stage *s, sage_light light);

// Brings the view up to date with the items, as stage_draw does.
void stage_place_items(stage *s);
// Draws and reads the frame, checks that GL saw no error, and begins the canvas again. With
// SAGE_TEST_PICTURES naming a folder, each frame is also saved there.
sg_render_stats stage_draw(stage *s);
rgb stage_pixel(const stage *s, int x, int y);
// The pixel that shows this point of the plane z = 0.
rgb stage_at(const stage *s, float x, float y);
// Pixels whose green is from `low` to `high`.
int stage_count(const stage *s, int low, int high);
// What a linear brightness is in sRGB.
int srgb(float linear);

void stage_check_color(rgb actual, rgb expected, int tolerance, const char *file, int line);
#define assert_color(actual, ...) stage_check_color(actual, (rgb){__VA_ARGS__}, 3, __FILE__, __LINE__)
#define assert_grey(actual, level, tolerance) \
    stage_check_color(actual, (rgb){level, level, level}, tolerance, __FILE__, __LINE__)

#endif
