#include "physics/jolt/capacity.hpp"

#include "physics/jolt/joints.hpp"
#include "physics/jolt/library.hpp"
#include "physics/jolt/stream.hpp"

#include <Jolt/Physics/Body/BodyCreationSettings.h>

using namespace sg_jolt;

namespace
{

constexpr uint64_t FIRST_CAPACITY = 4096;
// A sleeping pile wakes all at once, and a box packed among others has 13.
constexpr uint64_t CONTACTS_PER_BODY = 14;
// Pairs whose bounds overlap share the cache with contacts, at a quarter of the size.
constexpr uint32_t PAIRS_PER_CONTACT = 2, SPARE_PAIRS = 400;
// Roughly what Jolt takes. Little of it is ever touched.
constexpr uint64_t BYTES_PER_BODY = 200, CACHE_BYTES_PER_CONTACT = 600;
constexpr uint64_t TEMP_BYTES = 1 << 20, TEMP_BYTES_PER_BODY = 200, TEMP_BYTES_PER_CONTACT = 900;
// Searching around one body takes about as long as saving this many.
constexpr uint64_t SAVES_PER_SEARCH = 8;
// The least that a contact takes in a saved state.
constexpr size_t SAVED_BYTES_PER_CONTACT = 64;

uint64_t temp_bytes(const World &world, uint64_t capacity)
{
    return min(TEMP_BYTES + world.desc.max_bodies * TEMP_BYTES_PER_BODY + capacity * TEMP_BYTES_PER_CONTACT,
               uint64_t{UINT32_MAX});
}

bool has_memory_for(const World &world, uint64_t capacity)
{
    return has_memory(temp_bytes(world, capacity) + world.desc.max_bodies * BYTES_PER_BODY +
                      capacity * CACHE_BYTES_PER_CONTACT);
}

void start_system(World &world, uint64_t capacity)
{
    world.capacity = static_cast<uint32_t>(capacity);
    std::destroy_at(&world.temp);
    new (&world.temp) TempAllocatorImplWithMallocFallback(static_cast<uint>(temp_bytes(world, capacity)));
    world.system.Init(world.desc.max_bodies, 0, world.capacity * PAIRS_PER_CONTACT + SPARE_PAIRS,
                      world.capacity, world.layers, world.layers, world.layers);
    PhysicsSettings settings;
    settings.mPenetrationSlop = 0.01F;           // more would swallow a marble, and less keeps planks rocking
    settings.mMinVelocityForRestitution = 0.01F; // contacts.cpp raises it against gravity
    world.system.SetPhysicsSettings(settings);
    world.system.SetGravity(in(world.desc.gravity));
    world.system.SetContactListener(&world.listener);
    world.system.SetBodyActivationListener(&world.waking);
    take_over_narrow_phase(world);
}

struct BodyCopy {
    BodyID id;
    BodyCreationSettings settings;
    // Making a body works these out again, to other bits.
    float inverse_mass;
    Vec3 inverse_inertia;
    Quat inertia_rotation;
};

BodyCopy copy_of(const Body &body)
{
    BodyCopy copy{body.GetID(), body.GetBodyCreationSettings(), 0, Vec3::sZero(), Quat::sIdentity()};
    copy.settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(Vec3::sOne(), 1);
    if (body.IsDynamic()) {
        const MotionProperties &motion = *body.GetMotionProperties();
        copy.inverse_mass = motion.GetInverseMass();
        copy.inverse_inertia = motion.GetInverseInertiaDiagonal();
        copy.inertia_rotation = motion.GetInertiaRotation();
    }
    return copy;
}

void make_again(World &world, const BodyCopy &copy)
{
    Body &body = *world.bodies().CreateBodyWithID(copy.id, copy.settings);
    if (!body.IsDynamic()) return;
    body.GetMotionProperties()->SetInverseMass(copy.inverse_mass);
    body.GetMotionProperties()->SetInverseInertia(copy.inverse_inertia, copy.inertia_rotation);
}

bool resize(World &world, uint64_t capacity, const sage_writer &state)
{
    // `state` leaves out the level, whose places must keep their bits too.
    Stream places({});
    world.system.SaveState(places, EStateRecorderState::Bodies);
    const bool possible = !places.IsFailed() && has_memory_for(world, capacity);
    if (possible) {
        BodyIDVector ids;
        world.system.GetBodies(ids);
        Array<BodyCopy> copies;
        for (const BodyID id : ids) copies.push_back(copy_of(world.body(id)));
        // In place, since characters point at it.
        std::destroy_at(&world.system);
        new (&world.system) PhysicsSystem;
        start_system(world, capacity);
        for (const BodyCopy &copy : copies) make_again(world, copy);
        const int count = static_cast<int>(ids.size());
        world.bodies().AddBodiesFinalize(
            ids.data(), count, world.bodies().AddBodiesPrepare(ids.data(), count), EActivation::DontActivate);
        remake_joints(world);
        world.system.RestoreState(places);
        restore(world, state);
        for (const BodyID id : world.forgotten) world.bodies().InvalidateContactCache(id);
    }
    sage_writer_free(&places.bytes);
    return possible;
}

bool reserve(World &world, uint64_t wanted)
{
    if (wanted <= world.capacity || world.capacity == world.desc.max_contacts) return true;
    const uint64_t capacity =
        min(max(wanted, uint64_t{world.capacity} * 3 / 2), uint64_t{world.desc.max_contacts});
    sage_writer state{};
    const bool grown =
        has_memory_for(world, capacity) && save(world, state) && resize(world, capacity, state);
    sage_writer_free(&state);
    return grown;
}

uint64_t likely_contacts(const World &world)
{
    return max(world.moving_bodies * CONTACTS_PER_BODY, uint64_t{world.contacts_in_use} * 3);
}

} // namespace

bool sg_jolt::open_system(World &world)
{
    const uint64_t capacity = min(FIRST_CAPACITY, uint64_t{world.desc.max_contacts});
    if (!has_memory_for(world, capacity)) return false;
    start_system(world, capacity);
    return true;
}

bool sg_jolt::reserve_for_step(World &world)
{
    return reserve(world, likely_contacts(world));
}

bool sg_jolt::may_run_out(const World &world)
{
    if (world.capacity == world.desc.max_contacts) return false;
    if (likely_contacts(world) > world.capacity) return true;
    // Each body that has been put somewhere may overlap every other.
    const uint64_t bodies = world.system.GetNumBodies(),
                   placed = world.restored ? bodies : world.placed.size();
    if (placed * bodies <= world.capacity / 2) return false;
    if (placed * SAVES_PER_SEARCH > world.moving_bodies) return true;
    uint64_t overlaps = 0;
    BodyIDVector near;
    for (const BodyID id : world.placed) {
        const Body *body = world.system.GetBodyLockInterfaceNoLock().TryGetBody(id);
        if (!body) continue;
        world.find_bodies(body->GetWorldSpaceBounds(), ANY_LAYER, near);
        overlaps += near.size();
    }
    return overlaps > world.capacity / 4;
}

bool sg_jolt::grow_and_restore(World &world, const sage_writer &state)
{
    return world.capacity < world.desc.max_contacts &&
           resize(world, min(uint64_t{world.capacity} * 2, uint64_t{world.desc.max_contacts}), state);
}

bool sg_seam_reserve(sg_seam *seam, size_t size)
{
    return reserve(*seam, size / SAVED_BYTES_PER_CONTACT);
}
