// What the rest of the adapter needs of constraints.
#ifndef SG_PHYSICS_JOLT_JOINTS_HPP
#define SG_PHYSICS_JOLT_JOINTS_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

// Gives a new PhysicsSystem, with the same body ids as the old, the constraints of `joint_records`.
// The old constraints are dropped without a look at their bodies, which are gone.
void remake_joints(World &world);

} // namespace sg_jolt

#endif
