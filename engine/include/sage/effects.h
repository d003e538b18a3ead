// A game's own lights, shaders and passes. Like all drawing on a canvas they last one frame, so ask for them
// in a frame callback. With no renderer they do nothing.
#ifndef SAGE_EFFECTS_H
#define SAGE_EFFECTS_H

#include <sage/draw.h>
#include <sage/look.h>

SAGE_BEGIN_DECLS

// Of each of material shaders, filters and passes, in a frame.
#define SAGE_MAX_EFFECTS 64

// GLSL ES 3.00 without its #version line; docs/rendering.md lists what it can use. It is compiled once for
// each distinct text. One that does not compile is logged, and the frame is drawn without it.
// The strings are borrowed until the frame is drawn.
typedef struct sage_shader {
    const char *name;        // for messages
    const char *fragment;    // `void surface(inout Surface s)`, or a filter's `vec3 filtered(vec2 uv)`
    const char *vertex;      // materials only, optional: `void displace(inout Vertex v)`
    sage_vec4 parameters[4]; // the shader's `parameters`
} sage_shader;

// When in the frame a pass runs.
typedef enum sage_pass_stage {
    SAGE_STAGE_AFTER_OPAQUE,  // linear light, with the scene's depth; the sky is drawn
    SAGE_STAGE_AFTER_BLENDED, // the same, after transparent surfaces
    SAGE_STAGE_BEFORE_HUD,    // the finished sRGB picture, with no depth
} sage_pass_stage;

// What a pass is told about the frame.
typedef struct sage_pass_info {
    float view[16], projection[16], view_projection[16]; // by columns
    sage_vec3 eye;
    uint32_t width, height; // of the bound framebuffer
    uint32_t context;       // changes when the GL context was lost, and the pass must make its objects again
} sage_pass_info;

// A game's own GL code.
typedef struct sage_pass {
    sage_pass_stage stage;
    // Calls GL itself, on a bound framebuffer. It need not put back capabilities, masks or bindings.
    void (*draw)(void *user, const sage_pass_info *info);
    void *user;
} sage_pass;

// Adds a light to the level's own.
SAGE_API void sage_draw_light(sage_canvas *canvas, const sage_light *light);
// Draws every material called `material` with this shader.
SAGE_API void sage_draw_material(sage_canvas *canvas, const char *material, const sage_shader *shader);
// Runs a shader over the finished picture, under the HUD. Filters chain in the order given.
SAGE_API void sage_draw_filter(sage_canvas *canvas, const sage_shader *shader);
// Runs a pass in this frame. Those of one stage run in the order given.
SAGE_API void sage_draw_pass(sage_canvas *canvas, const sage_pass *pass);

SAGE_END_DECLS

#endif
