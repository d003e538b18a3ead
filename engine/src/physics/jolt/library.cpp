#include <Jolt/Jolt.h>

#include "physics/jolt/library.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/RegisterTypes.h>
#include <cstdlib>

// Jolt would write through the null pointer, which WebAssembly allows.
static void *or_abort(void *block, size_t size)
{
    if (!block && size) abort();
    return block;
}

bool sg_jolt::start_jolt()
{
    if (JPH::Factory::sInstance) return false;
    JPH::RegisterDefaultAllocator();
    static const JPH::AlignedAllocateFunction aligned = JPH::AlignedAllocate;
    JPH::Allocate = [](size_t size) { return or_abort(malloc(size), size); };
    JPH::Reallocate = [](void *block, size_t, size_t size) { return or_abort(realloc(block, size), size); };
    JPH::AlignedAllocate = [](size_t size, size_t alignment) {
        return or_abort(aligned(size, alignment), size);
    };
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    return true;
}

bool sg_jolt::has_room(uint64_t bytes)
{
    void *volatile block = bytes <= SIZE_MAX ? malloc(static_cast<size_t>(bytes)) : nullptr;
    const bool found = block != nullptr;
    free(block);
    return found;
}
