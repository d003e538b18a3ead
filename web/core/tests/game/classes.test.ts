import {
    behavior,
    Behavior,
    field,
    GameEntity,
    GameSimulationManager,
    PlayerBehavior,
    SageError,
    StateMachineBehavior,
} from '@sage-c/core';
import type { EventsMatching, GameEvent } from '@sage-c/core';
import { beforeEach, describe, expect, test } from 'vitest';
import { failuresOf, simulate, thrownBy } from './support.js';

const log: string[] = [];
beforeEach(() => void (log.length = 0));

class Shield extends Behavior {
    static override events = ['combat:damage'];
    charges = 1;
    override onEvent() {
        return this.charges > 0 && this.charges-- > 0;
    }
    override onSpawn() {
        log.push('shield spawn');
    }
    override onDespawn() {
        log.push('shield despawn');
    }
    override onSwitch(enabled: boolean) {
        log.push(`shield ${enabled}`);
    }
}

class Health extends Behavior<Knight> {
    static override events = ['combat:*'];
    static override operations = { heal: { argument: { amount: 0, by: field.entity() }, result: 0 } };
    hp = 100;
    override onEvent(event: EventsMatching<'combat:*'>) {
        if (event.type !== 'combat:damage' || (this.hp -= event.payload) > 0) return;
        this.entity.despawn();
        this.entity.emit('combat:died', { by: event.senderEntity, words: 'ow' });
    }
    heal({ amount, by }: { amount: number; by?: GameEntity }) {
        log.push(`healed by ${by?.id}`);
        if (amount < 0) throw new RangeError('negative');
        return (this.hp += amount);
    }
    override onWrite(before: { hp: number }) {
        if (this.hp > 500) throw new Error(`too much after ${before.hp}`);
    }
    override onDespawn() {
        log.push(`health despawn ${this.hp} ${this.entity.shield.charges} ${this.entity.alive}`);
    }
    override onRestore() {
        log.push(`restored ${this.hp}`);
    }
}

class Knight extends GameEntity {
    static override tags = ['friendly'];
    shield = behavior(Shield);
    health = behavior(Health);
    override onSpawn() {
        if (this.health.hp < 0) throw new Error('born dead');
        log.push('knight spawn');
    }
}

test('an event visits behaviors in order until one consumes it, and hooks run in and out of order', () => {
    const sim = simulate({ Knight });
    const [knight, foe] = [sim.spawn('Knight', 'knight'), sim.spawn('Knight')];
    const heard: GameEvent[] = [];
    sim.bus.on('combat:died', (event) => heard.push(event));
    for (let i = 0; i < 2; i++) foe.emit('combat:damage', 60, knight);
    sim.step();
    expect([knight.health.hp, foe.health.hp]).toEqual([40, 100]);
    foe.emit('combat:damage', 60, 'knight');
    sim.step();
    expect(heard).toStrictEqual([
        {
            type: 'combat:died',
            senderID: knight.id,
            senderEntity: knight.entityID,
            payload: { by: foe.id, words: 'ow' },
        },
    ]);
    expect(log.slice(2)).toEqual([
        'shield spawn',
        'knight spawn',
        'health despawn -20 0 false',
        'shield despawn',
    ]);
    expect(sim.getEntitiesByTag('friendly')).toEqual([foe]);
    expect(() => knight.emit('door:use')).toThrow('knight no longer exists');
});

test('updates follow insertion order through spawns, despawns, switches and restores, as a plain list would', () => {
    let act = (self: GameEntity): unknown => self;
    class Walk extends Behavior {
        label = 0;
        override update() {
            log.push(`${this.label} walk`);
            act(this.entity);
        }
    }
    class Mood extends StateMachineBehavior<'calm', Walker> {
        static override states = ['calm'];
        override update() {
            log.push(`${this.entity.walk.label} mood`);
        }
    }
    class Walker extends GameEntity {
        walk = behavior(Walk);
    }
    class Thinker extends Walker {
        mood = behavior(Mood);
    }
    let seed = 1;
    const draw = (count: number) => (seed = (seed * 48271) % 0x7fffffff) % count;
    const sim = simulate({ Walker, Thinker });
    let model: { entity: Walker; label: number; on: boolean; gone?: boolean }[] = [];
    let labels = 0;
    const spawn = () => {
        const label = ++labels;
        model.push({
            entity: sim.spawn(draw(3) ? Walker : Thinker, null, { walk: { label } }),
            label,
            on: true,
        });
    };
    const change = () => {
        const item = model[draw(model.length)]!;
        if (draw(2)) spawn();
        else if (item.gone) return;
        else if (draw(3)) item.gone = (item.entity.despawn(), true);
        else item.entity.setEnabled(Walk, (item.on = !item.on));
    };
    for (let i = 0; i < 30; i++) spawn();
    let kept = { snapshot: sim.snapshot(), model: model.map((item) => ({ ...item })) };
    for (let step = 0; step < 200; step++) {
        const expected: string[] = [];
        const waiting = model.slice();
        // Follows the plain list up to its next walk, so that each change is seen when the engine sees it.
        let thinker: (typeof model)[number] | undefined;
        const follow = () => {
            for (;;) {
                if (thinker && !thinker.gone && thinker.entity instanceof Thinker)
                    expected.push(`${thinker.label} mood`);
                if (!(thinker = waiting.shift())) return;
                if (!thinker.gone && thinker.on) return void expected.push(`${thinker.label} walk`);
            }
        };
        act = (self) => {
            expect(self.entityID).toBe(thinker?.entity.entityID);
            if (!draw(8)) change();
            follow();
        };
        log.length = 0;
        follow();
        sim.step();
        expect(log).toEqual(expected);
        model = model.filter((item) => !item.gone);
        if (model.length < 10) spawn();
        if (!draw(10)) kept = { snapshot: sim.snapshot(), model: model.map((item) => ({ ...item })) };
        if (draw(10)) continue;
        sim.restore(kept.snapshot);
        model = kept.model.map((item) => ({ ...item }));
    }
    expect(labels).toBeGreaterThan(100);
});

test('a behavior that is switched off hears nothing', () => {
    const sim = simulate({ Knight });
    const knight = sim.spawn('Knight');
    knight.setEnabled(Shield, false);
    sim.bus.emit('combat:damage', 5);
    sim.step();
    expect([knight.health.hp, knight.isEnabled('shield'), log.at(-1)]).toEqual([95, false, 'shield false']);
});

test('an operation is called as a method or by name, and its failure is thrown with its cause', () => {
    const sim = simulate({ Knight });
    const [knight, medic] = [sim.spawn('Knight'), sim.spawn('Knight', 'medic')];
    expect(knight.health.heal({ amount: 600, by: medic })).toBe(700);
    expect(knight.call('heal', { amount: 1 })).toBe(701);
    expect(log.slice(-2)).toEqual(['healed by medic', 'healed by undefined']);
    const error = thrownBy(() => knight.health.heal({ amount: -1 }));
    expect([error.message, error.cause]).toEqual(['Knight.heal: negative', new RangeError('negative')]);
});

test('a hook that throws undoes the spawn or the write', () => {
    const sim = simulate({ Knight });
    expect(() => sim.spawn('Knight', 'a', { health: { hp: -1 } })).toThrow(/born dead/);
    const knight = sim.spawn('Knight', 'a');
    expect(() => (knight.health.hp = 501)).toThrow('too much after 100');
    expect([knight.health.hp, sim.query().length]).toEqual([100, 1]);
});

test('a restore runs restore hooks and no others', () => {
    const sim = simulate({ Knight });
    const knight = sim.spawn('Knight', null, { health: { hp: 9 } });
    const snapshot = sim.snapshot();
    knight.despawn();
    log.length = 0;
    sim.restore(snapshot);
    expect(log).toEqual(['restored 9']);
});

test('a throw is collected with its stack, and the step goes on', () => {
    class Faulty extends Behavior {
        steps = 0;
        override update() {
            this.steps++;
            this.explode();
        }
        explode() {
            throw new TypeError(`boom ${this.entity.id}`);
        }
    }
    class Bomb extends GameEntity {
        faulty = behavior(Faulty);
    }
    const sim = simulate({ Bomb });
    const bombs = [sim.spawn('Bomb', 'a'), sim.spawn('Bomb', 'b')];
    const failures = failuresOf(() => sim.runStepsForElapsedTime(2 / 60));
    expect(failures.map((each) => each.message)).toEqual([
        'a: boom a',
        'b: boom b',
        'a: boom a',
        'b: boom b',
    ]);
    expect(failures[1]).toBeInstanceOf(SageError);
    expect(failures[1]?.cause).toEqual(new TypeError('boom b'));
    expect(failures[1]?.stack).toMatch(/^SageError: b: boom b\n +at \S*explode .*classes.test.ts/);
    expect(bombs.map((each) => each.faulty.steps)).toEqual([2, 2]);
});

test('two behaviors that throw the same words each keep their own error', () => {
    class Left extends GameEntity {
        override update() {
            throw new RangeError('same');
        }
    }
    class Right extends GameEntity {
        override update() {
            throw new TypeError('same');
        }
    }
    const sim = simulate({ Left, Right });
    sim.spawn('Left');
    sim.spawn('Right');
    expect(failuresOf(() => sim.step()).map(({ cause }) => (cause as Error).name)).toEqual([
        'RangeError',
        'TypeError',
    ]);
});

test('endless recursion is a failure, and the simulation lives', () => {
    class Breeder extends GameEntity {
        breeds = false;
        override onSpawn() {
            if (this.breeds) this.context.spawn(Breeder, null, { breeds: true });
        }
        override update(): void {
            this.update();
        }
    }
    const sim = simulate({ Breeder });
    expect(() => sim.spawn('Breeder', null, { breeds: true })).toThrow();
    sim.spawn('Breeder');
    expect(failuresOf(() => sim.step())[0]?.cause).toBeInstanceOf(RangeError);
    expect([sim.tick, sim.query().length]).toEqual([1, 1]);
});

test('timers count ticks and roll back', () => {
    class Bell extends GameEntity {
        static override events = ['timer:rang'];
        rung = field.list(0, 8);
        override onSpawn() {
            this.startTimer('timer:rang', 2, 3);
        }
        override onEvent() {
            if (this.startCooldown('timer:ready', 5)) this.rung.push(this.context.tick);
        }
    }
    const sim = simulate({ Bell }, { maxSteps: 20 });
    const bell = sim.spawn('Bell');
    const start = sim.snapshot();
    for (let run = 0; run < 2; run++) {
        sim.restore(start);
        expect(sim.runStepsForElapsedTime(9.5 / 60).steps).toBeGreaterThanOrEqual(9);
        expect(bell.rung).toEqual([2, 8]);
    }
    bell.stopTimer('timer:rang');
    expect(bell.ticksLeft('timer:rang')).toBe(0);
    expect(() => bell.startTimer('timer:rang', 0.5)).toThrow('whole number of ticks');
});

test('an action is heard in the form that it was declared in, and read by its player', () => {
    class Pilot extends GameEntity {
        static override events = ['action:*'];
        player = behavior(PlayerBehavior);
        override onEvent({ type, payload }: GameEvent) {
            log.push(`${this.id} ${type} ${JSON.stringify(payload)}`);
        }
    }
    const sim = simulate({ Pilot });
    const [first, second] = [
        sim.spawn('Pilot', 'first'),
        sim.spawn('Pilot', 'second', { player: { index: 1 } }),
    ];
    sim.bus.emit('action:fire', true);
    sim.bus.emit('action:steer', { x: 0.5, y: -1 });
    sim.bus.emit('action:throttle', { x: 80, y: 0, down: true, player: 1 });
    sim.step();
    expect(log).toEqual([
        'first action:fire true',
        'first action:steer {"x":0.5,"y":-1}',
        'second action:throttle {"x":80,"y":0,"down":true,"player":1}',
    ]);
    expect([
        first.getAction('fire').down,
        second.getAction('fire').down,
        second.getAction('throttle').x,
    ]).toEqual([true, false, 80]);
    expect(() => sim.bus.emit('action:fire', 1 as never)).toThrow('must be a boolean');
});

test('a pool with a cap recycles its oldest', () => {
    class Shot extends GameEntity {
        static override pool = { cap: 2, recycle: true };
    }
    const sim = simulate({ Shot });
    expect([1, 2, 3].map(() => sim.spawn('Shot')).map((shot) => shot.alive)).toEqual([false, true, true]);
});

describe('a state machine', () => {
    type State = 'closed' | 'open' | 'broken';
    class Hinge extends StateMachineBehavior<State> {
        static override states = ['closed', 'open', 'broken'];
        static override transitions = [
            { from: 'closed', to: 'open', on: 'door:use', guard: (hinge: Hinge) => !hinge.locked },
            { from: 'open', to: 'closed', automatic: true, guard: (hinge: Hinge) => hinge.ticks >= 2 },
            { from: '*', to: 'broken' },
        ];
        locked = true;
        opened = 0;
        override onEnter(state: State) {
            log.push(`enter ${state}`);
            if (state === 'open') this.opened++;
        }
        override onExit(state: State) {
            log.push(`exit ${state}`);
        }
        override update(dt: number) {
            log.push(`${this.state} ${dt}`);
        }
    }
    class Door extends GameEntity {
        hinge = behavior(Hinge);
    }

    test('follows events, guards and automatic transitions, and has fields of its own', () => {
        const sim = simulate({ Door }, { stepRate: 10 });
        const { hinge } = sim.spawn('Door');
        const changes: unknown[] = [];
        sim.bus.on('machine:changed', ({ payload }) => changes.push(payload));
        sim.bus.emit('door:use');
        sim.step();
        hinge.locked = false;
        sim.bus.emit('door:use');
        for (let i = 0; i < 4; i++) sim.step();
        expect(log.join()).toBe(
            'enter closed,closed 0.1,closed 0.1,exit closed,enter open,open 0.1,open 0.1,exit open,enter closed,closed 0.1',
        );
        expect([hinge.state, hinge.previous, hinge.opened]).toEqual(['closed', 'open', 1]);
        expect(changes).toEqual([
            { machine: 'hinge', from: 0, to: 1 },
            { machine: 'hinge', from: 1, to: 0 },
        ]);
    });

    test('takes only the transitions that it declares', () => {
        const { hinge } = simulate({ Door }).spawn('Door');
        expect(() => hinge.go('open')).toThrow('refused by its guard');
        hinge.go('broken');
        expect(() => hinge.go('closed')).toThrow('the transition from broken to closed is not declared');
        expect(() => Object.assign(hinge, { state: 'open' })).toThrow('call go(state)');
        expect(hinge.state).toBe('broken');
    });
});

describe('a wrong call', () => {
    const sim = simulate({ Knight }) as unknown as Record<string, (...values: unknown[]) => unknown>;
    test.each<[string, () => unknown]>([
        ['spawn takes at most 3 arguments, and was given 4', () => sim.spawn!('Knight', 'a', {}, 4)],
        ['spawn with options takes at most 2 arguments', () => sim.spawn!('Knight', { id: 'a' }, {})],
        [
            'cannot have "health", only id, state. State comes third',
            () => sim.spawn!('Knight', { health: {} }),
        ],
        ['an id must be a string', () => sim.spawn!('Knight', 5)],
        [
            'has no behavior or field "helth"; it has shield, health',
            () => sim.spawn!('Knight', 'a', { helth: {} }),
        ],
        ['the game has no class "Nite"', () => sim.spawn!('Nite')],
        ['the class Health is not in', () => sim.spawn!(Health)],
        ['step takes no arguments', () => sim.step!(1 / 60)],
        ['a tag must be a string, not undefined', () => sim.getEntitiesByTag!()],
        ['elapsed time must be seconds', () => sim.runStepsForElapsedTime!()],
        ['a query cannot have "tags"', () => sim.query!({ tags: 'a' })],
        ['cannot have "sede"', () => new GameSimulationManager({}, { sede: 1 } as never)],
        ['must be a class that extends GameEntity', () => simulate({ Health } as never)],
        ['must be an object with a name for each', () => simulate([Knight] as never)],
    ])('is refused: %s', (message, call) => {
        expect(call).toThrow(message);
        expect(sim.query!()).toEqual([]);
    });
});

describe('a mistake in a class', () => {
    class Deaf extends Behavior {
        override onEvent() {}
    }
    class Lost extends Behavior {
        static override events = ['combat:dammage'];
        override onEvent() {}
    }
    test.each<[string, unknown]>([
        [
            'needs both `static events` and an `onEvent`',
            class extends GameEntity {
                deaf = behavior(Deaf);
            },
        ],
        [
            '"combat:dammage" matches no declared event type',
            class extends GameEntity {
                lost = behavior(Lost);
            },
        ],
        [
            'attach each as a field',
            class extends GameEntity {
                static behaviors = [Shield];
            },
        ],
        [
            'is a behavior, so attach it',
            class extends GameEntity {
                shield = new Shield();
            },
        ],
        [
            'must be called "player"',
            class extends GameEntity {
                seat = behavior(PlayerBehavior);
            },
        ],
        [
            'cannot have a field "id"',
            class extends GameEntity {
                override id = 'a';
            },
        ],
        [
            'use onSpawn',
            class extends GameEntity {
                born = this.context.tick;
            },
        ],
        [
            'health has no field "mp"',
            class extends GameEntity {
                health = behavior(Health, { mp: 1 } as never);
            },
        ],
        [
            'has no such method',
            class extends GameEntity {
                static override operations = { fly: {} };
            },
        ],
    ])('is named: %s', (message, Wrong) => {
        expect(() => simulate({ Wrong } as never)).toThrow(message);
    });
});
