// Everything a frame will draw, worked out from a view without GL: cameras, lights, culling and batches.
#ifndef SG_RENDER_FRAME_H
#define SG_RENDER_FRAME_H

#include "spatial.h"

#include <sage/internal/array.h>
#include <sage/internal/draw_list.h>
#include <sage/internal/render.h>
#include <sage/internal/table.h>
#include <sage/internal/view.h>
#include <sage/model.h>

// Joins a further number to a table's key.
static inline uint64_t sg_key_add(uint64_t key, uint64_t number)
{
    // The key is spread first, or neighbouring keys with neighbouring numbers would meet.
    key *= 0xD6E8FEB86659FD93ULL;
    return ((key ^ key >> 32) + number + 1) * 0x9E3779B97F4A7C15ULL;
}

#define SG_NO_BATCH UINT32_MAX
#define SG_MAX_CASCADES 3
// The camera's, then one for each shadow cascade.
#define SG_MAX_PASSES (1 + SG_MAX_CASCADES)
// The view is cut into this many columns, rows and depth slices, each of which knows its lights.
#define SG_LIGHT_CELLS 32
// Texels in a row of the textures that hold instances, poses and morph targets.
#define SG_DATA_WIDTH 2048

// What a quality allows.
typedef struct sg_budget {
    uint32_t cascades, shadow_size;
    float shadow_reach; // a share of the look's distance
    bool soft_shadows, msaa, fxaa, bloom, occlusion, clouds, anisotropy;
} sg_budget;

// The std140 block `Frame` of common.glsl.
typedef struct sg_frame_block {
    sage_mat4 shadow_matrices[SG_MAX_CASCADES];
    sage_vec4 cascade_ends;   // view depths; w is the number of cascades
    sage_vec4 cascade_texels; // metres; w is one texel in texture coordinates
    sage_vec4 eye;            // w is seconds
    sage_vec4 right, up;      // w is half the view's width and height, at one metre unless orthographic
    sage_vec4 forward;        // w is 1 if orthographic
    sage_vec4 depth_range;    // near, far, and the scale and bias from log2(depth) to a light slice
    sage_vec4 resolution;     // width, height and their inverses
    sage_vec4 to_sun, sunlight;
    sage_vec4 zenith, horizon, ground; // w: clouds, stars, ambient
    sage_vec4 irradiance[3];           // a polynomial in the normal's y
    sage_vec4 fog_color, fog;          // density, start, height, falloff
    sage_vec4 grade;                   // exposure, tone mapping, saturation, vignette
} sg_frame_block;

typedef struct sg_packed_light {
    sage_vec4 position;  // w is 1 / range^2, or negative for a directional light
    sage_vec4 color;     // w scales the cosine to the axis, and...
    sage_vec4 direction; // ...w offsets it, giving a spot's strength
} sg_packed_light;

// The std140 block `Lights` of lighting.glsl. A light reaches the cells where all three of its bits are set.
typedef struct sg_light_block {
    uint32_t cells[3][SG_LIGHT_CELLS][SG_MAX_VISIBLE_LIGHTS / 32];
    sg_packed_light lights[SG_MAX_VISIBLE_LIGHTS];
} sg_light_block;

// An sg_view_instance as the GPU reads it. A posed mesh's copy has its pose in place of `style` and `reach`.
typedef struct sg_gpu_instance {
    sage_vec3 x;
    uint32_t tint;
    sage_vec3 y;
    float glow;
    sage_vec3 z;
    float joints; // the first texel in the frame's poses
    sage_vec3 position;
    float weights; // likewise
} sg_gpu_instance;

// A batch's lists have this much room past their last member, so that they can be written four at a time.
enum { SG_LIST_SLACK = 3 };

// The items that share a mesh, a winding and whether they are skinned.
typedef struct sg_batch {
    uint32_t *lists; // of the places that each pass sees, `capacity` apart
    uint32_t capacity;
    uint32_t members; // before culling
    uint32_t counts[SG_MAX_PASSES];
    sage_vec4 center, extent; // the mesh's box
    float nearest;            // view depth
    bool mirrored, skinned, has_blend;
    bool used, has_faded; // this frame
    const sage_model *model;
    const sage_mesh *mesh;
    float *morph_reach;             // how far each target can move a vertex
    uint32_t firsts[SG_MAX_PASSES]; // indices in the GL buffer, which the uploader fills in
} sg_batch;

// A kind is a batch's index plus one, above these flags.
enum {
    SG_KIND_NO_SHADOW = 1,
    SG_KIND_SPECIAL = 2, // the item must be read to draw it
    SG_KIND_POSED = 4,   // special, and with bounds that only its pose gives
    SG_KIND_FLAG_BITS = 3,
};

// What the frame knows of one of the view's places. All zero for an empty one.
typedef struct sg_member {
    uint32_t not_style; // the complement of its instance's style, or zero if that was special
    uint32_t kind;
} sg_member;

// An item that is drawn out of its batch, because it is blended or outlined.
typedef struct sg_unbatched {
    uint32_t place, batch;
    bool faded; // by its tint, so that its opaque surfaces blend too
} sg_unbatched;
typedef SG_ARRAY(sg_unbatched) sg_unbatched_list;

typedef struct sg_ranked {
    uint32_t key, index;
} sg_ranked;
typedef SG_ARRAY(sg_ranked) sg_ranking;

// A square column of space along the sunlight.
typedef struct sg_cascade {
    sage_vec3 center; // in the sun's axes
    float radius;
} sg_cascade;

// Start from all zero with an allocator. Its storage is kept from frame to frame.
typedef struct sg_frame {
    const sage_allocator *allocator;
    const sg_render_view *view;
    const sg_draw_list *list; // or NULL
    sage_look look;
    sg_budget budget;
    uint32_t width, height;

    sage_mat4 view_matrix, projection;
    sage_mat4 pass_matrices[SG_MAX_PASSES];
    sg_frame_block block;

    sage_vec3 sun_axes[3]; // z is the way it shines
    sg_cascade cascades[SG_MAX_CASCADES];
    uint32_t cascade_count;
    float first_caster; // the least z in the sun's axes

    sg_light_block lights;
    uint32_t light_count;

    // Every item is either in the index or loose. It is loose from when it comes, or leaves its leaf's box,
    // until it is at rest.
    uint64_t build; // of the view that these follow, or zero
    SG_ARRAY(sg_member) members;
    sg_spatial_index index;
    sg_bit_set loose;
    sg_bit_set unsent; // places that the GPU must be given; whoever does so clears it
    sg_table batch_table;
    SG_ARRAY(sg_batch) batches;

    SG_ARRAY(uint32_t) used;          // batches
    sg_ranking order;                 // the same, nearest first
    sg_bit_set specials;              // places that may be seen
    SG_ARRAY(sg_gpu_instance) copies; // their places follow the view's
    sg_unbatched_list blended, outlined;
    sg_ranking blend_order; // farthest first
    sg_ranking light_order; // nearest first
    SG_ARRAY(sage_vec4) poses;
    sage_bounds outlined_area; // x and y, from 0 to 1 across the screen
    uint32_t drawn;
} sg_frame;

static inline sg_batch *sg_batch_of(const sg_frame *frame, uint32_t kind)
{
    return &frame->batches.items[(kind >> SG_KIND_FLAG_BITS) - 1];
}

static inline sage_vec3 sg_xyz(sage_vec4 v)
{
    return (sage_vec3){v.x, v.y, v.z};
}

static inline sage_vec4 sg_with_w(sage_vec3 v, float w)
{
    return (sage_vec4){v.x, v.y, v.z, w};
}

// Fails with INVALID for a camera or look that makes no sense, or with MEMORY.
sage_status sg_frame_prepare(sg_frame *frame, const sg_render_view *view, sg_budget budget, uint32_t width,
                             uint32_t height, sage_error *error);
// Forgets the meshes and instances it has seen.
void sg_frame_reset(sg_frame *frame);
void sg_frame_free(sg_frame *frame);

// The steps of sg_frame_prepare, in order. Those with a result fail only for lack of memory.
bool sg_frame_gather_lights(sg_frame *frame);
void sg_frame_fit_cascades(sg_frame *frame);
bool sg_frame_batch(sg_frame *frame);
void sg_frame_finish_cascades(sg_frame *frame);

// Adds the item's joints and weights to the frame's poses, and gives their first texels in `texels_at`.
// Widens `box`, which starts as the mesh's, to hold the posed mesh.
bool sg_frame_pose(sg_frame *frame, const sg_view_item *item, const sg_batch *batch, sage_vec2 *texels_at,
                   sage_bounds *box);

// Adds an sg_ranked. sg_rank_sort then puts the least first, keeping the order of ties.
bool sg_rank_add(sg_ranking *list, const sage_allocator *allocator, float rank, uint32_t index);
bool sg_rank_sort(sg_ranking *list, const sage_allocator *allocator);

#endif
