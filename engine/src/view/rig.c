#include "scene/camera.h"
#include "view/view.h"
#include "world/world.h"

#include <sage/core.h>
#include <sage/internal/lanes.h>

#include <string.h>

#define DEFAULT_DISTANCE 5.0F
#define DEFAULT_CLEARANCE 0.25F
// Seconds in which a camera that a wall pushed in makes up two thirds of the way back out.
#define RELEASE_LAG 0.2F
// A target's origin is often on the floor, or just under it.
#define FLOOR_GAP 0.1F
// Seconds that a game may take to spawn what its rig names.
#define NAME_TIMEOUT 2.0F

void sg_rig_reset(sg_rig *rig, const sage_scene *scene)
{
    const sage_rig *given = scene ? sage_scene_rig(scene) : NULL;
    *rig = (sg_rig){.settings = given ? *given : rig->settings};
}

void sg_rig_begin_frame(sg_rig *rig)
{
    rig->last = rig->now;
    rig->now.valid = false;
}

static sage_entity find_target(sage_sim *sim, const char *name)
{
    if (!sim || !*name) return sage_sim_entity(sim, 0);
    sage_entity found = sage_sim_find_id(sim, name);
    if (!found.id) found = sage_sim_first(sim, (sage_query){.tag = name});
    if (!found.id) found = sage_sim_first(sim, (sage_query){.name = name});
    if (!found.id && sage_schema_find_class(sage_sim_schema(sim), name)) {
        found = sage_sim_first(sim, (sage_query){.class_name = name});
    }
    return found;
}

// Bounds as vectors. The last lane is unused.
typedef struct extent {
    sg_lanes low, high;
} extent;

// Takes each axis at its two ends, which comes to the same as the box's eight corners.
static void add_instance(extent *all, const sage_instance *instance, const sage_mat4 *matrix)
{
    const sage_bounds box = instance->model->meshes[instance->mesh].bounds;
    if (sage_bounds_is_empty(box)) return;
    const float from[] = {box.min.x, box.min.y, box.min.z}, to[] = {box.max.x, box.max.y, box.max.z};
    sg_lanes low = {0}, high = {0};
    for (size_t i = 0; i < 3; i++) {
        const sg_lanes axis = sg_lanes_load(&matrix->m[4 * i]);
        low += sg_lanes_min(axis * from[i], axis * to[i]);
        high += sg_lanes_max(axis * from[i], axis * to[i]);
    }
    const sg_lanes origin = sg_lanes_load(&matrix->m[12]);
    *all = (extent){sg_lanes_min(low + origin, all->low), sg_lanes_max(high + origin, all->high)};
}

static sage_bounds measure(sage_sim *sim)
{
    size_t count, cursor = 0;
    const sage_instance *instances = sage_scene_instances(sage_world_scene(sim), &count);
    extent all = {sg_lanes_of(INFINITY), sg_lanes_of(-INFINITY)};
    for (size_t i = 0; i < count; i++) add_instance(&all, &instances[i], &instances[i].matrix);
    const sage_mesh_source *source = sage_world_meshes(sim);
    SAGE_EACH_GET (entity, node, sim, sage_node, .behavior = &sage_node) {
        const sg_named_mesh *mesh = sg_mesh_source_find_next(source, node->mesh, &cursor);
        if (!mesh) continue;
        const sage_transform transform = node->parent ? sage_node_transform(entity) : sg_node_local(node);
        const sage_mat4 whole = sage_transform_matrix(&transform);
        for (size_t i = 0; i < mesh->count; i++) {
            const sage_mat4 matrix = mesh->plain ? whole : sage_mat4_mul(&whole, &mesh->parts[i].matrix);
            add_instance(&all, &mesh->parts[i], &matrix);
        }
    }
    return (sage_bounds){{all.low[0], all.low[1], all.low[2]}, {all.high[0], all.high[1], all.high[2]}};
}

// The fallback camera, which looks down on everything that the level began with.
static sage_camera overview(sg_rig *rig, sage_sim *sim)
{
    if (!rig->has_overview) rig->overview = sim ? measure(sim) : sage_bounds_empty();
    rig->has_overview = true;
    const sage_bounds bounds =
        sage_bounds_is_empty(rig->overview) ? (sage_bounds){{-2, -2, -2}, {2, 2, 2}} : rig->overview;
    const float radius = sage_maxf(sage_vec3_distance(bounds.min, bounds.max) / 2, 1e-4F);
    sage_lens lens = rig->settings.lens;
    const float distance = radius / sinf(sg_lens_complete(lens).fov_y / 2);
    if (lens.near_plane == 0)
        lens.near_plane = sage_minf(distance, lens.far_plane > 0 ? lens.far_plane : distance) / 100;
    if (lens.far_plane == 0) lens.far_plane = sage_maxf(distance, lens.near_plane) * 100;
    const sage_quat rotation =
        sage_quat_from_euler(0.6F + rig->settings.yaw, -0.45F + rig->settings.pitch, 0);
    const sage_vec3 back = sage_quat_rotate(rotation, sage_vec3_make(0, 0, distance));
    return (sage_camera){sage_vec3_add(sage_vec3_lerp(bounds.min, bounds.max, 0.5F), back), rotation,
                         sg_lens_complete(lens)};
}

static sage_camera scene_camera(sg_rig *rig, const sg_view *view, sage_sim *sim, float blend)
{
    size_t count = 0, chosen = 0;
    const sage_scene_camera *cameras = sim ? sage_scene_cameras(sage_world_scene(sim), &count) : NULL;
    if (!count) return overview(rig, sim);
    while (chosen < count && strcmp(cameras[chosen].name, rig->settings.target) != 0) chosen++;
    if (chosen == count) chosen = 0;
    sage_camera camera = cameras[chosen].camera;
    const sg_mount_pose pose = sg_view_mount_pose(view, sim, &cameras[chosen].mount, blend);
    if (pose.attached) {
        camera.position = pose.transform.position;
        camera.rotation = pose.transform.rotation;
    }
    camera.lens = sg_lens_complete(camera.lens);
    return camera;
}

// The share of a gap that is made up in `elapsed`, at any frame rate.
static float catch_up(float elapsed, float lag)
{
    return lag > 0 ? 1 - expf(-elapsed / lag) : 1;
}

// Moves toward `goal` until a wall is near. `held_back` is how far short it must stay anyway, and then
// stayed.
static sage_vec3 approach(const sg_walls *walls, sage_vec3 from, sage_vec3 goal, float clearance,
                          float *held_back)
{
    const sage_ray ray = {from, sage_vec3_normalize(sage_vec3_sub(goal, from)),
                          sage_vec3_distance(from, goal)};
    if (ray.length < 1e-4F) return goal;
    *held_back = sage_maxf(*held_back, ray.length - sg_walls_free_distance(walls, ray, clearance));
    return sage_vec3_add_scaled(from, ray.direction, sage_maxf(ray.length - *held_back, 0));
}

// An offset or lag can put the pivot in a wall, so it is reached from the target: up, and then sideways.
// Each leg keeps more clearance than the next, which then does not start against the wall.
static sage_vec3 clear_pivot(const sg_walls *walls, sg_rig_motion *now, float clearance)
{
    sage_vec3 at = now->base;
    at.y = sage_clampf(now->pivot.y, at.y, at.y + FLOOR_GAP);
    at = approach(walls, at, sage_vec3_make(at.x, now->pivot.y, at.z), 1.2F * clearance, &now->held_back[0]);
    return approach(walls, at, sage_vec3_make(now->pivot.x, at.y, now->pivot.z), 1.1F * clearance,
                    &now->held_back[1]);
}

static sage_camera move_camera(sg_rig *rig, const sg_view *view, sage_sim *sim, float blend, float elapsed)
{
    const sage_rig *settings = &rig->settings;
    if (settings->kind == SAGE_RIG_SCENE) return scene_camera(rig, view, sim, blend);

    const sage_entity target = find_target(sim, settings->target);
    const sage_node_state *node = target.id ? SAGE_GET(target, sage_node) : NULL;
    const sg_rig_motion *last = &rig->last;
    sg_rig_motion now = {.valid = true, .base = settings->offset, .pivot = settings->offset};
    float yaw = settings->yaw;
    if (node) {
        const sage_transform drawn = sg_view_transform(view, target, blend);
        const sage_vec3 back = sage_quat_rotate(drawn.rotation, sage_vec3_make(0, 0, 1));
        if (settings->turn_with_target) yaw += atan2f(back.x, back.z);
        const sage_vec3 offset = sage_quat_rotate(sage_quat_from_euler(yaw, 0, 0), settings->offset);
        now = (sg_rig_motion){true, target.id, node->teleports, drawn.position,
                              .pivot = sage_vec3_add(drawn.position, offset)};
    } else if (*settings->target && last->valid) {
        // Where the target was last seen.
        now.base = last->base;
        now.pivot = last->pivot;
    }
    const bool steady = last->valid && last->target == now.target && last->teleports == now.teleports;
    if (steady) now.pivot = sage_vec3_lerp(last->pivot, now.pivot, catch_up(elapsed, settings->lag));

    const sage_quat rotation = sage_quat_from_euler(yaw, settings->pitch, 0);
    const sage_vec3 back = sage_quat_rotate(rotation, sage_vec3_make(0, 0, 1));
    if (settings->kind == SAGE_RIG_FOLLOW || settings->kind == SAGE_RIG_ORBIT) {
        now.reach = settings->distance > 0 ? settings->distance : DEFAULT_DISTANCE;
    }
    sage_vec3 pivot = now.pivot;
    if (settings->kind == SAGE_RIG_FOLLOW) {
        const float clearance = settings->clearance > 0 ? settings->clearance : DEFAULT_CLEARANCE;
        const sg_walls walls = {sim, now.target};
        const float release = steady ? catch_up(elapsed, RELEASE_LAG) : 1;
        for (size_t i = 0; i < SAGE_COUNT(now.held_back); i++)
            now.held_back[i] = last->held_back[i] * (1 - release);
        pivot = clear_pivot(&walls, &now, clearance);
        now.reach = sg_walls_free_distance(&walls, (sage_ray){pivot, back, now.reach}, clearance);
        if (steady && now.reach > last->reach) now.reach = sage_lerpf(last->reach, now.reach, release);
    }
    rig->now = now;
    return (sage_camera){sage_vec3_add(pivot, sage_vec3_scale(back, now.reach)), rotation,
                         sg_lens_complete(settings->lens)};
}

sage_camera sg_rig_camera(sg_rig *rig, sg_view *view, sage_sim *sim, float blend, float elapsed, float aspect)
{
    // Cleared first, or a target that is attached to the camera would make the camera depend on itself.
    view->held = 0;
    sage_camera camera = move_camera(rig, view, sim, blend, elapsed);
    if (rig->settings.kind == SAGE_RIG_FOLLOW)
        camera.lens.near_plane = sg_walls_near_plane(&(sg_walls){sim, rig->now.target}, &camera, aspect);
    view->held = find_target(sim, rig->settings.held).id;
    view->holder = (sage_transform){camera.position, camera.rotation, {1, 1, 1}};
    return camera;
}

void sg_rig_check_names(sg_rig *rig, sage_sim *sim, float elapsed, const sage_logger *logger)
{
    const sage_rig *settings = &rig->settings;
    const char *target = settings->kind == SAGE_RIG_SCENE ? "" : settings->target;
    if (!sim || rig->lost_seconds < 0 || (!*target && !*settings->held)) return;
    const bool no_target = *target && !find_target(sim, target).id;
    if (no_target || (*settings->held && !find_target(sim, settings->held).id)) {
        rig->lost_seconds += elapsed;
        if (rig->lost_seconds < NAME_TIMEOUT) return;
        sage_log(logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
                 "the camera's %s is \"%s\", and no entity has that id, tag, name or class",
                 no_target ? "`target`" : "`held`", no_target ? target : settings->held);
    }
    rig->lost_seconds = -1;
}
