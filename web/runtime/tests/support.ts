import probe from '@games/probe';
import { createGameEngine, type EngineOptions, type GameEngine, type SageError } from '@sage-c/runtime';
import { setImmediate } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

export const STEP = 1 / 60;

/** A headless engine whose frames the test runs. */
export async function makeEngine(options: EngineOptions = {}): Promise<GameEngine> {
    const engine = await createGameEngine(null, probe, { manual: true, logLevel: 'none', ...options });
    onTestFinished(() => engine.dispose());
    return engine;
}

/** Runs frames that take no time until the promise settles. What they throw, it reports too. */
export async function pump<T>(engine: GameEngine, promise: Promise<T>): Promise<T> {
    let settled = false;
    const settle = () => (settled = true);
    promise.then(settle, settle);
    while (!settled) {
        thrownBy(() => engine.frame(0));
        await setImmediate();
    }
    return promise;
}

export async function startEngine(options: EngineOptions = {}): Promise<GameEngine> {
    const engine = await makeEngine(options);
    engine.start();
    await pump(engine, engine.levels.activate('first.yaml'));
    return engine;
}

export function thrownBy<T = SageError>(run: () => unknown): T | undefined {
    try {
        run();
    } catch (error) {
        return error as T;
    }
    return undefined;
}
