// Shapes, and queries with them.
#include "physics/jolt/library.hpp"
#include "physics/jolt/world.hpp"

#include <Jolt/Physics/Collision/AABoxCast.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace sg_jolt;

namespace
{

// Roughly the most that Jolt holds while it builds a mesh, for each corner of a triangle.
constexpr uint64_t BYTES_PER_CORNER = 100;

// A shape can report a hit that it misses by its tolerance or by rounding, which the broad phase lets through
// or not by how loose its boxes have become, and no snapshot holds that. So it is asked with room to spare,
// and each body's own shape decides.
template <class Visit> void visit_near(sg_seam *seam, const sg_seam_query &query, AABox bounds, Visit visit)
{
    struct Collector final : CastShapeBodyCollector {
        Collector(sg_seam *seam, const sg_seam_query &query, Visit &visit)
            : seam(seam), query(query), visit(visit)
        {
        }
        void AddHit(const BroadPhaseCastResult &near) override
        {
            if (query.ignores && out(near.mBodyID) == query.ignored) return;
            const Body &body = seam->body(near.mBodyID);
            if ((body.GetCollisionGroup().GetGroupID() & query.mask) != 0) visit(body.GetTransformedShape());
        }
        sg_seam *seam;
        const sg_seam_query &query;
        Visit &visit;
    } collector(seam, query, visit);

    const Vec3 travel = query.kind == SG_SEAM_OVERLAP ? Vec3::sZero() : in(query.travel);
    bounds.ExpandBy(Vec3::sReplicate(query.margin + 0.01F));
    seam->system.GetBroadPhaseQuery().CastAABox(
        {bounds, travel}, collector, LayerSet(query.moving_only ? 1 << MOVING | 1 << DRIVEN : ANY_LAYER));
}

} // namespace

// ---- Shapes ----

static Ref<ShapeSettings> part_settings(const sg_seam_part &part, const sage_vec3 *points,
                                        const uint32_t *indices)
{
    switch (part.kind) {
    case SG_SEAM_BOX: return new BoxShapeSettings(in(part.half), part.convex_radius);
    case SG_SEAM_SPHERE: return new SphereShapeSettings(part.half.x);
    case SG_SEAM_CAPSULE: return new CapsuleShapeSettings(part.half.y, part.half.x);
    case SG_SEAM_CYLINDER: return new CylinderShapeSettings(part.half.y, part.half.x, part.convex_radius);
    case SG_SEAM_HULL: {
        auto *hull = new ConvexHullShapeSettings;
        hull->mMaxConvexRadius = part.convex_radius;
        for (uint32_t i = 0; i < part.point_count; i++)
            hull->mPoints.push_back(in(points[part.first_point + i]));
        return hull;
    }
    default: {
        auto *mesh = new MeshShapeSettings;
        for (uint32_t i = part.first_point; i < part.first_point + part.point_count; i++)
            mesh->mTriangleVertices.emplace_back(points[i].x, points[i].y, points[i].z);
        for (uint32_t i = part.first_index; i < part.first_index + part.index_count; i += 3)
            mesh->mIndexedTriangles.emplace_back(indices[i], indices[i + 1], indices[i + 2], 0);
        mesh->Sanitize();
        return mesh;
    }
    }
}

static const Shape *jolt_shape(const sg_seam_shape *shape)
{
    return reinterpret_cast<const Shape *>(shape);
}

// Null if Jolt refuses.
static sg_seam_shape *create(const ShapeSettings &settings)
{
    const Shape::ShapeResult result = settings.Create();
    if (!result.IsValid()) return nullptr;
    result.Get()->AddRef();
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): it does not count the reference just added
    return reinterpret_cast<sg_seam_shape *>(result.Get().GetPtr());
}

sage_status sg_seam_build_shape(const sg_seam_part *parts, uint32_t part_count, const sage_vec3 *points,
                                const uint32_t *indices, sg_seam_shape **shape)
{
    start_jolt();
    uint64_t corners = 0;
    for (uint32_t i = 0; i < part_count; i++) corners += parts[i].index_count;
    if (corners && !has_memory(corners * BYTES_PER_CORNER)) return SAGE_ERROR_MEMORY;

    Ref<ShapeSettings> settings;
    if (part_count == 1) {
        settings = part_settings(*parts, points, indices);
        if (in(parts->position) != Vec3::sZero() || in(parts->rotation) != Quat::sIdentity())
            settings = new RotatedTranslatedShapeSettings(in(parts->position), in(parts->rotation), settings);
    } else {
        auto *compound = new StaticCompoundShapeSettings;
        settings = compound;
        for (const sg_seam_part *part = parts; part < parts + part_count; part++)
            compound->AddShape(in(part->position), in(part->rotation), part_settings(*part, points, indices));
    }
    *shape = create(*settings);
    return *shape ? SAGE_OK : SAGE_ERROR_INVALID;
}

sg_seam_shape *sg_seam_join_shapes(sg_seam_shape *const *pieces, uint32_t count)
{
    StaticCompoundShapeSettings compound;
    for (uint32_t i = 0; i < count; i++)
        compound.AddShape(Vec3::sZero(), Quat::sIdentity(), jolt_shape(pieces[i]));
    return create(compound);
}

void sg_seam_release_shape(sg_seam_shape *shape)
{
    jolt_shape(shape)->Release();
}

void sg_seam_set_shape(sg_seam *seam, uint32_t number, const sg_seam_shape *shape, sage_vec3 *center)
{
    while (seam->shapes.size() <= number) seam->shapes.emplace_back();
    seam->shapes[number] = jolt_shape(shape);
    *center = out(jolt_shape(shape)->GetCenterOfMass());
}

void sg_seam_free_shape(sg_seam *seam, uint32_t shape)
{
    seam->shapes[shape] = nullptr;
}

// ---- Queries ----

template <class Found> static void find(sg_seam *seam, const sg_seam_query &query, Found found)
{
    const Vec3 origin = in(query.position);
    if (query.kind == SG_SEAM_RAY) {
        const RRayCast ray(origin, in(query.travel));
        RayCastSettings settings;
        settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
        AllHitCollisionCollector<CastRayCollector> all_hits;
        visit_near(seam, query, AABox(origin, origin),
                   [&](const TransformedShape &body) { body.CastRay(ray, settings, all_hits); });
        for (const RayCastResult &hit : all_hits.mHits) {
            const Vec3 point = ray.GetPointOnRay(hit.mFraction);
            found(hit.mBodyID, hit.mSubShapeID2, hit.mFraction, point,
                  seam->body(hit.mBodyID).GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, point));
        }
        return;
    }
    const Shape *shape = seam->shapes[query.shape];
    const Vec3 scale = Vec3::sReplicate(1);
    const RMat44 start =
        RMat44::sRotationTranslation(in(query.rotation), origin).PreTranslated(shape->GetCenterOfMass());
    const AABox bounds = shape->GetWorldSpaceBounds(start, scale);
    if (query.kind == SG_SEAM_SHAPE_CAST) {
        ShapeCastSettings settings;
        settings.mBackFaceModeTriangles = settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
        AllHitCollisionCollector<CastShapeCollector> all_hits;
        const RShapeCast cast(shape, scale, start, in(query.travel));
        visit_near(seam, query, bounds,
                   [&](const TransformedShape &body) { body.CastShape(cast, settings, origin, all_hits); });
        for (const ShapeCastResult &hit : all_hits.mHits)
            found(hit.mBodyID2, hit.mSubShapeID2, hit.mFraction, origin + hit.mContactPointOn2,
                  -hit.mPenetrationAxis);
    } else {
        CollideShapeSettings settings;
        settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        settings.mMaxSeparationDistance = query.margin;
        AllHitCollisionCollector<CollideShapeCollector> all_hits;
        visit_near(seam, query, bounds, [&](const TransformedShape &body) {
            body.CollideShape(shape, scale, start, settings, origin, all_hits);
        });
        for (const CollideShapeResult &hit : all_hits.mHits)
            found(hit.mBodyID2, hit.mSubShapeID2, 0.0F, origin + hit.mContactPointOn2, -hit.mPenetrationAxis);
    }
}

uint32_t sg_seam_find(sg_seam *seam, const sg_seam_query *queries, uint32_t count, sg_seam_hit *hits,
                      uint32_t capacity)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++)
        find(seam, queries[i],
             [&](BodyID body, SubShapeID part, float fraction, Vec3Arg point, Vec3Arg normal) {
                 if (total < capacity)
                     hits[total] = {i, out(body), part.GetValue(), fraction + 0.0F, out(point), out(normal)};
                 total++;
             });
    return total;
}
