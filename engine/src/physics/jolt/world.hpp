// What the files of the adapter share.
#ifndef SG_PHYSICS_JOLT_WORLD_HPP
#define SG_PHYSICS_JOLT_WORLD_HPP

#include <Jolt/Jolt.h>

#include "physics/jolt/assemblies.hpp"
#include "physics/jolt/paths.hpp"
#include "physics/jolt/saved_bodies.hpp"
#include "physics/jolt/stacks.hpp"
#include "physics/seam.h"

#include <Jolt/Core/JobSystem.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

namespace sg_jolt
{

using namespace JPH;

// Each has a tree in the broad phase: static bodies; dynamic ones and characters; kinematic ones.
constexpr ObjectLayer STILL = 0, MOVING = 1, DRIVEN = 2;
constexpr uint32_t ANY_LAYER = 1 << STILL | 1 << MOVING | 1 << DRIVEN;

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
        return 3;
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

struct LayerSet final : BroadPhaseLayerFilter {
    explicit LayerSet(uint32_t bits) : bits(bits) {}
    bool ShouldCollide(BroadPhaseLayer layer) const override
    {
        return (bits >> layer.GetValue() & 1) != 0;
    }
    uint32_t bits;
};

inline bool is_character(const Body &body)
{
    return body.IsKinematic() && body.GetObjectLayer() == MOVING;
}

// Whether two bodies that cannot stop each other are to be told that they touch. A character finds its own.
inline bool reports_passing(const Body &a, const Body &b)
{
    return (a.GetUserData() | b.GetUserData()) != 0 && a.GetObjectLayer() != MOVING &&
           b.GetObjectLayer() != MOVING;
}

// A body's group id is its layers, and its sub-group id its mask.
inline bool meets(const CollisionGroup &a, const CollisionGroup &b)
{
    return (a.GetGroupID() & b.GetSubGroupID()) != 0 && (b.GetGroupID() & a.GetSubGroupID()) != 0;
}

struct PairFilter final : GroupFilter {
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override
    {
        pairs.fetch_add(1, std::memory_order_relaxed);
        return meets(a, b);
    }
    mutable std::atomic<uint32_t> pairs; // asked about in this step
};

struct LevelFilter final : StateRecorderFilter {
    bool ShouldSaveBody(const Body &body) const override
    {
        return body.GetID().GetIndex() >= level_bodies;
    }
    uint32_t level_bodies = 0;
};

// What a dynamic body has met in a substep. It is piled when it is on or under another, and pressed when it
// is deep in anything.
enum : uint8_t { TOUCHED = 1, PILED = 2, PRESSED = 4 };

// A body's user data is its SG_SEAM_REPORTS flag.
struct Listener final : ContactListener {
    ValidateResult OnContactValidate(const Body &a, const Body &b, RVec3Arg,
                                     const CollideShapeResult &) override;
    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                        ContactSettings &settings) override;
    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                            ContactSettings &settings) override
    {
        OnContactAdded(a, b, manifold, settings);
    }
    void list(const sg_seam_contact &contact);
    void note(const Body &body, const Body &other, const ContactManifold &manifold);
    uint8_t touch_of(const Body &body) const
    {
        return touches[body.GetID().GetIndex()].load(std::memory_order_relaxed);
    }
    // Clears what a substep has noted of a body.
    void forget(uint32_t index)
    {
        touches[index].store(0, std::memory_order_relaxed);
        stacks.forget(index);
    }
    bool rides(BodyID body, BodyID carrier) const
    {
        return std::binary_search(riders.begin(), riders.end(), uint64_t{out(body)} << 32 | out(carrier));
    }
    bool keeps_apart(const Body &a, const Body &b) const
    {
        if (rides(a.GetID(), b.GetID()) || rides(b.GetID(), a.GetID())) return true;
        return std::binary_search(apart.begin(), apart.end(), pair_key(out(a.GetID()), out(b.GetID())));
    }

    Array<uint64_t> apart;                           // sorted pairs that a joint keeps from colliding
    Array<uint64_t> riders;                          // sorted, each a body and then what carries it
    Vec3 fall;                                       // the velocity that gravity adds in a substep
    std::unique_ptr<std::atomic<uint8_t>[]> touches; // by body index; all zero between substeps
    MassScales mass_scales;
    Stacks stacks;
    std::mutex listing;
    Array<sg_seam_contact> contacts;
    std::atomic<uint32_t> manifolds;
};

// Where the bodies that a substep wakes begin it, and which fall asleep. Jolt holds a lock while it calls.
struct WakeListener final : BodyActivationListener {
    WakeListener(const PhysicsSystem &system, SavedBodies &saved) : system(system), saved(saved) {}
    void OnBodyActivated(const BodyID &id, uint64) override
    {
        if (listening) woken.push_back(still_path(*system.GetBodyLockInterfaceNoLock().TryGetBody(id)));
    }
    void OnBodyDeactivated(const BodyID &id, uint64) override
    {
        saved.note(id);
    }

    const PhysicsSystem &system;
    SavedBodies &saved;
    bool listening = false;
    Array<Path> woken;
};

// Members are destroyed last to first, and characters and constraints need the system.
struct World {
    sg_seam_desc desc;
    Layers layers;
    Listener listener;
    LevelFilter level_filter;
    Ref<PairFilter> pair_filter = new PairFilter;
    TempAllocatorImplWithMallocFallback temp{1};
    std::unique_ptr<JobSystem> jobs;
    SavedBodies saved;
    PhysicsSystem system;
    WakeListener waking{system, saved};
    Array<RefConst<Shape>> shapes;
    std::map<uint32_t, Ref<CharacterVirtual>> characters; // by body index
    Array<Ref<TwoBodyConstraint>> joints;
    Array<sg_seam_joint> joint_records; // what each of `joints` was made from
    Array<float> joint_loads;           // in the latest of Jolt's steps
    Assemblies assemblies;
    Array<uint8_t> jointed; // by body index: whether a joint holds the body
    BodyIDVector awake;
    Paths paths;       // of the latest step
    SweptTree pushers; // its kinematic bodies, if there are characters
    BodyIDVector found_pushers;
    Array<sg_seam_crossing> crossings;
    const sage_writer *kept = nullptr; // the state that `saved` describes
    Array<sg_seam_span> spans;

    // For capacity.cpp.
    uint32_t capacity = 0, contacts_in_use = 0, moving_bodies = 0;
    bool restored = false;  // since the latest step
    BodyIDVector placed;    // added or teleported since then, up to as many as there can be bodies
    BodyIDVector forgotten; // whose contacts, which no saved state tells
    sage_writer before_update{};

    ~World()
    {
        sage_writer_free(&before_update);
    }
    void note_placed(BodyID id)
    {
        if (id.GetIndex() >= desc.level_bodies && placed.size() < desc.max_bodies) placed.push_back(id);
    }
    // The bodies on these layers whose bounds overlap the box, in order of id.
    void find_bodies(const AABox &bounds, uint32_t layers, BodyIDVector &found) const;
    bool collide(const Body &a, const Body &b) const
    {
        return &a != &b && meets(a.GetCollisionGroup(), b.GetCollisionGroup()) && !listener.keeps_apart(a, b);
    }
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

void take_over_narrow_phase(World &world);
sg_seam_motion motion_of(const Body &body, uint32_t flags);

} // namespace sg_jolt

struct sg_seam : sg_jolt::World {
};

#endif
