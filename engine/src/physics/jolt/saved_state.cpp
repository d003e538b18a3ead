// Saving and restoring a world: all of it, or only the bodies that differ from a state kept from last time.
#include "physics/jolt/stream.hpp"

using namespace sg_jolt;

namespace
{

using Record = SavedBodies::Record;

// Sizes in Jolt's layout, which jolt_state.c spells out. A body's record starts with its id.
constexpr uint32_t GLOBALS_END = 17, HEAD_SIZE = 21, ID_SIZE = 4, STATIC_SIZE = 33, MOVING_SIZE = 134;
constexpr EStateRecorderState TAIL = EStateRecorderState::Contacts | EStateRecorderState::Constraints;

void save_own(const World &world, Stream &stream)
{
    for (const auto &[index, character] : world.characters) character->SaveState(stream);
    world.listener.stacks.save(stream);
}

bool restore_own(World &world, Stream &stream)
{
    for (const auto &[index, character] : world.characters) character->RestoreState(stream);
    world.listener.stacks.restore(stream);
    return !stream.IsFailed() && stream.position == stream.bytes.size;
}

void find_records(World &world)
{
    SavedBodies &saved = world.saved;
    saved.records.clear();
    saved.changed.clear();
    saved.first_index = world.desc.level_bodies;
    saved.end = HEAD_SIZE;
    BodyIDVector ids;
    world.system.GetBodies(ids); // in order of index
    for (const BodyID id : ids) {
        if (id.GetIndex() < saved.first_index) continue;
        const uint32_t start = saved.end;
        while (saved.records.size() < id.GetIndex() - saved.first_index)
            saved.records.push_back({BodyID(), start, start, false});
        saved.end += world.body(id).IsStatic() ? STATIC_SIZE : MOVING_SIZE;
        saved.records.push_back({id, start, saved.end, false});
    }
    saved.known = true;
}

// Jolt goes through all bodies faster than we go through most of them.
bool is_mostly_changed(const World &world)
{
    const size_t awake = world.system.GetNumActiveBodies(EBodyType::RigidBody);
    return !world.saved.known || 2 * max(awake, world.saved.changed.size()) > world.saved.records.size();
}

void note_moving(World &world)
{
    const BodyID *awake = world.system.GetActiveBodiesUnsafe(EBodyType::RigidBody);
    for (uint32_t i = world.system.GetNumActiveBodies(EBodyType::RigidBody); i--;) world.saved.note(awake[i]);
    for (const auto &[index, character] : world.characters) world.saved.note(character->GetInnerBodyID());
}

// The state and the world agree from here on, if `succeeded`.
bool finish(World &world, bool succeeded)
{
    if (!succeeded)
        world.saved.known = false;
    else if (world.saved.known)
        world.saved.clear_notes();
    else
        find_records(world);
    return succeeded;
}

// Jolt puts a byte before the parts that says which they are, so it borrows the one before `offset`.
void save_parts(const World &world, Stream &stream, size_t offset, EStateRecorderState parts)
{
    const uint8_t borrowed = stream.bytes.data[offset - 1];
    stream.bytes.size = offset - 1;
    world.system.SaveState(stream, parts, &world.level_filter);
    stream.bytes.data[offset - 1] = borrowed;
}

bool restore_parts(World &world, Stream &stream, size_t offset, EStateRecorderState parts)
{
    const uint8_t borrowed = std::exchange(stream.bytes.data[offset - 1], static_cast<uint8_t>(parts));
    stream.position = offset - 1;
    const bool restored = world.system.RestoreState(stream);
    stream.bytes.data[offset - 1] = borrowed;
    return restored;
}

// Writes each part at its place in a whole state, and lists those places.
bool save_changed(World &world, sage_writer &state)
{
    note_moving(world);
    Stream stream(state);
    save_parts(world, stream, 1, EStateRecorderState::Global);
    world.spans.push_back({1, GLOBALS_END});
    for (const uint32_t at : world.saved.changed) {
        const Record &record = world.saved.records[at];
        stream.bytes.size = record.start + ID_SIZE;
        world.system.SaveBodyState(world.body(record.id), stream);
        world.spans.push_back({record.start + ID_SIZE, record.end});
    }
    save_parts(world, stream, world.saved.end, TAIL);
    save_own(world, stream);
    state = stream.bytes;
    world.spans.push_back({world.saved.end, state.size});
    return !stream.IsFailed();
}

bool restore_changed(World &world, sage_writer &state)
{
    note_moving(world);
    Stream stream(state);
    if (state.size < world.saved.end || !restore_parts(world, stream, 1, EStateRecorderState::Global))
        return false;
    for (const uint32_t at : world.saved.changed) {
        const Record &record = world.saved.records[at];
        stream.position = record.start + ID_SIZE;
        world.system.RestoreBodyState(*world.system.GetBodyLockInterfaceNoLock().TryGetBody(record.id),
                                      stream);
    }
    return restore_parts(world, stream, world.saved.end, TAIL) && restore_own(world, stream);
}

} // namespace

bool sg_jolt::save(World &world, sage_writer &state)
{
    state.size = 0;
    state.failed = false;
    Stream stream(state);
    world.system.SaveState(stream, EStateRecorderState::All, &world.level_filter);
    save_own(world, stream);
    state = stream.bytes;
    return !stream.IsFailed();
}

bool sg_jolt::restore(World &world, const sage_writer &state)
{
    Stream stream(state);
    return world.system.RestoreState(stream) && restore_own(world, stream);
}

bool sg_jolt::save_before_update(World &world)
{
    sage_writer &state = world.before_update;
    world.spans.clear();
    if (is_mostly_changed(world)) return save(world, state);
    state.size = 0;
    state.failed = false;
    if (state.capacity < world.kept->size) sage_write_bytes(&state, world.kept->data, world.kept->size);
    return !state.failed && save_changed(world, state);
}

const sage_writer &sg_jolt::state_before_update(World &world)
{
    QuickSort(world.spans.begin(), world.spans.end(),
              [](const sg_seam_span &a, const sg_seam_span &b) { return a.start < b.start; });
    size_t at = 0;
    for (const sg_seam_span &span : world.spans) {
        memcpy(world.before_update.data + at, world.kept->data + at, span.start - at);
        at = span.end;
    }
    return world.before_update;
}

bool sg_seam_save(sg_seam *seam, sage_writer *state)
{
    return save(*seam, *state);
}

bool sg_seam_restore(sg_seam *seam, const sage_writer *state)
{
    // Nothing is known of how crowded the restored world is.
    seam->restored = true;
    seam->saved.known = false;
    return restore(*seam, *state);
}

const sg_seam_span *sg_seam_save_kept(sg_seam *seam, sage_writer *kept, uint32_t *count)
{
    seam->kept = kept;
    seam->spans.clear();
    const bool whole = is_mostly_changed(*seam);
    const bool saved = whole ? save(*seam, *kept) : save_changed(*seam, *kept);
    if (whole) seam->spans.push_back({0, kept->size});
    *count = static_cast<uint32_t>(seam->spans.size());
    return finish(*seam, saved) ? seam->spans.data() : nullptr;
}

void sg_seam_edit_kept(sg_seam *seam, sage_writer *kept, size_t offset, const uint8_t *bytes, size_t size)
{
    SavedBodies &saved = seam->saved;
    if (!is_mostly_changed(*seam)) {
        const Record *first = saved.records.data(), *last = first + saved.records.size();
        const Record *record =
            std::partition_point(first, last, [&](const Record &before) { return before.end <= offset; });
        for (; record < last && record->start < offset + size; record++) {
            const size_t start = max<size_t>(record->start, offset),
                         end = min<size_t>(record->end, offset + size);
            if (memcmp(kept->data + start, bytes + (start - offset), end - start) != 0)
                saved.note_at(static_cast<uint32_t>(record - first));
        }
    }
    memcpy(kept->data + offset, bytes, size);
}

bool sg_seam_restore_kept(sg_seam *seam, sage_writer *kept)
{
    seam->kept = kept;
    seam->restored = true;
    return finish(*seam, is_mostly_changed(*seam) ? restore(*seam, *kept) : restore_changed(*seam, *kept));
}

bool sg_seam_check_kept(sg_seam *seam, const sage_writer *kept)
{
    if (!seam->saved.known) return true;
    for (const Record &record : seam->saved.records) {
        if (record.id.IsInvalid() || record.changed) continue;
        const Body &body = seam->body(record.id);
        if (body.IsActive() || is_character(body)) continue;
        uint8_t bytes[2 * MOVING_SIZE];
        sage_writer room{};
        room.data = bytes;
        room.capacity = sizeof bytes;
        Stream stream(room);
        stream.Write(record.id);
        seam->system.SaveBodyState(body, stream);
        if (stream.bytes.size != record.end - record.start ||
            memcmp(kept->data + record.start, bytes, stream.bytes.size) != 0)
            return false;
    }
    return true;
}
