// Where two surfaces meet, such as flush floor tiles or a ramp and its landing, each still has an edge and
// perhaps a buried side. A body sliding across would catch on them, so those hits are found and left out.
#ifndef SG_PHYSICS_JOLT_INTERNAL_EDGES_HPP
#define SG_PHYSICS_JOLT_INTERNAL_EDGES_HPP

#include "physics/jolt/world.hpp"

#include <Jolt/Physics/Collision/CollideShape.h>

namespace sg_jolt
{

// Judges hits by the static and kinematic faces that a body lies against. Points count from `origin`, which
// is the body's centre of mass.
class EdgeFilter
{
  public:
    EdgeFilter(const World &world, const Body &body, Vec3Arg origin, QuatArg rotation)
        : world(world), body(body), origin(origin), rotation(rotation)
    {
    }
    // Saves looking at `other` again. Its hits must come from the same pose, and outlive the filter.
    void reuse(const Body &other, const Array<CollideShapeResult> &hits)
    {
        known_body = &other;
        known_hits = &hits;
    }
    // The normal that a hit should have, out of what was hit. Zero if the hit is on an internal edge.
    Vec3 normal_for(const CollideShapeResult &hit);

  private:
    struct Support {
        Vec3 normal;
        float agreement; // the cosine between `normal` and that of the contact
        float depth;
        Shape::SupportingFace face;
    };
    void add_support(const CollideShapeResult &hit);
    void find_supports();

    const World &world;
    const Body &body;
    Vec3 origin;
    Quat rotation;
    const Body *known_body = nullptr;
    const Array<CollideShapeResult> *known_hits = nullptr;
    bool searched = false;
    Array<Support> supports;
};

// Jolt's test of two bodies, through the filter. `other` is not dynamic.
void collide_without_internal_edges(const World &world, const Body &body, const Body &other,
                                    Mat44Arg transform, Mat44Arg other_transform,
                                    const CollideShapeSettings &settings, CollideShapeCollector &collector);

} // namespace sg_jolt

#endif
