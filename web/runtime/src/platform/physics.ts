import type { Callbacks } from '../engine/core.js';
import { messageOf, SageError } from '../errors.js';
import type { Native } from '../native/native.js';

// What sg_js_physics_load answers.
const STATES = { pending: 0, ready: 1, failed: -1 };

/** Loads Jolt when it is first needed, so that a game without physics never downloads it. */
export class PhysicsLoader {
    #state: keyof typeof STATES | undefined;

    constructor(
        private readonly native: Native,
        callbacks: Callbacks,
        private readonly wasm: BufferSource | undefined,
        private readonly ended: AbortSignal,
    ) {
        native.provide({
            sg_js_physics_load: (neededNow: number) => {
                if (!this.#state)
                    this.#load().catch((error) => {
                        if (!ended.aborted) callbacks.report(error);
                    });
                const state = this.#state ?? 'pending';
                if (neededNow && state === 'failed') this.#state = undefined;
                return STATES[state];
            },
        });
    }

    /** A game whose classes use physics may make a world as soon as it starts. */
    async loadIfClassesNeedIt(signal: AbortSignal | undefined): Promise<void> {
        const { c } = this.native;
        const schema = c.sg_web_create_schema(0);
        const needed = schema && c.sg_physics_has_classes(schema);
        c.sage_schema_destroy(schema);
        if (!needed) return;
        // Jolt makes its own request, which cannot be cancelled, so an abort only ends the wait.
        await new Promise<void>((resolve, reject) => {
            const giveUp = (): void => reject(signal?.reason as Error);
            if (signal?.aborted) return giveUp();
            signal?.addEventListener('abort', giveUp, { signal: this.ended });
            this.#load().then(resolve, reject);
        });
    }

    async #load(): Promise<void> {
        this.#state = 'pending';
        try {
            const { loadPhysics } = await import('../physics/index.js');
            const physics = await loadPhysics(this.native.memory.raw, this.wasm);
            this.native.provide(physics.imports);
            this.ended.addEventListener('abort', () => physics.dispose());
            this.#state = 'ready';
        } catch (cause) {
            this.#state = 'failed';
            throw new SageError('io', `the physics engine could not be loaded: ${messageOf(cause)}`, {
                cause,
            });
        }
    }
}
