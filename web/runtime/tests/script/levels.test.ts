import { field, GameEntity } from '@sage-c/core';
import { GameLevel, Level, NodeEntity, type LevelConfig } from '@sage-c/runtime';
import { serveMatches } from '@sage-c/runtime/server';
import { readFile } from 'node:fs/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { classes, Crate, Hero, options } from './game.js';
import { play, settle, step, until } from './support.js';

const floor = { mesh: 'box', collider: 'box', position: [0, -0.5, 0], scale: [9, 1, 9] } as const;

/** A file of one triangle, in a node called Sail. */
const ship = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0, 1] }],
    nodes: [
        { name: 'Sail', mesh: 0 },
        { name: 'Dock', translation: [4, 0, 0], extras: { spawn: 'dock' } },
    ],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [
        { bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [1, 1, 0] },
    ],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [
        {
            byteLength: 36,
            uri: `data:application/octet-stream;base64,${Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer).toString('base64')}`,
        },
    ],
});
const assets = (path: string) =>
    path === 'ship.gltf' ? Promise.resolve(Buffer.from(ship)) : readFile(new URL(path, options.assets));

describe('a level that the game declares', () => {
    test('gives every kind of field its value as it is typed', async () => {
        class Guard extends GameEntity {
            post = { x: 0, y: 0, z: 0 };
            route = field.list({ x: 0, y: 0 }, 4, [
                { x: 9, y: 9 },
                { x: 9, y: 9 },
                { x: 9, y: 9 },
            ]);
            grid = field.array([0, 0], 2);
            pair: [string, number] = ['', 0];
            limit = field.optional(0);
            badge = 0n;
            motto = '';
            ward = field.entity();
        }
        const state = {
            post: [1, 2, 0.1],
            route: [[1, 2], { x: 3, y: 4 }],
            grid: [
                [1, 2],
                [3, 4],
            ],
            pair: ['a', 1],
            limit: 0,
            badge: 2n ** 60n + 1n,
            motto: '“: #\u2028\u0085😀',
        };
        const entities = [
            { class: 'Guard', id: 'guard', state: { ...state, ward: 'crate' } },
            { class: 'Crate', id: 'crate' },
        ];
        const { simulation } = await play(
            { Guard, Crate },
            { levels: [{ name: 'a', entities }], firstLevel: 'a' },
        );
        expect(simulation.getEntity('guard')?.get()).toEqual({
            ...state,
            post: { x: 1, y: 2, z: 0.1 },
            route: [
                { x: 1, y: 2 },
                { x: 3, y: 4 },
            ],
            ward: simulation.getEntity('crate')?.entityID,
        });
    });

    test('adds to its file, takes meshes from its mesh source, and keeps or sets the camera', async () => {
        const levels: LevelConfig[] = [
            {
                name: 'yard',
                path: 'yard.yaml',
                meshSource: 'ship.gltf',
                entities: [{ class: 'Crate', id: 'boat', mesh: 'Sail' }],
            },
            {
                name: 'sea',
                path: 'ship.gltf',
                spawns: { dock: 'Crate' },
                camera: { kind: 'orbit', pitch: '-90 deg', turnWithTarget: true },
            },
        ];
        const engine = await play(classes, {
            assets,
            levels,
            firstLevel: 'yard',
            camera: { kind: 'follow', target: 'hero' },
        });
        expect(engine.simulation.query().map((each) => each.id)).toEqual(['boat', 'hero', 'gem']);
        engine.setCamera({ yaw: 1, offset: { y: 2 } });
        expect(engine.camera).toMatchObject({
            kind: 'follow',
            target: 'hero',
            yaw: 1,
            offset: { x: 0, y: 2 },
        });
        expect(() => engine.setCamera({ distance: NaN })).toThrow(/distance/);

        await settle(engine, engine.levels.change('sea'));
        expect(engine.simulation.getEntitiesByClass(Crate).map(({ node }) => node.position.x)).toEqual([4]);
        expect(engine.camera).toMatchObject({
            kind: 'orbit',
            pitch: Math.fround(-Math.PI / 2),
            turnWithTarget: true,
        });
    });

    test('names its mistake', async () => {
        const levels = [{ name: 'bad', entities: [{ class: 'Hero', state: { livs: 1 } }] }];
        const engine = await play(classes, { levels });
        const activated = engine.levels.activate('bad');
        expect(() => step(engine, 1)).toThrow(/level "bad".*no behavior "livs".*lives/);
        expect(() => step(engine, 1)).not.toThrow();
        await expect(activated).rejects.toThrow('livs');
        await expect(play(classes, { levels: [{ name: 'a', entites: [] } as never] })).rejects.toThrow(
            'cannot have "entites"',
        );
    });
});

describe('a level class', () => {
    test('loads while frames run, builds the simulation, and is told when it ends', async () => {
        const log: string[] = [];
        class Harbour extends Level {
            override async load() {
                await this.scene.add({
                    scene: 'ship.gltf',
                    meshSource: { sail: 'ship.gltf#Sail' },
                    entities: [floor],
                });
                log.push(`loaded ${this.meshSource.has('sail')} ${this.meshSource.has('oar')}`);
            }
            activate() {
                this.engine.rebuildSimulation(this.scene, this.meshSource);
                const { position } = this.scene.spawnPoints[0]!;
                this.engine.simulation.spawn(Hero, 'hero', {
                    lives: this.config.data as number,
                    node: { position },
                });
            }
            override deactivate() {
                log.push('deactivated');
            }
            override unload() {
                log.push('unloaded');
            }
        }
        const engine = await play(classes, {
            assets,
            levels: [{ name: 'harbour', class: Harbour, data: 7 }],
            firstLevel: 'harbour',
        });
        step(engine, 10);
        const hero = engine.simulation.getEntity('hero', Hero)!;
        expect([hero.lives, hero.node.position.x, hero.character.grounded]).toEqual([7, 4, true]);
        await settle(engine, engine.levels.change('yard.yaml'));
        step(engine, 1);
        expect([log, hero.alive]).toEqual([['loaded true false', 'deactivated', 'unloaded'], false]);
    });

    test.each<[string, typeof GameLevel]>([
        [
            'no luck',
            class extends GameLevel {
                override load() {
                    return Promise.reject(new Error('no luck'));
                }
            },
        ],
        [
            'nothing.glb',
            class extends GameLevel {
                override load() {
                    this.scene.add({ scene: 'nothing.glb' }).catch(() => {});
                }
            },
        ],
        [
            'too late',
            class extends GameLevel {
                override activate() {
                    super.activate();
                    throw new Error('too late');
                }
            },
        ],
        [
            'did not call engine.rebuildSimulation',
            class extends GameLevel {
                override activate() {}
            },
        ],
    ])('that fails leaves the old level running: %s', async (message, type) => {
        const engine = await play(classes, { ...options, levels: [{ name: 'next', class: type }] });
        const hero = engine.simulation.getEntity('hero');
        const frame = engine.frame.bind(engine);
        const thrown: unknown[] = [];
        engine.frame = (seconds) => {
            try {
                frame(seconds);
            } catch (error) {
                thrown.push(error);
            }
        };
        await expect(settle(engine, engine.levels.change('next'))).rejects.toThrow(message);
        expect([thrown.length, hero?.alive, engine.levels.current]).toEqual([1, true, 'yard.yaml']);
    });
});

test('a simulation is rebuilt from a scene with no level, and listeners stay', async () => {
    const engine = await play({ ...classes, Marker: NodeEntity });
    const old = engine.simulation.spawn('Marker');
    const heard: string[] = [];
    engine.eventBus.subscribe('trigger:enter', ({ type }) => heard.push(type));
    const scene = engine.createScene();
    void scene.add({ entities: [floor, { class: 'Hero' }, { class: 'Gem', position: [0, 1, 0] }] });
    engine.rebuildSimulation(scene);
    step(engine, 2);
    expect([old.alive, heard, engine.simulation.attached]).toEqual([false, ['trigger:enter'], true]);

    const spoilt = engine.createScene();
    expect(() => spoilt.add({ entities: [floor, { class: 'Ghost' }] })).toThrow('Ghost');
    expect(() => engine.rebuildSimulation(spoilt)).toThrow('adding to it failed');
    engine.simulation.detach();
    expect(engine.simulation.attached).toBe(false);
});

test("a scene's colliders bring physics to a game whose classes have none", async () => {
    const engine = await play({});
    const scene = engine.createScene();
    await scene.add({ entities: [floor] });
    engine.rebuildSimulation(scene);
    const ray = { origin: { y: 2 }, direction: { y: -1 }, length: 5 };
    expect(engine.simulation.physics.castRay(ray)).toMatchObject([{ distance: 2 }]);
});

test('a migration brings an old save up to date, or fails the load with its cause', async () => {
    const old = await play(classes, options);
    old.simulation.spawn('Gem', 'extra', { worth: 4 });
    const save = old.saves.export();
    class Jewel extends NodeEntity {
        cents = 0;
        label = '';
    }
    let fails = true;
    const engine = await play(
        { ...classes, Jewel },
        {
            ...options,
            saves: {
                version: 2,
                migrations: [
                    {
                        to: 2,
                        run(migration) {
                            if (fails) throw new Error('100%s broken');
                            migration.renameClass('Gem', 'Jewel');
                            migration.forEach('Jewel', (entity) => {
                                entity.set('Jewel.cents', 100 * entity.get('Gem.worth', 0));
                                entity.set('Jewel.label', entity.get('Gem.label', 'none'));
                            });
                            for (const path of ['Gem', 'trigger']) migration.remove('Jewel', path);
                        },
                    },
                ],
            },
        },
    );
    await expect(settle(engine, engine.saves.import(save))).rejects.toThrow('100%s broken');
    fails = false;
    await settle(engine, engine.saves.import(save));
    expect(engine.simulation.getEntity('extra', Jewel)).toMatchObject({ cents: 400, label: 'none' });
});

test("a match server's rooms have what a level class builds", async () => {
    class Camp extends GameLevel {
        override activate() {
            super.activate();
            this.engine.simulation.spawn(Hero, 'hero', { lives: 9 });
        }
    }
    const game = { levels: [{ name: 'camp', class: Camp, entities: [floor] }], firstLevel: 'camp' };
    const server = await serveMatches(classes, { ...game, port: 0, statusPort: 0, logLevel: 'none' });
    onTestFinished(() => server.close());
    const engine = await play(classes, game);
    engine.simulation.despawn('hero');
    engine.multiplayer.connect(`ws://127.0.0.1:${server.port}`);
    await until(engine, () => (step(engine, 1), engine.multiplayer.connection?.state === 'playing'));
    expect(engine.simulation.getEntity('hero', Hero)?.lives).toBe(9);
});

test("a level's own random numbers follow the seed, and a recording knows the game's data", async () => {
    class Scatter extends GameLevel {
        override activate() {
            super.activate();
            this.engine.simulation.spawn(Crate, null, { node: { position: { x: Math.random() } } });
        }
    }
    const game = { levels: [{ name: 'a', class: Scatter }], firstLevel: 'a', seed: 3, data: { speed: 1 } };
    const [first, second] = [await play(classes, game), await play(classes, { ...game, data: { speed: 2 } })];
    expect(first.simulation.hash).toBe(second.simulation.hash);
    expect(() => second.simulation.restore(first.simulation.snapshot())).toThrow(/data/);
});

test('an item in an old save gets a new field from its sample', async () => {
    class Old extends GameEntity {
        items = field.list({ count: 0 }, 3);
    }
    class New extends GameEntity {
        items = field.list({ count: 0, durability: 100 }, 3);
    }
    const game = { levels: [{ name: 'a' }], firstLevel: 'a' };
    const [old, next] = [await play({ Bag: Old }, game), await play({ Bag: New }, game)];
    old.simulation.spawn('Bag', 'bag').items.push({ count: 2 });
    await settle(next, next.saves.import(old.saves.export()));
    expect(next.simulation.getEntity('bag', New)?.items).toEqual([{ count: 2, durability: 100 }]);
});
