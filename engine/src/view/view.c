#include "view/view.h"

#include "world/compose.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/internal/hosting.h>

#include <string.h>

// The run of a node's state from `tint` to the end of `mesh`.
#define LOOKS_START offsetof(sage_node_state, tint)
#define LOOKS_SIZE (offsetof(sage_node_state, parent) - LOOKS_START)
#define MESH_START (offsetof(sage_node_state, mesh) - LOOKS_START)

// Nodes whose memory is fetched early.
enum { AHEAD = 12 };

// Set in a track's `item` unless it is a plain node with no family.
#define NOT_PLAIN 0x80000000U

// How much of `previous` the last picture showed exactly.
enum { DRAWN_POSITION = 1, DRAWN_BASIS = 2, DRAWN_ALL = 3 };

_Static_assert(offsetof(sage_node_state, tint) == sizeof(sage_transform), "a node starts with a transform");

typedef struct track {
    sage_id id, parent;
    sage_transform previous;
    uint32_t epoch;
    uint16_t teleports;
    uint8_t drawn;
    bool plain; // one part, where the node is
    unsigned char looks[LOOKS_SIZE];
    const sage_instance *parts;
    uint32_t part_count;
    uint32_t item; // its first, plus one, if the last picture showed it
} track;

// Only for nodes that have a parent or children.
typedef struct family {
    sage_mat4 matrix;
    sage_id id;
    uint32_t build;
    bool changed, hidden;
} family;

typedef struct walk {
    sg_view *view;
    sg_view_request request;
    const sage_mesh_source *meshes;
    size_t old_count;
    bool failed;
} walk;

void sg_view_destroy(sg_view *view, const sage_allocator *allocator)
{
    sg_list_free(&view->statics, allocator);
    sg_list_free(&view->items, allocator);
    sg_list_free(&view->lights, allocator);
    sg_list_free(&view->tracks, allocator);
    sg_list_free(&view->families, allocator);
    sg_list_free(&view->corrections, allocator);
    sg_list_free(&view->corrected_items, allocator);
    view->correction_count = 0;
    sg_table_free(&view->missing, allocator);
    sg_poses_free(&view->poses, allocator);
}

void sg_view_reset(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    sg_view_destroy(view, allocator);
    view->statics_ready = false;
    view->shown = (sg_render_view){.statics_serial = view->shown.statics_serial + 1};
    if (!sim) return;

    // Room for the pools, so that spawning from one allocates nothing here either. If there is none, the
    // frame that needs it says so.
    size_t pooled = 0;
    const sage_class *each;
    for (size_t i = 0; (each = sage_schema_class_at(sage_sim_schema(sim), i)); i++)
        pooled += each->pool.prewarm;
    if (!pooled) return;
    const size_t expected = pooled + sage_sim_find(sim, (sage_query){0}, NULL, 0) + 1;
    sg_list_reserve(&view->tracks, allocator, expected, sizeof(track));
    sg_list_reserve(&view->families, allocator, expected, sizeof(family));
    sg_list_reserve(&view->items, allocator, expected, sizeof(sg_view_item));
}

static inline void *slot_of(walk *pass, sg_list *list, sage_id id, size_t size)
{
    const size_t slot = sg_id_slot(id);
    if (slot >= list->capacity && !sg_list_reserve(list, pass->request.allocator, slot + 1, size)) {
        pass->failed = true;
        return NULL;
    }
    return (char *)list->items + slot * size;
}

static inline uint64_t word_at(const void *bytes, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

// memcmp without its early exit, which costs more than it saves on a few words. `size` is at least 8.
static inline bool same_words(const void *a, const void *b, size_t size)
{
    uint64_t difference = word_at(a, size - 8) ^ word_at(b, size - 8);
    for (size_t at = 0; at + 8 < size; at += 8) difference |= word_at(a, at) ^ word_at(b, at);
    return !difference;
}

// The DRAWN_ flags for the parts of the transform that the node still has.
static inline uint8_t unchanged(const sage_node_state *node, const sage_transform *transform)
{
    const size_t basis = offsetof(sage_transform, rotation);
    const bool position_holds = same_words(node, transform, basis);
    const bool basis_holds =
        same_words((const char *)node + basis, (const char *)transform + basis, sizeof *transform - basis);
    return (uint8_t)((position_holds ? DRAWN_POSITION : 0) | (basis_holds ? DRAWN_BASIS : 0));
}

// Whether the node came from `previous` by moving, and not by a spawn, teleport, restore or new parent.
static inline bool has_past(const sg_view *view, const track *past, sage_id id, const sage_node_state *node)
{
    return past->id == id && past->epoch == view->epoch && past->teleports == node->teleports &&
           past->parent == node->parent;
}

static inline void remember(const sg_view *view, track *past, sage_id id, const sage_node_state *node)
{
    if (past->id != id || past->parent != node->parent) past->item = past->drawn = 0;
    past->drawn &= unchanged(node, &past->previous);
    past->id = id;
    past->parent = node->parent;
    past->previous = sg_node_local(node);
    past->epoch = view->epoch;
    past->teleports = node->teleports;
}

static void remember_run(void *user, const sage_id *ids, void *states, size_t count)
{
    walk *pass = user;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        track *past = slot_of(pass, &pass->view->tracks, ids[i], sizeof *past);
        if (past) remember(pass->view, past, ids[i], &nodes[i]);
    }
}

static void forget_items(sg_view *view)
{
    track *tracks = view->tracks.items;
    for (size_t i = 0; i < view->tracks.capacity; i++) tracks[i].item = 0;
}

static void forget(sg_view *view, const sage_sim *sim)
{
    view->epoch++;
    // Ids come back after a restore, and by then their items may be others'.
    if (view->restores != sage_sim_restore_count(sim)) forget_items(view);
    view->restores = sage_sim_restore_count(sim);
}

void sg_view_before_step(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    if (!sim) return;
    forget(view, sim);
    sg_sim_visit(sim, &sage_node, remember_run, &(walk){.view = view, .request.allocator = allocator});
}

// The rotation is left at whatever length the blend gives it.
static inline sage_transform blend(const sage_transform *from, const sage_node_state *to, float t)
{
    const sage_quat a = from->rotation, b = to->rotation;
    const float s = 1 - t, u = copysignf(t, a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w);
    return (sage_transform){
        sage_vec3_lerp(from->position, to->position, t),
        {a.x * s + b.x * u, a.y * s + b.y * u, a.z * s + b.z * u, a.w * s + b.w * u},
        sage_vec3_lerp(from->scale, to->scale, t),
    };
}

static inline void blend_matrix(const sage_transform *from, const sage_node_state *to, float t,
                                sage_mat4 *matrix)
{
    const sage_transform local = blend(from, to, t);
    const sage_quat q = local.rotation;
    sg_compose(&local, 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w), matrix);
}

static void local_matrix(walk *pass, const track *past, const sage_node_state *node, sage_mat4 *matrix)
{
    blend_matrix(&past->previous, node, pass->request.blend, matrix);
    pass->view->shown.moved_count++;
}

// True if the node's local transform is not what was last drawn.
static inline bool advance(const sg_view *view, track *past, sage_id id, const sage_node_state *node)
{
    if (!has_past(view, past, id, node)) remember(view, past, id, node);
    const uint8_t before = past->drawn;
    past->drawn = unchanged(node, &past->previous);
    return (before & past->drawn) != DRAWN_ALL;
}

// Works out ancestors first, and each node once. The result moves when the list grows.
static const family *resolve(walk *pass, sage_id id, const sage_node_state *node)
{
    sg_view *view = pass->view;
    family *own = slot_of(pass, &view->families, id, sizeof *own);
    if (!own || (own->id == id && own->build == view->build)) return own;

    const sage_node_state *parent = SAGE_GET(sage_sim_entity(pass->request.sim, node->parent), sage_node);
    const family *above = parent ? resolve(pass, node->parent, parent) : NULL;
    track *past = slot_of(pass, &view->tracks, id, sizeof *past);
    if (pass->failed) return NULL;
    own = (family *)view->families.items + sg_id_slot(id);

    const bool stale = own->id != id || own->build + 1 != view->build;
    own->changed = advance(view, past, id, node) || stale || (above && above->changed);
    own->hidden = node->hidden || (above && above->hidden);
    own->id = id;
    own->build = view->build;
    if (own->changed) {
        local_matrix(pass, past, node, &own->matrix);
        if (above) own->matrix = sage_mat4_mul(&above->matrix, &own->matrix);
    }
    return own;
}

static void find_parts(walk *pass, track *past, const char *name)
{
    size_t count, unused;
    past->parts = sage_mesh_source_find(pass->meshes, name, &count);
    past->part_count = (uint32_t)count;
    const sage_mat4 identity = sage_mat4_identity();
    past->plain = count == 1 && memcmp(&past->parts->matrix, &identity, sizeof identity) == 0;
    if (past->parts || !*name || !pass->meshes) return;

    const uint64_t key = sage_hash_string(0, name);
    if (sg_table_get(&pass->view->missing, key, &unused)) return;
    sg_table_put(&pass->view->missing, pass->request.allocator, key, 0);
    sage_log(pass->request.logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
             "the level's mesh source has no \"%s\", so the node draws nothing", name);
}

// True if the node's mesh or colours are not what was last drawn.
static inline bool restyle(walk *pass, track *past, const sage_node_state *node)
{
    const unsigned char *looks = (const unsigned char *)node + LOOKS_START;
    if (memcmp(past->looks, looks, LOOKS_SIZE) == 0) return false;
    if (memcmp(past->looks + MESH_START, node->mesh, sizeof node->mesh) != 0)
        find_parts(pass, past, node->mesh);
    memcpy(past->looks, looks, LOOKS_SIZE);
    return true;
}

static uint32_t multiply_colors(uint32_t a, uint32_t b)
{
    if (a == UINT32_MAX) return b;
    uint32_t product = 0;
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        product |= (((a >> shift & 255U) * (b >> shift & 255U) + 127) / 255) << shift;
    }
    return product;
}

static sg_view_item item_of(const sage_instance *instance)
{
    return (sg_view_item){.matrix = instance->matrix,
                          .model = instance->model,
                          .mesh = instance->mesh,
                          .node = instance->node,
                          .tint = instance->tint,
                          .glow = 1,
                          .lod_near = instance->lod_near,
                          .lod_far = instance->lod_far,
                          .no_shadow = instance->no_shadow};
}

static void describe(sg_view_item *items, const track *past, const sage_node_state *node)
{
    for (uint32_t i = 0; i < past->part_count; i++) {
        items[i] = item_of(&past->parts[i]);
        items[i].tint = multiply_colors(items[i].tint, node->tint);
        items[i].outline = node->outline;
        items[i].glow = node->glow;
        items[i].no_shadow |= node->no_shadow;
        items[i].entity = past->id;
    }
}

// Items stay from frame to frame, so a node that is as it was, and where it was in the list, writes nothing.
static void show(walk *pass, sage_id id, const sage_node_state *node)
{
    sg_view *view = pass->view;
    const family *kin = node->parent || node->first_child ? resolve(pass, id, node) : NULL;
    track *past = slot_of(pass, &view->tracks, id, sizeof *past);
    if (pass->failed) return;
    const bool moved = kin ? kin->changed : advance(view, past, id, node);
    const bool restyled = restyle(pass, past, node);
    past->item = 0;
    if (!past->part_count || (kin ? kin->hidden : node->hidden) || id == pass->request.unseen) return;

    const size_t start = view->items.count, end = start + past->part_count;
    if (end > view->items.capacity &&
        !sg_list_reserve(&view->items, pass->request.allocator, end, sizeof(sg_view_item))) {
        pass->failed = true;
        return;
    }
    view->items.count = end;
    past->item = (uint32_t)(start + 1) | (past->plain && !kin ? 0 : NOT_PLAIN);
    sg_view_item *items = (sg_view_item *)view->items.items + start;
    if (restyled || end > pass->old_count || items[0].entity != id || items[end - start - 1].entity != id) {
        describe(items, past, node);
    } else if (!moved) {
        return;
    }

    if (past->plain && !kin) {
        local_matrix(pass, past, node, &items->matrix);
        return;
    }
    sage_mat4 own;
    if (!kin) local_matrix(pass, past, node, &own);
    for (uint32_t i = 0; i < past->part_count; i++) {
        items[i].matrix = sage_mat4_mul(kin ? &kin->matrix : &own, &past->parts[i].matrix);
    }
}

// The common case: plain nodes with no family, which at most have moved since the last picture. Returns how
// many of the first nodes are such.
static size_t show_plain(walk *pass, const sage_id *ids, const sage_node_state *nodes, size_t count)
{
    sg_view *view = pass->view;
    track *const tracks = view->tracks.items;
    sg_view_item *const items = view->items.items;
    const size_t start = view->items.count, slots = view->tracks.capacity;
    const float t = pass->request.blend;
    size_t i = 0, moved = 0;
    for (; i < count && sg_id_slot(ids[i]) < slots; i++) {
        const sage_node_state *node = &nodes[i];
        track *past = &tracks[sg_id_slot(ids[i])];
        if (i + AHEAD < count && sg_id_slot(ids[i + AHEAD]) < slots) {
            const track *coming = &tracks[sg_id_slot(ids[i + AHEAD])];
            __builtin_prefetch(coming);
            __builtin_prefetch(coming->looks);
            __builtin_prefetch(&node[AHEAD]);
            __builtin_prefetch(node[AHEAD].mesh);
        }
        if (past->item != start + i + 1 || node->first_child || ids[i] == pass->request.unseen ||
            !has_past(view, past, ids[i], node) ||
            !same_words(past->looks, (const char *)node + LOOKS_START, LOOKS_SIZE)) {
            break;
        }
        const uint8_t now = unchanged(node, &past->previous), kept = now & past->drawn;
        if (kept == DRAWN_ALL) continue;
        past->drawn = now;
        moved++;
        sage_mat4 *matrix = &items[start + i].matrix;
        if (start + i + AHEAD < pass->old_count)
            __builtin_prefetch(&items[start + i + AHEAD].matrix.m[12], 1);
        if (kept & DRAWN_BASIS) {
            const sage_vec3 position = sage_vec3_lerp(past->previous.position, node->position, t);
            memcpy(&matrix->m[12], &position, sizeof position);
        } else {
            blend_matrix(&past->previous, node, t, matrix);
        }
    }
    view->items.count += i;
    view->shown.moved_count += moved;
    return i;
}

static void show_run(void *user, const sage_id *ids, void *states, size_t count)
{
    walk *pass = user;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i].parent) i += show_plain(pass, ids + i, nodes + i, count - i);
        if (i < count) show(pass, ids[i], &nodes[i]);
    }
}

static bool show_scene(sg_view *view, const sage_scene *scene, const sage_allocator *allocator)
{
    sg_render_view *shown = &view->shown;
    view->default_look = sage_look_default();
    shown->look = &view->default_look;
    if (!scene) return true;

    size_t count;
    const sage_instance *instances = sage_scene_instances(scene, &count);
    if (!sg_list_reserve(&view->statics, allocator, count, sizeof(sg_view_item))) return false;
    sg_view_item *items = view->statics.items;
    for (size_t i = 0; i < count; i++) items[i] = item_of(&instances[i]);
    shown->statics = items;
    shown->static_count = count;
    shown->look = sage_scene_look(scene);
    return true;
}

bool sg_view_build(sg_view *view, const sg_view_request *request)
{
    sage_sim *sim = request->sim;
    if (!view->statics_ready)
        view->statics_ready = show_scene(view, sage_world_scene(sim), request->allocator);
    if (!view->statics_ready || !sim) return view->statics_ready;

    if (view->restores != sage_sim_restore_count(sim)) forget(view, sim);
    walk pass = {view, *request, sage_world_meshes(sim), view->items.count, false};
    view->build++;
    sg_view_unpose(view);
    view->items.count = view->shown.moved_count = 0;
    sg_sim_visit(sim, &sage_node, show_run, &pass);
    view->shown.nodes = view->items.items;
    view->shown.node_count = view->items.count;
    if (pass.failed) forget_items(view);
    return !pass.failed && sg_view_pose(view, request) && sg_view_show_lights(view, request);
}

sg_view_item *sg_view_items_of(const sg_view *view, sage_id id, size_t *count)
{
    const track *past =
        sg_id_slot(id) < view->tracks.capacity ? (const track *)view->tracks.items + sg_id_slot(id) : NULL;
    if (!past || past->id != id || !past->item) return NULL;
    *count = past->part_count;
    return (sg_view_item *)view->items.items + (past->item & ~NOT_PLAIN) - 1;
}

sage_transform sg_view_transform(const sg_view *view, sage_entity entity, float blend_by)
{
    const sage_node_state *node = entity.sim ? SAGE_GET(entity, sage_node) : NULL;
    if (!node) return sage_transform_identity();
    sage_transform local = sg_node_local(node);
    const size_t slot = sg_id_slot(entity.id);
    if (slot < view->tracks.capacity && view->restores == sage_sim_restore_count(entity.sim)) {
        const track *past = (const track *)view->tracks.items + slot;
        if (has_past(view, past, entity.id, node)) local = blend(&past->previous, node, blend_by);
        local.rotation = sage_quat_normalize(local.rotation);
    }
    if (!node->parent) return sg_view_corrected(view, entity.id, local);
    const sage_transform above = sg_view_transform(view, sage_node_parent(entity), blend_by);
    return sage_transform_combine(&above, &local);
}
