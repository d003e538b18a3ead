// What the engine hands a renderer each frame. It lasts until the next frame, and is only read.
#ifndef SG_INTERNAL_VIEW_H
#define SG_INTERNAL_VIEW_H

#include <sage/draw.h>
#include <sage/internal/model.h>
#include <sage/scene.h>

SAGE_BEGIN_DECLS

// One mesh to draw.
typedef struct sg_view_item {
    sage_mat4 matrix; // to the world
    const sage_model *model;
    uint32_t mesh;           // an index in the model
    uint32_t node;           // the model's node, plus one, for its skin and weights; zero for none
    uint32_t tint, outline;  // 0xRRGGBBAA in sRGB; an outline of zero is none
    float glow;              // multiplies emission
    float lod_near, lod_far; // drawn at these distances from the camera; a zero `lod_far` has no end
    bool no_shadow;
    sage_id entity;          // zero for the scene's own
    const sage_mat4 *joints; // one for each of the skin's joints, or NULL for the rest pose
    const float *weights;    // one for each morph target, or NULL for the defaults
} sg_view_item;

typedef struct sg_render_view {
    sage_camera camera; // with the lens's defaults filled in
    const sage_look *look;
    const sage_light *lights;
    size_t light_count;

    // The scene's meshes. They change only when `statics_serial` does.
    const sg_view_item *statics;
    size_t static_count;
    uint64_t statics_serial;

    // The meshes of visible nodes, between the last two steps.
    const sg_view_item *nodes;
    size_t node_count;
    size_t moved_count; // nodes whose matrix was worked out in this frame

    const sage_canvas *canvas; // or NULL
    double seconds;            // since the engine started
} sg_render_view;

SAGE_END_DECLS

#endif
