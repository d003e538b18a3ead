import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { makeEngine, pump, startEngine, STEP, thrownBy } from './support.js';

describe('the bus', () => {
    it('only queues, then delivers exact matches before patterns of whole segments', async () => {
        const { bus } = await startEngine();
        const heard: unknown[] = [];
        bus.on('ship:*', (event) => heard.push(event.type));
        bus.on('ship:hull:breached', (event) => heard.push(event));
        bus.emit('shipyard:built');
        bus.emit('ship:hull:breached', 3, { senderID: 'reef' });
        expect(heard).toEqual([]);
        bus.drain();
        expect(heard).toEqual([
            { type: 'ship:hull:breached', payload: 3, senderID: 'reef', targetID: null, senderEntity: 0 },
            'ship:hull:breached',
        ]);
    });

    it('sends a targeted event to its addressee alone', async () => {
        const { bus, simulation } = await startEngine();
        const [first, second] = [simulation.spawn('Sample'), simulation.spawn('Sample', { id: 'second' })];
        const heard: unknown[] = [];
        bus.on('ship:*', () => heard.push('overheard'));
        bus.register({ id: 'hud', subscriptions: [], receive: (event) => void heard.push(event.targetID) });
        bus.emit('ship:hull:breached', 1, { targetID: first });
        bus.emit('ship:hull:breached', 2, { targetID: 'second' });
        bus.emit('ship:hull:breached', 4, { targetID: 'hud' });
        bus.drain();
        expect([first.get('kinds')?.whole, second.get('kinds')?.whole, heard]).toEqual([101, 102, ['hud']]);
        first.despawn();
        expect(() => bus.emit('shipyard:built', undefined, { targetID: first })).toThrow('does not exist');
    });

    it("lets no event be addressed to a listener, the runtime's own among them", async () => {
        const { bus } = await startEngine();
        const heard: string[] = [];
        bus.on('ship:*', (event) => heard.push(event.type));
        for (let n = 1; n < 20; n++) bus.emit('shipyard:built', undefined, { targetID: `subscriber-${n}` });
        bus.drain();
        expect(heard).toEqual([]);
    });

    it('refuses undeclared types and ids in use', async () => {
        const { bus } = await startEngine();
        expect(thrownBy(() => bus.listen('shi:*', () => 0))?.code).toBe('not_found');
        expect(() => bus.emit('ship:sunk' as 'shipyard:built')).toThrow('"ship:sunk" is not declared');
        expect(
            thrownBy(() => bus.register({ id: 'walker', subscriptions: [], receive: () => true }))?.code,
        ).toBe('exists');
    });

    it('leaves a newcomer alone when an old teardown is used twice', async () => {
        const { bus } = await startEngine();
        const heard: string[] = [];
        const register = (name: string) =>
            bus.register({
                id: 'hud',
                subscriptions: ['shipyard:built'],
                receive: () => void heard.push(name),
            });
        const teardown = register('old');
        teardown();
        register('new');
        teardown();
        bus.emit('shipyard:built');
        bus.drain();
        expect(heard).toEqual(['new']);
    });

    it.each(['drain', 'step', 'frame'] as const)(
        'raises all that failed in a %s together, and carries on',
        async (how) => {
            const engine = await startEngine();
            const { bus, simulation } = engine;
            const run = {
                drain: () => bus.drain(),
                step: () => simulation.step(),
                frame: () => engine.frame(STEP),
            }[how];
            simulation.spawn('Sample', { id: 'frail' });
            const thrown = [new Error('first'), new TypeError('second')];
            for (const error of thrown)
                bus.on('probe:fail', () => {
                    throw error;
                });
            let heard = 0;
            bus.on('probe:fail', () => heard++);

            bus.emit('probe:fail');
            const failure = thrownBy<AggregateError>(run);
            expect(failure).toBeInstanceOf(AggregateError);
            expect(failure?.errors.slice(0, 2)).toEqual(thrown);
            expect(String(failure?.errors.slice(2))).toMatch(/^SageError: frail.*asked to fail$/);
            expect(heard).toBe(1);
            // Had a throw unwound through C, the bus would still count as busy.
            expect(run).not.toThrow();
        },
    );

    it("throws the failures of all of a frame's steps, and a level's with them", async () => {
        const engine = await startEngine();
        for (const id of ['first', 'second']) engine.simulation.spawn('Sample', { id });
        const failuresOf = (seconds: number) =>
            thrownBy<AggregateError>(() => engine.frame(seconds))?.errors.map(String) ?? [];
        const both = ['first', 'second'].map((id): unknown => expect.stringMatching(`${id}.*asked to fail`));
        engine.bus.emit('probe:fail');
        expect(failuresOf(2 * STEP)).toEqual(both);
        expect(failuresOf(2 * STEP)).toEqual([]);

        engine.levels.load('broken.yaml').catch(() => undefined);
        let failures: string[] = [];
        for (let frame = 0; frame < 1000 && failures.length < 3; frame++) {
            await setImmediate();
            engine.bus.emit('probe:fail');
            failures = failuresOf(2 * STEP);
        }
        expect(failures).toEqual([expect.stringMatching(/broken\.yaml/), ...both]);
    });

    it('refuses a drain, frame or snapshot from inside a handler', async () => {
        const engine = await startEngine();
        const { bus } = engine;
        for (const call of [
            () => bus.drain(),
            () => engine.frame(STEP),
            () => engine.simulation.snapshot(),
        ]) {
            bus.on('shipyard:built', call);
        }
        bus.emit('shipyard:built');
        const messages = thrownBy<AggregateError>(() => bus.drain())?.errors.map(String);
        expect(messages).toEqual(Array(3).fill(expect.stringMatching(/callback/)));
    });

    it('keeps events until the start, and listeners across levels', async () => {
        const engine = await makeEngine();
        const heard: string[] = [];
        engine.bus.on('shipyard:built', (event) => heard.push(event.type));
        engine.bus.on('level:activated', (event) => heard.push(event.payload.name));
        engine.bus.emit('shipyard:built');
        engine.frame(STEP);
        expect(heard).toEqual([]);
        engine.start();
        await pump(engine, engine.levels.activate('first.yaml'));
        await pump(engine, engine.levels.change('café #2.yaml'));
        expect(heard).toEqual(['shipyard:built', 'first.yaml', 'café #2.yaml']);
    });
});
