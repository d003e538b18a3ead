// Jolt lives in the game's memory, and has the limits that it has natively.
import parity from '@games/parity';
import { createGameEngine, type GameEngine } from '@sage-c/runtime';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { enter, hashesOfSteps, open, STEP } from './play.js';

let engine: GameEngine;
let game: { _malloc(size: number): number; _free(block: number): void; HEAPU8: Uint8Array };

beforeEach(async () => {
    engine = await open({
        ...parity,
        create: async (settings) => (game = (await parity.create(settings)) as typeof game),
    });
});
afterEach(() => {
    engine.dispose();
    vi.unstubAllGlobals();
});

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
        engine.simulation.spawn('Body', { state: { node: { position }, body: { shape } } });
    }
}

test('worlds, spawns, queries and snapshots leave nothing behind', async () => {
    const round = async (): Promise<number> => {
        await enter(engine, 'arena');
        engine.recording.start();
        // Whole hundreds, so that the game's own snapshot is of the same tick in each round.
        for (let frame = 0; frame < 200; frame++) engine.frame(STEP);
        engine.recording.stop();
        await enter(engine, 'open');
        return engine.memoryInUse;
    };
    await round();
    const settled = await round();
    for (let i = 0; i < 3; i++) await round();
    // The allocator rounds live blocks a little differently each time.
    expect((await round()) - settled).toBeLessThan(1024);
});

test('a world that there is no memory for is an error, and the game goes on', async () => {
    await enter(engine, 'arena');
    const spare = game._malloc(1 << 26);
    while (game._malloc(1 << 22));
    expect(await failureOf(() => enter(engine, 'open'))).toMatch(/out of memory/);
    // Enough to begin on this one's ground, but not to finish it.
    game._free(spare);
    engine.levels.load('very fine ground').catch(() => undefined);
    engine.frame(0);
    while (game._malloc(1 << 20));
    expect(await failureOf(() => enter(engine, 'very fine ground'))).toMatch(/out of memory for a shape/);
    expect(engine.fault).toBeNull();
    expect(new Set(hashesOfSteps(engine, 10)).size).toBe(10);
});

test('a ground of 720,000 triangles fits, and holds a body up', async () => {
    await enter(engine, 'very fine ground');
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

test('room for contacts grows with the world', async () => {
    await enter(engine, 'open');
    const shape = { kind: 'sphere', size: { x: 1, y: 1, z: 1 } } as const;
    for (let i = 0; i < 400; i++)
        engine.simulation.spawn('Body', {
            state: { node: { position: { x: i / 1000, y: 50, z: 0 } }, body: { shape } },
        });
    const snapshot = engine.simulation.snapshot();
    const hashes = hashesOfSteps(engine, 2);
    engine.simulation.restore(snapshot);
    expect(hashesOfSteps(engine, 2)).toEqual(hashes);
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
        for (const { buffer } = game.HEAPU8; buffer.byteLength;) game._malloc(1 << 20);
        expect(hashesOfSteps(engine, 1)).toEqual([hash]);
    }
});

test('an abort ends the wait for a Jolt that never arrives', async () => {
    const abort = new AbortController();
    vi.stubGlobal('fetch', (_url: URL, { signal }: { signal: AbortSignal }) => {
        const never = new Promise((_, reject) => signal.addEventListener('abort', reject));
        abort.abort(new Error('unmounted'));
        return never;
    });
    const slow = { ...parity, joltWasm: new URL('http://localhost/jolt.wasm') };
    await expect(createGameEngine(null, slow, { signal: abort.signal })).rejects.toThrow('unmounted');
});
