// Drives a headless engine by hand. It runs under Node and in the page alike.
import { createGameEngine, type Game, type GameEngine } from '@sage-c/runtime';

export const STEP = 1 / 60;

export function open(game: Game): Promise<GameEngine> {
    return createGameEngine(null, game, { manual: true, logLevel: 'none' });
}

export async function withEngine<Result>(
    game: Game,
    use: (engine: GameEngine) => Promise<Result>,
): Promise<Result> {
    const engine = await open(game);
    try {
        return await use(engine);
    } finally {
        engine.dispose();
    }
}

function letFilesArrive(): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve));
}

/** Starts a level afresh, without stepping it. */
export async function enter(engine: GameEngine, level: string): Promise<void> {
    engine.start();
    const entered = engine.levels.change(level);
    entered.catch(() => undefined);
    while (engine.levels.loading) {
        engine.frame(0);
        await letFilesArrive();
    }
    engine.frame(0);
    await entered;
}

export interface Outcome {
    readonly mode: string;
    readonly steps: number;
    readonly hash: string;
}

/** The engine compares each tick's hash with the recording's, and the frame throws at the first that differs. */
export async function replay(engine: GameEngine, recording: Uint8Array): Promise<Outcome> {
    engine.recording.replay(recording);
    engine.start();
    let steps = 0;
    const stopCounting = engine.registerFrameCallback((frame) => (steps += frame.steps));
    while (engine.recording.mode === 'replaying') {
        engine.frame(STEP);
        if (engine.levels.loading) await letFilesArrive();
    }
    stopCounting();
    const { mode, unverified } = engine.recording;
    return { mode: unverified ? `${mode}, unverified` : mode, steps, hash: engine.simulation.hash };
}

export function hashesOfSteps({ simulation }: GameEngine, count: number): string[] {
    return Array.from({ length: count }, () => {
        simulation.step();
        return simulation.hash;
    });
}
