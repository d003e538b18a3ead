// A game without the debug tools does not export the functions that only this file names.
import { Handle, type Functions, type Pointer } from '@sage-c/core/internal';
import type { Debug, DebugReport } from '../api/debug.js';
import type { Core } from './core.js';

export class EngineDebug extends Handle implements Debug {
    readonly #core: Core;
    readonly #at: Pointer;

    /** Null if the game was built without the tools. */
    static create(core: Core): EngineDebug | null {
        return 'sg_web_create_debug' in core.native.c ? new EngineDebug(core) : null;
    }

    private constructor(core: Core) {
        super();
        const { native, engine } = core;
        this.#core = core;
        native.provide({ sg_js_seconds: () => performance.now() / 1000 });
        this.#at = native.scope(() => {
            const error = native.make('sage_error');
            const at = this.#c.sg_web_create_debug(engine, error);
            if (!at) throw native.error(error);
            return at;
        });
    }

    get #c(): Functions {
        return this.#core.native.c;
    }

    run(line: string): void {
        this.#check(() =>
            this.#c.sage_debug_run(this.#at, this.#core.native.memory.text(line, 'a console line')),
        );
    }

    report(): DebugReport {
        return JSON.parse(this.#text('sg_debug_report')) as DebugReport;
    }

    exportTrace(): string {
        return this.#text('sage_debug_export_trace');
    }

    takePointer(taken: boolean): void {
        const { native, engine } = this.#core;
        this.#c.sg_input_lend_pointer(native.c.sage_engine_input(engine), taken);
    }

    destroy(): void {
        this.#c.sage_debug_destroy(this.#at);
    }

    #text(call: 'sg_debug_report' | 'sage_debug_export_trace'): string {
        const bytes = this.#core.native.written((writer) =>
            this.#check(() => this.#c[call](this.#at, writer)),
        );
        return new TextDecoder().decode(bytes);
    }

    #check(call: () => number): void {
        const { native } = this.#core;
        if (native.scope(call)) throw native.error(this.#c.sage_debug_error(this.#at));
    }
}
