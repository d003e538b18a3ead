import type { Core } from '../engine/core.js';
import type { Pointer } from '../native/functions.js';
import type { Native } from '../native/native.js';

/** What cmake/Dev.cmake exports of sage/internal/reload.h. */
interface ReloadFunctions {
    sg_reload_create(engine: Pointer): Pointer;
    sg_reload_file(reload: Pointer, path: Pointer): void;
    sg_reload_update(reload: Pointer): number;
    sg_reload_problem(reload: Pointer): Pointer;
    sg_reload_hand_over(reload: Pointer, devices: boolean, writer: Pointer, error: Pointer): number;
    sg_reload_take_over(reload: Pointer, bytes: Pointer, size: number): void;
}

/** In the order of `sg_reload_state`. */
const STATES = ['idle', 'loading', 'done', 'failed', 'restart'] as const;
type State = (typeof STATES)[number];

/** One engine's `sg_reload`, which goes with the engine's memory. */
export class Reloader {
    readonly #native: Native;
    readonly #at: Pointer;

    constructor({ native, engine }: Core) {
        this.#native = native;
        this.#at = this.#c.sg_reload_create(engine);
        if (!this.#at) throw new Error('out of memory');
    }

    get #c(): ReloadFunctions {
        return this.#native.c as Native['c'] & ReloadFunctions;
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
            const state = STATES[this.#c.sg_reload_update(this.#at)] ?? 'idle';
            if (state !== 'loading') return state;
            await new Promise((resolve) => setTimeout(resolve));
        }
        return 'idle';
    }
}
