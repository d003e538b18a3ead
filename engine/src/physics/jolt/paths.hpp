// The ways that bodies have moved in a step, and a tree to search them by.
#ifndef SG_PHYSICS_JOLT_PATHS_HPP
#define SG_PHYSICS_JOLT_PATHS_HPP

#include <Jolt/Jolt.h>

#include <Jolt/Core/QuickSort.h>
#include <Jolt/Physics/Body/Body.h>
#include <utility>

namespace sg_jolt
{

using namespace JPH;

constexpr uint32_t NO_PATH = UINT32_MAX;

// A body's centre of mass over one substep, or a character's over the whole step.
struct Path {
    Vec3 start, end, start_velocity;
    Quat start_rotation;
    BodyID id;
    float from, to;    // as shares of the step
    uint32_t previous; // the same body's path before this one
    bool woken;        // the body was asleep when the step began
};

inline Path still_path(const Body &body)
{
    const Vec3 at = body.GetCenterOfMassPosition();
    return {at, at, body.GetLinearVelocity(), body.GetRotation(), body.GetID(), 0, 1, NO_PATH, false};
}

struct Paths {
    uint32_t latest_of(const Body &body) const
    {
        return latest[body.GetID().GetIndex()];
    }
    void add(Path path, float from, float to, bool woken)
    {
        path.from = from;
        path.to = to;
        path.woken = woken;
        path.previous = std::exchange(latest[path.id.GetIndex()], static_cast<uint32_t>(all.size()));
        all.push_back(path);
    }
    void clear()
    {
        for (const Path &path : all) latest[path.id.GetIndex()] = NO_PATH;
        all.clear();
    }

    Array<Path> all;
    Array<uint32_t> latest; // by body index
};

// The box around a body as it is now, drawn back by `travel`.
inline AABox swept_bounds(AABox bounds, Vec3Arg travel)
{
    bounds.Encapsulate(AABox(bounds.mMin - travel, bounds.mMax - travel));
    return bounds;
}

// The boxes that fast bodies have swept. Jolt's broad phase knows only where they ended.
class SweptTree
{
  public:
    void clear()
    {
        nodes.clear();
    }
    void add(BodyID id, const AABox &bounds)
    {
        nodes.push_back({bounds, bounds, id});
    }
    void build()
    {
        build(0, nodes.size());
    }
    // Appends in no fixed order.
    void find(const AABox &bounds, Array<BodyID> &found) const
    {
        find(0, nodes.size(), bounds, found);
    }

  private:
    // The middle of a range is the root of its two halves.
    struct Node {
        AABox own, subtree;
        BodyID id;
    };

    void build(size_t low, size_t high)
    {
        if (low == high) return;
        AABox subtree;
        for (size_t i = low; i < high; i++) subtree.Encapsulate(nodes[i].own);
        const auto axis = static_cast<uint>(subtree.GetSize().GetHighestComponentIndex());
        const size_t middle = (low + high) / 2;
        std::nth_element(
            nodes.begin() + low, nodes.begin() + middle, nodes.begin() + high,
            [axis](const Node &a, const Node &b) { return a.own.mMin[axis] < b.own.mMin[axis]; });
        nodes[middle].subtree = subtree;
        build(low, middle);
        build(middle + 1, high);
    }

    void find(size_t low, size_t high, const AABox &bounds, Array<BodyID> &found) const
    {
        const size_t middle = (low + high) / 2;
        if (low == high || !nodes[middle].subtree.Overlaps(bounds)) return;
        if (nodes[middle].own.Overlaps(bounds)) found.push_back(nodes[middle].id);
        find(low, middle, bounds, found);
        find(middle + 1, high, bounds, found);
    }

    Array<Node> nodes;
};

inline void sort_unique(Array<BodyID> &ids)
{
    QuickSort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

} // namespace sg_jolt

#endif
