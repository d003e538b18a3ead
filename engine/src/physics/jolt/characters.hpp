// Characters, as the rest of the adapter sees them.
#ifndef SG_PHYSICS_JOLT_CHARACTERS_HPP
#define SG_PHYSICS_JOLT_CHARACTERS_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

void add_character(World &world, const sg_seam_body &body);
void place_character(World &world, CharacterVirtual &character, Vec3Arg feet);
// Moves those whose turn is before the bodies' step, or with `late` after it.
void move_walkers(World &world, float dt, sg_seam_walker *walkers, uint32_t count, bool late);

} // namespace sg_jolt

#endif
