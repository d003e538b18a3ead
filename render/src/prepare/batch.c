// Lists, for each batch and pass, the places of the instances that the pass sees.
#include "cull.h"

#include <float.h>

// Some places, and their kinds.
typedef struct group {
    const uint32_t *places, *kinds;
    size_t count;
    uint32_t sight; // of all of them together
    float depth;    // none is nearer
} group;

static inline sg_batch *use_batch(sg_frame *frame, uint32_t kind)
{
    sg_batch *batch = sg_batch_of(frame, kind);
    if (!batch->used) SG_PUSH(frame->used) = (uint32_t)(batch - frame->batches.items);
    batch->used = true;
    return batch;
}

static inline void list(sg_frame *frame, uint32_t kind, uint32_t passes, uint32_t place, float depth)
{
    sg_batch *batch = use_batch(frame, kind);
    if (passes & SG_CAMERA_PASS && depth < batch->nearest) batch->nearest = depth;
    for (; passes; passes &= passes - 1) {
        const size_t pass = (size_t)__builtin_ctz(passes);
        batch->lists[pass * batch->capacity + batch->counts[pass]++] = place;
    }
}

void sg_frame_list(sg_frame *frame, uint32_t kind, uint32_t passes, uint32_t place, float depth)
{
    list(frame, kind, passes, place, depth);
}

// A batch that is not in use has nothing nearer, so one test covers both.
static inline sg_batch *use_for_camera(sg_frame *frame, sg_batch *batches, uint32_t kind, float depth)
{
    sg_batch *batch = &batches[(kind >> SG_KIND_FLAG_BITS) - 1];
    if (__builtin_expect(depth < batch->nearest, false)) use_batch(frame, kind)->nearest = depth;
    return batch;
}

static inline void list_for_camera(sg_frame *frame, sg_batch *batches, uint32_t kind, uint32_t place,
                                   float depth)
{
    if (kind & SG_KIND_SPECIAL) {
        sg_bit_set_add(&frame->specials, place);
        return;
    }
    sg_batch *batch = use_for_camera(frame, batches, kind, depth);
    batch->lists[batch->counts[0]++] = place;
}

// For an instance in a cascade or on an edge. True if a pass may see it.
static inline bool list_near_edge(sg_frame *frame, sg_culler *cull, uint32_t kind, uint32_t place,
                                  uint32_t sight, float depth)
{
    if (kind & SG_KIND_SPECIAL) {
        sg_bit_set_add(&frame->specials, place);
        return true;
    }
    if (kind & SG_KIND_NO_SHADOW) sight &= SG_CAMERA_PASS | SG_CAMERA_PASS << SG_MAX_PASSES;
    const sg_view_instance *instance = &frame->view->instances[place];
    const uint32_t edges = sight >> SG_MAX_PASSES;
    uint32_t passes = sight & SG_ALL_PASSES;
    if (edges) {
        float own_depth;
        const sg_box world = sg_box_move(sg_batch_box(sg_batch_of(frame, kind)), instance);
        passes |= edges & sg_cull_box(cull, world, (passes | edges) > SG_CAMERA_PASS, &own_depth);
    } else if (passes & ~(uint32_t)SG_CAMERA_PASS) {
        sg_culler_add_caster(cull, instance);
    }
    if (passes) list(frame, kind, passes, place, depth);
    return passes;
}

// Returns a bit for each that a pass may see.
static uint64_t list_each(sg_frame *frame, sg_culler *cull, const group *some)
{
    uint32_t sights[SG_LEAF_SIZE];
    if (some->sight >> SG_MAX_PASSES)
        sg_cull_spheres(cull, frame->view->instances, some->places, some->count, some->sight, sights);
    else
        for (size_t i = 0; i < some->count; i++) sights[i] = some->sight;
    sg_batch *const batches = frame->batches.items;
    const group all = *some;
    uint64_t seen = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (!sights[i]) continue;
        if (sights[i] == SG_CAMERA_PASS)
            list_for_camera(frame, batches, all.kinds[i], all.places[i], all.depth);
        else if (!list_near_edge(frame, cull, all.kinds[i], all.places[i], sights[i], all.depth))
            continue;
        seen |= (uint64_t)1 << i;
    }
    return seen;
}

// The sight of a box round the instances' spheres.
static inline uint32_t sight_of(const sg_culler *cull, const sg_view_instance *instances,
                                const uint32_t *places, size_t count, float *depth)
{
    // The last lane is the reach.
    sg_corners centers = {sg_lanes_of(FLT_MAX), sg_lanes_of(-FLT_MAX)};
    sg_lanes sum = {0};
    for (size_t i = 0; i < count; i++) {
        const sg_lanes sphere = sg_lanes_load(&instances[places[i]].position);
        centers = sg_corners_join(centers, (sg_corners){sphere, sphere});
        sum += sphere;
    }
    // The box leaves out a NaN, and the sum puts it back.
    const sg_lanes reach = centers.high[3] + sum * 0;
    return sg_cull_corners(cull, (sg_corners){centers.low - reach, centers.high + reach}, depth);
}

uint64_t sg_frame_add_loose(sg_frame *frame, sg_culler *cull, size_t word, uint64_t loose)
{
    _Static_assert((int)SG_LEAF_SIZE == (int)SG_WORD_BITS, "a word of places is culled as a leaf is");
    const sg_member *members = frame->members.items;
    uint32_t places[SG_LEAF_SIZE], kinds[SG_LEAF_SIZE], any_kind = 0;
    size_t count = 0;
    for (; loose == UINT64_MAX && count < SG_WORD_BITS; count++) {
        places[count] = (uint32_t)(word * SG_WORD_BITS + count);
        any_kind |= kinds[count] = members[word * SG_WORD_BITS + count].kind;
    }
    if (!count || any_kind & SG_KIND_POSED) {
        count = 0;
        for (uint64_t bits = loose; bits;) {
            const size_t place = sg_take_bit(word, &bits);
            places[count] = (uint32_t)place;
            kinds[count] = members[place].kind;
            // No sphere holds a posed mesh, and it is drawn from a copy.
            if (kinds[count] & SG_KIND_POSED)
                sg_bit_set_add(&frame->specials, place);
            else
                count++;
        }
    }
    float depth;
    const uint32_t sight = count ? sight_of(cull, frame->view->instances, places, count, &depth) : 0;
    if (!sight) return 0;
    if (sight == SG_CAMERA_PASS) {
        sg_batch *const batches = frame->batches.items;
        const float nearest = depth;
        for (size_t i = 0; i < count; i++) list_for_camera(frame, batches, kinds[i], places[i], nearest);
        return loose;
    }
    uint64_t seen = list_each(frame, cull, &(group){places, kinds, count, sight, depth}), drawn = 0;
    if (count == SG_WORD_BITS) return seen;
    while (seen) drawn |= (uint64_t)1 << places[sg_take_bit(0, &seen)] % SG_WORD_BITS;
    return drawn;
}

// For a leaf that the camera sees whole, and no other pass at all.
static void list_runs(sg_frame *frame, const sg_spatial_leaf *leaf, float depth)
{
    size_t first = 0;
    for (uint64_t ends = leaf->run_ends; ends;) {
        const size_t end = sg_take_bit(0, &ends) + 1;
        const uint32_t kind = leaf->kinds[first];
        if (kind & SG_KIND_SPECIAL) {
            for (size_t i = first; i < end; i++) sg_bit_set_add(&frame->specials, leaf->places[i]);
        } else {
            sg_batch *batch = use_for_camera(frame, frame->batches.items, kind, depth);
            uint32_t *tail = batch->lists + batch->counts[0];
            batch->counts[0] += (uint32_t)(end - first);
            for (size_t i = 0; i < end - first; i += SG_LIST_SLACK + 1)
                memcpy(tail + i, leaf->places + first + i, (SG_LIST_SLACK + 1) * sizeof *tail);
        }
        first = end;
    }
}

// Leaves wait here, so that their memory is fetched together.
typedef struct found_leaves {
    size_t count;
    struct {
        const sg_spatial_leaf *leaf;
        uint32_t sight;
        float depth;
    } items[16];
} found_leaves;

static void list_leaves(sg_frame *frame, sg_culler *cull, found_leaves *found)
{
    const sg_view_instance *instances = frame->view->instances;
    for (size_t i = 0; i < found->count; i++) {
        const sg_spatial_leaf *leaf = found->items[i].leaf;
        if (i + 1 < found->count && found->items[i + 1].sight != SG_CAMERA_PASS) {
            const sg_spatial_leaf *next = found->items[i + 1].leaf;
            for (size_t j = 0; j < next->count; j++) __builtin_prefetch(&instances[next->places[j]].position);
        }
        const group all = {leaf->places, leaf->kinds, leaf->count, found->items[i].sight,
                           found->items[i].depth};
        if (all.sight == SG_CAMERA_PASS)
            list_runs(frame, leaf, all.depth);
        else
            list_each(frame, cull, &all);
    }
    found->count = 0;
}

// `sight` and `depth` are the parent's, and hold for the node too unless the parent is on an edge.
static void find_leaves(sg_frame *frame, sg_culler *cull, found_leaves *found, uint32_t at, uint32_t sight,
                        float depth)
{
    const sg_spatial_node *node = &frame->index.nodes.items[at];
    if (sight >> SG_MAX_PASSES) sight = sg_cull_corners(cull, node->box, &depth);
    if (!sight) return;
    if (at & 1) {
        __builtin_prefetch(frame->index.nodes.items[node->children[1]].children);
        for (size_t i = 0; i < 2; i++) find_leaves(frame, cull, found, node->children[i], sight, depth);
        return;
    }
    const sg_spatial_leaf *leaf = &frame->index.leaves.items[at / 2];
    for (size_t offset = 0; offset < offsetof(sg_spatial_leaf, keys); offset += 64)
        sg_fetch_ahead(leaf, offset);
    found->items[found->count].leaf = leaf;
    found->items[found->count].sight = sight;
    found->items[found->count++].depth = depth;
    if (found->count == SAGE_COUNT(found->items)) list_leaves(frame, cull, found);
}

static void begin(sg_frame *frame)
{
    for (size_t i = 0; i < frame->used.count; i++) {
        sg_batch *batch = &frame->batches.items[frame->used.items[i]];
        batch->used = batch->has_faded = false;
        batch->nearest = FLT_MAX;
        memset(batch->counts, 0, sizeof batch->counts);
    }
    frame->used.count = frame->order.count = frame->blended.count = frame->outlined.count = 0;
    frame->blend_order.count = frame->poses.count = frame->copies.count = 0;
    frame->drawn = 0;
    frame->outlined_area = sage_bounds_empty();
    sg_bit_set_clear(&frame->specials);
}

bool sg_frame_batch(sg_frame *frame)
{
    begin(frame);
    sg_culler cull;
    sg_culler_start(&cull, frame);
    if (!sg_frame_follow(frame, &cull)) return false;
    found_leaves found = {0};
    if (frame->index.root) find_leaves(frame, &cull, &found, frame->index.root, sg_all_edges(&cull), 0);
    list_leaves(frame, &cull, &found);
    // In order of place, so that what overlaps is drawn the same whether it moves or rests.
    SG_EACH_BIT (place, &frame->specials)
        if (!sg_frame_add_special(frame, &cull, (uint32_t)place)) return false;
    frame->first_caster = sg_culler_first_caster(&cull);

    for (size_t i = 0; i < frame->used.count; i++) {
        const sg_batch *batch = &frame->batches.items[frame->used.items[i]];
        frame->drawn += batch->counts[0];
        if (!sg_rank_add(&frame->order, frame->allocator, batch->nearest, frame->used.items[i])) return false;
    }
    return sg_rank_sort(&frame->order, frame->allocator) &&
           sg_rank_sort(&frame->blend_order, frame->allocator);
}
