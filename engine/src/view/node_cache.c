#include "view/node_cache.h"

#include "world/world.h"

#include <sage/core.h>

typedef struct store_job {
    sg_view *view;
    const sage_allocator *allocator;
} store_job;

static void store_run(void *user, const sage_id *ids, const void *states, size_t count)
{
    const store_job *job = user;
    sg_view *view = job->view;
    const sage_node_state *nodes = states;
    for (size_t i = 0; i < count; i++) {
        const size_t slot = sg_id_slot(ids[i]);
        if (SG_RESERVE_ZEROED(job->allocator, view->node_caches, slot + 1))
            sg_node_cache_store(view->node_caches.items + slot, ids[i], &nodes[i]);
    }
}

void sg_node_caches_clear(sg_view *view)
{
    sg_node_cache *node_caches = view->node_caches.items;
    for (size_t i = 0; i < view->node_caches.capacity; i++) node_caches[i].id = 0;
}

void sg_node_caches_check_restore(sg_view *view, const sage_sim *sim)
{
    if (view->restores != sage_sim_restore_count(sim)) sg_node_caches_clear(view);
    view->restores = sage_sim_restore_count(sim);
}

void sg_view_before_step(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    if (!sim) return;
    sg_node_caches_check_restore(view, sim);
    sg_sim_visit(sim, &sage_node, store_run, &(store_job){view, allocator});
}

sg_view_item *sg_view_items_of(const sg_view *view, sage_id id, size_t *count)
{
    const sg_node_cache *cache =
        sg_id_slot(id) < view->node_caches.capacity ? view->node_caches.items + sg_id_slot(id) : NULL;
    if (!cache || cache->id != id || !cache->item) return NULL;
    sg_view_item *first = view->items.items + (cache->item & ~SG_NOT_PLAIN) - 1;
    const sg_view_item *end = view->items.items + view->items.count;
    for (*count = 0; first + *count < end && first[*count].entity == id;) ++*count;
    return first;
}

// Also takes a point from inside the node to the world, through any shear that the transform leaves out.
static sage_transform drawn(const sg_view *view, sage_entity entity, float blend_by, sage_vec3 *point)
{
    const sage_node_state *node = entity.sim ? SAGE_GET(entity, sage_node) : NULL;
    if (!node) return sage_transform_identity();
    sage_transform local = sg_node_local(node);
    const size_t slot = sg_id_slot(entity.id);
    if (slot < view->node_caches.capacity && view->restores == sage_sim_restore_count(entity.sim)) {
        const sg_node_cache *cache = view->node_caches.items + slot;
        if (sg_node_cache_can_blend(cache, entity.id, node))
            local = sg_blend(&cache->previous, node, blend_by);
        local.rotation = sage_quat_normalize(local.rotation);
    }
    const bool held = entity.id == view->held;
    if (!held && !node->parent) local = sg_view_corrected(view, entity.id, local);
    *point = sage_transform_point(&local, *point);
    if (!held && !node->parent) return local;
    if (held) *point = sage_transform_point(&view->holder, *point);
    const sage_transform above = held ? view->holder : drawn(view, sage_node_parent(entity), blend_by, point);
    return sage_transform_combine(&above, &local);
}

sage_transform sg_view_transform(const sg_view *view, sage_entity entity, float blend_by)
{
    sage_vec3 origin = {0};
    sage_transform transform = drawn(view, entity, blend_by, &origin);
    transform.position = origin;
    return transform;
}
