import game from '@games/probe';
import { createGameEngine, type Binding, type Entity, type GameEngine } from '@sage-c/runtime';
import { afterEach, beforeEach, describe, expect, expectTypeOf, test, vi } from 'vitest';
import { createApp, effectScope, isProxy, nextTick, reactive, ref, watch, type EffectScope } from 'vue';
import {
    sageKey,
    useSage,
    useSageAction,
    useSageEntities,
    useSageEvent,
    useSageInput,
    useSageLevel,
    useSageState,
    useSageValue,
    type ConflictRule,
    type Rebinding,
    type SageInput,
} from '../src/index.js';

const STEP = 1 / 60;
let engine: GameEngine;
let scope: EffectScope;

function setup<Result>(run: () => Result): Result {
    const app = createApp({}).provide(sageKey, engine);
    return app.runWithContext(() => scope.run(run) as Result);
}

/** Runs frames of no time until the engine has no level to load. */
async function settle(): Promise<void> {
    do {
        await new Promise((resolve) => setTimeout(resolve));
        engine.frame(0);
    } while (engine.levels.loading);
}

/** Synchronous, so that Vue's own batching cannot hide a second change. */
function changesOf(source: () => unknown) {
    const callback = vi.fn();
    scope.run(() => watch(source, callback, { flush: 'sync' }));
    return callback;
}

function tap(control: string): void {
    engine.input.feed(control, 1);
    engine.input.feed(control, 0);
}

beforeEach(async () => {
    scope = effectScope();
    engine = await createGameEngine(null, game, { manual: true, logLevel: 'none' });
    engine.start();
    await settle();
    engine.frame(STEP / 2);
});

afterEach(() => {
    scope.stop();
    engine.dispose();
});

describe('useSage', () => {
    test('names what is missing when there is no engine', () => {
        expect(() => createApp({}).runWithContext(useSage)).toThrow(/<SageCanvas>/);
    });

    test('the engine, its parts and entities stay unproxied in ref() and reactive()', () => {
        const walker = engine.simulation.getEntity('walker');
        expect(ref(setup(useSage)).value).toBe(engine);
        const store = reactive({ engine, bus: engine.bus, simulation: engine.simulation, walker });
        for (const value of Object.values(store)) expect(isProxy(value)).toBe(false);
        expect(store.walker?.alive).toBe(true);
    });
});

describe('useSageState', () => {
    test('three steps in a frame call a watcher once, with the last state', () => {
        const node = setup(() => useSageState('walker', 'node'));
        const changes = changesOf(() => node.value);
        engine.input.feed('KeyD', 1);
        const before = engine.simulation.tick;
        engine.frame(3 * STEP);
        expect(engine.simulation.tick - before).toBe(3);
        expect(changes).toHaveBeenCalledOnce();
        expect(node.value?.position.x).toBe(3 / 8);
    });

    test('does not change while the state is equal, even in a new simulation', async () => {
        const [legs, all] = setup(() => [useSageState('walker', 'legs'), useSageState('walker')] as const);
        const changes = changesOf(() => [legs.value, all.value]);
        engine.frame(3 * STEP);
        const restarted = engine.levels.activate('first.yaml');
        await settle();
        await restarted;
        expect(changes).not.toHaveBeenCalled();
        expect(all.value?.legs).toEqual({ jumps: 0 });
    });

    test('follows a restore, and a chosen id into the next level', async () => {
        const legs = setup(() => useSageState('walker', 'legs'));
        const start = engine.simulation.snapshot();
        tap('Space');
        engine.frame(STEP);
        expect(legs.value).toEqual({ jumps: 1 });
        engine.simulation.restore(start);
        engine.frame(0);
        expect(legs.value).toEqual({ jumps: 0 });

        const changed = engine.levels.change('café #2.yaml');
        await settle();
        await changed;
        tap('Space');
        engine.frame(STEP);
        expect(legs.value).toEqual({ jumps: 1 });
    });

    test('is undefined while the entity is missing, and follows a ref without a frame', async () => {
        const chosen = ref<Entity<'Sample'> | null>(null);
        const kinds = setup(() => useSageState(chosen, 'kinds'));
        expect(kinds.value).toBeUndefined();
        chosen.value = engine.simulation.spawn('Sample', { state: { kinds: { big: 5n } } });
        await nextTick();
        expect(kinds.value?.big).toBe(5n);
        chosen.value.despawn();
        engine.frame(STEP);
        expect(kinds.value).toBeUndefined();
    });
});

test('useSageEntities changes only with its members, and follows its query', async () => {
    const tag = ref('sample');
    const found = setup(() => useSageEntities(() => ({ tag: tag.value })));
    const changes = changesOf(() => found.value);
    const empty = engine.simulation.snapshot();
    const ids = [engine.simulation.spawn('Sample').id, engine.simulation.spawn('Sample').id];
    engine.frame(STEP);
    engine.frame(STEP);
    expect(found.value.map((each) => each.id)).toEqual(ids);
    expect(changes).toHaveBeenCalledOnce();

    engine.simulation.restore(empty);
    engine.frame(0);
    expect(found.value).toEqual([]);
    tag.value = 'persistent';
    await nextTick();
    expect(found.value.map((each) => each.chosenID)).toEqual(['walker']);
});

test('useSageEvent hears a pattern across levels, follows a ref, and stops when told', async () => {
    const subscription = ref<'ship:*' | 'shipyard:built'>('ship:*');
    const heard: string[] = [];
    const stop = setup(() => useSageEvent(subscription, (event) => heard.push(event.type)));
    const emitBoth = (): void => {
        engine.bus.emit('ship:hull:breached', 1);
        engine.bus.emit('shipyard:built');
        engine.frame(STEP);
    };
    const changed = engine.levels.change('café #2.yaml');
    await settle();
    await changed;
    emitBoth();
    subscription.value = 'shipyard:built';
    emitBoth();
    stop();
    emitBoth();
    expect(heard).toEqual(['ship:hull:breached', 'shipyard:built']);
});

test('useSageAction shows what is held, and misses no tap, paused or not', () => {
    const [onPress, onRelease] = [vi.fn(), vi.fn()];
    const move = setup(() => useSageAction('move'));
    const jump = setup(() => useSageAction('jump', { onPress, onRelease }));
    engine.input.feed('KeyW', 1);
    tap('Space');
    engine.frame(STEP);
    expect(move.value).toMatchObject({ down: true, x: 0, y: 1 });
    expect(jump.value.down).toBe(false);
    engine.pause();
    tap('Space');
    engine.frame(STEP);
    engine.frame(STEP);
    expect([onPress.mock.calls.length, onRelease.mock.calls.length]).toEqual([2, 2]);
});

test('useSageLevel shows a load under way, and a failure that leaves the level running', async () => {
    const level = setup(useSageLevel);
    const changed = level.change('café #2.yaml');
    engine.frame(0);
    expect([level.current.value, level.loading.value]).toEqual(['first.yaml', true]);
    expect(level.progress.value).toBeLessThan(1);
    await settle();
    await changed;
    expect([level.current.value, level.loading.value, level.progress.value]).toEqual([
        'café #2.yaml',
        false,
        1,
    ]);

    const failed = expect(level.change('broken.yaml')).rejects.toThrow(/absent\.glb/);
    await expect(settle()).rejects.toThrow(/absent\.glb/);
    await failed;
    expect(level.error.value?.message).toMatch(/absent\.glb/);
    expect(level.current.value).toBe('café #2.yaml');
});

describe('useSageInput', () => {
    const bindingOf = (input: SageInput, control: string): Binding =>
        input.bindings.value.find((each) => each.control === control) as Binding;

    async function rebindJump(input: SageInput, control: string, rule?: ConflictRule): Promise<Rebinding> {
        const result = input.rebind(bindingOf(input, 'Space'), rule);
        expect(input.rebinding.value?.control).toBe('Space');
        tap(control);
        engine.frame(STEP);
        await result;
        engine.frame(STEP);
        expect(input.rebinding.value).toBeNull();
        return result;
    }

    test('prompts follow the bindings and the device', async () => {
        const input = setup(useSageInput);
        const changes = changesOf(() => input.prompt('jump'));
        await rebindJump(input, 'KeyJ');
        input.reset();
        engine.frame(STEP);
        tap('TouchTap');
        engine.frame(STEP);
        expect(input.device.value).toBe('touch');
        expect(changes.mock.calls.map(([prompt]) => prompt as string)).toEqual([
            'J',
            'Space',
            engine.input.label('TouchTap'),
        ]);
    });

    test.each([
        ['swap', 'changed', 'KeyW', 'Space'],
        ['share', 'changed', 'KeyW', 'KeyW'],
        ['refuse', 'refused', 'Space', 'KeyW'],
    ] as const)('a control in use, with the rule "%s"', async (rule, outcome, jump, forward) => {
        const input = setup(useSageInput);
        const pair = [bindingOf(input, 'Space'), bindingOf(input, 'KeyW')];
        expect(await rebindJump(input, 'KeyW', rule)).toEqual({ outcome, conflicts: [pair[1]] });
        expect(pair.map(({ index }) => input.bindings.value[index]?.control)).toEqual([jump, forward]);
    });

    test('Escape cancels, and so does the end of the scope', async () => {
        const input = setup(useSageInput);
        expect((await rebindJump(input, 'Escape')).outcome).toBe('cancelled');
        const result = input.rebind(bindingOf(input, 'Space'));
        scope.stop();
        expect((await result).outcome).toBe('cancelled');
        expect(engine.input.capturing).toBe(false);
    });
});

test('every composable lets go of the engine when its scope ends', () => {
    const teardowns = new Set<() => void>();
    const counted = (teardown: () => void) => {
        teardowns.add(teardown);
        return () => void (teardowns.delete(teardown) && teardown());
    };
    const register = engine.registerFrameCallback.bind(engine);
    vi.spyOn(engine, 'registerFrameCallback').mockImplementation((callback) => counted(register(callback)));
    const heard = vi.fn();
    const input = setup(() => {
        useSageEvent('shipyard:built', heard);
        useSageAction('jump', { onPress: heard });
        useSageState('walker');
        useSageEntities();
        useSageLevel();
        useSageValue(() => 0);
        return useSageInput();
    });
    expect([input.prompt('jump'), input.bindings.value[0]?.control]).toEqual(['Space', 'Space']);
    expect(teardowns.size).toBeGreaterThan(8);

    scope.stop();
    engine.bus.emit('shipyard:built');
    tap('Space');
    engine.frame(STEP);
    expect(teardowns.size).toBe(0);
    expect(heard).not.toHaveBeenCalled();
});

test("types come from the game's tables", () => {
    const walker = engine.simulation.getEntity('walker', 'Walker');
    setup(() => {
        expectTypeOf(useSageState('walker', 'legs').value?.jumps).toEqualTypeOf<number | undefined>();
        expectTypeOf(useSageEntities({ className: 'Sample' }).value).toEqualTypeOf<
            readonly Entity<'Sample'>[]
        >();
        useSageEvent('ship:hull:*', (event) => expectTypeOf(event.payload).toEqualTypeOf<number>());
        // @ts-expect-error: a Walker has no such behavior
        expect(useSageState(walker, 'kinds').value).toBeUndefined();
        // @ts-expect-error: the game has no such action
        expect(() => useSageAction('crouch')).toThrow(/crouch/);
    });
});
