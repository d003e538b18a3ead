// The level's colliders: their hulls and meshes, which are built ahead and kept with the scene, and their
// bodies. Both take as many calls as they need.
#include "physics/loading.h"
#include "physics/mesh_split.h"
#include "physics/state.h"

#include <inttypes.h>

// In units of work, which are about a microsecond.
enum { WORK_A_TRIANGLE = 2, WORK_A_POINT = 1, WORK_A_BODY = 2, WORK_A_SHAPE = 20 };
// Added to the broad phase in one call.
enum { BODIES_AT_ONCE = 4096 };

// ---- Building one shape ----

typedef struct shape_job {
    sg_mesh_split split;
    SG_ARRAY(sg_seam_shape *) pieces;
} shape_job;

static void end_job(shape_job *job, const sage_allocator *allocator)
{
    sg_mesh_split_free(&job->split);
    for (size_t i = 0; i < job->pieces.count; i++) sg_seam_release_shape(job->pieces.items[i]);
    SG_FREE(allocator, job->pieces);
}

static size_t work_of(const sage_shape *shape, const sage_geometry *geometry)
{
    return WORK_A_SHAPE + (shape->kind == SAGE_SHAPE_MESH
                               ? (size_t)geometry->index_count / 3 * WORK_A_TRIANGLE
                               : (size_t)geometry->point_count * WORK_A_POINT);
}

// Does a little, and adds that to `work`. The last call sets `shape`.
static sage_status advance_job(shape_job *job, sg_shape_maker *maker, const sg_solid *solid,
                               const sage_geometry *geometry, size_t *work, sg_seam_shape **shape,
                               sage_error *error)
{
    if (solid->parts->kind != SAGE_SHAPE_MESH || geometry->index_count / 3 <= SG_WHOLE_MESH_TRIANGLES) {
        *work += work_of(solid->parts, geometry);
        return sg_shape_build(maker, solid, geometry, shape, error);
    }
    job->split.allocator = maker->allocator;
    job->split.mesh = geometry;
    if (sg_mesh_split_is_done(&job->split)) {
        if (!job->pieces.count) return sg_shape_has_no_surface(error);
        *shape = sg_seam_join_shapes(job->pieces.items, (uint32_t)job->pieces.count);
        return *shape ? SAGE_OK : sage_error_set(error, SAGE_ERROR_LIMIT, "the mesh has too many triangles");
    }
    sage_geometry piece;
    if (!sg_mesh_split_advance(&job->split, &piece, work) ||
        !SG_RESERVE_MORE(&maker->allocator, job->pieces, 1))
        return sg_physics_no_memory(error);
    if (!piece.index_count) return SAGE_OK;
    *work += work_of(solid->parts, &piece);
    sg_seam_shape *built = NULL;
    const sage_status status = sg_shape_build_piece(maker, solid, &piece, &built, error);
    if (built) SG_PUSH(job->pieces) = built;
    return status;
}

static sage_status solid_of(const sage_collider *collider, sg_solid *solid, sg_seam_body *body,
                            sage_error *error)
{
    *solid = sg_solid_scaled(&collider->shape, (sage_vec3){1, 1, 1});
    sage_status status = sg_solid_resolve(solid, (sage_entity){0}, error);
    for (const float *column = collider->matrix.m; column < collider->matrix.m + 16; column += 4)
        if (status == SAGE_OK)
            status = sg_check_vector("a column of its transform",
                                     (sage_vec3){column[0], column[1], column[2]}, error);
    if (status == SAGE_OK) sg_solid_place(solid, collider->matrix.m, &body->position, &body->rotation);
    return status;
}

// NULL for a primitive.
static const sage_geometry *geometry_of(const sage_scene *scene, const sage_shape *shape)
{
    const bool has_one = shape->kind == SAGE_SHAPE_HULL || shape->kind == SAGE_SHAPE_MESH;
    return has_one ? sage_scene_find_geometry(scene, shape->geometry) : NULL;
}

// ---- Building a scene's ahead ----

// A shape is found by what it is made of, so the scene may go on changing. Worlds only read this.
typedef struct built_shapes {
    sg_shape_maker maker;
    sg_table by_key;
    SG_ARRAY(sg_seam_shape *) shapes;
    size_t counted, next; // colliders
    uint64_t total, done; // their work
    shape_job job;
} built_shapes;

static void free_built(void *data)
{
    built_shapes *built = data;
    const sage_allocator allocator = built->maker.allocator;
    end_job(&built->job, &allocator);
    for (size_t i = 0; i < built->shapes.count; i++) sg_seam_release_shape(built->shapes.items[i]);
    SG_FREE(&allocator, built->shapes);
    sg_table_free(&built->by_key, &allocator);
    sg_shape_maker_free(&built->maker);
    sage_free(&allocator, built);
}

// Does a little, and leaves `finished` set once the collider needs no more. Making the world meets a bad one
// again, and names it. False if out of memory.
static bool build_ahead(built_shapes *built, const sage_collider *collider, const sage_geometry *geometry,
                        size_t *work, bool *finished)
{
    const sage_allocator *allocator = &built->maker.allocator;
    sage_error error;
    sg_solid solid;
    ++*work;
    if (solid_of(collider, &solid, &(sg_seam_body){0}, &error)) return true;
    const uint64_t key = sg_solid_key(&solid);
    if (sg_table_get(&built->by_key, key, &(size_t){0})) return true;
    sg_seam_shape *shape = NULL;
    const sage_status status =
        advance_job(&built->job, &built->maker, &solid, geometry, work, &shape, &error);
    *finished = status || shape;
    if (*finished) end_job(&built->job, allocator);
    if (!shape) return status != SAGE_ERROR_MEMORY;
    if (SG_RESERVE_MORE(allocator, built->shapes, 1) &&
        sg_table_put(&built->by_key, allocator, key, built->shapes.count)) {
        SG_PUSH(built->shapes) = shape;
        return true;
    }
    sg_seam_release_shape(shape);
    return false;
}

bool sg_physics_build_shapes(sage_scene *scene, const sage_allocator *allocator, size_t *work,
                             float *progress)
{
    size_t count;
    const sage_collider *colliders = sage_scene_colliders(scene, &count);
    sg_scene_cache *cache = sg_scene_shapes(scene);
    *progress = 1;
    if (!count || sg_load_jolt(false) != SG_JOLT_READY) return true;
    if (!cache->data)
        *cache = (sg_scene_cache){sage_allocate(allocator, 1, sizeof(built_shapes)), free_built};
    built_shapes *built = cache->data;
    if (!built) return false;
    built->maker.allocator = *allocator;
    for (; built->counted < count; built->counted++) {
        const sage_shape *shape = &colliders[built->counted].shape;
        const sage_geometry *geometry = geometry_of(scene, shape);
        if (geometry) built->total += work_of(shape, geometry);
    }
    while (built->next < count) {
        const sage_collider *collider = &colliders[built->next];
        const sage_geometry *geometry = geometry_of(scene, &collider->shape);
        if (geometry && *work >= SG_WORK_A_FRAME) {
            const double begun = built->job.split.finished * (double)work_of(&collider->shape, geometry);
            *progress = sage_minf((float)(((double)built->done + begun) / (double)built->total), 0.999F);
            return true;
        }
        bool finished = true;
        if (geometry && !build_ahead(built, collider, geometry, work, &finished)) return false;
        if (!finished) continue;
        if (geometry) built->done += work_of(&collider->shape, geometry);
        built->next++;
    }
    sg_shape_maker_free(&built->maker);
    return true;
}

// ---- Adding a world's ----

// Gives the physics a collider's hull or mesh, which is built now if it was not built ahead.
static sage_status provide_shape(sg_physics *physics, sage_scene *scene, const sg_solid *solid,
                                 const sage_geometry *geometry, sage_error *error)
{
    const uint64_t key = sg_solid_key(solid);
    const built_shapes *built = sg_scene_shapes(scene)->data;
    size_t index, work = 0;
    if (sg_table_get(&physics->shape_map, key, &index)) return SAGE_OK;
    if (built && sg_table_get(&built->by_key, key, &index)) {
        sg_shape_add(physics, key, built->shapes.items[index]);
        return SAGE_OK;
    }
    shape_job job = {0};
    sg_seam_shape *shape = NULL;
    sage_status status = SAGE_OK;
    while (!status && !shape)
        status = advance_job(&job, &physics->maker, solid, geometry, &work, &shape, error);
    end_job(&job, &physics->allocator);
    if (status) return status;
    sg_shape_add(physics, key, shape);
    sg_seam_release_shape(shape);
    return SAGE_OK;
}

static sage_status describe_collider(sg_physics *physics, sage_scene *scene, const sage_collider *collider,
                                     sg_seam_body *body, sage_error *error)
{
    const sg_range ranges[] = {{"friction", collider->friction, 0, SG_BIG},
                               {"restitution", collider->restitution, 0, 1}};
    const float friction = collider->friction > 0 ? collider->friction : 0.5F;
    *body = (sg_seam_body){.motion = SG_SEAM_STATIC,
                           .layers = collider->layers ? collider->layers : SAGE_DEFAULT_LAYER,
                           .mask = SAGE_ALL_LAYERS,
                           .friction = collider->frictionless ? 0 : friction,
                           .restitution = collider->restitution};
    const sage_geometry *geometry = geometry_of(scene, &collider->shape);
    sg_solid solid;
    sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    if (status == SAGE_OK) status = sg_check_layers("layers", collider->layers, error);
    if (status == SAGE_OK) status = solid_of(collider, &solid, body, error);
    if (status == SAGE_OK && geometry) status = provide_shape(physics, scene, &solid, geometry, error);
    return status != SAGE_OK ? status : sg_shape_acquire(physics, &solid, &body->shape, error);
}

sage_status sg_physics_add_colliders(sg_physics *physics, sage_scene *scene, size_t *added, size_t *work,
                                     sage_error *error)
{
    size_t total;
    const sage_collider *colliders = sage_scene_colliders(scene, &total);
    const uint32_t first = (uint32_t)*added,
                   count = total - first < BODIES_AT_ONCE ? (uint32_t)total - first : BODIES_AT_ONCE;
    sg_seam_body *bodies = sage_allocate(&physics->allocator, count, sizeof *bodies);
    if (!bodies) return sg_physics_no_memory(error);
    sage_status status = SAGE_OK;
    for (uint32_t i = 0; i < count && status == SAGE_OK; i++) {
        sage_error cause;
        status = describe_collider(physics, scene, &colliders[first + i], &bodies[i], &cause);
        bodies[i].id = first + i;
        if (status != SAGE_OK)
            sage_error_set(error, status, "collider %" PRIu32 ": %s", first + i, cause.message);
        else if (bodies[i].shape == physics->level_shapes)
            physics->level_shapes++;
    }
    if (status == SAGE_OK) sg_seam_add_bodies(physics->seam, bodies, count);
    sage_free(&physics->allocator, bodies);
    *added += count;
    *work += (size_t)count * WORK_A_BODY;
    return status;
}
