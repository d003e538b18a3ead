import { behavior, Behavior, GameEntity, quat, vec3 } from '@sage-c/core';
import { expect, test, vi } from 'vitest';
import { failuresOf, simulate } from './support.js';

class Wander extends Behavior {
    heading = 0;
    at = { x: 0, y: 0 };
    override update(dt: number) {
        this.heading += Math.random() - 0.5;
        this.at.x += Math.cos(this.heading) * dt;
        this.at.y += Math.sin(this.heading) ** 3 * dt;
        const { context } = this.entity;
        if (context.random.int(0, 30) === 0) context.spawn(Moth, null, { wander: { at: this.at } });
        if (context.random.float() < 0.02) this.entity.despawn();
    }
}
class Moth extends GameEntity {
    wander = behavior(Wander);
}

function swarm(seed: number) {
    const sim = simulate({ Moth }, { seed });
    for (let i = 0; i < 20; i++) sim.spawn('Moth');
    return sim;
}

function run(sim: ReturnType<typeof swarm>, steps: number) {
    return Array.from({ length: steps }, () => (sim.step(), sim.hash));
}

test('a second simulation predicts the first, rolls back and matches it', () => {
    const server = swarm(7);
    run(server, 10);
    const prediction = simulate({ Moth });
    prediction.restore(server.snapshot());
    const confirmed = prediction.snapshot();
    const guessed = run(prediction, 30);

    server.spawn('Moth', 'late');
    const truth = run(server, 30);
    expect(guessed).not.toContain(truth.at(-1));
    prediction.restore(confirmed);
    prediction.spawn('Moth', 'late');
    expect(run(prediction, 30)).toEqual(truth);
});

test('Math.random follows the seed inside a step, and is left alone outside', () => {
    expect(run(swarm(1), 5)).toEqual(run(swarm(1), 5));
    expect(run(swarm(1), 5)).not.toEqual(run(swarm(2), 5));
    const sim = swarm(1);
    const { hash } = sim;
    expect(Math.random()).not.toBe(Math.random());
    expect(sim.hash).toBe(hash);
});

test.each<[string, () => unknown]>([
    ['Date.now', () => Date.now()],
    ['new Date()', () => new Date()],
    ['Date()', () => Date()],
    ['setTimeout', () => clearTimeout(setTimeout(() => {}))],
    ['queueMicrotask', () => queueMicrotask(() => {})],
    ['performance.now', () => performance.now()],
    ['crypto.getRandomValues', () => crypto.getRandomValues(new Uint8Array(1))],
    ['crypto.randomUUID', () => crypto.randomUUID()],
])('%s is refused by name in a step, and works outside and in a listener', (name, read) => {
    class Clock extends GameEntity {
        override update() {
            this.emit('door:use');
            expect(new Date(0).getTime()).toBe(0);
            read();
        }
    }
    const sim = simulate({ Clock });
    const listener = vi.fn(read);
    sim.bus.on('door:use', listener);
    sim.spawn('Clock');
    expect(failuresOf(() => sim.step()).map((each) => each.message)).toEqual([
        expect.stringContaining(`${name} differs between players`),
    ]);
    expect(listener).toHaveReturned();
    expect(new Date().constructor).toBe(Date);
});

test('a handler that waits is refused', () => {
    class Waiter extends GameEntity {
        // eslint-disable-next-line @typescript-eslint/no-misused-promises
        override async update() {}
    }
    expect(() => simulate({ Waiter })).toThrow('Waiter.update cannot be async');
    class Reloader extends GameEntity {
        async reload() {}
    }
    expect(() => simulate({ Reloader })).toThrow('Reloader.reload cannot be async');
    class Promiser extends GameEntity {
        // eslint-disable-next-line @typescript-eslint/no-misused-promises
        override update() {
            return Promise.resolve();
        }
    }
    const sim = simulate({ Promiser });
    sim.spawn('Promiser');
    expect(() => sim.step()).toThrow('Promiser.update returned a promise');
});

test('a sort in a step is stable, and a snapshot is refused by a simulation with other data', () => {
    class Sorter extends GameEntity {
        override update() {
            const words = ['pear', undefined, 'fig', 'plum', 'kiwi', 'yam'];
            expect(words.toSorted((a, b) => a!.length - b!.length)).toEqual([
                'fig',
                'yam',
                'pear',
                'plum',
                'kiwi',
                undefined,
            ]);
            expect([...new Int8Array([1, 3, 2]).sort((a, b) => b - a)]).toEqual([3, 2, 1]);
        }
    }
    const sim = simulate({ Sorter }, { data: { speed: 1, name: 'a' } });
    sim.spawn('Sorter');
    sim.step();
    simulate({ Sorter }, { data: { name: 'a', speed: 1 } }).restore(sim.snapshot());
    expect(() => simulate({ Sorter }, { data: { speed: 2, name: 'a' } }).restore(sim.snapshot())).toThrow(
        /data/,
    );
});

test('the determinism check names state that is kept in a module', () => {
    let count = 0;
    class Leaky extends GameEntity {
        seen = 0;
        override update() {
            this.seen = ++count;
        }
    }
    const sim = simulate({ Leaky }, { checkDeterminism: true });
    sim.spawn('Leaky');
    expect(() => sim.step()).toThrow(/Leaky.seen/);
});

test("the engine's Math keeps JavaScript's special cases, and its accuracy", async () => {
    const { runInNewContext } = await import('node:vm');
    const native = runInNewContext('Math') as Record<string, (...values: number[]) => number>;
    const ours = Math as unknown as typeof native;
    const special = [0, -0, 1, -1, 2, 0.5, -3, 10, 1000, 1e-9, 1e-310, 1e22, 1e300, Infinity, -Infinity, NaN];
    const names = Object.getOwnPropertyNames(native).filter(
        (name) => typeof native[name] === 'function' && name !== 'random',
    );
    for (const name of names) {
        for (const x of special) {
            for (const y of native[name]!.length > 1 ? special : [0]) {
                const [want, got] = [native[name]!(x, y), ours[name]!(x, y)];
                const near =
                    Object.is(want, got) || (want !== 0 && Math.abs(got - want) <= Math.abs(want) * 1e-13);
                expect(near, `${name}(${x}, ${y}) is ${got}, not ${want}`).toBe(true);
            }
        }
    }
    expect([Math.hypot(), Math.hypot(-3), Math.hypot(2, 3, 6), Math.log10(1000), Math.pow(10, 15)]).toEqual([
        0, 3, 7, 3, 1e15,
    ]);
});

test("rotations agree with the engine's conventions", () => {
    const near = (value: object) =>
        Object.fromEntries(
            Object.entries(value).map(([key, part]) => [key, expect.closeTo(part as number, 12) as number]),
        );
    const left = quat.fromEuler(Math.PI / 2);
    expect(quat.forward(left)).toEqual(near(vec3.of(-1, 0, 0)));
    expect(quat.forward(quat.fromEuler(Math.PI / 2, Math.PI / 4))).toEqual(
        near(vec3.normalize(vec3.of(-1, 1, 0))),
    );
    expect(quat.slerp(quat.fromEuler(3), quat.fromEuler(-3), 0.5)).toEqual(near(quat.fromEuler(Math.PI)));
    expect(quat.mul(left, quat.inverse(left))).toEqual(near(quat.identity()));
    expect(vec3.moveToward(vec3.of(), vec3.of(3, 4), 2.5)).toEqual(vec3.of(1.5, 2));
});
