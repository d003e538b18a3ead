#include <Jolt/Jolt.h>

#include "physics/jolt/library.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/Shape/TriangleShape.h>
#include <Jolt/RegisterTypes.h>
#include <cstdlib>

// Jolt would write through the null pointer, which WebAssembly allows.
static void *or_abort(void *block, size_t size)
{
    if (!block && size) abort();
    return block;
}

#ifdef __EMSCRIPTEN__
// Only the shapes that the adapter makes, in the order of RegisterTypes, so that no page downloads the rest.
static void register_types()
{
    using namespace JPH;
    CollisionDispatch::sInit();
    CompoundShape::sRegister();
    ConvexShape::sRegister();
    StaticCompoundShape::sRegister();
    TriangleShape::sRegister();
    SphereShape::sRegister();
    BoxShape::sRegister();
    CapsuleShape::sRegister();
    CylinderShape::sRegister();
    MeshShape::sRegister();
    ConvexHullShape::sRegister();
    RotatedTranslatedShape::sRegister();
    EmptyShape::sRegister();
    PhysicsMaterial::sDefault = new PhysicsMaterial;
}
#else
// The host program may use the rest of Jolt.
static void register_types()
{
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
}
#endif

static bool start_once()
{
    if (JPH::Factory::sInstance) return false;
    JPH::RegisterDefaultAllocator();
    static const JPH::AlignedAllocateFunction aligned = JPH::AlignedAllocate;
    JPH::Allocate = [](size_t size) { return or_abort(malloc(size), size); };
    JPH::Reallocate = [](void *block, size_t, size_t size) { return or_abort(realloc(block, size), size); };
    JPH::AlignedAllocate = [](size_t size, size_t alignment) {
        return or_abort(aligned(size, alignment), size);
    };
    register_types();
    return true;
}

void sg_jolt::start_jolt()
{
    [[maybe_unused]] static const bool started = start_once();
}

bool sg_jolt::has_memory(uint64_t bytes)
{
    void *volatile block = bytes <= SIZE_MAX ? malloc(static_cast<size_t>(bytes)) : nullptr;
    const bool found = block != nullptr;
    free(block);
    return found;
}
