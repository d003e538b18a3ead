import type { EngineOptions, Game, GameEngine, LogLevel } from './api/engine.js';
import { Callbacks, Core } from './engine/core.js';
import { Engine } from './engine/engine.js';
import type { Pointer } from './native/bindings.js';
import { instantiate } from './native/instantiate.js';
import type { Native } from './native/native.js';
import { Devices } from './platform/devices.js';
import { CanvasDisplay } from './platform/display.js';
import { provideFiles } from './platform/files.js';
import { KeyLabels } from './platform/keyboard.js';
import { PhysicsLoader } from './platform/physics.js';
import { PointerLock } from './platform/pointer.js';
import { Speaker } from './platform/speaker.js';
import { provideStorage } from './platform/storage.js';

/** What the dev server adds to a game. It is called before the engine is handed out. */
export interface Instrumented {
    instrument?(engine: GameEngine, core: Core, options: EngineOptions): Promise<void>;
}

function logToConsole(level: LogLevel, message: string): void {
    console[level === 'error' ? 'error' : level === 'warning' ? 'warn' : 'info']('sage: %s', message);
}

function provideLog(native: Native, callbacks: Callbacks, write = logToConsole): void {
    native.provide({
        sg_js_log: (_user: Pointer, level: number, _status: number, message: Pointer) =>
            callbacks.guard(() =>
                write(
                    native.enumName('sg_web_options', 'logLevel', level) as LogLevel,
                    native.memory.string(message),
                ),
            ),
    });
}

function createHost(native: Native, display: boolean, options: EngineOptions): Pointer {
    const { seed, checkDeterminism, logLevel, quality, resolutionScale } = options;
    const settings = {
        display,
        seed,
        hasSeed: seed !== undefined,
        checkDeterminism,
        logLevel,
        quality,
        resolutionScale,
    };
    return native.scope(() => {
        const error = native.make('sage_error');
        const host = native.c.sg_web_create(native.make('sg_web_options', settings), error);
        if (!host) throw native.error(error);
        return host;
    });
}

function pauseWhileHidden(engine: GameEngine, signal: AbortSignal): void {
    let pausedHere = false;
    const follow = (): void => {
        if (pausedHere && !document.hidden) engine.resume();
        pausedHere = document.hidden && engine.running && !engine.paused;
        if (pausedHere) engine.pause();
    };
    document.addEventListener('visibilitychange', follow, { signal });
}

/**
 * Makes an engine for a game, drawing into a canvas, or with null headless. Call `start` on it.
 * Rejects with a `SageError` if the game's code or Jolt cannot be loaded, or there is no WebGL2.
 */
export async function createGameEngine(
    canvas: HTMLCanvasElement | null,
    game: Game,
    options: EngineOptions = {},
): Promise<GameEngine> {
    const native = await instantiate(game, options);
    const life = new AbortController();
    const ended = life.signal;
    let host: Pointer = 0;
    const release = (crashed: boolean): void => {
        try {
            if (host && !crashed) native.c.sg_web_destroy(host);
        } finally {
            life.abort();
            native.close();
        }
    };

    try {
        options.signal?.throwIfAborted();
        const callbacks = new Callbacks(native);
        const name = native.memory.optionalString(native.c.sg_web_name()) ?? game.name;
        const storage = await provideStorage(native, options.database ?? `sage:${name}`, ended);
        await Promise.all([
            new PhysicsLoader(native, callbacks, game, options, ended).loadIfClassesNeedIt(),
            provideFiles(native, game, options, ended),
        ]);
        options.signal?.throwIfAborted();

        provideLog(native, callbacks, options.onLog);
        const page = canvas && {
            display: new CanvasDisplay(canvas, native, ended, options.maxPixelRatio),
            speaker: new Speaker(native, ended),
            labels: new KeyLabels(native),
            lock: new PointerLock(canvas, native, ended),
        };

        host = createHost(native, page !== null, options);
        const made = native.read('sg_web_host', host);
        const core = new Core(native, callbacks, made.engine, ended);
        const engine = new Engine(
            core,
            { display: page?.display ?? null, speaker: page?.speaker, storage, release },
            options,
        );
        await (game as Instrumented).instrument?.(engine, core, options);
        if (page) {
            page.display.renderer = made.renderer;
            new Devices(page.display.canvas, page.speaker, engine, core).connect(page.labels, page.lock);
            if (options.pauseWhenHidden) pauseWhileHidden(engine, ended);
        }
        return engine;
    } catch (error) {
        release(native.crash !== undefined);
        throw error;
    }
}
