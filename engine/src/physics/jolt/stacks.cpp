#include "physics/jolt/stacks.hpp"

using namespace sg_jolt;

namespace
{

constexpr uint32_t STEADY_HEIGHT = 5, GREATEST_HEIGHT = 16;
// A body that stands on several is braced, and starts a new stack.
constexpr uint32_t SEVERAL = UINT32_MAX;
// The cosine of 10 degrees.
constexpr float LEVEL = 0.985F;

} // namespace

void Stacks::init(uint32_t max_bodies, Vec3Arg gravity)
{
    up = -gravity.NormalizedOr(Vec3::sZero());
    below = std::make_unique<std::atomic<uint32_t>[]>(max_bodies);
}

void Stacks::note_contact(const Body &a, const Body &b, Vec3Arg normal)
{
    const float rise = up.Dot(normal);
    if (abs(rise) < LEVEL) return;
    const Body &upper = rise > 0 ? b : a, &lower = rise > 0 ? a : b;
    // A neighbour's corner, as in a block of crates, carries nothing.
    const Vec3 center = upper.GetCenterOfMassPosition();
    const Vec3 foot = center - up * up.Dot(center - lower.GetCenterOfMassPosition());
    if (!lower.GetWorldSpaceBounds().Contains(foot)) return;

    std::atomic<uint32_t> &link = below[upper.GetID().GetIndex()];
    const uint32_t mine = lower.GetID().GetIndex() + 1;
    uint32_t found = 0;
    if (!link.compare_exchange_strong(found, mine, std::memory_order_relaxed) && found != mine)
        link.store(SEVERAL, std::memory_order_relaxed);
}

void Stacks::set_iterations(PhysicsSystem &system, bool raised) const
{
    const uint usual = system.GetPhysicsSettings().mNumVelocitySteps;
    for (const StackedBody &stacked : high) {
        Body *body = system.GetBodyLockInterfaceNoLock().TryGetBody(stacked.id);
        if (body && body->IsDynamic())
            body->GetMotionProperties()->SetNumVelocityStepsOverride(
                raised ? usual * Square(min(stacked.height, GREATEST_HEIGHT)) / Square(STEADY_HEIGHT) : 0);
    }
}

void Stacks::before_update(PhysicsSystem &system) const
{
    set_iterations(system, true);
}

uint32_t Stacks::height_of(BodyID id) const
{
    uint32_t height = 1;
    for (uint32_t link = below[id.GetIndex()].load(std::memory_order_relaxed);
         link && link != SEVERAL && height < GREATEST_HEIGHT;
         link = below[link - 1].load(std::memory_order_relaxed))
        height++;
    return height;
}

void Stacks::after_update(PhysicsSystem &system, const Path *paths, const Path *end)
{
    set_iterations(system, false);
    // A stack that sleeps keeps its height for when it wakes.
    const auto is_stale = [&](const StackedBody &stacked) {
        const Body *body = system.GetBodyLockInterfaceNoLock().TryGetBody(stacked.id);
        return !body || body->IsActive() || below[stacked.id.GetIndex()].load(std::memory_order_relaxed) != 0;
    };
    high.erase(std::remove_if(high.begin(), high.end(), is_stale), high.end());
    for (const Path *path = paths; path < end; path++)
        if (const uint32_t height = height_of(path->id); height > STEADY_HEIGHT)
            high.push_back({path->id, height});
    QuickSort(high.begin(), high.end(),
              [](const StackedBody &a, const StackedBody &b) { return a.id < b.id; });
}

void Stacks::save(StateRecorder &stream) const
{
    stream.Write(static_cast<uint32_t>(high.size()));
    for (const StackedBody &stacked : high) stream.Write(stacked);
}

void Stacks::restore(StateRecorder &stream)
{
    uint32_t count = 0;
    stream.Read(count);
    high.resize(count);
    for (StackedBody &stacked : high) stream.Read(stacked);
}
