// Turns shape descriptions into Jolt's shapes, with any scale, mirror or shear worked in.
#include "physics/state.h"

#include <inttypes.h>

// Half the thickness that a flat box is given.
#define THINNEST 0.0005F
// How far from square, or from equal, two axes may be and still count as so.
#define TOLERANCE 1e-4F
// Of the edges of what tumbles, which makes its contacts cheaper. What stands still stays sharp, or flush
// tiles would have a groove between them.
#define ROUNDING 0.05F
// A stretched round shape becomes a hull of this many points around, and of two caps of this many rings.
#define AROUND 24
#define RINGS 5
#define MOST_SAMPLES (2 * (RINGS * AROUND + 1))

SAGE_STRUCT(sage_compound_state, count, SAGE_ARRAY_OF(parts, sage_shape));

// ---- Descriptions ----

sage_status sg_check_shape(const sage_shape *shape, sage_error *error)
{
    if ((unsigned)shape->kind >= SAGE_SHAPE_COMPOUND)
        return sage_error_set(error, SAGE_ERROR_INVALID,
                              "the shape must be a box, sphere, capsule, cylinder, hull or mesh here");
    if (!sage_quat_is_finite(shape->rotation))
        return sage_error_set(error, SAGE_ERROR_INVALID, "shape.rotation must be finite");
    const sg_range ranges[] = {{"shape.size.x", shape->size.x, 0, SG_BIG},
                               {"shape.size.y", shape->size.y, 0, SG_BIG},
                               {"shape.size.z", shape->size.z, 0, SG_BIG}};
    const sage_status status = sg_check_ranges(ranges, SAGE_COUNT(ranges), error);
    return status != SAGE_OK ? status : sg_check_vector("shape.center", shape->center, error);
}

// A node may be scaled to nothing as it vanishes.
static float visible(float scale)
{
    return fabsf(scale) < 1e-6F ? 1e-6F : scale;
}

sg_solid sg_solid_scaled(const sage_shape *shape, sage_vec3 scale)
{
    return (sg_solid){.parts = shape,
                      .count = 1,
                      .axes = {{.x = visible(scale.x)}, {.y = visible(scale.y)}, {.z = visible(scale.z)}}};
}

sage_status sg_solid_resolve(sg_solid *solid, sage_entity owner, sage_error *error)
{
    if (solid->parts->kind == SAGE_SHAPE_COMPOUND && owner.sim) {
        const sage_compound_state *compound = sage_entity_get(owner, &sage_compound);
        if (!compound)
            return sage_error_set(error, SAGE_ERROR_INVALID,
                                  "the shape is a compound, but the class has no `compound` behavior");
        if (compound->count < 1 || compound->count > SAGE_MAX_SHAPE_PARTS)
            return sage_error_set(error, SAGE_ERROR_INVALID,
                                  "compound.count is %" PRIu32 ", and must be from 1 to %d", compound->count,
                                  SAGE_MAX_SHAPE_PARTS);
        solid->parts = compound->parts;
        solid->count = compound->count;
    }
    sage_status status = SAGE_OK;
    for (uint32_t i = 0; i < solid->count && status == SAGE_OK; i++)
        status = sg_check_shape(&solid->parts[i], error);
    return status;
}

uint64_t sg_solid_key(const sg_solid *solid)
{
    uint64_t key = sage_hash_bytes(solid->convex, solid->axes, sizeof solid->axes);
    for (uint32_t i = 0; i < solid->count; i++)
        key = sage_hash_value(key, &sage_type_of_sage_shape, &solid->parts[i]);
    return key | 1;
}

static void compound_on_write(sage_entity self, sage_compound_state *state, const sage_compound_state *before)
{
    (void)state, (void)before;
    const sg_physics *physics = sg_physics_of(self.sim);
    const bool has_body = sg_proxy_find(physics, self.id, false) != NULL;
    if (sg_proxy_on_write(self, false) || !has_body) sg_proxy_on_write(self, true);
}

SAGE_BEHAVIOR_AS(sage_compound, "compound", sage_compound_state, SAGE_LIBRARY_,
                 SAGE_ON_WRITE(compound_on_write));

// ---- Linear maps ----

static sage_vec3 map(const sage_vec3 *axes, sage_vec3 v)
{
    return sage_vec3_add(sage_vec3_add(sage_vec3_scale(axes[0], v.x), sage_vec3_scale(axes[1], v.y)),
                         sage_vec3_scale(axes[2], v.z));
}

static bool is_square(const sage_vec3 *axes)
{
    for (int i = 0; i < 3; i++) {
        const sage_vec3 a = sage_vec3_normalize(axes[i]), b = sage_vec3_normalize(axes[(i + 1) % 3]);
        if (sg_is_zero(a) || fabsf(sage_vec3_dot(a, b)) > TOLERANCE) return false;
    }
    return true;
}

static sage_transform decompose(const sage_vec3 *axes)
{
    sage_mat4 matrix = sage_mat4_identity();
    for (size_t i = 0; i < 3; i++) {
        matrix.m[4 * i] = axes[i].x;
        matrix.m[4 * i + 1] = axes[i].y;
        matrix.m[4 * i + 2] = axes[i].z;
    }
    return sage_mat4_decompose(&matrix);
}

static bool alike(float a, float b)
{
    return fabsf(a - b) <= TOLERANCE * sage_maxf(a, b);
}

void sg_solid_place(sg_solid *solid, const float *matrix, sage_vec3 *position, sage_quat *rotation)
{
    sage_vec3 axes[3];
    for (size_t i = 0; i < 3; i++) axes[i] = (sage_vec3){matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]};
    *position = (sage_vec3){matrix[12], matrix[13], matrix[14]};
    *rotation = sage_quat_identity();
    if (matrix[15] == 0 && sg_is_zero(axes[0]) && sg_is_zero(axes[1]) && sg_is_zero(axes[2])) return;
    if (!is_square(axes)) {
        for (size_t i = 0; i < 3; i++) solid->axes[i] = axes[i];
        return;
    }
    // With the rotation taken out, copies of a prop share one shape. Rounding hides the noise in their
    // scales.
    sage_transform parts = decompose(axes);
    float *const scales[] = {&parts.scale.x, &parts.scale.y, &parts.scale.z};
    for (size_t i = 0; i < 3; i++) {
        const float rounded = roundf(*scales[i] * 1024) / 1024;
        if (fabsf(rounded - *scales[i]) <= 1e-6F * fabsf(rounded)) *scales[i] = rounded;
    }
    *solid = sg_solid_scaled(solid->parts, parts.scale);
    *rotation = sage_quat_normalize(parts.rotation);
}

// ---- Parts ----

// One shape of a solid, with its own rotation and centre in the map.
typedef struct placed_shape {
    sage_shape_kind kind;
    sage_vec3 half; // for a round shape, x and z are the radius
    sage_vec3 axes[3], center;
    float rounding;
} placed_shape;

static placed_shape place_shape(const sg_solid *solid, const sage_shape *shape)
{
    placed_shape placed = {.kind = shape->kind,
                           .center = map(solid->axes, shape->center),
                           .rounding = solid->convex ? ROUNDING : 0};
    const sage_quat rotation = sage_quat_normalize(shape->rotation);
    const sage_vec3 units[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < 3; i++) placed.axes[i] = map(solid->axes, sage_quat_rotate(rotation, units[i]));

    sage_vec3 half =
        sg_is_zero(shape->size) ? (sage_vec3){0.5F, 0.5F, 0.5F} : sage_vec3_scale(shape->size, 0.5F);
    if (shape->kind != SAGE_SHAPE_BOX) half.x = half.z = sage_maxf(half.x, half.z);
    if (shape->kind == SAGE_SHAPE_SPHERE) half.x = half.y = half.z = sage_maxf(half.x, half.y);
    placed.half = half;
    return placed;
}

// False if the map makes it something that Jolt has no primitive for.
static bool make_primitive(const placed_shape *shape, sg_seam_part *part)
{
    if (!is_square(shape->axes)) return false;
    const sage_transform parts = decompose(shape->axes);
    const sage_vec3 scale = {fabsf(parts.scale.x), fabsf(parts.scale.y), fabsf(parts.scale.z)};
    const sage_vec3 half = {sage_maxf(shape->half.x * scale.x, THINNEST),
                            sage_maxf(shape->half.y * scale.y, THINNEST),
                            sage_maxf(shape->half.z * scale.z, THINNEST)};
    if (shape->kind != SAGE_SHAPE_BOX && !alike(half.x, half.z)) return false;
    if (shape->kind == SAGE_SHAPE_SPHERE && !alike(half.x, half.y)) return false;

    part->half = half;
    part->position = shape->center;
    part->convex_radius = sage_minf(shape->rounding, 0.2F * sage_minf(half.x, sage_minf(half.y, half.z)));
    part->kind = shape->kind == SAGE_SHAPE_BOX ? SG_SEAM_BOX : SG_SEAM_CYLINDER;
    if (shape->kind == SAGE_SHAPE_CAPSULE) {
        part->kind = SG_SEAM_CAPSULE;
        part->half.y = half.y - half.x;
    }
    if (shape->kind == SAGE_SHAPE_SPHERE || part->half.y < THINNEST)
        part->kind = SG_SEAM_SPHERE;
    else
        part->rotation = sage_quat_normalize(parts.rotation);
    return true;
}

// Points on a primitive's surface, in its own space.
static uint32_t sample(const placed_shape *shape, sage_vec3 *points)
{
    const sage_vec3 half = shape->half;
    uint32_t count = 0;
    if (shape->kind == SAGE_SHAPE_BOX) {
        for (; count < 8; count++)
            points[count] = (sage_vec3){count & 1 ? half.x : -half.x, count & 2 ? half.y : -half.y,
                                        count & 4 ? half.z : -half.z};
        return count;
    }
    const bool capped = shape->kind != SAGE_SHAPE_CYLINDER;
    const float straight = capped ? sage_maxf(half.y - half.x, 0) : half.y;
    for (int ring = 0; ring <= (capped ? RINGS : 0); ring++) {
        const float rise = SAGE_PI_F / 2 * (float)ring / RINGS;
        const float radius = half.x * sage_cosf(rise), y = straight + half.x * sage_sinf(rise);
        for (int i = 0; i < (ring == RINGS ? 1 : AROUND); i++) {
            const float turn = 2 * SAGE_PI_F * (float)i / AROUND;
            const sage_vec3 point = {radius * sage_cosf(turn), y, radius * sage_sinf(turn)};
            points[count++] = point;
            points[count++] = (sage_vec3){point.x, -y, point.z};
        }
    }
    return count;
}

static sage_status add_geometry(sg_shape_maker *maker, const placed_shape *shape,
                                const sage_geometry *geometry, sg_seam_part *part, sage_error *error)
{
    part->convex_radius = shape->rounding;
    part->first_point = (uint32_t)maker->points.count;
    part->point_count = geometry->point_count;
    part->first_index = (uint32_t)maker->indices.count;
    part->index_count = part->kind == SG_SEAM_MESH ? geometry->index_count / 3 * 3 : 0;
    if (!SG_RESERVE(&maker->allocator, maker->points, maker->points.count + part->point_count) ||
        !SG_RESERVE(&maker->allocator, maker->indices, maker->indices.count + part->index_count))
        return sg_physics_no_memory(error);

    for (uint32_t i = 0; i < part->point_count; i++) {
        const sage_vec3 point = sage_vec3_add(shape->center, map(shape->axes, geometry->points[i]));
        if (sg_check_vector("a point of the shape", point, error) != SAGE_OK) return SAGE_ERROR_INVALID;
        maker->points.items[maker->points.count++] = point;
    }
    // A mirror turns triangles inside out, and bodies meet only their fronts.
    const bool mirrored = sage_vec3_dot(sage_vec3_cross(shape->axes[0], shape->axes[1]), shape->axes[2]) < 0;
    for (uint32_t i = 0; i < part->index_count; i++)
        maker->indices.items[maker->indices.count++] = geometry->indices[mirrored ? i + 2 - i % 3 * 2 : i];
    return SAGE_OK;
}

static sage_status make_part(sg_shape_maker *maker, const sg_solid *solid, const sage_shape *shape,
                             const sage_geometry *geometry, sg_seam_part *part, sage_error *error)
{
    const placed_shape placed = place_shape(solid, shape);
    *part = (sg_seam_part){.kind = SG_SEAM_HULL, .rotation = sage_quat_identity()};
    if (shape->kind == SAGE_SHAPE_HULL || shape->kind == SAGE_SHAPE_MESH) {
        if (!geometry) geometry = maker->find_geometry(maker->user, shape->geometry);
        if (!geometry)
            return sage_error_set(error, SAGE_ERROR_NOT_FOUND,
                                  "shape.geometry is %" PRIu64
                                  ", which is not a key that this scene's sage_scene_add_geometry gave",
                                  shape->geometry);
        if (shape->kind == SAGE_SHAPE_MESH && !solid->convex) part->kind = SG_SEAM_MESH;
        return add_geometry(maker, &placed, geometry, part, error);
    }
    if (make_primitive(&placed, part)) {
        const sage_status status = sg_check_vector("the scaled shape's size", part->half, error);
        return status != SAGE_OK ? status
                                 : sg_check_vector("the scaled shape's centre", part->position, error);
    }
    sage_vec3 points[MOST_SAMPLES];
    const sage_geometry surface = {.points = points, .point_count = sample(&placed, points)};
    return add_geometry(maker, &placed, &surface, part, error);
}

// ---- Building ----

sage_status sg_shape_has_no_surface(sage_error *error)
{
    return sage_error_set(error, SAGE_ERROR_INVALID,
                          "the shape has no surface: it is too small, or its points lie along one line");
}

sage_status sg_shape_build_piece(sg_shape_maker *maker, const sg_solid *solid, const sage_geometry *geometry,
                                 sg_seam_shape **shape, sage_error *error)
{
    sg_seam_part parts[SAGE_MAX_SHAPE_PARTS];
    maker->points.count = maker->indices.count = 0;
    for (uint32_t i = 0; i < solid->count; i++) {
        const sage_status status = make_part(maker, solid, &solid->parts[i], geometry, &parts[i], error);
        if (status != SAGE_OK) return status;
    }
    if (sg_seam_build_shape(parts, solid->count, maker->points.items, maker->indices.items, shape) !=
        SAGE_ERROR_MEMORY)
        return SAGE_OK;
    return sage_error_set(error, SAGE_ERROR_MEMORY,
                          "out of memory for a shape of %zu points and %zu triangles", maker->points.count,
                          maker->indices.count / 3);
}

sage_status sg_shape_build(sg_shape_maker *maker, const sg_solid *solid, const sage_geometry *geometry,
                           sg_seam_shape **shape, sage_error *error)
{
    const sage_status status = sg_shape_build_piece(maker, solid, geometry, shape, error);
    return status != SAGE_OK || *shape ? status : sg_shape_has_no_surface(error);
}

void sg_shape_maker_free(sg_shape_maker *maker)
{
    SG_FREE(&maker->allocator, maker->points);
    SG_FREE(&maker->allocator, maker->indices);
}

// ---- The cache ----

uint32_t sg_shape_add(sg_physics *physics, uint64_t key, const sg_seam_shape *shape)
{
    const uint32_t index = sg_index_pool_lowest_free(&physics->shape_pool);
    assert(index != SG_NO_INDEX); // the pool has one for each body, and one more
    sg_seam_set_shape(physics->seam, index, shape, &physics->shapes[index].center);
    physics->shapes[index].key = key;
    sg_index_pool_mark(&physics->shape_pool, index, true);
    sg_table_put_reserved(&physics->shape_map, key, index);
    return index;
}

sage_status sg_shape_acquire(sg_physics *physics, const sg_solid *solid, uint32_t *shape, sage_error *error)
{
    const uint64_t key = sg_solid_key(solid);
    size_t index;
    if (!sg_table_get(&physics->shape_map, key, &index)) {
        sg_shape_maker *maker = &physics->maker;
        sg_seam_shape *built = NULL;
        const sage_status status = sg_shape_build(maker, solid, NULL, &built, error);
        if (status != SAGE_OK) return status;
        if (maker->points.count > physics->most_points) physics->most_points = maker->points.count;
        if (maker->indices.count > physics->most_indices) physics->most_indices = maker->indices.count;
        index = sg_shape_add(physics, key, built);
        sg_seam_release_shape(built);
    }
    physics->shapes[index].users++;
    *shape = (uint32_t)index;
    return SAGE_OK;
}

void sg_shape_release(sg_physics *physics, uint32_t shape)
{
    assert(physics->shapes[shape].users);
    if (--physics->shapes[shape].users) return;
    sg_seam_free_shape(physics->seam, shape);
    sg_index_pool_mark(&physics->shape_pool, shape, false);
    sg_table_remove(&physics->shape_map, physics->shapes[shape].key);
}
