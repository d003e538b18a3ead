import { writeMotion } from './bodies.js';
import { moveWalker } from './characters.js';
import { MOTION, MotionFlag, REPORT, WALKER } from './records.js';
import { isContactCacheFull } from './scratch.js';
import type { Body, World } from './world.js';

/** Where a step's records are in the game's memory. */
export interface StepRecords {
    readonly walkers: number;
    readonly walkerCount: number;
    readonly motions: number;
    readonly contacts: number;
    readonly report: number;
}

function moveWalkers(world: World, dt: number, { walkers, walkerCount }: StepRecords, late: boolean): void {
    for (let i = 0, at = walkers; i < walkerCount; i++, at += WALKER.size)
        if ((world.context.game.word(at + WALKER.late) !== 0) === late) moveWalker(world, dt, at);
}

function awakeBodies(world: World): Body[] {
    const { jolt, bodyList } = world.context;
    world.system.GetActiveBodies(jolt.EBodyType_RigidBody, bodyList);
    const count = bodyList.size();
    const first = count && jolt.getPointer(bodyList.at(0)) >>> 2;
    const bodies: Body[] = [];
    for (let i = 0; i < count; i++) bodies.push(world.body(jolt.HEAPU32[first + i]!));
    return bodies;
}

export function step(world: World, dt: number, records: StepRecords): void {
    const { contacts } = world;
    contacts.at = records.contacts;
    contacts.listed = contacts.manifolds = 0;
    moveWalkers(world, dt, records, false);
    const before = awakeBodies(world);
    world.host.Step(dt, 1);
    moveWalkers(world, dt, records, true);

    let count = 0;
    for (const body of before) {
        body.wasAwake = true;
        writeMotion(world, records.motions + count++ * MOTION.size, body, MotionFlag.wasAwake);
    }
    for (const body of awakeBodies(world))
        if (!body.wasAwake) writeMotion(world, records.motions + count++ * MOTION.size, body, 0);
    for (const body of before) body.wasAwake = false;

    const { game, jolt } = world.context;
    game.setWord(records.report + REPORT.motionCount, count);
    game.setWord(records.report + REPORT.contactCount, contacts.listed);
    game.setWord(records.report + REPORT.manifolds, contacts.manifolds);
    game.setWord(records.report + REPORT.errors, Number(isContactCacheFull(jolt, world.system)));
}
