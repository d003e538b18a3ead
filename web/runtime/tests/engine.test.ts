import probe from '@games/probe';
import { createGameEngine, type Frame } from '@sage-c/runtime';
import { readFile } from 'node:fs/promises';
import { describe, expect, it, vi } from 'vitest';
import { makeEngine, pump, startEngine, STEP, thrownBy } from './support.js';

describe('the engine', () => {
    it('runs from bytes and a reader that the caller supplies', async () => {
        const game = { ...probe, wasm: new URL('file:///absent.wasm'), assets: {} };
        const assets = () =>
            Promise.resolve(new TextEncoder().encode('entities: [{ class: Sample, id: given }]'));
        await expect(createGameEngine(null, game)).rejects.toThrow('absent.wasm: no such file');
        await expect(createGameEngine(null, game, { wasm: new Uint8Array(9) })).rejects.toMatchObject({
            code: 'corrupt',
        });

        const engine = await createGameEngine(null, game, { wasm: await readFile(probe.wasm), assets });
        engine.start();
        await vi.waitUntil(() => engine.simulation.tick > 2, 30_000);
        expect(engine.simulation.getEntity('given')?.className).toBe('Sample');
        engine.dispose();
    });

    it('gives up when its signal is aborted', async () => {
        const abort = new AbortController();
        const made = makeEngine({ signal: abort.signal });
        abort.abort(new Error('unmounted'));
        await expect(made).rejects.toThrow('unmounted');
    });

    it('runs step callbacks for each step and frame callbacks once, also while paused', async () => {
        const engine = await startEngine();
        const frames: Frame[] = [];
        const ticks: number[] = [];
        const teardown = engine.registerFrameCallback((frame) => frames.push(frame));
        engine.registerStepCallback(() => ticks.push(engine.simulation.tick));
        engine.frame(3.25 * STEP);
        engine.pause();
        engine.frame(1);
        engine.stepOnce();
        engine.frame(0);
        teardown();
        engine.frame(0);
        expect(ticks).toEqual([1, 2, 3, 4]);
        expect(frames.map((frame) => frame.steps)).toEqual([3, 0, 1]);
        expect(frames[0]?.fraction).toBeCloseTo(0.25);
    });

    it('publishes its life', async () => {
        const engine = await makeEngine();
        const heard: string[] = [];
        engine.bus.on('game:*', (event) => heard.push(event.type));
        for (const call of ['start', 'pause', 'resume', 'stop'] as const) engine[call]();
        expect(heard).toEqual(['game:started', 'game:paused', 'game:resumed', 'game:stopped']);
    });

    it('rewinds', async () => {
        const engine = await startEngine();
        engine.frame(6.5 * STEP);
        engine.setRewinding(true);
        engine.frame(2 * STEP);
        expect([engine.rewinding, engine.simulation.tick]).toEqual([true, 4]);
    });

    it("hands the loop's failures to onError, and keeps running", async () => {
        const engine = await makeEngine({ manual: false });
        const errors: Error[] = [];
        engine.onError((error) => errors.push(error));
        engine.registerFrameCallback(() => {
            throw new Error('every frame');
        });
        engine.start();
        await vi.waitUntil(() => errors.length > 1, 30_000);
        expect(errors[1]).toMatchObject({ name: 'AggregateError', message: 'every frame' });
    });

    it('can be disposed of from inside a handler, after which nothing more is heard', async () => {
        const engine = await startEngine();
        const walker = engine.simulation.getEntity('walker');
        const late = vi.fn();
        engine.bus.on('shipyard:built', () => engine.dispose());
        const teardown = engine.bus.on('shipyard:built', late);
        const waiting = engine.levels.load('solid.yaml');
        engine.bus.emit('shipyard:built');
        engine.frame(STEP);
        await expect(waiting).rejects.toThrow('disposed of');
        teardown();
        expect(late).not.toHaveBeenCalled();
        expect([engine.disposed, engine.running, walker?.alive]).toEqual([true, false, false]);
        expect(() => engine.start()).toThrow('the engine has been disposed of');
    });

    it('ends with a fault when the C code crashes', async () => {
        const engine = await startEngine();
        engine.simulation.spawn('Sample');
        engine.bus.emit('probe:crash');
        expect(() => engine.frame(STEP)).toThrow('the game crashed');
        expect([engine.disposed, engine.fault?.message]).toEqual([true, expect.stringContaining('crashed')]);
    });

    it('ends with a fault, and tells its listeners, when the C code crashes outside a frame', async () => {
        const engine = await startEngine();
        const told = new Promise((resolve) => engine.onError(resolve));
        engine.simulation.spawn('Sample');
        engine.bus.emit('probe:crash');
        expect(() => engine.bus.drain()).toThrow('the game crashed');
        expect([engine.disposed, await told]).toEqual([true, engine.fault]);
        expect(() => engine.frame(STEP)).toThrow('the game crashed');
    });

    it('maps between the picture and the world', async () => {
        const engine = await startEngine();
        const point = engine.project({ x: 0, y: 0, z: 0 });
        expect(point?.x).toBeCloseTo(640);
        expect(point && engine.pick(point)?.entity?.chosenID).toBe('walker');
        expect([engine.pick({ x: 0, y: 0 }), engine.project({ x: 0, y: 0, z: 20 })]).toEqual([
            undefined,
            undefined,
        ]);
    });
});

describe('levels', () => {
    it('carries persistent entities through a change', async () => {
        const engine = await startEngine();
        engine.simulation.getEntity('walker', 'Walker')?.set({ legs: { jumps: 9 } });
        await pump(engine, engine.levels.change('café #2.yaml'));
        expect(engine.levels).toMatchObject({
            current: 'café #2.yaml',
            loading: false,
            progress: 1,
            error: null,
        });
        expect(engine.simulation.getEntity('walker', 'Walker')?.get('legs')).toEqual({ jumps: 9 });
    });

    it('names a missing asset, and keeps the current level', async () => {
        const engine = await startEngine();
        await expect(pump(engine, engine.levels.change('broken.yaml'))).rejects.toThrow(
            /absent\.glb.*no such file/,
        );
        expect([engine.levels.current, engine.fault]).toEqual(['first.yaml', null]);
        expect(engine.levels.error?.message).toContain('absent.glb');
    });

    it('has a fault if the first level fails', async () => {
        const engine = await makeEngine({ assets: () => Promise.reject(new Error('offline')) });
        engine.start();
        await expect(pump(engine, engine.levels.load('first.yaml'))).rejects.toThrow('offline');
        expect(engine.fault?.message).toMatch(/first\.yaml.*offline/);
    });

    it('rejects a request that a later one replaces', async () => {
        const engine = await startEngine();
        const replaced = expect(engine.levels.change('solid.yaml')).rejects.toThrow('another was asked for');
        await pump(engine, engine.levels.change('café #2.yaml'));
        await replaced;
    });

    it('waits for Jolt when a level turns out to need it', async () => {
        const joltWasm = await readFile(probe.joltWasm);
        const engine = await startEngine({ joltWasm });
        await pump(engine, engine.levels.activate('solid.yaml'));
        for (let i = 0; i < 120; i++) engine.frame(STEP);
        expect(engine.simulation.getEntity('crate')?.get('node')?.position.y).toBeCloseTo(1, 1);
    });

    it('fails that level, and no other, if Jolt cannot be loaded', async () => {
        const engine = await startEngine({ joltWasm: new Uint8Array(9) });
        const errors: Error[] = [];
        engine.onError((error) => errors.push(error));
        await expect(pump(engine, engine.levels.activate('solid.yaml'))).rejects.toThrow(/physics|Jolt/);
        expect(String(errors)).toContain('the physics engine could not be loaded');
        expect(engine.levels.current).toBe('first.yaml');
    });

    it('tries to load Jolt again for the next level that needs it', async () => {
        const joltWasm = await readFile(probe.joltWasm);
        joltWasm[0] = 1;
        const engine = await startEngine({ joltWasm });
        engine.onError(() => undefined);
        await expect(pump(engine, engine.levels.activate('solid.yaml'))).rejects.toThrow('Jolt');
        joltWasm[0] = 0;
        await pump(engine, engine.levels.activate('solid.yaml'));
        expect(engine.levels.current).toBe('solid.yaml');
    });
});

describe('input', () => {
    it('captures, reports conflicts, rebinds, and carries bindings to another engine', async () => {
        const engine = await startEngine();
        const { input } = engine;
        expect(input.bindings[4]).toMatchObject({
            index: 4,
            action: 'move',
            actionLabel: 'Move',
            label: 'W',
            direction: 'up',
        });
        const captured = input.capture(0);
        input.feed('KeyW', 1);
        expect(await pump(engine, captured)).toBe('KeyW');
        expect(input.conflicts(0, 'KeyW').map(({ index }) => index)).toEqual([4]);
        input.rebind(0, 'KeyJ');
        input.bind({ action: 'move', control: 'KeyA', direction: 'left', scale: 0.5 });

        const other = await startEngine();
        other.input.importBindings(input.exportBindings());
        other.input.feed('KeyA', 1);
        other.frame(STEP);
        expect([other.input.prompt('jump'), other.input.action('move').x]).toEqual(['J', -0.5]);
        other.input.resetBindings();
        expect(other.input.prompt('jump')).toBe('Space');
        expect(thrownBy(() => input.rebind(0, 'KeyÖ'))?.code).toBe('not_found');
    });

    it('answers a cancelled capture with null', async () => {
        const engine = await startEngine();
        const escaped = engine.input.capture(0);
        engine.input.feed('Escape', 1);
        expect(await pump(engine, escaped)).toBeNull();
        const cancelled = engine.input.capture(0);
        engine.input.cancelCapture();
        expect(await cancelled).toBeNull();
    });
});

describe('audio and saves without a browser', () => {
    it('keeps volumes by channel', async () => {
        const { audio } = await makeEngine();
        audio.setVolume(0.5, 'music');
        audio.setMuted(true);
        expect([audio.channels, audio.volume('music'), audio.volume(), audio.isMuted()]).toEqual([
            ['master', 'music'],
            0.5,
            1,
            true,
        ]);
        expect(thrownBy(() => audio.setVolume(NaN))?.code).toBe('invalid');
    });

    it('saves, lists, loads and deletes slots, keeping the previous save', async () => {
        const engine = await startEngine();
        const { saves } = engine;
        const walker = () => engine.simulation.getEntity('walker', 'Walker');
        for (const jumps of [1, 2]) {
            walker()?.set({ legs: { jumps } });
            await pump(engine, saves.save('Zoë/1', { title: `<b>${jumps}` }));
        }
        const [info, ...others] = await saves.list();
        expect([info, others]).toMatchObject([
            { slot: 'Zoë/1', title: '<b>2', level: 'first.yaml', status: 'ok', hasPrevious: true },
            [],
        ]);
        expect(Math.abs(Date.now() - Number(info?.savedAt))).toBeLessThan(600_000);

        const json = saves.export();
        await pump(engine, saves.loadPrevious('Zoë/1'));
        expect(walker()?.get('legs')?.jumps).toBe(1);
        await pump(engine, saves.import(json));
        expect(walker()?.get('legs')?.jumps).toBe(2);
        await pump(engine, saves.delete('Zoë/1'));
        await expect(pump(engine, saves.load('Zoë/1'))).rejects.toMatchObject({ code: 'not_found' });
    });
});

describe('the debug tools', () => {
    it('run console lines, and report panels and traces', async () => {
        const engine = await startEngine();
        const debug = engine.debug!;
        for (const line of [
            'show inspector timeline',
            'select walker',
            'trace start',
            'set walker legs.jumps 41',
        ])
            debug.run(line);
        engine.frame(3.5 * STEP);
        const report = debug.report();
        expect(report).toMatchObject({
            paused: false,
            shown: ['inspector', 'timeline'],
            timeline: { last: 3, tick: 3 },
        });
        expect(report.panels.inspector).toContainEqual(expect.objectContaining({ value: '41' }));
        debug.run('scrub 2');
        expect([engine.paused, engine.simulation.tick]).toEqual([true, 2]);
        expect((JSON.parse(debug.exportTrace()) as { traceEvents: unknown[] }).traceEvents).toContainEqual(
            expect.objectContaining({ name: 'step' }),
        );
        expect(() => debug.run('despawn nobody')).toThrow('nobody');
    });
});
