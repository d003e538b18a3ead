// What the files of the adapter share.
#ifndef SG_PHYSICS_JOLT_WORLD_HPP
#define SG_PHYSICS_JOLT_WORLD_HPP

#include <Jolt/Jolt.h>

#include "physics/jolt/assemblies.hpp"
#include "physics/seam.h"

#include <Jolt/Core/JobSystem.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <algorithm>
#include <map>
#include <memory>

namespace sg_jolt
{

using namespace JPH;

constexpr ObjectLayer STILL = 0, MOVING = 1;
// Covers the default limits. A larger step falls back on malloc.
constexpr uint TEMP_BYTES = 32 * 1024 * 1024;

inline Vec3 in(sage_vec3 v)
{
    return {v.x, v.y, v.z};
}
inline Quat in(sage_quat q)
{
    return {q.x, q.y, q.z, q.w};
}
inline sage_vec3 out(Vec3Arg v)
{
    return {v.GetX() + 0.0F, v.GetY() + 0.0F, v.GetZ() + 0.0F};
}
inline sage_quat out(QuatArg q)
{
    return {q.GetX() + 0.0F, q.GetY() + 0.0F, q.GetZ() + 0.0F, q.GetW() + 0.0F};
}
inline uint32_t out(const BodyID &id)
{
    return id.GetIndexAndSequenceNumber();
}

inline uint64_t pair_key(uint32_t a, uint32_t b)
{
    return uint64_t{std::min(a, b)} << 32 | std::max(a, b);
}

struct Layers final : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override
    {
        return BroadPhaseLayer(static_cast<BroadPhaseLayer::Type>(layer));
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(BroadPhaseLayer) const override
    {
        return "layer";
    }
#endif
};

// A body's group id is its layers, and its sub-group id its mask.
inline bool meets(const CollisionGroup &a, const CollisionGroup &b)
{
    return (a.GetGroupID() & b.GetSubGroupID()) != 0 && (b.GetGroupID() & a.GetSubGroupID()) != 0;
}

struct PairFilter final : GroupFilter {
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override
    {
        return meets(a, b);
    }
};

struct LevelFilter final : StateRecorderFilter {
    bool ShouldSaveBody(const Body &body) const override
    {
        return body.GetID().GetIndex() >= level_bodies;
    }
    uint32_t level_bodies = 0;
};

// A body's user data is its SG_SEAM_REPORTS flag.
struct Listener final : ContactListener {
    ValidateResult OnContactValidate(const Body &a, const Body &b, RVec3Arg,
                                     const CollideShapeResult &) override
    {
        return keeps_apart(a, b) ? ValidateResult::RejectAllContactsForThisBodyPair
                                 : ValidateResult::AcceptAllContactsForThisBodyPair;
    }
    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                        ContactSettings &settings) override
    {
        manifolds.fetch_add(1, std::memory_order_relaxed);
        mass_scales.apply(a, b, settings);
        if ((a.GetUserData() | b.GetUserData()) != 0)
            list({out(a.GetID()), out(b.GetID()), out(manifold.GetWorldSpaceContactPointOn1(0)),
                  out(manifold.mWorldSpaceNormal)});
    }
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override
    {
        OnContactAdded(a, b, manifold, settings);
    }
    bool keeps_apart(const Body &a, const Body &b) const
    {
        return std::binary_search(apart.begin(), apart.end(), pair_key(out(a.GetID()), out(b.GetID())));
    }
    void list(const sg_seam_contact &contact)
    {
        const uint32_t index = listed.fetch_add(1, std::memory_order_relaxed);
        if (index < capacity) contacts[index] = contact;
    }

    MassScales mass_scales;
    Array<uint64_t> apart; // sorted pairs that a joint keeps from colliding
    sg_seam_contact *contacts = nullptr;
    uint32_t capacity = 0;
    std::atomic<uint32_t> listed, manifolds;
};

// Members are destroyed last to first, and characters and constraints need the system.
struct World {
    Layers layers;
    Listener listener;
    LevelFilter level_filter;
    Ref<GroupFilter> pair_filter = new PairFilter;
    TempAllocatorImplWithMallocFallback temp{TEMP_BYTES};
    std::unique_ptr<JobSystem> jobs;
    PhysicsSystem system;
    Array<RefConst<Shape>> shapes;
    std::map<uint32_t, Ref<CharacterVirtual>> characters; // by body index
    Array<Ref<TwoBodyConstraint>> joints;
    Array<sg_seam_joint> joint_records; // what each of `joints` was made from
    Array<float> joint_loads;           // in the latest of Jolt's steps
    Assemblies assemblies;
    Array<uint8_t> jointed; // by body index: whether a joint holds the body
    BodyIDVector awake;
    Array<uint8_t> was_awake; // by body index; all zero between steps

    BodyInterface &bodies()
    {
        return system.GetBodyInterfaceNoLock();
    }
    const Body &body(BodyID id) const
    {
        return *system.GetBodyLockInterfaceNoLock().TryGetBody(id);
    }
    CharacterVirtual *character(uint32_t id)
    {
        const auto found = characters.find(id & SG_SEAM_INDEX_MASK);
        return found == characters.end() ? nullptr : found->second.GetPtr();
    }
};

sg_seam_motion motion_of(const Body &body, uint32_t flags);

} // namespace sg_jolt

struct sg_seam : sg_jolt::World {
};

#endif
