// Ray casts, shape casts and overlaps. Jolt's hits come in an order that a restore changes, so all are
// collected and sorted.
#include "physics/state.h"
#include "world/probe.h"
#include "world/world.h"

#include <sage/internal/hosting.h>

static int hit_order(const void *a, const void *b)
{
    const sg_seam_hit *left = a, *right = b;
    if (left->query != right->query) return SG_ORDER(left->query, right->query);
    if (left->body != right->body) return SG_ORDER(left->body, right->body);
    if (left->fraction != right->fraction) return SG_ORDER(left->fraction, right->fraction);
    if (left->sub_shape != right->sub_shape) return SG_ORDER(left->sub_shape, right->sub_shape);
    const int order = sg_vector_order(left->point, right->point);
    return order ? order : sg_vector_order(left->normal, right->normal);
}

bool sg_find_hits(sg_physics *physics, const sg_seam_query *queries, size_t count)
{
    sg_expect_searches(physics, count);
    size_t total = 0;
    for (;;) {
        const size_t capacity = physics->hits.capacity;
        total =
            sg_seam_find(physics->seam, queries, (uint32_t)count, physics->hits.items, (uint32_t)capacity);
        if (total <= capacity) break;
        if (!SG_PHYSICS_RESERVE(physics, hits, total)) return false;
    }
    sg_seam_hit *hits = physics->hits.items;
    sg_sort(hits, total, sizeof *hits, hit_order);
    size_t kept = 0;
    for (size_t i = 0; i < total; i++)
        if (!kept || hits[i].query != hits[kept - 1].query || hits[i].body != hits[kept - 1].body)
            hits[kept++] = hits[i];
    physics->hits.count = kept;
    return true;
}

static int result_order(const void *a, const void *b)
{
    const sage_hit *left = a, *right = b;
    if (left->distance != right->distance) return SG_ORDER(left->distance, right->distance);
    return left->entity != right->entity ? SG_ORDER(left->entity, right->entity)
                                         : SG_ORDER(left->collider, right->collider);
}

typedef struct query_desc {
    uint32_t kind;
    const sage_shape *shape; // NULL for a ray
    sage_ray ray;
    sage_filter filter;
} query_desc;

static sage_status check(const query_desc *desc, sg_solid *solid, sage_error *error)
{
    const sage_ray *ray = &desc->ray;
    sage_status status = sg_check_vector("its origin", ray->origin, error);
    if (status == SAGE_OK) status = sg_check_layers("its mask", desc->filter.mask, error);
    if (status == SAGE_OK && desc->shape) status = sg_solid_resolve(solid, (sage_entity){0}, error);
    if (status != SAGE_OK || desc->kind == SG_SEAM_OVERLAP) return status;
    if (!sage_vec3_is_finite(ray->direction) || sg_is_zero(sage_vec3_normalize(ray->direction)))
        return sage_error_set(error, SAGE_ERROR_INVALID, "its direction must be finite, and not zero");
    return sg_check_ranges(&(sg_range){"its length", ray->length, 0, SG_BIG}, 1, error);
}

// Leaves the sorted hits in `answers`.
static sage_status find_results(sg_physics *physics, const query_desc *desc, const sg_solid *solid,
                                sage_error *error)
{
    sg_seam_query query = {.kind = desc->kind,
                           .mask = desc->filter.mask ? desc->filter.mask : SAGE_ALL_LAYERS,
                           .position = desc->ray.origin,
                           .rotation = sage_quat_identity(),
                           .travel =
                               sage_vec3_scale(sage_vec3_normalize(desc->ray.direction), desc->ray.length)};
    const sage_status status = desc->shape ? sg_shape_acquire(physics, solid, &query.shape, error) : SAGE_OK;
    if (status != SAGE_OK) return status;
    const bool found = sg_find_hits(physics, &query, 1);
    if (desc->shape) sg_shape_release(physics, query.shape);
    if (!found || !SG_PHYSICS_RESERVE(physics, query_results, physics->hits.count))
        return sg_physics_no_memory(error);

    physics->query_results.count = 0;
    for (size_t i = 0; i < physics->hits.count; i++) {
        const sg_seam_hit *hit = &physics->hits.items[i];
        const sg_proxy *proxy = sg_proxy_of_body(physics, hit->body);
        if (proxy && proxy->entity == desc->filter.ignore) continue;
        sage_vec3 normal = sage_vec3_normalize(hit->normal);
        // A ray that meets the back of a triangle is given its front's normal.
        if (desc->kind == SG_SEAM_RAY && sage_vec3_dot(normal, query.travel) > 0)
            normal = sage_vec3_sub((sage_vec3){0}, normal);
        physics->query_results.items[physics->query_results.count++] =
            (sage_hit){.entity = proxy ? proxy->entity : 0,
                       .collider = proxy ? 0 : hit->body,
                       .distance = hit->fraction * desc->ray.length,
                       .point = hit->point,
                       .normal = normal};
    }
    sg_sort(physics->query_results.items, physics->query_results.count, sizeof(sage_hit), result_order);
    return SAGE_OK;
}

static size_t run_query(sage_sim *sim, const query_desc *desc, sage_hit *hits, size_t capacity)
{
    if (!sim) return 0;
    sg_physics *physics = sg_physics_of(sim);
    sg_solid solid = sg_solid_scaled(desc->shape, (sage_vec3){1, 1, 1});
    solid.convex = true;
    sage_error error;
    sage_status status = check(desc, &solid, &error);
    if (status == SAGE_OK && physics) status = find_results(physics, desc, &solid, &error);
    if (status != SAGE_OK) sg_sim_raise(sim, status, "physics query: %s", error.message);
    if (status != SAGE_OK || !physics) return 0;
    const size_t count = physics->query_results.count;
    sg_probe *probe = sg_world_of(sim)->probe;
    if (probe && desc->kind != SG_SEAM_OVERLAP)
        probe->cast(probe, desc->ray, count ? physics->query_results.items : NULL);
    sg_copy(hits, physics->query_results.items, (count < capacity ? count : capacity) * sizeof *hits);
    return count;
}

size_t sage_physics_cast_ray(sage_sim *sim, sage_ray ray, sage_filter filter, sage_hit *hits, size_t capacity)
{
    return run_query(sim, &(query_desc){SG_SEAM_RAY, NULL, ray, filter}, hits, capacity);
}

size_t sage_physics_cast_shape(sage_sim *sim, sage_shape shape, sage_ray ray, sage_filter filter,
                               sage_hit *hits, size_t capacity)
{
    return run_query(sim, &(query_desc){SG_SEAM_SHAPE_CAST, &shape, ray, filter}, hits, capacity);
}

size_t sage_physics_overlap(sage_sim *sim, sage_shape shape, sage_vec3 position, sage_filter filter,
                            sage_hit *hits, size_t capacity)
{
    return run_query(sim, &(query_desc){SG_SEAM_OVERLAP, &shape, {.origin = position}, filter}, hits,
                     capacity);
}
