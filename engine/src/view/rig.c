#include "view/view.h"
#include "world/world.h"

#include <sage/core.h>

#include <string.h>

#define DEFAULT_DISTANCE 5.0F
#define DEFAULT_CLEARANCE 0.25F
// Seconds in which a camera that a wall pushed in makes up two thirds of the way back out.
#define RELEASE_LAG 0.2F
// Seconds that a game may take to spawn what its rig names.
#define PATIENCE 2.0F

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

static sage_bounds add_instances(sage_bounds bounds, const sage_instance *instances, size_t count,
                                 const sage_mat4 *outer)
{
    for (size_t i = 0; i < count; i++) {
        const sage_mat4 matrix = sage_mat4_mul(outer, &instances[i].matrix);
        const sage_mesh *mesh = &instances[i].model->meshes[instances[i].mesh];
        bounds = sage_bounds_union(bounds, sage_bounds_transform(mesh->bounds, &matrix));
    }
    return bounds;
}

static sage_bounds measure(sage_sim *sim)
{
    size_t count;
    const sage_instance *instances = sage_scene_instances(sage_world_scene(sim), &count);
    sage_mat4 matrix = sage_mat4_identity();
    sage_bounds bounds = add_instances(sage_bounds_empty(), instances, count, &matrix);
    SAGE_EACH (entity, sim, .behavior = &sage_node) {
        const sage_transform transform = sage_node_transform(entity);
        matrix = sage_transform_matrix(&transform);
        instances = sage_mesh_source_find(sage_world_meshes(sim), SAGE_GET(entity, sage_node)->mesh, &count);
        bounds = add_instances(bounds, instances, count, &matrix);
    }
    return bounds;
}

// Looks down on all that the level began with.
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
    const sg_ride ride = sg_view_ride(view, sim, &cameras[chosen].mount, blend);
    if (ride.carried) {
        camera.position = ride.transform.position;
        camera.rotation = ride.transform.rotation;
    }
    camera.lens = sg_lens_complete(camera.lens);
    return camera;
}

// Crates and characters pass behind the player all the time, and the camera would jump for each.
static bool is_wall(sage_sim *sim, const sage_hit *hit)
{
    const sage_body_state *body = SAGE_GET(sage_sim_entity(sim, hit->entity), sage_body);
    return hit->distance > 0 && (!hit->entity || (body && body->motion != SAGE_MOTION_DYNAMIC));
}

static float nearest_wall(sage_sim *sim, const sage_hit *hits, size_t count, size_t capacity)
{
    for (size_t i = 0; i < count && i < capacity; i++) {
        if (is_wall(sim, &hits[i])) return hits[i].distance;
    }
    return INFINITY;
}

// A ball keeps the lens's corners out of walls. The ray covers a wall that the ball starts inside.
static float free_distance(sage_sim *sim, sage_ray ray, sage_id target, float clearance)
{
    if (!sim || !sg_world_of(sim)->physics) return ray.length;
    sage_hit hits[16];
    const sage_filter filter = {.ignore = target};
    const sage_shape ball = SAGE_SPHERE(clearance);
    size_t count = sage_physics_cast_shape(sim, ball, ray, filter, hits, SAGE_COUNT(hits));
    const float swept = sage_minf(ray.length, nearest_wall(sim, hits, count, SAGE_COUNT(hits)));
    count = sage_physics_cast_ray(sim, ray, filter, hits, SAGE_COUNT(hits));
    return sage_clampf(nearest_wall(sim, hits, count, SAGE_COUNT(hits)) - clearance, 0, swept);
}

// The share of a gap that is made up in `elapsed`, at any frame rate.
static float catch_up(float elapsed, float lag)
{
    return lag > 0 ? 1 - expf(-elapsed / lag) : 1;
}

static sage_camera place(sg_rig *rig, const sg_view *view, sage_sim *sim, float blend, float elapsed)
{
    const sage_rig *settings = &rig->settings;
    if (settings->kind == SAGE_RIG_SCENE) return scene_camera(rig, view, sim, blend);

    const sage_entity target = find_target(sim, settings->target);
    const sage_node_state *node = target.id ? SAGE_GET(target, sage_node) : NULL;
    const sg_rig_motion *last = &rig->last;
    sg_rig_motion now = {.valid = true, .pivot = settings->offset};
    float yaw = settings->yaw;
    if (node) {
        const sage_transform drawn = sg_view_transform(view, target, blend);
        const sage_vec3 back = sage_quat_rotate(drawn.rotation, sage_vec3_make(0, 0, 1));
        if (settings->turn_with_target) yaw += atan2f(back.x, back.z);
        const sage_vec3 offset = sage_quat_rotate(sage_quat_from_euler(yaw, 0, 0), settings->offset);
        now = (sg_rig_motion){true, target.id, node->teleports, sage_vec3_add(drawn.position, offset), 0};
    } else if (*settings->target && last->valid) {
        now.pivot = last->pivot; // where the target was last seen
    }
    const bool steady = last->valid && last->target == now.target && last->teleports == now.teleports;
    if (steady) now.pivot = sage_vec3_lerp(last->pivot, now.pivot, catch_up(elapsed, settings->lag));

    const sage_quat rotation = sage_quat_from_euler(yaw, settings->pitch, 0);
    const sage_vec3 back = sage_quat_rotate(rotation, sage_vec3_make(0, 0, 1));
    if (settings->kind == SAGE_RIG_FOLLOW || settings->kind == SAGE_RIG_ORBIT) {
        now.reach = settings->distance > 0 ? settings->distance : DEFAULT_DISTANCE;
    }
    if (settings->kind == SAGE_RIG_FOLLOW) {
        const float clearance = settings->clearance > 0 ? settings->clearance : DEFAULT_CLEARANCE;
        now.reach = free_distance(sim, (sage_ray){now.pivot, back, now.reach}, now.target, clearance);
        if (steady && now.reach > last->reach) {
            now.reach = sage_lerpf(last->reach, now.reach, catch_up(elapsed, RELEASE_LAG));
        }
    }
    rig->now = now;
    return (sage_camera){sage_vec3_add(now.pivot, sage_vec3_scale(back, now.reach)), rotation,
                         sg_lens_complete(settings->lens)};
}

sage_camera sg_rig_place(sg_rig *rig, sg_view *view, sage_sim *sim, float blend, float elapsed)
{
    // The camera cannot stand on what stands on the camera.
    view->held = 0;
    const sage_camera camera = place(rig, view, sim, blend, elapsed);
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
        if (rig->lost_seconds < PATIENCE) return;
        sage_log(logger, SAGE_LOG_WARNING, SAGE_ERROR_NOT_FOUND,
                 "the camera's %s is \"%s\", and no entity has that id, tag, name or class",
                 no_target ? "`target`" : "`held`", no_target ? target : settings->held);
    }
    rig->lost_seconds = -1;
}
