// Jolt fixes its capacity for contacts when a system is made, and drops what does not fit. So a world starts
// small, and its system is made again, with the same bodies and state, whenever it needs more. The
// capacity changes no result.
#ifndef SG_PHYSICS_JOLT_CAPACITY_HPP
#define SG_PHYSICS_JOLT_CAPACITY_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

// Each is false, with nothing changed, if there is no memory.
bool open_system(World &world);
// Makes room for the contacts that the next step is likely to have, or as many as the limit allows.
bool reserve_for_step(World &world);
// Whether the next step could still run out, as when many bodies have been put in one place.
bool may_run_out(const World &world);
// Doubles the capacity, and goes back to `state`. Also false at the limit.
bool grow_and_restore(World &world, const sage_writer &state);

} // namespace sg_jolt

#endif
