// Keeps an item and an instance for each part of each visible node, and rewrites only what has changed.
#include "math/compose.h"
#include "view/node_cache.h"
#include "world/world.h"

#include <sage/core.h>

// How many nodes ahead to prefetch.
enum { AHEAD = 24 };

// A cached world matrix. Only nodes with a parent or children, or attached to the camera, have one.
typedef struct sg_world_matrix {
    sage_mat4 matrix;
    sage_id id;
    uint32_t build;
    bool changed, hidden;
} world_matrix;

typedef struct walk {
    sg_view *view;
    sg_view_request request;
    const sage_mesh_source *source;
    const sg_named_mesh *meshes; // the source's
    bool failed;
} walk;

void sg_view_reserve_nodes(sg_view *view, size_t expected, const sage_allocator *allocator)
{
    (void)SG_RESERVE_ZEROED(allocator, view->node_caches, expected);
    (void)SG_RESERVE_ZEROED(allocator, view->world_matrices, expected);
    (void)SG_RESERVE_ZEROED(allocator, view->items, expected);
    (void)SG_RESERVE_ZEROED(allocator, view->instances, expected);
}

// An id's item in an array by slot, or NULL if out of memory.
#define SLOT_OF(pass, array, id)                                                     \
    (SG_RESERVE_ZEROED((pass)->request.allocator, array, (size_t)sg_id_slot(id) + 1) \
         ? &(array).items[sg_id_slot(id)]                                            \
         : ((pass)->failed = true, NULL))

static inline sg_lane_bits same_mesh(const sage_node_state *node, const sg_named_mesh *mesh)
{
    return sg_lanes_same(node->mesh, mesh->key) &
           sg_lanes_same(node->mesh + sizeof(sg_lanes), mesh->key + sizeof(sg_lanes));
}

static inline sg_lane_bits same_appearance(const sage_node_state *node, const sg_node_cache *cache)
{
    return sg_lanes_same((const char *)node + sizeof(sage_transform), &cache->appearance);
}

static void local_matrix(walk *pass, const sg_node_cache *cache, const sage_node_state *node,
                         sage_mat4 *matrix)
{
    const sage_transform local = sg_blend(&cache->previous, node, pass->request.blend);
    const sage_quat q = local.rotation;
    sg_compose(&local, 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w), matrix);
    pass->view->shown.moved_count++;
}

// True if the node's local transform is not what was last drawn.
static inline bool advance(sg_node_cache *cache, sage_id id, const sage_node_state *node)
{
    if (!sg_node_cache_can_blend(cache, id, node)) sg_node_cache_store(cache, id, node);
    const uint32_t before = cache->drawn;
    cache->drawn = sg_unchanged_parts(node, &cache->previous) & SG_DRAWN_ALL;
    return (before & cache->drawn) != SG_DRAWN_ALL;
}

// Computes a node's world matrix, after its ancestors' and once in a build. The pointer lasts until the array
// grows.
static const world_matrix *resolve(walk *pass, sage_id id, const sage_node_state *node)
{
    sg_view *view = pass->view;
    world_matrix *own = SLOT_OF(pass, view->world_matrices, id);
    if (!own || (own->id == id && own->build == view->build)) return own;

    const sage_node_state *parent = SAGE_GET(sage_sim_entity(pass->request.sim, node->parent), sage_node);
    const world_matrix *above = parent ? resolve(pass, node->parent, parent) : NULL;
    sg_node_cache *cache = SLOT_OF(pass, view->node_caches, id);
    if (pass->failed) return NULL;
    own = view->world_matrices.items + sg_id_slot(id);

    const bool stale = own->id != id || own->build + 1 != view->build;
    own->changed = advance(cache, id, node) || stale || id == view->held || (above && above->changed);
    own->hidden = node->hidden || (above && above->hidden);
    own->id = id;
    own->build = view->build;
    if (own->changed) {
        local_matrix(pass, cache, node, &own->matrix);
        if (id == view->held) {
            const sage_mat4 holder = sage_transform_matrix(&view->holder);
            own->matrix = sage_mat4_mul(&holder, &own->matrix);
        } else if (above) {
            own->matrix = sage_mat4_mul(&above->matrix, &own->matrix);
        }
    }
    return own;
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

// Writes all but the matrices of a node's items, from `start` on.
static void describe(const walk *pass, size_t start, const sg_named_mesh *mesh, sage_id id,
                     const sage_node_state *node)
{
    sg_view_item *items = pass->view->items.items + start;
    sg_view_instance *instances = pass->view->instances.items + start;
    for (uint32_t i = 0; i < mesh->count; i++) {
        items[i] = sg_view_item_of(&mesh->parts[i]);
        items[i].outline = node->outline;
        items[i].no_shadow |= node->no_shadow;
        items[i].entity = id;
        sg_view_instance_set_appearance(&instances[i], &items[i], mesh->parts_before + i,
                                        multiply_colors(mesh->parts[i].tint, node->tint), node->glow);
    }
}

static bool make_room(walk *pass, size_t total)
{
    sg_view *view = pass->view;
    if (total <= view->items.capacity && total <= view->instances.capacity) return true;
    pass->failed = !SG_RESERVE_ZEROED(pass->request.allocator, view->items, total) ||
                   !SG_RESERVE_ZEROED(pass->request.allocator, view->instances, total);
    return !pass->failed;
}

// Each build overwrites the last one's arrays from the front. A node's old instances are therefore still
// there, unless the nodes before it now need more room, and a node that has not moved can reuse them.
static void show(walk *pass, sage_id id, const sage_node_state *node)
{
    sg_view *view = pass->view;
    const world_matrix *world =
        node->parent || node->first_child || id == view->held ? resolve(pass, id, node) : NULL;
    sg_node_cache *cache = SLOT_OF(pass, view->node_caches, id);
    if (pass->failed) return;
    const bool moved = world ? world->changed : advance(cache, id, node);
    const size_t start = view->items.count, old = cache->item & ~SG_NOT_PLAIN;
    cache->item = 0;
    if ((world ? world->hidden : node->hidden) || id == pass->request.unseen) return;

    const bool has_mesh = old && sg_lanes_mask(same_mesh(node, &pass->meshes[cache->mesh])) == SG_ALL_LANES;
    const sg_named_mesh *mesh = has_mesh ? &pass->meshes[cache->mesh]
                                         : sg_view_find_mesh(view, &pass->request, pass->source, node->mesh);
    if (!mesh || !mesh->count || !make_room(pass, start + mesh->count)) return;
    view->items.count += mesh->count;
    const sg_view_item *items = view->items.items + start;
    sg_view_instance *instances = view->instances.items + start;
    const bool kept = has_mesh && old > start, shifted = old != start + 1;
    if (kept && shifted) memmove(instances, instances + (old - 1 - start), mesh->count * sizeof *instances);
    if (!kept || shifted || sg_lanes_mask(same_appearance(node, cache)) != SG_ALL_LANES) {
        describe(pass, start, mesh, id, node);
        memcpy(&cache->appearance, (const char *)node + sizeof(sage_transform), sizeof cache->appearance);
        cache->mesh = (uint32_t)(mesh - pass->meshes) & 0x3FFFFFFFU;
    }
    cache->item = (uint32_t)(start + 1) | (mesh->plain && !world ? 0 : SG_NOT_PLAIN);
    if (kept && !moved) return;

    sage_mat4 own;
    if (!world) local_matrix(pass, cache, node, &own);
    const sage_mat4 *whole = world ? &world->matrix : &own;
    for (uint32_t i = 0; i < mesh->count; i++) {
        const sage_mat4 matrix = mesh->plain ? *whole : sage_mat4_mul(whole, &mesh->parts[i].matrix);
        sg_view_instance_set_matrix(&instances[i], &items[i], &matrix);
    }
}

// The fast path, for single-mesh nodes outside any hierarchy in which only the transform has changed since
// the last frame. Returns how many nodes it handled from the start of the run.
static size_t show_plain(walk *pass, const sage_id *ids, const sage_node_state *nodes, size_t count)
{
    sg_view *view = pass->view;
    sg_node_cache *const node_caches = view->node_caches.items;
    sg_view_item *const items = view->items.items;
    sg_view_instance *const instances = view->instances.items;
    const sg_named_mesh *const meshes = pass->meshes;
    const size_t start = view->items.count, slots = view->node_caches.capacity;
    const float t = pass->request.blend;
    const sage_id no_relatives[2] = {0};
    sg_pending_blend pending[SG_MAX_PENDING_BLENDS];
    size_t i = 0, still = 0, pending_count = 0;
    for (; i < count && sg_id_slot(ids[i]) < slots; i++) {
        const sage_node_state *node = &nodes[i];
        sg_node_cache *cache = &node_caches[sg_id_slot(ids[i])];
        const size_t at = start + i;
        sg_fetch_ahead(node, AHEAD * sizeof *node);
        sg_fetch_ahead(node->mesh, AHEAD * sizeof *node + 8);
        sg_fetch_ahead(cache, AHEAD * sizeof *cache);
        sg_fetch_ahead(&cache->appearance, AHEAD * sizeof *cache);
        if (cache->id != ids[i]) break;
        if (__builtin_expect(cache->item != at + 1, false)) {
            if (cache->item <= at || cache->item & SG_NOT_PLAIN) break;
            items[at] = items[cache->item - 1];
            instances[at] = instances[cache->item - 1];
            cache->item = (uint32_t)at + 1;
        }
        const sg_named_mesh *mesh = &meshes[cache->mesh];
        const sg_lane_bits same =
            same_appearance(node, cache) & same_mesh(node, mesh) &
            sg_lanes_same((const char *)node + offsetof(sage_node_state, parent), no_relatives);
        if (sg_lanes_mask(same) != SG_ALL_LANES) break;

        const uint32_t now = sg_unchanged_parts(node, &cache->previous), kept = now & cache->drawn;
        if (kept == SG_DRAWN_ALL) {
            still++;
            continue;
        }
        sg_fetch_ahead(&instances[at], AHEAD * sizeof *instances);
        if (cache->drawn != now) cache->drawn = now & SG_DRAWN_ALL;
        const sg_lanes from = sg_lanes_load(&cache->previous),
                       position = from + (sg_lanes_load(node) - from) * t;
        instances[at].position = (sage_vec3){position[0], position[1], position[2]};
        if (kept & SG_DRAWN_BASIS) continue;
        pending[pending_count++] =
            (sg_pending_blend){&cache->previous, (const void *)node, &mesh->span, &instances[at]};
        if (pending_count < SG_MAX_PENDING_BLENDS) continue;
        sg_blend_instances(pending, pending_count, t);
        pending_count = 0;
    }
    if (pending_count) sg_blend_instances(pending, pending_count, t);
    view->items.count += i;
    view->shown.moved_count += i - still;
    return i;
}

static void show_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    walk *pass = user;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i].parent) i += show_plain(pass, ids + i, nodes + i, count - i);
        if (i < count) show(pass, ids[i], &nodes[i]);
    }
}

// Makes the next build recompute the node's instances, although it has not moved.
static void invalidate(sg_view *view, sage_id id)
{
    if (sg_id_slot(id) >= view->node_caches.capacity) return;
    sg_node_cache *cache = view->node_caches.items + sg_id_slot(id);
    cache->item = cache->drawn = 0;
}

bool sg_view_show_nodes(sg_view *view, const sg_view_request *request)
{
    sg_node_caches_check_restore(view, request->sim);
    if (view->held != view->held_shown) {
        invalidate(view, view->held);
        invalidate(view, view->held_shown);
    }
    view->held_shown = view->held;
    // Sends the hidden node down the slow path, so that the fast one need not test for it.
    if (sg_id_slot(request->unseen) < view->node_caches.capacity)
        view->node_caches.items[sg_id_slot(request->unseen)].item = 0;
    const sage_mesh_source *source = sage_world_meshes(request->sim);
    walk pass = {view, *request, source, sg_mesh_source_all(source), false};
    view->build++;
    view->items.count = view->shown.moved_count = 0;
    sg_sim_visit(request->sim, &sage_node, show_run, &pass);
    view->shown.nodes = view->items.items;
    view->shown.node_instances = view->instances.items;
    view->shown.node_count = view->items.count;
    if (pass.failed) sg_node_caches_clear(view);
    return !pass.failed;
}
