import type Jolt from 'jolt-physics/wasm';
import type { Context } from './context.js';
import { FRAME, JOINT, JointKind, MOTOR_FREQUENCY, NONE } from './records.js';
import { pairKey, type Joint, type World } from './world.js';

type Axes = readonly [axis1: Jolt.Vec3, normal1: Jolt.Vec3, axis2: Jolt.Vec3, normal2: Jolt.Vec3];
type Settings =
    | Jolt.FixedConstraintSettings
    | Jolt.HingeConstraintSettings
    | Jolt.SliderConstraintSettings
    | Jolt.DistanceConstraintSettings;

function orientedSettings({ jolt, game }: Context, at: number): Settings {
    const orient = (...[axis1, normal1, axis2, normal2]: Axes): void => {
        game.vector(at + JOINT.first + FRAME.axis, axis1);
        game.vector(at + JOINT.first + FRAME.normal, normal1);
        game.vector(at + JOINT.second + FRAME.axis, axis2);
        game.vector(at + JOINT.second + FRAME.normal, normal2);
    };
    switch (game.word(at + JOINT.kind)) {
        case JointKind.fixed: {
            const fixed = new jolt.FixedConstraintSettings();
            orient(fixed.mAxisX1, fixed.mAxisY1, fixed.mAxisX2, fixed.mAxisY2);
            return fixed;
        }
        case JointKind.hinge: {
            const hinge = new jolt.HingeConstraintSettings();
            orient(hinge.mHingeAxis1, hinge.mNormalAxis1, hinge.mHingeAxis2, hinge.mNormalAxis2);
            return hinge;
        }
        case JointKind.slider: {
            const slider = new jolt.SliderConstraintSettings();
            orient(slider.mSliderAxis1, slider.mNormalAxis1, slider.mSliderAxis2, slider.mNormalAxis2);
            return slider;
        }
        default:
            return new jolt.DistanceConstraintSettings();
    }
}

function createJoint({ context, bodyInterface }: World, at: number): Joint {
    const { jolt, game } = context;
    const settings = orientedSettings(context, at);
    settings.mSpace = jolt.EConstraintSpace_LocalToBodyCOM;
    game.vector(at + JOINT.first + FRAME.point, settings.mPoint1);
    game.vector(at + JOINT.second + FRAME.point, settings.mPoint2);
    const first = context.id(game.word(at + JOINT.first + FRAME.body), 0);
    const second = context.id(game.word(at + JOINT.second + FRAME.body), 1);
    const constraint = bodyInterface.CreateConstraint(settings, first, second);
    jolt.destroy(settings);
    return { kind: game.word(at + JOINT.kind), constraint };
}

function tuneMotor({ game }: Context, joint: Jolt.HingeConstraint | Jolt.SliderConstraint, at: number): void {
    const motor = joint.GetMotorSettings();
    const strength = game.float(at + JOINT.strength);
    motor.mSpringSettings.mFrequency = MOTOR_FREQUENCY;
    motor.mMaxForceLimit = motor.mMaxTorqueLimit = strength;
    motor.mMinForceLimit = motor.mMinTorqueLimit = -strength;
    joint.SetLimits(game.float(at + JOINT.min), game.float(at + JOINT.max));
    joint.SetMotorState(game.word(at + JOINT.motor));
}

function tune(context: Context, { kind, constraint }: Joint, at: number): void {
    const { jolt, game } = context;
    const target = game.float(at + JOINT.target);
    if (kind === JointKind.hinge) {
        const hinge = jolt.castObject(constraint, jolt.HingeConstraint);
        tuneMotor(context, hinge, at);
        hinge.SetMaxFrictionTorque(game.float(at + JOINT.friction));
        hinge.SetTargetAngularVelocity(target);
        hinge.SetTargetAngle(target);
    } else if (kind === JointKind.slider) {
        const slider = jolt.castObject(constraint, jolt.SliderConstraint);
        tuneMotor(context, slider, at);
        slider.SetMaxFrictionForce(game.float(at + JOINT.friction));
        slider.SetTargetVelocity(target);
        slider.SetTargetPosition(target);
    } else if (kind === JointKind.distance) {
        const rope = jolt.castObject(constraint, jolt.DistanceConstraint);
        rope.SetDistance(game.float(at + JOINT.min), game.float(at + JOINT.max));
    }
}

export function setJoints(world: World, at: number, count: number): void {
    const { context, system, joints: previous } = world;
    const { game } = context;
    for (const { constraint } of previous) system.RemoveConstraint(constraint);
    world.joints = [];
    world.apart.clear();
    for (let i = 0; i < count; i++, at += JOINT.size) {
        const keep = game.word(at + JOINT.keep);
        const joint = keep === NONE ? createJoint(world, at) : previous[keep]!;
        joint.constraint.AddRef();
        world.joints.push(joint);
        tune(context, joint, at);
        system.AddConstraint(joint.constraint);
        if (game.word(at + JOINT.collide)) continue;
        world.apart.add(
            pairKey(game.word(at + JOINT.first + FRAME.body), game.word(at + JOINT.second + FRAME.body)),
        );
    }
    for (const { constraint } of previous) constraint.Release();
}

export function readJoints({ context: { jolt, game }, joints }: World, at: number): void {
    for (const { kind, constraint } of joints) {
        let position = 0;
        if (kind === JointKind.hinge)
            position = jolt.castObject(constraint, jolt.HingeConstraint).GetCurrentAngle();
        if (kind === JointKind.slider)
            position = jolt.castObject(constraint, jolt.SliderConstraint).GetCurrentPosition();
        game.setFloat(at++, position);
    }
}
