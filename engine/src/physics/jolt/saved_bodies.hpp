// Where each body is in the latest saved state, and which may have changed since.
#ifndef SG_PHYSICS_JOLT_SAVED_BODIES_HPP
#define SG_PHYSICS_JOLT_SAVED_BODIES_HPP

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/BodyID.h>

namespace sg_jolt
{

using namespace JPH;

struct SavedBodies {
    struct Record {
        BodyID id; // invalid if the index has no body
        uint32_t start, end;
        bool changed;
    };

    // For whatever changes a body and may leave it asleep. Those that are awake need no note.
    void note(BodyID id)
    {
        if (known && id.GetIndex() >= first_index) note_at(id.GetIndex() - first_index);
    }
    void note_at(uint32_t at)
    {
        if (records[at].changed) return;
        records[at].changed = true;
        changed.push_back(at);
    }
    void clear_notes()
    {
        for (const uint32_t at : changed) records[at].changed = false;
        changed.clear();
    }

    bool known = false; // false once a body has come or gone
    uint32_t first_index = 0, end = 0;
    Array<Record> records; // by body index, from `first_index`
    Array<uint32_t> changed;
};

} // namespace sg_jolt

#endif
