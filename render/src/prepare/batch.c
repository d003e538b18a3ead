// Sorts items into batches, and writes the instance data of those that a pass sees.
#include "cull.h"

#include <sage/internal/model.h>

#include <float.h>

#define OPAQUE_WHITE 0xFFFFFFFFU
// Items that are culled together, and are still in the nearest cache when they are copied.
#define BLOCK 32
// What few items need stays out of the loop over all of them.
#define SELDOM __attribute__((noinline))
#define ALWAYS inline __attribute__((always_inline))

_Static_assert(sizeof(sg_gpu_instance) == sizeof(sg_view_instance) &&
                   offsetof(sg_gpu_instance, glow) == offsetof(sg_view_instance, glow),
               "a view's instance is copied to the GPU as it is");

static bool in_lod_range(const sg_frame *frame, const sg_view_item *item, const sg_view_instance *instance)
{
    const float distance = sage_vec3_distance(instance->position, sg_xyz(frame->block.eye));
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

static SELDOM uint32_t add_batch(sg_frame *frame, uint64_t key, const sg_view_item *item, bool mirrored)
{
    const sage_mesh *mesh = &item->model->meshes[item->mesh];
    sg_batch batch = {.mirrored = mirrored, .skinned = sg_item_skin(item) != NULL};
    const sg_box bounds = sg_box_of(mesh->bounds);
    memcpy(&batch.center, &bounds.center, sizeof batch.center);
    memcpy(&batch.extent, &bounds.extent, sizeof batch.extent);
    for (uint32_t i = 0; i < mesh->surface_count; i++)
        batch.has_blend |= mesh->surfaces[i].material->alpha_mode == SG_ALPHA_BLEND;
    batch.plain = !batch.has_blend && !batch.skinned && !mesh->morph_count;
    if (mesh->morph_count) {
        batch.morph_reach = measure_morphs(frame->allocator, mesh);
        if (!batch.morph_reach) return SG_NO_BATCH;
    }
    const uint32_t index = (uint32_t)frame->batches.count;
    if (!SG_RESERVE_MORE(frame->allocator, frame->batches, 1) ||
        !sg_table_put(&frame->batch_table, frame->allocator, key, index)) {
        sage_free(frame->allocator, batch.morph_reach);
        return SG_NO_BATCH;
    }
    SG_PUSH(frame->batches) = batch;
    return index;
}

static SELDOM bool grow_batch(sg_frame *frame, sg_batch *batch)
{
    const size_t capacity = batch->capacity ? (size_t)batch->capacity * 2 : 1;
    sg_gpu_instance *grown = sage_reallocate(frame->allocator, NULL, capacity, SG_MAX_PASSES * sizeof *grown);
    if (!grown) return false;
    for (size_t pass = 0; batch->instances && pass < SG_MAX_PASSES; pass++)
        memcpy(grown + pass * capacity, batch->instances + pass * batch->capacity,
               batch->counts[pass] * sizeof *grown);
    sage_free(frame->allocator, batch->instances);
    batch->instances = grown;
    batch->capacity = (uint32_t)capacity;
    return true;
}

// SG_NO_BATCH if there is no memory for a new one.
static uint32_t find_batch(sg_frame *frame, const sg_view_item *item, bool mirrored)
{
    const bool skinned = sg_item_skin(item) != NULL;
    const uint64_t key = sg_key_add(item->model->hash, item->mesh * 4ULL + mirrored * 2ULL + skinned);
    size_t index;
    return sg_table_get(&frame->batch_table, key, &index) ? (uint32_t)index
                                                          : add_batch(frame, key, item, mirrored);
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

static bool add_unbatched(sg_frame *frame, sg_unbatched_list *list, const sg_batch *batch,
                          sg_gpu_instance gpu_instance, uint32_t tint)
{
    if (!SG_RESERVE_MORE(frame->allocator, *list, 1)) return false;
    gpu_instance.tint = tint;
    SG_PUSH(*list) =
        (sg_unbatched){gpu_instance, (uint32_t)(batch - frame->batches.items), (tint & 255) != 255};
    return true;
}

static void widen_outlined_area(sg_frame *frame, sg_box world)
{
    const float *m = frame->pass_matrices[0].m;
    for (int i = 0; i < 8; i++) {
        const sg_lanes side = {i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F, 0};
        const sg_lanes corner = world.center + world.extent * side;
        const sg_lanes clip = sg_lanes_load(m) * corner[0] + sg_lanes_load(m + 4) * corner[1] +
                              sg_lanes_load(m + 8) * corner[2] + sg_lanes_load(m + 12);
        if (clip[3] <= 0) {
            frame->outlined_area = (sage_bounds){{0, 0, 0}, {1, 1, 0}};
            return;
        }
        const sg_lanes screen = clip / clip[3] / 2 + 0.5F;
        frame->outlined_area =
            sage_bounds_add_point(frame->outlined_area, (sage_vec3){screen[0], screen[1], 0});
    }
}

static inline void add_to_passes(sg_batch *batch, uint32_t passes, const void *gpu_instance)
{
    for (; passes; passes &= passes - 1) {
        const size_t pass = (size_t)__builtin_ctz(passes);
        memcpy(&batch->instances[pass * batch->capacity + batch->counts[pass]++], gpu_instance,
               sizeof(sg_gpu_instance));
    }
}

// For any item, by its box.
static bool add_to_batch(sg_frame *frame, sg_culler *cull, sg_batch *batch, const sg_view_item *item,
                         const sg_view_instance *instance)
{
    if ((item->lod_near > 0 || item->lod_far > 0) && !in_lod_range(frame, item, instance)) return true;

    sg_box local = {sg_lanes_load(&batch->center), sg_lanes_load(&batch->extent)};
    sage_vec2 pose = {0, 0};
    const size_t poses_before = frame->poses.count;
    if (batch->skinned || batch->morph_reach) {
        sage_bounds posed = batch->mesh->bounds;
        if (!sg_frame_pose(frame, item, batch, &pose, &posed)) return false;
        local = sg_box_of(posed);
    }
    const uint32_t tint = instance->tint ? instance->tint : OPAQUE_WHITE;
    const bool faded = (tint & 255) != 255;
    float depth = 0;
    const sg_box world = sg_box_move(local, instance);
    uint32_t passes = sg_cull_box(cull, world, !item->no_shadow, &depth);
    if (!passes) {
        frame->poses.count = poses_before;
        return true;
    }

    const sg_gpu_instance gpu_instance = {instance->x, tint,   instance->y,        instance->glow,
                                          instance->z, pose.x, instance->position, pose.y};
    if (passes & SG_CAMERA_PASS) {
        batch->nearest = sage_minf(depth, batch->nearest);
        if (item->outline) widen_outlined_area(frame, world);
        if (item->outline && !add_unbatched(frame, &frame->outlined, batch, gpu_instance, item->outline))
            return false;
        if ((faded || batch->has_blend) &&
            !(sg_rank_add(&frame->blend_order, frame->allocator, -depth, (uint32_t)frame->blended.count) &&
              add_unbatched(frame, &frame->blended, batch, gpu_instance, tint)))
            return false;
        frame->drawn += faded;
        if (faded) passes &= ~(uint32_t)SG_CAMERA_PASS;
    }
    batch->has_faded |= faded;
    add_to_passes(batch, passes, &gpu_instance);
    return true;
}

static uint32_t style_key(const sg_view_instance *instance)
{
    _Static_assert(SG_STYLE_NO_SHADOW == 1, "the one flag that has no bearing on the batch");
    return instance->style >> 1;
}

// Lets the later items of this style join the batch without being read.
static bool note_plain_style(sg_frame *frame, uint32_t key, uint32_t batch)
{
    if (!SG_RESERVE(frame->allocator, frame->plain_batches, (size_t)key + 1)) return false;
    while (frame->plain_batches.count <= key) SG_PUSH(frame->plain_batches) = 0;
    frame->plain_batches.items[key] = batch + 1;
    return true;
}

static SELDOM bool add_item(sg_frame *frame, sg_culler *cull, const sg_view_item *item,
                            const sg_view_instance *instance)
{
    const uint32_t index = find_batch(frame, item, instance->style & SG_STYLE_MIRRORED);
    if (index == SG_NO_BATCH) return false;
    sg_batch *batch = frame->batches.items + index;
    const bool plain = batch->plain && !(instance->style & SG_STYLE_SPECIAL);
    return join_batch(frame, batch, item) &&
           (!plain || note_plain_style(frame, style_key(instance), index)) &&
           add_to_batch(frame, cull, batch, item, instance);
}

// Some items in a row, and what culling has found out about them.
typedef struct block {
    const sg_view_instance *instances;
    size_t count;
    uint32_t all;           // the passes of every item, unless SG_PASSES_UNSURE
    uint32_t passes[BLOCK]; // if it is
    float depth;
} block;

// Adds instances from `first` on, and returns the first that needs more than a copy.
static ALWAYS size_t add_plain(sg_frame *frame, const block *run, uint32_t all, size_t first)
{
    sg_batch *const batches = frame->batches.items;
    const uint32_t *const known = frame->plain_batches.items;
    const size_t known_count = frame->plain_batches.count;
    const sg_view_instance *const instances = run->instances;
    const size_t end = run->count;
    const float depth = run->depth;
    for (size_t i = first; i < end; i++) {
        const uint32_t key = style_key(&instances[i]),
                       passes = all == SG_PASSES_UNSURE ? run->passes[i] : all;
        sg_fetch_ahead(&instances[i], 2 * sizeof *instances * BLOCK);
        if (key >= known_count || !known[key] || passes & SG_PASSES_UNSURE) return i;
        sg_batch *batch = &batches[known[key] - 1];
        if (batch->members == batch->capacity) return i;
        batch->members++;
        if (passes & SG_CAMERA_PASS) {
            if (depth < batch->nearest) batch->nearest = depth;
            sg_gpu_instance *gpu_instance = &batch->instances[batch->counts[0]++];
            sg_fetch_ahead(gpu_instance, BLOCK / 2 * sizeof *gpu_instance);
            memcpy(gpu_instance, &instances[i], sizeof *gpu_instance);
        }
        add_to_passes(batch, passes & ~(uint32_t)SG_CAMERA_PASS, &instances[i]);
    }
    return end;
}

static bool add_block(sg_frame *frame, sg_culler *cull, const sg_view_item *items,
                      const sg_view_instance *instances, size_t count)
{
    block run;
    run.instances = instances;
    run.count = count;
    run.all = sg_cull_block(cull, instances, count, &run.depth);
    if (run.all == SG_PASSES_UNSURE) {
        const size_t fours = count / 4 * 4;
        sg_cull_spheres(cull, instances, fours, run.passes);
        for (size_t i = fours; i < count; i++) run.passes[i] = SG_PASSES_UNSURE;
    }
    for (size_t i = 0; i < count; i++) {
        // Each case gets a loop of its own.
        if (run.all == SG_CAMERA_PASS) {
            i = add_plain(frame, &run, SG_CAMERA_PASS, i);
        } else if (run.all == SG_PASSES_UNSURE) {
            i = add_plain(frame, &run, SG_PASSES_UNSURE, i);
        } else {
            i = add_plain(frame, &run, 0, i);
        }
        if (i < count && !add_item(frame, cull, &items[i], &instances[i])) return false;
    }
    return true;
}

static bool add_items(sg_frame *frame, sg_culler *cull, const sg_view_item *items,
                      const sg_view_instance *instances, size_t count)
{
    frame->plain_batches.count = 0; // each list numbers its own meshes
    for (size_t i = 0; i < count; i += BLOCK)
        if (!add_block(frame, cull, items + i, instances + i, count - i < BLOCK ? count - i : BLOCK))
            return false;
    return true;
}

bool sg_frame_batch(sg_frame *frame)
{
    sg_batch *batches = frame->batches.items;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        batches[i].members = 0;
        batches[i].has_faded = false;
        batches[i].nearest = FLT_MAX;
        memset(batches[i].counts, 0, sizeof batches[i].counts);
    }
    frame->order.count = frame->blended.count = frame->outlined.count = 0;
    frame->blend_order.count = frame->poses.count = 0;
    frame->drawn = 0;
    frame->outlined_area = sage_bounds_empty();

    const sg_render_view *view = frame->view;
    sg_culler cull;
    sg_culler_start(&cull, frame);
    if (!add_items(frame, &cull, view->statics, view->static_instances, view->static_count) ||
        !add_items(frame, &cull, view->nodes, view->node_instances, view->node_count))
        return false;
    frame->first_caster = sg_culler_first_caster(&cull);

    batches = frame->batches.items;
    for (uint32_t i = 0; i < frame->batches.count; i++) {
        frame->drawn += batches[i].counts[0];
        if (batches[i].members && !sg_rank_add(&frame->order, frame->allocator, batches[i].nearest, i))
            return false;
    }
    return sg_rank_sort(&frame->order, frame->allocator) &&
           sg_rank_sort(&frame->blend_order, frame->allocator);
}
