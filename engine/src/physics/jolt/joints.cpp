// Constraints.
#include "physics/jolt/joints.hpp"

#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>

using namespace sg_jolt;

template <class Settings> static Settings *between(const sg_seam_joint &joint)
{
    auto *settings = new Settings;
    settings->mSpace = EConstraintSpace::LocalToBodyCOM;
    settings->mPoint1 = in(joint.first.point);
    settings->mPoint2 = in(joint.second.point);
    return settings;
}

static Ref<TwoBodyConstraintSettings> joint_settings(const sg_seam_joint &joint)
{
    const auto orient = [&](Vec3 &axis1, Vec3 &normal1, Vec3 &axis2, Vec3 &normal2) {
        axis1 = in(joint.first.axis);
        normal1 = in(joint.first.normal);
        axis2 = in(joint.second.axis);
        normal2 = in(joint.second.normal);
    };
    switch (joint.kind) {
    case SG_SEAM_FIXED: {
        auto *fixed = between<FixedConstraintSettings>(joint);
        orient(fixed->mAxisX1, fixed->mAxisY1, fixed->mAxisX2, fixed->mAxisY2);
        return fixed;
    }
    case SG_SEAM_HINGE: {
        auto *hinge = between<HingeConstraintSettings>(joint);
        orient(hinge->mHingeAxis1, hinge->mNormalAxis1, hinge->mHingeAxis2, hinge->mNormalAxis2);
        return hinge;
    }
    case SG_SEAM_SLIDER: {
        auto *slider = between<SliderConstraintSettings>(joint);
        orient(slider->mSliderAxis1, slider->mNormalAxis1, slider->mSliderAxis2, slider->mNormalAxis2);
        return slider;
    }
    default: return between<DistanceConstraintSettings>(joint);
    }
}

template <class Motored> static Motored &motored(TwoBodyConstraint &constraint, const sg_seam_joint &joint)
{
    auto &typed = static_cast<Motored &>(constraint);
    MotorSettings &motor = typed.GetMotorSettings();
    motor.mSpringSettings.mFrequency = SG_SEAM_MOTOR_FREQUENCY * SG_SEAM_MOTOR_STIFFENING;
    motor.mSpringSettings.mDamping = SG_SEAM_MOTOR_STIFFENING;
    motor.mMaxForceLimit = motor.mMaxTorqueLimit = joint.strength;
    motor.mMinForceLimit = motor.mMinTorqueLimit = -joint.strength;
    typed.SetLimits(joint.min, joint.max);
    typed.SetMotorState(static_cast<EMotorState>(joint.motor));
    return typed;
}

static void tune(TwoBodyConstraint &constraint, const sg_seam_joint &joint)
{
    if (joint.kind == SG_SEAM_HINGE) {
        auto &hinge = motored<HingeConstraint>(constraint, joint);
        hinge.SetMaxFrictionTorque(joint.friction);
        hinge.SetTargetAngularVelocity(joint.target);
        hinge.SetTargetAngle(joint.target);
    } else if (joint.kind == SG_SEAM_SLIDER) {
        auto &slider = motored<SliderConstraint>(constraint, joint);
        slider.SetMaxFrictionForce(joint.friction);
        slider.SetTargetVelocity(joint.target);
        slider.SetTargetPosition(joint.target);
    } else if (joint.kind == SG_SEAM_DISTANCE) {
        static_cast<DistanceConstraint &>(constraint).SetDistance(joint.min, joint.max);
    }
}

// Makes the constraint, unless one is given to keep.
static void add_joint(World &world, const sg_seam_joint &joint, TwoBodyConstraint *constraint)
{
    if (!constraint)
        constraint = world.bodies().CreateConstraint(joint_settings(joint), BodyID(joint.first.body),
                                                     BodyID(joint.second.body));
    world.joints.emplace_back(constraint);
    tune(*constraint, joint);
    world.system.AddConstraint(constraint);
}

static void mark_jointed(World &world, bool jointed)
{
    for (const sg_seam_joint &joint : world.joint_records)
        for (const uint32_t body : {joint.first.body, joint.second.body})
            if (body != SG_SEAM_NONE) world.jointed[body & SG_SEAM_INDEX_MASK] = jointed;
}

void sg_jolt::remake_joints(World &world)
{
    world.joints.clear();
    for (const sg_seam_joint &joint : world.joint_records) add_joint(world, joint, nullptr);
    world.assemblies.forget();
}

void sg_seam_set_joints(sg_seam *seam, const sg_seam_joint *joints, uint32_t count)
{
    Array<Ref<TwoBodyConstraint>> previous;
    previous.swap(seam->joints);
    for (const Ref<TwoBodyConstraint> &constraint : previous) seam->system.RemoveConstraint(constraint);
    mark_jointed(*seam, false);
    seam->joint_records.assign(joints, joints + count);
    mark_jointed(*seam, true);
    seam->joint_loads.resize(count, 0);
    seam->assemblies.forget();

    Array<uint64_t> &apart = seam->listener.apart;
    apart.clear();
    for (const sg_seam_joint &joint : seam->joint_records) {
        add_joint(*seam, joint, joint.keep != SG_SEAM_NONE ? previous[joint.keep].GetPtr() : nullptr);
        if (!joint.collide) apart.push_back(pair_key(joint.first.body, joint.second.body));
    }
    std::sort(apart.begin(), apart.end());
}

void sg_seam_recall_joints(sg_seam *seam, const sg_seam_joint_reading *readings)
{
    for (float &load : seam->joint_loads) load = readings++->load;
}

void sg_seam_read_joints(sg_seam *seam, sg_seam_joint_reading *readings)
{
    for (size_t i = 0; i < seam->joints.size(); i++)
        readings[i] = {joint_position(*seam->joints[i]) + 0.0F, seam->joint_loads[i] + 0.0F};
}
