// What the engine hands a renderer each frame. It lasts until the next frame, and is only read.
#ifndef SG_INTERNAL_VIEW_H
#define SG_INTERNAL_VIEW_H

#include <sage/draw.h>
#include <sage/internal/bit_set.h>
#include <sage/internal/model.h>
#include <sage/scene.h>

SAGE_BEGIN_DECLS

// One mesh to draw. Its transform and tint, which change often, are in its sg_view_instance.
typedef struct sg_view_item {
    const sage_model *model; // NULL in an empty place
    uint32_t mesh;           // an index in the model
    uint32_t node;           // the model's node, plus one, for its skin and weights; zero for none
    uint32_t outline;        // 0xRRGGBBAA in sRGB; zero is none
    float lod_near, lod_far; // drawn at these distances from the camera; a zero `lod_far` has no end
    bool no_shadow;
    sage_id entity;          // zero for the scene's own
    const sage_mat4 *joints; // one for each of the skin's joints, or NULL for the rest pose
    const float *weights;    // one for each morph target, or NULL for the defaults
} sg_view_item;

// An instance's `style` has these flags in its low bits and a mesh number above them. While a place keeps its
// style, and that is not special, it keeps its item.
enum {
    SG_STYLE_NO_SHADOW = 1,
    SG_STYLE_MIRRORED = 2,
    SG_STYLE_SPECIAL = 4, // empty, faded, outlined, skinned or a level of detail, so the item must be read
    SG_STYLE_FLAG_BITS = 3,
};

// The per-instance data of an item: its world matrix by columns, with four other values packed where the
// constant last row would be. For most items the renderer reads only this, and the GPU keeps it as it is.
typedef struct sg_view_instance {
    sage_vec3 x;
    uint32_t tint; // 0xRRGGBBAA in sRGB
    sage_vec3 y;
    float glow; // multiplies emission
    sage_vec3 z;
    uint32_t style;
    sage_vec3 position;
    float reach; // the mesh at rest is no farther than this from `position`
} sg_view_instance;

static inline sage_mat4 sg_view_instance_matrix(const sg_view_instance *instance)
{
    const sage_vec3 x = instance->x, y = instance->y, z = instance->z, at = instance->position;
    return (sage_mat4){{x.x, x.y, x.z, 0, y.x, y.y, y.z, 0, z.x, z.y, z.z, 0, at.x, at.y, at.z, 1}};
}

// How far the mesh goes from its origin along each axis.
static inline sage_vec3 sg_mesh_span(const sage_mesh *mesh)
{
    const sage_vec3 low = mesh->bounds.min, high = mesh->bounds.max;
    return (sage_vec3){sage_maxf(-low.x, high.x), sage_maxf(-low.y, high.y), sage_maxf(-low.z, high.z)};
}

static inline void sg_view_instance_set_matrix(sg_view_instance *instance, const sg_view_item *item,
                                               const sage_mat4 *matrix)
{
    const float *m = matrix->m;
    const sage_vec3 x = {m[0], m[1], m[2]}, y = {m[4], m[5], m[6]}, z = {m[8], m[9], m[10]};
    const sage_vec3 lengths = {sage_vec3_length(x), sage_vec3_length(y), sage_vec3_length(z)};
    instance->x = x;
    instance->y = y;
    instance->z = z;
    instance->position = (sage_vec3){m[12], m[13], m[14]};
    instance->reach = sage_vec3_dot(lengths, sg_mesh_span(&item->model->meshes[item->mesh]));
    instance->style &= ~(uint32_t)SG_STYLE_MIRRORED;
    if (sage_vec3_dot(x, sage_vec3_cross(y, z)) < 0) instance->style |= SG_STYLE_MIRRORED;
}

// The skin that an item is drawn with, or NULL.
static inline const sg_skin *sg_item_skin(const sg_view_item *item)
{
    return item->node && item->model->skin_count ? item->model->nodes[item->node - 1].skin : NULL;
}

// Sets everything that does not depend on the matrix.
static inline void sg_view_instance_set_appearance(sg_view_instance *instance, const sg_view_item *item,
                                                   uint32_t mesh_number, uint32_t tint, float glow)
{
    const bool special =
        (tint & 255) != 255 || item->outline || item->lod_near + item->lod_far > 0 || sg_item_skin(item);
    instance->tint = tint;
    instance->glow = glow;
    instance->style = mesh_number << SG_STYLE_FLAG_BITS | (instance->style & SG_STYLE_MIRRORED) |
                      (special ? SG_STYLE_SPECIAL : 0U) | (item->no_shadow ? SG_STYLE_NO_SHADOW : 0U);
}

typedef struct sg_render_view {
    sage_camera camera; // with the lens's defaults filled in
    const sage_look *look;
    const sage_light *lights;
    size_t light_count;

    // An item and its instance have the same place in these. The scene's meshes come first. Then come those
    // of visible nodes, between the last two steps, and the empty places that nodes have left.
    const sg_view_item *items;
    const sg_view_instance *instances;
    size_t place_count, static_count, node_count;
    size_t moved_count; // nodes whose matrix was worked out in this build
    uint64_t serial;    // while it holds, the items' models stay alive and `place_count` does not fall

    // Builds count from one. `changed` has the places that were written after build `changed_since`.
    uint64_t build, changed_since;
    const sg_bit_set *changed; // NULL if any may have been

    const sage_canvas *canvas; // or NULL
    double seconds;            // since the engine started
} sg_render_view;

SAGE_END_DECLS

#endif
