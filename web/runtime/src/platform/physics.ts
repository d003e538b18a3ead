import { messageOf, SageError, type Callbacks, type Native } from '@sage-c/core/internal';
import type { EngineOptions, Game } from '../api/engine.js';
import { linkSideModule } from './side-module.js';
import { download } from './download.js';

// What sg_js_physics_load answers.
const STATES = { pending: 0, ready: 1, failed: -1 };

// Engines of one game share Jolt's compiled code.
const compiled = new WeakMap<URL, WebAssembly.Module>();

/** Loads Jolt when it is first needed, so that a game without physics never downloads it. */
export class PhysicsLoader {
    #state: keyof typeof STATES | undefined;

    constructor(
        private readonly native: Native,
        callbacks: Callbacks,
        private readonly game: Game,
        private readonly options: EngineOptions,
        ended: AbortSignal,
    ) {
        native.provide({
            sg_js_physics_load: (neededNow: number) => {
                if (!this.#state)
                    this.#load(ended).catch((error) => {
                        if (!ended.aborted) callbacks.report(error);
                    });
                const state = this.#state ?? 'pending';
                if (neededNow && state === 'failed') this.#state = undefined;
                return STATES[state];
            },
        });
    }

    /** A game whose classes use physics may make a world as soon as it starts. */
    async loadIfClassesNeedIt(): Promise<void> {
        const { c } = this.native;
        const schema = c.sg_web_create_schema(0);
        const needed = schema && c.sg_physics_has_classes(schema);
        c.sage_schema_destroy(schema);
        if (needed) await this.#load(this.options.signal);
    }

    async #compile(signal: AbortSignal | undefined): Promise<WebAssembly.Module> {
        const { game, options } = this;
        if (options.joltWasm) return WebAssembly.compile(options.joltWasm);
        const module =
            compiled.get(game.joltWasm) ?? (await WebAssembly.compile(await download(game.joltWasm, signal)));
        compiled.set(game.joltWasm, module);
        return module;
    }

    async #load(signal: AbortSignal | undefined): Promise<void> {
        this.#state = 'pending';
        try {
            this.native.provide(await linkSideModule(this.native, await this.#compile(signal)));
            this.#state = 'ready';
        } catch (cause) {
            this.#state = 'failed';
            signal?.throwIfAborted();
            throw new SageError('io', `the physics engine could not be loaded: ${messageOf(cause)}`, {
                cause,
            });
        }
    }
}
