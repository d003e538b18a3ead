import probe from '@games/probe';
import { behavior, GameEntity, GameSimulationManager, quat, vec3 } from '@sage-c/core';
import * as runtime from '@sage-c/runtime';
import { BodyBehavior, createGameEngine, JointBehavior, NodeEntity, type GameEvent } from '@sage-c/runtime';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { classes, Crate, Hero, options } from './game.js';
import { play, settle, step, until } from './support.js';

async function takeGem() {
    const engine = await play(classes, options);
    engine.recording.start();
    engine.input.feed('KeyW', 1);
    step(engine, 60);
    return { engine, hero: engine.simulation.getEntity('hero', Hero)! };
}

describe('a game in TypeScript', () => {
    test('is placed by its level, driven by its bindings, and moved by physics', async () => {
        const { engine, hero } = await takeGem();
        expect([hero.lives, hero.runner.gait, hero.score, hero.character.grounded]).toEqual([
            2,
            'run',
            5,
            true,
        ]);
        expect(hero.node.position.z).toBeCloseTo(-3, 0);
        expect(engine.simulation.getEntity('gem')).toBeUndefined();
        step(engine, 60);
        expect(hero.pet?.node.position.y).toBeCloseTo(0.5, 1);
    });

    test('replays with the same hashes, with what the page did to it', async () => {
        const { engine, hero } = await takeGem();
        hero.runner.speed = 1;
        hero.pet!.body.addImpulse(vec3.of(0, 9, 0));
        hero.pet!.node.position.x += 1;
        engine.simulation.spawn('Gem', null, { worth: 2, node: { position: { y: 1, z: -3.5 } } });
        step(engine, 30);
        expect(hero.score).toBe(7);

        const other = await play(classes, options);
        other.recording.replay(engine.recording.export());
        await until(other, () => (step(other, 1), other.recording.mode !== 'replaying'));
        expect([other.recording.mode, other.simulation.hash]).toEqual(['finished', engine.simulation.hash]);
    });

    test('loads its save after a class has gained a field', async () => {
        const { engine } = await takeGem();
        class Patched extends Hero {
            title = 'new';
        }
        const other = await play({ ...classes, Hero: Patched }, options);
        await settle(other, other.saves.import(engine.saves.export()));
        const hero = other.simulation.getEntity('hero', Patched)!;
        expect([hero.score, hero.title, hero.pet instanceof Crate]).toEqual([5, 'new', true]);
    });

    test('rewinds, and is shown and changed by the debug console', async () => {
        const engine = await play(classes, { ...options, rewindSeconds: 2 });
        const hero = engine.simulation.getEntity('hero', Hero)!;
        engine.input.feed('KeyW', 1);
        step(engine, 60);
        engine.setRewinding(true);
        step(engine, 55);
        expect([hero.score, engine.simulation.getEntity('gem')?.alive]).toEqual([0, true]);
        engine.debug!.run('set hero runner.speed 8');
        engine.debug!.run('select hero');
        engine.debug!.run('show inspector');
        expect(hero.runner.speed).toBe(8);
        expect(JSON.stringify(engine.debug!.report().panels.inspector)).toMatch(/gait.*run.*lives/);
    });

    test('has what a behavior throws in a frame reported with its stack', async () => {
        class Bomb extends GameEntity {
            override update() {
                throw new RangeError('boom');
            }
        }
        const engine = await play({ Bomb });
        engine.simulation.spawn('Bomb', 'bomb');
        const errors = vi.fn<(error: unknown) => void>();
        try {
            step(engine, 1);
        } catch (error) {
            (error as AggregateError).errors.forEach((each) => errors(each));
        }
        expect(errors.mock.calls).toMatchObject([
            [{ cause: new RangeError('boom'), stack: expect.stringContaining('engine.test.ts') as string }],
        ]);
    });

    test('is refused for an unknown option or action, and by the core if it needs the engine', async () => {
        await expect(play(classes, { frstLevel: 'a' } as never)).rejects.toThrow('cannot have "frstLevel"');
        await expect(
            play(classes, { bindings: [{ action: 'fly' as never, control: 'KeyF' }] }),
        ).rejects.toThrow('action:fly');
        expect(() => new GameSimulationManager(classes)).toThrow(
            'needs the whole engine: use createGameEngine(null',
        );
    });
});

describe("the engine's calls", () => {
    class Door extends NodeEntity {
        body = behavior(BodyBehavior);
        joint = behavior(JointBehavior, { kind: 'hinge' });
    }

    test('work at once with no level, on nodes, bodies, joints and queries', async () => {
        const engine = await createGameEngine(null, { Crate, Door, Marker: NodeEntity }, { manual: true });
        onTestFinished(() => engine.dispose());
        const { simulation } = engine;
        const crates = Array.from({ length: 20 }, (_, i) =>
            simulation.spawn('Crate', null, {
                node: { position: { x: 2 * i + 5 } },
                body: { gravity_scale: 0 },
            }),
        );
        const hits = simulation.physics.castRay({ origin: vec3.of(), direction: vec3.of(1), length: 100 });
        expect(hits.map((hit) => simulation.getEntity(hit.entity))).toEqual(crates);
        expect(hits[0]).toMatchObject({ distance: 4.5, normal: { x: -1 } });

        const marker = simulation.spawn('Marker', null, { node: { position: { y: 1 } } });
        marker.node.attach(crates[0]!, 'local');
        expect([marker.node.getPosition(), marker.node.getParent()]).toEqual([
            { x: 5, y: 1, z: 0 },
            crates[0],
        ]);

        const door = simulation.spawn('Door');
        door.joint.drive('velocity', 1);
        simulation.runStepsForElapsedTime(0.1);
        expect(door.joint.position).toBeGreaterThan(0.05);
        expect(door.get(BodyBehavior)).toBe(door.body);
    });

    test('refuse a wrong argument by name', async () => {
        const { simulation } = await play({ Crate }, { logLevel: 'none' });
        const { node, body } = simulation.spawn('Crate');
        expect(() => node.setPosition({ x: 1, y: 2 } as never)).toThrow(
            "setPosition's position.z must be a number",
        );
        expect(() => node.setPosition(quat.identity())).toThrow('has no field "w"');
        expect(() => body.wake(...([true] as never as []))).toThrow('wake takes no arguments');
        expect(() => body.setVelocity(vec3.of(NaN))).toThrow(/finite|NaN|nan/);
        expect(() => (body.mass = -1)).toThrow(/mass/);
        expect(() => simulation.physics.castRay({ origin: vec3.of(), length: 1 })).toThrow(/direction/);
        expect(
            simulation.physics.castRay({ origin: vec3.of(0, 9), direction: vec3.of(1), length: 1 }),
        ).toEqual([]);
    });

    test('play a sound at the volume and place that were asked for', async () => {
        const engine = await play({ Marker: NodeEntity });
        const heard = vi.fn<(payload: unknown) => void>();
        engine.bus.listen('sound:play', ({ payload }) => heard(payload));
        engine.simulation.spawn('Marker').play({ path: 'a.ogg', volume: 0, position: vec3.of(1, 2, 3) });
        engine.bus.drain();
        expect(heard.mock.calls).toMatchObject([[{ path: 'a.ogg', position: { z: 3 } }]]);
        expect((heard.mock.calls[0]![0] as { volume: number }).volume).toBeLessThanOrEqual(0);
    });

    test("have the fields that the engine's tables have", async () => {
        const types = Object.entries(runtime).filter(
            ([, value]) => typeof value === 'function' && Object.hasOwn(value, '$symbol'),
        );
        const source = ['core', 'runtime'].map(
            (name) => new URL(`../../../${name}/src/script/behaviors.ts`, import.meta.url),
        );
        const { readFileSync } = await import('node:fs');
        const text = source.map((file) => readFileSync(file, 'utf8')).join('');
        expect(types.length).toBeGreaterThan(10);
        for (const [name, type] of types) {
            const key = name.replace('Behavior', '').toLowerCase();
            class Holder extends NodeEntity {
                constructor() {
                    super();
                    Object.assign(this, { [key]: behavior(type as never) });
                }
            }
            const { schema } = await play({ Holder });
            const fields = schema.classes
                .get('Holder')!
                .behaviors.at(-1)!
                .state.fields.map((field) => field.name);
            const body = text.split(`class ${name} `)[1]!.split('\n}')[0]!;
            const declared = [...body.matchAll(/declare (\w+):/g)].map((found) => found[1]);
            expect(declared, name).toEqual(
                fields.filter((field) => !(field in (type as { prototype: object }).prototype)),
            );
        }
    });
});

test("the original SAGE's eventBus hears only the engine's events, and its gameManager the frames", async () => {
    const engine = await play(classes);
    const heard: string[] = [];
    const stop = engine.eventBus.subscribe('game:*', ({ type }) => heard.push(type));
    engine.gameManager.registerFrameCallback(() => heard.push('frame'));
    engine.pause();
    step(engine, 1);
    stop();
    engine.resume();
    step(engine, 1);
    expect(heard).toEqual(['game:paused', 'frame', 'frame']);
    expect(() => engine.eventBus.subscribe('gem:taken', () => {})).toThrow('use engine.bus.on');
});

test("classes and events are added to a compiled game's table, and use its behaviors", async () => {
    class Listener extends NodeEntity {
        static override events = ['shipyard:built'];
        legs = behavior('legs', { jumps: 4 });
        override onEvent(event: GameEvent) {
            this.legs.jumps++;
            this.emit('gem:taken', { worth: event.type.length });
        }
    }
    const engine = await createGameEngine(null, probe, { manual: true, classes: { Listener } });
    onTestFinished(() => engine.dispose());
    engine.start();
    await settle(engine, engine.levels.activate('first.yaml'));
    const listener = engine.simulation.spawn(Listener);
    const heard = vi.fn<(worth: number) => void>();
    engine.bus.on('gem:taken', ({ payload }) => heard(payload.worth));
    engine.bus.emit({ type: 'shipyard:built', payload: undefined } as never);
    step(engine, 1);
    expect([listener.legs.jumps, heard.mock.calls]).toEqual([5, [[14]]]);
    expect(engine.simulation.query({ behavior: 'legs' }).map((each) => each.className)).toEqual([
        'Walker',
        'Listener',
    ]);
});
