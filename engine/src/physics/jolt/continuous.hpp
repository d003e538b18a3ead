// Continuous collision. Jolt looks for contacts only where a step begins, so afterwards each fast body is
// taken back to the first thing in its path, and the next step finds a contact there.
//
// Jolt's own LinearCast is not used. It breaks ties by the order of the broad phase, which a restore changes;
// it catches on internal edges; and it lets a kinematic body pass through others, or press them through a
// floor.
#ifndef SG_PHYSICS_JOLT_CONTINUOUS_HPP
#define SG_PHYSICS_JOLT_CONTINUOUS_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

// A body that moves less than this share of its inner radius in a step cannot pass through anything.
constexpr float SAFE_TRAVEL = 0.5F;
// Unless it is already sunk deeper than this share.
constexpr float SAFE_DEPTH = 0.25F;

// Corrects the bodies and their paths. Those of the latest substep start at `first_path`.
void stop_fast_bodies(World &world, size_t first_path, float dt);

} // namespace sg_jolt

#endif
