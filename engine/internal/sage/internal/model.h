// The inside of a model, as the renderer and the animator read it.
#ifndef SG_INTERNAL_MODEL_H
#define SG_INTERNAL_MODEL_H

#include <sage/internal/base.h>
#include <sage/model.h>

SAGE_BEGIN_DECLS

typedef enum sg_wrap { SG_WRAP_REPEAT, SG_WRAP_CLAMP, SG_WRAP_MIRROR } sg_wrap;
typedef enum sg_texture_filter { SG_FILTER_LINEAR, SG_FILTER_NEAREST } sg_texture_filter;
typedef enum sg_mipmap { SG_MIPMAP_LINEAR, SG_MIPMAP_NEAREST, SG_MIPMAP_NONE } sg_mipmap;

typedef struct sg_sampler {
    sg_wrap wrap_u, wrap_v;
    sg_texture_filter magnify, minify;
    sg_mipmap mipmap;
} sg_sampler;

// One use of an image by a material.
typedef struct sg_texture {
    const sage_image *image; // NULL if the material has no such map
    sg_sampler sampler;
    uint32_t uv_set; // 0 or 1
    // The texture transform: u' = uv_u . (u, v, 1) and v' = uv_v . (u, v, 1).
    sage_vec3 uv_u, uv_v;
} sg_texture;

typedef enum sg_map {
    SG_MAP_BASE_COLOR,         // sRGB
    SG_MAP_METALLIC_ROUGHNESS, // roughness in green, metal in blue
    SG_MAP_NORMAL,
    SG_MAP_OCCLUSION, // in red
    SG_MAP_EMISSIVE,  // sRGB
    SG_MAP_COUNT,
} sg_map;

typedef enum sg_alpha_mode { SG_ALPHA_OPAQUE, SG_ALPHA_MASK, SG_ALPHA_BLEND } sg_alpha_mode;

// glTF's metallic-roughness material. Colours are linear.
typedef struct sg_material {
    const char *name;
    sage_vec4 base_color;
    sage_vec3 emissive; // with its strength multiplied in
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    sg_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided, unlit;
    bool self_lit; // emits its own colour times what a node's glow has above 1, in place of `emissive`
    sg_texture maps[SG_MAP_COUNT];
} sg_material;

// What a morph target adds to each vertex at weight one. Any may be NULL.
typedef struct sg_morph {
    const sage_vec3 *positions, *normals, *tangents;
} sg_morph;

// Triangles of one material, wound counter-clockwise: a glTF primitive.
typedef struct sg_surface {
    const sg_material *material; // never NULL
    uint32_t vertex_count, index_count;
    const uint32_t *indices; // three a triangle
    const sage_vec3 *positions;
    const sage_vec3 *normals; // flat ones are made if the file has none
    // The rest are NULL if the file has none.
    const sage_vec4 *tangents;
    const sage_vec2 *uvs[2];
    const sage_vec4 *colors;
    const uint16_t *joints;   // four a vertex, each a place in the skin's joints
    const sage_vec4 *weights; // adding up to one
    const sg_morph *morphs;   // the mesh's morph_count of them
    sage_bounds bounds;       // before skinning and morphing
} sg_surface;

typedef struct sg_skin {
    const char *name;
    uint32_t joint_count;
    const uint32_t *joints; // nodes
    const sage_mat4 *inverse_binds;
} sg_skin;

typedef enum sg_track_target {
    SG_TRACK_POSITION,
    SG_TRACK_ROTATION,
    SG_TRACK_SCALE,
    SG_TRACK_WEIGHTS,
} sg_track_target;

typedef enum sg_interpolation {
    SG_INTERPOLATION_LINEAR,
    SG_INTERPOLATION_STEP,
    SG_INTERPOLATION_CUBIC,
} sg_interpolation;

typedef struct sg_track {
    uint32_t node;
    sg_track_target target;
    sg_interpolation interpolation;
    uint32_t key_count;  // at least one
    uint32_t width;      // floats in a value: 3, 4, or the mesh's morph_count
    const float *times;  // seconds, never decreasing
    const float *values; // a value a key; for CUBIC three: in tangent, value, out tangent
} sg_track;

// Reads a .glb or .gltf, and the files that it names, from disk at once. A running game uses assets.h,
// which never waits. Fails with NOT_FOUND, IO, CORRUPT, UNSUPPORTED, LIMIT or MEMORY, naming the file,
// the place and the cause.
SG_SHARED const sage_model *sg_model_load(const char *path, const sage_allocator *allocator,
                                          sage_error *error);

// "box", "sphere", "cylinder", "cone" and "plane" fit a one-metre cube around the origin, and "capsule"
// is two metres tall. Each is one white node and mesh. Fails with NOT_FOUND or MEMORY.
SG_SHARED const sage_model *sg_model_create_primitive(const char *name, const sage_allocator *allocator,
                                                      sage_error *error);
SG_SHARED bool sg_model_is_primitive(const char *name);

// Rows of RGBA bytes, top row first, to be freed with sage_free. Fails with CORRUPT or MEMORY.
SG_SHARED uint8_t *sg_image_decode(const sage_image *image, const sage_allocator *allocator,
                                   sage_error *error);

SAGE_END_DECLS

#endif
