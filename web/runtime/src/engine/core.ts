import type { Teardown } from '../api/values.js';
import { fromStatus, messageOf, SageError } from '../errors.js';
import type { Pointer } from '../native/bindings.js';
import type { Native } from '../native/native.js';
import { NativeSchema } from '../native/schema.js';

/** Vue, and frameworks like it, proxy only objects that call themselves plain. */
export class Handle {
    get [Symbol.toStringTag](): string {
        return 'SageHandle';
    }
}

/** Runs the page's code when C asks, and keeps what it throws from unwinding through C. */
export class Callbacks {
    readonly errorListeners = new Set<(error: Error) => void>();
    /** How many of the page's functions are running under C. */
    depth = 0;
    readonly #functions = new Map<number, (argument: Pointer) => unknown>();
    #last = 0;
    #thrown: unknown[] | undefined;

    constructor(private readonly native: Native) {
        const call = (handle: number, argument: Pointer): boolean =>
            this.guard(() => this.#functions.get(handle)?.(argument)) === true;
        native.provide({
            sg_js_event: (handle, event) => Number(call(handle, event)),
            sg_js_frame: (_: Pointer, handle: number, frame: Pointer) => call(handle, frame),
        });
    }

    /** `connect` hands the function's number to C, and returns what disconnects it. */
    add(callback: (argument: Pointer) => unknown, connect: (handle: number) => Teardown): Teardown {
        const handle = ++this.#last;
        const disconnect = connect(handle);
        this.#functions.set(handle, callback);
        return () => {
            if (this.#functions.delete(handle)) disconnect();
        };
    }

    clear(): void {
        this.#functions.clear();
    }

    guard<T>(run: () => T): T | undefined {
        let result: T | undefined;
        this.depth++;
        try {
            result = run();
        } catch (error) {
            if (this.#thrown) this.#thrown.push(error);
            else if (error !== this.native.crash) queueMicrotask(() => this.report(error));
        } finally {
            this.depth--;
        }
        // The C that called this must not go on after a crash in a call from it.
        if (this.native.crash) throw this.native.crash;
        return result;
    }

    /** Runs a call that delivers events and returns C's failures. Then throws those and the page's together. */
    gather(run: () => SageError[]): void {
        const outer = this.#thrown;
        const errors: unknown[] = (this.#thrown = []);
        try {
            for (const error of run()) errors.push(error);
        } finally {
            this.#thrown = outer;
        }
        if (!errors.length) return;
        const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
        throw new AggregateError(errors, messageOf(errors[0]) + more);
    }

    /** For a failure that has no caller to throw to. */
    report(thrown: unknown): void {
        const error = thrown instanceof Error ? thrown : new Error(String(thrown), { cause: thrown });
        if (!this.errorListeners.size) console.error(error);
        for (const listener of [...this.errorListeners]) {
            try {
                listener(error);
            } catch (another) {
                console.error(another);
            }
        }
    }
}

/** What the parts of an engine share. */
export class Core {
    readonly bus: Pointer;
    readonly schema: NativeSchema;
    /** Frames begun so far. */
    frames = 0;
    readonly beforeFrame: (() => void)[] = [];
    readonly afterFrame: (() => void)[] = [];

    /** `ended` is aborted when the engine is disposed of. */
    constructor(
        readonly native: Native,
        readonly callbacks: Callbacks,
        readonly engine: Pointer,
        readonly ended: AbortSignal,
    ) {
        this.bus = native.c.sage_engine_bus(engine);
        this.schema = new NativeSchema(native, native.c.sage_bus_schema(this.bus));
    }

    /** NULL if there is none. */
    get sim(): Pointer {
        return this.native.closed ? 0 : this.native.c.sage_engine_sim(this.engine);
    }

    requireSim(): Pointer {
        const sim = this.native.c.sage_engine_sim(this.engine);
        if (!sim) throw new SageError('refused', 'there is no simulation until a level is active');
        return sim;
    }

    /** Runs an engine call in a scope of its own, and throws its failure. */
    check(call: () => number): void {
        if (this.native.scope(call)) throw this.native.error(this.native.c.sage_engine_error(this.engine));
    }

    simError(): SageError {
        return this.native.error(this.native.c.sage_sim_error(this.sim));
    }

    /** Runs a drain or a step, and throws all that failed in it. `cause` is for a call that was refused. */
    deliver(call: () => number, cause: () => SageError): void {
        this.callbacks.gather(() => {
            if (!call()) return [];
            // A call that was refused leaves the list of an earlier one.
            const failures = cause().code === 'refused' ? [] : this.#failures();
            return failures.length ? failures : [cause()];
        });
    }

    /** All that failed in the frame that has just failed. */
    frameErrors(): SageError[] {
        const first = this.native.error(this.native.c.sage_engine_error(this.engine));
        const failures = this.#failures();
        // The list has the steps' failures, and a level's comes before them. Only the prefixes differ.
        const cause = failures[0]?.message.split(': ').at(-1)?.slice(0, 100);
        return cause !== undefined && first.message.includes(cause) ? failures : [first, ...failures];
    }

    #failures(): SageError[] {
        const { native } = this;
        return native.scope(() => {
            const count = native.memory.temporary(4);
            const list = native.c.sage_bus_failures(this.bus, count);
            return Array.from({ length: native.memory.word(count) }, (_, i) => {
                const failure = native.read('sage_failure', list + i * native.sizeOf('sage_failure'));
                const who = [failure.subscriber, failure.event].filter(Boolean).join(', on ');
                return fromStatus(failure.status, who ? `${who}: ${failure.message}` : failure.message!);
            });
        });
    }
}
