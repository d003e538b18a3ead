#include "physics/jolt/continuous.hpp"

#include "physics/jolt/internal_edges.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <optional>

using namespace sg_jolt;

namespace
{

// A body stopped by one thing may now be in another's way. A longer line than this overlaps for a step.
constexpr uint32_t MOST_PASSES = 16;
// Surfaces that a body slides along in one step, as in a corner.
constexpr int MOST_SLIDES = 3;
// A hit within this distance of the start was touching already.
constexpr float TOUCHING = 1e-3F;
// As a share of the depth allowed: what keeps rounding from finding the same hit again.
constexpr float CLEARANCE = 0.002F;
// A kinematic body that moves less than this is met by Jolt's speculative contacts.
constexpr float SLOW_KINEMATIC = 0.02F;

constexpr uint32_t UNPUSHED = UINT32_MAX;

float inner_radius(const Body &body)
{
    return body.GetShape()->GetInnerRadius();
}

// What is in a body's way, and how much of its travel it has to give up.
struct Block {
    float fraction;
    Vec3 normal; // out of the obstacle
    Vec3 excess;
    bool touching; // then only the travel into the obstacle is given up
};

class Sweeper
{
  public:
    Sweeper(World &world, size_t first_path, float dt) : world(world), first_path(first_path), dt(dt) {}

    void run()
    {
        find_pairs();
        if (searchers.empty()) return;
        for (pass = 1; pass <= MOST_PASSES && last_change + 1 >= pass; pass++) {
            for (const bool driven : {false, true})
                for (const uint64_t pair : pairs) {
                    const Body &first = world.body(BodyID(static_cast<uint32>(pair >> 32)));
                    const Body &second = world.body(BodyID(static_cast<uint32>(pair)));
                    if ((first.IsKinematic() || second.IsKinematic()) == driven) separate(first, second);
                }
            // Kinematic bodies come after dynamic ones, and what stands still has the last word.
            sort_unique(searchers);
            for (const BodyID id : searchers)
                if (world.body(id).IsDynamic()) stop_at_still_bodies(world.body(id));
            searchers.clear();
        }
        apply();
    }

  private:
    struct Note {
        uint32_t changed_in = 0;  // the pass
        uint32_t rank = UNPUSHED; // its place in a row that a kinematic body pushes
        float lost_time = 0;      // as a share of the substep
    };

    // ---- Paths ----

    Path &path_at(size_t index)
    {
        return world.paths.all[index];
    }
    uint32_t index_of(const Body &body) const
    {
        const uint32_t index = world.paths.latest_of(body);
        return index != NO_PATH && index >= first_path ? index : NO_PATH;
    }
    Path path_of(const Body &body)
    {
        const uint32_t index = index_of(body);
        return index != NO_PATH ? path_at(index) : still_path(body);
    }
    Note &note_of(uint32_t index)
    {
        if (notes.size() <= index - first_path) notes.resize(world.paths.all.size() - first_path);
        return notes[index - first_path];
    }
    uint32_t rank_of(const Body &body)
    {
        if (body.IsKinematic()) return 0;
        return index_of(body) == NO_PATH ? UNPUSHED : note_of(index_of(body)).rank;
    }
    bool moved(const Body &body)
    {
        const Path path = path_of(body);
        return path.start != path.end || path.start_rotation != body.GetRotation();
    }
    bool is_still(const Body &body)
    {
        return body.IsStatic() || (body.IsKinematic() && !moved(body));
    }
    bool needs_another_look(const Body &body)
    {
        const uint32_t index = index_of(body);
        return pass == 1 || (index != NO_PATH && note_of(index).changed_in + 1 >= pass);
    }
    void shift(const Body &body, Vec3Arg by)
    {
        if (by == Vec3::sZero()) return;
        if (index_of(body) == NO_PATH)
            world.paths.add(still_path(body), path_at(first_path).from, path_at(first_path).to, true);
        const uint32_t index = index_of(body);
        path_at(index).end += by;
        note_of(index).changed_in = last_change = pass;
    }

    // ---- Who may have met ----

    // The farthest that any part of a body went.
    static float reach_of(const Body &body, const Path &path)
    {
        const AABox local = body.GetShape()->GetLocalBounds();
        const Quat turn = body.GetRotation() * path.start_rotation.Conjugated();
        return (path.end - path.start).Length() +
               2 * turn.GetXYZ().Length() * Vec3::sMax(local.mMin.Abs(), local.mMax.Abs()).Length();
    }

    bool is_fast(const Path &path) const
    {
        const Body &body = world.body(path.id);
        if (body.IsKinematic()) return reach_of(body, path) > SLOW_KINEMATIC;
        // Only a joint that takes back a teleported body moves it this far, and that is a teleport too.
        if ((path.end - path.start).Length() > 2 * SG_SEAM_MAX_SPEED * dt) return false;
        // The parts of a compound move as it turns.
        const bool has_parts = body.GetShape()->GetType() == EShapeType::Compound;
        return (has_parts ? reach_of(body, path) : (path.end - path.start).Length()) >
                   SAFE_TRAVEL * inner_radius(body) ||
               (world.listener.touch_of(body) & PRESSED) != 0;
    }

    AABox bounds_of(const Path &path) const
    {
        const Body &body = world.body(path.id);
        AABox bounds = swept_bounds(body.GetWorldSpaceBounds(), path.end - path.start);
        if (body.IsKinematic())
            bounds.Encapsulate(body.GetShape()->GetWorldSpaceBounds(
                Mat44::sRotationTranslation(path.start_rotation, path.start), Vec3::sOne()));
        return bounds;
    }

    void find_pairs()
    {
        SweptTree tree;
        for (size_t i = first_path; i < world.paths.all.size(); i++) {
            if (!is_fast(path_at(i))) continue;
            searchers.push_back(path_at(i).id);
            tree.add(searchers.back(), bounds_of(path_at(i)));
        }
        tree.build();
        for (const BodyID id : searchers) {
            const Body &body = world.body(id);
            const AABox bounds = bounds_of(path_of(body));
            world.find_bodies(bounds, body.IsDynamic() ? 1 << MOVING | 1 << DRIVEN : ANY_LAYER, near);
            tree.find(bounds, near);
            for (const BodyID other_id : near) {
                const Body &other = world.body(other_id);
                const bool pushes = (body.IsDynamic() || other.IsDynamic()) && !is_still(other);
                if (other_id != id && (pushes || reports_passing(body, other)) && world.collide(body, other))
                    pairs.push_back(pair_key(out(id), out(other_id)));
            }
        }
        QuickSort(pairs.begin(), pairs.end());
        pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    }

    // ---- Casting ----

    // The cast is against where `other` ends up, and its points count from `start`.
    Array<ShapeCastResult> &cast(const Body &body, Vec3Arg start, Vec3Arg travel, const Body &other)
    {
        ShapeCastSettings settings;
        settings.mUseShrunkenShapeAndConvexRadius = settings.mReturnDeepestPoint = true;
        settings.mCollectFacesMode = ECollectFacesMode::CollectFaces;
        TransformedShape target = other.GetTransformedShape();
        target.mShapePositionCOM = path_of(other).end;
        hits.Reset();
        target.CastShape(
            {body.GetShape(), Vec3::sOne(), Mat44::sRotationTranslation(body.GetRotation(), start), travel},
            settings, start, hits);
        return hits.mHits;
    }

    // Replaces `first` if `other` is in the way sooner. What would sink less than `allowed` is left to Jolt.
    void find_block(const Body &body, Vec3Arg start, Vec3Arg travel, const Body &other, float allowed,
                    EdgeFilter &edges, std::optional<Block> &first)
    {
        for (const ShapeCastResult &hit : cast(body, start, travel, other)) {
            const Vec3 normal = -hit.mPenetrationAxis.NormalizedOr(Vec3::sZero());
            const float inward = -normal.Dot(travel) * (1 - hit.mFraction);
            if (inward <= 0 || inward + max(hit.mPenetrationDepth, 0.0F) <= allowed) continue;
            if (first && first->fraction <= hit.mFraction) continue;
            if (!other.IsDynamic() && edges.normal_for(hit) != normal) continue;
            const bool touching = hit.mFraction * travel.Length() < TOUCHING;
            first = {hit.mFraction, normal,
                     touching ? -normal * (inward + CLEARANCE * allowed) : travel * (1 - hit.mFraction),
                     touching};
        }
    }

    // Where a path starts for someone who rides on `other`, with `other` where it ends up.
    Vec3 relative_start(const Path &path, const Body &other)
    {
        const Path frame = path_of(other);
        const Vec3 offset = path.start - frame.start;
        if (other.IsDynamic()) return frame.end + offset;
        return frame.end + other.GetRotation() * (frame.start_rotation.Conjugated() * offset);
    }

    // ---- Moving bodies ----

    void report_passing(const Body &body, const Body &other)
    {
        const Path path = path_of(body);
        const Vec3 start = relative_start(path, other);
        for (const ShapeCastResult &hit : cast(body, start, path.end - start, other))
            world.listener.list({out(body.GetID()), out(other.GetID()), out(start + hit.mContactPointOn2),
                                 out(hit.mPenetrationAxis.NormalizedOr(Vec3::sAxisY()))});
    }

    void separate(const Body &first, const Body &second)
    {
        if (!needs_another_look(first) && !needs_another_look(second)) return;
        const bool swap = second.GetMotionType() > first.GetMotionType();
        const Body &body = swap ? second : first, &other = swap ? first : second;
        if (!body.IsDynamic()) {
            if (pass == 1) report_passing(body, other);
            return;
        }

        const Path path = path_of(body), other_path = path_of(other);
        const Vec3 start = relative_start(path, other), travel = path.end - start;
        const float radius =
            other.IsDynamic() ? min(inner_radius(body), inner_radius(other)) : inner_radius(body);
        const bool pressed = other.IsKinematic() && (world.listener.touch_of(body) & PRESSED) != 0;
        if (travel.LengthSq() <= (pressed ? 0 : Square(SAFE_TRAVEL * radius))) return;
        EdgeFilter edges(world, body, start, body.GetRotation());
        std::optional<Block> block;
        find_block(body, start, travel, other, SAFE_DEPTH * radius, edges, block);
        if (!block) return;

        // Each gives way by as much as it was closing the gap, but not toward a kinematic body that pushes
        // it.
        const float closing = max(-block->normal.Dot(path.end - path.start), 0.0F);
        const float other_closing = max(block->normal.Dot(other_path.end - other_path.start), 0.0F);
        const uint32_t rank = rank_of(body), other_rank = rank_of(other);
        float share = other_closing > 0 ? closing / (closing + other_closing) : 1;
        if (rank != other_rank) share = rank > other_rank ? 1 : 0;
        shift(body, -share * block->excess);
        shift(other, (1 - share) * block->excess);
        const uint32_t pushed = index_of(rank > other_rank ? body : other);
        if (rank != other_rank && pushed != NO_PATH) note_of(pushed).rank = min(rank, other_rank) + 1;
        searchers.push_back(body.GetID());
        searchers.push_back(other.GetID());
    }

    // ---- Still bodies ----

    void find_still_bodies(const Body &body, const Path &path)
    {
        AABox bounds = body.GetWorldSpaceBounds();
        bounds.Translate(path.end - body.GetCenterOfMassPosition());
        bounds = swept_bounds(bounds, path.end - path.start);
        world.find_bodies(bounds, ANY_LAYER, near);
        near.erase(std::remove_if(near.begin(), near.end(),
                                  [&](BodyID id) {
                                      return !is_still(world.body(id)) ||
                                             !world.collide(body, world.body(id));
                                  }),
                   near.end());
    }

    void stop_at_still_bodies(const Body &body)
    {
        EdgeFilter edges(world, body, path_of(body).start, body.GetRotation());
        for (int slides = 0;; slides++) {
            const Path path = path_of(body);
            find_still_bodies(body, path);
            std::optional<Block> block;
            for (const BodyID id : near)
                find_block(body, path.start, path.end - path.start, world.body(id),
                           SAFE_DEPTH * inner_radius(body), edges, block);
            if (!block) break;
            shift(body, slides < MOST_SLIDES ? -block->excess : path.start - path.end);
            if (!block->touching) note_of(index_of(body)).lost_time = 1 - block->fraction;
            if (!block->touching || slides == MOST_SLIDES) break;
        }
        keep_centers_outside(body);
    }

    // A cast does not turn the body, so it can miss a spinning part. Jolt pushes out whatever has its centre
    // on the near side, so that is all that has to hold.
    void keep_centers_outside(const Body &body)
    {
        const Shape *shape = body.GetShape();
        for (int tries = 0; tries < MOST_SLIDES; tries++) {
            bool pushed = false;
            if (shape->GetType() != EShapeType::Compound)
                pushed = push_outside(body, Vec3::sZero());
            else
                for (const CompoundShape::SubShape &part :
                     static_cast<const CompoundShape *>(shape)->GetSubShapes())
                    pushed |= push_outside(body, part.GetPositionCOM());
            if (!pushed) return;
            find_still_bodies(body, path_of(body));
        }
    }

    // Returns whether the point had gone into a surface, or nearly.
    bool push_outside(const Body &body, Vec3Arg center)
    {
        const Path path = path_of(body);
        const Vec3 start = path.start + path.start_rotation * center,
                   end = path.end + body.GetRotation() * center;
        const float margin = SAFE_DEPTH * inner_radius(body);
        RayCastSettings settings;
        settings.mTreatConvexAsSolid = false;
        ClosestHitCollisionCollector<CastRayCollector> nearest;
        RRayCast ray;
        for (const RRayCast &way :
             {RRayCast(start, end - start),
              RRayCast(end, margin * body.GetLinearVelocity().NormalizedOr(Vec3::sZero()))}) {
            if (nearest.HadHit()) break;
            ray = way;
            for (const BodyID id : near) world.body(id).GetTransformedShape().CastRay(ray, settings, nearest);
        }
        if (!nearest.HadHit()) return false;
        const Vec3 point = ray.GetPointOnRay(nearest.mHit.mFraction);
        const Vec3 normal =
            world.body(nearest.mHit.mBodyID).GetWorldSpaceSurfaceNormal(nearest.mHit.mSubShapeID2, point);
        const float lacking = margin - normal.Dot(end - point);
        if (lacking > 0.01F * margin) shift(body, lacking * normal);
        return lacking > 0.01F * margin;
    }

    void apply()
    {
        for (size_t i = 0; i < notes.size(); i++) {
            if (!notes[i].changed_in) continue;
            const Path &path = path_at(first_path + i);
            const Body &body = world.body(path.id);
            world.bodies().SetPosition(body.GetID(),
                                       body.GetPosition() + (path.end - body.GetCenterOfMassPosition()),
                                       body.IsActive() ? EActivation::DontActivate : EActivation::Activate);
            // It has not fallen for the whole step, and would otherwise bounce higher than it came from.
            const float fall = body.GetMotionProperties()->GetGravityFactor() * notes[i].lost_time * dt;
            if (fall != 0) world.bodies().AddLinearVelocity(body.GetID(), -fall * world.system.GetGravity());
        }
    }

    World &world;
    const size_t first_path;
    const float dt;
    uint32_t pass = 0, last_change = 0;
    Array<Note> notes; // by path, from `first_path`
    Array<uint64_t> pairs;
    BodyIDVector searchers; // bodies whose way past the still ones is yet to be checked
    BodyIDVector near;
    AllHitCollisionCollector<CastShapeCollector> hits;
};

} // namespace

void sg_jolt::stop_fast_bodies(World &world, size_t first_path, float dt)
{
    Sweeper(world, first_path, dt).run();
}
