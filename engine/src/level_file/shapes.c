// Fitting collision shapes to meshes.
#include "level_file/reader.h"

#include <sage/bytes.h>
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

static float determinant(const sage_mat4 *matrix)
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
    if (determinant(matrix) == 0) return pose;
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

// Points and triangles, with the copies that seams and hard edges make of a vertex joined again.
typedef struct welded {
    SG_ARRAY(sage_vec3) points;
    SG_ARRAY(uint32_t) indices;
    sg_table index_of;
} welded;

static bool add_corner(welded *mesh, const sage_allocator *allocator, sage_vec3 point)
{
    point = sage_vec3_add(point, (sage_vec3){0}); // -0 becomes 0
    const uint64_t key = sage_hash_bytes(0, &point, sizeof point);
    size_t found;
    if (!sg_table_get(&mesh->index_of, key, &found)) {
        found = mesh->points.count;
        if (!sg_table_put(&mesh->index_of, allocator, key, found) ||
            !SG_APPEND(allocator, mesh->points, point))
            return false;
    }
    return SG_APPEND(allocator, mesh->indices, (uint32_t){(uint32_t)found});
}

static bool add_triangles(welded *into, const sage_allocator *allocator, const sage_mesh *mesh,
                          const sage_mat4 *matrix)
{
    const bool mirrored = determinant(matrix) < 0;
    for (uint32_t s = 0; s < mesh->surface_count; s++) {
        const sg_surface *surface = &mesh->surfaces[s];
        for (uint32_t i = 0; i < surface->index_count; i++) {
            const uint32_t corner = surface->indices[mirrored ? i - i % 3 + (2 - i % 3) : i];
            if (!add_corner(into, allocator, sage_mat4_point(matrix, surface->positions[corner])))
                return false;
        }
    }
    return true;
}

static bool add_geometry(sg_level_file *file, const json_t *at, const sage_instance *parts, size_t count,
                         const sage_mat4 *matrix, uint64_t *key)
{
    const sage_allocator *allocator = &file->desc.allocator;
    welded mesh = {0};
    bool good = true;
    for (size_t i = 0; good && i < count; i++) {
        const sage_mat4 moved = sage_mat4_mul(matrix, &parts[i].matrix);
        good = add_triangles(&mesh, allocator, &parts[i].model->meshes[parts[i].mesh], &moved) ||
               sg_level_out_of_memory(file);
    }
    const sage_geometry geometry = {mesh.points.items, mesh.indices.items, (uint32_t)mesh.points.count,
                                    (uint32_t)mesh.indices.count};
    good = good &&
           sg_level_check(file, at, sage_scene_add_geometry(file->desc.scene, &geometry, key, &file->error));
    file->work += mesh.indices.count / 16;
    SG_FREE(allocator, mesh.points);
    SG_FREE(allocator, mesh.indices);
    sg_table_free(&mesh.index_of, allocator);
    return good;
}

// A mesh that many nodes share is welded once.
static bool find_geometry(sg_level_file *file, const json_t *at, const sage_instance *parts, size_t count,
                          const sage_mat4 *matrix, uint64_t *key)
{
    uint64_t fit = sage_hash_bytes(0, matrix, sizeof *matrix);
    for (size_t i = 0; i < count; i++)
        fit = sage_hash_bytes(sage_hash_u64(sage_hash_u64(fit, parts[i].model->hash), parts[i].mesh),
                              &parts[i].matrix, sizeof *matrix);
    size_t found;
    if (sg_table_get(&file->fitted, fit, &found)) {
        *key = file->geometry_keys.items[found];
        return true;
    }
    return add_geometry(file, at, parts, count, matrix, key) &&
           (sg_table_put(&file->fitted, &file->desc.allocator, fit, file->geometry_keys.count) ||
            sg_level_out_of_memory(file)) &&
           SG_LEVEL_APPEND(file, geometry_keys, *key);
}

// A body's own transform cannot shear, so a sheared box becomes the hull of its corners.
static bool fit_sheared_box(sg_level_file *file, const json_t *at, const sage_mat4 *matrix, sage_shape *shape)
{
    const sage_transform box = {shape->center, sage_quat_identity(), shape->size};
    const sage_mat4 stretch = sage_transform_matrix(&box), moved = sage_mat4_mul(matrix, &stretch);
    size_t count = 0;
    const sage_instance *cube = sage_mesh_source_find(file->desc.meshes, "box", &count);
    *shape = (sage_shape){.kind = SAGE_SHAPE_HULL};
    return find_geometry(file, at, cube, count, &moved, &shape->geometry);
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
        return find_geometry(file, at, parts, count, matrix ? matrix : &identity, &shape->geometry);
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
