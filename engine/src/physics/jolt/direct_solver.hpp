// Solves a set of connected joints all at once.
//
// Jolt solves one joint at a time, and a light body between heavy loads then passes on too little of each
// impulse, so the joints open. This takes their place in Jolt's iterations, between the contacts. It keeps
// nothing from one step to the next.
#ifndef SG_PHYSICS_JOLT_DIRECT_SOLVER_HPP
#define SG_PHYSICS_JOLT_DIRECT_SOLVER_HPP

#include "physics/jolt/joint_rows.hpp"

#include <Jolt/Physics/Collision/ContactListener.h>

namespace sg_jolt
{

struct World;

// Dynamic bodies that joints connect, and those joints.
struct Assembly {
    static constexpr uint32_t ANCHOR = UINT32_MAX; // a side that joints cannot move

    struct Joint {
        uint32_t index;    // in the world's list
        uint32_t sides[2]; // indices of `bodies`
    };
    Array<BodyID> bodies;
    Array<Joint> joints;
};

// Contacts are still solved one at a time, and one between a light member and something heavy would hardly
// converge. So contacts take such a member to be heavier than it is, and its solver makes up the difference.
struct MassScales {
    void apply(const Body &a, const Body &b, ContactSettings &settings) const
    {
        if (inverses.empty()) return;
        settings.mInvMassScale1 = settings.mInvInertiaScale1 = inverses[a.GetID().GetIndex()];
        settings.mInvMassScale2 = settings.mInvInertiaScale2 = inverses[b.GetID().GetIndex()];
    }
    Array<float> inverses; // by body index; all one between steps
};

class DirectSolver
{
  public:
    DirectSolver(World &world, const Assembly &assembly);
    // False for a mesh of joints so dense that solving it would cost too much.
    bool is_usable() const
    {
        return usable;
    }
    // Before Jolt's step, which changes the velocities.
    void prepare(float dt, const MassScales &scales);
    // What to add to the PhysicsSystem for the step. It holds a reference to the solver.
    Constraint *make_constraint();
    // After the step: what the assembly's joint passed from one body to the other.
    float impulse(size_t joint) const
    {
        return joints[joint].impulse;
    }

  private:
    class Adapter;

    // What decides the impulse along a free axis.
    enum class Mode : uint8_t { SATURATED, DRIVEN, AT_LOW, AT_HIGH };

    struct Member {
        Body *body;
        double scale;  // of its mass, as contacts see it
        bool touched;  // by a contact in this step, so that the scale counts
        Vec6 unbound;  // after gravity and forces
        Vec6 smooth;   // after the joints too, and without vibration
        Vec6 free;     // after the contacts too, at its true mass
        Vec6 expected; // what the solver last left it with
        Vec6 settled;  // what the extra mass moves at
    };
    struct Joint {
        JointRows shape;
        Vec6 free_rate, smooth_rate; // of each row, with the members at `free` and at `smooth`
        Vec6 inverse_mass;           // of each row, between its two bodies alone
        Vec6 lambda;
        double force, torque; // the impulses that the geometric stiffness is made for
        float impulse;
        // The free axis.
        Mode mode;
        double low, high;                 // rates that keep it within its limits
        double drive, compliance, budget; // the motor's rate, softness and most impulse
        double push;                      // the impulse while SATURATED
    };
    // A row asks for: rate + compliance * lambda = target.
    struct Equation {
        bool active;
        double target, compliance;
    };

    void begin_velocities();
    void take_contacts(Member &member);
    bool solve_velocities();
    bool solve_positions();

    void linearize(float dt);
    void set_motor(size_t index, float dt);
    Vec6 rates(size_t index, Vec6 Member::*velocity) const;
    Equation equation(const Joint &joint, size_t row) const;
    double added_inertia(const Joint &joint, size_t side) const;
    void factor();
    void substitute();
    bool update_stiffness(Joint &joint) const;
    bool update_mode(size_t index);
    void solve();

    World &world;
    const Assembly &assembly;
    BlockMatrix matrix; // the members, then the joints
    bool usable;
    double softness = 0;

    Array<Member> members;
    Array<Joint> joints;
    Array<Vec6> solution;
    float step = 0;           // seconds
    bool positioning = false; // rates are then displacements, as if in a step of one second
    bool factored = false;
    size_t revisions = 0; // left to make, of modes and stiffness
};

} // namespace sg_jolt

#endif
