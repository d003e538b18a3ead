// What the browser tests call in the page. They run each frame themselves, so that none depends on time.
import probe from '@games/probe';
import { createGameEngine, type EngineOptions, type GameEngine } from '@sage-c/runtime';

const STEP = 1 / 60;

const engines: Record<string, GameEngine> = {};

const kit = {
    probe,
    createGameEngine,
    engines,

    get engine(): GameEngine {
        return engines.first as GameEngine;
    },

    canvas: (id = 'first') => document.getElementById(id) as HTMLCanvasElement,

    async until(done: () => unknown, engine?: GameEngine): Promise<void> {
        while (!done()) {
            try {
                engine?.frame(0);
            } catch (error) {
                if (!(error instanceof AggregateError)) throw error;
            }
            await new Promise((resolve) => setTimeout(resolve, 5));
        }
    },

    /** Runs frames until the promise settles, and gives what it was rejected with, if it was. */
    async failure(promise: Promise<unknown>, engine = engines.first): Promise<string | null> {
        let outcome: string | null | undefined;
        promise.then(
            () => (outcome = null),
            (error) => (outcome = String(error)),
        );
        await kit.until(() => outcome !== undefined, engine);
        return outcome ?? null;
    },

    async start(id = 'first', options: EngineOptions = {}): Promise<void> {
        const engine = await createGameEngine(kit.canvas(id), probe, { manual: true, ...options });
        engines[id] = engine;
        engine.start();
        await kit.until(() => engine.levels.current ?? engine.fault, engine);
    },

    /** Runs one step, and tells what input came to. */
    step(id = 'first'): { x: number; y: number; jumps?: number } {
        const engine = engines[id] as GameEngine;
        engine.frame(STEP * 1.0001);
        const { x, y } = engine.input.action('move');
        return { x, y, jumps: engine.simulation.getEntity('walker', 'Walker')?.get('legs')?.jumps };
    },

    pixels(image: CanvasImageSource, width: number, height: number): number[] {
        const context = new OffscreenCanvas(width, height).getContext('2d');
        context?.drawImage(image, 0, 0);
        return [...(context?.getImageData(0, 0, width, height).data ?? [])];
    },

    /** Draws a frame, and gives its RGBA bytes. */
    picture(id = 'first'): number[] {
        engines[id]?.frame(0);
        const canvas = kit.canvas(id);
        return kit.pixels(canvas, canvas.width, canvas.height);
    },
};

declare global {
    var sage: typeof kit;
}
globalThis.sage = kit;
