import { createGameEngine, type ClassTable, type GameEngine, type GameOptions } from '@sage-c/runtime';
import { setImmediate } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** A started, headless engine whose frames the test runs, in its first level if it has one. */
export async function play<const Classes extends ClassTable>(classes: Classes, options: GameOptions = {}) {
    const engine = await createGameEngine(null, classes, { manual: true, logLevel: 'none', ...options });
    onTestFinished(() => engine.dispose());
    engine.start();
    await until(engine, () => !engine.levels.loading);
    return engine;
}

/** Runs frames that take no time. */
export async function until(engine: GameEngine<unknown>, done: () => boolean) {
    do {
        engine.frame(0);
        await setImmediate();
    } while (!done());
}

export async function settle<T>(engine: GameEngine<unknown>, promise: Promise<T>) {
    let settled = false;
    promise.then(
        () => (settled = true),
        () => (settled = true),
    );
    await until(engine, () => settled);
    return promise;
}

export function step(engine: GameEngine<unknown>, steps: number) {
    for (let i = 0; i < steps; i++) engine.frame(1 / 60);
}
