// For tests: plays the game with no browser, as fast as it can.
import { createGameEngine, type GameEngine, type GameSimulationManager } from '@sage-c/runtime';
import { setImmediate } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { classes, options } from '../src/game';

export type Engine = GameEngine<GameSimulationManager<typeof classes>>;

/** An engine whose first level is running. */
export async function startGame(): Promise<Engine> {
    const engine = await createGameEngine(null, classes, { ...options, manual: true });
    onTestFinished(() => engine.dispose());
    engine.start();
    while (engine.levels.loading) {
        engine.frame(0);
        await setImmediate();
    }
    return engine;
}

/** Runs frames of one step each. */
export function play(engine: Engine, frames: number): void {
    for (let i = 0; i < frames; i++) engine.frame(1 / 60);
}

export function hold(engine: Engine, control: string, frames: number): void {
    engine.input.feed(control, 1);
    play(engine, frames);
    engine.input.feed(control, 0);
}
