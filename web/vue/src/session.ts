import { createGameEngine } from '@sage-c/runtime';
import type { ClassTable, Game, GameEngine, GameOptions } from '@sage-c/runtime';
import { nextTick, shallowReactive } from 'vue';

/** The part of the progress bar for the game's code. The first level has the rest. */
const CODE_SHARE = 0.4;

export interface SessionListener {
    ready(engine: GameEngine): void;
    error(error: Error): void;
}

interface SessionState {
    /** Set while the default slot may use it. */
    engine: GameEngine | null;
    loading: boolean;
    progress: number;
    failure: Error | null;
}

/** One attempt to run a game on one canvas, from the download to the engine's disposal. */
export class Session {
    readonly state = shallowReactive<SessionState>({
        engine: null,
        loading: true,
        progress: 0,
        failure: null,
    });
    private readonly ending = new AbortController();
    private engine: GameEngine | null = null;
    private launched = false;
    private suspended = false;

    constructor(private readonly listener: SessionListener) {}

    async open(canvas: HTMLCanvasElement, game: Game | ClassTable, options: GameOptions): Promise<void> {
        const ended = this.ending.signal;
        try {
            // The two forms differ only in their types.
            const engine = await createGameEngine(canvas, game as Game, {
                ...options,
                signal: options.signal ? AbortSignal.any([ended, options.signal]) : ended,
                onProgress: (fraction) => {
                    this.advance(CODE_SHARE * fraction);
                    options.onProgress?.(fraction);
                },
            });
            if (ended.aborted) return engine.dispose();
            this.engine = this.state.engine = engine;
            engine.onError((error) => (engine.fault ? this.fail(engine.fault) : this.listener.error(error)));
            // The slot's components subscribe first, so that they hear the first events.
            await nextTick();
            if (!ended.aborted) this.launch(engine, options.manual ?? false);
        } catch (error) {
            this.fail(error instanceof Error ? error : new Error(String(error), { cause: error }));
        }
    }

    /** For a canvas that `<KeepAlive>` has put away. */
    suspend(suspended: boolean): void {
        if (suspended === this.suspended) return;
        this.suspended = suspended;
        if (!this.launched || !this.engine || this.engine.disposed) return;
        if (suspended) this.engine.stop();
        else this.engine.start();
    }

    /** Disposes of the engine once the slot's components, which may use it as they go, are unmounted. */
    close(): void {
        this.ending.abort();
        this.state.engine = null;
        const { engine } = this;
        this.engine = null;
        const dispose = (): void => engine?.dispose();
        void nextTick().then(dispose, dispose);
    }

    private launch(engine: GameEngine, manual: boolean): void {
        this.launched = true;
        if (!this.suspended) engine.start();
        if (manual) return this.finishLoading(engine);
        const stop = engine.registerFrameCallback(() => {
            if (engine.fault) return this.fail(engine.fault);
            if (engine.levels.loading)
                return this.advance(CODE_SHARE + (1 - CODE_SHARE) * engine.levels.progress);
            stop();
            this.finishLoading(engine);
        });
    }

    private advance(progress: number): void {
        this.state.progress = Math.max(this.state.progress, progress);
    }

    private finishLoading(engine: GameEngine): void {
        if (this.ending.signal.aborted) return;
        this.state.loading = false;
        this.listener.ready(engine);
    }

    private fail(error: Error): void {
        if (this.ending.signal.aborted) return;
        this.state.failure = error;
        this.close();
        this.listener.error(error);
    }
}
