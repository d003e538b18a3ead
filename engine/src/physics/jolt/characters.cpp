// Characters: sliding Jolt's, and probing around them.
#include "physics/jolt/characters.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <tuple>

using namespace sg_jolt;

namespace
{

// Infinite for one that cannot simply be pushed away.
float loose_mass(const World &world, const Body &body)
{
    if (!body.IsDynamic() || world.jointed[body.GetID().GetIndex()]) return INFINITY;
    return 1 / body.GetMotionProperties()->GetInverseMass();
}

bool is_in_way(const World &world, const Body &inner, const Body &body)
{
    return &body != &inner && meets(inner.GetCollisionGroup(), body.GetCollisionGroup()) &&
           !world.listener.rides(body.GetID(), inner.GetID());
}

// What one slide meets, and how.
struct Slider final : BodyFilter, CharacterContactListener {
    Slider(World &world, const sg_seam_slide &slide)
        : world(world), slide(slide), inner(world.body(BodyID(slide.character)))
    {
    }
    bool ShouldCollideLocked(const Body &body) const override
    {
        const uint32_t *end = slide.ignored + slide.ignored_count;
        if (!is_in_way(world, inner, body) || std::find(slide.ignored, end, out(body.GetID())) != end)
            return false;
        if (!(slide.flags & SG_SEAM_SHOVED) || body.IsStatic()) return true;
        const Vec3 way = in(slide.velocity);
        return !is_character(body) &&
               body.GetPointVelocity(in(slide.position)).Dot(way) < 0.5F * way.LengthSq();
    }
    void OnAdjustBodyVelocity(const CharacterVirtual *, const Body &body, Vec3 &linear,
                              Vec3 &angular) override
    {
        if (body.IsDynamic() && out(body.GetID()) != slide.ground)
            linear -= in(slide.frame_velocity);
        else
            linear = angular = Vec3::sZero();
    }
    bool can_push(BodyID id, Vec3Arg normal) const
    {
        if (slide.flags & SG_SEAM_UNYIELDING) return false;
        const Body &body = world.body(id);
        if (!body.IsDynamic() || normal.GetY() > 0.5F) return true;
        return normal.GetY() > -0.5F && loose_mass(world, body) > slide.yields_to;
    }
    void OnContactAdded(const CharacterVirtual *, const BodyID &id, const SubShapeID &, RVec3Arg,
                        Vec3Arg inward, CharacterContactSettings &settings) override
    {
        settings.mCanPushCharacter = can_push(id, -inward);
        // Jolt would also kick away a light body that only rests against it.
        settings.mCanReceiveImpulses = (slide.flags & SG_SEAM_PUSHES) != 0 &&
                                       !world.listener.rides(inner.GetID(), id) &&
                                       (settings.mCanPushCharacter || in(slide.velocity).Dot(inward) > 0);
    }
    void OnContactPersisted(const CharacterVirtual *character, const BodyID &id, const SubShapeID &part,
                            RVec3Arg point, Vec3Arg inward, CharacterContactSettings &settings) override
    {
        OnContactAdded(character, id, part, point, inward, settings);
    }
    void OnContactSolve(const CharacterVirtual *character, const BodyID &id, const SubShapeID &, RVec3Arg,
                        Vec3Arg normal, Vec3Arg, const PhysicsMaterial *, Vec3Arg before,
                        Vec3 &after) override
    {
        // Jolt also cancels motion away from a contact that may not push.
        if (before.Dot(normal) >= 0 && !can_push(id, normal)) after = before;
        // It takes a sharp edge for either face, and would slide up one however steeply it is met.
        const Vec3 level(normal.GetX(), 0, normal.GetZ());
        if (normal.GetY() > 0 && character->IsSlopeTooSteep(normal) && before.Dot(level) < -1e-4F &&
            after.GetY() > before.GetY())
            after = before - before.Dot(level) / level.LengthSq() * level;
    }

    World &world;
    const sg_seam_slide &slide;
    const Body &inner;
};

// Keeps the nearest touches, in an order that does not depend on the broad phase's.
struct Touches {
    struct Found {
        float distance;
        BodyID body;
        SubShapeID part;
        Vec3 point, normal;
    };
    uint32_t write(World &world, const Body &inner, sg_seam_touch *touches)
    {
        std::sort(found.begin(), found.end(), [](const Found &a, const Found &b) {
            return std::tuple(a.distance, out(a.body), a.part.GetValue()) <
                   std::tuple(b.distance, out(b.body), b.part.GetValue());
        });
        const uint32_t count = std::min<uint32_t>(static_cast<uint32_t>(found.size()), SG_SEAM_MAX_TOUCHES);
        for (uint32_t i = 0; i < count; i++) {
            const Found &hit = found[i];
            const Body &body = world.body(hit.body);
            const Vec3 face = body.GetWorldSpaceSurfaceNormal(hit.part, hit.point);
            touches[i] = {out(hit.body),
                          ((inner.GetUserData() | body.GetUserData()) & SG_SEAM_REPORTS) != 0,
                          loose_mass(world, body),
                          hit.distance + 0.0F,
                          out(hit.point),
                          out(hit.normal),
                          out(face.Dot(hit.normal) < 0 ? -face : face),
                          out(body.GetPointVelocity(hit.point))};
        }
        return count;
    }
    Array<Found> found;
};

} // namespace

// A sweep can report a hit that it misses by its tolerance, which the broad phase lets through or not by how
// loose its boxes have become, and no snapshot holds that. Two empty parts widen the character's own box,
// so that such a hit always gets through.
static RefConst<Shape> with_roomy_bounds(const Shape *capsule)
{
    const Vec3 corner = capsule->GetLocalBounds().mMax + Vec3::sReplicate(0.01F);
    const RefConst<Shape> nothing = new EmptyShape();
    StaticCompoundShapeSettings parts;
    parts.AddShape(Vec3::sZero(), Quat::sIdentity(), capsule);
    parts.AddShape(capsule->GetCenterOfMass() + corner, Quat::sIdentity(), nothing);
    parts.AddShape(capsule->GetCenterOfMass() - corner, Quat::sIdentity(), nothing);
    return parts.Create().Get();
}

void sg_jolt::add_character(World &world, const sg_seam_body &body)
{
    CharacterVirtualSettings settings;
    settings.mID = CharacterID(body.id);
    settings.mInnerBodyShape = world.shapes[body.shape];
    settings.mShape = with_roomy_bounds(settings.mInnerBodyShape);
    settings.mInnerBodyIDOverride = BodyID(body.id);
    settings.mInnerBodyLayer = MOVING;
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -body.support_height);
    settings.mMaxSlopeAngle = body.max_slope;
    settings.mMass = body.mass;
    settings.mMaxStrength = body.strength;
    settings.mCharacterPadding = SG_SEAM_PADDING;
    settings.mEnhancedInternalEdgeRemoval = true;
    world.characters[body.id & SG_SEAM_INDEX_MASK] =
        new CharacterVirtual(&settings, in(body.position), Quat::sIdentity(), &world.system);
}

uint32_t sg_seam_slide_character(sg_seam *seam, sg_seam_slide *slide, sg_seam_touch *touches)
{
    CharacterVirtual &character = *seam->character(slide->character);
    Slider slider(*seam, *slide);
    if (character.GetPosition() != in(slide->position)) character.SetPosition(in(slide->position));
    character.SetLinearVelocity(in(slide->velocity));
    character.SetListener(&slider);
    character.Update(slide->seconds, Vec3::sZero(), {}, {}, slider, {}, seam->temp);
    character.SetListener(nullptr);
    slide->position = out(character.GetPosition());

    Touches met;
    for (const CharacterVirtual::Contact &contact : character.GetActiveContacts())
        if (contact.mHadCollision)
            met.found.push_back({contact.mDistance, contact.mBodyB, contact.mSubShapeIDB, contact.mPosition,
                                 contact.mContactNormal});
    return met.write(*seam, slider.inner, touches);
}

void sg_seam_stop_character(sg_seam *seam, uint32_t character, const sage_vec3 *feet)
{
    const Body &inner = seam->body(BodyID(character));
    seam->character(character)->SetPosition(in(*feet));
    seam->bodies().SetLinearVelocity(inner.GetID(), Vec3::sZero());
    seam->paths.all[seam->paths.latest_of(inner)].end = inner.GetCenterOfMassPosition();
}

void sg_seam_list_contact(sg_seam *seam, const sg_seam_contact *contact, sg_seam_report *report)
{
    seam->listener.list(*contact);
    report->contacts = seam->listener.contacts.data();
    report->contact_count++;
}

// ---- Probes ----

static void cast_ray(const sg_seam_probe &probe, const Body &body, Touches &met)
{
    const RRayCast ray(in(probe.center), in(probe.travel));
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    AllHitCollisionCollector<CastRayCollector> all_hits;
    body.GetTransformedShape().CastRay(ray, settings, all_hits);
    for (const RayCastResult &hit : all_hits.mHits)
        met.found.push_back({hit.mFraction * ray.mDirection.Length(), hit.mBodyID, hit.mSubShapeID2,
                             ray.GetPointOnRay(hit.mFraction), -ray.mDirection.Normalized()});
}

static void cast_capsule(const sg_seam_probe &probe, const Shape &capsule, const Body &body, Touches &met)
{
    const Vec3 origin = in(probe.center);
    const Vec3 travel = in(probe.travel);
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    settings.mReturnDeepestPoint = true;
    AllHitCollisionCollector<CastShapeCollector> all_hits;
    const RShapeCast cast(&capsule, Vec3::sOne(), RMat44::sTranslation(origin), travel);
    body.GetTransformedShape().CastShape(cast, settings, origin, all_hits);
    for (const ShapeCastResult &hit : all_hits.mHits)
        met.found.push_back({hit.mFraction * travel.Length(), hit.mBodyID2, hit.mSubShapeID2,
                             origin + hit.mContactPointOn2,
                             -hit.mPenetrationAxis.NormalizedOr(Vec3::sZero())});
}

static void overlap_capsule(const sg_seam_probe &probe, const Shape &capsule, const Body &body, Touches &met)
{
    const Vec3 origin = in(probe.center);
    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mMaxSeparationDistance = probe.margin;
    AllHitCollisionCollector<CollideShapeCollector> all_hits;
    body.GetTransformedShape().CollideShape(&capsule, Vec3::sOne(), RMat44::sTranslation(origin), settings,
                                            origin, all_hits);
    for (const CollideShapeResult &hit : all_hits.mHits)
        met.found.push_back({-hit.mPenetrationDepth, hit.mBodyID2, hit.mSubShapeID2,
                             origin + hit.mContactPointOn2,
                             -hit.mPenetrationAxis.NormalizedOr(Vec3::sZero())});
}

uint32_t sg_seam_probe_around(sg_seam *seam, const sg_seam_probe *probe, sg_seam_touch *touches)
{
    // Jolt's capsule needs some length.
    const float half = std::max(probe->height / 2 - probe->radius, 1e-5F);
    const CapsuleShape capsule(half, std::max(probe->radius, 1e-5F));
    capsule.SetEmbedded();

    AllHitCollisionCollector<CollideShapeBodyCollector> near;
    if (probe->only != SG_SEAM_NONE) {
        near.mHits.push_back(BodyID(probe->only));
    } else {
        // With room to spare, so that each body's own shape decides, however loose its box has become.
        AABox bounds = capsule.GetLocalBounds();
        bounds.Translate(in(probe->center));
        bounds.Encapsulate(AABox(bounds.mMin + in(probe->travel), bounds.mMax + in(probe->travel)));
        bounds.ExpandBy(Vec3::sReplicate(probe->margin + 0.01F));
        const BroadPhaseLayerFilter all;
        const SpecifiedBroadPhaseLayerFilter moving(BroadPhaseLayer{MOVING});
        seam->system.GetBroadPhaseQuery().CollideAABox(bounds, near, probe->dynamic_only ? moving : all);
    }
    const Body &inner = seam->body(BodyID(probe->character));
    Touches met;
    for (const BodyID id : near.mHits) {
        const Body &body = seam->body(id);
        if (!is_in_way(*seam, inner, body) || (probe->dynamic_only && !body.IsDynamic())) continue;
        if (probe->kind == SG_SEAM_RAY) cast_ray(*probe, body, met);
        if (probe->kind == SG_SEAM_SHAPE_CAST) cast_capsule(*probe, capsule, body, met);
        if (probe->kind == SG_SEAM_OVERLAP) overlap_capsule(*probe, capsule, body, met);
    }
    return met.write(*seam, inner, touches);
}

float sg_seam_body_radius(sg_seam *seam, uint32_t body)
{
    const Shape &shape = *seam->body(BodyID(body)).GetShape();
    const AABox bounds = shape.GetLocalBounds();
    return (bounds.GetCenter() + shape.GetCenterOfMass()).Length() + bounds.GetExtent().Length();
}

// ---- Riders ----

void sg_seam_set_riders(sg_seam *seam, const sg_seam_rider *riders, uint32_t count)
{
    Array<uint64_t> &pairs = seam->listener.riders;
    pairs.clear();
    for (uint32_t i = 0; i < count; i++) {
        const sg_seam_rider *rider = &riders[i];
        pairs.push_back(uint64_t{rider->body} << 32 | rider->carrier);
        // Jolt does not ask about a pair again while the two keep their places.
        seam->bodies().InvalidateContactCache(BodyID(rider->body));
        seam->forgotten.push_back(BodyID(rider->body));
    }
    std::sort(pairs.begin(), pairs.end());
}
