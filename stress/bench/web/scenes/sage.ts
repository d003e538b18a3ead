import { createGameEngine, type EngineOptions, type Game, type GameEngine } from '@sage-c/runtime';
import { mean, STEP, type Subject } from '../src/work.js';

export async function startLevel(
    canvas: HTMLCanvasElement | null,
    game: Game,
    level: string,
    options: EngineOptions = {},
): Promise<GameEngine> {
    const engine = await createGameEngine(canvas, game, { ...options, manual: true, quality: 'low' });
    engine.start();
    const activated = engine.levels.activate(level);
    while (engine.levels.loading) {
        engine.frame(0);
        await new Promise((resolve) => setTimeout(resolve));
    }
    // Half a step ahead, so that rounding never gives a frame no step or two.
    engine.frame(STEP / 2);
    await activated;
    return engine;
}

export function subjectOf(engine: GameEngine): Subject {
    return {
        frame: () => engine.frame(STEP),
        height: () =>
            mean(
                engine.simulation
                    .query({ behavior: 'node' })
                    .map((each) => each.get('node')?.position.y ?? NaN),
            ),
        triangles: () => engine.display?.stats.triangles ?? 0,
    };
}
