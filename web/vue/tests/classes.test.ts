import {
    behavior,
    Behavior,
    createGameEngine,
    field,
    GameEntity,
    NodeBehavior,
    NodeEntity,
} from '@sage-c/runtime';
import { expect, expectTypeOf, onTestFinished, test, vi } from 'vitest';
import { createApp, effectScope, isProxy, reactive, watch } from 'vue';
import { sageKey, useSage, useSageEntities, useSageState } from '../src/index.js';

class Score extends Behavior {
    coins = 0;
    best = field.optional(0);
}
class Pet extends GameEntity {
    tricks = field.list('', 4);
}
class Hero extends NodeEntity {
    purse = behavior(Score);
    lives = 3;
    pet = field.entity<Pet>();
    route = field.list({ x: 0, wait: false }, 4);
}
const classes = { Hero, Pet };

async function start() {
    const engine = await createGameEngine(null, classes, { manual: true });
    const scope = effectScope();
    onTestFinished(() => (scope.stop(), engine.dispose()));
    engine.start();
    const app = createApp({}).provide(sageKey, engine as never);
    const setup = <Result>(run: () => Result) => app.runWithContext(() => scope.run(run) as Result);
    return { engine, simulation: engine.simulation, setup };
}

test("useSageState follows a behavior's class, and changes only with it", async () => {
    const { engine, simulation, setup } = await start();
    const score = setup(() => useSageState('hero', Score));
    const node = setup(() => useSageState('hero', NodeBehavior));
    const changed = vi.fn();
    setup(() => watch(score, changed, { flush: 'sync' }));
    expectTypeOf(score.value).toEqualTypeOf<
        { readonly coins: number; readonly best: number | undefined } | undefined
    >();
    expect(score.value).toBeUndefined();

    const hero = simulation.spawn('Hero', 'hero', { purse: { coins: 2 } });
    engine.frame(0);
    hero.node.position.x = 4;
    engine.frame(0);
    expect([score.value, node.value?.position.x, changed.mock.calls.length]).toEqual([{ coins: 2 }, 4, 1]);
    hero.purse.best = 7;
    engine.frame(0);
    expect(score.value).toEqual({ coins: 2, best: 7 });
    hero.despawn();
    engine.frame(0);
    expect(score.value).toBeUndefined();
});

test("useSageState follows an entity's class, or an entity, and gives other entities as ids", async () => {
    const { simulation, setup } = await start();
    const pet = simulation.spawn('Pet', 'pet', { tricks: ['sit'] });
    const hero = simulation.spawn('Hero', 'hero', { pet });
    const state = setup(() => useSageState('hero', Hero)).value!;
    expect([state.lives, state.purse.coins, state.pet]).toEqual([3, 0, pet.entityID]);
    expectTypeOf(state.pet).toEqualTypeOf<number | undefined>();
    expect(setup(() => useSageState(pet)).value?.tricks).toEqual(['sit']);
    expect(setup(() => useSageState('pet', Hero)).value).toBeUndefined();
    expect(setup(() => useSageState('pet', Score)).value).toBeUndefined();
    expect(isProxy(reactive({ hero }).hero)).toBe(false);
});

test('useSageEntities and useSage give entities of their own types', async () => {
    const { engine, setup } = await start();
    const all = setup(() => useSageEntities(Hero));
    const tagged = setup(() => useSageEntities(Hero, { tag: 'red' }));
    const { simulation } = setup(() => useSage<typeof classes>());
    const heroes = [simulation.spawn('Hero'), simulation.spawn('Hero')];
    expectTypeOf(heroes).toEqualTypeOf<Hero[]>();
    expectTypeOf(all.value).toEqualTypeOf<readonly Hero[]>();
    heroes[1]!.addTag('red');
    simulation.spawn('Pet').addTag('red');
    engine.frame(0);
    expect([all.value, tagged.value].map((list) => list.map(({ id }) => id))).toEqual([
        heroes.map(({ id }) => id),
        [heroes[1]!.id],
    ]);
});

test("the inspector's rows show lists, optionals and entities in the form that sets them", async () => {
    const { engine, simulation } = await start();
    const pet = simulation.spawn('Pet', 'rex');
    const hero = simulation.spawn('Hero', 'hero');
    const debug = engine.debug!;
    const rows = (id: string) => {
        debug.run(`select ${id}`);
        const shown = debug
            .report()
            .panels.inspector!.filter(({ label }) => /^(Hero|Pet|purse)\./.test(label));
        return Object.fromEntries(shown.map(({ label, value }) => [label, value]));
    };
    const empty = {
        'purse.coins': '0',
        'purse.best': 'none',
        'Hero.lives': '3',
        'Hero.pet': 'none',
        'Hero.route': '[]',
    };
    expect(rows('hero')).toEqual(empty);

    for (const line of [
        'purse.best 5',
        'Hero.pet rex',
        'Hero.route [{"x": 2}]',
        'Hero.route.items[0].wait true',
    ])
        debug.run(`set hero ${line}`);
    debug.run('set rex Pet.tricks ["sit", "beg"]');
    expect([hero.purse.best, hero.pet === pet, hero.get(), [...pet.tricks]]).toMatchObject([
        5,
        true,
        { route: [{ x: 2, wait: true }] },
        ['sit', 'beg'],
    ]);
    expect(rows('rex')).toEqual({ 'Pet.tricks': '["sit", "beg"]' });
    expect(rows('hero')).toEqual({
        'purse.coins': '0',
        'purse.best': '5',
        'Hero.lives': '3',
        'Hero.pet': 'rex',
        'Hero.route.items[0].x': '2',
        'Hero.route.items[0].wait': 'true',
    });

    for (const [label, value] of Object.entries(empty)) debug.run(`set hero ${label} ${value}`);
    expect(rows('hero')).toEqual(empty);
});
