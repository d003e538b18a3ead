import {
    SG_RELOAD_STATE,
    type Enums,
    type Functions,
    type Native,
    type Pointer,
} from '@sage-c/core/internal';
import type { Core } from '../engine/core.js';

type State = Enums['sg_reload_state'];

/** One engine's `sg_reload`, which goes with the engine's memory. */
export class Reloader {
    readonly #native: Native;
    readonly #at: Pointer;

    constructor({ native, engine }: Core) {
        this.#native = native;
        this.#at = this.#c.sg_reload_create(engine);
        if (!this.#at) throw new Error('out of memory');
    }

    get #c(): Functions {
        return this.#native.c;
    }

    get alive(): boolean {
        return !this.#native.closed && !this.#native.crash;
    }

    get problem(): string {
        return this.#native.memory.string(this.#c.sg_reload_problem(this.#at));
    }

    readAgain(paths: readonly string[]): Promise<State> {
        const native = this.#native;
        for (const path of paths) native.scope(() => this.#c.sg_reload_file(this.#at, native.text(path)));
        return this.#settle();
    }

    /** Undefined if the world cannot be saved now. */
    handOver(): string | undefined {
        const native = this.#native;
        if (!this.alive) return undefined;
        const bytes = native.written((writer) =>
            this.#c.sg_reload_hand_over(this.#at, false, writer, native.make('sage_error')),
        );
        return bytes.length ? new TextDecoder().decode(bytes) : undefined;
    }

    async takeOver(handover: string): Promise<void> {
        const native = this.#native;
        const bytes = new TextEncoder().encode(handover);
        native.scope(() =>
            this.#c.sg_reload_take_over(this.#at, native.memory.temporaryBytes(bytes), bytes.length),
        );
        if ((await this.#settle()) === 'failed') throw new Error(this.problem);
    }

    /** Between frames rather than in them, so that a slow picture does not slow the load. */
    async #settle(): Promise<State> {
        while (this.alive) {
            const state = SG_RELOAD_STATE[this.#c.sg_reload_update(this.#at)] ?? 'idle';
            if (state !== 'loading') return state;
            await new Promise((resolve) => setTimeout(resolve));
        }
        return 'idle';
    }
}
