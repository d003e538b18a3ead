import { describe, expect, it } from 'vitest';
import { makeEngine, pump, startEngine, STEP, thrownBy } from './support.js';

describe('the simulation', () => {
    it('finds nothing and refuses changes before a level', async () => {
        const { simulation } = await makeEngine();
        expect([simulation.attached, simulation.query(), simulation.getEntity('walker')]).toEqual([
            false,
            [],
            undefined,
        ]);
        expect(() => simulation.spawn('Sample')).toThrow('no simulation until a level is active');
    });

    it('answers queries in insertion order, with one object for each spawn', async () => {
        const { simulation } = await startEngine();
        const walker = simulation.getEntity('walker');
        const a = simulation.spawn('Sample', { id: 'a', state: { named: { name: 'twin' } } });
        const b = simulation.spawn('Sample');
        b.addTag('red');
        a.addTag('red');
        a.removeTag('sample');
        const ids = (query: Parameters<typeof simulation.query>[0]) =>
            simulation.query(query).map(({ id }) => id);
        expect(ids({})).toEqual([walker?.id, a.id, b.id]);
        expect(ids({ className: 'Sample' })).toEqual([a.id, b.id]);
        expect(ids({ tag: 'red' })).toEqual([a.id, b.id]);
        expect(ids({ name: 'twin' })).toEqual([a.id]);
        expect(ids({ behavior: 'legs' })).toEqual([walker?.id]);
        expect(simulation.getEntitiesByTag('sample')[0]).toBe(b);
        expect(simulation.getEntity(a.id)).toBe(a);
        expect(simulation.getEntity('a', 'Walker')).toBeUndefined();
        expect([a.chosenID, b.chosenID, b.tags]).toEqual(['a', null, ['red', 'sample']]);
        expect(ids({ tag: 'red', name: 'twin' })).toEqual([a.id]);
        expect(ids({ className: 'Sample', withoutTag: 'sample' })).toEqual([a.id]);
        expect(ids({ tag: 'red', behavior: 'legs' })).toEqual([]);
    });

    it('switches a behavior off and on, and a snapshot keeps which', async () => {
        const { simulation } = await startEngine();
        const walker = simulation.getEntity('walker', 'Walker');
        const on = simulation.snapshot();
        walker?.setEnabled('legs', false);
        const off = simulation.snapshot();
        expect([walker?.isEnabled('legs'), walker?.isEnabled('node')]).toEqual([false, true]);
        simulation.restore(on);
        expect(walker?.isEnabled('legs')).toBe(true);
        simulation.restore(off);
        expect(walker?.isEnabled('legs')).toBe(false);
        expect(() => walker?.setEnabled('node', false)).toThrow('node');
        expect(() => walker?.setEnabled('lges' as 'legs', false)).toThrow('has no behavior "lges"');
    });

    it('names what a spawn or call got wrong', async () => {
        const { simulation } = await startEngine();
        expect(() => simulation.spawn('Smaple' as 'Sample')).toThrow(/no class "Smaple"; it has .*Sample/);
        expect(() => simulation.spawn('Sample', { state: { legs: {} } as object })).toThrow(
            'has no behavior "legs"',
        );
        expect(thrownBy(() => simulation.spawn('Sample', { id: 'walker' }))?.code).toBe('exists');
        expect(() => simulation.spawn('Sample').call('grow', 4000)).toThrow('no room for 4000 MB');
    });

    it('never shows a later spawn as one that a restore took back', async () => {
        const { simulation } = await startEngine();
        const before = simulation.snapshot();
        const taken = simulation.spawn('Sample');
        simulation.restore(before);
        const later = simulation.spawn('Sample');
        expect(later.id).toBe(taken.id);
        expect([taken.alive, taken.get('kinds'), taken.state, later.alive]).toEqual([
            false,
            undefined,
            undefined,
            true,
        ]);
        expect(() => taken.set({ kinds: { whole: 1 } })).toThrow('no longer exists');
        taken.despawn();
        expect(later.alive).toBe(true);
    });

    it('continues identically in another engine from exported bytes, and refuses damaged ones', async () => {
        const [first, second] = [await startEngine(), await startEngine()];
        first.simulation.spawn('Sample').call('fill');
        first.frame(3.5 * STEP);
        const snapshot = first.simulation.snapshot();
        const bytes = snapshot.export();
        const untouched = second.simulation.hash;
        expect(thrownBy(() => second.simulation.restore(bytes.subarray(0, -1)))?.code).toBe('corrupt');
        expect(second.simulation.hash).toBe(untouched);
        second.simulation.restore(snapshot);
        expect(second.simulation.snapshot().export()).toEqual(bytes);

        second.simulation.restore(bytes);
        for (const { simulation } of [first, second]) simulation.step();
        expect([snapshot.tick, second.simulation.tick]).toEqual([3, 4]);
        expect(second.simulation.hash).toBe(first.simulation.hash);
        snapshot.dispose();
        expect(() => snapshot.export()).toThrow('disposed of');
    });

    it('replays a recording of what TypeScript did', async () => {
        const played = await startEngine();
        played.recording.start();
        played.input.feed('KeyD', 1);
        played.frame(2.5 * STEP);
        played.simulation.spawn('Sample').call('fill');
        played.bus.emit('ship:hull:breached', 5);
        played.frame(2 * STEP);

        const replayed = await startEngine();
        let lastHash = '';
        replayed.bus.on('replay:finished', () => (lastHash = replayed.simulation.hash));
        replayed.recording.replay(played.recording.export());
        for (let i = 0; i < 10; i++) replayed.frame(STEP);
        expect(replayed.recording).toMatchObject({ mode: 'finished', position: 4, length: 4 });
        expect(lastHash).toBe(played.simulation.hash);
    });

    it('leaves no memory behind from calls', async () => {
        const engine = await startEngine();
        const { simulation, bus, input } = engine;
        const round = async () => {
            const teardowns = [bus.on('ship:*', () => 0), engine.registerFrameCallback(() => 0)];
            const sample = simulation.spawn('Sample', { id: 'one', state: { kinds: { label: 'x' } } });
            sample.call('fill');
            simulation.query({ tag: 'sample' });
            const snapshot = simulation.snapshot();
            simulation.restore(snapshot.export());
            snapshot.dispose();
            simulation.getEntity('one')?.despawn();
            input.importBindings(input.exportBindings());
            await pump(engine, engine.levels.load('café #2.yaml'));
            engine.levels.unload('café #2.yaml');
            for (const teardown of teardowns) teardown();
            engine.frame(0);
        };
        for (let i = 0; i < 20; i++) await round();
        const baseline = engine.memoryInUse;
        for (let i = 0; i < 200; i++) await round();
        // The allocator rounds a block up by what its neighbours leave.
        expect(engine.memoryInUse - baseline).toBeLessThan(1024);
    });
});
