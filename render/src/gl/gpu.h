// Every GL object of a renderer. All are made on first use, so forgetting them recovers from a lost context.
#ifndef SG_RENDER_GPU_H
#define SG_RENDER_GPU_H

#include "prepare/frame.h"

#include <sage/internal/model.h>

#include <GLES3/gl3.h>

#define SG_BLOOM_LEVELS 5

// The first five units hold a material's maps, in sg_map's order, or else a screen pass's inputs.
typedef enum sg_unit {
    SG_UNIT_SOURCE,
    SG_UNIT_BLOOM,
    SG_UNIT_OCCLUSION,
    SG_UNIT_OUTLINES,
    SG_UNIT_GLYPHS,
    SG_UNIT_SHADOWS,
    SG_UNIT_POSES,
    SG_UNIT_MORPHS,
    SG_UNIT_DEPTH,
    SG_UNIT_INSTANCES,
    SG_UNIT_UPLOAD, // so that making a texture disturbs no other
    SG_UNIT_COUNT,
} sg_unit;

typedef enum sg_block_binding { SG_BINDING_FRAME, SG_BINDING_LIGHTS } sg_block_binding;

// The vertex attribute after a mesh's own: an instance's place in the instance table.
#define SG_PLACE_ATTRIBUTE 8

typedef enum sg_shader_kind {
    SG_SHADER_MESH,
    SG_SHADER_SKY,
    SG_SHADER_OCCLUSION,
    SG_SHADER_BLOOM,
    SG_SHADER_COMPOSITE,
    SG_SHADER_OUTLINE,
    SG_SHADER_FILTER,
    SG_SHADER_LINE,
    SG_SHADER_QUAD,
    SG_SHADER_SCATTER,
} sg_shader_kind;

// Each is a bit, SG_WITH(name), and a #define in the shader. The maps come first, in sg_map's order.
// clang-format off
#define SG_FEATURES(X) \
    X(BASE_COLOR_MAP) X(METALLIC_ROUGHNESS_MAP) X(NORMAL_MAP) X(OCCLUSION_MAP) X(EMISSIVE_MAP) \
    X(VERTEX_COLORS) X(TANGENTS) X(SKINNED) X(MORPHED) X(MASKED) X(BLENDED) X(FADED) X(UNLIT) \
    X(SHADOWS) X(SOFT_SHADOWS) X(LIGHTS) X(FOG) X(EIGHT_BITS) X(SHADOW_PASS) X(OUTLINE_PASS) \
    X(CLOUDS) X(STARS) X(SECOND_STEP) X(OCCLUSION) X(BLOOM) X(PICTURES) \
    X(GAME_VERTEX) X(GAME_FRAGMENT)
// clang-format on
#define SG_FEATURE_ENUMERATOR(name) SG_FEATURE_##name,
enum { SG_FEATURES(SG_FEATURE_ENUMERATOR) SG_FEATURE_COUNT };
#define SG_WITH(name) (1U << SG_FEATURE_##name)
#define SG_WITH_IF(condition, name) ((condition) ? SG_WITH(name) : 0U)

// In each of these a zero name means that it could not be made.
typedef struct sg_program {
    GLuint name;
    GLint view_projection, parameters, material, morph_counts;
} sg_program;

typedef struct sg_gpu_surface {
    GLuint vertex_array, buffers[2], morphs;
} sg_gpu_surface;

typedef struct sg_target {
    GLuint framebuffer, texture;
    uint32_t width, height;
    GLenum format;
} sg_target;

// The first three last as long as the level, the next two while in use, and the rest for good.
typedef enum sg_resource_kind {
    SG_RESOURCE_SURFACE,
    SG_RESOURCE_TEXTURE,
    SG_RESOURCE_BAD_SHADER, // marks a game's shader that has been reported
    SG_RESOURCE_PICTURE,
    SG_RESOURCE_GAME_PROGRAM,
    SG_RESOURCE_PROGRAM,
    SG_RESOURCE_SAMPLER,
} sg_resource_kind;

typedef struct sg_resource {
    uint64_t key;
    uint64_t last_frame;
    sg_resource_kind kind;
    union {
        sg_program program;
        sg_gpu_surface surface;
        GLuint name;
    };
} sg_resource;

typedef enum sg_target_name {
    SG_TARGET_SCENE,
    SG_TARGET_OUTLINES,
    SG_TARGET_INSTANCES,                       // the instance table: four texels for each place
    SG_TARGET_OCCLUSION,                       // two of these
    SG_TARGET_COLOR = SG_TARGET_OCCLUSION + 2, // and of these
    SG_TARGET_BLOOM = SG_TARGET_COLOR + 2,
    SG_TARGET_COUNT = SG_TARGET_BLOOM + SG_BLOOM_LEVELS,
} sg_target_name;

typedef enum sg_buffer_name {
    SG_BUFFER_FRAME,
    SG_BUFFER_LIGHTS,
    SG_BUFFER_PLACES,
    SG_BUFFER_SCATTER,
    SG_BUFFER_LINES,
    SG_BUFFER_QUADS,
    SG_BUFFER_COUNT,
} sg_buffer_name;

typedef enum sg_array_name {
    SG_ARRAY_EMPTY,
    SG_ARRAY_LINES,
    SG_ARRAY_QUADS,
    SG_ARRAY_SCATTER,
    SG_ARRAY_COUNT
} sg_array_name;

// All zero when nothing is made.
typedef struct sg_gpu_objects {
    bool ready, software, anisotropy;
    GLenum light_format; // of the scene's buffer
    uint32_t max_texture_size, max_target_size;
    GLsizei samples; // the most that MSAA can have

    GLuint buffers[SG_BUFFER_COUNT], arrays[SG_ARRAY_COUNT];
    sg_target targets[SG_TARGET_COUNT];
    GLuint depth;                       // the scene target's
    GLuint msaa, msaa_renderbuffers[2]; // colour and depth
    GLuint shadow_maps, shadow_framebuffers[SG_MAX_CASCADES];
    uint32_t shadow_size, shadow_layers;
    GLuint poses, glyphs;
    uint32_t pose_rows;
    uint64_t glyph_hash;
} sg_gpu_objects;

typedef struct sg_gpu {
    const sg_renderer_desc *desc;
    sg_gpu_objects objects;
    SG_ARRAY(sg_resource) resources;
    sg_table resource_table;
    uint64_t frame_number;
    uint32_t context;
    sage_error failure; // the first in this frame
} sg_gpu;

// Looks at the current context, unless that is done. Fails with UNSUPPORTED.
sage_status sg_gpu_start(sg_gpu *gpu, sage_error *error);
// Deletes every GL object, or with `lost` only forgets them.
void sg_gpu_clear(sg_gpu *gpu, bool lost);
// Deletes resources that have not been used for a while, or with `new_level` in this frame.
void sg_gpu_evict(sg_gpu *gpu, bool new_level);
// Where to describe what keeps this frame from being whole, or NULL if something already does.
sage_error *sg_gpu_failure(sg_gpu *gpu);
// Whether GL has run out of memory since this was last asked. Slow in a browser, so only for after uploads.
bool sg_gl_ran_out(void);

// Finds a resource and marks it used, or returns NULL. The pointer lasts until one is added.
sg_resource *sg_resource_find(sg_gpu *gpu, sg_resource_kind kind, uint64_t key);
// Takes over the resource's GL objects. With no memory it deletes them, records the failure and zeroes it.
void sg_resource_add(sg_gpu *gpu, sg_resource *resource);

// Identifies a game's shader by its text.
uint64_t sg_shader_hash(const sage_shader *shader);
// `game` may be NULL, and `game_hash` is then zero. A game's shader that fails is logged, and one of ours is
// the frame's failure.
sg_program sg_gpu_program(sg_gpu *gpu, sg_shader_kind kind, uint32_t features, const sage_shader *game,
                          uint64_t game_hash);

// Making one changes the bound vertex array and array buffer.
sg_gpu_surface sg_gpu_surface_of(sg_gpu *gpu, const sage_model *model, const sage_mesh *mesh, uint32_t index);
// Zero, with a message the first time, for an image that cannot be used.
GLuint sg_gpu_texture(sg_gpu *gpu, const sage_model *model, const sg_material *material, sg_map map);
GLuint sg_gpu_picture(sg_gpu *gpu, const sage_picture *picture);
GLuint sg_gpu_sampler(sg_gpu *gpu, sg_sampler sampler, bool anisotropic);

// A clamped 2D texture of one level, left bound to SG_UNIT_UPLOAD.
GLuint sg_gl_texture(GLenum format, uint32_t width, uint32_t height, GLint filter);
// Fills an RGBA32F texture of SG_DATA_WIDTH columns, bound to the active unit, from its start.
void sg_gl_write_data(const sage_vec4 *texels, uint32_t count);
void sg_gl_bind(sg_unit unit, GLuint texture);
// Points a vertex attribute into the bound array buffer. Bytes are scaled to 0 to 1.
void sg_gl_attribute(GLuint index, GLint size, GLenum type, size_t stride, size_t offset);
// The same for unsigned integers.
void sg_gl_integer_attribute(GLuint index, GLint size, size_t stride, size_t offset);

// These bind a framebuffer and its viewport, making it if the size or format is new. False on failure.
bool sg_gpu_bind_target(sg_gpu *gpu, sg_target_name name, GLenum format, uint32_t width, uint32_t height);
bool sg_gpu_bind_scene(sg_gpu *gpu, uint32_t width, uint32_t height, bool msaa);
bool sg_gpu_bind_shadow_map(sg_gpu *gpu, uint32_t size, uint32_t layers, uint32_t layer);
void sg_gpu_delete_targets(sg_gpu_objects *objects);

#endif
