import { describe, expect, it } from 'vitest';
import { startEngine, STEP, thrownBy } from './support.js';

const filledByC = (other: number) =>
    ({
        flag: true,
        big: -(2n ** 63n),
        tiny: -128,
        huge: 2n ** 64n - 1n,
        small: -32768,
        port: 65535,
        whole: -(2 ** 31),
        bits: 2 ** 32 - 1,
        single: 0.5,
        mood: 'fast "asleep"',
        other,
        label: 'Zoë 日本',
        place: { x: 1, y: 2, z: 3 },
        row: [-1, 0, 1],
        slots: [
            { count: 1, weight: 0.1 },
            { count: 255, weight: -1e300 },
        ],
    }) as const;

describe('values', () => {
    it('reads every kind of field from state, results and payloads', async () => {
        const { simulation, bus } = await startEngine();
        const sample = simulation.spawn('Sample');
        const heard: unknown[] = [];
        bus.on('ship:docked', (event) => heard.push(event.payload));
        expect(sample.call('fill')).toEqual(filledByC(sample.id));
        expect(sample.get('kinds')).toEqual(filledByC(sample.id));
        bus.drain();
        expect(heard).toEqual([filledByC(sample.id)]);
    });

    it('writes every kind of field as C would', async () => {
        const { simulation } = await startEngine();
        const sample = simulation.spawn('Sample');
        const value = filledByC(sample.id);
        expect(sample.call('equals', value)).toBe(false);
        sample.call('fill');
        expect(sample.call('equals', value)).toBe(true);
        expect(simulation.spawn('Sample', { state: { kinds: value } }).call('equals', value)).toBe(true);
    });

    it('changes only the fields given, and tells zero from unset', async () => {
        const { simulation } = await startEngine();
        const sample = simulation.spawn('Sample', {
            state: { kinds: { place: { y: 4 }, slots: [undefined, { count: 2 }] } },
        });
        expect(sample.get('kinds')).toMatchObject({
            whole: 100,
            place: { x: 0, y: 4, z: 0 },
            slots: [{ count: 0 }, { count: 2 }],
        });
        sample.set({ kinds: { whole: 0 } });
        expect(sample.get('kinds')).toMatchObject({ whole: 0, place: { y: 4 } });
    });

    it.each([
        [{ tiny: 128 }, 'kinds.tiny must be a whole number from -128 to 127, not 128'],
        [{ bits: -1 }, 'kinds.bits must be a whole number from 0'],
        [{ port: 1.5 }, 'not 1.5'],
        [{ huge: 2 ** 60 }, 'kinds.huge must be a whole number'],
        [{ flag: 1 }, 'kinds.flag must be true or false'],
        [{ single: '1' }, 'kinds.single must be a number, not "1"'],
        [{ mood: 'SAD' }, 'one of CALM, ANGRY'],
        [{ label: '日本日本' }, 'kinds.label holds 11 bytes, and was given 12'],
        [{ label: 'a\0b' }, 'NUL'],
        [{ row: [1, 2, 3, 4] }, 'an array of at most 3, not 4'],
        [{ place: null }, 'kinds.place must be an object, not null'],
        [{ slots: [{ cuont: 1 }] }, 'kinds.slots[0] has no field "cuont"; it has count, weight'],
    ])('refuses %o and changes nothing', async (bad, message) => {
        const engine = await startEngine();
        const sample = engine.simulation.spawn('Sample');
        const before = [engine.simulation.hash, engine.memoryInUse];
        expect(() => sample.set({ kinds: { whole: 1, ...(bad as object) } })).toThrow(message);
        expect([engine.simulation.hash, engine.memoryInUse]).toEqual(before);
    });

    it('refuses a payload with a field missing', async () => {
        const { bus } = await startEngine();
        expect(() => bus.emit('ship:docked', { flag: true } as never)).toThrow('ship:docked.big must be');
    });

    it("passes on a hook's refusal with its kind", async () => {
        const walker = (await startEngine()).simulation.getEntity('walker', 'Walker');
        expect(thrownBy(() => walker?.set({ node: { position: { x: NaN } } }))?.code).toBe('invalid');
        expect(walker?.get('node')?.position.x).toBe(0);
    });

    it('gives the same object until the state changes', async () => {
        const engine = await startEngine();
        const sample = engine.simulation.spawn('Sample');
        const [kinds, state] = [sample.get('kinds'), sample.state];
        engine.frame(STEP);
        expect(sample.state).toBe(state);
        sample.set({ named: { name: 'other' } });
        expect(sample.state).not.toBe(state);
        expect(sample.get('kinds')).toBe(kinds);
    });

    it('reads right after memory grows, also inside a callback, and keeps earlier payloads readable', async () => {
        const engine = await startEngine();
        const sample = engine.simulation.spawn('Sample');
        const sizes = [sample.call('grow', 1)];
        const payloads: unknown[] = [];
        const states: unknown[] = [];
        engine.bus.on('ship:docked', (event) => {
            payloads.push(event.payload);
            sizes.push(sample.call('grow', 2 * (sizes.at(-1) ?? 0)));
            states.push(engine.simulation.spawn('Sample', { state: { kinds: event.payload } }).get('kinds'));
        });
        engine.bus.on('ship:*', (event) => payloads.push(event.payload));
        sample.call('fill');
        sample.call('fill');
        engine.frame(STEP);
        sizes.push(sample.call('grow', 2 * (sizes.at(-1) ?? 0)));

        expect(new Set(sizes).size).toBe(4);
        expect(payloads).toEqual(Array(4).fill(filledByC(sample.id)));
        expect(states).toEqual(Array(2).fill(filledByC(sample.id)));
        expect(sample.call('fill')).toEqual(filledByC(sample.id));
    });
});
