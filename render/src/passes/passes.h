// The GL passes of a frame. Those with a result fail with the cause in the GPU's `failure`.
#ifndef SG_RENDER_PASSES_H
#define SG_RENDER_PASSES_H

#include "gl/gpu.h"

// One frame being drawn.
typedef struct sg_draw_context {
    sg_gpu *gpu;
    sg_frame *frame;
    sg_render_target target;
    sg_render_stats *stats;
    bool msaa, fxaa;
    uint32_t first_blended, first_outlined;   // indices in the buffer of places
    uint64_t shader_hashes[SAGE_MAX_EFFECTS]; // of the canvas's material shaders
} sg_draw_context;

// Puts GL in the state that every pass starts from and leaves, whatever a game or host has done to it: no
// tests, blending or samplers, everything writable, and the frame's blocks and textures bound.
void sg_reset_state(const sg_draw_context *drawing);
// Uses one of our programs with four numbers as its parameters[0]. False if there is no such program.
bool sg_use_program(const sg_draw_context *drawing, sg_shader_kind kind, uint32_t features,
                    sage_vec4 parameter);
// Covers the viewport with the program in use.
void sg_draw_screen(const sg_draw_context *drawing);
// Calls the canvas's passes of this stage, each with `into` bound.
void sg_draw_game_passes(const sg_draw_context *drawing, sage_pass_stage stage, sg_render_target into);
void sg_bind_framebuffer(sg_render_target target);

// Uploads every mesh and texture in the view, seen or not, so that turning round does not stall.
void sg_preload_meshes(const sg_draw_context *drawing);
// Brings the GPU's copy of the view's instances up to date, and adds the frame's copies.
bool sg_update_instance_table(const sg_draw_context *drawing);
// Uploads the frame's lists of places, and its poses.
bool sg_upload_instances(sg_draw_context *drawing);
// Pass zero is the camera's, and the rest are shadow cascades.
void sg_draw_opaque(const sg_draw_context *drawing, uint32_t pass);
void sg_draw_blended(const sg_draw_context *drawing);
void sg_draw_outline_masks(const sg_draw_context *drawing);

// Shadows, meshes and sky, into the scene's target.
bool sg_draw_scene(sg_draw_context *drawing);
// From the scene's target to the frame's.
bool sg_post_process(const sg_draw_context *drawing);
// The canvas's lines and HUD.
void sg_draw_overlay(const sg_draw_context *drawing);

#endif
