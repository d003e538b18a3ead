// Jolt's heap is fixed: the bridge must give back all it takes, and refuse what does not fit.
import parity from '@games/parity';
import { createGameEngine, type GameEngine } from '@sage-c/runtime';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { loadPhysics, type Physics } from '../../src/physics/index.js';
import { enter, hashesOfSteps, open, STEP } from './play.js';

vi.mock('../../src/physics/index.js', { spy: true });

let engine: GameEngine;
let physics: Physics;
let memory: WebAssembly.Memory;
let game: { _malloc(size: number): number };

beforeEach(async () => {
    const { mock } = vi.mocked(loadPhysics);
    engine = await open({
        ...parity,
        create: async (settings) => (game = (await parity.create(settings)) as typeof game),
    });
    memory = mock.lastCall![0];
    physics = await (mock.results.at(-1)!.value as Promise<Physics>);
});
afterEach(() => engine.dispose());

/** Every cause in what `run` throws. */
async function failureOf(run: () => unknown): Promise<string> {
    try {
        await run();
    } catch (error) {
        return (error instanceof AggregateError ? error.errors : [error]).join('\n');
    }
    throw new Error('it did not fail');
}

/** Balls that overlap their neighbours along x, high above the ground. */
function spawnRows(count: number): void {
    const shape = { kind: 'sphere', size: { x: 1, y: 1, z: 1 } } as const;
    for (let i = 0; i < count; i++) {
        const position = { x: (i % 100) * 0.99, y: 50, z: Math.floor(i / 100) * 2 };
        engine.simulation.spawn('Body', { state: { node: { position }, body: { shape, continuous: true } } });
    }
}

/** A world of the default size, beside the engine's. Zero if it is refused. */
function createWorld(): number {
    const address = game._malloc(32);
    new Uint32Array(memory.buffer, address).set([0, 0, 0, 10240, 60320, 12000, 0, 1]);
    return physics.imports.sg_js_physics_create!(address) as number;
}

test('worlds, spawns, queries and snapshots leave nothing behind', async () => {
    const round = async (): Promise<number> => {
        await enter(engine, 'arena');
        engine.recording.start();
        for (let frame = 0; frame < 160; frame++) engine.frame(STEP);
        engine.recording.stop();
        await enter(engine, 'open');
        for (let i = 0; i < 20; i++)
            for (const world of [createWorld(), createWorld()]) physics.imports.sg_js_physics_destroy!(world);
        return physics.freeBytes;
    };
    await round();
    const settled = await round();
    for (let i = 0; i < 3; i++) await round();
    // The allocator rounds live blocks a little differently each time. Its least block for each world is 2,560.
    expect(settled - (await round())).toBeLessThan(1024);
});

test('disposing gives back all but the type registries of worlds that overlapped', async () => {
    const fresh = physics.freeBytes;
    await enter(engine, 'arena');
    hashesOfSteps(engine, 200);
    await enter(engine, 'arena');
    expect(fresh - physics.freeBytes).toBeGreaterThan(20e6);
    engine.dispose();
    expect(fresh - physics.freeBytes).toBeLessThan(8192);
});

test("snapshots take none of Jolt's heap", async () => {
    await enter(engine, 'arena');
    hashesOfSteps(engine, 200);
    engine.simulation.snapshot();
    const before = physics.freeBytes;
    const snapshots = Array.from({ length: 600 }, () => engine.simulation.snapshot());
    expect(physics.freeBytes).toBe(before);
    const hashes = hashesOfSteps(engine, 20);
    engine.simulation.restore(snapshots.at(-1)!);
    expect(hashesOfSteps(engine, 20)).toEqual(hashes);
});

test('a world too many is an error, and there is room again once another ends', async () => {
    await enter(engine, 'arena');
    const others: number[] = [];
    for (let world = createWorld(); world; world = createWorld()) others.push(world);
    expect(others).toHaveLength(3);
    expect(await failureOf(() => enter(engine, 'open'))).toMatch(/no room for another world of 10241 bodies/);
    expect(engine.levels.current).toBe('arena');
    hashesOfSteps(engine, 100);

    physics.imports.sg_js_physics_destroy!(others[0]!);
    await enter(engine, 'open');
    expect(engine.levels.current).toBe('open');
});

test.each([
    ['too many contacts', /no room for another world .* 200000 contacts; lower max_bodies or max_contacts/],
    ['too fine ground', /no memory left for a shape of 361201 points and 720000 triangles/],
])('the level "%s" is refused, and the game goes on', async (level, message) => {
    await enter(engine, 'arena');
    expect(await failureOf(() => enter(engine, level))).toMatch(message);
    expect(engine.fault).toBeNull();
    expect(new Set(hashesOfSteps(engine, 10)).size).toBe(10);
});

test.each(['many contacts', 'fine ground'])('the level "%s" fits, and holds a body up', async (level) => {
    await enter(engine, level);
    const box = engine.simulation.spawn('Body', { state: { node: { position: { x: 0, y: 1, z: 0 } } } });
    hashesOfSteps(engine, 60);
    expect(box.get('node')?.position.y).toBeCloseTo(0.5, 1);
});

test('running out of contacts fails the step', async () => {
    await enter(engine, 'few contacts');
    spawnRows(9);
    engine.simulation.step();
    spawnRows(9);
    expect(await failureOf(() => engine.simulation.step())).toMatch(/ran out of its 8 contacts/);
});

test('running out of pairs whose bounds overlap fails the step, though nothing touches', async () => {
    await enter(engine, 'few contacts');
    // Long rods side by side on a slant, so that every one's bounds overlap all the others'.
    const shape = { size: { x: 200, y: 0.1, z: 0.1 } };
    const rotation = { x: 0, y: Math.sin(Math.PI / 8), z: 0, w: Math.cos(Math.PI / 8) };
    const spawnRods = (from: number, to: number): void => {
        for (let x = from; x < to; x++)
            engine.simulation.spawn('Body', {
                state: { node: { position: { x, y: 50, z: 0 }, rotation }, body: { shape } },
            });
    };
    spawnRods(0, 20);
    hashesOfSteps(engine, 3);
    spawnRods(20, 60);
    expect(await failureOf(() => engine.simulation.step())).toMatch(/ran out of its 8 contacts/);
});

test('a full world, all awake and touching, steps and rolls back', async () => {
    await enter(engine, 'open');
    spawnRows(10240);
    expect(await failureOf(() => spawnRows(1))).toMatch(/max_bodies/);
    hashesOfSteps(engine, 1);
    const snapshot = engine.simulation.snapshot();
    const hashes = hashesOfSteps(engine, 2);
    engine.simulation.restore(snapshot);
    expect(hashesOfSteps(engine, 2)).toEqual(hashes);
});

test("the game's memory may grow between any two steps", async () => {
    await enter(engine, 'arena');
    hashesOfSteps(engine, 100);
    const start = engine.simulation.snapshot();
    const hashes = hashesOfSteps(engine, 10);
    engine.simulation.restore(start);
    for (const hash of hashes) {
        for (const { buffer } = memory; buffer.byteLength;) game._malloc(1 << 20);
        expect(hashesOfSteps(engine, 1)).toEqual([hash]);
    }
});

test('an abort ends the wait for a Jolt that never arrives', async () => {
    const abort = new AbortController();
    vi.mocked(loadPhysics).mockImplementationOnce(
        () => new Promise(() => abort.abort(new Error('unmounted'))),
    );
    await expect(createGameEngine(null, parity, { signal: abort.signal })).rejects.toThrow('unmounted');
});
