// A model: one glTF file, or a built-in primitive, checked and unpacked. It never changes, so any number
// of scenes and threads can share it. Every index in it is in range, and every number is finite.
#ifndef SAGE_MODEL_H
#define SAGE_MODEL_H

#include <sage/bounds.h>
#include <sage/look.h>

SAGE_BEGIN_DECLS

// Nodes in one model.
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

// A glTF mesh. `surfaces` is private.
typedef struct sage_mesh {
    const char *name;
    const struct sg_surface *surfaces; // may be none, if the mesh held only points and lines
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

// Nodes are in depth-first order: a node's descendants are the `descendant_count` nodes right after it.
typedef struct sage_model_node {
    const char *name; // "node N", by its place in the file, if it has none
    uint32_t parent;  // or SAGE_NO_INDEX
    uint32_t descendant_count;
    sage_transform local;
    sage_mat4 world;
    // Each may be NULL.
    const sage_mesh *mesh;
    const struct sg_skin *skin; // only with a mesh, all of whose surfaces then have joints and weights
    const sage_model_light *light;
    const sage_model_camera *camera;
    const float *morph_weights; // the node's own, or else its mesh's
    const char *extras;         // custom properties, as JSON text
} sage_model_node;

// An animation. `channels` is private.
typedef struct sage_clip {
    const char *name; // "clip N" if it has none
    float duration;   // its last key's time
    const struct sg_track *channels;
    uint32_t channel_count;
} sage_clip;

// No name in a model is NULL. Members that point to an `sg_` struct, here and in its nodes, are private.
typedef struct sage_model {
    const char *path; // or a primitive's name
    uint64_t hash;    // of its file, buffers and images; the same on every target
    const sage_model_node *nodes;
    uint32_t node_count;
    uint32_t scene_node_count; // this many of the first nodes are the default scene
    uint64_t triangle_count;   // of every instance in the default scene
    sage_bounds bounds;        // of the default scene's meshes
    const sage_mesh *meshes;
    const struct sg_material *materials;
    const sage_image *images;
    const struct sg_skin *skins;
    const sage_clip *clips;
    const char *const *warnings; // what the file holds that is left out
    uint32_t mesh_count, material_count, image_count, skin_count, clip_count, warning_count;
} sage_model;

// These count references to a model, which lives until the last is released. Any thread may call them, and
// NULL is accepted.
SAGE_API const sage_model *sage_model_retain(const sage_model *model);
SAGE_API void sage_model_release(const sage_model *model);

// Each gives the index of the first with this name, or SAGE_NO_INDEX.
SAGE_API uint32_t sage_model_find_node(const sage_model *model, const char *name);
SAGE_API uint32_t sage_model_find_clip(const sage_model *model, const char *name);

SAGE_END_DECLS

#endif
