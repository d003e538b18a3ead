#include "animation/animation.h"

#include <sage/engine.h>
#include <sage/internal/engine.h>
#include <sage/internal/model.h>
#include <sage/internal/view.h>

static bool meets_bounds(sage_ray ray, sage_bounds bounds, float within)
{
    const float origin[] = {ray.origin.x, ray.origin.y, ray.origin.z};
    const float direction[] = {ray.direction.x, ray.direction.y, ray.direction.z};
    const float low[] = {bounds.min.x, bounds.min.y, bounds.min.z},
                high[] = {bounds.max.x, bounds.max.y, bounds.max.z};
    float enter = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (direction[axis] == 0) {
            if (origin[axis] < low[axis] || origin[axis] > high[axis]) return false;
            continue;
        }
        const float a = (low[axis] - origin[axis]) / direction[axis],
                    b = (high[axis] - origin[axis]) / direction[axis];
        enter = sage_maxf(enter, sage_minf(a, b));
        within = sage_minf(within, sage_maxf(a, b));
    }
    return enter <= within;
}

// Moller and Trumbore's test. `front` is 1 or -1 for the winding that is drawn, and 0 for both.
static bool meets_triangle(sage_ray ray, const sage_vec3 corners[3], float front, sage_pick *nearest)
{
    const sage_vec3 ab = sage_vec3_sub(corners[1], corners[0]), ac = sage_vec3_sub(corners[2], corners[0]);
    const sage_vec3 p = sage_vec3_cross(ray.direction, ac);
    const float facing = sage_vec3_dot(ab, p);
    if (facing == 0 || facing * front < 0) return false;
    const sage_vec3 from = sage_vec3_sub(ray.origin, corners[0]), q = sage_vec3_cross(from, ab);
    const float u = sage_vec3_dot(from, p) / facing, v = sage_vec3_dot(ray.direction, q) / facing;
    const float distance = sage_vec3_dot(ac, q) / facing;
    const float seam = 1e-5F; // so that a ray along a shared edge meets one of its triangles
    if (u < -seam || v < -seam || u + v > 1 + seam || !(distance >= 0 && distance < nearest->distance))
        return false;
    nearest->distance = distance;
    nearest->point = sage_vec3_add(ray.origin, sage_vec3_scale(ray.direction, distance));
    nearest->normal = sage_vec3_normalize(sage_vec3_scale(sage_vec3_cross(ab, ac), copysignf(1, facing)));
    return true;
}

// A joint's share of a vertex, in the item's space.
static sage_vec3 follow_joint(const sg_view_item *item, const sg_skin *skin, uint16_t joint, sage_vec3 point)
{
    if (item->joints) return sage_mat4_point(&item->joints[joint], point);
    return sage_mat4_point(&item->model->nodes[skin->joints[joint]].world,
                           sage_mat4_point(&skin->inverse_binds[joint], point));
}

// How an item's vertices get to where they are drawn.
typedef struct deformation {
    const sg_view_item *item;
    const float *weights; // NULL with no morph targets
    const sg_skin *skin;
    sage_mat4 matrix;
} deformation;

static deformation deformation_of(const sg_view_item *item, const sage_mat4 *matrix)
{
    const sage_mesh *mesh = &item->model->meshes[item->mesh];
    const sage_model_node *node = item->node ? &item->model->nodes[item->node - 1] : NULL;
    if (node && node->mesh != mesh) node = NULL;
    deformation shape = {item, item->weights, node ? node->skin : NULL, *matrix};
    if (!shape.weights) shape.weights = node ? node->morph_weights : mesh->morph_weights;
    if (!mesh->morph_count) shape.weights = NULL;
    // At rest the item's matrix includes the mesh's own node, which does not move a skin.
    if (shape.skin && !item->joints)
        (void)sg_model_placement(item->model, item->node - 1, matrix, &shape.matrix);
    return shape;
}

static sage_vec3 vertex_at(const deformation *shape, const sg_surface *surface, uint32_t vertex)
{
    const sg_view_item *item = shape->item;
    sage_vec3 point = surface->positions[vertex];
    for (uint32_t i = 0; shape->weights && i < item->model->meshes[item->mesh].morph_count; i++) {
        const sage_vec3 *moves = surface->morphs[i].positions;
        if (moves) point = sage_vec3_add(point, sage_vec3_scale(moves[vertex], shape->weights[i]));
    }
    if (!shape->skin) return sage_mat4_point(&shape->matrix, point);
    const sage_vec4 weights = surface->weights[vertex];
    const float shares[] = {weights.x, weights.y, weights.z, weights.w};
    sage_vec3 blended = {0};
    for (size_t i = 0; i < SAGE_COUNT(shares); i++) {
        if (shares[i] == 0) continue;
        const sage_vec3 moved =
            follow_joint(item, shape->skin, surface->joints[4 * (size_t)vertex + i], point);
        blended = sage_vec3_add(blended, sage_vec3_scale(moved, shares[i]));
    }
    return sage_mat4_point(&shape->matrix, blended);
}

static bool meets_item(sage_ray ray, const sg_view_item *item, const sg_view_instance *instance,
                       sage_vec3 eye, sage_pick *nearest)
{
    const sage_mesh *mesh = &item->model->meshes[item->mesh];
    const sage_mat4 matrix = sg_view_instance_matrix(instance);
    const float away = sage_vec3_distance(eye, instance->position);
    if (away < item->lod_near || (item->lod_far > 0 && away >= item->lod_far)) return false;
    const deformation shape = deformation_of(item, &matrix);
    // The mesh's bounds hold only while nothing deforms it.
    if (!shape.skin && !shape.weights &&
        !meets_bounds(ray, sage_bounds_transform(mesh->bounds, &matrix), nearest->distance))
        return false;

    const float winding = copysignf(1, sage_mat4_decompose(&matrix).scale.x);
    bool met = false;
    for (uint32_t s = 0; s < mesh->surface_count; s++) {
        const sg_surface *surface = &mesh->surfaces[s];
        for (uint32_t i = 0; i < surface->index_count; i += 3) {
            sage_vec3 corners[3];
            for (uint32_t c = 0; c < 3; c++) corners[c] = vertex_at(&shape, surface, surface->indices[i + c]);
            met |= meets_triangle(ray, corners, surface->material->double_sided ? 0 : winding, nearest);
        }
    }
    if (met) nearest->entity = item->entity;
    return met;
}

bool sage_engine_pick(sage_engine *engine, sage_vec2 point, sage_pick *pick)
{
    const sg_render_view *view = sg_engine_view(engine);
    if (!view) return false;
    const sage_display_size size = sage_engine_display_size(engine);
    const sage_ray ray = sage_camera_ray_at(&view->camera, (sage_vec2){size.width, size.height}, point);
    sage_pick nearest = {.distance = view->camera.lens.far_plane};
    const sage_vec3 eye = view->camera.position;
    bool met = false;
    for (size_t i = 0; i < view->place_count; i++)
        if (view->items[i].model) met |= meets_item(ray, &view->items[i], &view->instances[i], eye, &nearest);
    if (met) *pick = nearest;
    return met;
}
