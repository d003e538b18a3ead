#include "physics/jolt/assemblies.hpp"

#include "physics/jolt/world.hpp"

#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>

using namespace sg_jolt;

namespace
{

// Strain is how far a body's burden would move it in a step, or how far its joint has opened, as a share of
// its length. Up to this much, Jolt's own solver holds a joint within a few hundredths of that length.
constexpr float MOST_STRAIN = 0.05F;
// Jolt's solver overshoots as it takes up a load, so it gets the joints back only well below that.
constexpr float RELIEVED_STRAIN = MOST_STRAIN / 3;
// Light bodies pass on a torque far worse than a force.
constexpr float BENDING_STRAIN = 5;
// In metres a second. Slower things are left to wake an assembly by touching it.
constexpr float STRIKING_SPEED = 1;
// For contacts on strained bodies, and for joints too densely meshed to solve directly.
constexpr float ITERATIONS_PER_STRAIN = 200, MOST_DIRECT_ITERATIONS = 40, MOST_ITERATIONS = 255;
// The share of a heavy neighbour's mass, and of a joint's load, that contacts take a member to have.
constexpr float SHARE_OF_NEIGHBOUR = 0.1F, SHARE_OF_LOAD = 0.1F;
// In m/s^2, to compare forces with masses in any gravity.
constexpr float USUAL_ACCELERATION = 10;
constexpr size_t BODIES_PER_SEARCH = 16;
constexpr uint DIRECT_POSITION_ITERATIONS = 6;
// In metres or radians a second. A motor that gains less, and less than half its target, has stalled.
constexpr float STALLED = 2e-4F;

uint32_t root_of(Array<uint32_t> &parents, uint32_t joint)
{
    while (parents[joint] != joint) joint = parents[joint] = parents[parents[joint]];
    return joint;
}

bool is_awake(const World &world, const Assembly &assembly)
{
    return std::any_of(assembly.joints.begin(), assembly.joints.end(), [&](const Assembly::Joint &joint) {
        const TwoBodyConstraint &constraint = *world.joints[joint.index];
        return constraint.GetBody1()->IsActive() || constraint.GetBody2()->IsActive();
    });
}

// The length of the link that a body makes at a joint, or its thickness if that is more.
float link_length(const Body &body, const sg_seam_joint &joint, const sg_seam_frame &frame)
{
    const float rod = joint.kind == SG_SEAM_DISTANCE ? joint.max : 0;
    return max(2 * in(frame.point).Length() + rod, body.GetShape()->GetLocalBounds().GetSize().ReduceMin());
}

float mass_of(const Body &body)
{
    return 1 / body.GetMotionProperties()->GetInverseMass();
}

float heaviest_of(const World &world, const Assembly &assembly)
{
    float heaviest = 0;
    for (const BodyID id : assembly.bodies) heaviest = max(heaviest, mass_of(world.body(id)));
    return heaviest;
}

// Gives each body the mass of the heaviest dynamic one that it may touch in this step. True if one of
// those is fast.
bool find_neighbours(const World &world, const Assembly &assembly, Array<float> &masses)
{
    struct Collector final : CollideShapeBodyCollector {
        Collector(const World &world, const Assembly &assembly, Array<float> &masses)
            : world(world), assembly(assembly), masses(masses),
              margin(Vec3::sReplicate(world.system.GetPhysicsSettings().mSpeculativeContactDistance))
        {
        }
        void AddHit(const BodyID &id) override
        {
            const Body &other = world.body(id);
            if (!other.IsDynamic() || mass_of(other) < 2 * lightest) return;
            AABox bounds = other.GetWorldSpaceBounds();
            bounds.ExpandBy(margin);
            for (size_t i = first; i < end; i++) {
                const Body &body = world.body(assembly.bodies[i]);
                if (&body == &other || !bounds.Overlaps(body.GetWorldSpaceBounds()) ||
                    !meets(body.GetCollisionGroup(), other.GetCollisionGroup()) ||
                    world.listener.keeps_apart(body, other))
                    continue;
                masses[i] = max(masses[i], mass_of(other));
                struck = struck || other.GetLinearVelocity().LengthSq() > Square(STRIKING_SPEED);
            }
        }
        const World &world;
        const Assembly &assembly;
        Array<float> &masses;
        Vec3 margin;
        float lightest = FLT_MAX;
        size_t first = 0, end = 0;
        bool struck = false;
    } collector(world, assembly, masses);

    masses.clear();
    masses.resize(assembly.bodies.size(), 0);
    for (; collector.first < masses.size(); collector.first = collector.end) {
        collector.end = min(collector.first + BODIES_PER_SEARCH, masses.size());
        collector.lightest = FLT_MAX;
        AABox bounds;
        for (size_t i = collector.first; i < collector.end; i++) {
            const Body &body = world.body(assembly.bodies[i]);
            bounds.Encapsulate(body.GetWorldSpaceBounds());
            collector.lightest = min(collector.lightest, mass_of(body));
        }
        bounds.ExpandBy(2 * collector.margin);
        world.system.GetBroadPhaseQuery().CollideAABox(
            bounds, collector, SpecifiedBroadPhaseLayerFilter(BroadPhaseLayer(MOVING)));
    }
    return collector.struck;
}

// Loads are known only from the step before. So a body is also taken to bear its heaviest neighbour, and one
// that links two others the heaviest in the assembly: a slack chain can be jerked taut at any time.
float strain_of(const World &world, const Assembly &assembly, const Array<float> &neighbours, float dt)
{
    const float heaviest = heaviest_of(world, assembly);
    float strain = 0;
    // Bodies are listed as the joints first name them.
    uint32_t named = 0;
    for (const Assembly::Joint &joint : assembly.joints) {
        const sg_seam_joint &record = world.joint_records[joint.index];
        const bool bears_torque = record.kind == SG_SEAM_FIXED || record.kind == SG_SEAM_SLIDER ||
                                  record.motor != SG_SEAM_MOTOR_OFF || record.friction > 0;
        const float gap = joint_gap(record, *world.joints[joint.index]);
        for (size_t side = 0; side < 2; side++) {
            const uint32_t member = joint.sides[side];
            if (member == Assembly::ANCHOR) continue;
            const float borne = max(neighbours[member], member < named ? heaviest : 0);
            named = max(named, member + 1);
            const Body &body = world.body(assembly.bodies[member]);
            const float burden = max(world.joint_loads[joint.index], borne * USUAL_ACCELERATION);
            const float travel = burden * dt * dt / mass_of(body) * (bears_torque ? BENDING_STRAIN : 1);
            strain = max(strain,
                         max(travel, gap) / link_length(body, record, side ? record.second : record.first));
        }
    }
    return strain;
}

void scale_masses(World &world, const Assembly &assembly, const Array<float> &neighbours)
{
    Array<float> &inverses = world.listener.mass_scales.inverses;
    inverses.resize(world.system.GetMaxBodies(), 1);
    const float heaviest = heaviest_of(world, assembly);
    for (const Assembly::Joint &joint : assembly.joints) {
        const float loaded = SHARE_OF_LOAD * world.joint_loads[joint.index] / USUAL_ACCELERATION;
        for (const uint32_t member : joint.sides) {
            if (member == Assembly::ANCHOR) continue;
            const BodyID id = assembly.bodies[member];
            const float mass = mass_of(world.body(id));
            // Without a bound, a blocked motor would raise its load and this mass by turns.
            const float bounded = min(loaded, max(heaviest, neighbours[member]));
            const float wanted = max(mass, max(bounded, SHARE_OF_NEIGHBOUR * neighbours[member]));
            inverses[id.GetIndex()] = min(inverses[id.GetIndex()], mass / wanted);
        }
    }
}

float impulse_of(const TwoBodyConstraint &constraint)
{
    switch (constraint.GetSubType()) {
    case EConstraintSubType::Fixed:
        return static_cast<const FixedConstraint &>(constraint).GetTotalLambdaPosition().Length();
    case EConstraintSubType::Hinge:
        return static_cast<const HingeConstraint &>(constraint).GetTotalLambdaPosition().Length();
    case EConstraintSubType::Slider: {
        const auto &slider = static_cast<const SliderConstraint &>(constraint);
        const Vector<2> across = slider.GetTotalLambdaPosition();
        return Vec3(across[0], across[1],
                    slider.GetTotalLambdaPositionLimits() + slider.GetTotalLambdaMotor())
            .Length();
    }
    default: return abs(static_cast<const DistanceConstraint &>(constraint).GetTotalLambdaPosition());
    }
}

bool is_motor_gaining(const sg_seam_joint &joint, const TwoBodyConstraint &constraint, float before, float dt)
{
    if (joint.motor == SG_SEAM_MOTOR_OFF) return false;
    const Body &first = *constraint.GetBody1(), &second = *constraint.GetBody2();
    const RVec3 point = second.GetCenterOfMassTransform() * in(joint.second.point);
    const Vec3 motion = joint.kind == SG_SEAM_HINGE
                            ? second.GetAngularVelocity() - first.GetAngularVelocity()
                            : second.GetPointVelocity(point) - first.GetPointVelocity(point);
    const float rate = motion.Dot(first.GetRotation() * in(joint.first.axis));
    // A motor of unlimited strength keeps some speed against a wall, and is put back after each step.
    const float moved = joint_position(constraint) - before;
    if (abs(moved) < abs(rate) * dt / 2) return false;
    const bool to_speed = joint.motor == SG_SEAM_MOTOR_VELOCITY;
    const float goal = to_speed ? joint.target : way_to_target(joint, constraint);
    if (to_speed ? goal == 0 : abs(goal) < STALLED) return false;
    return (goal > 0 ? rate : -rate) > min(STALLED, abs(goal) / 2);
}

} // namespace

void Assemblies::find_groups(World &world)
{
    struct Seen {
        uint32_t joint, member = Assembly::ANCHOR;
    };
    std::map<BodyID, Seen> seen;
    const auto count = static_cast<uint32_t>(world.joints.size());
    Array<uint32_t> parents(count), group_of(count, UINT32_MAX);
    for (uint32_t i = 0; i < count; i++) {
        parents[i] = i;
        for (const Body *body : {world.joints[i]->GetBody1(), world.joints[i]->GetBody2()}) {
            if (!body->IsDynamic()) continue;
            const uint32_t other = root_of(parents, seen.emplace(body->GetID(), Seen{i}).first->second.joint);
            parents[root_of(parents, i)] = other;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const Body *const sides[] = {world.joints[i]->GetBody1(), world.joints[i]->GetBody2()};
        if (!sides[0]->IsDynamic() && !sides[1]->IsDynamic()) continue;
        uint32_t &group = group_of[root_of(parents, i)];
        if (group == UINT32_MAX) {
            group = static_cast<uint32_t>(groups.size());
            groups.emplace_back();
        }
        Assembly &assembly = groups[group].assembly;
        const auto member_of = [&](const Body *body) {
            if (!body->IsDynamic()) return Assembly::ANCHOR;
            uint32_t &member = seen.find(body->GetID())->second.member;
            if (member == Assembly::ANCHOR) {
                member = static_cast<uint32_t>(assembly.bodies.size());
                assembly.bodies.push_back(body->GetID());
            }
            return member;
        };
        assembly.joints.push_back({i, {member_of(sides[0]), member_of(sides[1])}});
    }
}

void Assemblies::choose_solver(World &world, Group &group, float dt)
{
    const Assembly &assembly = group.assembly;
    const float strain = strain_of(world, assembly, neighbours, dt);
    // Jolt saves whether its own constraints are enabled.
    const bool was_direct = !world.joints[assembly.joints[0].index]->GetEnabled();
    const bool strained = strain > (was_direct ? RELIEVED_STRAIN : MOST_STRAIN);
    if (strained && !group.solver) group.solver = std::make_unique<DirectSolver>(world, assembly);
    group.direct = strained && group.solver->is_usable();
    const float most = group.direct ? MOST_DIRECT_ITERATIONS : MOST_ITERATIONS;
    group.iterations =
        strain > MOST_STRAIN ? static_cast<uint>(min(most, strain * ITERATIONS_PER_STRAIN)) : 0;
    if (!group.direct) return;
    scale_masses(world, assembly, neighbours);
    group.solver->prepare(dt, world.listener.mass_scales);
}

void Assemblies::before_update(World &world, float dt)
{
    if (groups.empty()) find_groups(world);
    positions.resize(world.joints.size(), 0);
    const bool still = world.system.GetNumActiveBodies(EBodyType::RigidBody) == 0;
    for (Group &group : groups) {
        group.awake = is_awake(world, group.assembly);
        if (!group.awake && (group.assembly.bodies.size() == 1 || still)) continue;
        // Jolt ignores joints in the step that wakes them, and a heavy blow would carry one link away.
        if (find_neighbours(world, group.assembly, neighbours) && !group.awake) {
            world.bodies().ActivateBodies(group.assembly.bodies.data(),
                                          static_cast<int>(group.assembly.bodies.size()));
            group.awake = true;
        }
        if (!group.awake) continue;
        choose_solver(world, group, dt);
        for (const Assembly::Joint &joint : group.assembly.joints)
            if (world.joint_records[joint.index].motor != SG_SEAM_MOTOR_OFF)
                positions[joint.index] = joint_position(*world.joints[joint.index]);
    }
    add_constraints(world);
}

void Assemblies::add_constraints(World &world)
{
    for (Group &group : groups) {
        if (!group.awake) continue;
        for (const Assembly::Joint &joint : group.assembly.joints) {
            TwoBodyConstraint &constraint = *world.joints[joint.index];
            constraint.SetEnabled(!group.direct);
            constraint.SetNumVelocityStepsOverride(group.iterations);
            constraint.SetNumPositionStepsOverride(group.iterations / 4);
        }
        if (!group.direct) continue;
        for (const BodyID id : group.assembly.bodies) world.saved.note(id); // Jolt may have some asleep
        group.constraint = group.solver->make_constraint();
        group.constraint->SetNumVelocityStepsOverride(group.iterations);
        group.constraint->SetNumPositionStepsOverride(DIRECT_POSITION_ITERATIONS);
        world.system.AddConstraint(group.constraint);
    }
}

void Assemblies::after_update(World &world, float dt)
{
    for (Group &group : groups) {
        if (!group.awake) continue;
        group.awake = false;
        if (group.direct) {
            world.system.RemoveConstraint(group.constraint);
            group.constraint = nullptr;
            for (const BodyID id : group.assembly.bodies)
                world.listener.mass_scales.inverses[id.GetIndex()] = 1;
        }
        for (size_t i = 0; i < group.assembly.joints.size(); i++) {
            const uint32_t index = group.assembly.joints[i].index;
            TwoBodyConstraint &constraint = *world.joints[index];
            const float load = (group.direct ? group.solver->impulse(i) : impulse_of(constraint)) / dt;
            world.joint_loads[index] = min(load, SG_SEAM_MAX_LOAD);
            if (group.direct) constraint.ResetWarmStart();
            constraint.SetNumVelocityStepsOverride(0);
            constraint.SetNumPositionStepsOverride(0);
            // Jolt takes anything slow to be at rest.
            if (!is_motor_gaining(world.joint_records[index], constraint, positions[index], dt)) continue;
            for (Body *body : {constraint.GetBody1(), constraint.GetBody2()})
                if (body->IsDynamic() && body->IsActive()) body->ResetSleepTimer();
        }
    }
}
