// What hot reload does in a page, whether the game is written in C or in TypeScript.
import { messageOf, type LogLevel } from '@sage-c/core/internal';
import type { EngineOptions, GameEngine } from '../api/engine.js';
import type { Core } from '../engine/core.js';
import { keepingEntities } from './handles.js';
import { Messages } from './messages.js';
import { paceDrawing } from './pacing.js';
import { Reloader } from './reloader.js';

/** Vite's `import.meta.hot`. */
export interface Hot {
    on(event: string, listener: (data: never) => void): void;
    send(event: string, data?: unknown): void;
}

const STORAGE_KEY = 'sage:handover';
const TOO_LARGE = '';
const CHECKPOINT_MS = 1000;
const CHECKPOINT_SPACING = 50;
/** An update that has not replaced the engine by now was only to the HUD. */
const REMOUNT_MS = 5000;
const NOTICE_MS = 10_000;

/** Goes over the game's own options. The engine is known by this `onLog`. */
const TRIAL: EngineOptions = {
    manual: true,
    logLevel: 'none',
    onLog: () => {},
    onProgress: undefined,
    signal: undefined,
    wasm: undefined,
};

/** Carries the world from each engine to the next, and shows what goes wrong. */
export class WorldKeeper {
    readonly messages = new Messages();
    readonly #heldKeys = new Map<string, KeyboardEvent>();
    readonly #onCrash: (crash: Error) => void;
    #running: Reloader | undefined;
    /** The latest: for the next engine, or to go back to after a crash. */
    #handover: string | null = sessionStorage.getItem(STORAGE_KEY);
    #carryUntil = this.#handover ? Infinity : 0;
    /** The running engine has yet to take the world over. */
    #arriving = false;
    #work: Promise<void> = Promise.resolve();
    #undrawnUntil = 0;

    constructor(hot: Hot, onCrash: (crash: Error) => void) {
        this.#onCrash = onCrash;
        sessionStorage.removeItem(STORAGE_KEY);
        if (this.#handover === TOO_LARGE)
            this.complain('the game has started again: its world is too large for sessionStorage');
        addEventListener('keydown', (event) => this.#heldKeys.set(event.code, event), true);
        addEventListener('keyup', ({ code }) => this.#heldKeys.delete(code), true);
        addEventListener('blur', () => this.#heldKeys.clear());
        hot.on('vite:beforeUpdate', () => {
            this.#carryUntil = Math.max(this.#carryUntil, performance.now() + REMOUNT_MS);
        });
        hot.on('vite:beforeFullReload', () => this.#store());
    }

    get running(): boolean {
        return this.#running?.alive ?? false;
    }

    /** Jobs run one at a time. */
    queue(job: () => Promise<void>): void {
        this.#work = this.#work.then(job).catch((error: unknown) => this.complain(messageOf(error)));
    }

    complain(problem: string): void {
        this.#undrawnUntil = 0;
        console.error('dev:', problem);
        this.messages.show('code', problem);
    }

    /** For a failure that the game plays on after. */
    notice(error: Error): void {
        const [first] = error instanceof AggregateError ? (error.errors as unknown[]) : [error];
        this.messages.show('log', messageOf(first), NOTICE_MS);
    }

    /** New code that is on its way in needs the time that drawing would take. */
    holdDrawing(): void {
        this.#undrawnUntil = performance.now() + REMOUNT_MS;
    }

    /** The next engine takes the world over, however long it is in coming. */
    carry(): void {
        this.#carryUntil = Infinity;
    }

    reloadPage(): void {
        this.#store();
        location.reload();
    }

    /** Gives true if only a new engine can use these files. */
    async readAgain(paths: readonly string[]): Promise<boolean> {
        this.messages.show('log', '');
        const running = this.#running;
        const state = await running?.readAgain(paths);
        if (running?.alive) this.messages.show('file', running.problem);
        return state === 'restart';
    }

    /** Throws unless the engine that `create` makes with these options can take the world over. */
    async trial(create: (options: EngineOptions) => Promise<{ dispose(): void }>): Promise<void> {
        this.#checkpoint();
        (await create(TRIAL)).dispose();
    }

    isTrial({ onLog }: EngineOptions): boolean {
        return onLog === TRIAL.onLog;
    }

    /**
     * A game in C has run its `setup` by now. A page does the like after it has the engine, and its spawns and levels
     * must come before the world is taken over, or they would be added to it or replace it.
     */
    async attach(
        engine: GameEngine,
        core: Core,
        options: EngineOptions,
        when: 'at once' | 'once started' = 'at once',
    ): Promise<void> {
        const trial = this.isTrial(options);
        const reloader = new Reloader(core);
        if (!trial) this.#showLog(core, options);
        const handover = trial || performance.now() < this.#carryUntil ? this.#handover : null;
        if (handover && when === 'at once') await reloader.takeOver(handover);
        if (trial) return;
        this.#handover = handover;
        this.#running = reloader;
        this.#arriving = true;
        if (handover && when === 'once started') this.#takeOverOnceStarted(engine, core, reloader, handover);
        else this.#arrived(reloader);
        this.#keepCheckpoints(engine, reloader);
        // A game that runs its own frames expects each to be drawn.
        if (!options.manual) paceDrawing(engine, () => performance.now() < this.#undrawnUntil);
        core.ended.addEventListener('abort', () => this.#ended(reloader, core.native.crash));
    }

    #takeOverOnceStarted(engine: GameEngine, core: Core, reloader: Reloader, handover: string): void {
        this.carry();
        this.holdDrawing();
        const takeOver = async (): Promise<void> => {
            if (!reloader.alive) return;
            try {
                // A match has the server's world.
                if (!engine.multiplayer.connection)
                    await keepingEntities(core, () => reloader.takeOver(handover));
            } finally {
                if (reloader.alive) this.#arrived(reloader);
            }
        };
        const stop = engine.registerFrameCallback(() => {
            if (engine.levels.loading || engine.fault) return;
            stop();
            // After whatever was awaiting the level.
            setTimeout(() => this.queue(takeOver));
        });
    }

    #arrived(reloader: Reloader): void {
        this.#arriving = false;
        this.#carryUntil = this.#undrawnUntil = 0;
        this.messages.show('file', reloader.problem);
    }

    /** Keeps the last good one if the world cannot be saved now. */
    #checkpoint(): void {
        if (!this.#arriving) this.#handover = this.#running?.handOver() ?? this.#handover;
    }

    #store(): void {
        this.#checkpoint();
        try {
            if (this.#handover) sessionStorage.setItem(STORAGE_KEY, this.#handover);
        } catch {
            sessionStorage.setItem(STORAGE_KEY, TOO_LARGE);
        }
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
        if (crash) this.#onCrash(crash);
    }

    /** A bad sound, texture or shader is only logged. */
    #showLog({ callbacks }: Core, { onLog }: EngineOptions): void {
        const write = (level: LogLevel, message: string): void => {
            if (level === 'error') this.messages.show('log', message, NOTICE_MS);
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
