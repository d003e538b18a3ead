import type { Callbacks } from '../engine/core.js';
import { messageOf, SageError } from '../errors.js';
import type { Native } from '../native/native.js';

// What sg_js_physics_load answers.
const STATES = { pending: 0, ready: 1, failed: -1 };

/** Loads Jolt when it is first needed, so that a game without physics never downloads it. */
export class PhysicsLoader {
    #state: keyof typeof STATES = 'pending';
    #begun = false;

    constructor(
        private readonly native: Native,
        callbacks: Callbacks,
        private readonly wasm: BufferSource | undefined,
        private readonly ended: AbortSignal,
    ) {
        native.provide({
            sg_js_physics_load: () => {
                if (!this.#begun)
                    this.#load().catch((error) => {
                        if (!ended.aborted) callbacks.report(error);
                    });
                return STATES[this.#state];
            },
        });
    }

    /** A game whose classes use physics may make a world as soon as it starts. */
    async loadIfClassesNeedIt(): Promise<void> {
        const { c } = this.native;
        const schema = c.sg_web_create_schema(0);
        const needed = schema && c.sg_physics_has_classes(schema);
        c.sage_schema_destroy(schema);
        if (needed) await this.#load();
    }

    async #load(): Promise<void> {
        this.#begun = true;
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
