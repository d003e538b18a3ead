#include "physics/jolt/internal_edges.hpp"

#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>

using namespace sg_jolt;

namespace
{

// Surfaces this near to one plane are flush.
constexpr float FLUSH = 0.003F;
// How much deeper than its contact with a face a body's leading edge may be.
constexpr float PITCH = 0.01F;
// A hit this far inside a face is on no edge, even for a body that has landed hard.
constexpr float INSIDE = 0.1F;
// Cosines of 0.1, 3 and 5 degrees.
constexpr float SAME_WAY = 0.9999985F, LIES_AGAINST = 0.99863F, NEARLY_SAME_WAY = 0.9962F;
// The sine of 3 degrees.
constexpr float EDGE_ON = 0.052F;

// Zero for a round surface, which has no face.
Vec3 normal_of(const Shape::SupportingFace &face)
{
    Vec3 sum = Vec3::sZero();
    for (uint i = 2; i < face.size(); i++) sum += (face[i - 1] - face[0]).Cross(face[i] - face[0]);
    return sum.NormalizedOr(Vec3::sZero());
}

Vec3 normal_of(const CollideShapeResult &hit)
{
    return -hit.mPenetrationAxis.NormalizedOr(Vec3::sZero());
}

bool is_round(const CollideShapeResult &hit)
{
    return hit.mShape1Face.size() < 3;
}

// Inside a mesh Jolt gives a hit on an edge the triangle's normal, but leaves its points. That would still
// lift a rolling body, so the points decide.
Vec3 true_normal_of(const CollideShapeResult &hit)
{
    const Vec3 normal = normal_of(hit), gap = hit.mContactPointOn2 - hit.mContactPointOn1;
    if (!is_round(hit) || gap.IsNearZero(Square(1e-6F))) return normal;
    return gap.Normalized() * Sign(gap.Dot(normal));
}

bool is_inside_face(const CollideShapeResult &hit, Vec3Arg normal)
{
    const Shape::SupportingFace &face = hit.mShape2Face;
    const Vec3 face_normal = normal_of(face);
    if (abs(face_normal.Dot(normal)) < LIES_AGAINST) return false;
    for (uint i = 0, last = face.size() - 1; i < face.size(); last = i++) {
        const Vec3 inward = face_normal.Cross(face[i] - face[last]);
        if (inward.Dot(hit.mContactPointOn2 - face[i]) < INSIDE * inward.Length()) return false;
    }
    return true;
}

bool rises_above(const Shape::SupportingFace &face, Vec3Arg point, Vec3Arg normal)
{
    return std::any_of(face.begin(), face.end(),
                       [&](Vec3Arg corner) { return normal.Dot(corner - point) > FLUSH; });
}

// Whether the corner, edge or face that was hit reaches above a plane, as a wall does above the floor.
bool feature_rises_above(const CollideShapeResult &hit, Vec3Arg normal, Vec3Arg point, Vec3Arg up)
{
    return std::any_of(hit.mShape2Face.begin(), hit.mShape2Face.end(), [&](Vec3Arg corner) {
        const Vec3 along = corner - hit.mContactPointOn2;
        return up.Dot(corner - point) > FLUSH && normal.Dot(along) > -EDGE_ON * along.Length();
    });
}

// Jolt's normal for a small ball on a large box is out by up to a degree, which would set it rolling.
void square_up(CollideShapeResult &hit, float radius)
{
    const Vec3 face_normal = normal_of(hit.mShape2Face),
               normal = face_normal * Sign(face_normal.Dot(normal_of(hit)));
    hit.mPenetrationAxis = -normal;
    hit.mContactPointOn1 = -radius * normal;
    hit.mContactPointOn2 = normal * normal.Dot(hit.mShape2Face[0]);
    hit.mPenetrationDepth = radius + normal.Dot(hit.mContactPointOn2);
}

} // namespace

void EdgeFilter::add_support(const CollideShapeResult &hit)
{
    const Vec3 normal = normal_of(hit.mShape2Face);
    const float agreement = abs(normal.Dot(true_normal_of(hit)));
    if (agreement >= LIES_AGAINST)
        supports.push_back({normal * Sign(normal.Dot(normal_of(hit))), agreement,
                            max(hit.mPenetrationDepth, 0.0F), hit.mShape2Face});
}

void EdgeFilter::find_supports()
{
    searched = true;
    CollideShapeSettings settings;
    settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    settings.mMaxSeparationDistance = world.system.GetPhysicsSettings().mSpeculativeContactDistance;
    const Mat44 transform = Mat44::sRotationTranslation(rotation, origin);
    AABox bounds = body.GetShape()->GetWorldSpaceBounds(transform, Vec3::sOne());
    bounds.ExpandBy(Vec3::sReplicate(settings.mMaxSeparationDistance));

    BodyIDVector near;
    world.find_bodies(bounds, 1 << STILL | 1 << DRIVEN, near);
    for (const BodyID id : near) {
        const Body &other = world.body(id);
        if (&other == known_body) {
            for (const CollideShapeResult &hit : *known_hits) add_support(hit);
        } else if (world.collide(body, other)) {
            AllHitCollisionCollector<CollideShapeCollector> hits;
            other.GetTransformedShape().CollideShape(body.GetShape(), Vec3::sOne(), transform, settings,
                                                     origin, hits);
            for (const CollideShapeResult &hit : hits.mHits) add_support(hit);
        }
    }
}

// A normal is false if the surface beside the hit stands out in front of it, while what was hit stays behind
// that surface. That surface then holds the body, and the hit could only trip it.
Vec3 EdgeFilter::normal_for(const CollideShapeResult &hit)
{
    Vec3 corrected = normal_of(hit);
    if (is_inside_face(hit, corrected)) return corrected;
    if (!searched) find_supports();
    const Vec3 normal = true_normal_of(hit);
    for (const Support &support : supports) {
        const float agreement = normal.Dot(support.normal);
        const float height = support.normal.Dot(hit.mContactPointOn2 - support.face[0]);
        if (agreement > SAME_WAY || agreement < -NEARLY_SAME_WAY || height > FLUSH ||
            height < -(support.depth + PITCH) || !rises_above(support.face, hit.mContactPointOn2, normal) ||
            feature_rises_above(hit, normal, support.face[0], support.normal))
            continue;
        // A hit that nearly agrees may be all that holds up its side of a flat body, so it is kept.
        if (agreement < (is_round(hit) ? support.agreement : NEARLY_SAME_WAY)) return Vec3::sZero();
        corrected = support.normal;
    }
    return corrected;
}

void sg_jolt::collide_without_internal_edges(const World &world, const Body &body, const Body &other,
                                             Mat44Arg transform, Mat44Arg other_transform,
                                             const CollideShapeSettings &settings,
                                             CollideShapeCollector &collector)
{
    AllHitCollisionCollector<CollideShapeCollector> all;
    CollisionDispatch::sCollideShapeVsShape(body.GetShape(), other.GetShape(), Vec3::sOne(), Vec3::sOne(),
                                            transform, other_transform, {}, {}, settings, all);
    if (body.GetShape()->GetSubType() == EShapeSubType::Sphere)
        for (CollideShapeResult &hit : all.mHits)
            if (is_inside_face(hit, normal_of(hit))) square_up(hit, body.GetShape()->GetInnerRadius());
    EdgeFilter filter(world, body, body.GetCenterOfMassPosition(), body.GetRotation());
    filter.reuse(other, all.mHits);
    for (const CollideShapeResult &hit : all.mHits) {
        const Vec3 normal = filter.normal_for(hit);
        if (collector.ShouldEarlyOut()) return;
        if (normal == normal_of(hit)) {
            collector.AddHit(hit);
        } else if (normal != Vec3::sZero()) {
            CollideShapeResult corrected = hit;
            corrected.mPenetrationAxis = -normal;
            collector.AddHit(corrected);
        }
    }
}
