// Characters, as the rest of the adapter sees them.
#ifndef SG_PHYSICS_JOLT_CHARACTERS_HPP
#define SG_PHYSICS_JOLT_CHARACTERS_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

void add_character(World &world, const sg_seam_body &body);

} // namespace sg_jolt

#endif
