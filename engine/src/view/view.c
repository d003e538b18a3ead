#include "view/view.h"

#include <sage/core.h>
#include <sage/world.h>

void sg_view_destroy(sg_view *view, const sage_allocator *allocator)
{
    SG_FREE(allocator, view->statics);
    SG_FREE(allocator, view->static_instances);
    SG_FREE(allocator, view->items);
    SG_FREE(allocator, view->instances);
    SG_FREE(allocator, view->lights);
    SG_FREE(allocator, view->node_caches);
    SG_FREE(allocator, view->world_matrices);
    SG_FREE(allocator, view->corrections);
    SG_FREE(allocator, view->corrected_instances);
    view->correction_count = 0;
    sg_table_free(&view->missing, allocator);
    sg_poses_free(&view->poses, allocator);
}

void sg_view_reset(sg_view *view, sage_sim *sim, const sage_allocator *allocator)
{
    sg_view_destroy(view, allocator);
    view->statics_ready = false;
    view->next_checked = 0;
    view->held = view->held_shown = 0;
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
    sg_view_reserve_nodes(view, expected, allocator);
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

static bool build_statics(sg_view *view, const sage_instance *sources, size_t count,
                          const sage_allocator *allocator)
{
    sg_view_item *items = view->statics.items;
    sg_view_instance *instances = view->static_instances.items;
    sg_table numbers = {0};
    size_t i = 0;
    for (; i < count; i++) {
        const uint64_t key = sage_hash_u64(sources[i].model->hash, sources[i].mesh);
        size_t number;
        if (!sg_table_get(&numbers, key, &number)) {
            number = numbers.count;
            if (!sg_table_put(&numbers, allocator, key, number)) break;
        }
        items[i] = sg_view_item_of(&sources[i]);
        sg_view_instance_set_appearance(&instances[i], &items[i], (uint32_t)number, sources[i].tint, 1);
        sg_view_instance_set_matrix(&instances[i], &items[i], &sources[i].matrix);
    }
    sg_table_free(&numbers, allocator);
    return i == count;
}

static bool show_scene(sg_view *view, const sage_scene *scene, const sage_allocator *allocator)
{
    sg_render_view *shown = &view->shown;
    view->default_look = sage_look_default();
    shown->look = &view->default_look;
    if (!scene) return true;

    size_t count;
    const sage_instance *sources = sage_scene_instances(scene, &count);
    if (!SG_RESERVE_ZEROED(allocator, view->statics, count) ||
        !SG_RESERVE_ZEROED(allocator, view->static_instances, count) ||
        !build_statics(view, sources, count, allocator))
        return false;
    shown->statics = view->statics.items;
    shown->static_instances = view->static_instances.items;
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

    sg_view_unpose(view);
    return sg_view_show_nodes(view, request) && sg_view_pose(view, request) &&
           sg_view_show_lights(view, request);
}
