// A joint as six scalar constraints, for the direct solver.
#ifndef SG_PHYSICS_JOLT_JOINT_ROWS_HPP
#define SG_PHYSICS_JOLT_JOINT_ROWS_HPP

#include "physics/jolt/block_matrix.hpp"
#include "physics/seam.h"

#include <Jolt/Physics/Constraints/TwoBodyConstraint.h>

namespace sg_jolt
{

struct Row {
    Vec6 jacobian[2]; // linear then angular, for each body; their sum with the velocities is the row's rate
    float error;      // what is to be zero; for the free axis, the joint's position
};

struct JointRows {
    // The last row of a hinge, slider, rod or rope is its free axis, where limits, motor and friction act.
    static constexpr size_t AXIS = 5;

    // From where the bodies are now.
    JointRows(const sg_seam_joint &joint, const TwoBodyConstraint &constraint);
    JointRows() = default;

    Row rows[6] = {};
    size_t locked = 0; // this many rows come first, and allow no motion
    bool has_axis = false;
    float low = -FLT_MAX, high = FLT_MAX; // limits of the axis
    float length = 0;                     // of a rod or rope, whose first two rows lie across it
    float levers[2] = {};                 // from each body's centre of mass to the joint
};

// A hinge's angle, a slider's travel, or zero.
float joint_position(const TwoBodyConstraint &constraint);
// How far it has come apart.
float joint_gap(const sg_seam_joint &joint, const TwoBodyConstraint &constraint);
// How far a position motor has yet to go.
float way_to_target(const sg_seam_joint &joint, const TwoBodyConstraint &constraint);

} // namespace sg_jolt

#endif
