#include "physics/jolt/joint_rows.hpp"

#include "physics/jolt/world.hpp"

#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>

using namespace sg_jolt;

namespace
{

// A rod shorter than this has no direction to speak of, and is a ball joint.
constexpr float SHORTEST_ROD = 1e-4F;

// One side of a joint, in world axes.
struct Frame {
    Frame(const sg_seam_frame &frame, const Body &body)
        : lever(body.GetRotation() * in(frame.point)), axis(body.GetRotation() * in(frame.axis)),
          normal(body.GetRotation() * in(frame.normal)), binormal(axis.Cross(normal))
    {
    }
    Vec3 lever, axis, normal, binormal;
};

Vec6 joined(Vec3Arg linear, Vec3Arg angular)
{
    return {linear.GetX(), linear.GetY(), linear.GetZ(), angular.GetX(), angular.GetY(), angular.GetZ()};
}

} // namespace

float sg_jolt::joint_position(const TwoBodyConstraint &constraint)
{
    if (constraint.GetSubType() == EConstraintSubType::Hinge)
        return static_cast<const HingeConstraint &>(constraint).GetCurrentAngle();
    if (constraint.GetSubType() == EConstraintSubType::Slider)
        return static_cast<const SliderConstraint &>(constraint).GetCurrentPosition();
    return 0;
}

float sg_jolt::joint_gap(const sg_seam_joint &joint, const TwoBodyConstraint &constraint)
{
    const Mat44 first = constraint.GetBody1()->GetCenterOfMassTransform();
    const Vec3 gap = constraint.GetBody2()->GetCenterOfMassTransform() * in(joint.second.point) -
                     first * in(joint.first.point);
    if (joint.kind == SG_SEAM_SLIDER) {
        const Vec3 axis = first.Multiply3x3(in(joint.first.axis));
        return (gap - axis * Clamp(gap.Dot(axis), joint.min, joint.max)).Length();
    }
    const float length = gap.Length();
    return joint.kind == SG_SEAM_DISTANCE ? abs(length - Clamp(length, joint.min, joint.max)) : length;
}

float sg_jolt::way_to_target(const sg_seam_joint &joint, const TwoBodyConstraint &constraint)
{
    const float position = joint_position(constraint);
    if (joint.kind == SG_SEAM_SLIDER) return Clamp(joint.target, joint.min, joint.max) - position;
    const float way = static_cast<const HingeConstraint &>(constraint).GetTargetAngle() - position;
    return way - 2 * JPH_PI * floor(way / (2 * JPH_PI) + 0.5F);
}

JointRows::JointRows(const sg_seam_joint &joint, const TwoBodyConstraint &constraint)
{
    const Body &body1 = *constraint.GetBody1(), &body2 = *constraint.GetBody2();
    Frame first(joint.first, body1);
    const Frame second(joint.second, body2);
    const Vec3 gap =
        body2.GetCenterOfMassPosition() - body1.GetCenterOfMassPosition() + second.lever - first.lever;
    if (joint.kind == SG_SEAM_SLIDER) first.lever += gap;
    levers[0] = first.lever.Length();
    levers[1] = second.lever.Length();

    Vec3 twist = first.axis.Cross(second.axis);
    if (joint.kind != SG_SEAM_HINGE)
        twist = (twist + first.normal.Cross(second.normal) + first.binormal.Cross(second.binormal)) / 2;
    const auto along = [&](Vec3Arg way) {
        return Row{{joined(-way, way.Cross(first.lever)), joined(way, second.lever.Cross(way))},
                   gap.Dot(way)};
    };
    const auto about = [&](Vec3Arg way) {
        return Row{{joined(Vec3::sZero(), -way), joined(Vec3::sZero(), way)}, twist.Dot(way)};
    };

    if (joint.kind == SG_SEAM_DISTANCE && joint.max >= SHORTEST_ROD) {
        const Vec3 way = gap.NormalizedOr(Vec3::sAxisY()), across = way.GetNormalizedPerpendicular();
        rows[0] = along(across);
        rows[1] = along(way.Cross(across));
        rows[AXIS] = along(way);
        length = max(gap.Length(), SHORTEST_ROD);
        has_axis = true;
        if (joint.min > 0) low = joint.min;
        high = joint.max;
        return;
    }

    rows[locked++] = along(first.normal);
    rows[locked++] = along(first.binormal);
    rows[joint.kind == SG_SEAM_SLIDER ? AXIS : locked++] = along(first.axis);
    if (joint.kind == SG_SEAM_DISTANCE) return;
    rows[locked++] = about(first.normal);
    rows[locked++] = about(first.binormal);
    rows[joint.kind == SG_SEAM_HINGE ? AXIS : locked++] = about(first.axis);
    has_axis = joint.kind != SG_SEAM_FIXED;
    if (joint.kind == SG_SEAM_HINGE) {
        if (joint.min <= -JPH_PI && joint.max >= JPH_PI) return;
        // An angle out of range is past the nearer limit.
        const float middle = (joint.min + joint.max) / 2;
        rows[AXIS].error = middle + CenterAngleAroundZero(joint_position(constraint) - middle);
    }
    low = joint.min;
    high = joint.max;
}
