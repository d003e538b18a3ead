// Saving and restoring a world.
#include "physics/jolt/stream.hpp"

using namespace sg_jolt;

bool sg_jolt::save(World &world, sage_writer &state)
{
    state.size = 0;
    state.failed = false;
    Stream stream(state);
    world.system.SaveState(stream, EStateRecorderState::All, &world.level_filter);
    for (const auto &[index, character] : world.characters) character->SaveState(stream);
    world.listener.stacks.save(stream);
    state = stream.bytes;
    return !stream.IsFailed();
}

bool sg_jolt::restore(World &world, const sage_writer &state)
{
    Stream stream(state);
    if (!world.system.RestoreState(stream)) return false;
    for (const auto &[index, character] : world.characters) character->RestoreState(stream);
    world.listener.stacks.restore(stream);
    return !stream.IsFailed() && stream.position == state.size;
}

bool sg_seam_save(sg_seam *seam, sage_writer *state)
{
    return save(*seam, *state);
}

bool sg_seam_restore(sg_seam *seam, const sage_writer *state)
{
    // Nothing is known of how crowded the restored world is.
    seam->restored = true;
    return restore(*seam, *state);
}
