import { addCharacter, placeCharacter } from './characters.js';
import { objectLayer } from './layers.js';
import { BODY, BodyFlag, COMMAND, CommandKind, MOTION, Motion, MotionFlag } from './records.js';
import type { Body, World } from './world.js';

function createBody(world: World, at: number): void {
    const { context } = world;
    const { jolt, game } = context;
    const id = game.word(at + BODY.id);
    const motion = game.word(at + BODY.motion);
    const flags = game.word(at + BODY.flags);
    const settings = new jolt.BodyCreationSettings(
        world.shapes.get(game.word(at + BODY.shape))!,
        game.vector(at + BODY.position, context.position),
        game.quaternion(at + BODY.rotation, context.rotation),
        [jolt.EMotionType_Static, jolt.EMotionType_Kinematic, jolt.EMotionType_Dynamic][motion]!,
        objectLayer(game.word(at + BODY.layers), game.word(at + BODY.mask), motion !== Motion.static),
    );
    settings.mLinearVelocity = game.vector(at + BODY.velocity, context.vector);
    settings.mAngularVelocity = game.vector(at + BODY.angularVelocity, context.vector);
    settings.mFriction = game.float(at + BODY.friction);
    settings.mRestitution = game.float(at + BODY.restitution);
    settings.mLinearDamping = game.float(at + BODY.linearDamping);
    settings.mAngularDamping = game.float(at + BODY.angularDamping);
    settings.mGravityFactor = game.float(at + BODY.gravityScale);
    settings.mAllowSleeping = !(flags & BodyFlag.neverSleeps);
    if (flags & BodyFlag.continuous) settings.mMotionQuality = jolt.EMotionQuality_LinearCast;
    if (flags & BodyFlag.fixedRotation) {
        settings.mAllowedDOFs =
            jolt.EAllowedDOFs_TranslationX | jolt.EAllowedDOFs_TranslationY | jolt.EAllowedDOFs_TranslationZ;
    }
    if (motion === Motion.dynamic) {
        settings.mOverrideMassProperties = jolt.EOverrideMassProperties_CalculateInertia;
        settings.mMassPropertiesOverride.mMass = game.float(at + BODY.mass);
    } else {
        // Jolt wants a mass even of a kinematic body, and a mesh has none.
        settings.mOverrideMassProperties = jolt.EOverrideMassProperties_MassAndInertiaProvided;
        settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(context.ones, 1);
    }
    world.bodyInterface.CreateBodyWithID(context.id(id), settings);
    jolt.destroy(settings);
    world.adopt(id, (flags & BodyFlag.reports) !== 0);
}

export function addBodies(world: World, at: number, count: number): void {
    const { context, bodyInterface } = world;
    const { jolt, game } = context;
    const still = new jolt.ArrayBodyID();
    for (let i = 0; i < count; i++, at += BODY.size) {
        const motion = game.word(at + BODY.motion);
        if (motion === Motion.character) {
            addCharacter(world, at);
            continue;
        }
        createBody(world, at);
        const id = context.id(game.word(at + BODY.id));
        const asleep = game.word(at + BODY.flags) & BodyFlag.startsAsleep;
        if (motion === Motion.static) still.push_back(id);
        else bodyInterface.AddBody(id, asleep ? jolt.EActivation_DontActivate : jolt.EActivation_Activate);
    }
    if (!still.empty()) {
        const prepared = bodyInterface.AddBodiesPrepare(still.data(), still.size());
        bodyInterface.AddBodiesFinalize(still.data(), still.size(), prepared, jolt.EActivation_DontActivate);
    }
    jolt.destroy(still);
}

export function removeBodies(world: World, at: number, count: number): void {
    for (let i = 0; i < count; i++) world.remove(world.context.game.word(at + i));
}

function runCommand(world: World, at: number): void {
    const { context, bodyInterface: bodies } = world;
    const { game, position, vector, second, rotation } = context;
    const wake = context.jolt.EActivation_Activate;
    const body = game.word(at + COMMAND.body);
    const id = context.id(body);
    game.vector(at + COMMAND.vector, vector);
    game.vector(at + COMMAND.second, second);
    game.quaternion(at + COMMAND.rotation, rotation);
    switch (game.word(at + COMMAND.kind)) {
        case CommandKind.place: {
            const { character } = world.body(body);
            game.vector(at + COMMAND.vector, position);
            if (character) return placeCharacter(world, character, position);
            return bodies.SetPositionAndRotation(id, position, rotation, wake);
        }
        case CommandKind.sweep:
            game.vector(at + COMMAND.vector, position);
            return bodies.MoveKinematic(id, position, rotation, game.float(at + COMMAND.second));
        case CommandKind.velocity:
            return bodies.SetLinearAndAngularVelocity(id, vector, second);
        case CommandKind.force:
            return bodies.AddForceAndTorque(id, vector, second, wake);
        case CommandKind.impulse:
            return bodies.AddImpulse(id, vector);
        case CommandKind.impulseAt:
            return bodies.AddImpulse(id, vector, game.vector(at + COMMAND.second, position));
        case CommandKind.angularImpulse:
            return bodies.AddAngularImpulse(id, vector);
        case CommandKind.wake:
            return bodies.ActivateBody(id);
        case CommandKind.sleep:
            return bodies.DeactivateBody(id);
        case CommandKind.forgetContacts:
            return bodies.InvalidateContactCache(id);
    }
}

export function runCommands(world: World, at: number, count: number): void {
    for (let i = 0; i < count; i++) runCommand(world, at + i * COMMAND.size);
}

export function writeMotion(
    { context: { game } }: World,
    at: number,
    { id, body }: Body,
    flags: number,
): void {
    game.setWord(at + MOTION.body, id);
    game.setWord(at + MOTION.flags, flags | (body.IsActive() ? MotionFlag.awake : 0));
    game.setVector(at + MOTION.position, body.GetPosition());
    game.setQuaternion(at + MOTION.rotation, body.GetRotation());
    game.setVector(at + MOTION.velocity, body.GetLinearVelocity());
    game.setVector(at + MOTION.angularVelocity, body.GetAngularVelocity());
}

export function readBodies(world: World, at: number, count: number): void {
    for (let i = 0; i < count; i++, at += MOTION.size)
        writeMotion(world, at, world.body(world.context.game.word(at + MOTION.body)), 0);
}
