// The OpenGL ES 3.0 and WebGL2 renderer. It draws a view and never changes the world.
//
// Every call needs the renderer's GL context to be current, and leaves GL state changed.
#ifndef SG_INTERNAL_RENDER_H
#define SG_INTERNAL_RENDER_H

#include <sage/internal/base.h>

SAGE_BEGIN_DECLS

// Lights in view at once, beside the sun. The nearest are kept.
#define SG_MAX_VISIBLE_LIGHTS 128

typedef struct sg_renderer sg_renderer;
struct sg_render_view;

// What the machine can afford. A level's look asks for effects, and the quality caps them.
typedef enum sg_quality {
    SG_QUALITY_AUTO,   // high; on a software rasterizer low, and by default at most 640 x 360 pixels
    SG_QUALITY_LOW,    // one small shadow map; no anti-aliasing, bloom or ambient occlusion
    SG_QUALITY_MEDIUM, // two shadow cascades, FXAA and bloom
    SG_QUALITY_HIGH,   // three large cascades, MSAA, bloom and ambient occlusion
} sg_quality;

typedef struct sg_renderer_desc {
    sage_allocator allocator;
    sage_logger logger;
    sg_quality quality;
    float resolution_scale;    // draws the scene, but not the HUD, this much smaller: 0.25 to 1
    uint32_t max_texture_size; // larger images are reduced, with a warning; default what GL allows
    bool no_float_buffers;     // draw as on a device that lacks them
    bool dry_run;              // culls and batches but never calls GL, and so needs no context
} sg_renderer_desc;

// Where a frame goes. The framebuffer needs a colour buffer only, with one sample and no sRGB conversion.
typedef struct sg_render_target {
    uint32_t width, height; // device pixels
    uint32_t framebuffer;   // a GL name; zero is the window
} sg_render_target;

// Counts for the last frame.
typedef struct sg_render_stats {
    uint32_t draw_calls;        // of every kind
    uint32_t scene_draw_calls;  // meshes, as the camera sees them
    uint32_t shadow_draw_calls; // meshes, over all shadow passes
    uint32_t shadow_passes;
    uint32_t instances; // meshes drawn for the camera
    uint32_t culled;    // meshes outside its view or their level of detail's range
    uint32_t lights;
    uint32_t uploaded;  // instances sent to the GPU
    uint64_t triangles; // for the camera
} sg_render_stats;

// Fails if there is no OpenGL ES 3.0 context. `desc` may be NULL.
SG_SHARED sg_renderer *sg_renderer_create(const sg_renderer_desc *desc, sage_error *error);
SG_SHARED void sg_renderer_destroy(sg_renderer *renderer);

// Draws one frame, uploading whatever it has not seen yet. A bad shader or texture is logged once and
// drawn with a substitute; the call fails only if there can be no frame at all.
SG_SHARED sage_status sg_renderer_draw(sg_renderer *renderer, const struct sg_render_view *view,
                                       sg_render_target target, sage_error *error);
// Copies the frame just drawn to `rgba`: width x height x 4 bytes, top row first.
SG_SHARED sage_status sg_renderer_read(sg_renderer *renderer, sg_render_target target, uint8_t *rgba,
                                       sage_error *error);
SG_SHARED sg_render_stats sg_renderer_stats(const sg_renderer *renderer);

// Takes effect in the next frame. Reading gives what SG_QUALITY_AUTO chose.
SG_SHARED void sg_renderer_set_quality(sg_renderer *renderer, sg_quality quality);
SG_SHARED sg_quality sg_renderer_quality(const sg_renderer *renderer);
SG_SHARED void sg_renderer_set_resolution_scale(sg_renderer *renderer, float scale);

// Forgets every GL object without calling GL. The next frame makes them again in the current context.
SG_SHARED void sg_renderer_context_lost(sg_renderer *renderer);

SAGE_END_DECLS

#endif
