// Lights, cameras and sounds that are mounted on a level's entities.
#include "view/view.h"
#include "world/world.h"

#include <sage/core.h>

sg_mount_pose sg_view_mount_pose(const sg_view *view, sage_sim *sim, const sage_mount *mount, float blend)
{
    if (!mount->placement) return (sg_mount_pose){0};
    const size_t index = mount->placement - 1;
    sage_entity carrier = sage_world_placed(sim, index);
    if (!carrier.id && sg_world_of(sim)->placed[index]) return (sg_mount_pose){.gone = true};
    // An entity carried from another level, or saved in another version of this one, has only its chosen id.
    size_t count;
    if (!carrier.id)
        carrier = sage_sim_find_id(sim, sage_scene_entities(sage_world_scene(sim), &count)[index].id);
    if (!SAGE_GET(carrier, sage_node)) return (sg_mount_pose){0};
    const sage_transform drawn = sg_view_transform(view, carrier, blend);
    sg_mount_pose pose = {.attached = true, .transform = sage_transform_combine(&drawn, &mount->local)};
    for (sage_entity at = carrier; at.id; at = sage_node_parent(at))
        pose.hidden |= SAGE_GET(at, sage_node)->hidden;
    return pose;
}

bool sg_view_show_lights(sg_view *view, const sg_view_request *request)
{
    const sage_scene *scene = sage_world_scene(request->sim);
    size_t count = 0;
    const sage_light *placed = scene ? sage_scene_lights(scene, &count) : NULL;
    if (!count) return true;
    if (!SG_RESERVE_ZEROED(request->allocator, view->lights, count)) return false;
    const sage_mount *mounts = sg_scene_light_mounts(scene);
    sage_light *lights = view->lights.items;
    size_t lit = 0;
    for (size_t i = 0; i < count; i++) {
        const sg_mount_pose pose = sg_view_mount_pose(view, request->sim, &mounts[i], request->blend);
        if (pose.gone || pose.hidden) continue;
        sage_light *light = &lights[lit++];
        *light = placed[i];
        if (!pose.attached) continue;
        light->position = pose.transform.position;
        light->direction = sage_quat_rotate(pose.transform.rotation, sage_vec3_make(0, 0, -1));
    }
    view->shown.lights = lights;
    view->shown.light_count = lit;
    return true;
}
