// What Jolt has one of in a process: its allocator and its registry of types.
#ifndef SG_PHYSICS_JOLT_LIBRARY_HPP
#define SG_PHYSICS_JOLT_LIBRARY_HPP

#include <cstdint>

namespace sg_jolt
{

// Does nothing if it, or the host program, has started Jolt already.
void start_jolt();
// Jolt cannot survive a failed allocation, so ask this before a large one.
bool has_memory(uint64_t bytes);

} // namespace sg_jolt

#endif
