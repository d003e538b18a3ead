// What Jolt asks and tells about contacts while it steps, on any of its threads.
#include "physics/jolt/continuous.hpp"
#include "physics/jolt/internal_edges.hpp"
#include "physics/jolt/world.hpp"

using namespace sg_jolt;

// A bounce against gravity needs the speed of this many steps' fall, or piles would never settle.
constexpr float STEPS_OF_FALL = 4;
// A contact whose normal rises less than this bears no weight.
constexpr float SIDEWAYS = 0.1F;

ValidateResult Listener::OnContactValidate(const Body &a, const Body &b, RVec3Arg, const CollideShapeResult &)
{
    return keeps_apart(a, b) ? ValidateResult::RejectAllContactsForThisBodyPair
                             : ValidateResult::AcceptAllContactsForThisBodyPair;
}

static bool is_too_slow_to_bounce(const Body &a, const Body &b, const ContactManifold &manifold, Vec3Arg fall)
{
    const auto scale = [](const Body &body) {
        return body.IsDynamic() ? abs(body.GetMotionProperties()->GetGravityFactor()) : 0;
    };
    const Vec3 point = manifold.GetWorldSpaceContactPointOn1(0), normal = manifold.mWorldSpaceNormal;
    const float closing = normal.Dot(a.GetPointVelocity(point) - b.GetPointVelocity(point));
    return closing < STEPS_OF_FALL * max(scale(a), scale(b)) * abs(normal.Dot(fall));
}

void Listener::note(const Body &body, const Body &other, const ContactManifold &manifold)
{
    if (!body.IsDynamic()) return;
    uint8_t touch = TOUCHED;
    if (other.IsDynamic() &&
        Square(manifold.mWorldSpaceNormal.Dot(fall)) > Square(SIDEWAYS) * fall.LengthSq())
        touch |= PILED;
    if (manifold.mPenetrationDepth > SAFE_DEPTH * body.GetShape()->GetInnerRadius()) touch |= PRESSED;
    if ((touch_of(body) & touch) != touch)
        touches[body.GetID().GetIndex()].fetch_or(touch, std::memory_order_relaxed);
}

void Listener::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                              ContactSettings &settings)
{
    manifolds.fetch_add(1, std::memory_order_relaxed);
    mass_scales.apply(a, b, settings);
    note(a, b, manifold);
    note(b, a, manifold);
    if (a.IsDynamic() && b.IsDynamic()) stacks.note_contact(a, b, manifold.mWorldSpaceNormal);
    if (settings.mCombinedRestitution > 0 && is_too_slow_to_bounce(a, b, manifold, fall))
        settings.mCombinedRestitution = 0;
    if ((a.GetUserData() | b.GetUserData()) != 0)
        list({out(a.GetID()), out(b.GetID()), out(manifold.GetWorldSpaceContactPointOn1(0)),
              out(manifold.mWorldSpaceNormal)});
}

void Listener::list(const sg_seam_contact &contact)
{
    const std::lock_guard lock(listing);
    contacts.push_back(contact);
}

void sg_jolt::take_over_narrow_phase(World &world)
{
    // Jolt passes a dynamic body first, if there is one.
    world.system.SetSimCollideBodyVsBody([&world](const Body &body, const Body &other, Mat44Arg transform,
                                                  Mat44Arg other_transform, CollideShapeSettings &settings,
                                                  CollideShapeCollector &collector,
                                                  const ShapeFilter &filter) {
        // One that passes through a mesh still touches it once its centre is past.
        if (!body.IsDynamic()) settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
        if (body.IsDynamic() && !other.IsDynamic())
            collide_without_internal_edges(world, body, other, transform, other_transform, settings,
                                           collector);
        else if (body.IsDynamic() || reports_passing(body, other))
            PhysicsSystem::sDefaultSimCollideBodyVsBody(body, other, transform, other_transform, settings,
                                                        collector, filter);
    });
}
