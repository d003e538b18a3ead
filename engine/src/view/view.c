#include "view/records.h"

#include <sage/core.h>
#include <sage/world.h>

#include <stdatomic.h>

// Shared by all engines, since a renderer may outlive one.
static atomic_size_t last_serial;

void sg_view_destroy(sg_view *view, const sage_allocator *allocator)
{
    void *blocks[] = {view->items.items,     view->instances.items,      view->free_places.items,
                      view->lights.items,    view->world_matrices.items, view->corrections.items,
                      view->records.items,   view->details.items,        view->bases.items,
                      view->changed.words,   view->stale.words,          view->moving.words,
                      view->correcting.words};
    for (size_t i = 0; i < SAGE_COUNT(blocks); i++) sage_free(allocator, blocks[i]);
    sg_table_free(&view->missing, allocator);
    sg_poses_free(&view->poses, allocator);
    *view = (sg_view){0};
}

static size_t count_statics(sage_sim *sim)
{
    size_t count = 0;
    const sage_scene *scene = sage_world_scene(sim);
    if (scene) sage_scene_instances(scene, &count);
    return count;
}

void sg_view_reset(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    sg_view_destroy(view, allocator);
    if (!sim) return;

    // Room for what is there, so that a large level is not copied as the arrays grow, and for the pools, so
    // that spawning from one allocates nothing here either. If there is none, the frame that needs it says
    // so.
    size_t pooled = 0;
    const sage_class *each;
    for (size_t i = 0; (each = sage_schema_class_at(sage_sim_schema(sim), i)); i++)
        pooled += each->pool.prewarm;
    const size_t expected = pooled + sage_sim_find(sim, (sage_query){0}, NULL, 0) + 1;
    if (pooled)
        sg_view_reserve_nodes(view, expected, allocator);
    else
        (void)sg_view_reserve_slots(view, expected, allocator);
    (void)sg_places_reserve(view, count_statics(sim) + expected, allocator);
}

sg_view_item sg_view_item_of(const sage_instance *instance)
{
    return (sg_view_item){.model = instance->model,
                          .mesh = instance->mesh,
                          .node = instance->node,
                          .lod_near = instance->lod_near,
                          .lod_far = instance->lod_far,
                          .no_shadow = instance->no_shadow};
}

static bool show_scene(sg_view *view, const sage_scene *scene, const sage_allocator *allocator)
{
    size_t count = 0;
    const sage_instance *sources = scene ? sage_scene_instances(scene, &count) : NULL;
    if (!sg_places_reserve(view, count, allocator)) return false;
    for (size_t i = 0; i < count; i++) {
        sg_view_item *item = &view->items.items[i];
        sg_view_instance *instance = &view->instances.items[i];
        *item = sg_view_item_of(&sources[i]);
        *instance = (sg_view_instance){0};
        sg_view_instance_set_appearance(instance, item, 0, sources[i].tint, 1);
        sg_view_instance_set_matrix(instance, item, &sources[i].matrix);
    }
    view->default_look = sage_look_default();
    view->shown.look = scene ? sage_scene_look(scene) : &view->default_look;
    view->shown.static_count = view->items.count = count;
    view->shown.serial = atomic_fetch_add(&last_serial, 1) + 1;
    return true;
}

bool sg_view_build(sg_view *view, const sg_view_request *request)
{
    sg_render_view *shown = &view->shown;
    if (!shown->serial && !show_scene(view, sage_world_scene(request->sim), request->allocator)) return false;
    sg_view_unpose(view);
    const bool built = !request->sim || (sg_view_show_nodes(view, request) && sg_view_pose(view, request) &&
                                         sg_view_show_lights(view, request));
    shown->items = view->items.items;
    shown->instances = view->instances.items;
    shown->place_count = view->items.count;
    shown->changed = &view->changed;
    shown->build++;
    return built;
}

void sg_view_forget_changes(sg_view *view)
{
    sg_bit_set_clear(&view->changed);
    view->shown.changed_since = view->shown.build;
}
