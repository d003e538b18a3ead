// Jolt's ten solver iterations hold a stack of five. A taller one sways and falls, since the iterations that
// it needs grow with the square of its height. So each step measures the stacks for the next.
#ifndef SG_PHYSICS_JOLT_STACKS_HPP
#define SG_PHYSICS_JOLT_STACKS_HPP

#include "physics/jolt/paths.hpp"

#include <Jolt/Physics/PhysicsSystem.h>
#include <memory>

namespace sg_jolt
{

class Stacks
{
  public:
    void init(uint32_t max_bodies, Vec3Arg gravity);
    // For two dynamic bodies, on any thread. The normal points at `b`.
    void note_contact(const Body &a, const Body &b, Vec3Arg normal);
    void before_update(PhysicsSystem &system) const;
    // The paths are those of the bodies that were awake.
    void after_update(PhysicsSystem &system, const Path *paths, const Path *end);
    void forget(uint32_t index)
    {
        below[index].store(0, std::memory_order_relaxed);
    }
    void save(StateRecorder &stream) const;
    void restore(StateRecorder &stream);

  private:
    struct StackedBody {
        BodyID id;
        uint32_t height;
    };
    void set_iterations(PhysicsSystem &system, bool raised) const;
    uint32_t height_of(BodyID id) const;

    Vec3 up;
    // By body index: the index of the one body that it stands on, plus one. All zero between updates.
    std::unique_ptr<std::atomic<uint32_t>[]> below;
    Array<StackedBody> high; // in order of id
};

} // namespace sg_jolt

#endif
