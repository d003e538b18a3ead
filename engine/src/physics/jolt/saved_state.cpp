// Saving and restoring a world.
#include "physics/jolt/world.hpp"

using namespace sg_jolt;

namespace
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

} // namespace

bool sg_seam_save(sg_seam *seam, sage_writer *state)
{
    state->size = 0;
    state->failed = false;
    Stream stream(*state);
    seam->system.SaveState(stream, EStateRecorderState::All, &seam->level_filter);
    for (const auto &[index, character] : seam->characters) character->SaveState(stream);
    *state = stream.bytes;
    return !stream.IsFailed();
}

bool sg_seam_restore(sg_seam *seam, const sage_writer *state)
{
    Stream stream(*state);
    if (!seam->system.RestoreState(stream)) return false;
    for (const auto &[index, character] : seam->characters) character->RestoreState(stream);
    return !stream.IsFailed() && stream.position == state->size;
}
