// A model: one glTF file, or a built-in primitive, checked and unpacked. It never changes, so any number
// of scenes and threads can share it. Every index in it is in range, and every number is finite.
#ifndef SAGE_MODEL_H
#define SAGE_MODEL_H

#include <sage/bounds.h>
#include <sage/look.h>

SAGE_BEGIN_DECLS

#define SAGE_MAX_MODEL_NODES 1000000
// Nodes inside nodes.
#define SAGE_MAX_MODEL_DEPTH 1024
// Bytes in a model once unpacked.
#define SAGE_MAX_MODEL_SIZE 0x7FFFFFFF
// Pixels along each side of an image.
#define SAGE_MAX_IMAGE_SIZE 16384

// An index that points at nothing.
#define SAGE_NO_INDEX UINT32_MAX

// A PNG or JPEG, still encoded, since a headless game never needs its pixels.
typedef struct sage_image {
    const char *name; // its file, or its name in the model
    const uint8_t *bytes;
    size_t size;
    uint32_t width, height;
} sage_image;

typedef enum sage_wrap { SAGE_WRAP_REPEAT, SAGE_WRAP_CLAMP, SAGE_WRAP_MIRROR } sage_wrap;
typedef enum sage_texture_filter { SAGE_FILTER_LINEAR, SAGE_FILTER_NEAREST } sage_texture_filter;
typedef enum sage_mipmap { SAGE_MIPMAP_LINEAR, SAGE_MIPMAP_NEAREST, SAGE_MIPMAP_NONE } sage_mipmap;

typedef struct sage_sampler {
    sage_wrap wrap_u, wrap_v;
    sage_texture_filter magnify, minify;
    sage_mipmap mipmap;
} sage_sampler;

// One use of an image by a material.
typedef struct sage_texture {
    const sage_image *image; // NULL if the material has no such map
    sage_sampler sampler;
    uint32_t uv_set; // 0 or 1
    // The texture transform: u' = uv_u . (u, v, 1) and v' = uv_v . (u, v, 1).
    sage_vec3 uv_u, uv_v;
} sage_texture;

typedef enum sage_map {
    SAGE_MAP_BASE_COLOR,         // sRGB
    SAGE_MAP_METALLIC_ROUGHNESS, // roughness in green, metal in blue
    SAGE_MAP_NORMAL,
    SAGE_MAP_OCCLUSION, // in red
    SAGE_MAP_EMISSIVE,  // sRGB
    SAGE_MAP_COUNT,
} sage_map;

typedef enum sage_alpha_mode { SAGE_ALPHA_OPAQUE, SAGE_ALPHA_MASK, SAGE_ALPHA_BLEND } sage_alpha_mode;

// glTF's metallic-roughness material. Colours are linear.
typedef struct sage_material {
    const char *name;
    sage_vec4 base_color;
    sage_vec3 emissive; // with its strength multiplied in
    float metallic, roughness;
    float normal_scale, occlusion_strength;
    sage_alpha_mode alpha_mode;
    float alpha_cutoff;
    bool double_sided, unlit;
    sage_texture maps[SAGE_MAP_COUNT];
} sage_material;

// What a morph target adds to each vertex at weight one. Any may be NULL.
typedef struct sage_morph {
    const sage_vec3 *positions, *normals, *tangents;
} sage_morph;

// Triangles of one material, wound counter-clockwise: a glTF primitive.
typedef struct sage_surface {
    const sage_material *material; // never NULL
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
    const sage_morph *morphs; // the mesh's morph_count of them
    sage_bounds bounds;       // before skinning and morphing
} sage_surface;

typedef struct sage_mesh {
    const char *name;
    const sage_surface *surfaces; // may be none, if the mesh held only points and lines
    uint32_t surface_count;
    uint32_t triangle_count;
    sage_bounds bounds;
    uint32_t morph_count;
    const float *morph_weights;     // the default of each
    const char *const *morph_names; // "" where there is none
    const char *extras;             // custom properties, as JSON text, or NULL
} sage_mesh;

// It shines along its node's -Z.
typedef struct sage_model_light {
    const char *name;
    sage_light_kind kind;
    sage_vec3 color;
    float intensity;                // lux for a directional light, candela for the others
    float range;                    // zero for no limit
    float inner_angle, outer_angle; // from a spot's axis
} sage_model_light;

// It looks along its node's -Z.
typedef struct sage_model_camera {
    const char *name;
    bool orthographic;
    float fov;         // vertical, for perspective
    float half_height; // for orthographic
    float near_plane;
    float far_plane; // zero for no limit
} sage_model_camera;

typedef struct sage_skin {
    const char *name;
    uint32_t joint_count;
    const uint32_t *joints; // nodes
    const sage_mat4 *inverse_binds;
} sage_skin;

// Nodes are in depth-first order: a node's descendants are the `descendant_count` nodes right after it.
typedef struct sage_model_node {
    const char *name; // "node N", by its place in the file, if it has none
    uint32_t parent;  // or SAGE_NO_INDEX
    uint32_t descendant_count;
    sage_transform local;
    sage_mat4 world;
    // Each may be NULL.
    const sage_mesh *mesh;
    const sage_skin *skin; // only with a mesh, all of whose surfaces then have joints and weights
    const sage_model_light *light;
    const sage_model_camera *camera;
    const float *morph_weights; // the node's own, or else its mesh's
    const char *extras;         // custom properties, as JSON text
} sage_model_node;

typedef enum sage_channel_target {
    SAGE_CHANNEL_POSITION,
    SAGE_CHANNEL_ROTATION,
    SAGE_CHANNEL_SCALE,
    SAGE_CHANNEL_WEIGHTS,
} sage_channel_target;

typedef enum sage_interpolation {
    SAGE_INTERPOLATION_LINEAR,
    SAGE_INTERPOLATION_STEP,
    SAGE_INTERPOLATION_CUBIC,
} sage_interpolation;

typedef struct sage_channel {
    uint32_t node;
    sage_channel_target target;
    sage_interpolation interpolation;
    uint32_t key_count;  // at least one
    uint32_t width;      // floats in a value: 3, 4, or the mesh's morph_count
    const float *times;  // seconds, never decreasing
    const float *values; // a value a key; for CUBIC three: in tangent, value, out tangent
} sage_channel;

typedef struct sage_clip {
    const char *name; // "clip N" if it has none
    float duration;   // its last key's time
    const sage_channel *channels;
    uint32_t channel_count;
} sage_clip;

// No name in a model is NULL.
typedef struct sage_model {
    const char *path; // or a primitive's name
    uint64_t hash;    // of its file, buffers and images; the same on every target
    const sage_model_node *nodes;
    uint32_t node_count;
    uint32_t scene_node_count; // this many of the first nodes are the default scene
    uint64_t triangle_count;   // of every instance in the default scene
    sage_bounds bounds;        // of the default scene's meshes
    const sage_mesh *meshes;
    const sage_material *materials;
    const sage_image *images;
    const sage_skin *skins;
    const sage_clip *clips;
    const char *const *warnings; // what the file holds that is left out
    uint32_t mesh_count, material_count, image_count, skin_count, clip_count, warning_count;
} sage_model;

// Reads a .glb or .gltf, and the files that it names, from disk at once. A running game uses assets.h,
// which never waits. Fails with NOT_FOUND, IO, CORRUPT, UNSUPPORTED, LIMIT or MEMORY, naming the file,
// the place and the cause.
SAGE_API const sage_model *sage_model_load(const char *path, const sage_allocator *allocator,
                                           sage_error *error);

// "box", "sphere", "cylinder", "cone" and "plane" fit a one-metre cube around the origin, and "capsule"
// is two metres tall. Each is one white node and mesh. Fails with NOT_FOUND or MEMORY.
SAGE_API const sage_model *sage_model_create_primitive(const char *name, const sage_allocator *allocator,
                                                       sage_error *error);
SAGE_API bool sage_model_is_primitive(const char *name);

// A model lives until its maker and each retainer have released it. Any thread may; NULL is accepted.
SAGE_API const sage_model *sage_model_retain(const sage_model *model);
SAGE_API void sage_model_release(const sage_model *model);

// The first with this name, or SAGE_NO_INDEX.
SAGE_API uint32_t sage_model_find_node(const sage_model *model, const char *name);
SAGE_API uint32_t sage_model_find_clip(const sage_model *model, const char *name);

// Rows of RGBA bytes, top row first, to be freed with sage_free. Fails with CORRUPT or MEMORY.
SAGE_API uint8_t *sage_image_decode(const sage_image *image, const sage_allocator *allocator,
                                    sage_error *error);

SAGE_END_DECLS

#endif
