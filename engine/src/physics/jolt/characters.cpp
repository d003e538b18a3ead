#include "physics/jolt/characters.hpp"

#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

using namespace sg_jolt;

namespace
{

struct WalkerFilter final : BodyFilter {
    explicit WalkerFilter(const Body &inner) : inner(inner) {}
    bool ShouldCollideLocked(const Body &body) const override
    {
        return meets(inner.GetCollisionGroup(), body.GetCollisionGroup());
    }
    const Body &inner;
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
    settings.mEnhancedInternalEdgeRemoval = true;
    world.characters[body.id & SG_SEAM_INDEX_MASK] =
        new CharacterVirtual(&settings, in(body.position), Quat::sIdentity(), &world.system);
}

void sg_jolt::place_character(World &world, CharacterVirtual &character, Vec3Arg feet)
{
    character.SetPosition(feet);
    character.RefreshContacts({}, {}, WalkerFilter(world.body(character.GetInnerBodyID())), {}, world.temp);
}

static void read_walker(const CharacterVirtual &character, sg_seam_walker &walker)
{
    walker.position = out(character.GetPosition());
    walker.ground_state = static_cast<uint32_t>(character.GetGroundState());
    walker.ground_body = out(character.GetGroundBodyID());
    walker.ground_normal = out(character.GetGroundNormal());
    walker.ground_velocity = out(character.GetGroundVelocity());
}

void sg_seam_read_walkers(sg_seam *seam, sg_seam_walker *walkers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        CharacterVirtual &character = *seam->character(walkers[i].body);
        character.UpdateGroundVelocity();
        read_walker(character, walkers[i]);
    }
}

static void move_walker(World &world, float dt, sg_seam_walker &walker)
{
    CharacterVirtual &character = *world.character(walker.body);
    const Body &inner = world.body(BodyID(walker.body));
    CharacterVirtual::ExtendedUpdateSettings settings;
    settings.mWalkStairsStepUp = Vec3(0, walker.step_up, 0);
    settings.mStickToFloorStepDown = Vec3(0, -walker.step_down, 0);
    character.SetLinearVelocity(in(walker.velocity));
    character.ExtendedUpdate(dt, in(walker.gravity), settings, {}, {}, WalkerFilter(inner), {}, world.temp);
    read_walker(character, walker);
    for (const CharacterVirtual::Contact &contact : character.GetActiveContacts())
        if (contact.mHadCollision && (inner.GetUserData() | world.bodies().GetUserData(contact.mBodyB)) != 0)
            world.listener.list(
                {out(contact.mBodyB), walker.body, out(contact.mPosition), out(contact.mContactNormal)});
}

void sg_jolt::move_walkers(World &world, float dt, sg_seam_walker *walkers, uint32_t count, bool late)
{
    for (uint32_t i = 0; i < count; i++)
        if ((walkers[i].late != 0) == late) move_walker(world, dt, walkers[i]);
}
