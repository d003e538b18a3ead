import { Callbacks, DECLARED_EVENTS, refuseExtra, SageError } from '@sage-c/core/internal';
import type { ClassTable, GameSimulationManager, Native, Pointer } from '@sage-c/core/internal';
import type { EngineOptions, Game, GameEngine } from './api/engine.js';
import type { GameOptions } from './api/game.js';
import { Core } from './engine/core.js';
import { Engine } from './engine/engine.js';
import { instantiate } from './platform/instantiate.js';
import { Devices } from './platform/devices.js';
import { CanvasDisplay } from './platform/display.js';
import { provideFiles } from './platform/files.js';
import { KeyLabels } from './platform/keyboard.js';
import { PhysicsLoader } from './platform/physics.js';
import { PointerLock } from './platform/pointer.js';
import { Speaker } from './platform/speaker.js';
import { provideStorage } from './platform/storage.js';
import type { ScriptGame } from './script/game.js';
import { GAME_OPTIONS } from './script/options.js';

/** What the dev server adds to a game. It is called before the engine is handed out. */
export interface Instrumented {
    instrument?(engine: GameEngine, core: Core, options: EngineOptions, classes?: ClassTable): Promise<void>;
}

function createHost(native: Native, display: boolean, options: EngineOptions): Pointer {
    const { seed, checkDeterminism, logLevel, quality, resolutionScale } = options;
    const settings = {
        display,
        seed: seed as bigint,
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

export function isCompiled(game: Game | ClassTable): game is Game {
    return typeof game.create === 'function' && game.wasm instanceof URL;
}

/** The code for it is downloaded only if the game declares something in TypeScript. */
export async function declare(
    native: Native,
    classes: ClassTable | undefined,
    options: GameOptions,
): Promise<ScriptGame | undefined> {
    const events = (globalThis as { [DECLARED_EVENTS]?: object })[DECLARED_EVENTS] ?? {};
    if (!classes && !Object.keys(events).length && GAME_OPTIONS.every((key) => options[key] === undefined))
        return undefined;
    const { ScriptGame } = await import('./script/game.js');
    return new ScriptGame(native, classes, options);
}

/**
 * Makes an engine for a compiled game, drawing into a canvas, or with null headless. Call `start` on it.
 * Rejects with a `SageError` if the game's code or Jolt cannot be loaded, or there is no WebGL2.
 */
export function createGameEngine(
    canvas: HTMLCanvasElement | null,
    game: Game,
    options?: GameOptions,
): Promise<GameEngine>;
/** The same for a game in TypeScript, from its entity classes by name. It also rejects for a mistake in one. */
export function createGameEngine<const Classes extends ClassTable>(
    canvas: HTMLCanvasElement | null,
    entityClasses: Classes,
    options?: GameOptions,
): Promise<GameEngine<GameSimulationManager<Classes>>>;
export async function createGameEngine(
    canvas: HTMLCanvasElement | null,
    game: Game | ClassTable,
    options: GameOptions = {},
    ...extra: unknown[]
): Promise<GameEngine<unknown>> {
    refuseExtra('createGameEngine', 3, [canvas, game, options, ...extra]);
    if (typeof game !== 'object' || !game)
        throw new SageError(
            'invalid',
            'createGameEngine takes a canvas or null, and then a compiled game or the entity classes',
        );
    if (isCompiled(game)) return create(canvas, game, undefined, options);
    const { prebuilt, defaultAssets } = await import('./script/prebuilt.js');
    return create(canvas, prebuilt, game, { ...options, assets: options.assets ?? defaultAssets() });
}

async function create(
    canvas: HTMLCanvasElement | null,
    game: Game,
    classes: ClassTable | undefined,
    options: GameOptions,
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
        const script = await declare(native, classes, options);
        const name = native.memory.optionalString(native.c.sg_web_name()) ?? game.name;
        const storage = await provideStorage(native, options.database ?? `sage:${name}`, ended);
        await Promise.all([
            new PhysicsLoader(native, callbacks, game, options, ended).loadIfClassesNeedIt(),
            provideFiles(native, game, options, ended),
        ]);
        options.signal?.throwIfAborted();

        callbacks.log(options.onLog);
        const page = canvas && {
            display: new CanvasDisplay(canvas, native, ended, options.maxPixelRatio),
            speaker: new Speaker(native, ended),
            labels: new KeyLabels(native),
            lock: new PointerLock(canvas, native, ended),
        };

        host = createHost(native, page !== null, options);
        const made = native.read('sg_web_host', host);
        const core = new Core(native, callbacks, made.engine, ended);
        if (classes) core.noTarget = undefined;
        script?.connect(core);
        const engine = new Engine(
            core,
            { display: page?.display ?? null, speaker: page?.speaker, storage, release },
            options,
        );
        script?.start(core, engine, classes !== undefined);
        await (game as Instrumented).instrument?.(engine, core, options, classes);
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
