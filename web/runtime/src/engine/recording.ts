import { Handle, type Records } from '@sage-c/core/internal';
import type { Recording } from '../api/services.js';
import type { Core } from './core.js';

export class EngineRecording extends Handle implements Recording {
    readonly #core: Core;

    constructor(core: Core) {
        super();
        this.#core = core;
    }

    get #tape(): Records['sage_tape'] {
        const { native, engine } = this.#core;
        return native.result('sage_tape', (tape) => native.c.sage_engine_tape(tape, engine));
    }

    get mode(): Recording['mode'] {
        return this.#tape.mode;
    }

    get position(): number {
        return Number(this.#tape.position);
    }

    get length(): number {
        return Number(this.#tape.length);
    }

    get unverified(): boolean {
        return this.#tape.unverified;
    }

    get skipped(): number {
        return Number(this.#tape.skipped);
    }

    start(): void {
        const { native, engine } = this.#core;
        this.#core.check(() => native.c.sage_engine_record(engine));
    }

    export(): Uint8Array {
        const { native, engine } = this.#core;
        return native.written((writer) =>
            this.#core.check(() => native.c.sage_engine_export_recording(engine, writer)),
        );
    }

    replay(bytes: Uint8Array): void {
        const { native, engine } = this.#core;
        this.#core.check(() =>
            native.c.sage_engine_replay(engine, native.memory.temporaryBytes(bytes), bytes.length),
        );
    }

    stop(): void {
        const { native, engine } = this.#core;
        this.#core.check(() => native.c.sage_engine_stop_tape(engine));
    }
}
