// Follows the view's changes: keeps each instance in its batch, and those at rest in the spatial index.
#include "cull.h"

#include <sage/internal/model.h>

#include <float.h>

// Settling is spread over frames: each takes this many instances, and one in so many of all.
enum { LEAST_SETTLED = 256, SETTLING_FRAMES = 64 };
enum { WORDS_AHEAD = 8 };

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

static uint32_t add_batch(sg_frame *frame, uint64_t key, const sg_view_item *item, bool mirrored)
{
    const sage_mesh *mesh = &item->model->meshes[item->mesh];
    sg_batch batch = {.nearest = FLT_MAX, .mirrored = mirrored, .skinned = sg_item_skin(item) != NULL};
    const sg_box bounds = sg_box_of(mesh->bounds);
    memcpy(&batch.center, &bounds.center, sizeof batch.center);
    memcpy(&batch.extent, &bounds.extent, sizeof batch.extent);
    for (uint32_t i = 0; i < mesh->surface_count; i++)
        batch.has_blend |= mesh->surfaces[i].material->alpha_mode == SG_ALPHA_BLEND;
    if (mesh->morph_count) {
        batch.morph_reach = measure_morphs(frame->allocator, mesh);
        if (!batch.morph_reach) return SG_NO_BATCH;
    }
    const uint32_t index = (uint32_t)frame->batches.count;
    if (!SG_RESERVE_MORE(frame->allocator, frame->batches, 1) ||
        !SG_RESERVE(frame->allocator, frame->used, (size_t)index + 1) ||
        !SG_RESERVE(frame->allocator, frame->order, 2 * ((size_t)index + 1)) ||
        !sg_table_put(&frame->batch_table, frame->allocator, key, index)) {
        sage_free(frame->allocator, batch.morph_reach);
        return SG_NO_BATCH;
    }
    SG_PUSH(frame->batches) = batch;
    return index;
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

// Makes room for one more in every pass, seen or not, so that moving things about never allocates.
static bool make_room(sg_frame *frame, sg_batch *batch)
{
    if (batch->members + SG_LIST_SLACK < batch->capacity) return true;
    const size_t capacity = batch->capacity ? (size_t)batch->capacity * 2 : SG_LIST_SLACK + 1;
    uint32_t *grown = sage_reallocate(frame->allocator, NULL, capacity, SG_MAX_PASSES * sizeof *grown);
    if (!grown) return false;
    for (size_t pass = 0; batch->lists && pass < SG_MAX_PASSES; pass++)
        memcpy(grown + pass * capacity, batch->lists + pass * batch->capacity,
               batch->counts[pass] * sizeof *grown);
    sage_free(frame->allocator, batch->lists);
    batch->lists = grown;
    batch->capacity = (uint32_t)capacity;
    return true;
}

// Moves a place to the batch of the item that it has now, if any. False if out of memory.
static __attribute__((noinline)) bool rejoin(sg_frame *frame, size_t place)
{
    sg_member *member = &frame->members.items[place];
    if (member->kind) sg_batch_of(frame, member->kind)->members--;
    *member = (sg_member){0};
    const sg_view_item *item = &frame->view->items[place];
    if (!item->model) return true;

    const uint32_t style = frame->view->instances[place].style;
    const uint32_t index = find_batch(frame, item, style & SG_STYLE_MIRRORED);
    if (index == SG_NO_BATCH || !make_room(frame, &frame->batches.items[index])) return false;
    sg_batch *batch = &frame->batches.items[index];
    if (batch->members++ == 0) {
        batch->model = item->model;
        batch->mesh = &item->model->meshes[item->mesh];
    }
    const bool posed = batch->skinned || batch->morph_reach;
    const bool special = posed || batch->has_blend || style & SG_STYLE_SPECIAL;
    member->kind = (index + 1) << SG_KIND_FLAG_BITS | (style & SG_STYLE_NO_SHADOW ? SG_KIND_NO_SHADOW : 0U) |
                   (special ? SG_KIND_SPECIAL : 0U) | (posed ? SG_KIND_POSED : 0U);
    if (!(style & SG_STYLE_SPECIAL)) member->not_style = ~style;
    return true;
}

// Takes up the changed ones among 64 places, and gives which of all 64 are loose. False if out of memory.
static bool follow_word(sg_frame *frame, size_t word, uint64_t changed, uint64_t *loose)
{
    const sg_view_instance *instances = frame->view->instances;
    sg_spatial_index *index = &frame->index;
    sg_member *members = frame->members.items;
    uint64_t outside = *loose;
    if ((changed & outside) == UINT64_MAX) {
        uint32_t alike = UINT32_MAX;
        for (size_t place = word * SG_WORD_BITS; place < (word + 1) * SG_WORD_BITS; place++) {
            sg_fetch_ahead(&instances[place], SG_WORD_BITS * sizeof *instances);
            alike &= members[place].not_style ^ instances[place].style;
        }
        if (alike == UINT32_MAX) return true;
    }
    for (uint64_t bits = changed; bits;) {
        const uint64_t bit = bits & -bits;
        const size_t place = sg_take_bit(word, &bits);
        const bool alike = members[place].not_style == ~instances[place].style;
        if (alike && outside & bit) continue;
        const uint32_t kind = members[place].kind;
        if (!alike && !rejoin(frame, place)) return false;
        if (kind && !(outside & bit)) {
            const sg_corners box = index->nodes.items[index->node_of.items[place]].box;
            if (kind == members[place].kind && sg_corners_hold(box, sg_corners_of(&instances[place])))
                continue;
            sg_spatial_remove(index, (uint32_t)place);
        }
        outside = members[place].kind ? outside | bit : outside & ~bit;
    }
    *loose = outside;
    return true;
}

// Puts places into the index while `*allowed` lasts, and gives those that went in.
static uint64_t settle(sg_frame *frame, size_t word, uint64_t resting, size_t *allowed)
{
    uint64_t settled = 0;
    while (resting && *allowed) {
        const uint64_t bit = resting & -resting;
        const uint32_t place = (uint32_t)sg_take_bit(word, &resting), kind = frame->members.items[place].kind;
        if (kind & SG_KIND_POSED || !sg_spatial_add(&frame->index, frame->view->instances, place, kind))
            continue;
        settled |= bit;
        --*allowed;
    }
    return settled;
}

static bool reserve_places(sg_frame *frame, size_t count)
{
    if (count <= frame->members.count) return true;
    const sage_allocator *allocator = frame->allocator;
    if (!SG_RESERVE(allocator, frame->members, count)) return false;
    const size_t room = frame->members.capacity;
    if (!sg_spatial_reserve(&frame->index, allocator, room) ||
        !sg_bit_set_reserve(&frame->loose, allocator, room) ||
        !sg_bit_set_reserve(&frame->specials, allocator, room) ||
        !sg_bit_set_reserve(&frame->unsent, allocator, room))
        return false;
    memset(frame->members.items + frame->members.count, 0,
           (count - frame->members.count) * sizeof *frame->members.items);
    frame->members.count = count;
    return true;
}

// Which of a word's places exist.
static uint64_t places_in(const sg_render_view *view, size_t word)
{
    const size_t left = view->place_count - word * SG_WORD_BITS;
    return left < SG_WORD_BITS ? ((uint64_t)1 << left) - 1 : UINT64_MAX;
}

// Asks for what following a few scattered places will read.
static void fetch_word(const sg_frame *frame, const sg_bit_set *changes, size_t word)
{
    if (word >= changes->groups * SG_GROUP_WORDS || changes->words[word] == UINT64_MAX) return;
    for (uint64_t bits = changes->words[word]; bits;) {
        const size_t place = sg_take_bit(word, &bits);
        __builtin_prefetch(&frame->view->instances[place].position);
        __builtin_prefetch(&frame->members.items[place]);
        __builtin_prefetch(&frame->index.node_of.items[place]);
    }
}

// A word is culled straight after it is followed, while its instances are in the nearest cache.
bool sg_frame_follow(sg_frame *frame, sg_culler *cull)
{
    const sg_render_view *view = frame->view;
    if (!reserve_places(frame, view->place_count)) return false;
    const sg_bit_set *changes = frame->build && frame->build >= view->changed_since ? view->changed : NULL;
    const size_t words = (view->place_count + SG_WORD_BITS - 1) / SG_WORD_BITS;
    size_t allowed = LEAST_SETTLED + view->place_count / SETTLING_FRAMES;
    size_t next_changed = changes ? sg_bit_set_next_word(changes, 0) : 0;
    size_t next_loose = sg_bit_set_next_word(&frame->loose, 0);
    for (size_t word; (word = next_changed < next_loose ? next_changed : next_loose) < words;) {
        uint64_t changed = 0, loose = frame->loose.words[word];
        if (word == next_changed) {
            changed = changes ? changes->words[word] : places_in(view, word);
            next_changed = changes ? sg_bit_set_next_word(changes, word + 1) : word + 1;
        }
        if (changes) fetch_word(frame, changes, word + WORDS_AHEAD);
        if (word == next_loose) next_loose = sg_bit_set_next_word(&frame->loose, word + 1);
        if (!follow_word(frame, word, changed, &loose)) return false;
        const uint64_t settled = settle(frame, word, loose & ~changed, &allowed);
        frame->loose.words[word] = 0;
        if (loose & ~settled) sg_bit_set_add_word(&frame->loose, word, loose & ~settled);
        // The GPU has all that is in the index, but of the loose only what is drawn.
        const uint64_t drawn = loose & ~settled ? sg_frame_add_loose(frame, cull, word, loose & ~settled) : 0;
        const uint64_t unsent = (changed & ~loose) | settled | drawn;
        if (unsent) sg_bit_set_add_word(&frame->unsent, word, unsent);
    }
    sg_bit_set_tidy(&frame->loose);
    frame->build = view->build;
    return true;
}
