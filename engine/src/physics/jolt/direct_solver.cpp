// The unknowns are each body's change of velocity and each joint's impulses:
//
//     | M + G   -J^T | | dv     |   | G (smooth - free) |
//     | -J      -C   | | lambda | = | J free - target   |
//
// G is geometric stiffness (Tournier et al., "Stable Constrained Dynamics", 2015). Tension turns a link back
// into line like a stiff spring, which would overshoot further at each step. Inertia in proportion to the
// tension prevents that, and is small beside that of the load. Alone it would also damp a swing, so a
// first solution, with `smooth` at zero, gives the spin that the second keeps.
//
// A member that contacts take to be heavier has that extra mass here too. The extra mass follows the member's
// velocity from one iteration to the next, so it drops out as they converge.
#include "physics/jolt/direct_solver.hpp"

#include "physics/jolt/world.hpp"

#include <Jolt/Physics/LargeIslandSplitter.h>

using namespace sg_jolt;

namespace
{

// Products of blocks in a factorization, for each body and joint. A chain takes two.
constexpr size_t MOST_WORK_PER_NODE = 100;
// Compliance, as a share of a row's inverse mass. It makes redundant joints solvable.
constexpr double MOST_SOFTNESS = 1e-5, LEAST_SOFTNESS = 1e-10;
// In metres or radians. Smaller errors are left, since a taut bridge cannot be pulled quite straight.
constexpr float TOLERANCE = 2e-4F;
// In metres or radians a second.
constexpr double NEGLIGIBLE_RATE = 1e-5;
// In radians. A correction is linear, so it holds only for small turns.
constexpr double MOST_TURN = 0.4;
// Added inertia, in steps squared times the geometric stiffness. The second solution undoes half.
constexpr double STIFFENING = 2;
// How far extra mass follows in each iteration. Following at once would overshoot.
constexpr double FOLLOWING = 0.25;
constexpr double LARGEST_SOLUTION = 1e15;
constexpr size_t MOST_REVISIONS = 24;

Vec3 part(const Vec6 &v, size_t first)
{
    return {static_cast<float>(v[first]), static_cast<float>(v[first + 1]), static_cast<float>(v[first + 2])};
}

double dot(const Vec6 &a, const Vec6 &b)
{
    double sum = 0;
    for (size_t i = 0; i < 6; i++) sum += a[i] * b[i];
    return sum;
}

template <class Moving> Vec6 velocity_of(const Moving &body)
{
    const Vec3 v = body.GetLinearVelocity(), w = body.GetAngularVelocity();
    return {v.GetX(), v.GetY(), v.GetZ(), w.GetX(), w.GetY(), w.GetZ()};
}

Body &side_of(const TwoBodyConstraint &constraint, size_t side)
{
    return side ? *constraint.GetBody2() : *constraint.GetBody1();
}

bool can_turn(const Body &body)
{
    return body.GetMotionProperties()->GetInverseInertiaDiagonal().ReduceMin() > 0;
}

Block mass_of(const Body &body, double scale)
{
    const MotionProperties &motion = *body.GetMotionProperties();
    const Mat44 axes = Mat44::sRotation(body.GetRotation() * motion.GetInertiaRotation());
    const Vec3 inverse = can_turn(body) ? motion.GetInverseInertiaDiagonal() : Vec3::sOne();
    Block block{};
    for (uint i = 0; i < 3; i++) {
        block[i][i] = scale / motion.GetInverseMass();
        for (uint j = 0; j < 3; j++)
            for (uint k = 0; k < 3; k++) block[3 + i][3 + j] += scale * axes(i, k) * axes(j, k) / inverse[k];
    }
    return block;
}

} // namespace

class DirectSolver::Adapter final : public Constraint
{
    struct Settings final : ConstraintSettings {
    };

  public:
    explicit Adapter(DirectSolver &solver) : Constraint(Settings()), solver(solver) {}
    EConstraintSubType GetSubType() const override
    {
        return EConstraintSubType::User1;
    }
    void NotifyShapeChanged(const BodyID &, Vec3Arg) override {}
    void ResetWarmStart() override {}
    void SetupVelocityConstraint(float) override {}
    // Unlike the setup, this runs when no other thread is changing the bodies.
    void WarmStartVelocityConstraint(float) override
    {
        solver.begin_velocities();
    }
    bool SolveVelocityConstraint(float) override
    {
        return solver.solve_velocities();
    }
    bool SolvePositionConstraint(float, float) override
    {
        return solver.solve_positions();
    }
    void BuildIslands(uint32 index, IslandBuilder &builder, BodyManager &bodies) override
    {
        for (const Assembly::Joint &joint : solver.assembly.joints)
            solver.world.joints[joint.index]->BuildIslands(index, builder, bodies);
    }
    uint BuildIslandSplits(LargeIslandSplitter &splitter) const override
    {
        uint split = 0;
        for (const BodyID id : solver.assembly.bodies)
            split = splitter.AssignToNonParallelSplit(&solver.world.body(id));
        return split;
    }
#ifdef JPH_DEBUG_RENDERER
    void DrawConstraint(DebugRenderer *) const override {}
#endif
    Ref<ConstraintSettings> GetConstraintSettings() const override
    {
        return nullptr;
    }

  private:
    DirectSolver &solver;
};

DirectSolver::DirectSolver(World &world, const Assembly &assembly)
    : world(world), assembly(assembly), members(assembly.bodies.size()), joints(assembly.joints.size()),
      solution(members.size() + joints.size())
{
    Array<BlockMatrix::Edge> edges;
    for (size_t i = 0; i < joints.size(); i++)
        for (const uint32_t side : assembly.joints[i].sides)
            if (side != Assembly::ANCHOR) edges.emplace_back(static_cast<uint32_t>(members.size() + i), side);
    usable = matrix.plan(static_cast<uint32_t>(solution.size()), edges, MOST_WORK_PER_NODE * solution.size());
}

Constraint *DirectSolver::make_constraint()
{
    return new Adapter(*this);
}

void DirectSolver::prepare(float dt, const MassScales &scales)
{
    step = dt;
    double total = 0, lightest = DBL_MAX;
    for (size_t i = 0; i < members.size(); i++) {
        const Body &body = world.body(assembly.bodies[i]);
        members[i].scale = 1.0 / scales.inverses[body.GetID().GetIndex()];
        MotionProperties motion = *body.GetMotionProperties();
        if (body.IsActive())
            motion.ApplyForceTorqueAndDragInternal(body.GetRotation(), world.system.GetGravity(), dt);
        members[i].unbound = velocity_of(motion);
        const double mass = 1.0 / body.GetMotionProperties()->GetInverseMass();
        total += mass;
        lightest = min(lightest, mass);
    }
    // Soft as the joints are, in series they must be far stiffer than the whole assembly is heavy.
    softness =
        Clamp(0.01 * lightest / (total * static_cast<double>(joints.size())), LEAST_SOFTNESS, MOST_SOFTNESS);
}

// ---- Setting up the equations ----

void DirectSolver::linearize(float dt)
{
    for (size_t i = 0; i < joints.size(); i++) {
        const Assembly::Joint &link = assembly.joints[i];
        const TwoBodyConstraint &constraint = *world.joints[link.index];
        Joint &joint = joints[i];
        joint.shape = JointRows(world.joint_records[link.index], constraint);
        joint.inverse_mass = joint.lambda = {};
        for (size_t side = 0; side < 2; side++) {
            if (link.sides[side] == Assembly::ANCHOR) {
                joint.shape.levers[side] = 0;
                continue;
            }
            Body &body = side_of(constraint, side);
            members[link.sides[side]].body = &body;
            const Mat44 inverse_inertia = body.GetInverseInertia();
            for (size_t r = 0; r < 6; r++) {
                Vec6 &jacobian = joint.shape.rows[r].jacobian[side];
                if (!can_turn(body)) jacobian[3] = jacobian[4] = jacobian[5] = 0;
                const Vec3 angular = part(jacobian, 3);
                joint.inverse_mass[r] +=
                    part(jacobian, 0).LengthSq() * body.GetMotionProperties()->GetInverseMass() +
                    angular.Dot(inverse_inertia.Multiply3x3(angular));
            }
        }
        const double position = joint.shape.rows[JointRows::AXIS].error;
        joint.low = (joint.shape.low - position) / dt;
        joint.high = (joint.shape.high - position) / dt;
        joint.drive = joint.compliance = joint.budget = joint.push = 0;
    }
    factored = false;
}

void DirectSolver::set_motor(size_t index, float dt)
{
    const sg_seam_joint &record = world.joint_records[assembly.joints[index].index];
    Joint &joint = joints[index];
    if (record.kind != SG_SEAM_HINGE && record.kind != SG_SEAM_SLIDER) return;
    joint.budget = double{record.motor == SG_SEAM_MOTOR_OFF ? record.friction : record.strength} * dt;
    if (record.motor == SG_SEAM_MOTOR_VELOCITY) joint.drive = record.target;
    if (record.motor != SG_SEAM_MOTOR_POSITION) return;
    // The same spring as Jolt's.
    const double omega = 2 * JPH_PI * SG_SEAM_MOTOR_FREQUENCY, damping = 2 + dt * omega;
    joint.drive = way_to_target(record, *world.joints[assembly.joints[index].index]) * omega / damping;
    joint.compliance =
        joint.inverse_mass[JointRows::AXIS] / (dt * omega * damping * Square(SG_SEAM_MOTOR_STIFFENING));
}

Vec6 DirectSolver::rates(size_t index, Vec6 Member::*velocity) const
{
    const Assembly::Joint &link = assembly.joints[index];
    Vec6 result{};
    for (size_t side = 0; side < 2; side++) {
        const Vec6 v = link.sides[side] != Assembly::ANCHOR
                           ? members[link.sides[side]].*velocity
                           : velocity_of(side_of(*world.joints[link.index], side));
        for (size_t r = 0; r < 6; r++) result[r] += dot(joints[index].shape.rows[r].jacobian[side], v);
    }
    return result;
}

DirectSolver::Equation DirectSolver::equation(const Joint &joint, size_t row) const
{
    const JointRows &shape = joint.shape;
    if (joint.inverse_mass[row] <= 0) return {};
    if (row < shape.locked) return {true, positioning ? -shape.rows[row].error : 0, 0};
    if (row != JointRows::AXIS) {
        // A rod's geometric stiffness acts across it.
        if (joint.force <= 0) return {};
        return {true, joint.smooth_rate[row], shape.length / (STIFFENING * joint.force * step)};
    }
    switch (joint.mode) {
    case Mode::DRIVEN: return {true, joint.drive, joint.compliance};
    case Mode::AT_LOW: return {true, joint.low, 0};
    case Mode::AT_HIGH: return {true, joint.high, 0};
    default: return {};
    }
}

double DirectSolver::added_inertia(const Joint &joint, size_t side) const
{
    return STIFFENING * (joint.force * joint.shape.levers[side] + joint.torque) * step;
}

void DirectSolver::factor()
{
    matrix.clear();
    for (uint32_t i = 0; i < members.size(); i++)
        matrix.diagonal(i) = mass_of(*members[i].body, members[i].touched ? members[i].scale : 1);
    for (size_t i = 0; i < joints.size(); i++) {
        const Joint &joint = joints[i];
        const auto node = static_cast<uint32_t>(members.size() + i);
        Block blocks[2] = {};
        for (size_t r = 0; r < 6; r++) {
            const Equation row = equation(joint, r);
            matrix.diagonal(node)[r][r] =
                row.active ? -row.compliance - softness * joint.inverse_mass[r] : -1;
            for (size_t c = 0; c < 6 && row.active; c++)
                for (size_t side = 0; side < 2; side++)
                    blocks[side][r][c] = -joint.shape.rows[r].jacobian[side][c];
        }
        for (size_t side = 0; side < 2; side++) {
            const uint32_t member = assembly.joints[i].sides[side];
            if (member == Assembly::ANCHOR) continue;
            matrix.set({node, member}, blocks[side]);
            for (size_t c = 3; c < 6; c++) matrix.diagonal(member)[c][c] += added_inertia(joint, side);
        }
    }
    matrix.factor();
    factored = true;
}

// ---- Solving them ----

void DirectSolver::substitute()
{
    std::fill(solution.begin(), solution.end(), Vec6{});
    for (size_t i = 0; i < members.size() && !positioning; i++) {
        const Member &member = members[i];
        if (!member.touched) continue;
        const Block extra = mass_of(*member.body, member.scale - 1);
        for (size_t c = 0; c < 6; c++)
            solution[i][c] = dot(extra[c], member.settled) - dot(extra[c], member.free);
    }
    for (size_t i = 0; i < joints.size(); i++) {
        const Joint &joint = joints[i];
        for (size_t r = 0; r < 6; r++) {
            const Equation row = equation(joint, r);
            // Softness yields only to a change of impulse, so each pass takes out more of its error.
            const double given = positioning ? 0 : softness * joint.inverse_mass[r] * joint.lambda[r];
            if (row.active) solution[members.size() + i][r] = joint.free_rate[r] - row.target - given;
        }
        const double push = joint.mode == Mode::SATURATED ? joint.push : 0;
        for (size_t side = 0; side < 2; side++) {
            const uint32_t index = assembly.joints[i].sides[side];
            if (index == Assembly::ANCHOR) continue;
            for (size_t c = 0; c < 6; c++)
                solution[index][c] += push * joint.shape.rows[JointRows::AXIS].jacobian[side][c];
            const Member &member = members[index];
            for (size_t c = 3; c < 6 && !positioning; c++)
                solution[index][c] += added_inertia(joint, side) * (member.smooth[c] - member.free[c]);
        }
    }
    matrix.solve(solution);
    // Masses a trillion to one apart can leave no digits at all.
    double size = 0;
    for (const Vec6 &unknowns : solution) size += dot(unknowns, unknowns);
    if (!(size < Square(LARGEST_SOLUTION))) std::fill(solution.begin(), solution.end(), Vec6{});
    for (size_t i = 0; i < joints.size(); i++) joints[i].lambda = solution[members.size() + i];
}

// What a joint passes on: its impulse along straight lines, and about the axes that it locks.
static std::pair<float, float> impulses_of(const JointRows &shape, const Vec6 &lambda)
{
    Vec3 linear = Vec3::sZero(), angular = Vec3::sZero();
    for (size_t r = 0; r < 6; r++) {
        if (r >= shape.locked && r != JointRows::AXIS) continue;
        const Vec3 way = part(shape.rows[r].jacobian[1], 0);
        linear += way * static_cast<float>(lambda[r]);
        if (r < shape.locked && way == Vec3::sZero())
            angular += part(shape.rows[r].jacobian[1], 3) * static_cast<float>(lambda[r]);
    }
    return {linear.Length(), angular.Length()};
}

// True if the joint bears so much more than expected that the matrix must change.
bool DirectSolver::update_stiffness(Joint &joint) const
{
    const auto [linear, angular] = impulses_of(joint.shape, joint.lambda);
    const double scale = positioning ? 1 / step : 1, force = linear * scale, torque = angular * scale;
    const double lever = max(joint.shape.levers[0], joint.shape.levers[1]);
    double most_inverse_mass = 0;
    for (const double inverse_mass : joint.inverse_mass)
        most_inverse_mass = max(most_inverse_mass, inverse_mass);
    const double missing =
        (force - 2 * joint.force) * (joint.shape.length > 0 ? 1 : lever) + torque - 2 * joint.torque;
    if (missing * step * most_inverse_mass < 0.01) return false;
    joint.force = max(joint.force, force);
    joint.torque = max(joint.torque, torque);
    return true;
}

// True if the free axis met or left a limit, or its motor ran out of strength or regained it.
bool DirectSolver::update_mode(size_t index)
{
    Joint &joint = joints[index];
    if (!joint.shape.has_axis || joint.inverse_mass[JointRows::AXIS] <= 0 || joint.low == joint.high)
        return false;
    double rate = joint.free_rate[JointRows::AXIS];
    for (size_t side = 0; side < 2; side++) {
        const uint32_t member = assembly.joints[index].sides[side];
        if (member != Assembly::ANCHOR)
            rate += dot(joint.shape.rows[JointRows::AXIS].jacobian[side], solution[member]);
    }
    const double lambda = joint.lambda[JointRows::AXIS];
    const auto motor_impulse = [&](double at) {
        return Clamp((joint.drive - at) / max(joint.compliance, 1e-30), -joint.budget, joint.budget);
    };
    const auto change = [&](Mode mode, double push = 0) {
        joint.mode = mode;
        joint.push = push;
        return true;
    };

    if (joint.mode == Mode::AT_LOW || joint.mode == Mode::AT_HIGH) {
        const double motor = motor_impulse(joint.mode == Mode::AT_LOW ? joint.low : joint.high);
        if (joint.mode == Mode::AT_LOW ? lambda >= motor : lambda <= motor) return false;
        return change(joint.budget > 0 ? Mode::DRIVEN : Mode::SATURATED);
    }
    if (joint.mode == Mode::DRIVEN && abs(lambda) > joint.budget)
        return change(Mode::SATURATED, lambda > 0 ? joint.budget : -joint.budget);
    if (joint.mode == Mode::SATURATED && motor_impulse(rate) != joint.push) return change(Mode::DRIVEN);
    if (rate < joint.low - NEGLIGIBLE_RATE) return change(Mode::AT_LOW);
    return rate > joint.high + NEGLIGIBLE_RATE && change(Mode::AT_HIGH);
}

void DirectSolver::solve()
{
    for (;;) {
        if (!factored) factor();
        substitute();
        if (!revisions) return;
        for (size_t i = 0; i < joints.size(); i++)
            if (update_mode(i)) factored = false;
        // Impulses from the wrong modes can be far too large.
        if (factored)
            for (Joint &joint : joints)
                if (update_stiffness(joint)) factored = false;
        if (factored) return;
        revisions--;
    }
}

void DirectSolver::begin_velocities()
{
    const float dt = step;
    positioning = false;
    revisions = MOST_REVISIONS;
    linearize(dt);
    for (Member &member : members) {
        member.touched = false;
        member.free = member.expected = member.unbound;
        member.smooth = {};
    }
    for (size_t i = 0; i < joints.size(); i++) {
        Joint &joint = joints[i];
        set_motor(i, dt);
        joint.force = world.joint_loads[assembly.joints[i].index] * dt;
        joint.torque = 0;
        joint.free_rate = rates(i, &Member::free);
        joint.smooth_rate = {};
        // What is already past a limit is brought back without gaining speed, by solve_positions.
        const bool rigid = joint.shape.low == joint.shape.high;
        joint.low = rigid ? 0 : min(joint.low, 0.0);
        joint.high = rigid ? 0 : max(joint.high, 0.0);
        const double rate = joint.free_rate[JointRows::AXIS], near = 2 * TOLERANCE / dt;
        joint.mode = joint.budget > 0 ? Mode::DRIVEN : Mode::SATURATED;
        if (rigid || rate < joint.low + near) joint.mode = Mode::AT_LOW;
        if (rate > joint.high - near) joint.mode = Mode::AT_HIGH;
    }
    solve();
    for (size_t i = 0; i < members.size(); i++) {
        for (size_t c = 0; c < 6; c++) members[i].smooth[c] = members[i].free[c] + solution[i][c];
        members[i].settled = members[i].smooth;
    }
    for (size_t i = 0; i < joints.size(); i++) joints[i].smooth_rate = rates(i, &Member::smooth);
}

void DirectSolver::take_contacts(Member &member)
{
    const Vec6 velocity = velocity_of(*member.body);
    if (velocity == member.expected) return;
    for (size_t c = 0; c < 6; c++) member.free[c] += member.scale * (velocity[c] - member.expected[c]);
    member.expected = velocity;
    if (member.touched || member.scale == 1) return;
    member.touched = true;
    factored = false;
}

bool DirectSolver::solve_velocities()
{
    for (Member &member : members) take_contacts(member);
    for (size_t i = 0; i < joints.size(); i++) joints[i].free_rate = rates(i, &Member::free);
    solve();

    double most = 0;
    for (size_t i = 0; i < members.size(); i++) {
        Member &member = members[i];
        Vec6 change;
        for (size_t c = 0; c < 6; c++) {
            const double velocity = member.free[c] + solution[i][c];
            change[c] = velocity - member.expected[c];
            member.settled[c] += FOLLOWING * (velocity - member.settled[c]);
            most = max(most, abs(change[c]));
        }
        MotionProperties &motion = *member.body->GetMotionProperties();
        motion.AddLinearVelocityStep(part(change, 0));
        if (can_turn(*member.body)) motion.AddAngularVelocityStep(part(change, 3));
        member.expected = velocity_of(motion);
    }
    for (Joint &joint : joints) {
        if (joint.mode == Mode::SATURATED) joint.lambda[JointRows::AXIS] = joint.push;
        joint.impulse = impulses_of(joint.shape, joint.lambda).first;
    }
    return most > NEGLIGIBLE_RATE;
}

// One step of Newton's method.
bool DirectSolver::solve_positions()
{
    if (!positioning) revisions = MOST_REVISIONS;
    positioning = true;
    linearize(1);
    double worst = 0;
    for (Joint &joint : joints) {
        for (size_t r = 0; r < joint.shape.locked; r++)
            if (joint.inverse_mass[r] > 0) worst = max(worst, double{abs(joint.shape.rows[r].error)});
        worst = max(worst, max(joint.low, -joint.high));
        joint.free_rate = joint.smooth_rate = {};
        joint.mode = Mode::SATURATED;
        if (joint.low > -TOLERANCE) joint.mode = Mode::AT_LOW;
        if (joint.high < TOLERANCE) joint.mode = Mode::AT_HIGH;
    }
    if (worst <= TOLERANCE) return false;
    solve();

    double turn = MOST_TURN;
    for (size_t i = 0; i < members.size(); i++) turn = max(turn, double{part(solution[i], 3).Length()});
    const auto share = static_cast<float>(MOST_TURN / turn);
    for (size_t i = 0; i < members.size(); i++) {
        members[i].body->AddPositionStep(part(solution[i], 0) * share);
        members[i].body->AddRotationStep(part(solution[i], 3) * share);
    }
    return true;
}
