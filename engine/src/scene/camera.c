#include "scene/camera.h"

#include <sage/declare.h>

SAGE_STRUCT(sage_lens, fov_y, ortho_height, near_plane, far_plane);
SAGE_ENUM(sage_rig_kind, SAGE_CALLED(SAGE_RIG_SCENE, "scene"), SAGE_CALLED(SAGE_RIG_FIXED, "fixed"),
          SAGE_CALLED(SAGE_RIG_FOLLOW, "follow"), SAGE_CALLED(SAGE_RIG_FIRST_PERSON, "first_person"),
          SAGE_CALLED(SAGE_RIG_ORBIT, "orbit"));
SAGE_STRUCT(sage_rig, SAGE_TYPED(kind, sage_rig_kind), target, offset, yaw, pitch, distance, lag, clearance,
            turn_with_target, SAGE_TYPED(lens, sage_lens), held);

sage_lens sg_lens_complete(sage_lens lens)
{
    if (lens.fov_y == 0) lens.fov_y = 1;
    if (lens.near_plane == 0) lens.near_plane = 0.1F;
    if (lens.far_plane == 0) lens.far_plane = sage_maxf(1000, lens.near_plane * 1000);
    return lens;
}

sage_status sage_rig_check(const sage_rig *rig, sage_error *error)
{
    const sage_status status = sage_value_check(&sage_type_of_sage_rig, rig, error);
    if (status) return status;
    const sage_lens lens = sg_lens_complete(rig->lens);
    const struct {
        bool holds;
        const char *rule;
    } rules[] = {
        {sage_vec3_is_finite(rig->offset), "offset must be finite"},
        {isfinite(rig->yaw), "yaw must be finite"},
        {isfinite(rig->pitch), "pitch must be finite"},
        {isfinite(rig->distance) && rig->distance >= 0, "distance must be zero or more"},
        {isfinite(rig->lag) && rig->lag >= 0, "lag must be zero or more"},
        {isfinite(rig->clearance) && rig->clearance >= 0, "clearance must be zero or more"},
        {lens.fov_y > 0 && lens.fov_y < SAGE_PI_F, "lens.fov_y is in radians, and must be between 0 and pi"},
        {isfinite(lens.ortho_height) && lens.ortho_height >= 0, "lens.ortho_height must be zero or more"},
        {isfinite(lens.near_plane) && lens.near_plane > 0, "lens.near_plane must be above zero"},
        {isfinite(lens.far_plane) && lens.far_plane > lens.near_plane,
         "lens.far_plane must be beyond lens.near_plane"},
    };
    for (size_t i = 0; i < SAGE_COUNT(rules); i++) {
        if (!rules[i].holds) return sage_error_set(error, SAGE_ERROR_INVALID, "a camera's %s", rules[i].rule);
    }
    return SAGE_OK;
}

// Metres for each pixel: everywhere if orthographic, else one metre away.
static float pixel_size(const sage_camera *camera, sage_vec2 size)
{
    const sage_lens lens = sg_lens_complete(camera->lens);
    return (lens.ortho_height > 0 ? lens.ortho_height : 2 * tanf(lens.fov_y / 2)) / sage_maxf(size.y, 1);
}

sage_ray sage_camera_ray_at(const sage_camera *camera, sage_vec2 size, sage_vec2 point)
{
    const float pixel = pixel_size(camera, size);
    const sage_quat rotation = sage_quat_normalize(camera->rotation);
    const sage_vec3 across = sage_quat_rotate(
        rotation, sage_vec3_make((point.x - size.x / 2) * pixel, (size.y / 2 - point.y) * pixel, 0));
    const sage_vec3 forward = sage_quat_rotate(rotation, sage_vec3_make(0, 0, -1));
    const float far = sg_lens_complete(camera->lens).far_plane;
    if (camera->lens.ortho_height > 0)
        return (sage_ray){sage_vec3_add(camera->position, across), forward, far};
    return (sage_ray){camera->position, sage_vec3_normalize(sage_vec3_add(forward, across)), far};
}

bool sage_camera_project(const sage_camera *camera, sage_vec2 size, sage_vec3 world, sage_vec2 *point)
{
    const sage_quat back = sage_quat_inverse(sage_quat_normalize(camera->rotation));
    const sage_vec3 seen = sage_quat_rotate(back, sage_vec3_sub(world, camera->position));
    if (!(seen.z < 0)) return false;
    const float pixel = pixel_size(camera, size) * (camera->lens.ortho_height > 0 ? 1 : -seen.z);
    *point = (sage_vec2){size.x / 2 + seen.x / pixel, size.y / 2 - seen.y / pixel};
    return true;
}
