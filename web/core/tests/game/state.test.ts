import { behavior, Behavior, field, GameEntity, NamedBehavior } from '@sage-c/core';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { failuresOf, simulate, thrownBy } from './support.js';

class Health extends Behavior {
    hp = 100;
    regen = 0;
    override update(dt: number) {
        this.hp += this.regen * dt;
    }
}

class Pack extends Behavior {
    name = 'bag';
    open = false;
    coins = field.u8(3);
    serial = 5n;
    mood = field.enum(['calm', 'cross']);
    home = { x: 0.1, y: 2, z: 3 };
    aim = field.vec3();
    slots = [1, 2, 3];
    items = field.list({ kind: 'gem', count: 0 }, 4);
    grid = field.array([0, 0], 2);
    mark = field.optional({ x: 0, y: 0 });
    owner = field.entity<Knight>();
}

/** Runs whatever a test gives it, inside a step. */
let script: ((self: Knight) => void) | undefined;

class Knight extends GameEntity {
    static override tags = ['friendly'];
    named = behavior(NamedBehavior, { name: 'Sir' });
    health = behavior(Health, { hp: 50 });
    pack = behavior(Pack);
    gold = 7;
    override update() {
        const run = script;
        script = undefined;
        run?.(this);
    }
}

describe.each(['inside a step', 'from outside'])('state %s', (where) => {
    function withKnight(use: (knight: Knight) => void) {
        const sim = simulate({ Knight });
        const knight = sim.spawn('Knight');
        if (where === 'from outside') use(knight);
        else script = use;
        sim.step();
        return knight;
    }

    test('reads and writes as plain properties', () => {
        const knight = withKnight((self) => {
            self.gold++;
            self.health.hp -= 0.1;
            self.named.name = 'Dame';
            Object.assign(self.pack, { name: 'sac ✓', open: true, coins: 255, serial: -9n, mood: 'cross' });
            self.pack.home.x += 0.2;
            self.pack.aim = { x: 0.1, y: 0, z: 0 };
            self.pack.grid[1]![0] = 4;
            self.pack.mark = { x: 1, y: 2 };
            self.pack.mark.y++;
            self.pack.owner = self;
        });
        expect(knight.pack.owner).toBe(knight);
        expect(knight.context.getEntitiesByName('Dame')).toEqual([knight]);
        expect(knight.get()).toEqual({
            gold: 8,
            named: { name: 'Dame' },
            health: { hp: 49.9, regen: 0 },
            pack: {
                name: 'sac ✓',
                open: true,
                coins: 255,
                serial: -9n,
                mood: 'cross',
                home: { x: 0.1 + 0.2, y: 2, z: 3 },
                aim: { x: Math.fround(0.1), y: 0, z: 0 },
                slots: [1, 2, 3],
                items: [],
                grid: [
                    [0, 0],
                    [4, 0],
                ],
                mark: { x: 1, y: 3 },
                owner: knight.entityID,
            },
        });
    });

    test('keeps what was read before an assignment, as a plain object does', () => {
        withKnight(({ pack }) => {
            const before = pack.home;
            expect({ ...before }).toEqual({ x: 0.1, y: 2, z: 3 });
            pack.home = { ...before, y: 9 };
            expect([before.y, pack.home.y]).toEqual([2, 9]);
            before.y = 4;
            expect(pack.home.y).toBe(9);
        });
    });

    test('changes a list as the same calls change a plain array', () => {
        type Items = Pack['items'];
        const item = (count: number) => ({ kind: `k${count}`, count });
        const changes: ((items: Items) => unknown)[] = [
            (items) => items.push(item(3), item(1)),
            (items) => items.unshift(item(2), item(4)),
            (items) => items.sort((a, b) => a.count - b.count).length,
            (items) => ([items[0], items[3]] = [items[3]!, items[0]!]).length,
            (items) => items.reverse().length,
            (items) => items.shift(),
            (items) => items.splice(1, 1, item(7), item(8)),
            (items) => items.pop(),
            (items) => items.map((each) => each.count++),
            (items) => (items.length = 1),
        ];
        withKnight(({ pack }) => {
            const plain: Items = [];
            for (const change of changes) {
                expect(change(pack.items)).toEqual(change(plain));
                expect(JSON.stringify(pack.items)).toBe(JSON.stringify(plain));
            }
        });
    });

    test('keeps hold of a list item as the list is changed around it', () => {
        type Owner = Pick<Pack, 'items'>;
        const uses: ((owner: Owner) => unknown)[] = [
            ({ items }) =>
                items
                    .filter((each) => each.count < 3)
                    .forEach((each) => items.splice(items.indexOf(each), 1)),
            ({ items }) => {
                const held = items[0]!;
                items
                    .sort((a, b) => b.count - a.count)
                    .reverse()
                    .unshift(items.pop()!);
                held.count += 10;
            },
            (owner) => {
                const held = owner.items[2]!;
                for (const gone of owner.items.slice(0, 2))
                    owner.items = owner.items.filter((each) => each !== gone);
                held.count += 10;
            },
            ({ items }) => {
                const gone = items.shift()!;
                gone.count = 50;
                items[0]!.count += gone.count;
            },
        ];
        withKnight(({ pack }) => {
            for (const use of uses) {
                const plain = { items: [2, 4, 1, 3].map((count) => ({ kind: `k${count}`, count })) };
                pack.items = plain.items;
                use(pack);
                use(plain);
                expect(pack.entity.get('pack')).toMatchObject(plain);
            }
        });
    });

    test('refuses what a field cannot hold, and keeps the old value', () => {
        const knight = withKnight(({ pack, health }) => {
            expect(() => (pack.coins = 1.5)).toThrow(
                'Pack.coins must be a whole number from 0 to 255, not 1.5',
            );
            expect(() => (health.hp = '3' as never)).toThrow('Health.hp must be a number, not "3"');
            expect(() => (pack.name = 'x'.repeat(64))).toThrow('Pack.name holds 63 bytes, and was given 64');
            expect(() => (pack.home = { x: 5, y: 5 } as never)).toThrow('Pack.home.z must be a number');
            expect(() => pack.slots.push(4)).toThrow(
                'Pack.slots holds exactly 3 items: one that grows is a field.list',
            );
            expect(() => pack.slots.pop()).toThrow('exactly 3');
            expect(() => pack.slots.shift()).toThrow('exactly 3');
            expect(() => pack.slots.splice(0, 2, 7, 'x' as never)).toThrow('must be a number');
            expect(() => (pack.items.length = 5)).toThrow('Pack.items holds at most 4 items');
        });
        expect(knight.get('pack')).toMatchObject({
            coins: 3,
            name: 'bag',
            home: { x: 0.1 },
            slots: [1, 2, 3],
        });
    });
});

test('equal lists hash alike, however they came about', () => {
    const [a, b] = [simulate({ Knight }), simulate({ Knight })];
    const { items } = a.spawn('Knight').pack;
    items.push({ kind: 'x', count: 1 }, { kind: 'y', count: 2 });
    items.pop();
    b.spawn('Knight', null, { pack: { items: [{ kind: 'x', count: 1 }] } });
    expect(a.hash).toBe(b.hash);
    items[0]!.count++;
    expect(a.hash).not.toBe(b.hash);
});

test('takes its starting values from the behavior, the class, a subclass and the spawn, in that order', () => {
    class Captain extends Knight {
        static override state = { gold: 20, health: { regen: 6 } };
    }
    const sim = simulate({ Knight, Captain });
    expect(sim.spawn('Knight').health.hp).toBe(50);
    const captain = sim.spawn(Captain, 'c', { health: { hp: 0 }, pack: { home: { y: 8 } } });
    expect([captain.gold, captain.health.hp, captain.pack.home]).toEqual([20, 0, { x: 0.1, y: 8, z: 3 }]);
    expect(sim.spawn('Captain', { id: 'd', state: { gold: 1 } })).toMatchObject({ id: 'd', gold: 1 });
    sim.step();
    expect(captain.health.hp).toBe(0.1);
    expect(sim.getEntity('c', Knight)).toBe(captain);
    expect(captain.get(Health)).toBe(captain.health);
    expect(captain.health.entity).toBe(captain);
});

test("a class's field called state is spawned as the original SAGE's is", () => {
    class Ship extends GameEntity {
        state = { fuel: 10, docked: true };
    }
    expect(simulate({ Ship }).spawn('Ship', 'a', { fuel: 3 }).state).toEqual({ fuel: 3, docked: true });
});

test('a write to another entity is in the next snapshot, though that behavior has no update', () => {
    const sim = simulate({ Knight });
    const [first, second] = [sim.spawn('Knight'), sim.spawn('Knight')];
    const reused = sim.snapshot();
    script = () => (second.pack.home.z = 30);
    sim.step();
    sim.snapshot(reused);
    second.pack.home.z = 0;
    sim.restore(reused);
    expect([first.pack.home.z, second.pack.home.z]).toEqual([3, 30]);
});

test('an object stands for one spawn, whatever restores give its id to', () => {
    const sim = simulate({ Knight });
    const empty = sim.snapshot();
    const first = sim.spawn('Knight', null, { gold: 1 });
    sim.step();
    const withFirst = sim.snapshot();
    sim.restore(empty);
    const second = sim.spawn('Knight', null, { gold: 2 });
    expect(second.entityID).toBe(first.entityID);
    let updated: Knight | undefined;
    script = (self) => (updated = self);
    sim.step();
    expect(updated).toBe(second);
    expect(first.alive).toBe(false);
    expect(() => first.gold).toThrow(`Knight#${first.entityID} no longer exists`);
    sim.restore(withFirst);
    expect(sim.query()[0]).toBe(first);
    expect([first.gold, second.alive]).toEqual([1, false]);
});

test('an entity that a restore brings back is one object to its behaviors and to a query', () => {
    class Twin extends GameEntity {
        static override events = ['door:use'];
        same = false;
        override onEvent() {
            this.same = this.context.getEntity(this.entityID) === this;
        }
    }
    const sim = simulate({ Knight, Twin });
    sim.spawn('Knight');
    const step = (run: () => unknown) => {
        script = run;
        sim.bus.emit('door:use');
        sim.step();
    };
    step(() => sim.spawn('Twin', 'twin'));
    const snapshot = sim.snapshot();
    step(() => sim.despawn('twin'));
    step(() => sim.spawn('Knight'));
    sim.restore(snapshot);
    step(() => (sim.getEntity('twin', Twin)!.same = false));
    expect(sim.getEntity('twin', Twin)?.same).toBe(true);
});

test("a constructor reads and writes its fields' and behaviors' starting values", () => {
    class Boss extends Knight {
        kind = field.enum(['slow', 'fast'], 'fast');
        title = field.string(100, 'Lord');
        lair = field.vec3();
        isFast = this.kind === 'fast';
        greeting = `${this.title} ${this.named.name}`;
        shield = this.health.hp / 2 + this.pack.home.y;
        constructor() {
            super();
            this.health.hp = 500;
            this.lair.y = 4;
            this.pack.home.z++;
            this.pack.items.push({ kind: 'crown', count: 1 });
        }
    }
    const sim = simulate({ Boss, Knight });
    expect(sim.spawn('Boss').get()).toMatchObject({
        isFast: true,
        greeting: 'Lord Sir',
        shield: 27,
        lair: { y: 4 },
        health: { hp: 500 },
        pack: { home: { y: 2, z: 4 }, items: [{ kind: 'crown' }] },
    });
    expect(sim.spawn('Knight').pack.items).toEqual([]);
    class Guesser extends GameEntity {
        named = behavior(NamedBehavior);
        label = `${this.named.name}!`;
    }
    expect(() => simulate({ Guesser })).toThrow(
        'NamedBehavior.name is not known before the entity is spawned',
    );
});

test('what is left out of an item has the value of its sample, and undefined clears a field', () => {
    const sim = simulate({ Knight });
    const knight = sim.spawn('Knight', null, { pack: { items: [{ count: 2 }], mark: { y: 1 } } });
    knight.pack.owner = knight;
    expect([knight.pack.items, knight.pack.mark]).toEqual([[{ kind: 'gem', count: 2 }], { x: 0, y: 1 }]);
    knight.set({ pack: { owner: undefined, mark: undefined, name: undefined } });
    expect([knight.pack.owner, knight.pack.mark, knight.pack.name]).toEqual([undefined, undefined, 'bag']);
});

test('a field never takes one entity for another that has its id', () => {
    const sim = simulate({ Knight });
    const { pack } = sim.spawn('Knight');
    const before = sim.snapshot();
    const ghost = sim.spawn('Knight');
    sim.restore(before);
    expect(sim.spawn('Knight').entityID).toBe(ghost.entityID);
    pack.owner = ghost;
    expect(pack.owner).toBeUndefined();
    expect(() => (pack.owner = simulate({ Knight }).spawn('Knight'))).toThrow('of the same simulation');
    expect(() => pack.entity.emit('combat:damage', 1, pack.owner!)).toThrow('to broadcast, leave it out');
});

test('a field that names an entity reads as undefined once that is gone', () => {
    const sim = simulate({ Knight });
    const lord = sim.spawn('Knight');
    const squire = sim.spawn('Knight', null, { pack: { owner: lord } });
    expect(squire.pack.owner).toBe(lord);
    sim.despawn(lord);
    sim.spawn('Knight');
    expect(squire.pack.owner).toBeUndefined();
});

test('state is still reached after the memory grows in the middle of an update', () => {
    class Big extends GameEntity {
        blob = field.string(60_000);
    }
    const sim = simulate({ Knight, Big });
    const knight = sim.spawn('Knight');
    script = (self) => {
        const { home } = self.pack;
        for (let i = 0; i < 300; i++) self.context.spawn(Big);
        self.gold = home.y = 11;
    };
    sim.step();
    expect([knight.gold, knight.pack.home.y]).toEqual([11, 11]);
});

test('prints as its fields', () => {
    const knight = simulate({ Knight }).spawn('Knight');
    knight.pack.owner = knight;
    expect(JSON.stringify(knight.health)).toBe('{"hp":50,"regen":0}');
    expect(inspect(knight, { depth: 4 })).toMatch(
        /gold: 7.*home: \{ x: 0.1, y: 2, z: 3 \}.*slots: \[ 1, 2, 3 \]/s,
    );
});

describe('state that could not roll back', () => {
    test.each<[string, () => unknown]>([
        ['Bad.value is a Map', () => new Map()],
        ['Bad.value is a function', () => () => 1],
        ['Bad.value starts as null', () => null],
        ['Bad.value starts as undefined', () => undefined],
        ['Bad.value.list is an empty array', () => ({ list: [] })],
        ['Math.random in a starting value', () => Math.random()],
        ['Date.now differs', () => Date.now()],
    ])('is refused when the simulation is made: %s', (message, start) => {
        class Bad extends GameEntity {
            value = start();
        }
        expect(() => simulate({ Bad })).toThrow(message);
    });

    test('is refused where it is written, if no field declares it', () => {
        class Stray extends Behavior {
            declare cache: number;
            override update() {
                this.cache = 1;
            }
        }
        class Hidden extends Behavior {
            #count = 0;
            override update() {
                this.#count = this.#count + 1;
            }
        }
        class Thing extends GameEntity {
            stray = behavior(Stray);
            hidden = behavior(Hidden);
        }
        const sim = simulate({ Thing });
        sim.spawn('Thing');
        const [stray, hidden] = failuresOf(() => sim.step());
        expect(stray?.message).toMatch(/cache.*State must be a field with a starting value/);
        expect(hidden?.message).toMatch(/#count.*`private` in place of #/);
    });

    test("cannot be kept in the game's data", () => {
        const sim = simulate({}, { data: { waves: [1, 2] } });
        expect(() => (sim.data as { waves: number[] }).waves.push(3)).toThrow(TypeError);
        expect(thrownBy(() => simulate({}, { data: { seen: new Set() } })).message).toMatch(
            /^data.seen must be plain/,
        );
    });
});
