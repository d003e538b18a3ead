// What passed through a trigger within the latest step, by the paths that the step has left.
#include "physics/jolt/continuous.hpp"
#include "physics/jolt/world.hpp"

#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

using namespace sg_jolt;

namespace
{

// What only touches a trigger as it leaves has not entered again.
constexpr float GRAZING = 1e-3F;

struct Trigger {
    const Shape *shape;
    Mat44 end;
    Vec3 travel;
};

void index_fast_bodies(const World &world, SweptTree &tree)
{
    for (uint32_t i = 0; i < world.paths.all.size(); i++) {
        const Body *found = world.system.GetBodyLockInterfaceNoLock().TryGetBody(world.paths.all[i].id);
        if (!found || world.paths.latest_of(*found) != i) continue;
        const Body &body = *found;
        const Vec3 now = body.GetCenterOfMassPosition();
        AABox bounds = body.GetWorldSpaceBounds();
        float length = 0;
        for (uint32_t at = i; at != NO_PATH; at = world.paths.all[at].previous) {
            const Path &path = world.paths.all[at];
            bounds.Encapsulate(swept_bounds(body.GetWorldSpaceBounds(), now - path.start));
            length += (path.end - path.start).Length();
        }
        if (length > SAFE_TRAVEL * body.GetShape()->GetInnerRadius()) tree.add(body.GetID(), bounds);
    }
    tree.build();
}

// The trigger is cast, since a kinematic body may be a mesh.
bool meets_on(const Trigger &trigger, const Body &body, const Path &path)
{
    const Vec3 travel = trigger.travel * (path.to - path.from) - (path.end - path.start);
    if (travel.IsNearZero()) return false;
    const Mat44 start = trigger.end.PostTranslated(trigger.travel * (path.from - 1));
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = settings.mBackFaceModeConvex = EBackFaceMode::CollideWithBackFaces;
    settings.mReturnDeepestPoint = true;
    AllHitCollisionCollector<CastShapeCollector> hits;
    TransformedShape(path.start, path.start_rotation, body.GetShape(), path.id)
        .CastShape({trigger.shape, Vec3::sOne(), start, travel}, settings, path.start, hits);
    return std::any_of(hits.mHits.begin(), hits.mHits.end(), [&](const ShapeCastResult &hit) {
        return hit.mPenetrationDepth > GRAZING ||
               hit.mPenetrationAxis.NormalizedOr(Vec3::sZero()).Dot(travel) * (1 - hit.mFraction) > GRAZING;
    });
}

bool crosses(const World &world, const Trigger &trigger, const Body &body)
{
    uint32_t at = world.paths.latest_of(body);
    if (at == NO_PATH) return meets_on(trigger, body, still_path(body));
    for (; at != NO_PATH; at = world.paths.all[at].previous)
        if (meets_on(trigger, body, world.paths.all[at])) return true;
    return false;
}

} // namespace

const sg_seam_crossing *sg_seam_find_crossings(sg_seam *seam, const sg_seam_query *queries, uint32_t count,
                                               uint32_t *found)
{
    SweptTree tree;
    index_fast_bodies(*seam, tree);
    seam->crossings.clear();
    BodyIDVector near;
    for (uint32_t i = 0; i < count; i++) {
        const sg_seam_query &query = queries[i];
        const Shape *shape = seam->shapes[query.shape];
        const Trigger trigger{shape,
                              Mat44::sRotationTranslation(in(query.rotation), in(query.position))
                                  .PreTranslated(shape->GetCenterOfMass()),
                              in(query.travel)};
        const Vec3 swept = query.swept ? trigger.travel : Vec3::sZero();
        const AABox bounds = swept_bounds(shape->GetWorldSpaceBounds(trigger.end, Vec3::sOne()), swept);
        near.clear();
        if (swept.LengthSq() > Square(SAFE_TRAVEL * shape->GetInnerRadius()))
            seam->find_bodies(bounds, 1 << MOVING | 1 << DRIVEN, near);
        tree.find(bounds, near);
        sort_unique(near);
        for (const BodyID id : near) {
            const Body &body = seam->body(id);
            if ((body.GetCollisionGroup().GetGroupID() & query.mask) == 0 || !crosses(*seam, trigger, body))
                continue;
            // One that was put there may have glided or jumped, so it must be crossed either way.
            if (swept == trigger.travel || crosses(*seam, {shape, trigger.end, swept}, body))
                seam->crossings.push_back({i, out(id)});
        }
    }
    *found = static_cast<uint32_t>(seam->crossings.size());
    return seam->crossings.data();
}
