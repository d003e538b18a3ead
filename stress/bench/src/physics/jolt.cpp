// The physics rows' floor. It has no listener, reads nothing back, and saves into flat, reused buffers.
#include <Jolt/Jolt.h>

#include "physics/pile.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>
#include <vector>

using namespace JPH;

namespace
{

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

struct Buffer final : StateRecorder {
    void WriteBytes(const void *data, size_t size) override
    {
        if (position + size > bytes.size()) bytes.resize(2 * (position + size));
        memcpy(bytes.data() + position, data, size);
        position += size;
    }
    void ReadBytes(void *data, size_t size) override
    {
        memcpy(data, bytes.data() + position, size);
        position += size;
    }
    bool IsEOF() const override
    {
        return false;
    }
    bool IsFailed() const override
    {
        return false;
    }

    std::vector<uint8_t> bytes;
    size_t position = 0;
};

struct Pile {
    explicit Pile(size_t n) : n(n), temp(32 * 1024 * 1024) {}

    void add(size_t index, const Shape *shape, Vec3Arg position, EMotionType motion)
    {
        const bool moves = motion == EMotionType::Dynamic;
        BodyCreationSettings settings(shape, position, Quat::sIdentity(), motion, moves ? 1 : 0);
        settings.mFriction = 0.5F;
        settings.mAllowSleeping = false;
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = 1;
        const BodyID id(static_cast<uint32>(index));
        system.GetBodyInterfaceNoLock().CreateBodyWithID(id, settings);
        system.GetBodyInterfaceNoLock().AddBody(id,
                                                moves ? EActivation::Activate : EActivation::DontActivate);
    }
    void step()
    {
        if (system.Update(1.0F / 60, 1, &temp, &jobs) != EPhysicsUpdateError::None)
            bench_fail("Jolt ran out of contacts");
    }
    void save(Buffer &buffer) const
    {
        buffer.position = 0;
        system.SaveState(buffer);
    }

    size_t n;
    Layers layers;
    TempAllocatorImplWithMallocFallback temp;
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;
    Buffer start, ring[PILE_ROLLBACK_STEPS];
};

} // namespace

void *pile_jolt_create(const bench_row *row, const bench_variant *, size_t n)
{
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    }
    auto *pile = new Pile(n);
    const uint contacts = pile_max_contacts(n);
    pile->system.Init(static_cast<uint>(n + 1), 0, 5 * contacts, contacts, pile->layers, pile->layers,
                      pile->layers);
    PhysicsSettings settings;
    settings.mPenetrationSlop = 0.01F; // as the engine has it
    pile->system.SetPhysicsSettings(settings);
    const RefConst<Shape> floor = new BoxShape(Vec3(PILE_FLOOR_WIDTH / 2, 1, PILE_FLOOR_WIDTH / 2), 0);
    const RefConst<Shape> box = new BoxShape(Vec3::sReplicate(0.5F)), ball = new SphereShape(0.5F);
    pile->add(0, floor, Vec3(0, -1, 0), EMotionType::Static);
    for (size_t i = 0; i < n; i++) {
        const sage_vec3 at = pile_position(i);
        pile->add(i + 1, pile_is_ball(i) ? ball : box, Vec3(at.x, at.y, at.z), EMotionType::Dynamic);
    }
    pile->system.OptimizeBroadPhase();
    for (int i = 0; i < static_cast<const pile_config *>(row->config)->lead_steps; i++) pile->step();
    pile->save(pile->start);
    return pile;
}

void pile_jolt_step(void *subject)
{
    static_cast<Pile *>(subject)->step();
}

void pile_jolt_rollback(void *subject)
{
    Pile &pile = *static_cast<Pile *>(subject);
    pile.start.position = 0;
    if (!pile.system.RestoreState(pile.start)) bench_fail("Jolt could not restore its state");
    for (Buffer &buffer : pile.ring) {
        pile.step();
        pile.save(buffer);
    }
}

uint64_t pile_jolt_checksum(void *subject)
{
    const Pile &pile = *static_cast<Pile *>(subject);
    uint64_t hash = 0;
    for (uint32 i = 1; i <= pile.n; i++) {
        const Vec3 at = pile.system.GetBodyInterfaceNoLock().GetPosition(BodyID(i));
        hash = pile_fold(hash, sage_vec3_make(at.GetX(), at.GetY(), at.GetZ()));
    }
    return hash;
}

void pile_jolt_destroy(void *subject)
{
    delete static_cast<Pile *>(subject);
}
