// Culls every item against the camera and the shadow cascades, and writes its instance data.
#include "frame.h"

#include <float.h>
#include <string.h>

#define OPAQUE_WHITE 0xFFFFFFFFU
#define CAMERA_PASS 1U
// Items that go through each step together.
#define BLOCK 32
// What few items need stays out of the loop over all of them, and the rest goes in.
#define SELDOM __attribute__((noinline))
#define ALWAYS inline __attribute__((always_inline))

// Four numbers worked on at once, with SIMD where the target has it.
typedef float lanes __attribute__((vector_size(16), aligned(4)));
typedef int32_t lane_bits __attribute__((vector_size(16), aligned(4)));

// Four planes, one in each lane.
typedef struct planes {
    lanes x, y, z, offset;
    lanes abs_x, abs_y, abs_z;
} planes;

typedef struct culler {
    planes sides; // of the view, facing in
    planes axes;  // the sun's three, and the view's depth
    // A lane for each pass. The camera's is unused.
    lanes cascade_x, cascade_y, cascade_radius, cascade_end;
    lane_bits cascade_bits;
    lanes reach_center, reach; // of all cascades together, along `axes`
    float near, far;
    float first_caster;
} culler;

typedef struct box {
    lanes center, extent;
} box;

static lanes load(const void *from)
{
    lanes loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

static lanes magnitude(lanes v)
{
    return (lanes)((lane_bits)v & INT32_MAX);
}

static void set_plane(planes *set, int lane, sage_vec3 normal, float offset)
{
    set->x[lane] = normal.x;
    set->y[lane] = normal.y;
    set->z[lane] = normal.z;
    set->offset[lane] = offset;
    set->abs_x = magnitude(set->x);
    set->abs_y = magnitude(set->y);
    set->abs_z = magnitude(set->z);
}

static box box_of(sage_bounds bounds)
{
    const lanes low = {bounds.min.x, bounds.min.y, bounds.min.z, 0};
    const lanes high = {bounds.max.x, bounds.max.y, bounds.max.z, 0};
    return (box){(low + high) / 2, (high - low) / 2};
}

static culler make_culler(const sg_frame *frame)
{
    const sg_frame_block *block = &frame->block;
    culler cull = {.near = block->depth_range.x, .far = block->depth_range.y, .first_caster = FLT_MAX};
    const float *m = frame->pass_matrices[0].m;
    for (int i = 0; i < 4; i++) {
        const int row = i / 2;
        const float sign = i % 2 ? -1.0F : 1.0F;
        const sage_vec3 normal = {m[3] + sign * m[row], m[7] + sign * m[4 + row], m[11] + sign * m[8 + row]};
        set_plane(&cull.sides, i, normal, m[15] + sign * m[12 + row]);
    }
    for (int i = 0; i < 3; i++) set_plane(&cull.axes, i, frame->sun_axes[i], 0);
    const sage_vec3 forward = sg_xyz(block->forward);
    set_plane(&cull.axes, 3, forward, -sage_vec3_dot(forward, sg_xyz(block->eye)));
    sage_bounds reach = sage_bounds_empty();
    for (uint32_t i = 0; i < frame->cascade_count; i++) {
        const sg_cascade *cascade = &frame->cascades[i];
        const sage_vec3 corner = {cascade->radius, cascade->radius, 0};
        reach = sage_bounds_add_point(reach, sage_vec3_add(cascade->center, corner));
        reach = sage_bounds_add_point(reach, sage_vec3_sub(cascade->center, corner));
        cull.cascade_x[1 + i] = cascade->center.x;
        cull.cascade_y[1 + i] = cascade->center.y;
        cull.cascade_radius[1 + i] = cascade->radius;
        cull.cascade_end[1 + i] = cascade->center.z + cascade->radius;
        cull.cascade_bits[1 + i] = 2 << i;
    }
    cull.reach_center = box_of(reach).center;
    cull.reach = box_of(reach).extent;
    return cull;
}

static box move_box(box local, const sage_mat4 *matrix)
{
    const lanes x = load(matrix->m), y = load(matrix->m + 4), z = load(matrix->m + 8);
    const lanes center = local.center, extent = local.extent;
    return (box){x * center[0] + y * center[1] + z * center[2] + load(matrix->m + 12),
                 magnitude(x) * extent[0] + magnitude(y) * extent[1] + magnitude(z) * extent[2]};
}

// The box's centre above each plane, and how far it reaches to either side.
static box project(box world, const planes *onto)
{
    const lanes center = world.center, extent = world.extent;
    return (box){onto->x * center[0] + onto->y * center[1] + onto->z * center[2] + onto->offset,
                 onto->abs_x * extent[0] + onto->abs_y * extent[1] + onto->abs_z * extent[2]};
}

// A bit for each pass that sees the box. A box with a NaN is in none.
static ALWAYS uint32_t find_passes(culler *cull, box world, bool casts, float *depth)
{
    const box sides = project(world, &cull->sides), along = project(world, &cull->axes);
    const lanes low = along.center - along.extent, high = along.center + along.extent;
    const lane_bits inside = sides.center + sides.extent >= 0;
    uint64_t halves[2];
    memcpy(halves, &inside, sizeof halves);
    const bool seen = (halves[0] & halves[1]) == UINT64_MAX && high[3] >= cull->near && low[3] <= cull->far;
    *depth = along.center[3];
    if (!casts) return seen;

    // Most of a large world is beyond the last cascade.
    const lane_bits near_any = magnitude(along.center - cull->reach_center) <= cull->reach + along.extent;
    if (!(near_any[0] & near_any[1])) return seen;
    const lane_bits bits =
        (magnitude(cull->cascade_x - along.center[0]) <= cull->cascade_radius + along.extent[0]) &
        (magnitude(cull->cascade_y - along.center[1]) <= cull->cascade_radius + along.extent[1]) &
        (cull->cascade_end >= low[2]) & cull->cascade_bits;
    const uint32_t cascades = (uint32_t)(bits[1] | bits[2] | bits[3]);
    if (cascades) cull->first_caster = sage_minf(low[2], cull->first_caster);
    return cascades | seen;
}

static ALWAYS bool is_mirrored(const sage_mat4 *matrix)
{
    const float *m = matrix->m;
    return m[0] * (m[5] * m[10] - m[6] * m[9]) + m[1] * (m[6] * m[8] - m[4] * m[10]) +
               m[2] * (m[4] * m[9] - m[5] * m[8]) <
           0;
}

static bool in_lod_range(const sg_frame *frame, const sg_view_item *item)
{
    const float *m = item->matrix.m;
    const float distance = sage_vec3_distance((sage_vec3){m[12], m[13], m[14]}, sg_xyz(frame->block.eye));
    return distance >= item->lod_near && (item->lod_far == 0 || distance < item->lod_far);
}

static float *measure_morphs(const sage_allocator *allocator, const sage_mesh *mesh)
{
    float *reach = sage_allocate(allocator, mesh->morph_count, sizeof *reach);
    for (uint32_t s = 0; reach && s < mesh->surface_count; s++) {
        const sg_surface *surface = &mesh->surfaces[s];
        for (uint32_t t = 0; t < mesh->morph_count; t++) {
            const sage_vec3 *moves = surface->morphs[t].positions;
            for (uint32_t v = 0; moves && v < surface->vertex_count; v++)
                reach[t] = sage_maxf(reach[t], sage_vec3_length(moves[v]));
        }
    }
    return reach;
}

static SELDOM uint32_t add_batch(sg_frame *frame, uint64_t key, const sg_view_item *item)
{
    const sage_mesh *mesh = &item->model->meshes[item->mesh];
    sg_batch batch = {.mirrored = is_mirrored(&item->matrix), .skinned = sg_item_skin(item) != NULL};
    const box bounds = box_of(mesh->bounds);
    memcpy(&batch.center, &bounds.center, sizeof batch.center);
    memcpy(&batch.extent, &bounds.extent, sizeof batch.extent);
    for (uint32_t i = 0; i < mesh->surface_count; i++)
        batch.has_blend |= mesh->surfaces[i].material->alpha_mode == SG_ALPHA_BLEND;
    batch.plain = !batch.has_blend && !batch.skinned && !mesh->morph_count;
    if (mesh->morph_count) {
        batch.morph_reach = measure_morphs(frame->allocator, mesh);
        if (!batch.morph_reach) return SG_NOT_IN_TABLE;
    }
    const uint32_t index = frame->batches.count;
    sg_batch *place = sg_render_list_add(&frame->batches, frame->allocator, 1, sizeof batch);
    if (!place || !sg_render_table_insert(&frame->batch_table, frame->allocator, key, index)) {
        frame->batches.count = index;
        sage_free(frame->allocator, batch.morph_reach);
        return SG_NOT_IN_TABLE;
    }
    *place = batch;
    return index;
}

static SELDOM bool grow_batch(sg_frame *frame, sg_batch *batch)
{
    const size_t capacity = batch->capacity ? (size_t)batch->capacity * 2 : 1;
    sg_instance *grown = sage_reallocate(frame->allocator, NULL, capacity, SG_MAX_PASSES * sizeof *grown);
    if (!grown) return false;
    for (size_t pass = 0; batch->instances && pass < SG_MAX_PASSES; pass++)
        memcpy(grown + pass * capacity, batch->instances + pass * batch->capacity,
               batch->counts[pass] * sizeof *grown);
    sage_free(frame->allocator, batch->instances);
    batch->instances = grown;
    batch->capacity = (uint32_t)capacity;
    return true;
}

static uint64_t batch_key(const sg_view_item *item)
{
    const bool skinned = sg_item_skin(item) != NULL;
    return sg_key_add(item->model->hash, item->mesh * 4ULL + is_mirrored(&item->matrix) * 2ULL + skinned);
}

// SG_NOT_IN_TABLE if there is no memory for a new one.
static uint32_t find_batch(sg_frame *frame, uint64_t key, const sg_view_item *item)
{
    const uint32_t index = sg_render_table_find(&frame->batch_table, key);
    return index != SG_NOT_IN_TABLE ? index : add_batch(frame, key, item);
}

// Makes room for the item in every pass, seen or not, so that moving things about never allocates.
static bool join_batch(sg_frame *frame, sg_batch *batch, const sg_view_item *item)
{
    if (batch->members == batch->capacity && !grow_batch(frame, batch)) return false;
    if (batch->members++ == 0) {
        batch->model = item->model;
        batch->mesh = &item->model->meshes[item->mesh];
    }
    return true;
}

static void write_instance(sg_instance *to, const sg_view_item *item, uint32_t tint, sage_vec2 pose)
{
    memcpy(to, &item->matrix, sizeof *to);
    to->tint = tint;
    to->glow = item->glow;
    to->joints = pose.x;
    to->weights = pose.y;
}

static bool add_single(sg_frame *frame, sg_render_list *list, const sg_batch *batch, const sg_view_item *item,
                       uint32_t tint, sage_vec2 pose)
{
    sg_single *single = sg_render_list_add(list, frame->allocator, 1, sizeof *single);
    if (!single) return false;
    write_instance(&single->instance, item, tint, pose);
    single->batch = (uint32_t)(batch - (const sg_batch *)frame->batches.items);
    single->faded = (tint & 255) != 255;
    return true;
}

static void widen_outlined_area(sg_frame *frame, box world)
{
    const float *m = frame->pass_matrices[0].m;
    for (int i = 0; i < 8; i++) {
        const lanes side = {i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F, 0};
        const lanes corner = world.center + world.extent * side;
        const lanes clip =
            load(m) * corner[0] + load(m + 4) * corner[1] + load(m + 8) * corner[2] + load(m + 12);
        if (clip[3] <= 0) {
            frame->outlined_area = (sage_bounds){{0, 0, 0}, {1, 1, 0}};
            return;
        }
        const lanes place = clip / clip[3] / 2 + 0.5F;
        frame->outlined_area =
            sage_bounds_add_point(frame->outlined_area, (sage_vec3){place[0], place[1], 0});
    }
}

static ALWAYS void add_to_passes(sg_batch *batch, uint32_t passes, const sg_view_item *item, uint32_t tint,
                                 sage_vec2 pose)
{
    for (; passes; passes &= passes - 1) {
        const size_t pass = (size_t)__builtin_ctz(passes);
        write_instance(&batch->instances[pass * batch->capacity + batch->counts[pass]++], item, tint, pose);
    }
}

// For an item that is posed, blended, outlined or a level of detail.
static SELDOM bool add_special_item(sg_frame *frame, culler *cull, sg_batch *batch, const sg_view_item *item)
{
    if ((item->lod_near > 0 || item->lod_far > 0) && !in_lod_range(frame, item)) return true;

    box local = {load(&batch->center), load(&batch->extent)};
    sage_vec2 pose = {0, 0};
    const uint32_t poses_before = frame->poses.count;
    if (batch->skinned || batch->morph_reach) {
        sage_bounds posed = batch->mesh->bounds;
        if (!sg_frame_pose(frame, item, batch, &pose, &posed)) return false;
        local = box_of(posed);
    }
    const uint32_t tint = item->tint ? item->tint : OPAQUE_WHITE;
    const bool faded = (tint & 255) != 255;
    float depth = 0;
    const box world = move_box(local, &item->matrix);
    uint32_t passes = find_passes(cull, world, !item->no_shadow && !faded, &depth);
    if (!passes) frame->poses.count = poses_before;

    if (passes & CAMERA_PASS) {
        frame->drawn++;
        batch->nearest = sage_minf(depth, batch->nearest);
        if (item->outline) widen_outlined_area(frame, world);
        if (item->outline && !add_single(frame, &frame->outlined, batch, item, item->outline, pose))
            return false;
        if ((faded || batch->has_blend) &&
            !(sg_rank_add(&frame->blend_order, frame->allocator, -depth, frame->blended.count) &&
              add_single(frame, &frame->blended, batch, item, tint, pose)))
            return false;
        if (faded) return true;
    }
    add_to_passes(batch, passes, item, tint, pose);
    return true;
}

// Each loop is short and waits on little, so the processor overlaps many items. One long loop is much slower.
static bool add_block(sg_frame *frame, culler *cull, const sg_view_item *items, size_t count)
{
    uint32_t indices[BLOCK], passes[BLOCK];
    uint64_t keys[BLOCK];
    box boxes[BLOCK];
    float depths[BLOCK];
    for (size_t i = 0; i < count; i++) keys[i] = batch_key(&items[i]);
    for (size_t i = 0; i < count; i++) {
        indices[i] = find_batch(frame, keys[i], &items[i]);
        if (indices[i] == SG_NOT_IN_TABLE) return false;
    }
    sg_batch *batches = frame->batches.items;
    for (size_t i = 0; i < count; i++) {
        const sg_batch *batch = &batches[indices[i]];
        boxes[i] = move_box((box){load(&batch->center), load(&batch->extent)}, &items[i].matrix);
    }
    for (size_t i = 0; i < count; i++)
        passes[i] = find_passes(cull, boxes[i], !items[i].no_shadow, &depths[i]);

    for (size_t i = 0; i < count; i++) {
        const sg_view_item *item = &items[i];
        sg_batch *batch = &batches[indices[i]];
        if (!join_batch(frame, batch, item)) return false;
        if (!batch->plain || (item->tint & 255) != 255 || item->outline ||
            item->lod_near + item->lod_far > 0) {
            if (!add_special_item(frame, cull, batch, item)) return false;
            continue;
        }
        if (passes[i] & CAMERA_PASS) {
            frame->drawn++;
            batch->nearest = sage_minf(depths[i], batch->nearest);
            write_instance(&batch->instances[batch->counts[0]++], item, item->tint, (sage_vec2){0, 0});
        }
        add_to_passes(batch, passes[i] & ~CAMERA_PASS, item, item->tint, (sage_vec2){0, 0});
    }
    return true;
}

static bool add_items(sg_frame *frame, culler *cull, const sg_view_item *items, size_t count)
{
    for (size_t i = 0; i < count; i += BLOCK)
        if (!add_block(frame, cull, items + i, count - i < BLOCK ? count - i : BLOCK)) return false;
    return true;
}

bool sg_frame_batch(sg_frame *frame)
{
    sg_batch *batches = frame->batches.items;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        batches[i].members = 0;
        batches[i].nearest = FLT_MAX;
        memset(batches[i].counts, 0, sizeof batches[i].counts);
    }
    frame->order.count = frame->blended.count = frame->outlined.count = 0;
    frame->blend_order.count = frame->poses.count = frame->drawn = 0;
    frame->outlined_area = sage_bounds_empty();

    const sg_render_view *view = frame->view;
    culler cull = make_culler(frame);
    if (!add_items(frame, &cull, view->statics, view->static_count) ||
        !add_items(frame, &cull, view->nodes, view->node_count))
        return false;
    frame->first_caster = cull.first_caster;

    batches = frame->batches.items;
    for (uint32_t i = 0; i < frame->batches.count; i++)
        if (batches[i].members && !sg_rank_add(&frame->order, frame->allocator, batches[i].nearest, i))
            return false;
    return sg_rank_sort(&frame->order, frame->allocator) &&
           sg_rank_sort(&frame->blend_order, frame->allocator);
}
