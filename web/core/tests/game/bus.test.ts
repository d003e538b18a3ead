import { EventBus, GameEntity, GameSimulationManager, type GameEvent } from '@sage-c/core';
import { describe, expect, test, vi } from 'vitest';
import { failuresOf, simulate } from './support.js';

class Ear extends GameEntity {
    static override events = ['chat:said'];
    last = '';
    override onEvent({ payload }: GameEvent<'chat:said'>) {
        if (payload === 'fail') throw new Error('deaf');
        this.last = payload;
    }
}

test('a bus delivers whole events to subscribers and listeners', () => {
    const bus = new EventBus();
    const heard: string[] = [];
    const unsubscribe = bus.register({ id: 'hud', receive: ({ type }) => heard.push(`hud ${type}`) > 0 }, [
        'ship:*',
    ]);
    bus.on('ship:hull:breached', ({ senderID, payload }) => heard.push(`${senderID} ${payload}`));
    bus.emit({ type: 'ship:hull:breached', senderID: 'a', payload: true });
    bus.emit({ type: 'door:use', senderID: 'a', targetID: 'hud' });
    expect(heard).toEqual([]);
    bus.drain();
    expect(heard).toEqual(['a true', 'hud ship:hull:breached', 'hud door:use']);
    unsubscribe();
    bus.emit('ship:hull:breached', false);
    bus.drain();
    expect(heard.slice(3)).toEqual(['ui false']);
    expect(() => bus.emit({ type: 'door:use', target: 'hud' } as never)).toThrow(
        'an event cannot have "target"',
    );
});

test('a drain throws all that failed in it, the pass limit too', () => {
    const bus = new EventBus({ drainPassLimit: 3 });
    const echo = vi.fn(() => bus.emit('door:use'));
    bus.on('door:use', echo);
    bus.on('timer:rang', () => {
        throw new RangeError('mine');
    });
    bus.emit('timer:rang');
    bus.emit('door:use');
    expect(failuresOf(() => bus.drain()).map(String)).toEqual([
        'RangeError: mine',
        expect.stringMatching(/pass limit of 3/),
    ]);
    bus.drainPassLimit = 5;
    bus.emit('door:use');
    failuresOf(() => bus.drain());
    expect(echo).toHaveBeenCalledTimes(8);
});

describe('a payload that EventMap declares', () => {
    test.each<Partial<GameEvent>>([
        { type: 'chat:said', payload: 'héllo'.repeat(40) },
        { type: 'chat:essay', payload: { text: 'x'.repeat(1000) } },
        { type: 'chat:grid', payload: { rows: [[1, 0.1]], pair: ['a', true] } },
        { type: 'combat:died', payload: { words: '' } },
        { type: 'ship:docked', payload: { port: 'Io', cargo: [{ kind: 'ice', tons: 65535 }], fee: null } },
    ])('arrives as it was sent: $type', (event) => {
        const bus = new EventBus();
        const listener = vi.fn<(heard: unknown) => void>();
        bus.listen(event.type!, ({ payload }) => listener(payload));
        bus.emit(event as never);
        bus.drain();
        expect(listener.mock.calls).toStrictEqual([[event.payload]]);
    });

    test('is refused if it does not fit', () => {
        const bus = new EventBus();
        expect(() => bus.emit('chat:said', 'x'.repeat(256))).toThrow(
            'the payload of chat:said holds 255 bytes',
        );
        expect(() =>
            bus.emit('ship:docked', { port: '', cargo: [{ kind: 'ore', tons: -1 }], fee: 0 }),
        ).toThrow('the payload of ship:docked.cargo[0].tons must be a whole number from 0 to 65535');
    });
});

test('with no build step, the message says what to add, and the option declares events', () => {
    const key = Symbol.for('sage.events');
    const declared = Object.getOwnPropertyDescriptor(globalThis, key)!;
    Reflect.deleteProperty(globalThis, key);
    try {
        const advice = /@sage-c\/core\/vite.*--import @sage-c\/core\/register/;
        expect(() => new EventBus().emit('door:use')).toThrow(advice);
        expect(() => new EventBus().on('door:use', () => {})).toThrow(advice);
        expect(() => simulate({ Ear })).toThrow(advice);
        const sim = simulate({ Ear }, { events: { 'chat:said': '' } });
        const ear = sim.spawn('Ear');
        sim.bus.emit('chat:said', 'hi');
        sim.step();
        expect(ear.last).toBe('hi');
    } finally {
        Object.defineProperty(globalThis, key, declared);
    }
});

describe('a simulation with a bus', () => {
    test('keeps the listeners and events that were there before it, and hears only while attached', () => {
        const bus = new EventBus();
        const heard: string[] = [];
        const stop = bus.on('chat:said', ({ payload }) => heard.push(payload));
        bus.emit('chat:said', 'early');
        const sim = new GameSimulationManager({ Ear }, bus);
        const ear = sim.spawn('Ear', 'ear');
        bus.drain();
        expect([sim.attached, ear.last, heard]).toEqual([false, '', ['early']]);

        ear.emit('chat:said', 'waited');
        sim.attach();
        bus.drain();
        expect([sim.attached, ear.last, heard]).toEqual([true, 'waited', ['early', 'waited']]);
        bus.emit('chat:said', 'fail', { targetID: ear });
        expect(failuresOf(() => bus.drain())[0]?.cause).toEqual(new Error('deaf'));

        sim.detach();
        stop();
        bus.emit('chat:said', 'late');
        bus.drain();
        expect([ear.last, heard.length]).toEqual(['waited', 2]);
    });

    test('gives its place to another, whose entities are its own', () => {
        const bus = new EventBus();
        const [first, second] = [simulate({ Ear }, { bus }), simulate({ Ear }, { bus })];
        const [old, next] = [first.spawn('Ear'), second.spawn('Ear')];
        first.attach();
        expect(() => second.attach()).toThrow(/attached/);
        bus.emit('chat:said', 'one');
        first.step();
        expect(old.last).toBe('one');
        first.dispose();
        second.attach();
        bus.emit('chat:said', 'two');
        second.step();
        expect([old.alive, next.last]).toEqual([false, 'two']);
        expect(() => first.step()).toThrow('disposed of');
        expect(() => simulate({}, { bus })).toThrow('the same table of classes');
    });

    test('is the only kind that attaching changes', () => {
        const sim = simulate({ Ear });
        sim.attach();
        expect(sim.attached).toBe(false);
    });
});
