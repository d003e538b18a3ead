import type Jolt from 'jolt-physics/wasm';
import type { Context } from './context.js';
import { objectLayer } from './layers.js';
import { BODY, BodyFlag, WALKER } from './records.js';
import type { Character, World } from './world.js';

const SWEEP_MARGIN = Math.fround(0.01);

/** As the native adapter's with_roomy_bounds, which says why. The caller releases the result. */
function withRoomyBounds({ jolt, vector, identity }: Context, capsule: Jolt.Shape): Jolt.Shape {
    const read = (from: Jolt.Vec3): [number, number, number] => [from.GetX(), from.GetY(), from.GetZ()];
    const [x, y, z] = read(capsule.GetCenterOfMass());
    const [width, height, depth] = read(capsule.GetLocalBounds().mMax);
    const parts = new jolt.StaticCompoundShapeSettings();
    vector.Set(0, 0, 0);
    parts.AddShapeShape(vector, identity, capsule, 0);
    const nothing = new jolt.EmptyShape();
    for (const side of [1, -1]) {
        const reach = (half: number): number => side * Math.fround(half + SWEEP_MARGIN);
        vector.Set(x + reach(width), y + reach(height), z + reach(depth));
        parts.AddShapeShape(vector, identity, nothing, 0);
    }
    const result = parts.Create();
    const shape = result.Get();
    shape.AddRef();
    result.Clear();
    jolt.destroy(parts);
    return shape;
}

export function addCharacter(world: World, at: number): void {
    const { context } = world;
    const { jolt, game } = context;
    const id = game.word(at + BODY.id);
    const layer = objectLayer(game.word(at + BODY.layers), game.word(at + BODY.mask), true);
    // A CharacterID cannot be made from a number, but new settings take the next one.
    jolt.CharacterID.prototype.sSetNextCharacterID(id);
    const settings = new jolt.CharacterVirtualSettings();
    const capsule = world.shapes.get(game.word(at + BODY.shape))!;
    const roomy = withRoomyBounds(context, capsule);
    settings.mShape = roomy;
    settings.mInnerBodyShape = capsule;
    roomy.Release();
    settings.mInnerBodyIDOverride = context.id(id);
    settings.mInnerBodyLayer = layer;
    settings.mSupportingVolume.SetNormal(jolt.Vec3.prototype.sAxisY());
    settings.mSupportingVolume.SetConstant(-game.float(at + BODY.supportHeight));
    settings.mMaxSlopeAngle = game.float(at + BODY.maxSlope);
    settings.mMass = game.float(at + BODY.mass);
    settings.mMaxStrength = game.float(at + BODY.strength);
    settings.mEnhancedInternalEdgeRemoval = true;
    const position = game.vector(at + BODY.position, context.position);
    const controller = new jolt.CharacterVirtual(settings, position, context.identity, world.system);
    jolt.destroy(settings);
    const filter = new jolt.DefaultObjectLayerFilter(world.host.GetObjectLayerPairFilter(), layer);
    world.adopt(id, (game.word(at + BODY.flags) & BodyFlag.reports) !== 0, { controller, filter });
}

export function placeCharacter(world: World, { controller, filter }: Character, position: Jolt.RVec3): void {
    const { everyTree, everyBody, everyShape } = world.context;
    controller.SetPosition(position);
    controller.RefreshContacts(everyTree, filter, everyBody, everyShape, world.host.GetTempAllocator());
}

function writeWalker({ context: { game } }: World, at: number, controller: Jolt.CharacterVirtual): void {
    game.setVector(at + WALKER.position, controller.GetPosition());
    game.setWord(at + WALKER.groundState, controller.GetGroundState());
    game.setWord(at + WALKER.groundBody, controller.GetGroundBodyID().GetIndexAndSequenceNumber());
    game.setVector(at + WALKER.groundNormal, controller.GetGroundNormal());
    game.setVector(at + WALKER.groundVelocity, controller.GetGroundVelocity());
}

export function readWalkers(world: World, at: number, count: number): void {
    for (let i = 0; i < count; i++, at += WALKER.size) {
        const { controller } = world.body(world.context.game.word(at + WALKER.body)).character!;
        controller.UpdateGroundVelocity();
        writeWalker(world, at, controller);
    }
}

export function moveWalker(world: World, dt: number, at: number): void {
    const { game, vector, walking, everyTree, everyBody, everyShape } = world.context;
    const { id, reports, character } = world.body(game.word(at + WALKER.body));
    const { controller, filter } = character!;
    walking.mWalkStairsStepUp.Set(0, game.float(at + WALKER.stepUp), 0);
    walking.mStickToFloorStepDown.Set(0, -game.float(at + WALKER.stepDown), 0);
    controller.SetLinearVelocity(game.vector(at + WALKER.velocity, vector));
    const gravity = game.vector(at + WALKER.gravity, vector);
    const temp = world.host.GetTempAllocator();
    controller.ExtendedUpdate(dt, gravity, walking, everyTree, filter, everyBody, everyShape, temp);
    writeWalker(world, at, controller);

    const contacts = controller.GetActiveContacts();
    for (let i = 0, count = contacts.size(); i < count; i++) {
        const contact = contacts.at(i);
        if (!contact.mHadCollision) continue;
        const other = contact.mBodyB.GetIndexAndSequenceNumber();
        if (reports || world.reports(other))
            world.listContact(other, id, contact.mPosition, contact.mContactNormal);
    }
}
