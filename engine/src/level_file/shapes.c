// Fitting collision shapes to meshes.
#include "level_file/reader.h"

#include <sage/internal/model.h>

#include <string.h>

static bool is_identity(const sage_mat4 *matrix)
{
    const sage_mat4 identity = sage_mat4_identity();
    return memcmp(matrix, &identity, sizeof identity) == 0;
}

static sage_vec3 column(const sage_mat4 *matrix, size_t index)
{
    return (sage_vec3){matrix->m[4 * index], matrix->m[4 * index + 1], matrix->m[4 * index + 2]};
}

float sg_level_determinant(const sage_mat4 *matrix)
{
    return sage_vec3_dot(column(matrix, 0), sage_vec3_cross(column(matrix, 1), column(matrix, 2)));
}

sage_transform sg_level_split(const sage_mat4 *matrix, const sage_transform *known, sage_mat4 *shear)
{
    *shear = sage_mat4_identity();
    if (known) {
        const sage_mat4 made = sage_transform_matrix(known);
        if (memcmp(&made, matrix, sizeof made) == 0) return *known;
    }
    const sage_transform pose = sage_mat4_decompose(matrix);
    if (sg_level_determinant(matrix) == 0) return pose;
    sage_mat4 left = *shear;
    float largest = 0;
    for (size_t c = 0; c < 3; c++) {
        const sage_vec3 axis = sage_quat_rotate(sage_quat_inverse(pose.rotation), column(matrix, c));
        const float along[] = {axis.x, axis.y, axis.z}, scale[] = {pose.scale.x, pose.scale.y, pose.scale.z};
        for (size_t r = 0; r < 3; r++) {
            left.m[4 * c + r] = along[r] / scale[r];
            if (r != c) largest = sage_maxf(largest, fabsf(along[r] / scale[c]));
        }
    }
    if (largest > 1e-4F) *shear = left;
    return pose;
}

// A body's own transform cannot shear, so a sheared box becomes the hull of its corners.
static bool fit_sheared_box(sg_level_file *file, const json_t *at, const sage_mat4 *matrix, sage_shape *shape)
{
    const sage_transform box = {shape->center, sage_quat_identity(), shape->size};
    const sage_mat4 stretch = sage_transform_matrix(&box), moved = sage_mat4_mul(matrix, &stretch);
    size_t count = 0;
    const sage_instance *cube = sage_mesh_source_find(file->desc.meshes, "box", &count);
    *shape = (sage_shape){.kind = SAGE_SHAPE_HULL};
    return sg_level_find_geometry(file, at, cube, count, &moved, &shape->geometry);
}

bool sg_level_fit(sg_level_file *file, const json_t *at, sage_shape_kind kind, const sage_instance *parts,
                  size_t count, const sage_mat4 *matrix, sage_shape *shape)
{
    const sage_mat4 identity = sage_mat4_identity();
    sage_bounds bounds = sage_bounds_empty();
    for (size_t i = 0; i < count; i++)
        bounds = sage_bounds_union(
            bounds, sage_bounds_transform(parts[i].model->meshes[parts[i].mesh].bounds, &parts[i].matrix));
    *shape = (sage_shape){.kind = kind};
    if (kind == SAGE_SHAPE_HULL || kind == SAGE_SHAPE_MESH) {
        if (sage_bounds_is_empty(bounds))
            return sg_level_fail(
                file, at, SAGE_ERROR_INVALID,
                "collider is \"%s\", which needs a mesh with faces; without one it must be box, "
                "sphere, capsule or cylinder",
                kind == SAGE_SHAPE_HULL ? "hull" : "mesh");
        return sg_level_find_geometry(file, at, parts, count, matrix ? matrix : &identity, &shape->geometry);
    }

    if (sage_bounds_is_empty(bounds)) bounds = (sage_bounds){{-1, -1, -1}, {1, 1, 1}};
    shape->size = sage_vec3_sub(bounds.max, bounds.min);
    shape->center = sage_vec3_scale(sage_vec3_add(bounds.min, bounds.max), 0.5F);
    if (sage_vec3_length(shape->size) == 0)
        return sg_level_fail(file, at, SAGE_ERROR_INVALID,
                             "its mesh is a single point, so no collider fits it");
    if (!matrix || is_identity(matrix)) return true;

    sage_mat4 shear;
    const sage_transform pose = sg_level_split(matrix, NULL, &shear);
    if (kind == SAGE_SHAPE_BOX && !is_identity(&shear)) return fit_sheared_box(file, at, matrix, shape);
    shape->size = sage_vec3_mul(shape->size,
                                (sage_vec3){fabsf(pose.scale.x), fabsf(pose.scale.y), fabsf(pose.scale.z)});
    shape->center = sage_mat4_point(matrix, shape->center);
    shape->rotation = pose.rotation;
    return true;
}
