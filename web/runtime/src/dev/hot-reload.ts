// The page's side of `make dev-web`. Only the dev server imports this, so no site holds it.
import type { LogLevel } from '@sage-c/core/internal';
import type { EngineOptions, Game, GameEngine } from '../api/engine.js';
import type { createGameEngine, Instrumented } from '../create.js';
import type { Core } from '../engine/core.js';
import { Messages } from './messages.js';
import { paceDrawing } from './pacing.js';
import { Reloader } from './reloader.js';

/** Vite's `import.meta.hot`. */
export interface Hot {
    on(event: string, listener: (data: never) => void): void;
    send(event: string): void;
}

/** What the server says of its builds. */
export interface BuildNews {
    /** Of the latest code that built; zero for none. */
    readonly version: number;
    readonly building: boolean;
    readonly problem: string;
}

const PREFIX = '/@sage/';
const STORAGE_KEY = 'sage:handover';
const CHECKPOINT_MS = 1000;
const CHECKPOINT_SPACING = 50;
/** An update that has not replaced the engine by now was only to the HUD. */
const REMOUNT_MS = 5000;
const NOTICE_MS = 10_000;

const describe = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Any path is an asset, since files come and go. */
const liveAssets = new Proxy<Record<string, URL>>(
    {},
    {
        getOwnPropertyDescriptor: () => ({ configurable: true }),
        get: (_, path) =>
            typeof path === 'string'
                ? new URL(
                      `${PREFIX}assets/${path.split('/').map(encodeURIComponent).join('/')}`,
                      location.href,
                  )
                : undefined,
    },
);

/** Decides which version of the game the page runs, and carries the world from each engine to the next. */
export class HotReload {
    readonly #hot: Hot;
    readonly #create: typeof createGameEngine;
    readonly #messages = new Messages();
    readonly #heldKeys = new Map<string, KeyboardEvent>();
    readonly #trials = new WeakSet<EngineOptions>();
    #version = 0;
    #game: Game | undefined;
    #previous: Game | undefined;
    /** Built, but it could not take over yet. */
    #waiting: Game | undefined;
    #running: Reloader | undefined;
    #options: EngineOptions = {};
    /** The latest: for the next engine, or to go back to after a crash. */
    #handover: string | null = sessionStorage.getItem(STORAGE_KEY);
    #carryUntil = this.#handover ? Infinity : 0;
    #work: Promise<void> = Promise.resolve();
    #firstGame: (() => void) | undefined;
    /** New code that is on its way in needs the time that drawing would take. */
    #undrawnUntil = 0;

    constructor(hot: Hot, create: typeof createGameEngine) {
        this.#hot = hot;
        this.#create = create;
        sessionStorage.removeItem(STORAGE_KEY);
        addEventListener('keydown', (event) => this.#heldKeys.set(event.code, event), true);
        addEventListener('keyup', ({ code }) => this.#heldKeys.delete(code), true);
        addEventListener('blur', () => this.#heldKeys.clear());
        hot.on('sage:build', (news: BuildNews) => this.#hearBuild(news));
        hot.on('sage:files', (paths: string[]) => this.#queue(() => this.#applyFiles(paths)));
        hot.on('vite:beforeUpdate', () => {
            this.#carryUntil = Math.max(this.#carryUntil, performance.now() + REMOUNT_MS);
        });
        hot.on('vite:beforeFullReload', () => {
            this.#checkpoint();
            if (this.#handover) sessionStorage.setItem(STORAGE_KEY, this.#handover);
        });
        hot.send('sage:hello');
    }

    /** The game for the page to run now. It waits for the first build that succeeds. */
    async game(): Promise<Game> {
        while (!this.#game) await new Promise<void>((resolve) => (this.#firstGame = resolve));
        return this.#game;
    }

    #queue(job: () => Promise<void>): void {
        this.#work = this.#work.then(job).catch((error: unknown) => this.#complain(describe(error)));
    }

    #complain(problem: string): void {
        this.#undrawnUntil = 0;
        console.error('dev:', problem);
        this.#messages.show('code', problem);
    }

    #hearBuild({ version, building, problem }: BuildNews): void {
        this.#messages.show('build', problem);
        this.#messages.show('status', building ? 'Building…' : '');
        if (version === this.#version) return;
        this.#version = version;
        this.#undrawnUntil = performance.now() + REMOUNT_MS;
        this.#queue(() => this.#load(version));
    }

    async #load(version: number): Promise<void> {
        const built = (await import(/* @vite-ignore */ `${PREFIX}code/${version}/index.js`)) as {
            default: Game;
        };
        const game: Game & Instrumented = {
            ...built.default,
            // So that it is compiled once.
            joltWasm: this.#game?.joltWasm ?? built.default.joltWasm,
            assets: liveAssets,
            instrument: (engine, core, options) => this.#attach(engine, core, options),
        };
        if (this.#game) return this.#switchTo((this.#waiting = game));
        this.#game = game;
        this.#firstGame?.();
    }

    async #applyFiles(paths: string[]): Promise<void> {
        this.#messages.show('log', '');
        const running = this.#running;
        const state = await running?.readAgain(paths);
        if (running?.alive) this.#messages.show('file', running.problem);
        const game = this.#waiting ?? (running?.alive && state !== 'restart' ? undefined : this.#game);
        if (game) await this.#switchTo(game);
    }

    /** Gives the running engine up only once a trial has shown that `game` can take over. */
    async #switchTo(game: Game): Promise<void> {
        if (this.#running) {
            this.#checkpoint();
            const { assets, database, seed } = this.#options;
            const options = { assets, database, seed, manual: true, logLevel: 'none' } as EngineOptions;
            this.#trials.add(options);
            try {
                (await this.#create(null, game, options)).dispose();
            } catch (error) {
                return this.#complain(`the edit cannot take over: ${describe(error)}`);
            }
        }
        this.#messages.show('code', '');
        this.#messages.show('log', '');
        if (game !== this.#game) this.#previous = this.#game;
        this.#waiting = undefined;
        this.#remount(game);
    }

    /** The server has Vite update whatever imports the game. */
    #remount(game: Game): void {
        this.#game = game;
        this.#carryUntil = Infinity;
        this.#hot.send('sage:remount');
    }

    /** Keeps the last good one if the world cannot be saved now. */
    #checkpoint(): void {
        this.#handover = this.#running?.handOver() ?? this.#handover;
    }

    async #attach(engine: GameEngine, core: Core, options: EngineOptions): Promise<void> {
        const trial = this.#trials.has(options);
        const reloader = new Reloader(core);
        if (!trial) this.#showLog(core, options);
        const carrying = trial || performance.now() < this.#carryUntil;
        if (carrying && this.#handover) await reloader.takeOver(this.#handover);
        if (trial) return;
        if (!carrying) this.#handover = null;
        this.#carryUntil = this.#undrawnUntil = 0;
        this.#running = reloader;
        this.#options = options;
        this.#messages.show('file', reloader.problem);
        this.#keepCheckpoints(engine, reloader);
        // A game that runs its own frames expects each to be drawn.
        if (!options.manual) paceDrawing(engine, () => performance.now() < this.#undrawnUntil);
        core.ended.addEventListener('abort', () => this.#ended(reloader, core.native.crash));
    }

    #keepCheckpoints(engine: GameEngine, reloader: Reloader): void {
        const dispose = engine.dispose.bind(engine);
        engine.dispose = (): void => {
            if (this.#running === reloader) this.#checkpoint();
            dispose();
        };
        let next = performance.now() + CHECKPOINT_MS;
        engine.registerFrameCallback(({ number }) => {
            // The new engine's keyboard has not heard them go down.
            if (number === 1) queueMicrotask(() => this.#pressHeldKeys());
            const begun = performance.now();
            if (begun < next || this.#running !== reloader) return;
            this.#checkpoint();
            next = begun + Math.max(CHECKPOINT_MS, CHECKPOINT_SPACING * (performance.now() - begun));
        });
    }

    #pressHeldKeys(): void {
        for (const { code, key } of [...this.#heldKeys.values()])
            dispatchEvent(new KeyboardEvent('keydown', { code, key }));
    }

    #ended(reloader: Reloader, crash: Error | undefined): void {
        if (this.#running !== reloader) return;
        this.#running = undefined;
        if (!crash) return;
        const previous = this.#previous;
        this.#previous = undefined;
        const outcome = previous
            ? 'This is the code from before the last edit.'
            : 'It goes on after the next edit.';
        this.#complain(`${crash.message}. ${outcome}`);
        if (previous) this.#remount(previous);
    }

    /** A bad sound, texture or shader is only logged. */
    #showLog({ callbacks }: Core, { onLog }: EngineOptions): void {
        const write = (level: LogLevel, message: string): void => {
            if (level === 'error') this.#messages.show('log', message, NOTICE_MS);
            if (onLog) onLog(level, message);
            else
                console[level === 'error' ? 'error' : level === 'warning' ? 'warn' : 'info'](
                    'sage: %s',
                    message,
                );
        };
        callbacks.log(write);
    }
}
