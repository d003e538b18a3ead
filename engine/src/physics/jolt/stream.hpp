// Jolt's saved state as bytes.
#ifndef SG_PHYSICS_JOLT_STREAM_HPP
#define SG_PHYSICS_JOLT_STREAM_HPP

#include "physics/jolt/world.hpp"

namespace sg_jolt
{

// Jolt moves a few bytes at a time, so the common case stays inline.
struct Stream final : StateRecorder {
    explicit Stream(sage_writer bytes) : bytes(bytes) {}
    void WriteBytes(const void *data, size_t size) override
    {
        if (size >= bytes.capacity - bytes.size) return sage_write_bytes(&bytes, data, size);
        memcpy(bytes.data + bytes.size, data, size);
        bytes.size += size;
    }
    void ReadBytes(void *data, size_t size) override
    {
        if (size > bytes.size - position) {
            bytes.failed = true;
            memset(data, 0, size);
            return;
        }
        memcpy(data, bytes.data + position, size);
        position += size;
    }
    bool IsEOF() const override
    {
        return bytes.failed;
    }
    bool IsFailed() const override
    {
        return bytes.failed;
    }

    sage_writer bytes;
    size_t position = 0;
};

// Replaces what `state` holds. False if there is no memory.
bool save(World &world, sage_writer &state);
bool restore(World &world, const sage_writer &state);
// The first saves little more than what has changed, and the second, which is seldom needed, fills in the
// rest.
bool save_before_update(World &world);
const sage_writer &state_before_update(World &world);

} // namespace sg_jolt

#endif
